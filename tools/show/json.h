/* Members of a JSON object that is being streamed. Each starts with a comma. */
#ifndef LINEWISE_SHOW_JSON_H
#define LINEWISE_SHOW_JSON_H

#include "show/names.h"

/* A string of any bytes. Writes nothing if it is NULL. */
void lw_json_member(FILE *file, const char *key, const char *value);

/* "definitions": what the names like `t1` that have been given so far stand for. */
void lw_json_definitions(FILE *file, const lw_names *names);

#endif
