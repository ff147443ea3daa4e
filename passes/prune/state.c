/* The memory of a path that is followed. States share their contents, in chunks, until one writes.
 */
#include "prune/job.h"

enum {
    CHUNK = 64 /* objects */
};

typedef struct pr_chunk {
    unsigned references;
    pr_contents *contents[CHUNK];
} pr_chunk;

static void release_contents(pr_contents *contents)
{
    if (!contents || --contents->references)
        return;
    pr_contents_free(contents);
    free(contents);
}

static void release_chunk(pr_chunk *chunk)
{
    if (!chunk || --chunk->references)
        return;
    for (unsigned i = 0; i < CHUNK; i++)
        release_contents(chunk->contents[i]);
    free(chunk);
}

pr_state *pr_copy_state(const pr_state *state)
{
    pr_state *copy = LW_NEW(pr_state, 1);
    LW_EXTEND(copy->chunks, state->chunks.count);
    for (size_t i = 0; i < state->chunks.count; i++)
        if ((copy->chunks.items[i] = state->chunks.items[i]))
            copy->chunks.items[i]->references++;
    return copy;
}

void pr_state_free(pr_state *state)
{
    LW_EACH (chunk, state->chunks)
        release_chunk(*chunk);
    free((void *)state->chunks.items);
    free(state);
}

static pr_chunk *chunk_at(const pr_state *state, size_t index)
{
    return index < state->chunks.count ? state->chunks.items[index] : NULL;
}

static pr_contents *find_contents(const pr_state *state, uint32_t object)
{
    const pr_chunk *chunk = chunk_at(state, object / CHUNK);
    return chunk ? chunk->contents[object % CHUNK] : NULL;
}

const pr_contents *pr_contents_in(const pr_state *state, uint32_t object)
{
    return find_contents(state, object);
}

static pr_contents **own_slot(pr_state *state, uint32_t object)
{
    LW_EXTEND(state->chunks, object / CHUNK + 1);
    pr_chunk **chunk = &state->chunks.items[object / CHUNK], *shared = *chunk;
    if (!shared || shared->references > 1) {
        *chunk = LW_NEW(pr_chunk, 1);
        (*chunk)->references = 1;
        for (unsigned i = 0; shared && i < CHUNK; i++)
            if (((*chunk)->contents[i] = shared->contents[i]))
                shared->contents[i]->references++;
        release_chunk(shared);
    }
    return &(*chunk)->contents[object % CHUNK];
}

static pr_cells copy_cells(const pr_cells *cells)
{
    pr_cells copy = {.count = cells->count, .capacity = cells->count};
    if (copy.count)
        copy.items = memcpy(lw_reallocate(NULL, copy.count, sizeof(pr_cell)), cells->items,
                            copy.count * sizeof(pr_cell));
    return copy;
}

pr_contents *pr_own_contents(pr_state *state, uint32_t object)
{
    pr_contents **slot = own_slot(state, object), *shared = *slot;
    if (shared && shared->references == 1)
        return shared;
    *slot = LW_NEW(pr_contents, 1);
    if (shared)
        **slot = (pr_contents){copy_cells(&shared->exact), copy_cells(&shared->vague),
                               shared->has_escaped,        shared->is_many,
                               shared->is_overlay,         0};
    (*slot)->references = 1;
    release_contents(shared);
    return *slot;
}

void pr_drop_contents(pr_state *state, uint32_t object)
{
    if (!find_contents(state, object))
        return;
    pr_contents **slot = own_slot(state, object);
    release_contents(*slot);
    *slot = NULL;
}

static bool is_same_cell(const pr_cell *a, const pr_cell *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static pr_value read_in(pr_job *job, const pr_state *state, uint32_t object, pr_place place)
{
    pr_gathering found = pr_start_gathering(&job->sets);
    pr_read_in(job, state, object, place, &found);
    return pr_gathered(&found);
}

/* The exact cells of `other` that `own` has none for are left in `unmatched`. */
static bool join_exact(pr_job *job, pr_contents *own, const pr_state *other, uint32_t object,
                       pr_cells *unmatched)
{
    static const pr_contents blank;
    const pr_contents *theirs =
        find_contents(other, object) ? find_contents(other, object) : &blank;
    const pr_cell *cells = theirs->exact.items;
    bool has_changed = false;
    size_t next = 0;
    LW_EACH (cell, own->exact) {
        while (next < theirs->exact.count && cells[next].place.offset < cell->place.offset)
            LW_PUSH(*unmatched, cells[next++]);
        bool matches = next < theirs->exact.count &&
                       cells[next].place.offset == cell->place.offset &&
                       cells[next].place.size == cell->place.size &&
                       pr_may_alias(cells[next].place.tag, cell->place.tag);
        if (matches && is_same_cell(&cells[next++], cell))
            continue;
        has_changed |= pr_add(&job->sets, &cell->value, read_in(job, other, object, cell->place));
    }
    while (next < theirs->exact.count)
        LW_PUSH(*unmatched, cells[next++]);
    return has_changed;
}

static bool join_contents(pr_job *job, pr_state *state, const pr_state *other, uint32_t object)
{
    const pr_contents *theirs = find_contents(other, object);
    pr_contents *own = pr_own_contents(state, object);
    pr_cells unmatched = {0};
    bool has_changed = join_exact(job, own, other, object, &unmatched);
    own->is_overlay = !pr_is_only_in_states(job, object);
    LW_EACH (cell, unmatched)
        has_changed |= pr_add_to_state(&job->sets, own, *cell);
    free(unmatched.items);
    if (!theirs)
        return has_changed;
    LW_EACH (cell, theirs->vague)
        has_changed |= pr_add_behind(&job->sets, own, *cell);
    has_changed |= theirs->has_escaped > own->has_escaped || theirs->is_many > own->is_many;
    own->has_escaped |= theirs->has_escaped;
    own->is_many |= theirs->is_many;
    return has_changed;
}

static bool join_object(pr_job *job, pr_state *state, const pr_state *other, uint32_t object)
{
    pr_contents *own = find_contents(state, object), *theirs = find_contents(other, object);
    if (own == theirs)
        return false;
    if ((own && theirs) || !pr_object_at(job, object)->is_fresh)
        return join_contents(job, state, other, object);
    if (theirs) {
        *own_slot(state, object) = theirs;
        theirs->references++;
    }
    return theirs;
}

bool pr_join_states(pr_job *job, pr_state *state, const pr_state *other)
{
    bool has_changed = false;
    for (size_t i = 0; i < LW_MAX(state->chunks.count, other->chunks.count); i++)
        for (unsigned j = 0; j < CHUNK && chunk_at(state, i) != chunk_at(other, i); j++)
            has_changed |= join_object(job, state, other, i * CHUNK + j);
    return has_changed;
}
