/* Decides which paths can be replayed, and has the workers replay each from its witnesses. */
#include "verify/verify.h"

#include "distillate/passage.h"
#include "explore/explore.h"
#include "explore/loops/instance.h"
#include "verify/sample.h"
#include "verify/workers.h"

enum {
    MOST_TRIPS = 1 << 16,  /* as many as a length of 16 bits asks for */
    SAMPLED_INSTANCE = 4,  /* the last of the short ones, from 1 */
    PATIENCE = 120 * 1000, /* milliseconds; finding a witness can take several solver budgets */
};

#define EFFORT 0.2 /* seconds of work, after which a path is tried at no further trip count */

static const char no_instance[] = "no input was found that takes it at a given trip count";
static const char too_long[] = "a loop on it makes too many trips to replay";

typedef struct verifier {
    lw_distillate *distillate;
    lw_program *program;
    const lw_verify_options *options;
    bool is_open; /* only ever in a worker */
    lw_replayer replayer;

    /* Of the path at hand. */
    lw_arena arena;
    lw_binding_list room;
    lw_witness stored;
    lw_witness origin; /* that samples are near */
    bool has_passed;   /* at some trip count */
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
    return leaf->witness ? NULL : "it has no witness";
}

static lw_check_verdict give_up(lw_check *check, const char *reason)
{
    check->reason = reason;
    return LW_VERDICT_NOT_VERIFIABLE;
}

/* Once a path is verified at one trip count, the others are not worth a long wait. */
static lw_ration ration_for(const verifier *verifier)
{
    return (lw_ration){.seconds = verifier->has_passed ? 2 * EFFORT : LW_INSTANCE_SECONDS};
}

/* `trips` has a count for each repeat on the path, and is NULL if there is none. */
static lw_check_verdict replay_placed(verifier *verifier, lw_check *check, const uint64_t *trips,
                                      unsigned placement)
{
    lw_distillate *distillate = verifier->distillate;
    lw_arena *arena = &verifier->arena;
    lw_witness witness = verifier->stored;
    lw_instance_request request = {check->leaf, trips, placement, ration_for(verifier)};
    bool found = trips ? lw_instantiate(distillate, verifier->program, &request, arena, &witness)
                       : !placement || lw_witness_move(distillate, verifier->program, check->leaf,
                                                       placement, arena, &witness);
    lw_worker_progress();
    if (found && !placement && check->trip_count < SAMPLED_INSTANCE)
        verifier->origin = witness;
    return found ? lw_replay(&verifier->replayer, &witness, check)
                 : give_up(check, trips ? no_instance : "no witness at other addresses was found");
}

static lw_check_verdict replay_all(verifier *verifier, lw_check *check, const uint64_t *trips)
{
    unsigned passed = 0;
    for (unsigned i = 0; LW_PLACEMENTS - i + passed >= LW_WITNESSES; i++) {
        lw_check_verdict verdict = replay_placed(verifier, check, trips, i);
        if (verdict == LW_VERDICT_DIFFERENT ||
            (verdict == LW_VERDICT_VERIFIED && ++passed == LW_WITNESSES)) {
            check->reason = NULL;
            return verdict;
        }
    }
    return LW_VERDICT_NOT_VERIFIABLE;
}

/* Moves each count on by `step`, as far as the path allows. False if none moves. */
static bool plan_more(const verifier *verifier, lw_check *check, uint64_t *trips, size_t count,
                      uint64_t step)
{
    uint64_t *before = trips + count;
    for (size_t i = 0; i < count; i++) {
        before[i] = trips[i];
        trips[i] += step;
    }
    lw_prospect prospect = lw_plan_trips_within(verifier->distillate, check->leaf, trips,
                                                LW_MOST_INSTANCE_TRIPS, ration_for(verifier));
    if (prospect == LW_PROSPECT_LONGER)
        check->reason = too_long;
    return prospect == LW_PROSPECT_PLANNED &&
           (!step || memcmp(before, trips, count * sizeof *trips) != 0);
}

static void note_trips(lw_check *check, const uint64_t *trips, size_t repeats)
{
    uint64_t total = 0;
    for (size_t i = 0; i < repeats; i++)
        total += trips[i];
    if (!check->trip_count || check->trips[check->trip_count - 1] != total)
        check->trips[check->trip_count++] = total;
}

/* Whether each repeat that makes many trips has one lap and no variables. The others give the
 * solver a question on every trip. */
