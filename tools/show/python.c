/* A distillate as a stand-alone Python program: the functions to call, then runtime.py, then the
 * symbols, globals and instructions as data. The user's names appear only in string literals, in
 * comments, and in identifiers made of ASCII letters, digits and underscores. */
#include "show/python.h"

#include "distillate/trip.h"
#include "show/show.h"
#include "support/bits.h"
#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>

static const char runtime[] = {
#include "runtime.inc"
    '\0'};
static const char functions_mark[] = "# @functions\n";

/* Python's keywords, and the names that share a scope with the user's. */
static const char *const reserved[] = {
    "False", "None",   "True",   "__debug__",  "and",      "as",        "assert",
    "async", "await",  "break",  "class",      "continue", "def",       "del",
    "elif",  "else",   "except", "finally",    "for",      "from",      "global",
    "if",    "import", "in",     "is",         "lambda",   "not",       "nonlocal",
    "or",    "pass",   "raise",  "return",     "try",      "while",     "with",
    "yield", "run",    "state",  "DISTILLATE", "memory",   "addresses", "fresh",
};

/* `name`, numbered if it is among those `taken`, which it joins. */
static const char *unique(lw_python *python, lw_map *taken, const char *name, const char *joint)
{
    for (;;) {
        uint64_t uses = ++*lw_map_at(taken, lw_hash_bytes(name, strlen(name)));
        if (uses == 1)
            return lw_arena_string(&python->arena, name);
        name = LW_NAMES_FORMAT(python->names, "%s%s%" PRIu64, name, joint, uses);
    }
}

static const char *spelled_for_python(lw_python *python, const char *name)
{
    char *text =
        LW_NAMES_FORMAT(python->names, "%s%s", !*name || isdigit((uint8_t)*name) ? "_" : "", name);
    for (char *next = text; *next; next++)
        if (!isascii(*next) || !isalnum(*next))
            *next = '_';
    return text;
}

const char *lw_python_identifier(lw_python *python, const char *name)
{
    name = spelled_for_python(python, name);
    for (size_t i = 0; i < LW_COUNT(reserved); i++)
        if (strcmp(name, reserved[i]) == 0)
            name = LW_NAMES_FORMAT(python->names, "%s_", name);
    return unique(python, &python->identifiers, name, "_");
}

const char *lw_python_loop_symbol(lw_python *python, lw_term *symbol)
{
    if (!lw_map_get(&python->loop_symbols, symbol->id))
        lw_map_put_pointer(&python->loop_symbols, symbol->id,
                           lw_python_identifier(python, lw_name_symbol(python->names, symbol)));
    return lw_map_get_pointer(&python->loop_symbols, symbol->id);
}

const char *lw_python_base(lw_python *python, lw_term *base)
{
    const char *name = lw_map_get_pointer(&python->base_names, (uintptr_t)base);
    if (!name) {
        name = unique(python, &python->base_names_taken, lw_name_base(python->names, base), " #");
        lw_map_put_pointer(&python->base_names, (uintptr_t)base, name);
    }
    return name;
}

size_t lw_python_write_moves(lw_python *python, const lw_repeat *repeat, const lw_lap *lap,
                             FILE *file)
{
    lw_walk walk = {0};
    lw_map listed = {0};
    lw_trace rest = lap->trace;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind != LW_EVENT_ACCESS)
            continue;
        const lw_access *access = &python->distillate->accesses.items[event.index];
        if (access->kind == LW_ACCESS_READ || !lw_repeat_moves(repeat, &walk, access->base) ||
            (*lw_map_at(&listed, access->base->id))++ || !file)
            continue;
        fputs(listed.count > 1 ? ", " : "", file);
        lw_write_quoted(file, lw_python_base(python, access->base));
    }
    size_t count = listed.count;
    lw_map_free(&listed);
    lw_walk_free(&walk);
    return count;
}

void lw_python_write_alias(lw_python *python, const lw_alias *alias, FILE *file)
{
    lw_write_quoted(file, lw_python_base(python, alias->bases[0]));
    fputs(", ", file);
    lw_write_quoted(file, lw_python_base(python, alias->bases[1]));
}

void lw_python_write_end(lw_python *python, uint32_t leaf, FILE *file)
{
    lw_ending ending = lw_name_ending(python->names, leaf);
    fprintf(file, "%" PRIu32 ", \"%s\"", python->path_numbers[leaf], ending.kind);
    if (ending.hint) {
        fputs(", ", file);
        lw_write_quoted(file, lw_name_end(python->names, leaf));
    }
    lw_names_tidy(python->names);
}

