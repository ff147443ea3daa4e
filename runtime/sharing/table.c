/* A thread's table, in which the inline code gathers accesses. An entry becomes a batch when
 * another line needs its place, when its budget is spent, and when the thread's clock is about to
 * change. So a process that is killed loses little more than a budget for each line. */
#include "lines.h"

#include "support/pages.h"
#include "watch/objects.h"
#include "watch/order.h"
#include "watch/sites.h"

#include <sys/resource.h>

enum {
    FIRST_BUDGET = 256, /* more than one pass over a line takes */
    LATER_BUDGET = 1024,
    EXTENSION = 2 * LATER_BUDGET,
    LONGEST_BUDGET = 8 * EXTENSION,
    EARLY_ACCESSES = 1 << 23, /* of a thread, in which every budget ends in a sample */
    FEWEST_ENTRIES = 1 << LW_FEWEST_ENTRY_BITS,
    SMALL_TABLE = 1 << 13,
    FAIR_TRIAL = 1 << 17, /* evictions that a larger one is judged by; fewer may be a phase */
    ALL_ENTRIES = 2 * LW_MOST_ENTRIES,
    ACCESSES_A_REPORT = 1 << 22,
    CLOCK_BITS = 28,
    NANOSECONDS_A_CHANGE = 30,
};

/* What the inline code does not need of an entry: the access with which it began. */
typedef struct note {
    uint32_t site : LW_SITE_BITS, offset : LW_LINE_BITS;
    uint32_t began : CLOCK_BITS; /* the low bits of lw_memory_clock */
    uint32_t size_bits : 3;      /* an element is taken to be as large */
    uint32_t has_locking : 1;
} note;

/* An entry takes memory for this only if it began under a lock, or at a sample after one. */
typedef struct locking {
    uint32_t lock, sections;
} locking;

/* An entry has begun anew. Its note is seldom in the processor's cache, and the program would have
 * to wait for it, so the notes are brought up to date when the batches are made. */
typedef struct change {
    lw_sharing_entry old;
    note next;
    locking held;
    uint32_t index;
    uint32_t sample_size; /* if the old entry's budget was spent, by the access that `next` is of */
} change;

typedef struct table {
    lw_sharing_view view;
    uint32_t change_count;
    uint64_t accesses_logged, spins, settled;
    uint64_t last_sample, accesses_then;
    uint64_t evictions, accesses_before; /* since growing was last considered */
    change changes[LW_MOST_BATCHES];
    uint64_t taken[ALL_ENTRIES / 64]; /* a bit for each entry that has a tag */
    note notes[ALL_ENTRIES];
    locking lockings[ALL_ENTRIES];
} table;

/* Bytes of one line. */
typedef struct part {
    uint64_t address;
    uint32_t size, site;
    bool writes;
} part;

LW_EXPORT _Thread_local lw_sharing_view *lw_sharing_self;

/* For the code of threads that are not watched. No tag ever matches in it. */
static lw_sharing_view idle_view;

static uint64_t all_settled;

static uint32_t size_of(const table *own)
{
    return own->view.last_word / 2 + 1;
}

static void resize(table *own, uint32_t size)
{
    own->view.last_word = 2 * (size - 1);
}

static lw_sharing_entry *entry_at(table *own, uint32_t index)
{
    return (lw_sharing_entry *)own->view.entries + index;
}

static uint32_t tag_of(uint64_t address)
{
    return (uint32_t)(address >> LW_TAG_SHIFT);
}

static uint32_t index_of(const table *own, part access)
{
    uint32_t line = (uint32_t)(access.address / LW_LINE_SIZE);
    return access.writes * LW_MOST_ENTRIES +
           ((line + LW_TAG_SKEW * tag_of(access.address)) & (size_of(own) - 1));
}

