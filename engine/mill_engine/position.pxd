cimport cython
from libc.stdint cimport uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.move cimport Codec, Move
from mill_engine.rules cimport Rules


@cython.final
cdef class Setup:
    cdef object variant
    cdef Rules rules
    cdef Codec codec
    cdef uint64_t salt


@cython.final
@cython.no_gc
cdef class Position:
    cdef Setup _setup
    cdef Position _previous
    cdef uint32_t _own, _opp, _marks
    cdef int _own_hand, _opp_hand, _side, _quiet, _seen, _ending

    @cython.locals(codes=cython.int[1344], total=int)
    cpdef list legal_moves(self)

    @cython.locals(code=int)
    cpdef Position play(self, object move)

    @cython.locals(after=Position, earlier=Position, own=uint32_t, opp=uint32_t, known=uint32_t)
    cdef Position _after(self, int code)

    cdef uint64_t _key(self) noexcept

    @cython.locals(that=Position)
    cdef bint _same(self, object other)


@cython.locals(position=Position, setup=Setup)
cpdef Position from_state(object variant, tuple state, object history=*)

@cython.locals(earlier=Position)
cpdef list history_of(Position position)

cpdef tuple state_of(Position position)


@cython.locals(moves=cython.int[1344], total=uint64_t, index=int, move=int, end=int)
cdef uint64_t _count_sequences(
    Rules rules, uint32_t own, uint32_t opp, int own_hand, int opp_hand, int depth, bint bulk
) noexcept
