"""The rows of `arena simulate`, and what they say in sentences."""

import math
from collections.abc import Iterator
from typing import Any

from arena.simulation.study import Simulation, Split, StudyResult, reach
from arena.stats.advantage import SMALL
from arena.stats.present.numbers import digits_for
from arena.stats.scores import SIGNIFICANCE, Z95, holm
from mill_common.words import listing, plural
from mill_engine.solving.api import credit_for, known_value, random_odds

Row = dict[str, Any]

COUNTS = ("games", "first_wins", "draws", "second_wins")
DIFFERENCE = ("difference", "difference_low", "difference_high", "difference_p")
_FEW = 0.1  # a share of distinct games below which the result rests on a few lines of play
_WITH_PERFECT_PLAY = {
    "win": "the first player wins",
    "draw": "it is a draw",
    "loss": "the second player wins",
}


def study_rows(result: StudyResult, details: bool = True) -> list[Row]:
    """A row per run. The `details` are the keys that hold rows of their own."""
    rows = []
    for at, run in enumerate(result.runs):
        baseline = result.runs[result.study.baseline(at)]
        values = () if run is baseline else difference(run.overall(), baseline.overall())
        row = _summary(run) | dict.fromkeys(DIFFERENCE)
        rows.append(row | dict(zip(DIFFERENCE, values, strict=False)))
    corrected = holm([row["difference_p"] for row in rows])
    return [
        row | {"difference_p_holm": p} | (_details(run) if details else {})
        for row, p, run in zip(rows, corrected, result.runs, strict=True)
    ]


def difference(one: Split, other: Split) -> tuple[float, ...]:
    """One score less the other, then its 95% interval and p-value, as far as these exist.

    Each end of the interval combines the two margins that point that way (Newcombe's method), so
    it suits scores near 0 or 1 too.
    """
    if one.score is None or other.score is None:
        return ()
    change = one.score - other.score
    if one.low is None or one.high is None or other.low is None or other.high is None:
        return (change,)
    down = math.hypot(one.score - one.low, other.high - other.score)
    up = math.hypot(one.high - one.score, other.score - other.low)
    errors = abs(change) / (down if change > 0 else up) * Z95 if change else 0
    return change, change - down, change + up, math.erfc(errors / math.sqrt(2))


def _summary(run: Simulation) -> Row:
    play, tally = run.play, run.tally
    known = known_value(play.variant)
    # An opening is drawn again if it ends the game, which the exact odds do not allow for.
    odds = random_odds(play.variant) if play.bot == "random" and not play.opening_turns else None
    return {
        "variant": play.variant.name,
        "bot": play.bot,
        "seed": play.seed,
        "opening_turns": play.opening_turns,
        **run.overall()._asdict(),
        "turns": tally.turns,
        "seconds": run.seconds,
        "sampled": tally.sampled,
        "distinct": len(tally.shapes),
        "solved_value": known.value if known else None,
        "solved_by": known.solved_by if known else None,
        "exact_first_wins": odds.first_wins if odds else None,
        "exact_draws": odds.draws if odds else None,
        "exact_second_wins": odds.second_wins if odds else None,
    }


def _details(run: Simulation) -> Row:
    return {
        "endings": [
            {"termination": reason} | {key: getattr(split, key) for key in COUNTS}
            for reason, split in run.endings().items()
        ],
        "lengths": [
            {"turns": turns, "games": games} for turns, games in sorted(run.tally.lengths.items())
        ],
        "first_moves": [
            {"moves": " ".join(moves)} | split._asdict()
            for moves, split in run.by_first_move().items()
        ],
    }


def conditions(result: StudyResult) -> str:
    """Who played, and how."""
    study = result.study
    bots = {play.bot for play in study.plays}
    turns = study.plays[0].opening_turns
    opening = f", after {plural(turns, 'random turn')}" if turns else ""
    who = bots.pop() if len(bots) == 1 else "each bot"
    return f"{who} against itself{opening}, seed {study.seed}"


