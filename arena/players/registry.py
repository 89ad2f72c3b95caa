"""`arena.toml`: the bots that are registered in a workspace; and a program's own `bot.toml`."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from arena import system
from arena.players.gathering import ENTRY
from arena.players.names import BUILTIN_BOTS, check_name, read_options
from arena.players.starters import DESCRIPTION
from arena.records.tournament import as_on_disk
from mill_common.decoding import read_text
from mill_common.errors import ArenaError, InputError, UsageError
from mill_common.files import exists, locked, write_atomically
from mill_common.toml import forgiving_toml_text, read_toml, with_plain_spaces
from mill_common.words import composed, did_you_mean, shorten

REGISTRY_FILE = "arena.toml"
PROTOCOLS = ("line", "uci")
FORMAT = 1
_MAX_BYTES = 1 << 20
_UNREADABLE = (TOMLKitError, UsageError, RecursionError)
_TOP_KEYS = ("format", "bots")
_KEYS = ("path", "include", "command", "build", "protocol", "options")
_DESCRIPTION_KEYS = ("command", "build", "protocol")
_SHELL_WORDS = ("&&", "||", "|", ";", ">", ">>")


@dataclass(frozen=True, kw_only=True)
class Registration:
    """Where a bot is. Paths are absolute, or relative to the workspace."""

    name: str
    path: str = ""
    include: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    protocol: str = "line"
    options: Mapping[str, str] = field(default_factory=dict)


def split_command(text: str) -> tuple[str, ...]:
    """A command's words. Quotes group them as in a shell, but no shell ever sees them."""
    try:
        words = tuple(system.split_command(text))
    except ValueError as error:
        raise UsageError(f'cannot read the command "{shorten(text)}": {error}') from None
    if not words or "\0" in text:
        raise UsageError(f'"{shorten(text)}" names no program')
    return words


def split_build(text: str | None) -> tuple[str, ...]:
    """The words of a build, or none."""
    words = split_command(text) if text and text.strip() else ()
    if shell := next((word for word in words if word in _SHELL_WORDS), ""):
        raise UsageError(
            f'no shell sees the build, so "{shell}" means nothing in it; '
            "put its steps into a Makefile, or use sh -c"
        )
    return words


def described(bot: Registration, folder: Path) -> Registration | None:
    """The bot as the `bot.toml` in its folder has it. With other keys it is a script's own.

    A stranger may have written it, so it can name no program but an installed one or its own.
    """
    if not (path := folder / DESCRIPTION).is_file():
        return None
    try:
        data = with_plain_spaces(read_toml(path, _MAX_BYTES, _DESCRIPTION_KEYS))
        keys = set(map(str.lower, data))
        if (folder / ENTRY).exists() and not ("command" in keys and keys <= {*_DESCRIPTION_KEYS}):
            return None
        data = _with_keys(data, _DESCRIPTION_KEYS, "it")
        if "command" not in data:
            raise UsageError('it needs a "command", as in: command = "node bot.js"')
        found = _with_program(bot, data, "it")
        for word in (*found.command[:1], *found.build[:1]):
            if PureWindowsPath(word).anchor or os.pardir in PureWindowsPath(word).parts:
                raise UsageError(f'"{shorten(word)}" lies outside the bot\'s folder')
    except ArenaError as error:
        if isinstance(error, InputError) and (folder / ENTRY).exists():
            return None
        raise UsageError(f"{DESCRIPTION}: {str(error).removeprefix(f'{path}: ')}") from None
    return found


def stored_path(path: str, workspace: Path) -> str:
    """A path within the workspace is kept relative, so that a workspace can be moved."""
    whole, home = (Path(os.path.normpath(one.absolute())) for one in (workspace / path, workspace))
    return whole.relative_to(home).as_posix() if whole.is_relative_to(home) else path


class Registry(Mapping[str, Registration]):
    """The bots by name. A path is matched to the disk only when its bot is asked for."""

    def __init__(self, written: Mapping[str, Registration], workspace: Path) -> None:
        self._written = written
        self._workspace = workspace

    def __getitem__(self, name: str) -> Registration:
        bot = self._written[name]
        path, *include = (_typed_path(text, self._workspace) for text in (bot.path, *bot.include))
        return replace(bot, path=path, include=tuple(include))

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __len__(self) -> int:
        return len(self._written)


def read_registry(workspace: Path) -> Registry:
    """Cheap to call for every name: the file is parsed again only when its text has changed."""
    with _naming_the_file(workspace):
        return Registry(_bots_in(_text(workspace)), workspace)


def register(workspace: Path, *bots: Registration, replace: bool) -> None:
    with _editing(workspace) as (document, known):
        if not document:
            document["format"] = FORMAT
        key = _bots_key(document)
        if key not in document:
            document[key] = tomlkit.table(is_super_table=True)
        tables = document[key]
        written = {composed(name): name for name in tables}
        for bot in bots:
            check_free(bot.name, known, replace)
            known[bot.name] = bot
            tables[written.get(bot.name, bot.name)] = _table(bot)


def unregister(workspace: Path, name: str) -> None:
    name = composed(name)
    with _editing(workspace) as (document, known):
        if name not in known:
            raise UsageError(f'no registered bot named "{name}"{did_you_mean(name, known)}')
        tables = document[_bots_key(document)]
        del tables[_as_written(name, tables)], known[name]


def check_storable(bot: Registration) -> None:
    """Refuses what TOML cannot hold: a path in a legacy encoding, as some archives leave them."""
    for text in (bot.path, *bot.include, *bot.command, *bot.build):
        try:
            text.encode()
        except UnicodeEncodeError:
            raise UsageError(f'"{text}" is not spelled in UTF-8; rename it') from None


