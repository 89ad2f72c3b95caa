"""Tells which upload is the latest, from dates as Brightspace writes them in any language."""

import re
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Literal

# A file's name cannot have a colon, so 9:05 PM is 905 PM. French has 21 h 05.
_CLOCK = re.compile(r"(?<!\d)(\d{1,2})(?:\s?h\s?|[:._])?(\d\d)(?=\D*$)")
_HALF_DAY = re.compile(r"\b([ap])\.\s?m\b\.?", re.I)
_IN_FIGURES = re.compile(r"(\d{1,2})[-._ ](\d{1,2})[-._ ]\d{4}")
_Order = Literal["DMY", "MDY"]
_ORDERS: tuple[_Order, ...] = ("DMY", "MDY")


def latest(times: Collection[str], everyones: Collection[str]) -> str | None:
    """None if it cannot be told. The class's dates may show whether the day or month is first."""
    if len(times) == 1:
        return next(iter(times))
    figures = [found for time in everyones if (found := _IN_FIGURES.match(time))]
    orders = [
        order
        for order in _ORDERS
        if all(int(found[order.index("M") + 1]) <= 12 for found in figures)
    ]
    answers = set()
    for order in orders:
        read = {time: moment for time in times if (moment := _read(time, order))}
        answers.add(max(read, key=read.__getitem__) if len(read) == len(times) else None)
    return answers.pop() if len(answers) == 1 else None


@cache
def _read(time: str, order: _Order) -> datetime | None:
    import dateparser

    if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){5}", time):  # Blackboard's, in every language
        time = "{}-{}-{} {}:{}:{}".format(*time.split("-"))
    text = _HALF_DAY.sub(r"\1m", _CLOCK.sub(r"\1:\2", " ".join(time.split())))
    return dateparser.parse(
        text,
        settings={
            "DATE_ORDER": "YMD" if time[:4].isdigit() else order,
            "PARSERS": ["absolute-time"],
            "STRICT_PARSING": True,
            "RETURN_AS_TIMEZONE_AWARE": False,
            "TIMEZONE": "UTC",
        },
    )