static const char *parameter_list(lw_python *python)
{
    const lw_distillate *distillate = python->distillate;
    if (!python->parameter_count && distillate->level == LW_LEVEL_MACHINE &&
        !(distillate->instructions.count && distillate->instructions.items[0].file))
        return "*registers"; /* without debug info, the parameters are not known */
    const char *list = "";
    for (size_t i = 0; i < python->parameter_count; i++)
        list = LW_NAMES_FORMAT(python->names, "%s%s%s", list, i ? ", " : "", python->inputs[i]);
    return list;
}

static void write_functions(lw_python *python, FILE *file)
{
    static const struct {
        const char *suffix, *returns, *member;
    } functions[] = {
        {"dcache", "The data accesses of one call, in order", ".accesses"},
        {"icache", "The instructions of one call, in order", ".instructions"},
        {"path", "The path that one call takes", ""},
    };
    const char *name = spelled_for_python(python, python->distillate->function);
    const char *arguments = parameter_list(python);
    for (size_t i = 0; i < LW_COUNT(functions); i++)
        fprintf(file,
                "\ndef %s_%s(%s%s**state):\n"
                "    \"\"\"%s.\"\"\"\n"
                "    return DISTILLATE.path([%s], state)%s\n\n",
                name, functions[i].suffix, arguments, *arguments ? ", " : "", functions[i].returns,
                arguments, functions[i].member);
    fputc('\n', file);
    for (size_t i = 0; i < LW_COUNT(functions); i++)
        fprintf(file, "f_%s = %s_%s\n", functions[i].suffix, name, functions[i].suffix);
}

/* Without its closing parenthesis. `wanted` is the default if the range allows it. */
static void start_symbol(FILE *file, const char *name, unsigned width, lw_range range,
                         uint64_t wanted)
{
    fputs("Symbol(", file);
    lw_write_quoted(file, name);
    fprintf(file, ", %u, %#" PRIx64, width, lw_range_fit(range, wanted, width));
    if (range.zeros || range.ones || range.span != lw_mask(width))
        fprintf(file, ", %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64, range.zeros,
                range.ones, range.low, range.span);
}

static void write_inputs(lw_python *python, const char *key, size_t first, size_t end, FILE *file)
{
    fprintf(file, "    %s=[\n", key);
    for (size_t i = first; i < end; i++) {
        const lw_input *input = &python->distillate->inputs.items[i];
        unsigned width = input->symbol->width;
        bool is_float = input->type && input->type->kind == LW_TYPE_FLOAT &&
                        input->type->size * 8 == width && (width == 32 || width == 64);
        fputs("        ", file);
        start_symbol(file, python->inputs[i], width, input->symbol->range, 0);
        fputs(is_float ? ", is_float=True),\n" : "),\n", file);
    }
    fputs("    ],\n", file);
}

static lw_range *region_ranges(const lw_distillate *distillate)
{
    lw_range *ranges = LW_NEW(lw_range, distillate->regions.count);
    for (size_t i = 0; i < distillate->regions.count; i++)
        ranges[i] = distillate->regions.items[i].fixed ? lw_range_exactly(0, 64) : lw_range_any(64);
    for (size_t id = 0; id < lw_terms_count(distillate->terms); id++) {
        lw_term *term = lw_terms_at(distillate->terms, id);
        if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION)
            ranges[term->symbol->index] = term->range;
    }
    return ranges;
}

static void write_regions(const lw_distillate *distillate, FILE *file)
{
    lw_program program = {.regions = {distillate->regions.items, distillate->regions.count, 0}};
    uint64_t *addresses = lw_program_layout(&program, 0);
    lw_range *ranges = region_ranges(distillate);
    fputs("    regions={\n", file);
    for (size_t i = 0; i < distillate->regions.count; i++) {
        const lw_region *region = &distillate->regions.items[i];
        if (!region->name)
            continue;
        fprintf(file, "        %zu: (", i);
        start_symbol(file, region->name, 64, ranges[i], addresses[i]);
        fprintf(file, "), %" PRIu64 "),\n", region->fixed ? 0 : region->size);
    }
    fputs("    },\n", file);
    free(ranges);
    free(addresses);
}

static void write_place(FILE *file, const char *name, uint32_t region, uint64_t offset,
                        uint64_t size)
{
    fputs("        (", file);
    lw_write_quoted(file, name);
    fprintf(file, ", %" PRIu32 ", %#" PRIx64 ", %" PRIu64 "),\n", region, offset, size);
}

