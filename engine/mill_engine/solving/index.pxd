cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.solving cimport packing


@cython.final
cdef class Subsets:
    cdef readonly int size, count
    cdef readonly int64_t total
    cdef tuple kept
    cdef uint32_t* sets
    cdef uint32_t* ranks

    @cython.locals(points=uint64_t, carried=uint64_t, index=int64_t)
    cdef _list(self)


cdef class Indexer


@cython.final
cdef class SymmetryClasses:
    cdef Subsets every
    cdef int64_t rows
    cdef tuple kept
    cdef uint32_t* found
    cdef uint32_t* leaders
    cdef int* orbits
    cdef int* keepers
    cdef int* starts

    @cython.locals(
        seen=bytearray, rank=int64_t, other=int64_t, row=int64_t, leader=uint32_t, image=uint32_t,
        orbit=int, symmetry=int,
    )
    cdef _sort(self, Indexer indexer)


@cython.final
cdef class Indexer:
    cdef readonly int size, order
    cdef readonly bint instructions
    cdef int[256] inverses
    cdef dict known_subsets, known_classes
    cdef object kept
    cdef uint32_t* images

    cpdef Subsets subsets(self, int size, int count)

    cpdef SymmetryClasses classes(self, int count)


@cython.final
cdef class TableLayout:
    cdef readonly Indexer indexer
    cdef SymmetryClasses classes
    cdef readonly Subsets columns
    cdef readonly int64_t rows, width, stride, slots, words

    @cython.locals(found=uint32_t)
    cdef int64_t slot(self, uint32_t own, uint32_t opp) noexcept nogil

    @cython.locals(packed=uint32_t)
    cdef inline int64_t slot_in(self, int64_t row, uint32_t opp) noexcept nogil

    cdef uint32_t opponent(self, int64_t row, int64_t column) noexcept nogil

    @cython.locals(index=int, image=uint32_t)
    cdef int twins(self, int64_t row, uint32_t opp, int64_t* found, int at) noexcept nogil


@cython.final
cdef class Planes:
    cdef readonly TableLayout layout
    cdef readonly dict views
    cdef bint has_spoiled, has_low, has_high
    cdef uint64_t* values
    cdef uint64_t* spoiled
    cdef uint8_t* low
    cdef uint8_t* high
