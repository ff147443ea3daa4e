/* Names what is in a contended line, gathers lines into findings, and ranks those. */
#include "sharing/line.h"

#include "support/hash.h"
#include "support/search.h"

enum {
    MOST_NAMES = 256, /* in a set */
    OBJECTS_NAMED = 4,
    TINY_SHARE = 100, /* a line with this part of a finding's transfers adds no names to it */

    /* A finding is negligible with fewer transfers than this, or than this part of all accesses. */
    FEWEST_TRANSFERS = 10000,
    ACCESSES_A_TRANSFER = 1500,
    FEWEST_NANOSECONDS = 8000000, /* if it comes from samples */
};

#define SECONDS_A_TRANSFER 40e-9
#define FASTEST_WATCHING 1e-9 /* seconds an access */
#define SLOWEST_WATCHING 2.5e-9
#define LEAST_SHARE_OF_TIME 0.05 /* for programs that do more than access memory */

void lw_add_name(lw_name_set *set, const char *name, lw_arena *arena)
{
    LW_EACH (known, *set)
        if (strcmp(*known, name) == 0)
            return;
    if (set->count < MOST_NAMES)
        LW_PUSH(*set, lw_arena_string(arena, name));
}

const char *lw_list_names(const lw_name_set *set, size_t most, lw_arena *arena)
{
    const char *text = set->count ? set->items[0] : "";
    for (size_t i = 1; i < LW_MIN(set->count, most); i++)
        text = lw_arena_format(arena, "%s, %s", text, set->items[i]);
    return set->count > most ? lw_arena_format(arena, "%s and %zu more", text, set->count - most)
                             : text;
}

/* A party knows one of its objects. Any others in its line are named only if they are globals. */
static lw_run_object object_with(lw_watched_run *run, const lw_party *party, uint64_t address)
{
    if (address - party->object.start < party->object.size)
        return party->object;
    return lw_run_object_of(run, &(lw_log_object){0}, address);
}

static void find_touches(lw_watched_run *run, lw_contention *contention, const lw_party *party)
{
    const char *last = "";
    for (uint64_t bytes = party->counts.bytes; bytes; bytes &= bytes - 1) {
        lw_field_use touch = {party,
                              .address = lw_line_of(party) + (uint64_t)__builtin_ctzll(bytes)};
        touch.object = object_with(run, party, touch.address);
        if (touch.object.storage == LW_STORAGE_UNKNOWN &&
            party->object.storage != LW_STORAGE_UNKNOWN)
            continue;
        touch.field = lw_field_at(&touch.object, touch.address - touch.object.start);
        touch.place = lw_field_place(&touch.object, &touch.field, &run->arena);
        if (!touch.field.is_padding && strcmp(touch.place, last) != 0)
            LW_PUSH(contention->touches, touch);
        if (!touch.field.is_padding && contention->touches.count &&
            LW_LAST(contention->touches).object.start == touch.object.start)
            LW_LAST(contention->touches).size =
                touch.address + 1 - LW_LAST(contention->touches).address;
        last = touch.place;
    }
}

static int compare_touches(const void *left, const void *right)
{
    const lw_field_use *a = left, *b = right;
    return a->address != b->address ? LW_COMPARE(a->address, b->address)
                                    : LW_COMPARE(a->party, b->party);
}

static lw_finding *finding_for(lw_sharing *sharing, lw_watched_run *run,
                               const lw_contention *contention)
{
    lw_name_set objects = {0};
    LW_EACH (touch, contention->touches)
        lw_add_name(&objects, touch->object.name, &run->arena);
    const char *name = lw_list_names(&objects, OBJECTS_NAMED, &run->arena);
    free((void *)objects.items);

    uint64_t *known = lw_map_at(&sharing->by_key,
                                lw_hash_mix(lw_hash_bytes(name, strlen(name)), contention->kind));
    if (!*known) {
        lw_finding *added = LW_ARENA_NEW(&sharing->arena, lw_finding, 1);
        *added = (lw_finding){contention->kind, .object = lw_arena_string(&sharing->arena, name)};
        LW_PUSH(sharing->findings, added);
        *known = (uintptr_t)added;
    }
    return (lw_finding *)(uintptr_t)*known;
}

static lw_sharer *sharer_for(lw_finding *finding, uint32_t thread)
{
    LW_EACH (sharer, finding->sharers)
        if (sharer->thread == thread)
            return sharer;
    LW_PUSH(finding->sharers, {.thread = thread});
    return &LW_LAST(finding->sharers);
}

static void free_sharers(lw_finding *finding)
{
    LW_EACH (sharer, finding->sharers) {
        free((void *)sharer->places.items);
        free((void *)sharer->sources.items);
    }
    finding->sharers.count = 0;
}

