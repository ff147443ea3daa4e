/* Reads /proc/PID/mem a page at a time. */
#include "snapshot/memory.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    PAGE = 4096
};

bool lw_process_memory_move(lw_process_memory *memory, pid_t thread, lw_error *error)
{
    const char *path = lw_arena_format(&memory->maps.arena, "/proc/%d/mem", thread);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return LW_FAIL(error, "cannot read %s: %m", path);
    if (memory->descriptor >= 0)
        close(memory->descriptor);
    memory->descriptor = descriptor;
    return true;
}

bool lw_process_memory_open(lw_process_memory *memory, pid_t thread, lw_error *error)
{
    *memory = (lw_process_memory){.descriptor = -1};
    return lw_process_memory_move(memory, thread, error) &&
           lw_maps_read(&memory->maps, thread, error);
}

void lw_process_memory_close(lw_process_memory *memory)
{
    if (memory->descriptor >= 0)
        close(memory->descriptor);
    lw_maps_free(&memory->maps);
    lw_map_free(&memory->pages);
}

static const uint8_t *page_at(lw_process_memory *memory, uint64_t number)
{
    const uint8_t *known = lw_map_get_pointer(&memory->pages, number);
    if (known)
        return known;
    uint8_t bytes[PAGE];
    const lw_mapping *mapping = lw_mapping_at(&memory->maps, number * PAGE);
    if (!mapping || !mapping->is_readable ||
        pread(memory->descriptor, bytes, PAGE, (off_t)(number * PAGE)) != PAGE)
        return NULL;
    known = lw_arena_copy(&memory->maps.arena, bytes, PAGE);
    lw_map_put_pointer(&memory->pages, number, known);
    return known;
}

bool lw_process_read(lw_process_memory *memory, uint64_t address, void *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        const uint8_t *page = page_at(memory, (address + done) / PAGE);
        if (!page)
            return false;
        size_t start = (address + done) % PAGE;
        piece = LW_MIN(size - done, PAGE - start);
        memcpy((uint8_t *)bytes + done, page + start, piece);
    }
    return true;
}
