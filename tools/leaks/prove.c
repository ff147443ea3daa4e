/* One pass of the prover: the interpreter of blocks, and its budgets. */
#include "leaks/prover.h"

#include "host/host.h"

enum {
    WORK_BETWEEN_CHECKS = 1 << 16,
    NEW_TERMS = 400000, /* that a pass makes before it keeps only shallow ones */
    TERM_BYTES = 200,   /* with its notes */
    STACK_ALIGNMENT = 16,
};

/* A block as it runs. */
typedef struct execution {
    leak_prover *prover;
    leak_state *state;
    const lw_value *constants;
    leak_value address, guard; /* of the latest access */
} execution;

static inline leak_value *place_of(const execution *run, lw_operand operand)
{
    leak_value *bank = lw_operand_bank(operand) == LW_BANK_SLOT ? run->state->slots
                                                                : run->prover->temporaries.items;
    return &bank[lw_operand_index(operand)];
}

static inline leak_value get(const execution *run, lw_operand operand)
{
    return lw_operand_bank(operand) == LW_BANK_CONSTANT
               ? leak_number(run->constants[lw_operand_index(operand)].constant)
               : *place_of(run, operand);
}

static leak_value plus(leak_value value, uint64_t constant, unsigned width)
{
    value.constant = (value.constant + constant) & lw_mask(width);
    return value;
}

/* False if the access faults on every input. */
static bool begin_access(execution *run, const lw_uop *uop)
{
    run->address = plus(get(run, uop->a), uop->value, 64);
    run->guard = get(run, uop->b);
    lw_range truth = run->guard.part ? leak_range_of(run->prover, run->guard, 1) : lw_range_any(1);
    if (!truth.span)
        run->guard = leak_number(truth.low);
    lw_access_kind kind = uop->operation.immediate;
    if (leak_is_zero(run->guard))
        return true;
    if (kind != LW_ACCESS_HIDDEN)
        leak_observe_access(run->prover, run->state, run->guard, run->address, uop->size);
    return kind == LW_ACCESS_PREFETCH || !leak_is_number(run->guard) ||
           !leak_is_number(run->address) || run->address.constant >= LW_ADDRESS_LOW;
}

static leak_value load(const execution *run, const lw_uop *uop)
{
    unsigned width = uop->operation.width;
    if (leak_is_zero(run->guard))
        return leak_number(0);
    leak_value value =
        leak_load(run->prover, run->state, plus(run->address, uop->value, 64), width / 8);
    return leak_choose(run->prover, run->guard, value, leak_number(0), width);
}

static bool store(const execution *run, const lw_uop *uop)
{
    if (leak_store(run->prover, run->state, run->guard, plus(run->address, uop->value, 64),
                   uop->operation.width / 8U, get(run, uop->a)))
        return true;
    leak_note_gap(run->prover, run->state,
                  (lw_gap){.end = LW_END_OUT_OF_BOUNDS,
                           .reason = "a write through a pointer that could not be followed",
                           .hint = "fix the counts and choices that lead to it with --assume"});
    return false;
}

static void open_frame(leak_prover *prover, leak_value top, const lw_frame *frame)
{
    if (top.part != prover->search->program->stack_pointer || top.blur)
        return;
    while (prover->frames.count && LW_LAST(prover->frames).top <= (int64_t)top.constant)
        prover->frames.count--;
    LW_PUSH(prover->frames, {(int64_t)top.constant, frame});
}

static void probe(const execution *run, const lw_uop *uop)
{
    if (uop->operation.immediate == LW_PROBE_PUBLIC)
        leak_publish_memory(run->prover, run->state, get(run, uop->a), get(run, uop->b));
    else
        leak_observe(run->prover, run->state, LW_LEAK_DIVISION, get(run, uop->a),
                     uop->operation.operand_width);
}

/* Only what comes from outside is public. Other unknowns stand for what the lifter does not work
 * out, such as an estimate of a reciprocal, and that may come from a secret. */
static leak_value fresh_value(leak_prover *prover, const lw_uop *uop)
{
    static const char *const outside[] = {"cpuid",  "xgetbv", "rdtsc",   "rdtscp", "rdpid",
                                          "rdrand", "rdseed", "syscall", "pushfq"};
    bool is_secret = true;
    for (size_t i = 0; i < LW_COUNT(outside); i++)
        is_secret &= strcmp(uop->text, outside[i]) != 0;
    unsigned width = uop->operation.width;
    return leak_value_of(leak_term_of(prover, leak_anything(width, is_secret), width));
}

