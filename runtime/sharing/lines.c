/* Each line has a cell with room for two short uses: enough for one thread's reads and writes, or
 * for two readers, of whom at least one is not the writer who may come. A line gets a list instead
 * once it is hot, or is busy and has a rival. Each page has a lock. */
#include "lines.h"

#include "support/spin.h"
#include "uses.h"
#include "watch/order.h"
#include "watch/shadow.h"
#include "watch/sites.h"

#include <string.h>

enum {
    COUNT_BITS = 32 - LW_SEAT_BITS - 2,
    MOST_COUNTED = (1 << COUNT_BITS) - 1,
    /* A line is hot after this many visits, and as many again for each HOT_LINES_A_STEP that are
     * hot already. So the lists' memory grows with the square root of the program's time. */
    HOT_VISITS = 1024,
    HOT_LINES_A_STEP = 16,
    LINES_OF_A_PAGE = LW_PAGE_SIZE / LW_LINE_SIZE,
    USES_OF_A_PAGE = 2 * LINES_OF_A_PAGE,
    REGION_SIZE = 1 << LW_SHADOW_REGION_BITS,
    MOST_PASSED = 64 * LINES_OF_A_PAGE,
    NOBODY = 0,
    SEVERAL = LW_SEATS + 1,
};

/* Its page knows its epoch. */
typedef struct short_use {
    uint64_t bytes; /* 0 if there is none */
    uint32_t site : LW_SITE_BITS, sample : LW_LINE_BITS;
    uint32_t seat : LW_SEAT_BITS, unpaired : COUNT_BITS, writes : 1, is_locked : 1;
} short_use;

typedef union cell {
    short_use uses[2];
    lw_use *list;
} cell;

typedef struct page {
    uint64_t hot;     /* a bit for each line that has a list */
    uint32_t *epochs; /* for each short use; or NULL, as in most pages, if all have `epoch` */
    uint32_t epoch;
    uint32_t born;   /* lw_memory_clock, when it got its owner */
    uint16_t user;   /* NOBODY, SEVERAL, or user_of() the one thread that has uses in it */
    uint16_t passed; /* visits that were not kept */
    lw_spin lock;
} page;

static lw_shadow shadows[3];
static const lw_shadow_shape cells = {&shadows[0], LW_LINE_BITS, sizeof(cell)};
static const lw_shadow_shape pages = {&shadows[1], LW_PAGE_BITS, sizeof(page)};
static const lw_shadow_shape epochs = {&shadows[2], LW_PAGE_BITS,
                                       USES_OF_A_PAGE * sizeof(uint32_t)};

uint32_t lw_memory_clock;
static uint32_t hot_lines;

static uint64_t bit_of(uint64_t address)
{
    return UINT64_C(1) << (address / LW_LINE_SIZE % LINES_OF_A_PAGE);
}

static uint16_t user_of(const lw_thread *thread)
{
    return (uint16_t)(thread->seat + 1);
}

/* A page's cells start at a multiple of their size. */
static size_t number_of(const short_use *use)
{
    return (uintptr_t)use / sizeof *use % USES_OF_A_PAGE;
}

static inline uint32_t epoch_of(const page *home, const short_use *use)
{
    return home->epochs ? home->epochs[number_of(use)] : home->epoch;
}

__attribute__((noinline)) static void tell_epochs_apart(page *home, uint64_t address)
{
    home->epochs = lw_shadow_make(epochs, address);
    if (!home->epochs)
        lw_count_loss();
    for (size_t i = 0; home->epochs && i < USES_OF_A_PAGE; i++)
        home->epochs[i] = home->epoch;
}

static inline void set_epoch(page *home, const short_use *use, uint64_t address, uint32_t epoch)
{
    if (!home->epochs && epoch != home->epoch)
        tell_epochs_apart(home, address);
    if (home->epochs)
        home->epochs[number_of(use)] = epoch;
}

static lw_user short_user(const page *home, const short_use *use, uint64_t address)
{
    return (lw_user){.address = address - address % LW_LINE_SIZE + use->sample,
                     .bytes = use->bytes,
                     .site = use->site,
                     .seat = use->seat,
                     .epoch = epoch_of(home, use),
                     .lock = use->is_locked ? LW_SOME_LOCK : 0,
                     .writes = use->writes};
}

