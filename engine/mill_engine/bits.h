/* The compiled bodies of the functions in bits.py. */
#ifndef MILL_ENGINE_BITS_H
#define MILL_ENGINE_BITS_H

#include <math.h>
#include <stdint.h>

#define MILL_EACH_BYTE 0x0101010101010101ULL
#define MILL_HIGH_BITS 0x8080808080808080ULL

/* The number of bits in a set, the lowest bit of one that is not empty, and a hint that memory
   will soon be read. MILL_PLAIN_C picks the version that any compiler takes. */
#if !defined(MILL_PLAIN_C) && defined(_M_X64) /* Microsoft's intrinsics, which MinGW has too */
#include <intrin.h>
#define mill_count(set) ((int)__popcnt64(set))
#define mill_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
static inline int mill_lowest(uint64_t set) {
    unsigned long index;
    _BitScanForward64(&index, set);
    return (int)index;
}
#elif !defined(MILL_PLAIN_C) && defined(__GNUC__)
#define mill_count(set) __builtin_popcountll(set)
#define mill_prefetch(address) __builtin_prefetch(address)
#define mill_lowest(set) __builtin_ctzll(set)
#else
static inline int mill_count(uint64_t set) {
    set -= (set >> 1) & 0x5555555555555555ULL;
    set = (set & 0x3333333333333333ULL) + ((set >> 2) & 0x3333333333333333ULL);
    return (int)((((set + (set >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * MILL_EACH_BYTE) >> 56);
}
#define mill_prefetch(address) ((void)(address))
static inline int mill_lowest(uint64_t set) { return mill_count(~set & (set - 1)); }
#endif

/* The instructions pext and pdep. They are compiled in wherever they may exist, and run only
   once the processor has said that it has them. */
#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#define mill_cpuid(leaf, found) __cpuidex((int *)(found), leaf, 0)
#define mill_pext _pext_u64
#define mill_pdep _pdep_u64
#elif defined(__x86_64__)
#include <cpuid.h>
#define mill_cpuid(leaf, found) __cpuid_count(leaf, 0, found[0], found[1], found[2], found[3])
static inline uint64_t mill_pext(uint64_t points, uint64_t kept) {
    uint64_t found;
    __asm__ volatile("pext %2, %1, %0" : "=r"(found) : "r"(points), "r"(kept));
    return found;
}
static inline uint64_t mill_pdep(uint64_t points, uint64_t kept) {
    uint64_t found;
    __asm__ volatile("pdep %2, %1, %0" : "=r"(found) : "r"(points), "r"(kept));
    return found;
}
#endif

static inline int mill_has_instructions(void) {
#ifdef mill_cpuid
    unsigned int vendor[4], model[4], features[4];
    mill_cpuid(0, vendor);
    if (vendor[0] < 7) return 0;
    mill_cpuid(1, model);
    mill_cpuid(7, features);
    /* AMD has them in microcode before family 0x19, and there plain C is quicker. */
    int amd = vendor[1] == 0x68747541; /* "Auth" */
    int family = (model[0] >> 8 & 15) + (model[0] >> 20 & 255);
    return (features[1] >> 8 & 1) && !(amd && family < 0x19);
#else
    return 0;
#endif
}

/* How many of eight running totals, one to a byte, are at most n. */
static inline int mill_totals_up_to(uint64_t totals, uint64_t n) {
    return mill_count((((n * MILL_EACH_BYTE) | MILL_HIGH_BITS) - totals) & MILL_HIGH_BITS);
}

/* Without pdep, finds the byte and then the bit within it from running totals and without a branch. */
static inline int mill_nth(uint64_t set, int n, int instructions) {
#ifdef mill_cpuid
    if (instructions) return mill_lowest(mill_pdep(1ULL << n, set));
#endif
    uint64_t counts = set - ((set >> 1) & 0x5555555555555555ULL);
    counts = (counts & 0x3333333333333333ULL) + ((counts >> 2) & 0x3333333333333333ULL);
    uint64_t totals = ((counts + (counts >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * MILL_EACH_BYTE;
    int shift = 8 * mill_totals_up_to(totals, (uint64_t)n);
    uint64_t left = (uint64_t)n - (((totals << 8) >> shift) & 0xFF);
    uint64_t spread = (((set >> shift) & 0xFF) * MILL_EACH_BYTE) & 0x8040201008040201ULL;
    uint64_t ones = ((spread + 0x7F7F7F7F7F7F7F7FULL) & MILL_HIGH_BITS) >> 7;
    return shift + mill_totals_up_to(ones * MILL_EACH_BYTE, left);
}

static inline uint64_t mill_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31);
}

enum { MILL_MARKED = 0, MILL_FIRST = 1, MILL_LAST = 2, MILL_SPENT = 4, MILL_MEMORY = 6 };

typedef struct {
    uint32_t own, opp;
    int own_hand, opp_hand, side, quiet;
    uint32_t memory[MILL_MEMORY];
} mill_state;

/* Cython copies what a pointer points to when it is assigned to an array. */
static const mill_state mill_zeros = {0};
#define mill_blank() ((mill_state *)&mill_zeros)
#define mill_copy(state) (state)

typedef struct {
    uint64_t key;
    int64_t score : 16;
    uint64_t depth : 7, lower : 1, upper : 1, era : 20;
    int64_t move : 19;
} mill_entry;

/* Where an array.array or a memoryview keeps its items. */
static inline void *mill_items(PyObject *array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_SIMPLE) < 0) return NULL;
    void *items = view.buf;
    PyBuffer_Release(&view);
    return items;
}

#define mill_compiled() 1
#define mill_bit(point) ((uint32_t)(1ULL << (point)))
#define mill_both(low, high) ((uint64_t)(low) | (uint64_t)(high) << 32)
#define mill_stream(seed, n) mill_mix((uint64_t)(seed) + ((uint64_t)(n) + 1) * 0x9E3779B97F4A7C15ULL)
#define mill_below(draw, limit) ((int)((((uint64_t)(draw) >> 16) * (uint64_t)(limit)) >> 48))
#define mill_pack(source, target, removed) ((target) | (source) << 6 | (removed) << 12)
#define mill_target(move) ((move) & 63)
#define mill_source(move) ((move) >> 6 & 63)
#define mill_removed(move) ((move) >> 12)
#define mill_own_after(own, move) ((own) ^ mill_bit(mill_source(move)) ^ mill_bit(mill_target(move)))
#define mill_opp_after(opp, move) ((opp) & ~mill_bit(mill_removed(move)))
#define mill_hand_after(hand, move) ((hand) - (mill_source(move) == 32))
#define mill_is_quiet(move) (mill_source(move) != 32 && mill_removed(move) == 32)
#define mill_step(move) ((move) & 4095)
#define mill_removing(move, point) (mill_step(move) | (point) << 12)
#define mill_empty(state, board) \
    ((board) & ~((state)->own | (state)->opp | (state)->memory[MILL_MARKED]))
#define mill_is_fleeting(state) \
    (((state)->memory[MILL_FIRST] | (state)->memory[MILL_LAST] | (state)->memory[MILL_LAST + 1]) != 0)
/* Without volatile the two loads become one, which stalls on the two stores just before it. */
#define mill_board(state) \
    (mill_is_fleeting(state) ? 0 : mill_both((state)->own, *(volatile uint32_t *)&(state)->opp))
#define mill_bucket(board) ((int)((uint64_t)(board) * 0x9E3779B97F4A7C15ULL >> 52))

static inline int mill_slot(int move) {
    int step = mill_source(move) * 32 + mill_target(move);
    return mill_removed(move) == 32 ? step : (33 + step) * 32 + mill_removed(move);
}

/* The list has room for a multiple of 32 items: the allocator is quickest when sizes repeat. */
static inline PyObject *mill_select(PyObject *slots, const int *moves, int total) {
    PyObject *found = PyList_New((total + 31) & ~31);
    if (!found) return NULL;
    Py_SET_SIZE(found, total);
    for (int index = 0; index < total; index++) {
        PyObject *item = PyList_GET_ITEM(slots, mill_slot(moves[index]));
        if (item == Py_None) {
            Py_DECREF(found);
            Py_RETURN_NONE;
        }
        Py_INCREF(item);
        PyList_SET_ITEM(found, index, item);
    }
    return found;
}

#endif
