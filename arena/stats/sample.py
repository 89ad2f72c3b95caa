"""Finished games as arrays of small integers, and the rules on which of them count, and how."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.records.game import UNSPECIFIED, Opening
from mill_engine.endings import FORFEITS

Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

NO_OPENING = -1
UNPAIRED = -1
OWN_OPENING = "own_opening"  # a frame's column: the opening was drawn for this pair alone
BOTH_FAILED = "both_failed"  # a frame's column, for `double_forfeits` among more games than its own
MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying a hash by it loses nothing


@dataclass(frozen=True)
class Sample:
    """Each array has an entry per game. Bots and variants are indices into the tuples."""

    variants: tuple[str, ...]
    bots: tuple[str, ...]
    versions: tuple[str, ...]
    row: Codes  # the game's position in the frame
    variant: Codes
    first: Codes  # the bot that moved first, which from a set position may have had Black
    second: Codes
    outcome: Codes  # 0 for a win of the first player, 1 for a draw, 2 for a loss
    opening: Codes
    cluster: Codes  # shared by games that are not independent, as one opening was dealt to them
    pair: Codes
    moves: NDArray[np.uint64]  # a hash
    forfeit: Mask
    both_failed: Mask  # see `double_forfeits`
    played: Mask  # False for a record that holds a result and no moves

    @staticmethod
    def of(frame: pd.DataFrame, rows: Codes | None = None) -> "Sample":
        """The finished games among these positions of a games frame, with only their own bots."""
        rows = np.arange(len(frame)) if rows is None else rows
        score = frame["score"].to_numpy()
        rows = rows[~np.isnan(score[rows])]
        variants, (variant,) = _used(frame["variant"], codes(frame["variant"])[rows])
        sides = (codes(frame[side])[rows] for side in ("white", "black"))
        bots, (white, black) = _used(frame["white"], *sides)
        opening = codes(frame["opening"])[rows].astype(np.int32)
        opening[(frame["opening"] == "").to_numpy()[rows]] = NO_OPENING
        pair = frame["pair"].to_numpy()[rows]
        own = flag(frame, OWN_OPENING)[rows] & (opening != NO_OPENING)
        versions = np.full(len(bots), "", dtype=object)
        for column, side in (("white_version", white), ("black_version", black)):
            example = np.full(len(bots), -1)
            example[side] = rows
            versions[example >= 0] = frame[column].iloc[example[example >= 0]].to_numpy()
        swap = flag(frame, "black_starts")[rows]
        return Sample(
            variants,
            bots,
            tuple(versions),
            row=rows.astype(np.int32),
            variant=variant,
            first=np.where(swap, black, white),
            second=np.where(swap, white, black),
            outcome=np.where(swap, 2 * score[rows], 2 - 2 * score[rows]).astype(np.int8),
            opening=opening,
            cluster=np.where(own, opening.max(initial=0) + 1 + pair, opening),
            pair=pair,
            moves=frame["moves_hash"].to_numpy()[rows],
            forfeit=frame["termination"].cat.categories.isin(FORFEITS)[
                codes(frame["termination"])[rows]
            ],
            both_failed=double_forfeits(frame)[rows],
            played=frame["turns"].to_numpy()[rows] > 0,
        )

    def __len__(self) -> int:
        return len(self.row)

    @property
    def score(self) -> NDArray[np.float64]:
        """The first player's, in each game."""
        return 1 - self.outcome / 2

    def where(self, chosen: Mask | Codes) -> "Sample":
        """Some of the games. The bots and variants keep their indices."""
        if chosen.dtype == bool and chosen.all():
            return self
        arrays = {item.name: getattr(self, item.name) for item in fields(self)[3:]}
        return replace(self, **{name: array[chosen] for name, array in arrays.items()})

    def pairing(self) -> NDArray[np.int64]:
        """A key that games share when the two bots are the same, whoever starts."""
        lower = np.minimum(self.first, self.second).astype(np.int64)
        return np.asarray(lower * len(self.bots) + np.maximum(self.first, self.second))

    def setting(self) -> NDArray[np.int64]:
        """A key that games share when variant, opening, bots and colours are the same."""
        key = (self.opening.astype(np.int64) + 1) * len(self.variants) + self.variant
        return (key * len(self.bots) + self.first) * len(self.bots) + self.second

    def fingerprint(self) -> NDArray[np.uint64]:
        """A hash of the moves and the result."""
        return self.moves + self.outcome.astype(np.uint64)

    def distinct(self) -> int:
        """The number of different games."""
        return _different(self._identity())

    def distinct_by_bot(self) -> list[int]:
        """The number of different games among each bot's games against others."""
        met = self.where(self.first != self.second)
        bot = np.concatenate([met.first, met.second]).astype(np.min_scalar_type(len(self.bots)))
        games = np.tile(met._identity(), 2)[np.argsort(bot, kind="stable")]
        ends = np.cumsum(np.bincount(bot, minlength=len(self.bots)))
        return [_different(part) for part in np.split(games, ends[:-1])]

    def _identity(self) -> NDArray[np.uint64]:
        """A hash that only games of one variant with the same moves and result share."""
        apart = np.where(self.played, self.variant, len(self.variants) + self.row)
        return self.fingerprint() + MIX * apart.astype(np.uint64)

    def exempt(self) -> Mask:
        """The games that are never taken for copies: forfeits, and results without moves."""
        return self.forfeit | ~self.played

    def counted(self) -> "Sample":
        """The games as a rating counts them.

        A double forfeit is a tie there. Left out, it would let a bot that has met little but its
        like keep the rating of an average newcomer.
        """
        outcome = np.where(self.both_failed, np.int8(1), self.outcome)
        tied = replace(self, outcome=outcome, both_failed=np.zeros(len(self), bool))
        return tied.where(without_copies(self.setting(), self.fingerprint(), self.exempt()))

    def winners_and_losers(self) -> tuple[Codes, Codes]:
        """As the games were logged. Only for games that were not drawn."""
        won = self.outcome == 0
        return np.where(won, self.first, self.second), np.where(won, self.second, self.first)

    def record(self) -> NDArray[np.int64]:
        """Wins, draws and losses of each bot (rows) against each other (columns).

        Both sides lose a double forfeit.
        """
        bots = len(self.bots)
        cells = (self.first.astype(np.int64) * bots + self.second) * 3 + self.outcome
        as_first = np.bincount(cells, minlength=bots * bots * 3).reshape(bots, bots, 3)
        both = as_first + as_first.transpose(1, 0, 2)[:, :, ::-1]
        failed = self.where(self.both_failed)
        np.add.at(both, failed.winners_and_losers(), (-1, 0, 1))
        both[np.arange(bots), np.arange(bots)] = 0
        return both


