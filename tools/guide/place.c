/* Values in memory: following pointers, taking fields and addresses, and reading. */
#include "guide/value.h"

#include "program/names.h"
#include "support/bits.h"
#include "support/hash.h"
#include "term/linear.h"

#include <inttypes.h>

static const lw_provenance *keep(lw_guide *guide, lw_provenance provenance)
{
    return lw_arena_copy(&guide->source.arena, &provenance, sizeof provenance);
}

static const lw_provenance *in_global(lw_guide *guide, const lw_global *global)
{
    lw_term *address =
        lw_region_address(guide->terms, guide->program, global->region, (int64_t)global->offset);
    return keep(guide, (lw_provenance){.object = address, .global = global});
}

/* Without debug info, all that is known of a global is its size, if that. */
static const lw_type *type_of_global(lw_guide *guide, const lw_global *global)
{
    if (global->type)
        return global->type;
    if (global->kind != LW_GLOBAL_CODE && global->size <= 8 && lw_is_power_of_two(global->size))
        return lw_c_integer(LW_TYPE_UNSIGNED, global->size);
    lw_type bytes = {
        .kind = LW_TYPE_ARRAY, .size = global->size, .target = lw_c_integer(LW_TYPE_UNSIGNED, 1)};
    return lw_arena_copy(&guide->source.arena, &bytes, sizeof bytes);
}

lw_guide_value lw_c_global(lw_guide *guide, const lw_global *global)
{
    const lw_provenance *provenance = in_global(guide, global);
    return (lw_guide_value){.type = type_of_global(guide, global),
                            .term = provenance->object,
                            .in_memory = true,
                            .provenance = provenance,
                            .untyped =
                                global->type || global->kind == LW_GLOBAL_CODE ? NULL : global};
}

void lw_c_take_as(lw_guide_value *value, const lw_type *type)
{
    if (value->untyped && lw_c_is_scalar(type) && value->untyped->size == type->size) {
        value->type = type;
        value->untyped = NULL;
    }
}

/* The global at an address that is known but for where its region is loaded. */
static const lw_global *global_at(lw_guide *guide, lw_term *address)
{
    lw_program *program = guide->program;
    uint64_t offset;
    lw_term *base = lw_split_constant(address, &offset);
    if (offset >> LW_OFFSET_BITS)
        return NULL;
    if (base && base->op == LW_OP_SYMBOL && base->symbol->kind == LW_SYMBOL_REGION)
        return program->methods->global_at(program, lw_location_at(base->symbol->index, offset));
    for (uint32_t region = 0; !base && region < program->regions.count; region++)
        if (program->regions.items[region].fixed)
            return program->methods->global_at(program, lw_location_at(region, offset));
    return NULL;
}

/* A branch without an object, such as NULL, is one that nobody may follow. */
const lw_provenance *lw_c_either(lw_guide *guide, lw_term *condition, const lw_guide_value *then,
                                 const lw_guide_value *otherwise)
{
    const lw_provenance *yes = lw_c_provenance(guide, then);
    const lw_provenance *no = lw_c_provenance(guide, otherwise);
    if (!yes || !no)
        return yes ? yes : no;
    if (lw_is_const(condition))
        return condition->value ? yes : no;
    return keep(guide, (lw_provenance){.condition = condition, .branches = {no, yes}});
}

const lw_provenance *lw_c_provenance(lw_guide *guide, const lw_guide_value *value)
{
    if (value->provenance || value->term->width != 64)
        return value->provenance;
    lw_term *const *operands = value->term->operands;
    if (value->term->op == LW_OP_ITE)
        return lw_c_either(guide, operands[0], &(lw_guide_value){.term = operands[1]},
                           &(lw_guide_value){.term = operands[2]});
    const lw_global *global = global_at(guide, value->term);
    if (global)
        return in_global(guide, global);
    return lw_is_unknown(value->term) ? keep(guide, (lw_provenance){.object = value->term}) : NULL;
}

/* A byte of a constant, which the loader may have filled in. */
static lw_term *constant_byte(lw_guide *guide, const lw_global *global, uint64_t offset)
{
    for (size_t i = 0; i < global->fixup_count; i++) {
        const lw_fixup *fixup = &global->fixups[i];
        uint64_t within = global->offset + offset - fixup->offset;
        if (within < fixup->size)
            return lw_extract(guide->terms,
                              lw_fixup_value(guide->terms, guide->program, global->region, fixup),
                              8 * within, 8);
    }
    return lw_const(guide->terms, global->bytes[offset], 8);
}

static lw_term *constant_at(lw_guide *guide, const lw_global *global, uint64_t offset,
                            unsigned size)
{
    for (size_t i = 0; i < global->fixup_count; i++)
        if (global->fixups[i].offset == global->offset + offset && global->fixups[i].size == size)
            return lw_fixup_value(guide->terms, guide->program, global->region, &global->fixups[i]);
    lw_term *bits = constant_byte(guide, global, offset);
    for (unsigned i = 1; i < size; i++)
        bits = lw_concat(guide->terms, constant_byte(guide, global, offset + i), bits);
    return bits;
}

