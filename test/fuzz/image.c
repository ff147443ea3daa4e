/* A damaged file gives an error or a sound program: it never crashes the loader, or a user of what
 * the loader returns. Each round has a seed of its own, which a failure prints. */
#include "image/image.h"

#include "support/hash.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_FILE = 1 << 20,
    MAX_GLOBALS = 200, /* of a region */
    SECONDS_PER_ROUND = 20,
};

static char current[256];

static void report(int number)
{
    (void)!write(STDERR_FILENO, current, strlen(current));
    signal(number, SIG_DFL);
    raise(number);
}

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

static void check_global(const lw_program *program, const lw_global *global, uint64_t offset)
{
    CHECK(global->name && global->offset <= offset);
    CHECK(offset - global->offset < global->size || global->kind == LW_GLOBAL_EXTERNAL);
    CHECK(global->offset + global->size <= program->regions.items[global->region].size);
    bool has_contents = global->kind == LW_GLOBAL_CODE || global->kind == LW_GLOBAL_CONSTANT;
    CHECK(has_contents == (global->bytes != NULL));
    if (global->bytes) {
        volatile uint64_t hash = lw_hash_bytes(global->bytes, global->size);
        (void)hash;
    }
    for (size_t i = 0; i < global->fixup_count; i++)
        CHECK(global->fixups[i].target < program->regions.count && global->fixups[i].size <= 8);
}

static void use(lw_program *program)
{
    const lw_program_methods *methods = program->methods;
    for (uint32_t region = 0; region < program->regions.count; region++) {
        uint64_t offset = program->regions.items[region].fixed ? 0x400000 : 0;
        for (unsigned i = 0; i < MAX_GLOBALS && offset <= program->regions.items[region].size;
             i++) {
            lw_location location = lw_location_at(region, offset);
            const lw_global *global = methods->global_at(program, location);
            if (global)
                check_global(program, global, offset);
            if (global && global->kind == LW_GLOBAL_CODE)
                CHECK(methods->describe(program, location).function);
            offset = global && global->size ? global->offset + global->size : 2 * offset + 8;
            offset = global ? offset : LW_MIN(offset, lw_location_offset(location) + 64);
        }
    }
    int64_t value;
    methods->enumerator(program, "RED", &value);
    methods->global_named(program, "calls");
    methods->global_named(program, "counts");
    CHECK(methods->describe(program, program->entry).function);
}

/* Most of a file is padding and tables of strings, so half the damage goes near its ends, where
 * the headers are. */
static void damage(uint8_t *bytes, size_t size, uint64_t *seed)
{
    static const uint64_t extremes[] = {0,         1,          0x7f,      0xff,      0xfff1,
                                        INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    size_t headers = LW_MIN(size, 32 * sizeof(Elf64_Shdr));
    size_t at = lw_random(seed) % size;
    if (lw_random(seed) % 2)
        at = lw_random(seed) % 4 ? size - 1 - at % headers : at % headers;
    uint64_t value = extremes[lw_random(seed) % LW_COUNT(extremes)];
    size_t width = (size_t)1 << lw_random(seed) % 4;
    at -= at % width;
    if (lw_random(seed) % 2)
        bytes[at] ^= 1U << lw_random(seed) % 8;
    else
        memcpy(bytes + at, &value, LW_MIN(width, size - at));
}

/* Round 0 leaves the file as it is. Returns whether it loads. */
static bool run_round(const char *path, const uint8_t *original, size_t size, uint64_t round)
{
    snprintf(current, sizeof current, "%s fails in round %lu\n", path, round);
    alarm(SECONDS_PER_ROUND);
    uint64_t seed = round << 32;
    if (round % 16 == 15)
        size = 1 + lw_random(&seed) % size;
    lw_image_file file = {path, memcpy(lw_allocate(size, 1), original, size), size};
    for (uint64_t count = round ? 1 + lw_random(&seed) % 8 : 0; count > 0; count--)
        damage(file.bytes, size, &seed);

    lw_error error = {""};
    lw_program *program = lw_image_open(&file, 1, "entry", &error);
    bool loads = program;
    CHECK(loads || error.message[0]);
    if (loads)
        use(program);
    lw_program_free(program);
    free(file.bytes);
    return loads;
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    signal(SIGABRT, report);
    signal(SIGALRM, report);
    signal(SIGSEGV, report);
    uint64_t rounds = strtoul(argv[1], NULL, 10);
    static uint8_t original[MAX_FILE];
    for (int i = 2; i < argc; i++) {
        FILE *file = fopen(argv[i], "re");
        CHECK(file);
        size_t size = fread(original, 1, sizeof original, file), loaded = 0;
        fclose(file);
        CHECK(size > 0 && run_round(argv[i], original, size, 0));
        for (uint64_t round = 1; round <= rounds; round++)
            loaded += run_round(argv[i], original, size, round);
        printf("%s: %zu of %lu damaged copies load\n", argv[i], loaded, rounds);
        CHECK(loaded > 0 && loaded < rounds);
    }
    return 0;
}
