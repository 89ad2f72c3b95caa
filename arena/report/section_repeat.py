"""The report's record of the run: the command that repeats it, its settings and its bots."""

import shlex

from arena.records.loading.game_set import GameSet
from arena.records.manifest import SHORT_HASH, Manifest
from arena.report.document import Code, Fold, Head, Heading, Section, Table, Text
from arena.tournament.plan import repeat_command
from mill_common.words import listing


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
    if settings.sandbox:
        parts.append("scripts in a sandbox")
    if settings.in_process:
        parts.append("scripts inside the workers")
    return ", ".join([*parts, f"mill-arena {manifest.arena_version}"]) + "."
