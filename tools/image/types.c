/* Turns DWARF's types into lw_types. What pointers point at waits in a queue, since the chains in a
 * kernel run through thousands of structs. */
#include "image/debug.h"

#include "program/spelling.h"
#include "support/bits.h"

enum {
    POINTER_SIZE = 8
};

typedef struct pending_pointer {
    lw_type *pointer;
    Dwarf_Die die;
} pending_pointer;

typedef struct type_reader {
    image_debug *debug;
    lw_arena *arena;
    LW_VECTOR(pending_pointer) pointers;
    unsigned depth;
} type_reader;

static const image_type *read_type_of(type_reader *reader, Dwarf_Die *die);

static image_type scalar(lw_type_kind kind, const char *name, uint64_t size)
{
    return (image_type){{.kind = kind, .name = name, .size = size},
                        .alignment = lw_is_power_of_two(size) ? size : 1};
}

static image_type array_of(const image_type *element, uint64_t count)
{
    return (image_type){
        {LW_TYPE_ARRAY, .size = element->type.size * count, .target = &element->type},
        .alignment = element->alignment,
        .by_reference = element->by_reference};
}

static image_type *keep(lw_arena *arena, image_type type)
{
    return lw_arena_copy(arena, &type, sizeof type);
}

static image_type floating(const char *name, uint64_t size)
{
    image_type type = scalar(LW_TYPE_FLOAT, name, size);
    type.is_x87 = size == 16 && !(name && strstr(name, "128"));
    return type;
}

static image_type read_base(type_reader *reader, Dwarf_Die *die, uint64_t size)
{
    const char *name = dwarf_diename(die);
    switch (image_die_number(die, DW_AT_encoding, DW_ATE_unsigned)) {
    case DW_ATE_boolean:
        return scalar(LW_TYPE_BOOL, name, size);
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return scalar(LW_TYPE_SIGNED, name, size);
    case DW_ATE_float:
    case DW_ATE_decimal_float:
        return floating(name, size);
    case DW_ATE_complex_float:
        return array_of(keep(reader->arena, floating(name, size / 2)), 2);
    default:
        return scalar(LW_TYPE_UNSIGNED, name, size);
    }
}

static const char *tagged_name(type_reader *reader, Dwarf_Die *die, const char *keyword)
{
    const char *name = image_qualified_name(reader->debug, die);
    return name ? lw_arena_format(reader->arena, "%s %s", keyword, name)
                : lw_map_get_pointer(&reader->debug->typedefs, (uintptr_t)die->addr);
}

static uint64_t element_count(Dwarf_Die *subrange)
{
    return image_die_number(subrange, DW_AT_count,
                            image_die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static bool read_array(type_reader *reader, Dwarf_Die *die, image_type *array)
{
    const image_type *element = read_type_of(reader, die);
    uint64_t counts[IMAGE_MAX_NESTING] = {0};
    size_t rank = 0;
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, die)
        if (dwarf_tag(&child) == DW_TAG_subrange_type && rank < LW_COUNT(counts))
            counts[rank++] = element_count(&child);
    if (!element)
        return false;
    while (rank > 1)
        element = keep(reader->arena, array_of(element, counts[--rank]));
    *array = array_of(element, counts[0]);
    array->is_vector = image_die_flag(die, DW_AT_GNU_vector);
    if (array->is_vector) {
        array->type.size = image_die_number(die, DW_AT_byte_size, array->type.size);
        array->alignment = lw_is_power_of_two(array->type.size) ? array->type.size : 1;
        array->type.alignment = (uint32_t)array->alignment;
    }
    return true;
}

/* False for a virtual base, which has no fixed place. */
static bool member_offset(Dwarf_Die *die, uint64_t *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    *offset = 0;
    if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
        return true;
    if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1)
        return false;
    *offset = operations->number;
    return true;
}

static int64_t number_of(Dwarf_Die *die)
{
    Dwarf_Attribute value;
    Dwarf_Sword number = 0;
    if (dwarf_tag(die) == DW_TAG_subrange_type)
        return dwarf_hasattr(die, DW_AT_count) || dwarf_hasattr(die, DW_AT_upper_bound)
                   ? (int64_t)element_count(die)
                   : -1;
    if (!dwarf_attr(die, DW_AT_const_value, &value))
        return (int64_t)image_die_number(die, DW_AT_bit_size, 0);
    if (dwarf_whatform(&value) != DW_FORM_sdata)
        return (int64_t)image_die_number(die, DW_AT_const_value, 0);
    dwarf_formsdata(&value, &number);
    return number;
}

