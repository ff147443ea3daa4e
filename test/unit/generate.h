/* Seeded random terms, each beside the value that its unsimplified form has on some inputs. */
#ifndef LINEWISE_TEST_GENERATE_H
#define LINEWISE_TEST_GENERATE_H

#include "term/walk.h"
#include "unit.h"

enum {
    SAMPLES = 8,
    MAX_SYMBOLS = 6,
};

typedef struct {
    lw_term *term;
    uint64_t values[SAMPLES]; /* by lw_op_compute() alone */
} sampled;

typedef struct {
    uint64_t seed;
    lw_terms *terms;
    lw_op last_op; /* the operations up to this one are used */
    sampled symbols[MAX_SYMBOLS];
    unsigned symbol_count;
    LW_VECTOR(sampled) made;
} generator;

/* The symbols are at most `width` bits wide. */
generator generator_new(uint64_t seed, unsigned symbol_count, unsigned width, lw_op last_op);
void generator_free(generator *source);

sampled generate(generator *source, unsigned width, unsigned depth);

/* The value of `term` when symbol number i is `inputs[i]`. */
uint64_t evaluate_with(lw_term *term, const uint64_t *inputs);

#endif
