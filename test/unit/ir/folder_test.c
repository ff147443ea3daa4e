/* Checks what instructions mean against LLVM's constant folder. Each case is a function of its
 * parameters, which we read as terms, and copies of it on seeded constants, which LLVM folds. */
#include "bridge/modules.h"
#include "generate.h"
#include "ir/value.h"
#include "support/bits.h"
#include "term/float.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <math.h>
#include <stdio.h>

enum {
    TRIALS = 48,
    MAX_PARTS = 64,
};

/* `body` computes `%r` from `%a`, `%b` and `%c`. In it and in `result`, `$` is the operands' type.
 */
typedef struct shape {
    const char *result, *body;
} shape;

#define BINARY(name) {"$", "%r = " name " $ %a, %b"}
#define COMPARE(name) {"i1", "%r = " name " $ %a, %b"}
#define CAST(name, to) {to, "%r = " name " $ %a to " to}
#define CALL(result, name, operands) {result, "%r = call " result " @llvm." name "(" operands ")"}
#define CALL1(name) CALL("$", name, "$ %a")
#define CALL2(name) CALL("$", name, "$ %a, $ %b")
#define CALL3(name) CALL("$", name, "$ %a, $ %b, $ %c")
#define CHECKED(name) CALL("{$, i1}", name ".with.overflow", "$ %a, $ %b")
#define SHIFT(operation)                                                                           \
    {"$", "%w = call $ @llvm.ctpop($ -1)\n %n = urem $ %b, %w\n %r = " operation}

typedef struct bench {
    uint64_t seed;
    lw_arena arena;
    lw_ir_reader reader;
    LLVMModuleRef module;
    LLVMValueRef function;
    lw_ir_value parameters[3];
    uint64_t inputs[TRIALS][MAX_PARTS];
} bench;

static void write_with_type(FILE *file, const char *text, const char *type)
{
    for (; *text; text++)
        *text == '$' ? fputs(type, file) : fputc(*text, file);
}

static LLVMModuleRef parse(LLVMContextRef context, shape one, const char *type, char **text)
{
    size_t size;
    FILE *file = open_memstream(text, &size);
    for (unsigned i = 0; i <= TRIALS; i++) {
        char *function = lw_format("define %s @f%u($ %%a, $ %%b, $ %%c) {\n %s\n ret %s %%r\n}\n",
                                   one.result, i, one.body, one.result);
        write_with_type(file, function, type);
        free(function);
    }
    fclose(file);
    char *problem = NULL;
    LLVMModuleRef module = lw_llvm_read(context, *text, size, &problem);
    if (!module)
        fail_msg("%s on %s: %s", one.body, type, problem);
    return module;
}

static lw_ir_value leaf(void *context, LLVMValueRef operand)
{
    bench *test = context;
    for (unsigned i = 0; i < LW_COUNT(test->parameters); i++)
        if (operand == LLVMGetParam(test->function, i))
            return test->parameters[i];
    return lw_ir_result(&test->reader, operand);
}

