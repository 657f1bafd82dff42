"""Publishing on a file system. The next state is assembled from hard links in another folder, then swapped in."""

import ctypes
import errno
import filecmp
import logging
import os
import re
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from pipeline.core.errors import PuzzlemillError, UsageError
from pipeline.core.registry import KINDS
from pipeline.storage.folders.disk import Disk, flush
from pipeline.storage.manifest import MANIFEST, PART_FILE, RUN_ID, Manifest, dumped, loaded_manifest
from pipeline.storage.stores.base import Store, file_lock, is_file_locked

log = logging.getLogger("puzzlemill")

TABLES = {name for kind in KINDS.values() for name in kind.table_names}
PENDING = re.compile(rf"{RUN_ID}(\.previous|\.copy)?")
BLOCKER = f"{0:06d}-{0:016x}.parquet"
"""An empty part, which makes every reader of its table fail."""
CURRENT_FOLDER = -100  # AT_FDCWD on Linux
EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


class DiskStore(Store):
    def __init__(self, processed: str) -> None:
        root = Path(processed)
        beside, inside = root.parent / f".{root.name}.puzzlemill", root / ".puzzlemill"
        # A folder cannot be moved to another mount, so a volume mounted at `processed` has to hold the state itself.
        holder = beside if beside.is_dir() else root.parent
        is_apart = root.is_dir() and not (
            _same_mount(root, holder) and (holder == beside or os.access(holder, os.W_OK))
        )
        super().__init__(processed, str(inside if is_apart or inside.is_dir() else beside))

    def lock(self) -> AbstractContextManager[None]:
        return file_lock(Path(self.state.path("lock")), self.processed.root)

    def is_locked(self) -> bool:
        return is_file_locked(Path(self.state.path("lock")))

    def put_durably(self, name: str, data: bytes | memoryview) -> None:
        self.state.put(name, data)
        for path in name, *Path(name).parents:
            flush(self.state.path(str(path)))

    def live(self, collection: str, manifest: Manifest) -> Disk:
        return Disk(self.processed.path(collection))

    def recover(self, collection: str, tables: Sequence[str] = ()) -> None:
        live, _ = self._folders(collection)
        self._clear_pending(collection)
        for folder in (live, *(live / table for table in tables)):
            if folder.is_symlink() or folder.is_file():
                raise UsageError(f"{folder} is a file or a link, where puzzlemill needs a folder of its own")
        if (live / MANIFEST).exists():
            return
        theirs = next((name for name in _files(live) if not name.name.startswith(".")), None)
        if theirs and not any(_is_ours(name, TABLES) for name in _files(live)):
            raise UsageError(
                f"{live} holds files that puzzlemill did not write, such as {theirs}; "
                "point `processed` elsewhere or rename the collection"
            )

    def prepare(self, collection: str, manifest: Manifest, files: dict[str, str]) -> None:
        live, pending = self._folders(collection)
        aside = pending / manifest.run
        live.parent.mkdir(parents=True, exist_ok=True)
        for folder in live.parent, live:
            if folder.exists() and not os.access(folder, os.W_OK):
                raise PuzzlemillError(f"the folder {folder} is read-only; the output is left as it is")
        if live.exists() and not _same_mount(live, live.parent):
            raise UsageError(f"{live} is a mount point, which a run cannot replace; mount {live.parent} instead")
        for table in manifest.folders:
            (aside / table).mkdir(parents=True)
        (aside / MANIFEST).write_bytes(dumped(manifest))  # first: it tells whose the other files are
        for name, origin in files.items():
            if not (_link(origin, str(aside / name)) and origin.startswith(f"{live}/")):  # else it was flushed before
                flush(aside / name)
        if live.is_dir():  # what the user keeps among the tables goes along
            ours = partial(_left_behind, live, _tables_in(live) | set(manifest.folders))
            shutil.copytree(live, aside, symlinks=True, ignore=ours, copy_function=_link, dirs_exist_ok=True)
        for name in MANIFEST, *manifest.folders, "":
            flush(aside / name)

    def publish(self, collection: str, manifest: Manifest) -> None:
        live, pending = self._folders(collection)
        aside = pending / manifest.run
        if not live.exists():
            aside.rename(live)
        elif not exchange(aside, live):
            # Between the two steps a reader finds no tables; it never finds mixed ones.
            try:
                _move_aside(live, aside.with_suffix(".previous"))
                aside.rename(live)
            finally:
                self._clear_pending(collection)
        flush(live.parent)

    def remove_replaced(self, collection: str, manifest: Manifest) -> None:
        self._clear_pending(collection)

    def _clear_pending(self, collection: str) -> None:
        live, pending = self._folders(collection)
        for aside in sorted(pending.iterdir(), reverse=True) if pending.is_dir() else []:
            was_replaced = os.path.lexists(live) and not aside.with_suffix("").exists()
            if aside.suffix == ".previous" and not was_replaced and live.parent.is_dir():
                _remove_state(live, aside)
                aside.rename(live)
            elif PENDING.fullmatch(aside.name):
                try:
                    _remove_state(aside, live)
                except OSError as error:
                    log.warning("cannot delete the earlier tables in %s: %s", aside, error.strerror)

    def _folders(self, collection: str) -> tuple[Path, Path]:
        return Path(self.processed.path(collection)), Path(self.state.path(f"stages/{collection}"))


