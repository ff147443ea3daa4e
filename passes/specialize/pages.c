/* Sharing between states: of pages, of objects' contents, and of chunks of the table of objects.
 * What belongs to the current epoch may be changed in place; a snapshot starts a new epoch. */
#include "specialize/job.h"

const pe_page pe_unknown_page = {0};
const pe_page pe_zero_page = {.known = UINT64_MAX};
const pe_page pe_presumed_zero_page = {.known = UINT64_MAX, .presumed = UINT64_MAX};

static bool is_fixed(const pe_object *object)
{
    return object->kind <= PE_CONSTANT;
}

const pe_page *pe_page_at(pe_job *job, uint32_t object, uint64_t page)
{
    if (pe_object_at(job, object)->kind == PE_CONSTANT && !pe_object_at(job, object)->contents) {
        pe_contents *initial = pe_initial_contents(job, object);
        pe_object_at(job, object)->contents = initial;
    }
    const pe_contents *contents = pe_object_at(job, object)->contents;
    return contents && contents->pages ? contents->pages[page] : &pe_unknown_page;
}

void pe_set_contents(pe_job *job, uint32_t object, pe_contents *contents)
{
    pe_object_at(job, object)->contents = contents;
    job->machine.chunk_changed.items[object / PE_CHUNK] = true;
}

pe_contents *pe_own_contents(pe_job *job, uint32_t object)
{
    const pe_object *described = pe_object_at(job, object);
    pe_contents *old = described->contents;
    if (old && old->epoch == job->machine.epoch)
        return old;
    lw_arena *arena = &job->attempt.arena;
    pe_contents *owned = LW_ARENA_NEW(arena, pe_contents, 1);
    *owned = old ? *old : (pe_contents){.has_escaped = described->kind < PE_LOCAL};
    owned->epoch = job->machine.epoch;
    if (owned->pages)
        owned->pages = lw_arena_copy(arena, (void *)owned->pages,
                                     pe_page_count(described) * sizeof(pe_page *));
    pe_set_contents(job, object, owned);
    return owned;
}

static void give_pages(pe_job *job, uint32_t object, pe_contents *contents, const pe_page *page)
{
    uint64_t count = pe_page_count(pe_object_at(job, object));
    contents->pages = LW_ARENA_NEW(&job->attempt.arena, pe_page *, count);
    for (uint64_t i = 0; i < count; i++)
        contents->pages[i] = (pe_page *)page;
}

pe_page *pe_own_page(pe_job *job, uint32_t object, uint64_t page)
{
    pe_contents *contents = pe_own_contents(job, object);
    if (!contents->pages)
        give_pages(job, object, contents, &pe_unknown_page);
    pe_page **place = &contents->pages[page];
    if ((*place)->epoch != job->machine.epoch) {
        *place = lw_arena_copy(&job->attempt.arena, *place, sizeof(pe_page));
        (*place)->epoch = job->machine.epoch;
    }
    return *place;
}

/* Pages that are ours already are used again, so that a call in a loop allocates nothing. */
void pe_reset_contents(pe_job *job, uint32_t object)
{
    const pe_object *described = pe_object_at(job, object);
    if (!described->contents && described->spare_epoch == job->machine.epoch) {
        described->spare->has_escaped = false;
        pe_set_contents(job, object, described->spare);
    }
    pe_contents *contents = pe_own_contents(job, object);
    contents->may_be_dirty = contents->is_freed = false;
    if (!contents->pages)
        give_pages(job, object, contents, &pe_zero_page);
    for (uint64_t i = 0; i < pe_page_count(pe_object_at(job, object)); i++) {
        if (contents->pages[i]->epoch != job->machine.epoch) {
            contents->pages[i] = (pe_page *)&pe_zero_page;
            continue;
        }
        *contents->pages[i] = pe_zero_page;
        contents->pages[i]->epoch = job->machine.epoch;
    }
    job->machine.forgotten = 0;
}

void pe_drop_bytes(pe_page *page, uint64_t mask)
{
    page->known &= ~mask;
    page->address &= ~mask;
    page->tentative &= ~mask;
    page->presumed &= ~mask;
    page->dirty &= ~mask;
    page->merged &= ~mask;
    page->joined &= ~(mask | mask << 1);
}

static size_t chunk_end(const pe_job *job, size_t chunk)
{
    return LW_MIN((chunk + 1) * PE_CHUNK, job->objects.count);
}

static const pe_chunk *freeze_chunk(pe_job *job, size_t index)
{
    pe_chunk *chunk = LW_ARENA_NEW(&job->attempt.arena, pe_chunk, 1);
    for (size_t i = index * PE_CHUNK; i < chunk_end(job, index); i++)
        if (!is_fixed(pe_object_at(job, i)))
            chunk->contents[i % PE_CHUNK] = pe_object_at(job, i)->contents;
    return chunk;
}

pe_snapshot pe_take_snapshot(pe_job *job)
{
    pe_machine *machine = &job->machine;
    for (size_t i = 0; i < machine->chunks.count; i++) {
        if (machine->chunk_changed.items[i])
            machine->chunks.items[i] = freeze_chunk(job, i);
        machine->chunk_changed.items[i] = false;
    }
    machine->epoch++;
    size_t size = machine->chunks.count * sizeof(pe_chunk *);
    return (pe_snapshot){lw_arena_copy(&job->attempt.arena, (void *)machine->chunks.items, size),
                         machine->chunks.count, machine->allocations};
}

static const pe_chunk *chunk_in(const pe_snapshot *snapshot, size_t index)
{
    return index < snapshot->count ? snapshot->chunks[index] : NULL;
}

pe_contents *pe_contents_in(const pe_snapshot *snapshot, uint32_t object)
{
    const pe_chunk *chunk = chunk_in(snapshot, object / PE_CHUNK);
    return chunk ? chunk->contents[object % PE_CHUNK] : NULL;
}

static bool has_chunk_of(const pe_job *job, const pe_snapshot *snapshot, size_t index)
{
    return !job->machine.chunk_changed.items[index] &&
           job->machine.chunks.items[index] == chunk_in(snapshot, index);
}

void pe_restore_snapshot(pe_job *job, const pe_snapshot *snapshot)
{
    pe_machine *machine = &job->machine;
    for (size_t index = 0; index < machine->chunks.count; index++) {
        if (has_chunk_of(job, snapshot, index))
            continue;
        for (size_t i = index * PE_CHUNK; i < chunk_end(job, index); i++)
            if (!is_fixed(pe_object_at(job, i)))
                pe_object_at(job, i)->contents = pe_contents_in(snapshot, i);
        machine->chunks.items[index] = chunk_in(snapshot, index);
        machine->chunk_changed.items[index] = false;
    }
    machine->epoch++;
    machine->allocations = snapshot->allocations;
    machine->writer = PE_UNALIASED;
    machine->flushed = machine->forgotten = 0;
}

uint32_t pe_next_difference(const pe_job *job, const pe_snapshot *snapshot, uint32_t object)
{
    for (size_t i = object + 1; i < job->objects.count; i++) {
        if (has_chunk_of(job, snapshot, i / PE_CHUNK))
            i += PE_CHUNK - 1 - i % PE_CHUNK;
        else if (!is_fixed(pe_object_at(job, i)) &&
                 pe_object_at(job, i)->contents != pe_contents_in(snapshot, i))
            return i;
    }
    return 0;
}
