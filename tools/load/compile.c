/* Runs Clang, with its output going to a file in memory. */
#include "load/compile.h"

#include "host/host.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLANG LW_LLVM_BINDIR "/clang"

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

static void add_keep(const char *function, lw_arena *arena, lw_words *command)
{
    char *plugin = lw_install_path("linewise.so");
    LW_PUSH(*command, lw_arena_format(arena, "-fplugin=%s", plugin));
    LW_PUSH(*command, lw_arena_format(arena, "-fplugin-arg-linewise-keep=%s", function));
    LW_PUSH(*command, "-w"); /* the first compilation has shown the warnings */
    free(plugin);
}

/* Clang would precompile a header, and take a name with a dash for an option. */
static void add_source(const char *path, lw_arena *arena, lw_words *command)
{
    const char *extension = strrchr(path, '.');
    if (extension && extension[1] == 'h')
        LW_PUSH(*command, extension[2] ? "-xc++" : "-xc");
    LW_PUSH(*command, path[0] == '-' ? lw_arena_format(arena, "./%s", path) : path);
}

static bool run(const lw_words *command, const char *directory, int output, const char *source,
                lw_error *error)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (directory)
        posix_spawn_file_actions_addchdir_np(&actions, directory);
    pid_t child;
    int failure =
        posix_spawn(&child, CLANG, &actions, NULL, (char *const *)command->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return LW_FAIL(error, "cannot run " CLANG " in %s: %s", directory ? directory : ".",
                       strerror(failure));
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0)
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
    LW_PUSH(command, CLANG);
    lw_split_words("-g -fstandalone-debug -Qunused-arguments", arena, &command);
    bool done = add_flags(source, compilation->cflags, arena, &command, &directory, error);
    if (compilation->keep)
        add_keep(compilation->keep, arena, &command);
    lw_split_words("-fno-lto -c -o -", arena, &command);
    if (compilation->level == LW_LEVEL_IR)
        LW_PUSH(command, "-emit-llvm");
    add_source(directory ? source->origin.path : source->file.path, arena, &command);
    LW_PUSH(command, NULL);

    int output = memfd_create("object", MFD_CLOEXEC);
    done = done && run(&command, directory, output, source->file.path, error) &&
           lw_input_map(source, output, error) &&
           (source->file.size ||
            LW_FAIL(error, "compiling %s gave no output; check --cflags", source->file.path));
    close(output);
    free((void *)command.items);
    return done;
}
