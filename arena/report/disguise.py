"""Games that are fit to publish: with pseudonyms, and with no text that a bot's author wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from arena.players.entry.names import BUILTIN_BOTS
from arena.records.game import UNNAMED, Game
from arena.records.loading.game_set import GameSet
from arena.records.manifest import LOG_FILE, Manifest, Player
from arena.records.workspace import RESULTS_FOLDER
from arena.stats.renamed import RenamedGames
from arena.stats.tournaments import entries, retired
from mill_common.words import composed


class DisguisedGames(RenamedGames):
    """Whatever is built from it is safe, as the names are gone before anything is worked out.

    Its paths lead nowhere, so no log or source file can be reached through it.
    """

    def __init__(self, games: GameSet, pseudonyms: Mapping[str, str]) -> None:
        public = public_names(games, pseudonyms)
        super().__init__(games, public)
        real = {word for name in pseudonyms for word in words_of(name)}
        self._events = _source_names(games, real)
        self.name = "+".join(dict.fromkeys(self._events))[:60]
        self.notes = []
        self.paths = [Path(RESULTS_FOLDER, event, LOG_FILE) for event in self._events]
        self.player_names = [
            {public[bot]: public[bot] for bot in sorted(names.values(), key=public.__getitem__)}
            for names in games.player_names
        ]
        self.manifests = {
            source: _manifest(manifest, self._events[source], games.player_names[source], public)
            for source, manifest in games.manifests.items()
        }
        unknown = pd.Series("", self.frame.index, dtype="category")
        self.frame = self.frame.assign(white_version=unknown, black_version=unknown)

    def audit(self, rows: Iterable[int]) -> Iterator[Game | str]:
        listed = list(rows)
        sources, ids = (self.frame[key].to_numpy() for key in ("source", "id"))
        for row, game in zip(listed, super().audit(listed), strict=True):
            event = self._events[sources[row]]
            if isinstance(game, str):
                yield f"game {ids[row]} of {event} breaks the rules; arena verify says how"
            else:
                yield replace(game, event=event, comment="", turn_comments=())


def owners(games: GameSet) -> dict[str, str]:
    """For each bot that needs a pseudonym, its name without options and version."""
    entered = entries(games)
    found = {}
    for bot in (bot for names in games.player_names for bot in names.values()):
        if bot in entered:
            if entered[bot].player.kind != "builtin":
                found[bot] = entered[bot].player.base_name
        elif bot != UNNAMED and bot not in BUILTIN_BOTS:
            found[bot] = bot
    return found


def public_names(games: GameSet, pseudonyms: Mapping[str, str]) -> dict[str, str]:
    """An owner's latest bot has the plain pseudonym, and the others add @v1, @v2 and so on."""
    entered, gone = entries(games), retired(games)
    public = {bot: bot for names in games.player_names for bot in names.values()}
    public |= {bot: entry.player.name for bot, entry in entered.items()}
    stems = defaultdict(list)
    hidden = owners(games)
    for bot in sorted(public, key=lambda bot: entered[bot].since if bot in entered else ("", 0)):
        stems[pseudonyms[hidden[bot]] if bot in hidden else public[bot]].append(bot)
    for stem, bots in stems.items():
        public |= {bot: f"{stem}@v{number}" for number, bot in enumerate(bots, 1)}
        public[([bot for bot in bots if bot not in gone] or bots)[-1]] = stem
    return public


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", composed(name).casefold())


def _source_names(games: GameSet, real: set[str]) -> list[str]:
    """A tournament keeps its name unless a bot's is in it. A file never does."""
    names = []
    for source, path in enumerate(games.paths):
        name = path.parent.name if source in games.manifests else ""
        if not name or not real.isdisjoint(words_of(name)):
            name = "tournament" if len(games.paths) == 1 else f"tournament-{source + 1}"
        names.append(name)
    return names


def _manifest(
    manifest: Manifest, name: str, shown: Mapping[str, str], public: Mapping[str, str]
) -> Manifest:
    labels = {label: public[bot] for label, bot in shown.items()}

    def renamed(some: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(labels[label] for label in some))

    players = [
        Player(
            label=labels[player.label],
            name=labels[player.label].partition("@")[0],
            version="",
            kind=player.kind,
            options=player.options if player.kind == "builtin" else {},
            taken=player.taken,
        )
        for player in manifest.players
    ]
    # Built field by field, so that a field which is added later stays out.
    return Manifest(
        name=name,
        created=manifest.created,
        arena_version=manifest.arena_version,
        seed=0,
        settings=replace(manifest.settings, gauntlet=renamed(manifest.settings.gauntlet)),
        variants=manifest.variants,
        players=tuple(sorted(players, key=lambda player: player.label)),
        stages=tuple(replace(stage, players=renamed(stage.players)) for stage in manifest.stages),
        openings=manifest.openings,
        later_nights=manifest.later_nights,
    )
