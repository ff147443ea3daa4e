/* The distillate's events drive the run: each instruction there is one native step, whose accesses
 * the events after it must match. So a run is never longer than its path. */
#include "verify/replay.h"

#include "support/hash.h"
#include "verify/cpu.h"
#include "verify/dump.h"
#include "verify/workers.h"

#include <errno.h>
#include <inttypes.h>

enum {
    STEPS_BETWEEN_REPORTS = 1 << 20
};

typedef struct run {
    lw_replayer *replayer;
    lw_scene *scene;
    const lw_distillate *distillate;
    lw_native_step step; /* the latest */
    size_t matched;      /* of its accesses */
    uint64_t accesses;
    lw_difference difference; /* its `step` and `instruction` are kept up to date */
} run;

#define SAY(text, ...) snprintf(text, sizeof(text), __VA_ARGS__)

typedef char description[sizeof((lw_difference *)0)->actual];

static void describe_access(description *text, const lw_native_access *access)
{
    static const char *const kinds[] = {"read", "write", "read-modify-write", "prefetch"};
    SAY(*text, "a %s of %" PRIu32 " byte%s at 0x%" PRIx64, kinds[access->kind], access->size,
        access->size == 1 ? "" : "s", access->address);
}

static void describe_instruction(description *text, const lw_instruction *instruction)
{
    SAY(*text, "the instruction at %.64s+0x%" PRIx64, instruction->function, instruction->offset);
}

static const lw_global *global_at_rip(const run *run, lw_location *location)
{
    lw_program *program = run->scene->space.program;
    bool located = lw_space_locate(&run->scene->space, lw_cpu.rip, location);
    return located ? program->methods->global_at(program, *location) : NULL;
}

static void describe_destination(description *text, const run *run)
{
    lw_program *program = run->scene->space.program;
    lw_location location;
    const lw_global *global = global_at_rip(run, &location);
    if (global && global->kind == LW_GLOBAL_CODE) {
        lw_instruction instruction = program->methods->describe(program, location);
        describe_instruction(text, &instruction);
    } else if (global) {
        SAY(*text, "a jump to %.64s", global->name);
    } else {
        SAY(*text, "a jump to 0x%" PRIx64, lw_cpu.rip);
    }
}

/* How the run ends, in the words that `show` has for the end of a path. */
static const char *end_of(lw_step_outcome outcome)
{
    static const char *const ends[] = {
        [LW_OUTCOME_RETURN] = "return", [LW_OUTCOME_TRAP] = "trap",  [LW_OUTCOME_FAULT] = "fault",
        [LW_OUTCOME_ASTRAY] = "astray", [LW_OUTCOME_ONWARD] = "cut", [LW_OUTCOME_OBSTACLE] = "cut",
        [LW_OUTCOME_EXIT] = "exit",
    };
    return ends[outcome];
}

/* Says what the native run does next as the `actual` of a difference, and returns false. */
static bool differ(run *run)
{
    description *actual = &run->difference.actual;
    if (run->matched < run->step.accesses.count)
        describe_access(actual, &run->step.accesses.items[run->matched]);
    else if (run->step.outcome == LW_OUTCOME_ONWARD || run->step.outcome == LW_OUTCOME_ASTRAY)
        describe_destination(actual, run);
    else
        SAY(*actual, "a %s", end_of(run->step.outcome));
    return false;
}

static void step(run *run)
{
    lw_stepper_step(&run->replayer->stepper, &run->step);
    run->matched = 0;
    if (run->replayer->dump && run->step.outcome != LW_OUTCOME_OBSTACLE)
        lw_dump_step(run->replayer->dump, &run->step, run->difference.step);
    if (++run->difference.step % STEPS_BETWEEN_REPORTS == 0)
        lw_worker_progress();
}

