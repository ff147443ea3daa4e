/* From the samples of each process to its parties, and to what the samples leave open. */
#include "sampler/survey.h"

#include "sampler/sampler.h"

enum {
    FEWEST_SAMPLES = 40,   /* of threads that have company, for a verdict on them */
    UNREADABLE_SHARE = 10, /* more than this part of the samples leaves the verdict open */
    UNPLACED_SHARE = 4,    /* likewise, of the time */
    HABIT_SAMPLES = 16,    /* that show a stride */
};

static void survey_lines(lw_sample_survey *survey)
{
    const lw_sampled_touch *first = survey->touches.items;
    LW_EACH (touch, survey->touches) {
        if (touch == &LW_LAST(survey->touches) ||
            touch[1].address / LW_LINE_SIZE != first->address / LW_LINE_SIZE) {
            lw_survey_line(survey, first, touch + 1);
            first = touch + 1;
        }
    }
}

static bool are_interleaved(const lw_habit *a, const lw_habit *b)
{
    return a->access->instruction == b->access->instruction && a->stride == b->stride &&
           a->lowest < b->highest && b->lowest < a->highest &&
           a->lowest % a->stride != b->lowest % b->stride;
}

/* In a large array, two samples seldom fall in one line. Their strides still show threads that
 * write its elements by turns, though not whether they are ever at one line together. */
static uint64_t interleaved_samples(const lw_sample_survey *survey)
{
    LW_VECTOR(const lw_habit *) sweeps = {0};
    LW_EACH (each, survey->habits) {
        const lw_habit *habit = *each;
        if (habit->access->writes && habit->addresses >= HABIT_SAMPLES &&
            habit->stride / habit->access->size > 1 &&
            habit->stride <= (uint64_t)8 * LW_LINE_SIZE && habit->access->size < LW_LINE_SIZE)
            LW_PUSH(sweeps, habit);
    }
    uint64_t samples = 0;
    LW_EACH (one, sweeps) {
        bool is_interleaved = false;
        LW_EACH (other, sweeps)
            is_interleaved |= are_interleaved(*one, *other) &&
                              ((*one)->stride <= LW_LINE_SIZE ||
                               (*one)->lowest % (*one)->stride / LW_LINE_SIZE ==
                                   (*other)->lowest % (*one)->stride / LW_LINE_SIZE);
        samples += is_interleaved ? (*one)->samples : 0;
    }
    free((void *)sweeps.items);
    return samples;
}

typedef struct totals {
    uint64_t samples, nanoseconds, in_company, fleeting, unreadable, unplaced, interleaved;
    double doubtful;
    bool has_threads;
} totals;

static void add_process(lw_sharing *sharing, const lw_timeline *timeline,
                        const lw_sampled_process *process, totals *all)
{
    lw_sample_survey survey = {.timeline = timeline, .process = process};
    lw_watched_open(&survey.run, &process->modules);
    lw_survey_touches(&survey);
    survey_lines(&survey);
    lw_sharing_add_parties(sharing, &survey.run, survey.parties.items, survey.parties.count);
    LW_EACH (warning, survey.run.warnings)
        lw_sharing_warn(sharing, *warning);
    sharing->threads += process->threads.count;
    all->samples += process->samples;
    all->nanoseconds += process->nanoseconds;
    all->in_company += process->sightings.count + process->unreadable;
    LW_EACH (sighting, process->sightings)
        all->fleeting += sighting->thread->samples < LW_BRIEF_TURN;
    all->unreadable += process->unreadable;
    all->unplaced += survey.unplaced;
    all->interleaved += interleaved_samples(&survey);
    all->doubtful += survey.doubtful;
    all->has_threads |= process->threads.count > 1;
    free(survey.touches.items);
    free((void *)survey.habits.items);
    free(survey.parties.items);
    lw_watched_close(&survey.run);
}

/* Why finding no false sharing would not show that there is none; or NULL. */
static const char *find_doubt(const lw_timeline *timeline, const totals *all)
{
    if (timeline->has_losses)
        return "some samples were lost";
    if (!all->has_threads)
        return NULL;
    if (all->in_company < FEWEST_SAMPLES || 2 * all->fleeting > all->in_company)
        return "the threads ran too briefly to be sampled; give the program more work";
    if (all->unreadable * UNREADABLE_SHARE > all->samples)
        return "many samples are in code that no file has: it was generated, or has been rebuilt "
               "or removed since the run";
    if (all->unplaced * UNPLACED_SHARE > all->nanoseconds)
        return "many samples follow a load that has overwritten its own address; optimise the "
               "program, or give it more work";
    if (all->doubtful * LW_SAMPLED_SHARE > (double)all->nanoseconds)
        return "threads use different bytes of a line, but wait too often for samples to tell "
               "whether they do so at the same time";
    if (all->interleaved * LW_SAMPLED_SHARE > all->samples)
        return "threads write the elements of an array by turns, but samples are too sparse to "
               "tell whether they meet in its lines";
    return NULL;
}

void lw_sharing_add_samples(lw_sharing *sharing, const lw_run_log *log)
{
    lw_timeline timeline;
    if (lw_timeline_read(&timeline, log) && lw_sharing_take_source(sharing, LW_FROM_SAMPLES, log)) {
        totals all = {0};
        LW_EACH (process, timeline.processes)
            add_process(sharing, &timeline, *process, &all);
        sharing->samples += all.samples;
        sharing->accesses += all.nanoseconds;
        sharing->doubt = sharing->doubt ? sharing->doubt : find_doubt(&timeline, &all);
    }
    lw_timeline_free(&timeline);
}
