/* A report as the parts of a page. The script words the answer, from whichever sections there are.
 */
#include "report/report.h"

static void want_lines(const lw_report *report, lw_sources *sources)
{
    LW_EACH (finding, report->sharing.findings)
        LW_EACH (site, (*finding)->sites)
            lw_sources_want(sources, site->path, site->line);
    LW_EACH (row, report->misses.rows[LW_BY_LINE])
        lw_sources_want(sources, (*row)->path, (*row)->line);
    for (size_t kind = 0; kind < LW_SITE_KINDS; kind++)
        LW_EACH (site, report->sites[kind])
            lw_sources_want(sources, (*site)->file, (*site)->line);
}

static void add_lines(lw_html *html, const char *name, const char *const *lines, size_t count)
{
    lw_html_begin_words(html, name);
    for (size_t i = 0; i < count; i++) {
        lw_write_visible(html->stream, lines[i]);
        fputc('\n', html->stream);
    }
}

void lw_report_write_html(lw_html *html, const lw_report *report, const char *const *logs,
                          size_t log_count)
{
    add_lines(html, "subject", logs, log_count);
    add_lines(html, "doubts", report->warnings.items, report->warnings.count);
    lw_line_maps maps = {0};
    for (size_t i = 0; i < report->sharing.significant_count; i++)
        LW_PUSH(maps, lw_finding_map(report->sharing.findings.items[i]));
    lw_html_add_maps(html, maps);
    lw_html_begin_json(html, "result");
    lw_report_write_json(html->stream, report);
    want_lines(report, &html->sources);
}
