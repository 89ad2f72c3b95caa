"""Picks games by their players, result, termination and id."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

import pandas as pd

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, UNKNOWN, WHITE_WINS
from arena.records.importing.reader import read_result
from arena.records.loading.game_set import GameSet
from arena.records.tournament import VariantLike
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import did_you_mean, fold, shorten
from mill_engine.endings import ENDINGS, FORFEITS
from mill_engine.variant import Variant

T = TypeVar("T")
Some: TypeAlias = T | Iterable[T] | None
_RESULTS = {"white": WHITE_WINS, "black": BLACK_WINS, "draw": DRAW, "unfinished": UNFINISHED}
_RESULT_WORDS = (WHITE_WINS, BLACK_WINS, DRAW, *_RESULTS, "win", "loss")


def filter_games(
    games: GameSet,
    frame: pd.DataFrame | None = None,
    *,
    bot: Some[str] = None,
    white: str | None = None,
    black: str | None = None,
    variant: VariantLike | None = None,
    result: Some[str] = None,
    termination: Some[str] = None,
    game: Some[int] = None,
    limit: int | None = None,
) -> pd.DataFrame:
    """The rows of `frame`, or of all the games, that `arena games` lists for these flags.

    A game must have each `bot` on a side, and one of the values of each other keyword. The results
    "win" and "loss" are the first bot's. A value that could match nothing is refused as a slip.
    """
    frame = games.frame if frame is None else frame
    keep = pd.Series(True, frame.index)
    bots = [games.names.find_all(name) for name in checks.texts("bot", bot)]
    if len(bots) > 2:
        raise UsageError("a game has two players, so --bot can be given at most twice")
    if bots:
        one, other = (*bots, games.bots)[:2]
        whites, blacks = frame["white"], frame["black"]
        keep &= (whites.isin(one) & blacks.isin(other)) | (whites.isin(other) & blacks.isin(one))
    for side, name in (("white", white), ("black", black)):
        if name is not None:
            keep &= frame[side].isin(games.names.find_all(checks.text(side, name)))
    if variant is not None:
        keep &= frame["variant"].isin(names_of(games.find_variant(variant), games.variants))
    if words := checks.texts("result", result):
        matches = [_has_result(frame, word, bots[0] if bots else None) for word in words]
        keep &= pd.concat(matches, axis=1).any(axis=1)
    if words := checks.texts("termination", termination):
        keep &= frame["termination"].isin([name for word in words for name in _terminations(word)])
    if ids := [checks.whole("game", each, 0, math.inf) for each in checks.listed(game)]:
        for game_id in ids:
            if not (frame["id"] == game_id).any():
                raise UsageError(f"there is no game {game_id}")
        keep &= frame["id"].isin(ids)
    most = None if limit is None else checks.whole("limit", limit, 1, math.inf)
    return (frame if keep.all() else frame[keep])[:most]


def names_of(wanted: Variant, variants: Mapping[str, Variant]) -> list[str]:
    """The variant of that name among these; failing that, those with its rules."""
    names = [name for name, variant in variants.items() if variant == wanted]
    if wanted.name in variants or names:
        return [wanted.name] if wanted.name in variants else names
    raise none_of(wanted, variants)


def none_of(wanted: Variant, names: Iterable[str]) -> UsageError:
    others = shorten(", ".join(sorted(names)), 400)
    return UsageError(f"no game here is of {wanted.name}; they are of {others}")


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
    known = {fold(name): (name,) for name in (*ENDINGS, UNKNOWN)}
    if fold(word) == "forfeit":
        return FORFEITS
    if fold(word) not in known:
        raise _unknown("termination", word, (*ENDINGS, "forfeit"))
    return known[fold(word)]


def _unknown(kind: str, word: str, known: Collection[str]) -> UsageError:
    hint = did_you_mean(word, known) or f"; use one of {shorten(', '.join(known), 300)}"
    return UsageError(f'no {kind} named "{shorten(word)}"{hint}')
