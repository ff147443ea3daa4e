/* The summary: every operation that is reached is run until it adds nothing to its register or to
 * memory. Only branches that can be taken are, and only functions that a pointer can lead to are
 * called. Each change has a time, so an operation runs again only if what it reads has changed. */
#include "prune/job.h"

enum {
    LARGEST_HELPER = 250, /* operations */
    DEEPEST_CONTEXT = 2,
};

pr_instance *pr_instance_of(pr_job *job, pr_function *function, uint64_t context,
                            bool is_concurrent)
{
    context = lw_hash_mix(lw_hash_mix(context, (uintptr_t)function), is_concurrent);
    pr_instance *instance = lw_map_get_pointer(&job->instance_of, context);
    if (instance)
        return instance;
    pr_decode(job, function);
    instance = LW_ARENA_NEW(&job->arena, pr_instance, 1);
    instance->machine = (pr_machine){job,
                                     NULL,
                                     function,
                                     LW_ARENA_NEW(&job->arena, pr_value, function->register_count),
                                     .context = context,
                                     .is_concurrent = is_concurrent};
    instance->changed = LW_ARENA_NEW(&job->arena, uint64_t, function->register_count);
    instance->done = LW_ARENA_NEW(&job->arena, uint64_t, function->op_count);
    lw_map_put_pointer(&job->instance_of, context, instance);
    LW_PUSH(job->instances, instance);
    return instance;
}

void pr_set_register(pr_instance *instance, uint32_t index, pr_value value)
{
    pr_job *job = instance->machine.job;
    if (index != PR_NO_REGISTER && pr_add(&job->sets, &instance->machine.registers[index], value)) {
        instance->changed[index] = ++job->now;
        instance->has_news = true;
    }
}

void pr_reach(pr_instance *instance, const pr_op *op)
{
    uint64_t *done = &instance->done[op - instance->machine.function->ops];
    if (*done)
        return;
    *done = 1;
    op->block->is_reached = instance->has_news = true;
    instance->machine.job->now++;
}

void pr_return_to(pr_job *job, pr_site site, const pr_function *callee, pr_value result)
{
    if (!site.instance) {
        pr_escape(&(pr_machine){.job = job}, result);
        return;
    }
    pr_machine machine = site.instance->machine;
    machine.op = site.op;
    if (site.op->result != PR_NO_REGISTER)
        pr_set_register(site.instance, site.op->result,
                        pr_result_of_call(&machine, callee, result));
    pr_reach(site.instance, site.op + 1);
}

void pr_call_back(pr_job *job, pr_function *function, pr_value argument, bool is_concurrent)
{
    pr_instance *instance = pr_instance_of(job, function, PR_ANY_CALL, is_concurrent);
    for (uint32_t i = 0; i <= function->parameter_count; i++) {
        unsigned width = function->widths.items[i];
        pr_set_register(instance, i, width && width < 64 ? pr_any_number(width) : argument);
    }
    pr_reach(instance, function->ops);
    if (pr_is_news(job, instance, 0))
        LW_PUSH(job->links, {.callee = instance});
}

/* A small function serves callers that have nothing to do with each other, so each call has its
 * own. One that gives a pointer is likely to allocate it, which is worth a longer context. */
static pr_instance *instance_for_call(const pr_instance *caller, const pr_machine *machine,
                                      pr_function *callee)
{
    pr_decode(machine->job, callee);
    bool is_in_allocator = callee->allocator || machine->is_in_allocator;
    uint64_t context = is_in_allocator ? PR_IN_ALLOCATOR : PR_ANY_CALL;
    unsigned depth = 0;
    if (!is_in_allocator && LLVMGetCalledValue(machine->op->origin) == callee->origin &&
        !callee->is_variadic && callee->op_count <= LARGEST_HELPER) {
        depth = machine->op->is_pointer && caller->depth < DEEPEST_CONTEXT ? caller->depth + 1 : 1;
        context = lw_hash_mix(depth > 1 ? machine->context : 0, (uintptr_t)machine->op);
    }
    /* A number that comes with a function from its table is often an offset. */
    const pr_dispatch *dispatch = is_in_allocator ? NULL : machine->op->dispatch;
    for (unsigned i = 0; dispatch && i < dispatch->count; i++) {
        pr_value value = machine->registers[dispatch->ops[i]->result];
        if (pr_is_known(value, 64) && callee->op_count <= LARGEST_HELPER)
            context = lw_hash_mix(context, value.ones);
    }
    pr_instance *instance = pr_instance_of(machine->job, callee, context, machine->is_concurrent);
    instance->machine.is_in_allocator = is_in_allocator;
    instance->depth = depth;
    return instance;
}

static bool has_changed_operand(const pr_instance *instance, const pr_op *op, uint64_t since)
{
    const pr_function *function = instance->machine.function;
    for (unsigned i = 0; i < op->count; i++)
        if (op->operands[i] < function->register_count &&
            instance->changed[op->operands[i]] > since)
            return true;
    if (op->source && has_changed_operand(instance, op->source, since))
        return true;
    return since == 1 || instance->machine.job->last_upheaval > since;
}

static void call_defined(pr_instance *caller, pr_machine *machine, pr_function *callee,
                         bool is_stale, uint64_t since)
{
    pr_job *job = machine->job;
    pr_site site = {caller, machine->op};
    if (callee->is_setup && !callee->is_opaque && !machine->is_concurrent) {
        if (pr_is_news(job, site.op, (uintptr_t)caller ^ (uintptr_t)callee))
            LW_PUSH(job->reruns, {site, callee});
        return;
    }
    pr_instance *instance = instance_for_call(caller, machine, callee);
    if (is_stale) {
        pr_value parameters[callee->parameter_count + 1];
        pr_pass_arguments(machine, callee, parameters);
        for (uint32_t i = 0; i <= callee->parameter_count; i++)
            pr_set_register(instance, i, parameters[i]);
        pr_reach(instance, callee->ops);
    }
    if (!instance->returned || (!is_stale && instance->returned <= since))
        return;
    /* A helper's instance is for this call alone, if not always for this instance of the caller. */
    if (instance->depth)
        pr_pass_up(machine, instance->machine.context, instance->depth > 1, instance->result);
    pr_return_to(job, site, callee, pr_own_part(machine, callee, instance->result));
}