static bool are_plain(const verifier *verifier, const lw_check *check, const uint64_t *trips)
{
    lw_passage_list passages = {0};
    lw_distillate_passages(verifier->distillate, check->leaf, &passages);
    bool plain = true;
    for (size_t i = 0; i < passages.count; i++) {
        const lw_repeat *repeat = passages.items[i].repeat;
        plain &= trips[i] <= LW_MOST_INSTANCE_TRIPS ||
                 (repeat->lap_count == 1 && !repeat->variable_count);
    }
    free(passages.items);
    return plain;
}

/* A path that only a long run takes is replayed at its least trip counts alone. */
static lw_check_verdict replay_long(verifier *verifier, lw_check *check, uint64_t *trips,
                                    size_t repeats)
{
    if (lw_plan_trips_within(verifier->distillate, check->leaf, trips, MOST_TRIPS,
                             ration_for(verifier)) != LW_PROSPECT_PLANNED ||
        !are_plain(verifier, check, trips))
        return LW_VERDICT_NOT_VERIFIABLE;
    lw_check_verdict verdict = replay_all(verifier, check, trips);
    if (verdict != LW_VERDICT_NOT_VERIFIABLE)
        note_trips(check, trips, repeats);
    else if (check->reason == no_instance)
        check->reason = too_long;
    return verdict;
}

/* At the least trip counts, the next few, and larger ones. */
static lw_check_verdict replay_instances(verifier *verifier, lw_check *check, size_t repeats)
{
    uint64_t *trips = LW_NEW(uint64_t, 2 * repeats);
    lw_check_verdict verdict = give_up(check, no_instance);
    int64_t start = lw_work;
    for (size_t i = 0; i < (check->trip_count ? LW_TRIP_COUNTS : LW_COUNT(lw_trip_steps)) &&
                       verdict != LW_VERDICT_DIFFERENT &&
                       plan_more(verifier, check, trips, repeats, lw_trip_steps[i]);
         i++) {
        lw_check_verdict latest = replay_all(verifier, check, trips);
        if (latest == LW_VERDICT_NOT_VERIFIABLE && i == 0 &&
            !verifier->has_passed && /* as the explorer confirmed it */
            lw_plan_any_trips(verifier->distillate, check->leaf, trips, ration_for(verifier)) ==
                LW_PROSPECT_PLANNED)
            latest = replay_all(verifier, check, trips);
        if (latest != LW_VERDICT_NOT_VERIFIABLE) {
            verdict = latest;
            note_trips(check, trips, repeats);
            verifier->has_passed = true;
        }
        if (verifier->has_passed && lw_work - start > lw_work_in(EFFORT))
            break;
    }
    if (!verifier->has_passed && check->reason == too_long)
        verdict = replay_long(verifier, check, trips, repeats);
    free(trips);
    if (verdict != LW_VERDICT_NOT_VERIFIABLE)
        check->reason = NULL;
    return verdict;
}

/* A search may never come upon a state like a real one, such as a name with the right hash. */
static lw_check_verdict replay_repeats(verifier *verifier, lw_check *check, size_t repeats)
{
    uint64_t trips;
    bool is_real = verifier->distillate->coverage != LW_COVERAGE_EXHAUSTIVE &&
                   lw_witness_is_whole(verifier->distillate, check->leaf, &trips);
    lw_check_verdict real = is_real ? replay_all(verifier, check, NULL) : LW_VERDICT_NOT_VERIFIABLE;
    verifier->has_passed = real == LW_VERDICT_VERIFIED;
    lw_check_verdict made_up = real == LW_VERDICT_DIFFERENT
                                   ? LW_VERDICT_NOT_VERIFIABLE
                                   : replay_instances(verifier, check, repeats);
    if (made_up != LW_VERDICT_NOT_VERIFIABLE || real == LW_VERDICT_NOT_VERIFIABLE)
        return made_up;
    note_trips(check, &trips, 1);
    check->reason = NULL;
    return real;
}

static lw_check_verdict judge(verifier *verifier, lw_check *check)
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

    lw_passage_list passages = {0};
    lw_distillate_passages(verifier->distillate, check->leaf, &passages);
    free(passages.items);
    return passages.count ? replay_repeats(verifier, check, passages.count)
                          : replay_all(verifier, check, NULL);
}

static void run_task(void *context, void *result)
{
    verifier *verifier = context;
    lw_check *check = result;
    verifier->origin = verifier->stored =
        lw_witness_expand(verifier->distillate->nodes.items[check->leaf].witness, &verifier->room);
    check->verdict = judge(verifier, check);
    if (check->verdict == LW_VERDICT_VERIFIED)
        check->verdict = lw_replay_samples(&verifier->replayer, &verifier->origin, check,
                                           verifier->options->samples);
    lw_arena_free(&verifier->arena);
    free(verifier->room.items);
    verifier->room = (lw_binding_list){0};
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
