"""A new project: the config and the samples."""

import shutil
from pathlib import Path

from pipeline.core.errors import UsageError
from pipeline.core.paths import CONFIG

PACKAGE = Path(__file__).parents[1]
SAMPLES = (
    "names/mendeleev.txt",
    "symbols.csv",
    "jigsaw/example.txt",
    "kakuro/example.txt",
    "kakuro/large.txt",
    "kakuro/levels.txt",
    "kakuro/small.txt",
)


def start_project(folder: Path) -> list[Path]:
    """Copy the config and the samples into `folder`, and return the new files. No file is overwritten."""
    if (folder / CONFIG).exists():
        raise UsageError(f"{folder / CONFIG} exists: this is a project already")
    # A wheel carries a copy of the checkout's own files.
    origin = PACKAGE / "samples" if (PACKAGE / "samples").is_dir() else PACKAGE.parent
    created = []
    for sample in [*(f"data/raw/{name}" for name in SAMPLES), CONFIG]:
        target = folder / sample
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            created.append(Path(shutil.copyfile(origin / sample, target)))
    return created
