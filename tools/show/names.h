/* The words for what is in a distillate: its addresses, fields, conditions, instructions and ends.
 *
 * The strings hold the names of the user's program as they are: any bytes but NUL. Each lives until
 * lw_names_tidy() or lw_names_free(). A long part of a term is called `t1`: whoever prints terms
 * ends with lw_names_write_definitions(). */
#ifndef LINEWISE_SHOW_NAMES_H
#define LINEWISE_SHOW_NAMES_H

#include "distillate/distillate.h"
#include "show/escape.h"
#include "term/print.h"

#include <stdio.h>

typedef struct lw_names lw_names;

/* Borrows the distillate. Both this and the caller may add terms to its table meanwhile. */
lw_names *lw_names_new(const lw_distillate *distillate);
void lw_names_free(lw_names *names);

const lw_distillate *lw_names_distillate(const lw_names *names);

/* Gives up the strings returned so far, so that a long listing takes little memory. */
void lw_names_tidy(lw_names *names);

/* Any term of the distillate's table: `pcb->next->state`, `len - 1`, `fd < 32`. */
const char *lw_name_term(lw_names *names, lw_term *term);

/* A condition as it is where it `holds`, or else its opposite. */
const char *lw_name_condition(lw_names *names, lw_term *condition, bool holds);

/* A precondition with its reason: `fd <= 31`, and `in bounds` in a C comment. */
const char *lw_name_precondition(lw_names *names, const lw_precondition *precondition);

/* The pointer that an access is reached through, which may be NULL. */
const char *lw_name_base(lw_names *names, lw_term *base);

/* `p and q may overlap`. */
const char *lw_name_alias(lw_names *names, const lw_alias *alias);

/* The condition that leads to a node other than the root, fit to be an operand of `&&`. */
const char *lw_name_branch(lw_names *names, uint32_t node);

/* The branch conditions that lead to a node, joined by `&&`; "true" if there are none. */
const char *lw_name_route(lw_names *names, uint32_t node);

/* Only the last of them, which tell a path from its neighbours: as many as fit, and at least one.
 */
const char *lw_name_last_branches(lw_names *names, uint32_t node, size_t longest);

/* The conditions of a lap, in the same way. */
const char *lw_name_lap(lw_names *names, const lw_lap *lap);

/* Where an access event goes: `proc_tbl + 256*pid + 8*fd + 64`, `rsp - 8`. */
const char *lw_name_address(lw_names *names, const lw_access *access, int64_t offset);

/* What is there: `proc_tbl[pid].ofile[fd]`. NULL if no type or symbol tells. */
const char *lw_name_field(lw_names *names, const lw_access *access, int64_t offset);

/* The field in which an access ends, if that is another one; otherwise NULL. */
const char *lw_name_last_field(lw_names *names, const lw_access *access, int64_t offset);

/* `f+0x1c`. */
const char *lw_name_instruction(lw_names *names, const lw_instruction *instruction);

/* `file.c:31`, without the folder. NULL without debug info. */
const char *lw_name_source(lw_names *names, const lw_instruction *instruction);

/* "r", "w", "rmw" or "prefetch". */
const char *lw_name_access_kind(lw_access_kind kind);

/* "machine" or "ir". */
const char *lw_name_level(lw_level level);

/* `1,024 paths`. */
const char *lw_name_count(lw_names *names, uint64_t count, const char *one, const char *many);

/* How many instructions or accesses a path has: `23 + 5*pad`, or `9 + 4*k to 9 + 6*k`. */
const char *lw_name_length(lw_names *names, uint32_t leaf, lw_event_kind kind);

/* Both, with their nouns and `joint` between them. */
const char *lw_name_lengths(lw_names *names, uint32_t leaf, const char *joint);

/* What has happened by the end of a node. */
lw_progress lw_names_progress(lw_names *names, uint32_t node);

/* The last instruction before a node, or NULL. */
const lw_instruction *lw_names_latest_before(lw_names *names, uint32_t node);

/* `file.c:31`, or else `f+0x1c`. NULL for no instruction. */
const char *lw_name_position(lw_names *names, const lw_instruction *instruction);

/* How a path ends. */
typedef struct lw_ending {
    const char *kind;   /* "return", "trap", "fault", "exit" or "incomplete" */
    const char *source; /* of its last instruction, or else `f+0x1c`; NULL if it ran none */
    const char *reason; /* why it is incomplete, or the detail of a complete end; may be NULL */
    const char *hint;   /* what would get past it; NULL if it is complete */
} lw_ending;

lw_ending lw_name_ending(lw_names *names, uint32_t leaf);

/* The same in one line: `incomplete at list.c:12: REASON; HINT`. */
const char *lw_name_end(lw_names *names, uint32_t leaf);

/* The `index`th of the names like `t1` that have been given so far, or NULL past the last. */
const lw_definition *lw_names_definition(const lw_names *names, size_t index);

/* A hash of a text in which such names count as what they stand for, and not by their numbers. */
uint64_t lw_names_hash(lw_names *names, const char *text);

/* Writes `where` and a line for each of those names, or nothing if there are none. */
void lw_names_write_definitions(const lw_names *names, FILE *file);

/* The same for no more than the first `most`. */
void lw_names_write_some_definitions(const lw_names *names, size_t most, FILE *file);

#endif
