#include <linewise/record.h>
#include <stdlib.h>

int *make_table(void)
{
    return calloc(16, sizeof(int));
}

int look_up(const int *table, int key)
{
    return table[key & 15];
}
