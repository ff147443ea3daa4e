/* The memory of a native run, at its real addresses in this process.
 *
 * Any address that a user process can have holds something: the program's code and constants where
 * its regions are, what a witness puts there, and otherwise noise. A page is made when it is first
 * asked about and mapped when it is first touched, so a 32 MB table costs what 32 bytes cost. */
#ifndef LINEWISE_VERIFY_SPACE_H
#define LINEWISE_VERIFY_SPACE_H

#include "program/program.h"
#include "support/map.h"

#include <sys/mman.h>

enum {
    LW_PAGE_SIZE = 4096
};

typedef struct lw_native_page {
    uint64_t address;
    int rights;           /* PROT_READ and so on */
    uint64_t made, shown; /* the latest runs in which it was asked about, and touched */
    bool mapped, has_constants;
    bool has_stray_data;           /* the witness has some here, though the page cannot be mapped */
    int protection;                /* of the mapping, which is never executable */
    uint8_t initial[LW_PAGE_SIZE]; /* what it holds on entry */
} lw_native_page;

/* Set `program` in a zeroed lw_native_space. It lasts as long as its process. */
typedef struct lw_native_space {
    lw_program *program;
    const uint64_t *regions; /* the address of each */
    uint64_t seed, run;
    bool is_blank;        /* zeros take the place of noise */
    const char *obstacle; /* once set, why this run means nothing */
    bool may_fault;       /* so stray data is no obstacle, as long as the run does as expected */
    const char *excuse;   /* what would then have been one */
    LW_VECTOR(lw_native_page *) pages;
    lw_map by_address; /* a page's place in `pages`, from 1 */
} lw_native_space;

/* Starts a run, with nothing left of the one before. `regions` is borrowed. */
void lw_space_reset(lw_native_space *space, const uint64_t *regions, uint64_t seed);

/* Reads and changes 1 to 8 bytes of the memory on entry. Changes come before any touch. */
uint64_t lw_space_initial(lw_native_space *space, uint64_t address, unsigned size);
void lw_space_set(lw_native_space *space, uint64_t address, unsigned size, uint64_t value);

/* Makes these bytes real, and returns the rights that they all have. Unless this sets `obstacle`,
 * they are not this process's own, and it is safe to let the code at them. */
int lw_space_touch(lw_native_space *space, uint64_t address, uint64_t size);

/* Whether any of these bytes is code or a constant. A page can hold those beside variables. */
bool lw_space_is_constant(lw_native_space *space, uint64_t address, uint64_t size);

/* The place in the program that is at `address`, if any. */
bool lw_space_locate(const lw_native_space *space, uint64_t address, lw_location *location);

static inline void *lw_pointer(uint64_t address)
{
    return (void *)address;
}

#endif
