/* Lines, numbers and paths, worded alike by every projector. */
#include "project/report.h"

#include "project/example.h"
#include "show/json.h"

#include <inttypes.h>

void lw_say_line(lw_printout *report, lw_style style, char *line)
{
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ')
        line[--length] = '\0';
    lw_page_write(&report->page, style, line);
    fputc('\n', report->page.file);
    free(line);
}

void lw_say_more(lw_printout *report, size_t rows)
{
    if (rows > LW_PRINTED_ROWS)
        lw_say_in(report, LW_STYLE_FAINT, "  and %zu more, which --format json lists",
                  rows - LW_PRINTED_ROWS);
}

void lw_say_definitions(lw_printout *report)
{
    lw_names_write_some_definitions(report->names, LW_PRINTED_ROWS, report->page.file);
}

void lw_say_doubts(lw_printout *report, const lw_mix *mix)
{
    const lw_share *example = NULL;
    size_t incomplete = 0;
    LW_EACH (share, mix->paths)
        if (!lw_share_is_complete(mix, share) && incomplete++ == 0)
            example = share;
    if (example) {
        fputc('\n', report->page.file);
        lw_say_in(report, LW_STYLE_WARNING,
                  "Incomplete: %zu of %zu paths stop early, and count only as far as they go.",
                  incomplete, mix->paths.count);
        lw_say(report, "Path %" PRIu32 " is %s", example->number,
               lw_name_end(report->names, example->leaf));
    }
    lw_say_omissions(report, mix->distillate);
}

void lw_say_omissions(lw_printout *report, const lw_distillate *distillate)
{
    if (distillate->loss || distillate->gaps.count)
        fputc('\n', report->page.file);
    if (distillate->loss)
        lw_say_in(report, LW_STYLE_WARNING, "Incomplete: %s", distillate->loss);
    if (distillate->gaps.count)
        lw_say(report, "Not counted: what %s%s touched, which was not recorded.",
               distillate->gaps.items[0], distillate->gaps.count > 1 ? " and other code" : "");
}

void lw_say_unsolved(lw_printout *report, size_t paths)
{
    if (paths)
        lw_say_in(report, LW_STYLE_WARNING,
                  "Incomplete: %s left out, for want of an input that takes %s in under %d steps.",
                  lw_name_count(report->names, paths, "path is", "paths are"),
                  paths == 1 ? "it" : "them", LW_MOST_CALL_EVENTS);
}

const char *lw_mean_text(lw_printout *report, double mean)
{
    char *text = LW_TEXT(report, "%.*f", mean > -0.1 && mean < 0.1 ? 3 : 2, mean);
    char *end = text + strlen(text);
    while (end[-1] == '0')
        end--;
    end[-(end[-1] == '.')] = '\0';
    return strcmp(text, "-0") == 0 ? "0" : text;
}

const char *lw_weight_text(lw_printout *report, double weight)
{
    double percent = 100 * weight;
    if (percent > 0 && percent < 0.05)
        return "<0.1%";
    bool is_extreme = (percent > 0 && percent < 0.95) || (percent > 99.05 && percent < 99.95);
    return LW_TEXT(report, "%.*f%%", is_extreme, percent);
}

const char *lw_condition_text(lw_printout *report, uint32_t leaf)
{
    const size_t longest = 80;
    return lw_name_last_branches(report->names, leaf, longest);
}

const char *lw_mix_text(lw_printout *report, const lw_mix *mix)
{
    static const char *const weightings[] = {
        [LW_WEIGHTS_EQUAL] = "equally",
        [LW_WEIGHTS_RECORDED] = "as recorded",
        [LW_WEIGHTS_GIVEN] = "as given",
    };
    const char *all = lw_name_count(report->names, mix->all_paths, "path", "paths");
    if (mix->paths.count < mix->all_paths)
        all = LW_TEXT(report, "%zu of %s", mix->paths.count, all);
    return mix->paths.count > 1
               ? LW_TEXT(report, "%s, weighted %s", all, weightings[mix->weighting])
               : all;
}

const char *lw_subject_text(lw_printout *report, const lw_mix *mix)
{
    return LW_TEXT(report, "%s (%s level): %s.", mix->distillate->function,
                   lw_name_level(mix->distillate->level), lw_mix_text(report, mix));
}

size_t lw_heaviest_paths(const lw_mix *mix, size_t places[LW_PRINTED_ROWS])
{
    size_t count = 0;
    for (size_t i = 0; i < mix->paths.count; i++) {
        if (count == LW_PRINTED_ROWS) {
            size_t lightest = 0;
            for (size_t j = 1; j < count; j++)
                if (mix->paths.items[places[j]].weight <= mix->paths.items[places[lightest]].weight)
                    lightest = j;
            if (mix->paths.items[i].weight <= mix->paths.items[places[lightest]].weight)
                continue;
            memmove(places + lightest, places + lightest + 1,
                    (--count - lightest) * sizeof *places);
        }
        places[count++] = i;
    }
    return count;
}

void lw_json_number(FILE *file, const char *before, double number)
{
    fputs_unlocked(before, file);
    if (number >= 0 && number < 0x1p53 && number == (double)(uint64_t)number)
        fprintf(file, "%" PRIu64, (uint64_t)number);
    else
        fprintf(file, "%.9g", number);
}

void lw_json_open_mix(FILE *file, const lw_mix *mix, bool is_complete)
{
    static const char *const weightings[] = {
        [LW_WEIGHTS_EQUAL] = "equal",
        [LW_WEIGHTS_RECORDED] = "recorded",
        [LW_WEIGHTS_GIVEN] = "given",
    };
    fputs("{\"function\": ", file);
    lw_write_quoted(file, mix->distillate->function);
    lw_json_member(file, "level", lw_name_level(mix->distillate->level));
    fprintf(file, ", \"complete\": %s, \"exhaustive\": %s", lw_json_truth(is_complete),
            lw_json_truth(mix->distillate->coverage == LW_COVERAGE_EXHAUSTIVE));
    lw_json_member(file, "weights", weightings[mix->weighting]);
}
