/* A tree as JSON. A leaf has its training runs by class; a test has an event, a threshold and its
 * two sides. */
#include "classify/tree.h"

#include "host/host.h"

#include <jansson.h>
#include <math.h>

#define FORMAT "linewise-tree"
#define MOST_RUNS 1e15 /* which are written exactly */

enum {
    VERSION = 1,
    LARGEST_FILE = 1, /* MiB */
    DEEPEST = 200,
};

static json_t *runs_to_json(const lw_class_tally *tally)
{
    json_t *runs = json_object();
    for (lw_class label = 0; label < LW_CLASSES; label++) {
        double count = tally->of[label];
        if (count > 0)
            json_object_set_new(runs, lw_class_names[label],
                                count == floor(count) ? json_integer((json_int_t)count)
                                                      : json_real(count));
    }
    return runs;
}

static json_t *node_to_json(const lw_decision_tree *tree, const lw_tree_node *node)
{
    if (lw_is_leaf(node))
        return json_pack("{s:o}", "runs", runs_to_json(&node->tally));
    return json_pack("{s:s, s:f, s:o, s:o}", "event", tree->events.items[node->event], "threshold",
                     node->threshold, "at_most", node_to_json(tree, node->sides[LW_SIDE_AT_MOST]),
                     "above", node_to_json(tree, node->sides[LW_SIDE_ABOVE]));
}

json_t *lw_tree_to_json(const lw_decision_tree *tree)
{
    return json_pack("{s:s, s:i, s:s, s:s, s:o}", "format", FORMAT, "version", VERSION, "source",
                     tree->source, "unit", tree->unit, "root", node_to_json(tree, tree->root));
}

static void write_json(FILE *file, const void *json)
{
    json_dumpf(json, file, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', file);
}

bool lw_tree_save(const lw_decision_tree *tree, const char *path, lw_error *error)
{
    json_t *json = lw_tree_to_json(tree);
    bool is_saved =
        json ? lw_write_whole(path, write_json, json, error)
             : LW_FAIL(error, "cannot write %s: the name of an event or a processor is not UTF-8",
                       path);
    json_decref(json);
    return is_saved;
}

static bool read_leaf(lw_tree_node *leaf, json_t *runs, lw_error *cause)
{
    for (void *at = json_object_iter(runs); at; at = json_object_iter_next(runs, at)) {
        lw_class label = lw_class_named(json_object_iter_key(at));
        const json_t *count = json_object_iter_value(at);
        if (label == LW_CLASSES)
            return LW_FAIL(cause, "'%s' is not good, bad-fs or bad-ma", json_object_iter_key(at));
        if (!json_is_number(count) || json_number_value(count) < 0 ||
            json_number_value(count) > MOST_RUNS)
            return LW_FAIL(cause, "a leaf's runs of %s are not a count", lw_class_names[label]);
        leaf->tally.of[label] = json_number_value(count);
    }
    return lw_tally_total(&leaf->tally) > 0 || LW_FAIL(cause, "a leaf has no runs");
}

static bool check_test(const lw_decision_tree *tree, const lw_tree_node *test, unsigned depth,
                       lw_error *cause)
{
    if (depth == DEEPEST)
        return LW_FAIL(cause, "it is more than %d tests deep", DEEPEST);
    if (fabs(test->threshold) > LW_LARGEST_FIGURE)
        return LW_FAIL(cause, "the threshold %g is no rate", test->threshold);
    return lw_profile_can_hold(tree->events.count, 0, "it", cause);
}

static bool read_node(lw_decision_tree *tree, json_t *json, unsigned depth, lw_tree_node **place,
                      lw_error *cause)
{
    lw_tree_node *node = *place = LW_ARENA_NEW(&tree->arena, lw_tree_node, 1);
    if (json_object_get(json, "runs") && !json_object_get(json, "event"))
        return read_leaf(node, json_object_get(json, "runs"), cause);
    const char *event;
    json_t *sides[LW_SIDES];
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:F, s:o, s:o}", "event", &event, "threshold",
                       &node->threshold, "at_most", &sides[0], "above", &sides[1]))
        return LW_FAIL(cause, "in a test: %s", problem.text);
    node->event = lw_event_add(&tree->events, event, &tree->arena);
    if (!check_test(tree, node, depth, cause))
        return false;
    for (lw_side side = 0; side < LW_SIDES; side++) {
        if (!read_node(tree, sides[side], depth + 1, &node->sides[side], cause))
            return false;
        for (lw_class label = 0; label < LW_CLASSES; label++)
            node->tally.of[label] += node->sides[side]->tally.of[label];
    }
    return true;
}

bool lw_tree_from_json(lw_decision_tree *tree, json_t *json, const char *name, lw_error *error)
{
    const char *format, *source, *unit;
    double version;
    if (json_unpack(json, "{s:s, s:F}", "format", &format, "version", &version) ||
        strcmp(format, FORMAT) != 0)
        return LW_FAIL(error, "%s is not a tree from `linewise train`", name);
    if (version != VERSION)
        return LW_FAIL(error,
                       "%s is a tree of version %g, and this Linewise reads version %d; "
                       "train it again",
                       name, version, VERSION);
    json_t *root;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:s, s:o}", "source", &source, "unit", &unit,
                       "root", &root))
        return LW_FAIL(error, "%s is damaged: %s", name, problem.text);
    tree->source = lw_arena_string(&tree->arena, source);
    tree->unit = lw_arena_string(&tree->arena, unit);
    lw_error cause;
    return read_node(tree, root, 0, &tree->root, &cause) ||
           LW_FAIL(error, "%s is damaged: %s", name, cause.message);
}

bool lw_tree_load(lw_decision_tree *tree, const char *path, lw_error *error)
{
    char *text = lw_read_text(path, LARGEST_FILE, "a tree", error);
    if (!text)
        return false;
    json_error_t problem;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    free(text);
    if (!json)
        return LW_FAIL(error, "%s is not a tree from `linewise train`: line %d: %s", path,
                       problem.line, problem.text);
    bool is_read = lw_tree_from_json(tree, json, path, error);
    json_decref(json);
    return is_read;
}