static lw_user batch_user(const lw_thread *thread, const lw_batch *batch)
{
    return (lw_user){
        batch->address, batch->bytes, batch->site, thread->seat, thread->clock[thread->seat],
        batch->lock,    batch->writes};
}

static void make_hot(page *home, cell *line, uint64_t address)
{
    lw_use *list = NULL;
    for (const short_use *use = line->uses; use < line->uses + 2; use++) {
        lw_user user = short_user(home, use, address);
        if (use->bytes)
            lw_add_use(&list, &user, use->unpaired);
    }
    line->list = list;
    home->hot |= bit_of(address);
    __atomic_fetch_add(&hot_lines, 1, __ATOMIC_RELAXED);
}

/* A busy neighbour's lock is not waited for, since its holder may want ours. */
static void pair_with_neighbour(const lw_thread *thread, page *home, lw_use *use, lw_clash side)
{
    uint64_t address = use->user.address + (side == LW_CLASH_ABOVE ? LW_LINE_SIZE : -LW_LINE_SIZE);
    page *other = lw_shadow_find(pages, address);
    if (!other || other->user == user_of(thread) || !(other->hot & bit_of(address)) ||
        (other != home && !lw_spin_try(&other->lock)))
        return;
    const cell *line = lw_shadow_find(cells, address);
    if (line && other->hot & bit_of(address))
        lw_pair_across(thread, use, line->list, side);
    if (other != home)
        lw_spin_unlock(&other->lock);
}

__attribute__((noinline)) static uint64_t merge_hot(lw_thread *thread, page *home, cell *line,
                                                    const lw_batch *batch)
{
    uint64_t paired = 0;
    lw_use *use = lw_merge_use(thread, &line->list, batch_user(thread, batch), batch, &paired);
    if (use && lw_process->watches_sharing) {
        pair_with_neighbour(thread, home, use, LW_CLASH_BELOW);
        pair_with_neighbour(thread, home, use, LW_CLASH_ABOVE);
    }
    return paired;
}

static inline bool is_rival(const lw_thread *thread, const page *home, const lw_batch *batch,
                            const short_use *use)
{
    return lw_is_concurrent(thread, use->seat, epoch_of(home, use)) && use->bytes &&
           (use->writes || batch->writes);
}

/* Whether each has bytes between two of the other's. */
static bool are_interlaced(uint64_t a, uint64_t b)
{
    uint64_t span_a = (UINT64_MAX >> __builtin_clzll(a)) & (a | -a);
    uint64_t span_b = (UINT64_MAX >> __builtin_clzll(b)) & (b | -b);
    return span_a & b && span_b & a;
}

/* Where two threads' parts of an array meet, the line has to go from one to the other once. */
static uint32_t pair_briefly(const lw_thread *thread, const page *home, const lw_batch *batch,
                             short_use *rival)
{
    lw_user own = batch_user(thread, batch), other = short_user(home, rival, batch->address);
    uint32_t pairs = lw_share_lock(&own, &other) ? batch->turns : batch->visits;
    pairs = pairs < rival->unpaired ? pairs : rival->unpaired;
    uint32_t needed = !are_interlaced(own.bytes, other.bytes);
    if (pairs <= needed)
        return 0;
    rival->unpaired -= pairs;
    lw_charge_party(lw_party_of_object(&own, thread->number), LW_CLASH_FALSE, pairs - needed,
                    batch->count);
    lw_charge_party(lw_party_of_object(&other, lw_thread_in(other.seat)->number), LW_CLASH_FALSE,
                    pairs - needed, batch->count);
    return pairs;
}

/* A few accesses to the same bytes are how threads hand data on, and no cost to be saved. */
static uint32_t pair_cold(const lw_thread *thread, const page *home, cell *line,
                          const lw_batch *batch)
{
    short_use *best = NULL;
    for (short_use *use = line->uses; use < line->uses + 2; use++) {
        if (!is_rival(thread, home, batch, use))
            continue;
        if (use->bytes & batch->bytes)
            return 0;
        best = !best || use->unpaired > best->unpaired ? use : best;
    }
    return best ? pair_briefly(thread, home, batch, best) : 0;
}

/* How much is lost if a use is replaced by one of this thread's. */
static inline uint32_t worth(const lw_thread *thread, const page *home, const short_use *use)
{
    bool is_current = use->seat == thread->seat
                          ? epoch_of(home, use) == thread->clock[use->seat]
                          : lw_is_concurrent(thread, use->seat, epoch_of(home, use));
    return use->bytes && is_current ? 1 + 2 * use->unpaired + use->writes : 0;
}

