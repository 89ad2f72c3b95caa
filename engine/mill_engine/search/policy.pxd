cimport cython
from libc.stdint cimport uint64_t

from mill_engine cimport bits
from mill_engine.move cimport Codec, Move
from mill_engine.playout cimport MutablePosition


cdef class Policy:
    cdef readonly object variant
    cdef readonly bint instant

    cpdef new_game(self)

    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(code=int)
    cpdef move(self, object position, uint64_t seed, uint64_t turn, double seconds)


cdef class Greedy(Policy):
    @cython.locals(moves=cython.int[1344], best=int, ties=int, index=int, merit=int)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(after=bits.State[1])
    @cython.final
    cdef int _merit(self, MutablePosition game, int move) noexcept


@cython.final
cdef class Duel:
    cdef Policy white, black
    cdef Codec codec
    cdef MutablePosition start, game

    @cython.locals(game=MutablePosition, moves=list, turn=uint64_t, policy=Policy, code=int)
    cpdef tuple play(self, uint64_t seed, tuple opening)
