cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from mill_engine cimport bits


@cython.final
cdef class Rules:
    cdef readonly int size, repetitions, quiet_limit
    cdef readonly uint32_t board
    cdef readonly bint mill_removes, mill_wins, flying, slide_while_placing, full_board_draws
    cdef readonly bint mills_shelter, mills_are_safe, limited, remembers
    cdef bint instructions, marks, one_time_mills, bar_mill_return
    cdef int endgame_limit, total_mills
    cdef uint32_t beside_only
    cdef uint32_t[2] homes
    cdef uint32_t[128] mills
    cdef uint8_t[4096] barred_first
    cdef int mill_layers, words, closing_layers, word_stride
    cdef object store
    cdef const uint64_t* tables
    cdef int[1312] codes
    cdef uint32_t[32] adjacent

    cdef inline uint64_t _gather(self, int table, uint32_t points) noexcept nogil

    cdef uint32_t neighbours(self, uint32_t points) noexcept nogil

    @cython.locals(found=uint64_t, pairs=uint64_t, layer=int)
    cdef inline uint32_t completing(self, uint32_t points) noexcept nogil

    @cython.locals(found=uint32_t, index=int, lacking=uint32_t)
    cdef inline uint32_t completing_unspent(self, uint32_t points, uint32_t spent) noexcept nogil

    @cython.locals(found=uint32_t, index=int)
    cdef uint32_t _closed_mills(self, uint32_t own, int move) noexcept nogil

    @cython.locals(loose=uint32_t)
    cdef uint32_t removable(self, uint32_t points) noexcept nogil

    cdef inline bint can_take(self, uint32_t opp) noexcept nogil

    cdef bint flies(self, uint32_t own, int hand) noexcept nogil

    cdef inline uint64_t leaving(self, int word, uint32_t points) noexcept nogil

    cdef inline uint64_t entering(self, int word, uint32_t points) noexcept nogil

    cdef inline uint64_t slides(self, int word, uint32_t own, uint32_t empty) noexcept nogil

    @cython.locals(table=int, found=uint64_t, _=int)
    cdef inline uint64_t closing_slides(self, int word, uint32_t own) noexcept nogil

    @cython.locals(
        own=uint32_t, spent=uint32_t, open_points=uint32_t, found=uint32_t, word=int,
        links=uint64_t, move=int,
    )
    cdef uint32_t threats(self, bits.State* state) noexcept nogil

    @cython.locals(source=uint32_t, target=uint32_t, last=int)
    cdef int limit_on(self, bits.State* state, int move) noexcept nogil

    cdef inline bint _is_limited(self, bits.State* state) noexcept nogil

    @cython.locals(groups=int)
    cdef inline int _survey(
        self, bits.State* state, uint64_t* steps, uint64_t* closing, int* first
    ) noexcept nogil

    @cython.locals(spent=uint32_t, group=int, rest=uint64_t, step=uint64_t, move=int)
    cdef void _strike_out(
        self, bits.State* state, int groups, uint64_t* steps, uint64_t* closing, int* first
    ) noexcept nogil

    @cython.locals(
        own=uint32_t, opp=uint32_t, hand=int, empty=uint32_t, groups=int, rest=uint32_t, source=int,
        word=int, takes=bint,
    )
    cdef inline int _survey_board(
        self, bits.State* state, uint64_t* steps, uint64_t* closing, int* first
    ) noexcept nogil

    @cython.locals(
        steps=uint64_t[5], closing=uint64_t[5], first=cython.int[5], groups=int, group=int,
        rest=uint64_t, index=int, move=int, removable=uint32_t, victims=uint32_t,
    )
    cdef int generate(self, bits.State* state, int* moves, int at) noexcept nogil

    @cython.locals(
        steps=uint64_t[5], closing=uint64_t[5], first=cython.int[5], groups=int, group=int,
        total=int, mills=int,
    )
    cdef int count_moves(self, bits.State* state) noexcept nogil

    @cython.locals(
        steps=uint64_t[5], closing=uint64_t[5], first=cython.int[5], groups=int, group=int,
        plain=int, mills=int, victims=uint32_t, choices=int, n=int, move=int,
    )
    cdef inline int pick(self, bits.State* state, uint64_t draw) noexcept nogil

    @cython.locals(group=int, size=int, past=int, _=int)
    cdef inline int _nth_step(self, int groups, uint64_t* steps, int* first, int n) noexcept nogil

    @cython.locals(move=int)
    cdef bint play_random(self, bits.State* state, uint64_t draw) noexcept nogil

    @cython.locals(
        own=uint32_t, hand=int, source=int, target=uint32_t, removed=uint32_t, spent=uint32_t,
        rest=uint32_t,
    )
    cdef bint is_legal(self, bits.State* state, int move) noexcept nogil

    @cython.locals(moved=uint32_t, hand=int)
    cdef inline void apply(self, bits.State* state, int move, bits.State* after) noexcept nogil

    @cython.locals(removed=uint32_t, word=int, placing=int, took=bint)
    cdef void _remember(self, bits.State* state, int move, bits.State* after) noexcept nogil

    cdef inline bint _has_lost(self, bits.State* state) noexcept nogil

    @cython.locals(own=uint32_t, hand=int, empty=uint32_t)
    cdef inline int board_ending(self, bits.State* state) noexcept nogil

    cdef inline int quiet_left(self, bits.State* state) noexcept nogil

    @cython.locals(ending=int)
    cdef int ending(self, bits.State* state, int seen) noexcept nogil

    cdef inline int _draw_by_rule(self, bits.State* state, int seen) noexcept nogil

    cdef bint is_cut_off(self, bits.State* state, int seen) noexcept nogil

    @cython.locals(state=bits.State[1])
    cpdef int ending_at(self, object frozen) except -1

    @cython.locals(state=bits.State[1])
    cpdef int quiet_limit_at(self, object frozen) except -1

    @cython.locals(key=uint64_t, word=int)
    cdef uint64_t memory_key(self, bits.State* state) noexcept nogil

    @cython.locals(memory=list, word=int)
    cdef object freeze(self, bits.State* state)

    @cython.locals(word=int)
    cdef thaw(self, object frozen, bits.State* state)
