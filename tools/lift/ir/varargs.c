/* Variadic functions. Clang expands va_arg into code that knows the target's va_list, so a call
 * lays its arguments out as the ABI does: the general registers, the vector registers, and then
 * what goes on the stack. The stores that do so are not in the IR, and are hidden. */
#include "lift/ir/lower.h"

#include "bridge/values.h"
#include "ir/marks.h"
#include "support/bits.h"

enum {
    GENERAL,
    VECTOR,
    MEMORY,
    GENERAL_SIZE = 8,
    VECTOR_SIZE = 16,
    VECTOR_COUNT = 8,
    AREA_ALIGNMENT = 64,
};

static bool is_aarch64(const lw_ir_lowering *lowering)
{
    return lowering->program->abi == LW_LLVM_ABI_AARCH64;
}

static unsigned register_count(const lw_ir_lowering *lowering, unsigned bank)
{
    if (bank == VECTOR)
        return VECTOR_COUNT;
    return is_aarch64(lowering) ? 8 : 6;
}

/* Where a register is saved, from the start of the arguments on the stack. */
static int64_t register_offset(const lw_ir_lowering *lowering, unsigned bank, int64_t number)
{
    if (bank == VECTOR)
        return (number - VECTOR_COUNT) * VECTOR_SIZE;
    return register_offset(lowering, VECTOR, 0) +
           (number - register_count(lowering, GENERAL)) * GENERAL_SIZE;
}

/* How an argument travels: as `pieces` equal values, each in registers of its own or else all on
 * the stack. */
typedef struct passage {
    LLVMTypeRef type, piece;
    uint64_t size, alignment;
    unsigned bank, pieces, registers;
    bool is_copied;
    int64_t offset, stride; /* where it goes */
} passage;

static unsigned bank_of(const lw_ir_lowering *lowering, LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMABISizeOfType(lowering->reader.layout, type) > VECTOR_SIZE ||
        kind == LLVMX86_FP80TypeKind)
        return MEMORY;
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind ? GENERAL : VECTOR;
}

static passage classify(const lw_ir_lowering *lowering, unsigned index)
{
    LLVMTargetDataRef layout = lowering->reader.layout;
    passage way = {.bank = MEMORY, .pieces = 1};
    way.type = lw_llvm_by_value_type(lowering->instruction, index, &way.alignment);
    way.is_copied = way.type;
    if (!way.is_copied) {
        way.piece = way.type = lw_ir_type_at(lowering, index);
        way.alignment = LW_MAX(way.alignment, LLVMABIAlignmentOfType(layout, way.type));
        if (LLVMGetTypeKind(way.type) == LLVMArrayTypeKind && lw_ir_field_count(way.type)) {
            way.pieces = lw_ir_field_count(way.type);
            way.piece = lw_ir_field_type(way.type, 0);
        }
        way.bank = bank_of(lowering, way.piece);
    }
    way.size = LLVMABISizeOfType(layout, way.type);
    way.registers =
        way.bank == GENERAL ? lw_align_up(way.size, GENERAL_SIZE) / GENERAL_SIZE : way.pieces;
    return way;
}

typedef struct allocation {
    unsigned used[2]; /* registers, by bank */
    uint64_t stack;
} allocation;

static passage assign(const lw_ir_lowering *lowering, allocation *taken, unsigned index)
{
    passage way = classify(lowering, index);
    way.stride = (int64_t)(way.size / way.pieces);
    if (way.bank != MEMORY) {
        unsigned *used = &taken->used[way.bank], limit = register_count(lowering, way.bank);
        if (is_aarch64(lowering) && way.bank == GENERAL && way.alignment > GENERAL_SIZE)
            *used = lw_align_up(*used, 2);
        if (*used + way.registers <= limit) {
            way.offset = register_offset(lowering, way.bank, *used);
            way.stride = way.bank == VECTOR ? VECTOR_SIZE : way.stride;
            *used += way.registers;
            return way;
        }
        *used = is_aarch64(lowering) ? limit : *used;
    }
    way.offset = (int64_t)lw_align_up(taken->stack, way.alignment);
    taken->stack = way.offset + lw_align_up(way.size, GENERAL_SIZE);
    return way;
}

static void deposit(lw_ir_lowering *lowering, lw_term *area, passage way, lw_ir_value value)
{
    if (way.is_copied) {
        lw_block_copy(lowering->block, lw_ir_plus(lowering, area, way.offset), value.parts[0],
                      lw_ir_word(lowering, way.size));
        return;
    }
    for (unsigned i = 0; i < way.pieces; i++)
        lw_ir_write(lowering, LW_ACCESS_HIDDEN,
                    lw_ir_plus(lowering, area, way.offset + i * way.stride), way.piece,
                    lw_ir_piece(value, i, way.pieces));
}

