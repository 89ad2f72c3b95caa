"""Where the tests' data and the sources lie."""

import json
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
COUNTS = json.loads((DATA / "counts.json").read_text())


def uncompiled(folder):
    """Copies the sources there, and returns the environment in which those run."""
    for package in (ROOT / "common/mill_common", ROOT / "engine/mill_engine", ROOT / "arena"):
        built = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(package, folder / package.name, ignore=built)
    (folder / "cython.py").write_text("raise ImportError('a user need not have Cython')")
    return {"PYTHONPATH": str(folder)}
