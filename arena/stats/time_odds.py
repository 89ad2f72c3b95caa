"""Bots that played at several times, and what a doubling of their time was worth."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from arena.records.loading.game_set import GameSet
from arena.records.manifest import SHORT_HASH
from arena.stats.ratings import RatingTable
from arena.stats.scores import Z95, elo_of
from mill_engine.search.policy_bot import CLOCK, MOVE_TIME


class Doubling(NamedTuple):
    """In Elo, as between two bots that differ in nothing else; with its 95% interval."""

    elo: float | None
    low: float | None
    high: float | None


def times_of(games: GameSet, turns: float) -> dict[str, dict[str, float]]:
    """For each bot that played at several times: its players, with their seconds for a turn.

    A clock counts as what it allows a turn, on average, when a side makes so many `turns`.
    """
    families: dict[tuple[str, str], dict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
    for source, manifest in games.manifests.items():
        for player in manifest.players:
            items = player.name.partition(":")[2].split(",")
            own = (f"{MOVE_TIME}=", f"{CLOCK}=") if player.time else ()
            others = ",".join(item for item in items if not item.startswith(own))
            family = f"{player.base_name}:{others}".rstrip(":"), player.version
            seconds = manifest.settings.time_for(player).most_seconds(turns) / turns
            families[family][games.player_names[source][player.label]].add(seconds)
    found = {}
    for (name, version), players in families.items():
        # One player that had different times in different tournaments has one rating for all.
        line = {bot: min(seconds) for bot, seconds in players.items() if len(seconds) == 1}
        if len(set(line.values())) > 1:
            found[f"{name}@{version[:SHORT_HASH]}" if name in found else name] = line
    return found


def doubling(table: RatingTable, seconds: dict[str, float]) -> Doubling | None:
    """The slope of a straight line through the skills. None unless games connect two times."""
    rows = table.frame[table.frame["bot"].isin(seconds) & (table.frame["games"] > 0)]
    steps = np.log2(rows["bot"].map(seconds).to_numpy(float))
    if len(set(steps)) < 2 or rows["group"].nunique() > 1:
        return None
    fit, steps = table.fit, steps - steps.mean()
    weights = np.zeros(fit.model.size)
    weights[rows.index] = steps / (steps @ steps)
    leads = weights @ fit.theta + Z95 * fit.sd(weights) * np.array([0, -1, 1])
    return Doubling(*map(elo_of, fit.expected_score(leads).tolist()))
