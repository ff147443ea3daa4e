/* Text for people, in colour where that is wanted. */
#ifndef LINEWISE_SHOW_PAGE_H
#define LINEWISE_SHOW_PAGE_H

#include "show/names.h"

typedef enum lw_style {
    LW_STYLE_PLAIN,
    LW_STYLE_STRONG,
    LW_STYLE_FAINT,
    LW_STYLE_READ,
    LW_STYLE_WRITE,
    LW_STYLE_GOOD,
    LW_STYLE_WARNING,
} lw_style;

typedef struct lw_page {
    FILE *file;
    bool colour;
} lw_page;

/* Writes any text, escaped as by lw_write_visible(). */
void lw_page_write(const lw_page *page, lw_style style, const char *text);

typedef struct lw_digits {
    char digits[sizeof "18,446,744,073,709,551,615"];
} lw_digits;

/* 1,234,567, whatever the locale. */
lw_digits lw_group_digits(uint64_t number);

#endif
