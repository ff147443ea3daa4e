/* Memory is kept a line at a time. */
#include "explore/follow/sight.h"

enum {
    LINE_SIZE = 64
};

typedef struct line {
    uint64_t seen; /* a bit for each byte */
    uint8_t bytes[LINE_SIZE];
} line;

void lw_sight_offer(lw_sight *sight, uint64_t address, unsigned size, uint64_t value)
{
    line *held = NULL;
    for (; size; size--, address++, value >>= 8) {
        unsigned place = address % LINE_SIZE;
        if ((!held || !place) && !(held = lw_map_get_pointer(&sight->lines, address / LINE_SIZE))) {
            held = LW_ARENA_NEW(&sight->arena, line, 1);
            lw_map_put_pointer(&sight->lines, address / LINE_SIZE, held);
        }
        if (!(held->seen >> place & 1))
            held->bytes[place] = (uint8_t)value;
        held->seen |= UINT64_C(1) << place;
    }
}

uint64_t lw_sight_read(const lw_sight *sight, uint64_t address, unsigned size)
{
    uint64_t value = 0;
    while (size--) {
        const line *held = lw_map_get_pointer(&sight->lines, (address + size) / LINE_SIZE);
        value = value << 8 | (held ? held->bytes[(address + size) % LINE_SIZE] : 0);
    }
    return value;
}

void lw_sight_add_local(lw_sight *sight, lw_local local)
{
    while (sight->locals.count && LW_LAST(sight->locals).address < local.address + local.size)
        sight->locals.count--;
    sight->lowest = sight->highest ? LW_MIN(sight->lowest, local.real) : local.real;
    sight->highest = LW_MAX(sight->highest, local.real + local.size);
    LW_PUSH(sight->locals, local);
}

uint64_t lw_sight_translate(const lw_sight *sight, uint64_t real)
{
    uint64_t translated = real;
    if (real < sight->lowest || real > sight->highest)
        return real;
    for (size_t i = sight->locals.count; i-- > 0;) {
        const lw_local *local = &sight->locals.items[i];
        if (real - local->real < local->size)
            return local->address + (real - local->real);
        if (real - local->real == local->size)
            translated = local->address + local->size;
    }
    return translated;
}

bool lw_sight_agrees(const lw_sight *sight, uint64_t value, uint64_t real)
{
    const uint64_t leeway = 4096; /* the optimiser makes pointers that are outside their objects */
    if (value == real)
        return true;
    for (size_t i = sight->locals.count; i-- > 0;) {
        const lw_local *local = &sight->locals.items[i];
        if (value - local->address == real - local->real &&
            real - local->real + leeway <= local->size + 2 * leeway)
            return true;
    }
    return false;
}

void lw_sight_free(lw_sight *sight)
{
    lw_arena_free(&sight->arena);
    lw_map_free(&sight->lines);
    free(sight->locals.items);
    *sight = (lw_sight){0};
}
