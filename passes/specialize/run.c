/* Runs a trace. This is the hot loop: operations on numbers, and accesses to bytes that are plainly
 * known, are done here, and all else is left to the slower code that handles any operands. */
#include "specialize/job.h"

#include "term/float.h"

#define INLINE static inline __attribute__((always_inline))

INLINE int64_t extended(uint64_t bits, unsigned shift)
{
    return (int64_t)(bits << shift) >> shift;
}

INLINE bool give(const pe_op *op, uint64_t bits)
{
    op->result->value = pe_number(bits);
    return true;
}

/* Division by zero and the one that overflows are left to happen at run time. */
static bool divide(const pe_op *op, uint64_t a, uint64_t b)
{
    bool is_signed = op->operation.op == LW_OP_SDIV || op->operation.op == LW_OP_SREM;
    if (!b || (is_signed && b == op->immediate && a == lw_sign_bit(op->operation.width)))
        return false;
    return give(op, lw_op_compute(op->operation, a, b, 0));
}

#define A (op->a->value)
#define B (op->b->value)
#define OF_NUMBERS(expression) (!(A.tag | B.tag) && give(op, expression))

INLINE bool move_by(const pe_op *op, uint64_t distance)
{
    op->result->value = (pe_value){.bits = A.bits + distance, .tag = A.tag};
    return A.kind == PE_SCALAR;
}

/* A shift by too much is poison, for which any result will do. We give the one that x86 does. */
INLINE bool fold_quickly(const pe_op *op)
{
    switch (op->code) {
    case PE_ADD:
        return OF_NUMBERS((A.bits + B.bits) & op->immediate);
    case PE_SUB:
        return OF_NUMBERS((A.bits - B.bits) & op->immediate);
    case PE_MUL:
        return OF_NUMBERS(A.bits * B.bits & op->immediate);
    case PE_AND:
        return OF_NUMBERS(A.bits & B.bits);
    case PE_OR:
        return OF_NUMBERS(A.bits | B.bits);
    case PE_XOR:
        return OF_NUMBERS(A.bits ^ B.bits);
    case PE_SHL:
        return OF_NUMBERS(A.bits << (B.bits & op->size) & op->immediate);
    case PE_LSHR:
        return OF_NUMBERS(A.bits >> (B.bits & op->size));
    case PE_ASHR:
        return OF_NUMBERS((uint64_t)(extended(A.bits, op->shift) >> (B.bits & op->size)) &
                          op->immediate);
    case PE_DIVIDE:
        return !(A.tag | B.tag) && divide(op, A.bits, B.bits);
    case PE_FLOAT:
        return OF_NUMBERS(lw_float_compute(op->operation, A.bits, B.bits, 0) & op->immediate);
    case PE_EQ:
        return OF_NUMBERS(A.bits == B.bits);
    case PE_NE:
        return OF_NUMBERS(A.bits != B.bits);
    case PE_ULT:
        return OF_NUMBERS(A.bits < B.bits);
    case PE_ULE:
        return OF_NUMBERS(A.bits <= B.bits);
    case PE_SLT:
        return OF_NUMBERS((int64_t)(A.bits << op->shift) < (int64_t)(B.bits << op->shift));
    case PE_SLE:
        return OF_NUMBERS((int64_t)(A.bits << op->shift) <= (int64_t)(B.bits << op->shift));
    case PE_COPY:
        pe_assign(&op->result->value, &A);
        return A.kind == PE_SCALAR;
    case PE_TRUNCATE:
        return !A.tag && give(op, A.bits & op->immediate);
    case PE_SIGN_EXTEND:
        return !A.tag && give(op, (uint64_t)extended(A.bits, op->shift) & op->immediate);
    case PE_OFFSET:
        return move_by(op, op->immediate);
    case PE_INDEX:
        return !B.tag && move_by(op, op->immediate + op->scale * extended(B.bits, op->shift));
    case PE_SELECT:
        pe_assign(&op->result->value, op->operands.items[0]->value.bits ? &A : &B);
        return !op->operands.items[0]->value.tag;
    default:
        return false;
    }
}

