/* Adds up the counters. A site's counts are exact, and so are those of its line, function and
 * field. They are shared among objects as its samples are. */
#include "misses/misses.h"

#include "support/hash.h"
#include "support/search.h"
#include "watched/object.h"

enum {
    MOST_SEATS = 1 << 16
};

typedef struct site_total {
    uint32_t id;
    lw_miss_counts counts;
    LW_VECTOR(const lw_log_cache_sample *) samples;
} site_total;

typedef struct reading {
    lw_miss_profile *misses;
    lw_watched_run *run;
    LW_VECTOR(site_total) sites;
    lw_map places; /* by id: one more than its index there */
    LW_VECTOR(lw_event_counts) seats;
} reading;

static uint64_t hash_of(uint64_t seed, const char *text)
{
    return lw_hash_mix(seed, lw_hash_bytes(text, strlen(text)));
}

static lw_miss_row *row_for(lw_miss_profile *misses, lw_miss_table table, const char *name,
                            uint64_t key)
{
    uint64_t *known = lw_map_at(&misses->by_key, hash_of(lw_hash_mix(key, table), name));
    if (!*known) {
        lw_miss_row *row = LW_ARENA_NEW(&misses->arena, lw_miss_row, 1);
        row->name = lw_arena_string(&misses->arena, name);
        LW_PUSH(misses->rows[table], row);
        *known = (uintptr_t)row;
    }
    return (lw_miss_row *)(uintptr_t)*known;
}

static void add_counts(lw_miss_counts *sum, const lw_miss_counts *more)
{
    for (int writes = 0; writes < 2; writes++) {
        sum->accesses[writes] += more->accesses[writes];
        sum->l1_misses[writes] += more->l1_misses[writes];
        sum->last_level_misses[writes] += more->last_level_misses[writes];
    }
    sum->transfers += more->transfers;
}

static site_total *total_for(reading *read, uint32_t id)
{
    uint64_t *place = lw_map_at(&read->places, id);
    if (!*place) {
        LW_PUSH(read->sites, {.id = id});
        *place = read->sites.count;
    }
    return &read->sites.items[*place - 1];
}

static void add_site(reading *read, const lw_log_cache_counters *counters,
                     const lw_watch_site *site)
{
    const lw_log_site_counts *counted = lw_counts_of(counters, site);
    bool writes = site->kind == LW_WATCH_WRITE;
    lw_miss_counts counts = {.transfers = counted->transfers};
    counts.accesses[writes] = lw_site_accesses(counters, site);
    counts.l1_misses[writes] = lw_misses_from(counted, LW_FOUND_IN_L2);
    counts.last_level_misses[writes] = lw_misses_from(counted, LW_FOUND_IN_MEMORY);
    if (counts.accesses[writes])
        add_counts(&total_for(read, counters->function + site->place / LW_SITE_ID_UNIT)->counts,
                   &counts);
}

static void add_counters(reading *read, const lw_log_record *record)
{
    const lw_log_cache_counters *counters = record->payload;
    lw_watched_function *function = record->size >= sizeof *counters
                                        ? lw_watched_function_at(read->run, counters->function)
                                        : NULL;
    const lw_watch_function *described = function ? function->description : NULL;
    if (!described || !described->block_count || counters->block_count != described->block_count ||
        record->size < lw_counters_size(described) || counters->seat >= MOST_SEATS) {
        lw_watched_note_damage(read->run);
        return;
    }
    for (uint32_t i = 0; i < described->site_count; i++)
        add_site(read, counters, &described->sites[i]);
    LW_EXTEND(read->seats, counters->seat + 1);
    const char *name = lw_watched_function_name(read->run, function);
    lw_add_events(&row_for(read->misses, LW_BY_FUNCTION, name, 0)->events, described, counters);
    lw_add_events(&read->seats.items[counters->seat], described, counters);
    lw_add_events(&read->misses->events, described, counters);
}

/* How the samples weigh for accesses, L1 misses and LL misses. A kind with none goes as the one
 * before. */
typedef struct weights {
    double of[3];
} weights;

static weights weights_of(const lw_log_cache_sample *sample, const weights *all)
{
    weights own = {
        {(double)sample->accesses, (double)sample->l1_misses, (double)sample->last_level_misses}};
    for (int i = 0; all && i < 3; i++)
        own.of[i] = all->of[i] > 0   ? own.of[i] / all->of[i]
                    : i              ? own.of[i - 1]
                    : all->of[1] > 0 ? own.of[1] / all->of[1]
                                     : 0;
    return own;
}

/* Takes a share of a count, such that the shares up to 1 add up to it. */
static uint64_t share_of(uint64_t count, double before, double after)
{
    const double largest = 0x1p63;
    return (uint64_t)LW_MIN((double)count * after + 0.5, largest) -
           (uint64_t)LW_MIN((double)count * before + 0.5, largest);
}

static void add_to_objects(reading *read, const site_total *site)
{
    weights all = {{0}}, before = {{0}};
    LW_EACH (sample, site->samples)
        for (int i = 0; i < 3; i++)
            all.of[i] += weights_of(*sample, NULL).of[i];
    if (all.of[0] + all.of[1] == 0) {
        add_counts(&row_for(read->misses, LW_BY_OBJECT, "not sampled", 0)->counts, &site->counts);
        return;
    }
    LW_EACH (sample, site->samples) {
        weights after = weights_of(*sample, &all);
        for (int i = 0; i < 3; i++)
            after.of[i] += before.of[i];
        lw_miss_counts part = {.transfers =
                                   share_of(site->counts.transfers, before.of[0], after.of[0])};
        for (int writes = 0; writes < 2; writes++) {
            part.accesses[writes] =
                share_of(site->counts.accesses[writes], before.of[0], after.of[0]);
            part.l1_misses[writes] =
                share_of(site->counts.l1_misses[writes], before.of[1], after.of[1]);
            part.last_level_misses[writes] =
                share_of(site->counts.last_level_misses[writes], before.of[2], after.of[2]);
        }
        lw_run_object object = lw_run_object_of(
            read->run, &(lw_log_object){.site = (*sample)->object}, (*sample)->address);
        add_counts(&row_for(read->misses, LW_BY_OBJECT, object.name, 0)->counts, &part);
        before = after;
    }
}

