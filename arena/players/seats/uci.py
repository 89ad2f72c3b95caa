"""Engines that speak Sanmill's dialect of UCI, in which a removal is a move of its own."""

import math
import re
from collections.abc import Mapping
from time import perf_counter

from arena.players.process.bot_process import BotProcess
from arena.players.seat import Forfeit, GameStart, add_notes
from arena.players.seats.remote import ProgramSeat
from arena.players.turn import Notes, TurnRequest
from mill_common.errors import InputError, UsageError
from mill_common.words import did_you_mean, shorten
from mill_engine.catalog import get_variant
from mill_engine.color import Color
from mill_engine.position import Position, afresh
from mill_engine.search.policy_bot import ANY_BOTS_OPTIONS, COPY, Options, fair_share
from mill_engine.variant import Variant, special_rules

TIME_OPTION = "time"  # seconds a search; ours, and not passed to the engine
_SHARE = 0.6  # of the time left: a stopped search still has to answer, and a removal may follow
_MOST_MOVE_TIME = 60
_OPTION = re.compile(r"option name (.+?) type \w+(?: default (\S*))?")
_BEST = re.compile(r"(?:info\b.*\s)?bestmove\s+(\S+)")
_FIGURE = re.compile(r"\b(depth|nodes|score|mate)(?: cp)? ([-+]?\d{1,18})\b")
_PV = re.compile(r"\bpv((?: x?[a-g][1-7](?:[-x][a-g][1-7])*)+)")
_GAME_OVER = ("draw", "none", "(none)")  # Sanmill counts a slide as quiet before its removal comes
MOST_QUIET = 200  # the largest value of Sanmill's NMoveRule
# Nine Men's Morris, which an engine plays that does not list these options.
USUAL_RULES = {
    "PiecesCount": "9",
    "HasDiagonalLines": "false",
    "BoardFullAction": "0",
    "MayMoveInPlacingPhase": "false",
    "MayFly": "true",
    "MayRemoveFromMillsAlways": "false",
    "MillFormationActionInPlacingPhase": "0",
    "RestrictRepeatedMillsFormation": "false",
}
_DRAW_ON_FULL_BOARD = 4
_MARK_REMOVED_PIECES = 4
_SPECIAL_RULES = ("marks", "bar_mill_return", "endgame_quiet_limit")  # those that have an option


def draw_options(repetitions: int, quiet_limit: int, endgame_limit: int) -> dict[str, str]:
    """The nearest that Sanmill has to our draw rules. They only guide its search."""
    quiet = max(10, min(quiet_limit or MOST_QUIET, MOST_QUIET))
    return {
        "ThreefoldRepetitionRule": str(repetitions in (2, 3)).lower(),
        "NMoveRule": str(quiet),
        "EndgameNMoveRule": str(max(5, min(endgame_limit or quiet, quiet))),
    }


_NO_DRAWS = draw_options(repetitions=0, quiet_limit=0, endgame_limit=0)


