/* Random expressions mean what the C compiler makes of them, on random states in real memory. */
#include "subject.h"
#include "unit.h"

#include "guide/guide.h"
#include "support/bits.h"
#include "support/hash.h"
#include "term/walk.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define EXPRESSIONS 600
#define STATES 12
#define TEXT(...) #__VA_ARGS__
#define EXPANDED_TEXT(...) TEXT(__VA_ARGS__)

/* A grammar of expressions without undefined behaviour. Each capital stands for a rule. */
static const char *const integers[] = {
    /* Those that need no recursion come first. */
    "i",
    "u",
    "c",
    "n",
    "counter",
    "RED",
    "BLUE",
    "p->flags",
    "p->level",
    "*counter_at",
    "@K",
    "@K",
    "@P->port",
    "@P->tag",
    "@P->open",
    "@P->flags",
    "@P->level",
    "@P->whole",
    "(*@P).wide",
    "@P->low",
    "@P[0].high",
    "@P->grid[@X][@X]",
    "a[@X]",
    "*(a + 3 - @X)",
    "@X[a]",
    "primes[@X]",
    "*(@T *)&@P->wide",
    "((unsigned char *)a)[@X]",
    "(@I ? a : (int *)&counter)[0]",
    "(@I @O @I)",
    "(@I @O @I @O @I)",
    "(@I @O @I @R @I @O @I)",
    "(@I @R @I)",
    "(@I << (@I & 31))",
    "(@I >> (@I & 31) @R @I)",
    "(@I / ((@I & 15) + 1))",
    "(@I % (-2 - (@I & 7)))",
    "(@I / (-2 - (@I & 7)) * @I)",
    "(- @I)",
    "(+ @I)",
    "~@I",
    "!@I",
    "(@T)@I",
    "(@I ? @I : @I)",
    "(@I ? @I : @I ? @I : @I)",
    "sizeof(@I + @I)",
    "sizeof(@T)",
    "sizeof @P->grid[1]",
    "sizeof(@I ? @I : @I)",
    "(&pool[@X] - &pool[@X])",
    "(@P == @P)",
    "(@P != NULL)",
    "!@P",
    "(&pool[@X] @R pool + @X)",
    "(uintptr_t)@P",
    "(@F @R @F)",
    "(@F == @I)",
    "!@F",
    "(long)(d * 3)",
    "(unsigned long)(double)(n >> 1 << 1 & ~4096ul)"};
static const char *const pointers[] = {"p", "pool", "@P->next", "(&pool[@X])", "(@I ? @P : @P)"};
static const char *const floats[] = {"d",         "1.5",       ".25f",      "1e3",
                                     "(float)@I", "(@F + @I)", "(@F * @F)", "(@F - @F)",
                                     "(@F / 3)",  "(- @F)",    "(double)@I"};
static const char *const indices[] = {"0", "3", "(@I & 3)"};
static const char *const constants[] = {
    "0",     "1",       "7u",      "017",        "0x7fffffff", "0x80000000", "2147483648",
    "10L",   "3ull",    "0b101",   "0xffffffff", "4294967296", "'a'",        "0xffffffffffffffff",
    "'\\n'", "'\\377'", "'\\x80'", "'\\''",      "'\\0'"};
static const char *const types[] = {
    "char",    "unsigned char", "short",  "uint16_t",          "int",      "unsigned",
    "int32_t", "long",          "size_t", "const signed char", "long int", "unsigned long long"};
static const char *const operators[] = {"+", "-", "*", "&", "|", "^", "==", "!=", "&&", "||"};
static const char *const orderings[] = {"<", "<=", ">", ">="};

static const struct rule {
    char name;
    const char *const *choices;
    unsigned count, leaves;
} rules[] = {
    {'I', integers, LW_COUNT(integers), 12},
    {'P', pointers, LW_COUNT(pointers), 2},
    {'F', floats, LW_COUNT(floats), 4},
    {'X', indices, LW_COUNT(indices), 2},
    {'K', constants, LW_COUNT(constants), LW_COUNT(constants)},
    {'T', types, LW_COUNT(types), LW_COUNT(types)},
    {'O', operators, LW_COUNT(operators), LW_COUNT(operators)},
    {'R', orderings, LW_COUNT(orderings), LW_COUNT(orderings)},
};

static void expand(FILE *out, const char *text, int depth, uint64_t *seed)
{
    for (; *text; text++) {
        if (*text != '@') {
            fputc(*text, out);
            continue;
        }
        const struct rule *rule = rules;
        for (text++; rule->name != *text;)
            rule++;
        unsigned choice = random_below(seed, depth > 0 ? rule->count : rule->leaves);
        expand(out, rule->choices[choice], depth - 1, seed);
    }
}

