/* The made-up program, as a loader would describe it. */
#include "subject.h"

#define SCALAR(kind_, size_) (&(const lw_type){.kind = LW_TYPE_##kind_, .size = (size_)})
#define POINTER(to) (&(const lw_type){.kind = LW_TYPE_POINTER, .size = 8, .target = (to)})
#define ARRAY(of, size_) (&(const lw_type){.kind = LW_TYPE_ARRAY, .size = (size_), .target = (of)})
#define AT(field) (8 * offsetof(struct node, field))

static const lw_type node;
static const lw_member halves[] = {{"low", SCALAR(UNSIGNED, 4), 0, 0},
                                   {"high", SCALAR(UNSIGNED, 4), 32, 0}};
static const lw_type pair = {LW_TYPE_STRUCT, NULL, 8, NULL, halves, LW_COUNT(halves)};
static const lw_member views[] = {{"wide", SCALAR(SIGNED, 8), 0, 0}, {NULL, &pair, 0, 0}};
static const lw_type either = {LW_TYPE_UNION, NULL, 8, NULL, views, LW_COUNT(views)};
static const lw_member fields[] = {
    {"next", POINTER(&node), AT(next), 0},
    {"port", SCALAR(UNSIGNED, 2), AT(port), 0},
    {"tag", SCALAR(SIGNED, 1), AT(tag), 0},
    {"open", SCALAR(BOOL, 1), AT(open), 0},
    {"flags", SCALAR(UNSIGNED, 4), AT(open) + 8, 3},
    {"level", SCALAR(SIGNED, 4), AT(open) + 11, 11},
    {"whole", SCALAR(UNSIGNED, 4), AT(open) + 40, 32},
    {NULL, &either, AT(wide), 0},
    {"grid", ARRAY(ARRAY(SCALAR(SIGNED, 2), 8), 32), AT(grid), 0},
};
static const lw_type node = {LW_TYPE_STRUCT, "struct node", sizeof(struct node),
                             NULL,           fields,        LW_COUNT(fields)};

static const short primes[4] = {2, -3, 5, 7};
static const uint8_t unfilled[8];
static const lw_fixup to_counter = {.size = 8, .target = 1};
static const lw_global globals[SUBJECT_GLOBAL_COUNT] = {
    {.name = "pool",
     .size = 4 * sizeof(struct node),
     .type = ARRAY(&node, 4 * sizeof(struct node))},
    {.name = "counter", .region = 1, .size = 4, .type = SCALAR(UNSIGNED, 4)},
    {.name = "primes",
     .kind = LW_GLOBAL_CONSTANT,
     .region = 2,
     .size = 8,
     .type = ARRAY(SCALAR(SIGNED, 2), 8),
     .bytes = (const uint8_t *)primes},
    {.name = "counter_at",
     .kind = LW_GLOBAL_CONSTANT,
     .region = 3,
     .size = 8,
     .type = POINTER(SCALAR(UNSIGNED, 4)),
     .bytes = unfilled,
     .fixups = &to_counter,
     .fixup_count = 1},
};

/* The last two are not the C function's: a part of a struct, and a register. */
static const struct {
    const char *name;
    const lw_type *type;
} inputs[] = {
    {"p", POINTER(&node)},      {"a", POINTER(SCALAR(SIGNED, 4))},  {"i", SCALAR(SIGNED, 4)},
    {"u", SCALAR(UNSIGNED, 4)}, {"c", SCALAR(SIGNED, 1)},           {"n", SCALAR(UNSIGNED, 8)},
    {"d", SCALAR(FLOAT, 8)},    {"span.length", SCALAR(SIGNED, 4)}, {"rbx", NULL},
};

static const lw_global *global_at(lw_program *program, lw_location location)
{
    (void)program;
    const lw_global *global = &globals[lw_location_region(location)];
    return lw_location_offset(location) < global->size ? global : NULL;
}

static const lw_global *global_named(lw_program *program, const char *name)
{
    (void)program;
    for (size_t i = 0; i < LW_COUNT(globals); i++)
        if (strcmp(globals[i].name, name) == 0)
            return &globals[i];
    return NULL;
}

static bool enumerator(lw_program *program, const char *name, int64_t *value)
{
    (void)program;
    *value = strcmp(name, "RED") == 0 ? -3 : 70000;
    return strcmp(name, "RED") == 0 || strcmp(name, "BLUE") == 0;
}

static void release(lw_program *program)
{
    free(program);
}

lw_program *subject_new(void)
{
    static const lw_program_methods methods = {.global_at = global_at,
                                               .global_named = global_named,
                                               .enumerator = enumerator,
                                               .free = release};
    lw_program *program = LW_NEW(lw_program, 1);
    program->methods = &methods;
    program->terms = lw_terms_new();
    for (size_t i = 0; i < LW_COUNT(globals); i++)
        LW_PUSH(program->regions, (lw_region){globals[i].name, globals[i].size, 2, false});
    for (uint32_t i = 0; i < LW_COUNT(inputs); i++) {
        const lw_type *type = inputs[i].type;
        lw_symbol symbol = {.kind = LW_SYMBOL_INPUT, .index = i, .name = inputs[i].name};
        lw_term *term = lw_symbol_term(program->terms, &symbol, type ? 8 * type->size : 64);
        LW_PUSH(program->inputs, (lw_input){term, type, type != NULL});
    }
    return program;
}

lw_term *subject_condition(lw_program *program, const char *text, lw_error *error)
{
    lw_guide *guide = lw_guide_new(program);
    lw_term *condition = lw_guide_condition(guide, text, error);
    lw_guide_free(guide);
    return condition;
}
