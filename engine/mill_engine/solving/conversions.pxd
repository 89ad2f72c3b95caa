cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Planes, SymmetryClasses, TableLayout
from mill_engine.solving.rows cimport BitRows, ColumnMaps, ColumnSets, RowBoard


@cython.final
cdef class ScoreScale:
    cdef readonly bint counts_turns
    cdef readonly int depth
    cdef int drawn
    cdef object kept
    cdef uint32_t* keys

    cdef inline int after_level(self, int level) noexcept nogil


@cython.final
cdef class ScoreTable:
    cdef ScoreScale scale
    cdef TableLayout layout
    cdef ColumnSets sets
    cdef BitRows scores
    cdef object kept
    cdef uint32_t* used

    cdef inline uint64_t* bit(self, int64_t row, int number) noexcept nogil

    cpdef read(self, Planes planes, int64_t first, int64_t last)

    @cython.locals(row=int64_t)
    cdef void _read(self, Planes planes, int64_t first, int64_t last) noexcept nogil

    @cython.locals(
        scores=uint64_t[64], index=int64_t, start=int64_t, total=int64_t, at=int64_t, high=int,
        number=int, word=uint64_t,
    )
    cdef void _read_levels(self, Planes planes, int64_t row) noexcept nogil

    @cython.locals(
        length=int64_t, values='uint64_t*', every='uint64_t*', holds='uint64_t*', wins='uint64_t*',
        instructions=bint, any_holds=uint64_t, any_wins=uint64_t, index=int64_t,
        first=uint64_t, second=uint64_t, lost=uint64_t, won=uint64_t, spoiled=uint64_t,
        column=int64_t, value=int,
    )
    cdef void _read_values(self, Planes planes, int64_t row) noexcept nogil


@cython.final
cdef class BestScores:
    cdef bint compares
    cdef int64_t words
    cdef int depth
    cdef BitRows best, offered

    cdef void reset(self) noexcept nogil

    cdef inline uint64_t* offer(self, int number) noexcept nogil

    @cython.locals(
        words=int64_t, better='uint64_t*', number=int, old='uint64_t*', new='uint64_t*',
        index=int64_t,
    )
    cdef void take(self) noexcept nogil


@cython.final
cdef class Removals:
    cdef Rules rules
    cdef RowBoard board
    cdef ScoreTable taken
    cdef BestScores scores, turned
    cdef SymmetryClasses classes
    cdef ColumnMaps cuts

    @cython.locals(rest=uint32_t)
    cdef inline uint32_t _class_without(self, uint32_t victims) noexcept nogil

    @cython.locals(
        number=int, index=int64_t, used=int, left=uint32_t, symmetry=uint32_t, victims=uint32_t,
        turning=int, source='uint64_t*',
    )
    cdef int score(self) noexcept nogil

    @cython.locals(found=uint32_t, row=int64_t, victim=uint32_t, number=int, into='uint64_t*')
    cdef int _remove(self, ScoreTable taken, uint32_t victims) noexcept nogil
