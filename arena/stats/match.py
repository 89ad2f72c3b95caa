"""The result of a match between A and B, counted pair by pair."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.loading.game_set import GameSet, RenamedGames
from arena.stats.sample import (
    UNPAIRED,
    Codes,
    Mask,
    Sample,
    counted_from,
    find_pairs,
    pair_fingerprints,
)
from arena.stats.scores import BOUND, PAIR_SCORES, EloEstimate, elo_estimate, llr, score_interval

_OVERRUN = 20_000  # more pairs than can be under way, and so be logged, when a test stops
_KNOWN: "WeakKeyDictionary[GameSet, MatchCount | None]" = WeakKeyDictionary()


class Pairs(NamedTuple):
    """Each array has an entry per pair, in the schedule's order. The last three are for the rule
    on repeated games."""

    scores: NDArray[np.float64]  # A's in the two games
    setting: Codes
    fingerprint: NDArray[np.uint64]
    exempt: Mask

    def where(self, chosen: Mask | slice) -> "Pairs":
        return Pairs._make(column[chosen] for column in self)


@dataclass(frozen=True)
class MatchTally:
    """`sprt` is a sequential test's two Elo bounds, or empty for no test."""

    counts: Sequence[int] = (0,) * len(PAIR_SCORES)  # counted pairs by A's score
    sprt: tuple[float, ...] = ()
    pairs: int = 0
    distinct: int = 0  # the number of different pairs
    wins: int = 0  # A's games, all of them
    draws: int = 0
    losses: int = 0

    @staticmethod
    def of(pairs: Pairs, sprt: tuple[float, ...] = (), undecided: int = 0) -> "MatchTally":
        """A test leaves out the pairs after its stop. It went on past the first `undecided`."""
        size, kinds = len(pairs.exempt), len(PAIR_SCORES)
        cell = np.rint(2 * pairs.scores.sum(axis=1)).astype(int)
        since = counted_from(pairs.setting, pairs.fingerprint, pairs.exempt)
        if sprt:
            arrivals = np.bincount(since * kinds + cell, minlength=(size + 1) * kinds)
            so_far = arrivals.reshape(-1, kinds).cumsum(axis=0)[undecided:size].tolist()
            ratios = (abs(llr(counts, *sprt)) for counts in so_far)
            size = next(
                (n for n, ratio in enumerate(ratios, undecided + 1) if ratio >= BOUND), size
            )
        scores, setting, fingerprint, _ = pairs.where(slice(size))
        return MatchTally(
            np.bincount(cell[since < size], minlength=kinds).tolist(),
            sprt,
            size,
            len(pd.unique(pair_fingerprints(setting.astype(np.uint64), fingerprint))),
            *(int((scores == each).sum()) for each in (1, 0.5, 0)),
        )

    @property
    def counted(self) -> int:
        """The pairs that the estimates use."""
        return sum(self.counts)

    @property
    def collapsed(self) -> int:
        """The pairs left out as copies."""
        return self.pairs - self.counted

    @property
    def score(self) -> float | None:
        """A's mean score over the counted pairs."""
        points = sum(count * score for count, score in zip(self.counts, PAIR_SCORES, strict=True))
        return points / self.counted if self.counted else None

    @property
    def elo(self) -> EloEstimate:
        return elo_estimate(self.counts)

    @property
    def llr(self) -> float | None:
        return llr(self.counts, *self.sprt) if self.sprt else None

    @property
    def verdict(self) -> Literal["yes", "no", "undecided"]:
        """Is A better? With a test, "yes" accepts its upper bound and "no" its lower one."""
        ratio = self.llr
        if ratio is None:
            return self.plain_verdict
        return "yes" if ratio >= BOUND else "no" if ratio <= -BOUND else "undecided"

    @property
    def plain_verdict(self) -> Literal["yes", "no", "undecided"]:
        """On which side of an even score the whole 95% interval lies.

        That holds its error rate only for a match whose length was fixed beforehand.
        """

        _, low, high, _ = score_interval(PAIR_SCORES, self.counts)
        if low is None or high is None:
            return "undecided"
        return "yes" if low > 0.5 else "no" if high < 0.5 else "undecided"

    def mirrored(self) -> "MatchTally":
        """The result from B's side."""
        sprt = tuple(-bound for bound in self.sprt[::-1])
        return replace(
            self, counts=self.counts[::-1], sprt=sprt, wins=self.losses, losses=self.wins
        )