static uint64_t address_of(const lw_sharing_entry *entry, uint32_t index)
{
    uint64_t line = (index - LW_TAG_SKEW * entry->tag) % FEWEST_ENTRIES;
    return ((uint64_t)entry->tag << LW_TAG_SHIFT) + line * LW_LINE_SIZE;
}

static uint32_t count_of(const lw_sharing_entry *entry)
{
    return (uint16_t)(entry->granted - entry->budget);
}

static inline uint32_t visits_of(const lw_sharing_entry *entry, note first)
{
    uint32_t count = count_of(entry);
    if (count == 1)
        return 1;
    uint32_t elements = (uint32_t)__builtin_popcountll(entry->bytes) >> first.size_bits;
    return count < 2 * elements ? 1 : count / (elements + !elements);
}

static inline lw_batch batch_of(const table *own, const change *made)
{
    note first = own->notes[made->index], chosen = made->sample_size ? made->next : first;
    locking then =
        first.has_locking ? own->lockings[made->index] : (locking){.sections = made->held.sections};
    uint32_t visits = visits_of(&made->old, first), turns = made->held.sections - then.sections;
    uint32_t now = __atomic_load_n(&lw_memory_clock, __ATOMIC_RELAXED);
    return (lw_batch){.address = address_of(&made->old, made->index) + chosen.offset,
                      .bytes = made->old.bytes,
                      .count = count_of(&made->old),
                      .visits = visits,
                      .site = chosen.site,
                      .lock = made->sample_size ? made->held.lock : then.lock,
                      .turns = turns < visits ? turns : visits,
                      .began = now - (now - first.began) % (1U << CLOCK_BITS),
                      .sample_size = (uint8_t)made->sample_size,
                      .writes = made->index >= LW_MOST_ENTRIES};
}

/* A lock waits for the program's stores to finish, so several are taken in a row. */
static void settle(lw_thread *thread, table *own)
{
    lw_batch batches[LW_MOST_BATCHES];
    uint32_t count = 0;
    bool is_alone = lw_is_alone();
    for (const change *made = own->changes; made < own->changes + own->change_count; made++) {
        if (!made->old.tag)
            own->taken[made->index / 64] |= UINT64_C(1) << made->index % 64;
        else if (!is_alone && count_of(&made->old))
            batches[count++] = batch_of(own, made);
        own->notes[made->index] = made->next;
        if (made->next.has_locking)
            own->lockings[made->index] = made->held;
    }
    own->settled += own->change_count;
    own->change_count = 0;
    lw_merge_batches(thread, batches, count);
}

/* There is always room for one. */
static inline change *add_change(const lw_thread *thread, table *own, uint32_t index, note next,
                                 lw_sharing_entry fresh)
{
    change *made = &own->changes[own->change_count++];
    __builtin_prefetch(&own->notes[index], 1);
    *made = (change){*entry_at(own, index), next, {thread->lock, thread->sections}, .index = index};
    *entry_at(own, index) = fresh;
    return made;
}

/* An entry's first access is counted when it begins, so that work which a large table holds does
 * not pass for idleness. For the same reason, so are all those before an extension. */
static uint32_t uncounted(const lw_sharing_entry *entry)
{
    if (entry->granted < LATER_BUDGET)
        return count_of(entry) - (entry->tag != 0);
    return count_of(entry) - (entry->granted < EXTENSION ? 0 : entry->granted - EXTENSION + 1);
}

static void log_accesses(const lw_thread *thread, table *own)
{
    __atomic_fetch_add(&lw_process->accesses, thread->accesses - own->accesses_logged,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&lw_process->spins, own->spins, __ATOMIC_RELAXED);
    own->accesses_logged = thread->accesses;
    __atomic_fetch_add(&all_settled, own->settled, __ATOMIC_RELAXED);
    own->spins = own->settled = 0;
}

