/* A distillate as a tree for people to read. At each fork the side with less below it branches off,
 * as an early return does, and the other side goes on down the trunk. So the recursion and the
 * indentation are no deeper than the logarithm of the paths. */
#include "show/naming.h"
#include "show/show.h"
#include "show/summary.h"

#include <inttypes.h>

enum {
    /* What is shown without --all. */
    MAX_PATHS = 1000,
    MAX_STRETCH = 256, /* lines between two forks; of more, only the first and last few */
    STRETCH_HEAD = 48,
    STRETCH_TAIL = 16,
    MAX_DEFINITIONS = 256,
    MAX_BINDINGS = 12,

    INDENT = 3,
    WIDEST_COLUMN = 56, /* a longer text pushes the rest of its own line along */
};

/* Where the field and the source start. */
typedef struct columns {
    size_t field, source;
} columns;

typedef struct tree {
    const lw_distillate *distillate;
    lw_names *names;
    lw_show_options options;
    lw_page page; /* without a file while the columns are measured */
    const uint8_t *first_sides;
    columns columns;
    size_t column;
    size_t paths; /* so far */
    uint64_t calls;
    bool shortened;
} tree;

static void put(tree *tree, lw_style style, const char *text)
{
    for (const char *byte = text; *byte; byte++)
        tree->column += (*byte & 0xc0) != 0x80;
    if (tree->page.file)
        lw_page_write(&tree->page, style, text);
}

/* Moves on to a column, or when measuring, makes the column wide enough to do so. */
static void tab(tree *tree, size_t *column, size_t widest)
{
    put(tree, LW_STYLE_PLAIN, "  ");
    if (!tree->page.file && tree->column <= widest)
        *column = LW_MAX(*column, tree->column);
    for (; tree->column < *column; tree->column++)
        if (tree->page.file)
            putc_unlocked(' ', tree->page.file);
}

static void start_line(tree *tree, unsigned depth, const char *joint)
{
    for (unsigned i = 0; i < depth; i++)
        put(tree, LW_STYLE_FAINT, "│  ");
    put(tree, LW_STYLE_FAINT, joint);
}

static void end_line(tree *tree, const char *source)
{
    if (source) {
        tab(tree, &tree->columns.source, 2 * WIDEST_COLUMN);
        put(tree, LW_STYLE_FAINT, source);
    }
    if (tree->page.file)
        putc_unlocked('\n', tree->page.file);
    tree->column = 0;
}

static void put_access(tree *tree, lw_event event)
{
    lw_names *names = tree->names;
    const lw_access *access = &tree->distillate->accesses.items[event.index];
    bool writes = access->kind == LW_ACCESS_WRITE || access->kind == LW_ACCESS_RMW;
    put(tree, writes ? LW_STYLE_WRITE : LW_STYLE_READ,
        LW_NAMES_FORMAT(names, "%-3s %2" PRIu32 "  ", lw_name_access_kind(access->kind),
                        access->size));
    put(tree, LW_STYLE_PLAIN, lw_name_address(names, access, event.offset));
    const char *field = lw_name_field(names, access, event.offset);
    if (!field)
        return;
    const char *last = lw_name_last_field(names, access, event.offset);
    tab(tree, &tree->columns.field, WIDEST_COLUMN + INDENT * 4);
    put(tree, LW_STYLE_PLAIN, last ? LW_NAMES_FORMAT(names, "%s .. %s", field, last) : field);
}

static void write_event(tree *tree, unsigned depth, lw_event event, const lw_instruction *latest)
{
    const lw_distillate *distillate = tree->distillate;
    lw_names *names = tree->names;
    lw_names_tidy(names);
    start_line(tree, depth, "│  ");
    if (event.kind == LW_EVENT_ACCESS) {
        put_access(tree, event);
    } else if (event.kind == LW_EVENT_INSTRUCTION) {
        put(tree, LW_STYLE_FAINT, lw_name_instruction(names, latest));
    } else if (event.kind == LW_EVENT_ASSUME) {
        put(tree, LW_STYLE_FAINT, "assume  ");
        put(tree, LW_STYLE_FAINT,
            lw_name_precondition(names, &distillate->preconditions.items[event.index]));
    } else if (event.kind == LW_EVENT_GAP) {
        put(tree, LW_STYLE_WARNING,
            LW_NAMES_FORMAT(names, "gap     %s", distillate->gaps.items[event.index]));
    } else {
        put(tree, LW_STYLE_FAINT, lw_name_alias(names, &distillate->aliases.items[event.index]));
    }
    bool has_source = event.kind != LW_EVENT_ASSUME && event.kind != LW_EVENT_ALIAS;
    end_line(tree, has_source ? lw_name_position(names, latest) : NULL);
}

