/* A file is judged by its real path, so that neither a link nor `..` leads out of a root. */
#include "html/sources.h"

#include "show/json.h"
#include "support/hash.h"
#include "support/search.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CONTEXT = 2,        /* lines on either side of one that is wanted */
    LONGEST_LINE = 400, /* bytes; the rest is left out */
    LARGEST_FILE = 1 << 28,
};

typedef struct lw_source_file {
    const char *path;
    LW_VECTOR(uint32_t) lines;
} source_file;

bool lw_is_source_name(const char *path)
{
    static const char *const suffixes[] = {".c",   ".h",   ".cc",  ".hh",  ".cpp", ".hpp",
                                           ".cxx", ".hxx", ".c++", ".h++", ".tcc", ".ipp",
                                           ".inl", ".inc", ".def", ".s",   ".y",   ".l"};
    const char *suffix = strrchr(basename(path), '.');
    for (size_t i = 0; suffix && i < LW_COUNT(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

/* What follows `root` in a path that is it or is below it; otherwise NULL. */
static const char *below(const char *root, const char *path)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(root, path, length) == 0 && (!path[length] || path[length] == '/')
               ? path + length
               : NULL;
}

bool lw_source_policy_allow(lw_source_policy *policy, const char *path)
{
    char *root = realpath(path, NULL);
    if (root)
        LW_PUSH(policy->roots, root);
    return root;
}

void lw_source_policy_imply(lw_source_policy *policy, const char *folder)
{
    const char *variable = getenv("HOME");
    char *home = variable ? realpath(variable, NULL) : NULL;
    if (lw_source_policy_allow(policy, folder) && below(LW_LAST(policy->roots), home ? home : "/"))
        free(LW_POP(policy->roots));
    free(home);
}

void lw_source_policy_free(lw_source_policy *policy)
{
    LW_EACH (root, policy->roots)
        free(*root);
    free((void *)policy->roots.items);
}

static bool is_allowed(const lw_source_policy *policy, const char *real_path)
{
    LW_EACH (root, policy->roots) {
        const char *rest = below(*root, real_path);
        if (rest && !strstr(rest, "/."))
            return true;
    }
    return false;
}

void lw_sources_want(lw_sources *sources, const char *path, uint32_t line)
{
    if (!path || !*path || !line)
        return;
    uint64_t *number = lw_map_at(&sources->by_name, lw_hash_bytes(path, strlen(path)));
    if (!*number) {
        LW_PUSH(sources->files, {.path = lw_arena_string(&sources->arena, path)});
        *number = sources->files.count;
    }
    LW_PUSH(sources->files.items[*number - 1].lines, line);
}

void lw_sources_free(lw_sources *sources)
{
    LW_EACH (source, sources->files)
        free(source->lines.items);
    free(sources->files.items);
    lw_map_free(&sources->by_name);
    lw_arena_free(&sources->arena);
}

/* A relative name is from the folder of the build, which the result does not give. */
static char *locate(const lw_source_policy *policy, const char *path)
{
    char *found = NULL;
    for (size_t i = 0; *path != '/' && !found && i < policy->roots.count; i++) {
        char *joined = lw_format("%s/%s", policy->roots.items[i], path);
        found = realpath(joined, NULL);
        free(joined);
    }
    return found ? found : realpath(path, NULL);
}

static FILE *open_regular(const char *path, struct stat *status)
{
    if (lstat(path, status) != 0 || !S_ISREG(status->st_mode) || status->st_size > LARGEST_FILE)
        return NULL;
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

/* Reads one line, and keeps its start. A NUL becomes a byte that is no UTF-8, and so stays seen. */
static bool read_line(FILE *input, char text[LONGEST_LINE + sizeof "..."])
{
    size_t length = 0;
    int next;
    for (; (next = getc_unlocked(input)) != EOF && next != '\n'; length++)
        if (length < LONGEST_LINE)
            text[length] = (char)(next ? next : 0xff);
    if (length > LONGEST_LINE)
        memcpy(text + LONGEST_LINE, "...", sizeof "...");
    else
        text[length - (length && text[length - 1] == '\r')] = '\0';
    return next != EOF || length;
}

static int compare_lines(const void *first, const void *second)
{
    return LW_COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

static void write_lines(source_file *source, FILE *input, FILE *file)
{
    LW_SORT(source->lines, compare_lines);
    char text[LONGEST_LINE + sizeof "..."];
    uint64_t number = 0;
    size_t count = 0;
    fputs(", \"lines\": {", file);
    LW_EACH (wanted, source->lines) {
        while (number < (uint64_t)*wanted + CONTEXT && read_line(input, text)) {
            if (++number + CONTEXT < *wanted)
                continue;
            fprintf(file, "%s\"%" PRIu64 "\": ", lw_json_joint(count++), number);
            lw_write_quoted(file, text);
        }
    }
    fputc('}', file);
}

/* No user expects the system's headers in a page. */
static bool is_system_header(const char *real_path)
{
    return below("/usr/include", real_path) || below("/usr/lib", real_path);
}

/* The page does not say why a file has no lines: that would tell which files exist. */
static void write_text(lw_sources *sources, source_file *source, const char *real_path,
                       const lw_source_policy *policy, FILE *file)
{
    if (!real_path || !lw_is_source_name(real_path))
        return;
    if (!is_allowed(policy, real_path)) {
        sources->outside += !is_system_header(real_path);
        return;
    }
    struct stat status;
    FILE *input = open_regular(real_path, &status);
    if (!input)
        return;
    fprintf(file, ", \"changed\": %s", lw_json_truth(status.st_mtime > policy->made));
    write_lines(source, input, file);
    fclose(input);
}

void lw_sources_write_json(lw_sources *sources, const lw_source_policy *policy, FILE *file)
{
    fputc('[', file);
    LW_EACH (source, sources->files) {
        fputs(source == sources->files.items ? "{\"file\": " : ",\n{\"file\": ", file);
        lw_write_quoted(file, source->path);
        char *real_path = locate(policy, source->path);
        write_text(sources, source, real_path, policy, file);
        free(real_path);
        fputc('}', file);
    }
    fputc(']', file);
}
