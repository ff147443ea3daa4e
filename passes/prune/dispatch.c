/* Calls such as `event->handler(event->data)`. If the pointer has several targets, each handler
 * goes with its own object's data, and not with that of all the others. So the few operations that
 * lead from the pointer to the call are run again for each target. */
#include "prune/job.h"

enum {
    FARTHEST = 24 /* operations before the call */
};

typedef LW_VECTOR(const pr_op *) op_list;

/* The operations that run just before a call and write nothing, the latest first. */
static void find_quiet_ops(const pr_op *call, const pr_block *const *predecessors, op_list *quiet)
{
    for (const pr_op *op = call; quiet->count < FARTHEST;) {
        const pr_block *before = predecessors[op->block->order];
        if (op > op->block->ops) {
            op--;
        } else if (before && before->order < op->block->order) {
            for (op = before->ops; op->code < PR_ANY_WAY;)
                op++;
        } else {
            return;
        }
        if (op->code > PR_LOAD && op->code < PR_ANY_WAY)
            return;
        LW_PUSH(*quiet, op);
    }
}

typedef struct finder {
    const pr_function *function;
    const pr_op **definitions; /* by register */
    op_list quiet, steps;
    uint32_t base;
} finder;

/* An operation that would give the same again at the call. */
static const pr_op *step_to(const finder *finding, uint32_t operand)
{
    const pr_op *op =
        operand < finding->function->register_count ? finding->definitions[operand] : NULL;
    LW_EACH (quiet, finding->quiet)
        if (*quiet == op && op->code == PR_LOAD)
            return op;
    return op && op->code == PR_ELEMENT ? op : NULL;
}

static bool add_steps(finder *finding, uint32_t operand)
{
    const pr_op *step = step_to(finding, operand);
    if (operand == finding->base || !step || !add_steps(finding, *step->operands))
        return operand == finding->base;
    LW_PUSH(finding->steps, step);
    return true;
}

static bool is_field(const pr_function *function, const pr_op *element)
{
    for (unsigned i = 1; i < element->count; i++)
        if (element->operands[i] < function->register_count)
            return false;
    return true;
}

static const pr_dispatch *find_dispatch(pr_job *job, finder *finding, const pr_op *call)
{
    const pr_op *step = step_to(finding, call->operands[call->count - 1]);
    if (!step)
        return NULL;
    do
        finding->base = *step->operands;
    while ((step = step_to(finding, finding->base)) && step->code == PR_ELEMENT &&
           is_field(finding->function, step));
    finding->steps.count = 0;
    for (unsigned i = 0; i < call->count; i++)
        add_steps(finding, call->operands[i]);
    size_t size = finding->steps.count * sizeof(pr_op *);
    if (finding->base >= finding->function->register_count || !size)
        return NULL;
    pr_dispatch *dispatch = lw_arena_allocate(&job->arena, sizeof *dispatch + size);
    *dispatch = (pr_dispatch){finding->base, finding->steps.count};
    memcpy((void *)dispatch->ops, (void *)finding->steps.items, size);
    return dispatch;
}

void pr_find_dispatches(pr_job *job, pr_function *function)
{
    const pr_block **predecessors = LW_NEW(const pr_block *, function->block_count);
    for (const pr_block *block = function->blocks; block < function->blocks + function->block_count;
         block++)
        for (unsigned i = 0; i < block->edge_count; i++) {
            const pr_block *to = block->edges[i].to;
            predecessors[to->order] = predecessors[to->order] ? to : block;
        }
    finder finding = {function, .definitions = LW_NEW(const pr_op *, function->register_count)};
    for (pr_op *op = function->ops; op < function->ops + function->op_count; op++) {
        if (op->result != PR_NO_REGISTER)
            finding.definitions[op->result] = op;
        if (op->code != PR_CALL || op->operands[op->count - 1] >= function->register_count)
            continue;
        finding.quiet.count = 0;
        find_quiet_ops(op, predecessors, &finding.quiet);
        op->dispatch = find_dispatch(job, &finding, op);
    }
    free((void *)finding.quiet.items);
    free((void *)finding.steps.items);
    free((void *)finding.definitions);
    free((void *)predecessors);
}

static void each_callee(pr_machine *machine, pr_callee_visitor *visit, void *context)
{
    PR_EACH_TARGET (target, pr_operand(machine, machine->op->count - 1).set) {
        const pr_object *object = pr_object_at(machine->job, target->object);
        /* Programs do call through a pointer of another type, but not with too few arguments. */
        if (target->object == PR_OUTSIDE)
            visit(context, NULL);
        else if (object->kind == PR_FUNCTION &&
                 (LLVMCountParams(object->origin) < machine->op->count ||
                  machine->op->operands[machine->op->count - 1] >=
                      machine->function->register_count))
            visit(context, pr_function_of(machine->job, object->origin));
    }
}

static void narrow_to(const pr_machine *machine, const pr_dispatch *dispatch, pr_target target)
{
    pr_machine repeating = *machine;
    machine->registers[dispatch->base] =
        (pr_value){.set = pr_set_of(&machine->job->sets, &target, 1)};
    for (unsigned i = 0; i < dispatch->count; i++) {
        pr_value result;
        repeating.op = dispatch->ops[i];
        pr_execute(&repeating, &result);
        machine->registers[repeating.op->result] = result;
    }
}

/* A table that set-up has made has each function in a cell of its own, and its rows can be told
 * apart. The registers have been narrowed to the table. */
static bool find_rows(const pr_machine *machine, pr_target table, pr_targets *rows)
{
    const pr_op *load = machine->op->dispatch->ops[machine->op->dispatch->count - 1];
    const pr_set *field = machine->registers[*load->operands].set;
    const pr_object *object = pr_object_at(machine->job, table.object);
    const pr_contents *contents = &object->summary;
    if (!table.stride || table.stride % 8 || machine->state || contents->has_escaped ||
        object->copied.set || !field || field->count > 1 || field->items->stride != table.stride ||
        field->items->offset < table.offset)
        return false;
    LW_EACH (cell, contents->vague)
        if (cell->value.set && pr_may_alias(cell->place.tag, load->tag))
            return false;
    LW_EACH (cell, contents->exact) {
        int64_t distance = cell->place.offset - field->items->offset;
        if (cell->value.set && distance >= 0 && distance % table.stride == 0)
            LW_PUSH(*rows, {table.object, 0, table.offset + distance});
    }
    return true;
}

static void each_row(pr_machine *machine, pr_target base, pr_callee_visitor *visit, void *context)
{
    pr_targets rows = {0};
    narrow_to(machine, machine->op->dispatch, base);
    if (!find_rows(machine, base, &rows))
        each_callee(machine, visit, context);
    LW_EACH (row, rows) {
        narrow_to(machine, machine->op->dispatch, *row);
        each_callee(machine, visit, context);
    }
    free(rows.items);
}

void pr_each_callee(pr_machine *machine, pr_callee_visitor *visit, void *context)
{
    const pr_dispatch *dispatch = machine->op->dispatch;
    pr_value *registers = machine->registers;
    const pr_set *bases = dispatch ? registers[dispatch->base].set : NULL;
    if (!bases || pr_only_target(registers[dispatch->base])) {
        each_callee(machine, visit, context);
        return;
    }
    size_t size = machine->function->register_count * sizeof *registers;
    machine->registers = memcpy(lw_reallocate(NULL, size, 1), registers, size);
    PR_EACH_TARGET (base, bases)
        each_row(machine, *base, visit, context);
    free(machine->registers);
    machine->registers = registers;
}
