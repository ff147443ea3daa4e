/* Goes through the lines, and says of each what padding would save. */
#include "sharing/line.h"

#include "support/search.h"

#include <inttypes.h>

/* The parties of one line, by thread. */
typedef struct span {
    lw_party *first, *end;
} span;

static int compare_parties(const void *left, const void *right)
{
    const lw_party *a = left, *b = right;
    if (lw_line_of(a) != lw_line_of(b))
        return LW_COMPARE(lw_line_of(a), lw_line_of(b));
    return a->counts.thread != b->counts.thread ? LW_COMPARE(a->counts.thread, b->counts.thread)
                                                : LW_COMPARE(a->counts.site, b->counts.site);
}

static uint64_t total(span line, lw_clash clash)
{
    uint64_t sum = 0;
    for (const lw_party *party = line.first; party < line.end; party++)
        sum += party->counts.clashes[clash];
    return sum;
}

/* Threads that must fetch the line for bytes that they really share get the other bytes with them,
 * so padding helps those only if far more of their visits are for the others. */
static uint64_t false_transfers(span line)
{
    uint64_t of_strangers = 0, of_sharers = 0, truly = total(line, LW_CLASH_TRUE);
    for (span own = {line.first, line.first}; own.first < line.end; own.first = own.end) {
        uint64_t by_kind[2] = {0};
        for (; own.end < line.end && own.end->counts.thread == own.first->counts.thread; own.end++)
            by_kind[own.end->counts.writes != 0] += own.end->counts.clashes[LW_CLASH_FALSE];
        *(total(own, LW_CLASH_TRUE) ? &of_sharers : &of_strangers) +=
            LW_MAX(by_kind[0], by_kind[1]);
    }
    return of_strangers + (of_sharers / 2 > truly ? of_sharers - truly : 0);
}

/* A party with a tiny share, such as a thread that looks at the totals now and then, only misleads.
 */
static void choose_parties(lw_contention *contention, span line, lw_clash clash)
{
    const uint64_t tiny = 1000;
    uint64_t most = 0;
    for (const lw_party *party = line.first; party < line.end; party++)
        most = LW_MAX(most, party->counts.clashes[clash]);
    for (const lw_party *party = line.first; party < line.end; party++)
        if (party->counts.bytes && party->counts.clashes[clash] > most / tiny)
            LW_PUSH(contention->parties, party);
}

static void add_real(lw_sharing *sharing, lw_watched_run *run, span line, lw_sharing_kind kind,
                     uint64_t transfers)
{
    lw_contention contention = {kind, lw_line_of(line.first), .transfers = transfers};
    choose_parties(&contention, line, kind == LW_SHARING_FALSE ? LW_CLASH_FALSE : LW_CLASH_TRUE);
    lw_add_contention(sharing, run, &contention);
}

/* How far the two would have to move to be in one line, or 0 if they cannot. */
static uint64_t shift_that_joins(const lw_party *lower, const lw_party *upper)
{
    uint64_t last = LW_LINE_SIZE - 1 - (uint64_t)__builtin_clzll(lower->counts.bytes);
    uint64_t first = LW_LINE_SIZE + (uint64_t)__builtin_ctzll(upper->counts.bytes);
    uint64_t step = LW_MAX(lower->object.alignment, upper->object.alignment);
    for (uint64_t shift = step; shift && shift < LW_LINE_SIZE; shift += step)
        if ((last + shift) / LW_LINE_SIZE == (first + shift) / LW_LINE_SIZE)
            return shift;
    return 0;
}

static const char *find_condition(const lw_contention *contention, lw_arena *arena)
{
    LW_EACH (lower, contention->parties) {
        LW_EACH (upper, contention->parties) {
            const lw_log_party *a = &(*lower)->counts, *b = &(*upper)->counts;
            uint64_t shift = lw_line_of(*lower) < lw_line_of(*upper) && a->thread != b->thread &&
                                     (a->writes || b->writes)
                                 ? shift_that_joins(*lower, *upper)
                                 : 0;
            if (shift)
                return lw_arena_format(arena,
                                       "if it started %" PRIu64 " bytes into a line, not %" PRIu64,
                                       ((*lower)->object.start + shift) % LW_LINE_SIZE,
                                       (*lower)->object.start % LW_LINE_SIZE);
        }
    }
    return contention->line % LW_SAFE_DISTANCE == 0 ? "with lines of 128 bytes" : NULL;
}

