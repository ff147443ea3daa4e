/* Where a process has loaded an ELF file, from what the kernel says of one of its mappings. */
#ifndef LINEWISE_IMAGE_MAPPED_H
#define LINEWISE_IMAGE_MAPPED_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* What was added to the file's addresses, if the page at `offset` in it is mapped at `address`.
 * False unless that page has code. `elf` may be NULL. */
bool lw_find_load_bias(Elf *elf, uint64_t address, uint64_t offset, uint64_t *bias);

#endif
