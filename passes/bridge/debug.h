/* What llvm-c does not tell about debug metadata: types, and the variables that have them. */
#ifndef LINEWISE_BRIDGE_DEBUG_H
#define LINEWISE_BRIDGE_DEBUG_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

/* A type, or an element of one: a member, a dimension, a parameter or an enumerator. */
typedef struct lw_llvm_type {
    unsigned tag, encoding; /* DW_TAG_..., DW_ATE_... */
    const char *name;       /* NULL if it has none */
    LLVMMetadataRef base;   /* what it points at, names, holds or is made of */
    uint64_t bit_size, bit_offset;
    uint64_t length;    /* of a dimension; 0 unless it is a constant */
    int64_t value;      /* of an enumerator; for a dimension, -1 if it has no length */
    uint32_t alignment; /* in bytes; 0 unless the source asks for one */
    bool is_bit_field, is_vector;
    bool has_no_place; /* a static member or a virtual base class */
    unsigned element_count;
} lw_llvm_type;

lw_llvm_type lw_llvm_describe_type(LLVMMetadataRef type);

/* NULL for the `...` of a function. */
LLVMMetadataRef lw_llvm_type_element(LLVMMetadataRef type, unsigned index);

/* NULL without debug info, or if the optimiser has split or shrunk the variable. */
LLVMMetadataRef lw_llvm_global_type(LLVMValueRef variable);

/* A type's name after its namespaces and classes, to be freed; NULL if it has none. */
char *lw_llvm_qualified_name(LLVMMetadataRef type);

/* These two find nothing if the name could mean several things. */
bool lw_llvm_find_enumerator(LLVMModuleRef module, const char *name, int64_t *value);

/* A defined type that the variables or the functions read so far use, or NULL. */
LLVMMetadataRef lw_llvm_find_type(LLVMModuleRef module, const char *name,
                                  bool (*fits)(int found, int wanted), int tag);

/* Lets lw_llvm_find_type() find a function's types after its debug info is stripped. */
void lw_llvm_remember_types(LLVMValueRef function);

/* Where a parameter of the source, or a piece of it, is kept. */
typedef struct lw_llvm_binding {
    unsigned position; /* from 1 */
    const char *name;  /* NULL if it has none */
    LLVMMetadataRef type;
    LLVMValueRef value;  /* NULL if it has been optimised away */
    bool is_address;     /* `value` points at the piece */
    uint64_t bit_offset; /* of the piece */
} lw_llvm_binding;

/* Visits the bindings in the entry block in order, and then the parameters that have none. */
void lw_llvm_each_binding(LLVMValueRef function,
                          void (*visit)(void *context, const lw_llvm_binding *binding),
                          void *context);

LLVM_C_EXTERN_C_END

#endif
