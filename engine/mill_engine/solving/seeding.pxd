cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Planes, Subsets, TableLayout
from mill_engine.solving.retrograde cimport DueConversions, PartialTable, RowBoard


@cython.final
cdef class Conversions:
    cdef Rules rules
    cdef TableLayout layout
    cdef Planes plain, taken
    cdef int late
    cdef int[3] by_value
    cdef tuple kept
    cdef uint16_t* scores
    cdef uint32_t* closed
    cdef uint32_t* hopeful

    @cython.locals(total=int64_t, hopeful=int64_t, victims=uint32_t, victim=uint32_t)
    cdef int64_t prepare(self, int64_t row, RowBoard board) noexcept nogil

    @cython.locals(scores='uint16_t*', column=int64_t)
    cdef void _read_row(self, Planes plain, int64_t start) noexcept nogil

    @cython.locals(value=int, level=int)
    cdef inline int _score(self, Planes planes, int64_t slot) noexcept nogil

    @cython.locals(
        sets='uint32_t*', closed='uint32_t*', hopeful='uint32_t*', column=int64_t, index=int64_t,
        mill=uint32_t, total=int64_t,
    )
    cdef int64_t _list_mills(self, RowBoard board) noexcept nogil

    @cython.locals(
        instructions=bint, images='uint32_t*', sets='uint32_t*', ranks='uint32_t*', found=uint32_t,
        leader=uint32_t, start=int64_t, scores='uint16_t*', hopeful='uint32_t*', left=int64_t,
        index=int64_t, column=int64_t, own=uint32_t, score=int,
    )
    cdef int64_t _remove(
        self, Planes taken, uint32_t opp, uint32_t victim, int64_t total
    ) noexcept nogil


@cython.final
cdef class Seeder:
    cdef Rules rules
    cdef PartialTable table
    cdef Conversions placing, sliding
    cdef Subsets columns
    cdef RowBoard board
    cdef list kept
    cdef tuple late
    cdef int64_t width
    cdef int due
    cdef uint32_t* won
    cdef uint32_t* lost
    cdef uint32_t* others
    cdef uint32_t* closers
    cdef uint16_t* best
    cdef uint8_t* quiet
    cdef uint8_t* kinds
    cdef uint8_t* holds
    cdef uint32_t* extensions
    cdef uint32_t* offsets
    cdef uint32_t* keys

    cdef uint32_t* _column_list(self) except NULL

    cpdef DueConversions seed(self, int64_t first, int64_t last)

    @cython.locals(best='uint16_t*', row=int64_t, column=int64_t)
    cdef void _seed(self, int64_t first, int64_t last) noexcept nogil

    @cython.locals(
        sets='uint32_t*', closers='uint32_t*', best='uint16_t*', column=int64_t, index=int64_t,
        mill=uint32_t, lacking=uint32_t, scores='uint16_t*', extensions='uint32_t*',
        instructions=bint, empty=int64_t, removes=uint64_t, top=int, after=uint64_t, score=int,
    )
    cdef void _place(self, Conversions placing) noexcept nogil

    @cython.locals(
        quiet='uint8_t*', holds='uint8_t*', flights=int, column=int64_t, link=int, move=int,
        ends=uint32_t, one=int64_t, other=int64_t,
    )
    cdef void _count_steps(self) noexcept nogil

    @cython.locals(
        before=uint32_t[128], quiet='uint8_t*', best='uint16_t*', index=int64_t, column=int64_t,
        score=uint16_t, at=int64_t,
    )
    cdef void _slide(self, Conversions sliding, int64_t total) noexcept nogil

    @cython.locals(column=int64_t)
    cdef void _stop_finished(self, int64_t row) noexcept nogil

    @cython.locals(state=bits.State[1])
    cdef int _ending(self, int64_t row, int64_t column) noexcept nogil

    @cython.locals(
        best='uint16_t*', quiet='uint8_t*', kinds='uint8_t*', column=int64_t, score=uint16_t,
        wins=uint8_t, undecided=uint8_t, stuck=uint8_t, loses=uint8_t, other=uint8_t,
        counts='uint8_t*', start=int64_t, turns=uint8_t,
    )
    cdef void _classify(self, int64_t row) noexcept nogil

    @cython.locals(
        kinds='uint8_t*', won='uint32_t*', lost='uint32_t*', others='uint32_t*', wins=int64_t,
        losses=int64_t, rest=int64_t, ended=int64_t, column=int64_t, kind=int64_t, index=int64_t,
    )
    cdef void _act(self, int64_t row, int64_t offset) noexcept nogil

    @cython.locals(wins=int)
    cdef inline void _put_off(self, int64_t offset, int score) noexcept nogil