static void add_to_field(reading *read, const lw_named_site *site, const lw_miss_counts *counts)
{
    lw_run_object record = {.element = lw_site_type(read->run, site)};
    if (!record.element)
        return;
    lw_field_path field = lw_field_at(&record, site->raw.detail & ~LW_OFFSET_VARIES);
    const char *members = lw_field_members(&field, &read->run->arena);
    if (!members)
        return;
    bool is_known = !(site->raw.detail & LW_OFFSET_VARIES);
    for (unsigned i = 0; i < field.depth; i++)
        is_known |= !field.steps[i].member;
    const char *type = record.element->name ? record.element->name : "struct";
    const char *name = is_known ? lw_arena_format(&read->run->arena, "%s.%s", type, members)
                                : lw_arena_format(&read->run->arena, "%s, several fields", type);
    add_counts(&row_for(read->misses, LW_BY_FIELD, name, 0)->counts, counts);
}

static void add_to_rows(reading *read, const site_total *total)
{
    lw_miss_profile *misses = read->misses;
    lw_named_site site = lw_watched_site(read->run, total->id);
    lw_miss_row *function =
        row_for(misses, LW_BY_FUNCTION, lw_watched_function_name(read->run, site.function), 0);
    lw_miss_row *line = row_for(misses, LW_BY_LINE, lw_site_source(read->run, &site),
                                hash_of(hash_of(0, site.path), function->name));
    line->function = function->name;
    line->path = line->path ? line->path : lw_arena_string(&misses->arena, site.path);
    line->line = site.raw.line;
    add_counts(&misses->total, &total->counts);
    add_counts(&function->counts, &total->counts);
    add_counts(&line->counts, &total->counts);
    add_to_objects(read, total);
    add_to_field(read, &site, &total->counts);
}

static void read_geometry(reading *read, const lw_log_record *record)
{
    const char *list = lw_log_record_string(record, 0);
    lw_cache_geometry geometry = lw_cache_host_geometry();
    lw_cache_text complaint;
    if (!list || !lw_cache_geometry_parse(list, &geometry, &complaint))
        return;
    if (!read->misses->geometry.line_size)
        read->misses->geometry = geometry;
    else if (strcmp(lw_cache_geometry_text(&read->misses->geometry).text, list) != 0)
        LW_PUSH(read->run->warnings,
                lw_arena_format(&read->run->arena, "%s is of other caches than the first log: %s",
                                read->run->log->path, list));
}

static void read_record(reading *read, const lw_log_record *record)
{
    const lw_log_cache_sample *sample = record->payload;
    if (record->type == LW_LOG_CACHE_COUNTERS) {
        add_counters(read, record);
    } else if (record->type == LW_LOG_CACHE_SAMPLE && record->size >= sizeof *sample) {
        site_total *total = total_for(read, sample->site);
        LW_PUSH(total->samples, sample);
    } else if (record->type == LW_LOG_CACHE_GEOMETRY) {
        read_geometry(read, record);
    } else if (record->type == LW_LOG_MODULE && !read->misses->program) {
        read->misses->program =
            lw_arena_string(&read->misses->arena, ((const lw_log_module *)record->payload)->path);
    }
}

void lw_misses_add(lw_miss_profile *misses, lw_watched_run *run)
{
    reading read = {misses, .run = run};
    LW_EACH (record, run->log->records)
        read_record(&read, record);
    LW_EACH (site, read.sites) {
        if (lw_both(site->counts.accesses))
            add_to_rows(&read, site);
        free((void *)site->samples.items);
    }
    if (!misses->is_present)
        lw_cut_slices(misses, run->log, read.seats.items, read.seats.count);
    misses->is_present = true;
    misses->threads += run->process.threads;
    free(read.sites.items);
    free(read.seats.items);
    lw_map_free(&read.places);
}

static int compare_rows(const void *left, const void *right)
{
    const lw_miss_row *a = *(lw_miss_row *const *)left, *b = *(lw_miss_row *const *)right;
    uint64_t first = LW_MAX(lw_both(a->counts.l1_misses), a->counts.transfers);
    uint64_t second = LW_MAX(lw_both(b->counts.l1_misses), b->counts.transfers);
    if (first != second)
        return LW_COMPARE(second, first);
    int order = LW_COMPARE(lw_both(b->counts.accesses), lw_both(a->counts.accesses));
    return order ? order : strcmp(a->name, b->name);
}

void lw_misses_finish(lw_miss_profile *misses)
{
    for (lw_miss_table table = 0; table < LW_MISS_TABLES; table++)
        LW_SORT(misses->rows[table], compare_rows);
}

void lw_misses_free(lw_miss_profile *misses)
{
    for (lw_miss_table table = 0; table < LW_MISS_TABLES; table++)
        free((void *)misses->rows[table].items);
    free(misses->slices.items);
    lw_map_free(&misses->by_key);
    lw_arena_free(&misses->arena);
}
