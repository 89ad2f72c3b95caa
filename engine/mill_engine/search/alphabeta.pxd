cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.rules cimport Rules
from mill_engine.search.evaluation cimport Evaluation
from mill_engine.search.policy cimport Policy
from mill_engine.solving cimport packing
from mill_engine.solving.tablebase cimport Tablebase


@cython.final
cdef class Transpositions:
    cdef object memory
    cdef bits.SearchEntry* entries
    cdef int size, era, oldest

    cpdef forget(self)

    cdef void age(self) noexcept

    @cython.locals(first=int, at=int)
    cdef int find(self, uint64_t key) noexcept

    @cython.locals(at=int, entry=bits.SearchEntry)
    cdef void store(
        self, uint64_t key, int move, int score, int depth, bint lower, bint upper
    ) noexcept

    cdef inline int _pair(self, uint64_t key) noexcept


@cython.final
cdef class MoveOrdering:
    cdef Rules rules
    cdef tuple memory
    cdef int* moves
    cdef int* ranks
    cdef int[66] killers
    cdef int[8192] history
    cdef int[1344] listed

    @cython.locals(index=int)
    cdef void forget(self) noexcept

    @cython.locals(total=int, threats=uint32_t, killer=int, side=int, index=int, move=int, rank=int)
    cdef int push(self, bits.State* state, int ply, int at) noexcept

    @cython.locals(best=int, highest=int, index=int, move=int)
    cdef int take(self, int at, int end) noexcept

    cdef bint urgent(self, int at) noexcept

    @cython.locals(bonus=int, index=int)
    cdef void reward(self, int move, int ply, int depth, int first, int end) noexcept

    @cython.locals(slot=int)
    cdef inline void _learn(self, int move, int ply, int bonus) noexcept


cdef class AlphaBeta(Policy):
    cdef readonly int score, depth
    cdef readonly int64_t nodes
    cdef public bint thorough
    cdef Rules rules
    cdef Tablebase tablebase
    cdef Evaluation evaluation
    cdef MoveOrdering ordering
    cdef Transpositions table
    cdef int max_depth, entries, root
    cdef int64_t max_nodes
    cdef double time, stop
    cdef bint selective, stopped
    cdef uint64_t[1070] path
    cdef short[4096] hashes
    cdef int[1344] roots
    cdef int[66][66] lines

    cpdef new_game(self)

    @cython.locals(total=int, index=int, other=int)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(index=int)
    @cython.final
    cdef void _begin_line(self, int ply, int move) noexcept

    @cython.locals(index=int)
    @cython.final
    cdef void _recall(self, MutablePosition game) noexcept

    @cython.locals(alpha=int, index=int, move=int, score=int, place=int, cut=int)
    @cython.final
    cdef void _search_root(self, MutablePosition game, int total, int depth) except *

    @cython.locals(after=bits.State[1], low=int, score=int)
    @cython.final
    cdef inline int _try(
        self, bits.State* state, int move, int depth, int ply, int at, int alpha, int beta,
        bint scout, int cut,
    ) except -99999

    @cython.locals(
        ending=int, board=uint64_t, bucket=int, key=uint64_t, found=int, hint=int,
        left=int, score=int, best=int, best_move=int, end=int, index=int, move=int, cut=int,
        far_ahead=bint, far_behind=bint, entry=bits.SearchEntry, in_time=bint,
    )
    @cython.final
    cdef int _search(
        self, bits.State* state, int depth, int ply, int at, int alpha, int beta
    ) except -99999

    @cython.locals(pieces=int, code=int, stretch=int)
    @cython.final
    cdef int _look_up(self, Tablebase tablebase, bits.State* state) except -99999

    @cython.locals(seen=int, index=int)
    @cython.final
    cdef bint _repeats(self, uint64_t board, int ply, int quiet) noexcept

    @cython.final
    cdef inline bint _must_stop(self) except -1


cdef int _shifted(int score, int plies) noexcept
