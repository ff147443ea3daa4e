/* Copies and fills. One that is followed, and whose source and size are known, is a load and a
 * store of each word. Any other carries over the source's cells, each with its type.
 *
 * Where it is not known which byte goes where, the bytes are nearly always text, and to carry over
 * every pointer that might be near them would swamp the summary. So the destination only notes its
 * sources, and they are searched if a word is ever read from it. */
#include "prune/job.h"

enum {
    LARGEST_FOLLOWED = 1 << 16, /* bytes */
    LARGEST_DIVIDED = 32,       /* up to here, a cell with a stride is copied to each place */
};

static bool is_followed(const pr_machine *machine, pr_value pointer, uint32_t size)
{
    PR_EACH_TARGET (target, pointer.set)
        if (target->stride)
            return false;
    return machine->state && pointer.set && size <= LARGEST_FOLLOWED;
}

/* Up to the next word. */
static uint32_t piece_size(pr_value pointer, uint32_t done, uint32_t size)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a pointer that is followed has a set
    return LW_MIN(size - done, 8 - pr_residue(pointer.set->items->offset + done, 8));
}

static void gather_pointers(pr_gathering *found, const pr_cells *cells, const pr_tag *tag)
{
    found->sets->effort += cells->count;
    LW_EACH (cell, *cells)
        if (cell->value.set && pr_may_alias(cell->place.tag, tag))
            pr_gather(found, (pr_value){.set = cell->value.set});
}

static void push_sources(const pr_set *copied, lw_map *seen, pr_indices *sources)
{
    if (copied && !(*lw_map_at(seen, (uintptr_t)copied))++)
        PR_EACH_TARGET (source, copied)
            if (!(*lw_map_at(seen, source->object))++)
                LW_PUSH(*sources, source->object);
}

static pr_value search_sources(pr_machine *machine, const pr_set *copied, const pr_tag *tag)
{
    pr_job *job = machine->job;
    pr_indices sources = {0};
    lw_map seen = {0};
    push_sources(copied, &seen, &sources);
    for (size_t i = 0; i < sources.count; i++) {
        pr_summary_of(job, sources.items[i]);
        push_sources(pr_object_at(job, sources.items[i])->copied.set, &seen, &sources);
    }
    pr_gathering found = pr_start_gathering(&job->sets);
    LW_EACH (source, sources) {
        if (!pr_may_read(machine, *source))
            pr_gather(&found, pr_outside(job));
        gather_pointers(&found, &pr_object_at(job, *source)->summary.exact, tag);
        gather_pointers(&found, &pr_object_at(job, *source)->summary.vague, tag);
    }
    free(sources.items);
    lw_map_free(&seen);
    return pr_gathered(&found);
}

typedef struct search {
    uint64_t news, run; /* for which it holds */
    pr_value found;
} search;

pr_value pr_copied_pointers(pr_machine *machine, pr_value pointer, const pr_tag *tag)
{
    pr_job *job = machine->job;
    pr_value copied = {0};
    PR_EACH_TARGET (target, pointer.set)
        if (pr_object_at(job, target->object)->copied.set)
            pr_add(&job->sets, &copied, pr_object_at(job, target->object)->copied);
    if (!copied.set)
        return copied;
    uint64_t name = lw_hash_mix((uintptr_t)tag + machine->is_concurrent, copied.set->id);
    uint64_t run = machine->state ? job->run + 1 : 0;
    search *last = lw_map_get_pointer(&job->searches, name);
    if (!last)
        lw_map_put_pointer(&job->searches, name, last = LW_ARENA_NEW(&job->arena, search, 1));
    if (last->news != job->last_news || last->run != run)
        *last = (search){job->last_news, run, search_sources(machine, copied.set, tag)};
    return last->found;
}

/* Cells whose offsets are from the start of some bytes. */
typedef struct excerpt {
    pr_sets *sets;
    uint32_t size;
    pr_contents contents;
} excerpt;

