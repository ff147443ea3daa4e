/* The Python program against the C evaluator, and the JSON against Python's parser. */
#include "sample.h"

#include "show/escape.h"
#include "support/bits.h"

#include <inttypes.h>

enum {
    REGION_ADDRESS = 0x123450,
    TOO_LONG_FOR_CODE = 50000,
};

static const char driver[] =
    "import base64, json\n"
    "def load(text):\n"
    "    global program\n"
    "    program = {}\n"
    "    exec(compile(base64.b64decode(text), 'program', 'exec'), program)\n"
    "def check(arguments, is_complete, addresses, instructions):\n"
    "    memory = lambda at, size: bytes((at + i) * 31 % 256 for i in range(size))\n"
    "    try:\n"
    "        path = program['f_path'](*arguments, memory=memory, addresses={'.data': 0x123450})\n"
    "    except program['IncompletePath'] as stop:\n"
    "        path = stop.path\n"
    "    assert (path.end != 'incomplete') == is_complete\n"
    "    assert len(path.instructions) == instructions\n"
    "    assert len(path.accesses) == len(addresses)\n"
    "    for i, (access, address) in enumerate(zip(path.accesses, addresses)):\n"
    "        assert access.address == address, (i, hex(access.address), hex(address))\n";

static uint64_t unknown(void *inputs, lw_term *term, uint64_t address)
{
    if (term->op == LW_OP_SYMBOL)
        return term->symbol->kind == LW_SYMBOL_REGION ? REGION_ADDRESS
                                                      : ((uint64_t *)inputs)[term->symbol->index];
    uint64_t value = 0;
    for (unsigned i = 0; i < term->width / 8; i++)
        value |= ((address + i) * 31 & 0xff) << 8 * i;
    return value;
}

static void write_check(FILE *python, const lw_distillate *distillate, uint64_t *inputs)
{
    lw_evaluator evaluator = {.unknown = unknown, .context = inputs};
    size_t instructions = 0;
    fputs("check(addresses=[", python);
    const lw_node *node = distillate->nodes.items;
    for (;;) {
        lw_trace rest = node->trace;
        for (lw_event event; lw_event_take(&rest, &event);) {
            instructions += event.kind == LW_EVENT_INSTRUCTION;
            if (event.kind != LW_EVENT_ACCESS)
                continue;
            lw_term *part = distillate->accesses.items[event.index].part;
            fprintf(python, "%" PRIu64 ",",
                    (part ? lw_evaluate(&evaluator, part) : 0) + event.offset);
        }
        if (!node->condition)
            break;
        node = &distillate->nodes.items[node->children[lw_evaluate(&evaluator, node->condition)]];
    }
    fprintf(python, "], instructions=%zu, is_complete=%d, arguments=[", instructions,
            lw_end_is_complete(node->end));
    for (size_t i = 0; i < distillate->inputs.count; i++)
        fprintf(python, "%" PRIu64 ",", inputs[i]);
    fputs("])\n", python);
    lw_evaluator_free(&evaluator);
}

static void write_call(FILE *python, const char *function, const char *text)
{
    fprintf(python, "%s(", function);
    lw_write_base64(python, (const uint8_t *)text, strlen(text));
    fputs(")\n", python);
}

/* Frees the distillate. Returns the size of its program. */
static size_t compare(FILE *python, lw_distillate *distillate, bool is_packed, unsigned calls)
{
    char *program = shown(distillate, FORMAT_PYTHON);
    size_t size = strlen(program);
    assert_int_equal(strstr(program, "\nfollow = PackedPaths(") != NULL, is_packed);
    write_call(python, "load", program);
    uint64_t seed = size, inputs[MAX_SYMBOLS];
    for (unsigned call = 0; call < calls; call++) {
        for (size_t i = 0; i < distillate->inputs.count; i++)
            inputs[i] = random_operand(&seed, distillate->inputs.items[i].symbol->width);
        write_check(python, distillate, inputs);
    }
    free(program);
    lw_distillate_free(distillate);
    return size;
}

static void code_computes_what_the_evaluator_does(void **state)
{
    (void)state;
    FILE *python = python_start(driver);
    for (unsigned seed = 0; seed < 16; seed++)
        compare(python, sample_new((sample_shape){seed, seed % 4 * 3, 40, 0, false}), false, 12);
    assert_int_equal(pclose(python), 0);
}

