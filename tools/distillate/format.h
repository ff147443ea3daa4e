/* The distillate file: a header, tagged sections and a checksum. docs/formats.md has the
 * layout.
 *
 * Every later release must open version 1, so a section's encoding never changes: what is new goes
 * in a new section. A reader skips a section that it does not know if its tag starts with a
 * lower-case letter, and otherwise refuses the file as newer. */
#ifndef LINEWISE_DISTILLATE_FORMAT_H
#define LINEWISE_DISTILLATE_FORMAT_H

#include "distillate/distillate.h"

#include <stdio.h>

#define LW_FILE_MAGIC "\x89LWDIST\n"

enum {
    LW_FILE_VERSION = 1,
    LW_TAG_SIZE = 4,
};

/* What a reader accepts. docs/security.md lists these. */
enum {
    LW_LARGEST_FILE_GIB = 16,
    LW_LONGEST_STRING = 1 << 16, /* a writer cuts a longer one */
    LW_DEEPEST_TYPE = 1024,
    LW_MOST_MEMBERS = 1 << 20, /* of a type, with those of its members */
    LW_LONGEST_INSTRUCTION = 15,
};

/* The fixed-size numbers are little-endian, as the host is. */
typedef struct lw_file_header {
    char magic[8];
    uint64_t version;
    uint64_t size; /* of the whole file */
} lw_file_header;

typedef struct __attribute__((packed)) lw_section_header {
    char tag[LW_TAG_SIZE];
    uint64_t size; /* of what follows */
} lw_section_header;

/* The file ends with lw_hash_bytes() of all that comes before. */
typedef uint64_t lw_file_checksum;

/* Each refers only to those before it. All but the last two are a count and that many records. */
typedef enum lw_section {
    LW_SECTION_STRINGS,
    LW_SECTION_TYPES,
    LW_SECTION_TABLES,
    LW_SECTION_REGIONS,
    LW_SECTION_TERMS,
    LW_SECTION_ORIGINS,
    LW_SECTION_NOTES,
    LW_SECTION_INPUTS,
    LW_SECTION_GLOBALS,
    LW_SECTION_INSTRUCTIONS,
    LW_SECTION_ACCESSES,
    LW_SECTION_PRECONDITIONS,
    LW_SECTION_ALIASES,
    LW_SECTION_GAPS,
    LW_SECTION_REPEATS,
    LW_SECTION_WITNESSES,
    LW_SECTION_NODES,
    LW_SECTION_FUNCTION,
    LW_SECTION_TRACES,
    LW_SECTION_COUNT
} lw_section;

extern const char *const lw_section_tags[LW_SECTION_COUNT];

/* The sections without their counts. The traces are written straight from the nodes. */
typedef struct lw_encoded {
    const lw_distillate *distillate;
    lw_bytes sections[LW_SECTION_TRACES];
    size_t counts[LW_SECTION_FUNCTION];
} lw_encoded;

/* Writes the header, the sections of an lw_encoded, and the checksum. */
void lw_container_write(FILE *file, const void *encoded);

/* Checks the header and the checksum, and finds the sections. `path` is for the message. */
bool lw_container_open(lw_trace file, const char *path, lw_trace sections[LW_SECTION_COUNT],
                       lw_error *error);

/* Reads a file, unless its header is wrong. The caller frees `file` either way. */
bool lw_container_read(const char *path, lw_bytes *file, lw_error *error);

/* Why a file is refused. Both return false. */
bool lw_fail_damaged(lw_error *error, const char *path, const char *what);
bool lw_fail_newer(lw_error *error, const char *path);

#endif
