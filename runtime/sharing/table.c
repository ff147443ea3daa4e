/* A thread's table, in which the inline code gathers accesses. An entry becomes a batch when
 * another line needs its place, when its budget is spent, and when the thread's clock is about to
 * change. So a process that is killed loses no more than a budget for each line. */
#include "lines.h"

#include "support/pages.h"
#include "watch/order.h"
#include "watch/sites.h"

#include <sys/resource.h>

enum {
    FIRST_BUDGET = 128, /* more than one pass over a line takes */
    LATER_BUDGET = 1024,
    ALL_ENTRIES = 2 * LW_ENTRIES,
    DELAY = 64, /* batches whose cells are fetched together */
    ACCESSES_A_REPORT = 1 << 22,
};

/* What the inline code does not need of an entry. */
typedef struct note {
    uint32_t site : LW_SITE_BITS, sample : LW_LINE_BITS;
    uint32_t lock, began;
    uint16_t sections;
    uint16_t budget : 13, size_bits : 3; /* an element is as large as the sample */
} note;

typedef struct table {
    lw_sharing_view view;
    note notes[ALL_ENTRIES];
    uint16_t taken[ALL_ENTRIES];
    uint32_t taken_count;
    lw_batch waiting[DELAY];
    uint32_t waiting_count;
    uint64_t accesses_logged, spins;
    uint64_t last_sample, accesses_then;
} table;

LW_EXPORT _Thread_local lw_sharing_view *lw_sharing_self;

/* For the code of threads that are not watched. No tag ever matches in it. */
static lw_sharing_view idle_view;

static lw_sharing_entry *entry_at(table *own, uint32_t index)
{
    return (lw_sharing_entry *)&own->view + index;
}

static uint32_t tag_of(uint64_t address)
{
    return (uint32_t)(address >> LW_TAG_SHIFT);
}

static uint32_t index_of(uint64_t address, const lw_watch_site *site)
{
    uint64_t skewed = address / LW_LINE_SIZE + LW_TAG_SKEW * tag_of(address);
    return (site->kind != LW_WATCH_READ) * LW_ENTRIES + skewed % LW_ENTRIES;
}

static inline uint32_t count_at(table *own, uint32_t index)
{
    return (uint32_t)(own->notes[index].budget - entry_at(own, index)->budget);
}

static inline lw_batch batch_of(const lw_thread *thread, table *own, uint32_t index)
{
    const lw_sharing_entry *entry = entry_at(own, index);
    note kept = own->notes[index];
    uint64_t line =
        (uint64_t)entry->tag << LW_ENTRY_BITS | (index - LW_TAG_SKEW * entry->tag) % LW_ENTRIES;
    uint32_t count = count_at(own, index), turns = (uint16_t)(thread->sections - kept.sections);
    uint32_t elements = (uint32_t)__builtin_popcountll(entry->bytes) >> kept.size_bits;
    uint32_t visits = count > elements ? count / (elements + !elements) : count > 0;
    return (lw_batch){.address = line * LW_LINE_SIZE + kept.sample,
                      .bytes = entry->bytes,
                      .count = count,
                      .visits = visits,
                      .site = kept.site,
                      .lock = kept.lock,
                      .turns = turns < visits ? turns : visits,
                      .began = kept.began,
                      .writes = index >= LW_ENTRIES};
}

/* A lock waits for the program's stores to finish, so several are taken in a row. */
__attribute__((noinline)) static void merge_waiting(lw_thread *thread, table *own)
{
    for (uint32_t i = 0; i < own->waiting_count; i++)
        lw_expect_batch(own->waiting[i].address);
    for (uint32_t i = 0; i < own->waiting_count; i++)
        lw_merge_batch(thread, &own->waiting[i]);
    own->waiting_count = 0;
}

__attribute__((always_inline)) static inline void send_later(lw_thread *thread, table *own,
                                                             uint32_t index)
{
    thread->accesses += count_at(own, index);
    if (lw_is_alone() || !count_at(own, index))
        return;
    own->waiting[own->waiting_count++] = batch_of(thread, own, index);
    if (own->waiting_count == DELAY)
        merge_waiting(thread, own);
}

static void log_accesses(const lw_thread *thread, table *own)
{
    __atomic_fetch_add(&lw_process->accesses, thread->accesses - own->accesses_logged,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&lw_process->spins, own->spins, __ATOMIC_RELAXED);
    own->accesses_logged = thread->accesses;
    own->spins = 0;
}

static void log_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    lw_process->user_microseconds =
        (uint64_t)usage.ru_utime.tv_sec * 1000000 + (uint64_t)usage.ru_utime.tv_usec;
}

static void flush(lw_thread *thread)
{
    table *own = thread->view;
    if (!own->taken_count)
        return;
    for (uint32_t i = 0; i < own->taken_count; i++) {
        send_later(thread, own, own->taken[i]);
        entry_at(own, own->taken[i])->tag = 0;
    }
    own->taken_count = 0;
    merge_waiting(thread, own);
    log_accesses(thread, own);
}

