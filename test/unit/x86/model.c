/* Lifts code and interprets the block on numbers. It insists that each access is used as its kind
 * says: a read is not stored to, a write is not loaded from, and neither is overrun. */
#include "machine.h"

#include "support/bits.h"
#include "x86/x86.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    machine *state;
    const lw_block *block;
    uint64_t *temporaries;
    uint64_t fresh_value;
    const lw_uop *access;
    uint8_t *bytes; /* of the access, or NULL if its guard was false */
} interpreter;

static const lw_global *global_at(lw_program *program, lw_location location)
{
    static const uint8_t jump_to_rax[] = {0xff, 0xe0};
    model *lifted = (model *)program;
    if (location - CODE_ADDRESS < lifted->function.size)
        return &lifted->function;
    lifted->elsewhere = (lw_global){.kind = LW_GLOBAL_CODE,
                                    .offset = lw_location_offset(location),
                                    .size = sizeof jump_to_rax,
                                    .bytes = jump_to_rax};
    return &lifted->elsewhere;
}

void model_load(model *lifted, const snippet *code)
{
    static const lw_program_methods methods = {.lift = lw_x86_lift, .global_at = global_at};
    *lifted = (model){
        .program = {.methods = &methods, .regions = {.items = lifted->regions, .count = 2}},
        .regions = {{.name = "code", .fixed = true},
                    {.name = "data", .size = PAGE, .alignment = 16}},
        .function = {.kind = LW_GLOBAL_CODE, .offset = CODE_ADDRESS, .size = code->size},
    };
    lifted->function.bytes = lw_arena_copy(&lifted->arena, code->bytes, code->size);
}

void model_lift(model *lifted)
{
    lifted->block = lw_block_lift(&lifted->program, CODE_ADDRESS, UINT64_MAX, &lifted->arena);
}

void model_free(model *lifted)
{
    lw_arena_free(&lifted->arena);
}

static uint64_t *place_of(interpreter *run, lw_operand operand)
{
    uint64_t *bank =
        lw_operand_bank(operand) == LW_BANK_SLOT ? run->state->slots : run->temporaries;
    return &bank[lw_operand_index(operand)];
}

static uint64_t value_of(interpreter *run, lw_operand operand)
{
    if (lw_operand_bank(operand) == LW_BANK_CONSTANT)
        return run->block->constants[lw_operand_index(operand)].constant;
    return *place_of(run, operand);
}

static outcome access_data(interpreter *run, const lw_uop *uop)
{
    static const char *const kinds[] = {"r", "w", "rmw", "prefetch"};
    lw_access_kind kind = uop->operation.immediate;
    uint64_t offset = value_of(run, uop->a) + uop->value - DATA_ADDRESS;
    run->access = uop;
    run->bytes = NULL;
    if (!value_of(run, uop->b))
        return COMPLETED;
    size_t used = strlen(run->state->accesses);
    snprintf(run->state->accesses + used, sizeof run->state->accesses - used, "%s%u@%lld ",
             kinds[kind], uop->size, (long long)(offset - PAGE / 2));
    if (kind == LW_ACCESS_PREFETCH)
        return COMPLETED;
    if (offset + PAGE > 3 * PAGE - uop->size)
        return WENT_ASTRAY;
    if (offset > PAGE - uop->size)
        return kind == LW_ACCESS_READ ? READ_FAULTED : WRITE_FAULTED;
    run->bytes = run->state->data + offset;
    return COMPLETED;
}

/* The bytes of a load or a store, which may not be in an access of the kind `forbidden`. */
static void *bytes_for(interpreter *run, const lw_uop *uop, lw_access_kind forbidden,
                       uint64_t *spare)
{
    const lw_uop *access = run->access;
    assert_true(access && access->operation.immediate != forbidden &&
                uop->value + uop->operation.width / 8 <= access->size);
    return run->bytes ? (void *)(run->bytes + uop->value) : spare;
}

static uint64_t compute(interpreter *run, const lw_uop *uop)
{
    uint64_t a = value_of(run, uop->a), mask = lw_mask(uop->operation.width), loaded = 0, zero = 0;
    switch (uop->operation.op) {
    case LW_UOP_MOVE:
        return a;
    case LW_UOP_ADD_CONST:
        return (a + uop->value) & mask;
    case LW_UOP_REGION:
        return DATA_ADDRESS;
    case LW_UOP_FRESH:
        return run->fresh_value & mask;
    case LW_UOP_LOAD:
        memcpy(&loaded, bytes_for(run, uop, LW_ACCESS_WRITE, &zero), uop->operation.width / 8);
        return loaded;
    case LW_OP_LOOKUP:
        return lw_table_read(uop->table, a, uop->operation.width);
    default:
        assert_true(uop->operation.op < LW_OP_COUNT);
        return lw_op_compute(uop->operation, a, value_of(run, uop->b), value_of(run, uop->c));
    }
}

static bool leave(machine *state, outcome how, uint64_t rip)
{
    state->outcome = how;
    state->rip = rip;
    return false;
}

/* False once the block is left. */
static bool step(interpreter *run, const lw_uop *uop)
{
    machine *state = run->state;
    uint64_t a = value_of(run, uop->a), spare;
    switch (uop->operation.op) {
    case LW_UOP_INSTRUCTION:
        return true;
    case LW_UOP_FRAME:
        state->frame_top = a;
        return true;
    case LW_UOP_EFFECT:
        state->effects |= uop->operation.immediate;
        return true;
    case LW_UOP_ACCESS:
        state->outcome = access_data(run, uop);
        return state->outcome == COMPLETED;
    case LW_UOP_STORE:
        memcpy(bytes_for(run, uop, LW_ACCESS_READ, &spare), &a, uop->operation.width / 8);
        return true;
    case LW_UOP_REQUIRE:
        return a || leave(state, REFUSED, 0);
    case LW_UOP_STOP_IF:
        state->end = uop->operation.immediate;
        state->detail = uop->text;
        return !a || leave(state, state->end == LW_END_TRAP ? TRAPPED : STOPPED, 0);
    case LW_UOP_BRANCH:
        return !a || leave(state, COMPLETED, uop->location);
    case LW_UOP_JUMP:
        return leave(state, COMPLETED, uop->location);
    case LW_UOP_JUMP_TO:
        return leave(state, a < LW_ADDRESS_END ? COMPLETED : WENT_ASTRAY, a);
    default:
        *place_of(run, uop->result) = compute(run, uop);
        return true;
    }
}

void model_run(const model *lifted, machine *state, uint64_t fresh_value)
{
    interpreter run = {.state = state,
                       .block = lifted->block,
                       .temporaries = LW_NEW(uint64_t, lifted->block->temporary_count + 1),
                       .fresh_value = fresh_value};
    for (const lw_uop *uop = run.block->uops; step(&run, uop);)
        uop++;
    free(run.temporaries);
}

snippet parse_snippet(const char *text)
{
    snippet code = {0};
    for (char *end; *text; text = end)
        code.bytes[code.size++] = (uint8_t)strtoul(text, &end, 16);
    return code;
}
