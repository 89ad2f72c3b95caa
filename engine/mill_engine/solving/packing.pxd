from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef extern from "packing.h" nogil:
    const int LOSS "1"
    const int WIN "2"
    const int SPOILED "3"
    const int LONG_WIN "3"
    const uint64_t LOWER_BITS "0x5555555555555555ULL"
    const int UNTIMED "4000"

    uint32_t squeeze "mill_squeeze"(uint32_t points, uint32_t gaps, bint instructions)
    uint32_t spread "mill_spread"(uint32_t points, uint32_t gaps, bint instructions)
    uint32_t rank "mill_rank"(const uint32_t* ranks, uint32_t points)
    uint32_t image "mill_image"(const uint32_t* images, int symmetry, uint32_t points)
    void carry "mill_carry"(
        uint64_t* segments, int64_t start, int64_t end, uint64_t* source, uint64_t* into,
        bint instructions,
    )
    void exchange "mill_exchange"(
        uint64_t* segments, int64_t start, int64_t end, uint64_t* ones, uint64_t* others,
        uint64_t* into, bint instructions,
    )
    uint64_t evens "mill_evens"(uint64_t word, bint instructions)
    uint64_t spaced "mill_spaced"(uint64_t word, bint instructions)
    uint64_t* at "mill_from"(uint64_t* words, int64_t index)
    uint64_t bit "mill_wide_bit"(int64_t index)
    int has "mill_has"(const uint64_t* words, int64_t index)
    void put "mill_put"(uint64_t* words, int64_t index)
    void drop "mill_drop"(uint64_t* words, int64_t index)
    int prepare_sharing "mill_prepare_sharing"() except 0
    void share "mill_share"(uint64_t* words, const int64_t* listed, int64_t total)
    void fetch "mill_fetch"(const uint64_t* words, int64_t index)
    void clear "mill_clear"(uint64_t* words, int64_t total)
    int pair_at "mill_pair_at"(const uint64_t* words, int64_t slot)

cdef extern from "bits.h":
    uint64_t* words "mill_items"(object view) except NULL
    uint32_t* numbers "mill_items"(object view) except NULL
