"""Ratings along an axis: by night, by game, or against the bots' time or one of their options."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from arena.records.loading.game_set import GameSet
from arena.records.manifest import SHORT_HASH
from arena.report import charts
from arena.report.chart_style import SERIES
from arena.report.document import Cell, Chart, Fold, Gallery, Head, Section, Spark, Table, Text
from arena.report.report_data import ReportData, VariantData
from arena.report.section_play import describe_accuracy
from arena.stats.game_by_game import rate_in_order
from arena.stats.present.numbers import MISSING, absent
from arena.stats.present.ratings import describe_interval, describe_skipped, describe_unconnected
from arena.stats.present.tuning import TuningResult
from arena.stats.progress import MOST_NIGHTS, VERSION_COLUMNS, Point, ratings_by_version
from arena.stats.ratings import stack
from arena.stats.time_odds import Doubling, doubling, times_of
from mill_common.words import exact, listing

CURVE_COLUMNS = (
    *("variant", "series", "bot", "option", "value"),
    *("mu", "low", "high", "note", "games", "accuracy", "graded"),
)
_TIME_COLUMNS = ("variant", "series", "bot", "seconds", "mu", "low", "high", "note", "games")
_HISTORY_GAMES = 20_000  # for one variant
_HISTORY_BOTS = 60
_NIGHTS_IN_FIGURES = 7
_YARDSTICKS = 4


def nights_section(data: ReportData) -> Section:
    """With no blocks unless the games are those of several nights."""
    section = Section("nights", "Ratings by night")
    if data.nights.empty:
        return section
    section.sheets["ratings-by-night"] = data.nights
    mu = data.nights.pivot_table("mu", "night", "bot")
    mu = mu[[bot for bot in data.listed if bot in mu]]
    names = [data.short[bot] for bot in mu.columns]
    axis = "Elo" if data.overall.method == "elo" else "Rating"
    chart = charts.ratings_along(
        "ratings-by-night", "By night", list(mu.index), mu.to_numpy(), names, ("Night", axis)
    )
    last = mu.tail(_NIGHTS_IN_FIGURES)
    heads = [Head("Bot", "name"), Head("All nights", "plot")]
    heads += [Head(f"Night {night}") for night in last.index]
    rows: list[list[Cell | str]] = [
        [
            data.name_cell(bot),
            Cell(spark=spark(data, mu[bot])),
            *(MISSING if absent(at) else f"{at:z.{data.overall.digits}f}" for at in last[bot]),
        ]
        for bot in mu.columns
    ]
    section.remark([describe_nights(data) + _describe_grey(len(names))])
    section.add(Gallery([chart], "roomy"), Fold("Each bot, night by night", [Table(heads, rows)]))
    return section


def spark(data: ReportData, ratings: "pd.Series[float]") -> Spark:
    """A bot's ratings by night. A change within the usual doubt looks small."""
    doubt = float((data.nights["high"] - data.nights["low"]).median())
    return Spark.of(list(ratings.index), list(ratings), least=2 * doubt)


def describe_nights(data: ReportData, advice: bool = True) -> str:
    sentences = [
        "Each point is the rating as it stood at the end of that night, of the version that "
        "played then."
    ]
    if not data.overall.anchored:
        sentences.append(
            "It is relative to that night's pool, so a bot falls when the others improve."
            + (" --anchor fixes the scale." if advice else "")
        )
    if data.games.frame["night"].nunique() > MOST_NIGHTS:
        sentences.append(f"At most {MOST_NIGHTS} nights are drawn.")
    return " ".join(sentences)


def _describe_grey(bots: int) -> str:
    return f" The best {len(SERIES)} bots are named." if bots > len(SERIES) else ""


def history_fold(data: ReportData) -> list[Fold]:
    """The trueskill package's ratings game by game, for a tournament of one night."""
    shown = [item for item in data.variants if len(item.ratings.frame) > 1]
    if not shown or data.overall.method == "elo" or not data.nights.empty:
        return []
    remarks = [
        "The trueskill package's own rating, updated after each game in round order. It shows "
        "whether the ranking has settled."
    ]
    if data.overall.method != "sequential":
        remarks.append("It depends on that order, so the tables do not use it.")
    if any(len(item.ratings.counted) > _HISTORY_GAMES for item in shown):
        remarks.append(f"Only the first {_HISTORY_GAMES:,} games of a variant are drawn.")
    drawn = [_history(data, item) for item in shown]
    remarks.append(describe_skipped(sum(skipped for _, skipped in drawn)))
    text = Text(" ".join(remarks).strip() + _describe_grey(len(data.listed)), "aside")
    return [Fold("Ratings over time", [text, Gallery([chart for chart, _ in drawn], "roomy")])]


