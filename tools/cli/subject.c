/* The options that say what to explore, and the exploration itself as the user sees it. */
#include "subject.h"

#include "host/host.h"
#include "size.h"
#include "support/search.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum {
    OPTION_LEVEL = 0x200,
    OPTION_CFLAGS,
    OPTION_ASSUME,
    OPTION_KNOWN,
    OPTION_GUIDE,
    OPTION_LOOPS,
    OPTION_EXPAND,
    OPTION_SNAPSHOT,
    OPTION_CALL,
    OPTION_FREE,
    OPTION_TIMEOUT,
    OPTION_SOLVER_TIMEOUT,
    OPTION_MAX_PATHS,
    OPTION_MAX_TRIPS,
    OPTION_MAX_STEPS,
    OPTION_MAX_MEMORY,
    MOST_JOBS = 1024,
};

static const struct argp_option options[] = {
    {.doc = "What to explore:", .group = 10},
    {"function", 'f', "F", 0, "The function: a symbol, a C++ name, or file.c:name", 0},
    {"level", OPTION_LEVEL, "LEVEL", 0, "machine (the default, but for IR inputs) or ir", 0},
    {"cflags", OPTION_CFLAGS, "FLAGS", 0, "How to compile sources (default: -O2 -g)", 0},
    {"assume", OPTION_ASSUME, "EXPR", 0, "A C expression that holds on entry; may be repeated", 0},
    {"known", OPTION_KNOWN, "NAME=VALUE", 0, "Specialise for this first, as IR; may be repeated",
     0},
    {"guide", OPTION_GUIDE, "FILE", 0, "Assumptions, stubs, targets, bounds; may be repeated", 0},
    {"loops", OPTION_LOOPS, "HOW", 0, "summarise (long ones; the default), always or unroll", 0},
    {"expand", OPTION_EXPAND, NULL, 0, "Also find the paths next to those that were taken", 0},
    {"snapshot", OPTION_SNAPSHOT, NULL, 0, "Run the command after --, and start from its call of F",
     0},
    {"call", OPTION_CALL, "N", 0, "Take the snapshot at the Nth call (1)", 0},
    {"free", OPTION_FREE, "EXPR", 0, "Let this take any value in the snapshot; may be repeated", 0},
    {.doc = "Budgets (if none is given, it gives up early on what will not be complete):",
     .group = 11},
    {"jobs", 'j', "N", 0, "Threads to use (default: one for each core)", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0, "For the whole exploration (60)", 0},
    {"solver-timeout", OPTION_SOLVER_TIMEOUT, "SECONDS", 0, "For one branch (5)", 0},
    {"max-paths", OPTION_MAX_PATHS, "N", 0, "Paths to explore (250000)", 0},
    {"max-trips", OPTION_MAX_TRIPS, "N", 0, "Times one branch may fork on a path (256)", 0},
    {"max-steps", OPTION_MAX_STEPS, "N", 0, "Instructions on one path (20000000)", 0},
    {"max-memory", OPTION_MAX_MEMORY, "SIZE", 0, "Memory to use, roughly (2G)", 0},
    {0},
};

static void parse_loops(struct argp_state *state, const char *how, lw_explore_options *explore)
{
    explore->summarises_short = strcmp(how, "always") == 0;
    explore->summarises = strcmp(how, "unroll") != 0;
    if (explore->summarises && !explore->summarises_short && strcmp(how, "summarise") != 0 &&
        strcmp(how, "summarize") != 0)
        argp_error(state, "--loops takes summarise, always or unroll, not '%s'", how);
}

