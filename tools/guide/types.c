/* C's scalar types on x86-64 Linux, and the conversions between them. */
#include "guide/value.h"

#include "support/bits.h"

const lw_type lw_c_bool = {.kind = LW_TYPE_BOOL, .name = "_Bool", .size = 1};
const lw_type lw_c_float = {.kind = LW_TYPE_FLOAT, .name = "float", .size = 4};
const lw_type lw_c_double = {.kind = LW_TYPE_FLOAT, .name = "double", .size = 8};

/* `long long` behaves as `long` does, and `char` as `signed char`. */
const lw_type *lw_c_integer(lw_type_kind kind, uint64_t size)
{
    static const lw_type integers[2][4] = {
        {{.kind = LW_TYPE_SIGNED, .name = "char", .size = 1},
         {.kind = LW_TYPE_SIGNED, .name = "short", .size = 2},
         {.kind = LW_TYPE_SIGNED, .name = "int", .size = 4},
         {.kind = LW_TYPE_SIGNED, .name = "long", .size = 8}},
        {{.kind = LW_TYPE_UNSIGNED, .name = "unsigned char", .size = 1},
         {.kind = LW_TYPE_UNSIGNED, .name = "unsigned short", .size = 2},
         {.kind = LW_TYPE_UNSIGNED, .name = "unsigned int", .size = 4},
         {.kind = LW_TYPE_UNSIGNED, .name = "unsigned long", .size = 8}}};
    return &integers[kind != LW_TYPE_SIGNED][lw_bit_length(size - 1) & 3];
}

const lw_type *lw_c_pointer(lw_guide *guide, const lw_type *target)
{
    lw_type pointer = {.kind = LW_TYPE_POINTER, .size = 8, .target = target};
    return lw_arena_copy(&guide->source.arena, &pointer, sizeof pointer);
}

const lw_type *lw_c_typedef(const char *name)
{
    /* The short names are how `show` writes casts. */
    static const struct {
        uint64_t size;
        const char *with_sign, *without;
    } names[] = {
        {1, "int8_t", "uint8_t"},
        {1, "i8", "u8"},
        {2, "int16_t", "uint16_t"},
        {2, "i16", "u16"},
        {4, "i32", "u32"},
        {4, "int32_t", "uint32_t"},
        {8, "int64_t", "uint64_t"},
        {8, "i64", "u64"},
        {8, "intptr_t", "uintptr_t"},
        {8, "ssize_t", "size_t"},
        {8, "ptrdiff_t", "size_t"},
        {8, "intmax_t", "uintmax_t"},
    };
    for (size_t i = 0; i < LW_COUNT(names); i++) {
        if (strcmp(name, names[i].with_sign) == 0)
            return lw_c_integer(LW_TYPE_SIGNED, names[i].size);
        if (strcmp(name, names[i].without) == 0)
            return lw_c_integer(LW_TYPE_UNSIGNED, names[i].size);
    }
    return strcmp(name, "bool") == 0 ? &lw_c_bool : NULL;
}

bool lw_c_is_integer(const lw_type *type)
{
    return type->kind == LW_TYPE_SIGNED || type->kind == LW_TYPE_UNSIGNED ||
           type->kind == LW_TYPE_BOOL;
}

bool lw_c_is_scalar(const lw_type *type)
{
    bool has_kind = lw_c_is_integer(type) || type->kind == LW_TYPE_POINTER ||
                    (type->kind == LW_TYPE_FLOAT && type->size >= sizeof(float));
    return has_kind && type->size <= 8 && lw_is_power_of_two(type->size);
}

const char *lw_c_describe(const lw_type *type)
{
    static const char *const kinds[] = {
        [LW_TYPE_SIGNED] = "an integer",  [LW_TYPE_UNSIGNED] = "an integer",
        [LW_TYPE_BOOL] = "a boolean",     [LW_TYPE_FLOAT] = "a floating-point number",
        [LW_TYPE_POINTER] = "a pointer",  [LW_TYPE_ARRAY] = "an array",
        [LW_TYPE_STRUCT] = "a struct",    [LW_TYPE_UNION] = "a union",
        [LW_TYPE_FUNCTION] = "a function"};
    bool is_record = type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION;
    return is_record && type->name ? type->name : kinds[type->kind];
}

const lw_type *lw_c_promoted(const lw_guide_value *value)
{
    const lw_type *type = value->type;
    if (!lw_c_is_integer(type))
        return type;
    uint64_t bits = value->bit_size ? value->bit_size : 8 * type->size;
    if (bits < 32)
        return lw_c_integer(LW_TYPE_SIGNED, 4);
    return lw_c_integer(type->kind, bits == 32 ? 4 : type->size);
}