@dataclass(frozen=True)
class MatchCount:
    """The tallies are from the side of `a`, the bot that was named first."""

    a: str
    b: str
    total: MatchTally
    by_variant: dict[str, MatchTally]
    versions: bool  # whether they are two versions of one bot
    newer: str | None  # which of the versions, if the records say
    forfeits: dict[str, tuple[int, int]] = field(default_factory=dict)  # A's and B's, by variant
    is_gate: bool = False  # of `--check`
    same_code: bool = False  # so that the gate played no game

    @property
    def check(self) -> Literal["passed", "worse", "forfeits", "undecided"] | None:
        """What a gate says of A. A forfeit fails it, however well it played otherwise."""
        if not self.is_gate:
            return None
        if any(own for own, _ in self.forfeits.values()):
            return "forfeits"
        if self.same_code or self.total.verdict == "yes":
            return "passed"
        return "worse" if self.total.verdict == "no" else "undecided"


def count_match(games: GameSet) -> MatchCount | None:
    """None unless the games are pairs between exactly two bots. No renaming changes the sides."""
    if isinstance(games, RenamedGames):
        found, names = count_match(games.original), games.new_names
        return found and replace(
            found, a=names[found.a], b=names[found.b], newer=found.newer and names[found.newer]
        )
    if games not in _KNOWN:
        _KNOWN[games] = _count(games)
    return _KNOWN[games]


def sprt_of(games: GameSet) -> tuple[float, ...]:
    """The bounds of a sequential test, if the games are all of its games and no others."""
    is_whole = len(games.paths) == 1 and games.manifests and games.has_all_variants(0)
    return games.manifests[0].settings.sprt if is_whole else ()


def _count(games: GameSet) -> MatchCount | None:
    is_gate = bool(sprt_of(games)) and games.manifests[0].settings.check
    if is_gate and games.manifests[0].same_code:
        a, b = games.player_names[0].values()
        parts = dict.fromkeys(games.variants, MatchTally())
        none = dict.fromkeys(parts, (0, 0))
        return MatchCount(a, b, MatchTally(), parts, False, None, none, is_gate, same_code=True)
    if len(games.frame["white"].cat.categories) != 2:
        return None
    sample = Sample.of(games.frame)
    one, other = find_pairs(sample)
    if not len(one) or (sample.pair == UNPAIRED).any():
        return None
    entered = {bot: entry for bot, entry in games.appearances.items() if bot in sample.bots}
    a, b = entered if len(entered) == 2 else sample.bots
    if a != sample.bots[0]:
        one, other = other, one
    hashes, exempt = sample.fingerprint(), sample.exempt()
    pairs = Pairs(
        np.column_stack([sample.score[one], 1 - sample.score[other]]),
        sample.setting()[one],
        pair_fingerprints(hashes[one], hashes[other]),
        exempt[one] | exempt[other],
    )
    total = MatchTally.of(pairs, sprt_of(games), max(0, len(one) - _OVERRUN))
    variants = np.where(np.arange(len(one)) < total.pairs, sample.variant[one], -1)
    parts = dict.fromkeys(games.variants, MatchTally())
    forfeited = np.column_stack([sample.forfeit[one], sample.forfeit[other]])
    forfeits = dict.fromkeys(games.variants, (0, 0))
    for code, name in enumerate(sample.variants):
        scores = pairs.scores[forfeited & (variants == code)[:, None]]
        forfeits[name] = int((scores == 0).sum()), int((scores == 1).sum())
        is_whole = len(sample.variants) == 1 and not total.sprt
        parts[name] = total if is_whole else MatchTally.of(pairs.where(variants == code))
    versions = len(entered) == 2 and entered[a].player.name == entered[b].player.name
    dated = versions and entered[a].since != entered[b].since
    newer = max(entered, key=lambda bot: entered[bot].since) if dated else None
    return MatchCount(a, b, total, parts, versions, newer, forfeits, is_gate)
