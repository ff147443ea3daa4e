/* Runs Clang, with its output going to a file in memory. */
#include "load/compile.h"

#include "host/child.h"
#include "host/clang.h"
#include "host/host.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static bool add_flags(const lw_input_file *source, const char *cflags, lw_arena *arena,
                      lw_words *command, const char **directory, lw_error *error)
{
    if (!cflags && !lw_database_flags(source->origin.path, arena, command, directory, error))
        return false;
    if (!*directory)
        LW_PUSH(*command, "-O2");
    if (cflags)
        lw_split_words(cflags, arena, command);
    return true;
}

/* A source can use what the plugin adds to the language, such as call-site wrappers. */
static void add_plugin(const char *keep, lw_arena *arena, lw_words *command)
{
    char *plugin = lw_install_path("linewise.so");
    LW_PUSH(*command, lw_arena_format(arena, "-fplugin=%s", plugin));
    LW_PUSH(*command, "-Wno-inline-asm"); /* it warns so of targets where it embeds no IR */
    free(plugin);
    if (keep) {
        LW_PUSH(*command, lw_arena_format(arena, "-fplugin-arg-linewise-keep=%s", keep));
        LW_PUSH(*command, "-w"); /* the first compilation has shown the warnings */
    }
}

static void add_specializing(lw_arena *arena, lw_words *command)
{
    char *headers = lw_install_path("include");
    lw_split_words("-fPIC -fno-discard-value-names -Xclang -disable-llvm-passes -Xclang "
                   "-disable-O0-optnone -include linewise/specialize.h -isystem",
                   arena, command);
    LW_PUSH(*command, lw_arena_string(arena, headers));
    free(headers);
}

/* Clang would precompile a header, and take a name with a dash for an option. */
static void add_source(const char *path, lw_arena *arena, lw_words *command)
{
    const char *extension = strrchr(path, '.');
    if (extension && extension[1] == 'h')
        LW_PUSH(*command, extension[2] ? "-xc++" : "-xc");
    LW_PUSH(*command, path[0] == '-' ? lw_arena_format(arena, "./%s", path) : path);
}

static bool run(const lw_words *command, const char *directory, int input, int output,
                const char *source, lw_error *error)
{
    int status;
    int failure =
        lw_run_to_end(command->items, (int[]){input, output, STDERR_FILENO}, directory, &status);
    if (failure && directory && !lw_is_folder(directory))
        return LW_FAIL(error, "cannot compile in %s: %s", directory, strerror(failure));
    if (failure)
        return lw_explain_missing_clang(failure, error);
    if (status == 0)
        return true;
    return LW_FAIL(error, "%s does not compile%s; --cflags sets the flags", source,
                   directory ? " with its flags from compile_commands.json" : "");
}

/* Our defaults come first, so that the user's flags override them. Without -fstandalone-debug,
 * Clang describes a C++ class only in the file that has its constructor. */
bool lw_compile(lw_input_file *source, const lw_compilation *compilation, lw_arena *arena,
                lw_error *error)
{
    lw_words command = {0};
    const char *directory = NULL;
    LW_PUSH(command, lw_clang());
    lw_split_words("-g -fstandalone-debug -Qunused-arguments", arena, &command);
    char *headers = lw_install_path("include");
    LW_PUSH(command, lw_arena_format(arena, "-idirafter%s", headers));
    free(headers);
    bool done = add_flags(source, compilation->cflags, arena, &command, &directory, error);
    if (compilation->keep || !compilation->is_for_specializing)
        add_plugin(compilation->keep, arena, &command);
    if (compilation->is_for_specializing)
        add_specializing(arena, &command);
    lw_split_words("-fno-lto -c -o -", arena, &command);
    if (compilation->level == LW_LEVEL_IR)
        LW_PUSH(command, "-emit-llvm");
    add_source(directory ? source->origin.path : source->file.path, arena, &command);
    LW_PUSH(command, NULL);

    int output = memfd_create("object", MFD_CLOEXEC);
    done = done && run(&command, directory, STDIN_FILENO, output, source->file.path, error) &&
           lw_input_map(source, output, error) &&
           (source->file.size ||
            LW_FAIL(error, "compiling %s gave no output; check --cflags", source->file.path));
    close(output);
    free((void *)command.items);
    return done;
}

static bool run_on_bitcode(const lw_words *command, const void *bitcode, size_t size, int output,
                           lw_error *error)
{
    int input = memfd_create("bitcode", MFD_CLOEXEC);
    bool done = (pwrite(input, bitcode, size, 0) == (ssize_t)size ||
                 LW_FAIL(error, "cannot keep the specialised code: %s", strerror(errno))) &&
                run(command, NULL, input, output, "the specialised code", error);
    close(input);
    return done;
}

bool lw_link_bitcode(const void *bitcode, size_t size, const char *flags, const char *program,
                     lw_error *error)
{
    lw_arena arena = {0};
    lw_words command = {0};
    char *runtime = lw_install_path("liblinewise-rt.a");
    LW_PUSH(command, lw_clang());
    lw_split_words("-x ir - -x none", &arena, &command);
    lw_split_words(flags, &arena, &command);
    LW_PUSH(command, runtime);
    lw_split_words("-lm -O0 -w -Qunused-arguments -fno-lto -fPIC -o", &arena, &command);
    LW_PUSH(command, program);
    LW_PUSH(command, NULL);
    bool done = run_on_bitcode(&command, bitcode, size, STDERR_FILENO, error);
    free(runtime);
    free((void *)command.items);
    lw_arena_free(&arena);
    return done;
}

static bool take_output(lw_specialized *result, int output, lw_error *error)
{
    lw_input_file compiled = {.file.path = "the specialised code"};
    bool done = lw_input_map(&compiled, output, error);
    if (done) {
        result->size = compiled.file.size;
        result->bytes = lw_reallocate(result->bytes, result->size + 1, 1);
        memcpy(result->bytes, compiled.file.bytes, result->size);
    }
    lw_input_close(&compiled);
    return done;
}

static void add_guards(lw_arena *arena, lw_words *command)
{
    char *path = lw_install_path("guard.bc");
    lw_split_words("-Xclang -mlink-builtin-bitcode -Xclang", arena, command);
    LW_PUSH(*command, lw_arena_string(arena, path));
    free(path);
}

bool lw_compile_specialized(lw_specialized *result, const char *cflags, lw_output_kind kind,
                            lw_error *error)
{
    static const char *const forms[] = {[LW_OUTPUT_OBJECT] = "-c",
                                        [LW_OUTPUT_BITCODE] = "-c -emit-llvm",
                                        [LW_OUTPUT_TEXT] = "-S -emit-llvm"};
    lw_arena arena = {0};
    lw_words command = {0};
    LW_PUSH(command, lw_clang());
    lw_split_words("-O2 -Qunused-arguments", &arena, &command);
    if (result->triple)
        LW_PUSH(command, lw_arena_format(&arena, "--target=%s", result->triple));
    lw_split_words(cflags ? cflags : "", &arena, &command);
    if (result->needs_guards)
        add_guards(&arena, &command);
    lw_split_words(forms[kind], &arena, &command);
    lw_split_words("-w -fno-lto -fPIC -fno-discard-value-names -o - -x ir -", &arena, &command);
    LW_PUSH(command, NULL);

    int output = memfd_create("object", MFD_CLOEXEC);
    bool done = run_on_bitcode(&command, result->bytes, result->size, output, error) &&
                take_output(result, output, error);
    close(output);
    free((void *)command.items);
    lw_arena_free(&arena);
    return done;
}
