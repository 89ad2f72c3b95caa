"""How a bot is named: `NAME`, `NAME@TOURNAMENT` or a path, with `:key=value,...` after it.

Functions, classes and objects are named after themselves, and built-in bots have revisions.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeGuard

from mill_common.errors import UsageError
from mill_common.words import composed, escape_controls, shorten

MAX_NAME = 64
MAX_OPTIONS_TEXT = 160
_RESERVED_SIGNS = re.compile(r"[:@/\\]")
# A built-in bot's version stands for how it plays, whatever files its code lies in. Raise its
# revision whenever the same options and seed would give other moves: its games are then rated
# apart from the earlier ones. `tests/engine/test_revisions.py` pins each revision's moves.
REVISIONS = {"random": 1, "greedy": 1, "mcts": 1, "alphabeta": 1, "perfect": 1}
BUILTIN_BOTS = tuple(REVISIONS)

# Stored tournaments hold these for revision 1.
_FIRST_VERSIONS = {
    "random": "883a2fde976bf6be88bc762ea8444272183e3edb9b22ba0b71a55540734bbdf8",
    "greedy": "52f956d921963179d5e1a145979448146a869b71429f47a38fc006d00ca8693a",
    "mcts": "3c1e9807c5a8d8d561820eecb963457e0e81368378ad12f130c2a688a648f011",
    "alphabeta": "1678db32246033c740b4a476ccb10c70a86d4b902ca1d98d7d1c741c7917030e",
    "perfect": "592a2154931e13ce483db5a07751938690480bd2ce634cad1b9d6e4778d7ddfb",
}


def split_spec(spec: str) -> tuple[str, str]:
    """The bot and the text of its options. The colon of a drive, as in `C:/bots`, is kept."""
    drive, rest = os.path.splitdrive(spec)
    if not rest.startswith(("/", "\\")):
        drive, rest = "", spec
    base, _, text = rest.partition(":")
    return drive + base, text


def split_options(spec: str) -> tuple[str, dict[str, str]]:
    """`mcts:playouts=50` as `mcts` and its options."""
    base, text = split_spec(spec)
    if len(text) > MAX_OPTIONS_TEXT:
        raise UsageError(f"{shorten(spec)}: options take at most {MAX_OPTIONS_TEXT} characters")
    try:
        return base.strip(), read_options(text.split(",") if text.strip() else [])
    except UsageError as error:
        raise UsageError(f"{shorten(spec)}: {error}") from None


def read_options(items: Iterable[str]) -> dict[str, str]:
    """Options from items of the form `key=value`."""
    options: dict[str, str] = {}
    for item in items:
        key, equals, value = (part.strip() for part in item.partition("="))
        if not key or not equals or escape_controls(item) != item:
            raise UsageError(f'an option looks like key=value, not "{shorten(item)}"')
        if key in options:
            raise UsageError(f'the option "{key}" is given twice')
        options[key] = value
    return options


def with_options(name: str, options: Mapping[str, str]) -> str:
    """A player's name: the bot's, with its sorted options."""
    text = ",".join(f"{key}={options[key]}" for key in sorted(options))
    return f"{name}:{text}" if text else name


def default_name(path: Path) -> str:
    """The file's stem, or the folder's name for a folder or a `bot.py`."""
    path = path.absolute()
    if path.is_dir() or path.name == "bot.py":
        return as_name((path if path.is_dir() else path.parent).resolve().name)
    return as_name(path.stem)


def as_name(text: str) -> str:
    """Any text as a name that a bot can have."""
    plain = _RESERVED_SIGNS.sub("_", escape_controls(composed(text)))
    return plain.strip().lstrip("-.")[:MAX_NAME].strip() or "bot"


def check_name(name: str) -> None:
    """Refuses a name that a user's bot cannot have."""
    if name.lower() in BUILTIN_BOTS:
        raise UsageError(f'the name "{name}" is reserved for a built-in bot; choose another')
    if (
        not 0 < len(name) <= MAX_NAME
        or _RESERVED_SIGNS.search(name)
        or name != escape_controls(name).strip()
        or name.startswith(("-", "."))
    ):
        raise UsageError(
            f'"{shorten(name)}" cannot name a bot: a name has 1 to {MAX_NAME} characters, '
            "no / \\ : or @, and starts with neither - nor ."
        )


def file_name(name: str) -> str:
    """A name reduced to what is safe in a file's name. Different names may come out alike."""
    return re.sub(r"[^\w=,@.+-]", "_", name).lstrip("-.")[:48] or "bot"


class Chooser(Protocol):
    @property
    def choose_move(self) -> Callable[..., Any]: ...


BotObject = Callable[..., Any] | Chooser
AnyBot = str | os.PathLike[str] | BotObject

_SHOWN_VALUE = re.compile(r"[\w.+-]{1,24}")


def is_object(bot: object) -> TypeGuard[BotObject]:
    """Whether this is a bot itself, and not the name of one."""
    return callable(bot) or callable(getattr(bot, "choose_move", None))


def describe(bot: BotObject) -> tuple[str, dict[str, str]]:
    """Its name and its options, which are the short keywords of a `functools.partial`."""
    inner = bot.func if isinstance(bot, partial) else bot
    given = [getattr(one, key, None) for one in (bot, inner) for key in ("name", "__name__")]
    name = next((text for text in given if isinstance(text, str)), type(inner).__name__)
    if isinstance(inner, type) and not callable(getattr(inner, "choose_move", None)):
        raise UsageError(f"the class {name} cannot play: it has no method choose_move(position)")
    name = as_name(name.strip("<> "))
    options = {
        key: str(value)
        for key, value in (bot.keywords if isinstance(bot, partial) else {}).items()
        if _SHOWN_VALUE.fullmatch(str(value))
    }
    return with_options(f"{name}()" if name.lower() in BUILTIN_BOTS else name, options), options


def builtin_version(name: str) -> str:
    revision = REVISIONS[name]
    if revision == 1 and name in _FIRST_VERSIONS:
        return _FIRST_VERSIONS[name]
    return hashlib.sha256(f"{name} revision {revision}".encode()).hexdigest()
