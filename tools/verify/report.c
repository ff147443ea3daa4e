/* The text spells out the first differences and groups the rest; the JSON lists every path. */
#include "verify/report.h"

#include "show/escape.h"
#include "show/json.h"

#include <inttypes.h>

enum {
    DIFFERENCES_SHOWN = 5,
    NUMBERS_SHOWN = 8,
};

static const char *const verdicts[LW_VERDICT_COUNT] = {
    [LW_VERDICT_VERIFIED] = "verified",
    [LW_VERDICT_DIFFERENT] = "different",
    [LW_VERDICT_NOT_VERIFIABLE] = "not verifiable",
    [LW_VERDICT_INCOMPLETE] = "incomplete",
};

lw_check_tally lw_checks_tally(const lw_checks *checks)
{
    lw_check_tally tally = {0};
    LW_EACH (check, *checks) {
        tally.paths[check->verdict]++;
        tally.instructions += check->instructions;
        tally.accesses += check->accesses;
        tally.samples += check->samples;
    }
    return tally;
}

/* What the distillate says at the difference, in its own terms; or NULL. */
static const char *claim_of(lw_names *names, const lw_difference *difference)
{
    if (difference->access)
        return lw_name_address(names, difference->access, difference->offset);
    if (difference->condition)
        return lw_name_condition(names, difference->condition, difference->holds);
    return difference->term ? lw_name_term(names, difference->term) : NULL;
}

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* Writes `text` between the other two, unless it is NULL. */
static void write_between(FILE *file, const char *before, const char *text, const char *after)
{
    if (!text)
        return;
    fputs(before, file);
    lw_write_visible(file, text);
    fputs(after, file);
}

static void write_trips(FILE *file, const lw_check *check)
{
    for (unsigned i = 0; i < check->trip_count; i++)
        fprintf(file, "%s%" PRIu64, i ? ", " : "", check->trips[i]);
}

static void write_difference(FILE *file, lw_names *names, const lw_check *check)
{
    const lw_difference *difference = &check->difference;
    if (check->sample)
        fprintf(file, "sample %u near ", check->sample);
    fprintf(file, "path %zu differs", check->path);
    if (difference->instruction) {
        write_between(file, " at ", lw_name_instruction(names, difference->instruction), "");
        write_between(file, " (", lw_name_source(names, difference->instruction), ")");
        fprintf(file, ", step %" PRIu64, difference->step);
    } else {
        fputs(" on entry", file);
    }
    fprintf(file, ", from witness %u", difference->witness);
    if (check->trip_count && !check->sample)
        fprintf(file, " at trip count %" PRIu64, check->trips[check->trip_count - 1]);
    fputc('\n', file);
    write_between(file, "  expected  ", difference->expected, "");
    write_between(file, " (", claim_of(names, difference), ")");
    write_between(file, "\n  actual    ", difference->actual, "\n");
}

/* Whether two paths are listed together. */
static bool is_alike(const lw_check *a, const lw_check *b)
{
    return a->verdict == b->verdict && (!a->reason || strcmp(a->reason, b->reason) == 0);
}

/* Lists the paths from `first` on that are like it: `paths 2, 3 and 40 more: incomplete`. */
static void write_group(FILE *file, const lw_checks *checks, const lw_check *first)
{
    size_t count = 0, numbers[NUMBERS_SHOWN];
    for (const lw_check *check = first; check <= &LW_LAST(*checks); check++)
        if (is_alike(check, first) && count++ < NUMBERS_SHOWN)
            numbers[count - 1] = check->path;

    fprintf(file, "path%s", plural(count, "s"));
    for (size_t i = 0; i < LW_MIN(count, NUMBERS_SHOWN); i++)
        fprintf(file, "%s %zu", i ? "," : "", numbers[i]);
    if (count > NUMBERS_SHOWN)
        fprintf(file, " and %zu more", count - NUMBERS_SHOWN);
    write_between(file, ": ", verdicts[first->verdict], "");
    write_between(file, ": ", first->reason, "");
    fputc('\n', file);
}

static void write_findings(FILE *file, lw_names *names, const lw_checks *checks)
{
    LW_VECTOR(const lw_check *) groups = {0};
    size_t differences = 0;
    LW_EACH (check, *checks) {
        if (check->verdict == LW_VERDICT_DIFFERENT && differences++ < DIFFERENCES_SHOWN) {
            write_difference(file, names, check);
            continue;
        }
        bool covered = check->verdict == LW_VERDICT_VERIFIED;
        LW_EACH (first, groups)
            covered |= is_alike(*first, check);
        if (!covered)
            LW_PUSH(groups, check);
    }
    lw_names_write_definitions(names, file);
    LW_EACH (first, groups)
        write_group(file, checks, *first);
    free((void *)groups.items);
}

