"""What a rating table says, in sentences, and whether a bot's change has helped."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from arena.records.game import UNNAMED
from arena.records.loading.game_set import GameSet
from arena.records.tournament import command_for
from arena.stats.fit import DRAWN
from arena.stats.present.conditions import Conditions, varying_helps
from arena.stats.present.match import SAME_CODE, MatchResult
from arena.stats.present.numbers import MISSING, absent, chance, percent
from arena.stats.ratings import ANCHOR, AT_LEAST, AT_MOST, CONVINCING, TIED, RatingTable, Surprise
from arena.stats.sample import Sample, by_variant
from arena.stats.summary import shortfalls
from mill_common.words import listing, plural

_METHODS = {
    "trueskill": "TrueSkill's model fitted to all games at once",
    "elo": "Elo points from a fit to all games at once",
}
_FEW_OPENINGS = 10
_MOSTLY = 0.6
_MANY_DRAWS = 6
_LISTED = 3  # surprises, and unfinished tournaments


def describe_scale(tables: Sequence[RatingTable]) -> str:
    """What the numbers of these tables, all by one method, are."""
    table = next((table for table in tables if table.anchored), tables[0])
    fixed = f"{table.anchor.bot}, fixed at" if table.anchor and table.anchored else ""
    if table.method == "sequential":
        return (
            "Ratings are the trueskill package's, updated game by game"
            f"{fixed and f', and shifted to keep {fixed} {table.centre:zg}'}. They depend on the "
            "order of the games, and their intervals are not calibrated; the default method's are."
        )
    origin = fixed or "the pool's mean of"
    return (
        f"Ratings are {_METHODS[table.method]}, with 95% intervals relative to "
        f"{origin} {table.centre:zg}."
    )


def describe_best(table: RatingTable, games: GameSet) -> str:
    """Which of the active bots is best, as far as the games can tell."""
    met = table.frame[table.frame["games"] > 0]
    if met.empty and len(table.frame) == len(table.sample.bots):
        if table.sample.bots == (UNNAMED,):
            return "The records name no players, so there is nothing to rank."
        return "No two different bots met, so there is nothing to rank."
    groups = [rows for _, rows in met[met["active"]].groupby("group") if len(rows) > 1]
    if not groups:
        return "No games connect two active bots, so they cannot be ranked."
    where = "" if met["active"].all() else " among the active bots"
    where += " so far" if any(shortfalls(games)) else ""
    if met["group"][met["active"]].nunique() == 1:
        where = (" overall" if len(table.sample.variants) > 1 else "") + where
        return _describe_leader(table, groups[0], where, MatchResult.of(games))
    leaders = [
        f"Group {rows['group'].iloc[0]}: {_describe_leader(table, rows, where)}"
        for rows in groups[:4]
    ]
    return " ".join(["Some bots never met, so there is no single ranking.", *leaders])


def _describe_leader(
    table: RatingTable, rows: pd.DataFrame, where: str, match: MatchResult | None = None
) -> str:
    """Between two bots the pairs decide, so that this agrees with the verdict of their match."""
    (bot, *others), first = rows.index, rows["bot"].iloc[0]
    if (rows["note"] == TIED).any():
        why = "No bot won a game" if rows["losses"].any() else "No game was decisive"
        return f"{why}: {listing(rows['bot'])} are tied."
    if len(top := rows["bot"][rows["rank"] == rows["rank"].iloc[0]]) > 1:
        return f"{listing(top)} share first place{where}."
    for surprise in table.surprises:
        if surprise.other == bot and surprise.bot in others and surprise.wins > surprise.losses:
            record = describe_record(table, surprise)
            return f"{first} has the highest rating{where}, but {record}."
    rival, lead = table.closest_rival(bot, others)
    second, clear = rows["bot"][rival], lead >= CONVINCING
    evidence = f"the chance that it is better than {second} is {chance(lead)}"
    if match and clear != (match.leader(table.variant) == first):
        clear = not clear
        evidence = f"taken pair by pair, the games {'show' if clear else 'do not yet show'} that "
        evidence += f"it is better than {second}"
    verdict = f"is best{where}" if clear else f"leads{where}, but not clearly"
    return f"{first} {verdict}: {evidence}."


def describe_record(table: RatingTable, surprise: Surprise) -> str:
    one, other = (table.sample.bots[bot] for bot in surprise[:2])
    verb = "beat" if surprise.wins > surprise.losses else "met"
    draws = f", with {plural(surprise.draws, 'draw')}" if surprise.draws else ""
    return f"{one} {verb} {other} {surprise.wins:,}–{surprise.losses:,}{draws}"


def describe_surprises(table: RatingTable) -> str:
    """Nothing unless some head-to-head results are beyond chance under the ratings."""
    if not table.surprises:
        return ""
    bots = table.sample.bots
    results = [
        f"{bots[item.bot]} scored {percent(item.score, 0)} against {bots[item.other]} "
        f"(predicted: {percent(item.expected, 0)})"
        for item in table.surprises
    ]
    return (
        f"One rating for each bot cannot explain every result: {listing(results, _LISTED + 1)}. "
        "For two such bots, trust the cross-table over the ratings and their chances."
    )


def rating_remarks(table: RatingTable, games: GameSet) -> list[str]:
    """Everything else that a reader must know to read the table rightly."""
    sample = table.sample
    forfeits = int(sample.forfeit.sum())
    lost = f"Forfeits count as losses; there {'was' if forfeits == 1 else 'were'} {forfeits:,}."
    remarks = [
        describe_surprises(table),
        " ".join(draws_and_why(table, games)).strip(),
        *scale_remarks(table, games),
        lost if forfeits else "",
        describe_copies(len(sample) - len(table.counted), "game"),
    ]
    return list(filter(None, remarks))


def scale_remarks(table: RatingTable, games: GameSet) -> list[str]:
    """Those of the `rating_remarks` that are about the table's rows and their intervals."""
    rows, sample = table.frame, table.sample
    remarks = [_describe_opposition(table), describe_double_forfeits(int(sample.both_failed.sum()))]
    remarks += [describe_retired(table), _describe_anchor(table)]
    for note, verb, side in ((AT_LEAST, "won", "upper"), (AT_MOST, "lost", "lower")):
        if bots := list(rows["bot"][rows["note"] == note]):
            remarks.append(
                f'{listing(bots)} {verb} every game, so the rating is "{note}": the games set '
                f"no {side} limit."
            )
    met = rows[rows["games"] > 0].groupby("group")
    if met.ngroups > 1:
        groups = [f"({listing(part['bot'], 4)})" for _, part in met]
        remarks.append(
            f"These groups never met, and their ratings cannot be compared: {listing(groups, 6)}."
        )
    remarks += _describe_own_games(sample)
    if table.method != "sequential":
        remarks.append(_describe_openings(table, games))
    remarks.append(describe_skipped(table.skipped))
    return list(filter(None, remarks))


