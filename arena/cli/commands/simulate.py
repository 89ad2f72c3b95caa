"""`arena simulate`: many games of a built-in bot against itself."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import cluster_option, complete_variant, seed_option, workers_option
from arena.cli.output import (
    Column,
    explain,
    fitting,
    format_option,
    note,
    print_rows,
    progress,
    say,
    warn,
)
from arena.stats.present.numbers import digits_for
from arena.system import join_command
from arena.tournament.request import Execution
from mill_common.words import plural

if TYPE_CHECKING:
    from arena.simulation.rows import Row
    from arena.simulation.study import Simulation, Study, StudyResult

_RESULTS = (
    Column("games", spec=","),
    Column("first_wins", "first wins", ","),
    Column("draws", spec=","),
    Column("second_wins", "second wins", ","),
)


@click.command("simulate")
@click.argument(
    "variants", nargs=-1, required=True, metavar="VARIANT...", shell_complete=complete_variant
)
@click.option(
    "--games",
    type=click.IntRange(1, 10**15),
    metavar="N",
    help="How many games for each row; with --precision, the most.  [default: 1000]",
)
@click.option(
    "--precision",
    type=float,
    metavar="SHARE",
    help="Play until each interval is this narrow on either side, as in 0.01.",
)
@click.option(
    "--bot",
    "bots",
    multiple=True,
    default=["random"],
    show_default=True,
    metavar="BOT",
    help="The built-in bot that plays both sides, with any options, as in mcts:playouts=50; "
    "repeatable.",
)
@click.option(
    "--opening-turns",
    type=click.IntRange(0, 1000),
    default=0,
    metavar="N",
    help="Start each game with N random turns.",
)
@click.option(
    "--log",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Keep the first N games of each row in a PGN file, for arena replay.",
)
@click.option(
    "--log-file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The new file for --log.  [default: results/simulation-DATE-TIME.pgn]",
)
@click.option(
    "--chart",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Draw the result in this .png, .svg or .pdf file.",
)
@click.option("--title", metavar="TEXT", help='The title of the chart; "" leaves it out.')
@seed_option
@workers_option
@cluster_option
@format_option
def simulate_command(
    log_file: Path | None,
    chart: Path | None,
    title: str | None,
    workers: int | None,
    cluster: str | None,
    output_format: str,
    **plan: Any,
) -> None:
    """Play a built-in bot against itself, and count the results.

    The games run inside the engine on all cores. Prints the first player's score with its 95%
    interval, how the games ended, their lengths, and the score by first move. Several variants or
    bots give a row for each combination, with its difference from the first variant. Ctrl-C prints
    the result so far. The same seed gives the same counts for any number of workers.

    \b
    arena simulate mlynek --games 1000000
    arena simulate morris --games 200 --bot alphabeta --opening-turns 2 --log 10
    arena simulate morris morris:flying=false --bot random --bot greedy --precision 0.01
    """
    from arena.simulation.api import check_chart, check_title, save_chart
    from arena.simulation.rows import study_rows
    from arena.simulation.study import plan_study
    from arena.tournament.request import Execution

    study = plan_study(**plan)
    if chart:
        check_chart(chart)
    title = check_title(title, chart)
    result = run_study(
        study, Execution(workers=workers, cluster=cluster), log_file, plan["variants"][0]
    )
    rows = study_rows(result, details=output_format != "csv")
    print_study(result, rows, output_format)
    if chart and result.games:
        save_chart(chart, title, result, rows)
        note(f"The chart is in {chart}")
    if not result.finished:
        raise KeyboardInterrupt


def run_study(
    study: "Study", execution: Execution, log_file: Path | None, first_variant: str
) -> "StudyResult":
    """After Ctrl-C the result is not `finished`. `first_variant` is as it was typed."""
    from arena.simulation.api import play_study
    from arena.simulation.study import StudyResult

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


def print_study(result: "StudyResult", rows: "list[Row]", output_format: str) -> None:
    from arena.simulation.rows import cautions, conditions

    if output_format != "table":
        print_rows(rows, (), output_format)
    elif len(rows) == 1:
        say(f"{rows[0]['variant']}: {conditions(result)}")
        _print_run(result.runs[0], rows[0])
    else:
        _print_comparison(result, rows)
    for caution in cautions(result, rows):
        warn(caution)


def _print_comparison(result: "StudyResult", rows: "list[Row]") -> None:
    from arena.simulation.rows import conditions, difference_verdicts

    one_variant = result.study.variants == 1
    say(f"{rows[0]['variant']}: " * one_variant + conditions(result))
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
    explain(difference_verdicts(rows), "table", gap=False)


def _comparison_row(row: "Row", first_variant: str, digits: int) -> "Row":
    """The cells as text. A change to the first variant goes by its switches alone."""

    def points(*keys: str, sign: str = "", unit: str = "") -> str:
        if row[keys[0]] is None:
            return "-"
        return " to ".join(f"{100 * row[key]:{sign}.{digits}f}" for key in keys) + unit

    base, _, switches = row["variant"].partition(":")
    return row | {
        "variant": switches if switches and base == first_variant else row["variant"],
        "draws": f"{row['draws'] / row['games']:.1%}" if row["games"] else "-",
        "score": points("score", unit="%"),
        "interval": points("low", "high", unit="%"),
        "change": points("difference", sign="+"),
        "changes": points("difference_low", "difference_high", sign="+"),
    }


def _print_run(run: "Simulation", row: "Row") -> None:
    from arena.simulation.rows import score_verdict

    games = row["games"]
    if not games:
        say("No game was finished.")
        return
    say(f"{plural(games, 'game')}, {row['turns']:,} turns, {run.seconds:.2f} s\n")
    say("\n".join(score_verdict(row)) + "\n")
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


def _print_shares(row: "Row", percent: str) -> None:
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