static bool compare_addresses(pe_job *job, const pe_op *op)
{
    bool is_order = op->code == PE_ULT || op->code == PE_ULE;
    bool is_negated = op->code == PE_NE || op->code == PE_ULE;
    const pe_value operands[] = {op->code == PE_ULE ? B : A, op->code == PE_ULE ? A : B, A};
    lw_operation operation = {is_order ? LW_OP_ULT : LW_OP_EQ, 1, 64, 0};
    pe_value holds;
    return pe_compute(job, operation, operands, &holds) && give(op, holds.bits ^ is_negated);
}

static bool fold_addresses(pe_job *job, const pe_op *op)
{
    if (pe_is_handle(job, A) || (op->code <= PE_SLE && pe_is_handle(job, B)))
        return pe_compare_handle(job, op);
    if (op->code == PE_TRUNCATE)
        return op->immediate < pe_object_at(job, A.object)->alignment &&
               give(op, A.bits & op->immediate);
    if (op->code > PE_ULE || B.kind != PE_SCALAR || !(A.object | B.object))
        return false;
    if (op->code >= PE_EQ)
        return compare_addresses(job, op);
    if (op->code != PE_SUB)
        return pe_compute(job, op->operation, (pe_value[]){A, B, A}, &op->result->value);
    op->result->value = pe_address(B.object ? 0 : A.object, A.bits - B.bits);
    return !B.object || A.object == B.object;
}

bool pe_fold(pe_job *job, pe_op *op)
{
    if (op->code == PE_RECIPE)
        return pe_follow_recipe(job, op);
    return fold_quickly(op) || (A.kind == PE_SCALAR && fold_addresses(job, op));
}

/* The page that holds all of a scalar access, and the access's bytes in it. */
INLINE pe_page *page_of(const pe_object *object, const pe_op *op, uint64_t *mask)
{
    uint64_t offset = A.bits;
    if (A.kind != PE_SCALAR || !object->contents || !object->contents->pages ||
        offset >= object->size || offset + op->size > object->size ||
        offset % PE_PAGE + op->size > PE_PAGE)
        return NULL;
    *mask = ((UINT64_C(1) << op->size) - 1) << offset % PE_PAGE;
    return object->contents->pages[offset / PE_PAGE];
}

INLINE bool load_quickly(const pe_job *job, const pe_op *op)
{
    uint64_t mask;
    const pe_page *page = page_of(pe_object_at(job, A.object), op, &mask);
    if (!page || (~page->known | page->tentative | page->presumed) & mask)
        return false;
    unsigned at = A.bits % PE_PAGE;
    bool is_address = page->address & mask;
    op->result->value = pe_address(is_address ? page->targets[at / 8] : 0,
                                   pe_page_bits(page, at, 8) & op->immediate);
    return !is_address || (op->immediate == UINT64_MAX && at % 8 == 0);
}

INLINE bool store_quickly(pe_job *job, const pe_op *op)
{
    uint64_t mask;
    const pe_object *object = pe_object_at(job, A.object);
    pe_page *page = page_of(object, op, &mask);
    unsigned at = A.bits % PE_PAGE;
    if (!page || page->epoch != job->machine.epoch || B.kind != PE_SCALAR ||
        (object->alias_class && object->alias_class != job->machine.writer) ||
        ((page->address & mask || B.object) && (op->size != 8 || at % 8)))
        return false;
    pe_page_put(page, at, op->size, B);
    object->contents->may_be_dirty = true;
    job->machine.flushed = job->machine.forgotten = 0;
    return true;
}

static void move_together(pe_job *job, const pe_edge *edge)
{
    LW_RESERVE(job->scratch, edge->move_count);
    for (unsigned i = 0; i < edge->move_count; i++)
        pe_assign(&job->scratch.items[i], &edge->moves[i].from->value);
    for (unsigned i = 0; i < edge->move_count; i++)
        pe_assign(&edge->moves[i].to->value, &job->scratch.items[i]);
}

/* A loop is peeled for as long as that does not make too much code. */
INLINE bool pass_join(pe_job *job, const pe_edge *edge)
{
    pe_block *block = edge->to;
    if (block->visitor != pe_top(job)->serial)
        return pe_arrive(job);
    uint64_t size = job->machine.trace->size;
    if (!edge->is_back)
        block->residual_before = size;
    if (size - block->residual_before <= block->function->peeled_size)
        return true;
    pe_roll_loop(job);
    return false;
}

