"""The environment in which bots run."""

import os
from pathlib import Path

import mill_common
import mill_engine
from arena.system import CHILD_ENVIRONMENT

# Ours that a bot imports.
PACKAGES = (
    Path(__file__).parents[2],
    *(Path(one.__path__[0]) for one in (mill_engine, mill_common)),
)
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
FIXED = dict.fromkeys(_THREAD_LIMITS, "1") | {"PYTHONHASHSEED": "0"}


def child_settings() -> dict[str, str]:
    """What to change in our environment for a child that may run in another folder."""
    settings = FIXED | CHILD_ENVIRONMENT
    for name in ("PATH", "PYTHONPATH", "MILL_ARENA_CACHE"):
        if os.environ.get(name):
            entries = os.environ[name].split(os.pathsep)
            settings[name] = os.pathsep.join(str(Path(entry).absolute()) for entry in entries)
    return settings
