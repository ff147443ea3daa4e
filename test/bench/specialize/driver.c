/* Times one case, which a macro chooses. `driver MODE ROUNDS` prints a checksum, and the least
 * processor time of a round in seconds. The known values are constants here, for LTO to see. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile uint64_t scale = 1;
static const char *mode;

static bool is(const char *name)
{
    return strcmp(mode, name) == 0;
}

#if defined(STACK_VM)
extern const int32_t collatz[], other[];
int64_t run(const int32_t *code, int64_t argument);
int64_t by_hand(int64_t limit);

static uint64_t work(void)
{
    uint64_t sum = 0;
    for (int i = 0; is("other") && i < 2000; i++)
        sum += run(other, 50 * scale);
    if (!is("other"))
        sum = is("hand") ? by_hand(3000 * scale) : run(collatz, 3000 * scale);
    return sum;
}
#elif defined(REGISTER_VM)
extern const struct instruction checksum, other;
uint64_t run(const struct instruction *code, const uint64_t *memory, uint64_t count);
uint64_t by_hand(const uint64_t *memory, uint64_t count);

static uint64_t work(void)
{
    static uint64_t memory[1024];
    uint64_t sum = 0;
    for (uint64_t i = 0; i < 1024; i++)
        memory[i] = i * i * 2654435761U * scale;
    for (int i = 0; is("other") && i < 2000; i++)
        sum += run(&other, memory, 600 * scale);
    if (!is("other"))
        sum = is("hand") ? by_hand(memory, 400000 * scale) : run(&checksum, memory, 400000 * scale);
    return sum;
}
#elif defined(REGEX)
bool match(const char *pattern, const char *text);

static uint64_t work(void)
{
    static char lines[2000][64];
    uint64_t state = scale, sum = 0;
    for (size_t i = 0; i < sizeof lines / sizeof *lines && !lines[i][0]; i++) {
        for (int at = 0; at < 48; at++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            lines[i][at] = "abcdefghijklmnopqrstuvwxyz01  @."[state >> 59];
        }
        snprintf(lines[i] + 48, 16, "%s", i % 4 ? "." : " to@example.com");
    }
    bool is_other = is("other");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        sum += is_other ? match("[a-z]+ \\d\\d", lines[i]) : match(KNOWN, lines[i]);
    return sum;
}
#elif defined(FORMAT)
int format_record(char *line, const char *format, const char *name, int number, unsigned flags);

static uint64_t work(void)
{
    static const char *const names[] = {"alpha", "beta", "gamma ray", "delta"};
    /* How long a format takes depends on its alignment, which must not differ between builds. */
    static _Alignas(4) const char other[] = "%s has %d and %x\n";
    char line[128];
    uint64_t sum = 0;
    bool is_other = is("other");
    for (int i = 0; i < 20000; i++) {
        int length = is_other ? format_record(line, other, names[i % 4], 37 * i, i)
                              : format_record(line, KNOWN, names[i % 4], 37 * i, i);
        sum = 31 * sum + length + line[length - 2] + line[length / 2];
    }
    return sum;
}
#else
#ifndef WORK
#define WORK hash
#endif
uint64_t WORK(uint64_t size);

static uint64_t work(void)
{
    return WORK(strtoull(mode, NULL, 10) * scale);
}
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    mode = argv[1];
    uint64_t result = 0;
    double least = 1e9;
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
        double start = now();
        result = work();
        double taken = now() - start;
        least = taken < least ? taken : least;
    }
    printf("%llu %.9f\n", (unsigned long long)result, least);
    return 0;
}