/* Time that the table's changes took would pass for the program's own. */
static void log_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    uint64_t all = (uint64_t)usage.ru_utime.tv_sec * 1000000 + (uint64_t)usage.ru_utime.tv_usec;
    uint64_t ours = __atomic_load_n(&all_settled, __ATOMIC_RELAXED) * NANOSECONDS_A_CHANGE / 1000;
    lw_process->user_microseconds = all > ours ? all - ours : 0;
}

/* Ends the entries that one word of `taken` stands for, and returns how many they were. */
static uint32_t end_entries(lw_thread *thread, table *own, uint32_t word)
{
    uint32_t count = 0;
    for (uint64_t *bits = &own->taken[word]; *bits; *bits &= *bits - 1, count++) {
        uint32_t index = 64 * word + (uint32_t)__builtin_ctzll(*bits);
        thread->accesses += uncounted(entry_at(own, index));
        add_change(thread, own, index, (note){0}, (lw_sharing_entry){0});
        if (own->change_count == LW_MOST_BATCHES)
            settle(thread, own);
    }
    return count;
}

static uint32_t empty(lw_thread *thread, table *own)
{
    settle(thread, own);
    uint32_t count = 0;
    for (uint32_t word = 0; word < size_of(own) / 64; word++)
        count +=
            end_entries(thread, own, word) + end_entries(thread, own, word + LW_MOST_ENTRIES / 64);
    settle(thread, own);
    return count;
}

/* Emptying takes time by the table's size, so one that has had little use shrinks. */
static void flush(lw_thread *thread)
{
    table *own = thread->view;
    if (empty(thread, own) < size_of(own) / 256 && size_of(own) > SMALL_TABLE)
        resize(own, size_of(own) / 2);
    if (thread->accesses + own->spins != own->accesses_logged)
        log_accesses(thread, own);
}

/* An eviction costs as much as some tens of accesses. A small table's memory hardly counts. */
static bool is_too_small(const table *own, uint64_t accesses)
{
    uint64_t fewest_an_eviction = size_of(own) < SMALL_TABLE ? 1000 : 50;
    return accesses < fewest_an_eviction * own->evictions && size_of(own) < LW_MOST_ENTRIES;
}

/* No size would help a sweep over an array, so lines that were used whole are not counted. */
__attribute__((noinline)) static void make_room(lw_thread *thread, table *own)
{
    for (const change *made = own->changes; made < own->changes + own->change_count; made++)
        own->evictions += made->old.tag && !made->sample_size && made->old.bytes != UINT64_MAX;
    settle(thread, own);
    if (own->evictions < (size_of(own) < SMALL_TABLE ? size_of(own) : FAIR_TRIAL))
        return;
    if (is_too_small(own, thread->accesses - own->accesses_before)) {
        empty(thread, own);
        resize(own, 2 * size_of(own));
    }
    own->evictions = 0;
    own->accesses_before = thread->accesses;
}

static inline note note_of(part access, bool has_locking)
{
    return (note){.site = access.site,
                  .offset = access.address % LW_LINE_SIZE,
                  .began = __atomic_load_n(&lw_memory_clock, __ATOMIC_RELAXED),
                  .size_bits = 31 - __builtin_clz(access.size),
                  .has_locking = has_locking};
}

/* Gives the access its entry, which another line may have. */
static inline void take_entry(lw_thread *thread, table *own, uint32_t index, part access)
{
    int16_t budget = (int16_t)lw_jitter(thread, FIRST_BUDGET);
    thread->accesses += uncounted(entry_at(own, index)) + 1;
    add_change(thread, own, index, note_of(access, thread->lock),
               (lw_sharing_entry){lw_bytes_at(access.address, access.size), tag_of(access.address),
                                  (int16_t)(budget - 1), budget});
}

static void count_sample(lw_thread *thread, table *own, part access, uint32_t count)
{
    /* How long a thread spins is up to the scheduler. */
    bool spins = !access.writes && access.address == own->last_sample &&
                 thread->accesses == own->accesses_then;
    *(spins ? &own->spins : &thread->accesses) += count;
    own->last_sample = access.address;
    own->accesses_then = thread->accesses;
    if (thread->accesses + own->spins - own->accesses_logged >= ACCESSES_A_REPORT) {
        log_accesses(thread, own);
        log_time();
    }
}

