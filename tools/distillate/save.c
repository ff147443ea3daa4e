/* Encodes a distillate. Strings, types, tables, terms and witnesses are numbered from 1 in order
 * of first use, with 0 for none, so that the bytes depend on the content alone. */
#include "distillate/format.h"

#include "host/host.h"
#include "support/hash.h"
#include "support/map.h"
#include "term/walk.h"

typedef struct encoder {
    lw_encoded encoded;
    lw_map string_numbers; /* by hash; a collision takes the next key */
    LW_VECTOR(const char *) strings;
    lw_map numbers; /* of types, tables and witnesses, by address */
    LW_VECTOR(const lw_type *) types;
    LW_VECTOR(const lw_table *) tables;
    uint32_t *term_numbers; /* by id */
    lw_walk walk;
    lw_stored_witnesses pending;
} encoder;

/* Starts a record. */
static lw_bytes *record(encoder *encoder, lw_section section)
{
    encoder->encoded.counts[section]++;
    return &encoder->encoded.sections[section];
}

static void put_bytes(lw_bytes *out, const void *data, size_t size)
{
    lw_varint_put(out, size);
    lw_bytes_append(out, (lw_trace){data, size});
}

static uint64_t string_number(encoder *encoder, const char *text)
{
    size_t length = strnlen(text, LW_LONGEST_STRING);
    for (uint64_t key = lw_hash_bytes(text, length);; key++) {
        uint64_t *number = lw_map_at(&encoder->string_numbers, key);
        if (!*number) {
            lw_bytes *out = record(encoder, LW_SECTION_STRINGS);
            put_bytes(out, text, length + 1);
            LW_LAST(*out) = '\0';
            LW_PUSH(encoder->strings, text);
            *number = encoder->strings.count;
        }
        if (strncmp(encoder->strings.items[*number - 1], text, LW_LONGEST_STRING) == 0)
            return *number;
    }
}

static void put_string(encoder *encoder, lw_bytes *out, const char *text)
{
    lw_varint_put(out, text ? string_number(encoder, text) : 0);
}

/* Types refer to each other in cycles, so their records wait until put_types(). */
static void put_type(encoder *encoder, lw_bytes *out, const lw_type *type)
{
    uint64_t *number = lw_map_at(&encoder->numbers, (uintptr_t)type);
    if (type && !*number) {
        LW_PUSH(encoder->types, type);
        *number = encoder->types.count;
    }
    lw_varint_put(out, *number);
}

static void put_types(encoder *encoder)
{
    for (size_t i = 0; i < encoder->types.count; i++) {
        const lw_type *type = encoder->types.items[i];
        lw_bytes *out = record(encoder, LW_SECTION_TYPES);
        lw_varint_put(out, type->kind);
        put_string(encoder, out, type->name);
        lw_varint_put(out, type->size);
        put_type(encoder, out, type->target);
        lw_varint_put(out, type->alignment);
        lw_varint_put(out, type->member_count);
        for (size_t j = 0; j < type->member_count; j++) {
            put_string(encoder, out, type->members[j].name);
            put_type(encoder, out, type->members[j].type);
            lw_varint_put(out, type->members[j].bit_offset);
            lw_varint_put(out, type->members[j].bit_size);
            lw_varint_put(out, type->members[j].alignment);
            put_string(encoder, out, type->members[j].spelling);
        }
    }
}

static void put_table(encoder *encoder, lw_bytes *out, const lw_table *table)
{
    uint64_t *number = lw_map_at(&encoder->numbers, (uintptr_t)table);
    if (!*number) {
        put_bytes(record(encoder, LW_SECTION_TABLES), table->bytes, table->size);
        LW_PUSH(encoder->tables, table);
        *number = encoder->tables.count;
    }
    lw_varint_put(out, *number);
}

static void put_symbol(encoder *encoder, lw_bytes *out, const lw_symbol *symbol)
{
    lw_varint_put(out, symbol->kind);
    lw_varint_put(out, symbol->index);
    put_string(encoder, out, symbol->name);
    lw_varint_put(out, symbol->extent);
    lw_varint_put(out, symbol->range != NULL);
    if (symbol->range) {
        lw_varint_put(out, symbol->range->zeros);
        lw_varint_put(out, symbol->range->ones);
        lw_varint_put(out, symbol->range->low);
        lw_varint_put(out, symbol->range->span);
    }
}

/* An operand is written as how far back it is, which is mostly one byte. */
static void define_term(encoder *encoder, lw_term *term)
{
    lw_bytes *out = record(encoder, LW_SECTION_TERMS);
    uint32_t number = (uint32_t)encoder->encoded.counts[LW_SECTION_TERMS];
    encoder->term_numbers[term->id] = number;
    lw_varint_put(out, term->op);
    lw_varint_put(out, term->width);
    lw_varint_put(out, term->immediate);
    for (unsigned i = 0; i < lw_ops[term->op].arity; i++)
        lw_varint_put(out, number - encoder->term_numbers[term->operands[i]->id]);
    if (term->op == LW_OP_CONST)
        lw_varint_put(out, term->value);
    else if (term->op == LW_OP_SYMBOL)
        put_symbol(encoder, out, term->symbol);
    else if (term->op == LW_OP_LOOKUP)
        put_table(encoder, out, term->table);
}

