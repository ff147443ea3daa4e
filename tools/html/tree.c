/* A distillate for the page: its nodes in the order in which paths are numbered, each as an index
 * of what it does. Paths repeat one another, so each distinct thing is worded and written once. */
#include "html/html.h"

#include "html/pack.h"
#include "show/json.h"
#include "show/rows.h"
#include "show/summary.h"
#include "support/hash.h"

#include <inttypes.h>

enum {
    MOST_ROWS = 1 << 13 /* between two forks */
};

typedef struct packed_tree {
    const lw_distillate *distillate;
    lw_names *names;
    lw_sources *sources;
    lw_lister lister;
    lw_pool *places, *rows, *stretches, *steps;
    size_t items; /* in the array of a stretch that is being written */

    /* Indices that are known, plus 1. */
    uint32_t *place_by_instruction;
    lw_map stretch_by_trace, step_by_fork;
    lw_map listed_places; /* of that stretch */
} packed_tree;

static uint32_t place_of(packed_tree *tree, const lw_instruction *instruction)
{
    uint32_t *known =
        &tree->place_by_instruction[instruction - tree->distillate->instructions.items];
    if (*known)
        return *known - 1;
    FILE *file = lw_pool_stream(tree->places);
    fputs("{\"source\": ", file);
    lw_write_quoted(file, lw_name_position(tree->names, instruction));
    if (tree->sources && instruction->line) {
        lw_json_member(file, "file", instruction->file);
        lw_sources_want(tree->sources, instruction->file, instruction->line);
    }
    fputc('}', file);
    *known = lw_pool_take(tree->places) + 1;
    return *known - 1;
}

static void write_place(packed_tree *tree, const lw_instruction *instruction, FILE *file)
{
    if (instruction)
        fprintf(file, ", \"place\": %" PRIu32, place_of(tree, instruction));
}

static void add_item(packed_tree *tree, uint32_t index)
{
    fprintf(lw_pool_stream(tree->stretches), "%s%" PRIu32, tree->items++ ? "," : "", index);
}

static void take_row(void *context, const lw_row *row)
{
    static const char *const styles[] = {
        [LW_STYLE_PLAIN] = "plain",    [LW_STYLE_STRONG] = "strong", [LW_STYLE_FAINT] = "faint",
        [LW_STYLE_READ] = "read",      [LW_STYLE_WRITE] = "write",   [LW_STYLE_GOOD] = "good",
        [LW_STYLE_WARNING] = "warning"};
    packed_tree *tree = context;
    FILE *file = lw_pool_stream(tree->rows);
    fprintf(file, "{\"style\": \"%s\"", styles[row->style]);
    lw_json_member(file, "joint", row->is_in_lap && !row->joint ? "│  " : row->joint);
    lw_json_member(file, "lead", row->lead);
    lw_json_member(file, "text", row->text);
    lw_json_member(file, "field", row->field);
    write_place(tree, row->instruction, file);
    fputc('}', file);
    add_item(tree, lw_pool_take(tree->rows));
}

/* Every line that a trace runs, whether or not it has a row. */
static void list_places(packed_tree *tree, lw_trace rest)
{
    const lw_distillate *distillate = tree->distillate;
    for (lw_event event; lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_REPEAT) {
            const lw_repeat *repeat = &distillate->repeats.items[event.index];
            for (size_t i = 0; i < repeat->lap_count; i++)
                list_places(tree, repeat->laps[i].trace);
        } else if (event.kind == LW_EVENT_INSTRUCTION) {
            uint32_t place = place_of(tree, &distillate->instructions.items[event.index]);
            if (!(*lw_map_at(&tree->listed_places, place))++)
                add_item(tree, place);
        }
    }
}

static uint32_t write_stretch(packed_tree *tree, uint32_t node)
{
    FILE *file = lw_pool_stream(tree->stretches);
    fputs("{\"rows\": [", file);
    tree->items = 0;
    lw_list_stretch(&tree->lister, node);
    fputs("], \"places\": [", file);
    tree->items = 0;
    lw_map_clear(&tree->listed_places);
    list_places(tree, tree->distillate->nodes.items[node].trace);
    fputs("]}", file);
    return lw_pool_take(tree->stretches);
}

static uint32_t stretch_of(packed_tree *tree, uint32_t node)
{
    lw_trace trace = tree->distillate->nodes.items[node].trace;
    uint64_t key = lw_hash_mix(lw_hash_bytes(trace.bytes, trace.size),
                               (uintptr_t)lw_names_latest_before(tree->names, node));
    uint64_t *known = lw_map_at(&tree->stretch_by_trace, key);
    if (!*known)
        *known = write_stretch(tree, node) + 1;
    return (uint32_t)*known - 1;
}

static FILE *open_step(packed_tree *tree, uint32_t node, uint32_t stretch)
{
    FILE *file = lw_pool_stream(tree->steps);
    fprintf(file, "{\"stretch\": %" PRIu32, stretch);
    write_place(tree, lw_names_progress(tree->names, node).latest, file);
    return file;
}

static uint32_t close_step(packed_tree *tree)
{
    fputc('}', lw_pool_stream(tree->steps));
    lw_names_tidy(tree->names);
    return lw_pool_take(tree->steps);
}

static uint32_t fork_step(packed_tree *tree, uint32_t index, bool first_side)
{
    const lw_node *node = &tree->distillate->nodes.items[index];
    uint32_t stretch = stretch_of(tree, index);
    uint64_t key =
        lw_hash_mix((uint64_t)stretch << 32 | node->condition->id,
                    (uintptr_t)lw_names_progress(tree->names, index).latest + first_side);
    uint64_t *known = lw_map_at(&tree->step_by_fork, key);
    if (!*known) {
        FILE *file = open_step(tree, index, stretch);
        lw_json_member(file, "first", lw_name_branch(tree->names, node->children[first_side]));
        lw_json_member(file, "second", lw_name_branch(tree->names, node->children[!first_side]));
        *known = close_step(tree) + 1;
    }
    return (uint32_t)*known - 1;
}