/* A thunk hands on whatever it was given. */
static lw_term *forward(lw_ir_lowering *lowering, uint32_t window)
{
    for (uint32_t slot = LW_IR_SLOT_VARARGS; slot <= LW_IR_SLOT_REGISTERS; slot++)
        lw_block_set(lowering->block, window + slot, lw_ir_slot(lowering, slot));
    return lw_ir_slot(lowering, LW_IR_SLOT_STACK);
}

lw_term *lw_ir_pass_varargs(lw_ir_lowering *lowering, uint32_t window)
{
    LLVMValueRef call = lowering->instruction;
    if (lw_ir_is_must_tail(call))
        return forward(lowering, window);
    unsigned named = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
    unsigned count = LLVMGetNumArgOperands(call);
    allocation taken = {0};
    for (unsigned i = 0; i < named; i++)
        assign(lowering, &taken, i);
    lw_block_set(lowering->block, window + LW_IR_SLOT_REGISTERS,
                 lw_ir_word(lowering, taken.used[GENERAL] | (uint64_t)taken.used[VECTOR] << 32));

    taken.stack = 0;
    passage *ways = LW_ARENA_NEW(lowering->reader.arena, passage, count);
    for (unsigned i = named; i < count; i++)
        ways[i] = assign(lowering, &taken, i);
    lw_term *area = lw_ir_below(lowering, lw_ir_slot(lowering, LW_IR_SLOT_STACK),
                                lw_ir_word(lowering, taken.stack), AREA_ALIGNMENT);
    for (unsigned i = named; i < count; i++)
        deposit(lowering, area, ways[i], lw_ir_value_at(lowering, i));
    lw_block_set(lowering->block, window + LW_IR_SLOT_VARARGS, area);
    return lw_ir_plus(lowering, area, register_offset(lowering, GENERAL, 0));
}

static uint32_t list_size(const lw_ir_lowering *lowering)
{
    return is_aarch64(lowering) ? 32 : 24;
}

/* The offset of a bank's first free register from `origin`, as a va_list holds it. */
static lw_term *first_free(lw_ir_lowering *lowering, unsigned bank, int64_t origin)
{
    lw_terms *terms = lowering->terms;
    lw_term *used = lw_extract(terms, lw_ir_slot(lowering, LW_IR_SLOT_REGISTERS), 32 * bank, 32);
    lw_term *limit = lw_const(terms, register_count(lowering, bank), 32);
    used = lw_ite(terms, lw_ult(terms, used, limit), used, limit);
    lw_term *bytes =
        lw_binary_const(terms, LW_OP_MUL, used, bank == VECTOR ? VECTOR_SIZE : GENERAL_SIZE);
    return lw_ir_plus(lowering, bytes, register_offset(lowering, bank, 0) - origin);
}

static lw_ir_outcome start_list(lw_ir_lowering *lowering)
{
    lw_block_builder *block = lowering->block;
    if (lowering->program->abi == LW_LLVM_ABI_OTHER)
        return LW_IR_NOT_KNOWN;
    lw_term *area = lw_ir_slot(lowering, LW_IR_SLOT_VARARGS);
    int64_t generals = register_offset(lowering, GENERAL, 0);
    int64_t vectors = register_offset(lowering, VECTOR, 0);
    lw_block_access(block, LW_ACCESS_WRITE, lw_ir_term_at(lowering, 0), list_size(lowering));
    if (is_aarch64(lowering)) {
        lw_block_store(block, 0, area);
        lw_block_store(block, 8, lw_ir_plus(lowering, area, vectors));
        lw_block_store(block, 16, area);
        lw_block_store(block, 24, first_free(lowering, GENERAL, vectors));
        lw_block_store(block, 28, first_free(lowering, VECTOR, 0));
    } else {
        lw_block_store(block, 0, first_free(lowering, GENERAL, generals));
        lw_block_store(block, 4, first_free(lowering, VECTOR, generals));
        lw_block_store(block, 8, area);
        lw_block_store(block, 16, lw_ir_plus(lowering, area, generals));
    }
    return LW_IR_GOES_ON;
}

static lw_ir_outcome copy_list(lw_ir_lowering *lowering)
{
    if (lowering->program->abi == LW_LLVM_ABI_OTHER)
        return LW_IR_NOT_KNOWN;
    lw_block_copy(lowering->block, lw_ir_term_at(lowering, 0), lw_ir_term_at(lowering, 1),
                  lw_ir_word(lowering, list_size(lowering)));
    return LW_IR_GOES_ON;
}

const lw_ir_effect lw_ir_vararg_effects[] = {
    {"llvm.va_start", start_list},
    {"llvm.va_copy", copy_list},
    {0},
};
