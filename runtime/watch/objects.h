/* The heap blocks and stack variables that the program has announced, by any address in them. No
 * lock is needed, since only an object's owner writes its cell. */
#ifndef LINEWISE_RUNTIME_WATCH_OBJECTS_H
#define LINEWISE_RUNTIME_WATCH_OBJECTS_H

#include "format.h"

/* Each stays until another takes its place, since accesses are reported some time after they are
 * made. */
void lw_add_block(uint64_t start, uint64_t size, uint32_t site);
void lw_add_variable(uint64_t start, uint64_t size, uint32_t site);

lw_log_object lw_object_at(uint64_t address);

#endif
