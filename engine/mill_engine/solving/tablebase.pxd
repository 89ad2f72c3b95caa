cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.position cimport Position
from mill_engine.rules cimport Rules
from mill_engine.solving cimport packing
from mill_engine.solving.index cimport Indexer, TableLayout

cdef int _BLOCK_BITS


@cython.final
cdef class TableReader:
    cdef object stored
    cdef bint has_low, has_high, omits_wins
    cdef dict values, spoiled, low, high

    cdef int stored_entry(self, int64_t slot) except -3

    @cython.locals(entry=int, is_long=bint)
    cdef int entry(self, int64_t slot) except -3

    cdef int _behind(self, int64_t slot) except -3

    @cython.locals(entry=int)
    cdef int value(self, int64_t slot) except -3

    @cython.locals(offset=int64_t, level=int)
    cdef int level(self, int64_t slot) except -3

    @cython.locals(words='uint64_t*', within=int64_t, total=int64_t, index=int64_t)
    cdef int64_t _levels_before(self, int64_t slot) except -3

    cdef object _block(self, str name, dict blocks, object number)


@cython.final
cdef class MaterialTable:
    cdef Indexer indexer
    cdef object material
    cdef TableLayout layout
    cdef TableReader lengths, stretches, limited

    cdef int64_t slot(self, bits.State* state) except -3


cdef class Tablebase:
    cdef readonly int most_pieces
    cdef Rules rules
    cdef int fewest
    cdef dict tables

    @cython.final
    cdef MaterialTable find(self, bits.State* state)

    @cython.locals(table=MaterialTable, reader=TableReader)
    cdef int value(self, bits.State* state) except -3

    @cython.locals(table=MaterialTable, value=int)
    cdef int code(self, bits.State* state) except -3

    @cython.locals(table=MaterialTable, slot=int64_t, reader=TableReader, entry=int)
    cdef int stretch(self, bits.State* state) except -3

    @cython.locals(
        moves=cython.int[1344], after=bits.State[1], shortest=int, index=int, table=MaterialTable
    )
    cdef int _stretch_of_win(self, bits.State* state) except -3

    @cython.locals(table=MaterialTable, is_omitted=bint)
    cdef int omitted_stretch(self, bits.State* state) except -3

    @cython.locals(table=MaterialTable)
    cdef bint looks_ahead(self, bits.State* state) except -1

    cpdef object entry(self, Position position)


cpdef int short_stretch(Rules rules) noexcept

cpdef int key(int own, int opp, int own_hand, int opp_hand) noexcept nogil

cdef int material_of(bits.State* state) noexcept nogil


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
        state=bits.State[1], after=bits.State[1], weight=int64_t, value=int,
        moves=cython.int[1344], later=Reached, known=int, index=int,
    )
    cdef _visit(self, Reached table, int64_t row, uint32_t opp, int sides)

    cdef void _reach(self, Reached table, uint32_t own, uint32_t opp, int sides) noexcept
