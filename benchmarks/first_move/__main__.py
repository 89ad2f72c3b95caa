"""Plays the first-move study and writes its page, chart and tables.

It first solves the variants whose tables are missing.
"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from arena.cli.output import note, progress, say
from arena.simulation.rows import Row
from arena.tournament.request import Execution
from benchmarks.first_move import chart, measure, openings, page
from mill_common.files import write_atomically
from mill_engine.catalog import get_variant
from mill_engine.solving.api import oracle_for, solve_game


@click.command(help=__doc__)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="reports/first-move",
    show_default=True,
)
@click.option(
    "--variant",
    "variants",
    type=click.Choice(measure.VARIANTS),
    multiple=True,
    default=measure.VARIANTS,
    help="Play only this one again, and keep the folder's rows of the others; repeatable.",
)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--workers", type=click.IntRange(1), help="[default: the usable cores]")
@click.option(
    "--scale",
    type=click.FloatRange(0, 1000, min_open=True),
    default=1.0,
    help="Multiplies every number of games.",
)
def main(
    folder: Path, variants: tuple[str, ...], seed: int, workers: int | None, scale: float
) -> None:
    execution = Execution(workers=workers)
    solved = [name for name in measure.SOLVED if name in variants]
    tables = folder / "first-move.csv", folder / "openings.csv"
    if not solved and not all(table.exists() for table in tables):
        raise click.UsageError(f"a new study needs one of {', '.join(measure.SOLVED)}")
    for variant in map(get_variant, solved):
        oracle = oracle_for(variant)
        if oracle is None or not oracle.complete:
            note(f'Solving {variant}, as "arena solve {variant}" does')
            solve_game(variant, execution.worker_count)

    commands = [command for name in set(variants) for command in measure.commands(name)]
    rows: list[Row] = []
    with progress("First-move study", len(commands)) as update:
        for done, command in enumerate(commands, 1):
            rows += measure.play(command.scaled(scale), seed, execution)
            update(done)
    exact = [row for name in solved for row in openings.opening_rows(name)]
    games = measure.tabulate(_updated(tables[0], rows, variants))
    values = _updated(tables[1], exact, variants)
    frame = measure.read_table(games)
    files = {
        "first-move.csv": games.encode(),
        "openings.csv": values.to_csv(index=False, lineterminator="\n").encode(),
        "first-move.png": chart.draw(frame),
        "README.md": page.write(frame, values).encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    say(f"The study is in {folder / 'README.md'}")


def _updated(table: Path, rows: list[Row], variants: tuple[str, ...]) -> pd.DataFrame:
    """The new rows of these variants and the table's rows of the others, in the study's order."""

    def family(row: Row) -> str:
        return str(row["variant"]).partition(":")[0]

    earlier: list[Any] = pd.read_csv(table).to_dict("records") if table.exists() else []
    kept = [row for row in earlier if family(row) not in variants]
    return pd.DataFrame(sorted(rows + kept, key=lambda row: measure.VARIANTS.index(family(row))))


if __name__ == "__main__":
    main()
