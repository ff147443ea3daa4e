/* Operations without effects whose operands are not all known, and what we still know of their
 * results: the object that they point into, the few values that they can have, and their cause. */
#include "specialize/job.h"

pe_value pe_new_unknown(pe_job *job, uint32_t object, pe_cause cause)
{
    pe_unknown *unknown = LW_ARENA_NEW(&job->attempt.arena, pe_unknown, 1);
    unknown->cause = cause;
    return (pe_value){.unknown = unknown, .object = object, .kind = PE_UNKNOWN};
}

/* The name of a heap block may come to mean another, so it cannot be a choice. */
void pe_add_choices(const pe_job *job, pe_choices *choices, pe_value value)
{
    if (pe_is_unknown(value)) {
        choices->is_open |= !value.unknown->choice_count;
        for (unsigned i = 0; i < value.unknown->choice_count; i++)
            pe_add_choices(job, choices, value.unknown->choices[i]);
        return;
    }
    for (unsigned i = 0; i < choices->count; i++)
        if (pe_is_same(choices->items[i], value))
            return;
    if (value.kind == PE_BUNDLE || pe_object_at(job, value.object)->kind >= PE_HEAP ||
        choices->count == PE_MOST_CHOICES)
        choices->is_open = true;
    else
        choices->items[choices->count++] = value;
}

void pe_set_choices(pe_job *job, pe_value unknown, const pe_choices *choices)
{
    if (choices->is_open)
        return;
    unknown.unknown->choice_count = choices->count;
    unknown.unknown->choices =
        lw_arena_copy(&job->attempt.arena, choices->items, choices->count * sizeof(pe_value));
}

/* Of two causes we keep the one that is likelier to be worth undoing. */
static void add_cause(pe_cause *cause, pe_value value)
{
    if (!pe_is_unknown(value))
        return;
    pe_cause other = value.unknown->cause;
    bool is_mixed = cause->is_mixed || other.is_mixed || !other.variable;
    if (!cause->variable || (other.table_size && !cause->table_size))
        *cause = other;
    cause->is_mixed = is_mixed;
}

static pe_cause merged_cause(pe_job *job, pe_value a, pe_value b, pe_variable *variable)
{
    pe_cause cause = {0};
    add_cause(&cause, a);
    add_cause(&cause, b);
    if (cause.variable || (pe_is_unknown(a) && pe_is_unknown(b)) || variable->role != PE_MERGED)
        return cause;
    cause.variable = variable;
    if (pe_is_address(a) && pe_is_address(b) && a.object != b.object)
        cause.table_size = LW_MIN(pe_table_size(job, a.object), pe_table_size(job, b.object));
    return cause;
}

static bool is_same_cause(pe_cause a, pe_cause b)
{
    return a.variable == b.variable && a.table_size == b.table_size &&
           (a.is_mixed == b.is_mixed || !a.variable);
}

pe_value pe_widen(pe_job *job, pe_value a, pe_value b, pe_variable *variable, bool keeps_choices)
{
    uint32_t object = a.object == b.object ? a.object : 0;
    pe_cause cause = merged_cause(job, a, b, variable);
    pe_choices choices = {0};
    pe_add_choices(job, &choices, a);
    unsigned before = choices.count;
    pe_add_choices(job, &choices, b);
    choices.is_open |= !keeps_choices && choices.count != before;
    if (pe_is_unknown(a) && object == a.object && is_same_cause(cause, a.unknown->cause) &&
        a.unknown->choice_count == (choices.is_open ? 0 : choices.count))
        return a;
    pe_value widened = pe_new_unknown(job, object, cause);
    pe_set_choices(job, widened, &choices);
    return widened;
}

static bool evaluate_select(pe_job *job, pe_op *op)
{
    pe_value a = op->a->value, b = op->b->value, condition = pe_operand(job, 0);
    if (pe_is_same(a, b)) {
        op->result->value = a;
        return true;
    }
    if (op->result->variable->role == PE_KEY && !job->machine.is_generic &&
        !(pe_is_unknown(a) && pe_is_unknown(b))) {
        pe_fork_select(job);
        return false;
    }
    pe_value either = pe_widen(job, a, b, op->result->variable, true);
    if (!either.object) {
        pe_escape(job, a);
        pe_escape(job, b);
    }
    pe_cause cause = either.unknown->cause, chooser = condition.unknown->cause;
    if (chooser.variable && !chooser.is_mixed && !cause.table_size)
        cause = (pe_cause){chooser.variable, cause.is_mixed, chooser.table_size};
    else
        cause.is_mixed = true;
    pe_unknown *result = pe_keep(job, PE_STEP_COPY)->result;
    *result = (pe_unknown){.cause = cause, either.unknown->choice_count, either.unknown->choices};
    op->result->value.object = either.object;
    return true;
}

static pe_register *only_unknown_operand(const pe_op *op)
{
    pe_register *found = NULL;
    for (unsigned i = 0; i < op->operands.count; i++) {
        pe_register *operand = op->operands.items[i];
        if (!pe_is_unknown(operand->value))
            continue;
        if (found && found != operand)
            return NULL;
        found = operand;
    }
    return found;
}

