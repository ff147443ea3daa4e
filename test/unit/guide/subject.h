/* A made-up program for expressions to speak of. Its declarations exist twice: as text for a C
 * compiler, and as the types that debug info would give. */
#ifndef LINEWISE_TEST_GUIDE_SUBJECT_H
#define LINEWISE_TEST_GUIDE_SUBJECT_H

#include "guide/guide.h"

#include <stdint.h>

#define SUBJECT_TYPES                                                                              \
    struct node {                                                                                  \
        struct node *next;                                                                         \
        unsigned short port;                                                                       \
        signed char tag;                                                                           \
        _Bool open;                                                                                \
        unsigned flags : 3;                                                                        \
        int level : 11;                                                                            \
        unsigned whole : 32;                                                                       \
        union {                                                                                    \
            long wide;                                                                             \
            struct {                                                                               \
                unsigned low, high;                                                                \
            };                                                                                     \
        };                                                                                         \
        short grid[4][4];                                                                          \
    };

SUBJECT_TYPES

#define SUBJECT_PARAMETERS                                                                         \
    "struct node *p, int *a, int i, unsigned u, signed char c, unsigned long n, double d"
#define SUBJECT_GLOBALS                                                                            \
    "enum { RED = -3, BLUE = 70000 }; struct node pool[4]; unsigned counter;"                      \
    "const short primes[4] = {2, -3, 5, 7}; unsigned *const counter_at = &counter;"

/* Each global is a region, in the order above. */
enum {
    SUBJECT_GLOBAL_COUNT = 4
};

lw_program *subject_new(void);

/* lw_guide_condition(), in a guide of its own. */
lw_term *subject_condition(lw_program *program, const char *text, lw_error *error);

#endif
