/* stb_ds compares keys with memcmp(). glibc's reads 32 bytes for 4, and tests for a page's end. */
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((aligned(1), may_alias)) word;

int memcmp(const void *first, const void *second, size_t size)
{
    const unsigned char *a = first, *b = second;
    for (; size >= sizeof(word); size -= sizeof(word), a += sizeof(word), b += sizeof(word)) {
        uint32_t x = __builtin_bswap32(*(const word *)a), y = __builtin_bswap32(*(const word *)b);
        if (x != y)
            return x < y ? -1 : 1;
    }
    for (; size; size--, a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

int bcmp(const void *first, const void *second, size_t size)
{
    return memcmp(first, second, size);
}
