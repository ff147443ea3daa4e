/* The `hitmiss` command: hits and misses by path, and the miss curve of a workload. */
#include "projector.h"
#include "size.h"

#include "explore/loops/instance.h"
#include "hitmiss/hitmiss.h"

enum {
    OPTION_CACHE = 0x100,
    OPTION_WORKLOAD,
    OPTION_SET,
    OPTION_TRIPS,
    OPTION_PLACEMENTS,
    OPTION_SEED,
};

enum {
    USUAL_PLACEMENTS = 8,
    WORKLOAD_PLACEMENTS = 3,
    MOST_PLACEMENTS = 1 << 16,
};

typedef struct options {
    lw_projector projector;
    lw_hitmiss_question question;
} options;

static void read_workload(struct argp_state *state, const char *list, lw_workload *workload)
{
    lw_error error;
    if (workload->symbol)
        argp_error(state, "--workload is given twice: one symbol varies at a time");
    if (!lw_workload_parse(list, workload, &error))
        argp_error(state, "%s", error.message);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_hitmiss_question *question = &((options *)state->input)->question;
    switch (key) {
    case OPTION_CACHE:
        lw_cli_cache(state, value, &question->geometry);
        return 0;
    case OPTION_WORKLOAD:
        read_workload(state, value, &question->workload);
        return 0;
    case OPTION_SET:
        LW_PUSH(question->settings, value);
        return 0;
    case OPTION_TRIPS:
        question->trips = lw_cli_count(state, "--trips", value, LW_MOST_INSTANCE_TRIPS);
        return 0;
    case OPTION_PLACEMENTS:
        question->placements =
            (unsigned)lw_cli_count(state, "--placements", value, MOST_PLACEMENTS);
        return 0;
    case OPTION_SEED:
        question->seed =
            strcmp(value, "0") == 0 ? 0 : lw_cli_count(state, "--seed", value, UINT64_MAX);
        return 0;
    case ARGP_KEY_END:
        if (!question->placements)
            question->placements =
                question->workload.symbol ? WORKLOAD_PLACEMENTS : USUAL_PLACEMENTS;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"cache", OPTION_CACHE, "LIST", 0, LW_CACHE_HELP, 0},
            {"workload", OPTION_WORKLOAD, "LIST", 0,
             "A symbol that takes many values: SYMBOL, SYMBOL=N or SYMBOL=A..B, and then any of "
             "uniform, zipf[=S], cyclic, stride=BYTES, scattered, shared=POINTER",
             0},
            {"set", OPTION_SET, "NAME=NUMBER", 0, "A value or an address on entry; may be repeated",
             0},
            {"trips", OPTION_TRIPS, "N", 0, "How often a summarised loop goes round (default: 8)",
             0},
            {"placements", OPTION_PLACEMENTS, "N", 0,
             "How many to try of unknown pointers (default: 8, or 3 for a workload)", 0},
            {"seed", OPTION_SEED, "N", 0, "Chooses those placements (default: 0)", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "DISTILLATE\nINPUT... --function NAME",
    .doc = "Counts each path's hits and misses in every level of a cache, cold and warm. With a "
           "workload, draws the misses against the number of values, and finds where they turn up."
           "\vExample:\n"
           "  linewise hitmiss tcp.c --function tcp_receive --workload pcb,zipf",
};

static lw_status answer(lw_projector *projector, lw_error *error)
{
    lw_hitmiss result;
    lw_status status = LW_STATUS_BAD_INPUT;
    if (lw_hitmiss_of(&projector->mix, &((options *)projector)->question, projector->report.names,
                      &result, error)) {
        LW_WRITER(projector, lw_hitmiss)(&result, &projector->report);
        status = lw_hitmiss_is_complete(&result) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
    }
    lw_hitmiss_free(&result);
    return status;
}

int lw_command_hitmiss(int argc, char **argv)
{
    options options = {.question.geometry = lw_cache_host_geometry()};
    LW_CLI_PARSE(&parser, argc, argv, &options, LW_PROJECTOR_PARTS(&options.projector),
                 {&lw_mix_parser, &options.projector});
    lw_status status = lw_projector_run(&options.projector, answer);
    free((void *)options.question.settings.items);
    lw_workload_free(&options.question.workload);
    return status;
}
