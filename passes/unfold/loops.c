/* Finds the loops that run within one instruction: by Tarjan's algorithm, the strong components of
 * the interpreter once it is cut at each opcode. */
#include "unfold/job.h"

enum {
    LARGEST_SEARCH = 64 /* instructions */
};

typedef struct walk {
    uf_job *job;
    unsigned *numbers; /* in the order of the visits; 0 before, and UINT_MAX once in a component */
    unsigned visits;
    LW_VECTOR(uf_block *) stack;
} walk;

static void take_component(walk *state, size_t start, unsigned name, bool is_cycle)
{
    unsigned size = 0;
    bool has_effects = false;
    for (size_t i = start; i < state->stack.count; i++) {
        size += state->stack.items[i]->size;
        has_effects |= state->stack.items[i]->has_effects;
    }
    while (state->stack.count > start) {
        uf_block *block = LW_POP(state->stack);
        state->numbers[uf_index_of(state->job, block)] = -1U;
        block->loop = is_cycle ? name : 0;
        block->is_search = is_cycle && !has_effects && size <= LARGEST_SEARCH;
    }
}

/* Returns the lowest number that the block reaches on the stack. */
static unsigned visit(walk *state, uf_block *block)
{
    unsigned *number = &state->numbers[uf_index_of(state->job, block)];
    if (*number)
        return *number;
    unsigned own = *number = ++state->visits, lowest = -1U;
    size_t start = state->stack.count;
    LW_PUSH(state->stack, block);
    for (unsigned i = 0; !block->fetch && i < block->successor_count; i++) {
        unsigned reached = visit(state, block->successors[i]);
        lowest = LW_MIN(lowest, reached);
    }
    if (lowest < own)
        return lowest;
    take_component(state, start, own, lowest == own);
    return -1U;
}

void uf_find_loops(uf_job *job)
{
    walk state = {job, .numbers = LW_NEW(unsigned, job->blocks.count)};
    LW_EACH (block, job->blocks)
        visit(&state, block);
    free(state.numbers);
    free((void *)state.stack.items);
}
