/* C4.5, the selection of events and the validations, on runs that are made up by known rules.
 * test/real/j48.py compares whole trees with Weka's. */
#include "unit.h"

#include "classify/learn.h"

#include <math.h>

enum {
    SNOOPS,
    MISSES,
    NOISE,
    LOADS, /* tells the programs apart, and not their classes */
    EVENTS,
    PROGRAMS = 6,
};

static void add_run(lw_dataset *dataset, lw_class label, unsigned program, const double *rates)
{
    static const char *const names[EVENTS] = {"snoops", "misses", "noise", "loads"};
    lw_profile profile = {.source = "made up"};
    for (size_t event = 0; event < EVENTS; event++)
        lw_event_add(&profile.events, names[event], &profile.arena);
    lw_event_add(&profile.events, "instructions", &profile.arena);
    profile.whole = lw_profile_span(&profile, 1e6);
    for (size_t event = 0; event < EVENTS; event++)
        profile.whole.counts[event] = rates[event] * 1e3;
    lw_error error;
    assert_true(lw_dataset_add(dataset, &profile, label,
                               lw_arena_format(&profile.arena, "p%u", program), "run", &error));
    lw_profile_free(&profile);
}

/* Of every 100 runs, `mislabelled` have a class at random; of 100 rates, `missing` are missing. */
static lw_dataset make_runs(uint64_t seed, size_t count, unsigned mislabelled, unsigned missing)
{
    lw_dataset dataset = {0};
    for (size_t i = 0; i < count; i++) {
        lw_class label = random_below(&seed, LW_CLASSES);
        unsigned program = random_below(&seed, PROGRAMS);
        double rates[EVENTS] = {
            [SNOOPS] = (label == LW_CLASS_BAD_FS ? 100 : 1) * (1 + random_below(&seed, 4)),
            [MISSES] = (label == LW_CLASS_BAD_MA ? 36 : 1) * (1 + random_below(&seed, 4)),
            [NOISE] = 100 + random_below(&seed, 100),
            [LOADS] = 1 << program};
        for (size_t event = 0; event < EVENTS; event++)
            if (random_below(&seed, 100) < missing)
                rates[event] = NAN;
        if (random_below(&seed, 100) < mislabelled)
            label = random_below(&seed, LW_CLASSES);
        add_run(&dataset, label, program, rates);
    }
    return dataset;
}

static lw_training train(const lw_dataset *dataset, lw_selection selection)
{
    lw_training training = {0};
    lw_error error;
    assert_true(lw_train(&training, dataset, selection, &error));
    return training;
}

static lw_decision decide(const lw_decision_tree *tree, double snoops, double misses)
{
    double rates[2];
    rates[lw_event_index(&tree->events, "snoops")] = snoops;
    rates[lw_event_index(&tree->events, "misses")] = misses;
    return lw_tree_decide(tree->root, rates);
}

/* With no errors, the limit is the rate at which none in so many runs has a chance of 25%. */
static void estimates_errors(void **state)
{
    (void)state;
    assert_float_equal(lw_pessimistic_errors(1, 0), 0.75, 1e-6);
    assert_float_equal(pow(1 - lw_pessimistic_errors(6, 0) / 6, 6), 0.25, 1e-6);
    /* The exact binomial limit for 10 errors in 100 is 12.82. */
    assert_float_equal(lw_pessimistic_errors(100, 10), 12.82, 0.1);
    assert_float_equal(lw_pessimistic_errors(2, 1.6), 2, 1e-6);
}

