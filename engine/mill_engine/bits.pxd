from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from "bits.h" nogil:
    const int NOWHERE "32"
    const int NO_MOVE "(-1)"

    const int ONGOING "0"
    const int BLOCKED "1"
    const int TWO_PIECES "2"
    const int MILL "3"
    const int FULL_BOARD "4"
    const int REPETITION "5"
    const int QUIET_LIMIT "6"

    const int MARKED "MILL_MARKED"
    const int FIRST "MILL_FIRST"
    const int LAST "MILL_LAST"
    const int SPENT "MILL_SPENT"
    const int MEMORY "MILL_MEMORY"

    const int FREE "0"
    const int FIRST_TURN "1"
    const int INTO_HOME "2"
    const int OUT_OF_HOME "3"
    const int NOT_BESIDE "4"
    const int MILL_RETURN "5"

    const int WIN "30000"
    const int DECIDED "25000"

    ctypedef struct State "mill_state":
        uint32_t own, opp
        int own_hand, opp_hand, side, quiet
        uint32_t* memory

    ctypedef struct SearchEntry "mill_entry":
        uint64_t key
        int move, score, depth, era
        bint lower, upper

    bint compiled "mill_compiled"()
    bint has_instructions "mill_has_instructions"()
    int count "mill_count"(uint64_t points)
    int lowest "mill_lowest"(uint64_t points)
    int nth "mill_nth"(uint64_t points, int n, bint instructions)
    double sqrt "sqrt"(double value)
    uint32_t bit "mill_bit"(int point)
    uint64_t both "mill_both"(uint32_t low, uint32_t high)
    uint64_t mix "mill_mix"(uint64_t value)
    uint64_t stream "mill_stream"(uint64_t seed, uint64_t n)
    int below "mill_below"(uint64_t draw, int limit)
    int pack "mill_pack"(int source, int target, int removed)
    int target "mill_target"(int move)
    int source "mill_source"(int move)
    int removed "mill_removed"(int move)
    uint32_t own_after "mill_own_after"(uint32_t own, int move)
    uint32_t opp_after "mill_opp_after"(uint32_t opp, int move)
    int hand_after "mill_hand_after"(int hand, int move)
    bint is_quiet "mill_is_quiet"(int move)
    int step "mill_step"(int move)
    int removing "mill_removing"(int move, int point)
    int slot "mill_slot"(int move)
    State* blank "mill_blank"()
    State* copy "mill_copy"(State* state)
    uint32_t empty "mill_empty"(State* state, uint32_t board)
    bint is_fleeting "mill_is_fleeting"(State* state)
    int bucket "mill_bucket"(uint64_t board)
    uint64_t board "mill_board"(State* state)

cdef extern from "bits.h":
    list select "mill_select"(list slots, int* moves, int total)
    SearchEntry* entries "mill_items"(object array) except NULL
    uint64_t* words "mill_items"(object array) except NULL
    int* ints "mill_items"(object array) except NULL
    uint32_t* sets "mill_items"(object array) except NULL
    uint16_t* shorts "mill_items"(object view) except NULL
    uint8_t* octets "mill_items"(object array) except NULL