static void list_sharers(lw_finding *finding, const lw_contention *contention, lw_arena *arena)
{
    free_sharers(finding);
    LW_EACH (touch, contention->touches)
        lw_add_name(&sharer_for(finding, touch->party->counts.thread)->places, touch->place, arena);
    LW_EACH (party, contention->parties) {
        const lw_log_party *counts = &(*party)->counts;
        lw_sharer *sharer = sharer_for(finding, counts->thread);
        (counts->writes ? sharer->written : sharer->read)[lw_line_of(*party) != contention->line] |=
            counts->bytes;
        sharer->accesses += counts->accesses;
        lw_add_name(&sharer->sources, (*party)->site.source, arena);
    }
}

/* The touches are in order, so those of one field are together. */
static void list_cells(lw_finding *finding, const lw_contention *contention, lw_arena *arena)
{
    finding->cells.count = 0;
    LW_EACH (touch, contention->touches) {
        lw_cell cell = {(int64_t)(touch->address - contention->line + (uint64_t)finding->offset),
                        touch->size, touch->place};
        lw_cell *last = finding->cells.count ? &LW_LAST(finding->cells) : NULL;
        if (last && (uint64_t)cell.offset - (uint64_t)last->offset <= last->size &&
            strcmp(last->name, cell.name) == 0) {
            last->size =
                LW_MAX(last->size, (uint64_t)cell.offset - (uint64_t)last->offset + cell.size);
        } else {
            cell.name = lw_arena_string(arena, cell.name);
            LW_PUSH(finding->cells, cell);
        }
    }
}

static void add_source(lw_finding *finding, const lw_access_site *site, lw_arena *arena)
{
    lw_add_name(&finding->sources, site->source, arena);
    LW_EACH (known, finding->sites)
        if (strcmp(known->source, site->source) == 0)
            return;
    if (*site->path && finding->sites.count < MOST_NAMES)
        LW_PUSH(finding->sites, {lw_arena_string(arena, site->source),
                                 lw_arena_string(arena, site->path), site->line});
}

static const char *element_name(const lw_run_object *object, lw_arena *arena)
{
    const lw_type *type = object->element;
    while (type && type->kind == LW_TYPE_ARRAY)
        type = type->target;
    return type && type->name ? lw_arena_string(arena, type->name) : NULL;
}

static void show_worst(lw_finding *finding, const lw_contention *contention, lw_arena *arena)
{
    const lw_run_object *first = &contention->touches.items[0].object;
    finding->worst_transfers = contention->transfers;
    finding->storage = first->storage;
    finding->type = strcmp(first->name, finding->object) == 0 ? element_name(first, arena) : NULL;
    finding->offset = first->start ? (int64_t)(contention->line - first->start) : 0;
    finding->condition = contention->condition;
    finding->fix = lw_suggest_fix(contention, &finding->is_by_turns, arena);
    list_sharers(finding, contention, arena);
    list_cells(finding, contention, arena);
    size_t writers = 0;
    LW_EACH (sharer, finding->sharers)
        writers += sharer->written[0] || sharer->written[1];
    finding->has_two_writers = writers > 1;
}

static void count_in(lw_sharing *sharing, lw_watched_run *run, const lw_contention *contention)
{
    lw_finding *finding = finding_for(sharing, run, contention);
    if (finding->transfers < contention->transfers / TINY_SHARE)
        finding->fields.count = finding->sources.count = finding->sites.count = 0;
    LW_EACH (party, contention->parties)
        finding->is_confirmed |= (*party)->is_confirmed && finding->kind == LW_SHARING_FALSE;
    finding->lines++;
    finding->transfers += contention->transfers;
    if (contention->transfers < finding->worst_transfers / TINY_SHARE)
        return;
    LW_EACH (touch, contention->touches) {
        const char *members = lw_field_members(&touch->field, &run->arena);
        lw_add_name(&finding->fields, members ? members : touch->place, &sharing->arena);
        add_source(finding, &touch->party->site, &sharing->arena);
    }
    /* Of many lines that are counted together, the one that is shown may have a single party. */
    bool is_telling =
        contention->parties.items[0]->counts.thread != LW_LAST(contention->parties)->counts.thread;
    if (!finding->sharers.count ||
        (is_telling &&
         (finding->sharers.count < 2 || contention->transfers > finding->worst_transfers)))
        show_worst(finding, contention, &sharing->arena);
}

void lw_add_contention(lw_sharing *sharing, lw_watched_run *run, lw_contention *contention)
{
    if (contention->transfers)
        LW_EACH (party, contention->parties)
            find_touches(run, contention, *party);
    LW_SORT(contention->touches, compare_touches);
    if (contention->touches.count)
        count_in(sharing, run, contention);
    free((void *)contention->parties.items);
    free(contention->touches.items);
}

/* For an exact run, supposing that it took so long to watch each access. */
static uint64_t threshold_if(const lw_sharing *sharing, double seconds_an_access)
{
    double plain = LW_MAX(0, sharing->seconds - seconds_an_access * (double)sharing->accesses);
    uint64_t by_counts = LW_MAX(FEWEST_TRANSFERS, sharing->accesses / ACCESSES_A_TRANSFER);
    return LW_MAX(by_counts, (uint64_t)(LEAST_SHARE_OF_TIME * plain / SECONDS_A_TRANSFER));
}

