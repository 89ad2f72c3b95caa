cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Planes, TableLayout

cdef int _BATCH


@cython.final
cdef class Frontier:
    cdef readonly TableLayout layout, waiting
    cdef tuple kept
    cdef uint64_t* marks
    cdef uint8_t* flags

    @cython.locals(
        images=uint32_t[256], slots=int64_t[384], instructions=bint, opp=uint32_t, symmetry=int,
        sets='uint32_t*', own_ranks='uint32_t*', opp_ranks='uint32_t*', classes='uint32_t*',
        leaders='uint32_t*', starts='int*', stride=int64_t, marks='uint64_t*', flags='uint8_t*',
        held=int, index=int64_t, own=uint32_t, found=uint32_t, place=int64_t, packed=uint32_t,
        at=int,
    )
    cdef void add(self, int64_t row, uint32_t* columns, int64_t total, int value) noexcept nogil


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
    cdef int pieces, hand
    cdef Frontier now, next
    cdef object kept
    cdef uint8_t* counts

    cpdef settle(self, DueConversions due, int level)

    @cython.locals(
        columns=uint32_t[256], value=int, key=int, row=int64_t, total=int, index=int, slot=int64_t
    )
    cdef void _settle(self, DueConversions due, int level) noexcept nogil


@cython.final
cdef class RowBoard:
    cdef Rules rules
    cdef TableLayout layout
    cdef bint instructions, flies
    cdef int links, total_mills, open_mills
    cdef uint32_t leader
    cdef uint32_t[128] every_mill, mills
    cdef uint32_t[256] ends

    @cython.locals(second=int, first=int, pair=uint32_t, thirds=uint32_t)
    cdef void _list_mills(self) noexcept

    @cython.locals(
        leader=uint32_t, total=int, index=int, link=int, move=int, ends=uint32_t, squeezed=uint32_t
    )
    cdef void look(self, int64_t row) noexcept nogil

    @cython.locals(found=uint32_t, index=int64_t, mill=uint32_t)
    cdef inline uint32_t in_mills(self, uint32_t points) noexcept nogil

    @cython.locals(
        ranks='uint32_t*', points=uint32_t, pieces=uint32_t, empty=uint32_t, rest=uint32_t,
        sources=uint32_t, word=int, links=uint64_t, first=int64_t,
    )
    cdef int64_t undo(self, int64_t column, bint closing, uint32_t* out, int64_t at) noexcept nogil


@cython.final
cdef class Retrograde:
    cdef RowBoard board
    cdef PartialTable table, swapped
    cdef list kept
    cdef int64_t losses, wins
    cdef uint32_t* lost
    cdef uint32_t* won
    cdef uint32_t* found

    cpdef int64_t run(self, int64_t first, int64_t last, int level, bint spoiled) except -1

    @cython.locals(total=int64_t, row=int64_t, found=int64_t)
    cdef int64_t _run(self, int64_t first, int64_t last, int level, bint spoiled) noexcept nogil

    @cython.locals(
        length=int64_t, marks='uint64_t*', values='uint64_t*',
        lost='uint32_t*', won='uint32_t*', listed=bint,
        total=int64_t, losses=int64_t, wins=int64_t,
        index=int64_t, word=uint64_t, settled=uint64_t, bit=int, column=uint32_t,
    )
    cdef int64_t _collect(self, int64_t row, bint spoiled) noexcept nogil

    @cython.locals(start=int64_t, plane='uint8_t*', index=int64_t)
    cdef void _write_level(
        self, int64_t row, uint32_t* columns, int64_t total, int level
    ) noexcept nogil

    @cython.locals(
        before=uint32_t[256], counts='uint8_t*', found='uint32_t*', start=int64_t, settled=int64_t,
        held=int64_t, index=int64_t, at=int64_t, column=int64_t, count=int,
    )
    cdef int64_t _undo(self, int64_t row, uint32_t* columns, int64_t total, int off) noexcept nogil
