"""Many games at once, stepped inside the compiled engine."""

import os
import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from arena.learn.encoding import Encoding, Flags, Floats
from arena.learn.opponents import Actions, BatchPolicy, BotOpponent, FunctionOpponent
from arena.players.entrants import Entrant
from arena.players.lookup import resolve
from arena.players.seats.builtin import builtin_policy
from arena.records.time_control import turn_limit
from arena.records.tournament import VariantLike
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import UsageError, WrongTypeError
from mill_engine import bits
from mill_engine.color import Color
from mill_engine.errors import IllegalMoveError
from mill_engine.position import Position
from mill_engine.stepping import ALTERNATE, START_TRIES, SteppedGames
from mill_engine.variant import packed

MAX_GAMES = 65_536  # each keeps 8 kB of history for the repetition rule
_REUSED = 3  # of the latest steps' arrays


class _Five(NamedTuple):
    observations: Floats
    masks: Flags
    players: NDArray[np.int8]  # who acts next: 0 for White, 1 for Black
    rewards: Floats  # for the player who acted: 1 for a win, -1 for a loss, and otherwise 0
    done: Flags


class Step(_Five):
    """A row for each game. The arrays are new, so they may be kept or changed.

    Where `done` is true, the first three already show the next game. It unpacks into those five;
    the other two arrays are made when they are asked for.
    """

    _endings: NDArray[np.uint8] | None = None  # the engine's codes
    _finals: Floats | None = None  # of the games that ended

    @cached_property
    def truncated(self) -> Flags:
        """Where a game was drawn by repetition or the quiet limit, and not ended by its rules."""
        if self._endings is None:
            return np.zeros_like(self.done)
        return self._endings >= bits.REPETITION

    @cached_property
    def final_observations(self) -> Floats:
        """The last observation of each game that ended, and zeros for the others."""
        finals = np.zeros_like(self.observations)
        if self._endings is not None and self._finals is not None:
            finals[self._endings > 0] = self._finals
        return finals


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
    """The caller plays both sides, or one against an `opponent`.

    That is a bot's name or path, or a function from several games' observations and masks to their
    actions. The colours then swap from game to game, unless `color` fixes the caller's. Each game
    begins with `opening_turns` random turns. The same seed and actions give the same games, and a
    copy or a pickle goes on as the original does.
    """

    _restarts = True

    def __init__(
        self,
        variant: VariantLike,
        games: int,
        seed: int | None = None,
        *,
        opponent: PathLike | BatchPolicy | None = None,
        color: Color | None = None,
        opening_turns: int = 0,
        move_time: float | str = 1.0,
        workspace: PathLike = ".",
    ) -> None:
        self.encoding = Encoding(variant)
        self.variant = self.encoding.variant
        self.games = checks.whole("games", games, 1, MAX_GAMES)
        self.seed = checks.seed("seed", seed)
        if not isinstance(color, Color | None):
            raise WrongTypeError.of("color is Color.WHITE, Color.BLACK or None", color)
        if color is not None and opponent is None:
            raise UsageError("color is your side against an opponent; in self-play you have both")
        self._side = ALTERNATE if color is None else list(Color).index(color)
        self._opening_turns = checks.whole("opening_turns", opening_turns, 0, 1000)
        self._built_in = ""
        self._outside: FunctionOpponent | BotOpponent | None = None
        if isinstance(opponent, str | os.PathLike):
            home = Path(checks.text("workspace", workspace)).absolute()
            self._seat(resolve(os.fspath(opponent), home), home, turn_limit(move_time, "move_time"))
        elif callable(opponent):
            self._outside = FunctionOpponent(opponent)
        elif opponent is not None:
            raise WrongTypeError.of("opponent is a bot's name or path, or a function", opponent)
        self._resets = 0
        self._ready = False  # also after an interrupted step, which leaves some games behind
        self._make_games()

    def _seat(self, entrant: Entrant, workspace: Path, move_time: float) -> None:
        if entrant.player.kind == "builtin":
            self._built_in = entrant.player.name
        else:
            self._outside = BotOpponent(entrant, self.encoding, workspace, move_time)

    def _make_games(self) -> None:
        """Sets all that a copy must make anew."""
        self._games = SteppedGames(
            Position.start(self.variant),
            self.games,
            builtin_policy(self._built_in, self.variant) if self._built_in else None,
            self._side,
            self._opening_turns,
            self._outside is not None,
            self._restarts,
        )
        self._observations = _Zeros((self.games, self.encoding.feature_count), np.float32)
        self._masks = _Zeros((self.games, self.encoding.action_count), np.bool_)
        self._finals = np.zeros((self.games, self.encoding.feature_count), np.float32)

    def reset(self, seed: int | None = None) -> Step:
        """Starts new games. With a seed, they are those of a new VectorEnv with that seed."""
        if seed is not None:
            self.seed, self._resets = checks.seed("seed", seed), 0
        self._ready = False
        self._games.reset(bits.stream(self.seed, self._resets))
        self._resets += 1
        return self._go_on()

    def step(self, actions: ArrayLike) -> Step:
        """Takes an action in each game. An illegal one raises an error, and no game changes."""
        self._need_reset()
        given = np.asarray(actions)
        if given.shape != (self.games,) or given.dtype.kind not in "iu":
            raise UsageError(
                f"step takes {self.games} whole numbers, an action for each game, "
                f"not {given.dtype.name} of shape {given.shape}"
            )
        self._check(given, range(self.games), "")
        self._ready = False
        return self._go_on(acted=True)

    def close(self) -> None:
        """Ends an opponent's process, which starts again if it is needed."""
        if isinstance(self._outside, BotOpponent):
            self._outside.close()

    def position(self, game: int) -> Position:
        """Where that game stood when the present turn began."""
        return self._state(game)[0]

    def after(self, game: int) -> int | None:
        """The first action of the present turn if its removal is due, and otherwise None."""
        return self._first_action(self._state(game)[1])

    def __repr__(self) -> str:
        return f"<VectorEnv of {self.variant}: {self.games:,} games, seed {self.seed}>"

    def __getstate__(self) -> dict[str, Any]:
        made = ("_observations", "_masks", "_finals")
        kept = {name: value for name, value in vars(self).items() if name not in made}
        return kept | {"_games": self._games.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_games()
        self._games.restore(*state["_games"])

    def _state(self, game: int) -> tuple[Position, int]:
        self._need_reset()
        return self._games.state(checks.whole("game", game, 0, self.games - 1))

    def _first_action(self, pending: int) -> int | None:
        if pending == bits.NO_MOVE:
            return None
        return self.encoding.to_actions(packed(self.variant).codec.move(pending))[0]

    def _need_reset(self) -> None:
        if not self._ready:
            raise UsageError("call reset() first, and again after an interrupted step")

    def _check(self, actions: NDArray[Any], slots: Sequence[int], whose: str) -> None:
        wrong = self._games.check(np.ascontiguousarray(actions, np.int64))
        if wrong >= 0:
            position, pending = self._games.state(slots[wrong])
            try:
                self.encoding.to_move(position, actions[wrong], self._first_action(pending))
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {slots[wrong]}: {whose}{error}") from None

    def _go_on(self, acted: bool = False) -> Step:
        """Takes the actions that were just checked, if any, and the opponent's replies."""
        rewards, endings = np.zeros(self.games, np.float32), np.zeros(self.games, np.uint8)
        if acted:
            self._games.step(rewards, endings, self._finals)
        if self._outside:
            for actions, slots in self._replies():
                self._check(actions, slots, "the opponent's ")
                self._games.step(rewards, endings, self._finals)
        observations, masks = self._observations(), self._masks()
        players, done = np.zeros(self.games, np.int8), endings.astype(np.bool_)
        self._games.show(observations, masks.view(np.uint8), players)
        step = Step(observations, masks, players, rewards, done)
        step._endings, step._finals = endings, self._finals.compress(done, axis=0)
        self._ready = True
        return step

    def _replies(self) -> Iterator[tuple[Actions, list[int]]]:
        """The outside opponent's actions and their games, for as long as any game waits for one."""
        opponent, owed = self._outside, dict[int, list[int]]()
        assert opponent is not None
        for _ in range(START_TRIES):
            if not (slots := self._games.list_waiting()):
                return
            if isinstance(opponent, FunctionOpponent):
                observations = np.zeros((len(slots), self.encoding.feature_count), np.float32)
                masks = np.zeros((len(slots), self.encoding.action_count), np.bool_)
                self._games.show(observations, masks.view(np.uint8), np.zeros(len(slots), np.int8))
                yield opponent.act(observations, masks), slots
                continue
            for slot in slots:
                if not owed.get(slot):
                    seed = self._games.draw(slot) >> 11
                    owed[slot] = list(opponent.turn(self._games.state(slot)[0], seed))
            yield np.array([owed[slot].pop(0) for slot in slots], np.int64), slots
        raise self._games.never_begins()