static bool is_significant(const lw_sharing *sharing, const lw_finding *finding)
{
    if (sharing->source == LW_FROM_SAMPLES)
        return finding->transfers >=
               LW_MAX(FEWEST_NANOSECONDS, sharing->accesses / LW_SAMPLED_SHARE);
    return finding->transfers >= threshold_if(sharing, FASTEST_WATCHING);
}

/* What is only predicted costs nothing yet. */
static int compare_findings(const void *left, const void *right, void *sharing)
{
    const lw_finding *a = *(lw_finding *const *)left, *b = *(lw_finding *const *)right;
    const int orders[] = {
        is_significant(sharing, b) - is_significant(sharing, a),
        (a->kind == LW_SHARING_PREDICTED) - (b->kind == LW_SHARING_PREDICTED),
        LW_COMPARE(b->transfers, a->transfers),
        LW_COMPARE(a->kind, b->kind),
    };
    for (size_t i = 0; i < LW_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->object, b->object);
}

/* The first elements of a long array say less than those of the line that is shown. */
static void name_shown_fields(lw_finding *finding, lw_arena *arena)
{
    finding->fields.count = 0;
    LW_EACH (sharer, finding->sharers)
        LW_EACH (place, sharer->places)
            lw_add_name(&finding->fields, *place, arena);
}

/* Counts and times differ a little between runs, so another might put this one over the threshold.
 */
static void doubt_if_close(lw_sharing *sharing, const lw_finding *finding)
{
    if (finding->kind != LW_SHARING_FALSE ||
        finding->transfers < threshold_if(sharing, SLOWEST_WATCHING) / 2)
        return;
    sharing->doubt = "false sharing is near the threshold";
    lw_sharing_warn(sharing, lw_arena_format(&sharing->arena,
                                             "the verdict is incomplete: false sharing in %s is "
                                             "near the threshold. Time the program with the "
                                             "fix that --format json gives",
                                             finding->object));
}

/* False sharing that has been found stands, whatever else is in doubt. */
static void find_completeness(lw_sharing *sharing)
{
    LW_EACH (finding, sharing->findings)
        if (sharing->source == LW_FROM_SAMPLES && !sharing->doubt &&
            (*finding)->kind == LW_SHARING_FALSE &&
            (*finding)->transfers >= sharing->accesses / LW_SAMPLED_SHARE)
            sharing->doubt = "a few samples suggest false sharing; give the program more work";
    if (lw_has_false_sharing(sharing))
        sharing->doubt = NULL;
    else if (sharing->source == LW_FROM_ACCESSES)
        LW_EACH (finding, sharing->findings)
            doubt_if_close(sharing, *finding);
    /* What an exact run has lost has a warning already. */
    if (sharing->doubt && sharing->source == LW_FROM_SAMPLES)
        lw_sharing_warn(sharing, lw_arena_format(&sharing->arena,
                                                 "the verdict is incomplete: %s. `linewise cc "
                                                 "--mode=sharing` sees every access",
                                                 sharing->doubt));
}

void lw_sharing_finish(lw_sharing *sharing)
{
    if (sharing->findings.count)
        qsort_r((void *)sharing->findings.items, sharing->findings.count,
                sizeof *sharing->findings.items, compare_findings, sharing);
    LW_EACH (each, sharing->findings) {
        lw_finding *finding = *each;
        sharing->significant_count += is_significant(sharing, finding);
        if (finding->fields.count == MOST_NAMES)
            name_shown_fields(finding, &sharing->arena);
        if (finding->is_by_turns && finding->lines > 4 * sharing->threads)
            finding->fix =
                "Give each thread a contiguous part of the array, not elements by turns.";
    }
    find_completeness(sharing);
}

void lw_sharing_free(lw_sharing *sharing)
{
    LW_EACH (finding, sharing->findings) {
        free_sharers(*finding);
        free((*finding)->sharers.items);
        free((*finding)->sites.items);
        free((*finding)->cells.items);
        free((void *)(*finding)->fields.items);
        free((void *)(*finding)->sources.items);
    }
    free((void *)sharing->findings.items);
    free((void *)sharing->warnings.items);
    lw_map_free(&sharing->by_key);
    lw_arena_free(&sharing->arena);
}

bool lw_has_false_sharing(const lw_sharing *sharing)
{
    for (size_t i = 0; i < sharing->significant_count; i++)
        if (sharing->findings.items[i]->kind == LW_SHARING_FALSE)
            return true;
    return false;
}

/* A core that has won a line gets a run of accesses done before it loses it again. */
double lw_finding_seconds(const lw_sharing *sharing, const lw_finding *finding)
{
    if (sharing->source == LW_FROM_SAMPLES)
        return 1e-9 * (double)finding->transfers;
    const double accesses_a_run = 8;
    return SECONDS_A_TRANSFER *
           LW_MIN((double)finding->transfers, (double)sharing->accesses / accesses_a_run);
}