def forfeits_on_a_board(frame: pd.DataFrame) -> Mask:
    """Not those of bare results, whose lack of moves says nothing of when they were forfeited."""
    return (frame["termination"].isin(FORFEITS) & (frame["variant"] != UNSPECIFIED.name)).to_numpy()


def double_forfeits(frame: pd.DataFrame) -> Mask:
    """The games that were forfeited before any move, to a bot that fails at once itself.

    Such a bot forfeits at its first turn in most games of the variant in which it gets one, so it
    won only because its opponent was asked first.
    """
    forfeits, found = forfeits_on_a_board(frame), np.zeros(len(frame), bool)
    if not forfeits.any():
        return found
    rows, openings = np.flatnonzero(forfeits), frame["opening"].cat.categories
    used, which = np.unique(codes(frame["opening"])[rows], return_inverse=True)
    prescribed = np.array([len(Opening.parse(text).moves) for text in openings[used]])
    own_turns = frame["turns"].to_numpy()[rows] - prescribed[which]
    bots = len(frame["white"].cat.categories)
    variant = codes(frame["variant"]).astype(np.int64) * bots
    white, black = variant + codes(frame["white"]), variant + codes(frame["black"])
    white_won = frame["score"].to_numpy()[rows] == 1
    winner, loser = np.where(white_won, [white[rows], black[rows]], [black[rows], white[rows]])
    games, unasked, failed = (
        np.bincount(seats, minlength=variant.max() + bots)
        for seats in (np.concatenate([white, black]), winner[own_turns == 0], loser[own_turns < 2])
    )
    found[rows] = (own_turns == 0) & (2 * failed > games - unasked)[winner]
    return found


