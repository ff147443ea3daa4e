/* The paths as tables in JSON, which Python reads far faster than code. PackedPaths in runtime.py
 * follows them. The traces are as in the distillate. */
#include "show/python.h"

#include "support/hash.h"

#include <inttypes.h>

_Static_assert(LW_EVENT_KIND_BITS == 3 && LW_EVENT_ACCESS == 1 && LW_EVENT_ASSUME == 2 &&
                   LW_EVENT_REPEAT == 4 && LW_EVENT_GAP == 5,
               "runtime.py decodes events");

static const char *separator(size_t index)
{
    return index ? ",\n" : "\n";
}

/* Writes a lambda for each distinct operation, and returns the number of each term's. */
static uint32_t *write_operations(lw_python *python, size_t term_count, FILE *file)
{
    static const lw_expression operands[] = {{"a", true}, {"b", true}, {"c", true}};
    uint32_t *numbers = LW_NEW(uint32_t, term_count), count = 0;
    lw_map known = {0};
    for (size_t id = 0; id < term_count; id++) {
        lw_term *term = lw_terms_at(python->distillate->terms, id);
        if (lw_is_const(term))
            continue;
        const uint64_t shape[] = {term->op, term->width, term->operand_width, term->immediate,
                                  term->value /* or its symbol or table */};
        uint64_t *number = lw_map_at(&known, lw_hash_bytes(shape, sizeof shape));
        if (!*number) {
            *number = ++count;
            fprintf(file, "    lambda run%.*s: %s,\n", 3 * (int)lw_python_arity(term), ", a, b, c",
                    lw_python_expression(python, term, operands).text);
        }
        numbers[id] = (uint32_t)*number - 1;
    }
    lw_map_free(&known);
    return numbers;
}

static void write_terms(const lw_terms *terms, size_t count, const uint32_t *operations, FILE *file)
{
    for (size_t id = 0; id < count; id++) {
        lw_term *term = lw_terms_at(terms, id);
        if (lw_is_const(term)) {
            fprintf(file, "%s%" PRIu64, separator(id), term->value);
            continue;
        }
        fprintf(file, "%s[%" PRIu32, separator(id), operations[id]);
        for (unsigned i = 0; i < lw_python_arity(term); i++)
            fprintf(file, ",%" PRIu32, term->operands[i]->id);
        fputc(']', file);
    }
}

static void write_reference(lw_term *term, FILE *file)
{
    if (term)
        fprintf(file, "%" PRIu32 ",", term->id);
    else
        fputs("null,", file);
}

static void write_events(lw_python *python, FILE *file)
{
    const lw_distillate *distillate = python->distillate;
    for (size_t i = 0; i < distillate->accesses.count; i++) {
        const lw_access *access = &distillate->accesses.items[i];
        fprintf(file, "%s[\"%s\",", separator(i), lw_name_access_kind(access->kind));
        write_reference(access->part, file);
        fprintf(file, "%" PRIu32 ",", access->size);
        lw_write_quoted(file, lw_python_base(python, access->base));
        fputc(']', file);
    }
    fputs("],[", file);
    for (size_t i = 0; i < distillate->preconditions.count; i++) {
        const lw_precondition *precondition = &distillate->preconditions.items[i];
        fprintf(file, "%s[", separator(i));
        write_reference(precondition->condition, file);
        lw_write_quoted(file, lw_name_precondition(python->names, precondition));
        fputc(']', file);
        lw_names_tidy(python->names);
    }
    fputs("],[", file);
    for (size_t i = 0; i < distillate->aliases.count; i++) {
        fprintf(file, "%s[", separator(i));
        lw_python_write_alias(python, &distillate->aliases.items[i], file);
        fputc(']', file);
    }
    fputs("],[", file);
    for (size_t i = 0; i < distillate->gaps.count; i++) {
        fputs(separator(i), file);
        lw_write_quoted(file, distillate->gaps.items[i]);
    }
}

static void write_list(lw_term *const *terms, size_t count, FILE *file)
{
    fputc('[', file);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%" PRIu32, i ? "," : "", terms[i]->id);
    fputc(']', file);
}

static void write_repeat(lw_python *python, const lw_repeat *repeat, FILE *file)
{
    fprintf(file, "[%" PRIu32 ",[", repeat->counter->id);
    for (size_t i = 0; i < repeat->variable_count; i++)
        fprintf(file, "%s[%" PRIu32 ",%" PRIu32 "]", i ? "," : "", repeat->variables[i].symbol->id,
                repeat->variables[i].initial->id);
    fputc(']', file);
    for (const lw_lap *lap = repeat->laps; lap < repeat->laps + repeat->lap_count; lap++) {
        fputs(",[", file);
        write_list(lap->conditions, lap->condition_count, file);
        fputc(',', file);
        lw_write_base64(file, lap->trace.bytes, lap->trace.size);
        fputc(',', file);
        write_list(lap->next, repeat->variable_count, file);
        fputs(",[", file);
        lw_python_write_moves(python, repeat, lap, file);
        fputs("]]", file);
    }
    fputc(']', file);
}

static void write_nodes(lw_python *python, FILE *file)
{
    for (uint32_t i = 0; i < python->distillate->nodes.count; i++) {
        const lw_node *node = &python->distillate->nodes.items[i];
        fprintf(file, "%s[", separator(i));
        lw_write_base64(file, node->trace.bytes, node->trace.size);
        fputc(',', file);
        write_reference(node->condition, file);
        if (node->condition)
            fprintf(file, "%" PRIu32 ",%" PRIu32, node->children[0], node->children[1]);
        else
            lw_python_write_end(python, i, file);
        fputc(']', file);
    }
}

/* Every quote inside a JSON string is escaped, so none can end the raw string around it. */
void lw_python_write_packed(lw_python *python, FILE *file)
{
    size_t term_count = lw_terms_count(python->distillate->terms);
    fputs("follow = PackedPaths([\n", file);
    uint32_t *operations = write_operations(python, term_count, file);
    fputs("], r\"\"\"[[", file);
    write_terms(python->distillate->terms, term_count, operations, file);
    fputs("],[", file);
    write_events(python, file);
    fputs("],[", file);
    for (size_t i = 0; i < python->distillate->repeats.count; i++) {
        fputs(separator(i), file);
        write_repeat(python, &python->distillate->repeats.items[i], file);
    }
    fputs("],[", file);
    write_nodes(python, file);
    fputs("]]\"\"\")\n\n", file);
    free(operations);
}
