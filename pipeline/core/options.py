"""Checking the options of a kind, wherever they come from."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import MISSING, fields
from functools import cache
from os import PathLike, fspath
from types import UnionType
from typing import IO, Any, TypeVar, cast, get_args

from pipeline.core.errors import UsageError, unknown

T = TypeVar("T")

OPTION_FILE_BYTES = 8 << 20


def checked_options(record: type[T], values: Mapping[Any, Any]) -> T:
    """Make the dataclass `record` from `values`. A `UsageError` has the name of the wrong key in its `key`."""
    known = {field.name: field for field in fields(record)}  # type: ignore[arg-type]
    for key, value in values.items():
        if key not in known:
            raise unknown("key", key, known).at(key)
        if isinstance(value, bool) and not isinstance(known[key].default, bool):  # pydantic would take it for 0 or 1
            raise UsageError(f"{key}: expected a number or text, found {value}").at(key)
    values = {key: fspath(value) if isinstance(value, PathLike) else value for key, value in values.items()}
    required = {name for name, field in known.items() if field.default is field.default_factory is MISSING}
    # Setting up pydantic would slow an idle run, so it is left for values that need converting or refusing.
    if required <= values.keys() and all(_is_exactly(value, known[key].type) for key, value in values.items()):
        return record(**values)
    from pydantic import ValidationError

    try:
        return _adapter(cast(Hashable, record)).validate_python(values)
    except ValidationError as invalid:
        first = invalid.errors(include_input=False)[0]
        if not first["loc"]:
            raise UsageError(str(first["ctx"]["error"])) from None
        key = first["loc"][0]
        raise UsageError(f"{key}: {first['msg'].lower()}").at(key) from None


def _is_exactly(value: object, hint: Any) -> bool:
    if hint == list[str]:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    return type(value) in (get_args(hint) if isinstance(hint, UnionType) else [hint])


@cache
def _adapter(record: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(record)


def option_files(options: Any, open_file: Callable[[str], IO[bytes]]) -> dict[str, bytes]:
    """The content of each file option that is set."""
    contents = {}
    for field in fields(options):
        if field.metadata["file"] and (name := getattr(options, field.name)) is not None:
            try:
                with open_file(name) as stream:
                    contents[field.name] = stream.read(OPTION_FILE_BYTES + 1)
            except (OSError, ValueError) as error:
                why = getattr(error, "strerror", None) or "no such file"
                raise UsageError(f"{field.name}: cannot read {name}: {why}") from None
            if len(contents[field.name]) > OPTION_FILE_BYTES:
                raise UsageError(f"{field.name}: {name} is larger than {OPTION_FILE_BYTES >> 20} MB")
    return contents


def grid_size(text: str) -> tuple[int, int]:
    """(rows, columns) from "RxC"."""
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*([0-9]{1,9})\s*", text)
    if not match:
        raise UsageError(f"expected a size as rows x columns, such as 10x12, found {text!r}")
    return int(match[1]), int(match[2])
