/* Evaluates any instruction or constant that core/ir has a meaning for. That meaning is asked for
 * once, as terms over the operands' parts, and flattened into a list that is quick to follow. */
#include "specialize/job.h"

#include "ir/value.h"
#include "term/walk.h"

/* The `index`th result is in the `index`th place of the job's scratch. */
typedef struct recipe_line {
    lw_operation operation;
    uint32_t operands[LW_MAX_OPERANDS];
    const pe_register *source; /* for LW_OP_SYMBOL, with the part in `value` */
    pe_value value;
} recipe_line;

typedef struct pe_recipe {
    recipe_line *lines; /* NULL if the instruction has no meaning that we know */
    unsigned line_count;
    uint32_t *results; /* then the condition under which it traps */
    unsigned result_count;
    bool is_bundle;
} pe_recipe;

typedef struct writer {
    pe_job *job;
    const pe_op *op; /* NULL for a constant */
    lw_ir_reader reader;
    LW_VECTOR(recipe_line) inputs, lines;
    lw_map line_of;
    lw_walk walk;
} writer;

pe_bundle *pe_new_bundle(lw_arena *arena, unsigned count)
{
    pe_bundle *bundle = lw_arena_allocate(arena, sizeof *bundle + count * sizeof(pe_value));
    bundle->count = count;
    return bundle;
}

static const pe_register *source_of(const writer *writing, LLVMValueRef operand)
{
    if (LLVMIsConstant(operand))
        return pe_constant_register(writing->job, operand);
    for (unsigned i = 0; writing->op && i < writing->op->operands.count; i++)
        if (LLVMGetOperand(writing->op->origin, i) == operand)
            return writing->op->operands.items[i];
    return NULL;
}

static lw_term *input_term(writer *writing, const pe_register *source, unsigned part,
                           unsigned width)
{
    size_t index = 0;
    while (index < writing->inputs.count && (writing->inputs.items[index].source != source ||
                                             writing->inputs.items[index].value.bits != part))
        index++;
    if (index == writing->inputs.count)
        LW_PUSH(writing->inputs,
                {.operation.op = LW_OP_SYMBOL, .source = source, .value = pe_number(part)});
    lw_symbol symbol = {.kind = LW_SYMBOL_LOCAL, .index = index, .name = ""};
    return lw_symbol_term(writing->job->terms, &symbol, width);
}

static lw_ir_value leaf(void *context, LLVMValueRef operand)
{
    writer *writing = context;
    const pe_register *source = source_of(writing, operand);
    lw_ir_value value = source ? lw_ir_zero(&writing->reader, source->type) : LW_IR_UNKNOWN;
    for (unsigned i = 0; i < value.count; i++)
        value.parts[i] = input_term(writing, source, i, value.parts[i]->width);
    return value;
}

static bool add_lines(writer *writing, lw_term *root, uint32_t *place)
{
    lw_walk_from(&writing->walk, root);
    LW_EACH (next, writing->walk.order) {
        lw_term *term = *next;
        recipe_line line = {.operation = term->operation};
        if (term->op == LW_OP_READ || term->op == LW_OP_LOOKUP)
            return false;
        if (term->op == LW_OP_SYMBOL)
            line = writing->inputs.items[term->symbol->index];
        if (term->op == LW_OP_CONST)
            line.value = pe_number(term->value);
        for (unsigned i = 0; i < lw_ops[term->op].arity; i++)
            line.operands[i] = lw_map_get(&writing->line_of, term->operands[i]->id);
        for (unsigned i = lw_ops[term->op].arity; i < LW_MAX_OPERANDS; i++)
            line.operands[i] = line.operands[0];
        *lw_map_at(&writing->line_of, term->id) = writing->lines.count;
        LW_PUSH(writing->lines, line);
    }
    *place = lw_map_get(&writing->line_of, root->id);
    return true;
}

static void flatten(writer *writing, lw_ir_value value, lw_term *traps, pe_recipe *recipe)
{
    lw_arena *arena = &writing->job->arena;
    recipe->result_count = value.count;
    recipe->results = LW_ARENA_NEW(arena, uint32_t, value.count + 1);
    for (unsigned i = 0; i <= value.count; i++)
        if (!add_lines(writing, i < value.count ? value.parts[i] : traps, &recipe->results[i]))
            return;
    recipe->line_count = writing->lines.count;
    recipe->lines =
        lw_arena_copy(arena, writing->lines.items, recipe->line_count * sizeof(recipe_line));
}

static pe_recipe write_recipe(pe_job *job, const pe_op *op, LLVMValueRef origin)
{
    lw_arena parts = {0};
    writer writing = {job, op, .reader = {job->terms, &parts, job->layout, leaf, &writing}};
    const lw_ir_reader *reader = &writing.reader;
    lw_ir_value value = op ? lw_ir_result(reader, origin) : lw_ir_operand(reader, origin);
    lw_term *traps = op ? lw_ir_trap_condition(reader, origin) : lw_const(job->terms, 0, 1);
    pe_recipe recipe = {.is_bundle = !lw_ir_scalar_width(job->layout, LLVMTypeOf(origin))};
    if (value.parts && traps)
        flatten(&writing, value, traps, &recipe);
    free(writing.inputs.items);
    free(writing.lines.items);
    lw_map_free(&writing.line_of);
    lw_walk_free(&writing.walk);
    lw_arena_free(&parts);
    return recipe;
}

static bool follow_line(const pe_job *job, const recipe_line *line, const pe_value *places,
                        pe_value *result)
{
    if (line->operation.op == LW_OP_CONST) {
        *result = line->value;
        return true;
    }
    if (line->operation.op == LW_OP_SYMBOL) {
        pe_value whole = line->source->value;
        *result = whole.kind == PE_BUNDLE ? whole.bundle->parts[line->value.bits] : whole;
        return !pe_is_unknown(whole);
    }
    const pe_value operands[] = {places[line->operands[0]], places[line->operands[1]],
                                 places[line->operands[2]]};
    return pe_compute(job, line->operation, operands, result);
}

static bool follow(pe_job *job, const pe_recipe *recipe, lw_arena *arena, pe_value *result)
{
    if (!recipe->lines)
        return false;
    LW_RESERVE(job->scratch, recipe->line_count);
    pe_value *places = job->scratch.items;
    for (unsigned i = 0; i < recipe->line_count; i++)
        if (!follow_line(job, &recipe->lines[i], places, &places[i]))
            return false;
    if (places[recipe->results[recipe->result_count]].bits)
        return false;
    if (!recipe->is_bundle) {
        *result = places[recipe->results[0]];
        return true;
    }
    pe_bundle *bundle = pe_new_bundle(arena, recipe->result_count);
    for (unsigned i = 0; i < bundle->count; i++)
        bundle->parts[i] = places[recipe->results[i]];
    *result = (pe_value){.bundle = bundle, .kind = PE_BUNDLE};
    return true;
}

bool pe_has_recipe(pe_job *job, pe_op *op)
{
    if (!op->recipe) {
        pe_recipe recipe = write_recipe(job, op, op->origin);
        op->recipe = lw_arena_copy(&job->arena, &recipe, sizeof recipe);
    }
    return op->recipe->lines;
}

bool pe_follow_recipe(pe_job *job, pe_op *op)
{
    return pe_has_recipe(job, op) &&
           follow(job, op->recipe, &job->attempt.arena, &op->result->value);
}

bool pe_evaluate_constant(pe_job *job, LLVMValueRef constant, pe_value *value)
{
    pe_recipe recipe = write_recipe(job, NULL, constant);
    return follow(job, &recipe, &job->arena, value);
}
