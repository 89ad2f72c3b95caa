"""A stored tournament: where it is, who plays in it, and how far it has come."""

import itertools
import json
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

from arena import system
from arena.records.manifest import LOG_FILE, MANIFEST_FILE, Manifest, Player, read_manifest
from arena.records.names import PlayerNames, identities, shown_names, variant_called
from arena.records.schedule import RoundSchedule, Schedule, read_rounds
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import ArenaError, UsageError, WrongTypeError
from mill_common.files import exists
from mill_common.words import composed, did_you_mean, plural, shorten
from mill_engine.catalog import get_variant
from mill_engine.errors import VariantError
from mill_engine.variant import Variant

RESULTS_FOLDER = "results"


VariantLike = PathLike | Variant
Variants = VariantLike | Iterable[VariantLike]


class Progress(NamedTuple):
    """`played` counts towards `planned`, and both leave out the games of retired bots."""

    state: Literal["running", "stopped", "finished"]
    logged: int
    played: int = 0
    planned: int | None = None  # None where no number of games is still aimed at

    @property
    def is_short(self) -> bool:
        return self.planned is not None and self.played < self.planned

    @property
    def words(self) -> str:
        if self.planned and self.is_short:
            return f"{self.played:,} of {plural(self.planned, 'game')}"
        return plural(self.logged, "game")


@dataclass(frozen=True)
class Tournament:
    """With no `workspace`, a typed name can lead to no other tournament."""

    folder: Path
    manifest: Manifest
    workspace: Path | None = None

    @staticmethod
    def open(folder: Path, workspace: Path | None = None) -> "Tournament":
        return Tournament(folder, read_manifest(folder), workspace)

    def check_unchanged(self) -> None:
        """For one who has waited for the writer's lock."""
        if read_manifest(self.folder) != self.manifest:
            raise ArenaError(
                f'"{self.folder.name}" was changed by another process just now; try again'
            )

    @cached_property
    def schedule(self) -> Schedule | RoundSchedule:
        """In a league or a cup, as far as the rounds were paired when it was first asked for."""
        if self.manifest.settings.in_rounds:
            return RoundSchedule(self.manifest, read_rounds(self.folder, self.manifest))
        return Schedule(self.manifest)

    @cached_property
    def planned(self) -> int | None:
        """The games among the active players. A league with no last round has no such number."""
        manifest = self.manifest
        return None if manifest.is_open_ended or manifest.has_person else self.schedule.planned

    def progress(self, logged: int, played: int, decided: bool, running: bool = False) -> Progress:
        """`decided` is whether a sequential test has stopped, which leaves nothing to play."""
        manifest = self.manifest
        is_over = decided or manifest.same_code
        found = Progress("finished", logged, played, None if is_over else self.planned)
        if running or found.is_short or manifest.is_open_ended or manifest.is_tuning:
            return found._replace(state="running" if running else "stopped")
        return found

    @cached_property
    def names(self) -> PlayerNames:
        [shown] = shown_names([identities(self.manifest)])
        players = {shown[player.label]: player for player in self.manifest.players}
        retired = set(players).difference(shown[player.label] for player in self.manifest.active)
        stored = partial(stored_player, workspace=self.workspace)
        return PlayerNames(players, retired, f'"{self.folder.name}"', stored)

    def find_player(self, typed: str) -> Player:
        return self.names.players[self.names.find(typed)]

    def played_as(self, typed: str) -> Player:
        """What `typed@TOURNAMENT` means: the code that played here under that plain name.

        A version that was itself taken from another tournament counts only if there is no other.
        Of a bot that changed on the way, it is the latest version that still plays.
        """
        names = self.names
        found = names.find_all(typed)
        own = [bot for bot in found if not names.players[bot].origin]
        if len({names.players[bot].name for bot in found}) > 1 or (not own and len(found) > 1):
            raise names.ambiguous(typed, found)
        return names.players[([bot for bot in own if bot not in names.retired] or own or found)[-1]]

    def find_variant(self, typed: str) -> Variant:
        if found := variant_called(typed, self.manifest.variants):
            return found
        names = ", ".join(variant.name for variant in self.manifest.variants)
        raise UsageError(
            f'"{self.folder.name}" has no variant named "{shorten(typed)}"; it has {names}'
        )


def find_tournament(source: str | Path | None, workspace: Path) -> Tournament:
    """By its name or its path; for None, the one that was started last."""
    found = find_source(source, workspace)
    if not found.is_dir():
        raise UsageError(f"{source} is a file; give a tournament's name or folder")
    return Tournament.open(found, workspace)


def stored_player(
    typed: str, workspace: Path | None, among: Iterable[Tournament] = ()
) -> Player | None:
    """The player that `NAME@TOURNAMENT` stands for, in one of those or else in the workspace."""
    name, _, source = typed.rpartition("@")
    source, colon, options = source.partition(":")
    found = [tournament for tournament in among if tournament.folder.name == source]
    if not found and workspace is not None:
        with suppress(UsageError):
            found = [find_tournament(source, workspace)]
    return found[0].played_as(name + colon + options) if found else None