def _history(data: ReportData, item: VariantData) -> tuple[Chart, int]:
    table = item.ratings
    history = rate_in_order(data.games.frame, table.counted, table.fit, _HISTORY_GAMES)
    bots = table.frame["bot"].head(_HISTORY_BOTS)
    chart = charts.ratings_along(
        f"over-time-{item.slug}",
        item.title,
        history.games,
        history.mu[:, bots.index],
        [data.short[bot] for bot in bots],
        ("Games", "Sequential rating"),
    )
    return chart, history.skipped


def versions_section(data: ReportData) -> Section:
    """For each bot with several versions. A match says it in words, and a league by its nights."""
    section, games = Section("versions", "Ratings by version"), data.games
    is_match = len(games.paths) == 1 and any(m.settings.match for m in games.manifests.values())
    families = defaultdict(list)
    for bot, (_, player) in games.appearances.items():
        families[player.name].append(bot)
    found = {
        name: rows
        for name, bots in families.items()
        if len(bots) > 1 and not (is_match or data.for_class)
        if len(rows := ratings_by_version(games, data.overall, bots)) > 1
    }
    if not found:
        return section
    frame = section.sheets["ratings-by-version"] = stack(found.values(), VERSION_COLUMNS)
    axis, digits = "Elo" if data.overall.method == "elo" else "Rating", data.overall.digits
    drawn = [
        charts.rating_by_version(f"versions-{at}", name, rows.dropna(subset="mu"), axis)
        for at, (name, rows) in enumerate(found.items(), 1)
    ]
    heads = [Head("Bot", "name"), Head("Version", "text"), Head("First seen", "text")]
    heads += map(Head, ("Games", "Rating", "95% interval"))
    cells: list[list[Cell | str]] = [
        [
            data.name_cell(row["bot"]),
            row["version"][:SHORT_HASH],
            row["since"][:10],
            f"{row['games']:,}",
            MISSING if absent(row["mu"]) else f"{row['mu']:z.{digits}f}",
            describe_interval(row["low"], row["high"], row["note"], digits),
        ]
        for row in frame.to_dict("records")
    ]
    section.remark(["Bars are 95% intervals.", *map(describe_unconnected, found.values())])
    section.add(Gallery(drawn, "roomy"), Fold("The figures", [Table(heads, cells)]))
    return section


def time_odds_section(data: ReportData) -> Section:
    """For the bots that played at several times. A class's page names no bot's options."""
    section, drawn, frames = Section("time-odds", "Rating against time"), [], []
    turns = data.games.frame.groupby("variant", observed=True)["turns"].mean() / 2
    for item in () if data.pseudonymous else data.variants:
        lines = times_of(data.games, max(1, turns[item.name]))
        points = [(name, *point) for name in lines for point in lines[name].items()]
        rows = pd.DataFrame(points, columns=["series", "bot", "value"]).sort_values("value")
        rows = rows.merge(item.ratings.frame[item.ratings.frame["games"] > 0], on="bot")
        if rows.empty:
            continue
        where = f" in {item.title}" if len(data.variants) > 1 else ""
        for name, seconds in lines.items():
            section.add(Text(_describe_doubling(name, where, doubling(item.ratings, seconds))))
        rows["value"] = [float(f"{seconds:.3g}") for seconds in rows["value"]]
        labels = "seconds a turn", "Elo" if item.ratings.method == "elo" else "Rating"
        drawn.append(charts.rating_curve(f"time-{item.slug}", item.title, rows, labels, {}))
        frames.append(rows.rename(columns={"value": "seconds"})[list(_TIME_COLUMNS)])
    if drawn:
        section.sheets["rating-by-time"] = stack(frames, _TIME_COLUMNS)
        section.add(Gallery(drawn, "roomy"))
        clocks = "A clock counts as what it allows a turn in a game of average length."
        section.remark(
            [f"Bars are 95% intervals. The time is the limit, not what was used. {clocks}"]
        )
    return section


def _describe_doubling(bot: str, where: str, worth: Doubling | None) -> str:
    unknown = f"These games cannot tell what a doubling of {bot}'s time is worth{where}"
    if worth is None or worth.elo is None or worth.low is None or worth.high is None:
        return f"{unknown}."
    interval = f"{worth.low:+z.0f} to {worth.high:+z.0f}"
    if worth.low <= 0 <= worth.high:
        return f"{unknown}: it may be anything from {interval} Elo."
    return (
        f"A doubling of {bot}'s time is worth {worth.elo:+z.0f} Elo{where} (95% interval "
        f"{interval})."
    )


