/* Decodes what the records of a distillate file refer to: strings, types, tables and terms. */
#include "distillate/decoder.h"

#include "support/bits.h"

static bool within_limit(lw_decoder *decoder, bool is_within, const char *excess)
{
    if (!is_within && !decoder->fault)
        decoder->excess = excess;
    return lw_require(decoder, is_within);
}

size_t lw_take_count(lw_decoder *decoder)
{
    uint64_t count = lw_take_up_to(decoder, UINT32_MAX);
    return lw_require(decoder, count <= decoder->rest.size) ? count : 0;
}

unsigned lw_take_kind(lw_decoder *decoder, unsigned last)
{
    uint64_t kind = lw_take_up_to(decoder, UINT8_MAX);
    decoder->newer |= kind > last;
    return lw_require(decoder, kind <= last) ? (unsigned)kind : 0;
}

lw_trace lw_take_bytes(lw_decoder *decoder)
{
    size_t size = lw_take_count(decoder);
    lw_trace bytes = {decoder->rest.bytes, size};
    decoder->rest = (lw_trace){bytes.bytes + size, decoder->rest.size - size};
    return bytes;
}

const char *lw_take_string(lw_decoder *decoder)
{
    size_t number = lw_take_up_to(decoder, decoder->strings.count);
    return number ? decoder->strings.items[number - 1] : NULL;
}

const char *lw_take_name(lw_decoder *decoder)
{
    const char *name = lw_take_string(decoder);
    return name ? name : "";
}

const lw_type *lw_take_type(lw_decoder *decoder)
{
    size_t number = lw_take_up_to(decoder, decoder->types.capacity);
    return number ? &decoder->types.items[number - 1] : NULL;
}

lw_term *lw_take_term(lw_decoder *decoder)
{
    size_t number = lw_take_up_to(decoder, decoder->terms.count);
    return number ? decoder->terms.items[number - 1] : NULL;
}

void lw_define_string(lw_decoder *decoder)
{
    lw_trace text = lw_take_bytes(decoder);
    if (lw_require(decoder, text.size && !text.bytes[text.size - 1]) &&
        within_limit(decoder, text.size - 1 <= LW_LONGEST_STRING, "a name is over 64 KB long"))
        LW_PUSH(decoder->strings, (const char *)text.bytes);
}

void lw_define_type(lw_decoder *decoder)
{
    lw_arena *arena = &decoder->distillate->arena;
    if (!decoder->types.items) { /* all at once, since they refer to those that follow */
        decoder->types.items = LW_ARENA_NEW(arena, lw_type, decoder->count);
        decoder->types.capacity = decoder->count;
    }
    lw_type *type = &decoder->types.items[decoder->types.count++];
    type->kind = lw_take_kind(decoder, LW_TYPE_FUNCTION);
    type->name = lw_take_string(decoder);
    type->size = lw_take(decoder);
    type->target = lw_take_type(decoder);
    type->alignment = (uint32_t)lw_take_up_to(decoder, UINT32_MAX);
    type->member_count = lw_take_count(decoder);
    lw_member *members = LW_ARENA_NEW(arena, lw_member, type->member_count);
    for (size_t i = 0; i < type->member_count; i++) {
        members[i].name = lw_take_string(decoder);
        members[i].type = lw_take_type(decoder);
        members[i].bit_offset = lw_take(decoder);
        members[i].bit_size = (uint32_t)lw_take_up_to(decoder, UINT32_MAX);
        members[i].alignment = (uint32_t)lw_take_up_to(decoder, UINT32_MAX);
        members[i].spelling = lw_take_string(decoder);
    }
    type->members = members;
}

/* A type with all that it holds written out. */
typedef struct bulk {
    uint32_t levels, members;
} bulk;

