/* Fuzzes the distillate file, and all that reads one without running code. A mutation changes one
 * section, and then puts the sizes and the checksum right. */
#include "fuzz.h"

#include "distillate/format.h"

static const char *const samples[] = {"guided.distillate", "loops.distillate", "ir.distillate",
                                      "recorded.distillate", "snapshot.distillate"};

/* Nearly all of a section is numbers. */
static void change_number(lw_bytes *contents, uint64_t *seed)
{
    size_t start = fuzz_below(seed, contents->count);
    while (start && contents->items[start - 1] >= 0x80)
        start--;
    lw_trace rest = {contents->items + start, contents->count - start};
    uint64_t old;
    lw_varint_take(&rest, &old);
    lw_bytes changed = {0};
    lw_bytes_append(&changed, (lw_trace){contents->items, start});
    lw_varint_put(&changed, fuzz_number(seed, old));
    lw_bytes_append(&changed, rest);
    free(contents->items);
    *contents = changed;
}

static void change_contents(lw_bytes *contents, uint64_t *seed)
{
    LW_RESERVE(*contents, contents->count + 64);
    if (contents->count && fuzz_below(seed, 4))
        change_number(contents, seed);
    else
        contents->count = LLVMFuzzerMutate(contents->items, contents->count, contents->count + 64);
}

/* The bigger a section, the likelier, but for the embedded objects, which only `verify` reads. */
static lw_trace choose_section(const lw_trace *sections, uint64_t *seed)
{
    for (;;) {
        lw_trace section = sections[fuzz_below(seed, LW_SECTION_COUNT)];
        if (section.bytes && fuzz_below(seed, 100) < section.size + 10)
            return section;
    }
}

static void seal(uint8_t *bytes, size_t size)
{
    if (size < sizeof(lw_file_header) + sizeof(lw_file_checksum))
        return;
    memcpy(bytes + offsetof(lw_file_header, size), &size, sizeof size);
    lw_file_checksum checksum = lw_hash_bytes(bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

static size_t change_section(uint8_t *bytes, size_t size, size_t room, lw_trace old, uint64_t *seed)
{
    lw_bytes contents = {0};
    lw_bytes_append(&contents, old);
    change_contents(&contents, seed);
    size_t start = (size_t)(old.bytes - bytes), after = size - start - old.size;
    if (start + contents.count + after <= room) {
        memmove(bytes + start + contents.count, old.bytes + old.size, after);
        memcpy(bytes + start, contents.items, contents.count);
        memcpy(bytes + start - sizeof contents.count, &contents.count, sizeof contents.count);
        size = start + contents.count + after;
    }
    free(contents.items);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    lw_trace sections[LW_SECTION_COUNT];
    if (fuzz_below(&state, 32) &&
        lw_container_open((lw_trace){bytes, size}, "", sections, &(lw_error){""}))
        size = change_section(bytes, size, room, choose_section(sections, &state), &state);
    else
        size = LLVMFuzzerMutate(bytes, size, room);
    if (fuzz_below(&state, 256))
        seal(bytes, size);
    return size;
}

static const char *some_input(const lw_distillate *distillate, uint64_t *seed)
{
    size_t count = distillate->inputs.count;
    const char *name =
        count ? distillate->inputs.items[fuzz_below(seed, count)].symbol->symbol->name : "";
    return *name ? name : "sessions";
}

static const char *sample_like(const lw_distillate *distillate)
{
    if (distillate->coverage != LW_COVERAGE_EXHAUSTIVE)
        return samples[distillate->coverage == LW_COVERAGE_COUNTED ? 3 : 4];
    return samples[distillate->level == LW_LEVEL_IR ? 2 : distillate->repeats.count > 0];
}

static void merge(const char *path, const lw_distillate *distillate)
{
    const char *other = sample_like(distillate);
    bool is_alone = distillate->coverage == LW_COVERAGE_EXHAUSTIVE ||
                    strcmp(distillate->function, "lookup") != 0;
    if (FUZZ_RUN(merge, "-o", fuzz_output(), path, is_alone ? path : other) != LW_STATUS_BAD_INPUT)
        FUZZ_CHECK(FUZZ_RUN(show, fuzz_output()) != LW_STATUS_BAD_INPUT);
}

/* A workload simulates a million references, and at least a thousand calls. */
static bool suits_workload(const lw_distillate *distillate, uint64_t *seed)
{
    LW_EACH (access, distillate->accesses)
        if (access->size > 4096)
            return false;
    return fuzz_below(seed, 16) == 0;
}

/* Projectors are slow beside the rest, so each input gets one. */
static void project(const char *path, const lw_distillate *distillate, uint64_t seed)
{
    const char *format = (const char *[]){"text", "json", "html"}[fuzz_below(&seed, 3)];
    const char *caches = "L1d=1K:2,L1i=1K:2,LL=4K:4";
    switch (fuzz_below(&seed, 9)) {
    case 0:
        FUZZ_RUN(scale, path, "--format", format, "--timeout=1", "--solver-timeout=0.2", "--symbol",
                 some_input(distillate, &seed));
        break;
    case 1:
        FUZZ_RUN(hitmiss, path, "--format", format, "--cache", caches, "--placements=2");
        break;
    case 2:
        if (suits_workload(distillate, &seed))
            FUZZ_RUN(hitmiss, path, "--format", format, "--cache", caches, "--placements=1",
                     "--workload", distillate->repeats.count ? "list=4" : "slot=4");
        break;
    case 3:
        FUZZ_RUN(diff, path, sample_like(distillate), "--format", format, "--trips=2");
        break;
    case 4:
    case 5:
        FUZZ_RUN(layout, path, "--format", format, "--type", "struct session");
        break;
    case 6:
        FUZZ_RUN(show, path, "--format", "html");
        break;
    case 7: /* all that is handed to Python is made, and no script is run */
        setenv("LINEWISE_PYTHON", "true", 1);
        FUZZ_RUN(project, "../formats.py", path);
        break;
    default:
        merge(path, distillate);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_save(bytes, size);
    lw_error error = {""};
    lw_distillate *distillate = lw_distillate_load(path, &error);
    FUZZ_CHECK(distillate || *error.message);
    if (!distillate)
        return 0;
    FUZZ_RUN(show, path, "--instructions");
    FUZZ_RUN(show, path, "--format", "json");
    FUZZ_RUN(show, path, "--format", "python");
    project(path, distillate, lw_hash_bytes(bytes, size));
    lw_distillate_free(distillate);
    return 0;
}
