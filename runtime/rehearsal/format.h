/* What a rehearsal counts, in a file that the program maps: the steps that an interpreter takes
 * from block to block of its own code, each in the *context* of the instruction that it is running.
 * passes/unfold puts in the calls, and reads the steps. */
#ifndef LINEWISE_RUNTIME_REHEARSAL_FORMAT_H
#define LINEWISE_RUNTIME_REHEARSAL_FORMAT_H

#include <stdint.h>

/* These hold the paths of that file, and of a list of the files that the program has read. Each
 * name in the list ends with a zero byte. */
#define LW_REHEARSAL_VARIABLE "LINEWISE_REHEARSAL"
#define LW_REHEARSAL_FILES_VARIABLE "LINEWISE_REHEARSAL_FILES"

enum {
    LW_REHEARSAL_STEPS = 1 << 19 /* that the file has room for */
};

/* What coming to a block does to the context. */
typedef enum lw_rehearsal_role {
    LW_REHEARSAL_PLAIN,
    LW_REHEARSAL_OPCODE,   /* an instruction has been fetched, and is the context from now on */
    LW_REHEARSAL_OPERAND,  /* another word of the program has, and is added */
    LW_REHEARSAL_PARTING,  /* the way that we came is added */
    LW_REHEARSAL_DISPATCH, /* all that was added is dropped */
    LW_REHEARSAL_CALL,     /* not a block but an indirect call, which changes nothing */
} lw_rehearsal_role;

typedef struct lw_rehearsal_step {
    uint64_t key; /* 0 in a free place */
    uint64_t context, next_context;
    uint64_t value; /* the word that was fetched, or 1 + the index of the callee */
    uint64_t count;
    uint32_t from, to;
    uint64_t goes_back; /* to an instruction that is not after the last one */
} lw_rehearsal_step;

/* Each call of the interpreter has one, which starts as zeros. */
typedef struct lw_rehearsal_cursor {
    uint64_t context, instruction, address, block;
} lw_rehearsal_cursor;

/* A word was fetched from `address`. For a call, that is a list of functions with NULL last. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the program's own names are not ours to take */
void __linewise_rehearse(lw_rehearsal_cursor *cursor, uint64_t block, uint64_t role,
                         const void *address, uint64_t value);

#endif
