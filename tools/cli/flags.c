/* The commands that add the plugin to a build: `flags` prints the flags, and `cc` and `c++` run
 * Clang with them. */
#include "cli.h"
#include "with.h"

#include "host/clang.h"
#include "host/host.h"
#include "load/words.h"
#include "show/escape.h"
#include "support/arena.h"
#include "support/mode.h"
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

/* What the options that `flags`, `cc` and `c++` share have asked for. */
typedef struct build_request {
    lw_mode mode;
    lw_word_list entries, wrappers;
} build_request;

static void free_build_request(build_request *build)
{
    free((void *)build->entries.items);
    free((void *)build->wrappers.items);
}

static error_t parse_build_option(int key, char *value, struct argp_state *state)
{
    build_request *build = state->input;
    switch (key) {
    case OPTION_MODE:
        if (!lw_read_mode(value, &build->mode))
            argp_error(state, "there is no mode '%s': the modes are " LW_MODE_NAMES, value);
        return 0;
    case OPTION_ENTRY:
        if (!value[strspn(value, ", ")])
            argp_error(state, "--entry needs the name of a function");
        LW_PUSH(build->entries, value);
        return 0;
    case ARGP_KEY_END:
        if (build->entries.count && build->mode != LW_MODE_RECORD)
            argp_error(state, "--entry is for --mode=record");
        return 0;
    case OPTION_WITH:
        lw_with_check(state, value);
        LW_PUSH(build->wrappers, value);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option build_options[] = {
    {"mode", OPTION_MODE, "annotate|record|cache|sharing", 0,
     "annotate (the default): embed the IR and its symbolic addresses, and change no code; record: "
     "also log the paths of entry functions; cache: count cache misses; sharing: find false "
     "sharing",
     0},
    {"entry", OPTION_ENTRY, "F[,G]", 0,
     "The functions to record, besides those marked LINEWISE_ENTRY", 0},
    {"with", OPTION_WITH, "WHAT", 0,
     "alloc, fault:F,G, latency:F,G or errors:F,G wraps calls; codetags adds only the headers and "
     "the runtime. May be repeated",
     0},
    {0},
};

static const struct argp build_parser = {.options = build_options, .parser = parse_build_option};

/* GCC would only say that it does not know one of the flags. It reads the file `specs` in a folder
 * of -B, as Clang does not, and ours tells the user which compiler to take. */
static void add_advice_for_gcc(lw_word_list *words, lw_arena *arena)
{
    char *folder = lw_install_path("not-for-gcc");
    LW_PUSH(*words, lw_arena_format(arena, "-B%s", folder));
    free(folder);
}

/* -fplugin does all that there is to do for a source file. Only -fpass-plugin has an effect when
 * Clang's input is IR, as it is in the second half of a compilation with -save-temps. */
static void add_compile_flags(const build_request *build, lw_word_list *words, lw_arena *arena)
{
    char *path = lw_install_path("linewise.so");
    LW_PUSH(*words, lw_arena_format(arena, "-fplugin=%s", path));
    LW_PUSH(*words, lw_arena_format(arena, "-fpass-plugin=%s", path));
    add_advice_for_gcc(words, arena);
    if (build->mode != LW_MODE_ANNOTATE)
        LW_PUSH(*words,
                lw_arena_format(arena, "-fplugin-arg-linewise-mode=%s", lw_mode_name(build->mode)));
    if (build->mode == LW_MODE_RECORD) {
        /* No plugin runs where Clang only preprocesses, as it first does with -save-temps. */
        char *header = lw_install_path("include/linewise/record.h");
        LW_PUSH(*words, lw_arena_format(arena, "--imacros=%s", header));
        free(header);
    }
    LW_EACH (entry, build->entries)
        LW_PUSH(*words, lw_arena_format(arena, "-fplugin-arg-linewise-entry=%s", *entry));
    if (build->wrappers.count)
        lw_with_add_flags(&build->wrappers, words, arena);
    free(path);
}

/* Annotated code has no runtime. These work before the objects as well as after them, and with
 * --as-needed and -static. */
static void add_link_flags(const build_request *build, lw_word_list *words, lw_arena *arena)
{
    if (build->mode == LW_MODE_ANNOTATE && !build->wrappers.count)
        return;
    char *folder = lw_install_path("");
    LW_PUSH(*words, lw_arena_format(arena, "-L%s", folder));
    LW_PUSH(*words, "-Xlinker");
    LW_PUSH(*words, lw_arena_format(arena, "-rpath=%s", folder));
    LW_PUSH(*words,
            "-Wl,--build-id,--push-state,--no-as-needed,--whole-archive,-llinewise-rt,--pop-state");
    free(folder);
}

/* As pkg-config does, for the shell that make hands the flags to. */
static void print_escaped(const char *word)
{
    for (; *word; word++)
        printf("%s%c", strchr(" \t!\"#$&'()*;<>?[\\]`{|}", *word) ? "\\" : "", *word);
}

static void print_flags(const lw_word_list *flags, lw_output_format format)
{
    bool is_json = format == LW_FORMAT_JSON;
    fputs(is_json ? "{\"flags\": [" : "", stdout);
    LW_EACH (flag, *flags) {
        if (flag != flags->items)
            fputs(is_json ? ", " : " ", stdout);
        if (is_json)
            lw_write_quoted(stdout, *flag);
        else
            print_escaped(*flag);
    }
    puts(is_json ? "]}" : "");
}

static void print_pass_plugin(lw_output_format format)
{
    char *path = lw_install_path("linewise-passes.so");
    if (format == LW_FORMAT_JSON) {
        fputs("{\"pass_plugin\": ", stdout);
        lw_write_quoted(stdout, path);
        puts("}");
    } else {
        puts(path);
    }
    free(path);
}

typedef struct flags_request {
    int wanted; /* OPTION_LINK, OPTION_PASS_PLUGIN, or 0 for the compiler's flags */
    lw_output_format format;
    build_request build;
} flags_request;

static error_t parse_flags_option(int key, char *value, struct argp_state *state)
{
    (void)value;
    flags_request *request = state->input;
    switch (key) {
    case OPTION_LINK:
    case OPTION_PASS_PLUGIN:
        if (request->wanted && request->wanted != key)
            argp_error(state, "give --link or --pass-plugin, not both");
        request->wanted = key;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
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
        .doc = "Prints the compiler flags that add the plugin to a build.\vExample:\n"
               "  make CC=" LW_CLANG_NAME " CFLAGS=\"-O2 -g $(linewise flags)\"",
    };
    flags_request request = {0};
    LW_CLI_PARSE(&parser, argc, argv, &request, {&build_parser, &request.build},
                 LW_FORMAT_PART(&request.format, LW_FORMAT_JSON));
    if (request.wanted == OPTION_PASS_PLUGIN) {
        print_pass_plugin(request.format);
        free_build_request(&request.build);
        return LW_STATUS_OK;
    }
    lw_arena arena = {0};
    lw_word_list flags = {0};
    (request.wanted == OPTION_LINK ? add_link_flags : add_compile_flags)(&request.build, &flags,
                                                                         &arena);
    print_flags(&flags, request.format);
    free((void *)flags.items);
    free_build_request(&request.build);
    lw_arena_free(&arena);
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

/* A build puts CFLAGS anywhere. What follows -Xlinker and its kin is for another tool. */
static void move_own_arguments_first(int argc, char **argv)
{
    for (int i = 1, own = 1; i < argc; i++) {
        char *argument = argv[i];
        if (strncmp(argument, "-X", 2) == 0 || strcmp(argument, "-mllvm") == 0) {
            i++;
        } else if (is_build_option(argument) && strchr(argument, '=')) {
            memmove((void *)(argv + own + 1), (void *)(argv + own), (i - own) * sizeof *argv);
            argv[own++] = argument;
        } else if (is_build_option(argument) && i == own) {
            own = ++i + 1;
        }
    }
}

/* Everything after our options is Clang's, even --version, which build systems use to tell
 * compilers apart. */
static int count_own_arguments(int argc, char **argv)
{
    int count = 1;
    while (count < argc && is_build_option(argv[count]))
        count += strchr(argv[count], '=') ? 1 : 2;
    return count >= argc || strcmp(argv[count], "--help") == 0 ? argc : count;
}

/* A response file that we cannot read, such as a pipe, is left to Clang. */
static lw_words words_of(const char *argument, lw_arena *arena)
{
    lw_words words = {0};
    lw_error ignored;
    if (!lw_expand_word(argument, NULL, arena, &words, &ignored))
        LW_PUSH(words, argument);
    return words;
}

/* The arguments, with the words of each response file that `is_wanted` for one of them. */
static lw_word_list opened(int argc, char **argv, bool (*is_wanted)(const char *), lw_arena *arena)
{
    lw_word_list all = {0};
    for (int i = 0; i < argc; i++) {
        lw_words words = words_of(argv[i], arena);
        size_t before = all.count;
        bool opens = !is_wanted;
        LW_EACH (word, words) {
            opens = opens || is_wanted(*word);
            LW_PUSH(all, (char *)*word);
        }
        if (!opens) {
            all.count = before;
            LW_PUSH(all, argv[i]);
        }
        free((void *)words.items);
    }
    return all;
}

static bool is_for_linker(const char *word)
{
    return *word == '-' ? lw_word_matches(word, "- -l* -Wl,* -Xlinker")
                        : !lw_word_matches(word, "*.[hH] *.hh *.hpp *.hxx");
}

/* A flag for the linker would make Clang link where it has nothing to, as in `cc -v`. */
static bool links_program(int argc, char **argv, lw_arena *arena)
{
    lw_word_list words = opened(argc, argv, NULL, arena);
    bool has_input = false, stops = false;
    for (size_t i = 0; i < words.count && !stops; i++) {
        const char *word = words.items[i];
        has_input = has_input || is_for_linker(word);
        if (lw_option_takes_value(word) && ++i < words.count)
            word = lw_arena_format(arena, "%s%s", word, words.items[i]);
        stops = *word == '-' && lw_word_matches(word, "-[cSEMr] -MM -fsyntax-only -x*-header");
    }
    free((void *)words.items);
    return has_input && !stops;
}

static int run_compiler(const char *driver_mode, const char *doc, int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &build_parser}, {0}};
    const struct argp parser = {.args_doc = "CLANG-ARGUMENT...", .doc = doc, .children = children};
    lw_arena arena = {0};
    lw_word_list given = opened(argc, argv, is_build_option, &arena);
    argc = (int)given.count;
    LW_PUSH(given, NULL);
    argv = given.items;
    move_own_arguments_first(argc, argv);
    int own = count_own_arguments(argc, argv);
    build_request build = {0};
    lw_cli_parse(&parser, own, argv, &build);

    lw_word_list arguments = {0};
    const char *compiler = lw_clang();
    LW_PUSH(arguments, (char *)compiler);
    LW_PUSH(arguments, (char *)driver_mode);
    LW_PUSH(arguments, "--start-no-unused-arguments");
    add_compile_flags(&build, &arguments, &arena);
    char *headers = lw_install_path("include");
    LW_PUSH(arguments, lw_arena_format(&arena, "-idirafter%s", headers));
    free(headers);
    if (links_program(argc - own, argv + own, &arena))
        add_link_flags(&build, &arguments, &arena);
    LW_PUSH(arguments, "--end-no-unused-arguments");
    for (int i = own; i <= argc; i++)
        LW_PUSH(arguments, argv[i]);
    execvp(compiler, arguments.items);

    lw_error error;
    lw_explain_missing_clang(errno, &error);
    free((void *)arguments.items);
    free((void *)given.items);
    free_build_request(&build);
    lw_arena_free(&arena);
    return lw_cli_fail(&error);
}

int lw_command_cc(int argc, char **argv)
{
    return run_compiler("--driver-mode=gcc",
                        "Runs Clang with the plugin.\vExample:\n  make CC=\"linewise cc\"", argc,
                        argv);
}

int lw_command_cxx(int argc, char **argv)
{
    return run_compiler(
        "--driver-mode=g++",
        "Runs Clang for C++ with the plugin.\vExample:\n  make CXX=\"linewise c++\"", argc, argv);
}
