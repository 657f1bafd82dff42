"""Checking the options of a kind, wherever they come from."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import MISSING, fields
from functools import cache
from os import PathLike, fspath
from typing import IO, Any, TypeVar, cast

from pipeline.core.errors import UsageError, unknown

T = TypeVar("T")

OPTION_FILE_BYTES = 8 << 20


def checked_options(record: type[T], values: Mapping[Any, Any]) -> T:
    """The dataclass `record` made from `values`. An error carries the key at fault as `key`."""
    if not values and all(field.default is not MISSING for field in fields(record)):  # type: ignore[arg-type]
        return record()  # the usual call of `solve` need not wait for pydantic
    from pydantic import ValidationError

    known = {field.name: field.default for field in fields(record)}  # type: ignore[arg-type]
    for key, value in values.items():
        if key not in known:
            raise unknown("key", key, known).at(key)
        if isinstance(value, bool) and not isinstance(known[key], bool):  # pydantic would take it for 0 or 1
            raise UsageError(f"{key}: expected a number or text, found {value}").at(key)
    values = {key: fspath(value) if isinstance(value, PathLike) else value for key, value in values.items()}
    try:
        return _adapter(cast(Hashable, record)).validate_python(values)
    except ValidationError as invalid:
        first = invalid.errors(include_input=False)[0]
        if not first["loc"]:
            raise UsageError(str(first["ctx"]["error"])) from None
        key = first["loc"][0]
        raise UsageError(f"{key}: {first['msg'].lower()}").at(key) from None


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
