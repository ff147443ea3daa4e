/* The x87, as compilers use it for long double. The ABI keeps its stack from overflowing, so the
 * slots hold values and no tags. The control word may change the rounding and nothing else. */
#include "term/extended.h"
#include "x86/flags.h"

/* Variants. */
enum {
    POPS = 3, /* a field: how many */
    POP = 1,
    POP_TWICE = 2,
    INTEGER = 4,    /* the operand in memory is one */
    REVERSED = 8,   /* the destination is the second operand */
    TRUNCATE = 16,  /* whatever the control word says */
    TO_RFLAGS = 32, /* and not to the status word */
};

enum {
    ROUNDING_SHIFT = 10,
    MODE_BITS = 0x033f, /* the precision and the exception masks */
    CONTROL_BITS = 0x1f3f,
    CONDITION_BITS = 0x4700,
};

static lw_extended get_stack(x86_lifter *x, unsigned depth)
{
    return (lw_extended){lw_block_get(x->block, LW_X86_SIGNIFICANDS + depth, 64),
                         lw_block_get(x->block, LW_X86_EXPONENTS + depth, 16)};
}

static void set_stack(x86_lifter *x, unsigned depth, lw_extended value)
{
    lw_block_set(x->block, LW_X86_SIGNIFICANDS + depth, value.significand);
    lw_block_set(x->block, LW_X86_EXPONENTS + depth, value.exponent);
}

static void push(x86_lifter *x, lw_extended value)
{
    for (unsigned depth = LW_X86_STACK_DEPTH - 1; depth > 0; depth--)
        set_stack(x, depth, get_stack(x, depth - 1));
    set_stack(x, 0, value);
}

static void pop_as_told(x86_lifter *x)
{
    unsigned count = x->rule->variant & POPS;
    for (unsigned depth = 0; count && depth + count < LW_X86_STACK_DEPTH; depth++)
        set_stack(x, depth, get_stack(x, depth + count));
}

static lw_term *control_word(x86_lifter *x)
{
    return lw_block_get(x->block, LW_X86_X87_CONTROL, 16);
}

static lw_term *rounding(x86_lifter *x)
{
    if (x->rule->variant & TRUNCATE)
        return lw_const(x->terms, LW_ROUND_TO_ZERO, 2);
    return lw_extract(x->terms, control_word(x), ROUNDING_SHIFT, 2);
}

/* The operand that the ModRM byte names, which is the same as st1 where none is written out. */
static unsigned named_depth(const x86_lifter *x)
{
    return x->instruction.info.raw.modrm.rm;
}

static lw_extended read_named(x86_lifter *x)
{
    if (!x86_is_memory(x, 0))
        return get_stack(x, named_depth(x));
    if (x->rule->variant & INTEGER)
        return lw_extended_from_signed(x->terms, x86_read(x, 0));
    if (x86_width(x, 0) <= 64)
        return lw_extended_from_float(x->terms, x86_read(x, 0));
    x86_access(x, 0);
    lw_term *significand = lw_block_load(x->block, 0, 64);
    return (lw_extended){significand, lw_block_load(x->block, 8, 16)};
}

static void write_named(x86_lifter *x, lw_extended value)
{
    unsigned width = x86_width(x, 0);
    if (!x86_is_memory(x, 0)) {
        set_stack(x, named_depth(x), value);
    } else if (x->rule->variant & INTEGER) {
        x86_write(x, 0, lw_extended_to_signed(x->terms, value, width, rounding(x)));
    } else if (width <= 64) {
        x86_write(x, 0, lw_extended_to_float(x->terms, value, width, rounding(x)));
    } else {
        x86_write(x, 0, value.significand);
        lw_block_store(x->block, 8, value.exponent);
    }
}

static void lift_load(x86_lifter *x)
{
    lw_extended value = read_named(x);
    push(x, x86_width(x, 0) <= 64 ? lw_extended_quiet(x->terms, value) : value);
}

/* The variant is the number. */
static void lift_load_integer(x86_lifter *x)
{
    push(x, lw_extended_from_signed(x->terms, lw_const(x->terms, x->rule->variant, 64)));
}

static void lift_store(x86_lifter *x)
{
    write_named(x, get_stack(x, 0));
    pop_as_told(x);
}

