/* Runs one case under memcheck, with its secret undefined. A case has the type below, and is named
 * on the command line with the size of its secret. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <valgrind/memcheck.h>

typedef void test_case(uint8_t *out, const uint8_t *in, const uint8_t *secret);

enum {
    SIZE = 4096,
    RUNS = 3
};

int main(int argc, char **argv)
{
    static _Alignas(64) uint8_t out[SIZE], in[SIZE], secret[SIZE];
    test_case *run = argc == 3 ? (test_case *)dlsym(RTLD_DEFAULT, argv[1]) : NULL;
    if (!run)
        return 2;
    /* The last run's secret is all 4s, which is a valid padding. */
    for (unsigned number = 1; number <= RUNS; number++) {
        for (unsigned i = 0; i < SIZE; i++) {
            in[i] = (uint8_t)random();
            secret[i] = number == RUNS ? 4 : (uint8_t)random();
        }
        VALGRIND_MAKE_MEM_UNDEFINED(secret, strtoul(argv[2], NULL, 10));
        run(out, in, secret);
    }
    return 0;
}
