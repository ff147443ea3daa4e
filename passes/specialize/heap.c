/* The heap. A block of known size starts out virtual: it is not allocated at all, and if the
 * residual code needs its bytes they are on the stack. If it escapes, its site becomes real and we
 * start again. A real block is allocated where the original was, with a guard that this worked. */
#include "specialize/model.h"

enum {
    ALIGNMENT = 16,
    /* The variants. */
    ZEROED = 1,
    THROWS = 2, /* and so never gives null */
};

/* Allocators align a small block only for what fits in it. */
static uint64_t alignment_for(uint64_t size)
{
    uint64_t alignment = ALIGNMENT;
    while (alignment > LW_MAX(size, 1))
        alignment /= 2;
    return alignment;
}

static bool is_real_site(const pe_job *job)
{
    return job->is_heap_real || lw_map_get(&job->real_sites, (uintptr_t)job->machine.op->origin);
}

static bool can_follow(const pe_job *job, pe_value size)
{
    return pe_is_number(size) && size.bits && size.bits <= PE_LARGEST_OBJECT &&
           !job->machine.is_generic;
}

static void allocate_really(pe_job *job, pe_value block)
{
    if (job->machine.op->model->variant & THROWS)
        pe_keep_call(job);
    else
        pe_keep_and_check(job, PE_STEP_IS_NOT, pe_number(0), "the memory that is free");
    pe_add_step(job, PE_STEP_BIND, (pe_value[]){block, job->machine.op->result->value}, 2);
}

static pe_value add_block(pe_job *job, uint64_t size)
{
    LLVMValueRef site = job->machine.op->origin;
    bool is_real = is_real_site(job);
    pe_object model = {.size = size,
                       .kind = is_real ? PE_HEAP : PE_VIRTUAL,
                       .alignment = is_real ? alignment_for(size) : ALIGNMENT,
                       .origin = site};
    pe_value block = pe_address(pe_named_object(job, site, job->machine.allocations++, model), 0);
    pe_object_at(job, block.object)->kind = model.kind;
    pe_object_at(job, block.object)->alignment = model.alignment;
    if (is_real)
        allocate_really(job, block);
    else
        job->machine.trace->removed.allocations++;
    pe_reset_contents(job, block.object);
    return block;
}

static bool allocate(pe_job *job, unsigned variant)
{
    pe_value size = pe_operand(job, 0);
    if (variant & ZEROED && (!can_follow(job, pe_operand(job, 1)) || !can_follow(job, size)))
        return false;
    if (variant & ZEROED)
        size.bits *= pe_operand(job, 1).bits;
    if (!can_follow(job, size))
        return false;
    pe_value block = add_block(job, size.bits);
    if (variant & ZEROED && !is_real_site(job))
        pe_fill(job, block, size.bits, 0);
    return pe_give(job, block);
}

static bool duplicate(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_text text = {0};
    bool is_known = pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &text) &&
                    can_follow(job, pe_number(text.count + 1));
    if (is_known) {
        pe_value block = add_block(job, text.count + 1);
        pe_write_bytes(job, block, text.items, text.count + 1);
        pe_give(job, block);
    }
    free(text.items);
    return is_known;
}

static bool is_block(const pe_job *job, pe_value pointer)
{
    return pe_is_inside(job, pointer, 0) && !pointer.bits &&
           pe_object_at(job, pointer.object)->kind >= PE_HEAP;
}

static bool release(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_value pointer = pe_operand(job, 0);
    if (pe_is_same(pointer, pe_number(0)))
        return true;
    if (!is_block(job, pointer)) {
        pe_escape(job, pointer);
        return false;
    }
    pe_end_object(job, pointer.object);
    return pe_object_at(job, pointer.object)->kind == PE_VIRTUAL;
}

static bool reallocate(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_value old = pe_operand(job, 0), size = pe_operand(job, 1);
    if (pe_is_same(old, pe_number(0)) && can_follow(job, size))
        return pe_give(job, add_block(job, size.bits));
    if (!is_block(job, old) || pe_object_at(job, old.object)->kind != PE_VIRTUAL ||
        is_real_site(job) || !can_follow(job, size)) {
        pe_escape(job, old);
        return false;
    }
    pe_value block = add_block(job, size.bits);
    pe_move_bytes(job, block, old, LW_MIN(size.bits, pe_object_at(job, old.object)->size));
    pe_end_object(job, old.object);
    return pe_give(job, block);
}

const pe_model pe_heap_models[] = {
    {"malloc", "pl", allocate, 0},     {"calloc", "pll", allocate, ZEROED},
    {"realloc", "ppl", reallocate, 0}, {"strdup", "pp", duplicate, 0},
    {"free", "vp", release, 0},        {"_Znwm", "pl", allocate, THROWS},
    {"_Znam", "pl", allocate, THROWS}, {"_ZdlPv", "vp", release, 0},
    {"_ZdaPv", "vp", release, 0},      {"_ZdlPvm", "vpl", release, 0},
    {"_ZdaPvm", "vpl", release, 0},    {0},
};
