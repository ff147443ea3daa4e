/* Reads and writes of known values at known addresses. */
#include "specialize/job.h"

bool pe_is_inside(const pe_job *job, pe_value address, uint64_t size)
{
    if (!pe_is_address(address))
        return false;
    const pe_object *object = pe_object_at(job, address.object);
    if (object->kind >= PE_LOCAL && (!object->contents || object->contents->is_freed))
        return false;
    return object->kind != PE_FOREIGN && address.bits <= object->size &&
           size <= object->size - address.bits;
}

bool pe_peek(pe_job *job, pe_value address, unsigned size, pe_value *value)
{
    if (!pe_is_inside(job, address, size))
        return false;
    *value = pe_number(0);
    unsigned done = 0;
    PE_EACH_SPAN(span, address.bits, size)
    {
        const pe_page *page = pe_page_at(job, address.object, span.page);
        unsigned at = lw_trailing_zeros(span.mask), length = __builtin_popcountll(span.mask);
        bool has_address = page->address & span.mask;
        if (span.mask & ~page->known || (has_address && (size != 8 || address.bits % 8)))
            return false;
        value->bits |= pe_page_bits(page, at, length) << 8 * done;
        value->object = has_address ? page->targets[at / 8] : 0;
        done += length;
    }
    return true;
}

/* Has the residual code check tentative bytes, after which they are known. */
static bool confirm(pe_job *job, pe_value address, unsigned size, pe_value expected)
{
    if (job->machine.is_generic)
        return false;
    pe_before_read(job, address, size);
    pe_trace *exit = pe_add_exit(job, (pe_start){.redoes_op = true});
    if (job->request->configuration.is_exclusive && pe_object_at(job, address.object)->is_locale)
        exit->start.refusal = "the locale";
    pe_step *guard = pe_add_step(job, PE_STEP_HOLDS, (pe_value[]){address, expected}, 2);
    guard->size = size;
    guard->exit = exit;
    PE_EACH_SPAN(span, address.bits, size)
    {
        pe_page *page = pe_own_page(job, address.object, span.page);
        page->tentative &= ~span.mask;
        page->presumed &= ~span.mask;
    }
    job->machine.forgotten = 0;
    job->machine.writer = PE_UNALIASED;
    return true;
}

bool pe_read(pe_job *job, pe_value address, unsigned size, pe_value *value)
{
    if (!pe_peek(job, address, size, value))
        return false;
    PE_EACH_SPAN(span, address.bits, size)
    if (pe_page_at(job, address.object, span.page)->tentative & span.mask)
        return confirm(job, address, size, *value);
    PE_EACH_SPAN(span, address.bits, size)
    {
        uint64_t presumed = pe_page_at(job, address.object, span.page)->presumed & span.mask;
        if (presumed)
            pe_object_at(job, address.object)->relied_on[span.page] |= presumed;
    }
    return true;
}

static bool prepare_to_write(pe_job *job, pe_value address, uint64_t size)
{
    if (!pe_is_inside(job, address, size) || pe_object_at(job, address.object)->kind == PE_CONSTANT)
        return false;
    pe_forget_aliases(job, address.object);
    pe_discard(job, address, size);
    pe_own_contents(job, address.object)->may_be_dirty = true;
    job->machine.flushed = job->machine.forgotten = 0;
    return true;
}

bool pe_write(pe_job *job, pe_value address, unsigned size, pe_value value)
{
    if ((value.object && (address.bits % 8 || size != 8)) || !prepare_to_write(job, address, size))
        return false;
    PE_EACH_SPAN(span, address.bits, size)
    {
        unsigned length = __builtin_popcountll(span.mask);
        pe_page_put(pe_own_page(job, address.object, span.page), lw_trailing_zeros(span.mask),
                    length, value);
        value.bits = length < 8 ? value.bits >> 8 * length : 0;
    }
    return true;
}

