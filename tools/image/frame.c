/* Finds where a function's variables are in its stack frame.
 *
 * GCC measures them from the frame's top. Clang measures from %rbp, or from %rsp as the prologue
 * leaves it. A frame that is realigned has no fixed distance from its top, and gets no variables.
 */
#include "image/code.h"
#include "image/debug.h"

#include "support/search.h"
#include "x86/x86.h"

enum {
    WORD = 8,
    MAX_FRAME = 1 << 30,
};

typedef struct frame_reader {
    image_debug *debug;
    int64_t base; /* of DW_OP_fbreg, from the top */
    LW_VECTOR(struct lw_frame_variable) variables;
} frame_reader;

typedef struct prologue {
    uint64_t reserved; /* below the saved registers */
    bool realigns;
} prologue;

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

static prologue read_prologue(const lw_global *function)
{
    x86_instruction instruction;
    const ZydisDecodedOperand *operands = instruction.operands;
    IMAGE_EACH_INSTRUCTION (&instruction, at, function->bytes, function->size) {
        ZydisMnemonic mnemonic = instruction.info.mnemonic;
        if (mnemonic == ZYDIS_MNEMONIC_PUSH && is_register(operands, ZYDIS_REGISTER_RAX))
            return (prologue){WORD, false};
        if (!instruction.info.operand_count_visible || !is_register(operands, ZYDIS_REGISTER_RSP))
            continue;
        /* `add $-128` is shorter than `sub $128`. */
        int64_t amount =
            operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operands[1].imm.value.s : 0;
        amount = mnemonic == ZYDIS_MNEMONIC_SUB   ? amount
                 : mnemonic == ZYDIS_MNEMONIC_ADD ? -amount
                                                  : 0;
        return (prologue){(uint64_t)LW_MAX(amount, 0), mnemonic == ZYDIS_MNEMONIC_AND};
    }
    return (prologue){0};
}

/* NULL unless the attribute is one operation, throughout the function. */
static const Dwarf_Op *single_operation(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_getlocation(dwarf_attr(die, name, &attribute), &operations, &count) == 0;
    return found && count == 1 ? operations : NULL;
}

static bool find_base(Dwarf_Die *die, const lw_global *function, uint64_t saved, int64_t *base)
{
    const Dwarf_Op *operation = single_operation(die, DW_AT_frame_base);
    *base = 0;
    if (!operation || operation->atom == DW_OP_call_frame_cfa)
        return operation;
    prologue prologue = read_prologue(function);
    *base = operation->atom == DW_OP_reg6 ? -2 * WORD : -(int64_t)(saved + prologue.reserved);
    return !prologue.realigns && (operation->atom == DW_OP_reg6 || operation->atom == DW_OP_reg7);
}

static void read_scope(frame_reader *reader, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die child;
    IMAGE_EACH_CHILD (&child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            depth < IMAGE_MAX_NESTING)
            read_scope(reader, &child, depth + 1);
        if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
            continue;
        const Dwarf_Op *place = single_operation(&child, DW_AT_location);
        if (!place || place->atom != DW_OP_fbreg)
            continue;
        const lw_type *type = image_type_of(reader->debug, &child);
        int64_t offset = (int64_t)((uint64_t)reader->base + place->number);
        if (type && type->size && type->size < MAX_FRAME && offset < 0 && offset > -MAX_FRAME)
            LW_PUSH(reader->variables, {offset, type->size});
    }
}

static int compare_variables(const void *left, const void *right)
{
    return LW_COMPARE(((const struct lw_frame_variable *)left)->offset,
                      ((const struct lw_frame_variable *)right)->offset);
}

/* Variables whose lives do not overlap may share bytes; they become one. Returns how many are
 * left, which is none if one lies where none can: then we have misread the prologue. */
static size_t merge(struct lw_frame_variable *variables, size_t count, uint64_t saved)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct lw_frame_variable *last = kept ? &variables[kept - 1] : NULL;
        int64_t end = variables[i].offset + (int64_t)variables[i].size;
        if (end > -(int64_t)saved)
            return 0;
        if (last && variables[i].offset < last->offset + (int64_t)last->size)
            last->size = LW_MAX(last->size, (uint64_t)(end - last->offset));
        else
            variables[kept++] = variables[i];
    }
    return kept;
}

const lw_frame *image_frame_of(image *image, image_debug *debug, const lw_global *function)
{
    lw_frame *frame = LW_ARENA_NEW(&image->arena, lw_frame, 1);
    frame->saved = lw_x86_saved_bytes(function->bytes, function->size);
    frame_reader reader = {.debug = debug};
    Dwarf_Die die;
    if (image_function_at(debug, lw_location_at(function->region, function->offset), &die)) {
        const lw_type *result = image_type_of(debug, &die);
        frame->result_size = result ? result->size : 0;
        if (find_base(&die, function, frame->saved, &reader.base))
            read_scope(&reader, &die, 0);
    }
    LW_SORT(reader.variables, compare_variables);
    frame->variable_count = merge(reader.variables.items, reader.variables.count, frame->saved);
    frame->variables = lw_arena_copy(&image->arena, reader.variables.items,
                                     frame->variable_count * sizeof *frame->variables);
    free(reader.variables.items);
    return frame;
}