static void put_term(encoder *encoder, lw_bytes *out, lw_term *term)
{
    if (term && !encoder->term_numbers[term->id]) {
        lw_walk_from(&encoder->walk, term);
        LW_EACH (found, encoder->walk.order)
            define_term(encoder, *found);
    }
    lw_varint_put(out, term ? encoder->term_numbers[term->id] : 0);
}

static void put_function(encoder *encoder, const lw_distillate *distillate)
{
    lw_bytes *out = &encoder->encoded.sections[LW_SECTION_FUNCTION];
    put_string(encoder, out, distillate->function);
    lw_varint_put(out, distillate->level);
    put_string(encoder, out, distillate->build_id);
    put_term(encoder, out, distillate->stack_pointer);
    lw_varint_put(out, distillate->enabled.count);
    LW_EACH (name, distillate->enabled)
        put_string(encoder, out, *name);
    lw_varint_put(out, distillate->coverage);
    put_string(encoder, out, distillate->loss);
    lw_varint_put(out, distillate->dropped);

    LW_EACH (origin, distillate->origins) {
        out = record(encoder, LW_SECTION_ORIGINS);
        put_string(encoder, out, origin->path);
        lw_varint_put(out, origin->hash);
        put_bytes(out, origin->object, origin->object ? origin->object_size : 0);
    }
    LW_EACH (note, distillate->notes)
        put_string(encoder, record(encoder, LW_SECTION_NOTES), *note);
    LW_EACH (input, distillate->inputs) {
        out = record(encoder, LW_SECTION_INPUTS);
        put_term(encoder, out, input->symbol);
        put_type(encoder, out, input->type);
        lw_varint_put(out, input->is_parameter);
    }
}

/* The number of the table that holds a global's contents, or 0 if no term looks into them. */
static size_t contents_number(const encoder *encoder, const lw_global *global)
{
    for (size_t i = 0; i < encoder->tables.count; i++)
        if (lw_global_holds(global, encoder->tables.items[i]))
            return i + 1;
    return 0;
}

static void put_memory(encoder *encoder, const lw_distillate *distillate)
{
    LW_EACH (region, distillate->regions) {
        lw_bytes *out = record(encoder, LW_SECTION_REGIONS);
        put_string(encoder, out, region->name);
        lw_varint_put(out, region->size);
        lw_varint_put(out, region->alignment);
        lw_varint_put(out, region->fixed);
    }
    LW_EACH (global, distillate->globals) {
        lw_bytes *out = record(encoder, LW_SECTION_GLOBALS);
        put_string(encoder, out, global->name);
        lw_varint_put(out, global->kind);
        lw_varint_put(out, global->region);
        lw_varint_put(out, global->offset);
        lw_varint_put(out, global->size);
        put_type(encoder, out, global->type);
        lw_varint_put(out, contents_number(encoder, global));
    }
}

static void put_instructions(encoder *encoder, const lw_distillate *distillate)
{
    LW_EACH (instruction, distillate->instructions) {
        lw_bytes *out = record(encoder, LW_SECTION_INSTRUCTIONS);
        lw_varint_put(out, lw_location_region(instruction->location));
        lw_varint_put(out, lw_location_offset(instruction->location));
        put_string(encoder, out, instruction->function);
        lw_varint_put(out, instruction->offset);
        lw_varint_put(out, instruction->size);
        put_string(encoder, out, instruction->file);
        lw_varint_put(out, instruction->line);
    }
}

static void put_events(encoder *encoder, const lw_distillate *distillate)
{
    LW_EACH (access, distillate->accesses) {
        lw_bytes *out = record(encoder, LW_SECTION_ACCESSES);
        lw_varint_put(out, access->kind);
        lw_varint_put(out, access->size);
        put_term(encoder, out, access->part);
        put_term(encoder, out, access->base);
        put_term(encoder, out, access->object);
    }
    LW_EACH (precondition, distillate->preconditions) {
        lw_bytes *out = record(encoder, LW_SECTION_PRECONDITIONS);
        lw_varint_put(out, precondition->reason);
        put_term(encoder, out, precondition->condition);
        if (!lw_is_stub(precondition->reason))
            continue;
        put_term(encoder, out, precondition->call.callee);
        for (unsigned i = 0; i < LW_RESULT_WORDS; i++)
            put_term(encoder, out, precondition->call.results[i]);
    }
    LW_EACH (alias, distillate->aliases) {
        lw_bytes *out = record(encoder, LW_SECTION_ALIASES);
        put_term(encoder, out, alias->bases[0]);
        put_term(encoder, out, alias->bases[1]);
    }
    LW_EACH (gap, distillate->gaps)
        put_string(encoder, record(encoder, LW_SECTION_GAPS), *gap);
}

