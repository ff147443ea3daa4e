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
    pe_conversion_models[], pe_vararg_models[], pe_file_models[], pe_program_models[],
    pe_scanning_models[];

/* The model for `call` of `callee`, or NULL. */
const pe_model *pe_find_model(LLVMValueRef call, LLVMValueRef callee);

typedef LW_VECTOR(char) pe_text;

bool pe_read_byte(pe_job *job, pe_value address, uint64_t index, uint8_t *byte);

/* Appends a known string, of at most `limit` bytes, and a zero byte that `count` leaves out. */
bool pe_read_string(pe_job *job, pe_value address, uint64_t limit, pe_text *text);

bool pe_is_ascii(const pe_text *text);

/* Through any pointer. */
void pe_write_bytes(pe_job *job, pe_value address, const char *bytes, uint64_t size);

/* Keeps the current call of the C library, which writes only what it is given, with a guard on its
 * result. If that fails, the original code goes on after the call; but a program that serves only
 * one configuration ends, saying that `what` differs. */
void pe_keep_and_check(pe_job *job, pe_step_kind guard, pe_value expected, const char *what);

/* What such a call has stored. It is checked when it is read, or at once if `what` may not differ.
 */
void pe_expect(pe_job *job, pe_value address, unsigned size, pe_value value, const char *what);

/* A new object for memory that the current call gives a pointer to, such as a variable of the
 * environment. It is not known to hold `contents` until pe_take_foreign() is called. */
pe_value pe_add_foreign(pe_job *job, const char *name, LLVMValueRef contents);
void pe_take_foreign(pe_job *job, pe_value start);

typedef enum pe_scan_source {
    PE_SCAN_STRING,
    PE_SCAN_FILE_PART,
    PE_SCAN_FILE_END,
} pe_scan_source;

/* scanning.c: does the current call of sscanf() or fscanf() on ASCII, of which it uses `length`. */
bool pe_scan(pe_job *job, const char *input, pe_scan_source source, uint64_t *length);

/* Frees a block or closes a stream. */
void pe_end_object(pe_job *job, uint32_t object);

/* Sets the result of the current call, if it has one. Returns true. */
bool pe_give(pe_job *job, pe_value result);

#endif
