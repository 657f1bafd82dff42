"""Publishing on a file system: the next state is built aside from hard links, and swapped in."""

import filecmp
import logging
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from pipeline.core.errors import UsageError
from pipeline.core.registry import KINDS
from pipeline.runner.folders import Disk, link
from pipeline.runner.manifest import MANIFEST, PART_FILE, RUN_ID, Manifest, dumped, loaded_manifest
from pipeline.runner.stores.base import Store, file_lock
from pipeline.runner.stores.swap import exchange

log = logging.getLogger("puzzlemill")

TABLES = {name for kind in KINDS.values() for name in kind.table_names}
STAGE = re.compile(rf"{RUN_ID}(\.previous)?")


class DiskStore(Store):
    def __init__(self, processed: str) -> None:
        root = Path(processed)
        beside, inside = root.parent / f".{root.name}.puzzlemill", root / ".puzzlemill"
        # A swap cannot cross file systems, so a volume mounted at `processed` has to hold the state itself.
        fenced = root.is_dir() and (os.path.ismount(root) or not (beside.is_dir() or os.access(root.parent, os.W_OK)))
        super().__init__(processed, str(inside if fenced or inside.is_dir() else beside))

    def lock(self) -> AbstractContextManager[None]:
        return file_lock(Path(self.state.path("lock")), self.processed.root)

    def live(self, collection: str, manifest: Manifest) -> Disk:
        return Disk(self.processed.path(collection))

    def recover(self, collection: str, tables: Sequence[str] = ()) -> None:
        live, stages = self._folders(collection)
        for stage in sorted(stages.iterdir()) if stages.is_dir() else []:
            if stage.suffix == ".previous" and not os.path.lexists(live) and live.parent.is_dir():
                stage.rename(live)
            elif STAGE.fullmatch(stage.name):
                _retire(stage, live)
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

    def stage(self, collection: str, manifest: Manifest, files: dict[str, str]) -> None:
        live, stages = self._folders(collection)
        stage = stages / manifest.run
        for table in manifest.tables:
            (stage / table).mkdir(parents=True)
        (stage / MANIFEST).write_bytes(dumped(manifest))  # first: it tells whose the other files are
        for name, origin in files.items():
            link(origin, str(stage / name))
        if live.is_dir():  # what the user keeps among the tables goes along
            ours = partial(_left_behind, live, _tables_in(live) | set(manifest.tables))
            shutil.copytree(live, stage, symlinks=True, ignore=ours, copy_function=link, dirs_exist_ok=True)

    def publish(self, collection: str, manifest: Manifest) -> None:
        live, stages = self._folders(collection)
        stage = stages / manifest.run
        live.parent.mkdir(parents=True, exist_ok=True)
        if not live.exists():
            stage.rename(live)
        elif exchange(stage, live):
            _retire(stage, live)
        else:
            # Between the two renames a reader finds no folder; it never finds a mixed one.
            live.rename(stage.with_suffix(".previous"))
            try:
                stage.rename(live)
            finally:
                self.recover(collection)

    def _folders(self, collection: str) -> tuple[Path, Path]:
        return Path(self.processed.path(collection)), Path(self.state.path(f"stages/{collection}"))


def _tables_in(state: Path) -> set[str]:
    """The folders that hold our parts. A user's copy of a table, under another name, is not among them."""
    manifest = loaded_manifest(Disk(str(state)).get(MANIFEST), str(state / MANIFEST))
    return TABLES | set(manifest.tables if manifest else ())


def _is_ours(name: Path, tables: set[str]) -> bool:
    return str(name) == MANIFEST or (str(name.parent) in tables and PART_FILE.fullmatch(name.name) is not None)


def _left_behind(live: Path, tables: set[str], folder: str, names: list[str]) -> list[str]:
    """Which of `names` the next state does not take over: our files, and table folders with nothing else."""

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


def _retire(stage: Path, live: Path) -> None:
    """Remove a state that is not the current one. A user's file goes only if the current one has it too."""
    tables = _tables_in(stage)
    for name in sorted(_files(stage), key=lambda name: str(name) == MANIFEST):
        if _is_ours(name, tables) or _same(stage / name, live / name):
            (stage / name).unlink()
        elif not os.path.lexists(live / name):
            (live / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).rename(live / name)
        else:
            log.warning("%s is another version of your file %s; delete it if you do not need it", stage / name, name)
    for folder, _, _ in os.walk(stage, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def _same(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    return other.exists() and (one.samefile(other) or filecmp.cmp(one, other, shallow=False))
