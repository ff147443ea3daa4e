/* Writes what a search for leaks found. */
#ifndef LINEWISE_LEAKS_REPORT_H
#define LINEWISE_LEAKS_REPORT_H

#include "html/html.h"
#include "leaks/leaks.h"

void lw_leaks_write_text(const lw_leaks *leaks, const lw_page *page);
void lw_leaks_write_json(const lw_leaks *leaks, FILE *file);
void lw_leaks_write_html(const lw_leaks *leaks, lw_html *html);

/* SARIF 2.1.0. Files under the current folder get relative names, as code scanning wants. */
void lw_leaks_write_sarif(const lw_leaks *leaks, const char *version, FILE *file);

#endif
