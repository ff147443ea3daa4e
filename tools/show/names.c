/* The words for terms, conditions, instructions and numbers. */
#include "show/naming.h"

#include "show/page.h"
#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_numbered(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && isdigit((unsigned char)name[length]);
}

/* A parameter or a global may itself be called `t1`. */
static bool is_prefix_taken(const lw_distillate *distillate, const char *prefix)
{
    LW_EACH (input, distillate->inputs)
        if (is_numbered(input->symbol->symbol->name, prefix))
            return true;
    LW_EACH (global, distillate->globals)
        if (is_numbered(global->name, prefix))
            return true;
    return false;
}

lw_names *lw_names_new(const lw_distillate *distillate)
{
    lw_names *names = LW_NEW(lw_names, 1);
    names->distillate = names->places.distillate = distillate;
    names->printer = (lw_printer){
        .name = lw_phrase_from_source, .name_bits = lw_phrase_from_bit_field, .context = names};
    names->printer.prefix = "t";
    while (is_prefix_taken(distillate, names->printer.prefix))
        names->printer.prefix = lw_arena_format(&names->arena, "%s_", names->printer.prefix);
    if (distillate->repeats.count)
        lw_names_adopt_loops(names);
    return names;
}

const lw_distillate *lw_names_distillate(const lw_names *names)
{
    return names->distillate;
}

void lw_names_free(lw_names *names)
{
    if (names->measurer)
        lw_names_free(names->measurer);
    lw_printer_free(&names->printer);
    lw_places_free(&names->places);
    lw_arena_free(&names->arena);
    free((void *)names->branches);
    free(names->progress);
    free(names->meanings.items);
    lw_map_free(&names->loop_symbols);
    free(names);
}

void lw_names_tidy(lw_names *names)
{
    lw_printer_tidy(&names->printer);
}

const char *lw_name_term(lw_names *names, lw_term *term)
{
    return lw_print(&names->printer, term);
}

const char *lw_name_condition(lw_names *names, lw_term *condition, bool holds)
{
    return holds ? lw_print(&names->printer, condition)
                 : lw_print_negation(&names->printer, condition).text;
}

static const char *name_stub(lw_names *names, const lw_precondition *stub)
{
    const char *callee = lw_name_term(names, stub->call.callee);
    lw_term *result = stub->call.results[0];
    callee += *callee == '&';
    if (stub->reason == LW_ASSUME_NO_RETURN)
        return LW_NAMES_FORMAT(names, "%s does not return /* stub */", callee);
    return LW_NAMES_FORMAT(names, "%s returns %s /* stub */", callee,
                           result ? lw_name_term(names, result) : "nothing");
}

const char *lw_name_precondition(lw_names *names, const lw_precondition *precondition)
{
    static const char *const reasons[LW_ASSUMPTION_COUNT] = {
        [LW_ASSUME_USER] = "given",          [LW_ASSUME_VALID_POINTER] = "valid pointer",
        [LW_ASSUME_IN_BOUNDS] = "in bounds", [LW_ASSUME_ALIGNED] = "aligned",
        [LW_ASSUME_DISJOINT] = "no overlap", [LW_ASSUME_FEW_TRIPS] = "loop limit",
    };
    if (lw_is_stub(precondition->reason))
        return name_stub(names, precondition);
    return LW_NAMES_FORMAT(names, "%s /* %s */", lw_name_term(names, precondition->condition),
                           reasons[precondition->reason]);
}

const char *lw_name_base(lw_names *names, lw_term *base)
{
    if (base->op == LW_OP_SYMBOL) /* a region is more than its first global */
        return lw_name_symbol(names, base);
    return lw_name_term(names, base);
}

const char *lw_name_alias(lw_names *names, const lw_alias *alias)
{
    const char *first = lw_name_base(names, alias->bases[0]);
    return LW_NAMES_FORMAT(names, "%s and %s may overlap", first,
                           lw_name_base(names, alias->bases[1]));
}

const char *lw_name_branch(lw_names *names, uint32_t node)
{
    const lw_distillate *distillate = names->distillate;
    if (!names->branches)
        names->branches = LW_NEW(const char *, distillate->nodes.count);
    if (!names->branches[node]) {
        const lw_node *fork = &distillate->nodes.items[distillate->nodes.items[node].parent];
        lw_phrase phrase = fork->children[1] == node
                               ? lw_print_whole(&names->printer, fork->condition)
                               : lw_print_negation(&names->printer, fork->condition);
        names->branches[node] =
            lw_arena_string(&names->arena, lw_phrase_within(&names->printer, phrase, LW_BINDS_AND));
    }
    return names->branches[node];
}

const char *lw_name_route(lw_names *names, uint32_t node)
{
    static const char separator[] = " && ";
    if (!node)
        return "true";
    lw_node_list route = {0};
    lw_distillate_route(names->distillate, node, &route);
    size_t size = 0;
    for (size_t i = 1; i < route.count; i++)
        size += strlen(lw_name_branch(names, route.items[i])) + sizeof separator;
    char *text = lw_arena_allocate(&names->printer.scratch, size), *end = text;
    for (size_t i = 1; i < route.count; i++)
        end = stpcpy(stpcpy(end, i > 1 ? separator : ""), lw_name_branch(names, route.items[i]));
    free(route.items);
    return text;
}

