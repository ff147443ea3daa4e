/* What the residual code may do to memory, and so what we must flush before it and forget after.
 *
 * Data that the user declared known is not forgotten when something unknown may have written it,
 * nor is an object that holds a key, nor anything in a whole program. It becomes tentative: we go
 * on using it, and each read checks it at run time. */
#include "specialize/job.h"

bool pe_has_escaped(const pe_job *job, uint32_t object)
{
    const pe_object *described = pe_object_at(job, object);
    return described->kind < PE_LOCAL || !described->contents || described->contents->has_escaped;
}

void pe_escape(pe_job *job, pe_value value)
{
    for (unsigned i = 0; value.kind == PE_BUNDLE && i < value.bundle->count; i++)
        pe_escape(job, value.bundle->parts[i]);
    if (pe_has_escaped(job, value.object) || pe_object_at(job, value.object)->contents->is_freed)
        return;
    if (pe_object_at(job, value.object)->kind == PE_VIRTUAL)
        pe_make_real(job, value.object);
    pe_own_contents(job, value.object)->has_escaped = true;
    job->machine.flushed = job->machine.forgotten = 0;
}

/* We cannot know a part of an address. */
static void drop_cut_address(pe_job *job, uint32_t object, uint64_t cut)
{
    if (cut % 8 == 0)
        return;
    uint64_t word = cut - cut % 8, mask = lw_mask(8) << word % PE_PAGE;
    if (!(pe_page_at(job, object, word / PE_PAGE)->address & mask))
        return;
    pe_flush(job, pe_address(object, word), 8);
    pe_drop_bytes(pe_own_page(job, object, word / PE_PAGE), mask);
}

void pe_discard(pe_job *job, pe_value address, uint64_t size)
{
    drop_cut_address(job, address.object, address.bits);
    drop_cut_address(job, address.object, address.bits + size);
    PE_EACH_SPAN(span, address.bits, size)
    {
        const pe_page *page = pe_page_at(job, address.object, span.page);
        if ((page->known | page->merged) & span.mask)
            pe_drop_bytes(pe_own_page(job, address.object, span.page), span.mask);
    }
}

bool pe_forget(pe_job *job, uint32_t object)
{
    const pe_contents *contents = pe_object_at(job, object)->contents;
    if (!contents || !contents->pages || job->is_scouting)
        return false;
    job->attempt.has_forgotten = true;
    pe_contents *blank = LW_ARENA_NEW(&job->attempt.arena, pe_contents, 1);
    *blank =
        (pe_contents){job->machine.epoch, contents->has_escaped, contents->is_freed, false, NULL};
    pe_set_contents(job, object, blank);
    return true;
}

bool pe_is_worth_checking(const pe_job *job, const pe_object *object)
{
    if (object->initial || object->is_precious)
        return true;
    return job->request->configuration.is_of_program &&
           (object->kind == PE_HEAP || object->kind == PE_LOCAL);
}

bool pe_doubt(pe_job *job, uint32_t object)
{
    const pe_object *described = pe_object_at(job, object);
    if (job->is_scouting || !pe_is_worth_checking(job, described))
        return pe_forget(job, object);
    if (pe_object_at(job, object)->is_literal)
        return false;
    bool changes = false;
    for (uint64_t i = 0; i < pe_page_count(pe_object_at(job, object)); i++) {
        const pe_page *page = pe_page_at(job, object, i);
        if (page->tentative == page->known)
            continue;
        pe_page *doubted = pe_own_page(job, object, i);
        doubted->tentative = doubted->known;
        doubted->presumed = 0;
        changes = true;
    }
    return changes;
}

static bool has_pages(const pe_object *object)
{
    return object->kind > PE_CONSTANT && object->contents && object->contents->pages;
}

static bool may_overlap(const pe_object *object, uint32_t alias_class)
{
    return has_pages(object) && object->alias_class && object->alias_class != alias_class;
}

static void flush_aliases(pe_job *job, uint32_t object)
{
    uint32_t alias_class = pe_object_at(job, object)->alias_class;
    if (!alias_class || alias_class == job->machine.writer)
        return;
    for (uint32_t other = 1; other < job->objects.count; other++)
        if (may_overlap(pe_object_at(job, other), alias_class))
            pe_flush_object(job, other);
}

static void note_loss(pe_job *job, pe_note_kind kind, uint32_t object)
{
    if (object && pe_object_at(job, object)->initial)
        pe_add_note(job, kind)->object = object;
}

void pe_forget_aliases(pe_job *job, uint32_t object)
{
    uint32_t alias_class = pe_object_at(job, object)->alias_class;
    if (!alias_class || alias_class == job->machine.writer)
        return;
    flush_aliases(job, object);
    for (uint32_t other = 1; other < job->objects.count; other++)
        if (may_overlap(pe_object_at(job, other), alias_class) && pe_doubt(job, other))
            note_loss(job, PE_NOTE_UNKNOWN_WRITE, other);
    job->machine.writer = alias_class;
}

