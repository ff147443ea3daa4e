/* A core's L1d, in the form that inline code can use. A hit only leaves the time in its slot, and a
 * miss evicts the slot of its set with the earliest time. That is the model's LRU. */
#include "core.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define ALWAYS_INLINE __attribute__((always_inline)) inline
#define APART LW_KEEPS_REGISTERS __attribute__((noinline))

enum {
    BYTES_A_MOVE = 32, /* of a copy */
    FIRST_SLOT = 8,    /* keeps the sets aligned, after the slot that stands for none */
};

/* Puts a line in the way of its set that has the least rank, and returns that rank. It is the way's
 * number, plus its time unless it has the line already. */
typedef uint64_t set_use(uint64_t *lines, uint64_t *times, uint32_t ways, uint64_t line,
                         uint64_t now);

static inline uint64_t use_one_by_one(uint64_t *lines, uint64_t *times, uint32_t ways,
                                      uint64_t line, uint64_t now)
{
    uint64_t least = UINT64_MAX;
    for (uint32_t way = 0; way < ways; way++) {
        uint64_t rank = way + (lines[way] == line ? 0 : times[way]);
        least = rank < least ? rank : least;
    }
    lines[least % LW_CLOCK_STEP] = line;
    times[least % LW_CLOCK_STEP] = now;
    return least;
}

static inline size_t set_of(const lw_cache_view *view, uint64_t line, uint32_t ways)
{
    return FIRST_SLOT + (line & view->set_mask) * ways;
}

/* Returns whether the line was there. */
static ALWAYS_INLINE bool use_line(lw_cache_view *view, uint64_t line, uint64_t detail,
                                   uint64_t now, uint32_t ways, set_use *use)
{
    size_t set = set_of(view, line, ways);
    uint64_t least = use(&view->lines[set], &view->times[set], ways, line, now);
    uint16_t slot = (uint16_t)(set + least % LW_CLOCK_STEP);
    bool may_write = (detail | view->granted) & LW_REQUEST_WRITES;
    view->filters[false][line % LW_FILTER_SIZE] = slot;
    view->filters[true][line % LW_FILTER_SIZE] = __builtin_unpredictable(may_write) ? slot : 0;
    return least < LW_CLOCK_STEP;
}

APART static void drain(void)
{
    lw_cache_drain();
}

static ALWAYS_INLINE void enqueue(lw_cache_view *view, uint64_t address, uint64_t detail, bool hits)
{
    uint64_t count = view->count;
    view->queue[count % LW_QUEUE_SIZE] =
        (lw_cache_request){address, detail | (uint64_t)hits * LW_REQUEST_HITS};
    /* A signal handler that drains the queue must find the request whole. */
    __atomic_signal_fence(__ATOMIC_RELEASE);
    view->count = ++count;
    if (__builtin_expect(count >= view->limit, 0))
        drain();
}

/* As the inline code. */
static inline bool passes_filter(lw_cache_view *view, uint64_t line, uint64_t detail, uint64_t now)
{
    size_t slot = view->filters[!!(detail & LW_REQUEST_WRITES)][line % LW_FILTER_SIZE];
    if (view->lines[slot] != line)
        return false;
    view->times[slot] = now;
    return true;
}

APART static uint64_t fetch_across(lw_cache_view *view, uint64_t address, uint64_t detail,
                                   uint64_t now)
{
    bool is_queued = false, hits = true;
    for (uint64_t first = address / LW_LINE_SIZE, line = first; line <= first + 1; line++) {
        if (!passes_filter(view, line, detail, now)) {
            is_queued = true;
            hits &= use_line(view, line, detail, now, view->ways, use_one_by_one);
        }
    }
    if (is_queued)
        enqueue(view, address, detail, hits);
    return now;
}

/* Code keeps the clock in a register, so a signal handler and the code that it interrupts each miss
 * the other's steps. The one that is behind finds out at its next miss. */
APART static uint64_t fetch_later(lw_cache_view *view, uint64_t address, uint64_t detail,
                                  uint64_t now)
{
    const uint64_t *times = &view->times[FIRST_SLOT];
    for (size_t i = 0; i < ((size_t)view->set_mask + 1) * view->ways; i++)
        now = times[i] > now ? times[i] : now;
    return view->fetch(view, address, detail, now + LW_CLOCK_STEP);
}

/* A function keeps the view that it began with, even if its fibre moves to another thread. */
__attribute__((used)) APART static uint64_t fetch_in_own(lw_cache_view *view, uint64_t address,
                                                         uint64_t detail, uint64_t now)
{
    (void)view; /* `used` keeps it, so that the usual miss need not save the other arguments */
    lw_cache_view *own = lw_cache_self;
    if (own != &lw_idle_view)
        own->clock = own->fetch(own, address, detail, own->clock + LW_CLOCK_STEP);
    return now;
}

static ALWAYS_INLINE uint64_t fetch(lw_cache_view *view, uint64_t address, uint64_t detail,
                                    uint64_t now, uint32_t ways, set_use *use)
{
    if (__builtin_expect(view != lw_cache_self, 0))
        return fetch_in_own(view, address, detail, now);
    if (__builtin_expect(address % LW_LINE_SIZE + (uint8_t)detail > LW_LINE_SIZE, 0))
        return fetch_across(view, address, detail, now);
    uint64_t line = address / LW_LINE_SIZE;
    bool is_behind = false;
    for (uint32_t way = 0; way < ways; way++)
        is_behind |= (int64_t)now < (int64_t)view->times[set_of(view, line, ways) + way];
    if (__builtin_expect(is_behind, 0))
        return fetch_later(view, address, detail, now);
    enqueue(view, address, detail, use_line(view, line, detail, now, ways, use));
    return now;
}

