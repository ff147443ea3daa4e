/* Lists of names that are separated by commas. */
#ifndef LINEWISE_SUPPORT_LIST_H
#define LINEWISE_SUPPORT_LIST_H

#include <stddef.h>

/* The length of the first name. A comma in the brackets of a C++ name separates nothing. */
static inline size_t lw_first_name_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++) {
        char next = list[length];
        depth += (next == '<' || next == '(') - (next == '>' || next == ')');
    }
    return length;
}

#endif