def _table(bot: Registration) -> dict[str, object]:
    values = {
        "path": bot.path,
        "include": list(bot.include),
        "command": shlex.join(bot.command),
        "build": shlex.join(bot.build),
        "protocol": bot.protocol if bot.command else "",
        "options": dict(bot.options),
    }
    return {key: value for key, value in values.items() if value}


def check_free(name: str, known: Mapping[str, Registration], replace: bool) -> None:
    if name.lower() in BUILTIN_BOTS:
        raise UsageError(f'the name "{name}" is reserved for a built-in bot; use --name')
    check_name(name)
    if name in known and not replace:
        owner = known[name].path or shlex.join(known[name].command)
        raise UsageError(f'the name "{name}" is taken by {owner}; use --name, or --replace')


@contextmanager
def _editing(workspace: Path) -> Iterator[tuple[Any, dict[str, Registration]]]:
    """Keeps the user's comments and layout, and loses no change made at the same moment.

    The caller changes both the document and the bots, so that one can be checked by the other.
    """
    with locked(workspace / REGISTRY_FILE):
        with _naming_the_file(workspace):
            document, known = _parse(forgiving_toml_text(_text(workspace), _TOP_KEYS))
        yield document, known
        if not _holds(tomlkit.dumps(document), known):
            # tomlkit can put a new table above dotted keys, which then belong to that table.
            del document[_bots_key(document)]
            document["bots"] = {name: _table(bot) for name, bot in known.items()}
        write_atomically(workspace / REGISTRY_FILE, tomlkit.dumps(document).encode())


def _holds(text: str, bots: Mapping[str, Registration]) -> bool:
    try:
        return _bots_in(text) == bots
    except _UNREADABLE:
        return False


@contextmanager
def _naming_the_file(workspace: Path) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise ArenaError(f"{workspace / REGISTRY_FILE}: {error}") from None


def _text(workspace: Path) -> str:
    path = workspace / REGISTRY_FILE
    return read_text(path, _MAX_BYTES) if path.exists() else ""


@lru_cache(maxsize=1)
def _bots_in(text: str) -> Mapping[str, Registration]:
    return _parse(forgiving_toml_text(text, _TOP_KEYS))[1]


def _parse(text: str) -> tuple[Any, dict[str, Registration]]:
    document = tomlkit.parse(text)
    data = _with_keys(document.unwrap(), _TOP_KEYS, "the file")
    version = str(data.get("format", FORMAT)).strip()
    if not re.fullmatch("[0-9]{1,9}", version):
        raise UsageError('"format" must be a whole number')
    if int(version) > FORMAT:
        raise UsageError(f"it has format {version}; upgrade mill-arena to read it")
    bots = data.get("bots", {})
    if not isinstance(bots, dict):
        raise UsageError('"bots" must be a table, as in [bots.mybot]')
    known: dict[str, Registration] = {}
    for written, table in bots.items():
        name = composed(written)
        if name in known:
            raise UsageError(f'the bot "{name}" is there twice')
        known[name] = _registration(name, table)
    return document, known


def _as_written(name: str, tables: Mapping[str, Any]) -> str:
    return next((key for key in tables if composed(key) == name), name)


def _bots_key(document: Mapping[str, Any]) -> str:
    return next((key for key in document if key.strip().lower() == "bots"), "bots")


def _with_keys(table: object, keys: tuple[str, ...], place: str) -> dict[str, Any]:
    """The table with its keys in lower case, if they are all known."""
    if not isinstance(table, dict):
        raise UsageError(f"{place} must be a table")
    folded = {key.strip().lower(): value for key, value in table.items()}
    for key in folded:
        if key not in keys:
            raise UsageError(f'{place} has the unknown key "{key}"{did_you_mean(key, keys)}')
    if len(folded) < len(table):
        raise UsageError(f"{place} has a key twice")
    return folded


def _typed_path(text: str, workspace: Path) -> str:
    """Forgives stray spaces, Windows' separators and a Mac's accents, if no file is named so."""
    if exists(workspace / text):
        return text
    return as_on_disk(text.strip().replace("\\", "/"), workspace)


def _registration(name: str, table: object) -> Registration:
    check_name(name)
    place = f"[bots.{name}]"
    data = _with_keys(table, _KEYS, place)
    include = data.pop("include", [])
    include = include if isinstance(include, list) else [include]
    options = data.pop("options", {})
    _check_texts([("path", data.get("path", "")), *(("include", item) for item in include)], place)
    if not isinstance(options, dict):
        raise UsageError(f'"options" in {place} must be a table')
    if not data.get("path", "").strip() and "command" not in data:
        raise UsageError(f'{place} needs a "path" or a "command"')
    bot = Registration(
        name=name,
        path=data.pop("path", ""),
        include=tuple(include),
        options=read_options(
            f"{key}={str(value).lower() if isinstance(value, bool) else value}"
            for key, value in options.items()
        ),
    )
    return _with_program(bot, data, place)


def _with_program(bot: Registration, data: Mapping[str, Any], place: str) -> Registration:
    _check_texts(data.items(), place)
    protocol = data.get("protocol", "line").strip().lower()
    if protocol not in PROTOCOLS:
        raise UsageError(f'"protocol" in {place} must be {" or ".join(PROTOCOLS)}')
    if "build" in data and "command" not in data:
        raise UsageError(f'{place} has a "build", and needs the "command" that runs its result')
    command = split_command(data["command"]) if "command" in data else ()
    return replace(bot, command=command, build=split_build(data.get("build")), protocol=protocol)


def _check_texts(items: Iterable[tuple[str, object]], place: str) -> None:
    for key, value in items:
        if not isinstance(value, str) or "\0" in value:
            raise UsageError(f'"{key}" in {place} must be text in quotes')
