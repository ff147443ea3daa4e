/* The `scale` command: how many cache lines change with a symbol. */
#include "projector.h"
#include "size.h"

#include "project/scale.h"

enum {
    OPTION_SYMBOL = 0x100,
    OPTION_CACHE_SIZE
};

#define DEFAULT_CACHE_SIZE (UINT64_C(32) << 20)

typedef struct options {
    lw_projector projector;
    const char *symbol;
    uint64_t cache_size;
} options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *options = state->input;
    switch (key) {
    case OPTION_SYMBOL:
        if (options->symbol)
            argp_error(state, "--symbol is given twice: ask about one at a time");
        options->symbol = value;
        return 0;
    case OPTION_CACHE_SIZE:
        options->cache_size = lw_cli_size(state, "--cache-size", value);
        if (options->cache_size < LW_LINE_SIZE)
            argp_error(state, "--cache-size %s is less than one line; give a unit, as in 32M",
                       value);
        return 0;
    case ARGP_KEY_END:
        if (!options->symbol || !*options->symbol)
            argp_error(state, "--symbol is missing: name a parameter, a global or a field");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"symbol", OPTION_SYMBOL, "NAME", 0,
             "A parameter, a global, or a field such as 'skb->sk'", 0},
            {"cache-size", OPTION_CACHE_SIZE, "SIZE", 0, "The cache to fill (default: 32M)", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "DISTILLATE --symbol NAME\nINPUT... --function NAME --symbol NAME",
    .doc = "Counts the cache lines that change with a symbol, over all the values that each path "
           "allows, and says how many values it takes to outgrow a cache."
           "\vExample:\n"
           "  linewise scale tcp.c --function tcp_receive --symbol pcb --cache-size 32M",
};

static lw_status scale(options *options, const lw_quantity *quantity)
{
    lw_projector *projector = &options->projector;
    const lw_budgets *budgets = &projector->subject.explore.budgets;
    lw_scaling scaling = lw_scale(projector->subject.distillate, quantity,
                                  (lw_time_limits){budgets->seconds, budgets->solver_seconds});
    LW_WRITER(projector, lw_scale)(
        &(lw_scale_answer){&scaling, &projector->mix, options->cache_size}, &projector->report);
    lw_status status = lw_scaling_is_proved(&scaling) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
    lw_scaling_free(&scaling);
    return status;
}

static lw_status answer(lw_projector *projector, lw_error *error)
{
    options *given = (options *)projector;
    lw_quantity quantity;
    bool is_found = lw_quantity_find(projector->subject.distillate, projector->report.names,
                                     given->symbol, &quantity, error);
    lw_status status = is_found ? scale(given, &quantity) : LW_STATUS_BAD_INPUT;
    lw_quantity_free(&quantity);
    return status;
}

int lw_command_scale(int argc, char **argv)
{
    options options = {.cache_size = DEFAULT_CACHE_SIZE};
    LW_CLI_PARSE(&parser, argc, argv, &options, LW_PROJECTOR_PARTS(&options.projector));
    return lw_projector_run(&options.projector, answer);
}
