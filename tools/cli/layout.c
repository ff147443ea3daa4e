/* The `layout` command: a struct by cache line, and a better order for its members. */
#include "projector.h"

#include "layout/layout.h"
#include "project/lines.h"

enum {
    OPTION_TYPE = 0x100,
    OPTION_OFFSET,
    OPTION_KEEP,
};

typedef struct options {
    lw_projector projector;
    lw_layout_question question;
} options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    lw_layout_question *question = &((options *)state->input)->question;
    switch (key) {
    case OPTION_TYPE:
        if (question->type)
            argp_error(state, "--type is given twice: ask about one at a time");
        question->type = value;
        return 0;
    case OPTION_OFFSET:
        question->start =
            strcmp(value, "0") == 0 ? 0 : lw_cli_count(state, "--offset", value, LW_LINE_SIZE - 1);
        return 0;
    case OPTION_KEEP:
        question->keep = value;
        return 0;
    case ARGP_KEY_END:
        if (!question->type || !*question->type)
            argp_error(state, "--type is missing: name a struct, as in --type 'struct tcp_pcb'");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"type", OPTION_TYPE, "TYPE", 0, "The struct, class or union", 0},
            {"offset", OPTION_OFFSET, "BYTES", 0, "Where in a line it starts (default: 0)", 0},
            {"keep", OPTION_KEEP, "MEMBER", 0, "Leave the members up to this one in place", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "DISTILLATE --type TYPE\nINPUT... --function NAME --type TYPE",
    .doc = "Maps a struct by cache line: which paths read and write each field, its holes, and the "
           "lines that are touched for one small field. Proposes an order that touches fewer lines."
           "\vExample:\n"
           "  linewise layout tcp.c --function tcp_receive --type 'struct tcp_pcb'",
};

static lw_status answer(lw_projector *projector, lw_error *error)
{
    lw_layout layout;
    bool is_found =
        lw_layout_of(&projector->mix, &((options *)projector)->question, &layout, error);
    if (is_found)
        LW_WRITER(projector, lw_layout)(&layout, &projector->report);
    lw_layout_free(&layout);
    if (!is_found)
        return LW_STATUS_BAD_INPUT;
    return lw_mix_is_complete(&projector->mix) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
}

int lw_command_layout(int argc, char **argv)
{
    options options = {0};
    LW_CLI_PARSE(&parser, argc, argv, &options, LW_PROJECTOR_PARTS(&options.projector),
                 {&lw_mix_parser, &options.projector});
    return lw_projector_run(&options.projector, answer);
}