/* Returns the operation to go on with, or NULL if the trace ends. */
INLINE pe_op *take_edge(pe_job *job, const pe_edge *edge)
{
    if (edge->moves_overlap)
        move_together(job, edge);
    else
        for (const pe_move *move = edge->moves; move < edge->moves + edge->move_count; move++)
            pe_assign(&move->to->value, &move->from->value);
    pe_block *block = job->machine.block = edge->to;
    job->machine.op = block->ops;
    job->attempt.steps += block->op_count;
    if (job->attempt.steps >= job->attempt.next_check && !pe_check_budgets(job))
        return NULL;
    return !block->is_join || pass_join(job, edge) ? block->ops : NULL;
}

static const pe_edge *branch_slowly(pe_job *job, const pe_op *op)
{
    const pe_edge *edge = pe_is_unknown(A) ? NULL : pe_edge_for(op, A);
    if (edge)
        job->machine.trace->removed.branches++;
    else
        pe_fork(job);
    return edge;
}

/* False if the trace ends. */
static bool step_slowly(pe_job *job, pe_op *op)
{
    job->machine.op = op;
    switch (op->code) {
    case PE_LOAD:
    case PE_STORE:
    case PE_ACCESS:
        pe_access(job);
        return true;
    case PE_ALLOCATE:
        pe_allocate_local(job);
        return true;
    case PE_LIFETIME:
        pe_end_lifetime(job);
        return true;
    case PE_INTRINSIC:
        pe_call_intrinsic(job);
        return true;
    case PE_LANDING_PAD:
        pe_land(job);
        return true;
    case PE_OPAQUE:
        pe_keep_opaque(job);
        return true;
    default:
        return pe_fold(job, op) || pe_evaluate(job);
    }
}

static const pe_edge *end_block_slowly(pe_job *job, pe_op *op)
{
    job->machine.op = op;
    switch (op->code) {
    case PE_CALL:
        return pe_call(job);
    case PE_RETURN:
        return pe_return(job);
    case PE_LEAVE:
        if (op->a && pe_top(job)->is_caught)
            return pe_resume_unwinding(job);
        pe_leave(job);
        return NULL;
    default:
        return branch_slowly(job, op);
    }
}

/* Runs to the end of a block, and returns the edge that leaves it, or NULL if the trace ends. */
INLINE const pe_edge *run_block(pe_job *job, pe_op *op)
{
    for (;; op++) {
        bool is_done;
        switch (op->code) {
        case PE_LOAD:
            is_done = load_quickly(job, op);
            break;
        case PE_STORE:
            is_done = store_quickly(job, op);
            break;
        case PE_JUMP:
            return op->edges;
        case PE_BRANCH:
            if (A.tag)
                return end_block_slowly(job, op);
            job->machine.trace->removed.branches++;
            return &op->edges[!A.bits];
        case PE_SWITCH:
        case PE_INDIRECT:
        case PE_CALL:
        case PE_RETURN:
        case PE_LEAVE:
            return end_block_slowly(job, op);
        default:
            is_done = fold_quickly(op);
        }
        if (!is_done && !step_slowly(job, op))
            return NULL;
    }
}

static void run_from(pe_job *job, pe_op *op, const pe_edge *edge)
{
    while (!edge || (op = take_edge(job, edge)))
        if (!(edge = run_block(job, op)))
            return;
}

void pe_run(pe_job *job, pe_trace *trace)
{
    pe_machine *machine = &job->machine;
    machine->trace = trace;
    if (trace == trace->variant->entry)
        pe_start_variant(job, trace->variant);
    else
        pe_resume(job, &trace->state);
    if (!pe_check_budgets(job))
        return;

    const pe_start *start = &trace->start;
    if (start->refusal) {
        trace->ending = PE_ENDS_IN_REFUSAL;
        return;
    }
    if (start->redoes_op) {
        pe_share_exit(job);
        return;
    }
    if (start->assigned)
        start->assigned->value = start->value;
    uint64_t steps_before = job->attempt.steps;
    run_from(job, machine->op + start->skips_op, start->unwinds ? pe_unwind(job) : start->edge);
    uint64_t steps = job->attempt.steps - steps_before;
    trace->removed.instructions = steps - LW_MIN(steps, trace->size);
    pe_publish_visits(job);
}
