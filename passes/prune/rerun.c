/* Calls of set-up from the summary, as when a server reloads its configuration. Each is followed
 * from what the summary has, and again whenever something that it has touched changes. */
#include "prune/job.h"

enum {
    MOST_APART = 8 /* targets of the first parameter */
};

typedef struct pr_run {
    uint64_t done;
    pr_indices touched;
} pr_run;

static bool is_stale(const pr_job *job, const pr_run *run)
{
    LW_EACH (object, run->touched)
        if (pr_object_at(job, *object)->changed > run->done)
            return true;
    return job->last_upheaval > run->done;
}

static void follow_if_stale(pr_job *job, pr_rerun wanted, const pr_value *parameters)
{
    uint64_t name = lw_hash_mix((uintptr_t)wanted.site.op, (uintptr_t)wanted.site.instance);
    name = lw_hash_mix(name, (uintptr_t)wanted.callee);
    for (uint32_t i = 0; i <= wanted.callee->parameter_count; i++)
        name = lw_hash_mix(name, lw_hash_bytes(&parameters[i], sizeof *parameters));
    pr_run *run = lw_map_get_pointer(&job->runs, name);
    if (!run)
        lw_map_put_pointer(&job->runs, name, run = LW_ARENA_NEW(&job->arena, pr_run, 1));
    if (run->done && !is_stale(job, run))
        return;
    run->done = job->now;
    job->run++;
    job->touched.count = 0;
    pr_follow(job, LW_NEW(pr_state, 1), wanted.callee, parameters, wanted.site);
    run->touched.count = job->touched.count;
    if (job->touched.count)
        run->touched.items =
            lw_arena_copy(&job->arena, job->touched.items, job->touched.count * sizeof(uint32_t));
}

/* The first parameter is likely to be the last configuration. They are best not mixed. */
void pr_rerun_setup(pr_job *job, pr_rerun wanted)
{
    pr_decode(job, wanted.callee);
    pr_value parameters[wanted.callee->parameter_count + 1];
    pr_machine machine = wanted.site.instance->machine;
    machine.op = wanted.site.op;
    pr_pass_arguments(&machine, wanted.callee, parameters);
    pr_value first = *parameters;
    bool is_divided = first.set && first.set->count <= MOST_APART;
    parameters->set = is_divided ? NULL : first.set;
    if (!is_divided || pr_has_number(first))
        follow_if_stale(job, wanted, parameters);
    PR_EACH_TARGET (target, is_divided ? first.set : NULL) {
        *parameters = (pr_value){.set = pr_set_of(&job->sets, (pr_target[]){*target}, 1)};
        follow_if_stale(job, wanted, parameters);
    }
}