def by_variant(frame: pd.DataFrame) -> Iterator[Sample]:
    """A sample for each variant that has a finished game, in the order of their first games."""
    variant = codes(frame["variant"])
    for code in pd.unique(variant):
        if sample := Sample.of(frame, np.flatnonzero(variant == code)):
            yield sample


def find_pairs(sample: Sample) -> tuple[Codes, Codes]:
    """The positions of each whole pair's games; in the first, the lower-numbered bot starts."""
    order = np.flatnonzero((sample.pair != UNPAIRED) & (sample.first != sample.second))
    order = order[np.argsort(sample.pair[order], kind="stable")]
    starts = np.flatnonzero(np.diff(sample.pair[order], prepend=UNPAIRED))
    starts = starts[np.diff(starts, append=len(order)) == 2]
    one, other = order[starts], order[starts + 1]
    whole = (sample.first[one] == sample.second[other]) & (
        sample.second[one] == sample.first[other]
    )
    whole &= sample.opening[one] == sample.opening[other]
    one, other = one[whole], other[whole]
    swap = sample.first[one] > sample.second[one]
    return np.where(swap, other, one), np.where(swap, one, other)


def pair_fingerprints(one: NDArray[np.uint64], other: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return one * MIX + other


def counted_from(setting: Codes, fingerprint: NDArray[np.uint64], exempt: Mask) -> Codes:
    """The rule on repeated games: while a setting's entries are all identical, they count once.

    As soon as another one turns up, the copies were chance repeats, and all count. Exempt entries
    always count, and have no say about the others. For each entry, this gives the index of the one
    with whose arrival it counts, which is the number of entries if it never does.
    """
    since = np.arange(len(exempt), dtype=np.int32)
    subject = since[~exempt]
    group, settings = pd.factorize(setting[subject])
    first, other = np.full((2, len(settings)), len(exempt), np.int32)
    first[group[::-1]] = subject[::-1]
    differs = fingerprint[subject] != fingerprint[first][group]
    other[group[differs][::-1]] = subject[differs][::-1]
    since[subject] = np.maximum(subject, other[group])
    since[first] = first
    return since


def without_copies(setting: Codes, fingerprint: NDArray[np.uint64], exempt: Mask) -> Mask:
    """What counts in the end."""
    return counted_from(setting, fingerprint, exempt) < len(exempt)


def codes(column: "pd.Series[Any]") -> Codes:
    return np.asarray(column.cat.codes)


def flag(frame: pd.DataFrame, key: str) -> Mask:
    """A column of marks, which a frame may leave out if no game has the mark."""
    return frame[key].to_numpy() if key in frame else np.zeros(len(frame), bool)


def _used(column: "pd.Series[Any]", *arrays: Codes) -> tuple[tuple[str, ...], list[Codes]]:
    """The column's categories that these codes use, and the codes renumbered to match."""
    used = np.zeros(len(column.cat.categories), bool)
    for array in arrays:
        used[array] = True
    renumbered = (np.cumsum(used) - 1).astype(np.int32)
    return tuple(column.cat.categories[used]), [renumbered[array] for array in arrays]


def _different(hashes: NDArray[np.uint64]) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)))) + min(len(hashes), 1)