static bool is_float(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(lw_ir_lane_type(type));
    return kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

/* Halves, powers of two and their neighbours. NaNs are quiet: LLVM's versions differ on the rest.
 */
static uint64_t random_float(uint64_t *seed, unsigned width)
{
    static const double specials[] = {0.0, INFINITY, NAN, 0.5};
    double values[] = {specials[random_below(seed, LW_COUNT(specials))],
                       random_below(seed, 20) / 2.0, ldexp(1, (int)random_below(seed, 130)),
                       ldexp((double)random_operand(seed, 53), (int)random_below(seed, 70) - 53),
                       lw_float_value(random_operand(seed, width), width)};
    uint64_t bits = lw_float_bits(values[random_below(seed, LW_COUNT(values))], width);
    bits = (bits - (random_below(seed, 4) == 0)) & lw_mask(width - 1);
    bits |= bits > lw_infinity(width) ? lw_quiet_bit(width) : 0;
    return random_below(seed, 3) ? bits : bits | lw_sign_bit(width);
}

static LLVMValueRef random_constant(bench *test, LLVMTypeRef type, uint64_t **next)
{
    LLVMTypeRef lane = lw_ir_lane_type(type);
    unsigned width = lw_ir_number_width(test->reader.layout, lane), limbs = (width + 63) / 64;
    LLVMTypeRef integer = LLVMIntTypeInContext(LLVMGetTypeContext(type), width);
    LLVMValueRef lanes[MAX_PARTS] = {0};
    for (unsigned i = 0; i < lw_ir_lane_count(type); i++, *next += limbs) {
        for (unsigned limb = 0; limb < limbs; limb++)
            (*next)[limb] = is_float(type)
                                ? random_float(&test->seed, width)
                                : random_operand(&test->seed, LW_MIN(64, width - 64 * limb));
        lanes[i] = LLVMConstBitCast(LLVMConstIntOfArbitraryPrecision(integer, limbs, *next), lane);
    }
    return lane == type ? lanes[0] : LLVMConstVector(lanes, lw_ir_lane_count(type));
}

static LLVMValueRef returned_by(LLVMValueRef function)
{
    return LLVMGetOperand(LLVMGetLastInstruction(LLVMGetEntryBasicBlock(function)), 0);
}

static lw_ir_value read_as_terms(bench *test)
{
    uint32_t symbols = 0;
    for (unsigned i = 0; i < LW_COUNT(test->parameters); i++) {
        lw_ir_value value = lw_ir_zero(&test->reader, LLVMTypeOf(LLVMGetParam(test->function, i)));
        for (unsigned part = 0; part < value.count; part++)
            value.parts[part] = lw_symbol_term(
                test->reader.terms, &(lw_symbol){LW_SYMBOL_INPUT, symbols++, .name = "x"},
                value.parts[part]->width);
        test->parameters[i] = value;
    }
    return lw_ir_operand(&test->reader, returned_by(test->function));
}

static void fold_copies(bench *test)
{
    LLVMValueRef copy = test->function;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        copy = LLVMGetNextFunction(copy);
        uint64_t *next = test->inputs[trial];
        for (LLVMValueRef a = LLVMGetFirstParam(copy); a; a = LLVMGetNextParam(a))
            LLVMReplaceAllUsesWith(a, random_constant(test, LLVMTypeOf(a), &next));
    }
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    assert_null(LLVMRunPasses(test->module, "instsimplify", NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

static bool is_defined(LLVMValueRef value)
{
    bool defined = LLVMIsConstant(value) && !LLVMIsUndef(value);
    for (int i = 0; defined && i < LLVMGetNumOperands(value); i++)
        defined = is_defined(LLVMGetOperand(value, i));
    return defined;
}

static bool agrees(bench *test, lw_ir_value ours, LLVMValueRef folded, const uint64_t *inputs)
{
    lw_ir_value theirs = lw_ir_operand(&test->reader, folded);
    if (!ours.parts || ours.count != theirs.count)
        return false;
    for (unsigned i = 0; i < ours.count; i++) {
        unsigned width = ours.parts[i]->width;
        uint64_t actual = evaluate_with(ours.parts[i], inputs), expected = theirs.parts[i]->value;
        bool both_nan = is_float(LLVMTypeOf(folded)) && isnan(lw_float_value(actual, width)) &&
                        isnan(lw_float_value(expected, width));
        if (width != theirs.parts[i]->width || (actual != expected && !both_nan))
            return false;
    }
    return true;
}

static void check(shape one, const char *type, uint64_t seed)
{
    char *text;
    LLVMContextRef context = LLVMContextCreate();
    bench test = {.seed = seed, .module = parse(context, one, type, &text)};
    test.reader = (lw_ir_reader){lw_terms_new(), &test.arena, LLVMGetModuleDataLayout(test.module),
                                 leaf, &test};
    test.function = LLVMGetFirstFunction(test.module);
    lw_ir_value ours = read_as_terms(&test);
    if (!ours.parts)
        fail_msg("%s on %s has no meaning", one.body, type);
    fold_copies(&test);

    unsigned compared = 0;
    LLVMValueRef copy = test.function;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        LLVMValueRef folded = returned_by(copy = LLVMGetNextFunction(copy));
        if (!is_defined(folded))
            continue;
        compared++;
        const uint64_t *inputs = test.inputs[trial];
        if (!agrees(&test, ours, folded, inputs))
            fail_msg("%s on %s should give %s for the parts %#lx, %#lx, %#lx...", one.body, type,
                     LLVMPrintValueToString(folded), inputs[0], inputs[1], inputs[2]);
    }
    if (compared < TRIALS / 8)
        fail_msg("LLVM folded %s on %s only %u times", one.body, type, compared);
    lw_terms_free(test.reader.terms);
    lw_arena_free(&test.arena);
    LLVMContextDispose(context);
    free(text);
}

/* The lists end in zeros. */
static void check_all(const shape *shapes, const char *const *types)
{
    uint64_t seed = 0;
    for (; shapes->body; shapes++)
        for (const char *const *type = types; *type; type++)
            check(*shapes, *type, seed += 1 << 20);
}

static void integers(void **state)
{
    (void)state;
    static const shape shapes[] = {
        BINARY("add"),
        BINARY("sub"),
        BINARY("mul"),
        BINARY("and"),
        BINARY("or"),
        BINARY("xor"),
        BINARY("udiv"),
        BINARY("sdiv"),
        BINARY("urem"),
        BINARY("srem"),
        SHIFT("shl $ %a, %n"),
        SHIFT("lshr $ %a, %n"),
        SHIFT("ashr $ %a, %n"),
        COMPARE("icmp eq"),
        COMPARE("icmp ne"),
        COMPARE("icmp ult"),
        COMPARE("icmp ule"),
        COMPARE("icmp ugt"),
        COMPARE("icmp uge"),
        COMPARE("icmp slt"),
        COMPARE("icmp sle"),
        COMPARE("icmp sgt"),
        COMPARE("icmp sge"),
        CAST("trunc", "i5"),
        CAST("zext", "i256"),
        CAST("sext", "i256"),
        CAST("uitofp", "float"),
        CAST("uitofp", "double"),
        CAST("sitofp", "float"),
        CAST("sitofp", "double"),
        CALL2("umin"),
        CALL2("umax"),
        CALL2("smin"),
        CALL2("smax"),
        CALL2("uadd.sat"),
        CALL2("sadd.sat"),
        CALL2("usub.sat"),
        CALL2("ssub.sat"),
        CHECKED("uadd"),
        CHECKED("sadd"),
        CHECKED("usub"),
        CHECKED("ssub"),
        CHECKED("umul"),
        CHECKED("smul"),
        CALL1("ctpop"),
        CALL1("bitreverse"),
        CALL3("fshl"),
        CALL3("fshr"),
        CALL("$", "fshl", "$ %a, $ %a, $ %c"),
        CALL("$", "fshr", "$ %a, $ %a, $ %c"),
        CALL("$", "ctlz", "$ %a, i1 false"),
        CALL("$", "cttz", "$ %a, i1 false"),
        CALL("$", "abs", "$ %a, i1 false"),
        CALL("i8", "ucmp", "$ %a, $ %b"),
        CALL("i8", "scmp", "$ %a, $ %b"),
        {0},
    };
    check_all(shapes, (const char *[]){"i7", "i32", "i64", "i65", "i128", "i130", NULL});
    check_all((shape[]){CALL1("bswap"), {0}}, (const char *[]){"i16", "i48", "i64", "i128", NULL});
}

static void floats(void **state)
{
    (void)state;
    static const shape shapes[] = {
        BINARY("fadd"),
        BINARY("fsub"),
        BINARY("fmul"),
        BINARY("fdiv"),
        {"$", "%r = fneg $ %a"},
        COMPARE("fcmp oeq"),
        COMPARE("fcmp one"),
        COMPARE("fcmp olt"),
        COMPARE("fcmp ole"),
        COMPARE("fcmp ogt"),
        COMPARE("fcmp oge"),
        COMPARE("fcmp ord"),
        COMPARE("fcmp ueq"),
        COMPARE("fcmp une"),
        COMPARE("fcmp ult"),
        COMPARE("fcmp ule"),
        COMPARE("fcmp ugt"),
        COMPARE("fcmp uge"),
        COMPARE("fcmp uno"),
        CAST("fptosi", "i32"),
        CAST("fptoui", "i32"),
        CAST("fptosi", "i64"),
        CAST("fptoui", "i64"),
        CAST("fptosi", "i128"),
        CAST("fptoui", "i128"),
        CALL("i8", "fptosi.sat", "$ %a"),
        CALL("i8", "fptoui.sat", "$ %a"),
        CALL("i64", "fptosi.sat", "$ %a"),
        CALL("i64", "fptoui.sat", "$ %a"),
        CALL("i128", "fptosi.sat", "$ %a"),
        CALL("i128", "fptoui.sat", "$ %a"),
        CALL1("fabs"),
        CALL1("sqrt"),
        CALL1("floor"),
        CALL1("ceil"),
        CALL1("trunc"),
        CALL1("rint"),
        CALL1("round"),
        CALL1("roundeven"),
        CALL2("copysign"),
        CALL2("minnum"),
        CALL2("maxnum"),
        CALL2("minimum"),
        CALL2("maximum"),
        CALL3("fma"),
        CALL("i1", "is.fpclass", "$ %a, i32 682"),
        CALL("i1", "is.fpclass", "$ %a, i32 204"),
        CALL("i1", "is.fpclass", "$ %a, i32 240"),
        CALL("i1", "is.fpclass", "$ %a, i32 769"),
        {0},
    };
    check_all(shapes, (const char *[]){"float", "double", NULL});
    check(((shape)CAST("fpext", "double")), "float", 1);
    check(((shape)CAST("fptrunc", "float")), "double", 2);
}

/* The operands are made from doubles, as a quotient that fills the significand. */
#define EXTENDED(result, operation)                                                                \
    {result, "%p = fpext $ %a to x86_fp80\n %y = fpext $ %b to x86_fp80\n"                         \
             "%x = fdiv x86_fp80 %p, 0xK4000C000000000000000\n" operation}
#define EXTENDED_ERROR(operation)                                                                  \
    EXTENDED("$", "%z = " operation "\n %h = fptrunc x86_fp80 %z to $\n"                           \
                  "%g = fpext $ %h to x86_fp80\n %e = fsub x86_fp80 %z, %g\n"                      \
                  "%l = fptrunc x86_fp80 %e to $\n %r = fadd $ %l, 0.0")

static void long_doubles(void **state)
{
    (void)state;
    static const shape shapes[] = {
        EXTENDED_ERROR("fadd x86_fp80 %x, %y"),
        EXTENDED_ERROR("fmul x86_fp80 %x, %y"),
        EXTENDED("i1", "%r = fcmp ult x86_fp80 %x, %y"),
        EXTENDED("i1", "%r = fcmp oge x86_fp80 %p, %y"),
        EXTENDED("i1", "%r = call i1 @llvm.is.fpclass(x86_fp80 %x, i32 682)"),
        EXTENDED("i1", "%r = call i1 @llvm.is.fpclass(x86_fp80 %x, i32 204)"),
        EXTENDED("i32", "%r = fptosi x86_fp80 %x to i32"),
        EXTENDED("i64", "%r = fptoui x86_fp80 %x to i64"),
        {0},
    };
    static const shape of_integers[] = {
        CAST("uitofp", "x86_fp80"),
        CAST("sitofp", "x86_fp80"),
        {"$", "%x = uitofp $ %a to x86_fp80\n %r = fptoui x86_fp80 %x to $"},
        {0},
    };
    check_all(shapes, (const char *[]){"double", NULL});
    check_all(of_integers, (const char *[]){"i16", "i64", NULL});
}

static void vectors_and_aggregates(void **state)
{
    (void)state;
    static const shape shapes[] = {
        BINARY("sub"),
        BINARY("mul"),
        CALL2("smax"),
        CALL2("sadd.sat"),
        CALL3("fshl"),
        CAST("sext", "<4 x i129>"),
        CAST("sitofp", "<4 x float>"),
        {"$", "%m = icmp slt $ %a, %b\n %r = select <4 x i1> %m, $ %a, $ %c"},
        {"i4", "%m = icmp ult $ %a, %b\n %r = bitcast <4 x i1> %m to i4"},
        {"$", "%r = shufflevector $ %a, $ %b, <4 x i32> <i32 7, i32 0, i32 4, i32 2>"},
        {"$", "%s = insertvalue {i8, [2 x $]} zeroinitializer, $ %a, 1, 1\n"
              "%t = insertvalue {i8, [2 x $]} %s, $ %b, 1, 0\n"
              "%r = extractvalue {i8, [2 x $]} %t, 1, 1"},
        {0},
    };
    static const shape of_words[] = {
        CAST("bitcast", "i128"),
        CAST("bitcast", "<16 x i8>"),
        CAST("bitcast", "<2 x i64>"),
        {"$", "%i = extractelement $ %c, i32 0\n %j = and i32 %i, 3\n %k = lshr i32 %i, 30\n"
              "%e = extractelement $ %b, i32 %j\n %r = insertelement $ %a, i32 %e, i32 %k"},
        CALL("i32", "vector.reduce.add", "$ %a"),
        CALL("i32", "vector.reduce.mul", "$ %a"),
        CALL("i32", "vector.reduce.and", "$ %a"),
        CALL("i32", "vector.reduce.or", "$ %a"),
        CALL("i32", "vector.reduce.xor", "$ %a"),
        CALL("i32", "vector.reduce.umin", "$ %a"),
        CALL("i32", "vector.reduce.umax", "$ %a"),
        CALL("i32", "vector.reduce.smin", "$ %a"),
        CALL("i32", "vector.reduce.smax", "$ %a"),
        {0},
    };
    check_all(shapes, (const char *[]){"<4 x i9>", "<4 x i128>", NULL});
    check_all(of_words, (const char *[]){"<4 x i32>", NULL});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers),
        cmocka_unit_test(floats),
        cmocka_unit_test(long_doubles),
        cmocka_unit_test(vectors_and_aggregates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
