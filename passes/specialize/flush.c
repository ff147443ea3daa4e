/* Turns dirty bytes into residual stores. Scalars are stored as they were written, so that the
 * optimiser can put a local object in registers; longer runs of numbers become one copy. */
#include "specialize/job.h"

enum {
    LONG_RUN = 128
};

/* Dirty bytes that follow each other and hold no address. */
typedef struct run {
    pe_job *job;
    pe_value start;
    LW_VECTOR(uint8_t) bytes;
    LW_VECTOR(bool) is_joined;
} run;

static void add_store(pe_job *job, pe_value address, unsigned size, pe_value value)
{
    pe_escape(job, value);
    pe_add_step(job, PE_STEP_STORE, (pe_value[]){address, value}, 2)->size = size;
}

static void add_bytes(const run *pending, size_t from, size_t size)
{
    pe_job *job = pending->job;
    const uint8_t *bytes = pending->bytes.items + from;
    pe_value operands[] = {pe_moved(pending->start, from), pe_number(bytes[0])};
    bool is_uniform = memcmp(bytes, bytes + 1, size - 1) == 0;
    pe_step *step = pe_add_step(job, is_uniform ? PE_STEP_FILL : PE_STEP_DATA, operands, 2);
    step->size = size;
    step->data = is_uniform ? NULL : lw_arena_copy(&job->attempt.arena, bytes, size);
}

static size_t cell_end(const run *pending, size_t at)
{
    size_t end = at + 1;
    while (end < pending->bytes.count && pending->is_joined.items[end] && end - at < 8)
        end++;
    return end;
}

static void add_cells(const run *pending)
{
    for (size_t at = 0, end; at < pending->bytes.count; at = end) {
        end = cell_end(pending, at);
        bool is_byte = end == at + 1;
        while (is_byte && end < pending->bytes.count && cell_end(pending, end) == end + 1)
            end++;
        if (is_byte && end > at + 1) {
            add_bytes(pending, at, end - at);
            continue;
        }
        uint64_t bits = 0;
        memcpy(&bits, pending->bytes.items + at, end - at);
        add_store(pending->job, pe_moved(pending->start, at), end - at, pe_number(bits));
    }
}

static void end_run(run *pending)
{
    if (pending->bytes.count >= LONG_RUN)
        add_bytes(pending, 0, pending->bytes.count);
    else
        add_cells(pending);
    pending->bytes.count = pending->is_joined.count = 0;
}

static void finish(run *pending)
{
    end_run(pending);
    free(pending->bytes.items);
    free(pending->is_joined.items);
}

static void extend_run(run *pending, pe_value address, uint8_t byte, bool is_joined)
{
    if (address.bits != pending->start.bits + pending->bytes.count)
        end_run(pending);
    if (!pending->bytes.count)
        pending->start = address;
    LW_PUSH(pending->bytes, byte);
    LW_PUSH(pending->is_joined, is_joined);
}

static void flush_page(run *pending, uint32_t object, uint64_t index, uint64_t mask)
{
    if (!(pe_page_at(pending->job, object, index)->dirty & mask))
        return;
    pe_page *page = pe_own_page(pending->job, object, index);
    for (uint64_t left; (left = page->dirty & mask);) {
        unsigned at = lw_trailing_zeros(left);
        bool is_address = page->address >> at & 1;
        at -= is_address ? at % 8 : 0;
        page->dirty &= ~(lw_mask(is_address ? 8 : 1) << at);
        pe_value address = pe_address(object, index * PE_PAGE + at);
        if (is_address)
            add_store(pending->job, address, 8,
                      pe_address(page->targets[at / 8], pe_page_bits(page, at, 8)));
        else
            extend_run(pending, address, page->bytes[at], page->joined >> at & 1);
    }
}

static bool may_be_dirty(const pe_job *job, uint32_t object)
{
    const pe_contents *contents = pe_object_at(job, object)->contents;
    return contents && contents->may_be_dirty && contents->pages;
}

void pe_flush(pe_job *job, pe_value address, uint64_t size)
{
    if (!may_be_dirty(job, address.object))
        return;
    run pending = {.job = job};
    PE_EACH_SPAN(span, address.bits, size)
    flush_page(&pending, address.object, span.page, span.mask);
    finish(&pending);
}

void pe_flush_object(pe_job *job, uint32_t object)
{
    if (!may_be_dirty(job, object))
        return;
    pe_flush(job, pe_address(object, 0), pe_object_at(job, object)->size);
    pe_own_contents(job, object)->may_be_dirty = false;
}

/* Nothing can read a virtual block that the target does not have. */
void pe_flush_for(pe_job *job, const pe_snapshot *target)
{
    for (uint32_t object = 0; (object = pe_next_difference(job, target, object));) {
        const pe_contents *kept = pe_contents_in(target, object);
        if (!may_be_dirty(job, object) || (!kept && pe_object_at(job, object)->kind == PE_VIRTUAL))
            continue;
        run pending = {.job = job};
        for (uint64_t i = 0; i < pe_page_count(pe_object_at(job, object)); i++)
            flush_page(&pending, object, i, kept && kept->pages ? ~kept->pages[i]->dirty : ~0ULL);
        finish(&pending);
    }
}
