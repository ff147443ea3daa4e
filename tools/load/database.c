/* Takes a source's flags from compile_commands.json.
 *
 * The file may come with a project that the user only wants to read. So we never run its command,
 * and take only flags that are known to say how the code is compiled: none that loads a plugin,
 * names a program, reads more flags or writes a file. */
#include "load/compile.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares a second one */
#include <errno.h>
#include <fnmatch.h>
#include <jansson.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <unistd.h>

/* Flags whose value is the next word, and how each starts when the two are one. */
static const char *const joined[][2] = {
    {"-D", "-D"},
    {"-U", "-U"},
    {"-I", "-I"},
    {"-x", "-x"},
    {"-isystem", "-isystem"},
    {"-iquote", "-iquote"},
    {"-idirafter", "-idirafter"},
    {"-include", "-include"},
    {"-imacros", "-imacros"},
    {"--sysroot", "--sysroot="},
    {"-target", "--target="},
    {"-o", "-o"},
    {"-MF", "-MF"},
    {"-MT", "-MT"},
    {"-MQ", "-MQ"},
    {"-mllvm", "-mllvm="},
    {"-Xclang", "-Xclang="},
    {"-Xlinker", "-Wl,"},
    {"-Xassembler", "-Wa,"},
    {"-Xpreprocessor", "-Wp,"},
};

/* Patterns, with spaces between. A flag with -fno- counts as the one that it turns off. */
static const char taken[] =
    "-[DUIO]* -isystem* -iquote* -idirafter* -include* -imacros* --sysroot=* -nostdinc* "
    "--target=x86_64* --target=i?86* --target=aarch64* --target=arm* --target=riscv* "
    "-std=* -stdlib=* -ansi -pthread -xc -xc++ -m* -f[pP][iI][cCeE] -fplt -fcommon -fbuiltin* "
    "-ffreestanding -fhosted -fomit-frame-pointer -fstack-protector* -fstack-clash-protection "
    "-fcf-protection* -fstrict-aliasing -fstrict-overflow -fstrict-enums -fstrict-flex-arrays=? "
    "-fwrapv -ftrapv -fdelete-null-pointer-checks -fsigned-char -funsigned-char -fshort-enums "
    "-fshort-wchar -fpack-struct* -fexceptions -frtti -fthreadsafe-statics -fsized-deallocation "
    "-faligned-new -fchar8_t -fcoroutines -fms-extensions -fgnu89-inline -fvisibility* "
    "-fsemantic-interposition -ftls-model=* -finline -finline-functions -funroll-loops -fvectorize "
    "-fslp-vectorize -ftree-vectorize -ftree-slp-vectorize -fjump-tables -foptimize-sibling-calls "
    "-ffunction-sections -fdata-sections -falign-functions* -falign-loops* -ffast-math "
    "-ffinite-math-only -fmath-errno -ftrapping-math -frounding-math -ffp-contract=* -ffp-model=* "
    "-funwind-tables -fasynchronous-unwind-tables -ftrivial-auto-var-init=* -fopenmp -fopenmp-simd "
    "-fzero-call-used-regs=* -fpatchable-function-entry=* -ftemplate-depth=* -fconstexpr-depth=*";

/* Of those: what loads more, as a value that starts with @ does, and what only GCC knows. */
static const char dropped[] =
    "-mllvm* -mmlir* -module* -include-pch* -[DUI]@* -isystem@* -iquote@* -idirafter@* -include@* "
    "-imacros@* -[!D]*=@* -mpreferred-stack-boundary=* -mindirect-branch=* "
    "-mindirect-branch-register -mrecord-mcount -maccumulate-outgoing-args";

static bool matches(const char *word, const char *patterns)
{
    char pattern[64];
    for (int length; sscanf(patterns, "%63s%n", pattern, &length) == 1; patterns += length)
        if (fnmatch(pattern, word, 0) == 0)
            return true;
    return false;
}

static void take_flags(const lw_words *words, lw_arena *arena, lw_words *flags)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        for (size_t j = 0; j < LW_COUNT(joined) && i + 1 < words->count; j++) {
            if (strcmp(word, joined[j][0]) == 0) {
                word = lw_arena_format(arena, "%s%s", joined[j][1], words->items[++i]);
                break;
            }
        }
        const char *positive =
            strncmp(word, "-fno-", 5) == 0 ? lw_arena_format(arena, "-f%s", word + 5) : word;
        if (matches(positive, taken) && !matches(word, dropped))
            LW_PUSH(*flags, word);
    }
    LW_PUSH(*flags, "-w");
}

void lw_split_words(const char *text, lw_arena *arena, lw_words *words)
{
    char **split = buildargv(text);
    for (char **word = split; *word; word++)
        if (**word)
            LW_PUSH(*words, lw_arena_string(arena, *word));
    freeargv(split);
}

static const char *text_of(const json_t *entry, const char *key)
{
    const char *text = json_string_value(json_object_get(entry, key));
    return text ? text : "";
}

/* False if it has no command. */
static bool read_entry(const json_t *entry, lw_arena *arena, lw_words *flags)
{
    lw_words words = {0};
    size_t index;
    const json_t *argument;
    json_array_foreach (json_object_get(entry, "arguments"), index, argument)
        if (json_is_string(argument))
            LW_PUSH(words, lw_arena_string(arena, json_string_value(argument)));
    if (!words.count)
        lw_split_words(text_of(entry, "command"), arena, &words);
    if (words.count && strstr(basename(words.items[0]), "++"))
        LW_PUSH(*flags, "--driver-mode=g++");
    take_flags(&words, arena, flags);
    free((void *)words.items);
    return words.count > 1;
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
    size_t index;
    json_array_foreach (entries, index, entry) {
        const char *file = text_of(entry, "file");
        if (strcmp(basename(file), basename(source)) != 0)
            continue;
        const char *base = resolve(arena, folder, text_of(entry, "directory"));
        if (is_same_file(resolve(arena, base, file), source)) {
            sound = read_entry(entry, arena, flags);
            *directory = base;
            break;
        }
    }
    json_decref(entries);
    return sound || LW_FAIL(error, "%s has no command for %s; repair it, or give --cflags", path,
                            basename(source));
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