/* Samples are dear, and tell little of a page that no other thread has used. */
static bool extends(const lw_thread *thread, const lw_sharing_entry *entry, part access)
{
    return entry->granted >= LATER_BUDGET && entry->granted < LONGEST_BUDGET &&
           thread->accesses > EARLY_ACCESSES && lw_has_to_itself(thread, access.address);
}

/* The access that spends a budget is a random sample of the batch. */
__attribute__((noinline)) static void send_sample(lw_thread *thread, table *own, uint32_t index,
                                                  part access)
{
    lw_sharing_entry *entry = entry_at(own, index);
    count_sample(thread, own, access, uncounted(entry));
    if (extends(thread, entry, access)) {
        entry->granted += EXTENSION;
        entry->budget = EXTENSION - 1;
        return;
    }
    int16_t budget = (int16_t)lw_jitter(thread, LATER_BUDGET);
    add_change(thread, own, index, note_of(access, thread->sections),
               (lw_sharing_entry){0, tag_of(access.address), budget, budget})
        ->sample_size = access.size;
    make_room(thread, own);
}

/* As the inline code does. If the budget is overspent, that has counted the access already. */
__attribute__((always_inline)) static inline void add_part(lw_thread *thread, table *own,
                                                           part access)
{
    uint32_t index = index_of(own, access);
    lw_sharing_entry *entry = entry_at(own, index);
    if (entry->tag != tag_of(access.address)) {
        take_entry(thread, own, index, access);
        if (own->change_count == LW_MOST_BATCHES)
            make_room(thread, own);
        return;
    }
    entry->bytes |= lw_bytes_at(access.address, access.size);
    if (entry->budget >= 0)
        entry->budget--;
    if (entry->budget < 0)
        send_sample(thread, own, index, access);
}

static bool begin(lw_thread *thread)
{
    if (!thread->view)
        thread->view = lw_reserve_pages(sizeof(table));
    if (thread->view)
        resize(thread->view, FEWEST_ENTRIES);
    lw_sharing_self = thread->view;
    return thread->view;
}

static void clear(lw_thread *thread)
{
    table *own = thread->view;
    lw_clear_pages(own, sizeof *own);
    resize(own, FEWEST_ENTRIES);
    own->accesses_logged = own->accesses_before = thread->accesses;
}

static void end(lw_thread *thread)
{
    if (size_of(thread->view) > FEWEST_ENTRIES)
        clear(thread);
    log_time();
    lw_sharing_self = NULL;
}

static void after_fork(void)
{
    lw_lines_after_fork();
    all_settled = 0;
    for (uint32_t seat = 0; seat < lw_seat_count(); seat++) {
        lw_thread *thread = lw_thread_in(seat);
        thread->accesses = thread->accesses_at_poll = thread->accesses_at_release = 0;
        thread->accesses_at_signal = thread->accesses_at_offer = 0;
        if (thread->view)
            clear(thread);
    }
}

static const lw_watch_mode mode = {true, begin, end, flush, lw_forget_lines, after_fork};

LW_EXPORT void lw_sharing_start(const void *module)
{
    lw_watch_start(&mode, module);
}

static size_t list_written(lw_thread *thread, uint64_t *flags, size_t most)
{
    table *own = thread->view;
    settle(thread, own);
    size_t count = 0;
    for (uint32_t first = LW_MOST_ENTRIES; first < LW_MOST_ENTRIES + size_of(own); first += 64) {
        for (uint64_t bits = own->taken[first / 64]; bits && count < most; bits &= bits - 1) {
            uint32_t index = first + (uint32_t)__builtin_ctzll(bits);
            const lw_sharing_entry *entry = entry_at(own, index);
            for (unsigned at = 0; at < LW_LINE_SIZE && count < most; at += LW_FLAG_SIZE)
                if (entry->bytes & lw_bytes_at(at, LW_FLAG_SIZE))
                    flags[count++] = address_of(entry, index) + at;
        }
    }
    return count;
}

