/* The compiled bodies of the functions in packing.py. */
#ifndef MILL_ENGINE_PACKING_H
#define MILL_ENGINE_PACKING_H

#include <string.h>

#include "bits.h"

static PyThread_type_lock mill_sharing;

static inline int mill_prepare_sharing(void) {
    if (!mill_sharing && !(mill_sharing = PyThread_allocate_lock())) PyErr_NoMemory();
    return mill_sharing != NULL;
}

/* One lock for many bits costs less than an atomic instruction for each. It is held so briefly
   that trying again is quicker than sleeping. */
static inline void mill_share(uint64_t *words, const int64_t *listed, int64_t total) {
    for (int tries = 0; !PyThread_acquire_lock(mill_sharing, tries > 1000); tries++) continue;
    for (int64_t at = 0; at < total; at++) words[listed[at] >> 6] |= 1ULL << (listed[at] & 63);
    PyThread_release_lock(mill_sharing);
}

static inline uint32_t mill_squeeze(uint32_t points, uint32_t gaps, int instructions) {
#ifdef mill_cpuid
    if (instructions) return (uint32_t)mill_pext(points, ~gaps);
#endif
    points &= ~gaps;
    while (gaps) {
        uint32_t below = ~gaps & (gaps - 1);
        points = (points & below) | (points >> 1 & ~below);
        gaps = (gaps & (gaps - 1)) >> 1;
    }
    return points;
}

static inline uint32_t mill_spread(uint32_t points, uint32_t gaps, int instructions) {
#ifdef mill_cpuid
    if (instructions) return (uint32_t)mill_pdep(points, ~gaps);
#endif
    for (; gaps; gaps &= gaps - 1) {
        uint32_t below = ~gaps & (gaps - 1);
        points = (points & below) | (points & ~below) << 1;
    }
    return points;
}

static inline uint32_t mill_rank(const uint32_t *ranks, uint32_t points) {
    return ranks[points & 4095] + ranks[4096 + (points >> 12)];
}

static inline uint32_t mill_image(const uint32_t *images, int symmetry, uint32_t points) {
    images += 1024 * symmetry;
    return images[points & 255] | images[256 + (points >> 8 & 255)] |
           images[512 + (points >> 16 & 255)] | images[768 + (points >> 24)];
}

#define mill_rotated(word, by) ((word) << ((by) & 63) | (word) >> (-(by) & 63))

static inline void mill_carry(const uint64_t *segments, int64_t start, int64_t end,
                              const uint64_t *source, uint64_t *into, int instructions) {
    const uint64_t *at = segments + start, *last = segments + end;
#ifdef mill_cpuid
    for (; instructions && at < last; at += 3)
        into[at[0] >> 32] |= mill_pdep(mill_pext(source[(uint32_t)at[0]], at[1]), at[2]);
#endif
    for (; at < last; at += 3) {
        uint64_t taken = source[(uint32_t)at[0]] & at[1];
        into[at[0] >> 32] |= mill_rotated(taken, at[2]);
    }
}

static inline void mill_exchange(const uint64_t *segments, int64_t start, int64_t end,
                                 const uint64_t *ones, const uint64_t *others, uint64_t *into,
                                 int instructions) {
    const uint64_t *at = segments + start, *last = segments + end;
#ifdef mill_cpuid
    for (; instructions && at < last; at += 3) {
        uint64_t one = (uint32_t)at[0], other = at[0] >> 32, here = at[1], there = at[2];
        into[other] |= mill_pdep(mill_pext(ones[one], here), there);
        into[one] |= mill_pdep(mill_pext(others[other], there), here);
    }
#endif
    for (; at < last; at += 3) {
        uint64_t one = (uint32_t)at[0], other = at[0] >> 32, here = at[1], by = at[2];
        uint64_t forth = ones[one] & here, back = others[other];
        into[other] |= mill_rotated(forth, by);
        into[one] |= mill_rotated(back, 64 - by) & here;
    }
}

static inline uint64_t mill_evens(uint64_t word, int instructions) {
#ifdef mill_cpuid
    if (instructions) return mill_pext(word, 0x5555555555555555ULL);
#endif
    word &= 0x5555555555555555ULL;
    word = (word | word >> 1) & 0x3333333333333333ULL;
    word = (word | word >> 2) & 0x0F0F0F0F0F0F0F0FULL;
    word = (word | word >> 4) & 0x00FF00FF00FF00FFULL;
    word = (word | word >> 8) & 0x0000FFFF0000FFFFULL;
    return (uint32_t)(word | word >> 16);
}

static inline uint64_t mill_spaced(uint64_t word, int instructions) {
#ifdef mill_cpuid
    if (instructions) return mill_pdep(word, 0x5555555555555555ULL);
#endif
    word = (uint32_t)word;
    word = (word | word << 16) & 0x0000FFFF0000FFFFULL;
    word = (word | word << 8) & 0x00FF00FF00FF00FFULL;
    word = (word | word << 4) & 0x0F0F0F0F0F0F0F0FULL;
    word = (word | word << 2) & 0x3333333333333333ULL;
    return (word | word << 1) & 0x5555555555555555ULL;
}

#define mill_from(words, index) ((words) + (index))
#define mill_wide_bit(index) (1ULL << ((index) & 63))
#define mill_has(words, index) ((int)((words)[(index) >> 6] >> ((index) & 63) & 1))
#define mill_put(words, index) ((void)((words)[(index) >> 6] |= mill_wide_bit(index)))
#define mill_drop(words, index) ((void)((words)[(index) >> 6] &= ~mill_wide_bit(index)))
#define mill_fetch(words, index) mill_prefetch((words) + ((index) >> 6))
#define mill_clear(words, total) ((void)memset(words, 0, 8 * (size_t)(total)))
#define mill_pair_at(words, slot) ((int)((words)[(slot) >> 5] >> 2 * ((slot) & 31) & 3))

#endif