static inline void renew(lw_thread *thread, table *own, uint32_t index, uint64_t address,
                         uint64_t size, const lw_watch_site *site, uint32_t budget)
{
    own->notes[index] = (note){.site = lw_watch_site_id(site),
                               .sample = address % LW_LINE_SIZE,
                               .lock = thread->lock,
                               .began = __atomic_load_n(&lw_memory_clock, __ATOMIC_RELAXED),
                               .sections = (uint16_t)thread->sections,
                               .budget = budget,
                               .size_bits = 63 - __builtin_clzll(size)};
    *entry_at(own, index) = (lw_sharing_entry){0, tag_of(address), (int32_t)budget};
}

/* The access that spends a budget is a random sample of the batch. */
__attribute__((noinline)) static void send_sample(lw_thread *thread, uint64_t address,
                                                  uint64_t size, const lw_watch_site *site)
{
    table *own = thread->view;
    uint32_t index = index_of(address, site);
    lw_batch batch = batch_of(thread, own, index);
    batch.address = address;
    batch.site = lw_watch_site_id(site);
    batch.lock = thread->lock;
    batch.sample_size = (uint8_t)size;
    if (!lw_is_alone())
        lw_merge_batch(thread, &batch);
    /* How long a thread spins is up to the scheduler. */
    bool spins =
        !batch.writes && address == own->last_sample && thread->accesses == own->accesses_then;
    *(spins ? &own->spins : &thread->accesses) += batch.count;
    own->last_sample = address;
    own->accesses_then = thread->accesses;
    if (thread->accesses + own->spins - own->accesses_logged >= ACCESSES_A_REPORT) {
        log_accesses(thread, own);
        log_time();
    }
    renew(thread, own, index, address, size, site, lw_jitter(thread, LATER_BUDGET));
}

/* As the inline code does, for bytes of one line. */
__attribute__((always_inline)) static inline void
add_access(lw_thread *thread, uint64_t address, uint64_t size, const lw_watch_site *site)
{
    table *own = thread->view;
    uint32_t index = index_of(address, site);
    lw_sharing_entry *entry = entry_at(own, index);
    if (entry->tag != tag_of(address)) {
        if (entry->tag)
            send_later(thread, own, index);
        else
            own->taken[own->taken_count++] = (uint16_t)index;
        renew(thread, own, index, address, size, site, lw_jitter(thread, FIRST_BUDGET));
    }
    entry->bytes |= lw_bytes_at(address, size);
    if (--entry->budget < 0)
        send_sample(thread, address, size, site);
}

/* The lowest addresses have the tag of an empty entry, and are about to fault. */
static void add_range(lw_thread *thread, uint64_t address, uint64_t size, const lw_watch_site *site)
{
    for (uint64_t end = address + size, part; address < end && tag_of(address); address += part) {
        part = lw_size_in_line(address, end - address);
        add_access(thread, address, part, site);
    }
}

static bool begin(lw_thread *thread)
{
    if (!thread->view)
        thread->view = lw_reserve_pages(sizeof(table));
    lw_sharing_self = thread->view;
    return thread->view;
}

static void end(lw_thread *thread)
{
    (void)thread;
    log_time();
    lw_sharing_self = NULL;
}

static void after_fork(void)
{
    lw_lines_after_fork();
    for (uint32_t seat = 0; seat < lw_seat_count(); seat++) {
        lw_thread *thread = lw_thread_in(seat);
        if (thread->view)
            lw_clear_pages(thread->view, sizeof(table));
        thread->accesses = thread->accesses_at_poll = thread->accesses_at_release = 0;
        thread->accesses_at_signal = thread->accesses_at_offer = 0;
    }
}

static const lw_watch_mode mode = {true, begin, end, flush, lw_forget_lines, after_fork};

LW_EXPORT void lw_sharing_start(const void *module)
{
    lw_watch_start(&mode, module);
}

LW_EXPORT lw_sharing_view *lw_sharing_enter(void)
{
    if (lw_watch_mode_in_use() == &mode)
        lw_adopt_thread();
    return lw_sharing_self ? lw_sharing_self : &idle_view;
}

LW_EXPORT void lw_sharing_access(uint64_t address, const lw_watch_site *site)
{
    lw_thread *thread = lw_sharing_self && tag_of(address) ? lw_enter_runtime() : NULL;
    if (!thread)
        return;
    const lw_sharing_entry *entry = entry_at(thread->view, index_of(address, site));
    if (address % LW_LINE_SIZE + site->size > LW_LINE_SIZE)
        add_range(thread, address, site->size, site);
    else if (entry->tag == tag_of(address) && entry->budget < 0)
        send_sample(thread, address, site->size, site);
    else
        add_access(thread, address, site->size, site);
    lw_leave_runtime(thread);
}

LW_EXPORT void lw_sharing_range(uint64_t address, uint64_t size, const lw_watch_site *site)
{
    lw_thread *thread = size && lw_watch_mode_in_use() == &mode ? lw_enter_runtime() : NULL;
    if (thread) {
        add_range(thread, address, size, site);
        lw_leave_runtime(thread);
    }
}
