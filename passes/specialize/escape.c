/* What the residual code may do to memory, and so what we must flush before it and forget after.
 *
 * Data that the user declared known is not forgotten when something unknown may have written it. It
 * becomes tentative: we go on using it, and each read checks it at run time. */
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

/* Returns whether anything was known. The object is clean. */
static bool forget_object(pe_job *job, uint32_t object)
{
    const pe_contents *contents = pe_object_at(job, object)->contents;
    if (!contents || !contents->pages)
        return false;
    pe_contents *blank = LW_ARENA_NEW(&job->attempt.arena, pe_contents, 1);
    *blank =
        (pe_contents){job->machine.epoch, contents->has_escaped, contents->is_freed, false, NULL};
    pe_set_contents(job, object, blank);
    return true;
}

bool pe_doubt(pe_job *job, uint32_t object)
{
    if (!pe_object_at(job, object)->initial)
        return forget_object(job, object);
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

void pe_flush_aliases(pe_job *job, uint32_t object)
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
    pe_flush_aliases(job, object);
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
        pe_flush_aliases(job, pointer.object);
        if (pe_is_inside(job, pointer, size))
            pe_flush(job, pointer, size);
        else
            pe_flush_object(job, pointer.object);
    }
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
    forget_object(job, pointer.object);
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
