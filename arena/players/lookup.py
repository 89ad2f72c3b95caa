"""Finds the bot that a user names, as it is now or as it was in a tournament or a commit."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from arena.players.entrants import Entrant, builtin, from_object, from_registration, from_snapshot
from arena.players.git import Commit, Repository
from arena.players.inspection import borrowed_modules
from arena.players.names import (
    BUILTIN_BOTS,
    BotObject,
    default_name,
    split_options,
    split_spec,
    with_options,
)
from arena.players.registry import REGISTRY_FILE, Registration, read_registry
from arena.records.manifest import SHORT_HASH, Player
from arena.records.names import GIT, PlayerNames, spelled_as, split_version
from arena.records.tournament import (
    RESULTS_FOLDER,
    Tournament,
    find_tournament,
    named_folder,
    tournaments_of,
)
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists
from mill_common.words import composed, did_you_mean, shorten, some_of

_HASH = re.compile(f"[0-9a-f]{{{SHORT_HASH},}}", re.IGNORECASE)


def resolve(spec: str | BotObject, workspace: Path) -> Entrant:
    """A bot's name or path, with any options. After an `@` comes a tournament, a hash or git:REV.

    A function, a class or an object is saved as it is now.
    """
    if not isinstance(spec, str):
        return from_object(spec, workspace)
    if ":" in spec and exists(workspace / spec):
        return from_registration(_at_path(spec, workspace), workspace)
    head, _, tournament = spec.rpartition("@")
    if ":" in head and tournament and exists(named_folder(tournament, workspace)):
        return _from_tournament(head, {}, tournament, workspace)
    name, source = split_version(spec)
    if source.startswith(GIT):
        return _from_git(*split_options(name), source, workspace)
    if ":" in head and (played := _from_records(*split_options(name), source, workspace)):
        return played
    base, options = split_options(spec)
    if (bot := find_bot(base, workspace)) is None and "@" in base.strip("@"):
        return _earlier_version(base, options, workspace)
    if bot is None:
        if base.lower() in BUILTIN_BOTS:
            return builtin(base.lower()).with_options(options)
        raise _unknown(base, workspace)
    try:
        return from_registration(bot, workspace, options).with_options(options)
    except UsageError as error:
        if bot != read_registry(workspace).get(bot.name):
            raise
        raise UsageError(f'the bot "{base}" of {REGISTRY_FILE}: {error}') from None


def find_bot(name: str, workspace: Path) -> Registration | None:
    """Where a user's bot is: by its registered name, its path, or the name that it played under."""
    known = read_registry(workspace)
    is_path = bool(name) and exists(workspace / name)
    if composed(name) in known or (name and not is_path and spelled_as(name, known)):
        return known[spelled_as(name, known)]
    if name.lower() in BUILTIN_BOTS:
        return None
    if is_path:
        return _at_path(name, workspace)
    for tournament in () if "@" in name else reversed(tournaments_of(name, workspace)):
        for player in tournament.manifest.players:
            path = split_spec(player.spec)[0]
            is_meant = spelled_as(name, [player.base_name]) and not player.origin
            if is_meant and path and exists(workspace / path):
                return _at_path(path, workspace)
    return None


def _unknown(name: str, workspace: Path) -> UsageError:
    if name.endswith(".py") or Path(name).name != name:
        return UsageError(f"{shorten(name)}: no such file or folder")
    hint = did_you_mean(name, [*read_registry(workspace), *BUILTIN_BOTS])
    if exists(workspace / f"{name}.py"):
        hint = f"; name the file, {name}.py, or register it with `arena bot add`"
    elif played := tournaments_of(name, workspace):
        last = played[-1].folder.name
        hint = f" is registered; {name}@{last} is the code that played under that name"
    return UsageError(
        f'no bot named "{shorten(name)}"{hint or "; `arena bot list` shows the bots"}'
    )


def _at_path(path: str, workspace: Path) -> Registration:
    name = default_name(workspace / path)
    return Registration(name=f"{name}.py" if name.lower() in BUILTIN_BOTS else name, path=path)


def _earlier_version(typed: str, options: Mapping[str, str], workspace: Path) -> Entrant:
    """Of `NAME@SOURCE`. A tournament of that name comes before a hash that reads the same."""
    name, _, source = typed.rpartition("@")
    if typed.endswith(".py"):
        raise _unknown(typed, workspace)
    if not (exists(named_folder(source, workspace)) or exists(workspace / source)):
        if played := _from_records(name, options, source, workspace):
            return played
        if _HASH.fullmatch(source):
            raise UsageError(
                f'no tournament, and no version of {name}, is called "{shorten(source)}"; `arena '
                f"bot history` lists the versions, and a commit is {name}@{GIT}{shorten(source)}"
            )
    return _from_tournament(name, options, source, workspace)


def _from_tournament(
    name: str, options: Mapping[str, str], source: str, workspace: Path
) -> Entrant:
    """The player that had these options there, or else the one of that name with them added."""
    tournament = find_tournament(source, workspace)
    whole = with_options(name, options)
    found = tournament.played_as(whole if tournament.names.called(whole) else name)
    return as_stored(tournament, found, tournament.folder.name).with_options(options)