static void write_lengths(lw_names *names, uint32_t leaf, FILE *file)
{
    lw_progress progress = lw_names_progress(names, leaf);
    fprintf(file, ", \"instructions\": %" PRIu64 ", \"accesses\": %" PRIu64, progress.instructions,
            progress.accesses);
    if (!progress.repeats)
        return;
    lw_json_member(file, "all_instructions", lw_name_length(names, leaf, LW_EVENT_INSTRUCTION));
    lw_json_member(file, "all_accesses", lw_name_length(names, leaf, LW_EVENT_ACCESS));
}

/* A side that no run took has no "end". */
static uint32_t end_step(packed_tree *tree, uint32_t leaf)
{
    FILE *file = open_step(tree, leaf, stretch_of(tree, leaf));
    if (lw_node_is_path(&tree->distillate->nodes.items[leaf])) {
        lw_ending ending = lw_name_ending(tree->names, leaf);
        lw_json_member(file, "end", ending.kind);
        lw_json_member(file, "reason", ending.reason);
        lw_json_member(file, "hint", ending.hint);
        lw_json_member(file, "example", lw_name_example(tree->names, leaf));
        write_lengths(tree->names, leaf, file);
    }
    return close_step(tree);
}

static void write_nodes(packed_tree *tree, FILE *file)
{
    uint8_t *first_sides = lw_distillate_first_sides(tree->distillate);
    lw_packer packer = {.file = file};
    lw_node_list stack = {0};
    LW_PUSH(stack, 0);
    while (stack.count) {
        uint32_t index = LW_POP(stack);
        const lw_node *node = &tree->distillate->nodes.items[index];
        bool side = first_sides[index];
        lw_pack(&packer, node->condition ? fork_step(tree, index, side) : end_step(tree, index));
        if (node->condition) {
            LW_PUSH(stack, node->children[!side]);
            LW_PUSH(stack, node->children[side]);
        }
    }
    lw_pack_finish(&packer);
    free(stack.items);
    free(first_sides);
}

static void write_calls(const lw_distillate *distillate, FILE *file)
{
    lw_packer packer = {.file = file};
    lw_node_list leaves = {0};
    lw_distillate_paths(distillate, &leaves);
    fputs(",\n\"calls\": ", file);
    LW_EACH (leaf, leaves)
        lw_pack(&packer, distillate->nodes.items[*leaf].count);
    lw_pack_finish(&packer);
    free(leaves.items);
}

static void write_pools(packed_tree *tree, FILE *file)
{
    lw_pool *pools[] = {tree->places, tree->rows, tree->stretches, tree->steps};
    static const char *const keys[] = {"places", "rows", "stretches", "steps"};
    for (size_t i = 0; i < LW_COUNT(pools); i++) {
        fputc(',', file);
        lw_pool_finish(pools[i], keys[i], file);
    }
}

static void write_assumptions(const lw_distillate *distillate, FILE *file)
{
    const char *text;
    fputs(",\n\"assumptions\": [", file);
    for (size_t i = 0; (text = lw_general_precondition(distillate, i)); i++) {
        fputs(lw_json_joint(i), file);
        lw_write_quoted(file, text);
    }
    fputc(']', file);
}

static void write_tree(packed_tree *tree, size_t chosen_path, FILE *file)
{
    fprintf(file, "{\"chosen\": %zu, \"nodes\": ", chosen_path);
    write_nodes(tree, file);
    if (tree->distillate->coverage == LW_COVERAGE_COUNTED)
        write_calls(tree->distillate, file);
    write_pools(tree, file);
    write_assumptions(tree->distillate, file);
    lw_json_definitions(file, tree->names);
    fprintf(file, ", \"shortened\": %s}", lw_json_truth(tree->lister.has_shortened));
}

void lw_html_add_tree(lw_html *html, const char *name, lw_names *names,
                      const lw_show_options *options, lw_sources *sources)
{
    const lw_distillate *distillate = lw_names_distillate(names);
    packed_tree tree = {
        .distillate = distillate,
        .names = names,
        .sources = sources,
        .lister = {names, options, MOST_ROWS, take_row, .context = &tree},
        .places = lw_pool_new(),
        .rows = lw_pool_new(),
        .stretches = lw_pool_new(),
        .steps = lw_pool_new(),
        .place_by_instruction = LW_NEW(uint32_t, distillate->instructions.count),
    };
    lw_html_begin_json(html, name);
    write_tree(&tree, options->path, html->stream);
    free(tree.place_by_instruction);
    lw_map_free(&tree.stretch_by_trace);
    lw_map_free(&tree.step_by_fork);
    lw_map_free(&tree.listed_places);
}

void lw_html_show(lw_html *html, const lw_distillate *distillate, const lw_show_options *options)
{
    const lw_page page = {.file = html->stream};
    lw_path_summary summary = lw_summary_new(distillate);
    lw_html_begin_words(html, "answer");
    lw_summary_write_heading(&summary, &page);
    lw_html_begin_words(html, "doubts");
    lw_summary_write_obstacles(&summary, &page);
    lw_html_begin_json(html, "result");
    lw_summary_open_json(&summary, html->stream);
    fputc('}', html->stream);
    lw_html_add_tree(html, "tree", summary.names, options, &html->sources);
    lw_summary_free(&summary);
}
