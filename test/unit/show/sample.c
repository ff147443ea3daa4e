/* Seeded random distillates. */
#include "sample.h"

#include "show/show.h"
#include "term/linear.h"

static const char *const awkward_names[] = {
    "lambda", "run", "x",   "x", "\"\"\"; raise SystemExit(9) #\\", "a\nb\033[2J\r", "\xff\xc0\x80",
    "größe",  "t1",  "rsp", "",  "''' \xe2\x80\xa8 %s $a",
};

static const lw_type integer = {LW_TYPE_SIGNED, "int", 4, NULL, NULL, 0};
static const lw_type record;
static const lw_type pointer = {LW_TYPE_POINTER, NULL, 8, &record, NULL, 0};
static const lw_type integers = {LW_TYPE_ARRAY, NULL, 16, &integer, NULL, 0};
static const lw_member members[] = {
    {"next", &pointer, 0, 0}, {"odd\n", &integers, 64, 0}, {"flag", &integer, 195, 2}};
static const lw_type record = {LW_TYPE_STRUCT, "struct record", 32, NULL, members, 3};
static const lw_type records = {LW_TYPE_ARRAY, NULL, 256, &record, NULL, 0};
static const uint8_t table_bytes[16] = "a table's bytes";

typedef struct maker {
    lw_distillate *distillate;
    generator source;
    lw_copier copier;
    lw_term *region;
} maker;

static unsigned below(maker *maker, unsigned limit)
{
    return random_below(&maker->source.seed, limit);
}

static const char *awkward_name(maker *maker)
{
    return awkward_names[below(maker, LW_COUNT(awkward_names))];
}

static lw_term *input_for(void *distillate, lw_term *symbol)
{
    return ((lw_distillate *)distillate)->inputs.items[symbol->symbol->index].symbol;
}

static lw_term *random_term(maker *maker, unsigned width)
{
    return lw_copy(&maker->copier, generate(&maker->source, width, 4).term);
}

static lw_term *random_address(maker *maker)
{
    static const unsigned widths[] = {1, 5, 8, 16, 32, 32, 64, 64, 64};
    lw_terms *terms = maker->distillate->terms;
    lw_term *value = lw_zext(terms, random_term(maker, widths[below(maker, LW_COUNT(widths))]), 64);
    lw_term *element = lw_add(terms, maker->region, lw_binary_const(terms, LW_OP_MUL, value, 32));
    switch (below(maker, 8)) {
    case 0:
        return element;
    case 1:
        return lw_read(terms, element, maker->region, 64);
    case 2:
        return lw_lookup(terms, lw_table_new(terms, table_bytes, sizeof table_bytes),
                         lw_binary_const(terms, LW_OP_AND, value, 31), 64);
    default:
        return value;
    }
}

static void set_trace(lw_distillate *distillate, lw_node *node, lw_bytes trace)
{
    node->trace =
        (lw_trace){lw_arena_copy(&distillate->arena, trace.items, trace.count), trace.count};
    free(trace.items);
}

static void fill_node(maker *maker, lw_node *node, unsigned accesses, unsigned instructions)
{
    lw_distillate *distillate = maker->distillate;
    lw_bytes trace = {0};
    for (unsigned i = 0; i < instructions; i++)
        lw_event_put(&trace, (lw_event){.index = below(maker, distillate->instructions.count)});
    for (unsigned i = 0; i < accesses; i++) {
        uint64_t offset;
        lw_term *part = lw_split_constant(random_address(maker), &offset);
        lw_event_put(&trace, (lw_event){LW_EVENT_ACCESS, distillate->accesses.count,
                                        (int64_t)(offset + below(maker, 64) - 8)});
        LW_PUSH(distillate->accesses, (lw_access){LW_ACCESS_PREFETCH, 1 << below(maker, 5), part,
                                                  maker->region, maker->region});
    }
    lw_event_put(&trace, (lw_event){.kind = below(maker, 2) ? LW_EVENT_ASSUME : LW_EVENT_ALIAS});
    set_trace(distillate, node, trace);
    node->end = below(maker, 2) ? LW_END_RETURN : below(maker, LW_END_NOT_TAKEN);
    node->detail = node->end == LW_END_RETURN ? NULL : awkward_name(maker);
    lw_binding binding = {distillate->inputs.items[0].symbol, below(maker, 2)};
    node->witness = lw_witness_store(&distillate->arena, &binding, 1);
}

