cimport cython
from libc.stdint cimport uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.search.policy cimport Policy


cdef class Mcts(Policy):
    cdef readonly int playouts
    cdef int budget, capacity, used
    cdef double time, exploration
    cdef MutablePosition scratch
    cdef list memory
    cdef int* moves
    cdef int* first
    cdef int* width
    cdef int* tried
    cdef int* visits
    cdef int* points
    cdef int* proof
    cdef int[256] line

    @cython.locals(between_checks=int)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(best=int, child=int)
    @cython.final
    cdef int _favourite(self) noexcept

    @cython.final
    cdef bint _better(self, int one, int other) noexcept

    @cython.final
    cdef void _clear(self, int node) noexcept

    @cython.locals(moves=cython.int[1344], width=int, index=int)
    @cython.final
    cdef void _expand(self, int node, MutablePosition game) noexcept

    @cython.locals(node=int, depth=int, ending=int, points=int, turns=int)
    @cython.final
    cdef void _sample(self, MutablePosition game, uint64_t seed) noexcept

    @cython.locals(child=int)
    @cython.final
    cdef void _prove(self, int node, int reply) noexcept

    @cython.locals(
        best=int, untried=int, other=int, reach=double, highest=double, child=int, visits=double,
        bound=double,
    )
    @cython.final
    cdef int _select(self, int node, uint64_t seed) noexcept


@cython.locals(whole=double, ratio=double, square=double)
cdef double _log(double value) noexcept
