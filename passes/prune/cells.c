/* Reading and writing the cells of one object. */
#include "prune/cells.h"

#include "support/search.h"

static uint64_t shifted(uint64_t bits, int64_t bytes)
{
    return bytes >= 0 ? bits << 8 * bytes : bits >> -8 * bytes;
}

/* The bits of a read that lie under `size` bytes which start `distance` into it. */
static uint64_t overlap(int64_t distance, uint32_t size, pr_place read)
{
    int64_t start = LW_MAX(distance, 0);
    int64_t end = size == PR_ENDLESS ? read.size : LW_MIN(distance + size, (int64_t)read.size);
    return start < end ? pr_byte_mask(end - start) << 8 * start : 0;
}

/* A small piece of a pointer is only a number. A word may hold one that is not aligned, or two
 * distances; and a half of it may be such a distance, unless the word is of another type. */
static bool passes_pointers(pr_place held, pr_place read)
{
    if (LW_MIN(held.size, read.size) < PR_LEAST_ADDRESS)
        return false;
    return read.size == 8 || !held.tag || (read.tag && pr_may_alias(held.tag, read.tag));
}

static void add_part(pr_value *part, const pr_cell *cell, int64_t distance, pr_place read)
{
    uint64_t mask = overlap(distance, cell->place.size, read);
    if (!mask)
        return;
    bool is_fill = cell->place.size > 8;
    bool is_whole = !is_fill && !distance && cell->place.size == read.size;
    uint64_t cut = cell->value.set && !is_whole ? mask : 0;
    part->zeros |= cut | (shifted(cell->value.zeros, is_fill ? 0 : distance) & mask);
    part->ones |= cut | (shifted(cell->value.ones, is_fill ? 0 : distance) & mask);
    if (is_whole || passes_pointers(cell->place, read))
        part->set = cell->value.set;
}

pr_value pr_part_of(const pr_cell *cell, pr_place read)
{
    pr_value part = {0};
    if (pr_is_below(read, cell->place.offset) || pr_is_below(cell->place, read.offset))
        return part;
    int64_t distance = cell->place.offset - read.offset;
    if (!cell->place.stride && !read.stride) {
        add_part(&part, cell, distance, read);
    } else if (cell->place.size > 8) {
        add_part(&part, cell, 0, read);
    } else {
        int64_t stride = (int64_t)lw_common_divisor(cell->place.stride, read.stride);
        int64_t first = 1 - (int64_t)cell->place.size;
        for (first += pr_residue(distance - first, stride); first < read.size; first += stride)
            add_part(&part, cell, first, read);
    }
    return part;
}

/* Types count only between whole words, since programs pun the small fields of `sockaddr`. */
static bool is_visible(const pr_cell *cell, pr_place read)
{
    return read.size < 8 || pr_may_alias(cell->place.tag, read.tag);
}

size_t pr_first_cell(const pr_contents *contents, int64_t offset)
{
    size_t index;
    LW_PARTITION(index, contents->exact.count,
                 contents->exact.items[index].place.offset + 8 <= offset);
    return index;
}

static bool is_before_end(const pr_cell *cell, pr_place place)
{
    return place.stride || place.size == PR_ENDLESS ||
           cell->place.offset < place.offset + place.size;
}

#define EACH_NEAR(cell, contents, near)                                                            \
    for (pr_cell *cell = (contents)->exact.count                                                   \
                             ? (contents)->exact.items + pr_first_cell(contents, (near).offset)    \
                             : NULL;                                                               \
         cell && cell < (contents)->exact.items + (contents)->exact.count &&                       \
         is_before_end(cell, near);                                                                \
         cell++)

static void read_cell(pr_gathering *found, const pr_cell *cell, pr_place read, uint64_t wanted)
{
    pr_value part = pr_part_of(cell, read);
    pr_gather(found, (pr_value){part.zeros & wanted, part.ones & wanted, part.set});
}

static void read_vague(pr_gathering *found, const pr_contents *contents, pr_place read,
                       uint64_t wanted)
{
    LW_EACH (cell, contents->vague)
        if (is_visible(cell, read))
            read_cell(found, cell, read, wanted);
}

void pr_read_summary(pr_gathering *found, const pr_contents *contents, pr_place read,
                     uint64_t wanted)
{
    EACH_NEAR (cell, contents, read)
        if (is_visible(cell, read))
            read_cell(found, cell, read, wanted);
    read_vague(found, contents, read, wanted);
}

/* A vague store leaves out the exact cells of other types, so these do not hide it. */
uint64_t pr_read_state(pr_gathering *found, const pr_contents *contents, pr_place read)
{
    uint64_t wanted = pr_byte_mask(read.size);
    EACH_NEAR (cell, contents, read) {
        if (read.stride && !is_visible(cell, read))
            continue;
        read_cell(found, cell, read, UINT64_MAX);
        if (!read.stride && (!cell->place.tag || cell->place.size < 8 ||
                             (read.tag && pr_may_alias(cell->place.tag, read.tag))))
            wanted &= ~overlap(cell->place.offset - read.offset, cell->place.size, read);
    }
    if (wanted)
        read_vague(found, contents, read, wanted);
    return wanted;
}

