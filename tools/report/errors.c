/* The section on errors: what each site returned and where that began, and the error that each
 * thread held last. */
#include "report/section.h"

#include "show/json.h"

#include <inttypes.h>

static void add_count(const lw_log_sites *sites, const lw_log_error_count *read)
{
    lw_report_site *site = lw_find_site(sites, LW_SITE_ERRORS, read->site);
    const lw_report_site *origin = lw_find_site(sites, LW_SITE_ERRORS, read->origin);
    if (!site || !origin || !read->count)
        return;
    site->error_count += read->count;
    LW_EACH (total, site->errors) {
        if (total->origin == origin && lw_is_same_error(total->code, read->code)) {
            total->count += read->count;
            return;
        }
    }
    LW_PUSH(site->errors, (lw_error_total){origin, read->code, read->count});
}

static size_t kept_length(uint64_t length)
{
    return LW_MIN(length, LW_ERROR_PATH_LENGTH);
}

static void add_held(lw_report *report, const lw_log_sites *sites, const lw_log_held_errors *read)
{
    if (!read->count || read->count > LW_ERRORS_HELD)
        return;
    const lw_held_error *last = &read->errors[read->count - 1];
    lw_thread_error error = {.thread = read->thread, .code = last->code, .length = last->length};
    for (size_t i = 0; i < kept_length(error.length); i++)
        if (!(error.path[i] = lw_find_site(sites, LW_SITE_ERRORS, last->path[i])))
            return;
    LW_PUSH(report->thread_errors, error);
}

static void add(lw_report *report, const lw_run_log *log, const lw_log_sites *sites)
{
    LW_EACH (record, log->records) {
        if (record->type == LW_LOG_ERROR_COUNT && record->size >= sizeof(lw_log_error_count))
            add_count(sites, record->payload);
        if (record->type == LW_LOG_HELD_ERRORS && record->size >= sizeof(lw_log_held_errors))
            add_held(report, sites, record->payload);
    }
}

static uint64_t weight(const lw_report_site *site)
{
    return site->error_count;
}

static void finish(lw_report *report)
{
    lw_rank_sites(&report->sites[LW_SITE_ERRORS], weight);
}

static void free_errors(lw_report *report)
{
    LW_EACH (site, report->sites[LW_SITE_ERRORS])
        free((*site)->errors.items);
    free(report->thread_errors.items);
}

static bool is_present(const lw_report *report)
{
    return report->sites[LW_SITE_ERRORS].count;
}

static void write_code(FILE *file, lw_error_code code)
{
    fprintf(file, "%" PRId64, code.value);
    if (!code.is_sentinel || !code.number)
        return;
    const char *name = strerrorname_np(code.number);
    if (name)
        fprintf(file, " (errno %s)", name);
    else
        fprintf(file, " (errno %d)", code.number);
}

static void write_thread_text(FILE *file, const lw_thread_error *error)
{
    fprintf(file, "Thread %" PRIu32 " last held ", error->thread);
    write_code(file, error->code);
    for (size_t i = 0; i < kept_length(error->length); i++) {
        if (i == LW_ERROR_PATH_LENGTH - 1 && error->length > LW_ERROR_PATH_LENGTH)
            fprintf(file, "\n  and %" PRIu64 " more", error->length - LW_ERROR_PATH_LENGTH);
        fputs(i ? "\n  came through " : "\n  began at     ", file);
        lw_write_site(file, error->path[i]);
    }
    fputc('\n', file);
}

static void write_text(const lw_page *page, const lw_report *report)
{
    FILE *file = page->file;
    lw_page_write(page, LW_STYLE_STRONG, "Errors");
    fprintf(file, "\n%12s %12s  site\n", "calls", "errors");
    LW_EACH (each, report->sites[LW_SITE_ERRORS]) {
        const lw_report_site *site = *each;
        if (!site->calls)
            continue;
        fprintf(file, "%12" PRIu64 " %12" PRIu64 "  ", site->calls, site->error_count);
        lw_write_site(file, site);
        LW_EACH (total, site->errors) {
            fprintf(file, "\n%25" PRIu64 "    returned ", total->count);
            write_code(file, total->code);
            fputs(total->origin == site ? ", which began here" : ", which began at ", file);
            if (total->origin != site)
                lw_write_site(file, total->origin);
        }
        fputc('\n', file);
    }
    lw_write_unreached(file, &report->sites[LW_SITE_ERRORS], "finished no call");
    LW_EACH (error, report->thread_errors)
        write_thread_text(file, error);
}

static void write_code_members(FILE *file, lw_error_code code)
{
    fprintf(file, "\"code\": %" PRId64, code.value);
    if (code.is_sentinel)
        fprintf(file, ", \"errno\": %d", code.number);
    if (code.is_sentinel && code.number)
        lw_json_member(file, "errno_name", strerrorname_np(code.number));
}

static void write_members(FILE *file, const lw_report_site *site)
{
    fprintf(file, ", \"calls\": %" PRIu64 ", \"returned\": [", site->calls);
    LW_EACH (total, site->errors) {
        fputs(total == site->errors.items ? "{" : ", {", file);
        write_code_members(file, total->code);
        fprintf(file, ", \"count\": %" PRIu64 ", \"origin\": {", total->count);
        lw_write_site_members(file, total->origin);
        fputs("}}", file);
    }
    fputc(']', file);
}

static void write_json(FILE *file, const lw_report *report)
{
    lw_write_site_array(file, "errors", &report->sites[LW_SITE_ERRORS], write_members);
    fputs(",\n \"held_errors\": [", file);
    LW_EACH (error, report->thread_errors) {
        fprintf(file, "%s\n  {\"thread\": %" PRIu32 ", ",
                error == report->thread_errors.items ? "" : ",", error->thread);
        write_code_members(file, error->code);
        fprintf(file, ", \"length\": %" PRIu64 ", \"path\": [", error->length);
        for (size_t i = 0; i < kept_length(error->length); i++) {
            fputs(i ? ", {" : "{", file);
            lw_write_site_members(file, error->path[i]);
            fputc('}', file);
        }
        fputs("]}", file);
    }
    fputc(']', file);
}

const lw_report_section lw_error_section = {
    .add = add,
    .finish = finish,
    .free = free_errors,
    .is_present = is_present,
    .write_text = write_text,
    .write_json = write_json,
};
