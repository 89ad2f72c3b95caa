"""`arena tune`: its time outside the games, and how near it comes to the best values known."""

import time
from pathlib import Path

import arena
from arena.records.manifest import read_manifest
from arena.records.tuning import read_steps
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT, cost

BOT = Path(__file__).parents[1] / "examples" / "weigher.py"
BEST = "threats=2,chances=0.45,room=0.13"  # found without the tuner, by playing out a grid
_WORKERS = 2
_BUDGET = "2m"
_GAMES = 6000  # against the best values
_TRIALS = 10  # of the loop that a tuner of one's own would run


def measure(folder: Path) -> list[Row]:
    words = ["tune", str(BOT), "--variant", VARIANT, "--budget", _BUDGET, "--seed", "1"]
    seconds, _ = cost(
        [*ARENA, *words, "--name", "t", "--workers", str(_WORKERS), "--no-report"], folder
    )
    manifest = read_manifest(folder / "results" / "t")
    assert manifest.tuning is not None
    steps = read_steps(folder / "results" / "t", manifest.tuning)
    tuned = arena.load("t", workspace=folder)
    inside = sum(step.seconds for step in steps) + _thinking(tuned)
    outside = 100 * (1 - inside / (_WORKERS * seconds))

    began = time.monotonic()
    inside = sum(_thinking(_against_best(str(BOT), 2, seed, folder)) for seed in range(_TRIALS))
    by_hand = 100 * (1 - inside / (_WORKERS * (time.monotonic() - began)))

    before, after = (
        _against_best(bot, games, 2, folder).match().iloc[-1]
        for bot, games in ((str(BOT), _GAMES // 10), ("weigher-tuned@t", _GAMES))
    )
    values = ", ".join(f"{key}={value}" for key, value in manifest.players[0].options.items())
    return [
        Row(
            work=f"The workers' time outside the games, of `tune --budget {_BUDGET}`",
            ours=outside,
            peer_name="a loop of two-game matches",
            peer=by_hand,
            unit="%",
            ratio=outside / by_hand,
            target="under 10%",
            met=outside < 10,
            note=f"{2 * len(steps):,} games and the match took {seconds:.0f} s.",
        ),
        Row(
            work="The tuned values against the best that are known",
            ours=after["elo"],
            peer_name="the defaults",
            peer=before["elo"],
            unit="Elo",
            ratio=None,
            target="within 20 Elo",
            met=after["elo"] > -20,
            note=f"95%: {after['elo_low']:+.0f} to {after['elo_high']:+.0f}; {values}.",
        ),
    ]


def _against_best(bot: str, games: int, seed: int, folder: Path) -> arena.Results:
    return arena.match(
        bot,
        f"{BOT}:{BEST}",
        variants=VARIANT,
        games=games,
        seed=seed,
        workers=_WORKERS,
        workspace=folder,
    )


def _thinking(results: arena.Results) -> float:
    """The bots' seconds. The referee's share of these games is counted against us."""
    return float(results.games(moves=False)[["white_time", "black_time"]].to_numpy().sum())
