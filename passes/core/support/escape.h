/* C's escape sequences. */
#ifndef LINEWISE_SUPPORT_ESCAPE_H
#define LINEWISE_SUPPORT_ESCAPE_H

#include "support/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* It stops growing above 255. strtoull() would read on, and take `0x41` for one number. */
static inline uint64_t lw_digits_value(const char *digits, size_t count, unsigned base)
{
    uint64_t value = 0;
    for (size_t i = 0; i < count && value <= UINT8_MAX; i++)
        value = value * base + strtoull((char[]){digits[i], '\0'}, NULL, 16);
    return value;
}

/* The value of the escape sequence after a backslash, and its end. Above 255 if it has none. */
static inline uint64_t lw_escaped(const char *text, const char **end)
{
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    bool hexadecimal = *text == 'x';
    const char *digits = text + hexadecimal;
    size_t count = strspn(digits, hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    count = hexadecimal ? count : LW_MIN(count, 3);
    if (count) {
        *end = digits + count;
        return lw_digits_value(digits, count, hexadecimal ? 16 : 8);
    }
    const char *letter = *text ? strchr(letters, *text) : NULL;
    *end = text + (*text != '\0');
    return letter ? (uint64_t)meanings[letter - letters] : UINT64_MAX;
}

#endif
