/* What run logs say, added up, and written as sections. A new section is a file with an
 * lw_report_section, and a row of the table in report.c. */
#ifndef LINEWISE_REPORT_REPORT_H
#define LINEWISE_REPORT_REPORT_H

#include "classify/verdict.h"
#include "html/html.h"
#include "log/reader.h"
#include "misses/misses.h"
#include "runtime/hooks/format.h"
#include "sharing/sharing.h"
#include "show/page.h"
#include "support/arena.h"
#include "support/map.h"

#include <stdio.h>

typedef struct lw_report_site lw_report_site;

typedef struct lw_error_total {
    const lw_report_site *origin;
    lw_error_code code;
    uint64_t count;
} lw_error_total;

/* A place in the source, over all the logs. Which totals it has depends on its kind. */
struct lw_report_site {
    const char *file, *function, *callee, *module;
    bool is_in_library;
    unsigned line, column;
    uint64_t calls;

    uint64_t bytes, peak_bytes; /* the peak is the greatest in one process */
    int64_t live_bytes, live_blocks;
    bool may_miss_frees;

    uint64_t faults;

    lw_log_latency *latency; /* NULL if it was not reached */

    LW_VECTOR(lw_error_total) errors;
    uint64_t error_count;
};

typedef LW_VECTOR(lw_report_site *) lw_site_list;

/* The error that a thread held last. */
typedef struct lw_thread_error {
    uint32_t thread;
    lw_error_code code;
    uint64_t length; /* of the whole path, of which the ends are kept */
    const lw_report_site *path[LW_ERROR_PATH_LENGTH];
} lw_thread_error;

/* A zeroed report is empty. */
typedef struct lw_report {
    lw_site_list sites[LW_SITE_KINDS];
    LW_VECTOR(lw_thread_error) thread_errors;
    lw_miss_profile misses;
    lw_sharing sharing;
    LW_VECTOR(const char *) warnings;
    lw_map places; /* the hash of a place → its site */
    lw_arena arena;
    struct {
        const char *tree_path; /* the user's choice of tree, if any */
        const char *processor; /* that a file from `perf stat` is from; NULL for this one */
        const char *path;      /* of the file that has the counts */
        lw_classification reached;
    } verdict;
} lw_report;

/* Adds a log, which may still be being written. */
bool lw_report_add(lw_report *report, const char *path, lw_error *error);

/* Call it after the last log. */
void lw_report_finish(lw_report *report);

/* As lw_report_add(), but the file may also be from `perf stat -x`. */
bool lw_report_add_file(lw_report *report, const char *path, lw_error *error);

/* Gives a finished report its verdict, if it has counts of events. */
bool lw_report_classify(lw_report *report, lw_error *error);

void lw_report_free(lw_report *report);

bool lw_report_is_empty(const lw_report *report);

/* Whether a user can ask about a finding of this name. */
bool lw_report_is_finding(const char *name);
bool lw_report_has_finding(const lw_report *report, const char *name);
/* Whether the runs looked for it at all. */
bool lw_report_can_tell(const lw_report *report, const char *name);

void lw_report_write_text(const lw_page *page, const lw_report *report);
void lw_report_write_json(FILE *file, const lw_report *report);
void lw_report_write_html(lw_html *html, const lw_report *report, const char *const *logs,
                          size_t log_count);

/* As Linux's /proc/allocinfo. */
void lw_report_write_allocinfo(FILE *file, const lw_report *report);

/* "file:line  callee in function", and the same as the members of a JSON object. */
void lw_write_site(FILE *file, const lw_report_site *site);
void lw_write_site_members(FILE *file, const lw_report_site *site);

#endif