/* That pointers are valid is said once, for all of them. */
static bool is_listed(const tree *tree, lw_event event)
{
    if (event.kind == LW_EVENT_ASSUME && !tree->options.all)
        return tree->distillate->preconditions.items[event.index].reason != LW_ASSUME_VALID_POINTER;
    return event.kind != LW_EVENT_INSTRUCTION || tree->options.instructions;
}

static size_t count_lines(const tree *tree, lw_trace rest)
{
    size_t lines = 0;
    for (lw_event event; lw_event_take(&rest, &event);)
        lines += is_listed(tree, event);
    return lines;
}

static void write_omission(tree *tree, unsigned depth, const char *joint, const char *what)
{
    start_line(tree, depth, joint);
    put(tree, LW_STYLE_WARNING, LW_NAMES_FORMAT(tree->names, "... %s", what));
    end_line(tree, NULL);
    tree->shortened = true;
}

static void write_trace(tree *tree, unsigned depth, lw_trace rest, const lw_instruction *latest);

/* Appends `v = value` for each variable that a lap changes, or with no lap its initial value. */
static void put_values(tree *tree, const lw_repeat *repeat, const lw_lap *lap)
{
    for (size_t i = 0; i < repeat->variable_count; i++) {
        lw_term *symbol = repeat->variables[i].symbol;
        lw_term *value = lw_variable_value(repeat, lap, i);
        if (value != symbol)
            put(tree, LW_STYLE_PLAIN,
                LW_NAMES_FORMAT(tree->names, ", %s = %s", lw_name_term(tree->names, symbol),
                                lw_name_term(tree->names, value)));
    }
}

static void write_lap(tree *tree, unsigned depth, const lw_repeat *repeat, const lw_lap *lap)
{
    bool is_first = lap == repeat->laps, is_last = lap + 1 == repeat->laps + repeat->lap_count;
    lw_names_tidy(tree->names);
    start_line(tree, depth, is_first ? "╭─ " : "├─ ");
    put(tree, LW_STYLE_STRONG, is_first ? "while " : "or while ");
    put(tree, LW_STYLE_STRONG, lw_name_lap(tree->names, lap));
    end_line(tree, NULL);
    write_trace(tree, depth, lap->trace, NULL);
    start_line(tree, depth, is_last ? "╰─ " : "│  ");
    put(tree, LW_STYLE_PLAIN,
        LW_NAMES_FORMAT(tree->names, "%s++", lw_name_term(tree->names, repeat->counter)));
    put_values(tree, repeat, lap);
    end_line(tree, NULL);
}

static void write_repeat(tree *tree, unsigned depth, const lw_repeat *repeat)
{
    lw_names *names = tree->names;
    start_line(tree, depth, "│  ");
    put(tree, LW_STYLE_STRONG, "repeat");
    if (repeat->bound)
        put(tree, LW_STYLE_STRONG,
            LW_NAMES_FORMAT(names, " %s%s times", lw_repeat_is_counted(repeat) ? "" : "at most ",
                            lw_name_term(names, repeat->bound)));
    put(tree, LW_STYLE_PLAIN,
        LW_NAMES_FORMAT(names, " from %s = 0", lw_name_term(names, repeat->counter)));
    put_values(tree, repeat, NULL);
    end_line(tree, NULL);
    for (size_t i = 0; i < repeat->lap_count; i++)
        write_lap(tree, depth + 1, repeat, &repeat->laps[i]);
}

