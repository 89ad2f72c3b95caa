cimport cython
from libc.stdint cimport uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.position cimport Position
from mill_engine.rules cimport Rules


@cython.final
cdef class Evaluation:
    cdef Rules rules
    cdef bint mills_count
    cdef short[192] weights
    cdef short[32] terms

    @cython.locals(
        empty=uint32_t, own_near=uint32_t, opp_near=uint32_t, roomy=uint32_t, row=int, total=int,
        index=int, own_spent=uint32_t, opp_spent=uint32_t,
    )
    cdef int value(self, bits.State* state) noexcept

    @cython.locals(passed=bits.State[1])
    cdef int _room(self, bits.State* state) noexcept

    cpdef tuple explain(self, Position position)

    @cython.locals(other_flies=bint)
    cdef inline int _phase(self, bits.State* state) noexcept

    @cython.locals(
        completing=uint32_t, in_mills=uint32_t, open_points=uint32_t, anywhere=bint,
        threats=int, sure=bint, closing=uint64_t,
        mobility=int, links=int, running=bint, word=int, leaving=uint64_t,
        slides=uint64_t, pieces=int, scarcity=int, cramp=int,
    )
    cdef inline void _measure(
        self, int at, uint32_t own, int hand, uint32_t spent, uint32_t near, uint32_t empty,
        uint32_t contested, uint32_t roomy,
    ) noexcept
