"""Prints the rows of `arena solve`."""

from collections.abc import Iterator

from arena.analysis.solving import COUNTS, Row
from arena.cli.terminal.output import Column, note, print_rows, say
from mill_common.words import plural
from mill_engine.position import Position
from mill_engine.solving.cache import Cache
from mill_engine.variant import Variant

_MOVE_COLUMNS = (Column("move"), Column("value"), Column("turns_to_end", "turns to the end", ","))


def show_endgames(variant: Variant, rows: list[Row], output_format: str) -> None:
    columns = [Column("table"), *(Column(key, spec=",") for key in (*COUNTS, "longest"))]
    print_rows(rows, columns, output_format, f"{variant.title}: endgames, for the side to move")
    note(f"The tables are in {Cache(variant).folder}")


def show_position(position: Position, row: Row, output_format: str) -> None:
    if output_format == "json":
        print_rows([row], (), output_format)
    elif output_format == "csv":
        print_rows(_flattened(row), (), output_format)
    else:
        say(f"{position.variant.title}: {_headline(position, row['value'], row['turns_to_end'])}\n")
        if row["moves"]:
            counted = any(move["turns_to_end"] for move in row["moves"])
            title = f"{position.turn.name.title()}'s moves"
            print_rows(row["moves"], _MOVE_COLUMNS if counted else _MOVE_COLUMNS[:2], title=title)
        _show_counts(row)
    if any(move["value"] is None for move in row["moves"]):
        note("A move with no value is so near a draw by rule that the search could not settle it.")


def _show_counts(row: Row) -> None:
    if row["positions"] is not None:
        say(
            f"\n{plural(row['positions'], 'position')} can be reached. The side to move wins "
            "{wins:,}, draws {draws:,} and loses {losses:,}.".format(**row)
        )
    if odds := row.get("random_play_without_repetition"):
        say(
            "Random play with repetitions=0: White wins {first_wins:.4%}, "
            "Black wins {second_wins:.4%}, and {draws:.4%} are drawn.".format(**odds)
        )


def _flattened(row: Row) -> Iterator[Row]:
    """A line per move, each with the position's own figures."""
    shared = {key: value for key, value in row.items() if not isinstance(value, list | dict)}
    shared.pop("random_play_without_repetition", None)
    for move in row["moves"] or [dict.fromkeys(("move", "value", "turns_to_end"))]:
        yield shared | {
            "move": move["move"],
            "move_value": move["value"],
            "move_turns_to_end": move["turns_to_end"],
        }


def _headline(position: Position, value: str | None, turns: int | None) -> str:
    if position.outcome is not None:
        return f"the game is over, {position.outcome.result} ({position.outcome.reason})."
    if value is None:
        return "the value is not known."
    if value == "draw":
        return "a draw with best play."
    winner = position.turn if value == "win" else position.turn.opponent
    length = "" if turns is None else f", in {plural(turns, 'turn')}"
    return f"{winner.name.title()} wins with best play{length}."
