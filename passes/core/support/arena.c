/* A bump allocator over chunks that double in size. */
#include "support/arena.h"

#include "support/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CHUNK = 512, /* many arenas hold a few words, and a chunk has to be zeroed */
    LARGEST_CHUNK = 1 << 20,
};

struct lw_arena_chunk {
    struct lw_arena_chunk *previous;
    uint64_t data[];
};

static void add_chunk(lw_arena *arena, size_t needed)
{
    size_t size = LW_MAX(needed, LW_MIN(arena->size + SMALLEST_CHUNK, LARGEST_CHUNK));
    struct lw_arena_chunk *chunk = lw_allocate(1, sizeof *chunk + size);
    chunk->previous = arena->chunks;
    *arena = (lw_arena){chunk, (char *)chunk->data, size, arena->size + size};
}

void *lw_arena_allocate(lw_arena *arena, size_t size)
{
    size = (size + alignof(uint64_t) - 1) & -alignof(uint64_t);
    if (!arena->next || size > arena->left)
        add_chunk(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return block;
}

void *lw_arena_copy(lw_arena *arena, const void *data, size_t size)
{
    void *copy = lw_arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *lw_arena_string(lw_arena *arena, const char *text)
{
    return lw_arena_copy(arena, text, strlen(text) + 1);
}

char *lw_arena_format(lw_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char attempt[256];
    size_t size = (size_t)vsnprintf(attempt, sizeof attempt, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof attempt)
        return lw_arena_copy(arena, attempt, size);

    char *text = lw_arena_allocate(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *lw_arena_join(lw_arena *arena, const char *const *parts)
{
    size_t length = 0;
    for (const char *const *part = parts; *part; part++)
        length += strlen(*part);
    char *text = lw_arena_allocate(arena, length + 1);
    for (char *end = text; *parts; parts++)
        end = stpcpy(end, *parts);
    return text;
}

char *lw_arena_decimal(lw_arena *arena, uint64_t number)
{
    size_t length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    char *text = lw_arena_allocate(arena, length + 1);
    for (; length; number /= 10)
        text[--length] = (char)('0' + number % 10);
    return text;
}

void lw_arena_free(lw_arena *arena)
{
    while (arena->chunks) {
        struct lw_arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (lw_arena){0};
}
