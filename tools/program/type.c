/* Looking inside source-level types. */
#include "program/type.h"

#include "support/bits.h"
#include "support/memory.h"

bool lw_type_is_marker(const lw_type *record, const lw_member *member)
{
    if (record->kind != LW_TYPE_STRUCT || !member->type || member->type->size)
        return false;
    while (++member < record->members + record->member_count)
        if (!member->type || member->type->size)
            return true;
    return false;
}

static const lw_member *member_at(const lw_type *type, uint64_t offset)
{
    const lw_member *found = NULL;
    for (size_t i = 0; i < type->member_count; i++)
        if (type->members[i].bit_offset / 8 <= offset &&
            !lw_type_is_marker(type, &type->members[i]) &&
            (!found || type->members[i].bit_offset > found->bit_offset))
            found = &type->members[i];
    return found;
}

const lw_type *lw_type_scalar_at(const lw_type *type, uint64_t offset)
{
    const unsigned deepest = 64; /* damaged debug info can put a type inside itself */
    for (unsigned depth = 0; type && depth < deepest; depth++) {
        if (type->size)
            offset %= type->size;
        if (type->kind == LW_TYPE_ARRAY) {
            type = type->target;
        } else if (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION) {
            const lw_member *member = member_at(type, offset);
            offset -= member ? member->bit_offset / 8 : 0;
            type = member ? member->type : NULL;
        } else {
            return type;
        }
    }
    return NULL;
}

bool lw_type_is_open_ended(const lw_type *type)
{
    if (type && type->kind == LW_TYPE_ARRAY)
        return !type->size || (type->target && type->size == type->target->size);
    return type && type->member_count &&
           lw_type_is_open_ended(type->members[type->member_count - 1].type);
}

static uint64_t record_alignment(const lw_type *type, bool *is_packed)
{
    uint64_t natural = 1, asked = 1;
    *is_packed = false;
    for (size_t i = 0; i < type->member_count; i++) {
        const lw_member *member = &type->members[i];
        uint64_t alignment = lw_type_alignment(member->type),
                 low = member->bit_offset & (8 * alignment - 1);
        natural = LW_MAX(natural, alignment);
        asked = LW_MAX(asked, member->alignment);
        *is_packed |= member->bit_size ? low + member->bit_size > 8 * alignment : low != 0;
    }
    *is_packed |= type->size % natural != 0;
    return *is_packed ? asked : LW_MAX(natural, asked);
}

bool lw_type_is_packed(const lw_type *type)
{
    bool is_packed;
    record_alignment(type, &is_packed);
    return is_packed;
}

uint64_t lw_type_alignment(const lw_type *type)
{
    if (!type)
        return 1;
    bool is_packed;
    uint64_t alignment = type->size;
    if (type->kind == LW_TYPE_ARRAY)
        alignment = lw_type_alignment(type->target);
    else if (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION)
        alignment = record_alignment(type, &is_packed);
    alignment = LW_MAX(alignment, type->alignment);
    return lw_is_power_of_two(alignment) && alignment <= UINT32_MAX ? alignment : 1;
}