static bool is_reached(const pe_object *object, pe_reach reach)
{
    if (!has_pages(object) || !object->contents->has_escaped)
        return false;
    return reach == PE_BY_POINTER ? !object->is_hidden
                                  : reach == PE_BY_CALL || !object->is_thread_private;
}

/* Flushing an address lets its object escape, which clears `flushed` again. */
void pe_flush_shared(pe_job *job, pe_reach reach)
{
    while (!(job->machine.flushed >> reach & 1)) {
        job->machine.flushed |= 1 << reach;
        for (uint32_t object = 1; object < job->objects.count; object++)
            if (is_reached(pe_object_at(job, object), reach))
                pe_flush_object(job, object);
    }
}

void pe_forget_shared(pe_job *job, pe_reach reach)
{
    static const pe_note_kind notes[] = {[PE_BY_POINTER] = PE_NOTE_UNKNOWN_WRITE,
                                         [PE_BY_CALL] = PE_NOTE_UNKNOWN_CALL,
                                         [PE_BY_THREAD] = PE_NOTE_SYNCHRONISATION};
    pe_flush_shared(job, reach);
    if (job->machine.forgotten >> reach & 1)
        return;
    uint32_t example = 0;
    for (uint32_t object = 1; object < job->objects.count; object++)
        if (is_reached(pe_object_at(job, object), reach) && pe_doubt(job, object) &&
            (!example || pe_object_at(job, object)->initial))
            example = object;
    if (example)
        pe_add_note(job, notes[reach])->object = example;
    job->machine.forgotten |= 1 << reach;
}

static bool is_followed(const pe_job *job, pe_value pointer)
{
    const pe_object *object = pe_object_at(job, pointer.object);
    return object->kind != PE_FOREIGN && (object->kind < PE_LOCAL || object->contents);
}

static bool has_choices_inside(const pe_job *job, pe_value pointer, uint64_t size)
{
    unsigned count = pe_is_unknown(pointer) ? pointer.unknown->choice_count : 0;
    for (unsigned i = 0; i < count; i++)
        if (!pe_is_inside(job, pointer.unknown->choices[i], size))
            return false;
    return count;
}

void pe_before_read(pe_job *job, pe_value pointer, uint64_t size)
{
    if (has_choices_inside(job, pointer, size)) {
        for (unsigned i = 0; i < pointer.unknown->choice_count; i++)
            pe_before_read(job, pointer.unknown->choices[i], size);
    } else if (!is_followed(job, pointer)) {
        pe_flush_shared(job, PE_BY_POINTER);
    } else {
        flush_aliases(job, pointer.object);
        if (pe_is_inside(job, pointer, size))
            pe_flush(job, pointer, size);
        else
            pe_flush_object(job, pointer.object);
    }
}

/* An interpreter's state is often a struct with arrays in it. An index should stay in its array, so
 * a guard on that saves the rest. Failing that, the rest is checked when it is read. */
static void forget_array(pe_job *job, pe_value pointer, uint64_t size)
{
    const pe_unknown *vague = pe_is_unknown(pointer) ? pointer.unknown : &(pe_unknown){0};
    pe_value start = pe_address(pointer.object, vague->array_start);
    uint64_t length = vague->array_end - vague->array_start;
    if (job->machine.is_generic || size > length || !pe_is_inside(job, start, length)) {
        pe_doubt(job, pointer.object);
        return;
    }
    pe_trace *exit = pe_add_exit(job, (pe_start){.redoes_op = true});
    pe_step *guard = pe_add_step(job, PE_STEP_WITHIN, (pe_value[]){pointer, start}, 2);
    guard->size = length - size;
    guard->exit = exit;
    pe_discard(job, start, length);
}

static void before_known_write(pe_job *job, pe_value pointer, uint64_t size)
{
    if (pe_object_at(job, pointer.object)->kind == PE_CONSTANT)
        return;
    pe_forget_aliases(job, pointer.object);
    if (pe_is_inside(job, pointer, size)) {
        pe_discard(job, pointer, size);
        return;
    }
    pe_flush_object(job, pointer.object);
    if (pe_object_at(job, pointer.object)->is_precious)
        forget_array(job, pointer, size);
    else
        pe_forget(job, pointer.object);
}

void pe_before_write(pe_job *job, pe_value pointer, uint64_t size)
{
    if (has_choices_inside(job, pointer, size)) {
        pe_before_read(job, pointer, size);
        for (unsigned i = 0; i < pointer.unknown->choice_count; i++)
            before_known_write(job, pointer.unknown->choices[i], size);
    } else if (is_followed(job, pointer)) {
        before_known_write(job, pointer, size);
    } else {
        pe_forget_shared(job, PE_BY_POINTER);
    }
}