LW_EXPORT void lw_sharing_start_polling(const void *module)
{
    if (lw_watch_start(&mode, module))
        lw_expect_polls(list_written);
}

LW_EXPORT lw_sharing_view *lw_sharing_enter(void)
{
    if (lw_watch_mode_in_use() == &mode)
        lw_adopt_thread();
    return lw_sharing_self ? lw_sharing_self : &idle_view;
}

/* The lowest addresses have the tag of an empty entry, and are about to fault. */
__attribute__((noinline)) static void add_range(uint64_t address, uint64_t size,
                                                const lw_watch_site *site)
{
    lw_thread *thread =
        lw_sharing_self || lw_watch_mode_in_use() == &mode ? lw_enter_runtime() : NULL;
    if (!thread)
        return;
    part next = {address, .site = lw_watch_site_id(site), .writes = site->kind != LW_WATCH_READ};
    for (uint64_t end = address + size; next.address < end && tag_of(next.address);
         next.address += next.size) {
        next.size = (uint32_t)lw_size_in_line(next.address, end - next.address);
        add_part(thread, thread->view, next);
    }
    lw_leave_runtime(thread);
}

/* Most ranges find their entries, and then nothing needs to know their site. */
LW_EXPORT void lw_sharing_range(uint64_t address, uint64_t size, const lw_watch_site *site)
{
    table *own = (table *)lw_sharing_self;
    bool writes = site->kind != LW_WATCH_READ;
    while (own && size) {
        lw_sharing_entry *entry = entry_at(own, index_of(own, (part){address, .writes = writes}));
        if (entry->tag != tag_of(address) || entry->budget <= 0)
            break;
        entry->bytes |= lw_bytes_at(address, size);
        entry->budget--;
        uint64_t done = lw_size_in_line(address, size);
        address += done;
        size -= done;
    }
    if (size)
        add_range(address, size, site);
}

LW_EXPORT void lw_sharing_unaligned(uint64_t address, const lw_watch_site *site)
{
    if (lw_sharing_self)
        lw_sharing_range(address, site->size, site);
}

/* Most calls only need an entry, and that is done without calling anything. */
__attribute__((always_inline)) static inline void
add_aligned(uint64_t address, const lw_watch_site *site, bool writes)
{
    table *own = (table *)lw_sharing_self;
    lw_thread *thread = own && lw_current_thread && tag_of(address) ? lw_enter_runtime() : NULL;
    if (!thread)
        return;
    part access = {address, site->size, lw_known_site_id(site), writes};
    uint32_t index = index_of(own, access);
    bool is_simple = access.site && own->change_count < LW_MOST_BATCHES - 1 &&
                     entry_at(own, index)->tag != tag_of(address);
    if (is_simple)
        take_entry(thread, own, index, access);
    lw_leave_runtime(thread);
    if (!is_simple)
        add_range(address, lw_size_in_line(address, site->size), site);
}

LW_EXPORT void lw_sharing_read(uint64_t address, const lw_watch_site *site)
{
    add_aligned(address, site, false);
}

LW_EXPORT void lw_sharing_write(uint64_t address, const lw_watch_site *site)
{
    add_aligned(address, site, true);
}

LW_EXPORT void lw_sharing_release(uint64_t address)
{
    lw_thread *thread = address && lw_sharing_self ? lw_enter_runtime() : NULL;
    if (!thread)
        return;
    lw_log_object block = lw_object_at(address);
    if (block.start == address && block.size >= LW_LARGE_BLOCK)
        lw_forget_lines(NULL, address, block.size);
    lw_leave_runtime(thread);
}
