/* A distillate as a tree for people to read. At each fork the side with less below it branches off,
 * as an early return does, and the other side goes on down the trunk. So the recursion and the
 * indentation are no deeper than the logarithm of the paths. */
#include "show/naming.h"
#include "show/rows.h"
#include "show/summary.h"

enum {
    /* What is shown without --all. */
    MAX_PATHS = 1000,
    MAX_STRETCH = 256, /* rows between two forks */
    MAX_DEFINITIONS = 256,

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

typedef struct indented {
    tree *tree;
    unsigned depth;
} indented;

static void write_row(void *context, const lw_row *row)
{
    const indented *at = context;
    tree *tree = at->tree;
    start_line(tree, at->depth + row->is_in_lap, row->joint ? row->joint : "│  ");
    put(tree, row->style, row->lead);
    put(tree, LW_STYLE_PLAIN, row->text ? row->text : "");
    if (row->field) {
        tab(tree, &tree->columns.field, WIDEST_COLUMN + INDENT * 4);
        put(tree, LW_STYLE_PLAIN, row->field);
    }
    end_line(tree, lw_name_position(tree->names, row->instruction));
}

static void write_stretch(tree *tree, unsigned depth, uint32_t index)
{
    lw_lister lister = {tree->names, &tree->options, MAX_STRETCH, write_row,
                        .context = &(indented){tree, depth}};
    lw_list_stretch(&lister, index);
    tree->shortened |= lister.has_shortened;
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
    write_remark(tree, depth, LW_STYLE_PLAIN, "for example ", lw_name_example(names, leaf));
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
    start_line(tree, depth, "└─ ");
    put(tree, LW_STYLE_WARNING, "... more paths");
    end_line(tree, NULL);
    tree->shortened = true;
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

static void write_notes(tree *tree, const lw_path_summary *summary)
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
    lw_path_summary summary = lw_summary_new(distillate);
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
