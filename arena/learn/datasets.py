"""Games as arrays, with the exact value of each position where there are tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.learn.encoding import Encoding, Flags, Floats
from arena.records.game import BLACK_WINS, DRAW, WHITE_WINS, Game
from arena.records.tournament import VariantLike
from mill_common.errors import UsageError
from mill_engine.color import Color
from mill_engine.endings import FORFEITS
from mill_engine.machine import check_memory
from mill_engine.move import Move
from mill_engine.position import Position, without_draw_history
from mill_engine.solving.api import oracle_for
from mill_engine.solving.oracle import EFFORT_IN_BULK, EFFORT_PER_PROBE, Oracle
from mill_engine.solving.plan import has_large_tables
from mill_engine.variant import Variant

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet

WORTH = {"win": 1, "draw": 0, "loss": -1}
_FOR_WHITE = {WHITE_WINS: 1.0, DRAW: 0.0, BLACK_WINS: -1.0}
_AT_ONCE = 20_000  # rows that are held as Python objects


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dataset:
    """A row for each action of `Encoding`, so two for a turn that removes a piece.

    `outcomes` and `values` are for the player who acts: 1, 0 or -1, and NaN if not known.
    """

    variant: Variant
    observations: Floats
    masks: Flags
    actions: NDArray[np.int64]  # the one that was played
    players: NDArray[np.int8]  # 0 for White
    outcomes: Floats  # of the game
    values: Floats  # with perfect play
    best: Flags  # the actions that keep that value; none where it is not known
    games: NDArray[np.int64]  # the game's id
    turns: NDArray[np.int64]  # counted from 1
    positions: NDArray[np.str_]  # at the start of the turn, for `Position.parse`

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Every array by its name, as `numpy.savez` takes them."""
        return {item.name: getattr(self, item.name) for item in fields(self)[1:]}

    def __len__(self) -> int:
        return len(self.actions)

    def __getitem__(self, rows: slice | ArrayLike) -> "Dataset":
        """The rows that a slice, a mask or an array of indices picks."""
        picked = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
        chosen: dict[str, Any] = {name: array[picked] for name, array in self.arrays().items()}
        return replace(self, **chosen)

    def __repr__(self) -> str:
        exact = np.count_nonzero(~np.isnan(self.values))
        return f"<Dataset of {self.variant}: {len(self):,} rows, {exact:,} with an exact value>"


class Decision(NamedTuple):
    """One row, before it is encoded."""

    position: Position
    after: int | None
    action: int
    outcome: float
    value: float
    best: list[int]
    game: int
    turn: int


class Labeller:
    def __init__(self, variant: Variant, exact: bool) -> None:
        self.encoding = Encoding(variant)
        self.oracle = oracle_for(variant) if exact else None
        self._effort = EFFORT_IN_BULK if has_large_tables(variant) else EFFORT_PER_PROBE
        self._to_actions = cache(self.encoding.to_actions)

    def decisions(self, game: Game, sides: Iterable[Color] = Color) -> Iterator[Decision]:
        """Those of these sides. The turns of a prescribed opening are nobody's."""
        for_white = np.nan if game.termination in FORFEITS else _FOR_WHITE.get(game.result, np.nan)
        turns = enumerate(zip(game.positions(), game.moves, strict=False), 1)
        for turn, (reached, move) in islice(turns, game.opening_turns, None):
            if reached.turn not in sides:
                continue
            position = without_draw_history(reached)
            outcome = for_white if position.turn is Color.WHITE else 0 - for_white
            worths = worths_of(self.oracle, position, self._effort).items()
            lines = [(self._to_actions(each), worth) for each, worth in worths]
            after = None
            for step, action in enumerate(self._to_actions(move)):
                value = max((worth for _, worth in lines), default=np.nan)
                best = [actions[step] for actions, worth in lines if worth == value]
                yield Decision(position, after, action, outcome, value, best, game.id, turn)
                lines = [(actions, worth) for actions, worth in lines if actions[0] == action]
                after = action

    def dataset(self, decisions: Iterator[Decision]) -> Dataset:
        parts = [self._encode(list(islice(decisions, _AT_ONCE)))]
        while rows := list(islice(decisions, _AT_ONCE)):
            parts.append(self._encode(rows))
        arrays = {key: np.concatenate([part.pop(key) for part in parts]) for key in list(parts[0])}
        return Dataset(variant=self.encoding.variant, **arrays)

    def check_room(self, rows: int) -> None:
        """Refuses a dataset that cannot fit in memory. Joining its parts takes one array more."""
        start = Position.start(self.encoding.variant)
        row = self._encode([Decision(start, None, 0, 0, 0, [], 0, 0)])
        sizes = [array.nbytes for array in row.values()]
        advice = "; take several samples of fewer rows, each with a seed of its own"
        check_memory(f"{rows:,} rows", rows * (sum(sizes) + max(sizes)), advice)

    def _encode(self, rows: list[Decision]) -> dict[str, NDArray[Any]]:
        positions, afters = [row.position for row in rows], [row.after for row in rows]
        best = np.zeros((len(rows), self.encoding.action_count), np.bool_)
        for flags, row in zip(best, rows, strict=True):
            flags[row.best] = True
        return {
            "observations": self.encoding.observe(positions, afters),
            "masks": self.encoding.mask(positions, afters),
            "actions": np.array([row.action for row in rows], np.int64),
            "players": np.array([at.turn is Color.BLACK for at in positions], np.int8),
            "outcomes": np.array([row.outcome for row in rows], np.float32),
            "values": np.array([row.value for row in rows], np.float32),
            "best": best,
            "games": np.array([row.game for row in rows], np.int64),
            "turns": np.array([row.turn for row in rows], np.int64),
            "positions": np.array(list(map(str, positions)), np.str_),
        }


def worths_of(
    oracle: Oracle | None, position: Position, effort: int = EFFORT_PER_PROBE
) -> dict[Move, int]:
    """What each legal move is worth to its maker; nothing unless that is known of them all."""
    verdicts = oracle.moves(position, effort=effort) if oracle else {}
    worths = {move: WORTH[verdict.value] for move, verdict in verdicts.items() if verdict}
    return worths if len(worths) == len(verdicts) else {}


def games_dataset(
    games: "GameSet",
    *,
    variant: VariantLike | None = None,
    bot: str | None = None,
    exact: bool = True,
) -> Dataset:
    """The turns of one variant's games, or only those that `bot` made."""
    from arena.records.loading.sources import filter_games  # it loads pandas

    if not isinstance(bot, str | None):
        raise UsageError(f"bot takes one name, not {type(bot).__name__}")
    chosen = filter_games(games, variant=variant, bot=bot)
    chosen = chosen[chosen["turns"] > 0]
    names = list(chosen["variant"].unique())
    if not names:
        raise UsageError("none of these games has moves, so there are no positions")
    if len({games.variants[name] for name in names}) > 1:
        raise UsageError(f"a dataset has one variant; give variant= one of {', '.join(names)}")
    seated = {Color.WHITE: chosen.index, Color.BLACK: chosen.index}
    if bot is not None:
        seated[Color.WHITE] = filter_games(games, white=bot).index
        seated[Color.BLACK] = filter_games(games, black=bot).index
    labeller = Labeller(games.variants[names[0]], exact)
    return labeller.dataset(
        decision
        for row, game in zip(chosen.index, games.games(chosen.index), strict=True)
        for decision in labeller.decisions(game, [side for side in Color if row in seated[side]])
    )
