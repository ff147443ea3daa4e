/* Source-level types from debug metadata. A struct's members are filled in from a work list, since
 * the types of a large program form chains too long to follow by recursion. */
#include "lift/ir/program.h"

#include "bridge/debug.h"
#include "program/spelling.h"

#include <dwarf.h>

enum {
    MAX_DEPTH = 256 /* of typedefs, pointers and arrays, which damaged metadata can make endless */
};

typedef struct converter {
    lw_ir_program *program;
    LW_VECTOR(LLVMMetadataRef) unfilled;
} converter;

static const lw_type *convert(converter *types, LLVMMetadataRef node, unsigned depth);

static lw_type *keep(lw_ir_program *program, lw_type type)
{
    return lw_arena_copy(&program->arena, &type, sizeof type);
}

const lw_type *lw_ir_pointer_to(lw_ir_program *program, const lw_type *target)
{
    return keep(program, (lw_type){.kind = LW_TYPE_POINTER, .size = 8, .target = target});
}

static lw_type_kind kind_of_number(unsigned encoding)
{
    switch (encoding) {
    case DW_ATE_boolean:
        return LW_TYPE_BOOL;
    case DW_ATE_float:
    case DW_ATE_complex_float:
        return LW_TYPE_FLOAT;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return LW_TYPE_SIGNED;
    default:
        return LW_TYPE_UNSIGNED;
    }
}

static const char *tagged(converter *types, const char *keyword, LLVMMetadataRef node)
{
    char *name = lw_llvm_qualified_name(node);
    const char *text =
        name ? lw_arena_format(&types->program->arena, "%s %s", keyword, name) : NULL;
    free(name);
    return text;
}

static const lw_type *array(converter *types, LLVMMetadataRef node, const lw_type *element)
{
    lw_llvm_type source = lw_llvm_describe_type(node);
    for (unsigned i = source.element_count; i-- > 0;) {
        uint64_t length = lw_llvm_describe_type(lw_llvm_type_element(node, i)).length;
        element =
            keep(types->program,
                 (lw_type){.kind = LW_TYPE_ARRAY,
                           .size = element ? length * element->size : 0,
                           .target = element,
                           .alignment = source.is_vector ? (uint32_t)(source.bit_size / 8) : 0});
    }
    return element;
}

static const lw_type *record(converter *types, LLVMMetadataRef node, lw_llvm_type source)
{
    bool is_union = source.tag == DW_TAG_union_type;
    const char *keyword = source.tag == DW_TAG_class_type ? "class" : "struct";
    LW_PUSH(types->unfilled, node);
    return keep(types->program, (lw_type){.kind = is_union ? LW_TYPE_UNION : LW_TYPE_STRUCT,
                                          .name = tagged(types, is_union ? "union" : keyword, node),
                                          .size = source.bit_size / 8,
                                          .alignment = source.alignment});
}

static const lw_type *build(converter *types, LLVMMetadataRef node, unsigned depth)
{
    lw_llvm_type source = lw_llvm_describe_type(node);
    const lw_type *base =
        source.tag == DW_TAG_subroutine_type ? NULL : convert(types, source.base, depth + 1);
    lw_type type = {.name = source.name, .size = source.bit_size / 8};
    switch (source.tag) {
    case DW_TAG_base_type:
    case DW_TAG_ptr_to_member_type:
        type.kind = kind_of_number(source.encoding);
        return keep(types->program, type);
    case DW_TAG_enumeration_type:
        type.kind = base ? base->kind : LW_TYPE_UNSIGNED;
        type.name = tagged(types, "enum", node);
        return keep(types->program, type);
    case DW_TAG_subroutine_type:
        type.kind = LW_TYPE_FUNCTION;
        return keep(types->program, type);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return lw_ir_pointer_to(types->program, base);
    case DW_TAG_array_type:
        return array(types, node, base);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return record(types, node, source);
    case DW_TAG_typedef: /* which names a struct without a tag */
        if (base && !base->name && (base->kind == LW_TYPE_STRUCT || base->kind == LW_TYPE_UNION))
            ((lw_type *)base)->name = source.name;
        return base;
    default: /* qualifiers */
        return base;
    }
}

static const lw_type *convert(converter *types, LLVMMetadataRef node, unsigned depth)
{
    if (!node || depth > MAX_DEPTH)
        return NULL;
    const lw_type *type = lw_map_get_pointer(&types->program->type_of, (uintptr_t)node);
    if (!type) {
        type = build(types, node, depth);
        lw_map_put_pointer(&types->program->type_of, (uintptr_t)node, type);
    }
    return type;
}

static lw_debug_node describe_node(void *handle, lw_arena *scratch)
{
    (void)scratch;
    lw_llvm_type source = lw_llvm_describe_type(handle);
    lw_debug_node node = {
        .tag = handle ? source.tag : DW_TAG_unspecified_parameters,
        .name = source.name,
        .base = source.base,
        .number =
            source.is_bit_field ? (int64_t)source.bit_size : source.value + (int64_t)source.length,
        .alignment = source.alignment,
        .vector_size = source.is_vector ? source.bit_size / 8 : 0,
    };
    for (unsigned i = 0; !node.name && i < source.element_count; i++)
        LW_PUSH(node.parts, lw_llvm_type_element(handle, i));
    return node;
}

static lw_member member_of(converter *types, lw_llvm_type source)
{
    lw_member member = {source.name,       convert(types, source.base, 0),
                        source.bit_offset, source.is_bit_field ? source.bit_size : 0,
                        source.alignment,  NULL};
    if (source.tag == DW_TAG_member)
        member.spelling = lw_spell_type(source.base, describe_node, &types->program->arena);
    return member;
}

static void fill_members(converter *types, LLVMMetadataRef node)
{
    unsigned count = lw_llvm_describe_type(node).element_count;
    lw_type *type = lw_map_get_pointer(&types->program->type_of, (uintptr_t)node);
    lw_member *members = LW_ARENA_NEW(&types->program->arena, lw_member, count);
    type->members = members;
    for (unsigned i = 0; i < count; i++) {
        lw_llvm_type member = lw_llvm_describe_type(lw_llvm_type_element(node, i));
        if ((member.tag == DW_TAG_member || member.tag == DW_TAG_inheritance) &&
            !member.has_no_place)
            members[type->member_count++] = member_of(types, member);
    }
}

const lw_type *lw_ir_source_type(lw_ir_program *program, LLVMMetadataRef type)
{
    converter types = {.program = program};
    const lw_type *result = convert(&types, type, 0);
    while (types.unfilled.count)
        fill_members(&types, LW_POP(types.unfilled));
    free((void *)types.unfilled.items);
    return result;
}
