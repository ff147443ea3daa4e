/* Follows start-up. A call is followed in its context, and gives a few outcomes.
 *
 * Within a call, the path that is earliest in the order of the blocks runs first, so the arms of an
 * unknown branch meet again. There they are joined, unless they differ in a known number. Above
 * all one that looks like a status keeps them apart: a path that has failed must not blur one that
 * has not. A loop is followed trip by trip while its exits are decided, and is otherwise taken to a
 * fixed point. */
#include "prune/job.h"

enum {
    MOST_APART = 16,       /* paths at one block, */
    MOST_ALIKE = 4,        /* or if they agree in every status */
    MOST_DOUBT = 256,      /* a trip that some path left adds 1, and... */
    UNDECIDED_DOUBT = 129, /* ...one with no decided exit adds this */
    DEEPEST_RECURSION = 16,
    DEEPEST_STACK = 256,
    ROLLED_STEPS = 4000000, /* for a fixed point */
};

typedef struct path {
    pr_state *state;
    pr_value *registers;
    pr_block *block;
    enum {
        ARRIVING,
        GOING_BACK,
        REPEATING,
    } stage;
} path;

typedef LW_VECTOR(path) path_list;

typedef struct loop {
    uint64_t trips, forks; /* the job's, when this trip began */
    uint64_t last_step;    /* once it is rolled */
    unsigned doubt;
    bool was_decided, was_left;
    path_list seen; /* the fixed point so far */
} loop;

typedef struct outcome {
    pr_state *state;
    pr_value result;
    uint64_t key;
} outcome;

typedef LW_VECTOR(outcome) outcome_list;

typedef struct frame {
    pr_job *job;
    pr_function *function;
    const struct frame *caller; /* NULL for the outermost, which has a `site` */
    pr_site site;
    pr_machine machine; /* of the path that is being run */
    uint64_t context, last_step;
    bool is_in_allocator;
    path_list pending;
    loop *loops;
    pr_indices locals;
    outcome_list outcomes;
} frame;

static path copy_path(const frame *running, path original)
{
    size_t size = running->function->register_count * sizeof(pr_value);
    original.state = pr_copy_state(original.state);
    original.registers = memcpy(lw_reallocate(NULL, size, 1), original.registers, size);
    return original;
}

static void free_path(path ended)
{
    pr_state_free(ended.state);
    free(ended.registers);
}

static uint64_t status_of(pr_value value, unsigned width)
{
    const int64_t lowest = -16;
    int64_t number = lw_signed(value.ones, width);
    return width && pr_is_known(value, width) && number >= lowest && number <= 1 ? 2 - number : 0;
}

/* How many live registers differ in their status, and below that, in another known number. */
static uint64_t distance_between(const frame *running, const path *a, const path *b)
{
    uint64_t distance = 0;
    LW_EACH (live, a->block->live) {
        unsigned width = running->function->widths.items[*live];
        pr_value left = a->registers[*live], right = b->registers[*live];
        if (status_of(left, width) != status_of(right, width))
            distance += UINT32_MAX;
        else
            distance +=
                left.ones != right.ones && pr_is_known(left, width) && pr_is_known(right, width);
    }
    return distance;
}

static bool join_paths(const frame *running, path *into, path other)
{
    bool has_changed = pr_join_states(running->job, into->state, other.state);
    LW_EACH (live, into->block->live)
        has_changed |= pr_add(&running->job->sets, &into->registers[*live], other.registers[*live]);
    free_path(other);
    return has_changed;
}

static path *find_partner(const frame *running, const path_list *paths, const path *single)
{
    path *nearest = NULL;
    uint64_t least = UINT64_MAX;
    unsigned count = 0;
    LW_EACH (other, *paths) {
        if (other->block != single->block || other->stage != single->stage)
            continue;
        uint64_t distance = distance_between(running, other, single);
        nearest = distance < least ? other : nearest;
        least = LW_MIN(least, distance);
        count++;
    }
    return !least || count >= (least < UINT32_MAX ? MOST_ALIKE : MOST_APART) ? nearest : NULL;
}

