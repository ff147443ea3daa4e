/* Findings as text and as JSON. */
#include "sharing/line.h"

#include "show/escape.h"
#include "show/json.h"

#include <inttypes.h>

enum {
    FINDINGS_SHOWN = 10,
    PLACES_SHOWN = 3,
    NAMES_SHOWN = 6,
};

static const char *const kinds[] = {"false", "true", "predicted"};

static bool is_sampled(const lw_sharing *sharing)
{
    return sharing->source == LW_FROM_SAMPLES;
}

/* What the run was measured in, and how many of those there are. */
static const char *unit_of(const lw_sharing *sharing)
{
    return is_sampled(sharing) ? "samples" : "accesses";
}

static uint64_t amount_of(const lw_sharing *sharing)
{
    return is_sampled(sharing) ? sharing->samples : sharing->accesses;
}

static const char *verdict_of(const lw_sharing *sharing)
{
    return lw_has_false_sharing(sharing) ? "bad-fs" : "good";
}

static const char *pattern_of(const lw_finding *finding)
{
    return finding->has_two_writers ? "write-write" : "read-write";
}

static int lines_of(const lw_finding *finding)
{
    return finding->kind == LW_SHARING_PREDICTED ? 2 : 1;
}

typedef struct byte_map {
    char text[LW_LINE_SIZE + 1];
} byte_map;

static byte_map map_of(const lw_sharer *sharer, int line)
{
    byte_map map = {{0}};
    for (int byte = 0; byte < LW_LINE_SIZE; byte++)
        map.text[byte] = sharer->written[line] >> byte & 1 ? LW_MARK_WRITE
                         : sharer->read[line] >> byte & 1  ? LW_MARK_READ
                                                           : '.';
    return map;
}

static lw_map_lane lane_of(const lw_finding *finding, const lw_sharer *sharer, lw_arena *arena)
{
    lw_map_lane lane = {lw_arena_format(arena, "thread %" PRIu32, sharer->thread),
                        .remark = lw_list_names(&sharer->places, PLACES_SHOWN, arena)};
    for (int line = 0; line < lines_of(finding); line++) {
        byte_map map = map_of(sharer, line);
        for (size_t byte = 0, size; byte < LW_LINE_SIZE; byte += size) {
            size = strspn(map.text + byte, (char[]){map.text[byte], '\0'});
            uint64_t offset = (uint64_t)finding->offset + line * LW_LINE_SIZE + byte;
            if (map.text[byte] != '.')
                LW_PUSH(lane.marks, {(int64_t)offset, size, (lw_mark_kind)map.text[byte]});
        }
    }
    return lane;
}

lw_line_map lw_finding_map(const lw_finding *finding)
{
    lw_line_map map = {.origin = finding->offset};
    LW_EACH (cell, finding->cells)
        LW_PUSH(map.cells, *cell);
    LW_EACH (sharer, finding->sharers)
        LW_PUSH(map.lanes, lane_of(finding, sharer, &map.arena));
    return map;
}

static void write_row(const lw_page *page, const char *label, lw_style style, const char *text)
{
    fprintf(page->file, "  %-12s", label);
    lw_page_write(page, style, text);
    fputc('\n', page->file);
}

static const char *cost_of(const lw_sharing *sharing, const lw_finding *finding, lw_arena *arena)
{
    double seconds = lw_finding_seconds(sharing, finding);
    if (is_sampled(sharing))
        return lw_arena_format(arena, "up to %.2g CPU seconds, %.0f%% of the run%s", seconds,
                               100 * (double)finding->transfers / (double)sharing->accesses,
                               finding->is_confirmed ? "; confirmed by watchpoints" : "");
    return lw_arena_format(arena, "up to %s transfers between cores, about %.2g CPU seconds",
                           lw_group_digits(finding->transfers).digits, seconds);
}

static void write_finding(const lw_page *page, const lw_sharing *sharing, const lw_finding *finding,
                          lw_arena *arena)
{
    fputc('\n', page->file);
    lw_page_write(page, finding->kind == LW_SHARING_FALSE ? LW_STYLE_WARNING : LW_STYLE_STRONG,
                  lw_arena_format(arena, "%s%s sharing", kinds[finding->kind],
                                  finding->condition ? " false" : ""));
    fputs(" in ", page->file);
    lw_page_write(page, LW_STYLE_STRONG, finding->object);
    lw_page_write(page, LW_STYLE_PLAIN,
                  lw_arena_format(arena, " (%s%s%s), %s%s%s", lw_storage_name(finding->storage),
                                  finding->type ? ", " : "", finding->type ? finding->type : "",
                                  pattern_of(finding), finding->condition ? ", " : "",
                                  finding->condition ? finding->condition : ""));
    fputc('\n', page->file);
    write_row(page, "fields", LW_STYLE_PLAIN, lw_list_names(&finding->fields, NAMES_SHOWN, arena));
    write_row(page, "source", LW_STYLE_PLAIN, lw_list_names(&finding->sources, NAMES_SHOWN, arena));
    write_row(page, "cost", LW_STYLE_PLAIN, cost_of(sharing, finding, arena));
    lw_line_map map = lw_finding_map(finding);
    lw_line_map_write_text(&map, page);
    lw_line_map_free(&map);
    write_row(page, "fix", LW_STYLE_GOOD, finding->fix);
}

