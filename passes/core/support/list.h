/* Lists of names that are separated by commas. */
#ifndef LINEWISE_SUPPORT_LIST_H
#define LINEWISE_SUPPORT_LIST_H

#include "support/text.h"

#include <string.h>

/* The length of the first name. A comma in the brackets of a C++ name separates nothing. */
static inline size_t lw_first_name_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++) {
        if (lw_starts_with(list + length, "operator")) /* as in operator>> */
            length += strlen("operator") + strspn(list + length + strlen("operator"), "<=->");
        char next = list[length];
        if (!next || (next == ',' && depth <= 0 && list[length + 1] != '('))
            break;
        depth += (next == '<' || next == '(') - (next == '>' || next == ')');
    }
    return length;
}

#endif