static void enqueue(frame *running, path arrived)
{
    path *partner = find_partner(running, &running->pending, &arrived);
    if (partner)
        join_paths(running, partner, arrived);
    else
        LW_PUSH(running->pending, arrived);
}

static void take_edge(frame *running, path going, const pr_edge *edge)
{
    pr_block *to = edge->to;
    pr_machine machine = {.function = running->function, .registers = going.registers};
    pr_value moved[to->phi_count + 1];
    for (unsigned i = 0; i < to->phi_count; i++)
        moved[i] = pr_value_at(&machine, edge->sources[i]);
    memcpy(going.registers + to->first_phi, moved, to->phi_count * sizeof *moved);
    going.stage = to->order <= going.block->order ? GOING_BACK : ARRIVING;
    going.block = to;
    enqueue(running, going);
}

/* As `*text && room` is, for a known text: the optimiser makes one branch of the two. */
static bool is_partly_decided(const pr_machine *machine)
{
    const pr_op *branch = machine->op, *op = branch;
    while (branch->code == PR_BRANCH && op > branch->block->ops && op->result != *branch->operands)
        op--;
    for (unsigned i = 0;
         (op->code == PR_AND || op->code == PR_OR || op->code == PR_SELECT) && i < op->count; i++)
        if (op->operands[i] < machine->function->register_count &&
            pr_is_known(pr_value_at(machine, op->operands[i]), 1))
            return true;
    return false;
}

static void note_exits(frame *running, const pr_block *block, const pr_edge *edge, bool is_taken)
{
    for (const pr_block *header = block->loop; header && !pr_is_in_loop(edge->to, header);
         header = header->outer) {
        loop *left = &running->loops[header->number];
        left->was_left |= is_taken;
        left->was_decided |= !is_taken || is_partly_decided(&running->machine);
    }
}

static void branch(frame *running, path going)
{
    const pr_block *block = going.block;
    const pr_edge *taken[block->edge_count + 1];
    unsigned count = 0;
    for (unsigned i = 0; i < block->edge_count; i++) {
        bool is_taken = pr_may_take(&running->machine, i);
        note_exits(running, block, &block->edges[i], is_taken);
        for (unsigned j = 0; is_taken && j < count; j++)
            is_taken = taken[j]->to != block->edges[i].to;
        if (is_taken)
            taken[count++] = &block->edges[i];
    }
    running->job->forks += count > 1;
    for (unsigned i = 0; i < count; i++)
        take_edge(running, i + 1 < count ? copy_path(running, going) : going, taken[i]);
    if (!count)
        free_path(going);
}

static void add_outcome(pr_job *job, outcome_list *outcomes, outcome ending)
{
    LW_EACH (other, *outcomes)
        if (other->key == ending.key) {
            pr_join_states(job, other->state, ending.state);
            pr_add(&job->sets, &other->result, ending.result);
            pr_state_free(ending.state);
            return;
        }
    LW_PUSH(*outcomes, ending);
}

static void finish(frame *running, path ended)
{
    const pr_machine *machine = &running->machine;
    outcome ending = {ended.state, .key = 0};
    if (machine->op->count) {
        ending.result = pr_operand(machine, 0);
        ending.key = status_of(ending.result, pr_operand_width(machine, 0));
    }
    free(ended.registers);
    LW_EACH (local, running->locals)
        pr_drop_contents(ending.state, *local);
    add_outcome(running->job, &running->outcomes, ending);
}

