/* The buffer in which the kernel leaves the samples of a perf event. */
#ifndef LINEWISE_COUNTERS_RING_H
#define LINEWISE_COUNTERS_RING_H

#include "support/error.h"

#include <linux/perf_event.h>
#include <stddef.h>

typedef struct lw_ring {
    int file;
    struct perf_event_mmap_page *control;
    size_t size; /* of the whole mapping */
} lw_ring;

/* Takes over the event's file, even on failure. `pages` is a power of two. */
bool lw_ring_open(lw_ring *ring, int file, size_t pages, lw_error *error);

/* Hands over each record that has come since the last call. */
void lw_ring_drain(lw_ring *ring, void (*take)(const struct perf_event_header *, void *context),
                   void *context);

void lw_ring_close(lw_ring *ring);

#endif
