/* What a mix of paths does to the objects of one struct type, told so that it holds in any order of
 * the members. */
#ifndef LINEWISE_LAYOUT_SURVEY_H
#define LINEWISE_LAYOUT_SURVEY_H

#include "layout/shape.h"
#include "project/mix.h"
#include "support/map.h"

/* A scalar, the scalars at one place in an array's elements, or neighbouring bit-fields. */
typedef struct lw_used_field {
    const char *name;
    uint32_t unit;
    lw_extent extent;                 /* of all that is touched, in the original struct */
    bool is_open_ended;               /* it goes on from there as far as an index takes it */
    const lw_instruction *first_use;  /* may be NULL */
    lw_node_list readers, writers;    /* the numbers of the paths */
    double read_weight, write_weight; /* of those */
} lw_used_field;

/* Bytes of a unit that are touched. */
typedef struct lw_spot {
    uint32_t unit, field;
    lw_extent extent; /* in the unit */
    /* Not 0 if an index chooses one line of the extent. Spots of one element share the number. */
    uint64_t choice;
} lw_spot;

/* The spots that a call touches in one object. Those with a choice are last, in its order. */
typedef struct lw_footprint {
    const uint32_t *spots;
    size_t count;
    double weight; /* objects with this footprint in an average call */
} lw_footprint;

typedef struct lw_survey {
    LW_VECTOR(lw_used_field) fields;
    LW_VECTOR(lw_spot) spots;
    LW_VECTOR(lw_footprint) footprints;
    /* The footprints of the mix's path i are from path_starts[i] to path_starts[i + 1] here. */
    lw_node_list path_footprints;
    size_t *path_starts;
    bool has_moving_objects; /* a loop goes from one object to another, and each counts once */
    lw_arena arena;
} lw_survey;

lw_survey lw_survey_of(const lw_mix *mix, const lw_shape *shape);
void lw_survey_free(lw_survey *survey);

typedef struct lw_line_mark {
    uint32_t pass, field;
} lw_line_mark;

/* Counts lines. Set the first three in a zeroed lw_ruler. */
typedef struct lw_ruler {
    const lw_shape *shape;
    const lw_survey *survey;
    uint64_t start; /* where in a line the struct begins */

    /* Of the latest count: the lines in the order in which they were met, and for each line that
     * is among them, the one field that it has, or LW_MANY_FIELDS. */
    lw_node_list lines;
    LW_VECTOR(lw_line_mark) marks;
    uint32_t pass;
} lw_ruler;

#define LW_MANY_FIELDS UINT32_MAX

/* The most lines that a footprint covers. */
size_t lw_measure(lw_ruler *ruler, const lw_arrangement *arrangement,
                  const lw_footprint *footprint);

/* A bit for each line of a spot, which is quicker to count with. 0 if it has a choice, or is beyond
 * the 64th line. */
uint64_t lw_line_bits(const lw_ruler *ruler, const lw_arrangement *arrangement,
                      const lw_spot *spot);

void lw_ruler_free(lw_ruler *ruler);

/* order.c: the order with the fewest lines that a search finds, in a struct that is no larger. */
lw_arrangement lw_best_order(lw_ruler *ruler);

#endif
