/* Memory that is freed all at once. A zeroed lw_arena is empty and ready for use. */
#ifndef LINEWISE_SUPPORT_ARENA_H
#define LINEWISE_SUPPORT_ARENA_H

#include <stddef.h>
#include <stdint.h>

typedef struct lw_arena {
    struct lw_arena_chunk *chunks;
    char *next;
    size_t left; /* bytes at `next` */
    size_t size; /* bytes held in all */
} lw_arena;

/* `count` zeroed objects. */
#define LW_ARENA_NEW(arena, type, count) ((type *)lw_arena_allocate(arena, sizeof(type) * (count)))

/* An arena that uses up the zeroed array `words` before it takes anything from the heap. */
#define LW_ARENA_IN(words) ((lw_arena){.next = (char *)(words), .left = sizeof(words)})

/* The strings one after another; much quicker than formatting. */
#define LW_ARENA_JOIN(arena, ...) lw_arena_join(arena, (const char *const[]){__VA_ARGS__, NULL})

void *lw_arena_allocate(lw_arena *arena, size_t size) __attribute__((returns_nonnull));
void *lw_arena_copy(lw_arena *arena, const void *data, size_t size);
char *lw_arena_string(lw_arena *arena, const char *text);
char *lw_arena_format(lw_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *lw_arena_join(lw_arena *arena, const char *const *parts);
char *lw_arena_decimal(lw_arena *arena, uint64_t number);
void lw_arena_free(lw_arena *arena);

#endif
