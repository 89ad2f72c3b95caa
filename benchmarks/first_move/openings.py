"""The exact value of every opening of a few turns."""

from collections.abc import Iterator

import pandas as pd

from arena import Position
from arena.analysis.opening_values import random_openings
from arena.simulation.rows import Row
from mill_engine.solving.api import oracle_for

TURNS = 4
VALUES = ("win", "draw", "loss")


def opening_rows(variant: str) -> Iterator[Row]:
    """A row for each opening up to symmetry. `value` is the first player's."""
    start = Position.start(variant)
    oracle = oracle_for(start.variant)
    _, *lengths = random_openings(start, TURNS)
    for opening in (opening for openings in lengths for opening in openings):
        value = oracle and opening.value(oracle)
        if value is None:
            raise LookupError(f'no table of {variant} has "{opening.position}"')
        yield {
            "variant": variant,
            "turns": len(opening.moves),
            "moves": " ".join(opening.moves),
            "sequences": opening.sequences,
            "value": value,
            "chance": float(f"{opening.chance:.6g}"),
        }


def shares(openings: pd.DataFrame) -> list[Row]:
    """For each variant and number of turns, the share of random openings with each value."""
    rows = []
    for (variant, turns), group in openings.groupby(["variant", "turns"], sort=False):
        total = int(group["sequences"].sum())
        chances = group["chance"] / group["chance"].sum()
        share = {each: chances[group["value"] == each].sum() for each in VALUES}
        score = share["win"] + share["draw"] / 2
        rows.append(
            {"variant": variant, "turns": turns, "sequences": total} | share | {"score": score}
        )
    return rows
