/* What `flags`, `cc` and `c++` share: their options, and the flags for Clang that those become. */
#ifndef LINEWISE_CLI_BUILD_H
#define LINEWISE_CLI_BUILD_H

#include "with.h"

#include "support/mode.h"

typedef struct lw_build_request {
    lw_mode mode;
    lw_word_list entries, wrappers;
} lw_build_request;

/* A child parser whose input is a zeroed lw_build_request. */
extern const struct argp lw_build_parser;
void lw_build_request_free(lw_build_request *build);

/* Whether `argument` is one of that parser's options, which no option of Clang's is named like. */
bool lw_is_build_option(const char *argument);

void lw_add_compile_flags(const lw_build_request *build, lw_word_list *words, lw_arena *arena);
void lw_add_link_flags(const lw_build_request *build, lw_word_list *words, lw_arena *arena);

#endif
