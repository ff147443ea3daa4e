/* Fuzzes the tree file, and verdicts by the tree. One that is accepted must also survive saving. */
#include "fuzz.h"

#include "classify/tree.h"

static void save_and_load(const lw_decision_tree *tree)
{
    lw_error error;
    lw_decision_tree copy = {0};
    FUZZ_CHECK(lw_tree_save(tree, fuzz_output(), &error));
    FUZZ_CHECK(lw_tree_load(&copy, fuzz_output(), &error));
    FUZZ_CHECK(lw_leaf_count(copy.root) == lw_leaf_count(tree->root));
    lw_tree_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_save(bytes, size);
    lw_error error = {""};
    lw_decision_tree tree = {0};
    if (lw_tree_load(&tree, path, &error)) {
        save_and_load(&tree);
        FUZZ_REPORT("--tree", path, "--cpu", tree.source, "intervals.csv");
        FUZZ_REPORT("--tree", path, "--cpu", tree.source, "whole.csv");
    } else {
        FUZZ_CHECK(*error.message);
    }
    lw_tree_free(&tree);
    return 0;
}