/* A cycle shows as nesting without end. */
static bulk bulk_of(lw_decoder *decoder, bulk *known, const lw_type *type, unsigned depth)
{
    static const char too_deep[] = "a type holds itself, or is nested over 1,024 deep";
    if (!type || !within_limit(decoder, depth < LW_DEEPEST_TYPE, too_deep))
        return (bulk){0};
    bulk *own = &known[type - decoder->types.items];
    if (!own->levels) {
        const lw_type *element = type->kind == LW_TYPE_ARRAY ? type->target : NULL;
        bulk sum = bulk_of(decoder, known, element, depth + 1);
        for (size_t i = 0; i < type->member_count && !decoder->fault; i++) {
            bulk member = bulk_of(decoder, known, type->members[i].type, depth + 1);
            sum = (bulk){LW_MAX(sum.levels, member.levels), sum.members + member.members + 1};
            within_limit(decoder, sum.members <= LW_MOST_MEMBERS,
                         "a type has over a million members, with those of its members");
        }
        *own = (bulk){sum.levels + 1, sum.members};
    }
    within_limit(decoder, own->levels <= LW_DEEPEST_TYPE, too_deep);
    return *own;
}

void lw_check_types(lw_decoder *decoder)
{
    bulk *known = LW_NEW(bulk, decoder->types.count);
    LW_EACH (type, decoder->types)
        bulk_of(decoder, known, type, 0);
    free(known);
}

void lw_define_table(lw_decoder *decoder)
{
    lw_trace table = lw_take_bytes(decoder);
    LW_PUSH(decoder->tables, lw_table_new(decoder->distillate->terms, table.bytes, table.size));
}

static void take_range(lw_decoder *decoder, lw_range *range, unsigned width)
{
    range->zeros = lw_take_up_to(decoder, lw_mask(width));
    range->ones = lw_take_up_to(decoder, lw_mask(width));
    range->low = lw_take_up_to(decoder, lw_mask(width));
    range->span = lw_take_up_to(decoder, lw_mask(width));
    lw_require(decoder, !(range->zeros & range->ones));
}

static void take_symbol(lw_decoder *decoder, lw_symbol *symbol, lw_range *range, unsigned width)
{
    symbol->kind = lw_take_kind(decoder, LW_SYMBOL_RESULT);
    symbol->index = (uint32_t)lw_take_up_to(decoder, UINT32_MAX);
    symbol->name = lw_take_name(decoder);
    symbol->extent = lw_take(decoder);
    if (lw_take_up_to(decoder, true)) {
        take_range(decoder, range, width);
        symbol->range = range;
    }
    const lw_distillate *distillate = decoder->distillate;
    if (symbol->kind == LW_SYMBOL_REGION)
        lw_require(decoder, symbol->index < distillate->regions.count &&
                                distillate->regions.items[symbol->index].name);
    if (symbol->kind == LW_SYMBOL_REGION || symbol->kind == LW_SYMBOL_STACK)
        lw_require(decoder, width == 64);
}

static void take_operands(lw_decoder *decoder, struct lw_term *shape)
{
    for (unsigned i = 0; i < lw_ops[shape->op].arity; i++) {
        size_t back = lw_take_up_to(decoder, decoder->terms.count);
        if (lw_require(decoder, back > 0))
            shape->operands[i] = decoder->terms.items[decoder->terms.count - back];
    }
    shape->operand_width = shape->operands[0] ? shape->operands[0]->width : 0;
}

void lw_define_term(lw_decoder *decoder)
{
    struct lw_term shape = {0};
    lw_symbol symbol = {0};
    lw_range range;
    shape.op = (uint8_t)lw_take_kind(decoder, LW_OP_COUNT - 1);
    shape.width = (uint8_t)lw_take_up_to(decoder, 64);
    shape.immediate = (uint8_t)lw_take_up_to(decoder, UINT8_MAX);
    take_operands(decoder, &shape);
    if (shape.op == LW_OP_CONST) {
        shape.value = lw_take_up_to(decoder, lw_mask(shape.width));
    } else if (shape.op == LW_OP_SYMBOL) {
        take_symbol(decoder, &symbol, &range, shape.width);
        shape.symbol = &symbol;
    } else if (shape.op == LW_OP_LOOKUP) {
        size_t number = lw_take_up_to(decoder, decoder->tables.count);
        if (lw_require(decoder, number > 0))
            shape.table = decoder->tables.items[number - 1];
    }
    if (!decoder->fault && lw_require(decoder, lw_term_is_well_formed(&shape)))
        LW_PUSH(decoder->terms, lw_intern(decoder->distillate->terms, &shape));
}
