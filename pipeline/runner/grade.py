"""Grading a table of replies, whose rows hold their puzzles or name those of a collection."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.checks.changes import PLACE, as_answers
from pipeline.checks.grading import Stored, as_texts, grader_of, marks, number_columns
from pipeline.checks.matching import NoKeys, matches, text_frame
from pipeline.config import Config, load_config
from pipeline.core.errors import BadInput, UsageError, unknown
from pipeline.core.grading import Mark
from pipeline.core.kind import Kind
from pipeline.core.registry import KINDS, kind_named
from pipeline.core.schema import REJECTED, RESULT_TABLES
from pipeline.inputs.chats import without_chat
from pipeline.inputs.tables import with_text_column
from pipeline.inputs.tables.cells import TEXT
from pipeline.inputs.tables.frames import sliced
from pipeline.inputs.text import RECOGNITION_BYTES, plain
from pipeline.runner.solve import solved
from pipeline.storage.output import Output, read_output

ANSWER = "answer"
MARKS = list(Mark._fields)


@dataclass(frozen=True)
class Replies:
    """A user's table of replies."""

    name: str
    table: pa.Table
    answer_column: str = ANSWER

    def __post_init__(self) -> None:
        if 0 < len(taken := [column for column in MARKS if column in self.table.column_names]) < len(MARKS):
            raise UsageError(f"{self.name}: grading adds the column {taken[0]!r}; rename the one that is there")

    def column_named(self, name: str) -> str | None:
        columns = self.table.column_names
        return name if name in columns else next((c for c in columns if c.strip().lower() == name.lower()), None)

    def graded(
        self,
        config: str | PathLike[str],
        collection: str | None,
        kind: str | None,
        text_column: str | None,
        options: Mapping[str, Any],
    ) -> pd.DataFrame:
        """Grade every reply, and return one row for each, in the same order.

        The result has the columns `grade`, `score` and `why`, and the puzzle's columns of `answers` as text.
        """
        if collection is None:
            return self._against_texts(kind, text_column, options)
        if kind or options:
            raise UsageError("a collection has its own kind and options; give either those or the collection")
        project = load_config(config)
        try:
            if text_column is None:
                return self._against_collection(project, collection)
        except NoKeys:
            if not self.column_named(TEXT):
                raise
        own = project.collection(collection)
        files = {
            field.name: getattr(own.options, field.name) for field in fields(own.options) if field.metadata["file"]
        }
        paths = {name: os.path.join(project.raw, file) for name, file in files.items() if file}
        return self._against_texts(own.kind.name, text_column, vars(own.options) | paths)

    def _against_collection(self, config: Config, collection: str) -> pd.DataFrame:
        def graded(output: Output) -> pd.DataFrame:
            def stored(table: str) -> Iterator[pa.Table]:
                if not output.predates(table):
                    output.schema(table)  # raises if the config leaves the table out
                    yield from map(output.read_part, output.manifest.files(table))

            kind, answers = output.kind, output.kind.schema("answers")
            rows = text_frame(self.name, self.table.drop_columns(self._reply_column([kind])))
            columns = [column for column in answers.names if column not in PLACE]
            matched = matches(self.name, rows, answers, stored, columns)
            found = self._marked(kind, matched.found, stored).sort_values("score", ascending=False, kind="stable")
            # Of the copies of a puzzle, which may be transposed, the one that the reply fits best is used.
            found = found[~found.index.duplicated()].reindex(rows.index)
            keys = ", ".join(matched.keys.columns)
            return found.assign(why=found["why"].fillna(f"not found in {collection}: {keys} " + matched.missing))

        return read_output(config, collection, graded)

    def _against_texts(
        self, kind_name: str | None, text_column: str | None, options: Mapping[str, Any]
    ) -> pd.DataFrame:
        """Solve the puzzles in the table's own text column. Texts that one kind rejects are offered to the others."""
        kinds = [kind_named(kind_name)] if kind_name else list(KINDS.values())
        self._reply_column(kinds)
        if not len(self.table):
            return pd.DataFrame(columns=MARKS).astype({"grade": "str", "score": "float64", "why": "str"})
        texts = as_texts(self.table[column := self._text_column(kinds, text_column)]).fillna("")
        offered = {field.name for kind in kinds for field in fields(kind.options)}
        parts = []
        while len(texts) and (kind := kinds[0] if kind_name and kinds else _first_recognised(kinds, texts)):
            kinds.remove(kind)
            others = offered - {field.name for field in fields(kind.options)}
            own = {name: value for name, value in options.items() if name not in others}
            parts.append(self._solved_and_marked(kind, texts, column, own))
            texts = texts[parts[-1]["status"] == REJECTED]
        if not parts:
            raise UsageError(f"{self.name}: expected puzzles in the column {column!r}, found text of no known kind")
        found = pd.concat(parts).sort_values("status", key=lambda status: status == REJECTED, kind="stable")
        return found[~found.index.duplicated()].sort_index()

    def _solved_and_marked(
        self, kind: Kind, texts: "pd.Series[str]", column: str, options: Mapping[str, Any]
    ) -> pd.DataFrame:
        """Solve each distinct puzzle once, and grade all the replies to it."""
        puzzles = pd.DataFrame({column: texts})
        for key in filter(None, map(self.column_named, getattr(grader_of(kind), "METADATA", ()))):
            puzzles[key] = as_texts(self.table[key])
        codes = puzzles.groupby(list(puzzles), sort=False, dropna=False).ngroup()
        wanted = {*RESULT_TABLES, *grader_of(kind).TABLES}
        [(_, tables)] = solved([puzzles[~codes.duplicated()]], kind.name, options, wanted, text_column=column)
        schema = pa.schema(dict.fromkeys(kind.schema("answers").names, pa.string()))
        answers = pa.concat_tables(as_answers(tables[name], schema) for name in RESULT_TABLES).to_pandas()
        found = answers.set_axis(answers["position"].astype(int) - 1).reindex(codes).set_axis(texts.index)
        found = found.fillna({"status": REJECTED, "reason": "expected a puzzle, found none"})
        # An id names the first row that has the puzzle, so that it is unique among the kinds.
        position = (texts.index.to_series().groupby(codes).transform("first") + 1).astype("str")
        marked = self._marked(kind, found, lambda name: [tables[name]])
        return marked.assign(puzzle=marked["source"] + "#" + position, position=position, line=position)

    def _marked(self, kind: Kind, found: pd.DataFrame, stored: Stored) -> pd.DataFrame:
        """Grade the replies, and return `found` with the columns `grade`, `score` and `why` added.

        Each row of `found` is a puzzle's row of `answers`. Its index is the number of the reply to grade against it.
        """
        replies = without_chat(as_texts(self.table[self._reply_column([kind])]).fillna(""))
        asked = self.answer_column.lower()
        column = asked if asked in number_columns(kind) else grader_of(kind).COLUMN
        rows = found.assign(reply=replies.loc[found.index].array).reset_index(drop=True)
        return rows.drop(columns="reply").join(marks(kind, column, rows, stored)).set_axis(found.index)

    def _reply_column(self, kinds: list[Kind]) -> str:
        """The name of the user's column that holds the replies.

        That is `answer_column`. But `--answer-column roughness` also chooses which result to grade, so if the table
        has no column `roughness`, the replies are taken from the column `answer`.
        """
        asked, gradable = self.answer_column.lower(), [kind for kind in kinds if kind.grading]
        is_number = any(asked in number_columns(kind) for kind in gradable)
        is_asked_for = is_number or any(asked == grader_of(kind).COLUMN for kind in gradable)
        if is_number and self.column_named(asked) and self.column_named(ANSWER):
            raise UsageError(f"{self.name}: the replies could be in {asked!r} or {ANSWER!r}; rename the other column")
        column = self.column_named(self.answer_column) or (self.column_named(ANSWER) if is_asked_for else None)
        if column is None:
            error = unknown("column", self.answer_column, self.table.column_names)
            raise UsageError(f"{self.name}: name the column of replies with --answer-column: {error}")
        return column

    def _text_column(self, kinds: list[Kind], named: str | None) -> str:
        if named is None and (column := self.column_named(TEXT)) not in (None, self._reply_column(kinds)):
            return str(column)
        try:
            found = with_text_column(kinds, "", sliced(self.table.drop_columns(self._reply_column(kinds))), named)
        except BadInput as error:
            advice = "Use --text-column, or give the collection if the rows name their puzzles"
            raise UsageError(f"{self.name}: {error}. {advice}") from None
        assert found  # only a named file may have no rows
        return found[0]


def _first_recognised(kinds: list[Kind], texts: "pd.Series[str]") -> Kind | None:
    heads = (plain(text[:RECOGNITION_BYTES].encode()) for text in texts)
    return next((kind for head in heads for kind in kinds if kind.recognise(head)), None)
