/* The block builder. It emits a term's operations when an effect first needs the term, and writes
 * the slots that changed just before the terminator. Until then a slot holds its value on entry,
 * so terms can go on reading it. */
#include "lift/block.h"

#include "lift/uop.h"
#include "support/map.h"
#include "term/linear.h"
#include "term/walk.h"

#include <assert.h>

typedef struct {
    uint32_t slot;
    lw_term *value; /* NULL once discarded */
    lw_operand source;
} assignment;

struct lw_block_builder {
    lw_terms *terms;
    lw_arena *arena;
    lw_location limit;
    LW_VECTOR(lw_uop) uops;
    LW_VECTOR(lw_value) constants;
    LW_VECTOR(assignment) assignments;
    lw_map assignment_of;           /* slot → 1 + index in `assignments` */
    lw_walk emitted;                /* the terms that have an operand */
    LW_VECTOR(lw_operand) operands; /* by term id */
    lw_map tables;                  /* by hash, to their copies in the arena */
    uint32_t slot_count, temporary_count;
};

lw_terms *lw_block_terms(lw_block_builder *block)
{
    return block->terms;
}

lw_location lw_block_limit(const lw_block_builder *block)
{
    return block->limit;
}

static void emit(lw_block_builder *block, lw_uop uop)
{
    LW_PUSH(block->uops, uop);
}

static lw_operand emit_result(lw_block_builder *block, lw_uop uop)
{
    uop.result = lw_operand_at(LW_BANK_TEMPORARY, block->temporary_count++);
    emit(block, uop);
    return uop.result;
}

/* A term for whatever `operand` holds. */
static lw_term *placeholder(lw_block_builder *block, lw_operand operand, unsigned width)
{
    lw_symbol symbol = {.kind = LW_SYMBOL_LOCAL, .index = operand, .name = "local"};
    return lw_symbol_term(block->terms, &symbol, width);
}

static const lw_table *keep_table(lw_block_builder *block, lw_table table)
{
    const lw_table *kept = lw_map_get_pointer(&block->tables, table.hash);
    if (!kept) {
        table.bytes = lw_arena_copy(block->arena, table.bytes, table.size);
        kept = lw_arena_copy(block->arena, &table, sizeof table);
        lw_map_put_pointer(&block->tables, table.hash, kept);
    }
    return kept;
}

static lw_operand emit_term(lw_block_builder *block, lw_term *term)
{
    if (lw_is_const(term)) {
        LW_PUSH(block->constants, (lw_value){.constant = term->value});
        return lw_operand_at(LW_BANK_CONSTANT, (uint32_t)block->constants.count - 1);
    }
    if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_LOCAL)
        return term->symbol->index;
    if (term->op == LW_OP_SYMBOL)
        return emit_result(block,
                           (lw_uop){.operation.op = LW_UOP_REGION, .value = term->symbol->index});

    assert(term->op != LW_OP_READ);
    lw_uop uop = {.operation = term->operation};
    lw_operand *operands[] = {&uop.a, &uop.b, &uop.c};
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++)
        *operands[i] = term->operands[i] ? block->operands.items[term->operands[i]->id] : uop.a;
    if (term->op == LW_OP_LOOKUP)
        uop.table = keep_table(block, *term->table);
    else if (lw_split_constant(term, &uop.value) != term)
        uop.operation.op = LW_UOP_ADD_CONST;
    return emit_result(block, uop);
}

static lw_operand operand_for(lw_block_builder *block, lw_term *term)
{
    LW_EXTEND(block->operands, term->id + 1);
    lw_walk_from(&block->emitted, term);
    LW_EACH (next, block->emitted.order)
        block->operands.items[(*next)->id] = emit_term(block, *next);
    return block->operands.items[term->id];
}

static const char *keep_text(lw_block_builder *block, const char *text)
{
    return text ? lw_arena_string(block->arena, text) : NULL;
}

void lw_block_instruction(lw_block_builder *block, lw_location location)
{
    emit(block, (lw_uop){.operation.op = LW_UOP_INSTRUCTION, .location = location});
}

lw_term *lw_block_get(lw_block_builder *block, uint32_t slot, unsigned width)
{
    uint64_t number = lw_map_get(&block->assignment_of, slot);
    if (number - 1 < block->assignments.count && block->assignments.items[number - 1].value)
        return block->assignments.items[number - 1].value;
    block->slot_count = LW_MAX(block->slot_count, slot + 1);
    return placeholder(block, lw_operand_at(LW_BANK_SLOT, slot), width);
}

