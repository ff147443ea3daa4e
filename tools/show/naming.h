/* What the files behind names.h share. */
#ifndef LINEWISE_SHOW_NAMING_H
#define LINEWISE_SHOW_NAMING_H

#include "distillate/passage.h"
#include "show/names.h"
#include "show/place.h"

struct lw_names {
    const lw_distillate *distillate;
    lw_printer printer;
    lw_places places;
    lw_arena arena;
    const char **branches;        /* by node, once asked for: the condition that leads to it */
    lw_progress *progress;        /* by node, once asked for */
    LW_VECTOR(uint64_t) meanings; /* by definition, once asked for: see lw_names_hash() */
    lw_map loop_symbols;          /* their names, by id */
    lw_names *measurer;           /* names what may not be shown, so that it defines no `t1` here */
};

/* Gives each counter and variable of a repeat a name of its own, and a type if it can. */
void lw_names_adopt_loops(lw_names *names);

const char *lw_name_symbol(const lw_names *names, lw_term *symbol);

/* A string that lives until lw_names_tidy(). */
#define LW_NAMES_FORMAT(names, ...) lw_arena_format(&(names)->printer.scratch, __VA_ARGS__)

/* The printer's hooks, which word a term as the source would. Their context is an lw_names. */
bool lw_phrase_from_source(void *context, lw_term *term, lw_phrase *phrase);
bool lw_phrase_from_bit_field(void *context, lw_term *read, unsigned low, unsigned width,
                              lw_phrase *phrase);

#endif
