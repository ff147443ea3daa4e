/* The least and the most cache lines that some touches cover, over all inputs that take a path.
 * Two objects are taken to share no line. */
#ifndef LINEWISE_PROJECT_LINES_H
#define LINEWISE_PROJECT_LINES_H

#include "project/digest.h"
#include "project/inquiry.h"

enum {
    LW_LINE_BITS = 6,
    LW_LINE_SIZE = 1 << LW_LINE_BITS
};

typedef struct lw_line_count {
    uint64_t least, most;
    bool exact; /* or else the solver gave up, and these are bounds that no input may reach */
} lw_line_count;

/* The touches that have one part, and so move together. */
typedef struct lw_touch_span {
    lw_term *object, *part;
    const lw_touch *const *touches;
    size_t touch_count;
    uint32_t lines[LW_LINE_SIZE]; /* for each place in a line that the part could point at */
    lw_line_count count;
    uint32_t group;
} lw_touch_span;

/* Touches with no gap as long as a line. They cover every line from their first to their last, and
 * share none with another run of their span. */
typedef struct lw_touch_run {
    uint64_t offset, length;
} lw_touch_run;

/* The run that starts with touch number `*next`, which moves past it. */
lw_touch_run lw_span_take_run(const lw_touch_span *span, size_t *next);

/* Remembers its answers from path to path. Set `inquiry` in a zeroed lw_line_counter. */
typedef struct lw_line_counter {
    lw_inquiry *inquiry;
    lw_map places, joint_counts, catalogues; /* by the hash of the question */
    LW_VECTOR(lw_touch_span) spans;
    lw_arena arena;
} lw_line_counter;

/* Sets the counter's `spans`, without their counts. The touches are sorted. */
void lw_find_spans(lw_line_counter *counter, const lw_touch_list *touches);

/* The touches are sorted, and the path is the inquiry's. This ties their parts in its slicer. */
lw_line_count lw_count_lines(lw_line_counter *counter, const lw_touch_list *touches);
void lw_line_counter_free(lw_line_counter *counter);

/* joint.c: the count for the spans of one group, in the order of their objects. */
lw_line_count lw_count_jointly(lw_line_counter *counter, const lw_touch_span *items, size_t count);

/* catalogue.c: the same for spans that are each alone in their object. False if it cannot tell. */
bool lw_count_from_catalogue(lw_line_counter *counter, const lw_touch_span *spans, size_t count,
                             lw_line_count *lines);

/* The number of the line that holds `base + offset`. */
static inline lw_term *lw_line_of(lw_terms *terms, lw_term *base, uint64_t offset)
{
    lw_term *address = lw_binary_const(terms, LW_OP_ADD, base, offset);
    return lw_binary_const(terms, LW_OP_LSHR, address, LW_LINE_BITS);
}

/* Where in its line an address is. */
static inline lw_term *lw_place_in_line(lw_terms *terms, lw_term *address)
{
    return lw_binary_const(terms, LW_OP_AND, address, LW_LINE_SIZE - 1);
}

#endif
