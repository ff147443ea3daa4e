/* Groups members into units, decides which must stay, and lays them out. */
#include "layout/shape.h"

#include "program/names.h"
#include "support/bits.h"

#define LARGEST_STRUCT (UINT64_C(1) << 30)

static bool is_record(const lw_type *type)
{
    return type && (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION);
}

static bool is_undeclared(const lw_member *member)
{
    return member->name ? strncmp(member->name, "_vptr", strlen("_vptr")) == 0 : !member->spelling;
}

static bool declares(const lw_member *member, const char *name)
{
    if (member->name)
        return strcmp(member->name, name) == 0;
    for (size_t i = 0; member->type && i < member->type->member_count; i++)
        if (declares(&member->type->members[i], name))
            return true;
    return false;
}

static void find_units(lw_shape *shape)
{
    const lw_type *type = shape->type;
    for (size_t i = 0; i < type->member_count; i++) {
        const lw_member *member = &type->members[i];
        uint64_t natural = shape->is_packed ? 1 : lw_type_alignment(member->type);
        uint64_t alignment =
            lw_is_power_of_two(member->alignment) ? LW_MAX(natural, member->alignment) : natural;
        if (i && member->bit_size && member[-1].bit_size && type->kind == LW_TYPE_STRUCT)
            LW_LAST(shape->units).member_count++;
        else
            LW_PUSH(shape->units, {member, 1, alignment});
        if (is_undeclared(member))
            shape->undeclared = shape->units.count;
    }
}

static bool keep_through(lw_shape *shape, const char *name, lw_error *error)
{
    lw_near_names near = {.wanted = name};
    size_t kept = 0;
    LW_EACH (unit, shape->units) {
        for (const lw_member *m = unit->members; m < unit->members + unit->member_count; m++) {
            if (declares(m, name))
                kept = (size_t)(unit - shape->units.items) + 1;
            if (m->name)
                lw_near_names_add(&near, m->name);
        }
    }
    char *suggestion = lw_near_names_finish(&near);
    if (!kept)
        lw_error_set(error, "--keep: %s has no member '%s'%s", shape->type->name, name, suggestion);
    free(suggestion);
    shape->first_free = LW_MAX(shape->first_free, kept);
    return kept;
}

bool lw_shape_of(const lw_type *type, const char *keep, lw_shape *shape, lw_error *error)
{
    *shape = (lw_shape){
        .type = type, .alignment = lw_type_alignment(type), .is_packed = lw_type_is_packed(type)};
    bool fits = type->size <= LARGEST_STRUCT;
    for (const lw_member *m = type->members; m < type->members + type->member_count; m++)
        fits &= m->type && m->bit_offset / 8 <= type->size && m->type->size <= LARGEST_STRUCT;
    if (!fits)
        return LW_FAIL(error, "%s is over 1G, or has members of unknown types", type->name);
    find_units(shape);

    /* C code casts between a struct and a struct that it starts with. */
    const lw_member *first = type->members, *last = first + type->member_count - 1;
    shape->first_free = LW_MAX(shape->undeclared, (size_t)(first->name && is_record(first->type)));
    shape->after_free =
        type->kind == LW_TYPE_UNION ? 0 : shape->units.count - lw_type_is_open_ended(last->type);
    bool is_kept = !keep || keep_through(shape, keep, error);
    shape->after_free = LW_MAX(shape->after_free, shape->first_free);
    return is_kept;
}

static const char *members_text(const lw_member *members, size_t count, lw_arena *arena)
{
    const char *first = count ? lw_unit_name(&(lw_unit){members, 1, 0}, arena) : "";
    if (count < 2)
        return lw_arena_format(arena, "{%s}", first);
    return lw_arena_format(arena, "{%s, %s%s}", first, count > 2 ? "..., " : "",
                           lw_unit_name(&(lw_unit){members + count - 1, 1, 0}, arena));
}

const char *lw_unit_name(const lw_unit *unit, lw_arena *arena)
{
    const lw_type *type = unit->members->type;
    if (unit->member_count > 1)
        return members_text(unit->members, unit->member_count, arena);
    if (unit->members->name || !type)
        return unit->members->name ? unit->members->name : "?";
    if (type->name)
        return type->name;
    return lw_arena_format(arena, "%s %s", type->kind == LW_TYPE_UNION ? "union" : "struct",
                           members_text(type->members, type->member_count, arena));
}

static uint64_t bits_of(const lw_member *member)
{
    return member->bit_size ? member->bit_size : 8 * member->type->size;
}

static lw_extent bytes_between(uint64_t first_bit, uint64_t end_bit)
{
    return (lw_extent){first_bit / 8, (end_bit + 7) / 8 - first_bit / 8};
}

lw_arrangement lw_arrangement_new(const lw_shape *shape)
{
    lw_arrangement original = {LW_NEW(uint32_t, shape->units.count),
                               LW_NEW(lw_extent, shape->units.count), shape->type->size, true};
    for (uint32_t i = 0; i < shape->units.count; i++) {
        const lw_unit *unit = &shape->units.items[i];
        const lw_member *last = unit->members + unit->member_count - 1;
        original.order[i] = i;
        original.extents[i] =
            bytes_between(unit->members->bit_offset, last->bit_offset + bits_of(last));
    }
    return original;
}

void lw_arrangement_free(lw_arrangement *arrangement)
{
    free(arrangement->order);
    free(arrangement->extents);
}

/* A bit-field takes the next bits, unless it would then cross a boundary of its type. */
static uint64_t start_of_bits(const lw_shape *shape, const lw_member *member, uint64_t bit)
{
    uint64_t word = 8 * member->type->size;
    if (lw_is_power_of_two(member->alignment))
        return lw_align_up(bit, 8 * (uint64_t)member->alignment);
    bool crosses = lw_is_power_of_two(word) && bit % word + member->bit_size > word;
    return crosses && !shape->is_packed ? lw_align_up(bit, word) : bit;
}

static lw_extent place_unit(const lw_shape *shape, const lw_unit *unit, uint64_t *bit)
{
    const lw_member *member = unit->members;
    uint64_t start = member->bit_size ? start_of_bits(shape, member, *bit)
                                      : lw_align_up(*bit, 8 * unit->alignment);
    *bit = start + bits_of(member);
    while (++member < unit->members + unit->member_count)
        *bit = start_of_bits(shape, member, *bit) + member->bit_size;
    return bytes_between(start, *bit);
}

void lw_arrange(const lw_shape *shape, lw_arrangement *arrangement)
{
    /* A member of a class may be in the padding at the end of its base. */
    uint64_t bit = 0;
    if (shape->undeclared) {
        const lw_member *base = shape->units.items[shape->undeclared - 1].members;
        bit = base->bit_offset + bits_of(base);
        if (shape->undeclared < shape->units.count)
            bit = LW_MIN(bit, base[1].bit_offset);
    }
    for (size_t i = shape->undeclared; i < shape->units.count; i++) {
        uint32_t unit = arrangement->order[i];
        arrangement->extents[unit] = place_unit(shape, &shape->units.items[unit], &bit);
    }
    arrangement->size = lw_align_up((bit + 7) / 8, shape->alignment);
    arrangement->is_original = false;
}
