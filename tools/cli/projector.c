/* The option --mix, and the steps from a subject to a printout. */
#include "projector.h"

enum {
    OPTION_MIX = 0x300
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_projector *projector = state->input;
    if (key != OPTION_MIX)
        return ARGP_ERR_UNKNOWN;
    if (projector->mix_list)
        argp_error(state, "--mix is given twice: join the lists with a comma");
    projector->mix_list = value;
    return 0;
}

const struct argp lw_mix_parser = {
    .options =
        (const struct argp_option[]){
            {"mix", OPTION_MIX, "PATHS", 0,
             "Only these paths, as in 2,5-7; with weights, 3=90,4=10 (default: all, as recorded "
             "or else equally)",
             0},
            {0}},
    .parser = parse_option,
};

bool lw_projector_open(lw_projector *projector, lw_error *error)
{
    if (!lw_subject_open(&projector->subject, error))
        return false;
    const lw_distillate *distillate = projector->subject.distillate;
    projector->report = (lw_printout){.page = {stdout, lw_cli_use_colour(stdout)},
                                      .names = lw_names_new(distillate)};
    return lw_mix_of(distillate, projector->mix_list, &projector->mix, error);
}

void lw_projector_close(lw_projector *projector)
{
    if (projector->report.names)
        lw_names_free(projector->report.names);
    lw_arena_free(&projector->report.arena);
    free(projector->mix.paths.items);
    lw_subject_close(&projector->subject);
}

lw_status lw_projector_run(lw_projector *projector,
                           lw_status (*answer)(lw_projector *projector, lw_error *error))
{
    lw_error error;
    lw_status status =
        lw_projector_open(projector, &error) ? answer(projector, &error) : LW_STATUS_BAD_INPUT;
    lw_projector_close(projector);
    return status == LW_STATUS_BAD_INPUT ? lw_cli_fail(&error) : status;
}
