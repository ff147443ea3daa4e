/* A table-driven CRC of 64 bytes: each address depends on all the loads before it. */
#include <stdint.h>
uint32_t remainders[256];

uint32_t crc64(const uint8_t *data)
{
    uint32_t crc = ~0u;
    for (int i = 0; i < 64; i++)
        crc = remainders[(crc ^ data[i]) & 255] ^ crc >> 8;
    return ~crc;
}
