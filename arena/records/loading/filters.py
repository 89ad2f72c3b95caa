"""Picks games by their players, result, termination and id."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from arena.records.game import (
    BLACK_WINS,
    DRAW,
    FORFEITS,
    TERMINATIONS,
    UNFINISHED,
    UNKNOWN,
    WHITE_WINS,
)
from arena.records.importing.tokens import read_result
from arena.records.loading.game_set import GameSet
from arena.records.workspace import find_variant
from mill_common.errors import UsageError
from mill_common.words import composed, did_you_mean, fold, shorten
from mill_engine.variant import Variant

T = TypeVar("T")
Some: TypeAlias = T | Iterable[T] | None
_RESULTS = {"white": WHITE_WINS, "black": BLACK_WINS, "draw": DRAW, "unfinished": UNFINISHED}
_RESULT_WORDS = (WHITE_WINS, BLACK_WINS, DRAW, *_RESULTS, "win", "loss")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """A game must have each of `bots` on a side, and one of the values of each other field."""

    bots: Sequence[str] = ()
    white: str | None = None
    black: str | None = None
    results: Sequence[str] = ()  # "win" and "loss" are the first bot's
    terminations: Sequence[str] = ()
    ids: Sequence[int] = ()


def filter_games(
    games: GameSet,
    *,
    bot: Some[str] = None,
    white: str | None = None,
    black: str | None = None,
    variant: str | Path | Variant | None = None,
    result: Some[str] = None,
    termination: Some[str] = None,
    game: Some[int] = None,
    limit: int | None = None,
    workspace: Path = Path(),
) -> pd.DataFrame:
    """The rows of `games.frame` that `arena games` lists for the flags of the same names."""
    for name, value in (("white", white), ("black", black)):
        _several(name, value if value is None else [value], str)
    if limit is not None and _several("limit", [limit], Integral)[0] < 1:
        raise UsageError(f"limit is at least 1, not {limit}")
    selection = Selection(
        bots=_several("bot", bot, str),
        white=white,
        black=black,
        results=_several("result", result, str),
        terminations=_several("termination", termination, str),
        ids=_several("game", game, Integral),
    )
    frame = select(games.frame, selection)
    if variant is not None:
        wanted = find_variant(variant, workspace, list(games.variants.values()))
        frame = frame[frame["variant"].isin(names_of(wanted, games.variants))]
    return frame[:limit]


def names_of(wanted: Variant, variants: Mapping[str, Variant]) -> list[str]:
    """The variant of that name among these; failing that, those with its rules."""
    names = [name for name, variant in variants.items() if variant == wanted]
    if wanted.name in variants or names:
        return [wanted.name] if wanted.name in variants else names
    raise none_of(wanted, variants)


def none_of(wanted: Variant, names: Iterable[str]) -> UsageError:
    others = shorten(", ".join(sorted(names)), 400)
    return UsageError(f"no game here is of {wanted.name}; they are of {others}")


def _several(name: str, given: object, kind: type) -> list[Any]:
    """None, one value or several, as a list."""
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    values = [] if given is None else [*given] if many else [given]  # type: ignore[misc]
    for value in values:
        if isinstance(value, bool) or not isinstance(value, kind):
            expected = "text" if kind is str else "a whole number"
            raise UsageError(f"{name} takes {expected}, not {shorten(repr(value))}")
    return values


def select(frame: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """The rows that match. A value that could match nothing is taken for a slip, and refused."""
    names = list(frame["white"].cat.categories)
    keep = pd.Series(True, frame.index)
    bots = [_players(bot, names) for bot in selection.bots]
    if len(bots) > 2:
        raise UsageError("a game has two players, so --bot can be given at most twice")
    if bots:
        one, other = (*bots, names)[:2]
        white, black = frame["white"], frame["black"]
        keep &= (white.isin(one) & black.isin(other)) | (white.isin(other) & black.isin(one))
    for side, wanted in (("white", selection.white), ("black", selection.black)):
        if wanted is not None:
            keep &= frame[side].isin(_players(wanted, names))
    if selection.results:
        matches = [
            _has_result(frame, word, bots[0] if bots else None) for word in selection.results
        ]
        keep &= pd.concat(matches, axis=1).any(axis=1)
    if selection.terminations:
        keep &= frame["termination"].isin(
            [name for word in selection.terminations for name in _terminations(word)]
        )
    if selection.ids:
        for game_id in selection.ids:
            if not (frame["id"] == game_id).any():
                raise UsageError(f"there is no game {game_id}")
        keep &= frame["id"].isin(selection.ids)
    return frame if keep.all() else frame[keep]


def _players(word: str, names: Sequence[str]) -> list[str]:
    """The player of that name; failing that, its versions; failing that, it with any options."""
    word = composed(word)
    joined = {name: composed(name) for name in names}
    for matches in (
        [name for name in names if joined[name] == word],
        [name for name in names if joined[name].rpartition("@")[0] == word],
        [name for name in names if joined[name].partition(":")[0] == word],
        [name for name in names if joined[name].casefold() == word.casefold()],
    ):
        if matches or not names:
            return matches
    raise _unknown("bot", word, names)


def _has_result(frame: pd.DataFrame, word: str, bot: list[str] | None) -> "pd.Series[bool]":
    results = frame["result"]
    if word.lower() in ("win", "loss"):
        if bot is None:
            raise UsageError(f"--result {word} needs --bot to say whose")
        as_white, as_black = (WHITE_WINS, BLACK_WINS)[:: 1 if word.lower() == "win" else -1]
        return (frame["white"].isin(bot) & (results == as_white)) | (
            frame["black"].isin(bot) & (results == as_black)
        )
    result = _RESULTS.get(word.lower()) or read_result(word)
    if result is None:
        raise _unknown("result", word, _RESULT_WORDS)
    return results == result


def _terminations(word: str) -> Sequence[str]:
    known = {fold(name): (name,) for name in (*TERMINATIONS, UNKNOWN)}
    if fold(word) == "forfeit":
        return FORFEITS
    if fold(word) not in known:
        raise _unknown("termination", word, (*TERMINATIONS, "forfeit"))
    return known[fold(word)]


def _unknown(kind: str, word: str, known: Collection[str]) -> UsageError:
    hint = did_you_mean(word, known) or f"; use one of {shorten(', '.join(known), 300)}"
    return UsageError(f'no {kind} named "{shorten(word)}"{hint}')
