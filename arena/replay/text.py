"""Boards and replays as lines of text. Colour only repeats what the characters say."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from rich.text import Text

from arena.records.game import Game
from arena.replay import frames as playback
from arena.replay.frames import Frame, Replay
from mill_common.words import escape_controls, shorten
from mill_engine.color import Color
from mill_engine.drawing import board_rows
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant

_STYLES = {
    "white": "bold black on bright_white",
    "black": "bold white on blue",
    "line": "dim",
    "source": "bold",
    "removed": "bold red",
    "marked": "bold",
    "": "",
}
_GAP = "    "
_NAME_LENGTH = 32


def legend(variant: Variant) -> str:
    return (
        "[W] last move   ( ) came from   x removed   =W= in a mill" + "   # marked" * variant.marks
    )


def draw_board(
    position: Position, move: Move | None = None, in_mills: Collection[str] = ()
) -> list[Text]:
    """The lines of the drawing, all of one width, with the turn that led here marked."""
    pieces = {point: color for color in Color for point in position.pieces(color)}
    rows = board_rows(position.variant, pieces, position.marked, move, in_mills)
    return [Text.assemble(*((signs, _STYLES[kind]) for signs, kind in row)) for row in rows]


def heading(game: Game) -> str:
    return escape_controls(
        f"Game {game.id}, {game.variant.name}: {game.white} (White) against {game.black}"
    )


def remarks(game: Game, frames: Sequence[Frame], turn: int) -> list[Text]:
    """What happened on this turn, and after the last one how the game ended."""
    frame = frames[turn]
    lines = [Text(f"Turn {turn} of {len(game.moves)}: {playback.describe_turn(frame)}")]
    if frame.mark:
        lines.append(Text(f"{frame.mark.sign} {frame.mark.words}", "bold red"))
    if turn == game.opening_turns and (lost := playback.describe_opening(game, frame.value)):
        lines.append(Text(lost))
    if frame.turn == len(game.moves):
        lines.append(Text(verdict(game), "bold"))
    return lines


def details(replay: Replay, turn: int) -> list[Text]:
    """The position's text, and what the mover noted and printed."""
    game, frame = replay.game, replay.frames[turn]
    lines = [Text(f"Position: {frame.position}")]
    if frame.estimate is not None:
        lines.append(Text(f"Estimate: White can expect about {frame.estimate:.0%}"))
    if notes := playback.describe_notes(frame):
        lines.append(Text(notes))
    mover = playback.side(frame.position.turn.opponent)
    lines += _printed(replay, turn, f"{mover} printed:" if turn else "Printed before the game:")
    if turn == len(game.moves):
        next_mover = playback.side(frame.position.turn)
        lines += _printed(replay, turn + 1, f"{next_mover} printed on turn {turn + 1}:")
    return lines


def forfeit(replay: Replay) -> list[Text]:
    """A forfeit's reason and the way to debug it, or the comment that ends another game."""
    lines = escape_controls(replay.game.comment, keep="\n").splitlines()
    debug = [f"Debug it: {escape_controls(replay.debug)}"] if replay.debug else []
    return [Text(line) for line in (*lines, *debug)]


def _printed(replay: Replay, turn: int, title: str) -> list[Text]:
    lines = replay.printed.get(turn, "").rstrip().expandtabs().splitlines()
    return [Text(title), *(Text(f"  {line}") for line in lines)] if lines else []


def verdict(game: Game) -> str:
    return f"{game.result} {playback.describe_ending(game)}".removeprefix("* ")


def board_and_players(frame: Frame, names: Sequence[str], more: Sequence[Text] = ()) -> list[Text]:
    """The board, and to its right both players with their pieces, then any further lines."""
    position = frame.position
    board = draw_board(position, frame.move, {point for mill in frame.mills for point in mill})
    panel = []
    for color, name in zip(Color, names, strict=True):
        panel += [
            Text(f"{playback.side(color)}: {shorten(escape_controls(name), _NAME_LENGTH)}", "bold"),
            Text(
                f"  {len(position.pieces(color))} on the board, {position.in_hand(color)} in hand"
            ),
        ]
        spent = ["-".join(mill) for mill in position.spent_mills(color)]
        panel += [
            Text(f"  {'spent:' if at == 0 else '':<6} {' '.join(spent[at : at + 3])}")
            for at in range(0, len(spent), 3)
        ]
    blank = Text(" " * len(board[0]))
    return [
        Text.assemble(left, _GAP, right)
        for left, right in zip_longest(board, [*panel, blank, *more], fillvalue=blank)
    ]


def move_list(frames: Sequence[Frame], turn: int, rows: int) -> list[Text]:
    """That many rows of two turns each, around the given turn, which `>` points to."""
    pairs = [frames[at : at + 2] for at in range(1, len(frames), 2)]
    first = max(0, min((turn - 1) // 2 - rows // 2, len(pairs) - rows))
    return [
        Text.assemble(*(_listed(frame, frame.turn == turn) for frame in pair))
        for pair in pairs[first : first + rows]
    ]


def _listed(frame: Frame, current: bool) -> tuple[str, str]:
    move = f"{frame.move}{frame.mark.sign if frame.mark else ''}"
    style = "reverse" if current else "red" if frame.mark else ""
    return f"{'>' if current else ' '}{frame.turn:>3} {move:<11}", style
