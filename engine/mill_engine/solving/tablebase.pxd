cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from mill_engine cimport bits
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Indexer, TableLayout

cdef int _BLOCK_BITS


@cython.final
cdef class TableReader:
    cdef object stored
    cdef bint has_low, has_high
    cdef dict values, spoiled, low, high

    cdef int entry(self, int64_t slot) except -3

    @cython.locals(entry=int)
    cdef int value(self, int64_t slot) except -3

    @cython.locals(offset=int64_t, level=int)
    cdef int level(self, int64_t slot) except -3

    cdef object _block(self, str name, dict blocks, object number)


@cython.final
cdef class MaterialTable:
    cdef Indexer indexer
    cdef object material
    cdef TableLayout layout
    cdef TableReader lengths, stretches, limited

    cdef int64_t slot(self, uint32_t own, uint32_t opp) except -3


@cython.final
cdef class Tablebase:
    cdef readonly int most_pieces
    cdef Rules rules
    cdef int fewest
    cdef dict tables

    cdef MaterialTable find(self, uint32_t own, uint32_t opp, int own_hand, int opp_hand)

    @cython.locals(table=MaterialTable, reader=TableReader)
    cpdef int value(self, uint32_t own, uint32_t opp, int own_hand, int opp_hand) except -3

    @cython.locals(table=MaterialTable, value=int)
    cpdef int code(self, uint32_t own, uint32_t opp, int own_hand, int opp_hand) except -3

    @cython.locals(table=MaterialTable, slot=int64_t, reader=TableReader, entry=int)
    cpdef int stretch(self, uint32_t own, uint32_t opp, int own_hand, int opp_hand) except -3

    @cython.locals(table=MaterialTable)
    cdef bint looks_ahead(self, uint32_t own, uint32_t opp, int own_hand, int opp_hand) except -1


cpdef int key(int own, int opp, int own_hand, int opp_hand) noexcept nogil


@cython.final
cdef class Reached:
    cdef readonly TableLayout layout
    cdef int own_hand, opp_hand
    cdef object kept
    cdef uint8_t* marks


@cython.final
cdef class Census:
    cdef Rules rules
    cdef Tablebase values
    cdef dict places
    cdef readonly int64_t wins, draws, losses

    cpdef Reached marks_of(self, int own, int opp, int own_hand, int opp_hand)

    @cython.locals(
        row=int64_t, column=int64_t, slot=int64_t, sides=int, found=bint, opp=uint32_t,
        twins=int64_t[256], index=int,
    )
    cpdef bint sweep(self, Reached table, int64_t first, int64_t last) except -1

    @cython.locals(
        own=uint32_t, weight=int64_t, value=int, moves=cython.int[1344], later=Reached, known=int,
        index=int, moved=uint32_t, left=uint32_t, hand=int,
    )
    cdef _visit(self, Reached table, int64_t row, uint32_t opp, int sides)

    cdef void _reach(self, Reached table, uint32_t own, uint32_t opp, int sides) noexcept
