/* Finds the characters that a terminal or a parser would act on, and escapes them. */
#include "show/escape.h"

#include <stdbool.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

typedef struct character {
    uint32_t code; /* the byte, if it is not valid */
    unsigned length;
    bool valid;
} character;

static character decode(const char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    character byte = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return byte;
    unsigned length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7f >> length;
    for (unsigned i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return byte;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least[length] || code > 0x10ffff || is_surrogate)
        return byte;
    return (character){code, length, true};
}

/* The C0 and C1 controls, the line separators, and the marks that reorder text. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Writes `*text` up to a control character, an invalid byte, a quote or a backslash, and takes
 * that. Its code is 0 at the end. */
static character write_plain(FILE *file, const char **text)
{
    const char *end = *text;
    character next = decode(end);
    while (next.valid && !is_control(next.code) && next.code != '"' && next.code != '\\') {
        end += next.length;
        next = decode(end);
    }
    fwrite_unlocked(*text, 1, (size_t)(end - *text), file);
    *text = end + next.length;
    return next;
}

void lw_write_visible(FILE *file, const char *text)
{
    for (character next; (next = write_plain(file, &text)).code;) {
        if (next.valid && !is_control(next.code))
            putc_unlocked((int)next.code, file);
        else
            fprintf(file, next.length == 1 ? "\\x%02x" : "\\u%04x", next.code);
    }
}

void lw_write_quoted(FILE *file, const char *text)
{
    putc_unlocked('"', file);
    for (character next; (next = write_plain(file, &text)).code;) {
        if (next.valid && !is_control(next.code))
            fprintf(file, "\\%c", (int)next.code);
        else
            fprintf(file, "\\u%04x", next.valid ? next.code : REPLACEMENT_CHARACTER);
    }
    putc_unlocked('"', file);
}

void lw_write_base64_digits(FILE *file, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', file);
    }
}

void lw_write_base64(FILE *file, const uint8_t *bytes, size_t size)
{
    putc_unlocked('"', file);
    lw_write_base64_digits(file, bytes, size);
    putc_unlocked('"', file);
}
