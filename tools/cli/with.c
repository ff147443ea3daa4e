/* Which wrapper of runtime/include/linewise/with goes around which function. */
#include "with.h"

#include "host/host.h"
#include "support/list.h"
#include "support/source_name.h"

#include <ctype.h>

/* From the outermost in: an injected fault is an error to trace, but no call to time or count. */
static const struct application {
    const char *name;
    const char *wrapper; /* for the functions that the user names */
    bool needs_functions;
} applications[] = {
    {"errors", "lw_errors", true},   {"fault", "lw_fault", true},
    {"latency", "lw_latency", true}, {"alloc", "lw_alloc_helper", false},
    {"codetags", NULL, false},
};

/* Pointers to what frees keep their values: the runtime sees those calls without a wrapper. */
static const char *const allocators[] = {
    "wrap=lw_alloc_malloc:malloc",
    "wrap=lw_alloc_calloc:calloc",
    "wrap=lw_alloc_realloc:realloc",
    "wrap=lw_alloc_reallocarray:reallocarray",
    "wrap=lw_alloc_sized:valloc,pvalloc",
    "wrap=lw_alloc_new:new,new[]",
    "wrap=lw_alloc_aligned:aligned_alloc,memalign",
    "wrap=lw_alloc_posix_memalign:posix_memalign",
    "wrap=lw_alloc_string:strdup,strndup",
    "wrap=lw_alloc_mmap:mmap,mmap64",
    "wrap-calls=lw_alloc_mremap:mremap",
    "wrap-calls=lw_alloc_munmap:munmap",
    "wrap-calls=lw_alloc_free:free",
    "try-calls=lw_alloc_delete:delete,delete[]",
    "wrap-calls=lw_alloc_longjmp:longjmp,_longjmp,siglongjmp",
};

static const struct application *application_of(const char *value)
{
    size_t length = strcspn(value, ":");
    for (size_t i = 0; i < LW_COUNT(applications); i++)
        if (strlen(applications[i].name) == length &&
            strncmp(value, applications[i].name, length) == 0)
            return &applications[i];
    return NULL;
}

static bool is_named(const struct application *application, const char *name)
{
    return strcmp(application->name, name) == 0;
}

static bool remove_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), rest = length - strlen(suffix);
    if (rest > length || strcmp(name + rest, suffix) != 0)
        return false;
    name[rest] = '\0';
    return true;
}

static bool is_function_name(const char *name)
{
    const char *end = name;
    while (isalnum((unsigned char)*end) || (*end && strchr("_$:[]", *end)) || *end & 0x80)
        end++;
    return !*end && *name && *name != ':';
}

/* The plugin's rule for one of the user's functions, or NULL if that is no name. */
static char *rule_for(const struct application *application, const char *function, size_t length,
                      lw_arena *arena)
{
    char *name = lw_arena_format(arena, "%.*s", (int)length, function);
    const char *option = remove_suffix(name, "=calls") ? "wrap-calls" : "wrap", *variant = "";
    if (is_named(application, "errors") && remove_suffix(name, "=nonzero"))
        variant = "_nonzero";
    if (strpbrk(name, "<(")) /* the plugin takes a name for all its overloads and instances */
        lw_drop_signature(name);
    if (is_named(application, "fault") && (strcmp(name, "new") == 0 || strcmp(name, "new[]") == 0))
        variant = "_new";
    return is_function_name(name)
               ? lw_arena_format(arena, "%s=%s%s:%s", option, application->wrapper, variant, name)
               : NULL;
}

/* From the mark before one function to the comma before the next, or NULL. */
static const char *next_in(const char *list)
{
    const char *end = list + 1 + lw_first_name_length(list + 1);
    return *end ? end : NULL;
}

void lw_with_check(struct argp_state *state, const char *value)
{
    const struct application *application = application_of(value);
    const char *list = strchr(value, ':');
    if (!application) {
        argp_error(state,
                   "--with=%s: the choices are alloc, fault:F,G, latency:F,G, errors:F,G and "
                   "codetags, with one --with for each",
                   value);
        return;
    }
    if (application->needs_functions && !list)
        argp_error(state, "--with=%s needs the functions to wrap: --with=%s:F,G", value, value);
    if (!application->wrapper && list)
        argp_error(state, "--with=%s takes no functions", application->name);
    lw_arena arena = {0};
    for (; list; list = next_in(list)) {
        size_t length = lw_first_name_length(list + 1);
        if (!rule_for(application, list + 1, length, &arena))
            argp_error(state, "--with=%s: '%.*s' is not the name of a function", value, (int)length,
                       list + 1);
    }
    lw_arena_free(&arena);
}

static void add_rule(const char *rule, lw_word_list *flags, lw_arena *arena)
{
    LW_PUSH(*flags, lw_arena_format(arena, "-fplugin-arg-linewise-%s", rule));
}

static void add_application(const struct application *application, const lw_word_list *values,
                            const char *headers, lw_word_list *flags, lw_arena *arena)
{
    bool is_wanted = false;
    LW_EACH (value, *values) {
        if (application_of(*value) != application)
            continue;
        is_wanted = true;
        for (const char *list = strchr(*value, ':'); list; list = next_in(list))
            add_rule(rule_for(application, list + 1, lw_first_name_length(list + 1), arena), flags,
                     arena);
    }
    if (!is_wanted || !application->wrapper)
        return;
    /* One word, since build systems drop and reorder words that they take for duplicates. */
    LW_PUSH(*flags,
            lw_arena_format(arena, "--include=%s/linewise/with/%s.h", headers, application->name));
    for (size_t i = 0; is_named(application, "alloc") && i < LW_COUNT(allocators); i++)
        add_rule(allocators[i], flags, arena);
}

void lw_with_add_flags(const lw_word_list *values, lw_word_list *flags, lw_arena *arena)
{
    char *headers = lw_install_path("include");
    LW_PUSH(*flags, lw_arena_format(arena, "-isystem%s", headers));
    for (size_t i = 0; i < LW_COUNT(applications); i++)
        add_application(&applications[i], values, headers, flags, arena);
    free(headers);
}
