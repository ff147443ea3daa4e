/* The frame of a distillate file: its header, the bounds of its sections, and its checksum. */
#include "distillate/format.h"

#include "support/hash.h"

#include <errno.h>
#include <sys/stat.h>

const char *const lw_section_tags[LW_SECTION_COUNT] = {
    "STRS", "TYPE", "TABL", "REGN", "TERM", "ORIG", "NOTE", "INPT", "GLOB", "INST",
    "ACCS", "PREC", "ALIA", "GAPS", "REPT", "WITN", "NODE", "FUNC", "TRAC",
};

typedef struct output {
    XXH3_state_t checksum;
    FILE *file; /* NULL to measure only */
    uint64_t size;
} output;

static void emit(output *out, const void *data, size_t size)
{
    out->size += size;
    if (out->file && size) {
        XXH3_64bits_update(&out->checksum, data, size);
        fwrite_unlocked(data, 1, size, out->file);
    }
}

static void emit_section_header(output *out, lw_section section, size_t size)
{
    lw_section_header header = {.size = size};
    memcpy(header.tag, lw_section_tags[section], LW_TAG_SIZE);
    emit(out, &header, sizeof header);
}

static void emit_sections(output *out, const lw_encoded *encoded)
{
    for (lw_section section = 0; section < LW_SECTION_TRACES; section++) {
        const lw_bytes *records = &encoded->sections[section];
        lw_bytes count = {0};
        if (section < LW_SECTION_FUNCTION)
            lw_varint_put(&count, encoded->counts[section]);
        emit_section_header(out, section, count.count + records->count);
        emit(out, count.items, count.count);
        emit(out, records->items, records->count);
        free(count.items);
    }

    size_t size = 0;
    LW_EACH (node, encoded->distillate->nodes)
        size += node->trace.size;
    emit_section_header(out, LW_SECTION_TRACES, size);
    LW_EACH (node, encoded->distillate->nodes)
        emit(out, node->trace.bytes, node->trace.size);
}

void lw_container_write(FILE *file, const void *encoded)
{
    output out = {.size = sizeof(lw_file_header) + sizeof(lw_file_checksum)};
    emit_sections(&out, encoded);
    lw_file_header header = {.version = LW_FILE_VERSION, .size = out.size};
    memcpy(header.magic, LW_FILE_MAGIC, sizeof header.magic);

    out.file = file;
    XXH3_64bits_reset(&out.checksum);
    emit(&out, &header, sizeof header);
    emit_sections(&out, encoded);
    lw_file_checksum checksum = XXH3_64bits_digest(&out.checksum);
    emit(&out, &checksum, sizeof checksum);
}

bool lw_fail_damaged(lw_error *error, const char *path, const char *what)
{
    return LW_FAIL(error, "%s is damaged (%s); make it again with `linewise distill`", path, what);
}

bool lw_fail_newer(lw_error *error, const char *path)
{
    return LW_FAIL(error,
                   "%s was written by a newer Linewise; upgrade, or make it again with "
                   "`linewise distill`",
                   path);
}

static bool fail_truncated(lw_error *error, const char *path)
{
    return LW_FAIL(error, "%s is truncated; make it again with `linewise distill`", path);
}

/* `start` is as much of the file as there is, or at least its header. */
static bool take_header(lw_trace start, const char *path, lw_file_header *header, lw_error *error)
{
    if (!start.size ||
        memcmp(start.bytes, LW_FILE_MAGIC, LW_MIN(start.size, sizeof header->magic)) != 0)
        return LW_FAIL(
            error, "%s is not a distillate; make one with `linewise distill INPUT --function F`",
            path);
    if (start.size < sizeof *header)
        return fail_truncated(error, path);
    memcpy(header, start.bytes, sizeof *header);
    if (header->version > LW_FILE_VERSION)
        return lw_fail_newer(error, path);
    if (!header->version || header->size < sizeof *header + sizeof(lw_file_checksum))
        return lw_fail_damaged(error, path, "its header is wrong");
    return header->size <= (uint64_t)LW_LARGEST_FILE_GIB << 30 ||
           LW_FAIL(error, "%s is beyond what Linewise reads: its header gives a size of over %d GB",
                   path, LW_LARGEST_FILE_GIB);
}

static bool take_section(lw_trace *rest, const char *path, lw_trace sections[LW_SECTION_COUNT],
                         lw_error *error)
{
    lw_section_header header;
    if (rest->size >= sizeof header)
        memcpy(&header, rest->bytes, sizeof header);
    if (rest->size < sizeof header || header.size > rest->size - sizeof header)
        return lw_fail_damaged(error, path, "a section runs past the end");
    lw_trace contents = {rest->bytes + sizeof header, header.size};
    *rest = (lw_trace){contents.bytes + contents.size, rest->size - sizeof header - contents.size};

    for (lw_section section = 0; section < LW_SECTION_COUNT; section++) {
        if (memcmp(header.tag, lw_section_tags[section], LW_TAG_SIZE) != 0)
            continue;
        if (sections[section].bytes)
            return lw_fail_damaged(error, path, "a section is there twice");
        sections[section] = contents;
        return true;
    }
    return (header.tag[0] >= 'a' && header.tag[0] <= 'z') || lw_fail_newer(error, path);
}

bool lw_container_open(lw_trace file, const char *path, lw_trace sections[LW_SECTION_COUNT],
                       lw_error *error)
{
    lw_file_header header;
    if (!take_header(file, path, &header, error))
        return false;
    if (file.size < header.size)
        return fail_truncated(error, path);
    if (file.size > header.size)
        return lw_fail_damaged(error, path, "something follows its end");

    lw_file_checksum checksum;
    size_t covered = file.size - sizeof checksum;
    memcpy(&checksum, file.bytes + covered, sizeof checksum);
    if (checksum != lw_hash_bytes(file.bytes, covered))
        return lw_fail_damaged(error, path, "its checksum is wrong");

    memset(sections, 0, LW_SECTION_COUNT * sizeof *sections);
    for (lw_trace rest = {file.bytes + sizeof header, covered - sizeof header}; rest.size;)
        if (!take_section(&rest, path, sections, error))
            return false;
    for (lw_section section = 0; section < LW_SECTION_COUNT; section++)
        if (!sections[section].bytes)
            return lw_fail_damaged(error, path, "a section is missing");
    return true;
}

/* Reads until `bytes` has `total` or the file ends. Memory grows only with what is really there. */
static void read_up_to(FILE *stream, lw_bytes *bytes, uint64_t total)
{
    const size_t step = 1 << 20;
    while (bytes->count < total && !feof(stream) && !ferror(stream)) {
        size_t wanted = LW_MIN(step, total - bytes->count);
        LW_RESERVE(*bytes, bytes->count + wanted);
        bytes->count += fread(bytes->items + bytes->count, 1, wanted, stream);
    }
}

static bool is_shorter_than(FILE *stream, uint64_t size)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
           (uint64_t)status.st_size < size;
}

bool lw_container_read(const char *path, lw_bytes *file, lw_error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return LW_FAIL(error, "cannot read %s: %s", path, strerror(errno));
    lw_file_header header;
    read_up_to(stream, file, sizeof header);
    bool good = take_header((lw_trace){file->items, file->count}, path, &header, error) &&
                (!is_shorter_than(stream, header.size) || fail_truncated(error, path));
    if (good) /* one more byte, to notice anything after the end */
        read_up_to(stream, file, header.size + 1);
    if (ferror(stream))
        good = LW_FAIL(error, "cannot read %s: %s", path, strerror(errno));
    fclose(stream);
    return good;
}
