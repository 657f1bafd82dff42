"""Every benchmark: `python -m benchmarks`, or some of them by name. SEED=n repeats the inputs of an earlier run."""

import os
import subprocess
import sys

from benchmarks.timing import SEED, SHARED

AREAS = [
    "names",
    "kakuro",
    "formats",
    "jigsaw",
    "scheduled",
    "checks",
    "grading",
    "user_stages",
    "history",
    "stored",
    "views",
    "tables_and_archives",
    "pages",
    "interactive",
    "hints",
    "repair",
    "kakuro_generator",
    "publishing",
    "commands",
]
NEED_PUBLISHED = {"kakuro", "formats", "hints", "repair", "interactive"}

print(f"seed {SEED}")
failed = []
for area in sys.argv[1:] or AREAS:
    print(f"\n{area}", flush=True)
    if area in NEED_PUBLISHED and not SHARED.is_dir():
        print("skipped: it reads the published puzzles in ../shared/data")
    elif subprocess.call([sys.executable, "-m", f"benchmarks.{area}"], env=os.environ | {"SEED": str(SEED)}):
        failed.append(area)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
