cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from mill_engine cimport bits
from mill_engine.solving cimport packing
from mill_engine.solving.partial cimport DueConversions, PartialTable, SettledSets
from mill_engine.solving.rows cimport BitRows, RowBoard

cdef int _LOSS_COST, _WIN_COST, _WORD_COST


@cython.final
cdef class Retrograde:
    cdef PartialTable table, swapped
    cdef bint is_entered
    cdef RowBoard board, waiting_board
    cdef int64_t words
    cdef BitRows spare
    cdef uint64_t* news
    cdef uint64_t* found

    cpdef int64_t run(self, int64_t first, int64_t last, int level, bint spoiled) except -1

    @cython.locals(total=int64_t, row=int64_t, losses=int64_t, wins=int64_t)
    cdef int64_t _run(self, int64_t first, int64_t last, int level, bint spoiled) noexcept nogil

    @cython.locals(
        marks='uint64_t*', found='uint64_t*', news='uint64_t*', start=int64_t, total=int64_t,
        index=int64_t, word=uint64_t, is_kept=bint, is_long=bint, has_low=bint, has_high=bint,
    )
    cdef int64_t _collect(self, SettledSets results, int64_t row, int level, bint spoiled) noexcept nogil

    @cython.locals(news='uint64_t*', found='uint64_t*', is_open='uint64_t*', index=int64_t)
    cdef void _find_wins(self, int64_t row, int64_t losses) noexcept nogil

    @cython.locals(
        news='uint64_t*', found='uint64_t*', won='uint64_t*', is_open='uint64_t*',
        safe='uint64_t*', every='uint64_t*', index=int64_t, word=uint64_t,
    )
    cdef void _find_losses(self, int64_t row, int64_t wins) noexcept nogil

    cpdef settle(self, DueConversions due, int level)

    @cython.locals(
        length=int64_t, found='uint64_t*', index=int, end=int, row=int64_t, is_open='uint64_t*',
        may_slide=bint, column=int64_t,
    )
    cdef void _settle(self, DueConversions due, int key, SettledSets results) noexcept nogil


cdef void _write(uint8_t* plane, int64_t start, uint64_t word, int octet) noexcept nogil
