/* The diff projector's answer in words: the totals, the paths, each object by field, the functions,
 * and the verdict. */
#include "diff/diff.h"

#include "project/lines.h"
#include "support/search.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_NAMED = 3,  /* fields in one row */
    MOST_LINES = 48, /* of one struct */
};

typedef LW_VECTOR(const lw_field_account *) field_list;

static const char *change_text(lw_printout *report, double old, double new)
{
    const char *before = lw_mean_text(report, old), *after = lw_mean_text(report, new);
    return strcmp(before, after) == 0 ? before : LW_TEXT(report, "%s -> %s", before, after);
}

static const char *account_text(lw_printout *report, const lw_account *account)
{
    return change_text(report, account->counts[LW_SIDE_OLD], account->counts[LW_SIDE_NEW]);
}

static size_t measure_count(const lw_diff *diff)
{
    return LW_MEASURES - (diff->question->mixes[LW_SIDE_OLD]->distillate->level == LW_LEVEL_IR);
}

static void write_subject(const lw_diff *diff, lw_printout *report)
{
    const lw_mix *old = diff->question->mixes[LW_SIDE_OLD],
                 *new = diff->question->mixes[LW_SIDE_NEW];
    const char *function = old->distillate->function;
    if (strcmp(function, new->distillate->function) != 0)
        function = LW_TEXT(report, "%s -> %s", function, new->distillate->function);
    lw_say_in(report, LW_STYLE_STRONG, "%s (%s level): %s; the new build has %s.", function,
              lw_name_level(old->distillate->level), lw_mix_text(report, old),
              lw_name_count(report->names, new->all_paths, "path", "paths"));
}

static void write_totals(const lw_diff *diff, lw_printout *report)
{
    lw_say_heading(report, "  %-14s %10s %10s %10s", "average call", "old", "new", "change");
    for (size_t i = 0; i < measure_count(diff); i++) {
        double growth = diff->means[LW_SIDE_NEW][i] - diff->means[LW_SIDE_OLD][i];
        const char *change = lw_mean_text(report, growth);
        lw_say(report, "  %-14s %10s %10s %10s", lw_measure_names[i],
               lw_mean_text(report, diff->means[LW_SIDE_OLD][i]),
               lw_mean_text(report, diff->means[LW_SIDE_NEW][i]),
               growth > 0 && strcmp(change, "0") != 0 ? LW_TEXT(report, "+%s", change) : change);
    }
}

static double growth_of(const lw_path_pair *pair, lw_call_measure measure)
{
    return fabs((double)pair->counts[LW_SIDE_NEW][measure] -
                (double)pair->counts[LW_SIDE_OLD][measure]);
}

/* Those over budget first, then the heaviest, then those that changed the most. */
static int compare_pairs(const void *first, const void *second)
{
    const lw_path_pair *a = *(const lw_path_pair *const *)first,
                       *b = *(const lw_path_pair *const *)second;
    if (!a->excess != !b->excess)
        return a->excess ? -1 : 1;
    if (a->weight != b->weight)
        return LW_COMPARE(b->weight, a->weight);
    int order = LW_COMPARE(growth_of(b, LW_MEASURE_LINES), growth_of(a, LW_MEASURE_LINES));
    return order ? order : LW_COMPARE(a, b);
}

static const char *with_name(lw_printout *report, const char *text, const char *name, size_t index,
                             size_t count)
{
    if (index < MOST_NAMED)
        return LW_TEXT(report, "%s%s%s", text, index ? ", " : "", name);
    return index == MOST_NAMED ? LW_TEXT(report, "%s and %zu more", text, count - MOST_NAMED)
                               : text;
}

static void write_own_fields(const lw_diff *diff, lw_printout *report, const lw_path_pair *pair,
                             lw_diff_side side)
{
    const char *text = "";
    for (size_t i = 0; i < pair->own_field_counts[side]; i++)
        text = with_name(report, text, diff->fields.items[pair->own_fields[side][i]].accesses.name,
                         i, pair->own_field_counts[side]);
    if (*text)
        lw_say_in(report, LW_STYLE_FAINT, "%23s%s %s", "", side == LW_SIDE_NEW ? "gains" : "loses",
                  text);
}

