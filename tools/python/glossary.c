/* The exported program knows what terms and traces do, but not what they are called. This writes
 * that as JSON, by the same numbers, for linewise/distillate.py. */
#include "python/projection.h"

#include "distillate/passage.h"
#include "distillate/tour.h"
#include "show/json.h"
#include "show/place.h"
#include "support/bits.h"
#include "support/hash.h"

#include <inttypes.h>

typedef struct writer {
    const lw_distillate *distillate;
    lw_names *names;
    FILE *file;
    lw_term_list roots; /* the terms that a script gets to see */
    lw_map atoms;       /* of their sums, by id */
} writer;

static void write_text(FILE *file, const char *before, const char *text)
{
    fputs(before, file);
    if (text)
        lw_write_quoted(file, text);
    else
        fputs("null", file);
}

static void add_root(writer *writer, lw_term *term)
{
    if (term)
        LW_PUSH(writer->roots, term);
}

static void write_witness(lw_witness witness, lw_bytes *bytes, FILE *file)
{
    bytes->count = 0;
    for (size_t i = 0; i < witness.count; i++) {
        lw_varint_put(bytes, witness.bindings[i].unknown->id);
        lw_varint_put(bytes, witness.bindings[i].value);
    }
    lw_write_base64(file, bytes->items, bytes->count);
}

/* [leaf, number, weight, count, witness, the trips of each loop...] */
static void write_paths(writer *writer, const lw_mix *mix)
{
    lw_bytes bytes = {0};
    lw_binding_list room = {0};
    lw_passage_list passages = {0};
    fputs(",\n \"paths\": [", writer->file);
    LW_EACH (share, mix->paths) {
        const lw_node *leaf = &writer->distillate->nodes.items[share->leaf];
        fprintf(writer->file, "%s[%" PRIu32 ",%" PRIu32 ",%.17g,%" PRIu64 ",",
                lw_json_joint((size_t)(share - mix->paths.items)), share->leaf, share->number,
                share->weight, leaf->count);
        write_witness(lw_witness_expand(leaf->witness, &room), &bytes, writer->file);
        if (writer->distillate->repeats.count)
            lw_distillate_passages(writer->distillate, share->leaf, &passages);
        LW_EACH (passage, passages)
            fprintf(writer->file, ",%" PRIu32, lw_passage_trips(passage)->id);
        fputc(']', writer->file);
    }
    fputc(']', writer->file);
    free(passages.items);
    free(room.items);
    free(bytes.items);
}

/* [access, offset, field] */
static void write_fields(writer *writer)
{
    const lw_distillate *distillate = writer->distillate;
    lw_map seen = {0};
    size_t count = 0;
    fputs(",\n \"fields\": [", writer->file);
    LW_EACH (node, distillate->nodes) {
        lw_tour tour = lw_tour_of_trace(distillate, node->trace);
        for (lw_event event; lw_tour_next(&tour, &event);) {
            if (event.kind != LW_EVENT_ACCESS ||
                (*lw_map_at(&seen, lw_hash_mix(event.index, (uint64_t)event.offset)))++)
                continue;
            fprintf(writer->file, "%s[%" PRIu32 ",%" PRId64, lw_json_joint(count++), event.index,
                    event.offset);
            write_text(writer->file, ",",
                       lw_name_field(writer->names, &distillate->accesses.items[event.index],
                                     event.offset));
            fputc(']', writer->file);
            lw_names_tidy(writer->names);
        }
    }
    fputc(']', writer->file);
    lw_map_free(&seen);
}

/* [id, where it is false, where it is true] */
static void write_conditions(writer *writer)
{
    lw_map seen = {0};
    fputs(",\n \"conditions\": [", writer->file);
    LW_EACH (node, writer->distillate->nodes) {
        if (!node->condition || (*lw_map_at(&seen, node->condition->id))++)
            continue;
        fprintf(writer->file, "%s[%" PRIu32, lw_json_joint(seen.count - 1), node->condition->id);
        write_text(writer->file, ",", lw_name_condition(writer->names, node->condition, false));
        write_text(writer->file, ",", lw_name_condition(writer->names, node->condition, true));
        fputc(']', writer->file);
        lw_names_tidy(writer->names);
    }
    fputc(']', writer->file);
    lw_map_free(&seen);
}

/* [constant, atom, coefficient, ...]. To widen a number without a sign leaves it the same number.
 */
static void write_sum(writer *writer, lw_linear sum)
{
    fprintf(writer->file, "[%" PRId64, (int64_t)sum.constant);
    for (const lw_summand *summand = sum.summands; summand < sum.summands + sum.count; summand++) {
        lw_term *atom =
            summand->atom->op == LW_OP_ZEXT ? summand->atom->operands[0] : summand->atom;
        *lw_map_at(&writer->atoms, atom->id) = true;
        add_root(writer, atom);
        fprintf(writer->file, ",%" PRIu32 ",%" PRId64, atom->id, (int64_t)summand->coefficient);
    }
    fputc(']', writer->file);
}

