"""A new project: the config and the samples."""

import shutil
from pathlib import Path

from pipeline.core.errors import UsageError
from pipeline.core.paths import CONFIG
from pipeline.core.registry import KINDS

PACKAGE = Path(__file__).parents[1]


def start_project(folder: Path) -> list[Path]:
    """Copy the config and the samples into `folder`, and return the new files. No file is overwritten."""
    if (folder / CONFIG).exists():
        raise UsageError(f"{folder / CONFIG} exists: this is a project already")
    # A wheel carries a copy of the checkout's own files.
    origin = PACKAGE / "samples" if (PACKAGE / "samples").is_dir() else PACKAGE.parent
    created = []
    for sample in [*(f"data/raw/{name}" for kind in KINDS.values() for name in kind.samples), CONFIG]:
        target = folder / sample
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            created.append(Path(shutil.copyfile(origin / sample, target)))
    return created
