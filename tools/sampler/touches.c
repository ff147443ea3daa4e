/* The accesses that a process's samples stand for, and each thread's habit at each instruction. */
#include "sampler/survey.h"

#include "support/bits.h"
#include "support/hash.h"
#include "support/search.h"

typedef struct finder {
    lw_sample_survey *survey;
    lw_map habits;   /* by habit_key() */
    lw_map seen;     /* by that and an address */
    lw_map unplaced; /* nanoseconds by instruction */
} finder;

static uint64_t habit_key(const lw_sighting *sighting, uint64_t instruction, bool writes)
{
    return lw_hash_mix(2 * instruction + writes, sighting->thread->number);
}

static lw_habit *habit_at(const finder *search, const lw_sighting *sighting,
                          const lw_near_access *access)
{
    return lw_map_get_pointer(&search->habits,
                              habit_key(sighting, access->instruction, access->writes));
}

static void note_habit(finder *search, const lw_sighting *sighting, const lw_near_access *access)
{
    uint64_t key = habit_key(sighting, access->instruction, access->writes);
    uint64_t address = lw_address_at(access, sighting->sample);
    lw_habit *habit = habit_at(search, sighting, access);
    if (!habit) {
        habit = LW_ARENA_NEW(&search->survey->run.arena, lw_habit, 1);
        *habit = (lw_habit){sighting->thread, access, .lowest = address, .highest = address,
                            .first = sighting};
        lw_map_put_pointer(&search->habits, key, habit);
        LW_PUSH(search->survey->habits, habit);
    }
    habit->stride = lw_common_divisor(habit->stride, LW_MAX(address, habit->lowest) -
                                                         LW_MIN(address, habit->lowest));
    habit->lowest = LW_MIN(habit->lowest, address);
    habit->highest = LW_MAX(habit->highest, address);
    habit->last = sighting;
    habit->samples++;
    habit->addresses += !(*lw_map_at(&search->seen, lw_hash_mix(key, address)))++;
}

/* `access` is one of `shown`, which gives its address. */
static void add_touch(const finder *search, const lw_sighting *sighting,
                      const lw_near_access *access, const lw_sighting *shown)
{
    LW_PUSH(search->survey->touches,
            {sighting, access, habit_at(search, shown, access),
             lw_address_at(access, shown->sample), lw_value_at(access->base, shown->sample)});
}

/* A load counts only once it has taken as long as a finding would have to. */
static void note_unplaced(finder *search, const lw_sighting *sighting)
{
    uint64_t *total = lw_map_at(&search->unplaced, sighting->vicinity->lost_load);
    uint64_t least = search->survey->process->nanoseconds / LW_SAMPLED_SHARE;
    uint64_t before = *total > least ? *total : 0;
    *total += sighting->nanoseconds;
    search->survey->unplaced += *total > least ? *total - before : 0;
}

/* The more a load stalls, the more of the samples come just after it. If it has overwritten its
 * pointer by then, the few other samples have to speak for them: between two of those, and only if
 * all agree on the address. */
static void borrow_touches(finder *search, const lw_sighting *sighting)
{
    uint64_t key = habit_key(sighting, sighting->vicinity->lost_load, false);
    const lw_habit *habit = lw_map_get_pointer(&search->habits, key);
    if (habit && habit->addresses > 1)
        return;
    if (!habit || sighting < habit->first || sighting > habit->last) {
        note_unplaced(search, sighting);
        return;
    }
    const lw_vicinity *near = habit->first->vicinity;
    for (const lw_near_access *access = near->accesses; access < near->accesses + near->count;
         access++)
        if (access->base_slot == habit->access->base_slot &&
            habit_at(search, sighting, access)->addresses == 1)
            add_touch(search, sighting, access, habit->first);
}

static int compare_touches(const void *left, const void *right)
{
    const lw_sampled_touch *a = left, *b = right;
    if (a->address / LW_LINE_SIZE != b->address / LW_LINE_SIZE)
        return LW_COMPARE(a->address, b->address);
    if (a->sighting->thread != b->sighting->thread)
        return LW_COMPARE(a->sighting->thread->number, b->sighting->thread->number);
    return a->sighting != b->sighting ? LW_COMPARE(a->sighting, b->sighting)
                                      : LW_COMPARE(a->access, b->access);
}

void lw_survey_touches(lw_sample_survey *survey)
{
    finder search = {.survey = survey};
    LW_EACH (sighting, survey->process->sightings) {
        for (size_t i = 0; i < sighting->vicinity->count; i++) {
            note_habit(&search, sighting, &sighting->vicinity->accesses[i]);
            add_touch(&search, sighting, &sighting->vicinity->accesses[i], sighting);
        }
    }
    LW_EACH (sighting, survey->process->sightings)
        if (sighting->vicinity->lost_load)
            borrow_touches(&search, sighting);
    lw_map_free(&search.habits);
    lw_map_free(&search.seen);
    lw_map_free(&search.unplaced);
    LW_SORT(survey->touches, compare_touches);
}