/* [the global that it is counted from, or null; the rest of its part] */
static void write_accesses(writer *writer)
{
    const lw_distillate *distillate = writer->distillate;
    fputs(",\n \"accesses\": [", writer->file);
    LW_EACH (access, distillate->accesses) {
        lw_linear address = lw_access_address(access, 0);
        const lw_global *global = lw_take_global(distillate, &address, access->object);
        fputs(lw_json_joint((size_t)(access - distillate->accesses.items)), writer->file);
        if (global)
            fprintf(writer->file, "[%td,", global - distillate->globals.items);
        else
            fputs("[null,", writer->file);
        write_sum(writer, address);
        fputc(']', writer->file);
    }
    fputc(']', writer->file);
}

/* [id, sum] for each loop's counter and bound. */
static void write_counts(writer *writer)
{
    size_t count = 0;
    fputs(",\n \"counts\": [", writer->file);
    LW_EACH (repeat, writer->distillate->repeats) {
        lw_term *const terms[] = {repeat->counter, repeat->bound};
        for (size_t i = 0; i < LW_COUNT(terms) && terms[i]; i++) {
            fprintf(writer->file, "%s[%" PRIu32 ",", lw_json_joint(count++), terms[i]->id);
            write_sum(writer, lw_linear_of(terms[i]));
            fputc(']', writer->file);
        }
    }
    fputc(']', writer->file);
}

/* [id, operation, width, width of its operand, immediate, name, least, most, alignment] */
static void write_term(writer *writer, lw_term *term)
{
    bool is_region = term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION;
    const char *operation = is_region             ? "region"
                            : lw_is_unknown(term) ? "unknown"
                                                  : lw_ops[term->op].name;
    const char *name = NULL;
    if (lw_is_unknown(term) || lw_map_get(&writer->atoms, term->id))
        name = is_region ? term->symbol->name : lw_name_term(writer->names, term);
    fprintf(writer->file, "[%" PRIu32 ",\"%s\",%u,%u,%" PRIu32, term->id, operation, term->width,
            term->operand_width, is_region ? term->symbol->index : term->immediate);
    write_text(writer->file, ",", name);
    lw_range range = term->range;
    bool is_wide = term->width == 64;
    fprintf(writer->file, ",%" PRId64 ",%" PRId64 ",%" PRIu64 "]",
            is_wide ? lw_range_smin(range, 64) : (int64_t)lw_range_umin(range, term->width),
            is_wide ? lw_range_smax(range, 64) : (int64_t)lw_range_umax(range, term->width),
            UINT64_C(1) << LW_MIN(lw_trailing_zeros(~range.zeros), 63));
    lw_names_tidy(writer->names);
}

/* Parameters come first, as they do where symbols are listed. */
static void add_symbols(writer *writer)
{
    LW_EACH (input, writer->distillate->inputs)
        add_root(writer, input->is_parameter ? input->symbol : NULL);
    add_root(writer, writer->distillate->stack_pointer);
    for (size_t id = 0; id < lw_terms_count(writer->distillate->terms); id++) {
        lw_term *term = lw_terms_at(writer->distillate->terms, id);
        add_root(writer,
                 term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_REGION ? term : NULL);
    }
}

static void write_terms(writer *writer)
{
    lw_walk walk = {.stop_at_reads = true};
    size_t count = 0;
    fputs(",\n \"terms\": [", writer->file);
    LW_EACH (root, writer->roots) {
        lw_walk_from(&walk, *root);
        LW_EACH (term, walk.order) {
            fputs(lw_json_joint(count++), writer->file);
            write_term(writer, *term);
        }
    }
    fputc(']', writer->file);
    lw_walk_free(&walk);
}

static void write_sources(writer *writer)
{
    fputs(",\n \"sources\": [", writer->file);
    for (size_t i = 0; i < writer->distillate->instructions.count; i++) {
        write_text(writer->file, lw_json_joint(i),
                   lw_name_source(writer->names, &writer->distillate->instructions.items[i]));
        lw_names_tidy(writer->names);
    }
    fputc(']', writer->file);
}

void lw_write_glossary(const lw_projection *projection, FILE *file)
{
    writer writer = {projection->mix->distillate, projection->names, .file = file};
    add_symbols(&writer);
    fputs("{\"about\": ", file);
    lw_json_open_mix(file, projection->mix, lw_mix_is_complete(projection->mix));
    write_text(file, "}, \"heading\": ", projection->heading);
    write_paths(&writer, projection->mix);
    write_fields(&writer);
    write_conditions(&writer);
    write_accesses(&writer);
    write_counts(&writer);
    write_terms(&writer);
    write_sources(&writer);
    lw_json_definitions(file, projection->names);
    fputs("}\n", file);
    free((void *)writer.roots.items);
    lw_map_free(&writer.atoms);
}
