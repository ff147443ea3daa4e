/* One small distillate in each format, and the Python program's state and preconditions. It is of
 *
 *     void set(struct slot *slot, int i)
 *     {
 *         if (slot->busy)
 *             return;
 *         table[i] = 0;
 *         if (slot->count == limit)
 *             flush();
 *     }
 */
#include "sample.h"

#include "show/show.h"

static const lw_type integer = {.kind = LW_TYPE_SIGNED, .size = 4};
static const lw_type integers = {.kind = LW_TYPE_ARRAY, .size = 64, .target = &integer};
static const lw_member members[] = {{"busy", &integer, 0, 0}, {"count", &integer, 32, 0}};
static const lw_type slot_type = {LW_TYPE_STRUCT, "struct slot", 8, NULL, members, 2};
static const lw_type slot_pointer = {.kind = LW_TYPE_POINTER, .size = 8, .target = &slot_type};

static lw_distillate *distillate;
static lw_bytes trace;

static void step(uint32_t line)
{
    uint32_t index = distillate->instructions.count;
    LW_PUSH(distillate->instructions,
            (lw_instruction){lw_location_at(1, 4 * index), "set", 4 * index, 4, "/s/set.c", line});
    lw_event_put(&trace, (lw_event){LW_EVENT_INSTRUCTION, index, 0});
}

static void touch(uint32_t line, lw_access access, int64_t offset)
{
    step(line);
    lw_event_put(&trace, (lw_event){LW_EVENT_ACCESS, distillate->accesses.count, offset});
    LW_PUSH(distillate->accesses, access);
}

static void finish(lw_node node)
{
    node.trace =
        (lw_trace){lw_arena_copy(&distillate->arena, trace.items, trace.count), trace.count};
    trace.count = 0;
    LW_PUSH(distillate->nodes, node);
}

static lw_term *symbol(lw_symbol_kind kind, uint32_t index, const char *name, unsigned width)
{
    return lw_symbol_term(distillate->terms, &(lw_symbol){kind, index, name, NULL, 0}, width);
}

static void make_distillate(void)
{
    distillate = lw_distillate_new();
    lw_terms *terms = distillate->terms;
    lw_term *slot = symbol(LW_SYMBOL_INPUT, 0, "slot", 64),
            *i = symbol(LW_SYMBOL_INPUT, 1, "i", 32);
    lw_term *bss = symbol(LW_SYMBOL_REGION, 0, ".bss", 64);
    lw_term *rsp = distillate->stack_pointer = symbol(LW_SYMBOL_STACK, 0, "rsp", 64);
    lw_term *limit = lw_binary_const(terms, LW_OP_ADD, bss, 64);
    lw_term *element =
        lw_add(terms, bss, lw_binary_const(terms, LW_OP_MUL, lw_sext(terms, i, 64), 4));
    lw_term *count = lw_read(terms, lw_binary_const(terms, LW_OP_ADD, slot, 4), slot, 32);
    lw_access field = {LW_ACCESS_READ, 4, slot, slot, slot},
              pop = {LW_ACCESS_READ, 8, rsp, rsp, rsp};
    distillate->function = "set";
    LW_PUSH(distillate->inputs, (lw_input){slot, &slot_pointer, true});
    LW_PUSH(distillate->inputs, (lw_input){i, &integer, true});
    LW_PUSH(distillate->regions, (lw_region){".bss", 68, 16, false});
    LW_PUSH(distillate->regions, (lw_region){".text", 64, 16, false});
    LW_PUSH(distillate->globals, (lw_global){"table", .size = 64, .type = &integers});
    LW_PUSH(distillate->globals, (lw_global){"limit", .offset = 64, .size = 4, .type = &integer});
    LW_PUSH(distillate->preconditions, (lw_precondition){.reason = LW_ASSUME_IN_BOUNDS,
                                                         .condition = lw_within(terms, i, 0, 15)});

    touch(3, field, 0);
    finish(
        (lw_node){.condition = lw_binary_const(terms, LW_OP_EQ, lw_read(terms, slot, slot, 32), 0),
                  .children = {1, 2}});
    touch(8, pop, 0);
    finish((lw_node){0});
    lw_event_put(&trace, (lw_event){.kind = LW_EVENT_ASSUME});
    touch(5, (lw_access){LW_ACCESS_WRITE, 4, element, bss, bss}, 0);
    touch(6, field, 4);
    touch(6, (lw_access){LW_ACCESS_READ, 4, bss, bss, limit}, 64);
    finish((lw_node){.condition = lw_eq(terms, count, lw_read(terms, limit, limit, 32)),
                     .children = {3, 4}});
    touch(8, pop, 0);
    finish((lw_node){.parent = 2});
    step(7);
    finish((lw_node){.parent = 2, .end = LW_END_MISSING_CODE, .detail = "flush"});
}

static char *tree(lw_show_options options, const lw_distillate *subject)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    lw_show_tree(subject, &options, file);
    fclose(file);
    return text;
}

static void assert_holds(char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("%s\ndoes not hold\n%s", text, part);
    free(text);
}

