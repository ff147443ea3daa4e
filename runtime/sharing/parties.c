/* Which record in the log a use is charged to. */
#include "uses.h"

#include "watch/objects.h"
#include "watch/records.h"

#include <string.h>

enum {
    COLD_LINES_APART = 2048, /* records, before such lines start to share them */
    GLOBALS_BITS = 20,       /* where objects are not known, they share by the megabyte */
};

static uint32_t cold_records;

static lw_log_party *find(uint64_t key, const lw_user *user, uint32_t thread, lw_log_object object,
                          uint32_t *made)
{
    lw_log_party initial = {user->address, .object = object, .site = user->site, .thread = thread,
                            .writes = user->writes};
    key =
        lw_mix_key(lw_mix_key(lw_mix_key(key, user->site), object.site), 2 * thread + user->writes);
    lw_log_party *party = lw_record_for(key, LW_LOG_SHARING_PARTY, &initial, sizeof initial, made);
    if (party && (party->address ^ user->address) < LW_LINE_SIZE)
        __atomic_fetch_or(&party->bytes, user->bytes, __ATOMIC_RELAXED);
    return party;
}

lw_log_party *lw_party_of_line(const lw_user *user, uint32_t thread)
{
    uint32_t made = 0;
    if (!lw_process->watches_sharing)
        return NULL;
    return find(lw_mix_key(1, user->address / LW_LINE_SIZE), user, thread,
                lw_object_at(user->address), &made);
}

lw_log_party *lw_party_of_object(const lw_user *user, uint32_t thread)
{
    if (!lw_process->watches_sharing)
        return NULL;
    lw_log_object object = lw_object_at(user->address);
    uint64_t key = user->address / LW_LINE_SIZE;
    if (__atomic_load_n(&cold_records, __ATOMIC_RELAXED) >= COLD_LINES_APART)
        key = object.size ? 0 : ~(user->address >> GLOBALS_BITS);
    return find(lw_mix_key(1, key), user, thread, object, &cold_records);
}

void lw_charge_party(lw_log_party *party, lw_clash clash, uint64_t pairs, uint64_t accesses)
{
    if (party) {
        __atomic_fetch_add(&party->clashes[clash], pairs, __ATOMIC_RELAXED);
        __atomic_fetch_add(&party->accesses, accesses, __ATOMIC_RELAXED);
    }
}

void lw_parties_after_fork(void)
{
    for (lw_log_party *party = NULL; (party = lw_log_next(party, LW_LOG_SHARING_PARTY));) {
        party->accesses = 0;
        memset(party->clashes, 0, sizeof party->clashes);
    }
}