static void add_predicted(lw_sharing *sharing, lw_watched_run *run, span lower, span upper)
{
    lw_contention contention = {
        LW_SHARING_PREDICTED, lw_line_of(lower.first),
        .transfers = 2 * LW_MIN(total(lower, LW_CLASH_ABOVE), total(upper, LW_CLASH_BELOW))};
    choose_parties(&contention, lower, LW_CLASH_ABOVE);
    choose_parties(&contention, upper, LW_CLASH_BELOW);
    contention.condition = find_condition(&contention, &sharing->arena);
    /* Lines that move all the time already have little more to lose. */
    uint64_t present = false_transfers(lower) + total(lower, LW_CLASH_TRUE) +
                       false_transfers(upper) + total(upper, LW_CLASH_TRUE);
    if (!contention.condition || contention.transfers / 2 <= present)
        contention.transfers = 0;
    lw_add_contention(sharing, run, &contention);
}

void lw_sharing_add_parties(lw_sharing *sharing, lw_watched_run *run, lw_party *parties,
                            size_t count)
{
    if (!count)
        return;
    qsort(parties, count, sizeof *parties, compare_parties);
    for (span before = {0}, line = {parties, parties}; line.first < parties + count;
         line.first = line.end) {
        while (line.end < parties + count && lw_line_of(line.end) == lw_line_of(line.first))
            line.end++;
        add_real(sharing, run, line, LW_SHARING_FALSE, false_transfers(line));
        add_real(sharing, run, line, LW_SHARING_TRUE, total(line, LW_CLASH_TRUE));
        if (before.first && lw_line_of(before.first) + LW_LINE_SIZE == lw_line_of(line.first))
            add_predicted(sharing, run, before, line);
        before = line;
    }
}

void lw_sharing_warn(lw_sharing *sharing, const char *warning)
{
    lw_add_name(&sharing->warnings, warning, &sharing->arena);
}

bool lw_sharing_take_source(lw_sharing *sharing, lw_sharing_source source, const lw_run_log *log)
{
    if (!sharing->source)
        sharing->source = source;
    if (sharing->source != source)
        lw_sharing_warn(sharing, lw_arena_format(&sharing->arena,
                                                 "%s is left out: sampled and exact runs cannot be "
                                                 "added up, so report it on its own",
                                                 log->path));
    return sharing->source == source;
}

void lw_sharing_add(lw_sharing *sharing, lw_watched_run *run)
{
    if (!lw_sharing_take_source(sharing, LW_FROM_ACCESSES, run->log))
        return;
    LW_VECTOR(lw_party) parties = {0};
    LW_EACH (record, run->log->records) {
        if (record->type != LW_LOG_SHARING_PARTY || record->size < sizeof(lw_log_party))
            continue;
        lw_party party = {.counts = *(const lw_log_party *)record->payload};
        lw_named_site site = lw_watched_site(run, party.counts.site);
        party.site = (lw_access_site){lw_site_source(run, &site), site.path, site.raw.line};
        party.object = lw_run_object_of(run, &party.counts.object, party.counts.address);
        lw_learn_elements(run, &party.object, &site, party.counts.address);
        LW_PUSH(parties, party);
    }
    if (run->process.losses || run->log->header.refused)
        sharing->doubt = "a part of the run is not in the log";
    sharing->accesses += run->process.accesses;
    sharing->threads += run->process.threads;
    double working = (double)run->process.accesses;
    sharing->seconds += 1e-6 * (double)run->process.user_microseconds * working /
                        (working + (double)run->process.spins + 1);
    lw_sharing_add_parties(sharing, run, parties.items, parties.count);
    free(parties.items);
}
