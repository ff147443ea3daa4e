/* Trains on all the runs, and on parts of them to test on the rest. */
#include "classify/learn.h"

#include "support/hash.h"

size_t *lw_stratify(const lw_dataset *dataset)
{
    size_t count = dataset->runs.count, dealt = 0;
    size_t *order = LW_NEW(size_t, count), *folds = LW_NEW(size_t, count);
    uint64_t seed = 0;
    for (size_t i = 0; i < count; i++) {
        size_t other = lw_random(&seed) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (lw_class label = 0; label < LW_CLASSES; label++)
        for (size_t i = 0; i < count; i++)
            if (dataset->runs.items[order[i]].label == label)
                folds[order[i]] = dealt++ % LW_FOLDS;
    free(order);
    return folds;
}

/* All the runs if `groups` is NULL. */
static lw_cases cases_outside(const lw_dataset *dataset, const size_t *groups, size_t group)
{
    lw_cases cases = {0};
    for (size_t i = 0; i < dataset->runs.count; i++)
        if (!groups || groups[i] != group)
            LW_PUSH(cases, (lw_case){&dataset->runs.items[i], 1});
    return cases;
}

static lw_event_list select_events(const lw_dataset *dataset, const lw_cases *cases,
                                   lw_selection selection)
{
    lw_event_list events = {0};
    if (selection == LW_SELECT_ALL) {
        for (size_t event = 0; event < dataset->events.count; event++)
            LW_PUSH(events, event);
        return events;
    }
    lw_ranking ranking = lw_rank_events(dataset, cases);
    LW_EACH (ranked, ranking)
        if (ranked->is_selected)
            LW_PUSH(events, ranked->event);
    free(ranking.items);
    return events;
}

static lw_tree_node *learn(const lw_dataset *dataset, const lw_cases *cases, lw_selection selection,
                           lw_arena *arena)
{
    lw_event_list events = select_events(dataset, cases, selection);
    lw_tree_node *root = lw_c45(cases, &events, arena);
    lw_centre_thresholds(root, cases);
    free(events.items);
    return root;
}

/* Leaves out each group in turn, and frees `groups`. */
static lw_validation validate(const lw_dataset *dataset, lw_selection selection, size_t *groups,
                              size_t group_count)
{
    lw_validation validation = {.verdicts = LW_NEW(lw_class, dataset->runs.count)};
    for (size_t group = 0; group < group_count; group++) {
        lw_arena arena = {0};
        lw_cases cases = cases_outside(dataset, groups, group);
        const lw_tree_node *root = learn(dataset, &cases, selection, &arena);
        for (size_t i = 0; i < dataset->runs.count; i++) {
            if (groups[i] != group)
                continue;
            validation.verdicts[i] = lw_tree_decide(root, dataset->runs.items[i].rates).verdict;
            validation.confusion[dataset->runs.items[i].label][validation.verdicts[i]]++;
        }
        free(cases.items);
        lw_arena_free(&arena);
    }
    free(groups);
    return validation;
}

static size_t *programs_of(const lw_dataset *dataset)
{
    size_t *programs = LW_NEW(size_t, dataset->runs.count);
    for (size_t i = 0; i < dataset->runs.count; i++)
        programs[i] = dataset->runs.items[i].program;
    return programs;
}

/* A tree lists only the events that it tests, since those are what a run must count. */
static void name_events(lw_decision_tree *tree, lw_tree_node *node, const lw_dataset *dataset)
{
    if (lw_is_leaf(node))
        return;
    node->event = lw_event_add(&tree->events, dataset->events.items[node->event], &tree->arena);
    for (lw_side side = 0; side < LW_SIDES; side++)
        name_events(tree, node->sides[side], dataset);
}

bool lw_train(lw_training *training, const lw_dataset *dataset, lw_selection selection,
              lw_error *error)
{
    if (dataset->runs.count < LW_FOLDS)
        return LW_FAIL(error, "training takes at least %d runs, and there are %zu", LW_FOLDS,
                       dataset->runs.count);
    lw_decision_tree *tree = &training->tree;
    lw_cases cases = cases_outside(dataset, NULL, 0);
    tree->source = lw_arena_string(&tree->arena, dataset->source);
    tree->unit = lw_arena_string(&tree->arena, dataset->unit);
    tree->root = learn(dataset, &cases, selection, &tree->arena);
    name_events(tree, tree->root, dataset);
    training->ranking = lw_rank_events(dataset, &cases);
    LW_EACH (ranked, training->ranking)
        ranked->is_selected |= selection == LW_SELECT_ALL;
    free(cases.items);
    if (lw_is_leaf(tree->root))
        return LW_FAIL(error, "no event tells these runs apart: a tree would call every run %s",
                       lw_class_names[lw_tally_majority(&tree->root->tally)]);

    training->folds = validate(dataset, selection, lw_stratify(dataset), LW_FOLDS);
    if (dataset->programs.count > 1)
        training->left_out =
            validate(dataset, selection, programs_of(dataset), dataset->programs.count);
    return true;
}

size_t lw_validation_right(const lw_validation *validation)
{
    size_t right = 0;
    for (lw_class label = 0; label < LW_CLASSES; label++)
        right += validation->confusion[label][label];
    return right;
}

size_t lw_validation_false_alarms(const lw_validation *validation)
{
    return validation->confusion[LW_CLASS_GOOD][LW_CLASS_BAD_FS] +
           validation->confusion[LW_CLASS_BAD_MA][LW_CLASS_BAD_FS];
}

void lw_training_free(lw_training *training)
{
    lw_tree_free(&training->tree);
    free(training->ranking.items);
    free(training->folds.verdicts);
    free(training->left_out.verdicts);
}
