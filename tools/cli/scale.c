/* The `scale` command: how many cache lines change with a symbol. */
#include "size.h"
#include "subject.h"

#include "project/scale.h"

enum {
    OPTION_SYMBOL = 0x100,
    OPTION_CACHE_SIZE
};

#define DEFAULT_CACHE_SIZE (UINT64_C(32) << 20)

typedef struct options {
    lw_subject subject;
    lw_output_format format;
    const char *symbol;
    uint64_t cache_size;
} options;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->subject;
        state->child_inputs[1] = &options->format;
        return 0;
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
    .children =
        (const struct argp_child[]){{.argp = &lw_subject_parser}, {.argp = &lw_format_parser}, {0}},
    .args_doc = "DISTILLATE --symbol NAME\nINPUT... --function NAME --symbol NAME",
    .doc = "Counts the cache lines that change with a symbol, over all the values that each path "
           "allows, and says how many values it takes to outgrow a cache."
           "\vExample:\n"
           "  linewise scale tcp.c --function tcp_receive --symbol pcb --cache-size 32M",
};

static lw_status answer(const options *options, const lw_quantity *quantity, lw_names *names)
{
    const lw_budgets *budgets = &options->subject.explore.budgets;
    lw_scaling scaling = lw_scale(options->subject.distillate, quantity,
                                  (lw_time_limits){budgets->seconds, budgets->solver_seconds});
    (options->format == LW_FORMAT_JSON ? lw_scaling_write_json : lw_scaling_write_text)(
        &scaling, names, options->cache_size, stdout);
    lw_status status = lw_scaling_is_proved(&scaling) ? LW_STATUS_OK : LW_STATUS_INCOMPLETE;
    lw_scaling_free(&scaling);
    return status;
}

static lw_status project(const options *options)
{
    const lw_distillate *distillate = options->subject.distillate;
    lw_names *names = lw_names_new(distillate);
    lw_quantity quantity;
    lw_error error;
    lw_status status = lw_quantity_find(distillate, names, options->symbol, &quantity, &error)
                           ? answer(options, &quantity, names)
                           : lw_cli_fail(&error);
    lw_quantity_free(&quantity);
    lw_names_free(names);
    return status;
}

int lw_command_scale(int argc, char **argv)
{
    options options = {.cache_size = DEFAULT_CACHE_SIZE};
    lw_cli_parse(&parser, argc, argv, &options);
    lw_error error;
    lw_status status =
        lw_subject_open(&options.subject, &error) ? project(&options) : lw_cli_fail(&error);
    lw_subject_close(&options.subject);
    return status;
}
