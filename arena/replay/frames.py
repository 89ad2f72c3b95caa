"""A game unrolled into its positions, with all that a replay marks or says about each."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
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
_NO_NOTES: Mapping[str, object] = MappingProxyType({})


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
    notes: Mapping[str, object] = _NO_NOTES  # what the mover noted

    @property
    def closed(self) -> tuple[Mill, ...]:
        """The mills that this turn closed."""
        if not self.mills or self.move is None:
            return ()
        return tuple(mill for mill in self.mills if self.move.target in mill)


class Course:
    """A game's frames in columns, which is quicker where a page holds thousands of games.

    `mills`, `marks` and `notes` have only the turns that change the mills, or have the others.
    With `estimate`, the search reviews the game.
    """

    def __init__(
        self, game: Game, estimate: bool = False, graded: bool = True, grader: Grader | None = None
    ) -> None:
        if not game.has_moves:
            raise ArenaError(describe_bare_result(game))
        self.game = game
        self.positions = game.positions()
        self.moves = list(map(_parse_move, game.moves))
        self.mills: dict[int, tuple[Mill, ...]] = {}
        self.closing: list[int] = []  # the turns that close a mill
        self._follow_mills()
        noted = enumerate(game.notes if game.turn_comments else (), 1)
        self.notes = {turn: notes for turn, notes in noted if notes}
        self.marks: dict[int, Mark] = {}
        self.values: list[float | None] = [None] * len(self.positions)
        self.estimates = self.values.copy()
        if graded:
            self._add_review((grader or Grader()).review(game))
        if estimate:
            self._add_review(*estimate_games([game]))

    def frame(self, turn: int) -> Frame:
        changed = turn
        while changed and changed not in self.mills:
            changed -= 1
        return Frame(
            turn,
            self.positions[turn],
            self.moves[turn - 1] if turn else None,
            self.mills.get(changed, ()),
            turn <= self.game.opening_turns if turn else bool(self.game.start),
            self.marks.get(turn),
            self.values[turn],
            self.estimates[turn],
            self.notes.get(turn, _NO_NOTES),
        )

    def _follow_mills(self) -> None:
        """Finds `_standing_mills` from only the points that each move touches."""
        start = self.positions[0]
        every = () if start.variant.mill == "none" else start.variant.mills
        through = _mills_through(every)
        if mills := _standing_mills(start):
            self.mills[0] = mills
        covered = set(chain(*mills))
        own, other = (set(start.pieces(color)) for color in (start.turn, start.turn.opponent))
        for turn, move in enumerate(self.moves, 1):
            source, removed = move.source or "", move.removed or ""
            own.discard(source)
            own.add(move.target)
            other.discard(removed)
            closed: list[Mill] = []
            for one, two, mill in through.get(move.target, ()):
                if one in own and two in own:
                    closed.append(mill)
            if closed or source in covered or removed in covered:
                self.closing += [turn] if closed else []
                kept = [mill for mill in mills if source not in mill and removed not in mill]
                mills = self.mills[turn] = tuple(sorted(kept + closed, key=every.index))
                covered = set(chain(*mills))
            own, other = other, own

    def _add_review(self, review: Review) -> None:
        """A turn that the tables have graded gets no estimated mark."""
        scores = self.values if review.exact else self.estimates
        for at, grade in enumerate(review.grades):
            if grade is None:
                continue
            mover = self.positions[at].turn
            if mover is Color.WHITE:
                scores[at], scores[at + 1] = grade.before, grade.after
            else:
                scores[at], scores[at + 1] = 1 - grade.before, 1 - grade.after
            if review.exact and grade.better:
                kind, name = "blunder", "Blunder"
                if at in review.key_turns:
                    kind, name = "deciding", "The deciding blunder"
                words = f"{name}: {describe_blunder(grade)}. Better was {grade.better}."
            elif not review.exact and at in review.key_turns and None in self.values[at : at + 2]:
                kind = "swing"
                words = (
                    f"Estimated mistake: {side(mover)} fell from about {grade.before:.0%} to "
                    f"{grade.after:.0%}. The search prefers {grade.better}."
                )
            else:
                continue
            self.marks[at + 1] = Mark(kind, words, _parse_move(grade.better))


def frames(game: Game, estimate: bool = False, graded: bool = True) -> list[Frame]:
    """The start, then one frame for each turn."""
    return list(map(Course(game, estimate, graded).frame, range(len(game.moves) + 1)))


def frame_at(turn: int, position: Position, move: str | None) -> Frame:
    """A frame with no verdict on the move that led to it."""
    return Frame(turn, position, Move.parse(move) if move else None, _standing_mills(position))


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


@lru_cache(maxsize=64)
def _mills_through(mills: tuple[Mill, ...]) -> dict[str, list[tuple[str, str, Mill]]]:
    """For each point its mills, each after its other two points."""
    found: dict[str, list[tuple[str, str, Mill]]] = {}
    for mill in mills:
        for at, point in enumerate(mill):
            found.setdefault(point, []).append((mill[at - 1], mill[at - 2], mill))
    return found


def side(color: Color) -> str:
    return "White" if color is Color.WHITE else "Black"


def describe_turn(frame: Frame, move: str = "") -> str:
    """`White plays d2-d3xa7`, with its remarks. `move` stands in for the move's text."""
    if frame.move is None:
        return f"Set position, {side(frame.position.turn)} to move" if frame.opening else "Start"
    mover = frame.position.turn.opponent
    text = f"{side(mover)} plays {move or frame.move}"
    if frame.opening:
        text += " (opening)"
    if closed := len(frame.closed):
        idle = not frame.move.removed and all(
            tuple(sorted(it)) in frame.position.spent_mills(mover) for it in frame.closed
        )
        mill = "spent mill" if idle else "mill"
        text += ", closing " + (f"a {mill}" if closed == 1 else f"{closed} {mill}s")
    return text


def describe_opening(game: Game, value: float | None) -> str:
    """That what was prescribed had decided the game, if its exact `value` says so."""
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
