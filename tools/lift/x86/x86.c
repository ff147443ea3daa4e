/* Lifts a block, one instruction at a time. */
#include "x86/x86.h"

#include "x86/lifter.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 64,
    MAX_DISASSEMBLY = 128,
};

/* The x87's stack is empty at a call, so to set st0 is to push it. */
static const lw_result_slot result_slots[] = {
    {LW_X86_RAX, LW_RESULT_INTEGER, 64},
    {LW_X86_RDX, LW_RESULT_SECOND, 64},
    {LW_X86_VECTORS, LW_RESULT_FLOAT, 64},
    {LW_X86_VECTORS + 1, LW_RESULT_SECOND, 64},
    {LW_X86_VECTORS + 2, LW_RESULT_THIRD, 64},
    {LW_X86_VECTORS + 3, LW_RESULT_FOURTH, 64},
    {LW_X86_VECTORS + LW_X86_VECTOR_LIMBS, LW_RESULT_SECOND, 64}, /* of two doubles */
    {LW_X86_SIGNIFICANDS, LW_RESULT_FLOAT, 64},
    {LW_X86_EXPONENTS, LW_RESULT_SECOND, 16},
};

const lw_convention lw_x86_convention = {
    .arguments = {LW_X86_RDI, LW_X86_RSI, LW_X86_RDX, LW_X86_RCX, LW_X86_R8, LW_X86_R9},
    .results = {result_slots, LW_COUNT(result_slots)},
    .stack = LW_X86_RSP,
};

static void stop_unsupported(x86_lifter *x)
{
    char text[MAX_DISASSEMBLY];
    x86_disassemble(&x->instruction, text, sizeof text);
    x86_stop(x, LW_END_UNKNOWN_INSTRUCTION, text);
}

static void stop_undecoded(x86_lifter *x, lw_location location)
{
    if (x86_code_at(x->program, location))
        x86_stop(x, LW_END_UNKNOWN_INSTRUCTION, "bytes that are no instruction");
    else
        x86_stop(x, LW_END_MISSING_CODE, "an address that holds no code");
}

static void lift_instruction(x86_lifter *x, lw_location location)
{
    if (!x86_fetch(x->program, location, &x->instruction)) {
        stop_undecoded(x, location);
        return;
    }
    x->rule = x86_find_rule(&x->instruction);
    if (!x->rule) {
        stop_unsupported(x);
        return;
    }
    x->accessed = 0;
    lw_block_instruction(x->block, location);
    if (x->instruction.info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
        lw_block_effect(x->block, LW_EFFECT_PRIVILEGED);
    x86_watch_marker(x);
    x->rule->lift(x);
}

void lw_x86_lift(lw_program *program, lw_location location, lw_block_builder *block)
{
    x86_lifter x = {.program = program, .block = block, .terms = lw_block_terms(block)};
    const lw_global *function = x86_code_at(program, location);
    if (function && function->frame && lw_location_offset(location) == function->offset)
        lw_block_frame(block, x86_plus(x.terms, x86_get(&x, LW_X86_RSP, 64), 8), function->frame);

    for (unsigned count = 1;; count++) {
        lift_instruction(&x, location);
        if (x.ended)
            return;
        location = x.instruction.next;
        if (count == MAX_BLOCK_INSTRUCTIONS || location >= lw_block_limit(block) ||
            x86_code_at(program, location) != function)
            break;
    }
    x86_jump(&x, location);
}

bool lw_x86_supports(const uint8_t *code, size_t size)
{
    x86_instruction instruction;
    for (size_t offset = 0; offset < size; offset += instruction.info.length)
        if (!x86_decode(code + offset, size - offset, &instruction) || !x86_find_rule(&instruction))
            return false;
    return true;
}
