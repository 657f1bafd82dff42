"""A new project: the config and the samples."""

import shutil
from pathlib import Path

from pipeline.api import CONFIG
from pipeline.errors import UsageError

PACKAGE = Path(__file__).parent


def start_project(folder: Path) -> list[Path]:
    """Copy the config and the samples into `folder`, and return the new files. No file is overwritten."""
    if (folder / CONFIG).exists():
        raise UsageError(f"{folder / CONFIG} exists: this is a project already")
    # A wheel carries a copy of the checkout's own files.
    origin = PACKAGE / "samples" if (PACKAGE / "samples").is_dir() else PACKAGE.parent
    created = []
    for sample in [*sorted(path for path in (origin / "data/raw").rglob("*") if path.is_file()), origin / CONFIG]:
        target = folder / sample.relative_to(origin)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            created.append(Path(shutil.copyfile(sample, target)))
    return created
