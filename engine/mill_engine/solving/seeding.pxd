cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.conversions cimport BestScores, Removals, ScoreScale, ScoreTable
from mill_engine.solving.partial cimport DueConversions, PartialTable
from mill_engine.solving.rows cimport BitRows, ColumnMaps, RowBoard


@cython.final
cdef class Placements:
    cdef ScoreTable plain
    cdef RowBoard board
    cdef Removals removals
    cdef ColumnMaps lifts
    cdef BitRows after

    @cython.locals(
        after='uint64_t*', words=int64_t, point=int, milled='uint64_t*', number=int,
        plain='uint64_t*', removing='uint64_t*', index=int64_t, used=int,
    )
    cdef int offer(self, int64_t row, BestScores scores) noexcept nogil


@cython.final
cdef class Seeder:
    cdef Rules rules
    cdef ScoreScale scale
    cdef PartialTable table
    cdef RowBoard board
    cdef Placements placements
    cdef Removals removals
    cdef BestScores scores
    cdef BitRows arrivals, spare
    cdef int64_t words
    cdef tuple late
    cdef int due
    cdef uint32_t* offsets
    cdef uint32_t* keys

    cpdef DueConversions seed(self, int64_t first, int64_t last)

    @cython.locals(row=int64_t, used=int, ending=int)
    cdef void _seed(self, int64_t first, int64_t last) noexcept nogil

    @cython.locals(state=bits.State[1])
    cdef int _ending(self, int64_t row, int64_t column) noexcept nogil

    @cython.locals(used=int, number=int, early='uint64_t*', late='uint64_t*', index=int64_t)
    cdef int _score(self, int64_t row) noexcept nogil

    @cython.locals(used=int, number=int, removing='uint64_t*', link=int)
    cdef int _offer_slides(self) noexcept nogil

    @cython.locals(
        words=int64_t, every='uint64_t*', is_open='uint64_t*', safe='uint64_t*', quiet='uint64_t*',
        ended='uint64_t*', number=int, scores='uint64_t*', index=int64_t, lost=uint64_t,
    )
    cdef void _classify(self, int64_t row) noexcept nogil

    @cython.locals(
        depth=int, index=int64_t, some=uint64_t, other=uint64_t, every=uint64_t, number=int,
        word=uint64_t, late=uint64_t, column=int64_t, score=int,
    )
    cdef void _put_off(self, int64_t offset) noexcept nogil
