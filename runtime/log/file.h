/* The file behind the run log: its name, its creation and its growth. */
#ifndef LINEWISE_RUNTIME_LOG_FILE_H
#define LINEWISE_RUNTIME_LOG_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the environment, once. False if it asks for no log. */
bool lw_log_file_choose(void);

/* Creates this process's file with `size` bytes of `content`, and maps `limit` bytes of it over
 * `address`. Says on stderr why not. A forked child calls it again. */
bool lw_log_file_create(void *address, size_t limit, const void *content, size_t size);

/* Makes the file at least `size` bytes long, with room on the disk for all of them. */
bool lw_log_file_grow(size_t size);

#endif