static void take_part(excerpt *taken, pr_cell cell)
{
    int64_t start = LW_MAX(cell.place.offset, 0);
    int64_t end = cell.place.size == PR_ENDLESS ? INT64_MAX : cell.place.offset + cell.place.size;
    end = taken->size == PR_ENDLESS ? end : LW_MIN(end, (int64_t)taken->size);
    if (start >= end)
        return;
    pr_place place = {start, 0, LW_MIN(end - start, PR_ENDLESS), cell.place.tag};
    pr_add_to_summary(taken->sets, &taken->contents,
                      (pr_cell){place, place.size > 8 ? cell.value : pr_part_of(&cell, place)});
}

static void take_cell(excerpt *taken, pr_target source, pr_cell cell)
{
    taken->sets->effort++;
    if (pr_is_below(cell.place, source.offset) ||
        pr_is_below((pr_place){source.offset, source.stride, taken->size, NULL}, cell.place.offset))
        return;
    pr_target moved = pr_moved_target((pr_target){0, cell.place.stride, cell.place.offset},
                                      -source.offset, source.stride);
    cell.place.offset = moved.stride ? pr_residue(moved.offset, moved.stride) : moved.offset;
    cell.place.stride = 0;
    if (!moved.stride) {
        take_part(taken, cell);
    } else if (cell.place.size > 8) {
        take_part(taken, (pr_cell){{.size = PR_ENDLESS, .tag = cell.place.tag}, cell.value});
    } else if (taken->size > LARGEST_DIVIDED) {
        take_part(taken, (pr_cell){{.size = PR_ENDLESS, .tag = cell.place.tag},
                                   {UINT64_MAX, UINT64_MAX, cell.value.set}});
    } else {
        while (cell.place.offset > 0)
            cell.place.offset -= moved.stride;
        while (cell.place.offset + cell.place.size > moved.stride)
            cell.place.offset -= moved.stride;
        for (; cell.place.offset < taken->size; cell.place.offset += moved.stride)
            take_part(taken, cell);
    }
}

static void take_cells(excerpt *taken, pr_target source, const pr_cells *cells, size_t first)
{
    for (size_t i = first; i < cells->count; i++)
        take_cell(taken, source, cells->items[i]);
}

static pr_contents excerpt_of(pr_machine *machine, pr_value from, uint32_t size)
{
    pr_job *job = machine->job;
    excerpt taken = {.sets = &job->sets, .size = size};
    pr_cells cells = {0};
    PR_EACH_TARGET (source, from.set) {
        if (!pr_may_read(machine, source->object)) {
            take_part(&taken, (pr_cell){{.size = PR_ENDLESS}, pr_outside(job)});
            continue;
        }
        const pr_contents *summary = pr_summary_of(job, source->object);
        take_cells(&taken, *source, &summary->exact, pr_first_cell(summary, source->offset));
        take_cells(&taken, *source, &summary->vague, 0);
        cells.count = 0;
        if (machine->state && pr_contents_in(machine->state, source->object))
            pr_list_cells(pr_contents_in(machine->state, source->object), &cells);
        take_cells(&taken, *source, &cells, 0);
    }
    free(cells.items);
    return taken.contents;
}

static void copy_words(pr_machine *machine, pr_value to, pr_value from, uint32_t size)
{
    pr_sets *sets = &machine->job->sets;
    pr_cells words = {0};
    for (uint32_t done = 0; done < size; done += LW_LAST(words).place.size) {
        uint32_t length = piece_size(from, done, size);
        LW_PUSH(words, {{done, .size = length},
                        pr_load(machine, pr_moved(sets, from, done, 0), length, NULL)});
    }
    LW_EACH (word, words)
        pr_store(machine, pr_moved(sets, to, word->place.offset, 0), word->place.size, NULL,
                 word->value);
    free(words.items);
}

static void copy_cells(pr_machine *machine, pr_value to, pr_value from, uint32_t size)
{
    if (!to.set)
        return;
    pr_contents taken = excerpt_of(machine, from, size);
    LW_EACH (cell, taken.exact)
        pr_may_store(machine, to, *cell);
    LW_EACH (cell, taken.vague)
        pr_may_store(machine, to, *cell);
    pr_contents_free(&taken);
}

static bool is_at_any_byte(const pr_job *job, pr_target target)
{
    (void)job;
    return target.stride % 8;
}

static bool is_at_word(const pr_job *job, pr_target target)
{
    return !is_at_any_byte(job, target);
}

