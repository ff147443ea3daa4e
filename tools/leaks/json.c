/* The report as JSON. See docs/leaks.md. */
#include "show/json.h"
#include "leaks/report.h"
#include "leaks/words.h"

#include <inttypes.h>

static void write_strings(FILE *file, const char *key, const char *const *items, size_t count)
{
    fprintf(file, ",\n \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", file);
        lw_write_quoted(file, items[i]);
    }
    fputc(']', file);
}

static void write_place(leak_words *words, FILE *file, const lw_instruction *instruction)
{
    lw_json_place(file, words->names, instruction);
    lw_json_member(file, "instruction", lw_name_instruction(words->names, instruction));
}

static void write_evidence(leak_words *words, FILE *file, const lw_site_report *site)
{
    for (lw_observer observer = 0; site->kind != LW_LEAK_DIVISION && observer < LW_OBSERVER_COUNT;
         observer++)
        fprintf(file, "%s\"%s\": \"%s\"%s", observer ? ", " : ", \"seen_by\": {",
                leak_observer_names[observer], leak_say_if_seen(site, observer),
                observer == LW_OBSERVER_PAGE ? "}" : "");
    lw_json_member(file, "finding", leak_say_finding(words, site));
    fprintf(file, ", \"pair\": %zu, \"runs\": [", leak_pair_number(words, site->pair));
    for (unsigned run = 0; run < 2; run++) {
        fprintf(file, "%s{\"step\": %" PRIu64 ", \"value\": \"0x%" PRIx64 "\"", run ? ", " : "",
                site->sights[run].step, site->sights[run].value);
        lw_json_member(file, "shows", leak_say_sight(words, site, run));
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_sites(leak_words *words, FILE *file, const char *key,
                        const lw_site_reports *sites)
{
    fprintf(file, ",\n \"%s\": [", key);
    LW_EACH (site, *sites) {
        fputs(lw_json_joint((size_t)(site - sites->items)), file);
        fprintf(file, "{\"kind\": \"%s\"", leak_kind_names[site->kind]);
        write_place(words, file, &site->instruction);
        if (sites == &words->leaks->leaks)
            write_evidence(words, file, site);
        else
            lw_json_member(file, "reason", site->doubt);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_pair(leak_words *words, FILE *file, const lw_pair *pair)
{
    const lw_policy *policy = words->leaks->policy;
    fprintf(file, "{\"pair\": %zu, \"secrets\": [", leak_pair_number(words, pair));
    for (size_t i = 0; i < policy->secrets.count; i++) {
        fprintf(file, "%s{\"values\": [\"%s\", \"%s\"]", i ? ", " : "",
                leak_say_secret(words, pair, i, 0), leak_say_secret(words, pair, i, 1));
        lw_json_member(file, "name", policy->secrets.items[i].text);
        fputc('}', file);
    }
    fputs("], \"public\": [", file);
    for (size_t i = 0, count = 0; i < pair->setting_count; i++) {
        const lw_setting *setting = &pair->settings[i];
        const char *name = leak_say_unknown(words, setting);
        if (!name)
            continue;
        fprintf(file, "%s{\"value\": \"0x%" PRIx64 "\"", count++ ? ", " : "", setting->value);
        if (setting->unknown->op == LW_OP_READ)
            fprintf(file, ", \"address\": \"0x%" PRIx64 "\", \"size\": %u", setting->address,
                    setting->unknown->width / 8U);
        lw_json_member(file, "name", name);
        fputc('}', file);
    }
    fputs("]}", file);
}

static void write_gaps(leak_words *words, FILE *file)
{
    fputs(",\n \"gaps\": [", file);
    LW_EACH (gap, words->leaks->gaps) {
        lw_ending ending = leak_say_gap(words, gap);
        fputs(lw_json_joint((size_t)(gap - words->leaks->gaps.items)), file);
        fputs("{\"reason\": ", file);
        lw_write_quoted(file, ending.reason);
        lw_json_member(file, "hint", ending.hint);
        write_place(words, file, &gap->instruction);
        fputc('}', file);
    }
    fputc(']', file);
}

static void write_policy(leak_words *words, FILE *file)
{
    const lw_policy *policy = words->leaks->policy;
    const char **secrets = LW_ARENA_NEW(&words->arena, const char *, policy->secrets.count);
    for (size_t i = 0; i < policy->secrets.count; i++)
        secrets[i] = policy->secrets.items[i].text;
    lw_json_member(file, "observer", leak_observer_names[policy->observer]);
    write_strings(file, "secrets", secrets, policy->secrets.count);
    write_strings(file, "public", policy->declared.items, policy->declared.count);
    write_strings(file, "preconditions", words->preconditions.items, words->preconditions.count);
}

void lw_leaks_write_json(const lw_leaks *leaks, FILE *file)
{
    leak_words words;
    leak_words_open(&words, leaks);
    fprintf(file, "{\"verdict\": \"%s\", \"complete\": %s, \"level\": \"machine\"",
            leak_verdict(leaks), lw_json_truth(lw_leaks_is_complete(leaks)));
    lw_json_member(file, "function", leaks->program->function);
    write_policy(&words, file);
    write_sites(&words, file, "leaks", &leaks->leaks);
    write_sites(&words, file, "unproved", &leaks->unproved);
    write_gaps(&words, file);
    fputs(",\n \"pairs\": [", file);
    for (size_t i = 0; i < words.pairs.count; i++) {
        fputs(lw_json_joint(i), file);
        write_pair(&words, file, words.pairs.items[i]);
    }
    fprintf(file,
            "],\n \"work\": {\"instructions\": %" PRIu64 ", \"questions\": %" PRIu64
            ", \"pairs\": %" PRIu64 "}",
            leaks->instructions, leaks->questions, leaks->pairs);
    lw_json_definitions(file, words.names);
    fputs("}\n", file);
    leak_words_close(&words);
}
