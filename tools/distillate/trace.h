/* What a stretch of a path does, in order, packed as variable-length numbers: an instruction takes
 * a byte or two. */
#ifndef LINEWISE_DISTILLATE_TRACE_H
#define LINEWISE_DISTILLATE_TRACE_H

#include "support/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum lw_event_kind {
    LW_EVENT_INSTRUCTION, /* `index` is in the distillate's instructions */
    LW_EVENT_ACCESS,      /* in its accesses; made by the latest instruction */
    LW_EVENT_ASSUME,      /* in its preconditions */
    LW_EVENT_ALIAS,       /* in its aliases */
    LW_EVENT_REPEAT,      /* in its repeats */
    LW_EVENT_GAP,         /* in its gaps */
    LW_EVENT_KIND_COUNT
} lw_event_kind;

typedef struct lw_event {
    lw_event_kind kind;
    uint32_t index;
    int64_t offset; /* of an access: the constant in its address */
} lw_event;

typedef struct lw_trace {
    const uint8_t *bytes;
    size_t size;
} lw_trace;

typedef LW_VECTOR(uint8_t) lw_bytes;

enum {
    LW_VARINT_MAX = 10, /* bytes */
    LW_EVENT_KIND_BITS = 3
};

static inline void lw_bytes_append(lw_bytes *bytes, lw_trace trace)
{
    LW_RESERVE(*bytes, bytes->count + trace.size);
    if (trace.size)
        memcpy(bytes->items + bytes->count, trace.bytes, trace.size);
    bytes->count += trace.size;
}

/* Appends an unsigned LEB128 number. */
static inline void lw_varint_put(lw_bytes *bytes, uint64_t value)
{
    LW_RESERVE(*bytes, bytes->count + LW_VARINT_MAX);
    uint8_t *next = bytes->items + bytes->count;
    for (; value >= 0x80; value >>= 7)
        *next++ = (uint8_t)(value | 0x80);
    *next++ = (uint8_t)value;
    bytes->count = (size_t)(next - bytes->items);
}

/* Takes a number from the front of `rest`. False if it holds no whole one. */
static inline bool lw_varint_take(lw_trace *rest, uint64_t *value)
{
    if (__builtin_expect(rest->size && *rest->bytes < 0x80, true)) {
        *value = *rest->bytes++;
        rest->size--;
        return true;
    }
    *value = 0;
    for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
        uint8_t byte = *rest->bytes++;
        rest->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static inline void lw_event_put(lw_bytes *bytes, lw_event event)
{
    lw_varint_put(bytes, (uint64_t)event.index << LW_EVENT_KIND_BITS | event.kind);
    if (event.kind == LW_EVENT_ACCESS)
        lw_varint_put(bytes, (uint64_t)event.offset << 1 ^ (uint64_t)(event.offset >> 63));
}

/* Takes the next event from the front of `rest`. False at the end. */
static inline bool lw_event_take(lw_trace *rest, lw_event *event)
{
    uint64_t head, zigzag = 0;
    if (!lw_varint_take(rest, &head))
        return false;
    event->kind = (lw_event_kind)(head & ((1 << LW_EVENT_KIND_BITS) - 1));
    event->index = (uint32_t)(head >> LW_EVENT_KIND_BITS);
    if (event->kind == LW_EVENT_ACCESS && !lw_varint_take(rest, &zigzag))
        return false;
    event->offset = (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
    return true;
}

static inline uint64_t lw_trace_count(lw_trace rest, lw_event_kind kind)
{
    uint64_t count = 0;
    for (lw_event event; lw_event_take(&rest, &event);)
        count += event.kind == kind;
    return count;
}

#endif
