"""Plain counts: results, endings, forfeits and times, and what a tournament has left to play."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from arena.records.game import RESULTS, UNFINISHED, UNKNOWN, Opening
from arena.records.loading.game_set import GameSet
from arena.records.log.index import ResultCounts
from arena.records.tournament import Progress
from arena.stats.match import count_match, sprt_of
from arena.stats.present.numbers import halves
from arena.stats.sample import BOTH_FAILED, OWN_OPENING, Mask, codes, flag, forfeits_on_a_board
from mill_engine.endings import FORFEITS

_SHORTFALLS: "WeakKeyDictionary[GameSet, list[Shortfall]]" = WeakKeyDictionary()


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
        return halves(self.wins + self.draws / 2)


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


def without_false_wins(
    records: dict[str, Record], frame: pd.DataFrame, variant: str = ""
) -> dict[str, Record]:
    """As in the ratings, the games that the frame marks as `BOTH_FAILED` are lost by both."""
    false = records_of(results_in(frame[frame[BOTH_FAILED]]), variant)
    wins = Counter({bot: record.wins for bot, record in false.items()})
    return {
        bot: Record(record.wins - wins[bot], record.draws, record.losses + wins[bot])
        for bot, record in records.items()
    }


def with_moves(frame: pd.DataFrame) -> Mask:
    """The games that are more than a bare result."""
    return np.asarray((frame["turns"].to_numpy() > 0) | forfeits_on_a_board(frame))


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


class Shortfall(NamedTuple):
    """A tournament that was stopped or is still running."""

    folder: Path
    progress: Progress
    waiting: list[str]  # the bots that have no game yet


def frame_of(games: GameSet) -> pd.DataFrame:
    """The games frame, with a mark on each game whose opening was drawn for its pair alone."""
    varied = [
        source
        for source, manifest in games.manifests.items()
        if manifest.settings.vary_openings and not manifest.openings
    ]
    if not varied:
        return games.frame
    return games.frame.assign(**{OWN_OPENING: games.frame["source"].isin(varied)})


def shortfalls(games: GameSet) -> list[Shortfall]:
    """Copies of a folder count as one."""
    if games not in _SHORTFALLS:
        _SHORTFALLS[games] = list(_find_shortfalls(games))
    return _SHORTFALLS[games]


def _find_shortfalls(games: GameSet) -> Iterator[Shortfall]:
    copies: dict[tuple[str, str], list[int]] = {}
    for source, manifest in games.manifests.items():
        copies.setdefault((manifest.name, manifest.created), []).append(source)
    frame = games.frame
    bots = frame["white"].cat.categories
    for sources in copies.values():
        source = max(sources, key=lambda at: len(games.manifests[at].stages))
        manifest = games.manifests[source]
        active = [games.player_names[source][label] for label in manifest.stages[-1].players]
        rows = np.isin(frame["source"].to_numpy(), sources)
        sides = np.stack([codes(frame[side])[rows] for side in ("white", "black")])
        played = int(bots.isin(active)[sides].all(axis=0).sum())
        progress = games.tournaments[source].progress(
            int(rows.sum()), played, is_decided(games, source)
        )
        if progress.planned and games.narrowed:
            kept = (Counter(manifest.variants) & Counter(games.variants.values())).total()
            progress = progress._replace(planned=progress.planned * kept // len(manifest.variants))
        if progress.is_short:
            seen = set(bots[np.unique(sides)])
            waiting = [bot for bot in active if bot not in seen] if played else []
            yield Shortfall(games.paths[source].parent, progress, waiting)


def is_decided(games: GameSet, source: int = 0) -> bool:
    """Whether the source is a sequential test that has stopped. Among other games, it may have."""
    if not games.manifests[source].settings.sprt:
        return False
    if not sprt_of(games):
        return True
    match = count_match(games)
    return match is not None and (match.check or match.total.verdict) != "undecided"


def current_names(games: GameSet) -> dict[str, str]:
    """For each bot; a version that is the only active one of its name needs no hash."""
    entered, gone = games.appearances, games.retired
    names = {bot: bot for bot in games.bots}
    active = Counter(entry.player.name for bot, entry in entered.items() if bot not in gone)
    for bot, (_, player) in entered.items():
        if active[player.name] == 1 and (player.name in entered or player.name not in names):
            former = player.versioned_name if bot == player.name else bot
            names[bot] = former if bot in gone else player.name
    return names if len(set(names.values())) == len(names) else {bot: bot for bot in names}