bool pe_predict(pe_job *job, pe_value address, unsigned size, pe_value value)
{
    if (!pe_write(job, address, size, value))
        return false;
    PE_EACH_SPAN(span, address.bits, size)
    {
        pe_page *page = pe_own_page(job, address.object, span.page);
        page->dirty &= ~span.mask;
        page->tentative |= span.mask;
    }
    return true;
}

bool pe_fill(pe_job *job, pe_value address, uint64_t size, uint8_t byte)
{
    if (!prepare_to_write(job, address, size))
        return false;
    PE_EACH_SPAN(span, address.bits, size)
    {
        pe_page *page = pe_own_page(job, address.object, span.page);
        memset(page->bytes + lw_trailing_zeros(span.mask), byte, __builtin_popcountll(span.mask));
        page->known |= span.mask;
        page->dirty |= span.mask;
    }
    job->attempt.steps += size / PE_PAGE;
    return true;
}

typedef struct cell {
    pe_value value;
    unsigned size;
} cell;

/* The bytes that were stored together, so that a copy is merged and flushed as the original is. */
static unsigned cell_size(pe_job *job, pe_value address, uint64_t most)
{
    const pe_page *page = pe_page_at(job, address.object, address.bits / PE_PAGE);
    uint64_t following = page->joined >> address.bits % PE_PAGE >> 1;
    return LW_MIN(1 + lw_trailing_zeros(~following), LW_MIN(most, 8));
}

static bool is_copyable(pe_job *job, pe_value to, pe_value from, uint64_t size)
{
    if (!pe_is_inside(job, from, size) || !pe_is_inside(job, to, size) ||
        pe_object_at(job, to.object)->kind == PE_CONSTANT)
        return false;
    PE_EACH_SPAN(span, from.bits, size)
    {
        const pe_page *page = pe_page_at(job, from.object, span.page);
        if (span.mask & ~page->known || (page->address & span.mask && (to.bits - from.bits) % 8))
            return false;
    }
    return true;
}

bool pe_copy(pe_job *job, pe_value to, pe_value from, uint64_t size)
{
    if (!is_copyable(job, to, from, size))
        return false;
    LW_VECTOR(cell) cells = {0};
    bool is_known = true;
    for (uint64_t at = 0; is_known && at < size; at += LW_LAST(cells).size) {
        cell next = {.size = cell_size(job, pe_moved(from, at), size - at)};
        is_known = pe_read(job, pe_moved(from, at), next.size, &next.value);
        LW_PUSH(cells, next);
    }
    uint64_t at = to.bits;
    if (is_known && prepare_to_write(job, to, size))
        LW_EACH (next, cells) {
            if (at % PE_PAGE + next->size > PE_PAGE)
                pe_write(job, pe_address(to.object, at), next->size, next->value);
            else
                pe_page_put(pe_own_page(job, to.object, at / PE_PAGE), at % PE_PAGE, next->size,
                            next->value);
            at += next->size;
        }
    job->attempt.steps += cells.count;
    free(cells.items);
    return is_known;
}

static bool is_certain(pe_job *job, pe_value address, unsigned size)
{
    PE_EACH_SPAN(span, address.bits, size)
    if (pe_page_at(job, address.object, span.page)->tentative & span.mask)
        return false;
    return true;
}

/* The cells become dirty, which is only to store them a second time. */
void pe_copy_knowledge(pe_job *job, pe_value to, pe_value from, uint64_t size)
{
    const uint64_t largest = 1024;
    if (size > largest || to.object == from.object || !pe_is_inside(job, from, size) ||
        !pe_is_inside(job, to, size) || pe_object_at(job, to.object)->kind < PE_LOCAL)
        return;
    for (uint64_t at = 0, length; at < size; at += length) {
        length = cell_size(job, pe_moved(from, at), size - at);
        pe_value value;
        if (is_certain(job, pe_moved(from, at), length) &&
            pe_read(job, pe_moved(from, at), length, &value))
            pe_write(job, pe_moved(to, at), length, value);
    }
}
