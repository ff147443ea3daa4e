/* A declarator grows from the name outwards, as the chain of types is followed inwards. */
#include "program/spelling.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
    MOST_NODES = 4096, /* for one type: damaged debug info can have cycles */
    MOST_DEPTH = 64
};

typedef struct speller {
    lw_describe_node *describe;
    lw_arena scratch;
    unsigned nodes, depth;
    bool has_failed;
} speller;

#define TEXT(...) lw_arena_format(&speller->scratch, __VA_ARGS__)

static const char *spell(speller *speller, void *type, const char *qualifiers, const char *inner);

static lw_debug_node part_of(speller *speller, void *node)
{
    speller->nodes++;
    lw_debug_node part = speller->describe(node, &speller->scratch);
    free((void *)part.parts.items);
    return part;
}

/* `[]` and `()` bind more tightly than `*`. */
static const char *bracketed(speller *speller, const char *inner)
{
    return *inner == '*' || *inner == '&' ? TEXT("(%s)", inner) : inner;
}

static const char *with_dimensions(speller *speller, const lw_debug_node *array, const char *inner)
{
    if (array->vector_size)
        return TEXT("__attribute__((vector_size(%" PRIu64 "))) %s", array->vector_size, inner);
    inner = bracketed(speller, inner);
    LW_EACH (node, array->parts) {
        int64_t length = part_of(speller, *node).number;
        inner = length < 0 ? TEXT("%s[]", inner) : TEXT("%s[%" PRId64 "]", inner, length);
    }
    return inner;
}

static const char *with_parameters(speller *speller, const lw_debug_node *function,
                                   const char *inner)
{
    const char *list = function->parts.count ? "" : "void";
    LW_EACH (node, function->parts) {
        lw_debug_node parameter = part_of(speller, *node);
        void *type = parameter.tag == DW_TAG_formal_parameter ? parameter.base : *node;
        if (parameter.tag != DW_TAG_unspecified_parameters)
            list = TEXT("%s%s%s", list, *list ? ", " : "", spell(speller, type, "", ""));
        else if (*list) /* alone, it stands for a function without a prototype */
            list = TEXT("%s, ...", list);
    }
    return TEXT("%s(%s)", bracketed(speller, inner), list);
}

static const char *body_of(speller *speller, const lw_debug_node *type)
{
    const char *body = "";
    LW_EACH (node, type->parts) {
        lw_debug_node part = part_of(speller, *node);
        if (speller->nodes > MOST_NODES)
            break;
        if (part.tag == DW_TAG_enumerator && part.name)
            body = TEXT("%s %s = %" PRId64 ",", body, part.name, part.number);
        else if (part.tag == DW_TAG_member)
            body = TEXT("%s %s;", body,
                        lw_spell_member(spell(speller, part.base, "", "@"), part.name,
                                        (uint64_t)part.number, part.alignment, &speller->scratch));
    }
    if (type->alignment)
        return TEXT("{%s } __attribute__((aligned(%" PRIu64 ")))", body, type->alignment);
    return TEXT("{%s }", body);
}

static const char *keyword_of(unsigned tag)
{
    static const char *const keywords[] = {
        [DW_TAG_structure_type] = "struct",    [DW_TAG_union_type] = "union",
        [DW_TAG_class_type] = "class",         [DW_TAG_enumeration_type] = "enum",
        [DW_TAG_const_type] = "const",         [DW_TAG_volatile_type] = "volatile",
        [DW_TAG_atomic_type] = "_Atomic",      [DW_TAG_restrict_type] = "__restrict",
        [DW_TAG_pointer_type] = "*",           [DW_TAG_reference_type] = "&",
        [DW_TAG_rvalue_reference_type] = "&&",
    };
    return tag < LW_COUNT(keywords) ? keywords[tag] : NULL;
}

static const char *specifier_of(speller *speller, const lw_debug_node *type)
{
    const char *keyword = keyword_of(type->tag);
    if (keyword)
        return TEXT("%s %s", keyword, type->name ? type->name : body_of(speller, type));
    speller->has_failed |= !type->name;
    return type->name ? type->name : "";
}

static const char *spell_node(speller *speller, const lw_debug_node *type, const char *qualifiers,
                              const char *inner)
{
    const char *keyword = keyword_of(type->tag);
    switch (type->tag) {
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_atomic_type:
    case DW_TAG_restrict_type: /* GCC qualifies both an array and its element */
        return spell(speller, type->base,
                     strstr(qualifiers, keyword) ? qualifiers : TEXT("%s%s ", qualifiers, keyword),
                     inner);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return spell(speller, type->base, "", TEXT("%s%s%s", keyword, qualifiers, inner));
    case DW_TAG_array_type:
        return spell(speller, type->base, qualifiers, with_dimensions(speller, type, inner));
    case DW_TAG_subroutine_type:
        return spell(speller, type->base, "", with_parameters(speller, type, inner));
    default:
        return TEXT("%s%s%s%s", qualifiers, specifier_of(speller, type), *inner ? " " : "", inner);
    }
}

static const char *spell(speller *speller, void *type, const char *qualifiers, const char *inner)
{
    speller->has_failed |= ++speller->nodes > MOST_NODES || speller->depth == MOST_DEPTH;
    if (speller->has_failed)
        return "@";
    lw_debug_node node =
        type ? speller->describe(type, &speller->scratch) : (lw_debug_node){.name = "void"};
    speller->depth++;
    const char *text = spell_node(speller, &node, qualifiers, inner);
    speller->depth--;
    free((void *)node.parts.items);
    return text;
}

const char *lw_spell_type(void *type, lw_describe_node *describe, lw_arena *arena)
{
    speller speller = {.describe = describe};
    const char *text = spell(&speller, type, "", "@");
    text = speller.has_failed || speller.nodes > MOST_NODES ? NULL : lw_arena_string(arena, text);
    lw_arena_free(&speller.scratch);
    return text;
}

const char *lw_spell_member(const char *spelling, const char *name, uint64_t bit_size,
                            uint64_t alignment, lw_arena *arena)
{
    const char *mark = strchrnul(spelling, '@');
    int before = (int)(mark - spelling) - (!name && mark > spelling && mark[-1] == ' ');
    const char *text =
        lw_arena_format(arena, "%.*s%s%s", before, spelling, name ? name : "", mark + !!*mark);
    if (bit_size)
        text = lw_arena_format(arena, "%s : %" PRIu64, text, bit_size);
    if (alignment)
        text = lw_arena_format(arena, "%s __attribute__((aligned(%" PRIu64 ")))", text, alignment);
    return text;
}
