cimport cython
from libc.stdint cimport uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.search.policy cimport Policy
from mill_engine.solving cimport packing
from mill_engine.solving.draw_rules cimport Judge
from mill_engine.solving.table cimport TableSet


cdef class Perfect(Policy):
    cdef Judge judge
    cdef TableSet shelf
    cdef uint64_t errs_below
    cdef bint traps

    @cython.locals(moves=list)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(
        own=uint32_t, opp=uint32_t, hand=int, replies=cython.int[1344], total=int, losing=int,
        index=int, reply=int, value=int,
    )
    cdef int _danger(self, MutablePosition game, int move) except -1