static bool has_sources(const pr_job *job, pr_target target)
{
    return is_at_any_byte(job, target) || pr_object_at(job, target.object)->copied.set;
}

static pr_value those_that(pr_job *job, pr_value pointer, bool (*test)(const pr_job *, pr_target))
{
    pr_targets passed = {0};
    PR_EACH_TARGET (target, pointer.set)
        if (test(job, *target))
            LW_PUSH(passed, *target);
    pr_value chosen = {.set =
                           passed.count ? pr_set_of(&job->sets, passed.items, passed.count) : NULL};
    free(passed.items);
    return chosen;
}

static void note_copies(pr_machine *machine, pr_value to, pr_value from)
{
    pr_value sources = pr_moved(&machine->job->sets, from, 0, 1);
    PR_EACH_TARGET (target, to.set)
        pr_note_copy(machine, target->object, sources);
}

static void copy_text(pr_machine *machine, pr_value to, pr_value from, uint32_t size)
{
    if (from.set)
        pr_fill(machine, to, pr_any_number(8), size);
    if (size >= PR_LEAST_ADDRESS)
        note_copies(machine, to, from);
}

/* What is outside may be anywhere already, so it needs no following. */
static bool is_piece_of_pointer(pr_machine *machine, pr_value place)
{
    pr_sets *sets = &machine->job->sets;
    PR_EACH_TARGET (target, place.set) {
        pr_target around = *target;
        around.offset -= pr_residue(around.offset, 8);
        pr_value start = {.set = pr_set_of(sets, &around, 1)};
        PR_EACH_TARGET (held, pr_load(machine, start, 8, NULL).set)
            if (held->object != PR_OUTSIDE)
                return true;
    }
    return false;
}

void pr_copy_piece(pr_machine *machine, pr_value to, pr_value from)
{
    if (!machine->state)
        note_copies(machine, to, from);
    else if (is_piece_of_pointer(machine, from))
        machine->obstacle = "a pointer is copied in pieces";
}

void pr_copy(pr_machine *machine, pr_value to, pr_value from, uint32_t size)
{
    pr_job *job = machine->job;
    if (is_followed(machine, from, size)) {
        copy_words(machine, to, from, size);
    } else if (machine->state) {
        copy_cells(machine, to, from, size);
        pr_value copied = pr_copied_pointers(machine, from, NULL);
        if (size >= PR_LEAST_ADDRESS)
            pr_may_store(machine, to, (pr_cell){{.size = size}, copied});
    } else {
        pr_value at_words = those_that(job, to, is_at_word);
        copy_cells(machine, at_words, those_that(job, from, is_at_word), size);
        copy_text(machine, at_words, those_that(job, from, has_sources), size);
        copy_text(machine, those_that(job, to, is_at_any_byte), from, size);
    }
}

pr_value pr_pointers_in(pr_machine *machine, pr_value start, uint32_t size)
{
    pr_value copied = pr_copied_pointers(machine, start, NULL);
    pr_contents taken = excerpt_of(machine, start, size);
    pr_gathering found = pr_start_gathering(&machine->job->sets);
    pr_gather(&found, (pr_value){.set = copied.set});
    gather_pointers(&found, &taken.exact, NULL);
    gather_pointers(&found, &taken.vague, NULL);
    pr_contents_free(&taken);
    return pr_gathered(&found);
}

static pr_value repeated(pr_value byte, uint32_t size)
{
    uint64_t each = UINT64_MAX / UINT8_MAX & pr_byte_mask(size);
    return (pr_value){(byte.zeros & UINT8_MAX) * each, (byte.ones & UINT8_MAX) * each, NULL};
}

void pr_fill(pr_machine *machine, pr_value to, pr_value byte, uint32_t size)
{
    if (!is_followed(machine, to, size)) {
        if (size)
            pr_may_store(machine, to, (pr_cell){{.size = size}, repeated(byte, size)});
        return;
    }
    for (uint32_t done = 0, length; done < size; done += length) {
        length = piece_size(to, done, size);
        pr_store(machine, pr_moved(&machine->job->sets, to, done, 0), length, NULL,
                 repeated(byte, length));
    }
}
