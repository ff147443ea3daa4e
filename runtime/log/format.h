/* The run log on disk: a header, then records back to back, in the byte order of the machine.
 * Each mode adds its types of record here, and describes their payloads in its own folder and in
 * docs/formats.md. A reader skips the types that it does not know, and what follows the fields
 * that it knows in a record of a fixed size: so that is how the format grows. */
#ifndef LINEWISE_RUNTIME_LOG_FORMAT_H
#define LINEWISE_RUNTIME_LOG_FORMAT_H

#include <stdint.h>

#define LW_LOG_MAGIC "\x89LWLOG\r\n"

#define LW_LOG_VARIABLE "LINEWISE_LOG"             /* the file's name; %p is the process id */
#define LW_LOG_KEEP_VARIABLE "LINEWISE_LOG_KEEP"   /* if set, no file is ever replaced */
#define LW_LOG_LIMIT_VARIABLE "LINEWISE_LOG_LIMIT" /* its largest size, in MiB */

enum {
    LW_LOG_VERSION = 1,
    LW_LOG_ALIGNMENT = 8,
    LW_LOG_MAX_BUILD_ID = 32,
};

typedef struct lw_log_header {
    char magic[8];
    uint32_t version;
    uint32_t process; /* 0 in a log that joins several */
    uint64_t end;     /* of the last record: a shorter file was truncated */
    uint64_t refused; /* records that the limit or the disk had no room for */
} lw_log_header;

typedef enum lw_log_type {
    LW_LOG_UNFINISHED, /* the process ended while it wrote this */
    LW_LOG_MODULE,     /* lw_log_module; the first is the executable */
    LW_LOG_ENTRY,      /* record/format.h */
    LW_LOG_PATH,
    LW_LOG_UNIT,
    LW_LOG_COUNT,
    LW_LOG_PART,          /* a series of lw_log_kept */
    LW_LOG_COUNTERS = 12, /* tools/counters/log.c */
    LW_LOG_SITE = 16,     /* hooks/format.h */
    LW_LOG_ALLOC_COUNTERS,
    LW_LOG_LATENCY,
    LW_LOG_ERROR_COUNT,
    LW_LOG_HELD_ERRORS,
    LW_LOG_WATCHED_FUNCTION = 32, /* watch/format.h */
    LW_LOG_WATCHED_PROCESS,
    LW_LOG_SHARING_PARTY = 40,  /* sharing/format.h */
    LW_LOG_CACHE_GEOMETRY = 48, /* cache/format.h */
    LW_LOG_CACHE_COUNTERS,
    LW_LOG_CACHE_SAMPLE,
    LW_LOG_CACHE_SLICE,
    LW_LOG_SAMPLING = 64, /* tools/sampler/format.h */
    LW_LOG_MOMENT,
    LW_LOG_PROBE,
} lw_log_type;

/* Comes before each payload. One record names another by the offset of its payload in the file. */
typedef struct lw_log_frame {
    uint32_t size; /* of the payload; a multiple of LW_LOG_ALIGNMENT */
    uint32_t type;
} lw_log_frame;

/* An executable or a shared object, as it was loaded. */
typedef struct lw_log_module {
    uint64_t bias;       /* what was added to the addresses in its file */
    uint64_t start, end; /* in the process */
    uint64_t build_id_size;
    uint8_t build_id[LW_LOG_MAX_BUILD_ID];
    char path[]; /* absolute, and ends with a zero */
} lw_log_module;

/* A merged log keeps all that is not --mode=record's in a part for each process. These records
 * name each other by the offsets that they had in the log of that process. */
typedef struct lw_log_kept {
    uint64_t offset;
    lw_log_frame frame; /* the payload follows */
} lw_log_kept;

_Static_assert(sizeof(lw_log_header) == 32 && sizeof(lw_log_frame) == 8 &&
                   sizeof(lw_log_module) == 64,
               "a change of layout needs a new LW_LOG_VERSION");

#endif
