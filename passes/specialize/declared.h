/* The files and the variables that the user has declared, and how the C library reads such a file.
 * The evaluator and pruning model the same calls, each on its own kind of values. */
#ifndef LINEWISE_SPECIALIZE_DECLARED_H
#define LINEWISE_SPECIALIZE_DECLARED_H

#include "specialize/report.h"

/* In x86-64's struct stat. */
enum {
    LW_STAT_SIZE_OFFSET = 48
};

/* NULL unless the user has declared it. A variable's entry is NAME=VALUE or NAME. */
const lw_known_file *lw_declared_file(const lw_configuration *configuration, const char *path);
const char *lw_declared_variable(const lw_configuration *configuration, const char *name);

/* Whether open() and fopen() give the file as it is, from its start. */
bool lw_flags_only_read(uint64_t flags);
bool lw_mode_only_reads(const char *mode);

/* An offset may be beyond the end. */
uint64_t lw_bytes_left(const lw_known_file *file, uint64_t offset);

/* Up to a newline and with it, or else as far as the limit or the end. */
uint64_t lw_line_length(const lw_known_file *file, uint64_t offset, uint64_t limit);

/* Moves an offset as lseek() does. Fails, and leaves it, unless it is to be within the file. */
bool lw_seek(const lw_known_file *file, uint64_t *offset, uint64_t distance, uint64_t whence);

#endif
