/* What the commands that ask about a distillate share: their options, and opening and closing. */
#ifndef LINEWISE_CLI_PROJECTOR_H
#define LINEWISE_CLI_PROJECTOR_H

#include "output.h"
#include "project/report.h"
#include "subject.h"

typedef struct lw_projector {
    lw_subject subject;
    lw_output output;
    const char *mix_list;

    /* Once it is open. */
    lw_mix mix;
    lw_printout report; /* to standard output */
} lw_projector;

/* The lw_cli_parts of every projector, which starts zeroed. */
#define LW_PROJECTOR_PARTS(projector)                                                              \
    {&lw_subject_parser, &(projector)->subject}, LW_OUTPUT_PARTS(&(projector)->output, 0)

/* For --mix. Its input is the projector. */
extern const struct argp lw_mix_parser;

/* Of the functions PREFIX_write_text, _json and _html, the one for the projector's format. */
#define LW_WRITER(projector, prefix)                                                               \
    ((projector)->output.format == LW_FORMAT_HTML   ? prefix##_write_html                          \
     : (projector)->output.format == LW_FORMAT_JSON ? prefix##_write_json                          \
                                                    : prefix##_write_text)

/* It is to be closed either way, which adds its paths to a page that has been begun. */
bool lw_projector_open(lw_projector *projector, lw_error *error);
void lw_projector_close(lw_projector *projector);

/* Opens it, returns what `answer` does, and closes it. `answer` sets the error if it returns
 * LW_STATUS_BAD_INPUT. */
lw_status lw_projector_run(lw_projector *projector,
                           lw_status (*answer)(lw_projector *projector, lw_error *error));

#endif
