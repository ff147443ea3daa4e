/* One call as a flat list of references to memory, which can be played against a cache many times
 * and with its objects anywhere. The addresses are those of one input; moving an object adds the
 * same number to all of its own, so the call stays on its path. */
#ifndef LINEWISE_HITMISS_SCRIPT_H
#define LINEWISE_HITMISS_SCRIPT_H

#include "project/example.h"
#include "project/fields.h"
#include "runtime/cache/model.h"

typedef enum lw_reference_kind {
    LW_REFERENCE_CODE = LW_CACHE_L1I,
    LW_REFERENCE_DATA = LW_CACHE_L1D,
    LW_REFERENCE_PREFETCH, /* goes through the cache, and is not counted */
} lw_reference_kind;

typedef struct lw_reference {
    uint64_t address;
    uint32_t size, object;
    uint32_t access, site; /* in the distillate's accesses and the scribe's sites; not for code */
    uint32_t instruction;
    uint8_t kind;
} lw_reference;

typedef LW_VECTOR(lw_reference) lw_reference_list;

/* A region, the stack, or what an unknown pointer points at. */
typedef struct lw_object {
    lw_term *base;  /* NULL for a region */
    uint64_t start; /* the base's value */
    uint64_t key;   /* the same on every path */
    uint64_t alignment;
    unsigned kept_bits; /* of `start`, which the path may depend on; 64 if it cannot move */
    uint32_t leader;    /* the object that it moves with, which is mostly itself */
} lw_object;

typedef struct lw_script {
    lw_reference_list references;
    LW_VECTOR(lw_object) objects;
    uint64_t trips; /* of all its summarised loops */
} lw_script;

void lw_script_free(lw_script *script);

/* The references of one source line to one field. */
typedef struct lw_script_site {
    const lw_instruction *instruction; /* NULL if none had run */
    uint32_t field;
} lw_script_site;

/* A term that free indices change: a reference's address has it, or else the path needs it to keep
 * its value. */
typedef struct lw_script_input {
    lw_term *term;
    uint64_t value;
    size_t reference; /* from 1, or 0 */
} lw_script_input;

/* Writes scripts. Set the first two in a zeroed lw_scribe. */
typedef struct lw_scribe {
    lw_examples *examples;
    lw_fields *fields;
    LW_VECTOR(lw_script_site) sites;

    lw_map site_numbers, by_start, by_home, by_region, ordinals, alignments;
    lw_map rules;        /* by index */
    uint32_t ruled_path; /* one more than the leaf that they are for */
    lw_term_list conditions;
    LW_VECTOR(bool) is_shaken;         /* by term: it has a free index in it */
    LW_VECTOR(lw_script_input) inputs; /* of the latest script, */
    bool is_revisable;                 /* which tell all that another seed could change in it */
    lw_evaluator evaluator;            /* for lw_fit_index() */
} lw_scribe;

void lw_scribe_free(lw_scribe *scribe);

/* Writes the script of the latest example, which takes the path to `leaf`. Its free indices get
 * random values. False if it had none, so that any seed gives this script.
 */
bool lw_write_script(lw_scribe *scribe, uint32_t leaf, uint64_t seed, lw_script *script);

/* The same for another seed, and quicker, given the script that was written last. */
void lw_rewrite_script(lw_scribe *scribe, uint32_t leaf, uint64_t seed, lw_script *script);

/* The conditions of a path that speak of one unknown index alone, as one. */
lw_term *lw_rule_for(lw_scribe *scribe, uint32_t leaf, lw_term *index);

/* Whether `value` is in the unknown's range and meets its rule. */
bool lw_rule_admits(lw_scribe *scribe, lw_term *rule, lw_term *unknown, uint64_t value);

/* As many of the low bits of `wish` as the rule admits, alone or added to `known`, which it does.
 */
uint64_t lw_fit_index(lw_scribe *scribe, lw_term *rule, lw_term *unknown, uint64_t wish,
                      uint64_t known);

/* A place for an object that `seed` chooses. */
uint64_t lw_object_place(const lw_object *object, uint64_t seed);

/* What to add to the addresses in each object, for the places that `seed` chooses. */
void lw_script_shifts(const lw_script *script, uint64_t seed, uint64_t *shifts);

#endif
