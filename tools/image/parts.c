/* Splits a parameter into the scalars that each get a symbol. */
#include "image/passing.h"

enum {
    WORD = 8,
    MAX_PARTS = 64, /* the rest of a large struct is read from the stack like any other memory */
    MAX_STEPS = 1024,
};

typedef struct splitter {
    lw_arena *arena;
    image_parts *parts;
    uint64_t covered, end; /* in bits */
    unsigned steps;
} splitter;

static bool is_full(const splitter *splitter)
{
    return splitter->parts->count >= MAX_PARTS || splitter->steps > MAX_STEPS;
}

static void add(splitter *splitter, image_part part)
{
    if (part.width == 0 || part.bit_offset < splitter->covered ||
        part.bit_offset >= splitter->end || part.width > 64)
        return;
    LW_PUSH(*splitter->parts, part);
    splitter->covered = part.bit_offset + part.width;
}

static void split(splitter *splitter, const char *name, const lw_type *type, uint64_t bit_offset);

static void split_member(splitter *splitter, const char *owner, const lw_member *member,
                         uint64_t bit_offset)
{
    const char *name =
        member->name ? lw_arena_format(splitter->arena, "%s.%s", owner, member->name) : owner;
    bit_offset += member->bit_offset;
    if (!member->bit_size)
        split(splitter, name, member->type, bit_offset);
    else if (member->name)
        add(splitter, (image_part){name, member->type, bit_offset, member->bit_size});
}

/* A union goes by its first member of the greatest size. */
static const lw_member *largest_member(const lw_type *type)
{
    const lw_member *largest = type->members;
    for (size_t i = 1; i < type->member_count; i++)
        if (type->members[i].type->size > largest->type->size)
            largest = &type->members[i];
    return largest;
}

static void split_wide(splitter *splitter, const char *name, const lw_type *type,
                       uint64_t bit_offset)
{
    const unsigned high_width = image_type_details(type)->is_x87 ? 16 : 64;
    add(splitter,
        (image_part){lw_arena_format(splitter->arena, "%s_low", name), NULL, bit_offset, 64});
    add(splitter, (image_part){lw_arena_format(splitter->arena, "%s_high", name), NULL,
                               bit_offset + 64, high_width});
}

static void split(splitter *splitter, const char *name, const lw_type *type, uint64_t bit_offset)
{
    splitter->steps++;
    if (type->kind == LW_TYPE_STRUCT) {
        for (size_t i = 0; i < type->member_count && !is_full(splitter); i++)
            split_member(splitter, name, &type->members[i], bit_offset);
    } else if (type->kind == LW_TYPE_UNION) {
        if (type->member_count)
            split_member(splitter, name, largest_member(type), bit_offset);
    } else if (type->kind == LW_TYPE_ARRAY) {
        uint64_t step = type->target->size;
        for (uint64_t i = 0; step && i < type->size / step && !is_full(splitter); i++)
            split(splitter, lw_arena_format(splitter->arena, "%s[%lu]", name, i), type->target,
                  bit_offset + 8 * step * i);
    } else if (type->size > WORD) {
        split_wide(splitter, name, type, bit_offset);
    } else {
        add(splitter, (image_part){name, type, bit_offset, 8 * (unsigned)type->size});
    }
}

void image_split(image *image, const image_parameter *parameter, image_parts *parts)
{
    splitter splitter = {.arena = &image->arena, .parts = parts, .end = 8 * parameter->type->size};
    split(&splitter, parameter->name, parameter->type, 0);
}