const lw_type *lw_c_common_type(const lw_guide_value *a, const lw_guide_value *b)
{
    const lw_type *first = lw_c_promoted(a), *second = lw_c_promoted(b);
    if (first->kind == LW_TYPE_POINTER || second->kind == LW_TYPE_POINTER)
        return first->kind == LW_TYPE_POINTER && (first->target || lw_c_is_integer(second))
                   ? first
                   : second;
    if ((first->kind == LW_TYPE_FLOAT) != (second->kind == LW_TYPE_FLOAT))
        return first->kind == LW_TYPE_FLOAT ? first : second;
    if (first->size != second->size)
        return first->size > second->size ? first : second;
    return first->kind == LW_TYPE_UNSIGNED ? first : second;
}

lw_term *lw_c_truth(lw_guide *guide, const lw_guide_value *value)
{
    lw_op equal = value->type->kind == LW_TYPE_FLOAT ? LW_OP_FEQ : LW_OP_EQ;
    return lw_not(guide->terms, lw_binary_const(guide->terms, equal, value->term, 0));
}

lw_guide_value lw_c_from_truth(lw_guide *guide, lw_term *truth)
{
    return (lw_guide_value){.type = lw_c_integer(LW_TYPE_SIGNED, 4),
                            .term = lw_zext(guide->terms, truth, 32)};
}

lw_guide_value lw_c_constant(lw_guide *guide, const lw_type *type, uint64_t bits)
{
    return (lw_guide_value){.type = type, .term = lw_const(guide->terms, bits, 8 * type->size)};
}

static lw_term *resized(lw_terms *terms, const lw_guide_value *value, unsigned width)
{
    return (value->type->kind == LW_TYPE_SIGNED ? lw_sext : lw_zext)(terms, value->term, width);
}

/* Terms convert signed numbers only. A larger one is halved, keeping its last bit for rounding. */
static lw_term *float_from_integer(lw_terms *terms, const lw_guide_value *value, unsigned width)
{
    lw_term *wide = resized(terms, value, 64);
    lw_term *direct = lw_convert(terms, LW_OP_FROM_SIGNED, wide, width);
    if (value->type->kind == LW_TYPE_SIGNED)
        return direct;
    lw_term *half = lw_or(terms, lw_binary_const(terms, LW_OP_LSHR, wide, 1),
                          lw_binary_const(terms, LW_OP_AND, wide, 1));
    half = lw_convert(terms, LW_OP_FROM_SIGNED, half, width);
    return lw_ite(terms, lw_binary_const(terms, LW_OP_SLT, wide, 0),
                  lw_binary(terms, LW_OP_FADD, half, half), direct);
}

static lw_term *integer_from_float(lw_terms *terms, lw_term *number, const lw_type *type)
{
    lw_term *direct = lw_convert(terms, LW_OP_TO_SIGNED, number, 64);
    if (type->kind == LW_TYPE_SIGNED || type->size < 8)
        return lw_zext(terms, direct, 8 * type->size);
    lw_term *sign = lw_const(terms, lw_sign_bit(64), 64);
    lw_term *least = lw_convert(terms, LW_OP_FROM_SIGNED, sign, number->width);
    lw_term *excess = lw_binary(terms, LW_OP_FADD, number, least);
    excess = lw_xor(terms, lw_convert(terms, LW_OP_TO_SIGNED, excess, 64), sign);
    return lw_ite(terms, lw_eq(terms, direct, sign), excess, direct);
}

static lw_term *converted_term(lw_guide *guide, const lw_guide_value *value, const lw_type *type)
{
    lw_terms *terms = guide->terms;
    unsigned width = 8 * type->size;
    if (type->kind == LW_TYPE_BOOL)
        return lw_zext(terms, lw_c_truth(guide, value), width);
    if (value->type->kind != LW_TYPE_FLOAT)
        return (type->kind == LW_TYPE_FLOAT ? float_from_integer : resized)(terms, value, width);
    if (type->kind != LW_TYPE_FLOAT)
        return integer_from_float(terms, value->term, type);
    return width == value->term->width ? value->term
                                       : lw_convert(terms, LW_OP_FCONVERT, value->term, width);
}

lw_guide_value lw_c_converted(lw_guide *guide, const lw_guide_value *value, const lw_type *type)
{
    lw_term *term = converted_term(guide, value, type);
    return (lw_guide_value){
        .type = type, .term = term, .provenance = term == value->term ? value->provenance : NULL};
}
