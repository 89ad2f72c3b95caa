"""Plain counts: each bot's results, how games ended, who forfeited, and who thought how long."""

from collections import Counter, defaultdict
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from arena.records.game import RESULTS, UNFINISHED, UNKNOWN, Opening
from arena.records.log.index import ResultCounts
from arena.stats.sample import Mask, flag
from mill_engine.endings import FORFEITS


class Record(NamedTuple):
    """A bot's results."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / self.games if self.games else np.nan

    @property
    def points(self) -> str:
        whole, half = divmod(2 * self.wins + self.draws, 2)
        return (f"{whole:,}" if whole or not half else "") + "½" * half


def results_in(frame: pd.DataFrame) -> ResultCounts:
    sizes = frame.groupby(["variant", "white", "black", "result"], observed=True).size()
    return Counter(cast("dict[tuple[str, str, str, str], int]", sizes.to_dict()))


def records_of(results: ResultCounts, variant: str = "") -> dict[str, Record]:
    """In one variant, or in all. As in the ratings, a bot's games against itself do not count."""
    counts: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for (played, white, black, result), games in results.items():
        if variant in ("", played) and white != black and result != UNFINISHED:
            counts[white][RESULTS.index(result)] += games
            counts[black][2 - RESULTS.index(result)] += games
    return {bot: Record(*record) for bot, record in counts.items()}


def with_moves(frame: pd.DataFrame) -> Mask:
    """The games that are more than a bare result."""
    return ((frame["turns"] > 0) | frame["termination"].isin(FORFEITS)).to_numpy()


def endings(frame: pd.DataFrame) -> pd.DataFrame:
    """A row per variant and termination, with its share of the variant's games that have one."""
    frame = frame[frame["termination"] != UNKNOWN]
    turns = frame.groupby(["variant", "termination"], observed=True)["turns"]
    rows = turns.agg(games="size", mean_turns="mean").reset_index()
    share = rows["games"] / rows.groupby("variant", observed=True)["games"].transform("sum")
    return rows.assign(share=share)


def lengths(frame: pd.DataFrame) -> pd.DataFrame:
    """A row per variant, in turns. Bare results are left out."""
    turns = frame[with_moves(frame)].groupby("variant", observed=True, sort=False)["turns"]
    rows = turns.agg(games="size", shortest="min", median="median", mean="mean", longest="max")
    return rows.reset_index()


def conduct(frame: pd.DataFrame) -> pd.DataFrame:
    """A row per bot: its forfeits by kind, and its thinking time in seconds.

    Prescribed opening turns are not a bot's turns, and games without times are not timed.
    """
    names = frame["white"].cat.categories
    openings = frame["opening"].cat
    sizes = [len(Opening.parse(text).moves) for text in openings.categories]
    prescribed = np.array(sizes, int)[openings.codes]
    swapped = flag(frame, "black_starts")
    turns = frame["turns"].to_numpy().astype(np.int64)
    totals = {key: np.zeros(len(names)) for key in ("games", *FORFEITS, "turns", "seconds")}
    longest = np.full(len(names), np.nan)
    for side, starts, lost in (("white", ~swapped, 0), ("black", swapped, 1)):
        bot, seconds = frame[side].cat.codes.to_numpy(), frame[f"{side}_time"].to_numpy(float)
        timed = ~np.isnan(seconds)
        beaten = frame["score"] == lost
        forfeits = {kind: ((frame["termination"] == kind) & beaten).to_numpy() for kind in FORFEITS}
        own_turns = np.maximum((turns + starts) // 2 - (prescribed + starts) // 2, 0)
        own_turns += sum(forfeits.values())  # the turn that it failed took time too
        amounts = {"games": None, "turns": own_turns * timed, "seconds": np.nan_to_num(seconds)}
        for key, weights in (amounts | forfeits).items():
            totals[key] += np.bincount(bot, weights, len(names))
        np.fmax.at(longest, bot, seconds)
    rows = pd.DataFrame({"bot": names} | totals).astype(
        dict.fromkeys(("games", "turns", *FORFEITS), int)
    )
    rows["forfeits"] = rows[list(FORFEITS)].sum(axis=1)
    rows["seconds_per_turn"] = rows["seconds"] / rows["turns"].where(rows["turns"] > 0)
    rows["most_seconds_in_a_game"] = longest
    rows["seconds"] = rows["seconds"].where(~np.isnan(longest))
    return rows[rows["games"] > 0].drop(columns="turns").reset_index(drop=True)
