/* What we know of the C library, and of the intrinsics that have effects. */
#ifndef LINEWISE_PRUNE_MODEL_H
#define LINEWISE_PRUNE_MODEL_H

#include "prune/job.h"

typedef struct pr_model {
    /* Separated by spaces, and without "64" or "_unlocked". One that ends in `*` is a prefix. NULL
     * ends a table. */
    const char *names;
    const char *effects; /* see library.c */
    /* Optional. Does the current call, or returns false to leave it to the effects. */
    bool (*apply)(pr_machine *machine, unsigned variant, pr_value *result);
    unsigned variant;
} pr_model;

extern const pr_model pr_memory_models[], pr_string_models[], pr_file_models[], pr_system_models[];

/* Code that may do anything with the first `count` operands. */
pr_value pr_run_foreign(pr_machine *machine, unsigned count);

/* An operand that is a size, or PR_ENDLESS. */
uint32_t pr_size_operand(const pr_machine *machine, unsigned index);

typedef LW_VECTOR(char) pr_text;

/* Appends a known string and a zero byte that `count` leaves out. This is only for following. */
bool pr_read_string(pr_machine *machine, pr_value start, pr_text *text);
void pr_write_bytes(pr_machine *machine, pr_value start, const void *bytes, size_t size);

/* A fresh object that holds a string. */
pr_value pr_add_string(pr_machine *machine, const char *text);

#endif
