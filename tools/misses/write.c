/* The counts as text, as JSON and in Cachegrind's format. */
#include "misses/misses.h"

#include "show/escape.h"
#include "show/json.h"

#include <inttypes.h>

enum {
    ROWS_SHOWN = 10
};

static const struct {
    const char *heading, *key, *name_key;
} tables[LW_MISS_TABLES] = {
    {"source line", "lines", "source"},
    {"function", "functions", "function"},
    {"object", "objects", "object"},
    {"field", "fields", "field"},
};

static void write_counts(FILE *file, const lw_miss_profile *misses, const lw_miss_counts *counts)
{
    uint64_t accesses = lw_both(counts->accesses), missed = lw_both(counts->l1_misses);
    fprintf(file, "%15s %14s %5.1f%% %14s", lw_group_digits(accesses).digits,
            lw_group_digits(missed).digits,
            accesses ? 100.0 * (double)missed / (double)accesses : 0,
            lw_group_digits(lw_both(counts->last_level_misses)).digits);
    if (misses->total.transfers)
        fprintf(file, " %14s", lw_group_digits(counts->transfers).digits);
    fputs("  ", file);
}

static void write_heading(const lw_page *page, const lw_miss_profile *misses, const char *what)
{
    char *heading =
        lw_format("%15s %14s %6s %14s%s%s%s", "accesses", "L1d misses", "rate", "LL misses",
                  misses->total.transfers ? "      transfers" : "", *what ? "  " : "", what);
    fputc('\n', page->file);
    lw_page_write(page, LW_STYLE_FAINT, heading);
    fputc('\n', page->file);
    free(heading);
}

static void write_table(const lw_page *page, const lw_miss_profile *misses, lw_miss_table table)
{
    size_t count = misses->rows[table].count;
    if (count)
        write_heading(page, misses, tables[table].heading);
    for (size_t i = 0; i < LW_MIN(count, ROWS_SHOWN); i++) {
        const lw_miss_row *row = misses->rows[table].items[i];
        write_counts(page->file, misses, &row->counts);
        lw_page_write(page, LW_STYLE_STRONG, row->name);
        if (row->function && *row->path) {
            fputs(" in ", page->file);
            lw_page_write(page, LW_STYLE_PLAIN, row->function);
        }
        fputc('\n', page->file);
    }
    if (count > ROWS_SHOWN)
        fprintf(page->file, "%15s and %zu more\n", "", count - ROWS_SHOWN);
}

void lw_misses_write_text(const lw_page *page, const lw_miss_profile *misses)
{
    fprintf(page->file, "Cache: %s\n", lw_cache_geometry_text(&misses->geometry).text);
    write_heading(page, misses, "");
    write_counts(page->file, misses, &misses->total);
    fprintf(page->file, "in all, in %" PRIu64 " thread%s\n", misses->threads,
            misses->threads == 1 ? "" : "s");
    for (lw_miss_table table = 0; table < LW_MISS_TABLES; table++)
        write_table(page, misses, table);
}

static void write_counts_json(FILE *file, const lw_miss_counts *counts)
{
    fprintf(file,
            "\"data_accesses\": %" PRIu64 ", \"l1d_misses\": %" PRIu64 ", \"ll_misses\": %" PRIu64
            ", \"writes\": %" PRIu64 ", \"transfers\": %" PRIu64,
            lw_both(counts->accesses), lw_both(counts->l1_misses),
            lw_both(counts->last_level_misses), counts->accesses[true], counts->transfers);
}

void lw_misses_write_json(FILE *file, const lw_miss_profile *misses)
{
    fputc('{', file);
    write_counts_json(file, &misses->total);
    lw_json_member(file, "geometry", lw_cache_geometry_text(&misses->geometry).text);
    fprintf(file, ", \"threads\": %" PRIu64, misses->threads);
    for (lw_miss_table table = 0; table < LW_MISS_TABLES; table++) {
        fprintf(file, ",\n  \"%s\": [", tables[table].key);
        LW_EACH (row, misses->rows[table]) {
            fputs(row == misses->rows[table].items ? "\n   {" : ",\n   {", file);
            write_counts_json(file, &(*row)->counts);
            lw_json_member(file, tables[table].name_key, (*row)->name);
            lw_json_member(file, "function", (*row)->function);
            lw_json_member(file, "file", (*row)->path);
            fputc('}', file);
        }
        fputc(']', file);
    }
    fputc('}', file);
}

static void write_cachegrind_counts(FILE *file, const lw_miss_counts *counts)
{
    for (int writes = 0; writes < 2; writes++)
        fprintf(file, " %" PRIu64 " %" PRIu64 " %" PRIu64, counts->accesses[writes],
                counts->l1_misses[writes], counts->last_level_misses[writes]);
    fputc('\n', file);
}

static void write_cachegrind_name(FILE *file, const char *key, const char *name)
{
    fputs(key, file);
    lw_write_visible(file, name && *name ? name : "???");
    fputc('\n', file);
}

static void describe_level(FILE *file, const char *name, const lw_cache_geometry *geometry,
                           lw_cache_place place)
{
    fprintf(file, "desc: %s cache: %" PRIu64 " B, %" PRIu32 " B, %" PRIu32 "-way associative\n",
            name, geometry->levels[place].size, geometry->line_size, geometry->levels[place].ways);
}

void lw_misses_write_cachegrind(FILE *file, const lw_miss_profile *misses)
{
    describe_level(file, "D1", &misses->geometry, LW_CACHE_L1D);
    describe_level(file, "LL", &misses->geometry, LW_CACHE_LL);
    write_cachegrind_name(file, "cmd: ", misses->program);
    fputs("events: Dr D1mr DLmr Dw D1mw DLmw\n", file);
    LW_EACH (row, misses->rows[LW_BY_LINE]) {
        write_cachegrind_name(file, "fl=", (*row)->path);
        write_cachegrind_name(file, "fn=", (*row)->function);
        fprintf(file, "%" PRIu32, (*row)->line);
        write_cachegrind_counts(file, &(*row)->counts);
    }
    fputs("summary:", file);
    write_cachegrind_counts(file, &misses->total);
}
