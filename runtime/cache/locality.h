/* What a core remembers of its recent accesses, for the events that tell the classifier how memory
 * is used. None of it changes a hit or a miss. */
#ifndef LINEWISE_RUNTIME_CACHE_LOCALITY_H
#define LINEWISE_RUNTIME_CACHE_LOCALITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LW_L1_TLB_SETS = 16,
    LW_L1_TLB_WAYS = 4,
    LW_STREAMS = 32, /* that a prefetcher follows at once */
    LW_STREAM_BITS = 10,
    LW_SAMPLED_LINES = 64,
};

typedef struct lw_stream_head {
    uint32_t line, miss;
} lw_stream_head;

typedef struct lw_burst_lines {
    uint32_t burst, count;
    uint64_t lines[LW_SAMPLED_LINES];
} lw_burst_lines;

typedef struct lw_locality {
    uint64_t pages[LW_L1_TLB_SETS][LW_L1_TLB_WAYS];
    lw_stream_head heads[1 << LW_STREAM_BITS]; /* lines that have missed, by their hash */
    uint32_t misses;
    uint32_t bursts;           /* of samples, so far */
    lw_burst_lines sampled[2]; /* of the last two, by parity */
} lw_locality;

/* Each set has its most recent page first. */
static inline bool lw_misses_l1_tlb(lw_locality *recent, uint64_t page)
{
    uint64_t *set = recent->pages[page % LW_L1_TLB_SETS], moved = page;
    for (int way = 0; way < LW_L1_TLB_WAYS; way++) {
        uint64_t held = set[way];
        set[way] = moved;
        if (held == page)
            return false;
        moved = held;
    }
    return true;
}

/* With a linear hash, two streams that collided once would collide at every line. */
static inline lw_stream_head *lw_head_for(lw_locality *recent, uint32_t line)
{
    uint32_t hash = line * UINT32_C(2654435761);
    return &recent->heads[(hash ^ hash >> 15) * UINT32_C(2246822519) >> (32 - LW_STREAM_BITS)];
}

static inline bool lw_has_just_missed(lw_locality *recent, uint32_t line)
{
    const lw_stream_head *head = lw_head_for(recent, line);
    return head->line == line && recent->misses - head->miss < LW_STREAMS;
}

/* Whether a line that misses is next to one that missed just before, so that any prefetcher would
 * have fetched it. */
static inline bool lw_continues_stream(lw_locality *recent, uint32_t line)
{
    bool continues = lw_has_just_missed(recent, line - 1) || lw_has_just_missed(recent, line + 1);
    *lw_head_for(recent, line) = (lw_stream_head){line, ++recent->misses};
    return continues;
}

/* A list, since two hot lines that met in a hash table would hide each other for the whole run. */
static inline bool lw_burst_has(const lw_burst_lines *list, uint64_t line)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->lines[i] == line)
            return true;
    return false;
}

/* Whether a sampled line was in the burst before this one too. That was at an unrelated moment, so
 * it is as likely as that a snoop finds the core at work on the line. */
static inline bool lw_is_in_use(lw_locality *recent, uint64_t line)
{
    lw_burst_lines *now = &recent->sampled[recent->bursts % 2];
    const lw_burst_lines *before = &recent->sampled[(recent->bursts + 1) % 2];
    now->count = now->burst == recent->bursts ? now->count : 0;
    now->burst = recent->bursts;
    if (now->count < LW_SAMPLED_LINES && !lw_burst_has(now, line))
        now->lines[now->count++] = line;
    return before->burst + 1 == recent->bursts && lw_burst_has(before, line);
}

#endif
