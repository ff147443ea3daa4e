/* The code of the sampled processes, read from their files. */
#ifndef LINEWISE_SAMPLER_CODE_H
#define LINEWISE_SAMPLER_CODE_H

#include "runtime/log/format.h"
#include "sampler/vicinity.h"
#include "support/map.h"
#include "support/vector.h"

/* Zeroed, it has read nothing. */
typedef struct lw_code_shelf {
    LW_VECTOR(struct Elf *) files;
    lw_map by_path;    /* → a file's index, from 1 */
    lw_map vicinities; /* by module and address */
    lw_map yielders;   /* by module: 1 if it is none, 2 if it is one */
    lw_arena arena;
} lw_code_shelf;

/* The module that has `offset` of an ELF file at `address`, and the size of its record; or NULL. */
const lw_log_module *lw_mapped_module(lw_code_shelf *shelf, const char *path, uint64_t address,
                                      uint64_t offset, size_t *size);

/* NULL unless the module's file has code there, and is still the same build. */
const lw_vicinity *lw_vicinity_in(lw_code_shelf *shelf, const lw_log_module *module, uint64_t next);

/* Whether it imports a function that gives up the CPU. */
bool lw_module_yields(lw_code_shelf *shelf, const lw_log_module *module);

void lw_code_shelf_free(lw_code_shelf *shelf);

static inline bool lw_module_has(const lw_log_module *module, uint64_t address)
{
    return address >= module->start && address < module->end;
}

#endif