def _describe_opposition(table: RatingTable) -> str:
    """With the two bots whose ranks go most against their scores, if there are any."""
    if not table.unequal_opposition:
        return ""
    said = (
        "Opposition is the opponents' mean rating. It was unequal, which ratings allow for and "
        "scores do not."
    )
    rows = table.frame.round({"score": 3, "opposition": table.digits})
    group, rank, score, opposition = (
        np.subtract.outer(*[rows[key].to_numpy()] * 2)
        for key in ("group", "rank", "score", "opposition")
    )
    above, below = np.nonzero((group == 0) & (rank < 0) & (score < 0) & (opposition > 0))
    if not len(above):
        return said
    widest = np.lexsort((-opposition[above, below], score[above, below]))[0]
    one, other = (table.frame.iloc[at[widest]] for at in (above, below))
    return (
        f"{said} So {one['bot']} ({percent(one['score'])} against "
        f"{one['opposition']:z.{table.digits}f}) ranks above {other['bot']} "
        f"({percent(other['score'])} against {other['opposition']:z.{table.digits}f})."
    )


def describe_double_forfeits(games: int) -> str:
    if not games:
        return ""
    return (
        f"In {plural(games, 'game')} one bot forfeited before any move, and its opponent usually "
        "fails at its first turn too. Such a game counts as a loss for both, and the ratings take "
        "it only as a sign that the two are level."
    )


def _describe_anchor(table: RatingTable) -> str:
    """Nothing unless the anchor fails to fix the scale."""
    if not table.anchor:
        return ""
    bot = table.anchor.bot
    if not table.anchored:
        return f"The anchor {bot} has no game here, so these ratings are not on its scale."
    place = table.sample.bots.index(bot)
    wins, draws, losses = table.sample.record()[place].sum(axis=0)
    if not draws and not (wins and losses) and wins + losses:
        return (
            f"The anchor {bot} {'won' if wins else 'lost'} every game, so the games do not say how "
            "far it is from the others. Anchor on a bot from the middle of the field."
        )
    own = table.frame["group"].get(place)
    if own is not None and (table.frame["group"] != own).any():
        return f"Only group {own} is on the scale of the anchor {bot}."
    return ""


