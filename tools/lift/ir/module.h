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

typedef struct lw_ir_module {
    /* Links the buffers, which it copies, into a program that starts at `function`. The caller
     * fills in the program's `origins` and `build_id`, and keeps what they point at. */
    lw_program *(*open)(const lw_ir_buffer *buffers, size_t count, const char *function,
                        lw_error *error);
} lw_ir_module;

#endif
