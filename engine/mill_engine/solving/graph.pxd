cimport cython

from mill_engine cimport bits
from mill_engine.solving cimport packing
from mill_engine.solving.tablebase cimport Tablebase


cdef class StateGraph(Tablebase):
    cdef dict known
    cdef set too_large
    cdef readonly object reachable

    cdef int value(self, bits.State* state) except -3

    cdef int code(self, bits.State* state) except -3

    cdef int stretch(self, bits.State* state) except -3

    cdef bint looks_ahead(self, bits.State* state) except -1

    cdef tuple _find(self, bits.State* state)

    @cython.locals(fresh=bits.State[1])
    cdef object _node(self, bits.State* state)

    @cython.locals(
        moves=cython.int[1344], state=bits.State[1], after=bits.State[1], ending=int, index=int,
        nodes=list, numbers=dict, turns=list,
    )
    cdef _solve(self, object root)


cdef int _value_of(int code) noexcept