static error_t parse_budget(int key, char *value, struct argp_state *state)
{
    lw_explore_options *explore = &((lw_subject *)state->input)->explore;
    lw_budgets *budgets = &explore->budgets;
    if (key >= OPTION_TIMEOUT && key <= OPTION_MAX_MEMORY)
        explore->persistence = LW_PERSIST_ALWAYS;
    switch (key) {
    case 'j':
        explore->jobs = (unsigned)lw_cli_count(state, "-j", value, MOST_JOBS);
        return 0;
    case OPTION_TIMEOUT:
        budgets->seconds = lw_cli_seconds(state, "--timeout", value);
        return 0;
    case OPTION_SOLVER_TIMEOUT:
        budgets->solver_seconds = lw_cli_seconds(state, "--solver-timeout", value);
        return 0;
    case OPTION_MAX_PATHS:
        budgets->paths = lw_cli_count(state, "--max-paths", value, 1000000000);
        return 0;
    case OPTION_MAX_TRIPS:
        budgets->trips = lw_cli_count(state, "--max-trips", value, 1000000000);
        return 0;
    case OPTION_MAX_STEPS:
        budgets->steps = lw_cli_count(state, "--max-steps", value, 1000000000000);
        return 0;
    case OPTION_MAX_MEMORY:
        budgets->memory = lw_cli_size(state, "--max-memory", value);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static void check_recorded(const lw_subject *subject, struct argp_state *state)
{
    if (subject->assumptions.count || subject->guides.count || subject->load.cflags)
        argp_error(state, "a run log says what ran: it takes no --assume, --guide or --cflags");
    if (subject->load.level == LW_LOAD_MACHINE)
        argp_error(state, "recorded paths are at the IR level");
}

static void check_snapshot(const lw_subject *subject, struct argp_state *state)
{
    if (!subject->inputs.count)
        argp_error(state, "name the program to run, after --");
    if (subject->load.cflags || subject->load.level == LW_LOAD_IR)
        argp_error(state, "a snapshot is of machine code: it takes no --cflags or --level ir");
    if (!subject->load.function && !subject->takes_many)
        argp_error(state, "name the function to explore with --function");
}

bool lw_subject_is_to_explore(const lw_subject *subject)
{
    return subject->load.known.count || subject->is_recorded || subject->assumptions.count ||
           subject->guides.count || subject->load.cflags || subject->load.level;
}

static void check_complete(const lw_subject *subject, struct argp_state *state)
{
    if (subject->call || subject->freed.count)
        argp_error(state, "%s is for --snapshot", subject->call ? "--call" : "--free");
    if (!subject->inputs.count)
        argp_error(state, "no input file was given");
    if (subject->is_recorded)
        check_recorded(subject, state);
    else if (subject->explore.expands)
        argp_error(state, "--expand is for a run log or a snapshot");
    if (subject->load.function || subject->takes_many)
        return;
    if (subject->inputs.count > 1 || lw_subject_is_to_explore(subject))
        argp_error(state, "name the function to explore with --function");
}

/* A program's own arguments are left as they are. */
static void add_input(lw_subject *subject, const char *word, struct argp_state *state)
{
    size_t first = subject->inputs.count;
    if (subject->is_snapshot || state->quoted)
        LW_PUSH(subject->inputs, word);
    else
        lw_cli_add_input(state, word, &subject->arena, &subject->inputs);
    for (size_t i = first; i < subject->inputs.count; i++)
        subject->is_recorded |= lw_is_run_log(subject->inputs.items[i]);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_subject *subject = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        subject->explore.budgets = lw_default_budgets;
        subject->explore.summarises = true;
        subject->explore.persistence = LW_PERSIST_WHILE_PROMISING;
        subject->explore.jobs = usable_cores();
        return 0;
    case ARGP_KEY_ARG:
        add_input(subject, value, state);
        return 0;
    case 'f':
        if (subject->load.function && !subject->takes_many)
            argp_error(state, "this command takes one --function");
        LW_PUSH(subject->functions, value);
        subject->load.function = value;
        return 0;
    case OPTION_LEVEL:
        if (strcmp(value, "machine") != 0 && strcmp(value, "ir") != 0)
            argp_error(state, "--level takes machine or ir, not '%s'", value);
        subject->load.level = strcmp(value, "ir") == 0 ? LW_LOAD_IR : LW_LOAD_MACHINE;
        return 0;
    case OPTION_LOOPS:
        parse_loops(state, value, &subject->explore);
        return 0;
    case OPTION_EXPAND:
        subject->explore.expands = true;
        return 0;
    case OPTION_SNAPSHOT:
        subject->is_snapshot = true;
        return 0;
    case OPTION_CALL:
        subject->call = lw_cli_count(state, "--call", value, UINT32_MAX);
        return 0;
    case OPTION_FREE:
        LW_PUSH(subject->freed, value);
        return 0;
    case OPTION_CFLAGS:
        subject->load.cflags = lw_cli_words(state, "--cflags", value);
        return 0;
    case OPTION_ASSUME:
        LW_PUSH(subject->assumptions, value);
        return 0;
    case OPTION_KNOWN:
        LW_PUSH(subject->load.known, value);
        return 0;
    case OPTION_GUIDE:
        LW_PUSH(subject->guides, value);
        return 0;
    case ARGP_KEY_END:
        if (subject->load.known.count && (subject->is_recorded || subject->is_snapshot ||
                                          subject->load.level == LW_LOAD_MACHINE))
            argp_error(state, "--known is for sources or IR, and works at the IR level");
        subject->is_recorded &= !subject->is_snapshot;
        if (subject->is_recorded || subject->is_snapshot)
            subject->explore.persistence = LW_PERSIST_ALWAYS;
        else if (subject->explore.persistence &&
                 (subject->assumptions.count || subject->guides.count))
            subject->explore.persistence = LW_PERSIST_UNTIL_DEAD_END;
        (subject->is_snapshot ? check_snapshot : check_complete)(subject, state);
        return 0;
    default:
        return parse_budget(key, value, state);
    }
}

const struct argp lw_subject_parser = {.options = options, .parser = parse_option};

static atomic_bool interrupted;

static void interrupt(int signal)
{
    (void)signal;
    interrupted = true;
}

typedef struct {
    double next; /* the time of the next update */
    bool is_shown;
} progress_line;

static void show_progress(void *context, uint64_t paths)
{
    const double interval = 0.1;
    progress_line *line = context;
    if (lw_now() < line->next)
        return;
    fprintf(stderr, "\r%" PRIu64 " paths so far; Ctrl-C stops and keeps them", paths);
    *line = (progress_line){lw_now() + interval, true};
}

static lw_distillate *explore_with(const lw_subject *subject, const lw_explore_options *settings,
                                   size_t *contradiction)
{
    if (subject->is_recorded)
        return lw_recording_follow(&subject->recording, settings);
    if (subject->is_snapshot)
        return lw_explore_from(subject->program, settings, lw_snapshot_state(subject->snapshot),
                               &subject->freed_data, contradiction);
    return lw_explore(subject->program, settings, contradiction);
}

const atomic_bool *lw_subject_catch_interrupt(struct sigaction *old)
{
    struct sigaction handler = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &handler, old);
    return &interrupted;
}