static pr_instance *summarise_frame(const frame *running, pr_publication *publication)
{
    pr_instance *instance = pr_instance_of(running->job, running->function, PR_HANDED_OVER, false);
    for (uint32_t i = 0; i < running->function->register_count; i++)
        pr_set_register(instance, i, pr_aged(publication, running->machine.registers[i]));
    pr_link link = {running->site, instance};
    if (running->caller)
        link.site =
            (pr_site){summarise_frame(running->caller, publication), running->caller->machine.op};
    if (pr_is_news(running->job, link.site.op, (uintptr_t)instance ^ (uintptr_t)link.site.instance))
        LW_PUSH(running->job->links, link);
    return instance;
}

/* The summary does the current operation again, which is harmless if we have done a part of it. */
static void hand_over(frame *running, path stopped)
{
    if (pr_is_exhausted(running->job)) {
        free_path(stopped);
        return;
    }
    pr_publication publication = {.job = running->job, .state = stopped.state, .generation = 1};
    pr_reach(summarise_frame(running, &publication), running->machine.op);
    pr_publish(&publication);
    pr_note_end(running->job, running->machine.op->origin, running->machine.obstacle);
    free_path(stopped);
}

static void note_local(frame *running, pr_value pointer, LLVMValueRef origin)
{
    PR_EACH_TARGET (target, pointer.set) {
        const pr_object *object = pr_object_at(running->job, target->object);
        if (object->kind == PR_LOCAL && object->origin == origin && object->is_fresh)
            LW_PUSH(running->locals, target->object);
    }
}

/* By which every fixed point that is under way must have been found. */
static uint64_t last_step_at(const frame *running, const pr_block *block)
{
    uint64_t last_step = running->last_step;
    for (const pr_block *header = block->loop; header; header = header->outer)
        if (running->loops[header->number].last_step)
            last_step = LW_MIN(last_step, running->loops[header->number].last_step);
    return last_step;
}

static void run_frame(frame *running, pr_state *state, const pr_value *parameters);

static const char *obstacle_to_calling(const frame *running, const pr_function *callee)
{
    if (LLVMIsAInvokeInst(running->machine.op->origin))
        return "an exception may be caught here";
    if (callee && callee->is_opaque)
        return "the call is opaque";
    if (callee &&
        (callee->active >= DEEPEST_RECURSION || running->job->stack.count >= DEEPEST_STACK))
        return "the calls go too deep";
    return NULL;
}

static void call_defined(frame *running, pr_function *callee, outcome_list *outcomes)
{
    pr_machine *machine = &running->machine;
    pr_decode(running->job, callee);
    pr_value parameters[callee->parameter_count + 1];
    pr_pass_arguments(machine, callee, parameters);
    frame inner = {running->job, callee, running,
                   .last_step = last_step_at(running, machine->op->block)};
    /* An allocator's own blocks need not be told apart. */
    inner.is_in_allocator = running->is_in_allocator || callee->allocator;
    inner.context = lw_hash_mix(callee->allocator ? 0 : machine->context,
                                callee->allocator ? 0 : (uintptr_t)machine->op);
    for (unsigned i = 0; i <= callee->parameter_count; i++)
        if (i + 1 >= machine->op->count || i == callee->parameter_count ||
            parameters[i].set != pr_operand(machine, i).set)
            note_local(&inner, parameters[i], machine->op->origin);
    run_frame(&inner, machine->state, parameters);
    LW_EACH (ending, inner.outcomes) {
        machine->state = ending->state;
        ending->result = pr_result_of_call(machine, callee, ending->result);
        add_outcome(running->job, outcomes, *ending);
    }
    free(inner.outcomes.items);
}

static void call_outside(pr_machine *machine, const pr_function *callee, outcome_list *outcomes)
{
    machine->failure = (pr_value){0};
    pr_value result = pr_call_outside(machine, callee);
    if (machine->obstacle)
        return;
    if (!pr_is_nothing(machine->failure))
        LW_PUSH(*outcomes, {pr_copy_state(machine->state), machine->failure, 0});
    LW_PUSH(*outcomes, {machine->state, result, 0});
}

