/* Builds values in LLVM's IR. */
#ifndef LINEWISE_SPECIALIZE_BUILD_H
#define LINEWISE_SPECIALIZE_BUILD_H

#include "specialize/job.h"

typedef struct pe_builder {
    pe_job *job;
    LLVMBuilderRef at;
    LLVMValueRef function;
    LLVMTypeRef byte, word, pointer;
    lw_map places; /* a function and an object → its alloca */
} pe_builder;

pe_builder pe_builder_new(pe_job *job);
void pe_builder_free(pe_builder *builder);

LLVMValueRef pe_build_value(pe_builder *builder, pe_value value, LLVMTypeRef type);

/* A scalar of `size` bytes, as whatever type suits it. */
LLVMValueRef pe_build_scalar(pe_builder *builder, pe_value value, unsigned size);

/* Says where an object with a slot is, given a pointer to an address in it, or a place with one. */
void pe_build_binding(pe_builder *builder, pe_value address, LLVMValueRef pointer);
void pe_build_loaded_binding(pe_builder *builder, pe_value address, pe_value place);

/* Ends the block, and the program, with a message that `what` is not as it was declared. */
void pe_build_refusal(pe_builder *builder, const char *what);

/* A private global. */
LLVMValueRef pe_build_data(pe_builder *builder, const uint8_t *bytes, size_t size);
unsigned pe_alignment_of(const pe_job *job, pe_value pointer);

/* Whether the `size` bytes at an address are not `expected`. */
LLVMValueRef pe_build_differs(pe_builder *builder, pe_value address, unsigned size,
                              pe_value expected);

/* The same, given where the address's object starts. */
LLVMValueRef pe_build_differs_from(pe_builder *builder, LLVMValueRef start, pe_value address,
                                   unsigned size, pe_value expected);

/* Goes to the exit of a step if it `fails`, which is unlikely. */
void pe_build_guard(pe_builder *builder, LLVMValueRef fails, const pe_step *step);

/* batch.c: if a long run of guards starts with this one, builds them all and marks them. */
void pe_build_batches(pe_builder *builder, pe_step *first);

/* Goes to `exit` if the condition holds, and otherwise on in a new block. Returns the branch. */
LLVMValueRef pe_build_exit(pe_builder *builder, LLVMValueRef condition, LLVMBasicBlockRef exit);
LLVMBasicBlockRef pe_add_block(pe_builder *builder);

/* Gives what is built next the source position of an instruction of any function, or none. */
void pe_build_from(pe_builder *builder, LLVMValueRef instruction);

#endif
