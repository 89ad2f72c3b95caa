"""One game as a PettingZoo environment, in which the agents act in turn."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.learn import rendering
from arena.learn.encoding import Encoding
from arena.records.tournament import VariantLike
from mill_common.errors import UsageError
from mill_engine.color import Color
from mill_engine.position import Position

AGENTS = {Color.WHITE: "player_0", Color.BLACK: "player_1"}


class MillEnv(AECEnv):  # type: ignore[misc]
    """Observations and actions are those of `Encoding`, so an agent acts twice to remove a piece.

    The game has no chance in it. Every ending is a termination, the draws by rule too.
    """

    metadata = rendering.METADATA | {"name": "mill_arena_v0", "is_parallelizable": False}

    def __init__(self, variant: VariantLike, render_mode: str | None = None) -> None:
        super().__init__()
        self.render_mode = rendering.checked_mode(render_mode)
        self.encoding = Encoding(variant)
        self.possible_agents = list(AGENTS.values())
        features, actions = self.encoding.feature_count, self.encoding.action_count
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (features,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.reset()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options` may hold a `position` to start from, as a Position or as its text."""
        start = (options or {}).get("position", Position.start(self.encoding.variant))
        if isinstance(start, str):
            start = Position.parse(self.encoding.variant, start)
        if not self.encoding.mask(start).any():
            raise UsageError(f'the game is over already in "{start}"')
        self.position: Position = start
        self._after: int | None = None
        self.agents = list(self.possible_agents)
        self.agent_selection = AGENTS[self.position.turn]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, str]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        """The agent that waits sees its own pieces first too, and has no legal action."""
        observation = self.encoding.observe(self.position, self._after)
        mask = self.encoding.mask(self.position, self._after).astype(np.int8)
        if agent != AGENTS[self.position.turn]:
            points = len(self.encoding.variant.points)
            own, other, hands, rest = np.split(observation, [points, 2 * points, 2 * points + 2])
            observation = np.concatenate([other, own, hands[::-1], rest])
            mask[:] = 0
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        """An illegal action raises IllegalMoveError, and changes nothing."""
        if not self.agents:
            raise UsageError("the game is over; call reset()")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        move = self.encoding.to_move(self.position, action, self._after)
        if move is None:
            self._after = action
            return
        self.position, self._after = self.position.play(move), None
        self.agent_selection = AGENTS[self.position.turn]
        if outcome := self.position.outcome:
            for color, agent in AGENTS.items():
                if outcome.winner is not None:
                    self.rewards[agent] = 1 if outcome.winner is color else -1
                self.terminations[agent] = True
                self.infos[agent] = {"termination": outcome.reason}
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> rendering.Rendered:
        """The board when the turn began."""
        return rendering.render(self.position, self.render_mode)

    def close(self) -> None:
        """There is nothing to free."""
