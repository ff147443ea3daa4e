/* A program at the IR level: modules that are linked by name, and read no further than needed.
 *
 * Every function and variable is a region of its own. Opening reads only the modules' lists of
 * globals. A module's metadata, a constant's bytes and a function's body wait for their first use,
 * so the cost follows the code that is explored and not the size of the input. */
#ifndef LINEWISE_LIFT_IR_PROGRAM_H
#define LINEWISE_LIFT_IR_PROGRAM_H

#include "bridge/modules.h"
#include "ir/recorded.h"
#include "lift/ir/module.h"
#include "support/map.h"

/* One module. */
typedef struct lw_ir_unit {
    const char *name;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    bool is_finished;
    uint64_t hash; /* of its bitcode, if the program is for recordings */
} lw_ir_unit;

/* A function or a variable, after linking. Its number is its region's. */
typedef struct lw_ir_symbol {
    LLVMValueRef value; /* its definition, if there is one */
    lw_ir_unit *unit;
    lw_global global;
    bool is_described;       /* `global` has its name in the source, its type and its bytes */
    struct lw_ir_body *body; /* once it has been read */
    const char *problem;     /* or why it could not be */
    const struct lw_ir_model *model; /* what stands in for a function of the C++ runtime */
} lw_ir_symbol;

typedef struct lw_ir_program {
    lw_program base;
    lw_arena arena;
    LLVMContextRef context;
    const char *crash; /* once LLVM has had one, it is asked to read nothing more */
    LW_VECTOR(lw_ir_unit) units;
    lw_llvm_abi abi;

    struct lw_ir_name *names;
    lw_map kept_apart; /* a global → its own file's definition, where `names` has another's */
    LW_VECTOR(lw_ir_symbol) symbols;
    lw_map region_of; /* a symbol's value → 1 + its region */
    lw_map number_of; /* see body.h */
    lw_map type_of;   /* debug metadata → lw_type */

    bool is_recorded;       /* it is lowered with probes; see recorded.c */
    bool throws;            /* C++ exceptions are followed */
    uint32_t caught_region; /* if so, it holds the exception that is being handled */
} lw_ir_program;

/* units.c */

/* Adds a module, or says why it cannot join the others. */
bool lw_ir_add_unit(lw_ir_program *program, const lw_ir_buffer *buffer, lw_error *error);

/* Finishes reading the unit but for its functions, and then runs `action`, if there is one. LLVM
 * may crash in either. The action's `*problem` is as in bridge/modules.h. */
bool lw_ir_read_on(lw_ir_program *program, lw_ir_unit *unit,
                   bool (*action)(void *context, char **problem), void *context, lw_error *error);

/* The path of the file that a unit was compiled from. */
const char *lw_ir_source_of(const lw_ir_unit *unit);

/* link.c */

/* Chooses among the definitions of each name: as the process did, if there is a `recording`. */
bool lw_ir_link(lw_ir_program *program, const lw_ir_recording *recording, lw_error *error);

/* Gives every function and variable its region. Static names of `first` stay as they are, and
 * those of other units become `file.c:name` if they are taken. */
void lw_ir_place_symbols(lw_ir_program *program, lw_ir_unit *first);

uint32_t lw_ir_add_symbol(lw_ir_program *program, lw_ir_symbol symbol, uint64_t alignment);
void lw_ir_free_names(lw_ir_program *program);
bool lw_ir_is_static(LLVMValueRef global);

/* The function or variable that a global stands for, `*offset` bytes into it. NULL if it is an
 * alias for something else. */
LLVMValueRef lw_ir_definition(const lw_ir_program *program, LLVMValueRef global, int64_t *offset);

/* The same as a symbol, for any constant pointer. */
lw_ir_symbol *lw_ir_symbol_of(const lw_ir_program *program, LLVMValueRef pointer, int64_t *offset);
lw_ir_symbol *lw_ir_symbol_named(const lw_ir_program *program, const char *text);

/* Sets the recording's `units`. */
void lw_ir_describe_units(lw_ir_program *program, lw_ir_recording *recording);

/* lookup.c: the function that the user means, and the unit that names it. */
LLVMValueRef lw_ir_find_function(lw_ir_program *program, const char *wanted, lw_ir_unit **unit,
                                 lw_error *error);

/* globals.c */

/* The value of a global or a block address. */
lw_ir_value lw_ir_address(lw_ir_program *program, const lw_ir_reader *reader,
                          LLVMValueRef constant);
const lw_global *lw_ir_describe_global(lw_ir_program *program, lw_ir_symbol *symbol);

/* types.c */
const lw_type *lw_ir_source_type(lw_ir_program *program, LLVMMetadataRef type);
const lw_type *lw_ir_pointer_to(lw_ir_program *program, const lw_type *target);

/* entry.c: sets the state on entry, with an input for each part of each parameter. */
bool lw_ir_enter(lw_ir_program *program, lw_ir_symbol *function, lw_error *error);

#endif
