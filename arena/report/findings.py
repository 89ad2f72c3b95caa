"""A report's first and last words: the answers, and the record that repeats the run.

A question that the games do not raise is left out.
"""

import shlex
from collections import defaultdict

from arena.records.loading.game_set import GameSet
from arena.records.manifest import SHORT_HASH, Manifest
from arena.report.document import Code, Finding, Fold, Head, Heading, Section, Table, Text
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
from arena.tournament.plan import repeat_command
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
    if data.cup:
        about_bots.insert(0, Finding("Who won?", data.cup.answer()))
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
    starts = describe_starts(item.conditions)
    sentences = [verdict[0], starts, verdict[1]] if item.conditions.sharp else [starts, *verdict]
    sentences.append(item.conditions.describe_solved())
    return list(filter(None, sentences))


def record_section(games: GameSet) -> Section:
    section = Section("repeat", "Repeat the run", folded=True)
    for source, manifest in games.manifests.items():
        section.add(
            Heading(manifest.name, f"started {manifest.created[:16].replace('T', ' ')} UTC")
        )
        if not manifest.has_person:
            section.add(Code(shlex.join(repeat_command(manifest, games.paths[source].parent))))
        section.remark([_describe_settings(manifest), _describe_changes(manifest)])
        rows = [[bot.label, bot.kind, bot.version[:SHORT_HASH]] for bot in manifest.players]
        heads = [Head("Bot", "name"), Head("Kind", "text"), Head("Version", "text")]
        section.add(Fold("The bots' versions", [Table(heads, rows)]))
    if not all(manifest.has_person for manifest in games.manifests.values()):
        section.remark(
            [
                "The same bots and seed give the same games, unless a bot consults or hits the "
                "clock, or keeps state from game to game."
            ]
        )
    if games.manifests and not set(games.frame["source"].unique()) <= set(games.manifests):
        section.add(Text("Games that were read from a file come with no command to repeat them."))
    return section


def _describe_changes(manifest: Manifest) -> str:
    """Where the command plays other games than the tournament did."""
    sentences = []
    if dropped := [bot.label for bot in manifest.players if bot not in manifest.active]:
        sentences.append(f"Dropped on the way, and so not in the command: {listing(dropped)}.")
    if manifest.settings.adaptive and len({stage.players for stage in manifest.stages}) > 1:
        sentences.append("Its bots changed on the way, so a repeat has other pairings.")
    return " ".join(sentences)


def _describe_settings(manifest: Manifest) -> str:
    settings = manifest.settings
    parts = [f"Seed {manifest.seed}", settings.time.describe()]
    if settings.gauntlet:
        parts.append(f"a gauntlet for {listing(settings.gauntlet)}")
    if any(player.time for player in manifest.players):
        parts[-1] += " for bots with no time of their own"
    if settings.adjudication.rules:
        parts.append(f"adjudicated by {listing(settings.adjudication.rules)}")
    if settings.sandbox:
        parts.append("scripts in a sandbox")
    if settings.in_process:
        parts.append("scripts inside the workers")
    return ", ".join([*parts, f"mill-arena {manifest.arena_version}"]) + "."
