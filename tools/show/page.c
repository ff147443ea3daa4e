/* The terminal's codes for each style. */
#include "show/page.h"

#include <inttypes.h>

void lw_page_write(const lw_page *page, lw_style style, const char *text)
{
    static const char *const codes[] = {
        [LW_STYLE_STRONG] = "\033[1m", [LW_STYLE_FAINT] = "\033[2m",
        [LW_STYLE_READ] = "\033[36m",  [LW_STYLE_WRITE] = "\033[35m",
        [LW_STYLE_GOOD] = "\033[32m",  [LW_STYLE_WARNING] = "\033[1;33m",
    };
    bool styled = page->colour && codes[style] && *text;
    if (styled)
        fputs_unlocked(codes[style], page->file);
    lw_write_visible(page->file, text);
    if (styled)
        fputs_unlocked("\033[0m", page->file);
}

lw_digits lw_group_digits(uint64_t number)
{
    lw_digits text = number < 1000 ? (lw_digits){""} : lw_group_digits(number / 1000);
    size_t length = strlen(text.digits);
    snprintf(text.digits + length, sizeof text.digits - length, length ? ",%03" PRIu64 : "%" PRIu64,
             number % 1000);
    return text;
}