static bool has_extent(const pr_cell *cell, pr_place place)
{
    return cell->place.offset == place.offset && cell->place.size == place.size &&
           cell->place.stride == place.stride;
}

static void splice(pr_cells *cells, size_t start, size_t end, const pr_cell *added, size_t count)
{
    LW_RESERVE(*cells, cells->count + count);
    memmove(cells->items + start + count, cells->items + end, (cells->count - end) * sizeof *added);
    memcpy(cells->items + start, added, count * sizeof *added);
    cells->count += count - (end - start);
}

static void insert(pr_contents *contents, pr_cell cell)
{
    size_t index = pr_first_cell(contents, cell.place.offset + 8);
    splice(&contents->exact, index, index, &cell, 1);
}

bool pr_add_behind(pr_sets *sets, pr_contents *contents, pr_cell cell)
{
    LW_EACH (other, contents->vague)
        if (other->place.tag == cell.place.tag && has_extent(other, cell.place))
            return pr_add(sets, &other->value, cell.value);
    LW_PUSH(contents->vague, cell);
    return true;
}

bool pr_add_to_summary(pr_sets *sets, pr_contents *contents, pr_cell cell)
{
    if (!pr_is_exact(cell.place))
        return pr_add_behind(sets, contents, cell);
    EACH_NEAR (other, contents, cell.place)
        if (other->place.tag == cell.place.tag && has_extent(other, cell.place))
            return pr_add(sets, &other->value, cell.value);
    insert(contents, cell);
    return true;
}

static bool is_blank(const pr_contents *contents, pr_place place)
{
    EACH_NEAR (other, contents, place)
        if (overlap(other->place.offset - place.offset, other->place.size, place))
            return false;
    LW_EACH (other, contents->vague)
        if (!pr_is_nothing(pr_part_of(other, place)))
            return false;
    return true;
}

bool pr_add_to_state(pr_sets *sets, pr_contents *contents, pr_cell cell)
{
    bool has_changed = false;
    EACH_NEAR (other, contents, cell.place) {
        if (has_extent(other, cell.place) && pr_may_alias(other->place.tag, cell.place.tag))
            return pr_add(sets, &other->value, cell.value);
        if (is_visible(&cell, other->place))
            has_changed |= pr_add(sets, &other->value, pr_part_of(&cell, other->place));
    }
    if (contents->is_overlay || !pr_is_exact(cell.place) || !is_blank(contents, cell.place))
        return pr_add_behind(sets, contents, cell) || has_changed;
    insert(contents, cell);
    return true;
}

static pr_cell piece_of(const pr_cell *cell, int64_t start, int64_t end)
{
    pr_place place = {start, 0, end - start, NULL};
    return (pr_cell){place, pr_part_of(cell, place)};
}

static int64_t end_of(const pr_cell *cell)
{
    return cell->place.size == PR_ENDLESS ? INT64_MAX : cell->place.offset + cell->place.size;
}

void pr_replace(pr_contents *contents, pr_cell cell)
{
    const pr_cell *cells = contents->exact.items;
    size_t start = pr_first_cell(contents, cell.place.offset), count = 0;
    while (start < contents->exact.count && end_of(&cells[start]) <= cell.place.offset)
        start++;
    size_t end = start;
    while (end < contents->exact.count && cells[end].place.offset < end_of(&cell))
        end++;
    pr_cell added[3];
    if (start < end && cells[start].place.offset < cell.place.offset)
        added[count++] = piece_of(&cells[start], cells[start].place.offset, cell.place.offset);
    added[count++] = cell;
    if (start < end && end_of(&cells[end - 1]) > end_of(&cell))
        added[count++] = piece_of(&cells[end - 1], end_of(&cell), end_of(&cells[end - 1]));
    splice(&contents->exact, start, end, added, count);
}

static void list_gap(pr_cells *cells, const pr_cell *fill, int64_t start, int64_t end)
{
    if (end > start && end - start <= 8)
        LW_PUSH(*cells, piece_of(fill, start, end));
    else if (end > start)
        LW_PUSH(*cells, {{start, 0, LW_MIN(end - start, PR_ENDLESS), NULL}, fill->value});
}

/* A fill of no type has been joined into each exact cell that it was later than. */
void pr_list_cells(const pr_contents *contents, pr_cells *cells)
{
    LW_EACH (cell, contents->exact)
        LW_PUSH(*cells, *cell);
    LW_EACH (vague, contents->vague) {
        if (vague->place.size <= 8 || vague->place.tag) {
            LW_PUSH(*cells, *vague);
            continue;
        }
        int64_t start = vague->place.offset;
        EACH_NEAR (cell, contents, vague->place) {
            list_gap(cells, vague, start, cell->place.offset);
            start = LW_MAX(start, end_of(cell));
        }
        list_gap(cells, vague, start, end_of(vague));
    }
}

void pr_contents_free(pr_contents *contents)
{
    free(contents->exact.items);
    free(contents->vague.items);
}
