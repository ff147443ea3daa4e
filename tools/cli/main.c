/* The linewise executable: finds the command and runs it. */
#include "cli.h"

#include "support/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

static const command commands[] = {
    {"distill", lw_command_distill, "Find a function's paths and their memory accesses"},

    {"show", lw_command_show, "Print a distillate as a tree, as JSON or as Python"},

    {"verify", lw_command_verify, "Check a distillate against native execution"},

    {"leaks", lw_command_leaks, "Find branches, addresses and divisions that depend on a secret"},

    {"scale", lw_command_scale, "Count the cache lines that change with a symbol"},
    {"hitmiss", lw_command_hitmiss, "Count hits and misses by path, and for a workload"},
    {"layout", lw_command_layout, "Map a struct by cache line, and propose a better order"},
    {"diff", lw_command_diff, "Tell what a change did to the footprint"},
    {"project", lw_command_project, "Answer your own question with a Python script"},

    {"run", lw_command_run, "Run an instrumented program and keep its log"},
    {"report", lw_command_report, "Print the misses, sharing and call sites in a log"},
    {"faults", lw_command_faults, "Fail each call site in turn, and list the crashes"},
    {"train", lw_command_train, "Learn to tell false sharing from counts of events"},
    {"merge", lw_command_merge, "Join run logs, or distillates"},

    {"specialize", lw_command_specialize, "Evaluate code ahead of time for inputs that are known"},

    {"flags", lw_command_flags, "Print the compiler flags that add the plugin to a build"},
    {"cc", lw_command_cc, "Run Clang with the plugin"},
    {"c++", lw_command_cxx, "Run Clang for C++ with the plugin"},

    {"doctor", lw_command_doctor, "Check the compiler, the plugin, ptrace and perf"},
};

const char *argp_program_version = "linewise " LW_VERSION;

/* The command, and the arguments from its name on. */
typedef struct invocation {
    const command *command;
    int argc;
    char **argv;
} invocation;

static const command *find_command(const char *name)
{
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static error_t parse_command(int key, char *value, struct argp_state *state)
{
    invocation *chosen = state->input;
    switch (key) {
    case ARGP_KEY_ARG:
        *chosen = (invocation){find_command(value), state->argc - state->next + 1,
                               state->argv + state->next - 1};
        if (!chosen->command)
            argp_error(state, "unknown command '%s'", value);
        state->next = state->argc;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_state_help(state, stderr, ARGP_HELP_STD_HELP ^ ARGP_HELP_EXIT_OK ^ ARGP_HELP_EXIT_ERR);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static invocation parse_invocation(int argc, char **argv)
{
    struct argp_option help[LW_COUNT(commands) + 3] = {{.doc = "Commands:"}};
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        help[i + 1] = (struct argp_option){.name = commands[i].name,
                                           .flags = OPTION_DOC | OPTION_NO_USAGE,
                                           .doc = commands[i].summary,
                                           .group = (int)i + 1};
    help[LW_COUNT(commands) + 1] = (struct argp_option){.doc = "Options:", .group = -1};
    const struct argp parser = {
        .options = help,
        .parser = parse_command,
        .args_doc = "COMMAND [ARGUMENT...]",
        .doc = "Tells you exactly which memory your code touches. Each command has its own --help."
               "\vExample:\n"
               "  linewise distill table.c --function lookup -o lookup.distillate\n"
               "  linewise show lookup.distillate",
    };
    invocation chosen = {0};
    lw_cli_parse(&parser, argc, argv, &chosen);
    return chosen;
}

/* A result that did not reach its reader is a failure, whatever the command found. This runs at
 * exit because argp exits by itself after --help. */
static void check_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    fprintf(stderr, "linewise: cannot write to standard output: %s\n", strerror(errno));
    _exit(LW_STATUS_BAD_INPUT);
}

int main(int argc, char **argv)
{
    argp_err_exit_status = LW_STATUS_BAD_INPUT;
    atexit(check_output);

    invocation chosen = parse_invocation(argc, argv);
    char name[32];
    snprintf(name, sizeof name, "linewise %s", chosen.command->name);
    chosen.argv[0] = name;
    return chosen.command->run(chosen.argc, chosen.argv);
}
