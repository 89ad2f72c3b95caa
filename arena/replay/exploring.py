"""Other moves than a game's own: the line that they make, and what each next move is worth."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.analysis.review import WORTH
from arena.records.game import UNFINISHED, Game, RecordError, first_position, replay
from arena.records.importing.assembly import Assumptions
from arena.records.importing.importer import set_position
from arena.records.importing.reader import PgnReader
from arena.replay.frames import side
from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.color import Color
from mill_engine.move import Move
from mill_engine.position import Position, without_draw_history
from mill_engine.search.alphabeta import MAX_DEPTH
from mill_engine.search.api import search
from mill_engine.solving.api import oracle_for
from mill_engine.variant import Variant

_POSITION = re.compile(r"[^\s\d/[{]+/")  # how ours and Sanmill's begin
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


def as_start(position: Position) -> str:
    """As a game's `start` has it."""
    return "" if str(position) == str(Position.start(position.variant)) else str(position)


def game_from(position: Position) -> Game:
    """A game with no turn yet, to try moves in."""
    outcome = position.outcome
    return Game(
        id=1,
        variant=position.variant,
        white="White",
        black="Black",
        result=outcome.result if outcome else UNFINISHED,
        termination=outcome.reason if outcome else "unfinished",
        moves=(),
        start=as_start(position),
    )


def read_line(variant: Variant, text: str) -> tuple[Game, Position]:
    """As `branch`, from a position, moves as files have them, or `POSITION | MOVES`."""
    if not (text := text.strip().strip("`\"'\u201c\u201d")):
        raise UsageError("give a position, a Sanmill FEN or a list of moves")
    start, bar, moves = text.partition("|")
    if not bar and not _POSITION.match(text):
        start, moves = "", text
    try:
        records = list(
            PgnReader(Assumptions(Path()), lists=False).records(iter(moves.splitlines()))
        )
        if len(records) > 1 or (moves.strip() and not records):
            raise RecordError("this is not one game; give a position, or one game's moves")
        start = start.strip() or (set_position(records[0], variant) if records else "")
        first, played = first_position(variant, start), records[0].moves if records else []
        replay(first, played)
    except RecordError as error:
        cause = str(error).rpartition(f" is no position of {variant}: ")[2]
        raise UsageError(f"turn {error.turn}: {cause}" if error.turn else cause) from None
    return branch(game_from(first), 0, played)


def why_unreachable(position: Position) -> str:
    """Nothing unless the numbers of pieces show that no game leads to the position."""
    variant, start = position.variant, Position.start(position.variant)
    placed = {color: start.in_hand(color) - position.in_hand(color) for color in Color}
    first, second = start.turn, start.turn.opponent
    why = ""
    must_place = any(map(position.in_hand, Color)) and not variant.slide_while_placing
    if must_place and placed[first] - placed[second] != (position.turn is second):
        why = (
            f"the sides place in turn, but by their hands {side(first)} has placed {placed[first]} "
            f"and {side(second)} {placed[second]}, with {side(position.turn)} to move"
        )
    for color in Color:
        lost = len(start.pieces(color)) + placed[color] - len(position.pieces(color))
        others = len(start.pieces(color.opponent)) + placed[color.opponent]
        if lost > 0 and (variant.mill != "remove" or others < 3):
            cause = "no piece is ever removed" if others > 2 else "there has been no mill"
            why = why or f"{side(color)} lacks {plural(lost, 'piece')}, though {cause}"
    return why and f"No game reaches this position: {why}. You can study it all the same."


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
