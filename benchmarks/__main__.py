"""`python -m benchmarks`"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import (
    cluster,
    engine,
    learning,
    many_bots,
    runner,
    scale,
    serving,
    sharp,
    solving,
    tuning,
)
from benchmarks.documented import PAGE, verdict
from benchmarks.row import Row
from benchmarks.soak import soak

PARTS = ("engine", "runner", "scale", "bots", "solving", "learning", "serving", "cluster", "tuning")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "600-bots", "sharp", "soak"]))
@click.option(
    "--sanmill",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Sanmill binary to measure beside alphabeta.",
)
@click.option("--kills", default=200, show_default=True, help="How often the soak kills.")
@click.option("--seed", default=1, show_default=True, help="Whom the soak kills, and when.")
def main(parts: tuple[str, ...], sanmill: Path | None, kills: int, seed: int) -> None:
    """Measure mill-arena beside its peers. With no PART, all but 600-bots, sharp and the soak.

    It ends by naming the ratios that fell from those in the manual. Run nothing else meanwhile.
    The exit status is 1 only if the soak finds a fault.
    """
    measures: dict[str, Callable[[Path], Iterable[object]]] = {
        "engine": lambda _: engine.measure(sanmill),
        "runner": runner.measure,
        "scale": scale.measure,
        "solving": solving.measure,
        "learning": lambda _: learning.measure(),
        "bots": many_bots.measure,
        "600-bots": lambda folder: many_bots.measure_class(folder, 600),
        "sharp": sharp.measure,
        "serving": serving.measure,
        "cluster": cluster.measure,
        "tuning": tuning.measure,
    }
    rows: list[Row] = []
    for part in parts or PARTS:
        with TemporaryDirectory(prefix="mill-benchmark-") as name:
            if part == "soak":
                sound, story = soak(Path(name), kills, seed)
                click.echo(story)
                if not sound:
                    sys.exit(1)
            else:
                for row in measures[part](Path(name)):
                    click.echo(row)
                    rows += [row] if isinstance(row, Row) else []
    if rows:
        click.echo("\n".join(["", *verdict(rows, PAGE.read_text(encoding="utf-8"), not parts)]))


main()
