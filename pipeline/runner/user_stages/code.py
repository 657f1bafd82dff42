"""Executing files of stages, with the user's own modules that they import.

Each such module is read once and executed from memory, although Python may have an older version loaded or cached.
So the code that runs is the code whose checksum is stored, in a notebook and on a worker too.
"""

import ast
import inspect
import io
import logging
import os
import pickle
import re
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, resolve_name, spec_from_file_location
from itertools import accumulate
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import xxhash

from pipeline.core.errors import UsageError
from pipeline.core.messages import listed
from pipeline.runner.user_stages.calls import is_users_file, located_errors
from pipeline.runner.user_stages.definitions import SourceFile, UserStage, parsed, stage_nodes

IMPORT_CALL = re.compile("import_module|__import__")
MACHINERY = re.compile(r"_abc_impl|_\w+_")
"""The attributes that `abc` and `enum` give a class."""
CACHED_FUNCTION = type(cache(len))
_lock = threading.RLock()
_active: dict[str, "UserCode"] = {}
_on_worker = ExitStack()


class _Loader(SourceFileLoader):
    def __init__(self, name: str, file: SourceFile) -> None:
        super().__init__(name, file.path)
        self.file = file

    def get_data(self, path: str) -> bytes:
        return self.file.source if path == self.path else super().get_data(path)

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.file.source, self.path, "exec", dont_inherit=True)