static bool expect_instruction(run *run, const lw_instruction *instruction)
{
    if (run->matched < run->step.accesses.count || run->step.outcome != LW_OUTCOME_ONWARD ||
        lw_cpu.rip != lw_scene_address(run->scene, instruction->location)) {
        describe_instruction(&run->difference.expected, instruction);
        return differ(run);
    }
    step(run);
    run->difference.instruction = instruction;
    if (run->step.size == instruction->size)
        return true;
    SAY(run->difference.expected, "an instruction of %" PRIu32 " bytes", instruction->size);
    SAY(run->difference.actual, "one of %u", run->step.size);
    return false;
}

static bool expect_access(run *run, lw_event event)
{
    const lw_access *access = &run->distillate->accesses.items[event.index];
    const lw_native_access expected = {access->kind, access->size,
                                       lw_playback_address(&run->replayer->playback, event)};
    const lw_native_access *actual = &run->step.accesses.items[run->matched];
    if (run->matched < run->step.accesses.count && actual->address == expected.address &&
        actual->size == expected.size && actual->kind == expected.kind) {
        run->matched++;
        run->accesses++;
        return true;
    }
    run->difference.access = access;
    run->difference.offset = event.offset;
    describe_access(&run->difference.expected, &expected);
    return differ(run);
}

static bool expect_condition(run *run, lw_term *condition, bool holds, const char *role)
{
    if (lw_playback_value(&run->replayer->playback, condition) == holds)
        return true;
    run->difference.condition = condition;
    run->difference.holds = holds;
    SAY(run->difference.expected, "a witness that meets the %s", role);
    SAY(run->difference.actual, "one that does not");
    return false;
}

/* Does natively what the guide says of a call that has just been made. */
static bool expect_stub(run *run, const lw_precondition *stub)
{
    lw_step_outcome outcome = run->step.outcome;
    if (run->matched < run->step.accesses.count ||
        (outcome != LW_OUTCOME_ONWARD && outcome != LW_OUTCOME_ASTRAY) ||
        lw_cpu.rip != lw_scene_value(run->scene, stub->call.callee)) {
        SAY(run->difference.expected, "a call to a stub");
        return differ(run);
    }
    if (stub->reason == LW_ASSUME_NO_RETURN) {
        run->step.outcome = LW_OUTCOME_EXIT;
        return true;
    }
    for (unsigned i = 0; i < LW_RESULT_WORDS && stub->call.results[i]; i++)
        lw_cpu_set_result(i, lw_scene_value(run->scene, stub->call.results[i]));
    run->step.outcome = lw_stepper_return(&run->replayer->stepper);
    return true;
}

static bool expect_precondition(run *run, const lw_precondition *precondition)
{
    return lw_is_stub(precondition->reason)
               ? expect_stub(run, precondition)
               : expect_condition(run, precondition->condition, true, "precondition");
}

/* The trips have been run, so a wrong number of them is the bound's fault. */
static bool expect_bound(run *run, const lw_repeat *repeat)
{
    if (!repeat->bound)
        return true;
    lw_playback *playback = &run->replayer->playback;
    uint64_t trips = lw_playback_value(playback, repeat->counter);
    uint64_t bound = lw_playback_value(playback, repeat->bound);
    bool is_exhausted = lw_playback_value(playback, repeat->exhausted);
    if (is_exhausted ? trips == bound : trips < bound)
        return true;
    run->difference.term = repeat->bound;
    SAY(run->difference.expected, "a trip count %s %" PRIu64, is_exhausted ? "of" : "below", bound);
    SAY(run->difference.actual, "one of %" PRIu64, trips);
    return false;
}

static bool expect_event(run *run, lw_event event)
{
    const lw_distillate *distillate = run->distillate;
    switch (event.kind) {
    case LW_EVENT_INSTRUCTION:
        return expect_instruction(run, &distillate->instructions.items[event.index]);
    case LW_EVENT_ACCESS:
        return expect_access(run, event);
    case LW_EVENT_ASSUME:
        return expect_precondition(run, &distillate->preconditions.items[event.index]);
    case LW_EVENT_REPEAT:
        return expect_bound(run, &distillate->repeats.items[event.index]);
    default:
        return true;
    }
}

