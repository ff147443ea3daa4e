/* Words each event of a trace, goes into its repeats, and leaves out the middle of a long one. */
#include "show/rows.h"

#include "show/naming.h"

#include <inttypes.h>

enum {
    MAX_BINDINGS = 12,
};

static lw_row access_row(lw_names *names, lw_event event)
{
    const lw_access *access = &names->distillate->accesses.items[event.index];
    bool writes = access->kind == LW_ACCESS_WRITE || access->kind == LW_ACCESS_RMW;
    lw_row row = {.style = writes ? LW_STYLE_WRITE : LW_STYLE_READ};
    row.lead = LW_NAMES_FORMAT(names, "%-3s %2" PRIu32 "  ", lw_name_access_kind(access->kind),
                               access->size);
    row.text = lw_name_address(names, access, event.offset);
    row.field = lw_name_field(names, access, event.offset);
    const char *last = row.field ? lw_name_last_field(names, access, event.offset) : NULL;
    if (last)
        row.field = LW_NAMES_FORMAT(names, "%s .. %s", row.field, last);
    return row;
}

static lw_row event_row(lw_names *names, lw_event event, const lw_instruction *latest)
{
    const lw_distillate *distillate = names->distillate;
    lw_row row = {.style = LW_STYLE_FAINT};
    if (event.kind == LW_EVENT_ACCESS)
        row = access_row(names, event);
    else if (event.kind == LW_EVENT_INSTRUCTION)
        row.lead = lw_name_instruction(names, latest);
    else if (event.kind == LW_EVENT_ASSUME)
        row.lead = LW_NAMES_FORMAT(
            names, "assume  %s",
            lw_name_precondition(names, &distillate->preconditions.items[event.index]));
    else if (event.kind == LW_EVENT_GAP)
        row = (lw_row){.style = LW_STYLE_WARNING,
                       LW_NAMES_FORMAT(names, "gap     %s", distillate->gaps.items[event.index])};
    else
        row.lead = lw_name_alias(names, &distillate->aliases.items[event.index]);
    if (event.kind != LW_EVENT_ASSUME && event.kind != LW_EVENT_ALIAS)
        row.instruction = latest;
    return row;
}

static void give(const lw_lister *lister, bool is_in_lap, lw_row row)
{
    row.is_in_lap = is_in_lap;
    lister->take(lister->context, &row);
    lw_names_tidy(lister->names);
}

/* That pointers are valid is said once, for all of them. */
static bool is_listed(const lw_lister *lister, lw_event event)
{
    if (event.kind == LW_EVENT_ASSUME && !lister->options->all)
        return lister->names->distillate->preconditions.items[event.index].reason !=
               LW_ASSUME_VALID_POINTER;
    return event.kind != LW_EVENT_INSTRUCTION || lister->options->instructions;
}

static size_t count_rows(const lw_lister *lister, lw_trace rest)
{
    size_t rows = 0;
    for (lw_event event; lw_event_take(&rest, &event);)
        rows += is_listed(lister, event);
    return rows;
}

/* Appends `v = value` for each variable that a lap changes, or with no lap its initial value. */
static const char *with_values(lw_names *names, const char *text, const lw_repeat *repeat,
                               const lw_lap *lap)
{
    for (size_t i = 0; i < repeat->variable_count; i++) {
        lw_term *symbol = repeat->variables[i].symbol;
        lw_term *value = lw_variable_value(repeat, lap, i);
        if (value != symbol)
            text = LW_NAMES_FORMAT(names, "%s, %s = %s", text, lw_name_term(names, symbol),
                                   lw_name_term(names, value));
    }
    return text;
}

static void list_trace(lw_lister *lister, bool is_in_lap, lw_trace rest,
                       const lw_instruction *latest);

