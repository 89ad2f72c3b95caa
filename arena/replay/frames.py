"""A game unrolled into its positions, with all that a replay marks or says about each."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from arena.analysis.review import Grader, Review, describe_blunder, estimate_games
from arena.records.game import UNFINISHED, Game, loser_of
from arena.records.loading.game_set import GameSet, debug_command
from arena.tournament.bot_logs import printed_in
from mill_common.errors import ArenaError, UsageError
from mill_common.words import escape_controls, plural
from mill_engine.color import Color
from mill_engine.endings import ENDINGS, FORFEITS
from mill_engine.move import Move
from mill_engine.position import Position

Mill = tuple[str, ...]

_parse_move = lru_cache(maxsize=8192)(Move.parse)


class Mark(NamedTuple):
    """A bad turn: a "blunder", the "deciding" one, or a "swing", which is only an estimate."""

    kind: str
    words: str
    better: Move

    @property
    def sign(self) -> str:
        return "?" if self.kind == "swing" else "??"


class Frame(NamedTuple):
    """The position after `turn` turns. `move` led to it, and is None at the start."""

    turn: int
    position: Position
    move: Move | None = None
    mills: tuple[Mill, ...] = ()  # those that stand, where mills mean something
    opening: bool = False  # the move was prescribed, or at the start, the position
    mark: Mark | None = None
    value: float | None = None  # White's score with perfect play: 1, 0.5 or 0
    estimate: float | None = None  # the same from 0 to 1, as the search judges it
    notes: Mapping[str, object] = MappingProxyType({})  # what the mover noted

    @property
    def closed(self) -> tuple[Mill, ...]:
        """The mills that this turn closed."""
        if not self.mills or self.move is None:
            return ()
        return tuple(mill for mill in self.mills if self.move.target in mill)


def frames(
    game: Game, estimate: bool = False, graded: bool = True, grader: Grader | None = None
) -> list[Frame]:
    """The start, then one frame for each turn. With `estimate`, the search reviews the game."""
    if not game.has_moves:
        raise ArenaError(describe_bare_result(game))
    start, *positions = game.positions()
    found = [frame_at(0, start, None)._replace(opening=bool(game.start))]
    moves = list(map(_parse_move, game.moves))
    turns = zip(positions, moves, _mills_after(found[0], moves), game.notes, strict=True)
    for turn, (position, move, mills, notes) in enumerate(turns, 1):
        found.append(Frame(turn, position, move, mills, turn <= game.opening_turns, notes=notes))
    if graded:
        _add_review(found, (grader or Grader()).review(game))
    if estimate:
        _add_review(found, *estimate_games([game]))
    return found


def frame_at(turn: int, position: Position, move: str | None) -> Frame:
    """A frame with no verdict on the move that led to it."""
    return Frame(turn, position, Move.parse(move) if move else None, _standing_mills(position))


def _add_review(found: list[Frame], review: Review) -> None:
    """A turn that the tables have graded gets no estimated mark."""
    for at, grade in enumerate(review.grades):
        if grade is None:
            continue
        mover = found[at].position.turn
        is_graded = found[at].value is not None and found[at + 1].value is not None
        for turn, score in ((at, grade.before), (at + 1, grade.after)):
            whites = score if mover is Color.WHITE else 1 - score
            frame = found[turn]
            found[turn] = (
                frame._replace(value=whites) if review.exact else frame._replace(estimate=whites)
            )
        if review.exact and grade.better:
            kind, name = "blunder", "Blunder"
            if at in review.key_turns:
                kind, name = "deciding", "The deciding blunder"
            words = f"{name}: {describe_blunder(grade)}. Better was {grade.better}."
        elif not review.exact and at in review.key_turns and not is_graded:
            kind = "swing"
            words = (
                f"Estimated mistake: {side(mover)} fell from about {grade.before:.0%} to "
                f"{grade.after:.0%}. The search prefers {grade.better}."
            )
        else:
            continue
        found[at + 1] = found[at + 1]._replace(mark=Mark(kind, words, Move.parse(grade.better)))


def shown_turn(game: Game, turn: int) -> int:
    """The frame for a turn. That of a forfeit or a resignation was never played: it is the last."""
    played = len(frames(game, graded=False)) - 1
    cut_short = game.termination in (*FORFEITS, "resignation")
    if turn > played + cut_short:
        ended = f"ended at turn {played + 1:,}" if cut_short else f"has {plural(played, 'turn')}"
        raise UsageError(f"game {game.id} {ended}, so there is no turn {turn}")
    return min(turn, played)


def _standing_mills(position: Position) -> tuple[Mill, ...]:
    variant = position.variant
    if variant.mill == "none":
        return ()
    white, black = (set(position.pieces(color)) for color in Color)
    return tuple(mill for mill in variant.mills if white.issuperset(mill) or black.issuperset(mill))


def _mills_after(start: Frame, moves: Sequence[Move]) -> Iterator[tuple[Mill, ...]]:
    """`_standing_mills` after each move, from only the points that it changes."""
    position, mills = start.position, start.mills
    every = () if position.variant.mill == "none" else position.variant.mills
    through = _mills_through(every)
    own, other = (set(position.pieces(color)) for color in (position.turn, position.turn.opponent))
    for move in moves:
        source, target, removed = move.source or "", move.target, move.removed or ""
        own.discard(source)
        own.add(target)
        other.discard(removed)
        changed = False
        for mill in through.get(target, ()):
            changed |= own.issuperset(mill)
        for mill in mills:
            changed |= source in mill or removed in mill
        if changed:
            mills = tuple(mill for mill in every if own.issuperset(mill) or other.issuperset(mill))
        yield mills
        own, other = other, own


@lru_cache(maxsize=64)
def _mills_through(mills: tuple[Mill, ...]) -> dict[str, list[Mill]]:
    return {point: [it for it in mills if point in it] for mill in mills for point in mill}


def side(color: Color) -> str:
    return "White" if color is Color.WHITE else "Black"


def describe_turn(frame: Frame, move: str = "") -> str:
    """`White plays d2-d3xa7`, with its remarks. `move` stands in for the move's text."""
    if frame.move is None:
        return f"Set position, {side(frame.position.turn)} to move" if frame.opening else "Start"
    text = f"{side(frame.position.turn.opponent)} plays {move or frame.move}"
    if frame.opening:
        text += " (opening)"
    if closed := len(frame.closed):
        spent = frame.position.spent_mills(frame.position.turn.opponent)
        idle = not frame.move.removed and all(tuple(sorted(it)) in spent for it in frame.closed)
        mill = "spent mill" if idle else "mill"
        text += ", closing " + (f"a {mill}" if closed == 1 else f"{closed} {mill}s")
    return text


