/* Functions, decoded once into a form that is quick to run. An operation points straight at its
 * registers, of which a function has one set: a call saves those that are live across it. */
#ifndef LINEWISE_SPECIALIZE_CODE_H
#define LINEWISE_SPECIALIZE_CODE_H

#include "specialize/value.h"
#include "support/vector.h"
#include "term/op.h"

typedef struct pe_job pe_job;

typedef enum pe_role {
    PE_MERGED,   /* its values are merged where paths meet */
    PE_KEY,      /* paths on which it differs are kept apart */
    PE_REJECTED, /* merged, since it took too many values as a key */
} pe_role;

/* What stands for a variable of the source: the registers that phis, casts and constant steps tie
 * together, or a cell of memory. */
typedef struct pe_variable {
    pe_role role;
    bool is_index;         /* it became a key by indexing known data, as a program counter does */
    uint64_t values, most; /* that it has had as a key in this attempt, and may have */
    unsigned pardons;      /* times that it was kept as a key although it had too many */
    bool has_overflowed;   /* in this attempt */
    pe_cause stored;       /* of an unknown that was stored in the cell */
    struct pe_variable *representative;
    struct pe_function *function; /* NULL for a cell */
    pe_value cell;
    unsigned cell_size;
    LLVMValueRef culprit; /* the branch for which it became a key */
} pe_variable;

typedef struct pe_register {
    pe_value value;
    LLVMTypeRef type;
    pe_variable *variable; /* NULL for a constant */
} pe_register;

typedef struct pe_registers {
    pe_register **items;
    unsigned count;
} pe_registers;

typedef enum pe_opcode {
    /* Without effects. These are the common ones on scalars; PE_RECIPE does all that they do. */
    PE_ADD,
    PE_SUB,
    PE_MUL,
    PE_AND,
    PE_OR,
    PE_XOR,
    PE_SHL,
    PE_LSHR,
    PE_ASHR,
    PE_DIVIDE,
    PE_FLOAT,
    PE_EQ,
    PE_NE,
    PE_ULT,
    PE_ULE,
    PE_SLT,
    PE_SLE,
    PE_COPY,
    PE_TRUNCATE,
    PE_SIGN_EXTEND,
    PE_OFFSET, /* a + immediate */
    PE_INDEX,  /* a + immediate + b * scale */
    PE_SELECT, /* operand 0 ? a : b */
    PE_RECIPE,

    PE_LOAD,   /* a scalar at a */
    PE_STORE,  /* the scalar b at a */
    PE_ACCESS, /* any other load or store, or an atomic operation */
    PE_ALLOCATE,
    PE_LIFETIME,
    PE_INTRINSIC,
    PE_LANDING_PAD,
    PE_OPAQUE,

    /* These end a block. */
    PE_JUMP,
    PE_BRANCH,
    PE_SWITCH,
    PE_INDIRECT,
    PE_CALL, /* of a; the second edge, if there is one, is for exceptions */
    PE_RETURN,
    PE_LEAVE, /* `resume` and `unreachable` */
} pe_opcode;

typedef struct pe_move {
    pe_register *to, *from;
} pe_move;

typedef struct pe_edge {
    struct pe_block *to;
    pe_move *moves; /* the phis */
    unsigned move_count;
    bool moves_overlap;
    bool is_back;
    pe_value label; /* the case or the address that takes this edge */
} pe_edge;

typedef struct pe_op {
    uint8_t code;  /* pe_opcode */
    uint8_t shift; /* 64 less the width of what is sign-extended */
    uint8_t size;  /* of a scalar access; or the bits that count of a shift's distance */
    lw_operation operation;
    pe_register *result, *a, *b;
    uint64_t immediate; /* most often the mask of the result */
    union {
        uint64_t scale;
        pe_edge *edges;
        struct pe_recipe *recipe;
        const struct pe_layout *layout;
    };
    unsigned edge_count;
    uint32_t array_size;          /* in bytes, of what PE_INDEX indexes, if its type says */
    pe_registers operands;        /* of a call, its arguments; NULL for those that are not values */
    pe_value last_callee;         /* that the next three were worked out for */
    const struct pe_model *model; /* of an intrinsic or a library function */
    struct pe_function *callee;
    bool is_compiled_alike;
    LLVMValueRef origin;
} pe_op;

typedef struct pe_block {
    pe_op *ops;
    unsigned op_count;
    bool is_join, is_header;
    uint64_t visitor;         /* the frame that came here last */
    uint64_t residual_before; /* the size of its trace when it entered the loop */
    pe_registers live;        /* once the phis have their values */
    pe_registers saved;       /* live across the call that ends it */
    pe_registers phis;
    struct pe_function *function;
} pe_block;

/* What to do at a call that we could follow. */
typedef enum pe_treatment {
    PE_INLINE,
    PE_OUTLINE, /* call a specialised copy */
    PE_KEEP,
} pe_treatment;

typedef struct pe_writes {
    bool any;
    LLVMValueRef *globals; /* those that it names in a store */
    size_t global_count;
} pe_writes;

typedef struct pe_function {
    LLVMValueRef origin;
    const char *obstacle;        /* why we cannot copy it, or NULL */
    const char *inline_obstacle; /* why a copy must have a frame of its own, or NULL */
    pe_treatment treatment;
    const pe_writes *writes;
    bool has_keys, has_pads, has_labels, is_pure, is_variadic, takes_copies;
    uint64_t trip_bound, peeled_size; /* what peeling one of its loops may come to */
    pe_register *registers;           /* the parameters come first */
    unsigned register_count, parameter_count, size;
    pe_edge entry;
    pe_block *blocks;
    unsigned block_count;
    unsigned active;          /* frames of it on the stack */
    uint64_t residual;        /* operations that came from inlining it, in this attempt */
    uint64_t calls, variants; /* that were followed, and made, in this attempt */
} pe_function;

/* decode.c. The function has no blocks if it has an obstacle. */
pe_function *pe_function_of(pe_job *job, LLVMValueRef origin);
pe_function *pe_decoded(pe_job *job, LLVMValueRef origin);

/* classify.c: chooses the opcode of an operation that has its origin, operands and result. */
void pe_classify(pe_job *job, pe_op *op);
pe_register *pe_constant_register(pe_job *job, LLVMValueRef constant);

/* A load or a store that is neither volatile nor atomic. */
bool pe_is_plain_access(LLVMValueRef instruction);

/* obstacle.c */
void pe_find_obstacles(pe_function *function);
bool pe_is_compiled_alike(LLVMValueRef a, LLVMValueRef b);
void pe_copy_flags(LLVMValueRef to, LLVMValueRef from); /* such as for sanitizers */
bool pe_is_fixed_alloca(LLVMValueRef instruction);
uint64_t pe_alloca_size(LLVMValueRef instruction);
unsigned pe_parameter_alignment(LLVMValueRef function, unsigned index);

/* writes.c: what a call of a function may write, besides its own frames. */
const pe_writes *pe_writes_of(pe_job *job, LLVMValueRef origin);

/* flow.c: finds the joins, loops, live registers and variables of a decoded function. */
void pe_analyse_flow(pe_job *job, pe_function *function);

static inline pe_op *pe_terminator(const pe_block *block)
{
    return &block->ops[block->op_count - 1];
}

#endif
