cimport cython
from libc.stdint cimport uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules


@cython.final
cdef class MutablePosition:
    cdef Rules rules
    cdef uint32_t own, opp
    cdef int own_hand, opp_hand, side, quiet, ending
    cdef int length
    cdef uint64_t[16] marks
    cdef uint64_t[1002] boards

    @cython.locals(index=int)
    cdef void copy_from(self, MutablePosition other) noexcept nogil

    @cython.locals(word=int)
    cdef inline void _forget(self) noexcept nogil

    @cython.locals(slot=int, mark=uint64_t, seen=int, index=int)
    cdef inline int _visit(self, uint64_t board) noexcept nogil

    @cython.locals(moved=uint32_t, hand=int)
    cdef inline int play(self, int move) noexcept nogil

    cdef int play_out(self, uint64_t seed, int turns) noexcept nogil


@cython.locals(start=MutablePosition, game=MutablePosition, wins=int, losses=int, number=uint64_t)
cpdef tuple sample(object position, uint64_t seed, uint64_t first, uint64_t end)
