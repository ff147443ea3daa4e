/* Reads what the user declares secret and public. */
#include "leaks/leaks.h"

#include <ctype.h>

bool lw_policy_add_secret(lw_policy *policy, lw_guide *guide, const char *text, lw_error *error)
{
    lw_error cause;
    lw_datum datum;
    if (!lw_guide_datum(guide, text, &datum, &cause))
        return LW_FAIL(error, "--secret: %s", cause.message);
    LW_PUSH(policy->secrets, datum);
    return true;
}

/* Whether `text` is a file's name, a colon and a number. */
static bool add_line(lw_policy *policy, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || !isdigit((unsigned char)colon[1]))
        return false;
    char *end;
    unsigned long long line = strtoull(colon + 1, &end, 10);
    if (*end || !line || line > UINT32_MAX)
        return false;
    const char *file = basename(lw_arena_format(&policy->arena, "%.*s", (int)(colon - text), text));
    LW_PUSH(policy->lines, {file, (uint32_t)line});
    LW_PUSH(policy->declared, lw_arena_format(&policy->arena, "what %s shows", text));
    return true;
}

static bool add_result(lw_policy *policy, lw_program *program, const char *name, lw_error *error)
{
    const lw_global *function = program->methods->global_named(program, name);
    if (!function || (function->kind != LW_GLOBAL_CODE && function->kind != LW_GLOBAL_EXTERNAL))
        return LW_FAIL(
            error,
            "--public: no function is called '%s'; if it was inlined, name the line that "
            "uses its result, as in file.c:12",
            name);
    uint64_t size = function->frame ? function->frame->result_size : 0;
    if (size > sizeof(uint64_t))
        return LW_FAIL(error,
                       "--public: the result of '%s' does not fit in a register; mark it with "
                       "LINEWISE_PUBLIC",
                       name);
    LW_PUSH(policy->results, {lw_location_at(function->region, function->offset),
                              size ? (unsigned)size : sizeof(uint64_t)});
    LW_PUSH(policy->declared, lw_arena_format(&policy->arena, "the result of %s", name));
    return true;
}

bool lw_policy_add_public(lw_policy *policy, lw_guide *guide, lw_program *program, const char *text,
                          lw_error *error)
{
    size_t length = strlen(text);
    if (length > 2 && strcmp(text + length - 2, "()") == 0)
        return add_result(policy, program,
                          lw_arena_format(&policy->arena, "%.*s", (int)length - 2, text), error);
    if (add_line(policy, text)) {
        const struct lw_public_line *line = &LW_LAST(policy->lines);
        return program->methods->has_line(program, line->file, line->line) ||
               LW_FAIL(error, "--public: the debug info has no code from %s", text);
    }
    lw_error cause;
    lw_datum datum;
    if (!lw_guide_datum(guide, text, &datum, &cause))
        return LW_FAIL(error, "--public: %s", cause.message);
    LW_EACH (secret, policy->secrets)
        if (datum.input && datum.input == secret->input)
            return LW_FAIL(error, "'%s' is declared both secret and public", text);
    if (datum.address)
        LW_PUSH(policy->publics, datum);
    LW_PUSH(policy->declared, text);
    return true;
}

void lw_policy_free(lw_policy *policy)
{
    free(policy->secrets.items);
    free(policy->publics.items);
    free(policy->results.items);
    free(policy->lines.items);
    free((void *)policy->declared.items);
    lw_arena_free(&policy->arena);
}
