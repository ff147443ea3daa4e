/* The unknowns in one function's addresses, and what they are called. */
#ifndef LINEWISE_ANNOTATE_SYMBOLS_H
#define LINEWISE_ANNOTATE_SYMBOLS_H

#include "bridge/variables.h"
#include "support/map.h"
#include "term/print.h"

typedef struct lw_symbols {
    LLVMValueRef function;
    lw_terms *terms;
    lw_printer printer;
    lw_arena arena;
    LW_VECTOR(struct lw_unknown) unknowns; /* by the index of their symbols */
    LW_VECTOR(lw_llvm_variable) variables;
    lw_map variable_of;    /* from a value to its place in `variables`, plus 1 */
    lw_map name_uses;      /* by the hash of a name */
    lw_map termless_names; /* by value */
} lw_symbols;

/* `symbols` must not move afterwards. */
void lw_symbols_init(lw_symbols *symbols, LLVMValueRef function);
void lw_symbols_free(lw_symbols *symbols);

/* Each of these makes a new symbol. This one stands for the latest value of `value`. */
lw_term *lw_symbols_add_value(lw_symbols *symbols, LLVMValueRef value, unsigned width);

/* What `instruction`, site number `site`, last read. `address` must outlive `symbols`. */
lw_term *lw_symbols_add_load(lw_symbols *symbols, LLVMValueRef instruction, unsigned width,
                             uint32_t site, const char *address);

/* How many trips a loop has finished. `namesake`, if not NULL, is a phi with that value. */
lw_term *lw_symbols_add_counter(lw_symbols *symbols, LLVMValueRef namesake);

/* The value that `term` is the symbol of, or NULL. */
LLVMValueRef lw_symbols_value(const lw_symbols *symbols, lw_term *term);

/* Lets `value` go by the name of the variable that is kept at `address`, unless it has its own. */
void lw_symbols_name_after(lw_symbols *symbols, LLVMValueRef value, LLVMValueRef address);

/* The text of these lives as long as `symbols`. The second is for a value that has no term. */
const char *lw_symbols_print(lw_symbols *symbols, lw_term *term);
const char *lw_symbols_print_value(lw_symbols *symbols, LLVMValueRef value);

#endif
