"""Other moves than a game's own: the line that they make, and what each next move is worth."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from arena.analysis.review import WORTH
from arena.records.game import UNFINISHED, Game
from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.move import Move
from mill_engine.position import Position, without_draw_history
from mill_engine.search.alphabeta import MAX_DEPTH
from mill_engine.search.api import search
from mill_engine.solving.api import oracle_for
from mill_engine.variant import Variant

NODES = 400_000  # for all the moves of one position together


class MoveValue(NamedTuple):
    """What a move is worth to its maker. `value` is given where that is known for certain."""

    move: Move
    score: float  # the points to expect, from 0 to 1
    value: str | None = None  # "win", "draw" or "loss"
    turns: int | None = None  # to the end of a game that is not drawn, the move itself included
    exact: bool = False  # from the tables or the rules, and not from the search

    @property
    def words(self) -> str:
        if self.value is None:
            return f"about {self.score:.0%}"
        if self.value == "draw":
            return "draws"
        verb = "wins" if self.value == "win" else "loses"
        if self.turns is None:  # large tables do not count them
            return verb
        return f"{verb} at once" if self.turns == 1 else f"{verb} in {self.turns}"


def empty_game(variant: Variant) -> Game:
    """A game at its start, to try moves from."""
    return Game(
        id=1,
        variant=variant,
        white="White",
        black="Black",
        result=UNFINISHED,
        termination="unfinished",
        moves=(),
    )


def branch(game: Game, turn: int, moves: Sequence[str]) -> tuple[Game, Position]:
    """The game up to that turn with these moves after it, and the position that they reach."""
    if not 0 <= turn <= len(game.moves):
        raise UsageError(f"the game has {plural(len(game.moves), 'turn')}, and no turn {turn}")
    position = game.first_position()
    for move in game.moves[:turn]:
        if position.outcome:  # a game from elsewhere may play on past our draw rules
            position = without_draw_history(position)
        position = position.play(move)
    if position.outcome and turn < len(game.moves):
        position = without_draw_history(position)
    for move in moves:
        position = position.play(move)
    if turn == len(game.moves) and not moves:
        return game, position
    outcome = position.outcome
    line = replace(
        game,
        moves=(*game.moves[:turn], *(str(Move.parse(move)) for move in moves)),
        result=outcome.result if outcome else UNFINISHED,
        termination=outcome.reason if outcome else "unfinished",
        opening_turns=min(game.opening_turns, turn),
        comment="",
        turn_comments=(),
    )
    return line, position


def move_values(position: Position, nodes: int = NODES) -> list[MoveValue]:
    """Every legal move, best first: exact where there are tables, and otherwise searched."""
    oracle = oracle_for(position.variant)
    verdicts = oracle.moves(position) if oracle and not position.outcome else {}
    found, unknown = [], {}
    for move in position.legal_moves():
        after = position.play(move)
        if verdict := verdicts.get(move):
            found.append(_certain(move, verdict.value, verdict.turns))
        elif after.outcome:
            value = {position.turn: "win", None: "draw"}.get(after.outcome.winner, "loss")
            found.append(_certain(move, value, None if value == "draw" else 1))
        else:
            unknown[move] = after
    return sorted([*found, *_searched(unknown, nodes)], key=_strength)


def _certain(move: Move, value: str, turns: int | None) -> MoveValue:
    return MoveValue(move, WORTH[value], value, turns, exact=True)


def _searched(replies: dict[Move, Position], nodes: int) -> list[MoveValue]:
    """All to one depth, so that their scores compare: the deepest that the nodes allow."""
    best: list[MoveValue] = []
    for depth in range(1, MAX_DEPTH + 1):
        values = []
        for move, position in replies.items():
            if best and nodes <= 0:
                return best
            reply = search(position, depth=depth, nodes=nodes if best else None, seed=0)
            nodes -= reply.nodes
            if reply.turns_to_end is None:
                values.append(MoveValue(move, min(0.99, max(0.01, 1 - reply.score))))
            else:
                value = "loss" if reply.score else "win"
                values.append(MoveValue(move, WORTH[value], value, reply.turns_to_end + 1))
        if best and nodes <= 0:
            return best
        best = values
        if all(found.value for found in best):
            break
    return best


def _strength(found: MoveValue) -> tuple[float, float, str]:
    """A quick win comes before a slow one, and a slow loss before a quick one."""
    turns = found.turns or math.inf
    return -found.score, turns if found.value == "win" else -turns, str(found.move)