def _from_records(
    name: str, options: Mapping[str, str], source: str, workspace: Path
) -> Entrant | None:
    """The version that a table called so, from any tournament that keeps it or from its files."""
    if (bot := find_bot(name, workspace)) and exists(workspace / name):
        name = bot.name
    homes: dict[str, Tournament] = {}
    players: dict[str, Player] = {}
    for tournament in tournaments_of(name, workspace):
        for player in tournament.manifest.players:
            if player.versioned_name not in players or player.origin == source:
                homes[player.versioned_name], players[player.versioned_name] = tournament, player
    names = PlayerNames(players, set(), f"{RESULTS_FOLDER}/")
    for typed in (f"{with_options(name, options)}@{source}", f"{name}@{source}"):
        if names.called(typed):
            found = names.find(typed)
            return as_stored(homes[found], players[found], source).with_options(options)
    if _HASH.fullmatch(source):
        with suppress(ArenaError, OSError):
            present = resolve(with_options(name, options), workspace)
            if present.player.version.startswith(source.lower()):
                return present
    return None


def as_stored(tournament: Tournament, player: Player, origin: str) -> Entrant:
    entrant = from_snapshot(tournament.folder, player)
    if entrant.player.version != player.version:
        raise UsageError(
            f"{player.name}@{origin} is another revision of the built-in bot than this one"
        )
    entrant = entrant.with_player(origin=origin, taken=tournament.manifest.since(player)[0])
    if borrowed := [str(path) for path in borrowed_modules(entrant.bundle, player.entry)]:
        text = f"imports {some_of(borrowed)} as it is now, since no snapshot holds that"
        return replace(entrant, warnings=(f"{entrant.player.full_name} {text}",))
    return entrant


def _from_git(name: str, options: Mapping[str, str], source: str, workspace: Path) -> Entrant:
    """The bot as it was committed. That commit's `arena.toml`, if it has the bot, says where."""
    if name.lower() in BUILTIN_BOTS:
        raise UsageError(f"{name} is a built-in bot, so Git does not hold it")
    now = find_bot(name, workspace)
    if now is None and not name.endswith(".py"):
        raise _unknown(name, workspace)
    now = now or _at_path(name, workspace)
    try:
        repository = Repository(workspace / now.path)
        commit = repository.commit(source.removeprefix(GIT))
        entrant = _exported(now, options, repository, commit, workspace)
    except ArenaError as error:
        raise UsageError(f"{name}@{source}: {error}") from None
    warnings: tuple[str, ...] = ()
    with suppress(ArenaError, OSError):
        newer = from_registration(now, workspace, options).bundle.files.keys()
        data = sorted(one for one in newer - entrant.bundle.files.keys() if one[-3:] != ".py")
        if data and entrant.player.kind == "script":
            warnings = (f"{name}@{source} plays without {some_of(data)}, which that commit lacks",)
    # Of a commit that the checkout lacks, nothing tells whether it is the older.
    taken = min(commit.date, datetime.now(UTC).isoformat()) * repository.has_reached(commit)
    entrant = entrant.with_player(origin=source, commit=commit.id, taken=taken)
    return replace(entrant, warnings=warnings).with_options(options)


def _exported(
    bot: Registration,
    options: Mapping[str, str],
    repository: Repository,
    commit: Commit,
    workspace: Path,
) -> Entrant:
    root, workspace = repository.root, workspace.resolve()
    tree = repository.export(commit, [workspace / RESULTS_FOLDER, workspace / "reports"])

    def then(path: str | Path) -> Path:
        """Where that is in the commit. A link is followed only if it leads into the repository."""
        whole = Path(os.path.normpath(workspace / path))
        whole = whole if whole.is_relative_to(root) else whole.resolve()
        return tree / whole.relative_to(root) if whole.is_relative_to(root) else whole

    def word_then(word: str, home: Path) -> str:
        """Of a command. A virtual environment is no part of the bot."""
        present = home / word
        if not os.path.isfile(present):  # noqa: PTH113, as a word may be too long for a path
            return word
        if (present.parent.parent / "pyvenv.cfg").exists():
            return str(present)
        if not then(present).exists():
            raise UsageError(f"{word}: no such file or folder")
        return str(then(present)) if Path(word).is_absolute() else word

    try:
        if bot == read_registry(workspace).get(bot.name):
            bot = read_registry(then("")).get(bot.name, bot)
        home = (workspace / bot.path).parent if then(bot.path).is_file() else workspace / bot.path
        bot = replace(
            bot,
            path=bot.path and str(then(bot.path)),
            include=tuple(str(path) for path in map(then, bot.include) if path.exists()),
            command=tuple(word if bot.build else word_then(word, home) for word in bot.command),
        )
        entrant = from_registration(bot, then(""), options)
        for module in borrowed_modules(entrant.bundle, entrant.player.entry):
            if _scripts_in(module) != _scripts_in(then(module)):
                raise UsageError(
                    f"it imports {module}, which has changed since, but lies outside the bot's "
                    "folder and so would play as it is now; move it beside the script"
                )
    except ArenaError as error:
        message = str(error).replace(f"{tree}{os.sep}", "")
        raise UsageError(f"at commit {commit.id[:SHORT_HASH]}, {message}") from None
    return entrant


def _scripts_in(module: Path) -> list[bytes]:
    return [path.read_bytes() for path in (module, *sorted(module.rglob("*.py"))) if path.is_file()]