static inline leak_value compute(const execution *run, const lw_uop *uop)
{
    leak_value a = get(run, uop->a), b = get(run, uop->b), c = get(run, uop->c);
    if (leak_is_number(a) && leak_is_number(b) && leak_is_number(c))
        return leak_number(lw_op_compute(uop->operation, a.constant, b.constant, c.constant));
    return leak_compute(run->prover, uop->operation, a, b, c);
}

/* Runs any operation but a terminator. False if the path ends. */
static inline bool execute(execution *run, const lw_uop *uop)
{
    leak_prover *prover = run->prover;
    leak_value result;
    switch (uop->operation.op) {
    case LW_UOP_INSTRUCTION:
        prover->instruction = uop->location;
        prover->steps++;
        return true;
    case LW_UOP_ACCESS:
        return begin_access(run, uop);
    case LW_UOP_STORE:
        return store(run, uop);
    case LW_UOP_STOP_IF:
        return leak_stop_if(prover, run->state, uop, get(run, uop->a));
    case LW_UOP_STUB:
        return leak_call_stub(prover, run->state, uop->value);
    case LW_UOP_FRAME:
        open_frame(prover, get(run, uop->a), uop->frame);
        return true;
    case LW_UOP_PROBE:
        probe(run, uop);
        return true;
    case LW_UOP_REQUIRE: /* a run that breaks it only ends early, at an address that was observed */
    case LW_UOP_EFFECT:
        return true;
    case LW_UOP_MOVE:
        result = get(run, uop->a);
        break;
    case LW_UOP_ADD_CONST:
        result = plus(get(run, uop->a), uop->value, uop->operation.width);
        break;
    case LW_UOP_REGION:
        result = leak_value_of(prover->regions[uop->value]);
        break;
    case LW_UOP_LOAD:
        result = load(run, uop);
        break;
    case LW_UOP_FRESH:
        result = fresh_value(prover, uop);
        break;
    case LW_OP_LOOKUP:
        result = leak_look_up(prover, uop->table, get(run, uop->a), uop->operation.width);
        break;
    default:
        result = compute(run, uop);
    }
    *place_of(run, uop->result) = result;
    return true;
}

static lw_gap spent_budget(leak_prover *prover)
{
    const lw_explore_options *options = prover->search->options;
    if (prover->steps > options->budgets.steps)
        return (lw_gap){.end = LW_END_STEP_BUDGET};
    if (prover->work > prover->most_work)
        return (lw_gap){.end = LW_END_PATH_BUDGET,
                        .reason = "too many paths follow the branches on the secret",
                        .hint = "mend those, or declare them --public"};
    if (options->interrupted && *options->interrupted)
        return (lw_gap){.end = LW_END_INTERRUPTED, .reason = "interrupted", .hint = "run it again"};
    if (lw_now() > prover->search->deadline)
        return (lw_gap){.end = LW_END_TIME_BUDGET};
    size_t bytes = lw_terms_count(prover->terms) * TERM_BYTES + leak_memory_used(prover) +
                   prover->schedule.pending.count * sizeof(leak_state) + prover->arena.size;
    return (lw_gap){.end = bytes > options->budgets.memory ? LW_END_MEMORY_BUDGET : LW_END_RETURN};
}

static bool may_go_on(leak_prover *prover, const leak_state *state)
{
    leak_schedule *schedule = &prover->schedule;
    if (prover->work >= prover->next_check ||
        prover->steps > prover->search->options->budgets.steps) {
        prover->next_check = prover->work + WORK_BETWEEN_CHECKS;
        lw_gap gap = spent_budget(prover);
        prover->is_exhausted = gap.end != LW_END_RETURN;
        if (prover->is_exhausted)
            leak_note_gap(prover, state, gap);
    }
    schedule->is_stopped =
        prover->is_exhausted || prover->is_outdated || prover->search->has_failed;
    if (state->runner.code->ending != LEAK_CALLS || schedule->depth < LEAK_MOST_DEPTH)
        return !schedule->is_stopped;
    leak_note_gap(prover, state,
                  (lw_gap){.end = LW_END_STACK_BUDGET,
                           .reason = "calls are nested 64 deep",
                           .hint = "bound the recursion with --assume"});
    return false;
}

