/* Fuzzes the files of `perf stat -x`, and the verdict on them. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FUZZ_REPORT("--tree", "chip.tree", "--cpu", "Chip", fuzz_save(bytes, size));
    return 0;
}
