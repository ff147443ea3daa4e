/* The report for people, as text and as the words at the top of a page. Long lists are cut short;
 * the JSON has all. */
#include "leaks/report.h"
#include "leaks/words.h"

enum {
    MOST_PAIRS = 4,
    MOST_SETTINGS = 12,
    MOST_DIGITS = 64,
    MOST_UNPROVED = 20,
    MOST_GAPS = 5,
};

typedef struct writer {
    leak_words words;
    const lw_page *page;
} writer;

#define SAY(writer, style, ...)                                                                    \
    lw_page_write((writer)->page, style, LEAK_FORMAT(&(writer)->words, __VA_ARGS__))

static void end_line(const writer *writer)
{
    fputc('\n', writer->page->file);
}

#define LINE(writer, style, ...) (SAY(writer, style, __VA_ARGS__), end_line(writer))

static const char *counted(writer *writer, size_t count, const char *one, const char *many)
{
    return lw_name_count(writer->words.names, count, one, many);
}

static void write_leaks(writer *writer)
{
    static const char *const verbs[] = {"goes to", "accesses", "has the operand"};
    leak_words *words = &writer->words;
    const char *heading = "";
    LW_EACH (site, words->leaks->leaks) {
        const char *position = lw_name_position(words->names, &site->instruction);
        const char *finding = leak_say_finding(words, site);
        const char *next = LEAK_FORMAT(words, "%s: %s", position, finding);
        if (strcmp(heading, next) != 0) {
            SAY(writer, LW_STYLE_STRONG, "%s: ", position);
            LINE(writer, LW_STYLE_WARNING, "%s", finding);
        }
        heading = next;
        LINE(writer, LW_STYLE_PLAIN, "  %s %s %s or %s (pair %zu)",
             lw_name_instruction(words->names, &site->instruction), verbs[site->kind],
             leak_say_sight(words, site, 0), leak_say_sight(words, site, 1),
             leak_pair_number(words, site->pair));
    }
}

static void write_secret(writer *writer, const lw_pair *pair, size_t index)
{
    const char *name = writer->words.leaks->policy->secrets.items[index].text;
    const char *first = leak_say_secret(&writer->words, pair, index, 0);
    const char *second = leak_say_secret(&writer->words, pair, index, 1);
    size_t same = 0;
    while (first[same] && first[same] == second[same])
        same++;
    size_t skipped = first[same] ? same / MOST_DIGITS * MOST_DIGITS : 0;
    const char *before =
        skipped ? LEAK_FORMAT(&writer->words, "(from byte %zu) ", skipped / 2) : "";
    const char *after = strlen(first + skipped) > MOST_DIGITS ? "..." : "";
    LINE(writer, LW_STYLE_PLAIN, "  %s = %s%.*s%s", name, before, MOST_DIGITS, first + skipped,
         after);
    if (strcmp(first, second) != 0)
        LINE(writer, LW_STYLE_PLAIN, " %*s %s%.*s%s", (int)strlen(name) + 3, "or", before,
             MOST_DIGITS, second + skipped, after);
}

static bool is_placement(lw_term *unknown)
{
    return unknown->op == LW_OP_SYMBOL &&
           (unknown->symbol->kind == LW_SYMBOL_REGION || unknown->symbol->kind == LW_SYMBOL_STACK);
}

static void write_settings(writer *writer, const lw_pair *pair)
{
    size_t count = 0;
    for (size_t i = 0; i < pair->setting_count; i++) {
        const lw_setting *setting = &pair->settings[i];
        const char *name = leak_say_unknown(&writer->words, setting);
        if (name && !is_placement(setting->unknown) && ++count <= MOST_SETTINGS)
            SAY(writer, LW_STYLE_PLAIN, "%s%s = %s", count == 1 ? "  with " : ", ", name,
                leak_say_value(&writer->words, setting->value));
    }
    if (count > MOST_SETTINGS)
        SAY(writer, LW_STYLE_FAINT, " and %zu more", count - MOST_SETTINGS);
    if (count)
        end_line(writer);
}

static void write_pairs(writer *writer)
{
    const leak_words *words = &writer->words;
    for (size_t i = 0; i < LW_MIN(words->pairs.count, MOST_PAIRS); i++) {
        end_line(writer);
        LINE(writer, LW_STYLE_STRONG,
             "Pair %zu, run on the processor; other memory is zero:", i + 1);
        for (size_t secret = 0; secret < words->leaks->policy->secrets.count; secret++)
            write_secret(writer, words->pairs.items[i], secret);
        write_settings(writer, words->pairs.items[i]);
    }
    if (words->pairs.count > MOST_PAIRS)
        LINE(writer, LW_STYLE_FAINT, "--format json has the other pairs.");
    if (words->pairs.count)
        end_line(writer);
}