static void list_lap(lw_lister *lister, const lw_repeat *repeat, const lw_lap *lap)
{
    lw_names *names = lister->names;
    bool is_first = lap == repeat->laps, is_last = lap + 1 == repeat->laps + repeat->lap_count;
    const char *test =
        LW_NAMES_FORMAT(names, "%swhile %s", is_first ? "" : "or ", lw_name_lap(names, lap));
    give(lister, true, (lw_row){.joint = is_first ? "╭─ " : "├─ ", LW_STYLE_STRONG, test});
    list_trace(lister, true, lap->trace, NULL);
    const char *step = LW_NAMES_FORMAT(names, "%s++", lw_name_term(names, repeat->counter));
    give(lister, true,
         (lw_row){.joint = is_last ? "╰─ " : NULL, .lead = with_values(names, step, repeat, lap)});
}

static void list_repeat(lw_lister *lister, const lw_repeat *repeat)
{
    lw_names *names = lister->names;
    const char *lead = "repeat";
    if (repeat->bound)
        lead = LW_NAMES_FORMAT(names, "repeat %s%s times",
                               lw_repeat_is_counted(repeat) ? "" : "at most ",
                               lw_name_term(names, repeat->bound));
    const char *start =
        LW_NAMES_FORMAT(names, " from %s = 0", lw_name_term(names, repeat->counter));
    give(lister, false,
         (lw_row){.style = LW_STYLE_STRONG, lead, with_values(names, start, repeat, NULL)});
    for (size_t i = 0; i < repeat->lap_count; i++)
        list_lap(lister, repeat, &repeat->laps[i]);
}

static lw_row omission_row(lw_names *names, size_t rows)
{
    const char *count = lw_name_count(names, rows, "more line", "more lines");
    return (lw_row){.style = LW_STYLE_WARNING, LW_NAMES_FORMAT(names, "... %s", count)};
}

static void list_trace(lw_lister *lister, bool is_in_lap, lw_trace rest,
                       const lw_instruction *latest)
{
    const lw_distillate *distillate = lister->names->distillate;
    size_t rows = lister->options->all ? 0 : count_rows(lister, rest), row = 0;
    size_t tail = lister->most_rows / 16, head = 3 * tail;
    size_t omitted = rows > lister->most_rows ? rows - head - tail : 0;
    lister->has_shortened |= omitted > 0;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_INSTRUCTION)
            latest = &distillate->instructions.items[event.index];
        if (!is_listed(lister, event))
            continue;
        bool is_shown = row < head || row >= head + omitted;
        if (is_shown && event.kind == LW_EVENT_REPEAT)
            list_repeat(lister, &distillate->repeats.items[event.index]);
        else if (is_shown)
            give(lister, is_in_lap, event_row(lister->names, event, latest));
        else if (row == head)
            give(lister, is_in_lap, omission_row(lister->names, omitted));
        row++;
    }
}

void lw_list_stretch(lw_lister *lister, uint32_t node)
{
    list_trace(lister, false, lister->names->distillate->nodes.items[node].trace,
               lw_names_latest_before(lister->names, node));
}

/* The places of globals and of the stack are left out. */
static const char *name_bindings(lw_names *names, lw_witness witness)
{
    const char *text = NULL;
    for (size_t i = 0, shown = 0; i < witness.count; i++) {
        lw_binding binding = witness.bindings[i];
        const lw_symbol *symbol =
            binding.unknown->op == LW_OP_SYMBOL ? binding.unknown->symbol : NULL;
        if (symbol && (symbol->kind == LW_SYMBOL_REGION || symbol->kind == LW_SYMBOL_STACK))
            continue;
        if (shown++ == MAX_BINDINGS)
            return LW_NAMES_FORMAT(names, "%s, and more in the JSON", text);
        text =
            LW_NAMES_FORMAT(names, binding.value >> 16 ? "%s%s%s = %#" PRIx64 : "%s%s%s = %" PRIu64,
                            text ? text : "", text ? ", " : "",
                            lw_name_term(names, binding.unknown), binding.value);
    }
    return text;
}

const char *lw_name_example(lw_names *names, uint32_t leaf)
{
    const lw_node *node = &names->distillate->nodes.items[leaf];
    if (names->distillate->coverage == LW_COVERAGE_EXHAUSTIVE || node->count)
        return NULL;
    lw_binding_list room = {0};
    const char *text = name_bindings(names, lw_witness_expand(node->witness, &room));
    free(room.items);
    return text;
}
