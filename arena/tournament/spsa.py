"""SPSA: climbs a noisy score by trying all the parameters at once, each a little up or down.

A step plays the two opposite settings against each other, and moves towards the winner. Sizes are
shares of each parameter's range. They shrink by powers of the step, so no length need be known.
"""

import math
import random
from collections.abc import Sequence

from arena.records.manifest import Parameter
from arena.records.schedule import derive_seed
from arena.records.tuning import as_option

# From the values to each setting. A wide reach finds the slope, and would end too far from a cliff.
_REACH, _REACH_DECAY, _LEAST_REACH = 0.2, 0.4, 0.05
_STRIDE, _STRIDE_DECAY = 0.02, 0.602  # of a step, for each point of lead
_PATIENCE = 100  # steps, over which both sizes begin to shrink
_DIGITS = 6


def steps_known_to(step: int) -> int:
    """How many steps' results set this one's pair, whatever number of workers play.

    The rest may be under way. They are few at first, or the long early strides would overshoot.
    """
    return max(0, step + 1 - min(32, 4 + step // 16))


class Spsa:
    def __init__(self, parameters: Sequence[Parameter], seed: int) -> None:
        self._parameters = parameters
        self._seed = seed

    def settings(self, step: int, values: Sequence[float]) -> list[dict[str, str]]:
        """The two sets of options that meet in this step. Whole numbers are rounded at random."""
        sides: list[dict[str, str]] = [{}, {}]
        share = max(_LEAST_REACH, _REACH / (1 + step / _PATIENCE) ** _REACH_DECAY)
        for one, value, (sign, chance) in zip(
            self._parameters, values, self._draws(step), strict=True
        ):
            reach = sign * max(share * (one.high - one.low), 0.5 * one.whole)
            for side, tried in zip(sides, (value + reach, value - reach), strict=True):
                tried = math.floor(tried + chance) if one.whole else tried
                side[one.name] = as_option(one, tried, _DIGITS)
        return sides

    def moved(self, step: int, values: Sequence[float], lead: float) -> tuple[float, ...]:
        """The values after the step, in which the first setting led by so many points."""
        stride = lead * _STRIDE / (1 + step / _PATIENCE) ** _STRIDE_DECAY
        return tuple(
            min(max(value + sign * stride * (one.high - one.low), one.low), one.high)
            for one, value, (sign, _) in zip(
                self._parameters, values, self._draws(step), strict=True
            )
        )

    def _draws(self, step: int) -> list[tuple[int, float]]:
        """For each parameter, its direction and a number from 0 to 1."""
        draw = random.Random(derive_seed(self._seed, "spsa", step)).random
        return [(1 if draw() < 0.5 else -1, draw()) for _ in self._parameters]