static lw_term *read_global(lw_guide *guide, const lw_token *at, const lw_provenance *provenance,
                            lw_term *address, unsigned size)
{
    const lw_global *global = provenance->global;
    lw_term *offset = lw_sub(guide->terms, address, provenance->object);
    if (lw_is_const(offset) && global->size &&
        (size > global->size || offset->value > global->size - size)) {
        lw_source_error(&guide->source, at->offset,
                        "this reads at offset %" PRId64 " of '%s', which has %" PRIu64 " bytes",
                        (int64_t)offset->value, global->name, global->size);
        return NULL;
    }
    if (!global->bytes || !global->size)
        return lw_read(guide->terms, address, provenance->object, 8 * size);
    if (lw_is_const(offset))
        return constant_at(guide, global, offset->value, size);
    if (global->fixup_count) {
        lw_source_error(&guide->source, at->offset,
                        "the constant '%s' holds addresses, so its index must be a constant",
                        global->name);
        return NULL;
    }
    return lw_lookup(guide->terms, lw_table_new(guide->terms, global->bytes, global->size), offset,
                     8 * size);
}

/* NULL on an error. The recursion is as deep as `?:` was nested. */
static lw_term *read_bytes(lw_guide *guide, const lw_token *at, const lw_provenance *provenance,
                           lw_term *address, unsigned size)
{
    if (provenance->global)
        return read_global(guide, at, provenance, address, size);
    if (!provenance->condition)
        return lw_read(guide->terms, address, provenance->object, 8 * size);
    lw_term *then = read_bytes(guide, at, provenance->branches[true], address, size);
    lw_term *otherwise = read_bytes(guide, at, provenance->branches[false], address, size);
    return then && otherwise ? lw_ite(guide->terms, provenance->condition, then, otherwise) : NULL;
}

/* Byte by byte, since in a packed struct no whole word need hold it. */
static lw_term *read_bit_field(lw_guide *guide, const lw_token *at, const lw_guide_value *field)
{
    lw_terms *terms = guide->terms;
    unsigned end = field->bit_offset + field->bit_size;
    lw_term *bits = NULL;
    for (unsigned low = field->bit_offset; low < end; low = (low | 7) + 1) {
        lw_term *address = lw_binary_const(terms, LW_OP_ADD, field->term, low / 8);
        lw_term *byte = read_bytes(guide, at, field->provenance, address, 1);
        if (!byte)
            return NULL;
        lw_term *part = lw_extract(terms, byte, low % 8, LW_MIN(end - low, 8 - low % 8));
        bits = bits ? lw_concat(terms, part, bits) : part;
    }
    return (field->type->kind == LW_TYPE_SIGNED ? lw_sext : lw_zext)(terms, bits,
                                                                     8 * field->type->size);
}

/* What is too large for a number or a pointer stands for its address, as an array does. */
static bool load_untyped(lw_guide *guide, const lw_token *at, lw_guide_value *value)
{
    const lw_global *global = value->untyped;
    if (global->size && value->type->kind == LW_TYPE_ARRAY)
        return lw_c_address(guide, at, value);
    return LW_FAIL_AT(&guide->source, at,
                      "the debug info has no type for '%s'; read it as in *(int *)&%s, or write "
                      "&%s for its address",
                      global->name, global->name, global->name);
}

bool lw_c_load(lw_guide *guide, const lw_token *at, lw_guide_value *value)
{
    const lw_type *type = value->type;
    if (!value->in_memory)
        return true;
    if (value->untyped)
        return load_untyped(guide, at, value);
    if (type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_FUNCTION) {
        value->type = lw_c_pointer(guide, type->kind == LW_TYPE_ARRAY ? type->target : type);
        value->in_memory = false;
        return true;
    }
    if (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION)
        return LW_FAIL_AT(&guide->source, at, "%s is not a number; name one of its fields",
                          lw_c_describe(type));
    if (!lw_c_is_scalar(type))
        return LW_FAIL_AT(&guide->source, at,
                          "%s of %" PRIu64 " bytes is not supported; read it through a cast",
                          lw_c_describe(type), type->size);
    lw_term *term = value->bit_size
                        ? read_bit_field(guide, at, value)
                        : read_bytes(guide, at, value->provenance, value->term, type->size);
    *value = (lw_guide_value){.type = type, .term = term, .bit_size = value->bit_size};
    if (term)
        lw_c_resolve(guide, value);
    return term;
}

