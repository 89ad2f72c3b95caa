"""`arena play`: a game against a bot, in the terminal."""

import io
import sys
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import complete_bot, complete_variant, opponent_time_option, seed_option
from arena.cli.output import print_lines, say
from arena.records.tournament import find_variant
from mill_common.errors import InputError
from mill_common.words import did_you_mean, shorten
from mill_engine.drawing import hidden_links
from mill_engine.errors import MalformedMoveError
from mill_engine.move import Move

if TYPE_CHECKING:
    from arena.human import HumanGame

_COMMANDS = {
    "moves": "list the legal moves",
    "undo": "take back your last turn",
    "board": "draw the board again",
    "resign": "give up",
    "quit": "stop; the game so far is kept",
    "help": "show this",
}
_SYNONYMS = {"?": "help", "h": "help", "u": "undo", "q": "quit", "exit": "quit"}


@click.command("play")
@click.argument("bot", shell_complete=complete_bot)
@click.option(
    "--variant",
    default="nine-mens-morris",
    show_default=True,
    metavar="VARIANT",
    shell_complete=complete_variant,
    help="The game to play: a name, or the path of a TOML file.",
)
@click.option(
    "--color",
    "--colour",
    type=click.Choice(("white", "black", "random"), case_sensitive=False),
    default="white",
    show_default=True,
    help="Your side. White starts.",
)
@opponent_time_option
@seed_option
def play_command(bot: str, variant: str, color: str, move_time: float, seed: int | None) -> None:
    """Play against a bot in the terminal.

    BOT is a registered name, a built-in name or a script's path. Type moves such as d2, d2-d3 or
    d2-d3xa7, or one of: moves, undo, board, resign, quit, help.

    The game is saved under played/ after every turn, for `arena replay`.
    """
    from arena.cli.terminal import unwinding_on_signals
    from arena.human import open_game

    rules = find_variant(variant)
    with unwinding_on_signals(), open_game(bot, rules, color, Path(), move_time, seed) as game:
        try:
            Dialogue(game).run()
        finally:
            if game.saved.folder:
                say(f"\nSaved. To see the game again: arena replay {game.saved.folder}")


class Dialogue:
    """Asks for the person's turns, and prints the board after every turn."""

    def __init__(self, game: "HumanGame") -> None:
        self._game = game
        self._closing: Move | None = None  # a step that waits for its removal

    def run(self) -> None:
        """Returns when the game is over, the person quits, or the input ends."""
        from arena.replay import frames as playback
        from arena.replay import text as replay_text

        game = self._game
        _prepare_input()
        say(f"{game.record.variant.title}: you are {playback.side(game.person)}.")
        say(f'Type a move such as {game.position.legal_moves()[0]}, or "help".')
        if links := hidden_links(game.position.variant):
            say(links)
        if game.position.turn is game.person:
            self._draw()
        while not game.over:
            if game.position.turn is not game.person:
                game.let_bot_move()
                if not game.record.comment:
                    self._draw()
            elif (typed := self._ask()) == "quit":
                break
            elif typed in _COMMANDS:
                self._obey(typed)
            elif typed:
                self._try_move(typed)
        if game.record.comment:
            say(game.record.comment)
        say(replay_text.verdict(game.record))

    def _ask(self) -> str:
        from arena import human

        prompt = "Your move: "
        if self._closing:
            choices = " ".join(human.removals(self._game.position, self._closing))
            prompt = f"{self._closing} closes a mill. Remove which of {choices}? "
        try:
            typed = input(prompt).strip().lower()
        except EOFError:
            say()
            return "quit"
        if not sys.stdin.isatty():
            say(shorten(typed))  # no terminal has echoed it
        return _SYNONYMS.get(typed, typed)

    def _obey(self, command: str) -> None:
        from arena.replay.text import legend

        if command == "moves":
            legal = " ".join(map(str, self._game.position.legal_moves()))
            say(textwrap.fill(legal, break_on_hyphens=False))
        elif command == "undo":
            self._undo()
        elif command == "board":
            self._draw()
        elif command == "resign":
            self._game.resign()
        else:
            say("Place with d2, slide with d2-d3, and remove with d2xa7 or d2-d3xa7.")
            for name, meaning in _COMMANDS.items():
                say(f"  {name:<8}{meaning}")
            say(legend(self._game.position.variant))

    def _try_move(self, typed: str) -> None:
        from arena import human

        move = None
        try:
            move = human.read_move(typed.lstrip("x× ") if self._closing else typed)
            if self._closing and move == Move(target=move.target):
                move = Move(self._closing.source, self._closing.target, move.target)
            if human.removals(self._game.position, move):
                self._closing = move
            else:
                self._game.play(move)
                self._closing = None
                self._draw()
        except InputError as error:
            command = (
                did_you_mean(typed, _COMMANDS) if isinstance(error, MalformedMoveError) else ""
            )
            say(f'"{typed}" is no move{command}' if command else f"{error}.")
            if not command and not self._closing:
                say(human.hint(self._game.position, move))

    def _undo(self) -> None:
        if self._closing:
            self._closing = None
        elif self._game.undo():
            self._draw()
        else:
            say("You have no turn to take back.")

    def _draw(self) -> None:
        from rich.text import Text

        from arena.replay import frames as playback
        from arena.replay import text as replay_text

        record, position = self._game.record, self._game.position
        frame = playback.frame_at(len(record.moves), position, (None, *record.moves)[-1])
        board = replay_text.board_and_players(frame, (record.white, record.black))
        print_lines([Text(), Text(f"Turn {frame.turn}: {playback.describe_turn(frame)}"), *board])


def _prepare_input() -> None:
    """Turns on line editing, and lets bytes that are no text through to be refused as moves."""
    sys.stdin = sys.stdin or io.StringIO()  # closed input has simply ended
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401
