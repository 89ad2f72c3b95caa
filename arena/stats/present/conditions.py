"""What stands beside every estimate: who played, from which openings, and the solved value."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from arena import system
from arena.records.game import UNSPECIFIED
from arena.records.loading.game_set import GameSet
from arena.records.manifest import Manifest
from arena.records.tournament import command_for
from arena.stats.sample import NO_OPENING, Sample, flag
from arena.stats.summary import shortfalls
from mill_common.words import plural
from mill_engine.catalog import get_variant, is_built_in
from mill_engine.position import Position
from mill_engine.solving.api import can_solve, credit_for, how_to_build, known_value, oracle_for
from mill_engine.solving.oracle import FOR_THE_OTHER_SIDE
from mill_engine.variant import Variant

_SOLVED_WORDS = {
    "win": "a win for the first player",
    "draw": "a draw",
    "loss": "a win for the second player",
}
_SOLVED_LABELS = {"win": "first wins", "draw": "draw", "loss": "second wins"}


@dataclass(frozen=True)
class Conditions:
    games: GameSet
    variant: Variant
    sources: list[int]  # those that have games of the variant
    openings: str  # the opening policy in words
    prescribed: bool  # whether any game had an opening
    set_up: int  # the games from set positions
    balanced: bool
    sharp: bool
    solved: str | None  # "win", "draw" or "loss" for the first player
    solved_by: str | None

    @staticmethod
    def of(games: GameSet, sample: Sample) -> "Conditions":
        """For a sample of one variant."""
        variant = games.variants[sample.variants[0]]
        sources = games.frame["source"].to_numpy()[sample.row]
        opened = np.bincount(sources, sample.opening != NO_OPENING) > 0
        manifests = {at: games.manifests.get(at) for at in pd.unique(sources).tolist()}
        policies = [_policy(manifest, variant, opened[at]) for at, manifest in manifests.items()]
        set_up = int(flag(games.frame, "set_up")[sample.row].sum())
        known = None if variant == UNSPECIFIED or set_up == len(sample) else known_value(variant)
        return Conditions(
            games,
            variant,
            list(manifests),
            openings="; ".join(dict.fromkeys(policies)),
            prescribed=bool(opened.any()),
            set_up=set_up,
            balanced=any(item and item.settings.balanced_openings for item in manifests.values()),
            sharp=any(item and item.settings.sharp_openings for item in manifests.values()),
            solved=known.value if known else None,
            solved_by=known.solved_by if known else None,
        )

    def solved_after(self, moves: Iterable[str]) -> str | None:
        """The first player's value after any of these first moves, if known and the same."""
        if not (oracle := oracle_for(self.variant)):
            return None
        start = Position.start(self.variant)
        verdicts = (oracle.probe(start.play(move)) for move in moves)
        values = {verdict and FOR_THE_OTHER_SIDE[verdict.value] for verdict in verdicts}
        return values.pop() if len(values) == 1 else None

    def describe_solved(self) -> str:
        if self.solved:
            credit = credit_for(self.solved_by)
            return f"With perfect play it is {_SOLVED_WORDS[self.solved]}{credit}."
        if self.variant == UNSPECIFIED or self.set_up:
            return ""
        if can_solve(self.variant):
            return f"Perfect play is not worked out here yet: {how_to_build(self.variant)}."
        return "The result of perfect play is not known for these rules."

    def explain_draws(self) -> str:
        """Why good bots draw here, as far as we know it."""
        variant = self.variant
        if variant == UNSPECIFIED:
            return ""
        if self.set_up:
            return "Other set positions may bring more decisive games."
        board = replace(variant, repetitions=0, quiet_limit=1)
        if any(
            board == replace(get_variant(name), repetitions=0, quiet_limit=1)
            for name in ("mlynek", "mlynek-diagonal")
        ):
            why, shown = "a bot that looks two turns ahead never loses it", ""
            if self.prescribed and not self.balanced:
                why = "a bot that looks two turns ahead loses on the board only from a bad opening"
                shown = ", and the luck of the openings"
            return (
                "That is the game, not a fault: Młynek is a draw after any first move, "
                f"and {why}. Ratings here show only who blunders and who punishes it{shown}; "
                "nine-mens-morris tells good bots apart."
            )
        openings = "Longer random openings" if self.prescribed else "Random openings"
        advice = f"{openings} (--opening-turns) may bring more decisive games."
        if self.balanced:
            advice = "Openings that are not balanced may bring more decisive games."
        if self.sharp:
            advice = ""
        if self.solved != "draw":
            return advice
        lopsided = self.prescribed and not self.balanced
        return (
            f"{variant.title} is a draw with perfect play{credit_for(self.solved_by)}, so a win "
            f"needs a mistake{' or a lopsided opening' if lopsided else ''}. {advice}"
        ).rstrip()

    @property
    def more_openings(self) -> str:
        """How to get more openings, as the end of a sentence. Nothing for games from a file."""
        manifest = self.games.manifests.get(self.sources[0])
        if not manifest:
            return ""
        if varying_helps(manifest):
            return "play again with --vary-openings, which gives each pairing its own"
        if manifest.has_own_book:
            return "play again with a longer list of openings, or with --opening-turns"
        return "play again with more games or more --opening-turns"

    def more_games(self, factor: float) -> str:
        """The command that plays about so many times the games, if one tournament holds them."""
        manifest = self.games.manifests.get(self.sources[0])
        if not manifest or len(self.sources) > 1 or manifest.has_person or manifest.settings.sprt:
            return ""
        if manifest.settings.cup:
            return ""
        folder = self.games.paths[self.sources[0]].parent
        command = command_for("resume", folder)
        if any(item.folder == folder for item in shortfalls(self.games)):
            return command
        if manifest.is_open_ended:
            return f"{command} --budget 1h"
        if rounds := manifest.stages[-1].rounds:
            return f"{command} --rounds {math.ceil(factor * rounds)}"
        wanted = max(factor * manifest.stages[-1].games, 10)
        step = 10 ** math.floor(math.log10(wanted))
        return f"{command} --games {math.ceil(wanted / step) * step}"

    def self_play(self, bot: str) -> str:
        """How to let the bot meet itself, as the end of a sentence."""
        source = next(
            (at for at in self.sources if bot in self.games.player_names[at].values()), -1
        )
        manifest, entry = self.games.manifests.get(source), self.games.appearances.get(bot)
        if not manifest or not entry or not entry.player.version:  # a pseudonym has none
            return "let players of like strength meet"
        player, name = entry.player, self.variant.name
        place = "" if player.kind == "builtin" else f"@{self.games.paths[source].parent.name}"
        options = [item for item in player.name.partition(":")[2].split(",") if item]
        options = [item for item in options if not item.startswith("copy=")]
        bots = [
            f"{player.base_name}{place}:{','.join(items)}".rstrip(":")
            for items in (options, [*options, "copy=2"])
        ]
        variant = name if is_built_in(self.variant) else "FILE.toml"
        turns = str(manifest.settings.opening_turns or 2)
        flags = ["--variant", variant, "--games", "1000", "--opening-turns", turns]
        command = system.join_command(["arena", "run", *bots, *flags, "--vary-openings"])
        return f"let a bot meet itself: `{command}`"


def solved_label(solved: object, solved_by: object) -> str:
    """A solved value for a table's cell, from a row's two keys."""
    if not isinstance(solved, str):
        return "unknown"
    return _SOLVED_LABELS[solved] + credit_for(str(solved_by))


def varying_helps(manifest: Manifest) -> bool:
    """Whether `--vary-openings` would bring openings that the tournament does not use."""
    settings = manifest.settings
    if settings.vary_openings or len(manifest.players) < 3:
        return False
    if manifest.openings:
        return max(map(len, manifest.openings.values())) > manifest.stages[-1].games // 2
    return settings.opening_turns > 0


def _policy(manifest: Manifest | None, variant: Variant, opened: bool) -> str:
    if manifest is None:
        return "openings as recorded" if opened else "no recorded openings"
    settings, parts = manifest.settings, []
    if book := manifest.openings.get(variant.name):
        if settings.sharp_openings:
            return "a list of " + plural(len(book), "sharp opening")
        parts.append("a list of " + plural(len(book), "opening"))
    if settings.opening_turns:
        parts.append(plural(settings.opening_turns, "random opening turn"))
    words = " and ".join(parts) or ("openings as recorded" if opened else "no openings")
    return words + (", balanced" if settings.balanced_openings else "")
