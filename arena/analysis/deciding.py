"""Where a game was decided: exactly if the tables tell, and otherwise by the search's estimate."""

from typing import NamedTuple

from arena.analysis.review import VALUES, Grade, Grader, Review, phases_of, side_of
from arena.records.game import Game, loser_of
from mill_engine.color import Color
from mill_engine.endings import BOARD_ENDINGS, ENDINGS, FORFEITS
from mill_engine.position import without_draw_history
from mill_engine.search.api import search

# What decided a game: a move; a prescribed opening or position; the variant's own start; a
# forfeit; or an end, such as a resignation, in a position that was not lost.
MOVE, OPENING, START, FORFEIT, EARLY_END = "move", "opening", "start", "forfeit", "early-end"
EXACT, ESTIMATE = "exact", "estimate"
DECIDING_NODES = 10_000  # for one position
_HOPELESS = 0.25  # an expected score below this is taken for lost


class TurningPoint(NamedTuple):
    """Turns count from 1. `grade` is the exact one of the move.

    `lost_by` is set where partial tables begin too late: they show the game lost before that turn.
    """

    cause: str
    basis: str | None = None
    turn: int | None = None
    phase: str | None = None
    move: str | None = None
    better: str | None = None
    lost_by: int | None = None
    grade: Grade | None = None


def forfeit_after(turns: int) -> TurningPoint:
    return TurningPoint(FORFEIT, turn=turns + 1)


def decide(game: Game, grader: Grader | None, nodes: int = DECIDING_NODES) -> TurningPoint | None:
    """With no `grader` it uses no tables, and with no `nodes` no search. None if nothing tells.

    Only a forfeit or an exact blunder decides a draw.
    """
    if game.termination in FORFEITS:
        return forfeit_after(len(game.moves))
    review = grader.review(game) if grader else Review(game, True, [None] * len(game.moves), ())
    grades, loser = review.grades, loser_of(game)
    for at in review.key_turns:
        if grade := grades[at]:
            return _by_move(game, at, EXACT, grade.better)._replace(grade=grade)
    if loser is None or not game.moves:
        return None
    reached = len(grades)  # from here on the tables have graded every move
    while reached and grades[reached - 1]:
        reached -= 1
    if last := grades[-1]:
        if last.after != (side_of(game, len(grades) - 1) is not loser):
            return TurningPoint(EARLY_END, EXACT)
        if reached == game.opening_turns:
            return TurningPoint(_cause_before_play(game), EXACT)
    if not nodes:
        return None
    return _estimate(game, loser, reached, nodes)._replace(lost_by=reached + 1 if last else None)


def _estimate(game: Game, loser: Color, end: int, nodes: int) -> TurningPoint:
    """The loser's last turn before `end` at which the search still gives it a fair chance."""
    positions = list(map(without_draw_history, game.positions()))
    if end == len(game.moves) and game.termination not in BOARD_ENDINGS:
        last = positions[end]
        score = 0 if last.outcome else search(last, nodes=nodes, seed=0).score
        if (score if last.turn is loser else 1 - score) >= _HOPELESS:
            return TurningPoint(EARLY_END, ESTIMATE)
    for at in reversed(range(game.opening_turns, end)):
        if positions[at].turn is loser:
            found = search(positions[at], nodes=nodes, seed=0)
            if found.score >= _HOPELESS:
                return _by_move(game, at, ESTIMATE, str(found.move))
    return TurningPoint(_cause_before_play(game), ESTIMATE)


def _by_move(game: Game, at: int, basis: str, best: str) -> TurningPoint:
    move = game.moves[at]
    return TurningPoint(
        MOVE, basis, at + 1, phases_of(game)[at], move, None if best == move else best
    )


def _cause_before_play(game: Game) -> str:
    return OPENING if game.opening_turns or game.start else START


def to_blame(game: Game, decision: TurningPoint) -> Color | None:
    """The loser, or in a draw the side that gave a win away."""
    return loser_of(game) or (side_of(game, decision.turn - 1) if decision.turn else None)


def turn_to_show(game: Game, decision: TurningPoint | None) -> int:
    """The turn after which a replay should open."""
    if decision and decision.cause == MOVE and decision.turn:
        return decision.turn
    from_start = decision and decision.cause in (OPENING, START)
    return game.opening_turns if from_start else len(game.moves)


def describe_decision(game: Game, decision: TurningPoint, who: str, whose: str) -> str:
    """`who` and `whose` stand for the side that is to blame, as in "you" and "your"."""
    if decision.cause == FORFEIT:
        return f"Turn {decision.turn}: {who} forfeited ({ENDINGS[game.termination].title.lower()})"
    if grade := decision.grade:
        said = (
            f"Turn {decision.turn}: {whose} {decision.move} turned a {VALUES[grade.before]} into a "
            f"{VALUES[grade.after]}; better was {decision.better}"
        )
    elif decision.cause == MOVE:
        said = f"Turn {decision.turn}: after {whose} {decision.move} the game looks lost"
        said += f"; the search prefers {decision.better}" if decision.better else ""
    elif decision.cause == EARLY_END:
        said = f"It stopped after turn {len(game.moves)}, though {whose} position was not lost"
    else:
        when = "After the prescribed opening" if decision.cause == OPENING else "At the start"
        said = f"{when}, {whose} position was already lost"
    return f"{said} ({decision.basis})"