static void write_pair(const lw_diff *diff, lw_printout *report, const lw_path_pair *pair)
{
    const char *counts = "";
    for (size_t i = 0; i < measure_count(diff); i++)
        counts = LW_TEXT(report, "%s %13s%s", counts,
                         change_text(report, (double)pair->counts[LW_SIDE_OLD][i],
                                     (double)pair->counts[LW_SIDE_NEW][i]),
                         pair->excess >> i & 1 ? "!" : " ");
    lw_say_in(report, pair->excess ? LW_STYLE_WARNING : LW_STYLE_PLAIN,
              "%6" PRIu32 " %6" PRIu32 "%s %6s%s %s", pair->paths[LW_SIDE_OLD]->number,
              pair->paths[LW_SIDE_NEW]->number, pair->is_nearest ? "~" : " ",
              lw_weight_text(report, pair->weight), counts,
              lw_condition_text(report, pair->paths[LW_SIDE_NEW]->leaf));
    if (diff->pairs.count > 1) {
        write_own_fields(diff, report, pair, LW_SIDE_NEW);
        write_own_fields(diff, report, pair, LW_SIDE_OLD);
    }
}

static void write_pairs(const lw_diff *diff, lw_printout *report)
{
    LW_VECTOR(const lw_path_pair *) changed = {0};
    LW_EACH (pair, diff->pairs)
        if (lw_pair_differs(pair))
            LW_PUSH(changed, pair);
    LW_SORT(changed, compare_pairs);
    const char *names = "";
    for (size_t i = 0; i < measure_count(diff); i++)
        names = LW_TEXT(report, "%s %13s ", names, lw_measure_names[i]);
    if (changed.count)
        lw_say_heading(report, "   old    new  weight%s condition in the new build", names);
    else
        lw_say_heading(report, "Every path has the same counts and the same fields.");
    for (size_t i = 0; i < LW_MIN(changed.count, LW_PRINTED_ROWS); i++)
        write_pair(diff, report, changed.items[i]);
    lw_say_more(report, changed.count);
    free((void *)changed.items);
}

static bool is_on_one_side(const lw_field_account *field)
{
    return field->is_touched[LW_SIDE_OLD] != field->is_touched[LW_SIDE_NEW];
}

/* Gained, lost, and then the others; each by offset. */
static int compare_changes(const void *first, const void *second)
{
    const lw_field_account *a = *(const lw_field_account *const *)first,
                           *b = *(const lw_field_account *const *)second;
    int left = 2 * a->is_touched[LW_SIDE_OLD] + a->is_touched[LW_SIDE_NEW],
        right = 2 * b->is_touched[LW_SIDE_OLD] + b->is_touched[LW_SIDE_NEW];
    lw_diff_side side = a->is_touched[LW_SIDE_NEW] ? LW_SIDE_NEW : LW_SIDE_OLD;
    int order =
        left != right ? LW_COMPARE(left, right) : LW_COMPARE(a->offsets[side], b->offsets[side]);
    return order ? order : LW_COMPARE(a, b);
}

static void write_field(lw_printout *reports[LW_DIFF_SIDES], const lw_field_account *field)
{
    lw_diff_side side = field->is_touched[LW_SIDE_NEW] ? LW_SIDE_NEW : LW_SIDE_OLD;
    lw_printout *report = reports[side];
    const char *sign = !is_on_one_side(field) ? " " : side == LW_SIDE_NEW ? "+" : "-";
    const char *place = field->member ? LW_TEXT(report, "%s in line %" PRIu64, field->member,
                                                field->offsets[side] / LW_LINE_SIZE)
                                      : field->accesses.name;
    lw_say(report, "  %s %s: %s accesses  %s", sign, place, account_text(report, &field->accesses),
           field->first_uses[side] ? lw_name_position(report->names, field->first_uses[side]) : "");
}

static uint64_t line_of(const lw_field_account *field, lw_diff_side side)
{
    return field->offsets[side] / LW_LINE_SIZE;
}

