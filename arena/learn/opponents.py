"""The opponents of an environment that the engine cannot run: functions, scripts and programs."""

import copy
import inspect
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.learn.encoding import Encoding, Flags, Floats
from arena.players.entrants import Entrant
from arena.players.standalone import StandaloneBot, open_bot
from mill_common.errors import UsageError, WrongTypeError
from mill_engine.position import Position

BatchPolicy = Callable[[Floats, Flags], ArrayLike]
Actions = NDArray[np.int64]


class FunctionOpponent:
    """It pickles even if the function is a lambda, and a deep copy shares a plain function."""

    def __init__(self, function: BatchPolicy) -> None:
        self._function = function
        try:
            inspect.signature(function).bind(None, None)
        except TypeError:
            raise WrongTypeError(
                "an opponent that is a function takes the observations and the masks of several "
                "games; to meet a bot that takes a position, give the name or path of its script"
            ) from None
        except ValueError:
            pass  # it is compiled, and does not tell

    def act(self, observations: Floats, masks: Flags) -> Actions:
        answer = np.asarray(self._function(observations, masks.copy()))
        if answer.shape == masks.shape and answer.dtype.kind in "biuf":
            if np.isnan(answer[masks]).any():
                raise UsageError("the opponent's score for a legal action is NaN")
            lowest = np.finfo(float).min
            answer = np.where(masks, np.maximum(answer.astype(float), lowest), -np.inf).argmax(1)
        if answer.shape != masks.shape[:1] or answer.dtype.kind not in "iu":
            raise UsageError(
                f"the opponent was asked for {len(masks)} actions, or as many rows of scores, and "
                f"gave {answer.dtype.name} of shape {answer.shape}"
            )
        return np.ascontiguousarray(answer, np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps(self._function),)

    def __deepcopy__(self, memo: dict[int, Any]) -> "FunctionOpponent":
        return FunctionOpponent(copy.deepcopy(self._function, memo))


def _unpickled(function: bytes) -> FunctionOpponent:
    return FunctionOpponent(cloudpickle.loads(function))


class BotOpponent:
    """Its process starts when it is needed. A copy has the same files, and a process of its own."""

    def __init__(
        self, entrant: Entrant, encoding: Encoding, workspace: Path, move_time: float
    ) -> None:
        self._entrant, self._encoding = entrant, encoding
        self._workspace, self._move_time = workspace, move_time
        self._bot: StandaloneBot | None = None
        self._stack = ExitStack()
        weakref.finalize(self, self._stack.close)

    def turn(self, position: Position, seed: int) -> tuple[int, ...]:
        """Its one or two actions."""
        if self._bot is None:
            variant = self._encoding.variant
            opened = open_bot(self._entrant, variant, self._workspace, self._move_time)
            self._bot = self._stack.enter_context(opened)
        return self._encoding.to_actions(self._bot.choose(position, seed))

    def close(self) -> None:
        self._bot = None
        self._stack.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return BotOpponent, (self._entrant, self._encoding, self._workspace, self._move_time)