void lw_block_set(lw_block_builder *block, uint32_t slot, lw_term *value)
{
    uint64_t *number = lw_map_at(&block->assignment_of, slot);
    if (!*number) {
        LW_PUSH(block->assignments, (assignment){.slot = slot});
        *number = block->assignments.count;
    }
    block->assignments.items[*number - 1].value = value;
    block->slot_count = LW_MAX(block->slot_count, slot + 1);
}

void lw_block_discard(lw_block_builder *block, uint32_t slot)
{
    lw_block_set(block, slot, NULL);
}

lw_term *lw_block_pointer(lw_block_builder *block, lw_term *address)
{
    return placeholder(block, operand_for(block, address), address->width);
}

void lw_block_access(lw_block_builder *block, lw_access_kind kind, lw_term *address, uint32_t size)
{
    lw_block_access_if(block, lw_const(block->terms, 1, 1), kind, address, size);
}

void lw_block_access_if(lw_block_builder *block, lw_term *guard, lw_access_kind kind,
                        lw_term *address, uint32_t size)
{
    lw_uop uop = {.operation = {.op = LW_UOP_ACCESS, .immediate = kind}, .size = size};
    lw_term *part = lw_split_constant(address, &uop.value);
    uop.a = operand_for(block, part ? part : lw_const(block->terms, 0, 64));
    uop.b = operand_for(block, guard);
    emit(block, uop);
}

lw_term *lw_block_load(lw_block_builder *block, uint32_t offset, unsigned width)
{
    lw_uop uop = {.operation = {.op = LW_UOP_LOAD, .width = width}, .value = offset};
    return placeholder(block, emit_result(block, uop), width);
}

void lw_block_store(lw_block_builder *block, uint32_t offset, lw_term *value)
{
    emit(block, (lw_uop){.operation = {.op = LW_UOP_STORE, .width = value->width},
                         .a = operand_for(block, value),
                         .value = offset});
}

static void emit_transfer(lw_block_builder *block, lw_uop_code code, lw_term *to, lw_term *source,
                          lw_term *size)
{
    lw_uop uop = {.operation.op = code, .a = operand_for(block, to)};
    uop.b = operand_for(block, source);
    uop.c = operand_for(block, size);
    emit(block, uop);
}

void lw_block_copy(lw_block_builder *block, lw_term *to, lw_term *from, lw_term *size)
{
    emit_transfer(block, LW_UOP_COPY, to, from, size);
}

void lw_block_fill(lw_block_builder *block, lw_term *to, lw_term *byte, lw_term *size)
{
    emit_transfer(block, LW_UOP_FILL, to, byte, size);
}

void lw_block_require(lw_block_builder *block, lw_term *condition, lw_assumption reason)
{
    if (!lw_is_value(condition, 1))
        emit(block, (lw_uop){.operation = {.op = LW_UOP_REQUIRE, .immediate = reason},
                             .a = operand_for(block, condition)});
}

void lw_block_stop_if(lw_block_builder *block, lw_term *condition, lw_end end, const char *detail)
{
    if (!lw_is_value(condition, 0))
        emit(block, (lw_uop){.operation = {.op = LW_UOP_STOP_IF, .immediate = end},
                             .a = operand_for(block, condition),
                             .text = keep_text(block, detail)});
}

lw_term *lw_block_fresh(lw_block_builder *block, const char *name, unsigned width)
{
    lw_uop uop = {.operation = {.op = LW_UOP_FRESH, .width = width},
                  .text = keep_text(block, name)};
    return placeholder(block, emit_result(block, uop), width);
}

lw_term *lw_block_probe(lw_block_builder *block, lw_probe probe, lw_term *a, lw_term *b,
                        unsigned width)
{
    lw_term *zero = lw_const(block->terms, 0, 64);
    lw_uop uop = {.operation = {LW_UOP_PROBE, width, a ? a->width : 64, probe.kind},
                  .a = operand_for(block, a ? a : zero),
                  .size = probe.number,
                  .text = keep_text(block, probe.text)};
    uop.b = operand_for(block, b ? b : zero);
    lw_operand result = emit_result(block, uop);
    return width ? placeholder(block, result, width) : NULL;
}

void lw_block_effect(lw_block_builder *block, lw_effect effect)
{
    emit(block, (lw_uop){.operation = {.op = LW_UOP_EFFECT, .immediate = effect}});
}

void lw_block_frame(lw_block_builder *block, lw_term *top, const lw_frame *frame)
{
    emit(block,
         (lw_uop){.operation.op = LW_UOP_FRAME, .a = operand_for(block, top), .frame = frame});
}