static void write_trace(tree *tree, unsigned depth, lw_trace rest, const lw_instruction *latest)
{
    size_t lines = tree->options.all ? 0 : count_lines(tree, rest), line = 0;
    size_t omitted = lines > MAX_STRETCH ? lines - STRETCH_HEAD - STRETCH_TAIL : 0;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_INSTRUCTION)
            latest = &tree->distillate->instructions.items[event.index];
        if (!is_listed(tree, event))
            continue;
        bool is_shown = line < STRETCH_HEAD || line >= STRETCH_HEAD + omitted;
        if (is_shown && event.kind == LW_EVENT_REPEAT)
            write_repeat(tree, depth, &tree->distillate->repeats.items[event.index]);
        else if (is_shown)
            write_event(tree, depth, event, latest);
        else if (line == STRETCH_HEAD)
            write_omission(tree, depth, "│  ",
                           lw_name_count(tree->names, omitted, "more line", "more lines"));
        line++;
    }
}

static void write_stretch(tree *tree, unsigned depth, uint32_t index)
{
    write_trace(tree, depth, tree->distillate->nodes.items[index].trace,
                lw_names_latest_before(tree->names, index));
}

static bool is_not_taken(const tree *tree, uint32_t index)
{
    const lw_node *node = &tree->distillate->nodes.items[index];
    return !node->condition && !lw_node_is_path(node);
}

static void write_fork(tree *tree, unsigned depth, uint32_t index, bool side)
{
    const lw_node *node = &tree->distillate->nodes.items[index];
    bool is_only_side = is_not_taken(tree, node->children[!side]);
    lw_names_tidy(tree->names);
    start_line(tree, depth, is_only_side ? "│  " : "├─ ");
    put(tree, LW_STYLE_STRONG, is_only_side ? "when " : "if ");
    put(tree, LW_STYLE_STRONG, lw_name_condition(tree->names, node->condition, side));
    end_line(tree, lw_name_position(tree->names, lw_names_progress(tree->names, index).latest));
}

/* A line under a path's end, unless `text` is NULL. */
static void write_remark(tree *tree, unsigned depth, lw_style style, const char *lead,
                         const char *text)
{
    if (!text)
        return;
    start_line(tree, depth, "   ");
    put(tree, style, LW_NAMES_FORMAT(tree->names, "%s%s", lead, text));
    end_line(tree, NULL);
}

static void put_count(tree *tree, uint64_t count)
{
    put(tree, LW_STYLE_PLAIN, "; ");
    put(tree, LW_STYLE_STRONG,
        count ? LW_NAMES_FORMAT(tree->names, "%s (%.3g%%)",
                                lw_name_count(tree->names, count, "call", "calls"),
                                100.0 * (double)count / (double)tree->calls)
              : "never taken");
}

/* The values that a witness gives to all but the places of globals and the stack, or NULL. */
static const char *name_witness(tree *tree, lw_witness witness)
{
    const char *text = NULL;
    for (size_t i = 0, shown = 0; i < witness.count; i++) {
        lw_binding binding = witness.bindings[i];
        const lw_symbol *symbol =
            binding.unknown->op == LW_OP_SYMBOL ? binding.unknown->symbol : NULL;
        if (symbol && (symbol->kind == LW_SYMBOL_REGION || symbol->kind == LW_SYMBOL_STACK))
            continue;
        if (shown++ == MAX_BINDINGS)
            return LW_NAMES_FORMAT(tree->names, "%s, and more in the JSON", text);
        text = LW_NAMES_FORMAT(tree->names,
                               binding.value >> 16 ? "%s%s%s = %#" PRIx64 : "%s%s%s = %" PRIu64,
                               text ? text : "", text ? ", " : "",
                               lw_name_term(tree->names, binding.unknown), binding.value);
    }
    return text;
}

static void write_end(tree *tree, unsigned depth, uint32_t leaf)
{
    lw_names *names = tree->names;
    lw_ending ending = lw_name_ending(names, leaf);
    bool returns = tree->distillate->nodes.items[leaf].end == LW_END_RETURN;
    start_line(tree, depth, "└─ ");
    put(tree, returns ? LW_STYLE_GOOD : LW_STYLE_WARNING,
        LW_NAMES_FORMAT(names, "path %zu: %s", ++tree->paths, ending.kind));
    put(tree, LW_STYLE_PLAIN,
        LW_NAMES_FORMAT(names, " after %s", lw_name_lengths(names, leaf, ", ")));
    if (tree->distillate->coverage == LW_COVERAGE_COUNTED)
        put_count(tree, tree->distillate->nodes.items[leaf].count);
    end_line(tree, returns ? NULL : ending.source);
    write_remark(tree, depth, LW_STYLE_WARNING, "", ending.reason);
    const lw_node *node = &tree->distillate->nodes.items[leaf];
    if (tree->distillate->coverage != LW_COVERAGE_EXHAUSTIVE && !node->count)
        write_remark(tree, depth, LW_STYLE_PLAIN, "for example ",
                     name_witness(tree, node->witness));
    write_remark(tree, depth, LW_STYLE_PLAIN, "to go on, ", ending.hint);
}