def score_verdict(row: Row) -> Iterator[str]:
    """For a row with games."""
    percent = f".{digits_for(row['low'], row['high'])}%"
    score = f"The first player scores {row['score']:{percent}}"
    if row["low"] is None:
        yield f"{score}. One game gives no interval."
    else:
        yield f"{score} (95% interval {row['low']:{percent}} to {row['high']:{percent}})."
        if row["low"] > 0.5:
            yield "Moving first is an advantage in this play."
        elif row["high"] < 0.5:
            yield "Moving second is an advantage in this play."
        elif _is_small(row["low"] - 0.5, row["high"] - 0.5):
            yield "No advantage is found for either side, and a score outside that is ruled out."
        else:
            yield "These games cannot tell whether either side has an advantage."
    if row["solved_value"]:
        value = _WITH_PERFECT_PLAY[row["solved_value"]]
        yield f"With perfect play {value}{credit_for(row['solved_by'])}."


def difference_verdicts(rows: list[Row]) -> Iterator[str]:
    """A sentence for each variant but the first, and one on what the differences are."""
    first, *others = dict.fromkeys(row["variant"] for row in rows)
    corrected = [row["difference_p_holm"] for row in rows]
    for variant in others:
        bots: dict[str, list[str]] = {"more": [], "less": [], "": []}
        bounded, hinted = [], []
        for row, p in zip(rows, corrected, strict=True):
            if row["variant"] != variant:
                continue
            if p is not None and p < SIGNIFICANCE:
                bots["more" if row["difference"] > 0 else "less"].append(row["bot"])
            elif p is not None and _is_small(row["difference_low"], row["difference_high"]):
                bounded.append(row)
            elif p is not None and not row["difference_low"] <= 0 <= row["difference_high"]:
                hinted.append(row)
            else:
                bots[""].append(row["bot"])
        unsure = bots.pop("")
        found = [f"{way} with {listing(names)}" for way, names in bots.items() if names]
        if found:
            rest = f"; with {listing(unsure)} these games cannot tell" if unsure else ""
            yield f"In {variant} the first player scores {', and '.join(found)}{rest}."
        for row in bounded:
            yield _ruled_out(row)
        for row in hinted:
            yield (
                f"In {variant} the first player seems to score "
                f"{'more' if row['difference'] > 0 else 'less'} with {row['bot']}, but among "
                "several comparisons that may be chance: these games cannot tell."
            )
        if unsure and not found:
            where = f"In {variant} with {listing(unsure)}" if bounded or hinted else f"In {variant}"
            yield f"{where} these games cannot tell if the first player scores more or less."
    if others:
        count = sum(p is not None for p in corrected)
        many = f" The findings are corrected for {count} comparisons; the intervals are not."
        yield (
            f"A difference is from the same bot's score in {first}, in percentage points."
            + many * (count > 1)
        )


def _is_small(low: float, high: float) -> bool:
    """Whether an interval holds zero, and is narrow enough to say what it rules out."""
    return -SMALL <= low <= 0 <= high <= SMALL


def _ruled_out(row: Row) -> str:
    low, high = row["difference_low"], row["difference_high"]
    gain, loss = (f"{100 * abs(end):.{digits_for(low, high)}f}" for end in (high, low))
    return (
        f"In {row['variant']} no difference is found with {row['bot']}: a gain of more than {gain} "
        f"points for the first player, or a loss of more than {loss}, is ruled out."
    )


def cautions(result: StudyResult, rows: list[Row]) -> Iterator[str]:
    """Why a row may say less than it seems to."""
    study = result.study
    for run, row in zip(result.runs, rows, strict=True):
        where = f"{row['bot']} in {row['variant']}: " if len(rows) > 1 else ""
        advice = "; try --opening-turns 4" if run.play.opening_turns < 4 else ""
        if run.one_game:
            yield (
                f"{where}all {row['games']:,} games were the same, up to the board's symmetries, "
                f"so they count as one and give no interval{advice}"
            )
        elif row["distinct"] < _FEW * row["sampled"]:
            yield (
                f"{where}only {row['distinct']:,} of the first {row['sampled']:,} games are "
                f"distinct, so the score describes those few lines of play{advice}"
            )
    if study.precision is not None:
        wide = [row for row in rows if _widest(row) > study.precision]
        if wide:
            cause = f"--games {study.games} came first" if result.finished else "it was stopped"
            count = f" in {len(wide)} of the {len(rows)} rows" if len(rows) > 1 else ""
            yield f"--precision {study.precision:g} was not reached{count}, as {cause}"


def _widest(row: Row) -> float:
    """Of the row's intervals. Copies of one game have a caution of their own."""
    if row["counted"] < row["games"]:
        return 0
    own = reach(row["score"], row["low"], row["high"])
    if row["difference_low"] is None:
        return own
    return max(own, reach(row["difference"], row["difference_low"], row["difference_high"]))
