"""Checks of the flags and keywords that users give. `what` names one in an error."""

import os
from collections.abc import Collection, Hashable, Iterable
from numbers import Integral, Real
from typing import Any, TypeGuard, TypeVar

from mill_common.errors import InputError, UsageError, WrongTypeError
from mill_common.words import did_you_mean, shorten

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Texts = PathLike | Iterable[PathLike]

MAX_SEED = 2**64 - 1
MAX_WORKERS = 1024


def is_whole(value: object) -> TypeGuard[int]:
    """NumPy's integers are, and True is not."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and not isinstance(value, bool)


def whole(what: str, value: object, low: float, high: float) -> int:
    """A whole number in the range as Python's own, though it come out of an array."""
    if is_whole(value) and low <= value <= high:
        return int(value)
    span = f"from {low:,} to {high:,}" if high < float("inf") else f"of at least {low:,}"
    error = InputError if is_whole(value) else WrongTypeError
    raise error(f"{what} must be a whole number {span}, not {shown(value)}")


def number(what: str, value: object, low: float, high: float, unit: str = "") -> float:
    if is_number(value) and low <= value <= high:
        return float(value)
    error = InputError if is_number(value) else WrongTypeError
    raise error(f"{what} must be from {low:,} to {high:,}{unit and ' '}{unit}, not {shown(value)}")


def seed(what: str, value: object) -> int:
    """The seed, or for None a new one."""
    return (
        int.from_bytes(os.urandom(8)) % 10**9 if value is None else whole(what, value, 0, MAX_SEED)
    )


def switch(what: str, value: object) -> bool:
    if not isinstance(value, Hashable) or value not in (True, False):
        raise WrongTypeError(f"{what} must be True or False, not {shown(value)}")
    return bool(value)


def text(what: str, value: object) -> str:
    """A string or a path as a string."""
    found = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(found, str) or "\0" in found:
        raise WrongTypeError(f"{what} takes a name or a path, not {shown(value)}")
    return str(found)


def texts(what: str, given: object) -> list[str]:
    """None, one or several strings or paths as a list."""
    return [text(what, item) for item in listed(given)]


def listed(given: object) -> list[Any]:
    """None, one value or several, as a list."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def choice(what: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{what} must be one of {', '.join(choices)}, not {shown(value)}")
    return value


def keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuses a keyword that the function does not take, and suggests only those that it does."""
    for keyword in given:
        if keyword not in known:
            hint = did_you_mean(keyword, known)
            raise UsageError(f'{function} has no setting named "{shorten(keyword)}"{hint}')


def converted(data: object, kind: type[T], place: str = "") -> T:
    """A value of the annotated type from parsed JSON. A mismatch raises ValueError."""
    import msgspec

    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        place = (place + path.rstrip("`")).lstrip(".")
        raise ValueError(f'"{place}": {cause}' if place else cause) from None


def shown(value: object) -> str:
    """A wrong value, as a message quotes it."""
    return shorten(str(value) if isinstance(value, Real) else repr(value))