APART static uint64_t fetch_of_any(lw_cache_view *view, uint64_t address, uint64_t detail,
                                   uint64_t now)
{
    return fetch(view, address, detail, now, view->ways, use_one_by_one);
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))

/* It stores the whole set. Loads that follow would wait for a store to one way, since that address
 * is known so late. AVX2 finds the least of doubles alone, which are in the order of their bits. */
WITH_AVX2 static ALWAYS_INLINE uint64_t use_by_fours(uint64_t *lines, uint64_t *times,
                                                     uint32_t ways, uint64_t line, uint64_t now)
{
    const int64_t exponent = INT64_C(1) << 61; /* so that no double is subnormal */
    __m256d *held = (__m256d *)lines, *used = (__m256d *)times;
    __m256i wanted = _mm256_set1_epi64x((int64_t)line), ranks[3];
    __m256d least;
#pragma unroll
    for (uint32_t i = 0; i < ways / 4; i++) {
        ranks[i] = (__m256i){0, 1, 2, 3} + (exponent + 4 * (int64_t)i) +
                   (((__m256i)held[i] != wanted) & (__m256i)used[i]);
        least = i ? _mm256_min_pd(least, (__m256d)ranks[i]) : (__m256d)ranks[i];
    }
    least = _mm256_min_pd(least, __builtin_shufflevector(least, least, 2, 3, 0, 1));
    least = _mm256_min_pd(least, __builtin_shufflevector(least, least, 1, 0, 3, 2));
#pragma unroll
    for (uint32_t i = 0; i < ways / 4; i++) {
        __m256d chosen = (__m256d)(ranks[i] == (__m256i)least);
        held[i] = _mm256_blendv_pd(held[i], (__m256d)wanted, chosen);
        used[i] = _mm256_blendv_pd(used[i], (__m256d)_mm256_set1_epi64x((int64_t)now), chosen);
    }
    return (uint64_t)(((__m256i)least)[0] - exponent);
}

WITH_AVX2 APART static uint64_t fetch_of_8(lw_cache_view *view, uint64_t address, uint64_t detail,
                                           uint64_t now)
{
    return fetch(view, address, detail, now, 8, use_by_fours);
}

WITH_AVX2 APART static uint64_t fetch_of_12(lw_cache_view *view, uint64_t address, uint64_t detail,
                                            uint64_t now)
{
    return fetch(view, address, detail, now, 12, use_by_fours);
}
#endif

static lw_cache_fetch *fetch_for(uint32_t ways)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* in a static program, this may be the first constructor */
    if ((ways == 8 || ways == 12) && __builtin_cpu_supports("avx2"))
        return ways == 8 ? fetch_of_8 : fetch_of_12;
#endif
    (void)ways;
    return fetch_of_any;
}

APART static uint64_t leave_to_model(lw_cache_view *view, uint64_t address, uint64_t detail,
                                     uint64_t now)
{
    if (view != lw_cache_self)
        return fetch_in_own(view, address, detail, now);
    enqueue(view, address, detail, false);
    return now;
}

LW_KEEPS_REGISTERS uint64_t lw_fetch_nothing(lw_cache_view *view, uint64_t address, uint64_t detail,
                                             uint64_t now)
{
    (void)view, (void)address, (void)detail;
    return now;
}

bool lw_start_front(lw_cache_view *view, const lw_cache_geometry *geometry)
{
    lw_cache_shape shape = geometry->levels[LW_CACHE_L1D];
    uint64_t slots = shape.size / LW_LINE_SIZE, sets = slots / shape.ways;
    view->fetch = leave_to_model;
    view->range = lw_fetch_range;
    if (!lw_cache_is_plain(geometry) || geometry->line_size != LW_LINE_SIZE ||
        FIRST_SLOT + slots > LW_MOST_SLOTS || shape.ways > LW_CLOCK_STEP || sets < 2)
        return false;
    view->fetch = fetch_for(shape.ways);
    view->ways = shape.ways;
    view->set_mask = (uint32_t)sets - 1;
    view->clock = LW_CLOCK_STEP;
    for (size_t i = 0; i < slots; i++)
        view->times[FIRST_SLOT + i] = view->clock;
    return true;
}

bool lw_front_holds(const lw_cache_view *view, uint64_t address)
{
    uint64_t line = address / LW_LINE_SIZE;
    const uint64_t *lines = &view->lines[set_of(view, line, view->ways)];
    for (uint32_t way = 0; way < view->ways; way++)
        if (lines[way] == line)
            return true;
    return false;
}

/* Apart, so that the usual range saves few registers. */
APART static uint64_t fetch_lines(lw_cache_view *view, uint64_t address, uint64_t detail,
                                  uint64_t now, uint64_t size)
{
    for (uint64_t end = address + size, part; address < end; address += part) {
        now += LW_CLOCK_STEP;
        part = lw_size_in_line(address, end - address);
        if (!passes_filter(view, address / LW_LINE_SIZE, detail, now))
            now = view->fetch(view, address, detail | part, now);
    }
    return now;
}

LW_KEEPS_REGISTERS uint64_t lw_fetch_range(lw_cache_view *view, uint64_t address, uint64_t detail,
                                           uint64_t now, uint64_t size)
{
    if (!size)
        return now;
    lw_counts_for(&(lw_cache_request){address, detail})->further_accesses +=
        (address % BYTES_A_MOVE + size - 1) / BYTES_A_MOVE;
    if (size <= LW_LINE_SIZE - address % LW_LINE_SIZE &&
        passes_filter(view, address / LW_LINE_SIZE, detail, now))
        return now;
    return fetch_lines(view, address, detail, now, size);
}
