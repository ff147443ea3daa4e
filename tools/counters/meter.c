/* A thread that reads the counters at the end of each slice of time. */
#include "counters/meter.h"

#include "classify/verdict.h"
#include "counters/counters.h"
#include "counters/sampler.h"
#include "host/host.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    SLICE_MILLISECONDS = 100
};

struct lw_run_meter {
    lw_decision_tree tree;
    lw_profile profile;
    lw_counters counters;
    lw_sampler *sampler;
    pthread_t thread;
    int stop; /* an eventfd */
};

static void *watch(void *context)
{
    lw_run_meter *meter = context;
    double origin = lw_now(), start = 0;
    for (bool is_last = false; !is_last;) {
        is_last = poll(&(struct pollfd){meter->stop, POLLIN, 0}, 1, SLICE_MILLISECONDS) > 0;
        lw_counted_span slice = lw_counters_read(&meter->counters);
        slice.start = start;
        slice.end = start = lw_now() - origin;
        LW_PUSH(meter->profile.slices, slice);
        lw_sampler_collect(meter->sampler);
    }
    return NULL;
}

static bool start_thread(lw_run_meter *meter, lw_error *error)
{
    if ((meter->stop = eventfd(0, EFD_CLOEXEC)) < 0)
        return LW_FAIL(error, "cannot make an eventfd: %m");
    return lw_start_thread(&meter->thread, watch, meter, error);
}

static bool open_counters(lw_run_meter *meter, lw_error *error)
{
    const lw_decision_tree *tree = &meter->tree;
    meter->counters.profile = &meter->profile;
    if (!lw_tree_suits(tree, lw_host_processor(&meter->profile.arena), "this machine", error) ||
        !lw_counters_add(&meter->counters, tree->unit, error))
        return false;
    LW_EACH (event, tree->events)
        if (!lw_counters_add(&meter->counters, *event, error))
            return false;
    return (meter->sampler = lw_sampler_new(&meter->profile, error));
}

static void free_meter(lw_run_meter *meter)
{
    if (meter->stop >= 0)
        close(meter->stop);
    lw_sampler_free(meter->sampler);
    lw_counters_close(&meter->counters);
    lw_profile_free(&meter->profile);
    lw_tree_free(&meter->tree);
    free(meter);
}

lw_run_meter *lw_meter_start(const char *tree_path, lw_error *error)
{
    lw_run_meter *meter = LW_NEW(lw_run_meter, 1);
    meter->stop = -1;
    if (lw_tree_load(&meter->tree, tree_path, error) && open_counters(meter, error) &&
        start_thread(meter, error))
        return meter;
    free_meter(meter);
    return NULL;
}

bool lw_meter_stop(lw_run_meter *meter, const char *path, lw_error *error)
{
    eventfd_write(meter->stop, 1);
    pthread_join(meter->thread, NULL);
    lw_profile_sum_slices(&meter->profile);
    lw_sampler_finish(meter->sampler);
    bool is_saved = !path || lw_counter_log_save(path, &meter->tree, &meter->profile, error);
    free_meter(meter);
    return is_saved;
}
