/* The commands that add the plugin to a build: `flags` prints the flags, and `cc` and `c++` run
 * Clang with them. */
#include "cli.h"

#include "host/host.h"
#include "support/vector.h"

#include <errno.h>
#include <unistd.h>

enum {
    OPTION_MODE = 0x100,
    OPTION_ENTRY,
    OPTION_WITH,
    OPTION_LINK,
    OPTION_PASS_PLUGIN
};

static error_t parse_build_option(int key, char *value, struct argp_state *state)
{
    switch (key) {
    case OPTION_MODE:
        if (strcmp(value, "annotate") != 0)
            argp_error(state, "there is no mode '%s' in this version: the only mode is annotate",
                       value);
        return 0;
    case OPTION_ENTRY:
        argp_error(state, "--entry is for recording, which this version cannot do");
        return 0;
    case OPTION_WITH:
        argp_error(state, "--with=%s: this version has no call-site wrappers", value);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option build_options[] = {
    {"mode", OPTION_MODE, "MODE", 0,
     "annotate (the default): embed the IR and its symbolic addresses, and change no code", 0},
    {"entry", OPTION_ENTRY, "FUNCTIONS", OPTION_HIDDEN, NULL, 0},
    {"with", OPTION_WITH, "WRAPPER", OPTION_HIDDEN, NULL, 0},
    {0},
};

static const struct argp build_parser = {.options = build_options, .parser = parse_build_option};
static const struct argp_child build_children[] = {{.argp = &build_parser}, {0}};

/* The caller frees the flag. */
static char *plugin_flag(void)
{
    char *path = lw_install_path("linewise.so");
    char *flag = lw_format("-fplugin=%s", path);
    free(path);
    return flag;
}

static error_t parse_flags_option(int key, char *value, struct argp_state *state)
{
    (void)value;
    if (key != OPTION_LINK && key != OPTION_PASS_PLUGIN)
        return ARGP_ERR_UNKNOWN;
    int *wanted = state->input;
    if (*wanted && *wanted != key)
        argp_error(state, "give --link or --pass-plugin, not both");
    *wanted = key;
    return 0;
}

int lw_command_flags(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"link", OPTION_LINK, NULL, 0, "Print the flags for the link step", 0},
        {"pass-plugin", OPTION_PASS_PLUGIN, NULL, 0, "Print the path of the plugin for opt and lld",
         0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_flags_option,
        .children = build_children,
        .doc = "Prints the compiler flags that add the plugin to a build.\vExample:\n"
               "  make CC=clang CFLAGS=\"-O2 -g $(linewise flags)\"",
    };
    int wanted = 0;
    lw_cli_parse(&parser, argc, argv, &wanted);
    char *text = wanted == OPTION_PASS_PLUGIN ? lw_install_path("linewise-passes.so")
                 : wanted == OPTION_LINK      ? lw_format("%s", "")
                                              : plugin_flag();
    puts(text);
    free(text);
    return LW_STATUS_OK;
}

/* Whether `argument` is one of build_options, which no option of Clang's is named like. */
static bool is_build_option(const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return false;
    size_t length = strcspn(argument + 2, "=");
    for (const struct argp_option *option = build_options; option->name; option++)
        if (strlen(option->name) == length && strncmp(argument + 2, option->name, length) == 0)
            return true;
    return false;
}

/* Our options come first. Everything after them is Clang's, even --version, which build systems
 * use to tell compilers apart. */
static int count_own_arguments(int argc, char **argv)
{
    int count = 1;
    while (count < argc && is_build_option(argv[count]))
        count += strchr(argv[count], '=') ? 1 : 2;
    return count >= argc || strcmp(argv[count], "--help") == 0 ? argc : count;
}

static int run_compiler(const char *compiler, const char *doc, int argc, char **argv)
{
    const struct argp parser = {
        .args_doc = "CLANG-ARGUMENT...", .doc = doc, .children = build_children};
    int own = count_own_arguments(argc, argv);
    lw_cli_parse(&parser, own, argv, NULL);

    char **arguments = LW_NEW(char *, argc - own + 3);
    arguments[0] = (char *)compiler;
    arguments[1] = plugin_flag();
    memcpy((void *)(arguments + 2), (void *)(argv + own), (size_t)(argc - own) * sizeof *argv);
    execv(compiler, arguments);

    lw_error error;
    lw_error_set(&error, "cannot run %s: %s", compiler, strerror(errno));
    free(arguments[1]);
    free((void *)arguments);
    return lw_cli_fail(&error);
}

int lw_command_cc(int argc, char **argv)
{
    return run_compiler(LW_LLVM_BINDIR "/clang",
                        "Runs Clang with the plugin.\vExample:\n  make CC=\"linewise cc\"", argc,
                        argv);
}

int lw_command_cxx(int argc, char **argv)
{
    return run_compiler(
        LW_LLVM_BINDIR "/clang++",
        "Runs Clang for C++ with the plugin.\vExample:\n  make CXX=\"linewise c++\"", argc, argv);
}
