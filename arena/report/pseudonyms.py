"""Games that are fit to publish, under pseudonyms that last from night to night."""

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.players.names import BUILTIN_BOTS
from arena.records.game import UNNAMED, Game
from arena.records.loading.game_set import GameSet, RenamedGames
from arena.records.manifest import LOG_FILE, Manifest, Player
from arena.records.schedule import derive_seed
from arena.records.tournament import RESULTS_FOLDER
from arena.report.key import KeyFile
from mill_common.errors import ArenaError
from mill_common.files import locked
from mill_common.words import composed

_HALF = 10  # bits; ids are shuffled within twice as many
_QUALITIES = (
    "Agile Arctic Azure Bold Brave Bright Brisk Calm Clever Cobalt Copper Cosmic Crimson Daring "
    "Eager Emerald Fleet Gentle Golden Keen Lively Lucky Lunar Mellow Mighty Misty Nimble Noble "
    "Patient Polar Proud Quick Quiet Silver Solar Steady Sunny Swift Velvet Witty"
)
_ANIMALS = (
    "Alpaca Badger Beaver Bison Bobcat Caribou Cheetah Condor Coyote Crane Dolphin Eagle Elk "
    "Falcon Ferret Finch Gazelle Gecko Heron Ibex Ibis Jaguar Kestrel Koala Lemur Leopard Llama "
    "Lynx Magpie Marmot Meerkat Moose Narwhal Ocelot Orca Osprey Otter Owl Panda Panther Pelican "
    "Penguin Puffin Puma Quail Salmon Seal Sparrow Stork Swan Tapir Tiger Toucan Turtle Zebra"
)


class Pseudonyms:
    """A pseudonym is drawn at random, so only the file tells whose it is.

    The file is made when first needed. Its owner may change pseudonyms, and add columns.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        KeyFile(self.path)  # one that cannot be read is refused at once

    def applied_to(self, games: GameSet) -> GameSet:
        """The same rows, with nothing left that could tell whose bot is whose."""
        return PseudonymousGames(games, self.of(owners(games).values()))

    def names(self, games: GameSet) -> dict[str, str]:
        """What `applied_to` calls each of the games' bots."""
        return public_names(games, self.of(owners(games).values()))

    def of(self, bots: Iterable[str]) -> dict[str, str]:
        """The pseudonyms of these bots, named without options. New ones are saved first."""
        wanted = list(dict.fromkeys(bots))
        key = KeyFile(self.path)
        if len(found := key.find(wanted)) == len(wanted):
            key.remember(found)
            return found
        try:
            with locked(self.path):
                key = KeyFile(self.path)  # another command may have added some
                found = key.find(wanted)
                drawn = _draw(sorted(set(wanted) - set(found)), wanted, key)
                key.add(wanted, drawn)
                key.remember(found | drawn)
        except OSError as error:
            raise ArenaError(f"cannot write the key {self.path}: {error.strerror}") from None
        return {bot: found.get(bot) or drawn[bot] for bot in wanted}


def _draw(newcomers: list[str], bots: list[str], key: KeyFile) -> dict[str, str]:
    """None was ever anyone else's, and none shares a word with a real name."""
    real = {word for name in (*bots, *key.known) for word in _words_of(name)}
    taken = {name.casefold() for name in (*key.known.values(), *key.last.values())}
    names = [f"{one} {other}" for one in _QUALITIES.split() for other in _ANIMALS.split()]
    names = [name for name in names if real.isdisjoint(_words_of(name))] or ["Player"]
    drawn, free, round_ = {}, list[str](), 0
    for bot in newcomers:
        while not free:
            round_ += 1
            numbered = names if round_ == 1 else [f"{name} {round_}" for name in names]
            free = [name for name in numbered if name.casefold() not in taken]
        drawn[bot] = free.pop(secrets.randbelow(len(free)))
    return drawn


