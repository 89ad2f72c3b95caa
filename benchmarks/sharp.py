"""What sharp openings and adjudication save a sequential test, and what they change."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from arena.records.adjudication import BY_TABLES, USUAL_TURNS, Adjudication
from arena.records.game import Game
from arena.records.loading.sources import load_games
from arena.stats.scores import BOUND, PAIR_SCORES, llr
from arena.tournament.adjudicator import Adjudicator, plan_adjudication
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT
from mill_engine.catalog import get_variant

# alphabeta's nodes
CLOSE_BOTS = ((200_000, 100_000), (100_000, 50_000), (50_000, 30_000), (20_000, 14_000))
USUAL = ("--sharp-openings", "--adjudicate")
_AT_ONCE = dict.fromkeys(BY_TABLES, 2)
HASTY = (*USUAL, *Adjudication.of(_AT_ONCE).flags())
_TESTS = {(): 3, USUAL: 3, HASTY: 8}  # the hasty ones are cheap, and vary the most in length
_PLAYED_OUT = {"alphabeta": 1000, "mcts": 500}  # games of each against itself
_EQUAL_BOT, _EQUAL_GAMES, _EQUAL_BOUNDS = "alphabeta:nodes=500", 8000, (0, 60)


class _Test(NamedTuple):
    name: str
    cpu: float  # of the whole command
    verdict: str
    games: int


def measure(workspace: Path) -> Iterator[object]:
    plain = []
    for more, fewer in CLOSE_BOTS:
        bots = [f"alphabeta:nodes={more}", f"alphabeta:nodes={fewer}", "--record-turns"]
        tests = {flags: list[_Test]() for flags in _TESTS}
        for seed in range(1, max(_TESTS.values()) + 1):
            for flags in (flags for flags, count in _TESTS.items() if seed <= count):
                tests[flags].append(_match(workspace, [*bots, "--sprt", "0", "20", *flags], seed))
        plain += tests[()]
        for label, flags in (("Usual rules", USUAL), ("Hasty rules", HASTY)):
            work = f"{label}: {more:,} nodes against {fewer:,}"
            ours, peer = (mean(test.cpu for test in tests[key]) for key in (flags, ()))
            row = Row.at_most(0.33, work, ours, "with neither flag", peer, "s of CPU")
            yield replace(row, note=_verdicts(tests[flags]))
        yield f"  With neither flag: {_verdicts(tests[()])}"
    yield _changes("the tests with neither flag", workspace, plain)
    for bot, games in _PLAYED_OUT.items():
        words = [bot, f"{bot}:copy=2", "--games", str(games), "--sharp-openings", "--record-turns"]
        yield _changes(bot, workspace, [_match(workspace, words)])
    yield f"Equal bots, usual rules: {_false_alarms(workspace, USUAL)}"
    yield f"Equal bots, hasty rules: {_false_alarms(workspace, HASTY)}"


def _match(workspace: Path, words: Sequence[str], seed: int = 1) -> _Test:
    name = f"match-{len(list(workspace.glob('results/*')))}"
    fixed = ["--variant", VARIANT, "--name", name, "--seed", str(seed), "--format", "json"]
    before = os.times()
    done = subprocess.run(
        [*ARENA, "match", *words, *fixed, "--no-report"], cwd=workspace, capture_output=True
    )
    row = json.loads(done.stdout)[-1]
    return _Test(name, sum(os.times()[2:4]) - sum(before[2:4]), row["verdict"], row["games"])


def _verdicts(tests: Sequence[_Test]) -> str:
    cpu = [test.cpu for test in tests]
    listed = ", ".join(f"{test.verdict} in {test.games}" for test in tests)
    return f"{listed} games; standard error {stdev(cpu) / len(cpu) ** 0.5:.0f} s."


def _games(workspace: Path, name: str) -> list[Game]:
    games = load_games([workspace / "results" / name])
    return list(games.games(games.frame.index))


def _changes(who: str, workspace: Path, tests: Sequence[_Test]) -> str:
    """For each rule alone, and together: how many of the games, played out, ended otherwise."""
    games = [game for test in tests for game in _games(workspace, test.name)]
    variant = get_variant(VARIANT)
    every = plan_adjudication(USUAL_TURNS, {}, [variant])
    settings = {
        rule: plan_adjudication({}, {rule: n}, [variant]) for rule, n in every.rules.items()
    }
    settings |= {"all": every, "hasty": plan_adjudication(USUAL_TURNS, _AT_ONCE, [variant])}
    shares = [f"{rule} {_changed(games, it):.1%}" for rule, it in settings.items()]
    return f"Results changed in {len(games):,} games of {who}: {', '.join(shares)}."


def _changed(games: Sequence[Game], adjudication: Adjudication) -> float:
    judge = Adjudicator(adjudication, games[0].variant)
    verdicts = ((judge.first_verdict(game), game) for game in games)
    return sum(found[1].result != game.result for found, game in verdicts if found) / len(games)


def _false_alarms(workspace: Path, flags: Sequence[str]) -> str:
    """One long match of equal bots, taken as one sequential test after another."""
    bots = [_EQUAL_BOT, f"{_EQUAL_BOT},copy=2"]
    match = _match(workspace, [*bots, "--games", str(_EQUAL_GAMES), *flags])
    scores = load_games([workspace / "results" / match.name]).frame["score"].tolist()
    counts, alarms = [0] * len(PAIR_SCORES), Counter[bool]()
    for one, other in zip(scores[::2], scores[1::2], strict=True):
        counts[round(2 * (one + 1 - other))] += 1
        if abs(ratio := llr(counts, *_EQUAL_BOUNDS)) >= BOUND:
            alarms[ratio > 0] += 1
            counts = [0] * len(PAIR_SCORES)
    return f"{alarms[True]} false alarms in {alarms.total()} tests; 5% are promised."