static lw_debug_node describe_die(void *handle, lw_arena *scratch)
{
    Dwarf_Die die = *(Dwarf_Die *)handle, other;
    image_die_reference(&die, DW_AT_signature, &die);
    lw_debug_node node = {.tag = (unsigned)dwarf_tag(&die),
                          .name = dwarf_diename(&die),
                          .number = number_of(&die),
                          .alignment = image_die_number(&die, DW_AT_alignment, 0)};
    Dwarf_Word size;
    if (image_die_flag(&die, DW_AT_GNU_vector) && dwarf_aggregate_size(&die, &size) == 0)
        node.vector_size = size;
    if (image_die_reference(&die, DW_AT_type, &other))
        node.base = lw_arena_copy(scratch, &other, sizeof other);
    if (!node.name)
        IMAGE_EACH_CHILD (&other, &die)
            LW_PUSH(node.parts, lw_arena_copy(scratch, &other, sizeof other));
    return node;
}

static const char *spelling_of(type_reader *reader, Dwarf_Die *member)
{
    Dwarf_Die type;
    if (dwarf_tag(member) != DW_TAG_member || !image_die_reference(member, DW_AT_type, &type))
        return NULL;
    uint64_t *known = lw_map_at(&reader->debug->spellings, (uintptr_t)type.addr);
    if (!*known)
        *known = (uintptr_t)lw_spell_type(&type, describe_die, reader->arena);
    return (const char *)(uintptr_t)*known;
}

static bool read_member(type_reader *reader, Dwarf_Die *die, lw_member *member)
{
    uint64_t offset;
    if (image_die_flag(die, DW_AT_declaration) || !member_offset(die, &offset))
        return false;
    const lw_type *type = (const lw_type *)read_type_of(reader, die);
    *member = (lw_member){dwarf_diename(die),
                          type,
                          image_die_number(die, DW_AT_data_bit_offset, 8 * offset),
                          (uint32_t)image_die_number(die, DW_AT_bit_size, 0),
                          (uint32_t)image_die_number(die, DW_AT_alignment, 0),
                          spelling_of(reader, die)};
    /* Before DWARF 4, and in Clang still, a bit-field is counted from the top of its word. */
    if (dwarf_hasattr(die, DW_AT_bit_offset))
        member->bit_offset += 8 * image_die_number(die, DW_AT_byte_size, type ? type->size : 0) -
                              image_die_number(die, DW_AT_bit_offset, 0) - member->bit_size;
    return true;
}

static bool takes_own_class(Dwarf_Die *method, Dwarf_Die *class)
{
    unsigned count = 0;
    bool own = false;
    Dwarf_Die child, type;
    IMAGE_EACH_CHILD (&child, method) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
            image_die_flag(&child, DW_AT_artificial))
            continue;
        count++;
        own = image_die_reference(&child, DW_AT_type, &type) &&
              (dwarf_tag(&type) == DW_TAG_reference_type ||
               dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
              image_die_reference(&type, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
              type.addr == class->addr;
    }
    return count == 1 && own;
}

/* Clang says how a class is passed. For GCC we look for what makes copying it non-trivial. */
static bool forbids_copying_bits(Dwarf_Die *child, Dwarf_Die *class)
{
    if (image_die_number(child, DW_AT_virtuality, 0))
        return true;
    if (dwarf_tag(child) != DW_TAG_subprogram || image_die_flag(child, DW_AT_artificial) ||
        image_die_flag(child, DW_AT_deleted) ||
        image_die_number(child, DW_AT_defaulted, 0) == DW_DEFAULTED_in_class)
        return false;
    const char *name = dwarf_diename(child), *class_name = dwarf_diename(class);
    if (!name || !class_name)
        return false;
    size_t length = strcspn(class_name, "<");
    bool constructs = strlen(name) == length && strncmp(name, class_name, length) == 0;
    return name[0] == '~' || (constructs && takes_own_class(child, class));
}

static void read_record(type_reader *reader, Dwarf_Die *die, image_type *record)
{
    LW_VECTOR(lw_member) members = {0};
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, die) {
        lw_member member;
        int tag = dwarf_tag(&child);
        record->by_reference |= forbids_copying_bits(&child, die);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            !read_member(reader, &child, &member) || !member.type)
            continue;
        const image_type *details = image_type_details(member.type);
        record->by_reference |= details->by_reference;
        /* In a packed struct, a member's place or the size gives away the lower alignment. */
        if ((member.bit_offset / 8 | record->type.size) % details->alignment == 0 ||
            member.bit_size)
            record->alignment = LW_MAX(record->alignment, details->alignment);
        record->alignment = LW_MAX(record->alignment, member.alignment);
        LW_PUSH(members, member);
    }
    uint64_t convention = image_die_number(die, DW_AT_calling_convention, 0);
    if (convention)
        record->by_reference = convention == DW_CC_pass_by_reference;
    record->type.alignment = (uint32_t)image_die_number(die, DW_AT_alignment, 0);
    record->alignment = LW_MAX(record->alignment, record->type.alignment);
    record->type.members =
        lw_arena_copy(reader->arena, members.items, members.count * sizeof *members.items);
    record->type.member_count = members.count;
    free(members.items);
}

