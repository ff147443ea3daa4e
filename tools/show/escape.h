/* Writes names from the user's program, which can be any bytes, so that they stay text. */
#ifndef LINEWISE_SHOW_ESCAPE_H
#define LINEWISE_SHOW_ESCAPE_H

#include <stdint.h>
#include <stdio.h>

/* For a terminal or a comment: control characters, and bytes that are not UTF-8, are escaped. */
void lw_write_visible(FILE *file, const char *text);

/* A string literal of both JSON and Python. A byte that is not UTF-8 becomes U+FFFD. */
void lw_write_quoted(FILE *file, const char *text);

/* Any bytes, as a string literal in base 64. */
void lw_write_base64(FILE *file, const uint8_t *bytes, size_t size);

/* The same without the quotes. */
void lw_write_base64_digits(FILE *file, const uint8_t *bytes, size_t size);

#endif
