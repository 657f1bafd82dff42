"""Set puzzlemill up in ./.venv at the locked versions, and run it. All it needs is Python 3.11 or later.

python3 mill.py run       (or any other puzzlemill command)
python3 mill.py test      (further arguments go to pytest)
python3 mill.py lint      (also needs Node.js, for the scripts of the pages)
python3 mill.py bench     (further arguments name the benchmarks)
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
JOBS = {  # the extra that each needs, and the modules that it runs
    "test": ("test", [["pytest", "-n", "auto"]]),
    "lint": ("test,lint", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
    "bench": ("test", [["benchmarks"]]),
}
BIOME = "@biomejs/biome@2.6.12"


def install(extra: str) -> None:
    inputs = str(ROOT).encode() + b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock")
    )
    checksum, receipt = hashlib.sha256(inputs).hexdigest(), VENV / f"installed-{extra or 'base'}"
    if receipt.exists() and receipt.read_text() == checksum:
        return
    print(f"Installing into {VENV}; this is done once.", file=sys.stderr)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=True)
    pip = [PYTHON, "-m", "pip", "install", "-qq", "--disable-pip-version-check", "-c", "requirements.lock"]
    if subprocess.call([*pip, "-e", f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    receipt.write_text(checksum)


def main(arguments: list) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("puzzlemill needs Python 3.11 or later.")
    extra, tools = JOBS.get(arguments[0] if arguments else "", ("", []))
    install(extra)
    if arguments[:1] in (["test"], ["bench"]):  # or small inputs would be interpreted, and test no compiled code
        subprocess.check_call([PYTHON, "-m", "pipeline", "compile"], cwd=ROOT)
    if not tools:
        os.execv(PYTHON, [PYTHON, VENV / "bin" / "puzzlemill", *arguments])
    commands = [[PYTHON, "-m", *tool, *arguments[1:]] for tool in tools]
    if arguments[0] == "lint":
        npx = shutil.which("npx") or sys.exit("Linting the scripts of the pages needs Node.js; npx is not on PATH.")
        commands.append([npx, "--yes", BIOME, "ci", "--error-on-warnings"])
    sys.exit(max(abs(subprocess.call(command, cwd=ROOT)) for command in commands))


if __name__ == "__main__":
    main(sys.argv[1:])
