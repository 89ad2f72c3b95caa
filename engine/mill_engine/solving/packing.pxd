from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

cdef extern from "packing.h" nogil:
    const int LOSS "1"
    const int WIN "2"
    const int SPOILED "3"
    const int UNTIMED "4000"

    const int LOSS_AT_ONCE "1"
    const int DRAWN "32768"
    const int WIN_AT_ONCE "65534"

    uint32_t squeeze "mill_squeeze"(uint32_t points, uint32_t gaps, bint instructions)
    uint32_t spread "mill_spread"(uint32_t points, uint32_t gaps, bint instructions)
    uint32_t rank "mill_rank"(const uint32_t* ranks, uint32_t points)
    uint32_t image "mill_image"(const uint32_t* images, int symmetry, uint32_t points)
    int pair_at "mill_pair_at"(const uint64_t* words, int64_t slot)
    void share_pair "mill_share_pair"(uint64_t* words, int64_t slot, int pair)
    void fetch_pair "mill_fetch_pair"(const uint64_t* words, int64_t slot)
    void fetch_octet "mill_fetch_octet"(const uint8_t* octets, int64_t index)
    uint64_t low_bits "mill_low_bits"(uint64_t word)
    uint64_t high_bits "mill_high_bits"(uint64_t word)

cdef extern from "bits.h":
    uint64_t* words "mill_items"(object view) except NULL
    uint32_t* numbers "mill_items"(object view) except NULL
