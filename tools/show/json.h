/* Members of a JSON object that is being streamed. Each starts with a comma. */
#ifndef LINEWISE_SHOW_JSON_H
#define LINEWISE_SHOW_JSON_H

#include "show/names.h"

/* A string of any bytes. Writes nothing if it is NULL. */
void lw_json_member(FILE *file, const char *key, const char *value);

static inline const char *lw_json_truth(bool value)
{
    return value ? "true" : "false";
}

/* What goes before item number `index` of an array that has one item on each line. */
static inline const char *lw_json_joint(size_t index)
{
    return index ? ",\n  " : "\n  ";
}

/* "source", as lw_name_position() gives it, and its "file" in full. Nothing for no instruction. */
void lw_json_place(FILE *file, lw_names *names, const lw_instruction *instruction);

/* "definitions": what the names like `t1` that have been given so far stand for. */
void lw_json_definitions(FILE *file, const lw_names *names);

typedef LW_VECTOR(lw_trace) lw_trace_list;

/* "repeats" and the lengths of a path that has some. Appends its traces to `pieces`, with each lap
 * after its repeat. */
void lw_json_repeats(FILE *file, lw_names *names, const lw_distillate *distillate,
                     const lw_node_list *route, lw_trace_list *pieces);

#endif