/* A mask or a remainder leaves few values, whatever it is applied to. */
static void bound_by_constant(const pe_op *op, pe_choices *choices)
{
    bool is_remainder = op->code == PE_DIVIDE && op->operation.op == LW_OP_UREM;
    if (op->code != PE_AND && op->code != PE_MUL && !is_remainder)
        return;
    pe_value fixed = pe_is_number(op->b->value) || is_remainder ? op->b->value : op->a->value;
    uint64_t most = fixed.bits - is_remainder;
    if (!pe_is_number(fixed) || most >= (op->code == PE_MUL ? 1 : PE_MOST_CHOICES))
        return;
    *choices = (pe_choices){0};
    for (uint64_t value = 0; value <= most; value++)
        if (is_remainder || !(value & ~most))
            choices->items[choices->count++] = pe_number(value);
}

/* Choices leave out poison, which `freeze` could turn into anything. */
static void find_choices(pe_job *job, pe_op *op, pe_choices *choices)
{
    pe_register *varying = only_unknown_operand(op);
    choices->is_open =
        !varying || !varying->value.unknown->choice_count || LLVMIsAFreezeInst(op->origin);
    if (choices->is_open) {
        bound_by_constant(op, choices);
        return;
    }
    pe_value whole = varying->value;
    for (unsigned i = 0; i < whole.unknown->choice_count && !choices->is_open; i++) {
        varying->value = whole.unknown->choices[i];
        if (pe_fold(job, op))
            pe_add_choices(job, choices, op->result->value);
        else
            choices->is_open = true;
    }
    varying->value = whole;
}

static lw_range range_of(pe_value value, unsigned width)
{
    if (pe_is_unknown(value))
        return lw_range_with_bits(value.unknown->zeros | value.unknown->ones, value.unknown->ones,
                                  width);
    return pe_is_number(value) ? lw_range_exactly(value.bits, width) : lw_range_any(width);
}

static bool has_known_bits(pe_value value)
{
    return pe_is_unknown(value) && value.unknown->zeros | value.unknown->ones;
}

/* Code that scans a string a word at a time reads past its end, and so past what is known. */
static lw_range find_bits(const pe_op *op)
{
    unsigned width = 64 - op->shift;
    bool is_equality = op->code == PE_EQ || op->code == PE_NE;
    if ((op->code > PE_ASHR && !is_equality) ||
        !(has_known_bits(op->a->value) || has_known_bits(op->b->value)))
        return lw_range_any(64);
    lw_range operands[LW_MAX_OPERANDS] = {range_of(op->a->value, width),
                                          range_of(op->b->value, width)};
    if (op->code == PE_SUB)
        operands[1] = lw_range_compute(
            (lw_operation){LW_OP_MUL, width, width, 0},
            (lw_range[]){operands[1], lw_range_exactly(op->immediate, width), {0}});
    if (!is_equality)
        return lw_range_compute(op->operation, operands);
    bool differ = (operands[0].ones & operands[1].zeros) | (operands[0].zeros & operands[1].ones);
    return differ ? lw_range_exactly(op->code == PE_NE, 1) : lw_range_any(1);
}

static bool is_comparison(const pe_op *op)
{
    return op->code >= PE_EQ && op->code <= PE_SLE;
}

/* Whether the result points into the object of the first operand. An integer that an unknown was
 * added to may point anywhere. */
static bool keeps_object(const pe_op *op)
{
    if (op->code == PE_ADD || op->code == PE_SUB)
        return pe_is_number(op->b->value);
    return op->code == PE_COPY || (LLVMIsAGetElementPtrInst(op->origin) &&
                                   LLVMGetTypeKind(op->result->type) == LLVMPointerTypeKind);
}

static bool hides_addresses(const pe_op *op)
{
    return is_comparison(op) || (op->code == PE_SUB && op->a->value.object == op->b->value.object);
}

static void guess_array(const pe_op *op)
{
    pe_unknown *result = op->result->value.unknown;
    pe_value base = op->a->value;
    if (op->code == PE_INDEX && pe_is_address(base) && base.bits < PE_LARGEST_OBJECT) {
        result->array_start = base.bits + op->immediate;
        result->array_end = result->array_start + op->array_size;
    } else if (op->code == PE_OFFSET && pe_is_unknown(base)) {
        result->array_start = base.unknown->array_start;
        result->array_end = base.unknown->array_end;
    }
}

bool pe_evaluate(pe_job *job)
{
    pe_op *op = job->machine.op;
    if (op->code == PE_SELECT)
        return evaluate_select(job, op);
    pe_choices choices = {0};
    find_choices(job, op, &choices);
    if (!choices.is_open && choices.count == 1) {
        op->result->value = choices.items[0];
        return true;
    }
    lw_range bits = find_bits(op);
    if (!bits.span) {
        op->result->value = pe_number(bits.low);
        return true;
    }
    pe_cause cause = {.is_mixed = is_comparison(op) && op->a->value.object != op->b->value.object};
    bool is_vague = keeps_object(op);
    for (unsigned i = 0; i < op->operands.count; i++) {
        add_cause(&cause, pe_operand(job, i));
        if (!hides_addresses(op) && !(is_vague && i == 0))
            pe_escape(job, pe_operand(job, i));
    }
    *pe_keep(job, PE_STEP_COPY)->result =
        (pe_unknown){.cause = cause, .zeros = bits.zeros & op->immediate, .ones = bits.ones};
    op->result->value.object = is_vague ? pe_operand(job, 0).object : 0;
    pe_set_choices(job, op->result->value, &choices);
    guess_array(op);
    return true;
}
