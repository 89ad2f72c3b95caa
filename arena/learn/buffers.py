"""Arrays of zeros that reuse the memory of those that nobody holds any more.

Fresh memory costs a page fault for every few rows, which takes longer than playing their turns.
"""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_MOST_SPARE = 4


class ZeroArrays:
    """Each array is its taker's for as long as it, or any view of it, is held."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape, self._dtype = shape, np.dtype(dtype)
        self._spare: list[bytearray] = []

    def take(self) -> NDArray[Any]:
        size = math.prod(self._shape) * self._dtype.itemsize
        memory = self._spare.pop() if self._spare else bytearray(size)
        owner = np.frombuffer(memory, np.uint8)  # every view of it has it as its base
        weakref.finalize(owner, self._keep, memory)
        owner.fill(0)
        return owner.view(self._dtype).reshape(self._shape)

    def _keep(self, memory: bytearray) -> None:
        if len(self._spare) < _MOST_SPARE:
            self._spare.append(memory)
