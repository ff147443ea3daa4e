/* The rules of fault injection: which sites fail, when, and how. */
#ifndef LINEWISE_RUNTIME_HOOKS_RULES_H
#define LINEWISE_RUNTIME_HOOKS_RULES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LW_MAX_FAULT_RULES = 64,
    LW_MAX_FAULT_TEXT = 8192,
};

typedef struct lw_fault_rule {
    const char *file, *function, *callee; /* NULL for any */
    uint64_t line, column;                /* 0 for any */
    uint64_t nth, every, seed;            /* 0 if not given */
    double probability;
    bool has_result, has_errno;
    int64_t result;
    int error_number;
} lw_fault_rule;

typedef struct lw_fault_rules {
    lw_fault_rule items[LW_MAX_FAULT_RULES];
    unsigned count;
    char text[LW_MAX_FAULT_TEXT]; /* what the rules point into */
    char fault[256];              /* what was wrong with the text */
} lw_fault_rules;

/* If `text` is wrong, leaves no rules. */
bool lw_fault_rules_parse(lw_fault_rules *rules, const char *text);

#endif
