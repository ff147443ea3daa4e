/* Fuzzes guide files and their expressions, and explores under each guide that is accepted. The
 * last line is also tried as what `--secret` and `--free` take. */
#include "fuzz.h"

#include "guide/guide.h"
#include "load/load.h"

static bool is_accepted(const char *path, const char *last_line)
{
    lw_error error = {""};
    lw_load_options options = {
        .inputs = (const char *[]){"plain.so"}, .input_count = 1, .function = "serve"};
    lw_program *program = lw_program_load(&options, &error);
    FUZZ_CHECK(program);
    lw_guide *guide = lw_guide_new(program);
    bool is_read = lw_guide_read(guide, path, &error);
    FUZZ_CHECK(is_read || *error.message);
    lw_guide_datum(guide, last_line, &(lw_datum){0}, &error);
    lw_guide_free(guide);
    lw_program_free(program);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_save(bytes, size);
    char *text = lw_format("\n%.*s", (int)size, (const char *)bytes);
    if (is_accepted(path, strrchr(text, '\n') + 1) &&
        FUZZ_RUN(distill, "plain.so", "-f", "serve", "--guide", path, "-j1", "--max-paths=4",
                 "--timeout=1", "--solver-timeout=0.1", "-o", fuzz_output()) != LW_STATUS_BAD_INPUT)
        FUZZ_CHECK(FUZZ_RUN(show, fuzz_output(), "--format", "json") != LW_STATUS_BAD_INPUT);
    free(text);
    return 0;
}
