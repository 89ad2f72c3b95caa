cimport cython
from libc.stdint cimport uint64_t

from mill_engine cimport bits
from mill_engine.position cimport Position
from mill_engine.rules cimport Rules


@cython.final
cdef class MutablePosition:
    cdef Rules rules
    cdef bits.State[1] state
    cdef int ending, length
    cdef uint64_t[16] hashes
    cdef uint64_t[1002] boards

    @cython.locals(boards=list, earlier=Position)
    cdef _take(self, Position position)

    @cython.locals(index=int)
    cdef void copy_from(self, MutablePosition other) noexcept nogil

    @cython.locals(word=int)
    cdef inline void _forget(self) noexcept nogil

    @cython.locals(slot=int, mark=uint64_t, seen=int, index=int)
    cdef inline int _visit(self, uint64_t board) noexcept nogil

    cdef inline int play(self, int move) noexcept nogil

    cdef inline int _arrive(self) noexcept nogil

    @cython.locals(seen=int)
    cdef int play_out(self, uint64_t seed, int turns) noexcept nogil


@cython.locals(start=MutablePosition, game=MutablePosition, wins=int, losses=int, number=uint64_t)
cpdef tuple sample(object position, uint64_t seed, uint64_t first, uint64_t end)
