cimport cython
from libc.stdint cimport int64_t, uint64_t

from mill_engine cimport bits
from mill_engine.move cimport Codec, Move
from mill_engine.playout cimport MutablePosition
from mill_engine.search.policy cimport Policy


@cython.final
cdef class SelfPlayBatch:
    cdef Policy white, black
    cdef bint random
    cdef int opening_turns, longest
    cdef int64_t keep
    cdef Codec codec
    cdef MutablePosition start, game
    cdef object line_items, image_items
    cdef uint64_t* lengths
    cdef int* line
    cdef int* images
    cdef uint64_t[14] results
    cdef uint64_t[12288] firsts

    @cython.locals(
        between_checks=int, index=int, sample=int64_t, first=int64_t, end=int64_t, number=int64_t,
        game_seed=uint64_t, turns=int, game=MutablePosition, result=int,
    )
    cpdef play(self, uint64_t seed, object games, double seconds)

    @cython.locals(game=MutablePosition, turns=int, policy=Policy)
    cdef int _game(self, uint64_t seed, bint recorded) except -1

    @cython.locals(game=MutablePosition, tries=int, turns=int, draw=uint64_t)
    cdef int _open(self, uint64_t seed) except -1

    @cython.locals(least=uint64_t, hashed=uint64_t, at=int, turn=int, move=int)
    cdef uint64_t _shape(self, int turns) except? 0

    @cython.locals(turn=int)
    cdef _played(self, int64_t number, uint64_t seed, int turns)

    @cython.locals(index=int, step=Move)
    cdef _tally(self, object lengths, list shapes, list kept)