def tuning_section(games: GameSet) -> Section:
    section = Section("tuning", "Tuning")
    if (result := TuningResult.of(games)) is None:
        return section
    rows, path = result.rows(), result.path()
    section.sheets |= {"tuning": pd.DataFrame(rows), "tuning-steps": path}
    keys = ("low", "high", "default", "tuned")
    heads = [Head("Option", "name"), *(Head(key.title()) for key in keys)]
    drawn = [
        charts.tuning_path(f"tuning-{at}", row, path[path["option"] == row["option"]])
        for at, row in enumerate(rows, 1)
    ]
    section.add(Table(heads, [[row["option"], *(exact(row[key]) for key in keys)] for row in rows]))
    section.remark([*result.sentences(), "A tuned value is the mean of its line's later half."])
    section.add(Gallery(drawn, "roomy"))
    return section


def curve_frame(
    data: ReportData, option: str, series: Mapping[str, Sequence[Point]]
) -> pd.DataFrame:
    """A row per variant and bot that has the option. Accuracy is NaN where no move was graded."""
    points = pd.DataFrame(
        [(name, point.bot, option, point.value) for name in series for point in series[name]],
        columns=["series", "bot", "option", "value"],
    )
    frames = []
    for item in data.variants:
        rows = points.merge(item.ratings.frame, on="bot")
        grading = data.gradings.get(item.name)
        graded = grading.bots.set_index("bot") if grading else None
        rows["accuracy"] = np.nan if graded is None else rows["bot"].map(graded["accuracy"])
        rows["graded"] = 0 if graded is None else rows["bot"].map(graded["graded"]).fillna(0)
        frames.append(rows.astype({"graded": int})[list(CURVE_COLUMNS)])
    return stack(frames, CURVE_COLUMNS)


def curve_section(data: ReportData, option: str, series: Mapping[str, Sequence[Point]]) -> Section:
    frame = curve_frame(data, option, series)
    section = Section("curve", f"The curve against {option}", sheets={"curve": frame})
    drawn, ungraded = [], []
    for item in data.variants:
        if (rows := frame[frame["variant"] == item.name]).empty:
            continue
        others = item.ratings.frame[~item.ratings.frame["bot"].isin(rows["bot"])]
        others = others[others["games"] > 0].head(_YARDSTICKS)
        marks = dict(zip(others["bot"].map(data.short), others["mu"], strict=True))
        axis = "Elo" if item.ratings.method == "elo" else "Rating"
        file = f"curve-{item.slug}"
        drawn.append(charts.rating_curve(file, item.title, rows, (option, axis), marks))
        if rows["graded"].any():
            drawn.append(charts.accuracy_curve(f"{file}-accuracy", item.title, rows, option))
        else:
            ungraded.append(item.title)
    if not drawn:
        section.remark([f"No bot with the option {option} has finished a game yet."])
        return section
    section.remark([_describe_curve(frame, ungraded)])
    section.add(Gallery(drawn, "roomy"), Fold("The figures", [_curve_table(data, frame, option)]))
    return section


def _describe_curve(frame: pd.DataFrame, ungraded: list[str]) -> str:
    sentences = ["Bars are 95% intervals."]
    if frame["graded"].any():
        sentences.append(
            "Accuracy is the share of a bot's graded moves in these games that kept the "
            "position's exact value."
        )
    if ungraded:
        sentences.append(
            f"There is no accuracy for {listing(ungraded)}, as no move could be graded."
        )
    return " ".join(sentences)


def _curve_table(data: ReportData, frame: pd.DataFrame, option: str) -> Table:
    digits, several = data.overall.digits, len(data.variants) > 1
    heads = [Head("Bot", "name"), *([Head("Variant", "text")] if several else [])]
    heads += map(Head, (option, "Rating", "95% interval", "Accuracy", "Moves graded"))
    rows: list[list[Cell | str]] = [
        [
            data.name_cell(row["bot"]),
            *([data.title(row["variant"])] if several else []),
            f"{row['value']:,.12g}",
            f"{row['mu']:z.{digits}f}",
            describe_interval(row["low"], row["high"], row["note"], digits),
            describe_accuracy(row["accuracy"]),
            f"{row['graded']:,}",
        ]
        for row in frame.to_dict("records")
    ]
    return Table(heads, rows)
