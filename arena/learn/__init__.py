"""Arrays, batches and exact labels for training a bot.

The names in `__all__` are the public interface. Each is imported on first use, so a bot that only
needs `Encoding` loads NumPy and no more. Gymnasium learns of `Mill-v0` whenever it is imported.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from mill_common.imports import AfterImport

if TYPE_CHECKING:
    from arena.learn.datasets import Dataset
    from arena.learn.encoding import Encoding, Symmetry
    from arena.learn.environment import env
    from arena.learn.sampling import sample
    from arena.learn.scoring import Accuracy, accuracy
    from arena.learn.vector_env import Step, VectorEnv

_MODULES = {
    "Accuracy": "scoring",
    "Dataset": "datasets",
    "Encoding": "encoding",
    "Step": "vector_env",
    "Symmetry": "encoding",
    "VectorEnv": "vector_env",
    "accuracy": "scoring",
    "env": "environment",
    "sample": "sampling",
}

__all__ = [
    "Accuracy",
    "Dataset",
    "Encoding",
    "Step",
    "Symmetry",
    "VectorEnv",
    "accuracy",
    "env",
    "sample",
]


def _register(gymnasium: Any) -> None:
    """With no wrapper, as one would hide `action_masks`."""
    entry_point = f"{__name__}.single_agent:SingleAgentEnv"
    gymnasium.register("Mill-v0", entry_point, order_enforce=False, disable_env_checker=True)


if sys.modules.get("gymnasium"):
    _register(sys.modules["gymnasium"])
else:
    sys.meta_path.insert(0, AfterImport("gymnasium", _register))


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]
