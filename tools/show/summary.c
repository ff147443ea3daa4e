/* Counts a distillate's paths, and groups the incomplete ones by why and where they stop. */
#include "show/summary.h"

#include "show/naming.h"
#include "show/show.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/search.h"

enum {
    OBSTACLES_SHOWN = 5,
    GAPS_SHOWN = 8,
    LOOPING_SHOWN = 4,
    DEFINITIONS_SHOWN = 4,
};

static void add_length(lw_path_summary *summary, lw_progress progress)
{
    if (progress.repeats) {
        summary->looping++;
    } else {
        lw_extremes_include(&summary->instructions, progress.instructions);
        lw_extremes_include(&summary->accesses, progress.accesses);
    }
}

/* Where such a path stands says nothing, and they can be thousands. */
static bool is_left_out(const lw_path_summary *summary, uint32_t leaf)
{
    return summary->distillate->nodes.items[leaf].end >= LW_END_GIVEN_UP;
}

static void add_obstacle(lw_path_summary *summary, lw_map *numbers, uint32_t leaf)
{
    const char *text = is_left_out(summary, leaf) ? lw_name_ending(summary->names, leaf).reason
                                                  : lw_name_end(summary->names, leaf);
    uint64_t *number = lw_map_at(numbers, lw_hash_bytes(text, strlen(text)));
    if (!*number) {
        LW_PUSH(summary->obstacles, (lw_obstacle){leaf, 0, is_left_out(summary, leaf)});
        *number = summary->obstacles.count;
    }
    summary->obstacles.items[*number - 1].paths++;
    summary->incomplete++;
    lw_names_tidy(summary->names);
}

static int by_falling_paths(const void *left, const void *right)
{
    const lw_obstacle *a = left, *b = right;
    if (a->is_left_out != b->is_left_out)
        return a->is_left_out - b->is_left_out;
    if (a->paths != b->paths)
        return a->paths > b->paths ? -1 : 1;
    return LW_COMPARE(a->leaf, b->leaf);
}

lw_path_summary lw_summary_new(const lw_distillate *distillate)
{
    lw_path_summary summary = {.distillate = distillate,
                               .names = lw_names_new(distillate),
                               .instructions.least = UINT64_MAX,
                               .accesses.least = UINT64_MAX};
    lw_map numbers = {0};
    for (uint32_t i = 0; i < distillate->nodes.count; i++) {
        if (!lw_node_is_path(&distillate->nodes.items[i]))
            continue;
        summary.paths++;
        summary.calls += distillate->nodes.items[i].count;
        add_length(&summary, lw_names_progress(summary.names, i));
        if (!lw_end_is_complete(distillate->nodes.items[i].end))
            add_obstacle(&summary, &numbers, i);
    }
    lw_map_free(&numbers);
    LW_SORT(summary.obstacles, by_falling_paths);
    return summary;
}

void lw_summary_free(lw_path_summary *summary)
{
    lw_names_free(summary->names);
    free(summary->obstacles.items);
}

static const char *name_extremes(lw_names *names, lw_extremes extremes, const char *one,
                                 const char *many)
{
    const char *most = lw_name_count(names, extremes.most, one, many);
    if (extremes.least == extremes.most)
        return most;
    return LW_NAMES_FORMAT(names, "%s %s", lw_name_count(names, extremes.least, "to", "to"), most);
}

static void write_plain_lengths(const lw_path_summary *summary, FILE *file)
{
    const char *which = summary->paths > 1 ? " a path" : "";
    fprintf(file, "  %s and %s%s\n",
            name_extremes(summary->names, summary->instructions, "instruction", "instructions"),
            name_extremes(summary->names, summary->accesses, "access", "accesses"),
            summary->looping ? " without a repeat" : which);
}

static void write_looping_lengths(const lw_path_summary *summary, FILE *file)
{
    lw_names *names = summary->names;
    lw_node_list leaves = {0};
    lw_distillate_paths(summary->distillate, &leaves);
    size_t shown = 0;
    for (size_t i = 0; i < leaves.count && shown < LOOPING_SHOWN; i++) {
        if (!lw_names_progress(names, leaves.items[i]).repeats)
            continue;
        fputs("  ", file);
        lw_write_visible(file, lw_name_lengths(names, leaves.items[i], " and "));
        fprintf(file, " on path %zu\n", i + 1);
        shown++;
    }
    if (summary->looping > shown)
        fprintf(file, "  and %s with a repeat\n",
                lw_name_count(names, summary->looping - shown, "more path", "more paths"));
    free(leaves.items);
}

