/* C's escape sequences. */
#ifndef LINEWISE_SUPPORT_ESCAPE_H
#define LINEWISE_SUPPORT_ESCAPE_H

#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The value of the escape sequence after a backslash, and its end. Above 255 if it has none. */
static inline uint64_t lw_escaped(const char *text, const char **end)
{
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    bool hexadecimal = *text == 'x';
    const char *digits = text + hexadecimal;
    size_t count = strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    if (count) {
        *end = digits + (hexadecimal ? count : LW_MIN(count, 3));
        char octal[4] = {0};
        memcpy(octal, digits, LW_MIN(count, 3));
        return hexadecimal ? strtoull(digits, NULL, 16) : strtoull(octal, NULL, 8);
    }
    const char *letter = strchr(letters, *text);
    *end = text + 1;
    return letter ? (uint64_t)meanings[letter - letters] : UINT64_MAX;
}

#endif
