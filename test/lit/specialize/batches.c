// A loop that is peeled over data which may have changed has a long run of guards. They are made
// together, in short functions, but never ahead of a store that may change what they read.

// RUN: %same -f score --known table --opaque meddle
// RUN: grep -c '^define.*linewise.differs' %t.ll | FileCheck %s
// RUN: env FLAGS='-O2 -fsanitize=address' %same -f score --known table --opaque meddle
// CHECK: {{^}}4{{$}}

#include <stdio.h>

#define TEN(first) first, 2, 3, 4, 5, 6, 7, 8, 9, 10
#define FIFTY TEN(1), TEN(11), TEN(21), TEN(31), TEN(41)

unsigned table[] = {FIFTY, FIFTY};

void meddle(int place)
{
    if (place >= 0)
        table[place]++;
}

unsigned score(unsigned sum, int place, unsigned *total)
{
    meddle(place);
    for (int i = 0; i < 100; i++) {
        sum = 3 * sum + table[i];
        if (i == 49)
            *total = sum;
    }
    return sum;
}

int main(void)
{
    unsigned total;
    for (int place = -1; place < 100; place++) {
        printf("%u\n", score(place, place, &total));
        if (place >= 0)
            table[place]--;
    }
    printf("%u\n", score(1, -1, &table[70]));
    return 0;
}