static void write_gaps(const lw_distillate *distillate, const lw_page *page)
{
    for (size_t i = 0; i < LW_MIN(distillate->gaps.count, GAPS_SHOWN); i++) {
        fputs(i ? ", " : "  gaps, whose accesses are not known: ", page->file);
        lw_page_write(page, LW_STYLE_WARNING, distillate->gaps.items[i]);
    }
    if (distillate->gaps.count > GAPS_SHOWN)
        fprintf(page->file, " and %zu more", distillate->gaps.count - GAPS_SHOWN);
    fputs(distillate->gaps.count ? "\n" : "", page->file);
}

void lw_summary_write_heading(const lw_path_summary *summary, const lw_page *page)
{
    lw_names *names = summary->names;
    lw_page_write(page, LW_STYLE_STRONG, summary->distillate->function);
    fprintf(page->file, ": %s", lw_name_count(names, summary->paths, "path", "paths"));
    if (summary->distillate->coverage == LW_COVERAGE_COUNTED)
        fprintf(page->file, " from %s",
                lw_name_count(names, summary->calls, "recorded call", "recorded calls"));
    fputs(", ", page->file);
    if (summary->incomplete)
        lw_page_write(page, LW_STYLE_WARNING,
                      lw_name_count(names, summary->incomplete, "incomplete", "incomplete"));
    else if (summary->distillate->coverage != LW_COVERAGE_EXHAUSTIVE)
        fputs("not exhaustive", page->file);
    else
        lw_page_write(page, LW_STYLE_GOOD, "complete");
    fprintf(page->file, " (%s level)\n",
            summary->distillate->level == LW_LEVEL_IR ? "IR" : "machine");
    if (summary->paths > summary->looping)
        write_plain_lengths(summary, page->file);
    if (summary->looping)
        write_looping_lengths(summary, page->file);
    write_gaps(summary->distillate, page);
    if (summary->distillate->loss) {
        fputs("  incomplete: ", page->file);
        lw_page_write(page, LW_STYLE_WARNING, summary->distillate->loss);
        fputc('\n', page->file);
    }
}

void lw_summary_write_obstacles(const lw_path_summary *summary, const lw_page *page)
{
    lw_names *names = summary->names;
    size_t left = summary->incomplete;
    for (size_t i = 0; i < summary->obstacles.count; i++) {
        lw_obstacle obstacle = summary->obstacles.items[i];
        if (i >= OBSTACLES_SHOWN && !obstacle.is_left_out)
            continue;
        lw_ending ending = lw_name_ending(names, obstacle.leaf);
        fprintf(page->file, "  %s",
                lw_name_count(names, obstacle.paths, "path stops", "paths stop"));
        if (!obstacle.is_left_out) {
            fputs(" at ", page->file);
            lw_page_write(page, LW_STYLE_STRONG, ending.source ? ending.source : "the entry");
        }
        fputs(": ", page->file);
        lw_page_write(page, LW_STYLE_WARNING, ending.reason);
        fputs("\n    to go on, ", page->file);
        lw_page_write(page, LW_STYLE_PLAIN, ending.hint);
        fputc('\n', page->file);
        left -= obstacle.paths;
    }
    if (left)
        fprintf(page->file, "  %s elsewhere\n",
                lw_name_count(names, left, "more path stops", "more paths stop"));
}

const char *lw_general_precondition(const lw_distillate *distillate, size_t index)
{
    static const char *const always[] = {
        "every access is to valid memory",
        "distinct pointers do not overlap: what is written through one is not read through another",
    };
    if (index < LW_COUNT(always))
        return always[index];
    index -= LW_COUNT(always);
    return index < distillate->notes.count ? distillate->notes.items[index] : NULL;
}

void lw_show_summary(const lw_distillate *distillate, const char *saved_as, FILE *file, bool colour)
{
    lw_page page = {file, colour};
    lw_path_summary summary = lw_summary_new(distillate);
    lw_summary_write_heading(&summary, &page);
    lw_summary_write_obstacles(&summary, &page);
    lw_names_write_some_definitions(summary.names, DEFINITIONS_SHOWN, file);
    if (saved_as) {
        fputs("Wrote ", file);
        lw_page_write(&page, LW_STYLE_STRONG, saved_as);
        fputs("; `linewise show` prints it.\n", file);
    }
    lw_summary_free(&summary);
}
