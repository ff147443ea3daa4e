/* linewise specialize: evaluates a function as far as its known inputs allow. */
#include "cli.h"

#include "host/host.h"
#include "load/compile.h"
#include "program/names.h"
#include "size.h"
#include "specialize_report.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    OPTION_KNOWN = 0x2000,
    OPTION_ARGV,
    OPTION_ENV,
    OPTION_FILE,
    OPTION_ONLY,
    OPTION_PRUNE,
    OPTION_SNAPSHOT,
    OPTION_INTERPRETER,
    OPTION_REHEARSE,
    OPTION_LIBS,
    OPTION_CFLAGS,
    OPTION_OPAQUE,
    OPTION_PURE,
    OPTION_PRIVATE,
    OPTION_BOUND,
    OPTION_SETUP,
    OPTION_ALLOCATOR,
    OPTION_ZEROING_ALLOCATOR,
    OPTION_MAX_STEPS,
    OPTION_MAX_GROWTH,
    OPTION_MAX_MEMORY,
    OPTION_TIMEOUT,
};

typedef struct request {
    lw_words inputs;
    const char *output, *cflags;
    lw_specialization wanted;
    lw_output_format format;
    bool may_run;
    lw_texts files;
    lw_arena arena;
} request;

static const struct argp_option options[] = {
    {"function", 'f', "F", 0, "The function: a symbol, a C++ name, or file.c:name", 0},
    {"known", OPTION_KNOWN, "NAME=VALUE", 0,
     "A parameter or a global, and a C constant, a \"string\" or a global's name; may be repeated",
     0},
    {"output", 'o', "FILE", 0, "An object, or IR if its name ends in .ll or .bc", 0},
    {"cflags", OPTION_CFLAGS, "FLAGS", 0, "How to compile sources and the result (default: -O2 -g)",
     0},
    {.doc = "A whole program, whose function is main:", .group = 9},
    {"argv", OPTION_ARGV, "WORDS", 0, "Its command line, from its name on", 0},
    {"env", OPTION_ENV, "NAME=VALUE", 0,
     "A variable, or NAME for one that is not set; may be repeated", 0},
    {"file", OPTION_FILE, "PATH", 0, "A file that it reads by this path; may be repeated", 0},
    {"only", OPTION_ONLY, NULL, 0, "Refuse any other configuration, and drop the code for it", 0},
    {"prune", OPTION_PRUNE, NULL, 0, "Like --only, but make no new code: for large programs", 0},
    {.doc = "An interpreter in a whole program:", .group = 10},
    {"snapshot", OPTION_SNAPSHOT, NULL, 0,
     "Run the program, several times, to see what it interprets", 0},
    {"interpreter", OPTION_INTERPRETER, "F", 0, "The function that dispatches on opcodes", 0},
    {"rehearse", OPTION_REHEARSE, "FILE", 0, "A small, typical standard input (default: none)", 0},
    {"libs", OPTION_LIBS, "FLAGS", 0, "What else the program is linked with, beyond -lm", 0},
    {.doc = "Directives, which may be repeated:", .group = 11},
    {"opaque", OPTION_OPAQUE, "F", 0, "Do not follow calls of F", 0},
    {"pure", OPTION_PURE, "F", 0, "A promise that F writes nothing that the code reads", 0},
    {"private", OPTION_PRIVATE, "GLOBAL", 0, "A promise that no other thread writes it", 0},
    {"bound", OPTION_BOUND, "F=TRIPS", 0, "Peel the loops of F for up to this many trips", 0},
    {"setup", OPTION_SETUP, "F", 0, "With --prune: F reads the configuration", 0},
    {"allocator", OPTION_ALLOCATOR, "F", 0, "With --prune: a promise that F is like malloc", 0},
    {"zeroing-allocator", OPTION_ZEROING_ALLOCATOR, "F", 0,
     "With --prune: a promise that F is like calloc", 0},
    {.doc = "Budgets, past which the original code goes on:", .group = 12},
    {"max-steps", OPTION_MAX_STEPS, "N", 0, "Instructions to evaluate (2000000000)", 0},
    {"max-growth", OPTION_MAX_GROWTH, "N", 0, "Instructions of new code (30000)", 0},
    {"max-memory", OPTION_MAX_MEMORY, "SIZE", 0, "Memory to use, roughly (1G)", 0},
    {"timeout", OPTION_TIMEOUT, "SECONDS", 0, "Processor time for the analysis (no limit)", 0},
    {0},
};

