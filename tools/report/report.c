/* Goes through the sections: to read logs, and to write. */
#include "report/section.h"

#include "show/escape.h"

static const lw_report_section *const sections[] = {
    &lw_cache_section, &lw_verdict_section, &lw_sharing_section, &lw_allocation_section,
    &lw_fault_section, &lw_latency_section, &lw_error_section,
};

static bool add_figures(lw_report *report, const lw_run_log *log, lw_error *error)
{
    if (!lw_add_counters(report, log, error))
        return false;
    lw_log_sites sites = {0};
    lw_add_sites(report, log, &sites);
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->add)
            sections[i]->add(report, log, &sites);
    lw_map_free(&sites.by_id);
    return true;
}

bool lw_report_add(lw_report *report, const char *path, lw_error *error)
{
    lw_run_log log;
    bool is_read = lw_run_log_read(&log, path, error) && add_figures(report, &log, error);
    LW_EACH (record, log.records) {
        if (is_read && record->type == LW_LOG_PART) {
            lw_run_log part = lw_run_log_part(&log, record);
            is_read = add_figures(report, &part, error);
            free(part.records.items);
        }
    }
    LW_EACH (warning, log.warnings)
        LW_PUSH(report->warnings, lw_arena_string(&report->arena, *warning));
    lw_run_log_free(&log);
    return is_read;
}

void lw_report_finish(lw_report *report)
{
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->finish)
            sections[i]->finish(report);
}

void lw_report_free(lw_report *report)
{
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->free)
            sections[i]->free(report);
    for (size_t kind = 0; kind < LW_SITE_KINDS; kind++)
        free((void *)report->sites[kind].items);
    free((void *)report->warnings.items);
    lw_map_free(&report->places);
    lw_arena_free(&report->arena);
}

bool lw_report_is_empty(const lw_report *report)
{
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->is_present(report))
            return false;
    return true;
}

static const lw_report_section *section_with(const char *finding)
{
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->finding && strcmp(sections[i]->finding, finding) == 0)
            return sections[i];
    return NULL;
}

bool lw_report_is_finding(const char *name)
{
    return section_with(name);
}

bool lw_report_has_finding(const lw_report *report, const char *name)
{
    const lw_report_section *section = section_with(name);
    return section && section->has_finding(report);
}

bool lw_report_can_tell(const lw_report *report, const char *name)
{
    const lw_report_section *section = section_with(name);
    return section && section->can_tell(report);
}

void lw_report_write_text(const lw_page *page, const lw_report *report)
{
    const char *separator = "";
    for (size_t i = 0; i < LW_COUNT(sections); i++) {
        if (!sections[i]->is_present(report))
            continue;
        fputs(separator, page->file);
        sections[i]->write_text(page, report);
        separator = "\n";
    }
}

void lw_report_write_json(FILE *file, const lw_report *report)
{
    fputs("{\"warnings\": [", file);
    LW_EACH (warning, report->warnings) {
        fputs(warning == report->warnings.items ? "" : ", ", file);
        lw_write_quoted(file, *warning);
    }
    fputc(']', file);
    for (size_t i = 0; i < LW_COUNT(sections); i++)
        if (sections[i]->is_present(report))
            sections[i]->write_json(file, report);
    fputs("}\n", file);
}