static void add_program(maker *maker)
{
    lw_distillate *distillate = maker->distillate;
    lw_terms *terms = distillate->terms;
    distillate->function = awkward_name(maker);
    distillate->build_id = "0123";
    LW_PUSH(distillate->notes, awkward_name(maker));
    LW_PUSH(distillate->origins, (lw_origin){"/a b.c", 7, table_bytes, sizeof table_bytes});
    LW_PUSH(distillate->regions, (lw_region){".data", 4096, 16, false});
    LW_PUSH(distillate->globals,
            (lw_global){.name = awkward_name(maker), .size = 256, .type = &records});
    LW_PUSH(distillate->globals, (lw_global){.name = awkward_name(maker),
                                             .kind = LW_GLOBAL_CONSTANT,
                                             .offset = 256,
                                             .size = sizeof table_bytes,
                                             .type = &integers,
                                             .bytes = table_bytes});
    for (unsigned i = 0; i < 20; i++) {
        const char *function = awkward_name(maker);
        LW_PUSH(distillate->instructions,
                (lw_instruction){1024 + i, function, i, 1, i % 2 ? awkward_name(maker) : NULL, i});
    }
    for (unsigned i = 0; i < maker->source.symbol_count; i++) {
        lw_symbol symbol = {.index = i, .name = awkward_name(maker)};
        unsigned width = maker->source.symbols[i].term->width;
        LW_PUSH(distillate->inputs, (lw_input){lw_symbol_term(terms, &symbol, width),
                                               width == 32 ? &integer : NULL, true});
    }
    lw_range range = lw_range_between(LW_ADDRESS_LOW, LW_ADDRESS_END - 1, 64);
    maker->region =
        lw_symbol_term(terms, &(lw_symbol){LW_SYMBOL_REGION, 0, ".data", &range, 1}, 64);
    distillate->stack_pointer =
        lw_symbol_term(terms, &(lw_symbol){LW_SYMBOL_STACK, 0, "rsp", &range, 0}, 64);
    LW_PUSH(distillate->preconditions,
            (lw_precondition){.reason = LW_ASSUME_USER,
                              .condition =
                                  lw_binary_const(terms, LW_OP_ULT, maker->region, 0x20000000)});
    LW_PUSH(distillate->aliases, (lw_alias){{maker->region, distillate->stack_pointer}});
}

static void add_fork(maker *maker)
{
    lw_distillate *distillate = maker->distillate;
    uint32_t count = distillate->nodes.count, index = below(maker, count);
    while (distillate->nodes.items[index].condition)
        index++;
    lw_node *fork = &distillate->nodes.items[index];
    *fork = (lw_node){.trace = fork->trace,
                      .parent = fork->parent,
                      .condition = random_term(maker, 1),
                      .children = {count, count + 1}};
    for (unsigned side = 0; side < 2; side++)
        LW_PUSH(distillate->nodes, (lw_node){.parent = index});
}

static void copy_backwards(const lw_terms *from, lw_terms *to)
{
    lw_copier copier = {.to = to};
    for (size_t id = lw_terms_count(from); id-- > 0;)
        lw_copy(&copier, lw_terms_at(from, id));
    lw_copier_free(&copier);
}

lw_distillate *sample_new(sample_shape shape)
{
    lw_distillate *distillate = lw_distillate_new();
    if (shape.shuffled) {
        shape.shuffled = false;
        lw_distillate *first = sample_new(shape);
        copy_backwards(first->terms, distillate->terms);
        lw_distillate_free(first);
    }
    maker maker = {distillate,
                   generator_new(shape.seed, MAX_SYMBOLS, 64, LW_OP_COUNT - 1),
                   {.to = distillate->terms, .replace = input_for, .context = distillate},
                   NULL};
    add_program(&maker);
    LW_PUSH(distillate->nodes, (lw_node){0});
    fill_node(&maker, distillate->nodes.items, shape.accesses, 1 + shape.padding);
    for (unsigned i = 0; i < shape.forks; i++) {
        add_fork(&maker);
        fill_node(&maker, &LW_LAST(distillate->nodes) - 1, shape.accesses, below(&maker, 3));
        fill_node(&maker, &LW_LAST(distillate->nodes), shape.accesses, below(&maker, 3));
    }
    lw_copier_free(&maker.copier);
    generator_free(&maker.source);
    return distillate;
}

void sample_set_access(lw_distillate *distillate, lw_term *address)
{
    lw_term *nowhere = lw_const(distillate->terms, 0, 64);
    lw_bytes trace = {0};
    lw_event_put(&trace, (lw_event){.kind = LW_EVENT_INSTRUCTION});
    lw_event_put(&trace, (lw_event){LW_EVENT_ACCESS, distillate->accesses.count, 0});
    LW_PUSH(distillate->accesses, (lw_access){LW_ACCESS_PREFETCH, 1, address, nowhere, nowhere});
    set_trace(distillate, distillate->nodes.items, trace);
}

char *shown(const lw_distillate *distillate, format format)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    lw_show_options options = {.all = true, .instructions = true};
    if (format == FORMAT_TREE)
        lw_show_tree(distillate, &options, file);
    else if (format == FORMAT_JSON)
        lw_show_json(distillate, &options, file);
    else
        lw_show_python(distillate, file);
    fclose(file);
    return text;
}

FILE *python_start(const char *text)
{
    FILE *python = popen("python3 -W error -", "w");
    if (!python)
        abort();
    fputs(text, python);
    return python;
}
