"""Many games at once, stepped inside the compiled engine."""

import weakref
from collections import deque
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from arena.learn.encoding import Encoding, Flags, Floats
from arena.players.seats.builtin import builtin_policy
from arena.records.tournament import VariantLike
from mill_common import checks
from mill_common.errors import UsageError, WrongTypeError
from mill_engine import bits
from mill_engine.color import Color
from mill_engine.errors import IllegalMoveError
from mill_engine.position import Position
from mill_engine.stepping import ALTERNATE, SteppedGames
from mill_engine.variant import packed

MAX_GAMES = 65_536  # each keeps 8 kB of history for the repetition rule
_REUSED = 3  # of the latest steps' arrays


class Step(NamedTuple):
    """A row for each game. The arrays are new, so they may be kept or changed.

    Where `done` is true, the first three already show the next game.
    """

    observations: Floats
    masks: Flags
    players: NDArray[np.int8]  # who acts next: 0 for White, 1 for Black
    rewards: Floats  # for the player who acted: 1 for a win, -1 for a loss, and otherwise 0
    done: Flags


class _Zeros:
    """Gives new arrays of one shape, in the memory of earlier ones that nobody holds any more.

    The system would take large ones back, and handing out its pages again costs more than a step.
    """

    def __init__(self, shape: tuple[int, int], kind: DTypeLike) -> None:
        self._shape, self._kind = shape, np.dtype(kind)
        self._lent: deque[tuple[bytearray, weakref.ref[NDArray[Any]]]] = deque(maxlen=_REUSED)

    def __call__(self) -> NDArray[Any]:
        if self._lent and self._lent[0][1]() is None:  # a view would keep the array alive
            memory = self._lent.popleft()[0]
            np.frombuffer(memory, np.uint8).fill(0)
        else:
            memory = bytearray(prod(self._shape) * self._kind.itemsize)
        array: NDArray[Any] = np.ndarray(self._shape, self._kind, memory)
        self._lent.append((memory, weakref.ref(array)))
        return array


class VectorEnv:
    """The caller plays both sides, or one against the built-in bot `opponent`.

    Against a bot the colours swap from game to game, unless `color` fixes the caller's. Each game
    begins with `opening_turns` random turns. The same seed and actions give the same games.
    """

    def __init__(
        self,
        variant: VariantLike,
        games: int,
        seed: int | None = None,
        *,
        opponent: str | None = None,
        color: Color | None = None,
        opening_turns: int = 0,
    ) -> None:
        self.encoding = Encoding(variant)
        self.variant = self.encoding.variant
        self.games = checks.whole("games", games, 1, MAX_GAMES)
        self.seed = checks.seed("seed", seed)
        if not isinstance(opponent, str | None):
            raise WrongTypeError.of("opponent is the name of a built-in bot", opponent)
        if not isinstance(color, Color | None):
            raise WrongTypeError.of("color is Color.WHITE, Color.BLACK or None", color)
        if color is not None and opponent is None:
            raise UsageError("color is your side against an opponent; in self-play you have both")
        self._games = SteppedGames(
            Position.start(self.variant),
            self.games,
            None if opponent is None else builtin_policy(opponent, self.variant),
            ALTERNATE if color is None else list(Color).index(color),
            checks.whole("opening_turns", opening_turns, 0, 1000),
        )
        self._observations = _Zeros((self.games, self.encoding.feature_count), np.float32)
        self._masks = _Zeros((self.games, self.encoding.action_count), np.bool_)
        self._resets = 0
        self._ready = False  # also after an interrupted step, which leaves some games behind

    def reset(self, seed: int | None = None) -> Step:
        """Starts new games. With a seed, they are those of a new VectorEnv with that seed."""
        if seed is not None:
            self.seed, self._resets = checks.seed("seed", seed), 0
        self._ready = False
        self._games.reset(bits.stream(self.seed, self._resets))
        self._resets += 1
        return self._show(np.zeros(self.games, np.float32), np.zeros(self.games, np.bool_))

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. An illegal one raises an error, and no game changes."""
        self._need_reset()
        given = np.asarray(actions)
        if given.shape != (self.games,) or given.dtype.kind not in "iu":
            raise UsageError(
                f"step takes {self.games} whole numbers, an action for each game, "
                f"not {given.dtype.name} of shape {given.shape}"
            )
        wrong = self._games.check(np.ascontiguousarray(given, np.int64))
        if wrong >= 0:
            try:
                self.encoding.to_move(self.position(wrong), given[wrong], self.after(wrong))
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {wrong}: {error}") from None
        rewards, done = np.zeros(self.games, np.float32), np.zeros(self.games, np.bool_)
        self._ready = False
        self._games.step(rewards, done.view(np.uint8))
        return self._show(rewards, done)

    def position(self, game: int) -> Position:
        """Where that game stood when the present turn began."""
        return self._state(game)[0]

    def after(self, game: int) -> int | None:
        """The first action of the present turn if its removal is due, and otherwise None."""
        pending = self._state(game)[1]
        if pending == bits.NO_MOVE:
            return None
        return self.encoding.to_actions(packed(self.variant).codec.move(pending))[0]

    def __repr__(self) -> str:
        return f"<VectorEnv of {self.variant}: {self.games:,} games, seed {self.seed}>"

    def _state(self, game: int) -> tuple[Position, int]:
        self._need_reset()
        return self._games.state(checks.whole("game", game, 0, self.games - 1))

    def _need_reset(self) -> None:
        if not self._ready:
            raise UsageError("call reset() first, and again after an interrupted step")

    def _show(self, rewards: Floats, done: Flags) -> Step:
        observations, masks = self._observations(), self._masks()
        players = np.zeros(self.games, np.int8)
        self._games.show(observations, masks.view(np.uint8), players)
        self._ready = True
        return Step(observations, masks, players, rewards, done)
