"""What sharp openings and adjudication save a sequential test, and what they change."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.records.adjudication import USUAL_TURNS, Adjudication
from arena.records.game import Game
from arena.records.loading.sources import load_games
from arena.stats.scores import BOUND, PAIR_SCORES, llr
from arena.tournament.adjudicator import Adjudicator, plan_adjudication
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT
from mill_engine.catalog import get_variant

CLOSE_BOTS = ((100_000, 50_000), (50_000, 30_000), (20_000, 14_000))  # alphabeta's nodes
SEEDS = (1, 2, 3)
BOTH = ("--sharp-openings", "--adjudicate")
_PLAYED_OUT = {"alphabeta": 1000, "mcts": 500}  # games of each against itself
_EQUAL_BOT, _EQUAL_GAMES, _EQUAL_BOUNDS = "alphabeta:nodes=500", 8000, (0, 60)


def measure(workspace: Path) -> Iterator[object]:
    yield _false_alarms(workspace)
    for bot, games in _PLAYED_OUT.items():
        flags = ["--games", str(games), "--sharp-openings", "--record-turns"]
        _match(workspace, bot, [bot, f"{bot}:copy=2", *flags])
        yield _changes(bot, workspace, [bot])
    plain = []
    for more, fewer in CLOSE_BOTS:
        words = [f"alphabeta:nodes={more}", f"alphabeta:nodes={fewer}", "--record-turns"]
        plain += [f"plain-{more}-{seed}" for seed in SEEDS]
        ours, verdicts = _tests(workspace, f"both-{more}", [*words, *BOTH])
        peer, theirs = _tests(workspace, f"plain-{more}", words)
        work = f"A verdict on {more:,} nodes against {fewer:,}"
        yield Row.at_most(0.33, work, ours, "with neither", peer, "s of CPU")
        yield f"  With both: {verdicts}. With neither: {theirs}."
    yield _changes("alphabeta of 14,000 to 100,000 nodes", workspace, plain)


def _match(workspace: Path, name: str, words: Sequence[str], seed: int = 1) -> tuple[float, str]:
    """The CPU time of the whole command, and its verdict."""
    fixed = ["--variant", VARIANT, "--name", name, "--seed", str(seed), "--format", "json"]
    before = os.times()
    done = subprocess.run(
        [*ARENA, "match", *words, *fixed, "--no-report"], cwd=workspace, capture_output=True
    )
    row = json.loads(done.stdout)[-1]
    return sum(os.times()[2:4]) - sum(before[2:4]), f"{row['verdict']} in {row['games']} games"


def _tests(workspace: Path, name: str, words: Sequence[str]) -> tuple[float, str]:
    runs = [_match(workspace, f"{name}-{n}", [*words, "--sprt", "0", "20"], n) for n in SEEDS]
    return sum(cpu for cpu, _ in runs) / len(runs), ", ".join(verdict for _, verdict in runs)


def _games(workspace: Path, name: str) -> list[Game]:
    games = load_games([workspace / "results" / name])
    return list(games.games(games.frame.index))


def _changes(who: str, workspace: Path, names: Sequence[str]) -> str:
    """For each rule alone, and for all: how many of the games, played out, ended otherwise."""
    games = [game for name in names for game in _games(workspace, name)]
    variant = get_variant(VARIANT)
    every = plan_adjudication(USUAL_TURNS, {}, [variant])
    settings = {
        rule: plan_adjudication({}, {rule: n}, [variant]) for rule, n in every.rules.items()
    }
    shares = [
        f"{rule} {_changed(games, it):.1%}" for rule, it in (settings | {"all": every}).items()
    ]
    return f"Results changed in {len(games):,} games of {who}: {', '.join(shares)}."


def _changed(games: Sequence[Game], adjudication: Adjudication) -> float:
    judge = Adjudicator(adjudication, games[0].variant)
    verdicts = ((judge.first_verdict(game), game) for game in games)
    return sum(found[1].result != game.result for found, game in verdicts if found) / len(games)


def _false_alarms(workspace: Path) -> str:
    """One long match of equal bots, taken as one sequential test after another."""
    bots = [_EQUAL_BOT, f"{_EQUAL_BOT},copy=2"]
    _match(workspace, "equal", [*bots, "--games", str(_EQUAL_GAMES), *BOTH])
    scores = load_games([workspace / "results" / "equal"]).frame["score"].tolist()
    counts, alarms = [0] * len(PAIR_SCORES), Counter[bool]()
    for one, other in zip(scores[::2], scores[1::2], strict=True):
        counts[round(2 * (one + 1 - other))] += 1
        if abs(ratio := llr(counts, *_EQUAL_BOUNDS)) >= BOUND:
            alarms[ratio > 0] += 1
            counts = [0] * len(PAIR_SCORES)
    return f"Equal bots: {alarms[True]} false alarms in {alarms.total()} tests; 5% are promised."
