/* A distillate's lifetime, its globals, and the lengths and order of its paths. */
#include "distillate/distillate.h"

#include "support/search.h"

lw_distillate *lw_distillate_new(void)
{
    lw_distillate *distillate = LW_NEW(lw_distillate, 1);
    distillate->terms = lw_terms_new();
    return distillate;
}

void lw_distillate_free(lw_distillate *distillate)
{
    if (!distillate)
        return;
    free(distillate->file.items);
    free(distillate->origins.items);
    free((void *)distillate->notes.items);
    free((void *)distillate->enabled.items);
    free(distillate->inputs.items);
    free(distillate->globals.items);
    free(distillate->regions.items);
    free(distillate->instructions.items);
    free(distillate->accesses.items);
    free(distillate->preconditions.items);
    free(distillate->aliases.items);
    free(distillate->repeats.items);
    free((void *)distillate->gaps.items);
    free(distillate->nodes.items);
    lw_terms_free(distillate->terms);
    lw_arena_free(&distillate->arena);
    free(distillate);
}

bool lw_distillate_is_complete(const lw_distillate *distillate)
{
    LW_EACH (node, distillate->nodes)
        if (lw_node_is_path(node) && !lw_end_is_complete(node->end))
            return false;
    return !distillate->loss;
}

bool lw_distillate_covers_all(const lw_distillate *distillate)
{
    return distillate->coverage == LW_COVERAGE_EXHAUSTIVE && lw_distillate_is_complete(distillate);
}

const lw_global *lw_distillate_global(const lw_distillate *distillate, uint32_t region,
                                      uint64_t offset)
{
    const lw_global *globals = distillate->globals.items;
    size_t next;
    LW_PARTITION(next, distillate->globals.count,
                 globals[next].region != region ? globals[next].region < region
                                                : globals[next].offset <= offset);
    return next && globals[next - 1].region == region ? &globals[next - 1] : NULL;
}

lw_progress *lw_distillate_progress(const lw_distillate *distillate)
{
    lw_progress *all = LW_NEW(lw_progress, distillate->nodes.count);
    for (size_t i = 0; i < distillate->nodes.count; i++) {
        lw_progress progress = all[distillate->nodes.items[i].parent];
        lw_trace rest = distillate->nodes.items[i].trace;
        for (lw_event event; lw_event_take(&rest, &event);) {
            progress.accesses += event.kind == LW_EVENT_ACCESS;
            progress.repeats += event.kind == LW_EVENT_REPEAT;
            if (event.kind == LW_EVENT_INSTRUCTION) {
                progress.instructions++;
                progress.latest = &distillate->instructions.items[event.index];
            }
        }
        all[i] = progress;
    }
    return all;
}

typedef struct weight {
    size_t paths, bytes;
} weight;

static bool is_lighter(weight a, weight b)
{
    return a.paths != b.paths ? a.paths < b.paths : a.bytes < b.bytes;
}

uint8_t *lw_distillate_first_sides(const lw_distillate *distillate)
{
    uint8_t *sides = LW_NEW(uint8_t, distillate->nodes.count);
    weight *weights = LW_NEW(weight, distillate->nodes.count);
    for (size_t i = distillate->nodes.count; i-- > 0;) {
        const lw_node *node = &distillate->nodes.items[i];
        weights[i] = (weight){lw_node_is_path(node), node->trace.size};
        if (node->condition) {
            weight no = weights[node->children[0]], yes = weights[node->children[1]];
            sides[i] = !is_lighter(no, yes);
            weights[i] = (weight){no.paths + yes.paths, no.bytes + yes.bytes + node->trace.size};
        }
    }
    free(weights);
    return sides;
}

void lw_distillate_paths(const lw_distillate *distillate, lw_node_list *leaves)
{
    uint8_t *sides = lw_distillate_first_sides(distillate);
    lw_node_list stack = {0};
    leaves->count = 0;
    if (distillate->nodes.count)
        LW_PUSH(stack, 0);
    while (stack.count) {
        uint32_t index = LW_POP(stack);
        const lw_node *node = &distillate->nodes.items[index];
        if (node->condition) {
            LW_PUSH(stack, node->children[!sides[index]]);
            LW_PUSH(stack, node->children[sides[index]]);
        } else if (lw_node_is_path(node)) {
            LW_PUSH(*leaves, index);
        }
    }
    free(stack.items);
    free(sides);
}

void lw_distillate_route(const lw_distillate *distillate, uint32_t leaf, lw_node_list *route)
{
    size_t length = 1;
    for (uint32_t node = leaf; node; node = distillate->nodes.items[node].parent)
        length++;
    LW_RESERVE(*route, length);
    route->count = length;
    for (uint32_t node = leaf; length; node = distillate->nodes.items[node].parent)
        route->items[--length] = node;
}

lw_term *lw_distillate_branch_to(const lw_distillate *distillate, uint32_t node)
{
    const lw_node *fork = &distillate->nodes.items[distillate->nodes.items[node].parent];
    return fork->children[1] == node ? fork->condition : lw_not(distillate->terms, fork->condition);
}

void lw_distillate_conditions(const lw_distillate *distillate, uint32_t leaf,
                              lw_term_list *conditions)
{
    lw_node_list route = {0};
    lw_distillate_route(distillate, leaf, &route);
    LW_EACH (node, route) {
        if (*node)
            LW_PUSH(*conditions, lw_distillate_branch_to(distillate, *node));
        lw_trace rest = distillate->nodes.items[*node].trace;
        for (lw_event event; lw_event_take(&rest, &event);)
            if (event.kind == LW_EVENT_ASSUME)
                LW_PUSH(*conditions, distillate->preconditions.items[event.index].condition);
    }
    free(route.items);
}
