/* The text of an expression, its tokens, and errors that point into it. */
#ifndef LINEWISE_GUIDE_SOURCE_H
#define LINEWISE_GUIDE_SOURCE_H

#include "support/arena.h"
#include "support/error.h"

#include <stdint.h>

typedef enum lw_token_kind {
    LW_TOKEN_END,
    LW_TOKEN_NAME,
    LW_TOKEN_NUMBER,
    LW_TOKEN_CHARACTER,
    LW_TOKEN_PUNCTUATOR,
} lw_token_kind;

typedef struct lw_token {
    lw_token_kind kind;
    const char *text; /* a copy of its spelling */
    size_t offset;    /* in the source */
} lw_token;

typedef struct lw_source {
    const char *text;
    lw_error *error;
    lw_arena arena;
} lw_source;

/* A part of the source, by offsets. */
typedef struct lw_source_extent {
    size_t start, end;
} lw_source_extent;

/* The tokens, which end with LW_TOKEN_END, or NULL on an error. */
const lw_token *lw_source_tokens(lw_source *source, lw_source_extent extent);

/* Sets the error: the column of `offset`, the message, and the text with that place marked. */
void lw_source_error(lw_source *source, size_t offset, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For `return LW_FAIL_AT(source, token, "...");`. */
#define LW_FAIL_AT(source, token, ...)                                                             \
    (lw_source_error(source, (token)->offset, __VA_ARGS__), false)

#endif