static void the_tree_reads_like_the_source(void **state)
{
    (void)state;
    assert_holds(tree((lw_show_options){0}, distillate),
                 "set: 3 paths, 1 incomplete (machine level)\n"
                 "  2 to 5 instructions and 2 to 5 accesses a path\n"
                 "\n"
                 "│  r    4  slot         slot->busy                         set.c:3\n"
                 "├─ if slot->busy != 0                                      set.c:3\n"
                 "│  │  r    8  rsp                                          set.c:8\n"
                 "│  └─ path 1: return after 2 instructions, 2 accesses\n"
                 "│  assume  0 <= i && i <= 15 /* in bounds */\n"
                 "│  w    4  table + 4*i  table[i]                           set.c:5\n"
                 "│  r    4  slot + 4     slot->count                        set.c:6\n"
                 "│  r    4  &limit       limit                              set.c:6\n"
                 "├─ if limit == slot->count                                 set.c:6\n"
                 "│  └─ path 2: incomplete after 5 instructions, 4 accesses  set.c:7\n"
                 "│     call to code that was not given (flush)\n"
                 "│     to go on, add the file that defines it to the inputs, or put `stub "
                 "flush` in a --guide\n"
                 "│  r    8  rsp                                             set.c:8\n"
                 "└─ path 3: return after 5 instructions, 5 accesses\n");
    assert_holds(tree((lw_show_options){.path = 3}, distillate), "├─ if slot->busy == 0 ");
    assert_holds(tree((lw_show_options){.colour = true}, distillate), "\033[1mset\033[0m: 3 paths");
}

static void a_large_tree_is_shortened_and_says_so(void **state)
{
    (void)state;
    lw_distillate *large = sample_new((sample_shape){.forks = 1099, .padding = 1000});
    assert_holds(tree((lw_show_options){0}, large), "└─ ... more paths\n");
    assert_holds(tree((lw_show_options){0}, large), "--all shows everything, and --path N");
    assert_holds(tree((lw_show_options){.instructions = true}, large), "... 938 more lines\n");
    assert_holds(tree((lw_show_options){.all = true}, large), "└─ path 1100: ");
    lw_distillate_free(large);
}

static void json_has_each_access(void **state)
{
    (void)state;
    assert_holds(shown(distillate, FORMAT_JSON),
                 "{\"kind\": \"w\", \"address\": \"table + 4*i\", \"size\": 4, "
                 "\"field\": \"table[i]\", \"source\": \"set.c:5\", \"instruction\": \"set+0x8\"}");
}

static void python_takes_state_and_checks_it(void **state)
{
    (void)state;
    static const char checks[] =
        "def fails(error, words, *arguments, **state):\n"
        "    try:\n"
        "        set_dcache(*arguments, **state)\n"
        "    except error as raised:\n"
        "        assert words in str(raised), raised\n"
        "    else:\n"
        "        assert False, words\n"
        "placed = dict(addresses={'limit': 0x600040, '.text': 0x400000}, rsp=0x7000008)\n"
        "assert set_dcache(0x500000, 3, memory={'limit': -1}, **placed) == [\n"
        "    ('r', 0x500000, 4), ('w', 0x60000c, 4), ('r', 0x500004, 4), ('r', 0x600040, 4),\n"
        "    ('r', 0x7000008, 8)]\n"
        "assert f_icache(i=99, slot=0x500000, memory={0x500002: b'x'}, **placed) == [\n"
        "    (0x400000, 4, 'set+0x0'), (0x400004, 4, 'set+0x4')]\n"
        "fails(IncompletePath, 'set.c:7: call to code that was not given (flush)', 0x500000, 3,\n"
        "      memory={0x500004: 7, 0x500000: 0, 'limit': 7})\n"
        "fails(PreconditionError, '0 <= i && i <= 15', 0x500000, -1)\n"
        "fails(PreconditionError, '.bss and slot overlap at 0x600004', 0x600000, 1, **placed)\n"
        "fails(PreconditionError, 'through slot, is not an address', 0, 0)\n"
        "fails(PreconditionError, 'cannot move', 0, 0, addresses={'table': 0, 'limit': 0})\n"
        "fails(PreconditionError, 'overlap', 0, 0, addresses={'.bss': 32, '.text': 0})\n"
        "fails(TypeError, 'goes in `memory`', 0, 0, limit=3)\n"
        "fails(KeyError, 'uses table, limit', 0, 0, memory={'tabel': 0})\n";
    char *program = shown(distillate, FORMAT_PYTHON);
    FILE *python = python_start(program);
    fputs(checks, python);
    assert_int_equal(pclose(python), 0);
    assert_holds(program, "run.access(\"r\", slot + 4, 4, \"slot\")  # slot->count, set.c:6\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_reads_like_the_source),
        cmocka_unit_test(a_large_tree_is_shortened_and_says_so),
        cmocka_unit_test(json_has_each_access),
        cmocka_unit_test(python_takes_state_and_checks_it),
    };
    make_distillate();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lw_distillate_free(distillate);
    free(trace.items);
    return failures;
}
