"""Which player or variant a typed name means. Every command, flag and keyword asks here."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache

from arena.records.manifest import SHORT_HASH, Manifest, Player
from mill_common.errors import UsageError
from mill_common.words import composed, did_you_mean, fold, listing, shorten
from mill_engine.variant import Variant

Identity = tuple[str, str]  # a name, and the hash that tells its bearers apart
GIT = "git:"  # after the @, before a revision
_AT_REVISION = re.compile(f"(.+?)@({GIT}[^:=]*)(?::(.*))?")  # `a@git:b=1` has a tournament's name
_AT_SOURCE = re.compile("(.+?)@([^:]+)(?::(.*))?")


@dataclass(frozen=True)
class PlayerNames:
    """Some players, by the names that tables give them. `where` names them all in an error.

    `stored` gives the player that a `NAME@TOURNAMENT` stands for, if there is such a tournament.
    """

    players: Mapping[str, Player]
    retired: Set[str]
    where: str
    stored: Callable[[str], Player | None] = lambda _: None

    def called(self, typed: str) -> list[str]:
        """The player that is shown so; failing that, the first of these that there is.

        The code that played as NAME in a tournament; a version by its hash; all the versions of a
        name; that name with any options. Letter case counts only where it tells two apart.
        """
        if typed in self.players:
            return [typed]
        wanted = _canonical(typed)
        if "@" in typed and (meant := self.stored(typed)):
            return [bot for bot, player in self.players.items() if player.is_same_bot(meant)]
        digits = max(SHORT_HASH, len(wanted.rpartition("@")[2]))
        spellings = [
            (
                bot,
                f"{one.name}@{one.origin or one.version}",
                f"{one.name}@{one.version[:digits]}",
                f"{one.base_name}@{one.version[:digits]}",
                one.name,
                one.base_name,
            )
            for bot, one in self.players.items()
        ]
        for spell in (composed, lambda name: composed(name).casefold()):
            for way in zip(*spellings, strict=True):
                names = zip(self.players, way, strict=True)
                if found := [bot for bot, name in names if spell(name) == spell(wanted)]:
                    return found
        return []

    def find_all(self, typed: str) -> list[str]:
        """As `called`. A name that means nobody is taken for a slip, and refused."""
        if found := self.called(typed):
            return found
        hint = did_you_mean(typed, self.players) or f"; it has {listing(sorted(self.players), 20)}"
        raise UsageError(f'no bot named "{shorten(typed)}" in {self.where}{hint}')

    def find(self, typed: str) -> str:
        """The one player that is meant. Of several, those that still play come first."""
        found = self.find_all(typed)
        found = [bot for bot in found if bot not in self.retired] or found
        if len(found) > 1:
            raise self.ambiguous(typed, found)
        return found[0]

    def ambiguous(self, typed: str, found: Iterable[str]) -> UsageError:
        choices = shorten(", ".join(sorted(found)), 300)
        return UsageError(f'"{shorten(typed)}" in {self.where} could be any of {choices}; name one')


def spelled_as(typed: str, names: Iterable[str]) -> str:
    """The one of these plain names that is meant, as `PlayerNames` tells; "" if there is none."""
    players = {name: Player(label=name, name=name, version="", kind="") for name in names}
    found = PlayerNames(players, set(), "").called(typed)
    return found[0] if len(found) == 1 else ""


def split_version(typed: str) -> tuple[str, str]:
    """A name with its options, and what follows its `@`. The options may stand on either side."""
    found = _AT_REVISION.fullmatch(typed) or _AT_SOURCE.fullmatch(typed)
    bot, source, options = found.groups("") if found else (typed, "", "")
    return bot + ("," if ":" in bot else ":") * bool(options) + options, source


def _canonical(typed: str) -> str:
    """With its options sorted, and before any `@`, as a player's name has them."""
    name, source = split_version(typed.strip())
    bot, colon, options = name.partition(":")
    items = (map(str.strip, item.split("=", 1)) for item in options.split(","))
    return (
        bot + colon + ",".join(map("=".join, sorted(map(list, items)))) + (source and f"@{source}")
    )


def player_from_file(name: str) -> Player:
    """A player of whom a record gives only the name, which may hold options and a version."""
    return Player(label=name, name=name.rpartition("@")[0] or name, version="", kind="")


def identities(manifest: Manifest) -> dict[str, Identity]:
    return {player.label: (player.name, player.version) for player in manifest.players}


def shown_names(sources: Sequence[Mapping[str, Identity]]) -> list[dict[str, str]]:
    """For each source, the name to show for each of its labels."""
    bearers: dict[str, dict[str, set[str]]] = defaultdict(dict)  # labels, by name and hash
    for source in sources:
        for label, (name, digest) in source.items():
            bearers[name].setdefault(digest, set()).add(label)

    @cache
    def show(label: str, name: str, digest: str) -> str:
        versions = bearers[name]
        if len(versions) == 1 or not digest:
            return label if digest and len(versions[digest]) == 1 else name
        labels = [label for labels in versions.values() for label in labels]
        hashed = {f"{name}@{version[:SHORT_HASH]}" for version in versions}
        if len(set(labels) - hashed) == len(labels) == len(versions):
            return label
        size = SHORT_HASH
        while len({other[:size] for other in versions}) < len(versions):
            size += 1
        return f"{name}@{digest[:size]}"

    return [{label: show(label, *who) for label, who in source.items()} for source in sources]


def variant_names(variant: Variant) -> list[str]:
    """All that one may type for this variant. An alias needs the same overrides."""
    _, colon, overrides = variant.name.partition(":")
    return [variant.name, variant.title, *(alias + colon + overrides for alias in variant.aliases)]


def variant_called(typed: str, variants: Iterable[Variant]) -> Variant | None:
    """The one of these that is meant, if any. It opens no file."""
    known = list(variants)
    matches = (
        *(one for one in known if one.name == typed),
        *(one for one in known if fold(one.name) == fold(typed)),
        *(one for one in known if fold(typed) in map(fold, variant_names(one))),
    )
    return next(iter(matches), None)
