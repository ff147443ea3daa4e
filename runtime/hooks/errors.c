/* Error sources. A thread holds the errors that wrapped calls have returned to it. When a wrapped
 * call ends, those that arose during it are dropped: they were handled, but for the latest that
 * matches the call's own result, which has been passed on. A result that matches none begins here.
 */
#include "site.h"

#include <linewise/with/errors.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Thread_local lw_log_held_errors *held;
static _Thread_local unsigned long last_serial;

unsigned long lw_errors_begin(void)
{
    return last_serial;
}

/* A wide unsigned type may carry a negative code, as (size_t)-1 does. A byte of 255 is a number. */
static int64_t read_result(const lw_site *site, const void *result)
{
    uint64_t bits = 0;
    size_t size = site->result_size < sizeof bits ? site->result_size : sizeof bits;
    memcpy(&bits, result, size);
    if (site->result_class == LW_RESULT_UNSIGNED && size < sizeof(int))
        return (int64_t)bits;
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static lw_error_code sentinel(int64_t value)
{
    return (lw_error_code){value, errno, true};
}

/* What the code says went wrong: -1 with errno at ENOENT says the same as -ENOENT. */
static uint64_t cause_of(lw_error_code code)
{
    int64_t cause = code.is_sentinel ? code.number : code.value;
    return cause < 0 ? -(uint64_t)cause : (uint64_t)cause;
}

static void count_error(unsigned site, unsigned origin, lw_error_code code)
{
    lw_log_error_count **list = &lw_site_at(LW_SITE_ERRORS, site)->errors;
    lw_log_error_count *first = __atomic_load_n(list, __ATOMIC_ACQUIRE), *record = first;
    while (record && !(record->origin == origin && lw_is_same_error(record->code, code)))
        record = record->next;
    if (record) {
        __atomic_fetch_add(&record->count, 1, __ATOMIC_RELAXED);
    } else if ((record = lw_log_reserve(sizeof *record))) {
        *record = (lw_log_error_count){site, origin, code, 1, first};
        while (!__atomic_compare_exchange_n(list, &record->next, record, true, __ATOMIC_RELEASE,
                                            __ATOMIC_ACQUIRE))
            ;
        lw_log_finish(record, LW_LOG_ERROR_COUNT);
    }
}

/* How many of the held errors are from before the call. */
static unsigned count_older(unsigned long mark)
{
    unsigned count = held->count;
    while (count && held->errors[count - 1].serial > mark)
        count--;
    return count;
}

static bool start_holding(void)
{
    if (!held && (held = lw_log_reserve(sizeof *held))) {
        held->thread = (uint32_t)gettid();
        lw_log_finish(held, LW_LOG_HELD_ERRORS);
    }
    return held;
}

static void fail(unsigned site, unsigned long mark, lw_error_code code)
{
    if (!start_holding())
        return;
    unsigned older = count_older(mark), match = held->count;
    while (match > older && cause_of(held->errors[match - 1].code) != cause_of(code))
        match--;
    lw_held_error error = match > older ? held->errors[match - 1] : (lw_held_error){0};
    error.code = code;
    error.serial = ++last_serial;
    error.path[error.length < LW_ERROR_PATH_LENGTH ? error.length : LW_ERROR_PATH_LENGTH - 1] =
        site;
    error.length++;

    if (older == LW_ERRORS_HELD)
        memmove(held->errors, held->errors + 1, --older * sizeof error);
    held->errors[older] = error;
    held->count = older + 1;
    count_error(site, error.path[0], code);
}

static void end(lw_site *site, unsigned long mark, bool has_failed, lw_error_code code)
{
    unsigned id = lw_site_id(site);
    if (!id)
        return;
    __atomic_fetch_add(&lw_site_at(LW_SITE_ERRORS, id)->record->calls, 1, __ATOMIC_RELAXED);
    if (has_failed)
        fail(id, mark, code);
    else if (held)
        held->count = count_older(mark);
}

static void end_with_number(lw_site *site, unsigned long mark, int64_t value, bool has_failed)
{
    end(site, mark, has_failed, value == -1 ? sentinel(value) : (lw_error_code){.value = value});
}

static bool is_integer(const lw_site *site)
{
    return site->result_class == LW_RESULT_SIGNED || site->result_class == LW_RESULT_UNSIGNED;
}

void lw_errors_end(lw_site *site, unsigned long mark, const void *result)
{
    enum {
        MAX_ERRNO = 4095 /* as in Linux's ERR_PTR(), which takes in MAP_FAILED */
    };
    bool is_truth = site->result_class == LW_RESULT_POINTER || site->result_class == LW_RESULT_BOOL;
    int64_t value = is_truth || is_integer(site) ? read_result(site, result) : 0;
    if (is_truth && !value)
        end(site, mark, true, sentinel(0));
    else
        end_with_number(site, mark, value,
                        value < 0 &&
                            (site->result_class == LW_RESULT_SIGNED || value >= -MAX_ERRNO));
}

void lw_errors_end_nonzero(lw_site *site, unsigned long mark, const void *result)
{
    int64_t value = is_integer(site) ? read_result(site, result) : 0;
    end_with_number(site, mark, value, value != 0);
}

lw_error_origin lw_error_source(long code)
{
    for (unsigned count = held ? held->count : 0; count; count--) {
        const lw_held_error *error = &held->errors[count - 1];
        if (error->code.value != code)
            continue;
        const lw_log_site *origin = lw_site_at(LW_SITE_ERRORS, error->path[0])->record;
        lw_site_names names = lw_site_names_of(origin);
        return (lw_error_origin){names.file, names.function, names.callee, origin->line};
    }
    return (lw_error_origin){0};
}

void lw_errors_after_fork(void)
{
    for (unsigned site = 1; site <= lw_site_count(LW_SITE_ERRORS); site++)
        lw_site_at(LW_SITE_ERRORS, site)->errors = NULL;
    for (lw_log_error_count *record = NULL; (record = lw_log_next(record, LW_LOG_ERROR_COUNT));)
        record->count = 0;
    for (lw_log_held_errors *record = NULL; (record = lw_log_next(record, LW_LOG_HELD_ERRORS));)
        if (record != held)
            record->count = 0;
    if (held)
        held->thread = (uint32_t)gettid();
}