static void lift_exchange(x86_lifter *x)
{
    lw_extended top = get_stack(x, 0);
    set_stack(x, 0, get_stack(x, named_depth(x)));
    set_stack(x, named_depth(x), top);
}

/* The variant is the code of the jcc with the same condition. */
static void lift_conditional_move(x86_lifter *x)
{
    lw_term *condition = x86_condition(x, x->rule->variant);
    set_stack(x, 0,
              lw_extended_ite(x->terms, condition, get_stack(x, named_depth(x)), get_stack(x, 0)));
}

static void watch(x86_lifter *x, lw_extended operand)
{
    x86_watch_operand(x, operand.significand);
    x86_watch_operand(x, operand.exponent);
}

static void lift_arithmetic(x86_lifter *x)
{
    static lw_extended (*const operations[])(lw_terms *, lw_extended, lw_extended, lw_term *) = {
        [LW_OP_FADD] = lw_extended_add,
        [LW_OP_FSUB] = lw_extended_subtract,
        [LW_OP_FMUL] = lw_extended_multiply,
        [LW_OP_FDIV] = lw_extended_divide,
    };
    bool to_named = !x86_is_memory(x, 0) && x86_operand(x, 0)->reg.value != ZYDIS_REGISTER_ST0;
    lw_extended operands[] = {get_stack(x, 0), read_named(x)};
    for (unsigned i = 0; x->rule->op == LW_OP_FDIV && i < LW_COUNT(operands); i++)
        watch(x, operands[i]);
    bool first = to_named != ((x->rule->variant & REVERSED) != 0);
    set_stack(x, to_named ? named_depth(x) : 0,
              operations[x->rule->op](x->terms, operands[first], operands[!first], rounding(x)));
    pop_as_told(x);
}

static void lift_negate(x86_lifter *x)
{
    set_stack(x, 0, lw_extended_negate(x->terms, get_stack(x, 0)));
}

static void lift_absolute(x86_lifter *x)
{
    set_stack(x, 0, lw_extended_absolute(x->terms, get_stack(x, 0)));
}

static void lift_square_root(x86_lifter *x)
{
    watch(x, get_stack(x, 0));
    set_stack(x, 0, lw_extended_square_root(x->terms, get_stack(x, 0), rounding(x)));
}

static void lift_round(x86_lifter *x)
{
    set_stack(x, 0, lw_extended_round(x->terms, get_stack(x, 0), rounding(x)));
}

static void set_condition_codes(x86_lifter *x, lw_term *c3, lw_term *c2, lw_term *c1, lw_term *c0)
{
    lw_terms *t = x->terms;
    lw_term *codes = lw_concat(t, c3, lw_zext(t, lw_concat(t, c2, lw_concat(t, c1, c0)), 6));
    lw_block_set(x->block, LW_X86_X87_CONDITION,
                 lw_binary_const(t, LW_OP_SHL, lw_zext(t, codes, 16), 8));
}

static void compare_with(x86_lifter *x, lw_extended other)
{
    lw_terms *t = x->terms;
    lw_extended_order order = lw_extended_compare(t, get_stack(x, 0), other);
    x86_flags flags = x86_ordering_flags(x, order.less, order.equal, order.greater);
    if (x->rule->variant & TO_RFLAGS)
        x86_set_flags(x, flags);
    else
        set_condition_codes(x, flags.zero, lw_and(t, flags.zero, flags.carry), lw_const(t, 0, 1),
                            flags.carry);
    pop_as_told(x);
}

static void lift_compare(x86_lifter *x)
{
    compare_with(x, read_named(x));
}

static void lift_compare_with_zero(x86_lifter *x)
{
    compare_with(x, lw_extended_from_signed(x->terms, lw_const(x->terms, 0, 64)));
}

static void lift_examine(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_extended_class is = lw_extended_classify(t, get_stack(x, 0));
    set_condition_codes(x, lw_or(t, is.zero, is.denormal),
                        lw_or(t, lw_or(t, is.normal, is.denormal), is.infinite), is.negative,
                        lw_or(t, is.nan, is.infinite));
}

