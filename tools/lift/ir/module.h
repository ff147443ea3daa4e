/* The IR level, as the module that holds it offers it:
 *
 *     const lw_ir_module *ir = lw_module_open(LW_IR_MODULE, LW_IR_MODULE_SYMBOL, error);
 *
 * This header needs no LLVM. */
#ifndef LINEWISE_LIFT_IR_MODULE_H
#define LINEWISE_LIFT_IR_MODULE_H

#include "program/program.h"
#include "support/error.h"

#define LW_IR_MODULE "ir.so"
#define LW_IR_MODULE_SYMBOL "lw_ir_level"

/* One LLVM module, as text or as bitcode. */
typedef struct lw_ir_buffer {
    const char *name; /* what messages call it */
    const void *bytes;
    size_t size;
} lw_ir_buffer;

/* An entry function of an instrumented program, and what its recordings need to be followed. */
typedef struct lw_ir_recording {
    uint64_t unit_hash; /* of the bitcode that defines it */
    const char *symbol;
    /* Whether the process took a unit's `index`th global from another file than the unit's. */
    bool (*is_imported)(const void *context, uint64_t unit_hash, size_t index);
    const void *context;

    /* Set by opening; they last as long as the program. */
    const struct lw_ir_recorded_unit {
        uint64_t hash;
        size_t global_count, twin_count; /* the table has the first and then the second */
        const uint32_t *regions; /* for each address in the unit's table: 1 + its region, or 0 */
    } *units;
    size_t unit_count;
} lw_ir_recording;

typedef struct lw_ir_module {
    /* Links the buffers, which it copies, into a program that starts at `function`. The caller
     * fills in the program's `origins` and `build_id`, and keeps what they point at. */
    lw_program *(*open)(const lw_ir_buffer *buffers, size_t count, const char *function,
                        lw_error *error);

    /* The same for a program whose code has probes. `function` is only what it is called. */
    lw_program *(*open_recorded)(const lw_ir_buffer *buffers, size_t count, const char *function,
                                 lw_ir_recording *recording, lw_error *error);
} lw_ir_module;

#endif