static error_t parse_budget(int key, char *value, struct argp_state *state)
{
    lw_specialize_budgets *budgets = &((request *)state->input)->wanted.budgets;
    switch (key) {
    case OPTION_MAX_STEPS:
        budgets->steps = lw_cli_count(state, "--max-steps", value, 1000000000000);
        return 0;
    case OPTION_MAX_GROWTH:
        budgets->growth = lw_cli_count(state, "--max-growth", value, 1000000000);
        return 0;
    case OPTION_MAX_MEMORY:
        budgets->memory = lw_cli_size(state, "--max-memory", value);
        return 0;
    case OPTION_TIMEOUT:
        budgets->seconds = lw_cli_seconds(state, "--timeout", value);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void parse_arguments(request *request, const char *text, struct argp_state *state)
{
    lw_configuration *configuration = &request->wanted.configuration;
    if (configuration->arguments.count)
        argp_error(state, "this command takes one --argv");
    lw_words words = {0};
    lw_split_words(lw_cli_words(state, "--argv", text), &request->arena, &words);
    LW_EACH (word, words)
        LW_PUSH(configuration->arguments, *word);
    free((void *)words.items);
    if (!configuration->arguments.count)
        argp_error(state, "--argv starts with the program's name");
}

static error_t parse_rehearsal(int key, char *value, struct argp_state *state)
{
    lw_rehearsal *rehearsal = &((request *)state->input)->wanted.rehearsal;
    const char **field = key == OPTION_INTERPRETER ? &rehearsal->interpreter
                         : key == OPTION_REHEARSE  ? &rehearsal->input
                         : key == OPTION_LIBS      ? &rehearsal->libraries
                                                   : NULL;
    if (!field)
        return parse_budget(key, value, state);
    if (*field)
        argp_error(state, "this command takes one each of --interpreter, --rehearse and --libs");
    *field = key == OPTION_LIBS ? lw_cli_words(state, "--libs", value) : value;
    return 0;
}

static error_t parse_configuration(int key, char *value, struct argp_state *state)
{
    request *request = state->input;
    switch (key) {
    case OPTION_ARGV:
        parse_arguments(request, value, state);
        return 0;
    case OPTION_ENV:
        if (!*value || *value == '=')
            argp_error(state, "--env takes NAME=VALUE or NAME, not '%s'", value);
        LW_PUSH(request->wanted.configuration.environment, value);
        return 0;
    case OPTION_FILE:
        LW_PUSH(request->files, value);
        return 0;
    case OPTION_SNAPSHOT:
        request->may_run = true;
        return 0;
    case OPTION_ONLY:
    case OPTION_PRUNE:
        request->wanted.prunes |= key == OPTION_PRUNE;
        request->wanted.configuration.is_exclusive = true;
        return 0;
    default:
        return parse_rehearsal(key, value, state);
    }
}

static lw_texts *list_for(lw_specialization *wanted, int key)
{
    switch (key) {
    case OPTION_KNOWN:
        return &wanted->known;
    case OPTION_OPAQUE:
        return &wanted->opaque;
    case OPTION_PURE:
        return &wanted->pure;
    case OPTION_PRIVATE:
        return &wanted->private;
    case OPTION_BOUND:
        return &wanted->bounds;
    case OPTION_SETUP:
        return &wanted->setups;
    case OPTION_ALLOCATOR:
        return &wanted->allocators;
    case OPTION_ZEROING_ALLOCATOR:
        return &wanted->zeroing_allocators;
    default:
        return NULL;
    }
}

static void check_rehearsal(const request *request, struct argp_state *state)
{
    const lw_specialization *wanted = &request->wanted;
    const lw_rehearsal *rehearsal = &wanted->rehearsal;
    if (!rehearsal->interpreter && (request->may_run || rehearsal->input || rehearsal->libraries))
        argp_error(state, "--snapshot, --rehearse and --libs go with --interpreter");
    if (rehearsal->interpreter && !request->may_run)
        argp_error(state, "--interpreter has to run your program; --snapshot allows that");
    if (rehearsal->interpreter && !wanted->configuration.arguments.count)
        argp_error(state, "--interpreter needs --argv, to run the program with");
    if (rehearsal->interpreter &&
        (wanted->function || wanted->known.count || wanted->configuration.is_exclusive ||
         wanted->pure.count || wanted->private.count || wanted->bounds.count))
        argp_error(state, "--interpreter does not go with --function, --known, --only, --pure, "
                          "--private or --bound");
}

static void check_pruning(const lw_specialization *wanted, struct argp_state *state)
{
    const lw_specialize_budgets *budgets = &wanted->budgets;
    if (!wanted->prunes &&
        (wanted->setups.count || wanted->allocators.count || wanted->zeroing_allocators.count))
        argp_error(state, "--setup, --allocator and --zeroing-allocator need --prune");
    if (wanted->prunes && (wanted->known.count || wanted->pure.count || wanted->private.count ||
                           wanted->bounds.count || budgets->growth || budgets->seconds > 0))
        argp_error(state, "--prune has no use for --known, --pure, --private, --bound, "
                          "--max-growth or --timeout");
}

static void refuse_overwriting(const char *input, const char *output, struct argp_state *state)
{
    if (lw_is_same_file(input, output))
        argp_error(state, "%s is an input, and would be overwritten", output);
}

static void check_output(const request *request, struct argp_state *state)
{
    if (!request->output) {
        argp_error(state, "name the file to write with -o");
        return;
    }
    LW_EACH (input, request->inputs)
        refuse_overwriting(*input, request->output, state);
    LW_EACH (path, request->files)
        refuse_overwriting(*path, request->output, state);
    if (lw_word_matches(request->output, "*.[cSs] *.cc *.cpp *.a *.so"))
        argp_error(state, "-o: the result is an object, or IR as .ll or .bc, so not %s",
                   request->output);
}

static void check_complete(request *request, struct argp_state *state)
{
    check_rehearsal(request, state);
    lw_configuration *configuration = &request->wanted.configuration;
    if (!request->wanted.function && (configuration->arguments.count ||
                                      configuration->environment.count || request->files.count))
        request->wanted.function = "main";
    configuration->is_of_program =
        request->wanted.function && strcmp(request->wanted.function, "main") == 0;
    if (configuration->is_exclusive && !configuration->is_of_program)
        argp_error(state, "--only and --prune are for a whole program");
    check_pruning(&request->wanted, state);
    if (!request->inputs.count)
        argp_error(state, "no input file was given");
    if (!request->wanted.function)
        argp_error(state, "name the function to specialise with --function");
    check_output(request, state);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    request *request = state->input;
    lw_texts *list = list_for(&request->wanted, key);
    if (list) {
        LW_PUSH(*list, value);
        return 0;
    }
    switch (key) {
    case ARGP_KEY_ARG:
        lw_cli_add_input(state, value, &request->arena, &request->inputs);
        return 0;
    case 'f':
        if (request->wanted.function)
            argp_error(state, "this command takes one --function");
        request->wanted.function = value;
        return 0;
    case 'o':
        request->output = lw_cli_output(state, value);
        return 0;
    case OPTION_CFLAGS:
        request->cflags = lw_cli_words(state, "--cflags", value);
        return 0;
    case ARGP_KEY_END:
        check_complete(request, state);
        return 0;
    default:
        return parse_configuration(key, value, state);
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "INPUT... --function F --known NAME=VALUE... -o FILE\nINPUT... --argv WORDS --env "
                "NAME=VALUE... --file PATH... -o FILE",
    .doc = "Does ahead of time all that a function does with the inputs that you know. The output "
           "replaces the INPUTs in your link. Called with anything else, the function runs its "
           "original code."
           "\vExample:\n"
           "  linewise specialize re.c --function match --known 'pattern=\"a*b\"' -o re.o",
};

static void write_bytes(FILE *file, const void *context)
{
    const lw_specialized *result = context;
    fwrite(result->bytes, 1, result->size, file);
}

static lw_output_kind kind_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, ".ll") == 0)
        return LW_OUTPUT_TEXT;
    return extension && strcmp(extension, ".bc") == 0 ? LW_OUTPUT_BITCODE : LW_OUTPUT_OBJECT;
}