static void put_lap(encoder *encoder, lw_bytes *out, const lw_lap *lap, size_t variable_count)
{
    lw_varint_put(out, lap->condition_count);
    for (size_t i = 0; i < lap->condition_count; i++)
        put_term(encoder, out, lap->conditions[i]);
    put_bytes(out, lap->trace.bytes, lap->trace.size);
    for (size_t i = 0; i < variable_count; i++)
        put_term(encoder, out, lap->next[i]);
}

static void put_repeat(encoder *encoder, const lw_repeat *repeat)
{
    lw_bytes *out = record(encoder, LW_SECTION_REPEATS);
    put_term(encoder, out, repeat->counter);
    put_term(encoder, out, repeat->bound);
    put_term(encoder, out, repeat->exhausted);
    lw_varint_put(out, repeat->variable_count);
    for (size_t i = 0; i < repeat->variable_count; i++) {
        put_term(encoder, out, repeat->variables[i].symbol);
        put_term(encoder, out, repeat->variables[i].initial);
    }
    lw_varint_put(out, repeat->lap_count);
    for (size_t i = 0; i < repeat->lap_count; i++)
        put_lap(encoder, out, &repeat->laps[i], repeat->variable_count);
}

static void define_witness(encoder *encoder, const lw_stored_witness *witness)
{
    lw_bytes *out = record(encoder, LW_SECTION_WITNESSES);
    uint64_t number = encoder->encoded.counts[LW_SECTION_WITNESSES];
    *lw_map_at(&encoder->numbers, (uintptr_t)witness) = number;
    lw_varint_put(out, witness->shared);
    if (witness->shared)
        lw_varint_put(out, number - lw_map_get(&encoder->numbers, (uintptr_t)witness->base));
    lw_varint_put(out, witness->count);
    for (size_t i = 0; i < witness->count; i++) {
        put_term(encoder, out, witness->bindings[i].unknown);
        lw_varint_put(out, witness->bindings[i].value);
    }
}

static void put_witness(encoder *encoder, lw_bytes *out, const lw_stored_witness *witness)
{
    lw_witness_push_lineage(witness, &encoder->numbers, &encoder->pending);
    while (encoder->pending.count)
        define_witness(encoder, LW_POP(encoder->pending));
    lw_varint_put(out, lw_map_get(&encoder->numbers, (uintptr_t)witness));
}

static void put_leaf(encoder *encoder, lw_bytes *out, const lw_node *leaf)
{
    lw_varint_put(out, leaf->end);
    put_string(encoder, out, leaf->detail);
    if (leaf->end == LW_END_UNKNOWN_TARGET)
        put_term(encoder, out, leaf->target);
    lw_varint_put(out, leaf->effects);
    lw_varint_put(out, leaf->count);
    put_witness(encoder, out, leaf->witness);
}

static void put_nodes(encoder *encoder, const lw_distillate *distillate)
{
    for (size_t i = 0; i < distillate->nodes.count; i++) {
        const lw_node *node = &distillate->nodes.items[i];
        lw_bytes *out = record(encoder, LW_SECTION_NODES);
        lw_varint_put(out, node->trace.size);
        put_term(encoder, out, node->condition);
        if (node->condition) {
            lw_varint_put(out, node->children[0] - i);
            lw_varint_put(out, node->children[1] - i);
        } else {
            put_leaf(encoder, out, node);
        }
    }
}

static void encoder_free(encoder *encoder)
{
    for (size_t i = 0; i < LW_COUNT(encoder->encoded.sections); i++)
        free(encoder->encoded.sections[i].items);
    lw_map_free(&encoder->string_numbers);
    free((void *)encoder->strings.items);
    lw_map_free(&encoder->numbers);
    free((void *)encoder->types.items);
    free((void *)encoder->tables.items);
    free(encoder->term_numbers);
    lw_walk_free(&encoder->walk);
    free((void *)encoder->pending.items);
}

bool lw_distillate_save(const lw_distillate *distillate, const char *path, lw_error *error)
{
    encoder encoder = {
        .encoded.distillate = distillate,
        .term_numbers = LW_NEW(uint32_t, lw_terms_count(distillate->terms)),
    };
    put_function(&encoder, distillate);
    put_instructions(&encoder, distillate);
    put_events(&encoder, distillate);
    LW_EACH (repeat, distillate->repeats)
        put_repeat(&encoder, repeat);
    put_nodes(&encoder, distillate);
    put_memory(&encoder, distillate);
    put_types(&encoder);
    /* The witnesses of a real run are that process's data. */
    bool is_real = distillate->coverage != LW_COVERAGE_EXHAUSTIVE;
    bool saved = (is_real ? lw_write_private : lw_write_whole)(path, lw_container_write,
                                                               &encoder.encoded, error);
    encoder_free(&encoder);
    return saved;
}
