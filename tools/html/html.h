/* A result as one self-contained page. The page is a row of parts, each either words or JSON, and a
 * script that draws them. docs/reports.md lists the parts. */
#ifndef LINEWISE_HTML_HTML_H
#define LINEWISE_HTML_HTML_H

#include "html/sources.h"
#include "show/map.h"
#include "show/show.h"

typedef struct lw_html {
    /* Takes the content of the current part. Nothing written here can end it, or become markup. */
    FILE *stream;
    lw_sources sources;

    FILE *output;
    const char *command;
    const struct lw_part_syntax *part; /* NULL until there is one; so far nothing is written */
} lw_html;

/* The script knows what to draw by `command`, which is the title: `linewise show`. */
lw_html *lw_html_new(FILE *output, const char *command);

/* Each begins a part. Words can be read without the script. */
void lw_html_begin_words(lw_html *html, const char *name);
void lw_html_begin_json(lw_html *html, const char *name);

/* A part with line maps, which this frees. */
void lw_html_add_maps(lw_html *html, lw_line_maps maps);

/* Ends a page that has a part, with the source lines that were asked for. */
void lw_html_finish(lw_html *html, const lw_source_policy *policy);
void lw_html_free(lw_html *html);

/* tree.c: a part with the paths of the distillate that `names` is for, and the definitions of all
 * names so far. Their lines are asked of `sources`, unless that is NULL. */
void lw_html_add_tree(lw_html *html, const char *name, lw_names *names,
                      const lw_show_options *options, lw_sources *sources);

/* All the parts of the page of `show`. */
void lw_html_show(lw_html *html, const lw_distillate *distillate, const lw_show_options *options);

#endif
