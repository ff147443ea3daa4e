/* The section on latency: each site's percentiles and histogram. */
#include "report/section.h"

#include <inttypes.h>

enum {
    BAR_WIDTH = 40
};

static const struct {
    const char *name, *key;
    uint64_t thousandths;
} percentiles[] = {
    {"p50", "p50", 500}, {"p90", "p90", 900}, {"p99", "p99", 990}, {"p99.9", "p999", 999}};

static void add_histogram(lw_report *report, lw_report_site *site, const lw_log_latency *part)
{
    uint64_t calls = 0;
    for (unsigned bucket = 0; bucket < LW_LATENCY_BUCKETS; bucket++)
        calls += part->buckets[bucket];
    if (!calls)
        return;
    if (!site->latency) {
        site->latency = LW_ARENA_NEW(&report->arena, lw_log_latency, 1);
        site->latency->shortest = UINT64_MAX;
    }
    lw_log_latency *sum = site->latency;
    site->calls += calls;
    sum->total += part->total;
    sum->shortest = LW_MIN(sum->shortest, part->shortest);
    sum->longest = LW_MAX(sum->longest, part->longest);
    for (unsigned bucket = 0; bucket < LW_LATENCY_BUCKETS; bucket++)
        sum->buckets[bucket] += part->buckets[bucket];
}

static void add(lw_report *report, const lw_run_log *log, const lw_log_sites *sites)
{
    LW_EACH (record, log->records) {
        const lw_log_latency *part = record->payload;
        lw_report_site *site = record->type == LW_LOG_LATENCY && record->size >= sizeof *part
                                   ? lw_find_site(sites, LW_SITE_LATENCY, part->site)
                                   : NULL;
        if (site)
            add_histogram(report, site, part);
    }
}

/* The middle of the bucket that holds the call of that rank. */
static uint64_t percentile(const lw_report_site *site, uint64_t thousandths)
{
    const lw_log_latency *latency = site->latency;
    uint64_t rank = (uint64_t)(((unsigned __int128)site->calls * thousandths + 999) / 1000);
    unsigned bucket = 0;
    for (uint64_t seen = 0;
         bucket < LW_LATENCY_BUCKETS - 1 && (seen += latency->buckets[bucket]) < rank;)
        bucket++;
    uint64_t middle = (lw_latency_bucket_start(bucket) + lw_latency_bucket_start(bucket + 1)) / 2;
    return LW_MAX(latency->shortest, LW_MIN(middle, latency->longest));
}

static uint64_t weight(const lw_report_site *site)
{
    return site->latency ? site->latency->total : 0;
}

static void finish(lw_report *report)
{
    lw_rank_sites(&report->sites[LW_SITE_LATENCY], weight);
}

static bool is_present(const lw_report *report)
{
    return report->sites[LW_SITE_LATENCY].count;
}

static void write_time(FILE *file, uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double time = (double)nanoseconds;
    size_t unit = 0;
    for (; time >= 999.5 && unit < LW_COUNT(units) - 1; unit++)
        time /= 1000;
    int decimals = !unit || time >= 99.95 ? 0 : time >= 9.995 ? 1 : 2;
    fprintf(file, " %5.*f %-2s", decimals, time, units[unit]);
}

/* A bar for each power of two that has calls. */
static void write_bars(FILE *file, const lw_report_site *site)
{
    uint64_t counts[64] = {0}, most = 1;
    for (unsigned bucket = 0; bucket < LW_LATENCY_BUCKETS; bucket++) {
        uint64_t *count = &counts[63 - __builtin_clzll(lw_latency_bucket_start(bucket) | 1)];
        *count += site->latency->buckets[bucket];
        most = LW_MAX(most, *count);
    }
    for (unsigned power = 0; power < LW_COUNT(counts); power++) {
        if (!counts[power])
            continue;
        fprintf(file, "%12" PRIu64 "    under", counts[power]);
        write_time(file, 2ULL << power);
        fputs("  ", file);
        for (int i = 0; i < BAR_WIDTH * ((double)counts[power] / (double)most); i++)
            fputc('#', file);
        fputc('\n', file);
    }
}

static void write_text(const lw_page *page, const lw_report *report)
{
    FILE *file = page->file;
    lw_page_write(page, LW_STYLE_STRONG, "Latency");
    fprintf(file, "\n%12s %8s %8s", "calls", "total", "min");
    for (size_t i = 0; i < LW_COUNT(percentiles); i++)
        fprintf(file, " %8s", percentiles[i].name);
    fprintf(file, " %8s  site\n", "max");
    LW_EACH (each, report->sites[LW_SITE_LATENCY]) {
        const lw_report_site *site = *each;
        if (!site->latency)
            continue;
        fprintf(file, "%12" PRIu64, site->calls);
        write_time(file, site->latency->total);
        write_time(file, site->latency->shortest);
        for (size_t i = 0; i < LW_COUNT(percentiles); i++)
            write_time(file, percentile(site, percentiles[i].thousandths));
        write_time(file, site->latency->longest);
        fputs("  ", file);
        lw_write_site(file, site);
        fputc('\n', file);
        write_bars(file, site);
    }
    lw_write_unreached(file, &report->sites[LW_SITE_LATENCY], "finished no call");
}

static void write_members(FILE *file, const lw_report_site *site)
{
    const lw_log_latency *latency = site->latency;
    fprintf(file, ", \"calls\": %" PRIu64, site->calls);
    if (!latency)
        return;
    fprintf(file, ", \"total_ns\": %" PRIu64 ", \"min_ns\": %" PRIu64 ", \"max_ns\": %" PRIu64,
            latency->total, latency->shortest, latency->longest);
    for (size_t i = 0; i < LW_COUNT(percentiles); i++)
        fprintf(file, ", \"%s_ns\": %" PRIu64, percentiles[i].key,
                percentile(site, percentiles[i].thousandths));
    fputs(", \"histogram\": [", file);
    const char *separator = "";
    for (unsigned bucket = 0; bucket < LW_LATENCY_BUCKETS; bucket++) {
        if (!latency->buckets[bucket])
            continue;
        fprintf(file,
                "%s{\"from_ns\": %" PRIu64 ", \"to_ns\": %" PRIu64 ", \"calls\": %" PRIu64 "}",
                separator, lw_latency_bucket_start(bucket), lw_latency_bucket_start(bucket + 1),
                latency->buckets[bucket]);
        separator = ", ";
    }
    fputc(']', file);
}

static void write_json(FILE *file, const lw_report *report)
{
    lw_write_site_array(file, "latency", &report->sites[LW_SITE_LATENCY], write_members);
}

const lw_report_section lw_latency_section = {
    .add = add,
    .finish = finish,
    .is_present = is_present,
    .write_text = write_text,
    .write_json = write_json,
};
