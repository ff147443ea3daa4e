/* Functions, decoded once. An operand is the number of a register, or else of a constant. */
#ifndef LINEWISE_PRUNE_CODE_H
#define LINEWISE_PRUNE_CODE_H

#include "prune/cells.h"

#include <llvm-c/Core.h>

#define PR_NO_REGISTER UINT32_MAX

typedef struct pr_job pr_job;
typedef LW_VECTOR(uint32_t) pr_indices;

typedef enum pr_opcode {
    /* Without effects. */
    PR_ADD,
    PR_SUBTRACT,
    PR_MULTIPLY,
    PR_AND,
    PR_OR,
    PR_XOR,
    PR_SHIFT_LEFT,
    PR_SHIFT_RIGHT,
    PR_COMPARE,
    PR_EXTREME, /* the first operand if it compares so with the second, and else the second */
    PR_SELECT,
    PR_RESIZE,
    PR_SIGN_EXTEND,
    PR_FREEZE,
    PR_ELEMENT,
    PR_OTHER,

    PR_LOAD,
    PR_STORE, /* the pointer, then the value */
    PR_UPDATE,
    PR_ALLOCATE,
    PR_FOREIGN, /* anything else, which may do what code outside the inputs may */
    PR_CALL,    /* the callee is the last operand */

    /* These end a block. An `invoke` is a call and a PR_ANY_WAY. */
    PR_ANY_WAY,
    PR_BRANCH,
    PR_SWITCH, /* an operand for each edge: the value for the default, and a label for the rest */
    PR_RETURN,
} pr_opcode;

/* A field of a struct is at an offset from a pointer, and again after each period. */
typedef struct pr_usage {
    const pr_tag *tag;
    int64_t offset;
    uint64_t period;
} pr_usage;

typedef struct pr_choices {
    unsigned count;
    int64_t items[8];
} pr_choices;

/* See dispatch.c. */
typedef struct pr_dispatch {
    uint32_t base, count;
    const struct pr_op *ops[];
} pr_dispatch;

typedef struct pr_op {
    pr_opcode code;
    uint8_t width; /* of the result; 0 unless it is a scalar */
    bool is_pointer;
    bool is_relative; /* an element whose index was read from the struct that it moves from */
    bool copies;      /* a call that passes a struct by value */
    LLVMIntPredicate predicate;
    uint32_t result;
    uint32_t count, *operands;
    uint32_t size;   /* of an access */
    int64_t offset;  /* of an element, to which each operand but the first adds its scale */
    int64_t *scales; /* by operand */
    const struct pr_choices *choices; /* of its last index, if they are few */
    const pr_tag *tag;
    const pr_usage *usage, **usages; /* of what it allocates; by operand. Any may be NULL. */
    const struct pr_op *source;      /* of a store: the load of a byte that gave its value */
    const pr_dispatch *dispatch;
    struct pr_block *block;
    LLVMValueRef origin;
} pr_op;

typedef struct pr_edge {
    struct pr_block *to;
    uint32_t *sources; /* for its phis */
    const pr_usage **usages;
} pr_edge;

typedef struct pr_block {
    LLVMBasicBlockRef origin;
    pr_op *ops;
    uint32_t first_phi, phi_count; /* registers */
    pr_edge *edges;
    unsigned edge_count;
    unsigned order;
    pr_indices live;        /* once the phis have their values */
    struct pr_block *loop;  /* the header of the innermost one that it is in */
    struct pr_block *outer; /* for a header: that of the loop around its own, */
    unsigned last, number;  /* the order of its loop's last block, and its place among headers */
    bool is_reached;
} pr_block;

typedef enum pr_allocator {
    PR_NO_ALLOCATOR,
    PR_ALLOCATOR,
    PR_ZEROING_ALLOCATOR,
} pr_allocator;

typedef struct pr_function {
    LLVMValueRef origin;
    const struct pr_model *model; /* if it is the library's */
    pr_allocator allocator;
    bool is_opaque, is_variadic;
    bool is_setup; /* it reads the configuration, so each call of it is followed */
    unsigned active;
    bool knows_passed;
    uint64_t passed; /* see passing.c */

    pr_block *blocks; /* in reverse postorder; NULL until it is decoded */
    pr_op *ops;
    unsigned block_count, op_count, loop_count;
    /* The parameters come first, then a pointer to the variadic arguments. */
    uint32_t parameter_count, register_count;
    LW_VECTOR(pr_value) constants;
    LW_VECTOR(uint8_t) widths; /* by operand */
} pr_function;

/* decode.c */
pr_function *pr_function_of(pr_job *job, LLVMValueRef origin);
void pr_decode(pr_job *job, pr_function *function);
void pr_function_free(pr_function *function);

/* classify.c: chooses the opcode of an operation that has its origin and operands. */
void pr_classify(pr_job *job, pr_op *op);

/* aliasing.c */
const pr_tag *pr_tag_of(pr_job *job, LLVMValueRef access);
const pr_tag *pr_tag_at(pr_job *job, struct pr_tag_level level);
bool pr_is_of_field(const pr_tag *tag);

/* types.c. `numbers` gives each value's operand, plus one. */
void pr_find_types(pr_job *job, pr_function *function, const lw_map *numbers);

/* A pointer that has targets, without those that cannot be used so. */
pr_value pr_narrowed(pr_job *job, pr_value pointer, const pr_usage *usage);

/* flow.c: finds the loops and the live registers. */
void pr_analyse_flow(pr_function *function);
bool pr_is_in_loop(const pr_block *block, const pr_block *header);

#endif
