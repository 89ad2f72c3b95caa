"""Ratings along an axis: a league's nights, a bot's versions, or a numeric option."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.records.loading.game_set import GameSet
from arena.stats.ratings import Anchor, RatingTable, rating_tables, stack
from arena.stats.summary import frame_of
from mill_common.errors import UsageError
from mill_common.words import did_you_mean, shorten

NIGHT_COLUMNS = ("night", "started", "bot", "version", "mu", "low", "high", "note", "games")
VERSION_COLUMNS = ("bot", "version", "since", "games", "mu", "low", "high", "note")
MOST_NIGHTS = 30  # each takes a fit; of more, so many are picked at even steps


def ratings_by_night(
    games: GameSet, method: str = "trueskill", anchor: Anchor | None = None
) -> pd.DataFrame:
    """A row per night and active bot, over all variants, from the games up to that night's end.

    Before a bot's present version came, its rows are those of the version that played then.
    Nights count from 1. There are no rows unless the games are those of one tournament, and none
    for a night without games, or before the anchor's first game.
    """
    if len(games.paths) > 1 or not games.manifests:
        return stack([], NIGHT_COLUMNS)
    manifest, frame = games.manifests[0], frame_of(games)
    nights = np.unique(frame["night"])
    steps = np.linspace(0, len(nights) - 1, min(len(nights), MOST_NIGHTS)).round().astype(int)
    frames = []
    for number in nights[steps].tolist():
        so_far, night = frame[frame["night"] <= number], manifest.nights[number]
        for table in rating_tables(so_far, method, overall=True, anchor=anchor, chances=False):
            if anchor and not table.anchored:
                continue
            rows = table.frame[table.frame["games"] > 0]
            heirs = _heirs(games, manifest.stages[night.stage].players)
            rows = rows[rows["bot"].isin(heirs)]
            rows = rows.assign(night=number + 1, started=night.started, bot=rows["bot"].map(heirs))
            frames.append(rows[list(NIGHT_COLUMNS)])
    return stack(frames, NIGHT_COLUMNS)


def _heirs(games: GameSet, labels: tuple[str, ...]) -> dict[str, str]:
    """For those of a night's bots that have one, the bot that is active today in its place."""
    entered, gone = games.appearances, games.retired
    then = {games.player_names[0][label] for label in labels}
    heirs = {bot: bot for bot in then - gone}
    by_age = sorted(entered, key=lambda bot: entered[bot].since)
    left = {entered[bot].player.name: bot for bot in by_age if bot in then & gone}
    for bot in reversed(by_age):
        if bot not in gone and bot not in then and entered[bot].player.name in left:
            heirs[left.pop(entered[bot].player.name)] = bot
    return heirs


def ratings_by_version(games: GameSet, table: RatingTable, bots: Iterable[str]) -> pd.DataFrame:
    """The table's rows of those of the bots that have played, the oldest first.

    They keep a rating only in the group that has the most of them, or else the newest: no games
    connect the others to its scale. `since` is when each one's files were taken.
    """
    entered = games.appearances
    rows = table.frame[table.frame["games"] > 0].set_index("bot", drop=False)
    rows = rows.loc[sorted(rows.index.intersection(list(bots)), key=lambda bot: entered[bot].since)]
    groups = Counter(rows["group"][::-1])
    apart = rows["group"] != max(groups, key=groups.__getitem__, default=0)
    rows = rows.assign(since=[entered[bot].since[0] for bot in rows.index])
    rows.loc[apart, ["mu", "low", "high"]] = np.nan
    return rows[list(VERSION_COLUMNS)].reset_index(drop=True)


class Point(NamedTuple):
    bot: str
    value: float
    family: str  # its name without options
    others: tuple[str, ...]  # its other options, as key=value
    version: str


def series_of(games: GameSet, option: str) -> dict[str, list[Point]]:
    """By their names, the lines to draw against the option, each in the order of its values."""
    if not isinstance(option, str):
        raise UsageError(f"a curve takes an option's name, not {shorten(repr(option))}")
    options, entered = _options(games), games.appearances
    points = [
        Point(
            bot,
            value,
            entered[bot].player.base_name if bot in entered else bot.partition(":")[0],
            tuple(f"{key}={text}" for key, text in sorted(given.items()) if key != option),
            entered[bot].player.version[:7] if bot in entered else "",
        )
        for bot, given in options.items()
        if (value := _number(given.get(option, ""))) is not None
    ]
    if len({point.value for point in points}) < 2:
        raise _no_curve(option, options.values())
    points.sort(key=lambda point: (point.value, point.bot))
    families = _grouped(points, lambda point: point.family)
    if len(families) == len(points) and _is_line(points):  # each checkpoint has a name of its own
        return {option: points}
    return {name: line for family in families.values() for name, line in _lines(family).items()}


def _lines(family: list[Point]) -> dict[str, list[Point]]:
    """One line, unless a value comes twice; then the other options or the versions part them."""
    uses = defaultdict(set)
    for point in family:
        for item in point.others:
            uses[item].add(point.value)

    def settings(point: Point) -> str:
        """Without what goes with one value alone, such as the file of a checkpoint."""
        shared = ",".join(item for item in point.others if len(uses[item]) > 1)
        return f"{point.family}:{shared}".rstrip(":")

    for name_of in (
        lambda point: point.family,
        settings,
        lambda point: f"{settings(point)}@{point.version}",
    ):
        lines = _grouped(family, name_of)
        if all(map(_is_line, lines.values())):
            return lines
    return _grouped(family, lambda point: point.bot)


def _grouped(points: list[Point], name_of: Callable[[Point], str]) -> dict[str, list[Point]]:
    groups = defaultdict(list)
    for point in points:
        groups[name_of(point)].append(point)
    return dict(sorted(groups.items()))


def _is_line(points: list[Point]) -> bool:
    return len({point.value for point in points}) == len(points)


def _options(games: GameSet) -> dict[str, dict[str, str]]:
    """Of each bot. One from a file has them in its name, as in `mcts:playouts=50`."""
    entered, found = games.appearances, {}
    for bot in games.bots:
        name = entered[bot].player.name if bot in entered else bot
        items = (item.partition("=") for item in name.partition(":")[2].split(","))
        found[bot] = {key: value for key, _, value in items if key}
        found[bot] |= entered[bot].player.options if bot in entered else {}
    return found


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _no_curve(option: str, options: Iterable[dict[str, str]]) -> UsageError:
    values = defaultdict(set)
    for key, text in (item for given in options for item in given.items()):
        if (number := _number(text)) is not None:
            values[key].add(number)
    usable = sorted(key for key, numbers in values.items() if len(numbers) > 1)
    hint = "; enter bots as in net.py:step=100 net.py:step=200"
    if usable:
        hint = did_you_mean(option, usable) or f"; use one of {shorten(', '.join(usable), 200)}"
    return UsageError(
        f'a curve needs two bots with different numbers for the option "{shorten(option)}"{hint}'
    )
