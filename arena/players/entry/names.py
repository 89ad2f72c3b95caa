"""How a bot is named: `NAME`, `NAME@TOURNAMENT` or a path, with `:key=value,...` after it."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from arena.players.revisions import REVISIONS
from mill_common.errors import UsageError
from mill_common.words import composed, escape_controls, shorten

BUILTIN_BOTS = tuple(REVISIONS)
MAX_NAME = 64
MAX_OPTIONS_TEXT = 160
_RESERVED_SIGNS = re.compile(r"[:@/\\]")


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
        name = (path if path.is_dir() else path.parent).resolve().name
    else:
        name = path.stem
    return (
        _RESERVED_SIGNS.sub("_", escape_controls(composed(name)))[:MAX_NAME].strip().lstrip("-.")
        or "bot"
    )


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
