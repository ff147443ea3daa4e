/* The sections of a report, and what they share. */
#ifndef LINEWISE_REPORT_SECTION_H
#define LINEWISE_REPORT_SECTION_H

#include "report/report.h"

/* The sites of one log, by kind and id. */
typedef struct lw_log_sites {
    lw_map by_id;
} lw_log_sites;

/* NULL if the log has no such site. */
lw_report_site *lw_find_site(const lw_log_sites *sites, enum lw_site_kind kind, uint64_t id);

/* Adds the log's sites to the report. */
void lw_add_sites(lw_report *report, const lw_run_log *log, lw_log_sites *sites);

/* Takes what `run --counters` has put in the log, if anything. */
bool lw_add_counters(lw_report *report, const lw_run_log *log, lw_error *error);

/* Whether a tree has established that class for the whole run. */
bool lw_is_judged(const lw_report *report, lw_class label);

/* A section keeps what it has read in members of lw_report. */
typedef struct lw_report_section {
    /* These three are optional. */
    void (*add)(lw_report *report, const lw_run_log *log, const lw_log_sites *sites);
    void (*finish)(lw_report *report); /* after the last log */
    void (*free)(lw_report *report);

    bool (*is_present)(const lw_report *report);
    void (*write_text)(const lw_page *page, const lw_report *report);
    void (*write_json)(FILE *file, const lw_report *report); /* members, each after a comma */

    /* Optional: what --fail-on calls the section's finding, whether there is one, and whether the
     * logs are of a kind that could have had one. */
    const char *finding;
    bool (*has_finding)(const lw_report *report);
    bool (*can_tell)(const lw_report *report);
} lw_report_section;

extern const lw_report_section lw_allocation_section, lw_fault_section, lw_latency_section,
    lw_error_section, lw_cache_section, lw_sharing_section;

extern const lw_report_section lw_verdict_section;

/* The rest is for sections that list sites. */

/* Puts the heaviest first, and equals in the order of the source. */
void lw_rank_sites(lw_site_list *sites, uint64_t (*weight)(const lw_report_site *site));

/* The member `key`: an object for each site, to which `write_members` adds after a comma. */
void lw_write_site_array(FILE *file, const char *key, const lw_site_list *sites,
                         void (*write_members)(FILE *file, const lw_report_site *site));

/* Says how many sites have no calls, if any. */
void lw_write_unreached(FILE *file, const lw_site_list *sites, const char *what);

#endif
