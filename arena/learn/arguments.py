"""Checks of the arguments that the learning tools share."""

import secrets
from numbers import Integral
from pathlib import Path
from typing import TypeGuard

from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.variant import Variant

VariantLike = str | Path | Variant


def is_whole(value: object) -> TypeGuard[int]:
    """NumPy's integers are, and True is not."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def whole(name: str, value: object, low: int, high: int) -> int:
    if not is_whole(value) or not low <= value <= high:
        shown = shorten(str(value) if is_whole(value) else repr(value))
        raise UsageError(f"{name} must be a whole number from {low:,} to {high:,}, not {shown}")
    return int(value)


def read_seed(seed: object) -> int:
    """The seed, or a new one for None."""
    return secrets.randbelow(10**9) if seed is None else whole("seed", seed, 0, 2**64 - 1)
