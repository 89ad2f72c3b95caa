"""Lets a script play through a `Policy`."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.variant import Variant


class Turn(Protocol):
    """The part of a bot's context that a policy needs."""

    @property
    def seed(self) -> int: ...
    @property
    def seconds_left(self) -> float: ...
    @property
    def options(self) -> Mapping[str, str]: ...
    @property
    def moves(self) -> Sequence[Move]: ...


class PolicyBot:
    """The base of a built-in script's `Bot`, which supplies `policy`.

    A tournament runs a built-in bot's policy directly. `choose_move` serves a user's copy.
    """

    _playing: Policy | None = None

    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        """A new policy. Raises InputError for wrong options, or a variant that it cannot play."""
        raise NotImplementedError

    def choose_move(self, position: Position, context: Turn) -> Move:
        self._playing = self._playing or self.policy(position.variant, context.options)
        return self._playing.move(position, context.seed, len(context.moves), context.seconds_left)
