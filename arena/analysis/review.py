"""Reviews the moves of games: exactly by the tables, or where there are none by a search.

The search has a fixed budget of nodes and a fixed seed, so an estimate is the same on every machine
and with any number of workers.
"""

from bisect import bisect_right
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from arena.records.game import Game, name_of, points_of
from arena.records.syntax import black_moves_first
from mill_engine.color import Color
from mill_engine.endings import DRAW_RULES
from mill_engine.move import Move
from mill_engine.playout import MutablePosition
from mill_engine.position import Position
from mill_engine.search.api import search
from mill_engine.solving.api import is_small, oracle_for
from mill_engine.solving.oracle import EFFORT_IN_BULK, EFFORT_PER_PROBE, Judge
from mill_engine.variant import Variant, packed

PHASES = ("placing", "moving", "flying")
WORTH = {"win": 1.0, "draw": 0.5, "loss": 0.0}
VALUES = {worth: value for value, worth in WORTH.items()}
DEFAULT_NODES = 50_000  # for one position
MOST_SWINGS = 3  # that are named in a game
LEAST_SWING = 0.1

_BATCH = 500  # games that workers are given at a time
_Searched = tuple[float, str | None]  # the score of the side to move, and its best move
_parse_move = lru_cache(maxsize=8192)(Move.parse)


class Grade(NamedTuple):
    """What the mover could expect before and after a move, from 0 to 1."""

    before: float
    after: float
    better: str = ""  # a best move if this one gave something away, or the search's if it differs

    @property
    def loss(self) -> float:
        """A drop after the search's own choice shows only its horizon, and is none."""
        return max(0, self.before - self.after) if self.better else 0


class Review(NamedTuple):
    """A grade for each move. The tables give none for a prescribed move, or beyond their reach.

    `key_turns` are indices: of the blunder that decided the game, or of the largest swings.
    """

    game: Game
    exact: bool
    grades: Sequence[Grade | None]
    key_turns: tuple[int, ...]


_KEPT = {sign: Grade((sign + 1) / 2, (sign + 1) / 2) for sign in (1, 0, -1)}


class Grader:
    """Grades games with the tables as they are when it first meets each variant.

    One that is to `remember` grades no game twice, and grows with every game.
    """

    def __init__(self, remember: bool = False) -> None:
        self._judges: dict[Variant, list[Judge]] = {}  # with our draw rules, and without
        self._known: dict[Hashable, list[Grade | None]] | None = {} if remember else None

    def review(self, game: Game) -> Review:
        """A game from elsewhere, which has no seed, is not held to our draw rules."""
        held = game.seed is not None or game.termination in DRAW_RULES
        known = {} if self._known is None else self._known
        key = game.variant, game.start, " ".join(game.moves), game.opening_turns, held
        if key not in known:
            known[key] = self._grade(game, held) if game.moves else []
        return Review(game, True, known[key], _deciding_turn(game, known[key]))

    def _grade(self, game: Game, held: bool) -> list[Grade | None]:
        if game.variant not in self._judges:
            oracle = oracle_for(game.variant)
            # Only in a large variant can a search near a draw by rule be long enough to slow a log.
            effort = EFFORT_PER_PROBE if oracle and is_small(game.variant) else EFFORT_IN_BULK
            self._judges[game.variant] = [
                oracle.judge(effort, held=rules) for rules in (True, False) if oracle
            ]
        codec = packed(game.variant).codec
        grades: list[Grade | None] = [None] * len(game.moves)
        for judge in self._judges[game.variant][0 if held else 1 :]:
            start, moves = MutablePosition(game.first_position()), list(map(codec.code, game.moves))
            if (found := judge.follow(start, moves, game.opening_turns)) is not None:
                for turn, before, after, better in found:
                    grades[turn] = _KEPT[before]
                    if before != after:
                        grades[turn] = Grade(
                            (before + 1) / 2, (after + 1) / 2, str(codec.move(better))
                        )
                break
        return grades


def _deciding_turn(game: Game, grades: Sequence[Grade | None]) -> tuple[int, ...]:
    """The last blunder, if it gave the position the value that the game ended with.

    There is none if no graded move changed the value, or if a forfeit overturned it.
    """
    for turn in reversed(range(len(grades))):
        if (grade := grades[turn]) and grade.better:
            return (turn,) if points_of(game, side_of(game, turn)) == grade.after else ()
    return ()


