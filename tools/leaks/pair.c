/* Interprets the two runs of a pair in step. They part at a branch on the secret and meet again
 * after it, so one run shows the later leaks too. Once they differ in a value that is declared
 * public, they differ in more than the secret, and show nothing more. */
#include "leaks/machine.h"

#include "leaks/schedule.h"
#include "support/bits.h"

typedef struct runs {
    leak_runner runner;
    leak_machine *machines[2]; /* either may be NULL */
} runs;

typedef struct lockstep {
    leak_schedule schedule; /* first, so that its methods can find the rest */
    leak_trial *trial;
    lw_map sightings; /* by site: 1 + an index in the outcome */
    leak_machine machines[2];
    LW_VECTOR(uint64_t) results[2]; /* those that are declared public */
} lockstep;

static leak_sighting *sighting_of(lockstep *pair, const leak_event *event)
{
    leak_outcome *outcome = pair->trial->outcome;
    uint64_t key = leak_site_key(event->location, event->kind);
    uint64_t *number = lw_map_at(&pair->sightings, key);
    if (!*number && outcome->count < LEAK_MOST_SIGHTINGS) {
        const leak_site *known = lw_map_get_pointer(&pair->trial->search->site_at, key);
        outcome->sightings[outcome->count++] =
            (leak_sighting){event->location, event->kind, .shown = known ? known->report.shown : 0};
        *number = outcome->count;
    }
    return *number ? &outcome->sightings[*number - 1] : NULL;
}

static bool is_public(lockstep *pair, const leak_event *event)
{
    return event->kind == LW_LEAK_KIND_COUNT ||
           leak_is_public_line(pair->schedule.codes, event->location);
}

static unsigned observers_of(const leak_event *event, uint64_t bits)
{
    return event->kind == LW_LEAK_ADDRESS ? lw_observers_of(bits) : LW_OBSERVER_COUNT;
}

static void compare(lockstep *pair, const leak_event *a, const leak_event *b)
{
    if (a->kind != b->kind || is_public(pair, a)) {
        pair->schedule.is_stopped = true;
        return;
    }
    uint64_t last = a->size - 1;
    unsigned observers = observers_of(a, (a->word.value ^ b->word.value) |
                                             ((a->word.value + last) ^ (b->word.value + last)));
    leak_sighting *sighting = sighting_of(pair, a);
    bool is_news =
        sighting && (a->kind == LW_LEAK_ADDRESS ? observers > sighting->shown : !sighting->shown);
    if (is_news && observers > sighting->expected) {
        sighting->expected = observers;
        sighting->sights[0].step = a->step;
        sighting->sights[1].step = b->step;
    }
}

static void note_taint(lockstep *pair, const leak_machine *machine)
{
    LW_EACH (event, machine->events) {
        if (!event->word.secret || is_public(pair, event) ||
            !leak_counts(pair->trial->search->policy, event->kind,
                         observers_of(event, event->word.secret)))
            continue;
        leak_sighting *sighting = sighting_of(pair, event);
        if (sighting)
            sighting->is_tainted = true;
    }
}

static void observe(lockstep *pair, const runs *both)
{
    const leak_machine *first = both->machines[0], *second = both->machines[1];
    if (!first || !second) {
        LW_EACH (event, pair->machines[!first].events)
            pair->schedule.is_stopped |= event->kind == LW_LEAK_KIND_COUNT;
        return;
    }
    size_t count = LW_MIN(first->events.count, second->events.count);
    for (size_t i = 0; i < count && !pair->schedule.is_stopped; i++)
        if (first->events.items[i].word.value != second->events.items[i].word.value)
            compare(pair, &first->events.items[i], &second->events.items[i]);
}

static void step(leak_schedule *schedule, leak_runner *runner)
{
    lockstep *pair = (lockstep *)schedule;
    runs *both = (runs *)runner;
    lw_location targets[2] = {LW_NOWHERE, LW_NOWHERE};
    bool is_too_deep = runner->code->ending == LEAK_CALLS && schedule->depth == LEAK_MOST_DEPTH;
    for (unsigned run = 0; run < 2; run++) {
        leak_machine *machine = both->machines[run];
        if (!machine)
            continue;
        targets[run] = leak_machine_run(machine, runner->code->block);
        if (is_too_deep || machine->steps > pair->trial->search->options->budgets.steps)
            targets[run] = LW_NOWHERE;
        if (pair->trial->taints)
            note_taint(pair, machine);
        schedule->is_stopped |=
            targets[run] == LW_NOWHERE && !pair->trial->taints && !both->machines[!run];
    }
    observe(pair, both);

    if (targets[0] == targets[1] && targets[0] != LW_NOWHERE) {
        leak_go(schedule, runner, targets[0]);
        return;
    }
    for (unsigned run = 0; run < 2; run++) {
        if (targets[run] == LW_NOWHERE)
            continue;
        runs *one = LW_NEW(runs, 1);
        one->runner = *runner;
        one->machines[run] = both->machines[run];
        leak_go(schedule, &one->runner, targets[run]);
    }
    free(both);
}

static leak_runner *join(leak_schedule *schedule, leak_runner **runners, size_t count)
{
    (void)schedule, (void)count;
    runs *kept = (runs *)runners[0], *other = (runs *)runners[1];
    unsigned run = !other->machines[0];
    kept->machines[run] = other->machines[run];
    free(other);
    return &kept->runner;
}

/* The runs may return apart, so their results are compared in order. */
static void publish(leak_schedule *schedule, leak_runner *runner, unsigned size)
{
    lockstep *pair = (lockstep *)schedule;
    for (unsigned run = 0; run < 2; run++) {
        leak_machine *machine = ((runs *)runner)->machines[run];
        if (!machine)
            continue;
        leak_word *result = &machine->slots[LW_X86_RAX];
        size_t number = pair->results[run].count;
        result->secret &= ~lw_mask(8 * size);
        LW_PUSH(pair->results[run], result->value & lw_mask(8 * size));
        if (number < pair->results[!run].count)
            schedule->is_stopped |=
                pair->results[0].items[number] != pair->results[1].items[number];
    }
}

static void drop(leak_schedule *schedule, leak_runner *runner)
{
    (void)schedule;
    free(runner);
}

void leak_interpret_pair(leak_trial *trial)
{
    static const leak_methods methods = {
        .step = step, .join = join, .publish = publish, .drop = drop};
    lockstep pair = {.schedule = {.methods = &methods, .codes = &trial->search->codes},
                     .trial = trial};
    runs *both = LW_NEW(runs, 1);
    for (unsigned run = 0; run < 2; run++) {
        both->machines[run] = &pair.machines[run];
        leak_machine_open(both->machines[run], trial, run);
    }
    leak_go(&pair.schedule, &both->runner, trial->search->program->entry);
    leak_schedule_run(&pair.schedule);
    trial->outcome->steps = pair.machines[0].steps + pair.machines[1].steps;
}