/* The exception flags and the number of the top register are unknown. */
static void lift_store_status(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *codes = lw_block_get(x->block, LW_X86_X87_CONDITION, 16);
    x86_write(x, 0,
              lw_or(t, lw_binary_const(t, LW_OP_AND, codes, CONDITION_BITS),
                    lw_binary_const(t, LW_OP_AND, x86_fresh(x, 16), ~(uint64_t)CONDITION_BITS)));
}

static void lift_store_control(x86_lifter *x)
{
    x86_write(x, 0, control_word(x));
}

static void lift_load_control(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *word = x86_read(x, 0);
    lw_term *is_default = x86_is_zero(t, x86_and_not(t, word, x86_like(t, word, MODE_BITS)));
    lw_block_stop_if(x->block, lw_not(t, is_default), LW_END_UNKNOWN_INSTRUCTION,
                     "fldcw that lowers the precision or unmasks an exception");
    word = lw_binary_const(t, LW_OP_AND, word, CONTROL_BITS);
    lw_block_set(x->block, LW_X86_X87_CONTROL,
                 lw_binary_const(t, LW_OP_OR, word, LW_X86_DEFAULT_X87_CONTROL));
}

#define ARITHMETIC(name, operation, order)                                                         \
    X86_RULE(F##name, lift_arithmetic, .op = (operation), .variant = (order)),                     \
        X86_RULE(F##name##P, lift_arithmetic, .op = (operation), .variant = (order) | POP),        \
        X86_RULE(FI##name, lift_arithmetic, .op = (operation), .variant = (order) | INTEGER)

#define COMPARISONS(stem)                                                                          \
    X86_RULE(stem, lift_compare), X86_RULE(stem##P, lift_compare, .variant = POP),                 \
        X86_RULE(stem##PP, lift_compare, .variant = POP_TWICE),                                    \
        X86_RULE(stem##I, lift_compare, .variant = TO_RFLAGS),                                     \
        X86_RULE(stem##IP, lift_compare, .variant = TO_RFLAGS | POP)

#define MOVES(condition, code)                                                                     \
    X86_RULE(FCMOV##condition, lift_conditional_move, .variant = (code)),                          \
        X86_RULE(FCMOVN##condition, lift_conditional_move, .variant = (code) + 1)

const x86_rule x86_x87_rules[] = {
    X86_RULE(FLD, lift_load),
    X86_RULE(FILD, lift_load, .variant = INTEGER),
    X86_RULE(FLDZ, lift_load_integer, .variant = 0),
    X86_RULE(FLD1, lift_load_integer, .variant = 1),
    X86_RULE(FST, lift_store),
    X86_RULE(FSTP, lift_store, .variant = POP),
    X86_RULE(FIST, lift_store, .variant = INTEGER),
    X86_RULE(FISTP, lift_store, .variant = INTEGER | POP),
    X86_RULE(FISTTP, lift_store, .variant = INTEGER | POP | TRUNCATE),
    X86_RULE(FFREEP, pop_as_told, .variant = POP),
    X86_RULE(FXCH, lift_exchange),
    MOVES(B, 0x2),
    MOVES(E, 0x4),
    MOVES(BE, 0x6),
    MOVES(U, 0xa),

    ARITHMETIC(ADD, LW_OP_FADD, 0),
    ARITHMETIC(SUB, LW_OP_FSUB, 0),
    ARITHMETIC(SUBR, LW_OP_FSUB, REVERSED),
    ARITHMETIC(MUL, LW_OP_FMUL, 0),
    ARITHMETIC(DIV, LW_OP_FDIV, 0),
    ARITHMETIC(DIVR, LW_OP_FDIV, REVERSED),
    X86_RULE(FCHS, lift_negate),
    X86_RULE(FABS, lift_absolute),
    X86_RULE(FSQRT, lift_square_root),
    X86_RULE(FRNDINT, lift_round),

    COMPARISONS(FCOM),
    COMPARISONS(FUCOM),
    X86_RULE(FICOM, lift_compare, .variant = INTEGER),
    X86_RULE(FICOMP, lift_compare, .variant = INTEGER | POP),
    X86_RULE(FTST, lift_compare_with_zero),
    X86_RULE(FXAM, lift_examine),

    X86_RULE(FNSTSW, lift_store_status),
    X86_RULE(FNSTCW, lift_store_control),
    X86_RULE(FLDCW, lift_load_control),
    {0},
};
