/* Writes a distillate for people and for programs. docs/distillates.md describes each format. */
#ifndef LINEWISE_SHOW_SHOW_H
#define LINEWISE_SHOW_SHOW_H

#include "distillate/distillate.h"

#include <stdio.h>

typedef struct lw_show_options {
    size_t path; /* the number of the only path to show, which exists; or 0 */
    /* For the tree alone, in a terminal or a page. */
    bool all; /* leave nothing out, however long */
    bool instructions;
    bool colour;
} lw_show_options;

void lw_show_tree(const lw_distillate *distillate, const lw_show_options *options, FILE *file);
void lw_show_json(const lw_distillate *distillate, const lw_show_options *options, FILE *file);
void lw_show_python(const lw_distillate *distillate, FILE *file);

/* The same program with its paths as tables, however few they are. */
void lw_show_python_tables(const lw_distillate *distillate, FILE *file);

/* A few lines: how many paths there are, how long, and the commonest reasons why some are not
 * complete. `saved_as` is the distillate's file, or NULL. */
void lw_show_summary(const lw_distillate *distillate, const char *saved_as, FILE *file,
                     bool colour);
void lw_show_summary_json(const lw_distillate *distillate, const char *saved_as, FILE *file);

#endif