def describe_retired(table: RatingTable) -> str:
    if hidden := len(table.sample.bots) - len(table.frame):
        what = "retired bot or older version" if hidden == 1 else "retired bots or older versions"
        return f"Not listed: {hidden:,} {what}, whose games still count towards every rating."
    if not (bots := list(table.frame["bot"][~table.frame["active"]])):
        return ""
    return f"Retired: {listing(bots)}. A retired bot's games still count towards every rating."


def _describe_own_games(sample: Sample) -> list[str]:
    """The games with one name on both sides."""
    unnamed = sample.bots.index(UNNAMED) if UNNAMED in sample.bots else -1
    own = sample.first[sample.first == sample.second]
    nameless = int((own == unnamed).sum())
    sentences = []
    if named := len(own) - nameless:
        sentences.append(
            f"In {plural(named, 'game')} one player had both sides, which shows no skill."
        )
    if nameless:
        sentences.append(f"Not rated, as neither player is named: {plural(nameless, 'game')}.")
    if unnamed >= 0 and sample.record()[unnamed].any():
        sentences.append(f'All players with no name are rated as one, "{UNNAMED}".')
    return sentences


def describe_interval(low: float, high: float, note: str, digits: int = 1) -> str:
    if absent(low):
        return MISSING
    ends = f"{low:z.{digits}f}", f"{high:z.{digits}f}"
    open_ended = {AT_LEAST: f"{AT_LEAST} {ends[0]}", AT_MOST: f"{AT_MOST} {ends[1]}"}
    return note if note in (TIED, ANCHOR) else open_ended.get(note, " to ".join(ends))


def describe_size(sample: Sample, used: Sample) -> str:
    return f"{plural(len(sample), 'game')}, {sample.distinct():,} distinct, {len(used):,} counted"


def describe_copies(copies: int, noun: str) -> str:
    if not copies:
        return ""
    return (
        f"Left out as copies: {plural(copies, 'game')}. When bots always play the same {noun} "
        "from the same start, it counts once; use --opening-turns, or raise it, for variety."
    )


def describe_skipped(games: int) -> str:
    if not games:
        return ""
    return (
        f"The trueskill package could not rate {plural(games, 'game')}: the gap between the "
        "bots was too wide for its arithmetic."
    )


def describe_no_games(games: GameSet) -> str:
    """Of sources that hold no finished game. A tuning and a gate may have their reasons."""
    match list(games.tournaments.items()):
        case [(source, one)] if one.manifest.is_tuning:
            resume = command_for("resume", games.paths[source].parent)
            return (
                "The tuning's own games are not kept, and its match has not begun. Its report has "
                f"the values so far. If it has stopped, `{resume}` goes on."
            )
        case [(_, one)] if one.manifest.same_code:
            return SAME_CODE
    return "There are no finished games yet."


def describe_unfinished(games: GameSet) -> str:
    """The tournaments that have games left to play, and the games that have no result."""
    unfinished = int(games.frame["score"].isna().sum())
    sentences = []
    if unfinished == len(games.frame):
        sentences = [describe_no_games(games)]
    stopped = list(shortfalls(games))
    for folder, progress, waiting in stopped[:_LISTED]:
        name = games.name if len(games.paths) == 1 else folder.name
        sentences.append(
            f"{name} is not finished: {progress.words} played"
            + (f", and none by {listing(waiting, 5)}" if waiting else "")
            + f". Unless it is still running, `{command_for('resume', folder)}` plays the rest."
        )
    if more := [item.folder.name for item in stopped[_LISTED:]]:
        sentences.append(f"Also not finished: {listing(more)}.")
    if 0 < unfinished < len(games.frame):
        sentences.append(f"Left out: {plural(unfinished, 'unfinished game')}.")
    return " ".join(sentences)


def _describe_openings(table: RatingTable, games: GameSet) -> str:
    openings = table.fit.openings
    if openings == 1:
        remark = "Only one opening was used, so the ratings hold for that opening."
    elif openings and table.fit.clustered is None:
        remark = f"Only {openings} openings were used, so the ratings hold for those openings."
    elif 1 < openings < _FEW_OPENINGS:
        remark = f"Only {openings} openings were used, which widens the intervals."
    else:
        return ""
    if any(map(varying_helps, games.manifests.values())):
        remark += " --vary-openings gives each pairing its own."
    return remark


