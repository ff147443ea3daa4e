/* What the fuzz targets share. A target saves its input as a file and runs real commands on it, in
 * its own process, so whatever consumes the parsed data is fuzzed with the parser. An input that
 * fails is an ordinary file, which `linewise` can be given. Targets run in test/formats/samples. */
#ifndef LINEWISE_TEST_FUZZ_H
#define LINEWISE_TEST_FUZZ_H

#include "cli.h"
#include "support/hash.h"
#include "support/vector.h"

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *claim);

/* Paths in a scratch folder: of the input, which this writes, and for a command's result. */
const char *fuzz_save(const void *bytes, size_t size);
const char *fuzz_output(void);

/* Runs `linewise COMMAND WORD...`, and returns its exit code. Fails if it refuses without saying
 * why, if it prints a control character, or if its JSON does not parse. */
#define FUZZ_RUN(command, ...)                                                                     \
    fuzz_run(lw_command_##command, (const char *[]){#command, __VA_ARGS__, NULL})
lw_status fuzz_run(int (*command)(int argc, char **argv), const char **words);

/* The exit code of `report`, after running it in each format. */
#define FUZZ_REPORT(...) fuzz_report((const char *[]){__VA_ARGS__, NULL})
lw_status fuzz_report(const char **words);

static inline size_t fuzz_below(uint64_t *seed, size_t bound)
{
    return lw_random(seed) % bound;
}

/* A number in place of `old` that is likely to matter: one near it, a small one or an extreme. */
uint64_t fuzz_number(uint64_t *seed, uint64_t old);

#endif
