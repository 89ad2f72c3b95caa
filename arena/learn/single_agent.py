"""One side of a game against an opponent, as the Gymnasium environment `Mill-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from arena.learn import rendering
from arena.learn.encoding import Flags, Floats
from arena.learn.vector_env import Step, VectorEnv
from arena.records.tournament import VariantLike
from mill_common import checks
from mill_common.errors import UsageError, WrongTypeError
from mill_engine.endings import Ending

Info = dict[str, Any]


class _OneGame(VectorEnv):
    """A finished game stays until the next is asked for."""

    _restarts = False

    def next_game(self) -> Step:
        self._ready = False
        self._games.begin_anew()
        return self._go_on()


class SingleAgentEnv(gymnasium.Env[Floats, np.int64]):
    """The keywords are those of `VectorEnv`. An illegal action loses the game."""

    metadata = rendering.METADATA

    def __init__(
        self,
        variant: VariantLike = "nine-mens-morris",
        opponent: Any = "greedy",
        render_mode: str | None = None,
        **keywords: Any,
    ) -> None:
        checks.keywords("Mill-v0", keywords, ("color", "opening_turns", "move_time", "workspace"))
        if opponent is None:
            raise UsageError("Mill-v0 needs an opponent; arena.learn.env lets you play both sides")
        self.render_mode = rendering.checked_mode(render_mode)
        self._game = _OneGame(variant, 1, opponent=opponent, **keywords)
        self.encoding = self._game.encoding
        self.observation_space = spaces.Box(0, 1, (self.encoding.feature_count,), np.float32)
        self.action_space = spaces.Discrete(self.encoding.action_count)
        self._last: Step | None = None  # while a game is under way
        self._is_seeded = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._last = None
        if seed is None and self._is_seeded:
            return self._arrive(self._game.next_game())
        first = self._game.reset(int(self.np_random.integers(2**63)))
        self._is_seeded = True
        return self._arrive(first)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        last, number = self._last, np.asarray(action)
        if last is None:
            raise UsageError("no game is under way; call reset()")
        if number.size != 1 or number.dtype.kind not in "iu":
            raise WrongTypeError.of("an action is a whole number", action)
        self._last = None
        if not (0 <= number.item() < last.masks.size and last.masks[0, number.item()]):
            info = {"action_mask": self.action_masks(), "termination": Ending.ILLEGAL_MOVE.tag}
            return last.observations[0].copy(), -1.0, True, False, info
        step = self._game.step(number.reshape(1))
        seen, info = self._arrive(step)
        truncated = bool(step.done[0] and step.truncated[0])
        return seen, float(step.rewards[0]), bool(step.done[0]) and not truncated, truncated, info

    def action_masks(self) -> Flags:
        """True for each legal action; for none once the game is over."""
        if self._last is None:
            return np.zeros(self.encoding.action_count, np.bool_)
        return np.array(self._last.masks[0])

    def render(self) -> Any:
        return rendering.render(self._game.position(0), self.render_mode)

    def close(self) -> None:
        self._game.close()

    def _arrive(self, step: Step) -> tuple[Floats, Info]:
        outcome = self._game.position(0).outcome if step.done[0] else None
        self._last = None if outcome else step
        if self.render_mode == "human":
            self.render()
        info: Info = {"action_mask": self.action_masks()}
        if outcome:
            return step.final_observations[0], info | {"termination": outcome.reason}
        return step.observations[0].copy(), info