static void write_places(lw_python *python, FILE *file)
{
    fputs("    globals=[\n", file);
    LW_EACH (global, python->distillate->globals)
        write_place(file, global->name, global->region, global->offset, global->size);
    fputs("    ],\n    instructions=[\n", file);
    LW_EACH (instruction, python->distillate->instructions) {
        write_place(file, lw_name_instruction(python->names, instruction),
                    lw_location_region(instruction->location),
                    lw_location_offset(instruction->location), instruction->size);
        lw_names_tidy(python->names);
    }
    fputs("    ],\n", file);
}

static void write_data(lw_python *python, FILE *file)
{
    const uint64_t usual_stack = 0x7ffffff00008;
    const lw_distillate *distillate = python->distillate;
    fprintf(file,
            "DISTILLATE = Distillate(\n    address_space=range(%#llx, %#llx),\n"
            "    most_trips=%d,\n    stack=",
            LW_ADDRESS_LOW, LW_ADDRESS_END, LW_MOST_TRIPS);
    start_symbol(file, python->stack, 64, distillate->stack_pointer->range, usual_stack);
    fputs("),\n", file);
    write_inputs(python, "parameters", 0, python->parameter_count, file);
    write_inputs(python, "inputs", python->parameter_count, distillate->inputs.count, file);
    write_regions(distillate, file);
    write_places(python, file);
    fputs("    tables=[\n", file);
    LW_EACH (table, python->tables) {
        fputs("        base64.b64decode(", file);
        lw_write_base64(file, (*table)->bytes, (*table)->size);
        fputs("),\n", file);
    }
    fputs("    ],\n    follow=follow,\n)\n", file);
}

static void write_remarks(const lw_python *python, FILE *file)
{
    for (size_t i = 0; i < python->distillate->notes.count; i++) {
        fputs(i ? "# " : "\n# Also assumed, and not checked:\n# ", file);
        lw_write_visible(file, python->distillate->notes.items[i]);
        fputc('\n', file);
    }
    const lw_definition *definition;
    for (size_t i = 0; (definition = lw_names_definition(python->names, i)); i++) {
        fprintf(file, "%s# %s = ", i ? "" : "\n# In the comments and messages above:\n",
                definition->name);
        lw_write_visible(file, definition->text);
        fputc('\n', file);
    }
}

static lw_python python_new(const lw_distillate *distillate)
{
    lw_python python = {.distillate = distillate, .names = lw_names_new(distillate)};
    python.stack = lw_python_identifier(&python, distillate->stack_pointer->symbol->name);
    python.inputs = LW_ARENA_NEW(&python.arena, const char *, distillate->inputs.count);
    for (size_t i = 0; i < distillate->inputs.count; i++) {
        const lw_input *input = &distillate->inputs.items[i];
        python.inputs[i] = lw_python_identifier(&python, input->symbol->symbol->name);
        python.parameter_count += input->is_parameter && python.parameter_count == i;
    }

    lw_node_list leaves = {0};
    lw_distillate_paths(distillate, &leaves);
    python.path_numbers = LW_ARENA_NEW(&python.arena, uint32_t, distillate->nodes.count);
    for (uint32_t i = 0; i < leaves.count; i++)
        python.path_numbers[leaves.items[i]] = i + 1;
    free(leaves.items);
    return python;
}

static void python_free(lw_python *python)
{
    lw_names_free(python->names);
    lw_arena_free(&python->arena);
    lw_map_free(&python->identifiers);
    lw_map_free(&python->loop_symbols);
    lw_map_free(&python->base_names);
    lw_map_free(&python->base_names_taken);
    free((void *)python->tables.items);
}

static void write_program(const lw_distillate *distillate, bool (*write_code)(lw_python *, FILE *),
                          FILE *file)
{
    lw_python python = python_new(distillate);
    const char *mark = strstr(runtime, functions_mark);
    fwrite(runtime, 1, (size_t)(mark - runtime), file);
    write_functions(&python, file);
    bool is_code = write_code && write_code(&python, file);
    fprintf(file, "%s\n\n", mark + strlen(functions_mark));
    if (!is_code)
        lw_python_write_packed(&python, file);
    write_data(&python, file);
    write_remarks(&python, file);
    python_free(&python);
}

void lw_show_python(const lw_distillate *distillate, FILE *file)
{
    write_program(distillate, lw_python_write_code, file);
}

void lw_show_python_tables(const lw_distillate *distillate, FILE *file)
{
    write_program(distillate, NULL, file);
}
