/* Fields and the ends of paths have their words already, for a distillate. So this makes one. */
#include "leaks/words.h"

#include "explore/tree.h"

#include <inttypes.h>

const char *const leak_kind_names[] = {"branch", "address", "division"};
const char *const leak_observer_names[] = {"byte", "line", "page"};

size_t leak_pair_number(const leak_words *words, const lw_pair *pair)
{
    LW_EACH (known, words->pairs)
        if (*known == pair)
            return (size_t)(known - words->pairs.items) + 1;
    return 0;
}

static lw_distillate *distillate_for(leak_words *words)
{
    const lw_leaks *leaks = words->leaks;
    lw_library library;
    lw_library_open(&library, leaks->program);
    lw_tree tree = lw_tree_new(&library);
    words->copier.to = tree.distillate->terms;
    LW_EACH (assumption, leaks->guidance.assumptions)
        lw_copy(&words->copier, *assumption);
    LW_EACH (pair, words->pairs)
        for (size_t i = 0; i < (*pair)->setting_count; i++)
            lw_copy(&words->copier, (*pair)->settings[i].unknown);
    LW_EACH (gap, leaks->gaps)
        LW_PUSH(tree.distillate->nodes,
                {.end = gap->end,
                 .detail = gap->detail,
                 .target = gap->target ? lw_copy(&words->copier, gap->target) : NULL});
    lw_distillate *distillate = lw_tree_finish(&tree);
    lw_library_close(&library);
    return distillate;
}

void leak_words_open(leak_words *words, const lw_leaks *leaks)
{
    *words = (leak_words){.leaks = leaks};
    LW_EACH (site, leaks->leaks)
        if (!leak_pair_number(words, site->pair))
            LW_PUSH(words->pairs, site->pair);
    words->distillate = distillate_for(words);
    words->names = lw_names_new(words->distillate);
    LW_EACH (assumption, leaks->guidance.assumptions)
        LW_PUSH(words->preconditions,
                lw_name_term(words->names, lw_copy(&words->copier, *assumption)));
    LW_EACH (text, leaks->preconditions)
        LW_PUSH(words->preconditions, *text);
}

void leak_words_close(leak_words *words)
{
    free((void *)words->preconditions.items);
    free((void *)words->pairs.items);
    lw_copier_free(&words->copier);
    lw_names_free(words->names);
    lw_distillate_free(words->distillate);
    lw_arena_free(&words->arena);
}

const char *leak_verdict(const lw_leaks *leaks)
{
    if (leaks->leaks.count)
        return "leaks";
    return lw_leaks_is_complete(leaks) ? "proved" : "incomplete";
}

const char *leak_say_if_seen(const lw_site_report *site, lw_observer observer)
{
    if (observer < site->shown)
        return "yes";
    return observer < site->possible ? "unknown" : "no";
}

const char *leak_say_finding(leak_words *words, const lw_site_report *site)
{
    static const char *const seeing[] = {"", "bytes", "bytes and cache lines",
                                         "bytes, cache lines and pages"};
    static const char *const blind[] = {"", "; not by those of cache lines",
                                        "; not by those of pages", ""};
    if (site->kind == LW_LEAK_DIVISION)
        return "a division depends on the secret, and so may its time";
    if (site->kind == LW_LEAK_BRANCH)
        return "a branch depends on the secret";
    return LEAK_FORMAT(words, "an address depends on the secret, seen by observers of %s%s",
                       seeing[site->shown], blind[site->possible]);
}

const char *leak_say_value(leak_words *words, uint64_t value)
{
    return value <= UINT16_MAX ? LEAK_FORMAT(words, "%" PRIu64, value)
                               : LEAK_FORMAT(words, "0x%" PRIx64, value);
}

const char *leak_say_sight(leak_words *words, const lw_site_report *site, unsigned run)
{
    lw_program *program = words->leaks->program;
    const lw_native_sight *sight = &site->sights[run];
    const lw_global *global = sight->location == LW_NOWHERE
                                  ? NULL
                                  : program->methods->global_at(program, sight->location);
    if (global)
        return LEAK_FORMAT(words, "%s+0x%" PRIx64, global->name,
                           lw_location_offset(sight->location) - global->offset);
    return site->kind == LW_LEAK_ADDRESS && !sight->value ? "nothing"
                                                          : leak_say_value(words, sight->value);
}

const char *leak_say_secret(leak_words *words, const lw_pair *pair, size_t secret, unsigned run)
{
    const lw_secret_bytes *bytes = &pair->secrets[secret];
    if (words->leaks->policy->secrets.items[secret].input) {
        uint64_t value = 0;
        memcpy(&value, bytes->bytes[run], bytes->size);
        return LEAK_FORMAT(words, "0x%" PRIx64, value);
    }
    char *text = lw_arena_allocate(&words->arena, 2 * bytes->size + 1);
    for (size_t i = 0; i < bytes->size; i++)
        snprintf(text + 2 * i, sizeof "ff", "%02x", bytes->bytes[run][i]);
    return text;
}

const char *leak_say_unknown(leak_words *words, const lw_setting *setting)
{
    const lw_symbol *symbol =
        setting->unknown->op == LW_OP_SYMBOL ? setting->unknown->symbol : NULL;
    if (symbol && symbol->kind == LW_SYMBOL_INPUT && !setting->value &&
        !words->leaks->program->inputs.items[symbol->index].is_parameter)
        return NULL;
    return symbol ? symbol->name
                  : lw_name_term(words->names, lw_copy(&words->copier, setting->unknown));
}

lw_ending leak_say_gap(leak_words *words, const lw_gap *gap)
{
    lw_ending ending = lw_name_ending(words->names, (uint32_t)(gap - words->leaks->gaps.items));
    ending.source = lw_name_position(words->names, &gap->instruction);
    ending.reason = gap->reason ? gap->reason : ending.reason;
    ending.hint = gap->hint ? gap->hint : ending.hint;
    return ending;
}
