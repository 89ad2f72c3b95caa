cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Planes, TableLayout
from mill_engine.solving.rows cimport BitRows, ColumnSets

cdef int _BATCH


@cython.final
cdef class Frontier:
    cdef TableLayout layout, waiting
    cdef BitRows marks
    cdef object kept
    cdef uint8_t* flags

    @cython.locals(
        listed=uint32_t[192], sets='uint32_t*', total=int64_t, index=int64_t, word=uint64_t
    )
    cdef void add(self, int64_t row, uint64_t* columns) noexcept nogil

    @cython.locals(
        images=uint32_t[256], slots=int64_t[640], held=int, end=int, instructions=bint,
        opp=uint32_t, symmetry=int, ranks='uint32_t*', classes='uint32_t*', leaders='uint32_t*',
        starts='int*', flags='uint8_t*', marks='uint64_t*', length=int64_t, index=int64_t,
        own=uint32_t, place=int64_t, image=uint32_t, packed=uint32_t, at=int,
    )
    cdef void _add(self, int64_t row, uint32_t* listed, int64_t total) noexcept nogil


@cython.final
cdef class SettledSets:
    cdef BitRows found
    cdef Frontier now, next


@cython.final
cdef class DueConversions:
    cdef int64_t first
    cdef readonly int last
    cdef tuple kept
    cdef uint32_t* offsets
    cdef int* starts

    @cython.locals(highest=uint32_t, index=int, key=uint32_t)
    cdef _sort(self, uint32_t* offsets, uint32_t* keys, int total)

    cpdef bint has(self, int level)


@cython.final
cdef class PartialTable:
    cdef readonly TableLayout layout, waiting
    cdef readonly Planes planes
    cdef readonly bint slides
    cdef readonly int omitted
    cdef int hand
    cdef SettledSets won, lost
    cdef BitRows spoiled, long_wins, open, safe
    cdef ColumnSets sets, waiting_sets

    @cython.locals(index=int64_t)
    cdef void leave_open(self, int64_t row) noexcept nogil

    @cython.locals(wins=int64_t, left=int64_t, is_open='uint64_t*', safe='uint64_t*', index=int64_t)
    cpdef tuple count_seeded(self, int64_t first, int64_t last)

    @cython.locals(spare=BitRows)
    cpdef add_seeded(self, int64_t first, int64_t last, int commonest)

    @cython.locals(
        every='uint64_t*', row=int64_t, is_open='uint64_t*', safe='uint64_t*', index=int64_t,
        word=uint64_t,
    )
    cdef void _add_seeded(
        self, int64_t first, int64_t last, int commonest, uint64_t* spare
    ) noexcept nogil

    @cython.locals(frontier=Frontier)
    cpdef invert(self, int64_t first, int64_t last, int commonest)

    @cython.locals(words=int64_t, every='uint64_t*', row=int64_t, marks='uint64_t*', index=int64_t)
    cdef void _invert(self, Frontier frontier, int64_t first, int64_t last) noexcept nogil

    @cython.locals(counts=int64_t[5])
    cpdef tuple finish(self, int64_t first, int64_t last)

    @cython.locals(
        length=int64_t, row=int64_t, won='uint64_t*', lost='uint64_t*', spoiled='uint64_t*',
        orbit=int64_t, values='uint64_t*', wins=int64_t, losses=int64_t, index=int64_t,
        half=int64_t, shift=int, word=uint64_t, late=uint64_t, slow=uint64_t, instructions=bint,
        long_wins='uint64_t*',
    )
    cdef void _finish(self, int64_t first, int64_t last, int64_t* counts) noexcept nogil

    @cython.locals(found='int*')
    cpdef list close_up(self, int64_t size, int64_t first, int64_t last)

    @cython.locals(
        values='uint64_t*', low='uint8_t*', has_high=bint, block=int64_t, end=int64_t,
        index=int64_t, word=uint64_t, slot=int64_t,
    )
    cdef void _close_up(
        self, int64_t size, int64_t first, int64_t last, int* counts
    ) noexcept nogil
