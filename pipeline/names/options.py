"""The options of a collection of hidden names, and of the generator."""

from dataclasses import dataclass

from pipeline.core.errors import UsageError
from pipeline.core.kind import option


@dataclass(frozen=True)
class Options:
    elements: str | None = option(None, "A CSV file of the symbols to ignore, in place of the 118 elements", file=True)
    column: int | str | None = option(
        None, "That file's column of symbols: a number from 1 or a header name. Default: the one with the most elements"
    )

    def __post_init__(self) -> None:
        if isinstance(self.column, int) and self.column < 1:
            raise UsageError(f"column: expected a number from 1 or a header name, found {self.column}")


@dataclass(frozen=True)
class GeneratorOptions(Options):
    name: str | None = option(None, "The name to hide in every puzzle, in place of random ones")
    names: str | None = option(None, "A file with a name on each line; --count is then for each name", file=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.name is not None and self.names is not None:
            raise UsageError("expected either name or names, found both")
