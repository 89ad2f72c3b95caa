"""`arena analyze`: exact grades or estimates, per bot, phase, game, move or loss."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import load, source_argument, variant_option
from arena.cli.output import Column, explain, format_option, note, print_rows, progress, say
from mill_common.words import escape_controls

if TYPE_CHECKING:
    from arena.analysis.review import Review
    from arena.analysis.rows import Analysis, Row

_EXAMPLES = 10  # games under the bots' table
_TABLE_ROWS = 2000  # a terminal table is held in memory and slow to lay out
_ACCURACY = (
    Column("graded_share", "graded", ".1%"),
    Column("accuracy", "kept value", ".2%"),
    Column("win_to_draw", "win→draw", ","),
    Column("win_to_loss", "win→loss", ","),
    Column("draw_to_loss", "draw→loss", ","),
)
_LOSSES = (
    Column("estimated_loss", "est. loss a move", ".2%"),
    Column("estimated_swings", "est. swings", ","),
)
_ESTIMATES: Iterable[Column] = (
    Column("estimated_before", "est. before", ".0%"),
    Column("estimated_after", "est. after", ".0%"),
    Column("estimated_better", "better"),
)
_DECIDED = "Turn {turn} decided it: {bot} played {move} ({blunder}); {better} was better."
_UNDECIDED = (
    "The tables show no deciding turn in these games, so its columns are left out. "
    '"--bot NAME --result loss" in place of "--by game" says where one bot\'s losses were decided.'
)
_SWUNG = (
    "Turn {turn}: {bot} played {move}, and its estimate fell from {estimated_before:.0%} "
    "to {estimated_after:.0%}; the search prefers {estimated_better}."
)


@click.command("analyze")
@source_argument
@click.option(
    "--by",
    type=click.Choice(("bot", "phase", "game"), case_sensitive=False),
    help="A row per bot (the default), per bot and phase, or per game with its deciding turn.",
)
@click.option("--game", type=int, metavar="ID", help="Grade each move of this game.")
@click.option("--bot", metavar="NAME", help="Use only the games that this bot played.")
@click.option(
    "--result",
    metavar="RESULT",
    multiple=True,
    help="Use only the games with this result, as in `arena games`. With --bot, and no --by, "
    "loss says why that bot lost.",
)
@click.option(
    "--estimate",
    is_flag=True,
    help="Score every position by search instead, and name the largest swings. Needs no tables.",
)
@click.option(
    "--nodes",
    type=int,
    metavar="N",
    help="The search's budget for a position.  [default: 50000; 10000 to explain losses]",
)
@click.option(
    "--workers", type=int, metavar="N", help="Searches at a time.  [default: the usable cores]"
)
@variant_option
@format_option
def analyze_command(
    source: str | None, variant: str | None, output_format: str, **flags: Any
) -> None:
    """Grade moves against perfect play.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. Shows each bot's share of moves that kept the position's value, its blunders, and
    the share of its moves that could be graded. Prescribed opening turns are nobody's moves.

    The 3×3 variants are graded in full; the others as far as "arena solve" has built their tables.
    Where there are none, --estimate gives the search's opinion, which is not exact.

    \b
    Examples:
      arena analyze spring
      arena analyze spring --bot mybot --result loss
      arena analyze spring --by game --bot mybot
      arena analyze spring --game 17
      arena analyze spring --game 17 --estimate
    """
    from arena.analysis.rows import Analysis

    games = load(source, variant)
    analysis = Analysis(games, **flags)
    if analysis.chosen.empty and analysis.by != "loss":
        note("No game matches." if len(games.frame) else "No game has been played yet.")
    if analysis.by == "loss":
        _show_losses(analysis, flags["bot"], variant, output_format)
    elif output_format == "table" and analysis.by == "bot":
        _show_bots(analysis)
    elif output_format == "table" and analysis.by == "move":
        _show_moves(*analysis.reviews())
    else:
        _show_rows(analysis, output_format)
    for text in analysis.notes():
        note(text)
    if not analysis.exact and analysis.by != "loss":
        _caution(analysis.nodes, output_format)


def _show_losses(analysis: "Analysis", bot: str, variant: str | None, output_format: str) -> None:
    from arena.analysis.loss_sentences import describe_examples, describe_losses
    from arena.analysis.losses import LOSS_KEYS

    with progress("Examining", None) as update:
        losses = analysis.losses(update)
    if output_format != "table":
        print_rows(losses.rows(), [*map(Column, LOSS_KEYS)], output_format)
    explain(map(escape_controls, describe_losses(losses, bot)), output_format, gap=False)
    tell = say if output_format == "table" else note
    for said, command in describe_examples(losses, variant):
        tell("")
        explain([escape_controls(said)], output_format, gap=False)
        tell(f"  {escape_controls(command)}")  # never wrapped, so that it can be pasted


def _show_rows(analysis: "Analysis", output_format: str) -> None:
    total, by_game = len(analysis.chosen), analysis.by == "game"
    shown = min(total, _TABLE_ROWS) if by_game and output_format == "table" else total
    reviews = analysis.reviews(shown)
    # A bar would get in the way of rows that stream to the same terminal.
    if not (by_game and output_format != "table" and sys.stdout.isatty()):
        reviews = _with_bar(reviews, shown, analysis.exact)
    if by_game and output_format == "table":
        _show_games(list(analysis.rows(reviews)), analysis.exact)
    else:
        print_rows(analysis.rows(reviews), _columns(analysis.by, analysis.exact), output_format)
    if shown < total:
        note(f"These are the first {shown:,} of {total:,} games; --format csv has all.")


def _show_games(rows: "list[Row]", exact: bool) -> None:
    columns = _columns("game", exact)
    columns[5:5] = [Column("termination", "ending"), Column("turns", spec="d")]
    filled = [it for it in columns if not rows or any(row[it.key] is not None for row in rows)]
    print_rows(rows, filled)
    if not exact and filled != columns:
        note("The search found no swing in these games.")
    elif filled != columns:
        note(_UNDECIDED)


def _show_bots(analysis: "Analysis") -> None:
    from arena.analysis.rows import Totals, game_row

    exact = analysis.exact
    bots, phases = Totals(exact), Totals(exact, by_phase=True)
    examples, turned = [], 0
    for review in _with_bar(analysis.reviews(), len(analysis.chosen), exact):
        bots.add(review)
        phases.add(review)
        turned += bool(review.key_turns)
        if review.key_turns and turned <= _EXAMPLES:
            examples.append(game_row(review))
    print_rows(bots.rows(), _columns("bot", exact))
    together = phases.rows(each_bot=False) if exact else []
    if any(row["graded"] for row in together):
        say()
        columns = _columns("phase", exact, without="bot")
        print_rows(together, columns, title="All bots, by phase (--by phase shows each bot)")
    if examples:
        say()
        title = "The turns that decided games" if exact else "Each game's largest swing (estimated)"
        print_rows(examples, _columns("game", exact, without="white black"), title=title)
    if turned > len(examples):
        say(f"These are the first {len(examples)} of {turned:,}; --by game lists every game.")


def _show_moves(review: "Review") -> None:
    from arena.analysis.rows import move_rows, turn_row

    game, exact = review.game, review.exact
    title = f"Game {game.id}, {game.variant.name}: {game.white} - {game.black}, {game.result}"
    print_rows(
        move_rows(review), _columns("move", exact), title=title + " (estimated)" * (not exact)
    )
    for turn in review.key_turns:
        say((_DECIDED if exact else _SWUNG).format(**turn_row(review, turn)))
    if not exact and review.grades and not review.key_turns:
        say("The search found no swing.")


def _caution(nodes: int, output_format: str) -> None:
    from arena.analysis.review import LEAST_SWING, MOST_SWINGS

    caution = (
        f"These are estimates, not exact grades: the mover's expected score by a search of "
        f"{nodes:,} nodes. A swing is one of a game's {MOST_SWINGS} largest drops of "
        f"{LEAST_SWING:.0%} or more, and the largest is often not the turn that decided it."
    )
    if output_format == "table":
        say()
    explain([caution], output_format, gap=False)


def _columns(by: str, exact: bool, without: str = "") -> list[Column]:
    if by == "move":
        grades = map(Column, ("before", "after", "better")) if exact else _ESTIMATES
        columns = [Column("turn", spec="d"), Column("bot"), Column("move"), *grades]
    elif by == "game":
        grades = map(Column, ("blunder", "better")) if exact else _ESTIMATES
        columns = [Column("id", "game", "d"), *map(Column, ("variant", "white", "black", "result"))]
        columns += [Column("turn", spec="d"), Column("bot", "by"), Column("move"), *grades]
    else:
        columns = [Column("variant"), Column("bot"), *[Column("phase")] * (by == "phase")]
        columns += [Column("moves", spec=","), *(_ACCURACY if exact else _LOSSES)]
    return [column for column in columns if column.key not in without.split()]


def _with_bar(reviews: "Iterable[Review]", total: int, exact: bool) -> "Iterator[Review]":
    with progress("Grading" if exact else "Estimating", total) as update:
        for done, review in enumerate(reviews, 1):
            update(done)
            yield review
