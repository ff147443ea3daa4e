/* One run of a pair, on numbers. Beside each value is a mask of the bits that a secret reached. */
#ifndef LINEWISE_LEAKS_MACHINE_H
#define LINEWISE_LEAKS_MACHINE_H

#include "leaks/pair.h"

typedef struct leak_word {
    uint64_t value, secret;
} leak_word;

/* Something that the latest block showed. */
typedef struct leak_event {
    lw_location location;
    uint64_t step;
    lw_leak_kind kind; /* LW_LEAK_KIND_COUNT for a value that is declared public */
    uint32_t size;     /* of an access */
    leak_word word;
} leak_event;

/* It lasts as long as its process. */
typedef struct leak_machine {
    leak_trial *trial;
    unsigned run;
    leak_word slots[LW_X86_SLOT_COUNT];
    LW_VECTOR(leak_word) temporaries;
    lw_map pages;
    struct leak_page *latest;
    LW_VECTOR(uint32_t) stub_calls; /* how many of each */
    LW_VECTOR(leak_event) events;
    lw_location instruction;
    uint64_t steps;
} leak_machine;

void leak_machine_open(leak_machine *machine, leak_trial *trial, unsigned run);

/* Runs a block, and returns where to go on, or LW_NOWHERE. */
lw_location leak_machine_run(leak_machine *machine, const lw_block *block);

#endif
