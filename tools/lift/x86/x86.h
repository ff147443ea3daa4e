/* The lifter for x86-64 machine code, and what else a loader needs to know about that code. */
#ifndef LINEWISE_X86_X86_H
#define LINEWISE_X86_X86_H

#include "program/program.h"

/* The `lift` method of a machine-level program. Code, fixups and frames come from its `global_at`
 * method. Its slots are those of x86/registers.h. */
void lw_x86_lift(lw_program *program, lw_location location, struct lw_block_builder *block);

/* The `find_jumps` method. A repeated string instruction jumps to itself. */
void lw_x86_find_jumps(lw_program *program, const lw_global *function, lw_jump_list *jumps);

/* The `table_size` method. */
uint64_t lw_x86_table_size(lw_program *program, const lw_global *function, lw_location table,
                           unsigned entry_size);

/* That of the System V ABI. */
extern const lw_convention lw_x86_convention;

/* Whether `code` is whole instructions, all of which we can lift: for choosing among the variants
 * of a function. */
bool lw_x86_supports(const uint8_t *code, size_t size);

/* The `saved` of the lw_frame of the function that is `code`: the bytes of its return address and
 * of the registers that its prologue pushes. */
uint64_t lw_x86_saved_bytes(const uint8_t *code, size_t size);

#endif