static void write_trip_counts(FILE *file, const lw_checks *checks)
{
    size_t count = 0;
    LW_EACH (check, *checks) {
        if (check->verdict != LW_VERDICT_VERIFIED || !check->trip_count || count++ >= NUMBERS_SHOWN)
            continue;
        fprintf(file, "path %zu: verified at trip count%s ", check->path,
                plural(check->trip_count, "s"));
        write_trips(file, check);
        fputc('\n', file);
    }
    if (count > NUMBERS_SHOWN)
        fprintf(file, "and %zu more with a repeat\n", count - NUMBERS_SHOWN);
}

void lw_report_text(FILE *file, const lw_distillate *distillate, const lw_checks *checks)
{
    lw_names *names = lw_names_new(distillate);
    write_trip_counts(file, checks);
    write_findings(file, names, checks);
    lw_names_free(names);

    const lw_check_tally tally = lw_checks_tally(checks);
    lw_write_visible(file, distillate->function);
    fprintf(file, ": %zu of %zu path%s verified", tally.paths[LW_VERDICT_VERIFIED], checks->count,
            plural(checks->count, "s"));
    for (lw_check_verdict verdict = 0; verdict < LW_VERDICT_COUNT; verdict++)
        if (verdict != LW_VERDICT_VERIFIED && tally.paths[verdict])
            fprintf(file, ", %zu %s", tally.paths[verdict], verdicts[verdict]);
    if (tally.instructions)
        fprintf(file, " (%" PRIu64 " instruction%s and %" PRIu64 " access%s compared)",
                tally.instructions, plural(tally.instructions, "s"), tally.accesses,
                plural(tally.accesses, "es"));
    if (tally.samples)
        fprintf(file, "; %" PRIu64 " sample%s replayed", tally.samples, plural(tally.samples, "s"));
    fputc('\n', file);
}

static void write_json_difference(FILE *file, lw_names *names, const lw_difference *difference)
{
    fprintf(file, ", \"witness\": %u, \"step\": %" PRIu64, difference->witness, difference->step);
    if (difference->instruction) {
        lw_json_member(file, "instruction", lw_name_instruction(names, difference->instruction));
        lw_json_member(file, "source", lw_name_source(names, difference->instruction));
    }
    lw_json_member(file, "expected", difference->expected);
    lw_json_member(file, "term", claim_of(names, difference));
    lw_json_member(file, "actual", difference->actual);
}

static void write_json_check(FILE *file, lw_names *names, const lw_check *check)
{
    lw_ending ending = lw_name_ending(names, check->leaf);
    fprintf(file, "{\"path\": %zu", check->path);
    lw_json_member(file, "verdict", verdicts[check->verdict]);
    if (check->verdict == LW_VERDICT_DIFFERENT && check->sample)
        fprintf(file, ", \"sample\": %u", check->sample);
    lw_json_member(file, "end", ending.kind);
    lw_json_member(file, "reason",
                   check->verdict == LW_VERDICT_INCOMPLETE ? ending.reason : check->reason);
    if (check->trip_count) {
        fputs(", \"trips\": [", file);
        write_trips(file, check);
        fputc(']', file);
    }
    if (check->verdict == LW_VERDICT_DIFFERENT)
        write_json_difference(file, names, &check->difference);
    else
        lw_json_member(file, "source", ending.source);
    fputc('}', file);
    lw_names_tidy(names);
}

void lw_report_json(FILE *file, const lw_distillate *distillate, const lw_checks *checks)
{
    const lw_check_tally tally = lw_checks_tally(checks);
    fprintf(file, "{\"verified\": %s",
            lw_json_truth(tally.paths[LW_VERDICT_VERIFIED] == checks->count));
    lw_json_member(file, "function", distillate->function);
    lw_json_member(file, "level", lw_name_level(distillate->level));
    fprintf(file, ", \"samples\": %" PRIu64, tally.samples);
    fprintf(file, ", \"instructions\": %" PRIu64 ", \"accesses\": %" PRIu64 ",\n \"paths\": [",
            tally.instructions, tally.accesses);

    lw_names *names = lw_names_new(distillate);
    LW_EACH (check, *checks) {
        fputs(check == checks->items ? "\n  " : ",\n  ", file);
        write_json_check(file, names, check);
    }
    fputc(']', file);
    lw_json_definitions(file, names);
    fputs("}\n", file);
    lw_names_free(names);
}
