cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Subsets, TableLayout

cdef int _FEW_TO_TURN


@cython.final
cdef class BitRows:
    cdef int64_t words
    cdef object kept
    cdef uint64_t* start

    cdef inline uint64_t* row(self, int64_t number) noexcept nogil


@cython.final
cdef class ColumnSets:
    cdef int64_t words
    cdef BitRows holding
    cdef uint64_t* every

    @cython.locals(column=int64_t, points=uint32_t)
    cdef _list(self, Subsets columns)

    @cython.locals(found=BitRows, index=int64_t, word=uint64_t)
    cpdef BitRows select(self, int held=*, int lacking=*)


@cython.final
cdef class ColumnMaps:
    cdef bint instructions
    cdef tuple kept
    cdef uint64_t* segments
    cdef uint64_t* starts

    @cython.locals(
        room=int64_t, one=int64_t, other=int64_t, free=uint64_t, left=uint64_t, fresh=int64_t,
        source=int, target=int, goal=uint64_t, at=int64_t,
    )
    cdef int64_t _pair_up(self, BitRows sources, BitRows targets, int64_t end) except -1

    @cython.locals(first=int64_t, last=int64_t)
    cdef void carry(self, int number, uint64_t* source, uint64_t* into) noexcept nogil

    @cython.locals(number=int, first=int64_t, last=int64_t)
    cdef void exchange(
        self, int one, int other, uint64_t* ones, uint64_t* others, uint64_t* into
    ) noexcept nogil


@cython.final
cdef class RowBoard:
    cdef Rules rules
    cdef TableLayout layout
    cdef ColumnSets sets
    cdef ColumnMaps steps
    cdef BitRows in_mill, arrivals, spare
    cdef bint instructions, flies, has_marked
    cdef int size, open_mills, open_links
    cdef int64_t words
    cdef uint32_t leader
    cdef uint32_t[128] mills
    cdef uint32_t[496] links

    @cython.locals(leader=uint32_t, total=int, index=int, free=uint32_t, point=int, near=uint32_t)
    cdef void look(self, int64_t row) noexcept nogil

    @cython.locals(
        words=int64_t, number=int, left=uint32_t, rest=uint32_t, first='uint64_t*',
        second='uint64_t*', third='uint64_t*', into='uint64_t*', index=int64_t,
    )
    cdef void mark_mills(self) noexcept nogil

    @cython.locals(words=int64_t, point=int, milled='uint64_t*', found='uint64_t*', index=int64_t)
    cdef void split(self, uint64_t* source, bint closing, uint64_t* into) noexcept nogil

    @cython.locals(ends=uint32_t, one=int, other=int, ones='uint64_t*')
    cdef void step_back(self, int link, uint64_t* arrivals, uint64_t* into) noexcept nogil

    @cython.locals(link=int)
    cdef void find_before(self, uint64_t* source, uint64_t* into) noexcept nogil

    @cython.locals(
        before=uint32_t[129], sets='uint32_t*', ranks='uint32_t*', index=int64_t, word=uint64_t,
        points=uint32_t, at=int64_t, column=uint32_t,
    )
    cdef void find_before_few(self, uint64_t* source, uint64_t* into) noexcept nogil

    @cython.locals(after=uint32_t[129], points=uint32_t, index=int64_t, reached=uint32_t)
    cdef bint avoids(self, int64_t column, uint64_t* avoided) noexcept nogil

    @cython.locals(
        goals=cython.int[32], images='uint32_t*', words=int64_t, gaps=uint32_t, total=int64_t,
        index=int64_t, rarer=int64_t, free=uint32_t, point=int, image=uint32_t, spare='uint64_t*',
        goal=int,
    )
    cdef void turn_back(self, int symmetry, uint64_t* source, uint64_t* into) noexcept nogil

    @cython.locals(
        sets='uint32_t*', ranks='uint32_t*', images='uint32_t*', back=int, every='uint64_t*',
        leader=uint32_t, instructions=bint, index=int64_t, word=uint64_t, points=uint32_t,
        column=uint32_t,
    )
    cdef void _turn_few(
        self, int symmetry, uint32_t gaps, uint64_t* source, bint inverts, uint64_t* into
    ) noexcept nogil

    @cython.locals(ones='uint64_t*', others='uint64_t*', index=int64_t)
    cdef void _swap(self, int one, int other, uint64_t* source, uint64_t* into) noexcept nogil

    @cython.locals(total=int64_t, link=int64_t, ends=uint32_t)
    cdef inline int64_t _list_steps(
        self, uint32_t points, uint32_t pieces, uint32_t* out
    ) noexcept nogil

    @cython.locals(found=uint32_t, index=int64_t, mill=uint32_t)
    cdef inline uint32_t _in_mills(self, uint32_t points) noexcept nogil