def estimate_games(
    games: Iterable[Game], nodes: int = DEFAULT_NODES, workers: int = 1
) -> Iterator[Review]:
    """In their order, each as soon as it is done. With one worker, any thread may call it."""
    waiting = iter(games)
    while batch := list(islice(waiting, _BATCH)):
        with closing(_searched(_SearchJob(batch, nodes), workers)) as results:
            for game in batch:
                yield _estimate(game, list(islice(results, _positions_in(game))))


def _estimate(game: Game, searched: Sequence[_Searched]) -> Review:
    grades = [
        Grade(score, 1 - reply, "" if best == move else best or "")
        for move, ((score, best), (reply, _)) in zip(game.moves, pairwise(searched), strict=True)
    ]
    swings = [at for at in range(game.opening_turns, len(grades)) if grades[at].loss >= LEAST_SWING]
    swings.sort(key=lambda at: -grades[at].loss)
    return Review(game, False, grades, tuple(swings[:MOST_SWINGS]))


def _search(position: Position, nodes: int) -> _Searched:
    if position.outcome is not None:
        return 0.5 if position.outcome.winner is None else 0.0, None
    found = search(position, nodes=nodes, seed=0)
    return found.score, str(found.move)


def _positions_in(game: Game) -> int:
    return len(game.moves) + 1 if game.moves else 0


class _SearchJob:
    """A job for workers, whose numbers are the positions of the games laid end to end."""

    def __init__(self, games: Sequence[Game], nodes: int) -> None:
        self.games = games
        self.nodes = nodes
        self.starts = [0, *accumulate(map(_positions_in, games))]

    @contextmanager
    def open(
        self, scratch: Path | None = None
    ) -> Iterator[Callable[[range, float], tuple[int, list[_Searched]]]]:
        @lru_cache(maxsize=2)
        def positions(index: int) -> list[Position]:
            return list(self.games[index].positions())

        def work(chunk: range, seconds: float) -> tuple[int, list[_Searched]]:
            found = []
            for number in chunk:
                index = bisect_right(self.starts, number) - 1
                found.append(_search(positions(index)[number - self.starts[index]], self.nodes))
            return len(found), found

        yield work


def _searched(job: _SearchJob, workers: int) -> Generator[_Searched, None, None]:
    numbers = range(job.starts[-1])
    if workers == 1 or not numbers:
        with job.open() as work:
            for number in numbers:
                yield from work(range(number, number + 1), 0)[1]
        return
    from arena.workers.pool import run_job

    early: dict[int, _Searched] = {}
    wanted = 0
    with closing(run_job(job, [numbers], workers)) as results:
        for done, found in results:
            early.update(zip(done, found, strict=True))
            while wanted in early:
                yield early.pop(wanted)
                wanted += 1


def describe_blunder(grade: Grade) -> str:
    """Of an exact grade, as in `win to draw`."""
    return f"{VALUES[grade.before]} to {VALUES[grade.after]}"


def side_of(game: Game, turn: int) -> Color:
    """The side that makes the turn of that index."""
    black_starts = black_moves_first(game.start or game.variant.start)
    return Color.BLACK if (turn + black_starts) % 2 else Color.WHITE


def mover_of(game: Game, turn: int) -> str:
    """The bot that makes the turn of that index."""
    return name_of(game, side_of(game, turn))


def phases_of(game: Game) -> list[str]:
    """The phase that the mover was in at each turn, as one of PHASES."""
    if not game.moves:
        return []
    start = game.first_position()
    sides = (start.turn, start.turn.opponent)
    hands = [start.in_hand(side) for side in sides]
    pieces = [len(start.pieces(side)) + start.in_hand(side) for side in sides]
    found = []
    for turn, move in enumerate(map(_parse_move, game.moves)):
        mover = turn % 2
        flies = game.variant.flying and pieces[mover] == 3
        found.append("placing" if hands[mover] else "flying" if flies else "moving")
        hands[mover] -= move.source is None
        pieces[1 - mover] -= move.removed is not None
    return found