static bool has_changed_target(const pr_instance *instance, uint64_t since)
{
    const pr_machine *machine = &instance->machine;
    for (unsigned i = 0; machine->job->last_news > since && i < machine->op->count; i++)
        PR_EACH_TARGET (target, pr_operand(machine, i).set)
            if (pr_object_at(machine->job, target->object)->changed > since ||
                (machine->op->size >= PR_LEAST_ADDRESS &&
                 pr_object_at(machine->job, target->object)->copied.set))
                return true;
    return false;
}

typedef struct calling {
    pr_instance *caller;
    pr_machine machine; /* a copy, whose registers may be narrowed */
    uint64_t since;
    bool is_stale;
} calling;

static void call_one(void *context, pr_function *callee)
{
    calling *call = context;
    pr_machine *machine = &call->machine;
    if (callee && lw_is_defined(callee->origin)) {
        call_defined(call->caller, machine, callee, call->is_stale, call->since);
    } else if (call->is_stale || has_changed_target(call->caller, call->since) ||
               (pr_reads_far(callee) && machine->job->last_news > call->since)) {
        pr_set_register(call->caller, machine->op->result, pr_call_outside(machine, callee));
        pr_reach(call->caller, machine->op + 1);
    }
}

static void call(pr_instance *caller, uint64_t since)
{
    const pr_op *op = caller->machine.op;
    const pr_dispatch *dispatch = op->dispatch;
    calling call = {caller, caller->machine, since, has_changed_operand(caller, op, since)};
    call.is_stale |= op->copies && has_changed_target(caller, since);
    call.is_stale |= dispatch && (caller->changed[dispatch->base] > since ||
                                  caller->machine.job->last_news > since);
    if (op[1].origin == op->origin) /* an exception may take any of its edges */
        pr_reach(caller, op + 1);
    pr_each_callee(&call.machine, call_one, &call);
}

static void branch(pr_instance *instance)
{
    const pr_block *block = instance->machine.op->block;
    for (unsigned i = 0; i < block->edge_count; i++) {
        const pr_edge *edge = &block->edges[i];
        if (!pr_may_take(&instance->machine, i))
            continue;
        for (unsigned j = 0; j < edge->to->phi_count; j++)
            pr_set_register(instance, edge->to->first_phi + j,
                            pr_value_used(&instance->machine, edge->sources[j], edge->usages[j]));
        pr_reach(instance, edge->to->ops);
    }
}

static void finish(pr_instance *instance)
{
    pr_machine *machine = &instance->machine;
    pr_value result = machine->op->count ? pr_operand(machine, 0) : (pr_value){0};
    if (pr_add(&machine->job->sets, &instance->result, result) || !instance->returned)
        instance->returned = ++machine->job->now;
}

static void run_op(pr_instance *instance, const pr_op *op, uint64_t since)
{
    pr_value result;
    instance->machine.op = op;
    if (op->code == PR_CALL) {
        call(instance, since);
    } else if (op->code >= PR_ANY_WAY) {
        (op->code == PR_RETURN ? finish : branch)(instance);
    } else if ((has_changed_operand(instance, op, since) ||
                ((op->code == PR_LOAD || op->code == PR_UPDATE) &&
                 has_changed_target(instance, since))) &&
               pr_execute(&instance->machine, &result)) {
        pr_set_register(instance, op->result, result);
        pr_reach(instance, op + 1);
    }
}

static void run_instance(pr_instance *instance)
{
    pr_job *job = instance->machine.job;
    const pr_function *function = instance->machine.function;
    do {
        instance->has_news = false;
        for (unsigned i = 0; i < function->op_count; i++) {
            uint64_t since = instance->done[i];
            if (!since || pr_is_exhausted(job))
                continue;
            instance->done[i] = job->now;
            run_op(instance, &function->ops[i], since);
        }
    } while (instance->has_news);
}

static void settle(pr_job *job)
{
    for (uint64_t before = 0; before != job->now;) {
        before = job->now;
        for (size_t i = 0; i < job->instances.count; i++)
            run_instance(job->instances.items[i]);
        for (size_t i = 0; i < job->links.count; i++) {
            pr_link link = job->links.items[i];
            if (link.callee->returned)
                pr_return_to(job, link.site, link.callee->machine.function, link.callee->result);
        }
    }
}

/* Until the summary has settled, the ends of a length may seem to be in different objects, only
 * because one has been heard of first. */
static void find_far_distances(pr_job *job)
{
    job->is_settled = true;
    LW_EACH (instance, job->instances) {
        const pr_function *function = (*instance)->machine.function;
        for (unsigned i = 0; i < function->op_count; i++)
            if ((*instance)->done[i] && function->ops[i].code == PR_SUBTRACT)
                run_op(*instance, &function->ops[i], 1);
    }
    job->is_settled = false;
}

/* Following is slow, so it waits until the summary has nothing else to do. */
void pr_summarise(pr_job *job)
{
    for (uint64_t before = 0; before != job->now;) {
        settle(job);
        before = job->now;
        for (size_t i = 0; i < job->reruns.count && !pr_is_exhausted(job); i++)
            pr_rerun_setup(job, job->reruns.items[i]);
        if (before == job->now)
            find_far_distances(job);
    }
}