static inline bool is_continued(const lw_thread *thread, const page *home, const lw_batch *batch,
                                const short_use *use)
{
    return (use->seat == thread->seat) & (epoch_of(home, use) == thread->clock[thread->seat]) &
           (use->writes == batch->writes) & (use->bytes != 0);
}

/* Adds to the use if the batch continues it, or else replaces it. Returns its count. Which of the
 * two it is cannot be predicted, so this does not branch. */
static inline uint32_t keep_cold(const lw_thread *thread, page *home, short_use *kept,
                                 const lw_batch *batch, uint64_t count)
{
    uint64_t old = -(uint64_t)is_continued(thread, home, batch, kept);
    count += kept->unpaired & old;
    count = count < MOST_COUNTED ? count : MOST_COUNTED;
    *kept = (short_use){.bytes = batch->bytes | (kept->bytes & old),
                        .site = batch->site,
                        .sample = batch->address % LW_LINE_SIZE,
                        .seat = thread->seat,
                        .unpaired = count,
                        .writes = batch->writes,
                        .is_locked = batch->lock != 0};
    set_epoch(home, kept, batch->address, thread->clock[thread->seat]);
    return (uint32_t)count;
}

static short_use *choose_use(const lw_thread *thread, const page *home, cell *line,
                             const lw_batch *batch)
{
    short_use *own = &line->uses[is_continued(thread, home, batch, &line->uses[1])];
    if (is_continued(thread, home, batch, own))
        return own;
    return &line->uses[worth(thread, home, &line->uses[1]) < worth(thread, home, &line->uses[0])];
}

static inline bool is_hot(uint32_t count)
{
    return count == MOST_COUNTED ||
           (count >= HOT_VISITS && count / HOT_VISITS > hot_lines / HOT_LINES_A_STEP);
}

__attribute__((noinline)) static uint64_t merge(lw_thread *thread, page *home, cell *line,
                                                const lw_batch *batch)
{
    if (home->hot & bit_of(batch->address))
        return merge_hot(thread, home, line, batch);
    bool has_rival = is_rival(thread, home, batch, &line->uses[0]) ||
                     is_rival(thread, home, batch, &line->uses[1]);
    if ((has_rival && batch->sample_size) || batch->visits >= MOST_COUNTED) {
        make_hot(home, line, batch->address);
        return merge_hot(thread, home, line, batch);
    }
    uint32_t paired = has_rival ? pair_cold(thread, home, line, batch) : 0;
    if (is_hot(keep_cold(thread, home, choose_use(thread, home, line, batch), batch,
                         batch->visits - paired)))
        make_hot(home, line, batch->address);
    return paired;
}

/* Visits to all of a line's bytes share none falsely, and it takes a thousand to make the line hot.
 * So a page that has no uses passes over its first few, and a streamed buffer needs no cells. */
static inline bool passes_over(page *home, const lw_batch *batch)
{
    bool passes = home->user == NOBODY && batch->bytes == UINT64_MAX && !batch->sample_size &&
                  home->passed + batch->visits <= MOST_PASSED;
    home->passed += passes ? batch->visits : 0;
    return passes;
}

/* In a page that one thread has to itself, a cell has its reads and then its writes. */
static inline uint64_t merge_in_page(lw_thread *thread, page *home, cell *line,
                                     const lw_batch *batch)
{
    if (home->user == NOBODY) {
        home->user = user_of(thread);
        home->epoch = thread->clock[thread->seat];
        home->epochs = NULL;
    } else if (home->user != user_of(thread)) {
        home->user = SEVERAL;
    }
    if (home->user == SEVERAL || home->hot & bit_of(batch->address) ||
        batch->visits >= MOST_COUNTED)
        return merge(thread, home, line, batch);
    if (is_hot(keep_cold(thread, home, &line->uses[batch->writes], batch, batch->visits)))
        make_hot(home, line, batch->address);
    return 0;
}

typedef struct place {
    page *home;
    cell *line;
} place;

static inline place fetch_place(const lw_batch *batch)
{
    place at = {lw_shadow_make(pages, batch->address), lw_shadow_make(cells, batch->address)};
    __builtin_prefetch(at.home, 1);
    __builtin_prefetch(at.line, 1);
    return at;
}

