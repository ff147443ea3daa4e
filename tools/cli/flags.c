/* `linewise flags`: prints the flags that add the plugin to a build. */
#include "build.h"
#include "cli.h"

#include "host/clang.h"
#include "host/host.h"
#include "show/escape.h"

enum {
    OPTION_LINK = 0x200,
    OPTION_PASS_PLUGIN
};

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
    lw_build_request build;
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
    LW_CLI_PARSE(&parser, argc, argv, &request, {&lw_build_parser, &request.build},
                 LW_FORMAT_PART(&request.format, LW_FORMAT_JSON));
    if (request.wanted == OPTION_PASS_PLUGIN) {
        print_pass_plugin(request.format);
        lw_build_request_free(&request.build);
        return LW_STATUS_OK;
    }
    lw_arena arena = {0};
    lw_word_list flags = {0};
    (request.wanted == OPTION_LINK ? lw_add_link_flags : lw_add_compile_flags)(&request.build,
                                                                               &flags, &arena);
    print_flags(&flags, request.format);
    free((void *)flags.items);
    lw_build_request_free(&request.build);
    lw_arena_free(&arena);
    return LW_STATUS_OK;
}