static int compare_lines(const void *first, const void *second)
{
    const lw_field_account *a = *(const lw_field_account *const *)first,
                           *b = *(const lw_field_account *const *)second;
    int order = LW_COMPARE(line_of(a, LW_SIDE_NEW), line_of(b, LW_SIDE_NEW));
    order = order ? order : LW_COMPARE(a->offsets[LW_SIDE_OLD], b->offsets[LW_SIDE_OLD]);
    return order ? order : LW_COMPARE(a, b);
}

/* One new line, and the old ones that its fields came from. */
static void write_gathering(lw_printout *report, const lw_field_account *const *fields,
                            size_t count)
{
    const char *lines = "", *names = "";
    for (size_t i = 0; i < count; i++) {
        if (!i || line_of(fields[i], LW_SIDE_OLD) != line_of(fields[i - 1], LW_SIDE_OLD))
            lines = LW_TEXT(report, "%s%s%" PRIu64, lines, i ? "," : "",
                            line_of(fields[i], LW_SIDE_OLD));
        const char *name = strrchr(fields[i]->member, '.');
        names = with_name(report, names, name ? name + 1 : fields[i]->member, i, count);
    }
    lw_say(report, "    line %2" PRIu64 " <- %-14s %s", line_of(*fields, LW_SIDE_NEW), lines,
           names);
}

static void write_moves(lw_printout *report, field_list *kept)
{
    size_t moved = 0;
    LW_EACH (field, *kept)
        moved += line_of(*field, LW_SIDE_OLD) != line_of(*field, LW_SIDE_NEW);
    if (!moved)
        return;
    lw_say(report, "    %zu of the %zu fields that both builds touch changed lines:", moved,
           kept->count);
    LW_SORT(*kept, compare_lines);
    for (size_t first = 0, end = 0, rows = 0; first < kept->count && rows < MOST_LINES;
         first = end, rows++) {
        while (end < kept->count &&
               line_of(kept->items[end], LW_SIDE_NEW) == line_of(kept->items[first], LW_SIDE_NEW))
            end++;
        write_gathering(report, kept->items + first, end - first);
    }
}

static void write_owner(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES], uint32_t owner)
{
    const lw_account *lines = &diff->owners.items[owner];
    field_list changed = {0}, kept = {0};
    LW_EACH (field, diff->fields) {
        if (field->owner == owner &&
            (is_on_one_side(field) || lw_account_differs(&field->accesses)))
            LW_PUSH(changed, field);
        if (field->owner == owner && !is_on_one_side(field) && field->member)
            LW_PUSH(kept, field);
    }
    if (changed.count || lw_account_differs(lines))
        lw_say_heading(reports[LW_SIDE_NEW], "%s, lines: %s", lines->name,
                       account_text(reports[LW_SIDE_NEW], lines));
    LW_SORT(changed, compare_changes);
    size_t shown = 0;
    for (; shown < changed.count &&
           shown < (is_on_one_side(changed.items[shown]) ? 2 : 1) * LW_PRINTED_ROWS;
         shown++)
        write_field(reports, changed.items[shown]);
    lw_say_more(reports[LW_SIDE_NEW], changed.count - shown + LW_PRINTED_ROWS);
    if (lw_account_differs(lines))
        write_moves(reports[LW_SIDE_NEW], &kept);
    lw_line_maps maps = {0};
    lw_diff_add_maps(diff, owner, &maps);
    lw_line_maps_write_text(maps, &reports[LW_SIDE_NEW]->page);
    free((void *)changed.items);
    free((void *)kept.items);
}

static int compare_accounts(const void *first, const void *second)
{
    const lw_account *a = *(const lw_account *const *)first,
                     *b = *(const lw_account *const *)second;
    int order = LW_COMPARE(fabs(b->counts[LW_SIDE_NEW] - b->counts[LW_SIDE_OLD]),
                           fabs(a->counts[LW_SIDE_NEW] - a->counts[LW_SIDE_OLD]));
    return order ? order : LW_COMPARE(a, b);
}

