/* Two ways to check a message's tag. The first tells an attacker how many bytes were right. */
#include <linewise/public.h>
#include <stddef.h>

int quick(const unsigned char *tag, const unsigned char *given, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (tag[i] != given[i])
            return -1;
    return 0;
}

unsigned rejected;

int careful(const unsigned char *tag, const unsigned char *given, size_t size)
{
    unsigned char difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= tag[i] ^ given[i];
    int is_wrong = difference != 0;
    LINEWISE_PUBLIC(is_wrong);
    if (is_wrong)
        rejected++;
    return -is_wrong;
}
