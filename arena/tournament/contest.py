"""A contest's file: the rules that a teacher hands out, and that students check against."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mill_common import checks
from mill_common.errors import ArenaError, UsageError
from mill_common.toml import read_toml, with_plain_spaces
from mill_common.words import did_you_mean, shorten

_MAX_BYTES = 1 << 16
_LIMITS = ("move_time", "clock", "start_time", "memory")  # as the flags of those names
_KEYS = ("variants", *_LIMITS, "forbidden", "command", "build")
_MODULE = re.compile(r"\w+(\.\w+)*")


@dataclass(frozen=True)
class Contest:
    variants: list[str] = field(default_factory=list)
    limits: dict[str, Any] = field(default_factory=dict)
    forbidden: tuple[str, ...] = ()
    command: str | None = None  # for the submissions that name none
    build: str | None = None


def read_contest(path: Path) -> Contest:
    """A variant's file is looked for beside it."""
    if not path.is_file():
        raise UsageError(f"--contest {path}: no such file")
    try:
        data: dict[str, Any] = {}
        for typed, value in read_toml(path, _MAX_BYTES, (*_KEYS, "variant")).items():
            key = re.sub(r"[ -]", "_", typed.strip().lower())
            key = "variants" if key == "variant" else key
            if key in data:
                raise UsageError(f'"{key}" is given twice')
            if key not in _KEYS:
                hint = did_you_mean(key, _KEYS) or f"; the keys are {', '.join(_KEYS)}"
                raise UsageError(f'no key named "{shorten(typed)}"{hint}')
            data[key] = value
        if not data:
            raise UsageError("it has no rules")
        return _contest(with_plain_spaces(data), path.parent.absolute())
    except ArenaError as error:
        raise UsageError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None


def _contest(data: dict[str, Any], home: Path) -> Contest:
    listed = checks.texts('"forbidden"', data.get("forbidden"))
    forbidden = tuple(name for text in listed for name in re.split(r"[,\s]+", text) if name)
    for name in forbidden:
        if not _MODULE.fullmatch(name):
            raise UsageError(f'"forbidden" takes names such as numpy or arena.search, not "{name}"')
    variants = [
        str(home / name.strip()) if ".toml" in name.lower() else name
        for name in checks.texts('"variants"', data.get("variants"))
    ]
    command, build = (
        checks.text(f'"{key}"', data.get(key, "")).strip() or None for key in ("command", "build")
    )
    if build and not command:
        raise UsageError('it has a "build", and needs the "command" that runs its result')
    limits = {key: data[key] for key in _LIMITS if key in data}
    return Contest(variants, limits, forbidden, command, build)
