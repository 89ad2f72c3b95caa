"""Writes a game as PGN, ours or Sanmill's. Every logged game passes here, so it is compiled."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from arena.records.syntax import (
    MAX_TURN_COMMENTS,
    black_moves_first,
    comment_text,
    tag_line,
    unescape,
)
from mill_common.errors import UsageError
from mill_common.words import escape_controls
from mill_engine.catalog import get_variant
from mill_engine.endings import FORFEITS
from mill_engine.variant import Variant, packed

if TYPE_CHECKING:
    from arena.records.game import Game

_WIDTH = 79
_LONE_SPACE = re.compile(r"(?<! ) (?! )")  # where a comment can be wrapped and read back as it was
# Sanmill 8 picks its rules by these exact names. 7.4.6 ignores the tag, and keeps those it has.
_NAMES = {
    "nine-mens-morris": "Nine Men's Morris",
    "twelve-mens-morris": "Twelve Men's Morris",
    "lasker-morris": "Lasker Morris",
    "morabaraba": "Morabaraba",
    "one-time-mill": "Russian Mill",
    "cham-gonu": "Cham Gonu",
    "cheng-san-qi": "Cheng San Qi",
}


def format_game(game: "Game") -> str:
    """The tags, the moves in lines of under 80 characters, the result and a blank line."""
    return "".join(_tag_lines(game)) + "\n" + move_text(game)


def tags_of(game: "Game") -> dict[str, str]:
    pairs = [line[1:].removesuffix('"]\n').split(' "', 1) for line in _tag_lines(game)]
    return {name: unescape(written) for name, written in pairs}


def _tag_lines(game: "Game") -> list[str]:
    tags = [
        tag_line("Event", game.event),
        '[Site "?"]\n',
        tag_line("Date", game.date),
        '[Round "?"]\n' if game.round is None else f'[Round "{game.round}"]\n',
        tag_line("White", game.white),
        tag_line("Black", game.black),
        f'[Result "{game.result}"]\n',
        tag_line("Variant", game.variant.name),
        f'[GameId "{game.id}"]\n',
    ]
    if game.pair is not None:
        tags.append(f'[Pair "{game.pair}"]\n')
    if game.seed is not None:
        tags.append(f'[Seed "{game.seed}"]\n')
    if game.start:
        tags += ['[SetUp "1"]\n', f'[FEN "{game.start}"]\n']
    if game.opening_turns:
        tags.append(f'[OpeningTurns "{game.opening_turns}"]\n')
    if game.black_time_control:  # as cutechess writes two different ones
        tags.append(tag_line("WhiteTimeControl", game.time_control))
        tags.append(tag_line("BlackTimeControl", game.black_time_control))
    elif game.time_control:
        tags.append(tag_line("TimeControl", game.time_control))
    if game.white_time is not None:
        tags.append(_time_line("WhiteTime", game.white_time))
    if game.black_time is not None:
        tags.append(_time_line("BlackTime", game.black_time))
    tags.append(f'[Termination "{game.termination}"]\n')
    return tags


def _time_line(name: str, seconds: float) -> str:
    micros = int(seconds * 1e6 + 0.5) if seconds > 0 else 0
    return f'[{name} "{micros // 1000000}.{micros % 1000000:06d}"]\n'


def move_text(game: "Game") -> str:
    """The numbered moves with their comments, the result and a blank line."""
    if game.comment or game.turn_comments or (game.start and black_moves_first(game.start)):
        return _wrapped(_words(game))
    return _plain_text(tuple(game.moves), game.result)


def _words(game: "Game") -> list[str]:
    """What may stand on different lines. A number stays with its move."""
    words = []
    skipped = int(black_moves_first(game.start))
    room = MAX_TURN_COMMENTS
    comment = ""
    for turn, move in enumerate(game.moves):
        number, black = divmod(turn + skipped, 2)
        dots = "..." if black else "."
        words.append(move if black and turn and not comment else f"{number + 1}{dots} {move}")
        comment = game.turn_comments[turn] if turn < len(game.turn_comments) else ""
        if comment:
            written = comment_text(comment)
            room -= len(written)
            words += _LONE_SPACE.split(written) if room >= 0 else []
    # A forfeit's last comment is its reason, so an empty one keeps a move's from passing for it.
    if game.comment or (comment and game.termination in FORFEITS):
        words += _LONE_SPACE.split(comment_text(game.comment))
    return [*words, game.result]


def _wrapped(words: list[str]) -> str:
    lines, line = [], words[0]
    for word in words[1:]:
        if len(line) + len(word) < _WIDTH:
            line += " " + word
        else:
            lines.append(line)
            line = " " + word if word[0] in "[%`" else word  # at the margin they mean other things
    return "\n".join([*lines, line, "\n"])


def _plain_text(moves: tuple[str, ...], ending: str) -> str:
    """A quicker way to the same text, for a game that White starts and that has no comment."""
    size = 0
    for move in moves:
        size += len(move) + 7  # a space, and half of a number
    buffer = bytearray(size + 16)
    out = buffer
    at = line_start = 0
    width = _WIDTH
    for turn in range(len(moves)):
        start = at
        if turn % 2 == 0:
            at = _write_number(out, at, turn // 2 + 1)
        move = moves[turn]
        for letter in move:
            out[at] = ord(letter)
            at += 1
        if at - line_start > width and start:
            out[start - 1] = ord("\n")
            line_start = start
        out[at] = ord(" ")
        at += 1
    if at and at - line_start + len(ending) > width:
        out[at - 1] = ord("\n")
    return f"{buffer[:at].decode('ascii')}{ending}\n\n"


def _write_number(out: bytearray, at: int, number: int) -> int:
    """Writes `12. `, and returns the index after it."""
    end = at + 1
    rest = number
    while rest >= 10:
        rest //= 10
        end += 1
    for index in range(end - 1, at - 1, -1):
        out[index] = ord("0") + number % 10
        number //= 10
    out[end] = ord(".")
    out[end + 1] = ord(" ")
    return end + 2


def sanmill_name(variant: Variant) -> str:
    """What Sanmill calls these rules, our two draw rules aside."""
    for ours, theirs in _NAMES.items():
        if packed(variant).board_fingerprint == packed(get_variant(ours)).board_fingerprint:
            return theirs
    raise UsageError(
        f"Sanmill does not play {variant.name}; choose {', '.join(_NAMES)} with --variant"
    )


def format_for_sanmill(game: "Game") -> str:
    """Only the tags that Sanmill knows. It reads no escapes but those of `"` and `\\`."""
    tags = {
        "Event": game.event,
        "Site": "?",
        "Date": game.date,
        "Round": str(game.round or "?"),
        "White": game.white,
        "Black": game.black,
        "Result": game.result,
        "Variant": sanmill_name(game.variant),
        "PlyCount": str(len(game.moves) + "".join(game.moves).count("x")),
    }
    if game.start:
        tags |= {"FEN": game.first_position().fen(), "SetUp": "1"}
    head = "".join(tag_line(name, escape_controls(value)) for name, value in tags.items())
    return f"{head}\n{move_text(replace(game, comment='', turn_comments=()))}"
