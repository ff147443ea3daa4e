/* Finds a source's command in compile_commands.json. */
#include "load/compile.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

static const char *text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text ? text : "";
}

static lw_words command_of(const json_t *entry, lw_arena *arena)
{
    lw_words words = {0};
    size_t index;
    const json_t *argument;
    json_array_foreach (json_object_get(entry, "arguments"), index, argument)
        if (json_is_string(argument))
            LW_PUSH(words, json_string_value(argument));
    if (!words.count)
        lw_split_words(text_of(entry, "command"), arena, &words);
    return words;
}

static bool read_entry(const json_t *entry, const char *directory, lw_arena *arena, lw_words *flags,
                       lw_error *error)
{
    lw_words written = command_of(entry, arena), command = {0};
    bool done = written.count > 1 || LW_FAIL(error, "there is no command");
    LW_EACH (word, written)
        done = done && lw_expand_word(*word, directory, arena, &command, error);
    done = done && lw_allowed_flags(&command, arena, flags, error);
    free((void *)written.items);
    free((void *)command.items);
    return done;
}

static const char *resolve(lw_arena *arena, const char *directory, const char *path)
{
    return path[0] == '/' ? lw_arena_string(arena, path)
                          : lw_arena_format(arena, "%s/%s", directory, path);
}

static bool is_same_file(const char *path, const char *source)
{
    char *real = realpath(path, NULL);
    bool same = real && strcmp(real, source) == 0;
    free(real);
    return same;
}

static json_t *parse(const char *path, lw_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        lw_error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    (void)!fscanf(file, "\xef\xbb\xbf"); /* a byte order mark */
    json_error_t problem;
    json_t *entries = json_loadf(file, 0, &problem);
    fclose(file);
    if (json_is_array(entries))
        return entries;
    lw_error_set(error, "%s:%d: %s; repair it, or give --cflags", path, entries ? 1 : problem.line,
                 entries ? "expected a list of commands" : problem.text);
    json_decref(entries);
    return NULL;
}

static bool search_database(const char *folder, const char *source, lw_arena *arena,
                            lw_words *flags, const char **directory, lw_error *error)
{
    const char *path = resolve(arena, folder, "compile_commands.json");
    if (access(path, F_OK) != 0)
        return true;
    json_t *entries = parse(path, error), *entry;
    if (!entries)
        return false;
    bool sound = true;
    lw_error cause;
    size_t index;
    json_array_foreach (entries, index, entry) {
        const char *file = text_of(entry, "file");
        if (strcmp(basename(file), basename(source)) != 0)
            continue;
        const char *base = resolve(arena, folder, text_of(entry, "directory"));
        if (is_same_file(resolve(arena, base, file), source)) {
            sound = read_entry(entry, base, arena, flags, &cause);
            *directory = base;
            break;
        }
    }
    json_decref(entries);
    return sound || LW_FAIL(error, "%s, for %s: %s; repair it, or give --cflags", path,
                            basename(source), cause.message);
}

/* As clangd does: in each folder above the source, and in a `build` folder there. */
bool lw_database_flags(const char *source, lw_arena *arena, lw_words *flags, const char **directory,
                       lw_error *error)
{
    char *folder = lw_arena_string(arena, source);
    for (char *slash; !*directory && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!search_database(folder, source, arena, flags, directory, error) ||
            (!*directory && !search_database(resolve(arena, folder, "build"), source, arena, flags,
                                             directory, error)))
            return false;
    }
    return true;
}