/* Uses up the machine's state. */
static void call_one(frame *running, pr_function *callee, outcome_list *outcomes)
{
    pr_machine *machine = &running->machine;
    machine->obstacle = obstacle_to_calling(running, callee);
    if (!machine->obstacle && callee && lw_is_defined(callee->origin))
        call_defined(running, callee, outcomes);
    else if (!machine->obstacle)
        call_outside(machine, callee, outcomes);
    if (machine->obstacle)
        hand_over(running, (path){.state = machine->state});
}

typedef struct calling {
    frame *caller;
    const pr_state *state;
    outcome_list outcomes;
} calling;

static void call_on_copy(void *context, pr_function *callee)
{
    calling *call = context;
    pr_machine *machine = &call->caller->machine;
    machine->state = pr_copy_state(call->state);
    call_one(call->caller, callee, &call->outcomes);
    machine->state = (pr_state *)call->state;
}

/* A call with only one callee needs no copy of the state, whose objects it would copy in turn. */
static outcome_list call(frame *running, pr_state *state)
{
    const pr_machine *machine = &running->machine;
    calling call = {running, .state = state};
    const pr_target *only = pr_only_target(pr_operand(machine, machine->op->count - 1));
    const pr_object *object = only ? pr_object_at(running->job, only->object) : NULL;
    if (object && object->kind == PR_FUNCTION) {
        call_one(running, pr_function_of(running->job, object->origin), &call.outcomes);
    } else {
        pr_each_callee(&running->machine, call_on_copy, &call);
        pr_state_free(state);
    }
    running->job->forks += call.outcomes.count > 1;
    return call.outcomes;
}

static void set_result(path going, const pr_op *op, pr_value result)
{
    if (op->result != PR_NO_REGISTER)
        going.registers[op->result] = result;
}

static void run_from(frame *running, path going, const pr_op *op);

/* Runs each outcome but the last, with which the path goes on. False if there is none. */
static bool run_call(frame *running, path *going, const pr_op *op)
{
    outcome_list outcomes = call(running, going->state);
    LW_EACH (ending, outcomes) {
        going->state = ending->state;
        set_result(*going, op, ending->result);
        if (ending == &LW_LAST(outcomes))
            break;
        path other = copy_path(running, *going);
        pr_state_free(going->state);
        run_from(running, other, op + 1);
    }
    free(outcomes.items);
    if (!outcomes.count)
        free(going->registers);
    return outcomes.count;
}

static uint64_t context_at(const frame *running, const pr_block *block)
{
    uint64_t context = running->context;
    for (const pr_block *header = block->loop; header && !running->is_in_allocator;
         header = header->outer)
        context = context * 0x9e3779b97f4a7c15 + running->loops[header->number].trips + 1;
    return context;
}

static const char *exhausted(const frame *running, const pr_block *block)
{
    const pr_job *job = running->job;
    return job->steps > job->last_step || pr_is_exhausted(job) ? "the budget for steps ran out"
           : job->steps > last_step_at(running, block) ? "a loop does much that is not known"
                                                       : NULL;
}

static void run_from(frame *running, path going, const pr_op *op)
{
    pr_machine *machine = &running->machine;
    const uint64_t context = context_at(running, going.block);
    for (const char *obstacle = exhausted(running, going.block);; op++, running->job->steps++) {
        *machine = (pr_machine){running->job,
                                going.state,
                                running->function,
                                going.registers,
                                op,
                                context,
                                .is_in_allocator = running->is_in_allocator,
                                .obstacle = obstacle};
        pr_value result;
        if (obstacle || op->code >= PR_ANY_WAY)
            break;
        if (op->code == PR_CALL) {
            if (!run_call(running, &going, op))
                return;
            continue;
        }
        if (!pr_execute(machine, &result)) {
            free_path(going);
            return;
        }
        if (machine->obstacle)
            break;
        set_result(going, op, result);
        if (op->code == PR_ALLOCATE)
            note_local(running, result, op->origin);
    }
    if (machine->obstacle)
        hand_over(running, going);
    else
        (op->code == PR_RETURN ? finish : branch)(running, going);
}