def find_source(source: str | Path | None, workspace: Path) -> Path:
    """A tournament's folder, or else a file of games. A tournament's own files stand for it."""
    if source is None:
        return _latest(workspace)
    text = checks.text("source", source)
    named, path = named_folder(text, workspace), workspace / text
    is_name = text not in ("", "..") and Path(text).name == text
    if is_name and _is_tournament(named):
        return named
    if path.name in (LOG_FILE, MANIFEST_FILE) and _is_tournament(path.parent):
        return path.parent
    if text and exists(path) and (_is_tournament(path) or not path.is_dir()):
        return path
    for folder in (named, path):
        if text and exists(folder):
            hint = f"; its games can be read as {folder / LOG_FILE}"
            raise UsageError(
                f"{folder} is no tournament: it has no {MANIFEST_FILE}"
                + (hint if exists(folder / LOG_FILE) else "")
            )
    names = [folder.name for folder in tournaments(workspace)]
    hint = did_you_mean(path.name, names)
    if names and is_name and not hint:
        hint = f"; {RESULTS_FOLDER}/ holds {shorten(', '.join(names), 200)}"
    raise UsageError(f'no tournament or file named "{shorten(text, 200)}"{hint}')


def find_variant(
    wanted: VariantLike, workspace: Path = Path(), known: Sequence[Variant] = ()
) -> Variant:
    """By its name or its file, or as `NAME@TOURNAMENT` for the rules that are stored there.

    One of `known` goes by its name alone, even when its file is gone.
    """
    if isinstance(wanted, Variant):
        return wanted
    if not isinstance(wanted, str | os.PathLike):
        raise WrongTypeError.of("a variant is a name, a path or a Variant", wanted)
    text = os.fsdecode(wanted).strip()
    is_file = ".toml" in text.lower() or Path(text).name != text
    if not is_file and (found := variant_called(text, known)):
        return found
    name, at, source = text.rpartition("@")
    if at and ".toml" not in source.lower() and not exists(workspace / text):
        return find_tournament(source, workspace).find_variant(name)
    try:
        return get_variant(workspace / text if is_file and workspace != Path() else text)
    except VariantError:
        hint = did_you_mean(text, {variant.name for variant in known})
        if hint and ":" not in text and not is_file:
            raise UsageError(f'no variant named "{shorten(text)}"{hint}') from None
        raise


def refuse_namesakes(variants: Sequence[Variant]) -> None:
    """Rows and records go by a variant's name, so different rules cannot share one."""
    rules: dict[str, Variant] = {}
    for variant in variants:
        if rules.setdefault(variant.name, variant) != variant:
            raise UsageError(f'two variants are named {variant}; give one another "name"')


def named_folder(name: str, workspace: Path) -> Path:
    """Where the tournament of that name is, or would be."""
    results = workspace / RESULTS_FOLDER
    return results / as_on_disk(name, results)


def as_source(folder: Path) -> str:
    """A tournament's folder, or a file of games, as a command in the current folder takes it."""
    has_name = folder.resolve().parent == Path(RESULTS_FOLDER).resolve() and not folder.is_file()
    return folder.name if has_name else str(folder)


def command_for(verb: str, folder: Path, *more: object) -> str:
    """Such as `arena resume monday`, to be pasted into this system's shell."""
    return system.join_command(["arena", *verb.split(), as_source(folder), *map(str, more)])


def tournaments(workspace: Path) -> list[Path]:
    """The workspace's tournament folders, by name."""
    manifests = (workspace / RESULTS_FOLDER).glob(f"[!.]*/{MANIFEST_FILE}")
    return sorted(manifest.parent for manifest in manifests)


def tournaments_of(
    bot: str, workspace: Path, unreadable: Callable[[ArenaError], None] = lambda _: None
) -> list[Tournament]:
    """The tournaments with a bot of this plain name, in any letter case. The oldest is first."""
    found, wanted = [], composed(bot).casefold()
    for folder in tournaments(workspace):
        try:
            tournament = Tournament.open(folder, workspace)
        except ArenaError as error:
            unreadable(error)
            continue
        if any(one.base_name.casefold() == wanted for one in tournament.manifest.players):
            found.append(tournament)
    return sorted(found, key=lambda tournament: tournament.manifest.created)


def dated_names() -> Iterator[str]:
    """Names to try for something new: the date and time, and then that with -2, -3 and so on."""
    stamp = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    yield stamp
    yield from (f"{stamp}-{number}" for number in itertools.count(2))


def as_on_disk(path: str, folder: Path) -> str:
    """The path with its accents joined or split, if the folder holds it only in that form."""
    forms = (path, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD")))
    return next((form for form in forms if exists(folder / form)), path)


def _is_tournament(folder: Path) -> bool:
    return exists(folder / MANIFEST_FILE)


def _latest(workspace: Path) -> Path:
    folders = tournaments(workspace)
    if not folders:
        raise UsageError(
            f"there is no tournament in {RESULTS_FOLDER}/ yet; play one with `arena run`, "
            "or name a tournament's folder or a file of games"
        )
    return max(folders, key=_started)


def _started(folder: Path) -> tuple[float, float]:
    """A damaged manifest still takes its place in the order, so that it gets reported."""
    path = folder / MANIFEST_FILE
    written = path.stat().st_mtime
    try:
        return datetime.fromisoformat(json.loads(path.read_bytes())["created"]).timestamp(), written
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return written, written
