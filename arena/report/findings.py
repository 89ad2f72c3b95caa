"""The answers at the top of a report. A question that the games do not raise is left out."""

from collections import defaultdict

from arena.report.document import Finding
from arena.report.report_data import ReportData, VariantData
from arena.stats.advantage import FIRST, NEITHER, SECOND, UNKNOWN
from arena.stats.present.advantage import describe_starts, verdict_and_remedy
from arena.stats.present.match import MatchResult
from arena.stats.present.ratings import (
    describe_best,
    describe_changes,
    describe_copies,
    describe_surprises,
    describe_unfinished,
    draws_and_why,
)
from mill_common.words import listing

_FIRST_MOVE = {
    FIRST: "It helps in {}.",
    SECOND: "It hurts in {}.",
    NEITHER: "No advantage was found in {}.",
    UNKNOWN: "These games cannot tell for {}.",
}


def findings(data: ReportData) -> list[Finding]:
    """Of two bots, the answer to their match also says which is best."""
    match = MatchResult.of(data.games)
    is_asked = any(manifest.settings.match for manifest in data.games.manifests.values())
    if match and (is_asked or not (data.for_class and match.versions)):
        answer, *details = match.sentences()
        about_bots = [Finding(match.question, answer, [("", text) for text in details])]
    else:
        about_bots = [*_best(data), *_change(data)]
    return [*about_bots, _first_move(data)]


def cautions(data: ReportData) -> list[str]:
    """What a reader should know before trusting the answers."""
    games, overall = data.games, data.overall
    sentences = [
        describe_unfinished(games),
        *(f"Warning: {text}." for text in games.notes[:5]),
        *_draws(data),
        describe_surprises(overall),
        describe_copies(len(overall.sample) - len(overall.counted), "game"),
    ]
    return list(filter(None, sentences))


def _draws(data: ReportData) -> list[str]:
    """Variants that are drawn for one reason share a paragraph."""
    facts = defaultdict(list)
    for item in data.variants:
        drawn, why = draws_and_why(item.ratings, data.games)
        if drawn:
            facts[why].append(f"{item.title}: {drawn}" if len(data.variants) > 1 else drawn)
    return [" ".join([*drawn, why]).rstrip() for why, drawn in facts.items()]


def _best(data: ReportData) -> list[Finding]:
    if not data.overall.sample.record().any():
        return []
    answer = describe_best(data.overall, data.games)
    parts = data.variants if len(data.variants) > 1 else []
    details = [(item.title, describe_best(item.ratings, data.games)) for item in parts]
    return [Finding("Which bot is best?", answer, details, fold="By variant")]


def _change(data: ReportData) -> list[Finding]:
    """A class's page does not announce how one student's change turned out."""
    if data.for_class:
        return []
    tables = [item.ratings for item in data.variants]
    if not (changes := describe_changes(data.games, data.overall, tables)):
        return []
    details = [("", sentence) for sentence in changes[1:]]
    return [Finding("Did my change help?", changes[0], details, fold="Earlier changes")]


def _first_move(data: ReportData) -> Finding:
    """Balanced openings and set positions say nothing of the game, whatever their figure."""
    question, play = "Does moving first matter?", data.describe_play()
    if len(data.variants) == 1:
        answer, *rest = _verdict(data.variants[0])
        return Finding(question, answer, [("", " ".join([*rest, play]))])
    titles: dict[str, list[str]] = {finding: [] for finding in _FIRST_MOVE}
    for item in data.variants:
        finding = UNKNOWN if describe_starts(item.conditions) else item.advantage.finding
        titles[finding].append(item.title)
    answers = [_FIRST_MOVE[key].format(listing(names)) for key, names in titles.items() if names]
    details = [(item.title, " ".join(_verdict(item))) for item in data.variants]
    return Finding(question, " ".join(answers), [*details, ("", play)], fold="By variant")


def _verdict(item: VariantData) -> list[str]:
    verdict = verdict_and_remedy(item.advantage, item.conditions)
    sentences = [describe_starts(item.conditions), *verdict, item.conditions.describe_solved()]
    return list(filter(None, sentences))
