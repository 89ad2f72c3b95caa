"""Self-play by a built-in bot inside the engine: counted, not logged."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.players.names import split_options, with_options
from arena.players.seats.builtin import builtin_policy
from arena.records.game import Game
from arena.records.pgn_writer import format_game
from arena.records.tournament import find_variant
from mill_engine.color import Color
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.selfplay import Played, SelfPlayBatch, SelfPlayCounts
from mill_engine.symmetry import start_symmetries
from mill_engine.variant import Variant

_LOGGED_AT_ONCE = 2000  # games, which bounds the memory that a long log takes


class Split(NamedTuple):
    """Some games by result, and the first player's mean score with its 95% interval."""

    games: int
    first_wins: int
    draws: int
    second_wins: int
    counted: int
    score: float | None
    low: float | None
    high: float | None
    p: float | None  # two-sided, against a score of one half


@dataclass(frozen=True, kw_only=True)
class SelfPlay:
    """One run: a bot against itself in a variant."""

    variant: Variant
    bot: str
    seed: int
    opening_turns: int = 0
    log: int = 0  # how many of the first games are written out
    first_id: int = 1  # in the log
    date: str = "????.??.??"

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, "Part"]]]:
        white, black = (builtin_policy(self.bot, self.variant) for _ in Color)
        batch = SelfPlayBatch(
            white, black, Position.start(self.variant), self.opening_turns, self.log
        )

        def work(chunk: range, seconds: float) -> tuple[int, Part]:
            if chunk.start < self.log:
                chunk = chunk[:_LOGGED_AT_ONCE]
            tally = batch.play(self.seed, chunk, seconds)
            text = "".join(format_game(self._game(played)) for played in tally.kept)
            return tally.games, Part(replace(tally, kept=()), text.encode())

        yield work

    def _game(self, played: Played) -> Game:
        return Game(
            id=self.first_id + played.number,
            variant=self.variant,
            white=self.bot,
            black=self.bot,
            result=played.outcome.result,
            termination=played.outcome.reason,
            moves=played.moves,
            event="simulation",
            date=self.date,
            round=played.number + 1,
            seed=played.seed,
            opening_turns=self.opening_turns,
        )


class Part(NamedTuple):
    tally: SelfPlayCounts
    pgn: bytes


@dataclass(frozen=True)
class Simulation:
    """The games played so far, and the wall time that they took."""

    play: SelfPlay
    tally: SelfPlayCounts
    seconds: float

    @property
    def one_game(self) -> bool:
        """Whether the bot played one game over and over, give or take the board's symmetries."""
        tally = self.tally
        alike = len(tally.shapes) == len(tally.lengths) == len(tally.outcomes) == 1
        return alike and tally.games > 1

    def overall(self) -> Split:
        won_by = self.tally.won_by
        return self._split(won_by(Color.WHITE), won_by(None), won_by(Color.BLACK))

    def by_first_move(self) -> dict[tuple[str, ...], Split]:
        """For each sorted group of first moves that are alike by symmetry."""
        groups: dict[tuple[str, ...], Counter[int]] = {}
        for (move, result), games in self.tally.first_moves.items():
            groups.setdefault(_alike(self.play.variant, move), Counter())[result] += games
        return {
            moves: self._split(results[0], results[1], results[2])
            for moves, results in sorted(groups.items())
        }

    def endings(self) -> dict[str, Split]:
        """By the reason for which the games ended, the commonest first."""
        found = {}
        for reason in sorted({outcome.reason for outcome in self.tally.outcomes}):
            won = {o.winner: n for o, n in self.tally.outcomes.items() if o.reason == reason}
            found[reason] = self._split(
                *(won.get(by, 0) for by in (Color.WHITE, None, Color.BLACK))
            )
        return dict(sorted(found.items(), key=lambda item: -item[1].games))

    def length_at(self, share: float) -> int | None:
        """The fewest turns within which at least that share of the games ended."""
        ended, wanted = 0, share * self.tally.games
        for turns, games in sorted(self.tally.lengths.items()):
            ended += games
            if ended >= wanted:
                return turns
        return None

    def _split(self, *results: int) -> Split:
        from arena.stats.interval import score_interval  # no worker should wait for SciPy

        first_wins, draws, second_wins = results
        counted = [min(games, 1) for games in results] if self.one_game else results
        interval = score_interval((1, 0.5, 0), counted)
        return Split(sum(results), first_wins, draws, second_wins, sum(counted), *interval)


def _alike(variant: Variant, text: str) -> tuple[str, ...]:
    move, points = Move.parse(text), variant.points
    ends = [points.index(point) for point in (move.source, move.target) if point]
    images = {"-".join(points[turn[end]] for end in ends) for turn in start_symmetries(variant)}
    return tuple(sorted(images))


def plan_self_play(
    variant: str | Variant, bot: str, seed: int, opening_turns: int = 0, log: int = 0
) -> SelfPlay:
    """Finds what is wrong with the settings before any worker starts."""
    found = find_variant(variant)
    builtin_policy(bot, found)
    trial = SelfPlayBatch(Policy(found), Policy(found), Position.start(found), opening_turns, 0)
    trial.play(0, range(20), 1.0)
    name, options = split_options(bot)
    return SelfPlay(
        variant=found,
        bot=with_options(name.lower(), options),
        seed=seed,
        opening_turns=opening_turns,
        log=log,
        date=time.strftime("%Y.%m.%d"),
    )
