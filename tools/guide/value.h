/* The typed values of expressions, and what C does with them. The parser calls these as it goes:
 * there is no syntax tree. Each takes the token to blame, and leaves its result in `*value`. */
#ifndef LINEWISE_GUIDE_VALUE_H
#define LINEWISE_GUIDE_VALUE_H

#include "guide/guide.h"
#include "guide/source.h"
#include "support/map.h"

/* Which object an address is in: one, or a choice between two. */
typedef struct lw_provenance {
    lw_term *object;
    const lw_global *global; /* if the object is one */
    lw_term *condition;      /* if not NULL, the object is that of branches[condition] */
    const struct lw_provenance *branches[2];
} lw_provenance;

typedef struct lw_guide_value {
    const lw_type *type;
    lw_term *term; /* as wide as its type, or else its address if it is in memory */
    bool in_memory;
    const lw_provenance *provenance; /* of `term` as an address; NULL if it has none yet */
    uint32_t bit_offset, bit_size;   /* of a bit-field; the size outlives the load, for promotion */
    const lw_global *untyped;        /* the variable that this is, if the debug info lacks it */
} lw_guide_value;

/* What an `alias` or a `target` has made an unknown pointer stand for. */
typedef struct lw_meaning {
    lw_guide_value value;
    const char *quote;
} lw_meaning;

struct lw_guide {
    lw_source source; /* its arena lasts as long as the guide */
    lw_program *program;
    lw_terms *terms;
    LW_VECTOR(struct lw_given_name {
        const char *name;
        lw_guide_value value;
    })
    names;
    lw_map meanings; /* lw_meaning, by the id of the pointer */
    lw_map members;  /* lw_member, by its record and its name */

    lw_guidance guidance;
    lw_quote quote;             /* of the line or the option that is being read */
    LW_VECTOR(lw_quote) quotes; /* by assumption */
    size_t directive_count;
};

/* guide.c: replaces a loaded value with what it is an alias of. */
void lw_c_resolve(lw_guide *guide, lw_guide_value *value);
/* The pointer to the largest struct that a `let` has cast this one to, or else `type`. */
const lw_type *lw_c_widest_cast(const lw_guide *guide, const lw_term *pointer, const lw_type *type);

/* parse.c: a part of the source. The second loads its value. */

bool lw_c_expression(lw_guide *guide, lw_source_extent extent, lw_guide_value *value);
bool lw_c_scalar(lw_guide *guide, lw_source_extent extent, lw_guide_value *value);

/* types.c */

extern const lw_type lw_c_bool, lw_c_float, lw_c_double;

const lw_type *lw_c_integer(lw_type_kind kind, uint64_t size);
const lw_type *lw_c_pointer(lw_guide *guide, const lw_type *target);

/* The type of an integer, a float or a pointer that this token names alone, or NULL. */
const lw_type *lw_c_typedef(const char *name);

bool lw_c_is_integer(const lw_type *type);
/* Whether its values can be terms: integers and pointers of up to 64 bits, float and double. */
bool lw_c_is_scalar(const lw_type *type);

/* `struct node`, or else `a pointer`. */
const char *lw_c_describe(const lw_type *type);

/* These take loaded values. */
const lw_type *lw_c_promoted(const lw_guide_value *value);
const lw_type *lw_c_common_type(const lw_guide_value *a, const lw_guide_value *b);
lw_term *lw_c_truth(lw_guide *guide, const lw_guide_value *value);
lw_guide_value lw_c_converted(lw_guide *guide, const lw_guide_value *value, const lw_type *type);

/* The `int` that a 1-bit term stands for. */
lw_guide_value lw_c_from_truth(lw_guide *guide, lw_term *truth);
lw_guide_value lw_c_constant(lw_guide *guide, const lw_type *type, uint64_t bits);

/* literal.c */

bool lw_c_number(lw_guide *guide, const lw_token *token, lw_guide_value *value);
bool lw_c_character(lw_guide *guide, const lw_token *token, lw_guide_value *value);

/* scope.c */

/* Whether the guide has given this name, or a parameter has it. */
bool lw_c_is_local(const lw_guide *guide, const char *name);

/* Takes a name from `*next`, and the fields after it if it is a struct passed in parts. */
bool lw_c_name(lw_guide *guide, const lw_token **next, lw_guide_value *value);

/* place.c */

lw_guide_value lw_c_global(lw_guide *guide, const lw_global *global);

/* Says how to read a variable that has no type, if it has the size of `type`. */
void lw_c_take_as(lw_guide_value *value, const lw_type *type);

/* Reads a scalar, and makes an array or a function a pointer. Other values are errors, and so is a
 * variable that has no type and could be a scalar. */
bool lw_c_load(lw_guide *guide, const lw_token *at, lw_guide_value *value);
bool lw_c_dereference(lw_guide *guide, const lw_token *at, lw_guide_value *value);
bool lw_c_address(lw_guide *guide, const lw_token *at, lw_guide_value *value);
/* Results name fields by the widest cast, so `->` takes those that the declared type lacks. */
void lw_c_cast_for_member(lw_guide *guide, const lw_token *name, lw_guide_value *pointer);
bool lw_c_member(lw_guide *guide, const lw_token *name, lw_guide_value *value);

/* Where a loaded value leads when it is followed as a pointer. */
const lw_provenance *lw_c_provenance(lw_guide *guide, const lw_guide_value *value);
const lw_provenance *lw_c_either(lw_guide *guide, lw_term *condition, const lw_guide_value *then,
                                 const lw_guide_value *otherwise);

/* operator.c: the operator is the token's text. The operands need not be loaded. */

bool lw_c_unary(lw_guide *guide, const lw_token *sign, lw_guide_value *value);
bool lw_c_binary(lw_guide *guide, const lw_token *sign, lw_guide_value *value,
                 lw_guide_value right);
bool lw_c_cast(lw_guide *guide, const lw_token *at, const lw_type *type, lw_guide_value *value);
bool lw_c_choice(lw_guide *guide, const lw_token *at, lw_guide_value *value, lw_guide_value then,
                 lw_guide_value otherwise);

/* How tightly a binary operator binds, from 1 for `||`; 0 for any other token. */
unsigned lw_c_precedence(const lw_token *token);
bool lw_c_is_ordering(const lw_token *token);

#endif