bool lw_c_dereference(lw_guide *guide, const lw_token *at, lw_guide_value *value)
{
    if (!lw_c_load(guide, at, value))
        return false;
    if (value->type->kind != LW_TYPE_POINTER)
        return LW_FAIL_AT(&guide->source, at,
                          "'%s' needs a pointer, and this is %s; cast it, as in *(int *)rdi",
                          at->text, lw_c_describe(value->type));
    if (!value->type->target)
        return LW_FAIL_AT(&guide->source, at,
                          "this points at void or an unknown type; cast it, as in *(int *)p");
    const lw_provenance *provenance = lw_c_provenance(guide, value);
    if (!provenance)
        return LW_FAIL_AT(&guide->source, at, "this address is not in any known object");
    *value = (lw_guide_value){.type = value->type->target,
                              .term = value->term,
                              .in_memory = true,
                              .provenance = provenance};
    return true;
}

bool lw_c_address(lw_guide *guide, const lw_token *at, lw_guide_value *value)
{
    if (!value->in_memory || value->bit_size)
        return LW_FAIL_AT(&guide->source, at, "%s has no address",
                          value->bit_size ? "a bit-field" : "a parameter or a computed value");
    value->type = lw_c_pointer(guide, value->untyped ? NULL : value->type);
    value->in_memory = false;
    value->untyped = NULL;
    return true;
}

/* Looks through anonymous members and base classes, after the record's own, which hide theirs. */
static bool find_member(const lw_type *record, const char *name, lw_member *found)
{
    for (size_t i = 0; i < record->member_count; i++) {
        if (record->members[i].name && strcmp(record->members[i].name, name) == 0) {
            *found = record->members[i];
            return true;
        }
    }
    for (size_t i = 0; i < record->member_count; i++) {
        const lw_member *member = &record->members[i];
        if (!member->name && member->type && find_member(member->type, name, found)) {
            found->bit_offset += member->bit_offset;
            return true;
        }
    }
    return false;
}

static void offer_members(const lw_type *record, lw_near_names *near)
{
    for (size_t i = 0; i < record->member_count; i++) {
        if (record->members[i].name)
            lw_near_names_add(near, record->members[i].name);
        else if (record->members[i].type)
            offer_members(record->members[i].type, near);
    }
}

static bool points_at_member(const lw_type *pointer, const lw_token *name)
{
    lw_member member;
    return pointer->kind == LW_TYPE_POINTER && pointer->target &&
           find_member(pointer->target, name->text, &member);
}

void lw_c_cast_for_member(lw_guide *guide, const lw_token *name, lw_guide_value *pointer)
{
    const lw_type *cast = lw_c_widest_cast(guide, pointer->term, pointer->type);
    if (!pointer->in_memory && cast != pointer->type && !points_at_member(pointer->type, name) &&
        points_at_member(cast, name))
        pointer->type = cast;
}

static uint64_t member_key(const lw_type *record, const char *name)
{
    return lw_hash_mix((uintptr_t)record, lw_hash_bytes(name, strlen(name)));
}

/* By an index that is made on first use, since a guide may have a line for each of thousands of
 * members. It does not look into anonymous ones. */
static const lw_member *own_member(lw_guide *guide, const lw_type *record, const char *name)
{
    if (!(*lw_map_at(&guide->members, (uintptr_t)record))++)
        for (const lw_member *next = record->members + record->member_count;
             next > record->members;)
            if ((--next)->name)
                lw_map_put_pointer(&guide->members, member_key(record, next->name), next);
    return lw_map_get_pointer(&guide->members, member_key(record, name));
}

static bool member_named(lw_guide *guide, const lw_token *name, const lw_type *record,
                         lw_member *member)
{
    const lw_member *own = own_member(guide, record, name->text);
    if (own)
        *member = *own;
    if (own || find_member(record, name->text, member))
        return true;
    lw_near_names near = {.wanted = name->text};
    offer_members(record, &near);
    char *suggestion = lw_near_names_finish(&near);
    lw_source_error(&guide->source, name->offset, "%s has no field '%s'%s", lw_c_describe(record),
                    name->text, suggestion);
    free(suggestion);
    return false;
}

bool lw_c_member(lw_guide *guide, const lw_token *name, lw_guide_value *value)
{
    const lw_type *record = value->type;
    if (record->kind != LW_TYPE_STRUCT && record->kind != LW_TYPE_UNION)
        return LW_FAIL_AT(&guide->source, name, "%s has no fields%s", lw_c_describe(record),
                          record->kind == LW_TYPE_POINTER ? "; follow it with '->'" : "");
    if (!record->size && !record->member_count)
        return LW_FAIL_AT(&guide->source, name, "the debug info declares %s without its fields",
                          lw_c_describe(record));
    lw_member member;
    if (!member_named(guide, name, record, &member))
        return false;
    if (!member.type)
        return LW_FAIL_AT(&guide->source, name, "the type of '%s' is not known", name->text);
    value->type = member.type;
    value->term = lw_binary_const(guide->terms, LW_OP_ADD, value->term, member.bit_offset / 8);
    value->bit_offset = member.bit_offset % 8;
    value->bit_size = member.bit_size;
    return true;
}
