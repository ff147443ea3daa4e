/* The scripts of a workload, each of which can be played for any of the symbol's values. Values are
 * known by their rank, from 0.
 *
 * A pointer that depends on the symbol leads to an object of the value's own. An index that does is
 * given the value, or the rank if it is read from memory, and its addresses are worked out again.
 */
#ifndef LINEWISE_HITMISS_CAST_H
#define LINEWISE_HITMISS_CAST_H

#include "hitmiss/script.h"
#include "hitmiss/workload.h"
#include "project/quantity.h"

/* An index that changes with the value, and what the path requires of it. */
typedef struct lw_variable {
    lw_term *unknown, *rule;
    uint64_t scripted; /* its value in the script */
} lw_variable;

/* What references that move together share. */
typedef struct lw_motion {
    uint32_t object;
    bool is_own;       /* each value has such an object, */
    uint64_t stride;   /* this far from the last, or anywhere if that is 0 */
    lw_term *index;    /* their address's part, with all but the variables known; or NULL */
    uint64_t scripted; /* its value in the script */
    uint64_t shift;    /* of the object, or of the first value's, under the present placement */
} lw_motion;

typedef struct lw_actor {
    double weight;
    lw_script script; /* each reference's `object` is now the number of its motion */
    LW_VECTOR(lw_motion) motions;
    LW_VECTOR(uint32_t) movers; /* the motions that change with the value */
    LW_VECTOR(uint64_t) shifts; /* by motion, in the latest call */
    LW_VECTOR(lw_variable) variables;
    lw_reference_list data;   /* the references that are not fetches */
    lw_reference_list moving; /* those of them that change with the value */
    lw_reference_list firsts; /* those of them that no heavier actor makes, each once */
    double news;              /* the weight of the actors that make any of those */
} lw_actor;

typedef struct lw_cast {
    const lw_workload *workload;
    lw_scribe *scribe;
    lw_quantity quantity;
    bool is_index;
    lw_map shared;              /* the ids of those pointers */
    LW_VECTOR(lw_actor) actors; /* the heaviest first */

    LW_VECTOR(uint64_t) values; /* by rank, if the symbol is an index */
    uint64_t next_value;
    bool has_no_more_values;
    bool has_several_rules; /* so that some values cannot take some paths */

    uint64_t seed;
    const lw_actor *playing;
    uint64_t rank;
    lw_evaluator evaluator;
} lw_cast;

/* Finds the workload's symbols. The cast is to be freed either way. */
bool lw_cast_open(lw_cast *cast, const lw_workload *workload, lw_scribe *scribe, lw_error *error);
void lw_cast_free(lw_cast *cast);

/* Adds the path of the scribe's latest example. */
void lw_cast_add(lw_cast *cast, const lw_share *share, uint64_t seed);

/* Ends the additions. False if no address changes with the symbol. */
bool lw_cast_close(lw_cast *cast);

/* `wanted`, or as many values as the paths allow if that is fewer. */
uint64_t lw_cast_count_values(lw_cast *cast, uint64_t wanted);

/* Whether placements differ in where in their lines the values' objects begin. */
bool lw_cast_depends_on_placement(const lw_cast *cast, uint64_t line_size);

void lw_cast_place(lw_cast *cast, uint64_t seed);

/* A hash of where in their lines the values' objects begin, as they are placed. Placements that
 * agree in it differ only by which sets are used, and by which values have which places. */
uint64_t lw_cast_phase(const lw_cast *cast, uint64_t line_size);

/* Whether a call with this value can take the actor's path. */
bool lw_cast_admits(lw_cast *cast, const lw_actor *actor, uint64_t rank);

/* What to add to the addresses of the actor's references, by their `object`, in a call with this
 * value. It holds until the next call. */
const uint64_t *lw_cast_shifts(lw_cast *cast, const lw_actor *actor, uint64_t rank);

#endif
