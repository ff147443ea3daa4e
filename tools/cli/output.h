/* What the commands with --format html share: whose source a page may show, and its end. */
#ifndef LINEWISE_CLI_OUTPUT_H
#define LINEWISE_CLI_OUTPUT_H

#include "cli.h"
#include "html/html.h"
#include "show/page.h"

/* It starts zeroed. */
typedef struct lw_output {
    lw_output_format format;
    const char *command; /* `linewise show` */
    lw_source_policy policy;
    bool has_no_source;
    lw_html *html; /* once it is open, if that is the format */
} lw_output;

extern const struct argp lw_source_parser;

/* The lw_cli_parts for text, JSON, HTML and the `others`. */
#define LW_OUTPUT_PARTS(output, others)                                                            \
    LW_FORMAT_PART(&(output)->format, LW_FORMAT_JSON | LW_FORMAT_HTML | (others)),                 \
    {                                                                                              \
        &lw_source_parser, output                                                                  \
    }

/* Where the result is to be written. It comes from the `inputs` that the user named. */
lw_page lw_output_open(lw_output *output, const char *const *inputs, size_t input_count);

/* Ends a page, if one was begun. */
void lw_output_close(lw_output *output);

#endif
