/* The words for summarised loops: their symbols, their laps, and the lengths of their paths. */
#include "show/naming.h"

#include "support/hash.h"

#include <inttypes.h>

static uint64_t key_of(const char *name)
{
    return lw_hash_bytes(name, strlen(name));
}

/* `stem`, `stem2` and so on, less those that are `taken`. */
static void christen(lw_names *names, const lw_map *taken, lw_term *symbol, const char *stem,
                     unsigned *used)
{
    if (lw_map_get(&names->loop_symbols, symbol->id))
        return;
    const char *name;
    do
        name = ++*used == 1 ? stem : lw_arena_format(&names->arena, "%s%u", stem, *used);
    while (lw_map_get(taken, key_of(name)));
    lw_map_put_pointer(&names->loop_symbols, symbol->id, name);
}

void lw_names_adopt_loops(lw_names *names)
{
    const lw_distillate *distillate = names->distillate;
    lw_map taken = {0};
    LW_EACH (input, distillate->inputs)
        *lw_map_at(&taken, key_of(input->symbol->symbol->name)) = true;
    LW_EACH (global, distillate->globals)
        *lw_map_at(&taken, key_of(global->name)) = true;
    unsigned counters = 0, variables = 0;
    LW_EACH (repeat, distillate->repeats) {
        christen(names, &taken, repeat->counter, "k", &counters);
        for (size_t i = 0; i < repeat->variable_count; i++)
            christen(names, &taken, repeat->variables[i].symbol, "v", &variables);
    }
    lw_map_free(&taken);
    lw_places_type_variables(&names->places);
}

const char *lw_name_symbol(const lw_names *names, lw_term *symbol)
{
    const char *name = lw_map_get_pointer(&names->loop_symbols, symbol->id);
    return name ? name : symbol->symbol->name;
}

const char *lw_name_lap(lw_names *names, const lw_lap *lap)
{
    if (lap->condition_count == 1)
        return lw_name_term(names, lap->conditions[0]);
    const char *text = NULL;
    for (size_t i = 0; i < lap->condition_count; i++) {
        const char *next = lw_phrase_within(
            &names->printer, lw_print_whole(&names->printer, lap->conditions[i]), LW_BINDS_AND);
        text = text ? LW_NAMES_FORMAT(names, "%s && %s", text, next) : next;
    }
    return text ? text : "true";
}

/* With the constant first: `23 + 5*pad`. */
static const char *length_text(lw_names *names, lw_term *length)
{
    lw_linear sum = lw_linear_of(length);
    if (!sum.count || (int64_t)sum.constant <= 0)
        return lw_name_term(names, length);
    const char *constant = LW_NAMES_FORMAT(names, "%" PRIu64, sum.constant);
    sum.constant = 0;
    return lw_print_sum(&names->printer, constant, &sum).text;
}

const char *lw_name_length(lw_names *names, uint32_t leaf, lw_event_kind kind)
{
    lw_terms *terms = names->distillate->terms;
    lw_progress progress = lw_names_progress(names, leaf);
    lw_term *least = lw_const(
        terms, kind == LW_EVENT_INSTRUCTION ? progress.instructions : progress.accesses, 64);
    lw_term *most = least;
    lw_passage_list passages = {0};
    lw_distillate_passages(names->distillate, leaf, &passages);
    LW_EACH (passage, passages) {
        lw_extremes trip = lw_trip_length(passage->repeat, kind);
        lw_term *trips = lw_passage_trips(passage);
        least = lw_add(terms, least, lw_binary_const(terms, LW_OP_MUL, trips, trip.least));
        most = lw_add(terms, most, lw_binary_const(terms, LW_OP_MUL, trips, trip.most));
    }
    free(passages.items);
    const char *text = length_text(names, least);
    return least == most ? text
                         : LW_NAMES_FORMAT(names, "%s to %s", text, length_text(names, most));
}

const char *lw_name_lengths(lw_names *names, uint32_t leaf, const char *joint)
{
    lw_progress progress = lw_names_progress(names, leaf);
    if (!progress.repeats)
        return LW_NAMES_FORMAT(
            names, "%s%s%s",
            lw_name_count(names, progress.instructions, "instruction", "instructions"), joint,
            lw_name_count(names, progress.accesses, "access", "accesses"));
    const char *instructions = lw_name_length(names, leaf, LW_EVENT_INSTRUCTION);
    const char *accesses = lw_name_length(names, leaf, LW_EVENT_ACCESS);
    return LW_NAMES_FORMAT(names, "%s instructions%s%s access%s", instructions, joint, accesses,
                           strcmp(accesses, "1") == 0 ? "" : "es");
}
