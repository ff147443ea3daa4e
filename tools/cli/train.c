/* `linewise train`: makes the tree that tells good, bad-fs and bad-ma runs apart. */
#include "cli.h"

#include "counters/counters.h"
#include "host/host.h"
#include "train/gather.h"
#include "train/summary.h"

#include <unistd.h>

enum {
    OPTION_COUNTERS = 0x100,
    OPTION_PERF_STAT,
    OPTION_PREPARE,
    OPTION_EVENTS,
    OPTION_UNIT,
    OPTION_CPU,
    OPTION_EVERY,
    OPTION_ALL_EVENTS,
    OPTION_ARFF,
};

typedef struct {
    int source; /* the option that chose it, or 0 for the simulator */
    const char *folder, *processor, *output, *arff;
    lw_gathering how;
    lw_selection selection;
    lw_output_format format;
    lw_dataset dataset;
} arguments;

static void check_arguments(const arguments *given, struct argp_state *state)
{
    if (given->how.events.count && given->source != OPTION_COUNTERS)
        argp_error(state, "--events is for --counters");
    if (given->processor && given->source != OPTION_PERF_STAT)
        argp_error(state, "--cpu is for --perf-stat");
    if (given->dataset.unit && given->source != OPTION_COUNTERS &&
        given->source != OPTION_PERF_STAT)
        argp_error(state, "--unit is for --counters and --perf-stat");
    if (given->how.every > 1 && given->source == OPTION_PERF_STAT)
        argp_error(state, "--every is not for --perf-stat, which reads every file");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case OPTION_COUNTERS:
    case OPTION_PERF_STAT:
    case OPTION_PREPARE:
        if (given->source)
            argp_error(state, "give one of --counters, --perf-stat and --prepare");
        given->source = key;
        given->folder = value;
        return 0;
    case OPTION_EVENTS:
        while (value)
            LW_PUSH(given->how.events, strsep(&value, ","));
        return 0;
    case OPTION_UNIT:
        given->dataset.unit = value;
        return 0;
    case OPTION_CPU:
        given->processor = value;
        return 0;
    case OPTION_EVERY:
        given->how.every = lw_cli_count(state, "--every", value, 100);
        return 0;
    case OPTION_ALL_EVENTS:
        given->selection = LW_SELECT_ALL;
        return 0;
    case OPTION_ARFF:
        given->arff = value;
        return 0;
    case 'o':
        given->output = lw_cli_output(state, value);
        return 0;
    case ARGP_KEY_END:
        check_arguments(given, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void show_progress(size_t done, size_t total)
{
    fprintf(stderr, "\r\033[Krun %zu of %zu", done + 1, total);
}

static bool gather(arguments *given, lw_error *error)
{
    lw_dataset *dataset = &given->dataset;
    if (given->source == OPTION_PERF_STAT)
        return lw_gather_perf_stat(
            dataset, given->folder,
            given->processor ? given->processor : lw_host_processor(&dataset->arena), error);
    bool is_gathered = given->source == OPTION_COUNTERS
                           ? lw_gather_counted(dataset, &given->how, error)
                           : lw_gather_simulated(dataset, &given->how, error);
    if (given->how.progress)
        fputs("\r\033[K", stderr);
    return is_gathered;
}

/* The runs take minutes, so a mistyped folder is reported before them. */
static bool train(arguments *given, lw_error *error)
{
    const lw_dataset *dataset = &given->dataset;
    lw_training training = {0};
    bool is_trained = lw_can_write(given->output, error) &&
                      (!given->arff || lw_can_write(given->arff, error)) && gather(given, error) &&
                      (!given->arff || lw_dataset_save_arff(dataset, given->arff, error)) &&
                      lw_train(&training, dataset, given->selection, error) &&
                      lw_tree_save(&training.tree, given->output, error);
    if (is_trained && given->format == LW_FORMAT_JSON)
        lw_training_write_json(stdout, &training, dataset);
    else if (is_trained)
        lw_training_write_text(&(lw_page){stdout, lw_cli_use_colour(stdout)}, &training, dataset);
    lw_training_free(&training);
    return is_trained;
}

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Where to write the tree (default: linewise.tree)", 0},
    {"counters", OPTION_COUNTERS, NULL, 0, "Read this processor's counters", 0},
    {"events", OPTION_EVENTS, "LIST", 0, "The candidates for --counters, as perf names them", 0},
    {"prepare", OPTION_PREPARE, "FOLDER", 0,
     "Only build the programs there, and list their runs in FOLDER/runs, for `perf stat`", 0},
    {"perf-stat", OPTION_PERF_STAT, "FOLDER", 0,
     "Read the files of `perf stat -x` in FOLDER/good, FOLDER/bad-fs and FOLDER/bad-ma", 0},
    {"cpu", OPTION_CPU, "NAME", 0, "The processor that they are from (default: this one)", 0},
    {"unit", OPTION_UNIT, "EVENT", 0, "What to divide the events by (default: instructions)", 0},
    {"every", OPTION_EVERY, "N", 0, "Make about one run in N", 0},
    {"all-events", OPTION_ALL_EVENTS, NULL, 0, "Offer the tree every event, unselected", 0},
    {"arff", OPTION_ARFF, "FILE", 0, "Also write the runs, for Weka", 0},
    {0},
};

int lw_command_train(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc = "Runs mini-programs that are good, that share lines falsely, and that access memory "
               "badly, and learns a decision tree that tells them apart. The events are those of "
               "--mode=cache, unless --counters or --perf-stat gives real ones."
               "\vExample:\n"
               "  linewise train --counters -o host.tree\n"
               "  linewise run --counters host.tree -- ./server\n"
               "  linewise report run.lwlog",
    };
    arguments given = {
        .output = "linewise.tree",
        .how = {.every = 1, .progress = isatty(STDERR_FILENO) ? show_progress : NULL},
    };
    LW_CLI_PARSE(&parser, argc, argv, &given, LW_FORMAT_PART(&given.format, LW_FORMAT_JSON));
    lw_error error;
    bool is_done = given.source == OPTION_PREPARE
                       ? lw_prepare_for_perf(given.folder, &given.how, &error)
                       : train(&given, &error);
    lw_dataset_free(&given.dataset);
    free((void *)given.how.events.items);
    return is_done ? LW_STATUS_OK : lw_cli_fail(&error);
}
