/* The calls that the code of both modes makes. */
#include "objects.h"
#include "order.h"
#include "sites.h"

#include <string.h>

LW_EXPORT void lw_watch_notice(lw_watch_event event, uint64_t object)
{
    lw_thread *thread = lw_enter_runtime();
    if (thread) {
        lw_order_notice(thread, event, object);
        lw_leave_runtime(thread);
    }
}

LW_EXPORT uint64_t lw_watch_string_size(const char *text)
{
    return strlen(text) + 1;
}

/* An allocation that failed returns 0 or -1. */
LW_EXPORT void lw_watch_object(uint64_t address, uint64_t size, const lw_watch_site *site)
{
    lw_thread *thread = address + 1 > 1 ? lw_enter_runtime() : NULL;
    if (!thread)
        return;
    if (site->kind == LW_WATCH_HEAP) {
        lw_add_block(address, size, lw_watch_site_id(site));
    } else {
        __atomic_fetch_add(&lw_state_of(lw_function_of(site))->variables, 1, __ATOMIC_RELAXED);
        lw_add_variable(address, size, lw_watch_site_id(site));
        if (address < thread->lowest_frame && thread->lowest_frame - address < LW_DEEPEST_STACK)
            thread->lowest_frame = address;
    }
    if (!lw_is_alone())
        lw_watch_mode_in_use()->forget(thread, address, size);
    lw_leave_runtime(thread);
}