static void finds_the_rule(void **state)
{
    (void)state;
    lw_dataset dataset = make_runs(1, 300, 0, 0);
    lw_training training = train(&dataset, LW_SELECT_SEPARATING);
    LW_EACH (ranked, training.ranking)
        assert_int_equal(ranked->is_selected, ranked->event <= MISSES);
    assert_int_equal(lw_leaf_count(training.tree.root), 3);
    assert_int_equal(lw_validation_right(&training.folds), 300);
    assert_int_equal(lw_validation_right(&training.left_out), 300);

    /* The gaps are 4 to 100, which counts as 10 to 100, and 4 to 36. */
    assert_int_equal(decide(&training.tree, 32, 12).verdict, LW_CLASS_GOOD);
    assert_int_equal(decide(&training.tree, 32.1, 12).verdict, LW_CLASS_BAD_FS);
    assert_int_equal(decide(&training.tree, 32, 12.1).verdict, LW_CLASS_BAD_MA);
    assert_true(decide(&training.tree, 1, 1).is_complete);
    assert_false(decide(&training.tree, NAN, 1).is_complete);
    lw_training_free(&training);
    lw_dataset_free(&dataset);
}

static void prunes_noise(void **state)
{
    (void)state;
    lw_dataset dataset = make_runs(2, 600, 10, 0);
    lw_training training = train(&dataset, LW_SELECT_ALL);
    assert_int_equal(lw_leaf_count(training.tree.root), 3);
    assert_in_range(lw_validation_right(&training.folds), 540, 580);
    lw_training_free(&training);
    lw_dataset_free(&dataset);
}

/* Each program has a class of its own, so cross-validation flatters the tree. */
static void leaves_programs_out_whole(void **state)
{
    (void)state;
    lw_dataset dataset = {0};
    for (unsigned i = 0; i < 120; i++)
        add_run(&dataset, i % PROGRAMS % LW_CLASSES, i % PROGRAMS,
                (double[EVENTS]){[LOADS] = 1 + i % PROGRAMS});
    lw_training training = train(&dataset, LW_SELECT_ALL);
    assert_int_equal(lw_validation_right(&training.folds), 120);
    assert_int_equal(lw_validation_right(&training.left_out), 0);
    assert_true(lw_validation_false_alarms(&training.left_out) >= 40);
    lw_training_free(&training);
    lw_dataset_free(&dataset);
}

static void stratifies(void **state)
{
    (void)state;
    lw_dataset dataset = make_runs(3, 257, 0, 0);
    size_t *folds = lw_stratify(&dataset);
    size_t counts[LW_CLASSES][LW_FOLDS] = {0}, totals[LW_CLASSES] = {0};
    for (size_t i = 0; i < dataset.runs.count; i++) {
        counts[dataset.runs.items[i].label][folds[i]]++;
        totals[dataset.runs.items[i].label]++;
    }
    for (lw_class label = 0; label < LW_CLASSES; label++)
        for (size_t fold = 0; fold < LW_FOLDS; fold++)
            assert_in_range(counts[label][fold], totals[label] / LW_FOLDS,
                            totals[label] / LW_FOLDS + 1);
    free(folds);
    lw_dataset_free(&dataset);
}

/* Fractions of runs add up to the whole, and centring moves no run to another leaf. */
static void keeps_runs_in_place(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        lw_dataset dataset = make_runs(seed << 32, 200, 50, seed % 2 * 20);
        lw_cases cases = {0};
        LW_EACH (run, dataset.runs)
            LW_PUSH(cases, (lw_case){run, 1});
        lw_event_list events = {(size_t[]){SNOOPS, MISSES, NOISE, LOADS}, EVENTS};
        const lw_tree_node *plain = lw_c45(&cases, &events, &dataset.arena);
        lw_tree_node *centred = lw_c45(&cases, &events, &dataset.arena);
        lw_centre_thresholds(centred, &cases);
        assert_float_equal(lw_tally_total(&plain->sides[0]->tally) +
                               lw_tally_total(&plain->sides[1]->tally),
                           200, 1e-4);
        LW_EACH (run, dataset.runs)
            assert_int_equal(lw_tree_decide(plain, run->rates).verdict,
                             lw_tree_decide(centred, run->rates).verdict);
        free(cases.items);
        lw_dataset_free(&dataset);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_errors), cmocka_unit_test(finds_the_rule),
        cmocka_unit_test(prunes_noise),     cmocka_unit_test(leaves_programs_out_whole),
        cmocka_unit_test(stratifies),       cmocka_unit_test(keeps_runs_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
