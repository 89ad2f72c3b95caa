"""The answers at the top of a report. A question that the games do not raise is left out."""

from collections import defaultdict

from arena.report.document import Finding
from arena.report.estimates import Study, VariantStudy
from arena.stats.advantage import FIRST, NEITHER, SECOND, UNKNOWN
from arena.stats.present.advantage import describe_starts, verdict_and_remedy
from arena.stats.present.changes import describe_changes
from arena.stats.present.match import MatchResult
from arena.stats.present.ratings import (
    describe_best,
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


def findings(study: Study) -> list[Finding]:
    """Of two bots, the answer to their match also says which is best."""
    if not study.for_class and (match := MatchResult.of(study.games)):
        answer, *details = match.sentences()
        about_bots = [Finding(match.question, answer, [("", text) for text in details])]
    else:
        about_bots = [*_best(study), *_change(study)]
    return [*about_bots, _first_move(study)]


def cautions(study: Study) -> list[str]:
    """What a reader should know before trusting the answers."""
    games, overall = study.games, study.overall
    sentences = [
        describe_unfinished(games),
        *(f"Warning: {text}." for text in games.notes[:5]),
        *_draws(study),
        describe_surprises(overall),
        describe_copies(len(overall.sample) - len(overall.counted), "game"),
    ]
    return list(filter(None, sentences))


def _draws(study: Study) -> list[str]:
    """Variants that are drawn for one reason share a paragraph."""
    facts = defaultdict(list)
    for item in study.variants:
        drawn, why = draws_and_why(item.ratings, study.games)
        if drawn:
            facts[why].append(f"{item.title}: {drawn}" if len(study.variants) > 1 else drawn)
    return [" ".join([*drawn, why]).rstrip() for why, drawn in facts.items()]


def _best(study: Study) -> list[Finding]:
    if not study.overall.sample.record().any():
        return []
    answer = describe_best(study.overall, study.games)
    parts = study.variants if len(study.variants) > 1 else []
    details = [(item.title, describe_best(item.ratings, study.games)) for item in parts]
    return [Finding("Which bot is best?", answer, details, fold="By variant")]


def _change(study: Study) -> list[Finding]:
    """A class's page does not announce how one student's change turned out."""
    if study.for_class:
        return []
    tables = [item.ratings for item in study.variants]
    if not (changes := describe_changes(study.games, study.overall, tables)):
        return []
    details = [("", sentence) for sentence in changes[1:]]
    return [Finding("Did my change help?", changes[0], details, fold="Earlier changes")]


def _first_move(study: Study) -> Finding:
    """Balanced openings and set positions say nothing of the game, whatever their figure."""
    question, play = "Does moving first matter?", study.describe_play()
    if len(study.variants) == 1:
        answer, *rest = _verdict(study.variants[0])
        return Finding(question, answer, [("", " ".join([*rest, play]))])
    titles: dict[str, list[str]] = {finding: [] for finding in _FIRST_MOVE}
    for item in study.variants:
        finding = UNKNOWN if describe_starts(item.conditions) else item.advantage.finding
        titles[finding].append(item.title)
    answers = [_FIRST_MOVE[key].format(listing(names)) for key, names in titles.items() if names]
    details = [(item.title, " ".join(_verdict(item))) for item in study.variants]
    return Finding(question, " ".join(answers), [*details, ("", play)], fold="By variant")


def _verdict(item: VariantStudy) -> list[str]:
    verdict = verdict_and_remedy(item.advantage, item.conditions)
    sentences = [describe_starts(item.conditions), *verdict, item.conditions.describe_solved()]
    return list(filter(None, sentences))