static uint64_t member_pointer_size(Dwarf_Die *die)
{
    Dwarf_Die target;
    bool to_method = image_die_reference(die, DW_AT_type, &target) &&
                     dwarf_tag(&target) == DW_TAG_subroutine_type;
    return to_method ? 2 * POINTER_SIZE : POINTER_SIZE;
}

static bool fill(type_reader *reader, Dwarf_Die *die, image_type *type)
{
    uint64_t size = image_die_number(die, DW_AT_byte_size, 0);
    int tag = dwarf_tag(die);
    switch (tag) {
    case DW_TAG_base_type:
        *type = read_base(reader, die, size);
        return true;
    case DW_TAG_enumeration_type: {
        const image_type *base = read_type_of(reader, die);
        bool is_signed = base && base->type.kind == LW_TYPE_SIGNED;
        *type = scalar(is_signed ? LW_TYPE_SIGNED : LW_TYPE_UNSIGNED,
                       tagged_name(reader, die, "enum"), size);
        return true;
    }
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: /* nullptr_t */
        *type = scalar(LW_TYPE_POINTER, NULL, POINTER_SIZE);
        return true;
    case DW_TAG_ptr_to_member_type:
        *type = scalar(LW_TYPE_SIGNED, NULL, member_pointer_size(die));
        type->alignment = POINTER_SIZE;
        return true;
    case DW_TAG_subroutine_type:
        *type = scalar(LW_TYPE_FUNCTION, NULL, 0);
        return true;
    case DW_TAG_array_type:
        return read_array(reader, die, type);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: {
        bool is_union = tag == DW_TAG_union_type;
        const char *keyword = is_union ? "union" : tag == DW_TAG_class_type ? "class" : "struct";
        *type = (image_type){{.kind = is_union ? LW_TYPE_UNION : LW_TYPE_STRUCT,
                              .name = tagged_name(reader, die, keyword),
                              .size = size},
                             .alignment = 1,
                             .is_declaration = image_die_flag(die, DW_AT_declaration)};
        read_record(reader, die, type);
        return true;
    }
    default:
        return false;
    }
}

/* A type is entered in the table only when it is whole, so none can contain itself. */
static const image_type *read_type(type_reader *reader, Dwarf_Die *named)
{
    Dwarf_Die bare;
    if (dwarf_peel_type(named, &bare) != 0)
        return NULL;
    image_die_reference(&bare, DW_AT_signature, &bare);
    if (dwarf_hasattr(&bare, DW_AT_declaration))
        image_complete_record(reader->debug, &bare);
    const uint64_t unknown = 1;
    lw_map *types = &reader->debug->image->types;
    uint64_t key = (uintptr_t)bare.addr, known = lw_map_get(types, key);
    if (known || reader->depth == IMAGE_MAX_NESTING)
        return known > unknown ? lw_map_get_pointer(types, key) : NULL;

    *lw_map_at(types, key) = unknown;
    image_type filled;
    reader->depth++;
    bool understood = fill(reader, &bare, &filled);
    reader->depth--;
    if (!understood)
        return NULL;
    image_type *type = keep(reader->arena, filled);
    if (type->type.kind == LW_TYPE_POINTER)
        LW_PUSH(reader->pointers, {&type->type, bare});
    lw_map_put_pointer(types, key, type);
    return type;
}

static const image_type *read_type_of(type_reader *reader, Dwarf_Die *die)
{
    Dwarf_Die named;
    return image_die_reference(die, DW_AT_type, &named) ? read_type(reader, &named) : NULL;
}

const lw_type *image_type_of(image_debug *debug, Dwarf_Die *die)
{
    Dwarf_Die named;
    return image_die_reference(die, DW_AT_type, &named) ? image_type_at(debug, &named) : NULL;
}

const lw_type *image_type_at(image_debug *debug, Dwarf_Die *die)
{
    type_reader reader = {.debug = debug, .arena = &debug->image->arena};
    const image_type *type = read_type(&reader, die);
    while (reader.pointers.count) {
        pending_pointer next = LW_POP(reader.pointers);
        next.pointer->target = (const lw_type *)read_type_of(&reader, &next.die);
    }
    free(reader.pointers.items);
    return (const lw_type *)type;
}

const lw_type *image_pointer_to(image *image, const lw_type *target)
{
    image_type *pointer = keep(&image->arena, scalar(LW_TYPE_POINTER, NULL, POINTER_SIZE));
    pointer->type.target = target;
    return &pointer->type;
}
