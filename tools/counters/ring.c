/* Reads a perf event's ring buffer, as perf_event_open(2) lays it out. */
#include "counters/ring.h"

#include "support/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool lw_ring_open(lw_ring *ring, int file, size_t pages, lw_error *error)
{
    *ring = (lw_ring){.file = file, .size = (1 + pages) * (size_t)getpagesize()};
    ring->control = mmap(NULL, ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (ring->control != MAP_FAILED)
        return true;
    lw_error_set(error, "cannot map a buffer for samples: %m; see kernel.perf_event_mlock_kb");
    close(file);
    return false;
}

/* A record may wrap around the end. */
static void copy_out(const lw_ring *ring, uint64_t position, void *record, size_t size)
{
    const char *data = (const char *)ring->control + ring->control->data_offset;
    size_t start = position % ring->control->data_size;
    size_t first = LW_MIN(size, ring->control->data_size - start);
    memcpy(record, data + start, first);
    memcpy((char *)record + first, data, size - first);
}

void lw_ring_drain(lw_ring *ring, void (*take)(const struct perf_event_header *, void *context),
                   void *context)
{
    union {
        struct perf_event_header header;
        uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
    } record;
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->control->data_tail; tail < head; tail += record.header.size) {
        copy_out(ring, tail, &record, sizeof record.header);
        copy_out(ring, tail, &record, record.header.size);
        take(&record.header, context);
    }
    __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}

void lw_ring_close(lw_ring *ring)
{
    munmap(ring->control, ring->size);
    close(ring->file);
}