static void write_doubts(writer *writer)
{
    leak_words *words = &writer->words;
    const lw_leaks *leaks = words->leaks;
    for (size_t i = 0; i < LW_MIN(leaks->unproved.count, MOST_UNPROVED); i++) {
        const lw_site_report *site = &leaks->unproved.items[i];
        SAY(writer, LW_STYLE_STRONG, "%s: ", lw_name_position(words->names, &site->instruction));
        LINE(writer, LW_STYLE_PLAIN, "the %s at %s may depend on the secret: %s",
             leak_kind_names[site->kind], lw_name_instruction(words->names, &site->instruction),
             site->doubt);
    }
    if (leaks->unproved.count > MOST_UNPROVED)
        LINE(writer, LW_STYLE_FAINT, "--format json has %zu more.",
             leaks->unproved.count - MOST_UNPROVED);
    for (size_t i = 0; i < LW_MIN(leaks->gaps.count, MOST_GAPS); i++) {
        lw_ending ending = leak_say_gap(words, &leaks->gaps.items[i]);
        SAY(writer, LW_STYLE_STRONG, "%s: ", ending.source);
        LINE(writer, LW_STYLE_PLAIN, "the proof stops here: %s", ending.reason);
        LINE(writer, LW_STYLE_FAINT, "  to go on, %s", ending.hint);
    }
    if (leaks->gaps.count > MOST_GAPS)
        LINE(writer, LW_STYLE_FAINT, "--format json has %zu more.", leaks->gaps.count - MOST_GAPS);
    if (!lw_leaks_is_complete(leaks))
        end_line(writer);
}

static void write_verdict(writer *writer)
{
    static const char *const addresses[] = {"address", "cache line", "page"};
    const lw_leaks *leaks = writer->words.leaks;
    const char *function = leaks->program->function;
    bool is_complete = lw_leaks_is_complete(leaks);
    if (leaks->leaks.count)
        LINE(writer, LW_STYLE_WARNING, "%s has %s, and %s.", function,
             counted(writer, leaks->leaks.count, "leak", "leaks"),
             is_complete ? "provably no other" : "may have more");
    else if (is_complete)
        LINE(writer, LW_STYLE_GOOD,
             "%s is proved: no branch, %s or division depends on the secret.", function,
             addresses[leaks->policy->observer]);
    else
        LINE(writer, LW_STYLE_WARNING, "%s is not proved, though no leak was found.", function);
}

static void write_terms(writer *writer)
{
    const lw_policy *policy = writer->words.leaks->policy;
    LW_EACH (secret, policy->secrets)
        LINE(writer, LW_STYLE_FAINT, "  secret: %s", secret->text);
    LW_EACH (text, policy->declared)
        LINE(writer, LW_STYLE_FAINT, "  public: %s", *text);
    LW_EACH (text, writer->words.preconditions)
        LINE(writer, LW_STYLE_FAINT, "  assuming %s", *text);
    lw_names_write_definitions(writer->words.names, writer->page->file);
}

void lw_leaks_write_text(const lw_leaks *leaks, const lw_page *page)
{
    writer writer = {.page = page};
    leak_words_open(&writer.words, leaks);
    write_leaks(&writer);
    write_pairs(&writer);
    write_doubts(&writer);
    write_verdict(&writer);
    write_terms(&writer);
    leak_words_close(&writer.words);
}

static void want_lines(const lw_leaks *leaks, lw_sources *sources)
{
    LW_EACH (site, leaks->leaks)
        lw_sources_want(sources, site->instruction.file, site->instruction.line);
    LW_EACH (site, leaks->unproved)
        lw_sources_want(sources, site->instruction.file, site->instruction.line);
    LW_EACH (gap, leaks->gaps)
        lw_sources_want(sources, gap->instruction.file, gap->instruction.line);
}

void lw_leaks_write_html(const lw_leaks *leaks, lw_html *html)
{
    writer writer = {.page = &(lw_page){.file = html->stream}};
    leak_words_open(&writer.words, leaks);
    lw_html_begin_words(html, "answer");
    write_verdict(&writer);
    leak_words_close(&writer.words);
    lw_html_begin_json(html, "result");
    lw_leaks_write_json(leaks, html->stream);
    want_lines(leaks, &html->sources);
}
