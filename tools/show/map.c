/* In text, a line is a ruler, a row of names and a row for each lane, with a column for a byte. */
#include "show/map.h"

#include "show/json.h"
#include "support/search.h"

#include <inttypes.h>

enum {
    WIDTH = 64,
    TICK = 8,
    LABEL = 12,
    MOST_LINES = 32,
    MOST_LANES = 8,
};

typedef struct row {
    char text[WIDTH + 1];
} row;

typedef LW_VECTOR(int64_t) line_list;

void lw_line_map_free(lw_line_map *map)
{
    LW_EACH (lane, map->lanes)
        free(lane->marks.items);
    free(map->lanes.items);
    free(map->cells.items);
    lw_arena_free(&map->arena);
}

/* Offsets come from files, so sums of them are left to wrap. */
static int64_t plus(int64_t offset, uint64_t bytes)
{
    return (int64_t)((uint64_t)offset + bytes);
}

static bool covers(int64_t offset, uint64_t size, int64_t byte)
{
    return (uint64_t)byte - (uint64_t)offset < size;
}

static const lw_cell *cell_at(const lw_line_map *map, int64_t byte)
{
    for (size_t i = map->cells.count; i-- > 0;)
        if (covers(map->cells.items[i].offset, map->cells.items[i].size, byte))
            return &map->cells.items[i];
    return NULL;
}

/* The members of atomics and of lists, which say nothing without the one that they are in. */
static bool is_bland(const char *member)
{
    static const char *const names[] = {"counter", "refs", "next", "prev", "val", "value"};
    size_t length = strcspn(member, ".");
    for (size_t i = 0; i < LW_COUNT(names); i++)
        if (strlen(names[i]) == length && memcmp(member, names[i], length) == 0)
            return true;
    return false;
}

/* The end of a name, which is all that there is room for. */
static const char *label_of(const lw_cell *cell)
{
    const char *label = cell->name;
    if (*label == '{' || strstr(label, " {"))
        return label;
    for (const char *next = label; *next && next[1]; next++)
        if ((*next == '.' && !is_bland(next + 1)) ||
            (*next == '>' && next > cell->name && next[-1] == '-'))
            label = next + 1;
    return label;
}

/* Only ASCII is sure to take one column. */
static char take_character(const char **text)
{
    char first = *(*text)++;
    while (first & 0x80 && (**text & 0xc0) == 0x80)
        ++*text;
    return first >= ' ' && first <= '~' ? first : '?';
}

static row names_of(const lw_line_map *map, int64_t start)
{
    row row = {{0}};
    const lw_cell *last = NULL;
    const char *rest = "";
    for (int i = 0; i < WIDTH; i++) {
        const lw_cell *cell = cell_at(map, plus(start, i));
        bool is_named = cell && cell->name;
        if (cell != last)
            rest = is_named ? label_of(cell) : "";
        if (cell && !is_named)
            row.text[i] = '_';
        else if (cell != last && (cell || last->name))
            row.text[i] = cell && cell->offset != plus(start, i) ? '<' : '|';
        else
            row.text[i] = *rest ? take_character(&rest) : ' ';
        last = cell;
    }
    for (int end = WIDTH; end && row.text[end - 1] == ' ';)
        row.text[--end] = '\0';
    return row;
}

static row bytes_of(const lw_map_lane *lane, int64_t start)
{
    row row = {{0}};
    memset(row.text, '.', WIDTH);
    LW_EACH (mark, lane->marks)
        for (int i = 0; i < WIDTH; i++)
            if (covers(mark->offset, mark->size, plus(start, i)) && row.text[i] != LW_MARK_WRITE)
                row.text[i] = (char)mark->kind;
    return row;
}

static void write_lanes(const lw_line_map *map, int64_t start, const lw_page *page)
{
    size_t shown = 0;
    LW_EACH (lane, map->lanes) {
        row row = bytes_of(lane, start);
        if (strspn(row.text, ".") == WIDTH || shown++ >= MOST_LANES)
            continue;
        fprintf(page->file, "  %-*s ", LABEL - 1, lane->name);
        lw_page_write(page, strchr(row.text, LW_MARK_WRITE) ? LW_STYLE_WRITE : LW_STYLE_READ,
                      row.text);
        if (lane->remark) {
            fputs("  ", page->file);
            lw_page_write(page, LW_STYLE_PLAIN, lane->remark);
        }
        fputc('\n', page->file);
    }
    if (shown > MOST_LANES)
        fprintf(page->file, "  and %zu more\n", shown - MOST_LANES);
}

