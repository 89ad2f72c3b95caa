"""What a build will cost, from the sizes of its tables.

The rates are fitted to the whole of Nine Men's Morris on a busy AMD EPYC. Small tables stay in the
processor's cache, and are quicker.
"""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from mill_engine.rules import is_compiled
from mill_engine.solving import plan
from mill_engine.solving.plan import Pass
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant

_SECONDS = {True: 150e-9, False: 40e-9}  # an entry, by whether its stage has quiet turns
_UNCOMPILED = 300  # times as long
_DISK = {True: 0.25, False: 0.09}  # bytes an entry, by whether it has levels
_MEMORY = {True: 3.25, False: 1.0}  # likewise, while it is solved
_DUE = 4  # bytes more for an entry whose conversion has a length
_INTERPRETER = 50e6


class Forecast(NamedTuple):
    tables: int
    seconds: float  # on one core
    memory: int  # bytes at the peak
    disk: int


def seconds_for(variant: Variant, wanted: Pass) -> float:
    sizes = plan.Sizes(symmetries(variant))
    seconds = _SECONDS[_slides(variant, wanted)] * sum(map(sizes.entries, wanted.stage))
    return seconds if is_compiled() else seconds * _UNCOMPILED


def forecast(variant: Variant, passes: Sequence[Pass]) -> Forecast:
    sizes = plan.Sizes(symmetries(variant))
    memory = disk = 0.0
    for wanted in passes:
        lengths = wanted.measure == plan.LENGTHS
        levels = lengths or _slides(variant, wanted)
        entries = sum(map(sizes.entries, wanted.stage))
        read = sum(sizes.entries(m) for later in plan.needs(variant, wanted.stage) for m in later)
        needed = entries * (_MEMORY[levels] + _DUE * lengths) + read * (lengths + 0.25)
        memory = max(memory, needed)
        disk += entries * _DISK[levels]
    materials = {material for wanted in passes for material in wanted.stage}
    numbering = sum(10 * comb(len(variant.points), own) for own in {m.own for m in materials})
    seconds = sum(seconds_for(variant, wanted) for wanted in passes)
    return Forecast(len(materials), seconds, int(memory + numbering + _INTERPRETER), int(disk))


def _slides(variant: Variant, wanted: Pass) -> bool:
    return any(plan.slides(variant, material) for material in wanted.stage)
