/* The section on fault injection: the calls of each armed site, and how many were failed. */
#include "report/section.h"

#include <inttypes.h>

static uint64_t weight(const lw_report_site *site)
{
    return site->faults;
}

static void finish(lw_report *report)
{
    lw_rank_sites(&report->sites[LW_SITE_FAULT], weight);
}

static bool is_present(const lw_report *report)
{
    return report->sites[LW_SITE_FAULT].count;
}

static void write_text(const lw_page *page, const lw_report *report)
{
    FILE *file = page->file;
    lw_page_write(page, LW_STYLE_STRONG, "Faults");
    fprintf(file, "\n%12s %12s  site\n", "armed calls", "injected");
    LW_EACH (site, report->sites[LW_SITE_FAULT]) {
        if (!(*site)->calls)
            continue;
        fprintf(file, "%12" PRIu64 " %12" PRIu64 "  ", (*site)->calls, (*site)->faults);
        lw_write_site(file, *site);
        fputc('\n', file);
    }
    lw_write_unreached(file, &report->sites[LW_SITE_FAULT], "were not armed, or not reached");
}

static void write_members(FILE *file, const lw_report_site *site)
{
    fprintf(file, ", \"calls\": %" PRIu64 ", \"injected\": %" PRIu64, site->calls, site->faults);
}

static void write_json(FILE *file, const lw_report *report)
{
    lw_write_site_array(file, "faults", &report->sites[LW_SITE_FAULT], write_members);
}

const lw_report_section lw_fault_section = {
    .finish = finish,
    .is_present = is_present,
    .write_text = write_text,
    .write_json = write_json,
};
