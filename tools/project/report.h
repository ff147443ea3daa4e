/* What the projectors' answers have in common, in words and as JSON. */
#ifndef LINEWISE_PROJECT_REPORT_H
#define LINEWISE_PROJECT_REPORT_H

#include "html/html.h"
#include "project/mix.h"
#include "show/json.h"
#include "show/map.h"

enum {
    LW_PRINTED_ROWS = 16 /* of a table in words; JSON has them all */
};

typedef struct lw_printout {
    lw_page page;
    lw_names *names;
    lw_html *html;  /* NULL unless `page` goes into that */
    lw_arena arena; /* for the texts below; the owner frees it */
} lw_printout;

#define LW_TEXT(report, ...) lw_arena_format(&(report)->arena, __VA_ARGS__)

/* Writes a line, in which the user's names stay text, and frees it. */
void lw_say_line(lw_printout *report, lw_style style, char *line);

#define lw_say_in(report, style, ...) lw_say_line(report, style, lw_format(__VA_ARGS__))
#define lw_say(report, ...) lw_say_in(report, LW_STYLE_PLAIN, __VA_ARGS__)

/* An empty line, and the head of a table. */
#define lw_say_heading(report, ...)                                                                \
    (fputc('\n', (report)->page.file), lw_say_in(report, LW_STYLE_STRONG, __VA_ARGS__))

/* Ends a table that has more than LW_PRINTED_ROWS rows. */
void lw_say_more(lw_printout *report, size_t rows);

/* What the first few names like `t1` stand for. Real code can have thousands. */
void lw_say_definitions(lw_printout *report);

/* What is not known of a mix: its incomplete paths, and then its distillate's omissions. */
void lw_say_doubts(lw_printout *report, const lw_mix *mix);

/* Why paths were lost, and the code whose accesses were not recorded, if there is any of either. */
void lw_say_omissions(lw_printout *report, const lw_distillate *distillate);

/* Says that so many paths were left out for want of an input, if any were. */
void lw_say_unsolved(lw_printout *report, size_t paths);

/* `3`, `2.5` or `0.04`: no more decimals than an average needs. */
const char *lw_mean_text(lw_printout *report, double mean);

/* `100%`, `25%` or `0.2%`. */
const char *lw_weight_text(lw_printout *report, double weight);

/* The last branches to a leaf, which are what tells it from its neighbours. */
const char *lw_condition_text(lw_printout *report, uint32_t leaf);

/* `4 paths, weighted equally`. */
const char *lw_mix_text(lw_printout *report, const lw_mix *mix);

/* `f (machine level): 4 paths, weighted equally.` */
const char *lw_subject_text(lw_printout *report, const lw_mix *mix);

/* The places in `mix` of its heaviest paths, at most LW_PRINTED_ROWS, in order of their numbers. */
size_t lw_heaviest_paths(const lw_mix *mix, size_t places[LW_PRINTED_ROWS]);

/* Writes `before` and a number. Whole numbers, which most are, take a quicker way. */
void lw_json_number(FILE *file, const char *before, double number);

/* Opens an object, and leaves it for more members. */
void lw_json_open_mix(FILE *file, const lw_mix *mix, bool is_complete);

#endif