void lw_sharing_write_text(const lw_page *page, const lw_sharing *sharing)
{
    lw_arena arena = {0};
    fputs("Sharing: ", page->file);
    lw_page_write(
        page, lw_has_false_sharing(sharing) || sharing->doubt ? LW_STYLE_WARNING : LW_STYLE_GOOD,
        verdict_of(sharing));
    fprintf(page->file, "%s, by the findings (%s %s in %" PRIu64 " thread%s)\n",
            sharing->doubt ? " but incomplete" : "", lw_group_digits(amount_of(sharing)).digits,
            unit_of(sharing), sharing->threads, sharing->threads == 1 ? "" : "s");
    size_t shown = LW_MIN(sharing->significant_count, FINDINGS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        write_finding(page, sharing, sharing->findings.items[i], &arena);
    if (shown < sharing->findings.count)
        fprintf(page->file,
                "\nFurther findings: %zu, of which %zu negligible. --format json lists them.\n",
                sharing->findings.count - shown,
                sharing->findings.count - sharing->significant_count);
    lw_arena_free(&arena);
}

static void write_names(FILE *file, const char *key, const lw_name_set *names)
{
    fprintf(file, ", \"%s\": [", key);
    LW_EACH (name, *names) {
        fputs(name == names->items ? "" : ", ", file);
        lw_write_quoted(file, *name);
    }
    fputc(']', file);
}

static void write_sharer_json(FILE *file, const lw_finding *finding, const lw_sharer *sharer)
{
    fprintf(file, "{\"thread\": %" PRIu32 ", \"accesses\": %" PRIu64 ", \"bytes\": \"",
            sharer->thread, sharer->accesses);
    for (int line = 0; line < lines_of(finding); line++)
        fputs(map_of(sharer, line).text, file);
    fputc('"', file);
    write_names(file, "places", &sharer->places);
    write_names(file, "sources", &sharer->sources);
    fputc('}', file);
}

static void write_files(FILE *file, const lw_finding *finding)
{
    fputs(", \"files\": {", file);
    LW_EACH (site, finding->sites) {
        fputs(site == finding->sites.items ? "" : ", ", file);
        lw_write_quoted(file, site->source);
        fputs(": ", file);
        lw_write_quoted(file, site->path);
    }
    fputc('}', file);
}

static void write_finding_json(FILE *file, const lw_sharing *sharing, const lw_finding *finding)
{
    fprintf(file, "{\"kind\": \"%s\"", kinds[finding->kind]);
    lw_json_member(file, "object", finding->object);
    write_names(file, "fields", &finding->fields);
    write_names(file, "sources", &finding->sources);
    write_files(file, finding);
    lw_json_member(file, "storage", lw_storage_name(finding->storage));
    lw_json_member(file, "type", finding->type);
    lw_json_member(file, "pattern", pattern_of(finding));
    lw_json_member(file, "condition", finding->condition);
    lw_json_member(file, "fix", finding->fix);
    if (is_sampled(sharing))
        fprintf(file, ", \"confirmed\": %s", finding->is_confirmed ? "true" : "false");
    else
        fprintf(file, ", \"transfers\": %" PRIu64, finding->transfers);
    fprintf(file, ", \"seconds\": %.3g, \"offset\": %" PRId64 ", \"threads\": [",
            lw_finding_seconds(sharing, finding), finding->offset);
    LW_EACH (sharer, finding->sharers) {
        fputs(sharer == finding->sharers.items ? "\n    " : ",\n    ", file);
        write_sharer_json(file, finding, sharer);
    }
    fputs("]}", file);
}

static void write_findings_json(FILE *file, const lw_sharing *sharing, const char *key,
                                size_t first, size_t end)
{
    fprintf(file, ",\n  \"%s\": [", key);
    for (size_t i = first; i < end; i++) {
        fputs(i == first ? "\n   " : ",\n   ", file);
        write_finding_json(file, sharing, sharing->findings.items[i]);
    }
    fputc(']', file);
}

void lw_sharing_write_json(FILE *file, const lw_sharing *sharing)
{
    fprintf(file, "{\"verdict\": \"%s\"", verdict_of(sharing));
    lw_json_member(file, "source", is_sampled(sharing) ? "samples" : "findings");
    fprintf(file, ", \"complete\": %s, \"%s\": %" PRIu64 ", \"threads\": %" PRIu64,
            sharing->doubt ? "false" : "true", unit_of(sharing), amount_of(sharing),
            sharing->threads);
    write_findings_json(file, sharing, "findings", 0, sharing->significant_count);
    write_findings_json(file, sharing, "negligible", sharing->significant_count,
                        sharing->findings.count);
    fputc('}', file);
}