static lw_distillate *explore(const lw_subject *subject, size_t *contradiction)
{
    const double patience = 0.5;
    progress_line line = {lw_now() + patience, false};
    lw_explore_options settings = subject->explore;
    settings.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    settings.context = &line;

    struct sigaction old;
    settings.interrupted = lw_subject_catch_interrupt(&old);
    lw_distillate *distillate = explore_with(subject, &settings, contradiction);
    sigaction(SIGINT, &old, NULL);
    if (line.is_shown)
        fputs("\r\033[K", stderr);
    return distillate;
}

static bool read_guidance(lw_subject *subject, lw_error *error)
{
    subject->guide = lw_guide_new(subject->program);
    LW_EACH (path, subject->guides)
        if (!lw_guide_read(subject->guide, *path, error))
            return false;
    LW_EACH (text, subject->assumptions)
        if (!lw_guide_assume(subject->guide, *text, error))
            return false;
    subject->explore.guidance = lw_guide_finish(subject->guide);
    return true;
}

/* Whether the assumptions from `first` to `last` cannot all hold. */
static bool clash(const lw_subject *subject, size_t first, size_t last)
{
    const lw_guidance some = {
        .assumptions = {.items = subject->explore.guidance->assumptions.items + first,
                        .count = last - first + 1}};
    lw_explore_options settings = subject->explore;
    settings.guidance = &some;
    settings.budgets.steps = 0;
    size_t culprit = 0;
    lw_distillate *nothing = lw_explore(subject->program, &settings, &culprit);
    bool clashes = !nothing;
    lw_distillate_free(nothing);
    return clashes;
}

/* Names the nearest assumption that is needed to rule the culprit out. */
static void explain_contradiction(const lw_subject *subject, size_t culprit, lw_error *error)
{
    size_t after;
    LW_PARTITION(after, culprit + 1, clash(subject, after, culprit));
    lw_quote quote = lw_guide_quote(subject->guide, culprit);
    bool is_alone = after == 0 || after > culprit;
    if (is_alone && quote.alias)
        lw_error_set(error, "%s can never hold together with %s", quote.text, quote.alias);
    else if (is_alone)
        lw_error_set(error, "%s can never hold", quote.text);
    else
        lw_error_set(error, "%s can never hold together with the assumptions before it, from %s on",
                     quote.text, lw_guide_quote(subject->guide, after - 1).text);
}