def describe_opening(game: Game, frames: Sequence[Frame]) -> str:
    """That what was prescribed had decided the game, if the tables say so."""
    value = frames[game.opening_turns].value
    if value not in (0, 1) or not (game.opening_turns or game.start):
        return ""
    what = "opening" if game.opening_turns else "position"
    loser = side(Color.BLACK if value else Color.WHITE)
    return f"The set {what} is already lost for {loser}, against perfect play."


def describe_notes(frame: Frame) -> str:
    """What the mover noted on this turn, if anything."""
    notes = ", ".join(f"{key} {value}" for key, value in frame.notes.items())
    return escape_controls(notes and f"{side(frame.position.turn.opponent)} noted: {notes}")


def describe_bare_result(game: Game) -> str:
    return (
        f"Game {game.id} ({game.white} against {game.black}, {game.result}) was recorded without "
        "its moves, so there is nothing to replay."
    )


def describe_ending(game: Game) -> str:
    """Who won and why. A forfeit's detail is the game's `comment`."""
    if game.result == UNFINISHED:
        return "The game is unfinished."
    loser, ending = loser_of(game), ENDINGS.get(game.termination)
    verdict = f"{side(loser.opponent)} wins" if loser else "Draw"
    reason = ending.clause.format(loser=side(loser or Color.WHITE)) if ending else ""
    return f"{verdict}: {reason}." if reason else f"{verdict}."


class Replay(NamedTuple):
    """In `printed`, turn 0 is the getting ready, and a forfeit's turn follows the last frame."""

    game: Game
    frames: list[Frame]
    printed: Mapping[int, str] = {}
    debug: str = ""  # the command that plays a forfeit again in the debugger


def unroll(games: GameSet, row: int, estimate: bool = False) -> Replay:
    """A game from elsewhere has no logs, and so nothing that its bots printed."""
    game, tournament = games.game(row), games.tournaments.get(int(games.frame["source"][row]))
    printed = printed_in(tournament, game) if tournament else {}
    return Replay(game, frames(game, estimate), printed, debug_command(games, row))
