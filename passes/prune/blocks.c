/* The heap, copies and fills, and variadic arguments. */
#include "prune/model.h"

#include "bridge/rewrite.h"

/* A block from malloc(). */
static pr_value allocate_block(pr_machine *machine, pr_value filling)
{
    pr_object model = {PR_HEAP, PR_ENDLESS, 8, .origin = machine->op->origin};
    return pr_allocate(machine, machine->context, model, filling);
}

/* Start-up is taken to have the memory that it needs. */
static pr_value or_null(const pr_machine *machine, pr_value block)
{
    block.zeros = machine->state ? 0 : UINT64_MAX;
    return block;
}

static bool allocate(pr_machine *machine, unsigned is_zeroed, pr_value *result)
{
    *result =
        or_null(machine, allocate_block(machine, is_zeroed ? pr_number(0, 64) : (pr_value){0}));
    return true;
}

static bool allocate_aligned(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    pr_store(machine, pr_operand(machine, 0), 8, NULL, allocate_block(machine, (pr_value){0}));
    *result = machine->state ? pr_number(0, 32) : pr_any_number(32);
    return true;
}

static bool reallocate(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    pr_object model = {PR_HEAP, PR_ENDLESS, 8, .is_carved = true, .origin = machine->op->origin};
    pr_value block = pr_allocate(machine, machine->context, model, (pr_value){0});
    pr_mark_arenas(machine->job, pr_operand(machine, 0));
    pr_copy(machine, block, pr_operand(machine, 0), PR_ENDLESS);
    *result = or_null(machine, block);
    if (pr_operand(machine, 1).zeros == UINT64_MAX)
        result->zeros = UINT64_MAX;
    return true;
}

static bool duplicate(pr_machine *machine, unsigned is_limited, pr_value *result)
{
    pr_text text = {0};
    uint32_t limit = is_limited ? pr_size_operand(machine, 1) : PR_ENDLESS - 1;
    bool is_known = limit != PR_ENDLESS && pr_read_string(machine, pr_operand(machine, 0), &text);
    *result = allocate_block(machine, is_known ? (pr_value){0} : pr_any_number(64));
    if (is_known) {
        text.items[LW_MIN(text.count, limit)] = '\0';
        pr_write_bytes(machine, *result, text.items, strlen(text.items) + 1);
    }
    free(text.items);
    *result = or_null(machine, *result);
    return true;
}

static bool copy(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    *result = pr_operand(machine, 0);
    if (!pr_is_nothing(pr_operand(machine, 2)))
        pr_copy(machine, *result, pr_operand(machine, 1), pr_size_operand(machine, 2));
    return true;
}

static bool fill(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    *result = pr_operand(machine, 0);
    if (!pr_is_nothing(pr_operand(machine, 2)))
        pr_fill(machine, *result, pr_operand(machine, 1), pr_size_operand(machine, 2));
    return true;
}

static bool copy_list(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    (void)result;
    const uint32_t size = 24;
    pr_copy(machine, pr_operand(machine, 0), pr_operand(machine, 1), size);
    return true;
}

static bool start_list(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    (void)result;
    pr_job *job = machine->job;
    const pr_function *function = machine->function;
    lw_argument_cursor cursor = LW_FIRST_ARGUMENT;
    for (unsigned i = 0; i < function->parameter_count; i++) {
        LLVMValueRef parameter = LLVMGetParam(function->origin, i);
        LLVMTypeRef copied = lw_llvm_parameter_by_value(parameter);
        LLVMTypeRef type = copied ? copied : LLVMTypeOf(parameter);
        lw_place_argument(&cursor, copied ? NULL : type, LLVMStoreSizeOfType(job->layout, type),
                          LLVMABIAlignmentOfType(job->layout, type));
    }
    pr_value list = pr_operand(machine, 0), area = machine->registers[function->parameter_count];
    const pr_cell fields[] = {
        {{0, .size = 4}, pr_number(cursor.integers, 32)},
        {{4, .size = 4}, pr_number(cursor.floats, 32)},
        {{8, .size = 8}, pr_moved(&job->sets, area, (int64_t)cursor.stack, 0)},
        {{16, .size = 8}, area},
    };
    for (size_t i = 0; i < LW_COUNT(fields); i++)
        pr_store(machine, pr_moved(&job->sets, list, fields[i].place.offset, 0),
                 fields[i].place.size, NULL, fields[i].value);
    return true;
}

static bool give_page_size(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)machine;
    *result = pr_number(variant, 32);
    return true;
}

const pr_model pr_memory_models[] = {
    {"malloc _Znwm _Znam aligned_alloc memalign", "o -", allocate, false},
    {"calloc", "o - -", allocate, true},
    {"posix_memalign", .effects = "n - - -", allocate_aligned},
    {"realloc", .effects = "o - -", reallocate},
    {"strdup", "o -", duplicate, false},
    {"strndup", "o - -", duplicate, true},
    {"free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm llvm.lifetime.* llvm.va_end* llvm.stack* llvm.prefetch* "
     "llvm.assume llvm.experimental.noalias.* llvm.invariant.*",
     .effects = "n -"},
    {"llvm.threadlocal.address*", .effects = "= -"},
    {"memcpy memmove __memcpy_chk __memmove_chk llvm.memcpy.* llvm.memmove.*", .effects = "= - - -",
     copy},
    {"memset __memset_chk llvm.memset.*", .effects = "= - - -", fill},
    {"llvm.va_start*", .effects = "n -", start_list},
    {"llvm.va_copy*", .effects = "n - -", copy_list},
    {"getpagesize", "n", give_page_size, 4096},
    {0},
};
