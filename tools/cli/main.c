/* The linewise executable: finds the command and runs it. */
#include "cli.h"

#include "program/names.h"
#include "support/memory.h"
#include "support/shortage.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} command;

/* A row without a name is a heading. */
static const command commands[] = {
    {.summary = "Explore a function:"},
    {"distill", lw_command_distill, "Find a function's paths and their memory accesses"},
    {"leaks", lw_command_leaks, "Find what depends on a secret"},
    {"show", lw_command_show, "Print a distillate's paths"},
    {"verify", lw_command_verify, "Check a distillate against native execution"},

    {.summary = "Ask about its paths:"},
    {"diff", lw_command_diff, "Tell what a change did to the footprint"},
    {"hitmiss", lw_command_hitmiss, "Count hits and misses by path, and for a workload"},
    {"layout", lw_command_layout, "Map a struct by cache line, and reorder it"},
    {"project", lw_command_project, "Answer your own question with a Python script"},
    {"scale", lw_command_scale, "Count the cache lines that change with a symbol"},

    {.summary = "Watch a program run:"},
    {"faults", lw_command_faults, "Fail each call site in turn, and list the crashes"},
    {"merge", lw_command_merge, "Join run logs, or distillates"},
    {"report", lw_command_report, "Print the misses, sharing and call sites in a log"},
    {"run", lw_command_run, "Run an instrumented program and keep its log"},
    {"train", lw_command_train, "Learn to tell false sharing from counts of events"},

    {.summary = "Build:"},
    {"c++", lw_command_cxx, "Run Clang for C++ with the plugin"},
    {"cc", lw_command_cc, "Run Clang with the plugin"},
    {"doctor", lw_command_doctor, "Check the compiler, the plugin, ptrace and perf"},
    {"flags", lw_command_flags, "Print the flags that add the plugin to a build"},
    {"specialize", lw_command_specialize, "Evaluate code ahead of time for known inputs"},
};

/* The command, and the arguments from its name on. */
typedef struct invocation {
    const command *command;
    int argc;
    char **argv;
} invocation;

static const command *find_command(const char *name, struct argp_state *state)
{
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        if (commands[i].name && strcmp(commands[i].name, name) == 0)
            return &commands[i];
    lw_near_names near = {.wanted = name};
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        if (commands[i].name)
            lw_near_names_add(&near, commands[i].name);
    char *suggestion = lw_near_names_finish(&near);
    argp_error(state, "unknown command '%s'%s", name, suggestion);
    free(suggestion);
    return NULL;
}

/* `help COMMAND` becomes `COMMAND --help`. */
static void ask_for_help(char **words, struct argp_state *state)
{
    if (!words[1])
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    words[0] = words[1];
    words[1] = "--help";
}

static error_t parse_command(int key, char *value, struct argp_state *state)
{
    invocation *chosen = state->input;
    switch (key) {
    case 'V':
        puts("linewise " LW_VERSION);
        exit(LW_STATUS_OK);
    case ARGP_KEY_ARG:
        chosen->argc = state->argc - state->next + 1;
        chosen->argv = state->argv + state->next - 1;
        if (strcmp(value, "help") == 0)
            ask_for_help(chosen->argv, state);
        chosen->command = find_command(chosen->argv[0], state);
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
    struct argp_option help[LW_COUNT(commands) + 3] = {
        [LW_COUNT(commands)] = {.doc = "Options:", .group = -1},
        {"version", 'V', .doc = "Print the version", .group = -1},
    };
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        help[i] = (struct argp_option){.name = commands[i].name,
                                       .flags = commands[i].name ? OPTION_DOC | OPTION_NO_USAGE : 0,
                                       .doc = commands[i].summary};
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

void lw_give_up(void)
{
    _exit(LW_STATUS_BAD_INPUT);
}

/* A write past `ulimit -f` then fails, as on a full disk, and is reported. Unlike SIG_IGN, a
 * handler does not pass on to the programs that we run. */
static void let_write_fail(int signal)
{
    (void)signal;
}

int main(int argc, char **argv)
{
    argp_err_exit_status = LW_STATUS_BAD_INPUT;
    atexit(check_output);
    if (signal(SIGXFSZ, let_write_fail) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);

    invocation chosen = parse_invocation(argc, argv);
    char name[32];
    snprintf(name, sizeof name, "linewise %s", chosen.command->name);
    chosen.argv[0] = name;
    return chosen.command->run(chosen.argc, chosen.argv);
}
