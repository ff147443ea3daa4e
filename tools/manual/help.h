/* A command's --help, taken apart. argp prints it from the command's option tables, with whatever
 * is worked out at run time, so what is made from it cannot differ from what the command takes. */
#ifndef LINEWISE_MANUAL_HELP_H
#define LINEWISE_MANUAL_HELP_H

#include "support/arena.h"
#include "support/error.h"
#include "support/vector.h"

#include <stdio.h>

typedef LW_VECTOR(const char *) lw_lines;

typedef enum lw_value_kind {
    LW_VALUE_NONE,
    LW_VALUE_TEXT,
    LW_VALUE_FILE,   /* it is called FILE, PATH or TREE */
    LW_VALUE_FOLDER, /* it is called FOLDER */
    LW_VALUE_CHOICE, /* it is called a|b|c, or all that is said of it is "a (aside), b or c" */
} lw_value_kind;

typedef struct lw_option {
    const char *heading; /* of the group that it opens, or NULL */
    const char *name, *value, *doc;
    char letter; /* or 0 */
    lw_value_kind kind;
    const char *choices; /* with spaces between */
} lw_option;

typedef struct lw_help {
    const char *command; /* NULL for linewise itself */
    const char *summary; /* its line in linewise's own help */
    lw_lines usages;     /* what follows the command's name */
    lw_lines description, examples;
    LW_VECTOR(lw_option) options;
} lw_help;

typedef struct lw_manual {
    lw_help program;
    LW_VECTOR(lw_help) commands;
    lw_arena arena;
} lw_manual;

/* Asks the executable, and each of its commands. Fails on a line that it does not understand. */
bool lw_manual_read(lw_manual *manual, const char *executable, lw_error *error);
void lw_manual_free(lw_manual *manual);

/* Each writes what goes before a fixed part. `help` is the manual's program or one of its commands.
 */
void lw_write_man_page(FILE *file, const lw_manual *manual, const lw_help *help);
void lw_write_bash_table(FILE *file, const lw_manual *manual);
void lw_write_zsh_table(FILE *file, const lw_manual *manual);

#endif
