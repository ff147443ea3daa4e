/* What we know of the C library and of the intrinsics that have effects. */
#ifndef LINEWISE_SPECIALIZE_MODEL_H
#define LINEWISE_SPECIALIZE_MODEL_H

#include "specialize/job.h"

typedef struct pe_model {
    const char *name; /* NULL ends a table */
    /* The result, then the parameters: v for none, i and l for 32 and 64 bits, d for a double, p
     * for a pointer, and a dot for any more. NULL for an intrinsic. */
    const char *signature;
    /* Does the current call, or returns false for it to be kept. */
    bool (*apply)(pe_job *job, unsigned variant);
    unsigned variant;
} pe_model;

extern const pe_model pe_string_models[], pe_memory_models[], pe_heap_models[],
    pe_conversion_models[], pe_vararg_models[];

/* The model for `call` of `callee`, or NULL. */
const pe_model *pe_find_model(LLVMValueRef call, LLVMValueRef callee);

typedef LW_VECTOR(char) pe_text;

bool pe_read_byte(pe_job *job, pe_value address, uint64_t index, uint8_t *byte);

/* Appends a known string, of at most `limit` bytes, and a zero byte that `count` leaves out. */
bool pe_read_string(pe_job *job, pe_value address, uint64_t limit, pe_text *text);

/* Through any pointer. */
void pe_write_bytes(pe_job *job, pe_value address, const char *bytes, uint64_t size);

/* Sets the result of the current call, if it has one. Returns true. */
bool pe_give(pe_job *job, pe_value result);

#endif
