/* `linewise cc` and `linewise c++`: run Clang with the flags of `linewise flags`. */
#include "build.h"
#include "cli.h"

#include "host/clang.h"
#include "host/host.h"

#include <errno.h>
#include <unistd.h>

/* A build puts CFLAGS anywhere. What follows -Xlinker and its kin is for another tool. */
static void move_own_arguments_first(int argc, char **argv)
{
    for (int i = 1, own = 1; i < argc; i++) {
        char *argument = argv[i];
        if (strncmp(argument, "-X", 2) == 0 || strcmp(argument, "-mllvm") == 0) {
            i++;
        } else if (lw_is_build_option(argument) && strchr(argument, '=')) {
            memmove((void *)(argv + own + 1), (void *)(argv + own), (i - own) * sizeof *argv);
            argv[own++] = argument;
        } else if (lw_is_build_option(argument) && i == own) {
            own = ++i + 1;
        }
    }
}

/* Everything after our options is Clang's, even --version, which build systems use to tell
 * compilers apart. */
static int count_own_arguments(int argc, char **argv)
{
    int count = 1;
    while (count < argc && lw_is_build_option(argv[count]))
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
    static const struct argp_child children[] = {{.argp = &lw_build_parser}, {0}};
    const struct argp parser = {.args_doc = "CLANG-ARGUMENT...", .doc = doc, .children = children};
    lw_arena arena = {0};
    lw_word_list given = opened(argc, argv, lw_is_build_option, &arena);
    argc = (int)given.count;
    LW_PUSH(given, NULL);
    argv = given.items;
    move_own_arguments_first(argc, argv);
    int own = count_own_arguments(argc, argv);
    lw_build_request build = {0};
    lw_cli_parse(&parser, own, argv, &build);

    lw_word_list arguments = {0};
    const char *compiler = lw_clang();
    LW_PUSH(arguments, (char *)compiler);
    LW_PUSH(arguments, (char *)driver_mode);
    LW_PUSH(arguments, "--start-no-unused-arguments");
    lw_add_compile_flags(&build, &arguments, &arena);
    char *headers = lw_install_path("include");
    LW_PUSH(arguments, lw_arena_format(&arena, "-idirafter%s", headers));
    free(headers);
    if (links_program(argc - own, argv + own, &arena))
        lw_add_link_flags(&build, &arguments, &arena);
    LW_PUSH(arguments, "--end-no-unused-arguments");
    for (int i = own; i <= argc; i++)
        LW_PUSH(arguments, argv[i]);
    execvp(compiler, arguments.items);

    lw_error error;
    lw_explain_missing_clang(errno, &error);
    free((void *)arguments.items);
    free((void *)given.items);
    lw_build_request_free(&build);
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