static bool read_file(request *request, const char *path, lw_error *error)
{
    const off_t largest = 64 << 20;
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > largest))
        return LW_FAIL(error, "--file: %s is not a regular file of at most 64 MB", path);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return LW_FAIL(error, "--file: cannot read %s: %s", path, strerror(errno));
    uint8_t *bytes = lw_arena_allocate(&request->arena, status.st_size + 1);
    size_t size = fread(bytes, 1, status.st_size + 1, file);
    fclose(file);
    LW_PUSH(request->wanted.configuration.files, {path, bytes, size});
    return size == (size_t)status.st_size ||
           LW_FAIL(error, "--file: %s is not as long as it says, so it cannot be checked", path);
}

static lw_status specialize(request *request, lw_specialized *result)
{
    lw_error error;
    LW_EACH (path, request->files)
        if (!read_file(request, *path, &error))
            return lw_cli_fail(&error);
    if (!lw_can_write(request->output, &error) ||
        !lw_specialize_files(request->inputs.items, request->inputs.count, request->cflags,
                             &request->wanted, kind_of(request->output), result, &error) ||
        !lw_write_whole(request->output, write_bytes, result, &error))
        return lw_cli_fail(&error);
    (request->format == LW_FORMAT_JSON ? lw_print_specialized_json : lw_print_specialized_text)(
        result, &request->wanted, request->output);
    return LW_STATUS_OK;
}

int lw_command_specialize(int argc, char **argv)
{
    request request = {0};
    LW_CLI_PARSE(&parser, argc, argv, &request, LW_FORMAT_PART(&request.format, LW_FORMAT_JSON));
    lw_specialized result = {0};
    lw_status status = specialize(&request, &result);
    lw_specialized_free(&result);
    for (int key = OPTION_KNOWN; key < OPTION_MAX_STEPS; key++)
        if (list_for(&request.wanted, key))
            free((void *)list_for(&request.wanted, key)->items);
    const lw_configuration *configuration = &request.wanted.configuration;
    free((void *)configuration->arguments.items);
    free((void *)configuration->environment.items);
    free(configuration->files.items);
    free((void *)request.files.items);
    lw_arena_free(&request.arena);
    free((void *)request.inputs.items);
    return status;
}
