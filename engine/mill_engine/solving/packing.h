/* The compiled bodies of the functions in packing.py. */
#ifndef MILL_ENGINE_PACKING_H
#define MILL_ENGINE_PACKING_H

#include "bits.h"

#if defined(_MSC_VER)
#include <intrin.h>
#define mill_share_bits(word, bits) _InterlockedOr64((volatile __int64 *)(word), (__int64)(bits))
#if defined(_M_X64)
#define mill_fetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define mill_fetch(address) ((void)(address))
#endif
#else
#define mill_share_bits(word, bits) __atomic_fetch_or((word), (bits), __ATOMIC_RELAXED)
#define mill_fetch(address) __builtin_prefetch(address)
#endif

static inline uint32_t mill_squeeze(uint32_t points, uint32_t gaps, int instructions) {
#ifdef mill_cpuid
    if (instructions) return mill_pext(points, ~gaps);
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

#define mill_pair_at(words, slot) ((int)((words)[(slot) >> 5] >> 2 * ((slot) & 31) & 3))
#define mill_share_pair(words, slot, pair) \
    ((void)mill_share_bits((words) + ((slot) >> 5), (uint64_t)(pair) << 2 * ((slot) & 31)))
#define mill_fetch_pair(words, slot) mill_fetch((words) + ((slot) >> 5))
#define mill_fetch_octet(octets, index) mill_fetch((octets) + (index))
#define mill_low_bits(word) ((word) & 0x5555555555555555ULL)
#define mill_high_bits(word) ((word) >> 1 & 0x5555555555555555ULL)

#endif
