/* Reads the options of a build, and spells them as flags for the compiler and the linker. */
#include "build.h"

#include "host/host.h"

enum {
    OPTION_MODE = 0x100,
    OPTION_ENTRY,
    OPTION_WITH,
};

void lw_build_request_free(lw_build_request *build)
{
    free((void *)build->entries.items);
    free((void *)build->wrappers.items);
}

static error_t parse_build_option(int key, char *value, struct argp_state *state)
{
    lw_build_request *build = state->input;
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

const struct argp lw_build_parser = {.options = build_options, .parser = parse_build_option};

bool lw_is_build_option(const char *argument)
{
    if (strncmp(argument, "--", 2) != 0)
        return false;
    size_t length = strcspn(argument + 2, "=");
    for (const struct argp_option *option = build_options; option->name; option++)
        if (strlen(option->name) == length && strncmp(argument + 2, option->name, length) == 0)
            return true;
    return false;
}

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
void lw_add_compile_flags(const lw_build_request *build, lw_word_list *words, lw_arena *arena)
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
void lw_add_link_flags(const lw_build_request *build, lw_word_list *words, lw_arena *arena)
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