static void start_loop(const frame *running, loop *started)
{
    LW_EACH (seen, started->seen)
        free_path(*seen);
    free(started->seen.items);
    *started = (loop){.forks = running->job->forks};
}

static void end_trip(const frame *running, loop *repeated)
{
    const pr_job *job = running->job;
    if (job->forks != repeated->forks)
        repeated->doubt += repeated->was_decided ? repeated->was_left : UNDECIDED_DOUBT;
    if (repeated->doubt > MOST_DOUBT && !repeated->last_step)
        repeated->last_step = job->steps + ROLLED_STEPS;
    repeated->trips += !repeated->last_step;
    repeated->was_decided = repeated->was_left = false;
    repeated->forks = job->forks;
}

/* False if the fixed point covers the path already. */
static bool roll(const frame *running, loop *rolled, path *going)
{
    path *partner = find_partner(running, &rolled->seen, going);
    if (!partner)
        LW_PUSH(rolled->seen, *going);
    else if (!join_paths(running, partner, *going))
        return false;
    *going = copy_path(running, partner ? *partner : *going);
    return true;
}

/* A path that goes back waits for all the others in its loop. Inner loops come first. */
static uint64_t rank_of(const path *waiting)
{
    const pr_block *block = waiting->block;
    return waiting->stage == GOING_BACK ? (uint64_t)block->last << 32 | (UINT32_MAX - block->order)
                                        : (uint64_t)block->order << 32;
}

static void run_next(frame *running)
{
    path *first = running->pending.items;
    LW_EACH (waiting, running->pending)
        first = rank_of(waiting) < rank_of(first) ? waiting : first;
    pr_block *block = first->block;
    bool is_header = block->loop == block;
    loop *headed = &running->loops[block->number];
    if (is_header && first->stage == GOING_BACK) {
        end_trip(running, headed);
        LW_EACH (waiting, running->pending)
            if (waiting->block == block)
                waiting->stage = REPEATING;
    }
    path going = *first;
    *first = LW_POP(running->pending);
    if (is_header && going.stage == ARRIVING)
        start_loop(running, headed);
    else if (is_header && headed->last_step && !roll(running, headed, &going))
        return;
    block->is_reached = true;
    run_from(running, going, block->ops);
}

static void run_frame(frame *running, pr_state *state, const pr_value *parameters)
{
    pr_function *function = running->function;
    path entering = {state, LW_NEW(pr_value, function->register_count), .block = function->blocks};
    memcpy(entering.registers, parameters, (function->parameter_count + 1) * sizeof *parameters);
    running->loops = LW_NEW(loop, function->loop_count + 1);
    function->active++;
    LW_PUSH(running->job->stack, function);
    LW_PUSH(running->pending, entering);
    while (running->pending.count)
        run_next(running);
    running->job->stack.count--;
    function->active--;
    for (unsigned i = 0; i < function->loop_count; i++)
        start_loop(running, &running->loops[i]);
    free(running->loops);
    free(running->pending.items);
    free(running->locals.items);
}

void pr_follow(pr_job *job, pr_state *state, pr_function *function, const pr_value *parameters,
               pr_site site)
{
    frame outermost = {job, function, .site = site, .last_step = UINT64_MAX};
    outermost.context = (uintptr_t)site.op;
    job->is_rerun = site.instance;
    run_frame(&outermost, state, parameters);
    LW_EACH (ending, outermost.outcomes) {
        if (!job->is_first_run) {
            pr_publication publication = {job, ending->state, .generation = 1 + ending->key};
            pr_value result = pr_aged(&publication, ending->result);
            pr_publish(&publication);
            pr_return_to(job, site, function, result);
        }
        pr_state_free(ending->state);
    }
    free(outermost.outcomes.items);
}
