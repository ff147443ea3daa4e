/* The mini-programs list their own runs. Each is made at two levels of optimisation, which differ
 * several times over in the instructions between two accesses. */
#include "train/plan.h"

#include "host/child.h"
#include "host/clang.h"
#include "host/host.h"
#include "support/hash.h"

#include <unistd.h>

static const char *const levels[] = {"-O0", "-O2"};

/* Real counters need longer runs: they take turns, and they count the start of the process. */
static const char *const steps[] = {
    [LW_BUILD_PLAIN] = "33554432", [LW_BUILD_SIMULATED] = "1048576"};

bool lw_run_command(const char *const *command, FILE *output, lw_error *error)
{
    int streams[] = {STDIN_FILENO, output ? fileno(output) : STDOUT_FILENO, STDERR_FILENO};
    int status, failure = lw_run_to_end(command, streams, NULL, &status);
    if (failure)
        return LW_FAIL(error, "cannot run %s: %s", command[0], strerror(failure));
    return status == 0 || LW_FAIL(error, "%s failed", command[0]);
}

static bool build(const char *executable, const char *level, lw_build_kind kind, lw_arena *arena,
                  lw_error *error)
{
    static const char *const sources[] = {"main", "sequential", "parallel", "cooperating"};
    const char *command[16] = {lw_clang()}, **next = command + 1;
    if (kind == LW_BUILD_SIMULATED) {
        command[0] = "/proc/self/exe";
        *next++ = "cc";
        *next++ = "--mode=cache";
    }
    *next++ = level;
    *next++ = "-pthread";
    *next++ = "-o";
    *next++ = executable;
    char *folder = lw_install_path("training");
    for (size_t i = 0; i < LW_COUNT(sources); i++)
        *next++ = lw_arena_format(arena, "%s/%s.c", folder, sources[i]);
    free(folder);
    return lw_run_command(command, NULL, error);
}

typedef struct {
    const char *executable, *level, *steps;
    size_t every;
    uint64_t seed;
} batch;

static void read_runs(lw_plan *plan, batch *from, FILE *file)
{
    char words[5][32];
    while (fscanf(file, "%31s %31s %31s %31s %31s", words[0], words[1], words[2], words[3],
                  words[4]) == LW_COUNT(words)) {
        if (lw_random(&from->seed) % from->every)
            continue;
        lw_planned_run run = {.label = lw_class_named(words[0]), .command = {from->executable}};
        for (size_t i = 1; i < LW_COUNT(words); i++)
            run.command[i] = lw_arena_string(&plan->arena, words[i]);
        run.command[LW_COUNT(words)] = from->steps;
        run.program = run.command[1];
        run.name = lw_arena_format(&plan->arena, "%s-%s-%s-%s%s", words[1], words[2], words[3],
                                   words[4], from->level);
        LW_PUSH(plan->runs, run);
    }
}

static bool list_runs(lw_plan *plan, batch *from, lw_error *error)
{
    FILE *list = tmpfile();
    if (!list)
        return LW_FAIL(error, "cannot make a temporary file: %m");
    bool is_listed =
        lw_run_command((const char *[]){from->executable, NULL}, list, error) &&
        (fseek(list, 0, SEEK_SET) == 0 || LW_FAIL(error, "cannot read the list of runs: %m"));
    if (is_listed)
        read_runs(plan, from, list);
    fclose(list);
    return is_listed;
}

bool lw_plan_make(lw_plan *plan, const char *folder, lw_build_kind kind, size_t every,
                  lw_error *error)
{
    batch next = {.steps = steps[kind], .every = every};
    for (size_t i = 0; i < LW_COUNT(levels); i++) {
        next.level = levels[i];
        next.executable = lw_arena_format(&plan->arena, "%s/mini%s", folder, next.level);
        if (!build(next.executable, next.level, kind, &plan->arena, error) ||
            !list_runs(plan, &next, error))
            return false;
    }
    return true;
}

void lw_plan_free(lw_plan *plan)
{
    free(plan->runs.items);
    lw_arena_free(&plan->arena);
}
