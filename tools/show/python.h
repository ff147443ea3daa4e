/* What the writers of the Python program share. python.c writes its frame around runtime.py. The
 * paths are code (python_code.c) or, if there is too much of that to compile, tables
 * (python_packed.c). Both get the meaning of each operation from python_term.c. */
#ifndef LINEWISE_SHOW_PYTHON_H
#define LINEWISE_SHOW_PYTHON_H

#include "show/naming.h"
#include "support/map.h"

typedef struct lw_python {
    const lw_distillate *distillate;
    lw_names *names;
    lw_arena arena;

    lw_map identifiers;  /* those taken, by hash */
    const char *stack;   /* the identifiers of the stack pointer, */
    const char **inputs; /* and of each input */
    size_t parameter_count;

    lw_map loop_symbols; /* their identifiers, by id */
    lw_map base_names;   /* by term */
    lw_map base_names_taken;
    LW_VECTOR(const lw_table *) tables;
    uint32_t *path_numbers; /* by node */
} lw_python;

/* A new identifier that is as much like `name` as Python and the earlier ones allow. */
const char *lw_python_identifier(lw_python *python, const char *name);

/* The identifier of a repeat's counter or variable. */
const char *lw_python_loop_symbol(lw_python *python, lw_term *symbol);

/* A string for the pointer that an access is reached through, different for each. */
const char *lw_python_base(lw_python *python, lw_term *base);

/* These write the arguments of Run.alias() and Run.end(), in a way that is JSON too. */
void lw_python_write_alias(lw_python *python, const lw_alias *alias, FILE *file);
void lw_python_write_end(lw_python *python, uint32_t leaf, FILE *file);

/* Lists the bases that a lap writes through and that its repeat moves, unless `file` is NULL.
 * Returns how many there are. */
size_t lw_python_write_moves(lw_python *python, const lw_repeat *repeat, const lw_lap *lap,
                             FILE *file);

/* An expression that can be an operand without parentheses if it `is_atom`. */
typedef struct lw_expression {
    const char *text;
    bool is_atom;
} lw_expression;

/* How many of a term's operands its value depends on. */
unsigned lw_python_arity(lw_term *term);

/* The value of a term, given those of its operands and a Run called `run`. */
lw_expression lw_python_expression(lw_python *python, lw_term *term,
                                   const lw_expression operands[LW_MAX_OPERANDS]);

/* The opposite of a comparison, for those that have an operator for it. */
bool lw_python_has_opposite(lw_term *term);
lw_expression lw_python_opposite(lw_python *python, lw_term *term,
                                 const lw_expression operands[LW_MAX_OPERANDS]);

const char *lw_python_number(lw_python *python, uint64_t value);
const char *lw_python_operand(lw_python *python, lw_expression expression);

/* Each defines `follow`. The first returns false, having written nothing, if it is too long. */
bool lw_python_write_code(lw_python *python, FILE *file);
void lw_python_write_packed(lw_python *python, FILE *file);

#endif
