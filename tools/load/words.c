/* Splits text into words as a shell does, and expands response files. */
#include "load/words.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty declares a second one */
#include <fcntl.h>
#include <fnmatch.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPACE " \t\n\v\f\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* For one word, with all the files that its file names. */
enum {
    MOST_FILES = 256,
    MOST_BYTES = 64 << 20,
};

/* Copies one word without its quoting, and returns what follows it. */
static const char *unquote(const char *text, char *word, bool *is_open)
{
    char quote = 0;
    for (; *text && (quote || !strchr(SPACE, *text)); text++) {
        if (*text == '\\' && text[1] && quote != '\'' && (!quote || strchr("\"\\$`\n", text[1]))) {
            if (*++text != '\n')
                *word++ = *text;
        } else if (quote ? *text == quote : *text == '"' || *text == '\'') {
            quote ^= *text;
        } else {
            *word++ = *text;
        }
    }
    *word = '\0';
    *is_open = quote;
    return text;
}

/* Returns whether a quote is left open. `words` may be NULL. */
static bool split(const char *text, lw_arena *arena, lw_words *words)
{
    bool is_open = false;
    char *word = LW_NEW(char, strlen(text) + 1);
    while (*(text += strspn(text, SPACE))) {
        const char *start = text;
        text = unquote(text, word, &is_open);
        /* '' is a word, and a backslash that ends a line is none. */
        if (words && (*word || start + strspn(start, "\\\n") < text))
            LW_PUSH(*words, lw_arena_string(arena, word));
    }
    free(word);
    return is_open;
}

void lw_split_words(const char *text, lw_arena *arena, lw_words *words)
{
    split(text, arena, words);
}

bool lw_has_open_quote(const char *text)
{
    return split(text, NULL, NULL);
}

typedef struct expansion {
    const char *directory;
    lw_arena *arena;
    lw_words *words;
    size_t files, bytes;
    lw_error *error;
} expansion;

static char *read_text(expansion *job, int file, const char *path)
{
    struct stat status;
    const char *fault = NULL;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        fault = "it is not a regular file";
    else if (++job->files > MOST_FILES)
        fault = "response files name each other without end";
    else if ((job->bytes += (size_t)status.st_size) > MOST_BYTES)
        fault = "it is over 64M";
    char *text = fault ? NULL : lw_arena_allocate(job->arena, (size_t)status.st_size + 1);
    if (text && read(file, text, (size_t)status.st_size) != (ssize_t)strlen(text))
        fault = "it is not text in UTF-8";
    if (fault)
        lw_error_set(job->error, "cannot read the response file %s: %s", path, fault);
    return fault ? NULL : text;
}

static const char *read_response_file(expansion *job, const char *path)
{
    if (job->directory && *path != '/')
        path = lw_arena_format(job->arena, "%s/%s", job->directory, path);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        lw_error_set(job->error, "cannot read the response file %s: %m", path);
        return NULL;
    }
    const char *text = read_text(job, file, path);
    close(file);
    size_t mark = strlen(BYTE_ORDER_MARK);
    return text && strncmp(text, BYTE_ORDER_MARK, mark) == 0 ? text + mark : text;
}

/* Unlike a shell, compilers take any backslash for an escape. buildargv() is GCC's reader. */
static bool expand(expansion *job, const char *word)
{
    if (*word != '@') {
        LW_PUSH(*job->words, lw_arena_string(job->arena, word));
        return true;
    }
    const char *text = read_response_file(job, word + 1);
    if (!text)
        return false;
    bool done = true;
    char **parts = buildargv(text);
    for (char **next = parts; done && *next; next++)
        done = !**next || expand(job, *next);
    freeargv(parts);
    return done;
}

bool lw_expand_word(const char *word, const char *directory, lw_arena *arena, lw_words *words,
                    lw_error *error)
{
    size_t count = words->count;
    bool done = expand(&(expansion){directory, arena, words, .error = error}, word);
    words->count = done ? words->count : count;
    return done;
}

bool lw_word_matches(const char *word, const char *patterns)
{
    char pattern[64];
    for (int length; sscanf(patterns, "%63s%n", pattern, &length) == 1; patterns += length)
        if (fnmatch(pattern, word, 0) == 0)
            return true;
    return false;
}

bool lw_option_takes_value(const char *option)
{
    return *option == '-' &&
           lw_word_matches(option,
                           "-[ABDFILTUeouxz] -M[FJQT] -Xclang -Xlinker -Xassembler -Xpreprocessor "
                           "-Xanalyzer -Xarch_* -mllvm -mmlir -meabi -mthread-model -target -arch "
                           "-include -include-pch -imacros -isystem -isystem-after -iquote "
                           "-idirafter -isysroot -iprefix -iwithprefix -iwithprefixbefore "
                           "-ivfsoverlay -resource-dir -rpath -specs -working-directory --config "
                           "--define-macro --undefine-macro --include --include-directory "
                           "--imacros --language --output --param --serialize-diagnostics --std "
                           "--sysroot");
}