/* Batches often come page by page, so the lock of `*held` is kept until another is needed. */
static inline void hold(page **held, page *home)
{
    if (*held == home)
        return;
    if (*held)
        lw_spin_unlock(&(*held)->lock);
    if (home)
        lw_spin_lock(&home->lock);
    *held = home;
}

/* A thread can still have accesses to report when the memory is freed and used again. */
static inline bool is_stale(const page *home, const lw_batch *batch)
{
    return home->born && (int32_t)(batch->began - home->born) < 0;
}

uint64_t lw_merge_batches(lw_thread *thread, const lw_batch *batches, size_t count)
{
    place places[LW_MOST_BATCHES];
    for (size_t i = 0; i < count; i++)
        places[i] = fetch_place(&batches[i]);
    uint64_t paired = 0;
    page *held = NULL;
    for (size_t i = 0; i < count; i++) {
        page *home = places[i].home;
        if (!home || !places[i].line) {
            lw_count_loss();
            continue;
        }
        hold(&held, home);
        if (!is_stale(home, &batches[i]) && !passes_over(home, &batches[i]))
            paired += merge_in_page(thread, home, places[i].line, &batches[i]);
    }
    hold(&held, NULL);
    return paired;
}

bool lw_has_to_itself(const lw_thread *thread, uint64_t address)
{
    const page *home = lw_shadow_find(pages, address);
    return home && __atomic_load_n(&home->user, __ATOMIC_RELAXED) == user_of(thread);
}

static void forget_bytes(const lw_thread *owner, page *home, uint64_t address, uint64_t bytes)
{
    cell *line = lw_shadow_find(cells, address);
    if (line && !(home->hot & bit_of(address))) {
        for (short_use *use = line->uses; use < line->uses + 2; use++)
            if (use->bytes & bytes && (!owner || use->seat != owner->seat))
                use->bytes &= ~bytes;
    } else if (line) {
        lw_strip_uses(&line->list, owner, bytes);
        if (line->list)
            return;
        memset(line, 0, sizeof *line);
        home->hot &= ~bit_of(address);
        __atomic_fetch_sub(&hot_lines, 1, __ATOMIC_RELAXED);
    }
}

static void forget_in_page(const lw_thread *owner, page *home, uint64_t address, uint64_t end)
{
    lw_spin_lock(&home->lock);
    if (end - address == LW_PAGE_SIZE)
        home->user = NOBODY;
    for (; address < end; address += lw_size_in_line(address, end - address))
        forget_bytes(owner, home, address, lw_bytes_at(address, end - address));
    lw_spin_unlock(&home->lock);
}

/* Whether a whole region of the shadow starts here, and has never been used. Programs reserve
 * terabytes of such addresses, whose pages must cost us nothing either. */
static bool starts_unused_region(uint64_t address, uint64_t end)
{
    return address % REGION_SIZE == 0 && end - address >= REGION_SIZE &&
           !lw_shadow_find(pages, address);
}

void lw_forget_lines(const lw_thread *owner, uint64_t address, uint64_t size)
{
    uint32_t now =
        size >= LW_PAGE_SIZE ? __atomic_add_fetch(&lw_memory_clock, 1, __ATOMIC_RELAXED) : 0;
    uint64_t start = address;
    bool has_cells = false;
    for (uint64_t end = address + size, next; address < end; address = next) {
        if (starts_unused_region(address, end)) {
            next = address + REGION_SIZE;
            continue;
        }
        next = (address | (LW_PAGE_SIZE - 1)) + 1;
        next = next < end ? next : end;
        bool is_whole = next - address == LW_PAGE_SIZE;
        page *home = is_whole ? lw_shadow_make(pages, address) : lw_shadow_find(pages, address);
        if (home && is_whole) {
            home->born = now;
            home->passed = 0;
        }
        has_cells |= home && is_whole && home->user != NOBODY;
        if (home && home->user != NOBODY && (is_whole || !owner || home->user != user_of(owner)))
            forget_in_page(is_whole ? NULL : owner, home, address, next);
    }
    if (!owner && has_cells && size >= LW_LARGE_BLOCK)
        lw_shadow_release(cells, start, size);
}

void lw_lines_after_fork(void)
{
    lw_shadow_clear(cells);
    lw_shadow_clear(pages);
    lw_shadow_clear(epochs);
    hot_lines = 0;
    lw_uses_after_fork();
    lw_parties_after_fork();
}
