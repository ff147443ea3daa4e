/* The option --format. */
#ifndef LINEWISE_CLI_FORMAT_H
#define LINEWISE_CLI_FORMAT_H

#include <argp.h>

typedef enum lw_format {
    LW_FORMAT_TEXT = 0,
    LW_FORMAT_JSON = 1 << 0,
    LW_FORMAT_HTML = 1 << 1,
    LW_FORMAT_PYTHON = 1 << 2,
    LW_FORMAT_SARIF = 1 << 3,
    LW_FORMAT_CACHEGRIND = 1 << 4,
    LW_FORMAT_ALLOCINFO = 1 << 5,
} lw_output_format;

typedef struct lw_format_choice {
    lw_output_format *chosen;
    unsigned offered; /* beside text */
} lw_format_choice;

extern const struct argp lw_format_choice_parser;

/* An lw_cli_part that sets `*chosen` to text or to one of the `offered` formats. */
#define LW_FORMAT_PART(chosen, offered)                                                            \
    {                                                                                              \
        &lw_format_choice_parser, &(lw_format_choice)                                              \
        {                                                                                          \
            chosen, offered                                                                        \
        }                                                                                          \
    }

#endif