def exchange(one: Path, other: Path) -> bool:
    """Swap two paths in one step, for which Python has no call. False on NFS or in a lower layer of overlayfs."""
    libc = ctypes.CDLL(None, use_errno=True)
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(CURRENT_FOLDER, bytes(one), CURRENT_FOLDER, bytes(other), EXCHANGE)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(bytes(one), bytes(other), EXCHANGE)
    else:
        return False
    if failed and (number := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV):
        raise OSError(number, os.strerror(number), str(other))
    return not failed


def _same_mount(folder: Path, other: Path) -> bool:
    """`ismount` misses a bind mount of the same file system. `rename` compares mounts before it looks for the file."""
    absent = f".puzzlemill-{os.urandom(8).hex()}"
    try:
        os.rename(folder / absent, other / absent)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
    return folder.stat().st_dev == other.stat().st_dev


def _link(origin: str, target: str) -> bool:
    """Give a file a second name. False if it was copied, as the file system has no hard links."""
    try:
        os.link(origin, target, follow_symlinks=False)
    except FileNotFoundError:
        raise
    except OSError:
        shutil.copy2(origin, target, follow_symlinks=False)
        return False
    return True


def _move_aside(live: Path, previous: Path) -> None:
    try:
        live.rename(previous)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # overlayfs cannot move a folder of a lower layer, so it is copied and then deleted file by file.
        shutil.copytree(live, previous.with_suffix(".copy"), symlinks=True, copy_function=_link)
        previous.with_suffix(".copy").rename(previous)
        _make_writable(live)
        for table in _tables_in(live):
            with suppress(FileNotFoundError):
                (live / table / BLOCKER).touch()
        _remove_state(live, previous)


def _tables_in(state: Path) -> set[str]:
    """The folders that hold our parts. A user's copy of a table, under another name, is not among them."""
    manifest = loaded_manifest(Disk(str(state)).get(MANIFEST), str(state / MANIFEST))
    return TABLES | set(manifest.folders if manifest else ())


def _is_ours(name: Path, tables: set[str]) -> bool:
    return str(name) == MANIFEST or (str(name.parent) in tables and PART_FILE.fullmatch(name.name) is not None)


def _left_behind(live: Path, tables: set[str], folder: str, names: list[str]) -> list[str]:
    """Choose the `names` not to copy to the next state: our own files, and table folders that hold nothing else."""

    def is_plain_table(name: Path) -> bool:
        files = _files(live / name)
        return str(name) in tables and (live / name).is_dir() and all(_is_ours(name / file, tables) for file in files)

    within = Path(folder).relative_to(live)
    return [name for name in names if _is_ours(within / name, tables) or is_plain_table(within / name)]


def _files(root: Path) -> Iterator[Path]:
    """Everything under `root` but real folders."""
    for folder, folders, names in os.walk(root):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        yield from (Path(folder, name).relative_to(root) for name in names + links)


def _make_writable(root: Path) -> None:
    for folder, _, _ in os.walk(root):
        if not os.access(folder, os.W_OK):
            os.chmod(folder, os.stat(folder).st_mode | stat.S_IWUSR)


def _remove_state(aside: Path, live: Path) -> None:
    """Delete the folder `aside`. A file of the user's in it is moved to `live`, unless `live` has that file too."""
    tables = _tables_in(aside)
    _make_writable(aside)
    for name in sorted(_files(aside), key=lambda name: (str(name) == MANIFEST, name.name == BLOCKER)):
        if _is_ours(name, tables) or _same(aside / name, live / name):
            (aside / name).unlink()
        elif not os.path.lexists(live / name):
            (live / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).rename(live / name)
        else:
            log.warning(
                "your file changed during the run. An earlier version is kept as %s, and the current one is %s",
                aside / name,
                name,
            )
    for folder, _, _ in os.walk(aside, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def _same(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    return other.exists() and (one.samefile(other) or filecmp.cmp(one, other, shallow=False))
