"""What in a collection's output is not a proven, expected answer, told from its manifest."""

from pipeline.core.fail_on import CONDITIONS, MISMATCH
from pipeline.core.schema import REJECTED
from pipeline.storage.manifest import Manifest, Row

TABLE_OF = {MISMATCH: "mismatches", REJECTED: "rejects"}
"""The other conditions are statuses in `answers`."""


def problem_counts(manifest: Manifest) -> dict[str, int]:
    """The rows that meet each condition of `fail_on`, the gravest first."""
    counts = manifest.statuses()
    counts.update(
        {condition: manifest.rows(table) for condition, table in TABLE_OF.items() if table in manifest.tables}
    )
    return {condition: counts[condition] for condition in CONDITIONS}


def problem_rows(manifest: Manifest, condition: str) -> list[Row]:
    """The first few of them."""
    return manifest.examples(TABLE_OF.get(condition, condition))