static char *random_expression(uint64_t *seed)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    expand(out, "@I", 1 + (int)random_below(seed, 4), seed);
    fclose(out);
    return text;
}

/* A library whose function `evaluate` computes the expression with a given number. */
static void *compile(char *const *expressions)
{
    char path[] = "./guide-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    char *command = lw_format("cc -w -fwrapv -fPIC -shared -xc - -o %s", path);
    FILE *source = popen(command, "w");
    if (!source)
        abort();
    fputs("#include <stddef.h>\n#include <stdint.h>\n" EXPANDED_TEXT(SUBJECT_TYPES) SUBJECT_GLOBALS
          "uint64_t evaluate(int which, " SUBJECT_PARAMETERS ") { switch (which) {\n",
          source);
    for (int i = 0; i < EXPRESSIONS; i++)
        fprintf(source, "case %d: return %s;\n", i, expressions[i]);
    fputs("}}\n", source);
    assert_int_equal(pclose(source), 0);
    void *library = dlopen(path, RTLD_NOW);
    unlink(path);
    free(command);
    assert_non_null(library);
    return library;
}

typedef struct state {
    void *library;
    struct node *p;
    int a[4];
    uint64_t inputs[7];
} state;

static void randomise(state *state, uint64_t *seed)
{
    struct node *pool = dlsym(state->library, "pool");
    for (int i = 0; i < 4; i++) {
        for (size_t at = 0; at < sizeof *pool; at += 4)
            memcpy((char *)&pool[i] + at, &(uint32_t){random_operand(seed, 32)}, 4);
        pool[i].open = random_below(seed, 2);
        pool[i].next = &pool[random_below(seed, 4)];
        state->a[i] = (int)random_operand(seed, 32);
    }
    *(unsigned *)dlsym(state->library, "counter") = random_operand(seed, 32);
    state->p = &pool[random_below(seed, 4)];
    state->inputs[0] = (uintptr_t)state->p;
    state->inputs[1] = (uintptr_t)state->a;
    static const unsigned widths[] = {32, 32, 8, 64};
    for (int i = 0; i < 4; i++)
        state->inputs[2 + i] = random_operand(seed, widths[i]);
    memcpy(&state->inputs[6], &(double){((int)random_below(seed, 41) - 20) / 4.0}, 8);
}

static uint64_t compiled_value(state *state, int which)
{
    uint64_t (*evaluate)(int, struct node *, int *, int, unsigned, signed char, unsigned long,
                         double) = dlsym(state->library, "evaluate");
    const uint64_t *in = state->inputs;
    double d;
    memcpy(&d, &in[6], sizeof d);
    return evaluate(which, state->p, state->a, (int)in[2], in[3], (signed char)in[4], in[5], d);
}

static uint64_t value_of_unknown(void *context, lw_term *term, uint64_t address)
{
    static const char *const globals[] = {"pool", "counter", "primes", "counter_at"};
    state *state = context;
    uint64_t value = 0;
    if (term->op == LW_OP_READ) {
        memcpy(&value, (void *)address, term->width / 8); // NOLINT(performance-no-int-to-ptr)
        return value;
    }
    if (term->symbol->kind == LW_SYMBOL_REGION)
        return (uintptr_t)dlsym(state->library, globals[term->symbol->index]);
    return state->inputs[term->symbol->index];
}

static void check(lw_program *program, state *state, const char *expression, uint64_t expected)
{
    lw_error error;
    char *text = lw_format("(unsigned long)%s == %" PRIu64 "u", expression, expected);
    lw_term *condition = subject_condition(program, text, &error);
    if (!condition)
        fail_msg("%s", error.message);
    lw_evaluator evaluator = {.unknown = value_of_unknown, .context = state};
    if (lw_evaluate(&evaluator, condition) != 1)
        fail_msg("false: %s", text);
    lw_evaluator_free(&evaluator);
    free(text);
}

static void agrees_with_the_compiler(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    char *expressions[EXPRESSIONS];
    for (int i = 0; i < EXPRESSIONS; i++)
        expressions[i] = random_expression(&seed);
    state state = {.library = compile(expressions)};
    for (int i = 0; i < EXPRESSIONS; i++) {
        lw_program *program = subject_new();
        for (int round = 0; round < STATES; round++) {
            randomise(&state, &seed);
            check(program, &state, expressions[i], compiled_value(&state, i));
        }
        lw_program_free(program);
        free(expressions[i]);
    }
    dlclose(state.library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_compiler)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