def draws_and_why(table: RatingTable, games: GameSet) -> tuple[str, str]:
    """Nothing unless most games were drawn, or all of those between the best two bots."""
    sample = table.sample
    best = table.frame.index[table.frame["active"]][:2]
    share = float((sample.outcome == DRAWN).mean())
    wins, draws, losses = sample.record()[best[0], best[1]] if len(best) == 2 else (0, 0, 0)
    deadlock = draws >= _MANY_DRAWS and not wins + losses
    if share < _MOSTLY and not deadlock:
        return "", ""
    if share == 1:
        drawn = "Every game was drawn."
    elif share >= _MOSTLY:
        drawn = f"{percent(min(share, 0.999))} of the games were drawn."
    else:
        drawn = "The best two bots drew all their games with each other."
    if len(sample.variants) == 1:
        return drawn, Conditions.of(games, sample).explain_draws()
    most = max(by_variant(games.frame), key=lambda part: (part.outcome == DRAWN).sum())
    conditions = Conditions.of(games, most)
    return f"{drawn} {conditions.variant.title} had the most.", conditions.explain_draws()


def describe_changes(
    games: GameSet, overall: RatingTable, variants: Sequence[RatingTable] = ()
) -> list[str]:
    """A paragraph for each comparison that the ratings allow, the latest change first."""
    entered = {bot: entry for bot, entry in games.appearances.items() if bot in overall.sample.bots}
    families: dict[str, list[str]] = {}
    for bot in sorted(entered, key=lambda bot: entered[bot].since):
        families.setdefault(entered[bot].player.name, []).append(bot)
    changes = [change for versions in families.values() for change in pairwise(versions)]
    changes.sort(key=lambda change: entered[change[1]].since, reverse=True)
    return [
        _compare(overall, variants, new, old, dated=entered[new].since != entered[old].since)
        for old, new in changes
    ]


def describe_unconnected(versions: pd.DataFrame) -> str:
    """Of the rows of `ratings_by_version`."""
    apart, rated = (list(versions["bot"][versions["mu"].isna() == gap]) for gap in (True, False))
    if not apart:
        return ""
    return (
        f"No games connect {listing(apart)} with {rated[-1]}, so no rating can compare them. A "
        "match between them would give one."
    )


def _compare(
    overall: RatingTable, variants: Sequence[RatingTable], new: str, old: str, dated: bool
) -> str:
    one, other = (f"the newer {new}", f"the older {old}") if dated else (new, old)
    better = _chance(overall, new, old)
    if better is None:
        return f"No games connect {one} with {other}, so they cannot be compared."
    parts = {
        table.variant: found
        for table in (variants if len(variants) > 1 else ())
        if (found := _chance(table, new, old)) is not None
    }
    side = _side(better)
    word = (
        {1: "Yes", 0: "Not clear", -1: "No"}[side] if dated or not side else "The versions differ"
    )
    exceptions = [
        f"{kind} in {listing(names)}"
        for kind, sign in (("better", 1), ("worse", -1))
        if (names := [name for name, found in parts.items() if _side(found) == sign != side])
    ]
    meetings = [
        f"But {describe_record(overall, surprise)}."
        for surprise in overall.surprises
        if {overall.sample.bots[bot] for bot in surprise[:2]} == {new, old}
        and surprise.wins > surprise.losses
        and (overall.sample.bots[surprise.bot] == new) == (better < 0.5)
    ]
    sentences = [
        f"{word}{', overall' if exceptions or meetings else ''}: the chance that {one} is better "
        f"than {other} is {chance(better)}.",
        f"But it is {', and '.join(exceptions)}." if exceptions else "",
        *meetings,
    ]
    if parts:
        chances = [f"{chance(found)} in {name}" for name, found in parts.items()]
        sentences.append(f"By variant, that chance is {listing(chances, len(chances))}.")
    return " ".join(filter(None, sentences))


def _chance(table: RatingTable, new: str, old: str) -> float | None:
    """None if no games connect the two."""
    if not {new, old} <= set(table.sample.bots):
        return None
    one, other = map(table.sample.bots.index, (new, old))
    group = table.frame["group"]
    return table.chance_better(one, other) if group[one] == group[other] else None


def _side(better: float) -> int:
    """1 for clearly better, −1 for clearly worse, and else 0."""
    return (better >= CONVINCING) - (better <= 1 - CONVINCING)
