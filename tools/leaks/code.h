/* The program's blocks, each with its place in the order of its function. */
#ifndef LINEWISE_LEAKS_CODE_H
#define LINEWISE_LEAKS_CODE_H

#include "explore/library.h"
#include "leaks/flow.h"
#include "leaks/leaks.h"

typedef enum leak_ending {
    LEAK_GOES_ON,
    LEAK_CALLS,
    LEAK_RETURNS,
} leak_ending;

typedef struct leak_code {
    lw_location location;
    const lw_block *block;
    const lw_global *function; /* NULL for a stub, and where there is no code */
    const leak_loop *loop;
    uint32_t rank;
    leak_ending ending;
    unsigned public_result; /* its size, if this starts a function whose result is declared so */
} leak_code;

/* Open `library` and set `policy` in a zeroed leak_codes. */
typedef struct leak_codes {
    lw_library library;
    const lw_policy *policy;
    lw_map codes;      /* by location */
    lw_map flows;      /* by function */
    lw_map lines;      /* by location: 1 + whether its line is declared public */
    lw_jump_list seen; /* computed jumps that went against the order */
} leak_codes;

const leak_code *leak_code_at(leak_codes *codes, lw_location location);

/* Says that the computed jump at `from`, in `code`, goes to `to`. True if the order is wrong for
 * that, and will be right after leak_forget_codes(). */
bool leak_reorder(leak_codes *codes, const leak_code *code, lw_location from, lw_location to);
void leak_forget_codes(leak_codes *codes);

bool leak_is_public_line(leak_codes *codes, lw_location instruction);
void leak_codes_close(leak_codes *codes);

#endif
