"""A knockout or a Swiss tournament, worked out from its results.

Players are indices into the manifest, which are their seeds less one. Stored cups depend on every
detail of the pairing here.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from arena.records.manifest import KNOCKOUT, Manifest
from arena.records.schedule import Round, Rounds

TIE_BREAKS = 10  # the most further pairs, in each variant, that a level knockout match gets
BYE = -1  # stands for the opponent of a player who has none


@dataclass
class Encounter:
    """A match of a cup. A side is None while an earlier match has yet to decide it."""

    one: int | None
    other: int | None
    planned: int = 0  # games
    games: int = 0
    points: float = 0.0  # of `one`
    tie_breaks: int = 0
    is_over: bool = False
    winner: int | None = None  # a Swiss match may have none

    @property
    def is_bye(self) -> bool:
        return BYE in (self.one, self.other)

    @property
    def is_level(self) -> bool:
        return 2 * self.points == self.games

    def opponent_of(self, player: int) -> int | None:
        return self.other if player == self.one else self.one

    def points_of(self, player: int | None) -> float:
        return self.points if player == self.one else self.games - self.points

    def worth_to(self, player: int) -> float:
        """In a Swiss, where a bye counts as a win."""
        return 0 if not self.is_over else 0.5 if self.winner is None else self.winner == player


class Standing(NamedTuple):
    """In a Swiss. `buchholz` is the sum of the opponents' points; a bye adds the player's own."""

    player: int
    points: float
    buchholz: float
    game_points: float
    matches: list[Encounter]


def usual_rounds(players: int) -> int:
    """As many as halve the field down to one."""
    return math.ceil(math.log2(players))


def most_swiss_rounds(players: int) -> int:
    """Up to so many, there is always a way to pair all players anew (by Dirac's theorem)."""
    return (players + 1) // 2


class Cup:
    """`scores` has White's by the game's id. `paired` is what `rounds.jsonl` holds or is due to."""

    def __init__(self, manifest: Manifest, scores: Mapping[int, float]) -> None:
        self.rounds: list[list[Encounter]] = []
        self.paired: list[Round] = []
        self.is_knockout = manifest.settings.cup == KNOCKOUT
        self._players = len(manifest.players)
        self._pairs = manifest.stages[0].games // 2
        self._width = 2 * len(manifest.variants)
        self._scores = scores
        self._last_id = 0
        self.length = manifest.stages[0].rounds or usual_rounds(self._players)
        self.is_over = self._knock_out() if self.is_knockout else self._pair_by_points()

    @property
    def champion(self) -> int | None:
        if not self.is_over:
            return None
        return self.rounds[-1][0].winner if self.is_knockout else self.standings()[0].player

    @property
    def tie_break_games_left(self) -> int:
        """The most that are yet to be paired."""
        matches = (one for round_ in self.rounds for one in round_ if not one.is_over)
        pairs = sum(TIE_BREAKS - one.tie_breaks for one in matches)
        return pairs * self._width * self.is_knockout

    def departure(self, stored: Rounds) -> int | None:
        """The id of the first game that the stored rounds pair otherwise than the results do."""
        due = [pairing for round_ in self.paired for pairing in round_.pairings]
        for at in range(len(stored)):
            if stored[at][:2] != due[at] if at < len(due) else self.is_over:
                return at * self._width + 1
        return None

    def _play(self, matches: list[Encounter], pairs: int, tie_break: bool = False) -> bool:
        """Pairs so many more games for each, and returns whether all of them are in."""
        pairings = []
        for match in matches * pairs:
            assert match.one is not None and match.other is not None
            pairings.append((match.one, match.other))
            match.planned += self._width
            match.tie_breaks += tie_break
            for game in range(self._last_id + 1, self._last_id + self._width + 1):
                if (score := self._scores.get(game)) is not None:
                    match.games += 1
                    match.points += score if game % 2 else 1 - score
            self._last_id += self._width
        self.paired.append(Round(0, tie_break, pairings))
        for match in matches:
            self._decide(match)
        return all(match.games == match.planned for match in matches)

    def _decide(self, match: Encounter) -> None:
        assert match.one is not None and match.other is not None
        if match.is_bye:
            match.is_over, match.winner = True, max(match.one, match.other)
        elif match.games < match.planned:
            return
        elif not match.is_level:
            match.is_over = True
            match.winner = match.one if 2 * match.points > match.games else match.other
        elif not self.is_knockout:
            match.is_over = True
        elif match.tie_breaks == TIE_BREAKS:
            match.is_over, match.winner = True, min(match.one, match.other)

    def _add_round(self, sides: list[int | None]) -> list[Encounter]:
        """Returns its matches that are no byes."""
        self.rounds.append([Encounter(sides[at], sides[at + 1]) for at in range(0, len(sides), 2)])
        for match in self.rounds[-1]:
            if match.is_bye:
                self._decide(match)
        return [match for match in self.rounds[-1] if not match.is_bye]

    def _knock_out(self) -> bool:
        """The best seed meets the worst, and the best two can meet only in the final."""
        seeds = [0]
        while len(seeds) < self._players:
            seeds = [side for seed in seeds for side in (seed, 2 * len(seeds) - 1 - seed)]
        sides: list[int | None] = [seed if seed < self._players else BYE for seed in seeds]
        goes_on = True
        while len(sides) > 1:
            matches = self._add_round(sides)
            goes_on = goes_on and self._play(matches, self._pairs)
            while goes_on and (level := [match for match in matches if not match.is_over]):
                goes_on = self._play(level, 1, tie_break=True)
            sides = [match.winner for match in self.rounds[-1]]
        return goes_on

    def _pair_by_points(self) -> bool:
        while len(self.rounds) < self.length:
            table = self.standings()
            points = {row.player: row.points for row in table} | {BYE: -math.inf}
            met = {
                frozenset((row.player, match.opponent_of(row.player)))
                for row in table
                for match in row.matches
            }
            order = sorted(range(self._players), key=lambda player: -points[player])
            pairings = _swiss_pairings(order + [BYE] * (self._players % 2), points, met)
            matches = self._add_round([side for pairing in pairings for side in pairing])
            if not self._play(matches, self._pairs):
                return False
        return True

    def standings(self) -> list[Standing]:
        """Of a Swiss: by points, then Buchholz, then the points of single games, then the seed."""
        matches: dict[int, list[Encounter]] = {player: [] for player in range(self._players)}
        for match in (match for round_ in self.rounds for match in round_):
            for side in (match.one, match.other):
                if side in matches:
                    matches[side].append(match)
        points: dict[int | None, float] = {
            player: sum(match.worth_to(player) for match in own) for player, own in matches.items()
        }
        rows = [
            Standing(
                player,
                points[player],
                sum(points.get(it.opponent_of(player), points[player]) for it in own if it.is_over),
                sum(match.points_of(player) for match in own),
                own,
            )
            for player, own in matches.items()
        ]
        return sorted(rows, key=lambda row: (-row.points, -row.buchholz, -row.game_points))


def _swiss_pairings(
    order: list[int], points: Mapping[int, float], met: set[frozenset[int | None]]
) -> list[tuple[int, int]]:
    """From the top down. Among players with equal points, the upper half meets the lower half.

    One who has met all that are left takes a player from the lowest pairing that allows it.
    """

    def are_new(*pairings: tuple[int, int]) -> bool:
        return met.isdisjoint(map(frozenset, pairings))

    pairings: list[tuple[int, int]] = []
    left = list(order)
    while left:
        one = left.pop(0)
        equals = [other for other in left if points[other] == points[one]]
        half = max(0, len(equals) - 1) // 2
        wanted = [*equals[half:], *reversed(equals[:half]), *left[len(equals) :]]
        other = next((other for other in wanted if are_new((one, other))), left[0])
        left.remove(other)
        if are_new((one, other)):
            pairings.append((one, other))
            continue
        at, swapped = next(
            (at, swapped)
            for at, pairing in reversed(list(enumerate(pairings)))
            for upper, lower in (pairing, pairing[::-1])
            if are_new(*(swapped := ((upper, one), (lower, other))))
        )
        pairings[at : at + 1] = swapped
    return pairings
