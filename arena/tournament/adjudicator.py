"""Ends a game whose rest would tell nothing, for the referee and again for `verify`.

A score counts only against the bot that noted it: as its consent to a draw, or to a loss. No
verdict is given unless our own search reaches it too, and the tables where they are consulted.
Stored games depend on every detail here.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from arena.records.adjudication import BY_SCORES, BY_TABLES, SCORE_DIGITS, Adjudication
from arena.records.game import Game
from mill_common.errors import ArenaError, UsageError
from mill_engine.color import Color, Outcome
from mill_engine.endings import ADJUDICATED, Ending
from mill_engine.position import Position, state_of
from mill_engine.search.api import search
from mill_engine.solving import packing
from mill_engine.solving.api import how_to_build, oracle_for
from mill_engine.solving.plan import Material
from mill_engine.solving.tablebase import Tablebase
from mill_engine.variant import Variant

_CROWDED = 5  # pieces for each side; with fewer, even good bots let wins and draws slip
_HOPELESS = 0.03
_SECOND_LOOK = 5000  # nodes
_NEAR = 6  # turns to the winner's next removal, or to the end
_DRAWN = 0.5  # a verdict is White's score
_Claim = tuple[str, float]  # a rule, and its verdict


class MissingTablesError(ArenaError):
    """This machine lacks tables that the tournament consults."""


def _tables_of(variant: Variant) -> Tablebase | None:
    oracle = oracle_for(variant)
    return oracle.tablebase if oracle and oracle.complete else None


def plan_adjudication(
    usual: Mapping[str, int], named: Mapping[str, int], variants: Sequence[Variant]
) -> Adjudication:
    """A rule by the tables is left out where there are none, unless it was `named`."""
    rules = {**usual, **named}
    wants_tables = any(map(rules.get, BY_TABLES))
    solved = [variant.name for variant in variants if wants_tables and _tables_of(variant)]
    for rule in () if solved else BY_TABLES:
        if named.get(rule):
            raise UsageError(
                f"--adjudicate-by {rule} needs a solved variant: {how_to_build(variants[0])}"
            )
        rules.pop(rule, None)
    return Adjudication.of(rules, solved)


class Adjudicator:
    """For the games of one variant, one after the other."""

    def __init__(self, adjudication: Adjudication, variant: Variant) -> None:
        self._removes = variant.mill == "remove"
        consults = variant.name in adjudication.solved
        self._tables = _tables_of(variant) if consults else None
        if consults and not self._tables:
            raise MissingTablesError(
                f"games of {variant.name} are adjudicated by its tables, which this machine lacks: "
                + how_to_build(variant)
            )
        self.rules = {
            rule: turns
            for rule, turns in adjudication.rules.items()
            if self._tables or rule in BY_SCORES
        }
        self._runs = Counter[_Claim]()

    def begin(self) -> Callable[[Position, object], Outcome | None]:
        """For a new game: the verdict after each turn that leaves it open, given a noted score."""
        self._runs = Counter()
        return self._after

    def _after(self, position: Position, score: object) -> Outcome | None:
        fewest = min(Material.of(state_of(position)).pieces)
        crowded = fewest >= _CROWDED or not self._removes
        is_placed = not any(map(position.in_hand, Color))
        exact, stretch = self._exact(position) if is_placed and crowded else (None, 0)
        claims = set[_Claim]()
        if isinstance(score, int | float) and not isinstance(score, bool) and 0 <= score <= 1:
            claims |= _conceded(position, round(score, SCORE_DIGITS), crowded)
        if exact == _DRAWN and position.quiet_turns:
            claims.add((Ending.TABLE_DRAW.tag, _DRAWN))
        elif exact in (0, 1) and stretch <= _NEAR:
            claims.add((Ending.TABLE_WIN.tag, exact))
        self._runs = Counter({claim: self._runs[claim] + 1 for claim in sorted(claims)})
        for (rule, verdict), turns in self._runs.items():
            if turns >= self.rules.get(rule, turns + 1) and (
                rule in BY_TABLES or self._confirms(position, verdict, crowded)
            ):
                return Outcome({1.0: Color.WHITE, 0.0: Color.BLACK}.get(verdict), rule)
        return None

    def _confirms(self, position: Position, verdict: float, crowded: bool) -> bool:
        score = _for_white(position.turn, search(position, nodes=_SECOND_LOOK, seed=0).score)
        margin = _level(crowded) if verdict == _DRAWN else _HOPELESS
        return abs(score - verdict) <= margin and self._exact(position)[0] in (None, verdict)

    def _exact(self, position: Position) -> tuple[float | None, int]:
        if self._tables is None:
            return None, 0
        value, _, stretch = self._tables.entry(position)
        worth = {0: _DRAWN, packing.WIN: 1.0, packing.LOSS: 0.0}.get(value)
        return None if worth is None else _for_white(position.turn, worth), stretch

    def first_verdict(self, game: Game) -> tuple[int, Outcome] | None:
        """After which turn the rules end a logged game, and how."""
        after = self.begin()
        turns = list(zip(game.positions()[1:], game.notes, strict=True)) if self.rules else []
        for turn, (position, notes) in list(enumerate(turns, 1))[game.opening_turns :]:
            if position.outcome is None and (found := after(position, notes.get("score"))):
                return turn, found
        return None

    def fault(self, game: Game) -> str | None:
        """Why a logged game should have ended otherwise, if it should."""
        logged = f"the log says {game.result} ({game.termination})"
        if (found := self.first_verdict(game)) is None:
            is_ruled = game.termination in ADJUDICATED
            return f"{logged}, but the tournament's rules do not end it there" if is_ruled else None
        turn, due = found
        if (turn, due.result, due.reason) == (len(game.moves), game.result, game.termination):
            return None
        return f"{logged}, but {due.reason} gives {due.result} after turn {turn}"


def _for_white(side: Color, score: float) -> float:
    return score if side is Color.WHITE else 1 - score


def _conceded(position: Position, score: float, crowded: bool) -> set[_Claim]:
    """The verdicts that are about as good, for the bot that has just moved, as it expects."""
    mover, claims = position.turn.opponent, set[_Claim]()
    if position.quiet_turns and score <= 0.5 + _level(crowded):
        claims.add((Ending.SCORE_DRAW.tag, _DRAWN))
    if crowded:
        accepted = (1, 0) if score <= _HOPELESS else (1,)
        claims |= {(Ending.SCORE_WIN.tag, _for_white(mover, own)) for own in accepted}
    return claims


def _level(crowded: bool) -> float:
    """How far from one half a score may be that stands for a draw."""
    return 0.08 if crowded else 0.01
