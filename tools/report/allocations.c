/* The section on allocations: the threads' counters added up by site. */
#include "report/section.h"

#include "show/escape.h"

#include <inttypes.h>

/* The sums are unsigned, so that a damaged log can only make them wrap. */
static void add_counter(lw_report_site *site, const lw_alloc_counter *counter)
{
    site->calls += counter->calls;
    site->bytes += counter->bytes;
    site->live_blocks = (int64_t)((uint64_t)site->live_blocks + counter->calls - counter->frees);
    site->live_bytes =
        (int64_t)((uint64_t)site->live_bytes + (uint64_t)counter->high - (uint64_t)counter->slack);
}

static void add(lw_report *report, const lw_run_log *log, const lw_log_sites *sites)
{
    (void)report;
    LW_VECTOR(uint64_t) highs = {0};
    LW_EACH (record, log->records) {
        const lw_log_alloc_counters *thread = record->payload;
        if (record->type != LW_LOG_ALLOC_COUNTERS || record->size < sizeof *thread)
            continue;
        size_t count =
            LW_MIN(thread->count, (record->size - sizeof *thread) / sizeof *thread->sites);
        LW_EXTEND(highs, count);
        for (size_t id = 0; id < count; id++) {
            lw_report_site *site = lw_find_site(sites, LW_SITE_ALLOC, id);
            if (site)
                add_counter(site, &thread->sites[id]);
            highs.items[id] += (uint64_t)thread->sites[id].high;
        }
    }
    for (size_t id = 0; id < highs.count; id++) {
        lw_report_site *site = lw_find_site(sites, LW_SITE_ALLOC, id);
        if (site && highs.items[id] <= INT64_MAX)
            site->peak_bytes = LW_MAX(site->peak_bytes, highs.items[id]);
    }
    free(highs.items);
}

/* The threads of a running process are read one after another, so a free can be seen without its
 * allocation. */
static uint64_t at_least_zero(int64_t count)
{
    return count < 0 ? 0 : (uint64_t)count;
}

static uint64_t weight(const lw_report_site *site)
{
    return site->bytes;
}

static void warn_of_missed_frees(lw_report *report)
{
    size_t count = 0;
    LW_EACH (site, report->sites[LW_SITE_ALLOC])
        count += (*site)->may_miss_frees && (*site)->live_blocks > 0;
    if (count)
        LW_PUSH(
            report->warnings,
            lw_arena_format(&report->arena,
                            "the live blocks of %zu site%s are an upper bound: the runtime was not "
                            "in front of the allocator, and may have missed frees",
                            count, count == 1 ? "" : "s"));
}

static bool has_leaks(const lw_report *report)
{
    LW_EACH (site, report->sites[LW_SITE_ALLOC])
        if ((*site)->live_blocks > 0 && !(*site)->may_miss_frees)
            return true;
    return false;
}

static void finish(lw_report *report)
{
    lw_rank_sites(&report->sites[LW_SITE_ALLOC], weight);
    warn_of_missed_frees(report);
}

static bool is_present(const lw_report *report)
{
    return report->sites[LW_SITE_ALLOC].count;
}

static void write_text(const lw_page *page, const lw_report *report)
{
    FILE *file = page->file;
    lw_page_write(page, LW_STYLE_STRONG, "Allocations");
    const lw_site_list *sites = &report->sites[LW_SITE_ALLOC];
    uint64_t calls = 0, bytes = 0, live_bytes = 0, live_blocks = 0;
    fprintf(file, "\n%12s %15s %13s %11s %13s  site\n", "calls", "bytes", "live bytes",
            "live blocks", "peak bytes");
    LW_EACH (each, *sites) {
        const lw_report_site *site = *each;
        if (!site->calls && !site->live_blocks)
            continue;
        fprintf(file, "%12" PRIu64 " %15" PRIu64 " %13" PRIu64 " %11" PRIu64 " %13" PRIu64 "  ",
                site->calls, site->bytes, at_least_zero(site->live_bytes),
                at_least_zero(site->live_blocks), site->peak_bytes);
        lw_write_site(file, site);
        fputc('\n', file);
        calls += site->calls;
        bytes += site->bytes;
        live_bytes += at_least_zero(site->live_bytes);
        live_blocks += at_least_zero(site->live_blocks);
    }
    fprintf(file, "%12" PRIu64 " %15" PRIu64 " %13" PRIu64 " %11" PRIu64 " %13s  total\n", calls,
            bytes, live_bytes, live_blocks, "");
    lw_write_unreached(file, sites, "allocated nothing");
}

static void write_members(FILE *file, const lw_report_site *site)
{
    fprintf(file,
            ", \"calls\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"live_bytes\": %" PRIu64
            ", \"live_blocks\": %" PRIu64 ", \"peak_bytes\": %" PRIu64,
            site->calls, site->bytes, at_least_zero(site->live_bytes),
            at_least_zero(site->live_blocks), site->peak_bytes);
}

static void write_json(FILE *file, const lw_report *report)
{
    lw_write_site_array(file, "allocations", &report->sites[LW_SITE_ALLOC], write_members);
}

const lw_report_section lw_allocation_section = {
    .add = add,
    .finish = finish,
    .is_present = is_present,
    .write_text = write_text,
    .write_json = write_json,
    .finding = "leaks",
    .has_finding = has_leaks,
    .can_tell = is_present,
};

void lw_report_write_allocinfo(FILE *file, const lw_report *report)
{
    fputs("allocinfo - version: 1.0\n#     <size>  <calls> <tag info>\n", file);
    LW_EACH (each, report->sites[LW_SITE_ALLOC]) {
        const lw_report_site *site = *each;
        fprintf(file, "%12" PRIu64 " %8" PRIu64 " ", at_least_zero(site->live_bytes),
                at_least_zero(site->live_blocks));
        lw_write_visible(file, site->file);
        fprintf(file, ":%u ", site->line);
        if (site->is_in_library) {
            fputc('[', file);
            lw_write_visible(file, basename(site->module));
            fputs("] ", file);
        }
        fputs("func:", file);
        lw_write_visible(file, site->function);
        fputc('\n', file);
    }
}
