/* The interpreter. Numbers, and pointers that move by numbers, never become terms here. */
#include "explore/follow/steer.h"

typedef lw_value *banks[LW_BANK_CONSTANT + 1];

static inline lw_value *operand(banks bank, lw_operand which)
{
    return &bank[lw_operand_bank(which)][lw_operand_index(which)];
}

static void find_banks(lw_run *run, banks bank)
{
    bank[LW_BANK_SLOT] = run->slots.items + run->at.window;
    bank[LW_BANK_TEMPORARY] = run->temporaries.items;
    bank[LW_BANK_CONSTANT] = (lw_value *)run->at.code->block->constants;
}

static unsigned operand_width(lw_operation operation, unsigned index)
{
    if (index > 0 && operation.op == LW_OP_CONCAT)
        return operation.width - operation.operand_width;
    return index > 0 && operation.op == LW_OP_ITE ? operation.width : operation.operand_width;
}

static lw_value apply(lw_run *run, lw_operation operation, const lw_value values[LW_MAX_OPERANDS])
{
    if (operation.op == LW_OP_ITE) {
        lw_range truth = values[0].part ? lw_facts_range(&run->facts, values[0].part)
                                        : lw_range_exactly(values[0].constant, 1);
        if (!truth.span)
            return values[truth.low ? 1 : 2];
    }

    lw_term *operands[LW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < lw_ops[operation.op].arity; i++)
        operands[i] = lw_value_term(run->terms, values[i], operand_width(operation, i));
    run->work += 2;
    if (run->trial && operation.width == 1)
        lw_trial_ask(run);
    return lw_pin(
        run, lw_value_of(lw_apply(run->terms, operation, operands[0], operands[1], operands[2])));
}

static lw_value add(lw_run *run, lw_operation operation, const lw_value values[LW_MAX_OPERANDS])
{
    lw_value sum =
        values[0].part && values[1].part
            ? apply(run, operation, values)
            : (lw_value){values[0].part ? values[0].part : values[1].part,
                         (values[0].constant + values[1].constant) & lw_mask(operation.width)};
    if (operation.width == 64)
        lw_note_sum(run, values, sum);
    return sum;
}

static lw_value look_up(lw_run *run, const lw_uop *uop, lw_value offset)
{
    unsigned width = uop->operation.width;
    if (!offset.part)
        return (lw_value){NULL, lw_table_read(uop->table, offset.constant, width)};
    return lw_value_of(
        lw_lookup(run->terms, uop->table, lw_value_term(run->terms, offset, 64), width));
}

static lw_answer truth_of(lw_run *run, lw_value condition)
{
    if (!condition.part)
        return condition.constant ? LW_YES : LW_NO;
    return lw_decide(run, condition.part);
}

static lw_value region_address(lw_run *run, lw_step *step)
{
    if (!step->region)
        step->region = lw_region_address(run->terms, run->program, (uint32_t)step->uop.value, 0);
    return lw_value_of(step->region);
}

static lw_value fresh_value(lw_run *run, const lw_uop *uop)
{
    lw_symbol symbol = {.kind = LW_SYMBOL_FRESH, .index = run->at.fresh_count++, .name = uop->text};
    lw_term *fresh = lw_symbol_term(run->terms, &symbol, uop->operation.width);
    lw_note_fresh(run, fresh);
    return (lw_value){fresh, 0};
}

static void open_frame(lw_run *run, lw_value top, const lw_frame *frame)
{
    if (top.part != run->stack_pointer)
        return;
    while (run->frames.count && LW_LAST(run->frames).top <= (int64_t)top.constant)
        run->frames.count--;
    LW_PUSH(run->frames, {(int64_t)top.constant, frame});
}

/* Puts numbers in the slots that the latest conditions left with one value. */
static void pin_slots(lw_run *run)
{
    run->facts.pinned = false;
    for (size_t i = run->at.window; i < run->slots.count; i++) {
        lw_value *slot = &run->slots.items[i];
        if (!slot->part || slot->part->op < LW_OP_ADD) {
            *slot = lw_pin(run, *slot);
            continue;
        }
        lw_range range = lw_facts_range(&run->facts, slot->part);
        if (!range.span)
            *slot = (lw_value){NULL, (range.low + slot->constant) & lw_mask(slot->part->width)};
    }
}

static void enter(lw_run *run, lw_code *code)
{
    if (run->at.steps >= run->campaign->options->budgets.steps) {
        lw_end_path(run, LW_END_STEP_BUDGET, NULL);
        return;
    }
    run->at.code = code;
    run->at.step = code->steps;
    run->at.time++;
    run->at.steps += code->instruction_count;
    run->work += code->instruction_count;
    LW_EXTEND(run->slots, run->at.window + code->block->slot_count);
    LW_RESERVE(run->temporaries, code->block->temporary_count);
    if (run->facts.pinned)
        pin_slots(run);
    const lw_loop *loop = run->at.stay.loop;
    if (loop && code->instruction_count && lw_loop_excludes(loop, code->first))
        run->at.stay = (lw_stay){0};
    if (run->trial)
        lw_trial_enter(run);
    if (run->work >= run->next_check)
        lw_check_budgets(run);
}

static void jump(lw_run *run, lw_step *step)
{
    if (!step->target)
        step->target = lw_code_at(run, step->uop.location);
    if (!step->target->rounds || lw_may_go_round(run, step->target->rounds))
        enter(run, step->target);
}

static void jump_to(lw_run *run, const lw_uop *uop, lw_value address)
{
    lw_code *code = lw_code_for(run, address);
    if (code && uop->operation.op == LW_UOP_CALL) {
        LW_PUSH(run->calls, {run->at.window, uop->location});
        run->at.window += uop->size;
    }
    if (code)
        enter(run, code);
}

