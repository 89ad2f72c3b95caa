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
    cdef bits.State[1] _state
    cdef uint32_t _hashes
    cdef int _seen, _ending

    @cython.locals(codes=cython.int[1344], total=int)
    cpdef list legal_moves(self)

    @cython.locals(code=int)
    cpdef Position play(self, object move)

    @cython.locals(after=Position, earlier=Position, board=uint64_t, known=uint32_t)
    cdef Position _after(self, int code)

    @cython.locals(board=uint64_t)
    cdef uint64_t _key(self) noexcept

    @cython.locals(that=Position, word=int)
    cdef bint _same(self, object other)


@cython.locals(position=Position, setup=Setup)
cpdef Position from_state(object variant, object state, object history=*)

@cython.locals(earlier=Position)
cpdef list history_of(Position position)

cpdef object state_of(Position position)

@cython.locals(rules=Rules)
cdef str _why_illegal(Position position, object wanted)

cpdef object perft(Position position, int depth, bint bulk=*)

@cython.locals(moves=cython.int[1344], after=bits.State[1], total=uint64_t, index=int)
cdef uint64_t _count_sequences(Rules rules, bits.State* state, int depth, bint bulk) noexcept
