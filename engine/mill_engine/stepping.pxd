cimport cython
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.position cimport Position
from mill_engine.rules cimport Rules
from mill_engine.search.policy cimport Policy


@cython.final
cdef class Encoder:
    cdef Rules rules
    cdef readonly int points, features, actions
    cdef double pieces
    cdef bint barred_first, homes

    cpdef int first_action(self, int move) noexcept

    @cython.locals(number=int, block=int, point=int, move=int)
    cdef int advance(self, bits.State* state, int pending, int64_t action) noexcept

    @cython.locals(points=int, own=uint32_t, own_hand=int, limit=double, held=uint64_t)
    cdef void write_features(
        self, float[:, ::1] out, Py_ssize_t row, bits.State* state, int pending
    ) noexcept

    @cython.locals(later=bits.State[1], at=int, index=int, side=int, last=int)
    cdef void _write_memory(
        self, float[:, ::1] out, Py_ssize_t row, bits.State* state, int pending
    ) noexcept

    cdef inline void _write_set(
        self, float[:, ::1] out, Py_ssize_t row, int at, uint64_t held
    ) noexcept

    @cython.locals(
        points=int, rest=uint64_t, steps=uint64_t[5], closing=uint64_t[5], first=cython.int[5],
        group=int, move=int,
    )
    cdef void write_mask(
        self, uint8_t[:, ::1] out, Py_ssize_t row, bits.State* state, int pending
    ) noexcept

    @cython.locals(row=Py_ssize_t, at=Position)
    cpdef observe(self, float[:, ::1] out, list positions, list pendings)

    @cython.locals(row=Py_ssize_t, at=Position)
    cpdef mask(self, uint8_t[:, ::1] out, list positions, list pendings)

    cpdef int advance_from(self, Position at, int pending, int64_t action) except -2


@cython.final
cdef class SteppedGames:
    cdef object variant
    cdef Encoder encoder
    cdef int count, total, side, opening_turns, tries
    cdef bint outside, restarts
    cdef Policy opponent
    cdef MutablePosition start
    cdef list games, arrays
    cdef int* pendings
    cdef int* moves
    cdef int* sides
    cdef int* listed
    cdef int* unplayed
    cdef uint64_t* draws

    @cython.locals(slot=int)
    cpdef reset(self, uint64_t seed)

    @cython.locals(slot=int)
    cpdef begin_anew(self)

    @cython.locals(slot=int, game=MutablePosition)
    cpdef list list_waiting(self)

    @cython.locals(slot=int)
    cdef void _list_all(self) noexcept

    @cython.locals(row=int, slot=int, game=MutablePosition)
    cpdef int check(self, const int64_t[::1] actions) except -2

    @cython.locals(row=int, slot=int, move=int, own=int, has_side=bint, game=MutablePosition)
    cpdef step(self, float[::1] rewards, uint8_t[::1] endings, float[:, ::1] finals)

    @cython.locals(state=bits.State[1], index=int)
    cdef void _write_last(
        self, float[:, ::1] out, int slot, MutablePosition game, bint swapped
    ) noexcept

    @cython.locals(row=int, slot=int, pending=int, game=MutablePosition)
    cpdef show(self, float[:, ::1] observations, uint8_t[:, ::1] masks, int8_t[::1] players)

    @cython.locals(index=int, game=MutablePosition)
    cpdef tuple state(self, int slot)

    @cython.locals(slot=int, index=int, game=MutablePosition)
    cpdef tuple save(self)

    @cython.locals(slot=int, game=MutablePosition, board=uint64_t)
    cpdef restore(self, list arrays, list saved)

    cdef _begin(self, int slot, MutablePosition game)

    @cython.locals(turns=int, waits=bint, _=int)
    cdef _deal(self, int slot, MutablePosition game)

    cdef _reply(self, int slot, MutablePosition game)

    cpdef uint64_t draw(self, int slot) noexcept