static bool distil(lw_subject *subject, lw_error *error)
{
    subject->load.inputs = subject->inputs.items;
    subject->load.input_count = subject->inputs.count;
    subject->program = lw_program_load_next(subject->program, &subject->load, error);
    if (!subject->program || !read_guidance(subject, error))
        return false;
    size_t culprit = 0;
    subject->distillate = explore(subject, &culprit);
    if (!subject->distillate)
        explain_contradiction(subject, culprit, error);
    return subject->distillate;
}

static bool read_freed(lw_subject *subject, lw_error *error)
{
    LW_EACH (text, subject->freed) {
        lw_error cause;
        lw_datum datum;
        if (!lw_guide_datum(subject->guide, *text, &datum, &cause))
            return LW_FAIL(error, "--free: %s", cause.message);
        if (!lw_snapshot_holds(subject->snapshot, &datum))
            return LW_FAIL(error, "--free '%s': the process has no such memory at this call",
                           *text);
        LW_PUSH(subject->freed_data, datum);
    }
    return true;
}

static bool explore_snapshot(lw_subject *subject, lw_error *error)
{
    if (!read_guidance(subject, error) || !read_freed(subject, error))
        return false;
    size_t untrue = 0;
    subject->distillate = explore(subject, &untrue);
    return subject->distillate || LW_FAIL(error, "%s does not hold at this call",
                                          lw_guide_quote(subject->guide, untrue).text);
}

static bool take_snapshot(lw_subject *subject, lw_error *error)
{
    LW_PUSH(subject->inputs, NULL);
    subject->inputs.count--;
    lw_wanted_call call = {(char *const *)subject->inputs.items, subject->load.function,
                           LW_MAX(subject->call, 1), subject->explore.budgets.seconds};
    subject->snapshot = lw_snapshot_take(&call, &subject->program, error);
    bool is_done = subject->snapshot && explore_snapshot(subject, error);
    lw_snapshot_free(subject->snapshot);
    subject->snapshot = NULL;
    subject->freed_data.count = 0;
    return is_done;
}

bool lw_subject_read_logs(lw_subject *subject, lw_error *error)
{
    if (subject->log.path)
        return true;
    LW_VECTOR(const char *) logs = {0};
    size_t others = 0;
    LW_EACH (input, subject->inputs) {
        if (lw_is_run_log(*input))
            LW_PUSH(logs, *input);
        else
            subject->inputs.items[others++] = *input;
    }
    subject->inputs.count = others;
    bool is_read = lw_run_log_join(&subject->log, logs.items, logs.count, error);
    LW_EACH (warning, subject->log.warnings)
        lw_cli_say("", *warning);
    free((void *)logs.items);
    return is_read;
}

static bool follow_recording(lw_subject *subject, lw_error *error)
{
    if (!lw_subject_read_logs(subject, error) ||
        !lw_recording_open(&subject->recording, &subject->log, subject->load.function,
                           subject->inputs.items, subject->inputs.count, error))
        return false;
    subject->program = subject->recording.program;
    subject->distillate = explore(subject, NULL);
    return true;
}

bool lw_subject_was_interrupted(void)
{
    return interrupted;
}

bool lw_subject_open(lw_subject *subject, lw_error *error)
{
    if (subject->is_recorded)
        return follow_recording(subject, error);
    if (subject->is_snapshot)
        return take_snapshot(subject, error);
    if (subject->load.function)
        return distil(subject, error);
    subject->distillate = lw_distillate_load(subject->inputs.items[0], error);
    return subject->distillate;
}

void lw_subject_reset(lw_subject *subject)
{
    lw_distillate_free(subject->distillate);
    lw_guide_free(subject->guide);
    if (subject->is_recorded || subject->is_snapshot) {
        lw_program_free(subject->program);
        subject->program = NULL;
    }
    lw_recording_free(&subject->recording);
    subject->distillate = NULL;
    subject->guide = NULL;
}

void lw_subject_close(lw_subject *subject)
{
    lw_subject_reset(subject);
    lw_program_free(subject->program);
    lw_run_log_free(&subject->log);
    free((void *)subject->guides.items);
    free((void *)subject->load.known.items);
    free((void *)subject->freed.items);
    free(subject->freed_data.items);
    free((void *)subject->functions.items);
    free((void *)subject->inputs.items);
    free((void *)subject->assumptions.items);
    lw_arena_free(&subject->arena);
}