static void step(leak_schedule *schedule, leak_runner *runner)
{
    leak_prover *prover = (leak_prover *)schedule;
    const lw_block *block = runner->code->block;
    execution run = {
        .prover = prover, .state = (leak_state *)runner, .constants = block->constants};
    LW_RESERVE(prover->temporaries, block->temporary_count);
    prover->work += block->uop_count;
    bool goes_on = may_go_on(prover, run.state) && leak_focus(prover, run.state->guard);
    const lw_uop *uop = block->uops;
    while (goes_on && uop->operation.op < LW_UOP_JUMP)
        goes_on = execute(&run, uop++);

    if (!goes_on)
        leak_state_free(prover, run.state);
    else if (uop->operation.op == LW_UOP_JUMP)
        leak_go(schedule, runner, uop->location);
    else if (uop->operation.op == LW_UOP_BRANCH)
        leak_branch(prover, run.state, get(&run, uop->a), uop->location, uop[1].location);
    else
        leak_jump_to(prover, run.state, get(&run, uop->a));
}

static void publish_result(leak_schedule *schedule, leak_runner *runner, unsigned size)
{
    leak_prover *prover = (leak_prover *)schedule;
    leak_state *state = (leak_state *)runner;
    leak_value *slot = &state->slots[LW_X86_RAX];
    unsigned width = 8 * size;
    leak_focus(prover, state->guard);
    leak_value result =
        leak_publish(prover, state, leak_extract(prover, *slot, 64, 0, width), width);
    if (width < 64) {
        leak_value rest = leak_extract(prover, *slot, 64, width, 64 - width);
        result = leak_compute(prover, (lw_operation){LW_OP_CONCAT, 64, 64 - width, 0}, rest, result,
                              rest);
    }
    *slot = result;
}

static void drop(leak_schedule *schedule, leak_runner *runner)
{
    leak_state_free((leak_prover *)schedule, (leak_state *)runner);
}

static void start_pass(leak_prover *prover)
{
    LW_EACH (site, prover->search->sites) {
        (*site)->suspected = (*site)->questions = 0;
        (*site)->doubt = NULL;
    }
    prover->gaps.count = prover->provisos.count = 0;
    lw_map_clear(&prover->confined);
    prover->most_work = UINT64_MAX;
    prover->most_terms = lw_terms_count(prover->terms) + NEW_TERMS;
    if (prover->is_outdated)
        leak_forget_codes(&prover->search->codes);
    prover->is_exhausted = prover->has_widened = prover->is_outdated = false;
}

/* For the stack pointers that have these low bits. */
static void prove_case(leak_prover *prover, uint64_t low_bits)
{
    static const leak_methods methods = {step, leak_join,    publish_result,
                                         drop, leak_at_head, leak_leave_loop};
    const lw_program *program = prover->search->program;
    prover->schedule = (leak_schedule){.methods = &methods, .codes = &prover->search->codes};
    prover->steps = prover->frames.count = prover->stub_calls.count = 0;
    prover->instruction = program->entry;

    leak_state *state = leak_enter(prover);
    lw_term *bits =
        lw_binary_const(prover->terms, LW_OP_AND, program->stack_pointer, prover->stack_mask);
    if (!lw_is_const(bits))
        state->guard = leak_guard_with(prover, state->guard,
                                       lw_binary_const(prover->terms, LW_OP_EQ, bits, low_bits));
    leak_go(&prover->schedule, &state->runner, program->entry);
    leak_schedule_run(&prover->schedule);
    prover->search->result->instructions += prover->steps;
}

void leak_prove(leak_prover *prover, leak_effort effort)
{
    prover->effort = effort;
    prover->stack_mask |= STACK_ALIGNMENT - 1;
    uint64_t lowest = prover->search->program->stack_pointer->range.ones % STACK_ALIGNMENT;
    do {
        start_pass(prover);
        for (uint64_t bits = lowest; bits <= prover->stack_mask; bits += STACK_ALIGNMENT) {
            prove_case(prover, bits);
            if (prover->schedule.is_stopped || prover->is_outdated)
                break;
        }
    } while (prover->is_outdated);
}