static void write_owners(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES])
{
    LW_VECTOR(const lw_account *) owners = {0};
    LW_EACH (owner, diff->owners)
        LW_PUSH(owners, owner);
    LW_SORT(owners, compare_accounts);
    LW_EACH (owner, owners)
        write_owner(diff, reports, (uint32_t)(*owner - diff->owners.items));
    free((void *)owners.items);
}

static void write_functions(const lw_diff *diff, lw_printout *report)
{
    LW_VECTOR(const lw_account *) changed = {0};
    LW_EACH (function, diff->functions)
        if (lw_account_differs(function))
            LW_PUSH(changed, function);
    LW_SORT(changed, compare_accounts);
    if (changed.count && diff->functions.count > 1) {
        lw_say_heading(report, "%18s  function", "instructions");
        for (size_t i = 0; i < LW_MIN(changed.count, LW_PRINTED_ROWS); i++)
            lw_say(report, "%18s  %s", account_text(report, changed.items[i]),
                   changed.items[i]->name);
        lw_say_more(report, changed.count);
    }
    free((void *)changed.items);
}

static void write_verdict(const lw_diff *diff, lw_printout *report)
{
    if (diff->over_budget) {
        fputc('\n', report->page.file);
        lw_say_in(report, LW_STYLE_WARNING, "Over budget: %s, where marked with !.",
                  lw_name_count(report->names, diff->over_budget, "path", "paths"));
    } else if (lw_budget_is_set(&diff->question->budget)) {
        lw_say_heading(report, "Within budget%s.",
                       lw_diff_is_complete(diff) ? "" : ", as far as the paths go");
    }
}

static void write_doubts(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES])
{
    lw_printout *report = reports[LW_SIDE_NEW];
    for (lw_diff_side side = 0; side < LW_DIFF_SIDES; side++) {
        const lw_mix *mix = diff->question->mixes[side];
        bool falls_short = !lw_diff_is_complete(diff) && !lw_mix_is_complete(mix);
        if (falls_short || mix->distillate->gaps.count)
            lw_say_heading(report, "In the %s build:", side == LW_SIDE_OLD ? "old" : "new");
        if (falls_short)
            lw_say_doubts(reports[side], mix);
        else
            lw_say_omissions(reports[side], mix->distillate);
    }
    lw_say_unsolved(report, diff->unsolved);
}

void lw_diff_write_text(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES])
{
    lw_printout *report = reports[LW_SIDE_NEW];
    write_subject(diff, report);
    write_totals(diff, report);
    write_pairs(diff, report);
    if (diff->nearest)
        lw_say_in(report, LW_STYLE_FAINT,
                  "  ~ The other build has no path for the same input; this is its nearest.");
    write_owners(diff, reports);
    write_functions(diff, report);
    lw_say_definitions(report);
    write_doubts(diff, reports);
    write_verdict(diff, report);
}

static void write_change(const lw_diff *diff, lw_printout *report)
{
    const char *old = lw_mean_text(report, diff->means[LW_SIDE_OLD][LW_MEASURE_LINES]),
               *new = lw_mean_text(report, diff->means[LW_SIDE_NEW][LW_MEASURE_LINES]);
    lw_say(report, "An average call touches %s line%s%s.", new, strcmp(new, "1") == 0 ? "" : "s",
           strcmp(old, new) == 0 ? ", as before" : LW_TEXT(report, " instead of %s", old));
}

void lw_diff_write_html(const lw_diff *diff, lw_printout *reports[LW_DIFF_SIDES])
{
    lw_printout *report = reports[LW_SIDE_NEW];
    lw_html_begin_words(report->html, "answer");
    write_change(diff, report);
    write_verdict(diff, report);
    lw_html_begin_words(report->html, "question");
    write_subject(diff, report);
    lw_html_begin_words(report->html, "doubts");
    write_doubts(diff, reports);
    lw_line_maps maps = {0};
    for (uint32_t owner = 0; owner < diff->owners.count; owner++)
        lw_diff_add_maps(diff, owner, &maps);
    lw_html_add_maps(report->html, maps);
    lw_html_begin_json(report->html, "result");
    lw_diff_write_json(diff, reports);
}
