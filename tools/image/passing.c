/* The System V x86-64 ABI's rules for passing parameters (section 3.2.3). */
#include "image/passing.h"

#include "support/bits.h"

enum {
    WORD = 8,
    VECTOR_REGISTERS = 8,
    MAX_STEPS = 4096, /* in classifying one type: damaged debug info could take for ever */
};

/* Where two share a word, the later one wins. */
typedef enum word_class {
    NO_CLASS,
    SSE_UP,
    SSE,
    INTEGER,
    X87,
    MEMORY,
} word_class;

typedef struct classes {
    word_class words[IMAGE_MAX_REGISTER_WORDS];
    size_t count;
    unsigned steps;
} classes;

static void mark(classes *classes, uint64_t offset, uint64_t size, word_class first,
                 word_class rest)
{
    for (uint64_t word = offset / WORD; word < classes->count && word * WORD < offset + size;
         word++) {
        word_class old = classes->words[word], new = word == offset / WORD ? first : rest;
        bool mixes_x87 = old != NO_CLASS && old != new && (old == X87 || new == X87);
        bool has_integer = old == INTEGER || new == INTEGER;
        classes->words[word] = !mixes_x87 ? LW_MAX(old, new) : has_integer ? INTEGER : MEMORY;
    }
}

static void classify_at(classes *classes, const lw_type *type, uint64_t offset)
{
    const image_type *details = image_type_details(type);
    if (++classes->steps > MAX_STEPS || offset % details->alignment) {
        classes->words[0] = MEMORY;
    } else if (details->is_x87) {
        mark(classes, offset, type->size, X87, X87);
    } else if (type->kind == LW_TYPE_FLOAT || (details->is_vector && type->size >= WORD)) {
        mark(classes, offset, type->size, SSE, SSE_UP);
    } else if (type->kind == LW_TYPE_ARRAY) {
        uint64_t step = type->target->size, size = LW_MIN(type->size, classes->count * WORD);
        for (uint64_t at = 0; step && at < size; at += step)
            classify_at(classes, type->target, offset + at);
    } else if (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION) {
        for (size_t i = 0; i < type->member_count; i++) {
            const lw_member *member = &type->members[i];
            uint64_t start = offset + member->bit_offset / 8;
            if (member->bit_size)
                mark(classes, start, (member->bit_offset % 8 + member->bit_size + 7) / 8, INTEGER,
                     INTEGER);
            else
                classify_at(classes, member->type, start);
        }
    } else {
        mark(classes, offset, type->size, INTEGER, INTEGER);
    }
}

/* A value in memory has that class in its first word. */
static classes classify(const lw_type *type)
{
    const classes in_memory = {{MEMORY}, 1, 0};
    if (type->size > IMAGE_MAX_REGISTER_WORDS * WORD || image_type_details(type)->by_reference)
        return in_memory;
    classes classes = {.count = (type->size + WORD - 1) / WORD};
    classify_at(&classes, type, 0);
    for (size_t i = 0; i < classes.count; i++) {
        word_class *word = &classes.words[i];
        if (*word == MEMORY || (classes.count > 2 && *word != (i ? SSE_UP : SSE)) ||
            (*word == X87) != (classes.words[0] == X87))
            return in_memory;
        if (*word == SSE_UP && (i == 0 || (word[-1] != SSE && word[-1] != SSE_UP)))
            *word = SSE;
    }
    return classes;
}

typedef struct places {
    unsigned general, vector; /* registers used */
    uint64_t stack;
} places;

static bool take_registers(places *taken, const classes *classes, int *slots)
{
    static const lw_x86_slot general[] = {LW_X86_RDI, LW_X86_RSI, LW_X86_RDX,
                                          LW_X86_RCX, LW_X86_R8,  LW_X86_R9};
    places after = *taken;
    for (size_t i = 0; i < classes->count; i++) {
        word_class word = classes->words[i];
        if (word == NO_CLASS)
            slots[i] = -1;
        else if (word == INTEGER && after.general < LW_COUNT(general))
            slots[i] = general[after.general++];
        else if (word == SSE && after.vector < VECTOR_REGISTERS)
            slots[i] = lw_x86_vector_slot(after.vector++, 0);
        else if (word == SSE_UP && i > 0)
            slots[i] = slots[i - 1] + 1;
        else
            return false;
    }
    *taken = after;
    return true;
}

static void assign(image *image, places *taken, image_parameter *parameter)
{
    if (image_type_details(parameter->type)->by_reference)
        parameter->type = image_pointer_to(image, parameter->type);
    classes classes = classify(parameter->type);
    parameter->passing = IMAGE_IN_REGISTERS;
    if (take_registers(taken, &classes, parameter->slots))
        return;
    uint64_t alignment = LW_MAX(image_type_details(parameter->type)->alignment, WORD);
    taken->stack = lw_align_up(taken->stack, alignment);
    parameter->passing = IMAGE_ON_STACK;
    parameter->stack_offset = WORD + taken->stack;
    taken->stack += parameter->type->size;
}

static bool is_returned_in_memory(const lw_type *type)
{
    bool is_complex_x87 = type->kind == LW_TYPE_ARRAY && image_type_details(type->target)->is_x87;
    return !is_complex_x87 && classify(type).words[0] == MEMORY;
}

/* A class that is only declared has no size, and leaves the places after it unknown. */
static bool is_known(const lw_type *type)
{
    return type && !image_type_details(type)->is_declaration;
}

void image_assign_places(image *image, const lw_type *result, image_parameters *parameters)
{
    if (result && !is_known(result))
        return;
    if (result && is_returned_in_memory(result)) {
        LW_PUSH(*parameters, {0});
        memmove(parameters->items + 1, parameters->items,
                (parameters->count - 1) * sizeof *parameters->items);
        parameters->items[0] =
            (image_parameter){.name = "return_value", .type = image_pointer_to(image, result)};
    }
    places taken = {0};
    for (size_t i = 0; i < parameters->count && is_known(parameters->items[i].type); i++)
        assign(image, &taken, &parameters->items[i]);
}