@dataclass
class UserCode:
    """The files of stages and the modules that they import. While it is active, it is on `sys.meta_path`."""

    files: tuple[SourceFile, ...]
    modules: dict[str, SourceFile] = field(default_factory=dict)
    libraries: set[str] = field(default_factory=set)
    """The installed packages that they import."""
    has_unknown_imports: bool = False
    """Whether an import statement names a module that cannot be found yet."""
    id: str = field(default_factory=lambda: os.urandom(8).hex())

    @classmethod
    def of(cls, stages: Iterable[UserStage]) -> "UserCode":
        return cls(tuple(dict.fromkeys(stage.origin for stage in stages if isinstance(stage.origin, SourceFile))))

    def function(self, stage: UserStage) -> Callable[..., Any]:
        """The function of a stage. On a worker, the first call executes the files."""
        if not isinstance(stage.origin, SourceFile):
            return stage.origin
        with _lock:
            if self.id not in _active:
                _on_worker.close()
                _on_worker.enter_context(self.executed())
            return getattr(sys.modules[_module_name(stage.origin)], stage.name)

    @contextmanager
    def executed(self) -> Iterator[None]:
        """Execute the files. Afterwards, the modules that were loaded before are put back."""
        hidden: dict[str, ModuleType] = {}
        sys.meta_path.insert(0, self)
        invalidate_caches()  # a module may be newer than Python's listing of its folder
        try:
            for name in self.modules.keys() & sys.modules.keys():
                hidden[name] = sys.modules.pop(name)
            self._read_imports(hidden)
            for file in self.files:
                name = _module_name(file)
                loader = _Loader(name, file)
                spec = spec_from_file_location(name, file.path, loader=loader)
                assert spec
                sys.modules[name] = module = module_from_spec(spec)
                with located_errors(f"{file.path}:1"):
                    loader.exec_module(module)
            self._read_imports(hidden)  # the files may have extended `sys.path`
            _active[self.id] = self
            yield
        finally:
            _active.pop(self.id, None)
            sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Python calls this for each import. A user's module is read the first time, and then comes from memory."""
        if name not in self.modules:
            spec = self._usual_spec(name, path)
            if not (spec and spec.origin and _is_users_module(name, spec.origin)):
                return spec
            self.modules[name] = SourceFile(spec.origin, Path(spec.origin).read_bytes())
        return spec_from_file_location(name, self.modules[name].path, loader=_Loader(name, self.modules[name]))

    def _usual_spec(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Find a module beside the files of stages, or else where Python would.

        This does not change `sys.path`, because new worker processes would inherit it.
        """
        folders = [os.path.dirname(os.path.abspath(file.path)) for file in self.files if not path]
        specs = (PathFinder.find_spec(name, [folder]) for folder in folders)
        if len(origins := {spec.origin for spec in specs if spec and spec.origin}) > 1:
            raise UsageError(f"stages: `import {name}` could mean {listed(sorted(origins), 'or')}; rename one")
        beside = PathFinder.find_spec(name, folders)
        if beside and beside.origin:
            return beside
        finders = (finder for finder in sys.meta_path if not isinstance(finder, UserCode))
        return next(filter(None, (finder.find_spec(name, path) for finder in finders)), beside)

    def _read_imports(self, hidden: dict[str, ModuleType]) -> None:
        """Read every module of the user's that an import statement names, even inside a function."""
        waiting = [*(("", file) for file in self.files), *self.modules.items()]
        seen, self.has_unknown_imports = set(self.modules), False
        for importer, file in waiting:
            for dotted in _imported_names(importer, file):
                path = None
                for name in accumulate(dotted.split("."), "{}.{}".format):
                    if (loaded := sys.modules.get(name)) and name not in self.modules:
                        if not _is_users_module(name, getattr(loaded, "__file__", None) or ""):
                            path = getattr(loaded, "__path__", None)
                            if getattr(loaded, "__file__", None) or path is None:  # else a namespace package
                                self.libraries.add(name)
                                break
                            continue
                        hidden[name] = sys.modules.pop(name)
                    spec = self.find_spec(name, path)
                    self.has_unknown_imports |= not spec and "." not in name
                    if name in self.modules and name not in seen:
                        seen.add(name)
                        waiting.append((name, self.modules[name]))
                    elif name not in self.modules and spec and spec.origin:
                        self.libraries.add(name)
                        break
                    if not spec or (path := spec.submodule_search_locations) is None:
                        break

    def checksum(self, stage: UserStage) -> str:
        """A checksum of a stage's code, of the modules that it may import, and of the data in their global variables.

        Comments do not count, nor do the other stages of its file, unless it calls them.
        """
        assert isinstance(stage.origin, SourceFile)
        code = repr([_code_of(stage.name, stage.origin), *sorted((n, file.source) for n, file in self.modules.items())])
        may_extend_path = self.has_unknown_imports and "sys" in self.libraries
        if may_extend_path or IMPORT_CALL.search(code):
            return os.urandom(8).hex()  # a module is not known until the stage runs, so the table is always rebuilt
        checksum = xxhash.xxh3_64(code.encode())
        checksum.update(repr([_version(name) for name in sorted(self.libraries)]).encode())
        for name in _module_name(stage.origin), *sorted(self.modules):
            checksum.update(b"".join(_data_in(vars(sys.modules[name]), set())) if name in sys.modules else b"")
        return checksum.hexdigest()


def _module_name(file: SourceFile) -> str:
    return f"_puzzlemill_stages_{xxhash.xxh3_64_hexdigest(os.fsencode(os.path.abspath(file.path)))}"


def _is_users_module(name: str, path: str) -> bool:
    return name != "__main__" and path.endswith(".py") and is_users_file(path)


def _imported_names(importer: str, file: SourceFile) -> Iterator[str]:
    """The modules that a file's import statements may name. `from a import b` gives a.b, although b may be a value."""
    package = importer if Path(file.path).stem == "__init__" else importer.rpartition(".")[0]
    for node in ast.walk(parsed(file)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            with suppress(ImportError):  # a relative import past the top package fails when it is executed
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)


def _code_of(stage: str, file: SourceFile) -> str:
    module = parsed(file)
    unused: dict[str, ast.stmt] = {name: node for name, node in stage_nodes(module).items() if name != stage}
    used = [node for node in module.body if node not in unused.values()]
    for node in used:
        names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        used += [unused.pop(name) for name in names if name in unused]
    return "\n".join(map(ast.dump, used))


def _data_in(variables: Mapping[str, Any], seen: set[int]) -> Iterator[bytes]:
    """Serialise a module's global values for a checksum. They may have been read from a file, like a lookup table.

    That includes the values in its functions and classes. `seen` has the ids of those that were visited.
    """
    for name, variable in variables.items():
        value = inspect.unwrap(variable) if isinstance(variable, CACHED_FUNCTION) else variable
        if name.startswith("__") or isinstance(value, ModuleType | logging.Logger | io.IOBase) or id(value) in seen:
            continue
        if isinstance(value, FunctionType):
            seen.add(id(value))
            if is_users_file(value.__code__.co_filename):
                held = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
                for cell in value.__closure__ or ():
                    with suppress(ValueError):  # the cell is empty
                        held.append(cell.cell_contents)
                yield from _data_in({str(at): each for at, each in enumerate(held)}, seen)
        elif isinstance(value, type):
            seen.add(id(value))
            if value.__module__ == variables.get("__name__"):
                own = {name: each for name, each in vars(value).items() if not MACHINERY.fullmatch(name)}
                yield from _data_in({name: each for name, each in own.items() if not _is_descriptor(each)}, seen)
        elif isinstance(value, set | frozenset):
            yield repr(sorted(map(repr, value))).encode()
        else:
            try:
                yield pickle.dumps(value)
            except Exception:  # it cannot be compared, so the table is rebuilt in every run
                yield os.urandom(8)


def _is_descriptor(attribute: object) -> bool:
    """Whether a class's attribute is a property or the like, which holds no data and cannot be pickled."""
    return hasattr(attribute, "__get__") and not isinstance(attribute, FunctionType)


def _version(module: str) -> list[str]:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names or top == "pipeline":
        return []
    try:
        return [metadata.version(top)]
    except metadata.PackageNotFoundError:  # the distribution has another name, which takes far longer to find
        return sorted(map(metadata.version, metadata.packages_distributions().get(top, [])))
