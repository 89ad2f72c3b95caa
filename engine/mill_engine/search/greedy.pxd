cimport cython
from libc.stdint cimport uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.search.policy cimport Policy


cdef class Greedy(Policy):
    @cython.locals(moves=cython.int[1344], best=int, ties=int, index=int, merit=int)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(own=uint32_t, opp=uint32_t)
    @cython.final
    cdef int _merit(self, MutablePosition game, int move) noexcept
