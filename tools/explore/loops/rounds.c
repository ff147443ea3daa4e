/* A guide's bound counts the forks of a branch, but `for (;;)` has no branch of its own. So a bound
 * on a line without one counts the trips of the innermost loop around that line. */
#include "explore/run.h"

typedef struct lw_rounds {
    lw_loop loop;
    const lw_loop_bound *bound;
    /* On the current path. */
    uint32_t trips; /* that forked, since the loop was entered */
    uint32_t depth; /* at the start of this trip */
} lw_rounds;

static bool has_branch(lw_run *run, const lw_loop_bound *bound, const lw_global *function)
{
    lw_jump_list jumps = lw_library_jumps(run->library, function);
    bool found = false;
    LW_EACH (jump, jumps)
        found |= jump->falls_through && lw_bound_at(run, jump->from) == bound;
    free(jumps.items);
    return found;
}

static const lw_loop_bound *bound_in_body(lw_run *run, lw_loops loops, const lw_loop *loop)
{
    for (lw_location at = loop->first; at <= loop->last; at++) {
        const lw_loop *inner = lw_next_loop(loops, at);
        const lw_loop_bound *bound = lw_bound_at(run, at);
        if (inner && inner->first == at && at != loop->first)
            at = inner->last;
        else if (bound && bound->line && !has_branch(run, bound, loop->function))
            return bound;
    }
    return NULL;
}

lw_rounds *lw_find_rounds(lw_run *run, lw_location head)
{
    if (!run->library->guidance->bounds.count)
        return NULL;
    lw_loops loops = lw_library_loops(run->library, head);
    const lw_loop *loop = lw_next_loop(loops, head);
    const lw_loop_bound *bound =
        loop && loop->first == head ? bound_in_body(run, loops, loop) : NULL;
    return bound ? lw_arena_copy(&run->arena, &(lw_rounds){.loop = *loop, .bound = bound},
                                 sizeof(lw_rounds))
                 : NULL;
}

bool lw_may_go_round(lw_run *run, lw_rounds *rounds)
{
    bool enters = lw_loop_excludes(&rounds->loop, run->at.code->first);
    LW_SAVE(&run->trail, rounds->trips);
    LW_SAVE(&run->trail, rounds->depth);
    rounds->trips = enters ? 0 : rounds->trips + (run->at.depth != rounds->depth);
    rounds->depth = run->at.depth;
    return rounds->trips < rounds->bound->trips || run->following ||
           lw_end_path(run, LW_END_RULED_OUT, rounds->bound->place);
}