static void tables_compute_what_the_evaluator_does(void **state)
{
    (void)state;
    FILE *python = python_start(driver);
    for (unsigned seed = 0; seed < 3; seed++)
        compare(python, sample_new((sample_shape){seed, 6, 150, TOO_LONG_FOR_CODE, false}), true,
                6);
    assert_int_equal(pclose(python), 0);
}

/* The results of all the floating-point operations on the first three inputs, mixed together. */
static lw_term *every_float_operation(lw_distillate *distillate, unsigned width)
{
    lw_terms *terms = distillate->terms;
    lw_term *operands[LW_MAX_OPERANDS], *mixed = lw_const(terms, 0, 64);
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++) {
        lw_term **input = &distillate->inputs.items[i].symbol;
        operands[i] = *input = lw_symbol_term(terms, &(lw_symbol){.index = i, .name = "f"}, width);
    }
    for (unsigned variant = 0; variant < 4 * (LW_OP_COUNT - LW_OP_FADD) * 3; variant++) {
        static const uint8_t widths[] = {1, 32, 64};
        struct lw_term shape = {
            .operation = {LW_OP_FADD + variant / 12, widths[variant % 3], width, variant / 3 % 4}};
        memcpy((void *)shape.operands, (void *)operands, lw_ops[shape.op].arity * sizeof *operands);
        if (lw_term_is_well_formed(&shape))
            mixed = lw_xor(terms, lw_binary_const(terms, LW_OP_ROTL, mixed, 7),
                           lw_zext(terms, lw_intern(terms, &shape), 64));
    }
    return mixed;
}

static void floating_point_is_exact(void **state)
{
    (void)state;
    FILE *python = python_start(driver);
    for (unsigned width = 32; width <= 64; width *= 2) {
        lw_distillate *distillate = sample_new((sample_shape){0});
        sample_set_access(distillate, every_float_operation(distillate, width));
        compare(python, distillate, false, 1000);
    }
    assert_int_equal(pclose(python), 0);
}

/* As a tree, this has 2 to the 50,000 leaves. */
static void a_deep_shared_term_takes_linear_space(void **state)
{
    (void)state;
    const size_t rounds = 50000;
    lw_distillate *distillate = sample_new((sample_shape){0});
    lw_terms *terms = distillate->terms;
    lw_term *hash = lw_zext(terms, distillate->inputs.items[0].symbol, 64);
    for (size_t i = 0; i < rounds; i++)
        hash = lw_xor(terms, lw_binary_const(terms, LW_OP_ROTL, hash, 5),
                      lw_binary_const(terms, LW_OP_ADD, hash, 77));
    sample_set_access(distillate, hash);
    for (format format = FORMAT_TREE; format <= FORMAT_JSON; format++) {
        char *text = shown(distillate, format);
        assert_in_range(strlen(text), rounds, 100 * rounds);
        free(text);
    }
    FILE *python = python_start(driver);
    assert_in_range(compare(python, distillate, true, 1), rounds, 200 * rounds);
    assert_int_equal(pclose(python), 0);
}

static void names_stay_text(void **state)
{
    (void)state;
    FILE *python = python_start(driver);
    fputs("def is_json(text):\n"
          "    assert len(json.loads(base64.b64decode(text).decode())['paths']) == 4\n"
          "def is_visible(text):\n"
          "    assert base64.b64decode(text).decode().replace('\\n', '').isprintable()\n",
          python);
    for (unsigned seed = 0; seed < 30; seed++) {
        lw_distillate *distillate = sample_new((sample_shape){seed, 3, 3, 0, false});
        for (format format = FORMAT_TREE; format <= FORMAT_PYTHON; format++) {
            char *text = shown(distillate, format);
            write_call(python, "is_visible", text);
            if (format == FORMAT_JSON)
                write_call(python, "is_json", text);
            free(text);
        }
        lw_distillate_free(distillate);
    }
    assert_int_equal(pclose(python), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_computes_what_the_evaluator_does),
        cmocka_unit_test(tables_compute_what_the_evaluator_does),
        cmocka_unit_test(floating_point_is_exact),
        cmocka_unit_test(a_deep_shared_term_takes_linear_space),
        cmocka_unit_test(names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
