"""Checks and times the whole solution of Nine Men's Morris, which must be in the cache.

The reference comes from a solver that shares no code with ours, and ignores the draw rules.
`python -m benchmarks.solved_morris [GAMES]` runs this alone, with more games against alphabeta.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.analysis.review import DEFAULT_NODES, estimate_games
from arena.players.seats.builtin import make_policy
from arena.records.game import Game
from arena.system import usable_cores
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT, cost
from mill_engine.catalog import get_variant
from mill_engine.position import Position
from mill_engine.solving.api import oracle_for
from mill_engine.solving.oracle import Oracle

REFERENCE = Path(__file__).parents[1] / "tests" / "data" / "nine-mens-morris.json"
_LETTERS = "DLW"  # by a table's entry
_FIELD = ("random", "greedy", "alphabeta:depth=2", "alphabeta:depth=4", "alphabeta:nodes=2000")


def measure(workspace: Path, games: int = 4) -> list[str]:
    reference = json.loads(REFERENCE.read_text(encoding="utf-8"))
    lines = [estimates(reference)]
    oracle = oracle_for(get_variant(VARIANT))
    if oracle is None or not oracle.complete:
        return [*lines, f'The rest is not measured: it needs "arena solve {VARIANT}" first.']
    return [
        *lines,
        agreement(oracle, reference),
        first_answer(),
        analysis(workspace),
        *map(turn_time, ({}, {"error": "0.1"}, {"traps": "true"})),
        against_alphabeta(workspace, games),
    ]


def agreement(oracle: Oracle, reference: dict[str, Any]) -> str:
    def letter(position: Position) -> str:
        return _LETTERS[oracle.tablebase.entry(position).value]

    ours = {str(material): list(stats[:3]) for material, stats in oracle.tallies.items()}
    tables = [ours.get(name) == counts for name, counts in reference["tables"].items()]
    openings = []
    reached = Counter([Position.start(VARIANT)])
    for turns in range(1, len(reference["openings"]) + 1):
        before, reached, values = reached, Counter(), Counter[str]()
        for position, ways in before.items():
            for move in position.legal_moves():
                reached[position.play(move)] += ways
        for position, ways in reached.items():
            values[letter(position)] += ways
        openings.append([values[key] for key in "WDL"] == reference["openings"][str(turns)])
    games = [
        "".join(map(letter, _game(recorded).positions())) == recorded["values"]
        for recorded in reference["games"]
    ]
    parts = {"tables": tables, "opening counts": openings, "games": games}
    counts = ", ".join(f"{sum(same)} of {len(same)} {name}" for name, same in parts.items())
    verdict = "met" if all(tables + openings + games) else "MISSED"
    return f"Equal to the reference: {counts}: {verdict}."


def estimates(reference: dict[str, Any], nodes: int = DEFAULT_NODES) -> str:
    """The deciding turn of a game that was won is the last that changed the value."""
    decided = {}
    for recorded in reference["games"]:
        values = recorded["values"]
        changes = [n for n in range(1, len(values)) if values[n - 1 : n + 1] not in "WLW DD"]
        if recorded["result"] != "1/2-1/2" and changes:
            decided[_game(recorded)] = changes[-1]
    ranks = [
        [turn + 1 == decided[review.game] for turn in review.key_turns]
        for review in estimate_games(decided, nodes, usable_cores())
    ]
    return (
        f"At {nodes:,} nodes the largest swing is the deciding turn in "
        f"{sum(any(found[:1]) for found in ranks)} of {len(ranks)} won games, "
        f"and one of the three largest is in {sum(map(any, ranks))}."
    )


def first_answer() -> str:
    text = "W.B/.W./B../..WB../.../.../... w 6 6 0"
    seconds, megabytes = cost([*ARENA, "solve", VARIANT, "--position", text])
    row = Row.at_most(1, "solve --position", 1000 * seconds, "the limit", 2000, "ms")
    return f"{row} Peak memory {megabytes:,.0f} MB."


def analysis(workspace: Path) -> str:
    _run(workspace, "run", *_FIELD, "--games=100", "--opening-turns=2", *_flags("field"))
    began = time.perf_counter()
    rows = json.loads(_run(workspace, "analyze", "field", "--format=json"))
    seconds = time.perf_counter() - began
    graded, moves, sides = (sum(row[key] for row in rows) for key in ("graded", "moves", "games"))
    row = Row.at_most(1, f"analyze {sides // 2:,} games", seconds, "the limit", 60, "s")
    return f"{row} It graded {graded:,} of {moves:,} moves."


def turn_time(options: dict[str, str]) -> str:
    """Against itself from four random turns, with the blocks unpacked as play comes to them."""
    variant = get_variant(VARIANT)
    bot = make_policy("perfect", options, variant)
    opener = make_policy("perfect", {"error": "1"}, variant)
    times: list[float] = []
    for seed in range(30):
        position = Position.start(variant)
        for turn in range(4):
            position = position.play(opener.move(position, seed, turn, 1.0))
        while position.outcome is None:
            began = time.process_time()
            move = bot.move(position, seed, len(times), 1.0)
            times.append(time.process_time() - began)
            position = position.play(move)
    name = ":".join(["perfect", *(f"{key}={value}" for key, value in options.items())])
    mean = 1e6 * sum(times) / len(times)
    row = Row.at_most(1, f"a turn of {name}", mean, "the limit", 10_000, "µs")
    return f"{row} The slowest of {len(times):,} took {1000 * max(times):.0f} ms."


def against_alphabeta(workspace: Path, games: int) -> str:
    bots = "perfect:traps=true", "alphabeta:time=0.1"
    _run(workspace, "run", *bots, f"--games={games}", *_flags("traps"))
    rows = json.loads(_run(workspace, "games", "traps", "--format=json"))
    winners = Counter({"1-0": row["white"], "0-1": row["black"]}.get(row["result"]) for row in rows)
    return (
        f"Of {len(rows)} games from the start, {bots[1]} lost {winners[bots[0]]} to {bots[0]}, "
        f"drew {winners[None]} and won {winners[bots[1]]}."
    )


def _flags(name: str) -> list[str]:
    return [f"--variant={VARIANT}", "--seed=1", f"--name={name}", "--no-report"]


def _run(workspace: Path, *words: str) -> bytes:
    return subprocess.run([*ARENA, *words], cwd=workspace, check=True, capture_output=True).stdout


def _game(recorded: dict[str, str]) -> Game:
    return Game(
        id=1,
        variant=get_variant(VARIANT),
        white="white",
        black="black",
        result=recorded["result"],
        termination="unknown",
        moves=tuple(recorded["moves"].split()),
    )


if __name__ == "__main__":
    with TemporaryDirectory(prefix="mill-benchmark-") as folder:
        print(*measure(Path(folder), *map(int, sys.argv[1:2])), sep="\n")
