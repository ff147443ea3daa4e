/* Joins the current memory with a merge's. A byte stays known if both know it to be the same, and
 * dirty if it is dirty in both; each jump to the merge flushes the rest. */
#include "specialize/job.h"

static const pe_page *page_in(const pe_contents *contents, uint64_t index)
{
    return contents && contents->pages ? contents->pages[index] : &pe_unknown_page;
}

static uint64_t differences(const pe_page *a, const pe_page *b)
{
    uint64_t mask = a->address ^ b->address;
    for (unsigned i = 0; i < PE_PAGE; i++) {
        bool is_elsewhere = a->address >> i & 1 && a->targets[i / 8] != b->targets[i / 8];
        mask |= (uint64_t)(a->bytes[i] != b->bytes[i] || is_elsewhere) << i;
    }
    return mask & a->known & b->known;
}

/* Half of a number is of no use, and half of an address has no meaning. */
static uint64_t whole_cells(uint64_t mask, uint64_t joined)
{
    for (uint64_t before = 0; mask != before;) {
        before = mask;
        mask |= (mask << 1 & joined) | (mask & joined) >> 1;
    }
    return mask;
}

/* These addresses will be in real memory. */
static void lose_targets(pe_value_list *lost, const pe_page *page, uint64_t mask)
{
    for (unsigned at = 0; at < PE_PAGE; at += 8)
        if ((page->address & mask) >> at & 1)
            LW_PUSH(*lost, pe_address(page->targets[at / 8], 0));
}

static bool has_same_masks(const pe_page *a, const pe_page *b)
{
    return a->known == b->known && a->dirty == b->dirty && a->tentative == b->tentative &&
           a->presumed == b->presumed;
}

static void join_page(pe_job *job, uint32_t object, uint64_t index, const pe_page *other,
                      pe_value_list *lost)
{
    const pe_page *own = pe_page_at(job, object, index);
    if (own == other)
        return;
    uint64_t joined = own->joined | other->joined;
    uint64_t different = whole_cells(differences(own, other), joined);
    uint64_t dropped = whole_cells(different | ~(own->known & other->known), joined);
    uint64_t merged = different | (own->merged & ~own->known) | (other->merged & ~other->known);
    pe_page result = *own;
    result.dirty &= ~whole_cells(~other->dirty | ~own->dirty, joined);
    result.tentative |= other->tentative;
    result.presumed |= other->presumed;
    result.joined = joined;
    pe_drop_bytes(&result, dropped);
    result.merged = merged & dropped;
    lose_targets(lost, own, own->dirty & ~result.dirty);
    lose_targets(lost, other, other->dirty & ~result.dirty);
    if (has_same_masks(&result, own) && result.merged == own->merged && joined == own->joined)
        return;
    result.epoch = job->machine.epoch;
    *pe_own_page(job, object, index) = result;
}

/* No pointer to it outlives the merge as an address, so it is no longer ours to follow. */
static void drop_object(pe_job *job, uint32_t object, const pe_contents *contents,
                        pe_value_list *lost)
{
    for (uint64_t i = 0; contents->pages && i < pe_page_count(pe_object_at(job, object)); i++)
        lose_targets(lost, contents->pages[i], contents->pages[i]->dirty);
    pe_set_contents(job, object, NULL);
}

static void join_object(pe_job *job, uint32_t object, const pe_contents *other, pe_value_list *lost)
{
    const pe_contents *own = pe_object_at(job, object)->contents;
    if (pe_object_at(job, object)->kind >= PE_LOCAL && (!own || !other)) {
        drop_object(job, object, own ? own : other, lost);
        return;
    }
    if (own && other &&
        (other->has_escaped > own->has_escaped || own->is_freed > other->is_freed)) {
        pe_contents *joined = pe_own_contents(job, object);
        joined->has_escaped |= other->has_escaped;
        joined->is_freed &= other->is_freed;
    }
    if ((own && own->pages) || (other && other->pages))
        for (uint64_t i = 0; i < pe_page_count(pe_object_at(job, object)); i++)
            join_page(job, object, i, page_in(other, i), lost);
}

/* Whichever state had the block, the residual code now holds a pointer to it that we do not see. */
static void escape_from_either(pe_job *job, const pe_snapshot *own, const pe_snapshot *other,
                               pe_value pointer)
{
    const pe_contents *first = pe_contents_in(own, pointer.object);
    const pe_contents *second = pe_contents_in(other, pointer.object);
    if (pe_object_at(job, pointer.object)->kind == PE_VIRTUAL &&
        ((first && !first->is_freed) || (second && !second->is_freed)))
        pe_make_real(job, pointer.object);
    pe_escape(job, pointer);
}

void pe_join_memory(pe_job *job, const pe_snapshot *own, const pe_snapshot *other,
                    pe_value_list *lost)
{
    for (uint32_t object = 0; (object = pe_next_difference(job, other, object));)
        join_object(job, object, pe_contents_in(other, object), lost);
    LW_EACH (pointer, *lost)
        escape_from_either(job, own, other, *pointer);
    job->machine.allocations = other->allocations;
}

static bool object_is_weaker(pe_job *job, uint32_t object, const pe_contents *other)
{
    const pe_contents *own = pe_object_at(job, object)->contents;
    if (pe_object_at(job, object)->kind >= PE_LOCAL &&
        (!own || own->has_escaped != other->has_escaped || own->is_freed != other->is_freed))
        return true;
    for (uint64_t i = 0; other && other->pages && i < pe_page_count(pe_object_at(job, object)); i++)
        if (!has_same_masks(page_in(own, i), other->pages[i]))
            return true;
    return false;
}

bool pe_is_weaker_than(pe_job *job, const pe_snapshot *other)
{
    for (uint32_t object = 0; (object = pe_next_difference(job, other, object));)
        if (object_is_weaker(job, object, pe_contents_in(other, object)))
            return true;
    return false;
}
