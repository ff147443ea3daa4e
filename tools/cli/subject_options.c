/* The options that say what to explore, and which of them go together. */
#include "subject.h"

#include "size.h"

#include <sched.h>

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

void lw_subject_check_unexplored(const lw_subject *subject, struct argp_state *state)
{
    if (subject->is_recorded)
        argp_error(state, "name the function to explore with --function");
    if (subject->shaping_option)
        argp_error(state,
                   "--%s is for code, and not for a distillate: name the function to explore with "
                   "--function",
                   subject->shaping_option);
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
    lw_subject_check_unexplored(subject, state);
    if (subject->inputs.count > 1)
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

/* The time-outs also limit the questions that are asked of a distillate. */
static void note_shaping_option(lw_subject *subject, int key)
{
    if (key < OPTION_LEVEL || key == OPTION_TIMEOUT || key == OPTION_SOLVER_TIMEOUT)
        return;
    for (size_t i = 0; i < LW_COUNT(options); i++)
        if (options[i].key == key)
            subject->shaping_option = options[i].name;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_subject *subject = state->input;
    note_shaping_option(subject, key);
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