static void write_subtree(tree *tree, unsigned depth, uint32_t index)
{
    while (tree->options.all || tree->paths < MAX_PATHS) {
        const lw_node *node = &tree->distillate->nodes.items[index];
        write_stretch(tree, depth, index);
        if (!node->condition) {
            write_end(tree, depth, index);
            return;
        }
        bool side = tree->first_sides[index];
        if (is_not_taken(tree, node->children[side])) {
            write_fork(tree, depth, index, !side);
        } else {
            write_fork(tree, depth, index, side);
            write_subtree(tree, depth + 1, node->children[side]);
        }
        index = node->children[!side];
    }
    write_omission(tree, depth, "└─ ", "more paths");
}

/* One path is a trunk whose conditions all hold. */
static void write_path(tree *tree, size_t number)
{
    lw_node_list leaves = {0}, route = {0};
    lw_distillate_paths(tree->distillate, &leaves);
    lw_distillate_route(tree->distillate, leaves.items[number - 1], &route);
    for (size_t i = 0; i < route.count; i++) {
        const lw_node *node = &tree->distillate->nodes.items[route.items[i]];
        write_stretch(tree, 0, route.items[i]);
        if (node->condition)
            write_fork(tree, 0, route.items[i], route.items[i + 1] == node->children[1]);
    }
    tree->paths = number - 1;
    write_end(tree, 0, LW_LAST(route));
    free(route.items);
    free(leaves.items);
}

static void write_paths(tree *tree)
{
    if (tree->options.path)
        write_path(tree, tree->options.path);
    else
        write_subtree(tree, 0, 0);
}

static columns measure(tree tree)
{
    tree.page.file = NULL;
    tree.options.all = false;
    for (unsigned pass = 0; pass < 2; pass++) { /* the sources depend on where the fields are */
        tree.paths = 0;
        write_paths(&tree);
    }
    return tree.columns;
}

static void write_notes(tree *tree, const lw_summary *summary)
{
    FILE *file = tree->page.file;
    size_t shown = tree->options.all ? SIZE_MAX : MAX_DEFINITIONS;
    lw_names_write_some_definitions(tree->names, shown, file);
    tree->shortened |= lw_names_definition(tree->names, shown) != NULL;

    const char *text;
    fputs("\nassuming\n", file);
    for (size_t i = 0; (text = lw_general_precondition(tree->distillate, i)); i++) {
        put(tree, LW_STYLE_PLAIN, LW_NAMES_FORMAT(tree->names, "  %s", text));
        end_line(tree, NULL);
    }
    if (summary->incomplete && !tree->options.path) {
        fputs("\nincomplete\n", file);
        lw_summary_write_obstacles(summary, &tree->page);
    }
    if (tree->shortened)
        fprintf(file, "\nThis is shortened: --all shows everything%s.\n",
                tree->paths < summary->paths && !tree->options.path ? ", and --path N one path"
                                                                    : "");
}

void lw_show_tree(const lw_distillate *distillate, const lw_show_options *options, FILE *file)
{
    lw_summary summary = lw_summary_new(distillate);
    uint8_t *first_sides = lw_distillate_first_sides(distillate);
    tree tree = {.distillate = distillate,
                 .names = summary.names,
                 .options = *options,
                 .page = {file, options->colour},
                 .first_sides = first_sides,
                 .calls = summary.calls};
    tree.columns = measure(tree);
    lw_summary_write_heading(&summary, &tree.page);
    fputc('\n', file);
    write_paths(&tree);
    write_notes(&tree, &summary);
    free(first_sides);
    lw_summary_free(&summary);
}
