/* Built several times over, with other names for its table. */
#ifndef TABLE
#define TABLE plain
#endif

static volatile int TABLE[4];

int fetch(int i)
{
    return TABLE[i];
}
