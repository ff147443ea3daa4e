/* 7 option bytes with three cases each: 2,187 paths. */
#include <stdint.h>
volatile uint32_t small[7], large[7];

void options7(const uint8_t *option)
{
    for (int i = 0; i < 7; i++) {
        if (option[i] > 200)
            large[i] = option[i];
        else if (option[i] & 3)
            small[i]++;
    }
}
