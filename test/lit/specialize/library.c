// The C library on known data gives what the real one gives, and none of its calls is left.

// RUN: env FLAGS="-w -O0" %same -f all --known start=1
// RUN: %residual all | FileCheck %s --implicit-check-not=' call '
// CHECK: ret i64 {{-?[0-9]+}}

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

static const char *const texts[] = {
    "",      " ",          "key = 42",    "key=-7 rest", "  12,34;x", "a,,b,",
    "0x1fz", "name value", "99999999999", "=",           "007 %",
};

static unsigned long mix(unsigned long hash, long value)
{
    return (hash ^ value) * 1099511628211;
}

static unsigned long mix_bytes(unsigned long hash, const char *bytes, int size)
{
    for (int i = 0; i < size; i++)
        hash = mix(hash, bytes[i]);
    return hash;
}

static unsigned long place(unsigned long hash, const char *found, const char *start)
{
    return mix(hash, found ? found - start : -1);
}

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

static unsigned long search(unsigned long hash, const char *a, const char *b)
{
    hash = mix(mix(hash, sign(strcmp(a, b))), sign(strncmp(a, b, 3)));
    hash = mix(mix(hash, strspn(a, b)), strcspn(a, b));
    hash = place(place(hash, strstr(a, b), a), strpbrk(a, b), a);
    hash = place(place(hash, strchr(a, *b), a), strrchr(a, *b), a);
    hash = place(hash, memchr(a, *b, strlen(a)), a);
    char buffer[48] = "################";
    strncpy(buffer, a, 9);
    strncat(strcat(stpcpy(buffer + 12, b), "-"), a, 2);
    return mix_bytes(hash, buffer, sizeof buffer);
}

static unsigned long scan(unsigned long hash, const char *text)
{
    char word[16] = {0}, other[16] = {0}, letter = 0, *end;
    int number = 0, used = 0;
    long wide = 0;
    hash = mix(hash, sscanf(text, "%15[a-z] = %d%n", word, &number, &used));
    hash = mix(mix(hash, number), used);
    hash = mix(hash, sscanf(text, "%ld,%u%c", &wide, &number, &letter));
    hash = mix(hash, sscanf(text, " %3s %15[^;=]", word, other));
    hash = mix(mix(mix(hash, wide), number), letter);
    hash = mix(hash, strtol(text, &end, 0));
    return mix_bytes(mix_bytes(place(hash, end, text), word, 16), other, 16);
}

static unsigned long split(unsigned long hash, const char *text)
{
    char buffer[16] = {0}, *rest = strcpy(buffer, text), *token;
    while ((token = strsep(&rest, ", ")))
        hash = place(hash, token, buffer);
    strcpy(buffer, text);
    for (token = strtok_r(buffer, ",= ", &rest); token; token = strtok_r(NULL, ",", &rest))
        hash = place(hash, token, buffer);
    return mix_bytes(hash, buffer, sizeof buffer);
}

static unsigned long print(unsigned long hash, const char *text, int n)
{
    char buffer[96] = {0};
    hash = mix(hash, sprintf(buffer, "%*s|%-6.*s|%+05d|%#o|%hhd|%.0d|%lX|%3c", n - 5, text, n - 2,
                             text, n - 4, n, 40 * n, n % 2, -1L * n, 'a' + n));
    hash = mix_bytes(hash, buffer, sizeof buffer);
    hash = mix(hash, snprintf(buffer, n, "%s%%%zu", text, strlen(text)));
    return mix_bytes(hash, buffer, sizeof buffer);
}

unsigned long all(unsigned long start)
{
    for (int i = 0; i < COUNT(texts); i++) {
        start = print(split(scan(start, texts[i]), texts[i]), texts[i], i);
        for (int j = 0; j < COUNT(texts); j++)
            start = search(start, texts[i], texts[j]);
    }
    return start;
}

int main(int argc, char **argv)
{
    (void)argv;
    printf("%lu\n", all(argc));
    return 0;
}
