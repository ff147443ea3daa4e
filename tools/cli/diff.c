/* The `diff` command: what a change did to a function's footprint. */
#include "projector.h"

#include "diff/diff.h"
#include "explore/loops/instance.h"

enum {
    OPTION_BUDGET = 0x100,
    OPTION_TRIPS,
};

typedef struct options {
    lw_projector old; /* at first it has both inputs */
    lw_diff_question question;
} options;

static void check_subject(struct argp_state *state, const lw_subject *subject)
{
    if (subject->is_snapshot)
        argp_error(state, "distil each snapshot to a file first, and compare the files");
    if (subject->inputs.count != LW_DIFF_SIDES)
        argp_error(state, "give two inputs: the old build's and the new one's");
    if (subject->functions.count > LW_DIFF_SIDES)
        argp_error(state, "give one --function, or the old name and then the new one");
    if (!subject->functions.count)
        lw_subject_check_unexplored(subject, state);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *options = state->input;
    lw_error error;
    switch (key) {
    case OPTION_BUDGET:
        if (!lw_budget_parse(value, &options->question.budget, &error))
            argp_error(state, "%s", error.message);
        return 0;
    case OPTION_TRIPS:
        options->question.trips = lw_cli_count(state, "--trips", value, LW_MOST_INSTANCE_TRIPS);
        return 0;
    case ARGP_KEY_END:
        check_subject(state, &options->old.subject);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"budget", OPTION_BUDGET, "LIST", 0,
             "Exit with 1 if a path grows by more: any of lines, accesses, instructions and "
             "code_lines, as in lines=0,instructions=5%",
             0},
            {"trips", OPTION_TRIPS, "N", 0, "How often a summarised loop goes round (default: 8)",
             0},
            {0}},
    .parser = parse_option,
    .args_doc = "OLD NEW\nOLD-INPUT NEW-INPUT --function NAME",
    .doc =
        "Compares two builds on the same inputs: the lines, accesses and instructions gained and "
        "lost, by path, field and function. --mix speaks of the old build's paths."
        "\vExample:\n"
        "  linewise diff main.distillate branch.distillate --mix 4 --budget lines=0",
};

/* Gives the second input to a projector of its own, with the same options, and the output. */
static lw_projector split(lw_projector *old)
{
    lw_subject *both = &old->subject;
    lw_projector new = {.subject = {.load = both->load, .explore = both->explore},
                        .output = old->output};
    old->output = (lw_output){0};
    LW_PUSH(new.subject.inputs, LW_POP(both->inputs));
    memset(&new.subject.load.known, 0, sizeof new.subject.load.known);
    LW_EACH (known, both->load.known)
        LW_PUSH(new.subject.load.known, *known);
    LW_EACH (assumption, both->assumptions)
        LW_PUSH(new.subject.assumptions, *assumption);
    LW_EACH (guide, both->guides)
        LW_PUSH(new.subject.guides, *guide);
    both->load.function = both->functions.count ? both->functions.items[0] : NULL;
    both->is_recorded = lw_is_run_log(both->inputs.items[0]);
    new.subject.is_recorded = lw_is_run_log(new.subject.inputs.items[0]);
    return new;
}

static lw_status answer(options *options, lw_projector *new, lw_error *error)
{
    lw_projector *projectors[LW_DIFF_SIDES] = {&options->old, new};
    lw_printout *reports[LW_DIFF_SIDES];
    for (lw_diff_side side = 0; side < LW_DIFF_SIDES; side++) {
        if (!lw_projector_open(projectors[side], error))
            return LW_STATUS_BAD_INPUT;
        reports[side] = &projectors[side]->report;
        options->question.mixes[side] = &projectors[side]->mix;
        options->question.names[side] = reports[side]->names;
    }
    reports[LW_SIDE_OLD]->page = reports[LW_SIDE_NEW]->page;
    lw_diff diff;
    lw_status status = LW_STATUS_BAD_INPUT;
    if (lw_diff_of(&options->question, &diff, error)) {
        LW_WRITER(new, lw_diff)(&diff, reports);
        if (new->output.html) /* the files at hand are the new build's, so this shows none */
            lw_html_add_tree(new->output.html, "old-tree", reports[LW_SIDE_OLD]->names,
                             &(lw_show_options){0}, NULL);
        status = diff.over_budget             ? LW_STATUS_FINDING
                 : lw_diff_is_complete(&diff) ? LW_STATUS_OK
                                              : LW_STATUS_INCOMPLETE;
    }
    lw_diff_free(&diff);
    return status;
}

int lw_command_diff(int argc, char **argv)
{
    options options = {.old.subject.takes_many = true};
    LW_CLI_PARSE(&parser, argc, argv, &options, LW_PROJECTOR_PARTS(&options.old),
                 {&lw_mix_parser, &options.old});
    lw_projector new = split(&options.old);
    lw_error error;
    lw_status status = answer(&options, &new, &error);
    lw_projector_close(&new);
    lw_projector_close(&options.old);
    return status == LW_STATUS_BAD_INPUT ? lw_cli_fail(&error) : status;
}