const char *lw_name_last_branches(lw_names *names, uint32_t node, size_t longest)
{
    if (!names->measurer)
        names->measurer = lw_names_new(names->distillate);
    const char *text = NULL;
    size_t length = 0;
    for (; node; node = names->distillate->nodes.items[node].parent) {
        length += strlen(lw_name_branch(names->measurer, node)) + (text ? strlen(" && ") : 0);
        if (text && length > longest)
            return LW_NAMES_FORMAT(names, "... && %s", text);
        const char *branch = lw_name_branch(names, node);
        text = text ? LW_NAMES_FORMAT(names, "%s && %s", branch, text) : branch;
    }
    return text ? text : "true";
}

const char *lw_name_instruction(lw_names *names, const lw_instruction *instruction)
{
    return LW_NAMES_FORMAT(names, "%s+0x%" PRIx64, instruction->function, instruction->offset);
}

const char *lw_name_source(lw_names *names, const lw_instruction *instruction)
{
    if (!instruction->file)
        return NULL;
    const char *file = basename(instruction->file);
    return instruction->line ? LW_NAMES_FORMAT(names, "%s:%" PRIu32, file, instruction->line)
                             : file;
}

const char *lw_name_access_kind(lw_access_kind kind)
{
    static const char *const kinds[] = {[LW_ACCESS_READ] = "r",
                                        [LW_ACCESS_WRITE] = "w",
                                        [LW_ACCESS_RMW] = "rmw",
                                        [LW_ACCESS_PREFETCH] = "prefetch"};
    return kinds[kind];
}

const char *lw_name_level(lw_level level)
{
    return level == LW_LEVEL_IR ? "ir" : "machine";
}

const char *lw_name_count(lw_names *names, uint64_t count, const char *one, const char *many)
{
    return LW_NAMES_FORMAT(names, "%s %s", lw_group_digits(count).digits, count == 1 ? one : many);
}

lw_progress lw_names_progress(lw_names *names, uint32_t node)
{
    if (!names->progress)
        names->progress = lw_distillate_progress(names->distillate);
    return names->progress[node];
}

const lw_instruction *lw_names_latest_before(lw_names *names, uint32_t node)
{
    return node ? lw_names_progress(names, names->distillate->nodes.items[node].parent).latest
                : NULL;
}

const char *lw_name_position(lw_names *names, const lw_instruction *instruction)
{
    if (!instruction)
        return NULL;
    return instruction->file && instruction->line ? lw_name_source(names, instruction)
                                                  : lw_name_instruction(names, instruction);
}

const lw_definition *lw_names_definition(const lw_names *names, size_t index)
{
    return index < names->printer.definitions.count ? &names->printer.definitions.items[index]
                                                    : NULL;
}

/* The definition that a word is the name of, from 1; or 0. */
static size_t definition_number(const lw_names *names, const char *word, size_t length)
{
    const char *prefix = names->printer.prefix;
    char *end = NULL;
    size_t number = is_numbered(word, prefix) ? strtoul(word + strlen(prefix), &end, 10) : 0;
    return end == word + length && number <= names->meanings.count ? number : 0;
}

static uint64_t hash_words(const lw_names *names, const char *text)
{
    uint64_t hash = 0;
    for (const char *word = text, *end; *word; word = end) {
        for (end = word; isalnum((unsigned char)*end) || *end == '_';)
            end++;
        end += end == word;
        bool is_member = word > text && strchr(".>", word[-1]);
        size_t length = (size_t)(end - word);
        size_t number = is_member ? 0 : definition_number(names, word, length);
        hash = lw_hash_mix(hash, number ? names->meanings.items[number - 1]
                                        : lw_hash_bytes(word, length));
    }
    return hash;
}

uint64_t lw_names_hash(lw_names *names, const char *text)
{
    for (const lw_definition *next; (next = lw_names_definition(names, names->meanings.count));)
        LW_PUSH(names->meanings, hash_words(names, next->text));
    return hash_words(names, text);
}

void lw_names_write_some_definitions(const lw_names *names, size_t most, FILE *file)
{
    size_t count = names->printer.definitions.count;
    if (count)
        fputs("\nwhere\n", file);
    for (size_t i = 0; i < LW_MIN(count, most); i++) {
        fprintf(file, "  %s = ", names->printer.definitions.items[i].name);
        lw_write_visible(file, names->printer.definitions.items[i].text);
        fputc('\n', file);
    }
    if (count > most)
        fprintf(file, "  ... %zu more\n", count - most);
}

void lw_names_write_definitions(const lw_names *names, FILE *file)
{
    lw_names_write_some_definitions(names, SIZE_MAX, file);
}
