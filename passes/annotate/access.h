/* Which memory an instruction accesses, in terms of its operands. */
#ifndef LINEWISE_ANNOTATE_ACCESS_H
#define LINEWISE_ANNOTATE_ACCESS_H

#include "embed/embed.h"

#include <llvm-c/Target.h>

enum {
    LW_MAX_ACCESSES = 2
};

typedef struct lw_ir_access {
    lw_embed_access kind;
    LLVMValueRef address; /* a vector, for a gather or a scatter */
    LLVMValueRef indices; /* a vector that is added to the address, or NULL */
    unsigned scale;       /* of the indices */
    LLVMValueRef length;  /* the operand that gives the size, if one does */
    uint64_t size;        /* otherwise the size, or 0 if it is not fixed */
    bool masked;          /* some of those bytes may be left out */
} lw_ir_access;

/* Returns how many there are. */
unsigned lw_ir_accesses(LLVMTargetDataRef layout, LLVMValueRef instruction,
                        lw_ir_access accesses[LW_MAX_ACCESSES]);

#endif
