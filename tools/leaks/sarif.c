/* The report as SARIF 2.1.0. A leak is an error. What stands in the way of a proof is a warning, so
 * that an incomplete run never looks clean. */
#include "leaks/report.h"
#include "leaks/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    RULE_UNPROVED = LW_LEAK_KIND_COUNT
};

static const struct rule {
    const char *id, *text, *level;
} rules[] = {
    [LW_LEAK_BRANCH] = {"secret-branch", "A branch depends on a secret", "error"},
    [LW_LEAK_ADDRESS] = {"secret-address", "An address depends on a secret", "error"},
    [LW_LEAK_DIVISION] = {"secret-division", "A division depends on a secret", "error"},
    [RULE_UNPROVED] = {"unproved", "Constant time could not be proved", "warning"},
};

typedef struct writer {
    leak_words words;
    FILE *file;
    char *folder; /* the current one; may be NULL */
    size_t count;
} writer;

static void write_uri(const writer *writer, const char *path)
{
    size_t length = writer->folder ? strlen(writer->folder) : 0;
    if (length && strncmp(path, writer->folder, length) == 0 && path[length] == '/')
        path += length + 1;
    fputs(*path == '/' ? "\"file://" : "\"", writer->file);
    for (const unsigned char *next = (const unsigned char *)path; *next; next++)
        fprintf(writer->file, isalnum(*next) || strchr("/-._~", *next) ? "%c" : "%%%02X", *next);
    fputc('"', writer->file);
}

static void write_location(writer *writer, const lw_instruction *instruction)
{
    FILE *file = writer->file;
    fputs(", \"locations\": [{", file);
    if (instruction->file) {
        fputs("\"physicalLocation\": {\"artifactLocation\": {\"uri\": ", file);
        write_uri(writer, instruction->file);
        if (instruction->line)
            fprintf(file, "}, \"region\": {\"startLine\": %" PRIu32, instruction->line);
        fputs("}}, ", file);
    }
    fputs("\"logicalLocations\": [{\"kind\": \"function\", \"name\": ", file);
    lw_write_quoted(file, instruction->function);
    fputs("}]}]", file);
}

/* In a message, brackets make a link and braces a placeholder. */
static const char *plain(leak_words *words, const char *text)
{
    char *escaped = lw_arena_allocate(&words->arena, 2 * strlen(text) + 1), *end = escaped;
    for (; *text; *end++ = *text++)
        if (strchr("[]\\{}", *text))
            *end++ = strchr("{}", *text) ? *text : '\\';
    return escaped;
}

static void write_result(writer *writer, unsigned rule, const lw_instruction *instruction,
                         const char *message)
{
    leak_words *words = &writer->words;
    fprintf(
        writer->file,
        "%s\n  {\"ruleId\": \"%s\", \"ruleIndex\": %u, \"level\": \"%s\", \"message\": {\"text\": ",
        writer->count++ ? "," : "", rules[rule].id, rule, rules[rule].level);
    lw_write_quoted(
        writer->file,
        plain(words, LEAK_FORMAT(words, "At %s, %s.",
                                 lw_name_instruction(words->names, instruction), message)));
    fputc('}', writer->file);
    write_location(writer, instruction);
    fputc('}', writer->file);
}

static const char *say_leak(leak_words *words, const lw_site_report *site)
{
    const lw_policy *policy = words->leaks->policy;
    const char *text = leak_say_finding(words, site);
    for (unsigned run = 0; run < 2; run++) {
        text = LEAK_FORMAT(words, "%s. It shows %s with", text, leak_say_sight(words, site, run));
        for (size_t i = 0; i < policy->secrets.count; i++)
            text = LEAK_FORMAT(words, "%s%s %s = %s", text, i ? "," : "",
                               policy->secrets.items[i].text,
                               leak_say_secret(words, site->pair, i, run));
    }
    return text;
}

static void write_results(writer *writer)
{
    leak_words *words = &writer->words;
    LW_EACH (site, words->leaks->leaks)
        write_result(writer, site->kind, &site->instruction, say_leak(words, site));
    LW_EACH (site, words->leaks->unproved)
        write_result(writer, RULE_UNPROVED, &site->instruction,
                     LEAK_FORMAT(words, "the %s may depend on the secret: %s",
                                 leak_kind_names[site->kind], site->doubt));
    LW_EACH (gap, words->leaks->gaps) {
        lw_ending ending = leak_say_gap(words, gap);
        write_result(writer, RULE_UNPROVED, &gap->instruction,
                     LEAK_FORMAT(words, "the proof stops: %s; %s", ending.reason, ending.hint));
    }
}

void lw_leaks_write_sarif(const lw_leaks *leaks, const char *version, FILE *file)
{
    writer writer = {.file = file, .folder = get_current_dir_name()};
    leak_words_open(&writer.words, leaks);
    fprintf(
        file,
        "{\"version\": \"2.1.0\", \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n"
        " \"runs\": [{\"tool\": {\"driver\": {\"name\": \"linewise\", \"version\": \"%s\", "
        "\"rules\": [",
        version);
    for (size_t i = 0; i < LW_COUNT(rules); i++)
        fprintf(file, "%s\n  {\"id\": \"%s\", \"shortDescription\": {\"text\": \"%s\"}}",
                i ? "," : "", rules[i].id, rules[i].text);
    fputs("]}},\n \"results\": [", file);
    write_results(&writer);
    fprintf(file, "],\n \"properties\": {\"verdict\": \"%s\", \"preconditions\": [",
            leak_verdict(leaks));
    LW_EACH (text, writer.words.preconditions) {
        fputs(text == writer.words.preconditions.items ? "" : ", ", file);
        lw_write_quoted(file, *text);
    }
    fputs("]}}]}\n", file);
    free(writer.folder);
    leak_words_close(&writer.words);
}
