/* Decides which paths can be replayed, and has the workers replay each from its witnesses. */
#include "verify/verify.h"

#include "explore/explore.h"
#include "verify/sample.h"
#include "verify/workers.h"

enum {
    PATIENCE = 120 * 1000 /* milliseconds; finding a witness can take several solver budgets */
};

typedef struct verifier {
    lw_distillate *distillate;
    lw_program *program;
    const lw_verify_options *options;
    bool is_open; /* only ever in a worker */
    lw_replayer replayer;
} verifier;

/* Why a complete path cannot be replayed, as far as the distillate tells; or NULL. */
static const char *obstacle_of(const lw_distillate *distillate, const lw_node *leaf)
{
    if (distillate->level == LW_LEVEL_IR)
        return "it is at the IR level";
    if (leaf->effects & LW_EFFECT_SYSTEM_CALL)
        return "it makes a system call";
    if (leaf->effects & LW_EFFECT_PRIVILEGED)
        return "it is privileged";
    return leaf->has_witness ? NULL : "it has no witness";
}

static lw_verdict give_up(lw_check *check, const char *reason)
{
    check->reason = reason;
    return LW_VERDICT_NOT_VERIFIABLE;
}

static lw_verdict replay_moved(verifier *verifier, lw_check *check, unsigned placement)
{
    lw_arena arena = {0};
    lw_witness moved;
    lw_verdict verdict = lw_witness_move(verifier->distillate, verifier->program, check->leaf,
                                         placement, &arena, &moved)
                             ? lw_replay(&verifier->replayer, &moved, check)
                             : give_up(check, "no witness at other addresses was found");
    lw_arena_free(&arena);
    return verdict;
}

static lw_verdict replay_all(verifier *verifier, lw_check *check, const lw_witness *stored)
{
    unsigned passed = 0;
    for (unsigned i = 0; LW_PLACEMENTS - i + passed >= LW_WITNESSES; i++) {
        lw_verdict verdict =
            i ? replay_moved(verifier, check, i) : lw_replay(&verifier->replayer, stored, check);
        if (verdict == LW_VERDICT_DIFFERENT ||
            (verdict == LW_VERDICT_VERIFIED && ++passed == LW_WITNESSES)) {
            check->reason = NULL;
            return verdict;
        }
    }
    return LW_VERDICT_NOT_VERIFIABLE;
}

static lw_verdict judge(verifier *verifier, lw_check *check)
{
    const lw_node *leaf = &verifier->distillate->nodes.items[check->leaf];
    if (!lw_end_is_complete(leaf->end))
        return LW_VERDICT_INCOMPLETE;
    const char *obstacle = obstacle_of(verifier->distillate, leaf);
    if (obstacle)
        return give_up(check, obstacle);
    if (!verifier->is_open && !lw_replayer_open(&verifier->replayer, verifier->distillate,
                                                verifier->program, verifier->options->dump))
        return give_up(check, "this system does not let a process make code");
    verifier->is_open = true;

    return replay_all(verifier, check, &leaf->witness);
}

static void run_task(void *context, void *result)
{
    verifier *verifier = context;
    lw_check *check = result;
    check->verdict = judge(verifier, check);
    if (check->verdict == LW_VERDICT_VERIFIED)
        check->verdict = lw_replay_samples(&verifier->replayer, check, verifier->options->samples);
}

static void lose_task(void *context, void *result, bool hung)
{
    (void)context;
    lw_check *check = result;
    check->verdict = give_up(check, hung ? "its child process hung" : "its child process crashed");
}

/* Whether the distillate's locations mean something in the program. */
static bool belongs_to(const lw_distillate *distillate, const lw_program *program)
{
    LW_EACH (instruction, distillate->instructions)
        if (lw_location_region(instruction->location) >= program->regions.count)
            return false;
    return distillate->regions.count == program->regions.count && distillate->stack_pointer;
}

bool lw_verify(lw_distillate *distillate, lw_program *program, const lw_verify_options *options,
               lw_checks *checks, lw_error *error)
{
    if (program && !belongs_to(distillate, program))
        return LW_FAIL(error, "the distillate does not fit its inputs; distil %s again",
                       distillate->function);
    verifier verifier = {.distillate = distillate, .program = program, .options = options};
    const lw_tasks tasks = {
        .count = checks->count,
        .results = checks->items,
        .result_size = sizeof *checks->items,
        .patience = PATIENCE,
        .run = run_task,
        .lose = lose_task,
        .context = &verifier,
    };
    /* Several workers would mix their lines. */
    if (!lw_workers_run(&tasks, options->dump ? 1 : options->jobs, error))
        return false;
    LW_EACH (check, *checks)
        if (check->dump_error)
            return LW_FAIL(error, "cannot write the dump: %s", strerror(check->dump_error));
    return true;
}