static void write_line(const lw_line_map *map, int64_t line, const lw_page *page)
{
    int64_t start = plus(map->origin, (uint64_t)line * WIDTH);
    if (map->is_numbered)
        fprintf(page->file, "  line %-*" PRId64 " ", LABEL - (int)sizeof "line ", line);
    else
        fprintf(page->file, "  %-*s", LABEL, "offset");
    for (int byte = 0; byte < WIDTH; byte += TICK)
        fprintf(page->file, byte + TICK < WIDTH ? "%-7" PRId64 " " : "%" PRId64 "\n",
                plus(start, byte));
    row names = names_of(map, start);
    if (*names.text) {
        fprintf(page->file, "  %*s", LABEL, "");
        lw_page_write(page, LW_STYLE_FAINT, names.text);
        fputc('\n', page->file);
    }
    write_lanes(map, start, page);
}

static int64_t line_of(const lw_line_map *map, int64_t offset)
{
    return plus(offset, -(uint64_t)map->origin) >> __builtin_ctz(WIDTH);
}

static int compare_lines(const void *first, const void *second)
{
    return LW_COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

void lw_line_map_write_text(const lw_line_map *map, const lw_page *page)
{
    line_list lines = {0};
    LW_EACH (lane, map->lanes) {
        LW_EACH (mark, lane->marks) {
            LW_PUSH(lines, line_of(map, mark->offset));
            LW_PUSH(lines, line_of(map, plus(mark->offset, mark->size - 1)));
        }
    }
    LW_SORT(lines, compare_lines);
    size_t count = 0;
    LW_EACH (line, lines)
        if ((line == lines.items || *line != line[-1]) && count++ < MOST_LINES)
            write_line(map, *line, page);
    if (count > MOST_LINES)
        fprintf(page->file, "  and %zu more, which --format html draws\n", count - MOST_LINES);
    free(lines.items);
}

void lw_line_maps_write_text(lw_line_maps maps, const lw_page *page)
{
    LW_EACH (map, maps) {
        fputc('\n', page->file);
        lw_page_write(page, LW_STYLE_STRONG, map->title);
        fputs(":\n", page->file);
        lw_line_map_write_text(map, page);
        lw_line_map_free(map);
    }
    free(maps.items);
}

static void open_extent(bool is_first, int64_t offset, uint64_t size, FILE *file)
{
    fprintf(file, "%s{\"offset\": %" PRId64 ", \"size\": %" PRIu64, is_first ? "" : ", ", offset,
            size);
}

static void write_lane_json(const lw_map_lane *lane, FILE *file)
{
    fputs("{\"marks\": [", file);
    LW_EACH (mark, lane->marks) {
        open_extent(mark == lane->marks.items, mark->offset, mark->size, file);
        fprintf(file, ", \"kind\": \"%c\"}", mark->kind);
    }
    fputc(']', file);
    lw_json_member(file, "name", lane->name);
    lw_json_member(file, "remark", lane->remark);
    fputc('}', file);
}

static void write_map_json(const lw_line_map *map, FILE *file)
{
    fprintf(file, "{\"origin\": %" PRId64 ", \"numbered\": %s", map->origin,
            lw_json_truth(map->is_numbered));
    lw_json_member(file, "title", map->title);
    fputs(",\n \"cells\": [", file);
    LW_EACH (cell, map->cells) {
        open_extent(cell == map->cells.items, cell->offset, cell->size, file);
        lw_json_member(file, "name", cell->name);
        lw_json_member(file, "label", cell->name ? label_of(cell) : NULL);
        fputc('}', file);
    }
    fputs("],\n \"lanes\": [", file);
    LW_EACH (lane, map->lanes) {
        fputs(lw_json_joint((size_t)(lane - map->lanes.items)), file);
        write_lane_json(lane, file);
    }
    fputs("]}", file);
}

void lw_line_maps_write_json(lw_line_maps maps, FILE *file)
{
    fputc('[', file);
    LW_EACH (map, maps) {
        fputs(map == maps.items ? "" : ",\n", file);
        write_map_json(map, file);
        lw_line_map_free(map);
    }
    fputc(']', file);
    free(maps.items);
}
