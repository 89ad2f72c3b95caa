"""Functions, classes and objects as bots: which of them can play, and what they are called."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, TypeGuard

from arena.players.entry.names import BUILTIN_BOTS, MAX_NAME, with_options
from mill_common.errors import UsageError
from mill_common.words import composed, escape_controls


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
    name = re.sub(r"[:@/\\]", "_", escape_controls(composed(name))).strip("<> ").lstrip("-.")
    name = name[:MAX_NAME].strip() or "bot"
    options = {
        key: str(value)
        for key, value in (bot.keywords if isinstance(bot, partial) else {}).items()
        if _SHOWN_VALUE.fullmatch(str(value))
    }
    return with_options(f"{name}()" if name.lower() in BUILTIN_BOTS else name, options), options