static void return_to_caller(lw_run *run)
{
    if (!run->calls.count) {
        lw_end_path(run, LW_END_RETURN, NULL);
        return;
    }
    lw_call call = LW_POP(run->calls);
    run->at.window = call.window;
    enter(run, lw_code_at(run, call.resume));
}

static bool require(lw_run *run, const lw_uop *uop, lw_value condition)
{
    lw_answer answer =
        lw_assume(run, lw_value_term(run->terms, condition, 1), uop->operation.immediate);
    return answer == LW_NO ? lw_end_path(run, LW_END_FAULT, NULL) : answer == LW_YES;
}

/* Runs an operation that may fork, end the path or leave the block. Returns whether it is done and
 * the next one follows; otherwise the cursor says what does. */
static bool control(lw_run *run, lw_step *step, banks bank)
{
    const lw_uop *uop = &step->uop;
    run->at.step = step;
    switch ((lw_uop_code)uop->operation.op) {
    case LW_UOP_ACCESS: {
        lw_value address = *operand(bank, uop->a);
        address.constant += uop->value;
        return lw_do_access(run, step, address, *operand(bank, uop->b));
    }
    case LW_UOP_COPY:
    case LW_UOP_FILL:
        return lw_do_transfer(run, uop, *operand(bank, uop->a), *operand(bank, uop->b),
                              *operand(bank, uop->c));
    case LW_UOP_PROBE:
        return run->task->lead->probe(run->task->lead, uop, *operand(bank, uop->a),
                                      *operand(bank, uop->b), operand(bank, uop->result));
    case LW_UOP_STUB:
        if (!lw_do_stub(run, uop->value))
            return false;
        find_banks(run, bank);
        return true;
    case LW_UOP_REQUIRE:
        return require(run, uop, *operand(bank, uop->a));
    case LW_UOP_STOP_IF:
    case LW_UOP_BRANCH: {
        lw_answer answer = truth_of(run, *operand(bank, uop->a));
        if (answer == LW_YES && uop->operation.op == LW_UOP_BRANCH)
            jump(run, step);
        else if (answer == LW_YES)
            lw_end_path(run, uop->operation.immediate, uop->text);
        return answer == LW_NO;
    }
    case LW_UOP_JUMP:
        jump(run, step);
        return false;
    case LW_UOP_LOOP:
        if (!lw_do_loop(run))
            return false;
        find_banks(run, bank);
        return true;
    case LW_UOP_RETURN:
        return_to_caller(run);
        return false;
    default:
        jump_to(run, uop, *operand(bank, uop->a));
        return false;
    }
}

static inline lw_value compute(lw_run *run, const lw_uop *uop, banks bank)
{
    const lw_value *a = operand(bank, uop->a), *b = operand(bank, uop->b),
                   *c = operand(bank, uop->c);
    if ((uintptr_t)a->part | (uintptr_t)b->part | (uintptr_t)c->part)
        return (uop->operation.op == LW_OP_ADD ? add : apply)(run, uop->operation,
                                                              (const lw_value[]){*a, *b, *c});
    return (lw_value){NULL, lw_op_compute(uop->operation, a->constant, b->constant, c->constant)};
}

/* Runs from the cursor until it leaves the block, forks or ends the path. */
static void run_block(lw_run *run)
{
    banks bank;
    find_banks(run, bank);
    for (lw_step *step = run->at.step;; step++) {
        const lw_uop *uop = &step->uop;
        switch (uop->operation.op) {
        case LW_UOP_INSTRUCTION:
            lw_record(run, LW_EVENT_INSTRUCTION, step->index, 0);
            break;
        case LW_UOP_MOVE:
            *operand(bank, uop->result) = *operand(bank, uop->a);
            break;
        case LW_UOP_ADD_CONST: {
            const lw_value *a = operand(bank, uop->a);
            *operand(bank, uop->result) =
                (lw_value){a->part, (a->constant + uop->value) & lw_mask(uop->operation.width)};
            break;
        }
        case LW_UOP_REGION:
            *operand(bank, uop->result) = region_address(run, step);
            break;
        case LW_OP_LOOKUP:
            *operand(bank, uop->result) = look_up(run, uop, *operand(bank, uop->a));
            break;
        case LW_UOP_LOAD:
            *operand(bank, uop->result) = lw_read_lane(
                run, run->at.lane, run->at.offset + (int64_t)uop->value, uop->operation.width / 8U);
            break;
        case LW_UOP_STORE:
            if (run->at.lane)
                lw_store_write(&run->store, run->at.lane, run->at.offset + (int64_t)uop->value,
                               uop->operation.width / 8U, *operand(bank, uop->a));
            break;
        case LW_UOP_FRESH:
            *operand(bank, uop->result) = fresh_value(run, uop);
            break;
        case LW_UOP_EFFECT:
            run->at.effects |= uop->operation.immediate;
            run->at.system_calls += uop->operation.immediate == LW_EFFECT_SYSTEM_CALL;
            break;
        case LW_UOP_FRAME:
            open_frame(run, *operand(bank, uop->a), uop->frame);
            break;
        default:
            if (uop->operation.op < LW_OP_COUNT)
                *operand(bank, uop->result) = compute(run, uop, bank);
            else if (!control(run, step, bank))
                return;
        }
    }
}

void lw_execute(lw_run *run)
{
    if (!run->at.code && !run->ended)
        enter(run, lw_code_at(run, run->program->entry));
    while (!run->ended)
        run_block(run);
}
