/* What follows from a decoded function's graph: joins, loops, live registers and variables. The
 * blocks are in reverse postorder, so an edge to an earlier one closes a loop. */
#include "specialize/job.h"

typedef struct liveness {
    const pe_function *function;
    size_t words;
    uint64_t *sets; /* for each block, what is live once its phis have their values */
    uint64_t *work;
} liveness;

static void find_joins(pe_function *function)
{
    bool *is_entered = LW_NEW(bool, function->block_count);
    for (pe_block *block = function->blocks; block < function->blocks + function->block_count;
         block++) {
        pe_op *last = pe_terminator(block);
        for (pe_edge *edge = last->edges; edge < last->edges + last->edge_count; edge++) {
            bool *entered = &is_entered[edge->to - function->blocks];
            edge->is_back = edge->to <= block;
            edge->to->is_header |= edge->is_back;
            /* Each landing pad is copied for its own invoke, and paths meet just after it. */
            edge->to->is_join |=
                (*entered || last->code == PE_CALL || block->ops->code == PE_LANDING_PAD) &&
                edge->to->ops->code != PE_LANDING_PAD;
            *entered = true;
        }
    }
    free(is_entered);
}

static void set_live(const liveness *flow, uint64_t *set, const pe_register *value, bool is_live)
{
    size_t index = ((uintptr_t)value - (uintptr_t)flow->function->registers) / sizeof *value;
    if (!value || index >= flow->function->register_count)
        return;
    uint64_t bit = UINT64_C(1) << index % 64;
    set[index / 64] = is_live ? set[index / 64] | bit : set[index / 64] & ~bit;
}

static uint64_t *set_of(const liveness *flow, const pe_block *block)
{
    return flow->sets + (block - flow->function->blocks) * flow->words;
}

/* Sets `work` to what is live at the end of a block. */
static void find_live_out(const liveness *flow, const pe_block *block)
{
    uint64_t *across = flow->work + flow->words;
    memset(flow->work, 0, flow->words * sizeof *flow->work);
    const pe_op *last = pe_terminator(block);
    for (const pe_edge *edge = last->edges; edge < last->edges + last->edge_count; edge++) {
        memcpy(across, set_of(flow, edge->to), flow->words * sizeof *across);
        for (unsigned i = 0; i < edge->move_count; i++)
            set_live(flow, across, edge->moves[i].to, false);
        for (unsigned i = 0; i < edge->move_count; i++)
            set_live(flow, across, edge->moves[i].from, true);
        for (size_t i = 0; i < flow->words; i++)
            flow->work[i] |= across[i];
    }
}

static bool update(const liveness *flow, const pe_block *block)
{
    find_live_out(flow, block);
    for (const pe_op *op = block->ops + block->op_count; op-- > block->ops;) {
        set_live(flow, flow->work, op->result, false);
        set_live(flow, flow->work, op->a, true);
        for (unsigned i = 0; i < op->operands.count; i++)
            set_live(flow, flow->work, op->operands.items[i], true);
    }
    size_t size = flow->words * sizeof *flow->work;
    bool changes = memcmp(set_of(flow, block), flow->work, size) != 0;
    memcpy(set_of(flow, block), flow->work, size);
    return changes;
}

static pe_registers list_set(pe_job *job, const liveness *flow, const uint64_t *set)
{
    job->listed.count = 0;
    for (size_t i = 0; i < flow->words; i++)
        for (uint64_t bits = set[i]; bits; bits &= bits - 1)
            LW_PUSH(job->listed, &flow->function->registers[64 * i + lw_trailing_zeros(bits)]);
    size_t size = job->listed.count * sizeof(pe_register *);
    return (pe_registers){lw_arena_copy(&job->arena, (void *)job->listed.items, size),
                          job->listed.count};
}

static void find_live(pe_job *job, pe_function *function)
{
    size_t words = function->register_count / 64 + 1;
    liveness flow = {function, words, LW_NEW(uint64_t, words * function->block_count),
                     LW_NEW(uint64_t, 2 * words)};
    for (bool changes = true; changes;) {
        changes = false;
        for (unsigned i = function->block_count; i-- > 0;)
            changes |= update(&flow, &function->blocks[i]);
    }
    for (unsigned i = 0; i < function->block_count; i++) {
        pe_block *block = &function->blocks[i];
        block->live = list_set(job, &flow, set_of(&flow, block));
        if (pe_terminator(block)->code != PE_CALL)
            continue;
        find_live_out(&flow, block);
        set_live(&flow, flow.work, pe_terminator(block)->result, false);
        block->saved = list_set(job, &flow, flow.work);
    }
    free(flow.sets);
    free(flow.work);
}

static pe_variable *representative(pe_variable *variable)
{
    pe_variable *root = variable;
    while (root->representative)
        root = root->representative;
    if (root != variable)
        variable->representative = root;
    return root;
}

static void tie(const pe_register *a, const pe_register *b)
{
    if (!a->variable || !b->variable)
        return;
    pe_variable *first = representative(a->variable), *second = representative(b->variable);
    if (first != second)
        first->representative = second;
}

static void tie_operands(const pe_op *op)
{
    bool is_step = (op->code == PE_ADD || op->code == PE_SUB) && !op->b->variable;
    if (is_step || (op->code >= PE_COPY && op->code <= PE_OFFSET) || op->code == PE_SELECT)
        tie(op->result, op->a);
    if (op->code == PE_SELECT)
        tie(op->result, op->b);
    for (unsigned i = 0; i < op->edge_count; i++)
        for (unsigned j = 0; j < op->edges[i].move_count; j++)
            tie(op->edges[i].moves[j].to, op->edges[i].moves[j].from);
}

static void find_variables(pe_job *job, pe_function *function)
{
    pe_variable *variables = LW_ARENA_NEW(&job->arena, pe_variable, function->register_count);
    for (unsigned i = 0; i < function->register_count; i++) {
        variables[i].function = function;
        function->registers[i].variable = &variables[i];
    }
    for (unsigned i = 0; i < function->block_count; i++)
        for (unsigned j = 0; j < function->blocks[i].op_count; j++)
            tie_operands(&function->blocks[i].ops[j]);
    for (unsigned i = 0; i < function->register_count; i++)
        function->registers[i].variable = representative(&variables[i]);
}

void pe_analyse_flow(pe_job *job, pe_function *function)
{
    function->entry.to = function->blocks;
    find_joins(function);
    find_live(job, function);
    find_variables(job, function);
}
