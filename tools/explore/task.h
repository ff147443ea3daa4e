/* A share of an exploration. Its result depends on nothing but the task, so it does not matter
 * which worker runs it, or when.
 *
 * A task starts from the entry, with fresh terms and a fresh solver. It follows a witness to the
 * forks that it was given, and explores their other sides depth first until its quantum of work is
 * spent. The forks that are then still open become new tasks. */
#ifndef LINEWISE_EXPLORE_TASK_H
#define LINEWISE_EXPLORE_TASK_H

#include "explore/explore.h"
#include "explore/library.h"
#include "explore/patience.h"
#include "term/walk.h"

/* Why a loop is unrolled. */
typedef enum lw_refusal {
    LW_REFUSAL_NONE,
    LW_REFUSAL_DECIDED, /* no trip has forked so far */
    LW_REFUSAL_SHORT,
    LW_REFUSAL_ARITHMETIC, /* up to here, unrolling comes to an end */
    LW_REFUSAL_TANGLED,
    LW_REFUSAL_OUTSIDE,
    LW_REFUSAL_KIN,
    LW_REFUSAL_LOST,
    LW_REFUSAL_COARSE,
    LW_REFUSAL_UNSOLVED,
    LW_REFUSAL_COUNT
} lw_refusal;

/* Amounts of work, in instructions: see explore.c. */
enum {
    LW_WORK_PER_INSTRUCTION = 4,
    LW_GRACE = 12000000,     /* about 0.3 s */
    LW_HASTE = LW_GRACE / 3, /* for one task or question in that time */
    LW_TRUST = 80000000,     /* about 2 s */
    LW_TRUST_PER_PATH = 400,
    LW_TRUST_PER_CHECK = 2000, /* at most, for confirming a path with a repeat */
};

/* Whether such a path makes the distillate incomplete. Some others become preconditions. */
static inline bool lw_is_dead_end(lw_end end)
{
    return !lw_end_is_complete(end) && end != LW_END_OUT_OF_BOUNDS && end != LW_END_RULED_OUT;
}

/* A summary that turned out bad, so that the exploration has to start again. */
typedef struct lw_setback {
    lw_refusal refusal; /* LW_REFUSAL_NONE if there is no such summary */
    lw_location loop;   /* its first instruction */
} lw_setback;

/* Something that a witness does not tell, such as which of several sizes was tried first. */
typedef struct lw_choice {
    uint32_t occasion;
    uint64_t value;
} lw_choice;

typedef struct lw_seed {
    uint64_t hash, value; /* of an unknown */
} lw_seed;

typedef struct lw_open_fork {
    uint32_t depth; /* the forks before it on the path */
    uint32_t twig;
    bool is_inherited; /* the twig is in the tree, and not in the outcome */
} lw_open_fork;

/* A path, and forks along it whose other sides are to be explored. */
typedef struct lw_route {
    LW_VECTOR(lw_seed) seeds;
    LW_VECTOR(lw_choice) choices;
    LW_VECTOR(lw_open_fork) forks; /* the shallowest first */
} lw_route;

typedef struct lw_task {
    lw_route route; /* with no forks, the whole function */
    uint64_t quantum, most_paths;
    bool is_hurried;      /* the tree has a dead end: see explore.c */
    uint64_t most_work;   /* then, or on an open-ended path that is in doubt */
    struct lw_lead *lead; /* optional: the real state to follow; see follow.h */
} lw_task;

/* A node of the tree as it is explored. A fork is made before its other side is known to be
 * feasible, so some sides turn out to be no part of the distillate. */
typedef struct lw_twig {
    lw_node node;
    enum {
        LW_TWIG_KEPT,
        LW_TWIG_INFEASIBLE,
        LW_TWIG_EXCLUDED, /* by a precondition, for `reason` */
    } fate;
    lw_assumption reason;
    bool side;
    bool has_inherited_parent;
} lw_twig;

/* What a task found, in its own terms and numbering. */
typedef struct lw_outcome {
    lw_terms *terms;
    lw_arena arena;
    lw_bytes trace; /* the twigs' traces, one after another; they hold only their sizes */
    LW_VECTOR(lw_twig) twigs;
    LW_VECTOR(lw_location) instructions;
    LW_VECTOR(lw_access) accesses;
    LW_VECTOR(lw_precondition) preconditions;
    LW_VECTOR(lw_alias) aliases;
    LW_VECTOR(const char *) gaps;
    LW_VECTOR(lw_repeat) repeats;

    uint64_t paths, work;
    bool is_open_ended; /* a path has met a loop or a recursion that no number ends */
    lw_route rest;
    lw_end stop; /* why no more should be explored, or LW_END_RETURN */
    lw_setback setback;
    size_t contradiction; /* 1 + the first assumption that cannot hold, or 0 */
} lw_outcome;

/* What all the tasks of an exploration share. */
typedef struct lw_campaign {
    lw_library library;
    const lw_explore_options *options;
    double deadline;
    lw_map peeled;   /* by the start of a loop: the trips to unroll before it is summarised */
    lw_map given_up; /* by the same: the reason never to summarise it */
    /* By loop, on the paths of states: the work of trying to summarise it. */
    lw_map work_spent;
    atomic_bool cancelled;
} lw_campaign;

/* `campaign` is zeroed, and does not move. */
void lw_campaign_open(lw_campaign *campaign, lw_program *program,
                      const lw_explore_options *options);
void lw_campaign_close(lw_campaign *campaign);

/* Why the whole exploration has to stop now, or LW_END_RETURN. */
lw_end lw_campaign_stop(const lw_campaign *campaign);

/* For the solver, at one branch. */
lw_ration lw_campaign_ration(const lw_campaign *campaign, bool is_hurried, bool is_open_ended);

/* Notes a setback for the next start. False if the loop was given up already. No task may be
 * running. */
bool lw_campaign_demote(lw_campaign *campaign, lw_setback setback);

lw_outcome *lw_task_run(lw_campaign *campaign, const lw_task *task);
void lw_outcome_free(lw_outcome *outcome);
void lw_route_free(lw_route *route);

#endif
