/* Functions get into the log when they are first needed there, and their sites with them. */
#ifndef LINEWISE_RUNTIME_WATCH_SITES_H
#define LINEWISE_RUNTIME_WATCH_SITES_H

#include "abi.h"

static inline const lw_watch_function *lw_function_of(const lw_watch_site *site)
{
    return (const lw_watch_function *)((const char *)site - site->place);
}

static inline lw_watch_state *lw_state_of(const lw_watch_function *function)
{
    return (lw_watch_state *)((uintptr_t)function + (uint64_t)function->state);
}

enum {
    LW_SITE_BITS = 26,
    LW_NO_ROOM = 1 /* a function's id, if the log has none for it */
};

uint32_t lw_log_function(const lw_watch_function *function);

static inline uint32_t lw_function_id(const lw_watch_function *function)
{
    uint32_t id = __atomic_load_n(&lw_state_of(function)->id, __ATOMIC_RELAXED);
    return __builtin_expect(id != 0, 1) ? id : lw_log_function(function);
}

static inline uint32_t lw_site_id_in(uint32_t function, const lw_watch_site *site)
{
    return function <= LW_NO_ROOM ? 0 : function + site->place / LW_SITE_ID_UNIT;
}

/* It has LW_SITE_BITS, and is 0 if the site is not in the log. */
static inline uint32_t lw_watch_site_id(const lw_watch_site *site)
{
    return lw_site_id_in(lw_function_id(lw_function_of(site)), site);
}

/* The same, but it does not put the site there. */
static inline uint32_t lw_known_site_id(const lw_watch_site *site)
{
    const lw_watch_state *state = lw_state_of(lw_function_of(site));
    return lw_site_id_in(__atomic_load_n(&state->id, __ATOMIC_RELAXED), site);
}

#endif
