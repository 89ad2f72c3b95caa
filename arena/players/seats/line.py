"""Programs in any language, over standard input and output.

`docs/reference/protocol.md` is the contract.
"""

import re
from math import inf
from time import perf_counter

from arena.players.process.bot_process import BotProcess
from arena.players.seat import Forfeit, GameStart, add_notes, read_note
from arena.players.seats.remote import ProgramSeat
from arena.players.turn import Notes, TurnRequest
from mill_common.words import shorten
from mill_engine import bits
from mill_engine.position import Position
from mill_engine.variant import packed

VERSION = 1
_MOMENT = 0.0005


class LineSeat(ProgramSeat):
    def greet(self, process: BotProcess) -> None:
        options = "".join(f"option {key}={value}\n" for key, value in self.player.options.items())
        self.tell(process, f"protocol {VERSION}\n{options}")

    def announce(self, process: BotProcess, start: GameStart) -> None:
        variant = start.position.variant
        points = (variant.points[at] for rank in packed(variant).ranks for at in rank)
        color = f"color {('white', 'black')[start.side]}"
        self.tell(
            process,
            f"variant {variant.name}\n"
            f"points {' '.join(points)}\n"
            f"{color}\n"
            f"seed {bits.mix(start.seed + start.side) >> 33}\n"
            + (f"start {start.position}\n" if start.position != Position.start(variant) else "")
            + "newgame\n",
        )
        self._increment = start.increment
        self._await(process, "ready", color, {})

    def ask(self, process: BotProcess, turn: TurnRequest, deadline: float, notes: Notes) -> str:
        number = len(turn.moves) + 1
        lines = [
            f"position {turn.position}",
            f"last {turn.moves[-1] if turn.moves else '-'}",
            f"legal {' '.join(map(str, turn.position.legal_moves()))}",
            f"time {int(turn.limit * 1000)}",
        ]
        if turn.clock is not None:
            lines.append(f"clock {int(turn.clock * 1000)} {int(self._increment * 1000)}")
        self.tell(process, "\n".join(lines) + f"\ngo {number}\n")
        return shorten(self._await(process, f"move {number} MOVE", lines[3], notes)[-1])

    def _await(self, process: BotProcess, wanted: str, harmless: str, notes: Notes) -> list[str]:
        """The words of the answer. Other lines are notes, or the bot's output.

        An answer at the end of a line, behind text that lacked its newline, may be mere talk. It
        counts if the bot goes back to reading with no better one, which a `harmless` line shows.
        """
        pattern = wanted.split()
        behind_text: list[str] = []
        finished = False
        while True:
            line = self._read(process, wanted, perf_counter() + _MOMENT if behind_text else inf)
            if line is None:
                if finished:
                    return behind_text
                finished = process.awaits_input()
                continue
            words = line.decode(errors="replace").split()
            if len(words) == len(pattern) and words[:2] == pattern[:2]:
                return words
            if len(words) > 3 and words[:2] == ["note", str(process.turn)]:
                problems = add_notes(notes, {words[2]: read_note(" ".join(words[3:]))})
                line = "".join(problems).encode()
                if not line:
                    continue
            elif _ends_with(words, pattern):
                if not behind_text:
                    self.tell(process, f"{harmless}\n")
                behind_text = words
            process.collect_output()  # keeps the two streams roughly in order
            self.keep(process, line)

    def _read(self, process: BotProcess, wanted: str, until: float) -> bytes | None:
        try:
            return self.hear(process, until)
        except Forfeit as forfeit:
            if forfeit.termination != "timeout":
                raise
            raise Forfeit("timeout", f'{forfeit} with a flushed line "{wanted}"') from None


def _ends_with(words: list[str], pattern: list[str]) -> bool:
    answer = " ".join(pattern).replace("MOVE", r"[a-w]\d\S*")
    return re.search(f"{answer}$", " ".join(words[-len(pattern) :]), re.I) is not None
