cimport cython
from libc.stdint cimport uint64_t

from mill_engine cimport bits
from mill_engine.playout cimport MutablePosition
from mill_engine.rules cimport Rules
from mill_engine.search.policy cimport Policy
from mill_engine.solving cimport packing
from mill_engine.solving.tablebase cimport Tablebase

cdef int _DEPTH


@cython.final
cdef class Judge:
    cdef Rules rules
    cdef Tablebase tablebase
    cdef MutablePosition game
    cdef bint held, listed, unsure, progress
    cdef int min_pieces_over_limit, most_effort, effort, barred
    cdef dict proved, tried
    cdef uint64_t[1002] barred_boards
    cdef int[1002] barred_turns, barred_codes, barred_stretches

    cpdef look(self, MutablePosition game)

    cpdef int value(self) except -3

    @cython.locals(after=bits.State[1])
    cpdef int table_after(self, int move, bint resists) except -3

    @cython.locals(after=bits.State[1])
    cpdef int value_after(self, int move) except -3

    @cython.locals(code=int)
    cdef int _distance(self, bits.State* after, bint resists) except -3

    @cython.locals(
        game=MutablePosition, index=int, earlier=int, seen=int, board=uint64_t, odd=int,
        state=bits.State[1], code=int,
    )
    cdef _list_barred(self)

    @cython.locals(
        found=int, board=uint64_t, index=int, odd=int, astray=uint64_t, first=int, second=int,
        mover=int, other=int, turns=int,
    )
    cdef int _obstacles(self, bits.State* state, int turn, int code, int stretch) noexcept

    @cython.locals(code=int)
    cdef int _settle(self, bits.State* state, int odd, bint fresh) except -3

    @cython.locals(
        code=int, stretch=int, left=int, obstacles=int, hands=int, later=int, wins=bint,
        moves=cython.int[1344], total=int, after=bits.State[1], options=list, index=int,
        distance=int, order=int, stands=bint, option=tuple,
    )
    cdef bint _stands(self, bits.State* state, int turn, bint fresh) except -1

    cdef bint _is_clear(self, bits.State* state, int turn, bint fresh, int most) except -1

    @cython.locals(found=list, turn=int, move=int, before=int, after=int, better=int, fell=bint)
    cpdef list follow(self, MutablePosition game, list moves, int first)

    @cython.locals(
        game=MutablePosition, moves=cython.int[1344], index=int, table=int, hope=int, rank=int,
        best=int, hopes=list, found=list, resists=bint,
    )
    cpdef list best_moves(self)


cdef uint64_t _board_of_root(bits.State* state, int turn) noexcept

cdef int _rank(int table, int value) noexcept

cdef int _worth(int code) noexcept


cdef class Perfect(Policy):
    cdef Judge judge
    cdef Tablebase tablebase
    cdef uint64_t errs_below
    cdef bint traps

    @cython.locals(moves=list)
    cdef int choose(self, MutablePosition game, uint64_t draw, double seconds) except -2

    @cython.locals(
        after=bits.State[1], answered=bits.State[1], replies=cython.int[1344], total=int,
        losing=int, index=int,
    )
    cdef int _danger(self, MutablePosition game, int move) except -1