/* An operand for `term` that writing the slots leaves alone. */
static lw_operand lasting_operand(lw_block_builder *block, lw_term *term)
{
    lw_operand operand = operand_for(block, term);
    if (lw_operand_bank(operand) != LW_BANK_SLOT ||
        !lw_map_get(&block->assignment_of, lw_operand_index(operand)))
        return operand;
    return emit_result(block, (lw_uop){.operation.op = LW_UOP_MOVE, .a = operand});
}

static void write_slots(lw_block_builder *block)
{
    LW_EACH (change, block->assignments) {
        lw_operand slot = lw_operand_at(LW_BANK_SLOT, change->slot);
        if (change->value && operand_for(block, change->value) == slot)
            change->value = NULL;
        if (change->value)
            change->source = lasting_operand(block, change->value);
    }
    LW_EACH (change, block->assignments)
        if (change->value)
            emit(block, (lw_uop){.operation = {.op = LW_UOP_MOVE, .width = change->value->width},
                                 .result = lw_operand_at(LW_BANK_SLOT, change->slot),
                                 .a = change->source});
    block->assignments.count = 0;
    lw_map_clear(&block->assignment_of);
}

static void terminate(lw_block_builder *block, lw_uop uop, lw_term *operand)
{
    if (operand)
        uop.a = lasting_operand(block, operand);
    write_slots(block);
    emit(block, uop);
}

void lw_block_jump(lw_block_builder *block, lw_location target)
{
    terminate(block, (lw_uop){.operation.op = LW_UOP_JUMP, .location = target}, NULL);
}

void lw_block_branch(lw_block_builder *block, lw_term *condition, lw_location taken,
                     lw_location not_taken)
{
    lw_term *inverse = lw_negated(condition);
    terminate(block,
              (lw_uop){.operation.op = LW_UOP_BRANCH, .location = inverse ? not_taken : taken},
              inverse ? inverse : condition);
    lw_block_jump(block, inverse ? taken : not_taken);
}

void lw_block_stop(lw_block_builder *block, lw_end end, const char *detail)
{
    lw_block_stop_if(block, lw_const(block->terms, 1, 1), end, detail);
}

void lw_block_jump_to(lw_block_builder *block, lw_term *address)
{
    terminate(block, (lw_uop){.operation.op = LW_UOP_JUMP_TO}, address);
}

void lw_block_call(lw_block_builder *block, lw_term *address, uint32_t window, lw_location resume)
{
    terminate(block, (lw_uop){.operation.op = LW_UOP_CALL, .size = window, .location = resume},
              address);
}

void lw_block_return(lw_block_builder *block)
{
    terminate(block, (lw_uop){.operation.op = LW_UOP_RETURN}, NULL);
}

static lw_block *finish(lw_block_builder *builder)
{
    lw_arena *arena = builder->arena;
    lw_block *block = LW_ARENA_NEW(arena, lw_block, 1);
    *block = (lw_block){
        .uops = lw_arena_copy(arena, builder->uops.items, builder->uops.count * sizeof(lw_uop)),
        .uop_count = builder->uops.count,
        .constants = lw_arena_copy(arena, builder->constants.items,
                                   builder->constants.count * sizeof(lw_value)),
        .slot_count = builder->slot_count,
        .temporary_count = builder->temporary_count,
    };
    free(builder->uops.items);
    free(builder->constants.items);
    free(builder->assignments.items);
    free(builder->operands.items);
    lw_map_free(&builder->assignment_of);
    lw_map_free(&builder->tables);
    lw_walk_free(&builder->emitted);
    lw_terms_free(builder->terms);
    return block;
}

lw_block *lw_block_lift(lw_program *program, lw_location location, lw_location limit,
                        lw_arena *arena)
{
    lw_block_builder builder = {.terms = lw_terms_new(), .arena = arena, .limit = limit};
    program->methods->lift(program, location, &builder);
    return finish(&builder);
}

lw_block *lw_block_stub(const lw_program *program, size_t index, lw_arena *arena)
{
    lw_block_builder builder = {.terms = lw_terms_new(), .arena = arena};
    emit(&builder, (lw_uop){.operation.op = LW_UOP_STUB, .value = index});
    if (program->level == LW_LEVEL_IR) {
        lw_block_return(&builder);
        return finish(&builder);
    }
    uint32_t stack = program->convention->stack;
    lw_term *top = lw_block_get(&builder, stack, 64);
    lw_block_access(&builder, LW_ACCESS_HIDDEN, top, sizeof(uint64_t));
    lw_block_set(&builder, stack, lw_binary_const(builder.terms, LW_OP_ADD, top, sizeof(uint64_t)));
    lw_block_jump_to(&builder, lw_block_load(&builder, 0, 64));
    return finish(&builder);
}