class UciSeat(ProgramSeat):
    farewell = b"quit\n"

    def greet(self, process: BotProcess) -> None:
        self.tell(process, "uci\n")
        self._known: dict[str, tuple[str, str]] = {}  # by folded name: the name, and the value
        while not (line := self._read(process) or "").endswith("uciok"):
            if found := _OPTION.match(line):
                self._known[found[1].lower()] = found[1], found[2] or ""
        for key, value in self.player.options.items():
            is_ours = key in ANY_BOTS_OPTIONS and key.lower() not in self._known
            if is_ours or key in (TIME_OPTION, COPY):
                continue
            if key.lower() not in self._known:
                hint = did_you_mean(key, (name for name, _ in self._known.values()))
                raise Forfeit("crash", f'the engine has no option named "{key}"{hint}')
            self._set(process, key, value)
        try:
            options = Options(self.player.options, *self.player.options)
            self._seconds = options.number(TIME_OPTION, 1e6, 0.001, 1e6)
        except InputError as error:
            raise Forfeit("crash", str(error)) from None

    def announce(self, process: BotProcess, start: GameStart) -> None:
        variant = start.position.variant
        rules = rule_options(variant)
        for name, value in rules.items():
            if name.lower() not in self._known and value != USUAL_RULES[name]:
                lack = f'it has no option named "{name}"'
                raise Forfeit("crash", f"the engine cannot play {variant.name}: {lack}")
        self._change(process, rules)
        draws = draw_options(variant.repetitions, variant.quiet_limit, variant.endgame_quiet_limit)
        self._suggest(process, draws)
        self._increment = start.increment
        is_empty = not variant.start and start.position == Position.start(variant)
        self._start = "startpos" if is_empty else f"fen {start.position.fen()}"
        self.tell(process, "ucinewgame\n")
        self._synchronise(process)

    def ask(self, process: BotProcess, turn: TurnRequest, deadline: float, notes: Notes) -> str:
        self._turn, self._deadline = turn, deadline
        step = self._best(process, [], notes)
        if any(str(move).startswith(step + "x") for move in turn.position.legal_moves()):
            step += self._best(process, [step], {})
        return shorten(step)

    def _best(self, process: BotProcess, steps: list[str], notes: Notes) -> str:
        """The next part of the turn, of which `steps` are chosen."""
        played = " ".join(self._turn.moves).replace("x", " x").split()
        step = self._search(process, self._start, played + steps, notes)
        if step not in _GAME_OVER:
            return step
        # Only the referee ends a game, so the engine is asked again without its own draw rules.
        before = dict(self._known[key] for key in map(str.lower, _NO_DRAWS) if key in self._known)
        self._change(process, _NO_DRAWS)
        start, position = self._start, self._turn.position
        if position.quiet_turns + 1 >= MOST_QUIET:  # no option lifts that limit
            start, played = f"fen {afresh(position).fen()}", []
        step = self._search(process, start, played + steps, notes)
        self._change(process, before)
        if step in _GAME_OVER:
            raise Forfeit("illegal-move", f'it answered "{step}" in a game that is not over')
        return step

    def _search(self, process: BotProcess, start: str, steps: list[str], notes: Notes) -> str:
        left = (self._deadline - perf_counter()) * _SHARE
        seconds = max(
            0.001, min(self._seconds, fair_share(left, self._turn.clock, self._increment))
        )
        # Sanmill 7.4.6 ignores movetime, and stops after MoveTime, in whole seconds.
        self._suggest(process, {"MoveTime": str(min(math.ceil(seconds), _MOST_MOVE_TIME))})
        self._synchronise(process)  # so that nothing left from an earlier search counts
        played = f" moves {' '.join(steps)}" if steps else ""
        self.tell(process, f"position {start}{played}\ngo movetime {round(seconds * 1000)}\n")
        until = perf_counter() + min(seconds, (self._deadline - perf_counter()) * _SHARE)
        while True:
            line = self._read(process, until) or ""
            if line.startswith("info"):
                add_notes(notes, read_info(line, self._turn.position.turn))
            if found := _BEST.match(line):
                return found[1].lower()
            if perf_counter() >= until:
                self.tell(process, "stop\n")
                until = math.inf

    def _synchronise(self, process: BotProcess) -> None:
        self.tell(process, "isready\n")
        while not (self._read(process) or "").endswith("readyok"):
            pass

    def _suggest(self, process: BotProcess, options: Mapping[str, str]) -> None:
        """Changes those of the options that the user has not chosen."""
        chosen = set(map(str.lower, self.player.options))
        self._change(process, {k: v for k, v in options.items() if k.lower() not in chosen})

    def _change(self, process: BotProcess, options: Mapping[str, str]) -> None:
        """Sets those of the options that the engine has, with another value."""
        for name, value in options.items():
            if self._known.get(name.lower(), (name, value))[1] != value:
                self._set(process, name, value)

    def _set(self, process: BotProcess, key: str, value: str) -> None:
        name = self._known[key.lower()][0]
        self._known[key.lower()] = name, value
        self.tell(process, f"setoption name {name} value {value}\n")

    def _read(self, process: BotProcess, until: float = math.inf) -> str | None:
        line = self.hear(process, until)
        if line is None:
            return None
        if line.strip() != b"readyok":
            self.keep(process, line)
        return line.decode(errors="replace").strip()


def read_info(line: str, mover: Color) -> dict[str, object]:
    """The notes in an `info` line, with the score for the side to move."""
    words = " ".join(line.split()).partition(" string ")[0]
    if re.match(r"info (topn|analysis)\b|.* multipv (?!1\b)", words):  # about other moves
        return {}
    values: dict[str, object] = {}
    # Sanmill puts the score in one line with its best move, and gives it for White.
    sign = -1 if mover is Color.BLACK and " bestmove " in words else 1
    for key, number in _FIGURE.findall(words):
        if key in ("score", "mate"):
            values |= {"score": None, "mate": None, key: sign * int(number)}
        else:
            values[key] = int(number)
    if found := _PV.search(words):
        values["pv"] = found[1].replace(" x", "x").strip()
    return values


def rule_options(variant: Variant) -> dict[str, str]:
    """The options without which an engine would play illegal moves. Refuses rules beyond them."""
    plain, diagonal = (_board(get_variant(name)) for name in ("morris", "twelve-mens-morris"))
    if _board(variant) not in (plain, diagonal):
        lack = "knows only the board of 24 points, with or without diagonals"
    elif variant.mill != "remove":
        lack = "knows only mills that remove a piece"
    elif not 9 <= variant.pieces <= 12:
        lack = "knows only 9 to 12 pieces a side"
    elif variant.remove_from_mills == "never":
        lack = "has no rule by which pieces in mills are never removed"
    elif variant.one_time_mills:
        lack = "counts a mill as spent once each of its points has been in any mill, and we do not"
    elif variant.marks and variant.slide_while_placing:
        lack = "has another rule for marks where pieces may slide while placing"
    elif others := [key for key in special_rules(variant) if key not in _SPECIAL_RULES]:
        lack = f'has no option for the rule "{others[0]}"'
    else:
        values = (
            variant.pieces,
            _board(variant) == diagonal,
            _DRAW_ON_FULL_BOARD if variant.full_board_draws else 0,
            variant.slide_while_placing,
            variant.flying,
            variant.remove_from_mills == "always",
            _MARK_REMOVED_PIECES if variant.marks else 0,
            variant.bar_mill_return,
        )
        return {name: str(value).lower() for name, value in zip(USUAL_RULES, values, strict=True)}
    raise UsageError(f"a UCI engine {lack}; use --variant nine-mens-morris")


def _board(variant: Variant) -> object:
    return dict(variant.neighbours), {frozenset(mill) for mill in variant.mills}
