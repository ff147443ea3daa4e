/* What the commands share. Each command is a file, and a row of the table in main.c. */
#ifndef LINEWISE_CLI_CLI_H
#define LINEWISE_CLI_CLI_H

#include "format.h"
#include "load/words.h"
#include "support/error.h"

#include <argp.h>
#include <stdint.h>
#include <stdio.h>

typedef enum lw_status {
    LW_STATUS_OK,
    LW_STATUS_FINDING,
    LW_STATUS_BAD_INPUT,
    LW_STATUS_INCOMPLETE,
} lw_status;

/* Prints a message to standard error. What it quotes from a file cannot act on the terminal. */
void lw_cli_say(const char *label, const char *message);

/* Prints the message, and returns LW_STATUS_BAD_INPUT. */
lw_status lw_cli_fail(const lw_error *error);

/* Parses a command's arguments. Bad usage, and argp_error() in a parser, exit with
 * LW_STATUS_BAD_INPUT. A command's `doc` is "What it does.\vExample:\n  linewise ...". */
void lw_cli_parse(const struct argp *parser, int argc, char **argv, void *input);

/* Options that several commands take, and what they are read into. */
typedef struct lw_cli_part {
    const struct argp *parser;
    void *input;
} lw_cli_part;

/* The same with further parts, which end at one with no parser. An argument goes to the first part
 * that takes it, and the command's own parser is the last to see ARGP_KEY_END. */
void lw_cli_parse_parts(const struct argp *parser, int argc, char **argv, void *input,
                        const lw_cli_part *parts);

#define LW_CLI_PARSE(parser, argc, argv, input, ...)                                               \
    lw_cli_parse_parts(parser, argc, argv, input, (const lw_cli_part[]){__VA_ARGS__, {0}})

/* An option's number, from 1 to `most`. Anything else exits through argp_error(). */
uint64_t lw_cli_count(struct argp_state *state, const char *option, const char *text,
                      uint64_t most);

double lw_cli_seconds(struct argp_state *state, const char *option, const char *text);

/* The value of -o. `-` is refused, since standard output is for the report. */
const char *lw_cli_output(struct argp_state *state, const char *path);

/* An option's value that is to be split as by a shell, which would refuse an open quote too. */
const char *lw_cli_words(struct argp_state *state, const char *option, const char *text);

/* Appends an input, or the inputs in `@FILE`. They last as long as `arena`. */
void lw_cli_add_input(struct argp_state *state, const char *word, lw_arena *arena,
                      lw_words *inputs);

/* The part of a parser that takes `-- PROGRAM ARGUMENT...`. */
error_t lw_cli_parse_program(int key, struct argp_state *state, char ***command);

/* Whether `stream` is a terminal that has colour, and the user has not declined it. */
bool lw_cli_use_colour(FILE *stream);

/* argv[0] is "linewise COMMAND". */
int lw_command_flags(int argc, char **argv);
int lw_command_cc(int argc, char **argv);
int lw_command_cxx(int argc, char **argv);
int lw_command_doctor(int argc, char **argv);
int lw_command_distill(int argc, char **argv);
int lw_command_run(int argc, char **argv);
int lw_command_report(int argc, char **argv);
int lw_command_faults(int argc, char **argv);
int lw_command_train(int argc, char **argv);
int lw_command_merge(int argc, char **argv);
int lw_command_leaks(int argc, char **argv);
int lw_command_show(int argc, char **argv);
int lw_command_specialize(int argc, char **argv);
int lw_command_verify(int argc, char **argv);
int lw_command_scale(int argc, char **argv);
int lw_command_hitmiss(int argc, char **argv);
int lw_command_layout(int argc, char **argv);
int lw_command_diff(int argc, char **argv);
int lw_command_project(int argc, char **argv);

#endif