static bool ends_as(const run *run, const lw_node *leaf)
{
    switch (run->step.outcome) {
    case LW_OUTCOME_RETURN:
        return leaf->end == LW_END_RETURN;
    case LW_OUTCOME_TRAP:
        return leaf->end == LW_END_TRAP;
    case LW_OUTCOME_EXIT:
        return leaf->end == LW_END_EXIT;
    case LW_OUTCOME_FAULT:
    case LW_OUTCOME_ASTRAY:
        return leaf->end == LW_END_FAULT;
    default:
        return false;
    }
}

static bool expect_end(run *run, const lw_node *leaf)
{
    static const char *const ends[] = {"a return", "a trap", "a fault", "an exit"};
    if (!lw_end_is_complete(leaf->end) || /* a sample is compared as far as its path goes */
        (run->matched == run->step.accesses.count && ends_as(run, leaf)))
        return true;
    SAY(run->difference.expected, "%s", ends[leaf->end]);
    return differ(run);
}

static bool follow(run *run, const lw_node_list *route)
{
    for (size_t i = 0;; i++) {
        const lw_node *node = &run->distillate->nodes.items[route->items[i]];
        lw_playback_enter(&run->replayer->playback, route->items[i]);
        for (lw_event event; lw_playback_next_in_node(&run->replayer->playback, &event);)
            if (run->scene->space.obstacle || !expect_event(run, event))
                return false;
        if (i + 1 == route->count)
            return expect_end(run, node);
        if (!expect_condition(run, node->condition, route->items[i + 1] == node->children[1],
                              "branch condition"))
            return false;
    }
}

bool lw_replayer_open(lw_replayer *replayer, const lw_distillate *distillate, lw_program *program,
                      FILE *dump)
{
    *replayer = (lw_replayer){.dump = dump};
    lw_scene_open(&replayer->scene, distillate, program);
    const lw_evaluator *state = &replayer->scene.evaluator;
    replayer->playback = (lw_playback){
        .distillate = distillate, .unknown = state->unknown, .context = state->context};
    return lw_stepper_open(&replayer->stepper, &replayer->scene.space);
}

void lw_replayer_set(lw_replayer *replayer, const lw_witness *witness, const lw_check *check)
{
    uint64_t seed = lw_hash_mix(lw_hash_mix(check->path, check->sample), witness->placement);
    lw_scene_set(&replayer->scene, witness, seed);
    lw_playback_restart(&replayer->playback);
}

static run start(lw_replayer *replayer, const lw_witness *witness, const lw_check *check)
{
    lw_scene *scene = &replayer->scene;
    lw_distillate_route(scene->distillate, check->leaf, &replayer->route);
    lw_replayer_set(replayer, witness, check);
    scene->space.may_fault = scene->distillate->nodes.items[check->leaf].end == LW_END_FAULT;
    lw_cpu_load(scene->slots);
    lw_cpu.rip = scene->entry;
    return (run){
        .replayer = replayer,
        .scene = scene,
        .distillate = scene->distillate,
        .step = {.outcome = lw_stepper_start(&replayer->stepper, scene->return_address)},
        .difference = {.witness = witness->placement + 1},
    };
}

lw_check_verdict lw_replay(lw_replayer *replayer, const lw_witness *witness, lw_check *check)
{
    run run = start(replayer, witness, check);
    if (replayer->dump)
        lw_dump_begin(replayer->dump, check, run.difference.witness);
    bool same = follow(&run, &replayer->route);
    const lw_native_space *space = &run.scene->space;
    check->reason = space->obstacle || same ? space->obstacle : space->excuse;
    if (replayer->dump && !lw_dump_end(replayer->dump, run.scene, end_of(run.step.outcome)))
        check->dump_error = errno;

    if (check->reason)
        return LW_VERDICT_NOT_VERIFIABLE;
    check->instructions += run.difference.step;
    check->accesses += run.accesses;
    if (same)
        return LW_VERDICT_VERIFIED;
    check->difference = run.difference;
    return LW_VERDICT_DIFFERENT;
}
