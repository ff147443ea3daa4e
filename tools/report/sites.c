/* Reads the sites of a log, ranks them, and writes where a site is. */
#include "report/section.h"

#include "show/escape.h"
#include "support/hash.h"
#include "support/search.h"

static uint64_t key_of(enum lw_site_kind kind, uint64_t id)
{
    return id * LW_SITE_KINDS + kind;
}

lw_report_site *lw_find_site(const lw_log_sites *sites, enum lw_site_kind kind, uint64_t id)
{
    return lw_map_get_pointer(&sites->by_id, key_of(kind, id));
}

static bool read_place(const lw_run_log *log, const lw_log_record *record, lw_report_site *place)
{
    const lw_log_site *site = record->payload;
    const lw_log_module *module =
        record->size > sizeof *site ? lw_run_log_module(log, site->module) : NULL;
    if (!module || site->kind >= LW_SITE_KINDS)
        return false;
    *place = (lw_report_site){.module = module->path,
                              .is_in_library = site->module != log->records.items[0].offset,
                              .line = site->line,
                              .column = site->column};
    const char **names[] = {&place->file, &place->function, &place->callee};
    for (size_t i = 0, start = sizeof *site; i < LW_COUNT(names); start += strlen(*names[i++]) + 1)
        if (!(*names[i] = lw_log_record_string(record, start)))
            return false;
    return true;
}

static lw_report_site *site_at(lw_report *report, enum lw_site_kind kind, lw_report_site *place)
{
    const char **names[] = {&place->file, &place->function, &place->callee, &place->module};
    uint64_t hash = lw_hash_mix(lw_hash_mix(kind + 1, place->line), place->column);
    for (size_t i = 0; i < LW_COUNT(names); i++)
        hash = lw_hash_mix(hash, lw_hash_bytes(*names[i], strlen(*names[i])));
    lw_report_site *site = lw_map_get_pointer(&report->places, hash);
    if (site)
        return site;
    for (size_t i = 0; i < LW_COUNT(names); i++)
        *names[i] = lw_arena_string(&report->arena, *names[i]);
    site = lw_arena_copy(&report->arena, place, sizeof *place);
    lw_map_put_pointer(&report->places, hash, site);
    LW_PUSH(report->sites[kind], site);
    return site;
}

void lw_add_sites(lw_report *report, const lw_run_log *log, lw_log_sites *sites)
{
    size_t damaged = 0;
    LW_EACH (record, log->records) {
        lw_report_site place;
        if (record->type != LW_LOG_SITE)
            continue;
        if (!read_place(log, record, &place)) {
            damaged++;
            continue;
        }
        const lw_log_site *read = record->payload;
        lw_report_site *site = site_at(report, read->kind, &place);
        lw_map_put_pointer(&sites->by_id, key_of(read->kind, read->id), site);
        if (read->kind == LW_SITE_ALLOC)
            site->peak_bytes = LW_MAX(site->peak_bytes, read->peak);
        else
            site->calls += read->calls;
        site->faults += read->faults;
        site->may_miss_frees |= read->may_miss_frees != 0;
    }
    if (damaged)
        LW_PUSH(report->warnings, lw_arena_format(&report->arena, "%s has %zu damaged call sites",
                                                  log->path, damaged));
}

static int compare_sites(const void *left, const void *right, void *context)
{
    uint64_t (*const *weight)(const lw_report_site *) = (__typeof__(weight))context;
    const lw_report_site *a = *(lw_report_site *const *)left, *b = *(lw_report_site *const *)right;
    uint64_t first = (*weight)(a), second = (*weight)(b);
    const int orders[] = {
        LW_COMPARE(second, first),    strcmp(a->file, b->file),
        LW_COMPARE(a->line, b->line), LW_COMPARE(a->column, b->column),
        strcmp(a->callee, b->callee),
    };
    for (size_t i = 0; i < LW_COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->module, b->module);
}

void lw_rank_sites(lw_site_list *sites, uint64_t (*weight)(const lw_report_site *site))
{
    if (sites->count)
        qsort_r((void *)sites->items, sites->count, sizeof *sites->items, compare_sites,
                (void *)&weight);
}

void lw_write_site(FILE *file, const lw_report_site *site)
{
    lw_write_visible(file, site->file);
    fprintf(file, ":%u:%u ", site->line, site->column);
    lw_write_visible(file, site->callee);
    fputs(*site->function ? " in " : "", file);
    lw_write_visible(file, site->function);
    if (site->is_in_library) {
        fputs(" [", file);
        lw_write_visible(file, basename(site->module));
        fputc(']', file);
    }
}

void lw_write_site_members(FILE *file, const lw_report_site *site)
{
    char *source = lw_format("%s:%u", site->file, site->line);
    fputs("\"source\": ", file);
    lw_write_quoted(file, source);
    fprintf(file, ", \"column\": %u, \"function\": ", site->column);
    lw_write_quoted(file, site->function);
    fputs(", \"callee\": ", file);
    lw_write_quoted(file, site->callee);
    fputs(", \"module\": ", file);
    lw_write_quoted(file, site->module);
    free(source);
}

void lw_write_site_array(FILE *file, const char *key, const lw_site_list *sites,
                         void (*write_members)(FILE *file, const lw_report_site *site))
{
    fprintf(file, ",\n \"%s\": [", key);
    LW_EACH (site, *sites) {
        fputs(site == sites->items ? "\n  {" : ",\n  {", file);
        lw_write_site_members(file, *site);
        write_members(file, *site);
        fputc('}', file);
    }
    fputc(']', file);
}

void lw_write_unreached(FILE *file, const lw_site_list *sites, const char *what)
{
    size_t count = 0;
    LW_EACH (site, *sites)
        count += !(*site)->calls && !(*site)->live_blocks;
    if (count)
        fprintf(file, "Sites that %s: %zu of %zu.\n", what, count, sites->count);
}
