/* Where a jump goes: the run's copy of a block, and the targets of computed jumps. */
#include "explore/follow/steer.h"

enum {
    MOST_DEPTH = 8 /* of arithmetic between a jump table's entry and the target */
};

static uint32_t instruction_index(lw_run *run, lw_location location)
{
    uint64_t *number = lw_map_at(&run->instructions, location);
    if (!*number) {
        LW_PUSH(run->outcome->instructions, location);
        *number = run->outcome->instructions.count;
    }
    return (uint32_t)*number - 1;
}

static const lw_loop *loop_to_summarise(lw_run *run, lw_location head)
{
    const lw_loop *loop = lw_library_loop(run->library, head);
    return loop && !lw_is_bounded(run, loop) ? loop : NULL;
}

lw_code *lw_code_at(lw_run *run, lw_location location)
{
    lw_code *code = lw_map_get_pointer(&run->codes, location);
    if (code)
        return code;
    const lw_block *block = lw_library_block(run->library, location);
    code = lw_arena_allocate(&run->arena, sizeof *code + (block->uop_count + 1) * sizeof(lw_step));
    code->block = block;
    code->loop = block->uops->operation.op == LW_UOP_STUB ? NULL : loop_to_summarise(run, location);
    code->rounds = lw_find_rounds(run, location);
    lw_step *step = code->steps;
    if (code->loop)
        step++->uop.operation.op = LW_UOP_LOOP;
    for (const lw_uop *uop = block->uops; uop < block->uops + block->uop_count; uop++, step++) {
        step->uop = *uop;
        if (uop->operation.op != LW_UOP_INSTRUCTION)
            continue;
        step->index = instruction_index(run, uop->location);
        if (!code->instruction_count++)
            code->first = uop->location;
    }
    lw_map_put_pointer(&run->codes, location, code);
    return code;
}

static bool may_carry_target(lw_term *term)
{
    return term->op == LW_OP_ADD || term->op == LW_OP_MUL ||
           (term->op >= LW_OP_ZEXT && term->op <= LW_OP_CONCAT);
}

static lw_term *settle(lw_run *run, lw_term *term, unsigned depth)
{
    if (term->op == LW_OP_LOOKUP)
        term = lw_expand_lookup(run, term);
    while (term->op == LW_OP_ITE) {
        lw_answer answer = lw_decide(run, term->operands[0]);
        if (answer == LW_NO_RESULT)
            return NULL;
        term = term->operands[answer == LW_YES ? 1 : 2];
    }
    if (depth == MOST_DEPTH || !(may_carry_target(term) || term->op == LW_OP_LOOKUP))
        return term;
    if (term->op == LW_OP_LOOKUP)
        return settle(run, term, depth + 1);

    lw_term *operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < lw_ops[term->op].arity; i++) {
        operands[i] = settle(run, term->operands[i], depth + 1);
        if (!operands[i])
            return NULL;
    }
    return lw_rebuild(run->terms, term, operands);
}

lw_term *lw_settle(lw_run *run, lw_term *term)
{
    return settle(run, term, 0);
}

static bool is_known(const lw_run *run, lw_value address)
{
    return !address.part || address.part == run->return_address ||
           (address.part->op == LW_OP_SYMBOL && address.part->symbol->kind == LW_SYMBOL_REGION);
}

/* The address in a region that the facts say `target` equals, or else `target`. */
static lw_term *by_equality(lw_run *run, lw_term *target)
{
    lw_path_value(run->space.path, target); /* it may be lost */
    for (uint32_t i = 0; i < run->program->regions.count; i++) {
        lw_term *start = lw_region_address(run->terms, run->program, i, 0);
        lw_range offset = lw_facts_range(&run->facts, lw_sub(run->terms, target, start));
        if (!offset.span)
            return lw_binary_const(run->terms, LW_OP_ADD, start, offset.low);
    }
    return target;
}

static void end_at_unknown(lw_run *run, lw_value address)
{
    lw_end_path(run, LW_END_UNKNOWN_TARGET, NULL);
    if (!run->replaying && !run->trial)
        LW_LAST(run->outcome->twigs).node.target = lw_value_term(run->terms, address, 64);
}

lw_code *lw_code_for(lw_run *run, lw_value address)
{
    if (!is_known(run, address)) {
        lw_term *target = lw_settle(run, lw_value_term(run->terms, address, 64));
        if (!target)
            return NULL;
        lw_code *stub = lw_stub_through(run, lw_value_of(target));
        if (stub)
            return stub;
        address = lw_pin(run, lw_value_of(target));
        if (!is_known(run, address))
            address = lw_value_of(by_equality(run, target));
        if (!is_known(run, address) && run->state && !lw_fix_target(run, &address))
            return NULL;
    }

    uint32_t region;
    if (address.part && address.part == run->return_address && !address.constant)
        lw_end_path(run, LW_END_RETURN, NULL);
    else if (!address.part && address.constant < LW_ADDRESS_LOW)
        lw_end_path(run, LW_END_FAULT, "a call through a null pointer");
    else if (!lw_library_region_at(run->library, address.part, &region) ||
             lw_location_offset(address.constant) != address.constant)
        end_at_unknown(run, address);
    else if (!run->state || lw_check_frame(run))
        return lw_code_at(run, lw_location_at(region, address.constant));
    return NULL;
}
