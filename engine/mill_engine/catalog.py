"""Finds a variant by its name, its alias or its file, and applies overrides."""

import os
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import did_you_mean, fold, shorten
from mill_engine.errors import VariantError
from mill_engine.variant import Variant
from mill_engine.variant_keys import KEYS, SWITCHES, spell_key

CORE_VARIANTS = ("mlynek", "mlynek-diagonal", "nine-mens-morris")
# No file may take one of these names for other rules. Users' files had the later names first.
_RESERVED = (
    *CORE_VARIANTS,
    "three-mens-morris",
    "achi",
    "six-mens-morris",
    "twelve-mens-morris",
    "lasker-morris",
)
BUILTIN_VARIANTS = (
    *_RESERVED,
    "morabaraba",
    "one-time-mill",
    "cham-gonu",
    "cheng-san-qi",
    "mu-torere",
    "pong-hau-ki",
    "umul-gonu",
    "pat-gonu",
)
_MAX_FILE_BYTES = 64 * 1024
_FOLDER = Path(__file__).with_name("variants")


def get_variant(spec: "str | os.PathLike[str] | Variant") -> Variant:
    """The variant for `NAME` or `FILE.toml`, either with `:key=value,...` after it.

    Names are read without regard to case, accents or punctuation.
    """
    if isinstance(spec, Variant):
        return spec
    if not isinstance(spec, str | os.PathLike):
        raise WrongTypeError.of("a variant is a name, a path or a Variant", spec)
    text = os.fsdecode(spec).strip()
    drive, rest = os.path.splitdrive(text)
    base, colon, overrides = rest.rpartition(":")
    base = drive + base
    if not colon or text.lower().endswith(".toml"):
        base, overrides = text, ""
    if base.lower().endswith(".toml") or os.sep in base or "/" in base:
        return _overridden(_from_file(Path(base)), overrides)
    return _named(base, overrides)


def is_built_in(variant: Variant) -> bool:
    """Whether its name alone, with any overrides, gives this variant."""
    base, _, overrides = variant.name.partition(":")
    try:
        return base in BUILTIN_VARIANTS and _named(base, overrides) == variant
    except VariantError:
        return False


def has_open_name(variant: Variant) -> bool:
    """Whether its name is a built-in variant's that a user's file may have for other rules."""
    return _names().get(fold(variant.name.partition(":")[0])) not in (None, *_RESERVED)


@cache
def _builtin_data(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _builtin(name: str) -> Variant:
    return Variant.from_dict(_builtin_data(name))


@cache
def _names() -> dict[str, str]:
    """Every folded name, title and alias, with the name that it stands for."""
    return {
        fold(alias): name
        for name in BUILTIN_VARIANTS
        for alias in (name, _builtin_data(name)["title"], *_builtin_data(name)["aliases"])
    }


@lru_cache(maxsize=256)
def _named(written: str, overrides: str) -> Variant:
    name = written if written in BUILTIN_VARIANTS else _names().get(fold(written))
    if name is None:
        hint = did_you_mean(written.lower(), BUILTIN_VARIANTS)
        raise VariantError(
            f'no variant named "{shorten(written)}"'
            + (hint or f"; use one of {', '.join(BUILTIN_VARIANTS)}, or the path of a .toml file")
        )
    return _overridden(_builtin(name), overrides)


def _from_file(path: Path) -> Variant:
    from mill_common.toml import read_toml

    try:
        data = read_toml(path, _MAX_FILE_BYTES, KEYS)
        if "name" not in map(spell_key, data):
            data["name"] = path.stem
        variant = Variant.from_dict(data)
    except OSError as error:
        raise VariantError(f"{path}: {error.strerror}") from None
    except ValueError as error:  # the engine's own, or a path that no file can have
        raise VariantError(f"{path}: {error}") from None
    if ":" in variant.name:
        raise VariantError(f'{path}: "name" cannot hold a colon')
    taken = _names().get(fold(variant.name))
    if taken not in _RESERVED:
        return variant
    if _builtin(taken) != variant:
        raise VariantError(
            f'{path}: "name" is taken by the built-in {taken}, whose rules differ; choose another'
        )
    return _builtin(taken)


def _overridden(base: Variant, overrides: str) -> Variant:
    """The variant with switches changed. Its name lists, sorted, those that differ."""
    if not overrides.strip():
        return base
    changes: dict[str, str] = {}
    try:
        for item in overrides.split(","):
            written, equals, value = item.partition("=")
            key = spell_key(written)
            if key not in SWITCHES:
                hint = did_you_mean(key, SWITCHES) or f"; the switches are {', '.join(SWITCHES)}"
                raise VariantError(f'no switch named "{shorten(written)}"{hint}')
            if not equals or key in changes:
                raise VariantError(f'"{key}" needs one value, as in {key}=VALUE')
            changes[key] = value
        if "quiet_limit" in changes and "endgame_quiet_limit" not in changes:
            plain = Variant.from_dict(base.to_dict() | changes | {"endgame_quiet_limit": 0})
            if 0 < plain.quiet_limit <= base.endgame_quiet_limit:
                changes["endgame_quiet_limit"] = "0"  # it would have no effect
        changed = Variant.from_dict(base.to_dict() | changes)
    except VariantError as error:
        raise VariantError(f"{base.name}:{shorten(overrides)}: {error}") from None
    suffix = ",".join(
        f"{key}={str(getattr(changed, key)).lower()}"
        for key in sorted(changes)
        if getattr(changed, key) != getattr(base, key)
    )
    if not suffix:
        return base
    return replace(changed, name=f"{base.name}:{suffix}", title=f"{base.title} ({suffix})")