class PseudonymousGames(RenamedGames):
    """Games with pseudonyms, and with no text that a bot's author wrote.

    Whatever is built from it is safe, as the names are gone before anything is worked out.

    Its paths lead nowhere. Only `original` and `tournaments` are real, and serve to count.
    """

    def __init__(self, games: GameSet, pseudonyms: Mapping[str, str]) -> None:
        public = public_names(games, pseudonyms)
        super().__init__(games, public)
        self.name = neutral_title(games.manifests.get(0) if len(games.paths) == 1 else None)
        # Commands that are suggested take these for the sources' names.
        numbered = [f"tournament-{source + 1}" for source in range(len(games.paths))]
        self._events = numbered if len(numbered) > 1 else ["NAME"]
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
            event = self._events[sources[row]] if len(self._events) > 1 else self.name
            if isinstance(game, str):
                yield f"game {ids[row]} of {event} breaks the rules; arena verify says how"
            else:
                yield replace(game, event=event, comment="", turn_comments=())


def public_ids(games: GameSet) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The id that pages give each game, and the rows in the order in which they are listed.

    The schedule follows the alphabet of the real names, so pseudonyms need other ids. These are the
    same in a report and on the server, and stay the same while a tournament grows.
    """
    frame = games.frame
    ids, sources = frame["id"].to_numpy(), frame["source"].to_numpy()
    if not isinstance(games, PseudonymousGames):
        return ids, np.arange(len(ids))
    ids, real = ids.copy(), games.original
    for source, names in enumerate(real.player_names):
        manifest = real.manifests.get(source)
        secret = [manifest.created, manifest.players[0].version] if manifest else sorted(names)
        ids[sources == source] = _shuffled(ids[sources == source], derive_seed(*secret))
    return ids, np.lexsort((ids, (frame["round"].to_numpy() + 1) // 2, sources))


def _shuffled(ids: NDArray[np.int64], secret: int) -> NDArray[np.int64]:
    """A Feistel network, so no two ids become one."""
    mask = (1 << _HALF) - 1
    block, rest = np.divmod(ids - 1, 1 << 2 * _HALF)
    left, right = rest >> _HALF, rest & mask
    for table in np.random.default_rng(secret).integers(1 << _HALF, size=(6, 1 << _HALF)):
        left, right = right, left ^ table[right]
    return np.asarray((block << 2 * _HALF | left << _HALF | right) + 1)


def owners(games: GameSet) -> dict[str, str]:
    """For each bot that needs a pseudonym, its name without options and version."""
    entered = games.appearances
    found = {}
    for bot in games.bots:
        if bot in entered:
            if entered[bot].player.kind != "builtin":
                found[bot] = entered[bot].player.base_name
        elif bot != UNNAMED and bot not in BUILTIN_BOTS:
            found[bot] = bot
    return found


def public_names(games: GameSet, pseudonyms: Mapping[str, str]) -> dict[str, str]:
    """An owner's latest bot has the plain pseudonym, and the others add @v1, @v2 and so on."""
    entered, gone = games.appearances, games.retired
    public = {bot: bot for bot in games.bots}
    public |= {bot: entry.player.name for bot, entry in entered.items()}
    stems = defaultdict(list)
    hidden = owners(games)
    for bot in sorted(public, key=lambda bot: entered[bot].since if bot in entered else ("", 0)):
        stems[pseudonyms[hidden[bot]] if bot in hidden else public[bot]].append(bot)
    for stem, bots in stems.items():
        public |= {bot: f"{stem}@v{number}" for number, bot in enumerate(bots, 1)}
        public[([bot for bot in bots if bot not in gone] or bots)[-1]] = stem
    return public


def _words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", composed(name).casefold())


def neutral_title(manifest: Manifest | None) -> str:
    """For a tournament or a file, whose own name may hold a student's in any spelling."""
    return f"Tournament of {manifest.created[:10]}" if manifest else "Games"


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
            time=player.time,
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
