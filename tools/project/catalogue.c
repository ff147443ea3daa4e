/* Many paths can touch different fields of the same few elements, a[i] and b[i], under the same
 * conditions. The combinations of places that those elements can have answer for all such paths.
 * The list grows a little with each question that it cannot answer yet, so it never costs much more
 * than asking the solver does. */
#include "project/lines.h"

#include "support/hash.h"

enum {
    GROWTH = 4,
    MAX_ENTRIES = 512
};

typedef struct entry {
    const struct entry *next;
    uint8_t places[]; /* by span */
} entry;

typedef struct catalogue {
    const entry *entries;
    size_t count;
    lw_term *unlisted; /* that the places are those of no entry */
    lw_verdict more;   /* whether they can be */
} catalogue;

static void grow(lw_line_counter *counter, const lw_touch_span *spans, size_t count,
                 catalogue *catalogue)
{
    lw_inquiry *inquiry = counter->inquiry;
    lw_terms *terms = inquiry->terms;
    catalogue->more = lw_inquiry_ask(inquiry, catalogue->unlisted);
    if (catalogue->more != LW_SATISFIABLE)
        return;
    entry *found = lw_arena_allocate(&counter->arena, sizeof *found + count);
    lw_term *other = lw_const(terms, 0, 1);
    for (size_t i = 0; i < count; i++) {
        lw_term *place = lw_place_in_line(terms, spans[i].part);
        found->places[i] = (uint8_t)lw_inquiry_value(inquiry, place);
        other = lw_or(terms, other, lw_ne(terms, place, lw_const(terms, found->places[i], 64)));
    }
    found->next = catalogue->entries;
    catalogue->entries = found;
    catalogue->unlisted = lw_and(terms, catalogue->unlisted, other);
    if (++catalogue->count == MAX_ENTRIES)
        catalogue->more = LW_UNDECIDED;
}

/* NULL the first time, since most slices are asked about only once. */
static catalogue *catalogue_of(lw_line_counter *counter, const lw_touch_span *spans, size_t count)
{
    uint64_t key = lw_slicer_hash(counter->inquiry->slicer, spans->part);
    for (size_t i = 0; i < count; i++)
        key = lw_hash_mix(key, spans[i].part->id);
    catalogue *known = lw_map_get_pointer(&counter->catalogues, key);
    if (!known) {
        catalogue empty = {.unlisted = lw_const(counter->inquiry->terms, 1, 1),
                           .more = LW_SATISFIABLE};
        lw_map_put_pointer(&counter->catalogues, key,
                           lw_arena_copy(&counter->arena, &empty, sizeof empty));
    }
    return known;
}

bool lw_count_from_catalogue(lw_line_counter *counter, const lw_touch_span *spans, size_t count,
                             lw_line_count *lines)
{
    catalogue *catalogue = catalogue_of(counter, spans, count);
    if (!catalogue)
        return false;
    if (catalogue->more == LW_SATISFIABLE)
        lw_inquiry_about(counter->inquiry, spans->part);
    for (unsigned i = 0; i < GROWTH && catalogue->more == LW_SATISFIABLE; i++)
        grow(counter, spans, count, catalogue);
    if (catalogue->more != LW_UNSATISFIABLE || !catalogue->entries)
        return false;

    *lines = (lw_line_count){.least = UINT64_MAX, .exact = true};
    for (const entry *entry = catalogue->entries; entry; entry = entry->next) {
        uint64_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += spans[i].lines[entry->places[i]];
        lines->least = LW_MIN(lines->least, sum);
        lines->most = LW_MAX(lines->most, sum);
    }
    return true;
}
