/* The words that all the reports use. They last until leak_words_close(). Private. */
#ifndef LINEWISE_LEAKS_WORDS_H
#define LINEWISE_LEAKS_WORDS_H

#include "leaks/leaks.h"
#include "show/names.h"

typedef struct leak_words {
    const lw_leaks *leaks;
    lw_distillate *distillate; /* of just what has to be named; a node for each gap */
    lw_names *names;
    lw_copier copier; /* to its terms */
    lw_arena arena;
    LW_VECTOR(const char *) preconditions;
    LW_VECTOR(const lw_pair *) pairs; /* in the order of the leaks that they show */
} leak_words;

void leak_words_open(leak_words *words, const lw_leaks *leaks);
void leak_words_close(leak_words *words);

#define LEAK_FORMAT(words, ...) lw_arena_format(&(words)->arena, __VA_ARGS__)

extern const char *const leak_kind_names[LW_LEAK_KIND_COUNT];
extern const char *const leak_observer_names[LW_OBSERVER_COUNT];

/* "leaks", "proved" or "incomplete". */
const char *leak_verdict(const lw_leaks *leaks);

/* From 1. */
size_t leak_pair_number(const leak_words *words, const lw_pair *pair);

/* "yes", "no" or "unknown": whether the observer sees a leak of a branch or an address. */
const char *leak_say_if_seen(const lw_site_report *site, lw_observer observer);

/* `an address depends on the secret; observers of bytes and cache lines see it`. */
const char *leak_say_finding(leak_words *words, const lw_site_report *site);

/* `Te0+0x1c`, or a number. */
const char *leak_say_sight(leak_words *words, const lw_site_report *site, unsigned run);

/* A parameter as a number, and memory as its bytes in order. */
const char *leak_say_secret(leak_words *words, const lw_pair *pair, size_t secret, unsigned run);

/* The name of a public input, or NULL if it is only a register that holds zero. */
const char *leak_say_unknown(leak_words *words, const lw_setting *setting);
const char *leak_say_value(leak_words *words, uint64_t value);

lw_ending leak_say_gap(leak_words *words, const lw_gap *gap);

#endif
