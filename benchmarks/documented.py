"""Compares measured ratios with those in the manual."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.row import Row

PAGE = Path(__file__).parents[1] / "docs" / "internals" / "benchmarks.md"
NOISE = 0.1  # the share by which a ratio varies between runs


def documented_ratios(page: str) -> dict[str, float]:
    """By their work: the first and last cells of each row of a table that ends in "Ratio"."""
    found, has_ratios = {}, False
    for line in page.splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        has_ratios = line.startswith("|") and (has_ratios or cells[-1] == "Ratio")
        if has_ratios and cells[-1].endswith("×"):
            found[cells[0].replace("`", "")] = float(cells[-1].removesuffix("×"))
    return found


def falls(rows: Iterable[Row], documented: dict[str, float]) -> Iterator[str]:
    """A line for each ratio that is worse than the manual's by more than noise."""
    for row in rows:
        if row.ratio is not None and (known := documented.get(row.work)):
            kept = row.ratio / known if row.more_is_better else known / row.ratio
            if kept < 1 - NOISE:
                yield f"FELL: {row.work}: {row.ratio:.3g}×, where the manual has {known:g}×"


def verdict(rows: list[Row], page: str, everything: bool) -> list[str]:
    """After a run of `everything`, it also names the manual's rows that nothing measured."""
    documented = documented_ratios(page)
    measured = {row.work for row in rows if row.ratio is not None}
    lines = list(falls(rows, documented))
    count = len(measured & documented.keys())
    summary = f"{len(lines)} of {count} ratios fell by more than {NOISE:.0%} from the manual's."
    if everything:
        lines += [f"Not measured: {work}" for work in documented if work not in measured]
    return [*lines, summary]
