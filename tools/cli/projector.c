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
    lw_subject *subject = &projector->subject;
    lw_page page = lw_output_open(&projector->output, subject->inputs.items, subject->inputs.count);
    if (!lw_subject_open(subject, error))
        return false;
    const lw_distillate *distillate = subject->distillate;
    projector->report =
        (lw_printout){page, lw_names_new(distillate), .html = projector->output.html};
    return lw_mix_of(distillate, projector->mix_list, &projector->mix, error);
}

void lw_projector_close(lw_projector *projector)
{
    lw_html *html = projector->output.html;
    if (html && html->part)
        lw_html_add_tree(html, "tree", projector->report.names, &(lw_show_options){0},
                         &html->sources);
    lw_output_close(&projector->output);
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
