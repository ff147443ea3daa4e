/* Starts --mode=cache, and gives each thread its core. */
#include "core.h"

#include "sharing/lines.h"
#include "support/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

lw_cache_view lw_idle_view;
LW_EXPORT _Thread_local lw_cache_view *lw_cache_self = &lw_idle_view;

static lw_cache_geometry geometry;

static void choose_geometry(void)
{
    geometry = lw_cache_host_geometry();
    lw_cache_geometry wanted = geometry;
    const char *list = secure_getenv(LW_CACHE_VARIABLE);
    lw_cache_text text;
    if (list && !lw_cache_geometry_parse(list, &wanted, &text))
        dprintf(STDERR_FILENO, "linewise: " LW_CACHE_VARIABLE ": %s; using the host's caches\n",
                text.text);
    else
        geometry = wanted;
    text = lw_cache_geometry_text(&geometry);
    char *record = lw_log_reserve(sizeof text);
    if (record) {
        memcpy(record, text.text, strlen(text.text));
        lw_log_finish(record, LW_LOG_CACHE_GEOMETRY);
    }
}

/* Cores update the last level without a lock. Two that meet in one set at one moment may leave its
 * order a little wrong, which is less than a lock would cost. */
static lw_core *make_core(const lw_core *first)
{
    lw_core *core = lw_reserve_pages(sizeof *core);
    lw_cache_geometry rest = geometry;
    if (core && lw_start_front(&core->view, &geometry))
        rest.levels[LW_CACHE_L1D].size = 0;
    if (!core || !(core->cache = lw_cache_new(&rest)))
        return NULL;
    lw_cache_level *last = &core->cache->levels[LW_CACHE_LL];
    if (first)
        *last = first->cache->levels[LW_CACHE_LL];
    else if (!(last->tags = lw_reserve_huge_pages(sizeof *last->tags * last->sets * last->ways)))
        return NULL;
    core->view.granted = first ? 0 : LW_REQUEST_WRITES;
    return core;
}

static bool begin(lw_thread *thread)
{
    if (thread->seat == 0 && !thread->view) {
        choose_geometry();
        lw_start_slices();
    }
    if (!thread->view) {
        thread->view = make_core(thread->seat ? lw_thread_in(0)->view : NULL);
        if (thread->seat == 1)
            lw_start_coherence(lw_thread_in(0)->view);
    }
    if (thread->view)
        lw_cache_self = &((lw_core *)thread->view)->view;
    return thread->view;
}

static void end(lw_thread *thread)
{
    lw_log_slice(thread);
    lw_cache_self = &lw_idle_view;
}

static void after_fork(void)
{
    lw_lines_after_fork();
    lw_counters_of_cache_after_fork();
}

static const lw_watch_mode mode = {false, begin, end, lw_drain_queue, lw_forget_lines, after_fork};

LW_EXPORT void lw_cache_start(const void *module)
{
    lw_watch_start(&mode, module);
}

lw_thread *lw_enter_core(void)
{
    return lw_watch_mode_in_use() == &mode ? lw_enter_runtime() : NULL;
}
