"""What tournaments' plans add to their games: what is unplayed, and which version is current."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from arena.records.loading.game_set import GameSet
from arena.records.tournament import Progress
from arena.stats.match import count_match, sprt_of
from arena.stats.sample import OWN_OPENING, codes

_SHORTFALLS: "WeakKeyDictionary[GameSet, list[Shortfall]]" = WeakKeyDictionary()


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
    return match is not None and match.total.verdict != "undecided"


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
