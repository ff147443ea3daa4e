/* As many calls as the argument says, of a function that does next to nothing. */
#include <stdlib.h>

__attribute__((noinline, weak)) long called(long x)
{
    return x & 1;
}

int main(int argc, char **argv)
{
    long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0, sum = 0;
    for (long i = 0; i < calls; i++)
        sum += called(i);
    return sum != calls / 2;
}
