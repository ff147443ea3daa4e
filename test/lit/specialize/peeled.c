// The first three trips of a small loop that stores come before it, whatever its length turns out to
// be, unless the code is to be small.

// DEFINE: %{stores} = %residual pad | grep -c 'store i8 46'
// RUN: env FLAGS=-O0 %same -f pad --known filler=46 && %{stores} | grep -x 4
// RUN: env FLAGS=-O2 %same -f pad --known filler=46
// RUN: env FLAGS='-Os -fno-builtin' %same -f pad --known filler=46 && %{stores} | grep -x 1

#include <stdio.h>

char *pad(char *to, const char *from, int length, int width, char filler)
{
    for (int i = length; i < width; i++)
        *to++ = filler;
    while (length--)
        *to++ = *from++;
    return to;
}

int main(void)
{
    for (int length = 0; length < 10; length++)
        for (int width = 0; width < 50; width++) {
            char line[64];
            *pad(line, "0123456789", length, width, '.') = '\0';
            puts(line);
        }
    return 0;
}
