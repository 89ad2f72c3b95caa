"""A script's own process: answers a `ScriptSeat` over two pipes that printing cannot reach.

The requests are in `marshal` format, and each reply is a line of text:

    ["load", ENTRY, OPTIONS]                        ok
    ["declared"]                                    ok JSON  each Option's fields, by its name
    ["options", OPTIONS]                            ok     they hold from the next game on
    ["variant", RULES]                              ok     it gets the next number, from 0
    ["game", VARIANT, START, SEED, SIDE, INCREMENT] ok     START is a set position, or empty
    (MOVES, DEADLINE, CLOCK)                        =MOVE  MOVES are those since the last request

DEADLINE is by `perf_counter`. A tab and the turn's notes, as JSON, may follow MOVE. Any
request may be answered `!TERMINATION REASON`. When the requests end, so does the process.
"""

import atexit
import os
import sys
import threading
from pathlib import Path

from arena import system
from arena.players.script.loader import search_path
from arena.players.script.runner import Script, end_fork
from arena.players.script.turns import answer_turns
from arena.players.seat import Forfeit, GameStart
from mill_common.words import escape_controls
from mill_engine.position import Position
from mill_engine.variant import Variant


def serve(requests: int, replies: int, memory_mb: int) -> None:
    _prepare(requests, replies, memory_mb)
    starts: list[Position] = []
    script: Script
    game = None
    while True:
        reply = "ok"
        try:
            match answer_turns(game, requests, replies):
                case ["load", entry, options]:
                    script = Script(Path.cwd(), entry, options)
                case ["declared"]:
                    from json import dumps  # only now, for the sake of a quick start

                    reply += " " + dumps(script.declared, default=vars)
                case ["options", options]:
                    script.set_options(options)
                case ["variant", rules]:
                    starts.append(Position.start(Variant.from_dict(rules)))
                case ["game", variant, text, seed, side, increment]:
                    game, start = None, starts[variant]
                    start = Position.parse(start.variant, text) if text else start
                    game = script.begin(GameStart(start, seed, side, increment))
                case _:
                    return
        except Forfeit as forfeit:
            reply = escape_controls(f"!{forfeit.termination} {forfeit}")
        os.write(replies, reply.encode() + b"\n")


def _prepare(requests: int, replies: int, memory_mb: int) -> None:
    # Only a backstop against one huge request: it counts memory that is never touched, too.
    system.prepare_host([requests, replies], most_reserved=(2 * memory_mb + 1024) << 20)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    sys.path[:] = search_path(Path.cwd())
    sys.argv[1:] = []


def main(words: list[str]) -> None:
    """Ends as any program does, with `atexit` and its files flushed, but waits for no thread."""
    pid = os.getpid()
    serve(*map(int, words))
    if os.getpid() != pid:
        end_fork()
    if sum(not thread.daemon for thread in threading.enumerate()) == 1:
        sys.exit(0)
    atexit._run_exitfuncs()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
