"""Runs a simulation with a progress bar, and prints its result."""

from contextlib import closing, suppress
from pathlib import Path

from arena.cli.terminal.output import (
    Column,
    explain,
    fitting,
    note,
    print_rows,
    progress,
    say,
    warn,
)
from arena.simulation import words
from arena.simulation.api import play_study
from arena.simulation.rows import Row
from arena.simulation.self_play import Simulation
from arena.simulation.study import Study, StudyResult
from arena.stats.present.numbers import digits_for
from arena.system import join_command
from arena.tournament.plan.request import Execution
from mill_common.words import plural

_RESULTS = (
    Column("games", spec=","),
    Column("first_wins", "first wins", ","),
    Column("draws", spec=","),
    Column("second_wins", "second wins", ","),
)


def run_study(
    study: Study, execution: Execution, log_file: Path | None, first_variant: str
) -> StudyResult:
    """After Ctrl-C the result is not `finished`. `first_variant` is as it was typed."""
    result = StudyResult.empty(study)
    logs: set[Path] = set()
    results = play_study(study, execution, log_file, warn, logs.add)
    with suppress(KeyboardInterrupt), progress("Simulating", None) as update, closing(results):
        for result in results:
            update(result.games, total=result.planned)
    for path in logs:
        rules = ["--variant", first_variant] if ".toml" in first_variant.lower() else []
        note(
            "To replay a logged game: " + join_command(["arena", "replay", str(path), "1", *rules])
        )
    return result


def print_study(result: StudyResult, rows: list[Row], output_format: str) -> None:
    if output_format != "table":
        print_rows(rows, (), output_format)
    elif len(rows) == 1:
        say(f"{rows[0]['variant']}: {words.conditions(result)}")
        _print_run(result.runs[0], rows[0])
    else:
        _print_comparison(result, rows)
    for caution in words.cautions(result, rows):
        warn(caution)


def _print_comparison(result: StudyResult, rows: list[Row]) -> None:
    one_variant = result.study.variants == 1
    say(f"{rows[0]['variant']}: " * one_variant + words.conditions(result))
    say(f"{plural(result.games, 'game')}, {sum(row['seconds'] for row in rows):.2f} s\n")
    widest = max(rows, key=lambda row: row["high"] - row["low"] if row["high"] else 0)
    digits = digits_for(widest["low"], widest["high"])
    columns = [
        Column("bot" if one_variant else "variant"),
        _RESULTS[0],
        Column("draws", spec=">"),
        Column("score", spec=">"),
        Column("interval", "95% interval", ">"),
    ]
    if not one_variant:
        columns += [Column("change", "difference", ">"), Column("changes", "95% interval", ">")]
    shown = [_comparison_row(row, rows[0]["variant"], digits) for row in rows]
    columns = fitting(columns, shown, spare=("draws", "games"))
    size = len(rows) if one_variant else result.study.variants
    for first in range(0, len(rows), size):
        title = rows[first]["bot"] if size < len(rows) else ""
        print_rows(shown[first : first + size], columns, title=title)
        say()
    explain(words.difference_verdicts(rows), "table", gap=False)


def _comparison_row(row: Row, first_variant: str, digits: int) -> Row:
    """The cells as text. A change to the first variant goes by its switches alone."""

    def points(*keys: str, sign: str = "", unit: str = "") -> str:
        if row[keys[0]] is None:
            return "-"
        return " to ".join(f"{100 * row[key]:{sign}z.{digits}f}" for key in keys) + unit

    base, _, switches = row["variant"].partition(":")
    return row | {
        "variant": switches if switches and base == first_variant else row["variant"],
        "draws": f"{row['draws'] / row['games']:.1%}" if row["games"] else "-",
        "score": points("score", unit="%"),
        "interval": points("low", "high", unit="%"),
        "change": points("difference", sign="+"),
        "changes": points("difference_low", "difference_high", sign="+"),
    }


def _print_run(run: Simulation, row: Row) -> None:
    games = row["games"]
    if not games:
        say("No game was finished.")
        return
    say(f"{plural(games, 'game')}, {row['turns']:,} turns, {run.seconds:.2f} s\n")
    say("\n".join(words.score_verdict(row)) + "\n")
    percent = f".{digits_for(row['low'], row['high'])}%"
    _print_shares(row, percent)
    say()
    endings = [end | {"share": end["games"] / games} for end in row["endings"]]
    print_rows(endings, (Column("termination", "ending"), Column("share", spec=".2%"), *_RESULTS))
    say(
        f"\nTurns: mean {row['turns'] / games:.1f}, "
        f"median {run.length_at(0.5)}, shortest {run.length_at(0)}, longest {run.length_at(1)}; "
        f"80% have {run.length_at(0.1)} to {run.length_at(0.9)}.\n"
    )
    scores = (Column(key, spec=percent) for key in ("score", "low", "high"))
    print_rows(row["first_moves"], (Column("moves", "first move"), _RESULTS[0], *scores))


def _print_shares(row: Row, percent: str) -> None:
    shares = [
        {
            "result": column.title or column.key,
            "games": row[column.key],
            "share": row[column.key] / row["games"],
            "exact": row[f"exact_{column.key}"],
        }
        for column in _RESULTS[1:]
    ]
    columns = [Column("result"), _RESULTS[0], Column("share", spec=percent)]
    if row["exact_draws"] is not None:
        columns.append(Column("exact", "exact odds", percent))
    print_rows(shares, columns)
