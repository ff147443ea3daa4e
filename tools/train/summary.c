/* A training's results as text and as JSON. */
#include "train/summary.h"

#include "show/escape.h"

#include <jansson.h>

enum {
    MOST_MISTAKES = 10 /* that the text lists for a validation */
};

static size_t runs_of(const lw_training *training, lw_class label)
{
    size_t runs = 0;
    for (lw_class verdict = 0; verdict < LW_CLASSES; verdict++)
        runs += training->folds.confusion[label][verdict];
    return runs;
}

static void write_runs(const lw_page *page, const lw_training *training, const lw_dataset *dataset)
{
    lw_page_write(page, LW_STYLE_STRONG, "Runs");
    fprintf(page->file, "\n  %zu of %zu programs, with events from ", dataset->runs.count,
            dataset->programs.count);
    lw_write_visible(page->file, dataset->source);
    for (lw_class label = 0; label < LW_CLASSES; label++)
        fprintf(page->file, "%s %zu %s", label ? "," : ":", runs_of(training, label),
                lw_class_names[label]);
    fputs("\n\n", page->file);
}

static void write_events(const lw_page *page, const lw_training *training,
                         const lw_dataset *dataset)
{
    lw_page_write(page, LW_STYLE_STRONG, "Events");
    fputs(", by the programs in which they tell a class from good\n", page->file);
    LW_EACH (ranked, training->ranking) {
        fprintf(page->file, "  %3.0f%% %-6s  %-8s  ", 100 * ranked->score,
                ranked->score > 0 ? lw_class_names[ranked->label] : "",
                ranked->is_selected ? "selected" : "");
        lw_write_visible(page->file, dataset->events.items[ranked->event]);
        fputc('\n', page->file);
    }
}

static void write_node(FILE *file, const lw_decision_tree *tree, const lw_tree_node *node,
                       int depth)
{
    if (lw_is_leaf(node)) {
        double errors = lw_tally_errors(&node->tally);
        fprintf(file, ": %s (%.5g runs", lw_class_names[lw_tally_majority(&node->tally)],
                lw_tally_total(&node->tally));
        fprintf(file, errors > LW_C45_TOLERANCE ? ", %.3g wrong)" : ")", errors);
        return;
    }
    for (lw_side side = 0; side < LW_SIDES; side++) {
        fprintf(file, "\n%*s", 2 + 4 * depth, "");
        lw_write_visible(file, tree->events.items[node->event]);
        fprintf(file, " %s %g", side == LW_SIDE_ABOVE ? ">" : "<=", node->threshold);
        write_node(file, tree, node->sides[side], depth + 1);
    }
}

static void write_tree(const lw_page *page, const lw_decision_tree *tree)
{
    fputc('\n', page->file);
    lw_page_write(page, LW_STYLE_STRONG, "Tree");
    fprintf(page->file, ", with %zu leaves, on events per 1,000 ", lw_leaf_count(tree->root));
    lw_write_visible(page->file, tree->unit);
    write_node(page->file, tree, tree->root, 0);
    fputc('\n', page->file);
}

static void write_confusion(FILE *file, const lw_validation *validation)
{
    fprintf(file, "  %-8s", "called");
    for (lw_class verdict = 0; verdict < LW_CLASSES; verdict++)
        fprintf(file, "%8s", lw_class_names[verdict]);
    for (lw_class label = 0; label < LW_CLASSES; label++) {
        fprintf(file, "\n  %-8s", lw_class_names[label]);
        for (lw_class verdict = 0; verdict < LW_CLASSES; verdict++)
            fprintf(file, "%8zu", validation->confusion[label][verdict]);
    }
    fputc('\n', file);
}

static void write_validation(const lw_page *page, const char *title,
                             const lw_validation *validation, const lw_dataset *dataset)
{
    size_t runs = dataset->runs.count, right = lw_validation_right(validation), listed = 0;
    fputc('\n', page->file);
    lw_page_write(page, LW_STYLE_STRONG, title);
    fprintf(page->file, ": %zu of %zu right (%.2f%%), %zu false bad-fs\n", right, runs,
            100 * (double)right / (double)runs, lw_validation_false_alarms(validation));
    write_confusion(page->file, validation);
    for (size_t i = 0; i < runs && runs - right <= MOST_MISTAKES; i++) {
        if (validation->verdicts[i] == dataset->runs.items[i].label)
            continue;
        fputs(listed++ ? "  " : "\n  ", page->file);
        lw_write_visible(page->file, dataset->runs.items[i].name);
        fprintf(page->file, " was called %s\n", lw_class_names[validation->verdicts[i]]);
    }
}

void lw_training_write_text(const lw_page *page, const lw_training *training,
                            const lw_dataset *dataset)
{
    write_runs(page, training, dataset);
    write_events(page, training, dataset);
    write_tree(page, &training->tree);
    write_validation(page, "Stratified 10-fold cross-validation", &training->folds, dataset);
    if (training->left_out.verdicts)
        write_validation(page, "Each program left out in turn", &training->left_out, dataset);
}

static void write_validation_json(FILE *file, const char *key, const lw_validation *validation,
                                  const lw_dataset *dataset)
{
    fprintf(file, ",\n \"%s\": {\"right\": %zu, \"false_bad_fs\": %zu, \"wrong\": [", key,
            lw_validation_right(validation), lw_validation_false_alarms(validation));
    for (size_t i = 0, listed = 0; i < dataset->runs.count; i++) {
        const lw_labelled_run *run = &dataset->runs.items[i];
        if (validation->verdicts[i] == run->label)
            continue;
        fputs(listed++ ? ",\n  {\"run\": " : "\n  {\"run\": ", file);
        lw_write_quoted(file, run->name);
        fprintf(file, ", \"class\": \"%s\", \"verdict\": \"%s\"}", lw_class_names[run->label],
                lw_class_names[validation->verdicts[i]]);
    }
    fputs("]}", file);
}

void lw_training_write_json(FILE *file, const lw_training *training, const lw_dataset *dataset)
{
    fprintf(file, "{\"runs\": %zu, \"programs\": %zu,\n \"events\": [", dataset->runs.count,
            dataset->programs.count);
    LW_EACH (ranked, training->ranking) {
        fputs(ranked == training->ranking.items ? "\n  {\"event\": " : ",\n  {\"event\": ", file);
        lw_write_quoted(file, dataset->events.items[ranked->event]);
        fprintf(file, ", \"score\": %.4f, \"selected\": %s}", ranked->score,
                ranked->is_selected ? "true" : "false");
    }
    fputs("],\n \"tree\": ", file);
    json_t *tree = lw_tree_to_json(&training->tree);
    json_dumpf(tree, file, JSON_REAL_PRECISION(15));
    json_decref(tree);
    write_validation_json(file, "cross_validation", &training->folds, dataset);
    if (training->left_out.verdicts)
        write_validation_json(file, "left_out", &training->left_out, dataset);
    fputs("}\n", file);
}
