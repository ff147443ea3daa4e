/* A set-associative table, since nothing tells us when a program is done with an object. */
#include "meeting.h"

#include "support/hash.h"
#include "support/pages.h"
#include "support/spin.h"

#include <string.h>

enum {
    SET_BITS = 9,
    WAYS = 16
};

typedef struct set {
    lw_spin lock;
    uint32_t uses;
    lw_meeting ways[WAYS];
} set;

static set sets[1 << SET_BITS];

static set *set_of(uint64_t key)
{
    return &sets[lw_bucket(key, 1 << SET_BITS)];
}

void lw_join_clocks(uint32_t *clock, const uint32_t *other)
{
    for (uint32_t seat = 0, count = lw_seat_count(); seat < count; seat++)
        clock[seat] = other[seat] > clock[seat] ? other[seat] : clock[seat];
}

void lw_clear_clock(uint32_t *clock)
{
    memset(clock, 0, lw_seat_count() * sizeof *clock);
}

static bool renew(lw_meeting *meeting, uint64_t key)
{
    if (meeting->gathered) {
        lw_clear_clock(meeting->gathered);
        lw_clear_clock(meeting->released);
    } else if ((meeting->gathered = lw_reserve_pages(sizeof(uint32_t[2][LW_SEATS])))) {
        meeting->released = meeting->gathered + LW_SEATS;
    }
    meeting->key = meeting->gathered ? key : 0;
    meeting->count = 0;
    return meeting->gathered;
}

/* Locks the set. Returns the way that has the key, or else the one to replace. */
static lw_meeting *search(uint64_t key)
{
    set *searched = set_of(key);
    lw_spin_lock(&searched->lock);
    lw_meeting *oldest = searched->ways;
    for (lw_meeting *way = searched->ways; way < searched->ways + WAYS; way++) {
        if (way->key == key)
            return way;
        oldest = way->last_use < oldest->last_use ? way : oldest;
    }
    return oldest;
}

static lw_meeting *keep_if(bool is_kept, lw_meeting *meeting, uint64_t key)
{
    if (!is_kept) {
        lw_spin_unlock(&set_of(key)->lock);
        return NULL;
    }
    meeting->last_use = ++set_of(key)->uses;
    return meeting;
}

lw_meeting *lw_open_meeting(uint64_t key)
{
    lw_meeting *meeting = search(key);
    return keep_if(meeting->key == key || renew(meeting, key), meeting, key);
}

lw_meeting *lw_reopen_meeting(uint64_t key)
{
    lw_meeting *meeting = search(key);
    return keep_if(meeting->key == key, meeting, key);
}

void lw_close_meeting(lw_meeting *meeting)
{
    lw_spin_unlock(&set_of(meeting->key)->lock);
}

void lw_forget_meetings(void)
{
    for (set *next = sets; next < sets + (1 << SET_BITS); next++) {
        if (!next->uses && !next->lock.is_held)
            continue;
        next->lock = (lw_spin){0};
        for (size_t way = 0; way < WAYS; way++)
            next->ways[way].key = 0;
    }
}
