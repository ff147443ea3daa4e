/* Loads, stores, atomics, the stack, and the intrinsics that access memory. */
#include "lift/ir/lower.h"

#include "bridge/values.h"
#include "ir/wide.h"

static lw_term *load_part(void *block, uint64_t offset, unsigned width)
{
    return lw_block_load(block, offset, width);
}

static void store_part(void *block, uint64_t offset, lw_term *value)
{
    lw_block_store(block, offset, value);
}

static lw_ir_value get(lw_ir_lowering *lowering, LLVMTypeRef type)
{
    lw_ir_memory memory = {.load = load_part, .context = lowering->block};
    return lw_ir_load(&lowering->reader, &memory, 0, type);
}

static void put(lw_ir_lowering *lowering, LLVMTypeRef type, lw_ir_value value)
{
    lw_ir_memory memory = {.store = store_part, .context = lowering->block};
    lw_ir_store(&lowering->reader, &memory, 0, type, value);
}

static uint32_t size_of(const lw_ir_lowering *lowering, LLVMTypeRef type)
{
    return (uint32_t)LLVMStoreSizeOfType(lowering->reader.layout, type);
}

static lw_ir_value read_value(lw_ir_lowering *lowering, lw_access_kind kind, lw_term *address,
                              LLVMTypeRef type)
{
    if (size_of(lowering, type))
        lw_block_access(lowering->block, kind, address, size_of(lowering, type));
    lw_ir_value value = get(lowering, type);
    return lowering->program->is_recorded ? lw_ir_recorded_load(lowering, address, type, value)
                                          : value;
}

void lw_ir_write(lw_ir_lowering *lowering, lw_access_kind kind, lw_term *address, LLVMTypeRef type,
                 lw_ir_value value)
{
    if (size_of(lowering, type))
        lw_block_access(lowering->block, kind, address, size_of(lowering, type));
    put(lowering, type, value);
}

static lw_ir_outcome load(lw_ir_lowering *lowering)
{
    return lw_ir_define(lowering, read_value(lowering, LW_ACCESS_READ, lw_ir_term_at(lowering, 0),
                                             LLVMTypeOf(lowering->instruction)));
}

static lw_ir_outcome store(lw_ir_lowering *lowering)
{
    lw_ir_write(lowering, LW_ACCESS_WRITE, lw_ir_term_at(lowering, 1), lw_ir_type_at(lowering, 0),
                lw_ir_value_at(lowering, 0));
    return LW_IR_GOES_ON;
}

static lw_ir_outcome update(lw_ir_lowering *lowering)
{
    LLVMTypeRef type = lw_ir_type_at(lowering, 1);
    lw_ir_value old = read_value(lowering, LW_ACCESS_RMW, lw_ir_term_at(lowering, 0), type);
    lw_ir_value new = lw_ir_atomic_update(&lowering->reader, lowering->instruction, old);
    if (!new.parts)
        return LW_IR_NOT_KNOWN;
    put(lowering, type, new);
    return lw_ir_define(lowering, old);
}

/* A weak one never fails without cause. */
static lw_ir_outcome compare_and_exchange(lw_ir_lowering *lowering)
{
    const lw_ir_reader *reader = &lowering->reader;
    LLVMTypeRef type = lw_ir_type_at(lowering, 1);
    lw_ir_value old = read_value(lowering, LW_ACCESS_RMW, lw_ir_term_at(lowering, 0), type);
    lw_term *equal = lw_wide_compare(reader, LW_OP_EQ, old, lw_ir_value_at(lowering, 1));
    put(lowering, type, lw_wide_ite(reader, equal, lw_ir_value_at(lowering, 2), old));
    return lw_ir_define(lowering, lw_ir_join(reader, old, lw_ir_single(reader, equal)));
}

static lw_term *length_at(lw_ir_lowering *lowering, unsigned operand)
{
    return lw_zext(lowering->terms, lw_ir_term_at(lowering, operand), 64);
}

static lw_ir_outcome copy(lw_ir_lowering *lowering)
{
    lw_block_copy(lowering->block, lw_ir_term_at(lowering, 0), lw_ir_term_at(lowering, 1),
                  length_at(lowering, 2));
    return LW_IR_GOES_ON;
}

static lw_ir_outcome fill(lw_ir_lowering *lowering)
{
    lw_block_fill(lowering->block, lw_ir_term_at(lowering, 0), lw_ir_term_at(lowering, 1),
                  length_at(lowering, 2));
    return LW_IR_GOES_ON;
}

static lw_ir_outcome prefetch(lw_ir_lowering *lowering)
{
    lw_block_access(lowering->block, LW_ACCESS_PREFETCH, lw_ir_term_at(lowering, 0), 1);
    return LW_IR_GOES_ON;
}

static lw_ir_outcome load_relative(lw_ir_lowering *lowering)
{
    lw_terms *terms = lowering->terms;
    lw_term *table = lw_ir_term_at(lowering, 0);
    lw_term *entry = lw_add(terms, table, lw_sext(terms, lw_ir_term_at(lowering, 1), 64));
    lw_block_access(lowering->block, LW_ACCESS_READ, entry, 4);
    lw_term *distance = lw_sext(terms, lw_block_load(lowering->block, 0, 32), 64);
    return lw_ir_define_term(lowering, lw_add(terms, table, distance));
}

/* Each lane that the mask enables is an access of its own. The operands are the value if it is a
 * store, the addresses, an alignment in some versions of LLVM, the mask, and for a load the value
 * of the other lanes. */
static lw_ir_outcome access_lanes(lw_ir_lowering *lowering)
{
    const lw_ir_reader *reader = &lowering->reader;
    const char *name = lw_ir_intrinsic(lowering->instruction);
    bool stores = LLVMGetTypeKind(LLVMTypeOf(lowering->instruction)) == LLVMVoidTypeKind;
    bool is_packed = strstr(name, "expand") || strstr(name, "compress");
    unsigned last = LLVMGetNumArgOperands(lowering->instruction) - 1;
    LLVMTypeRef type = lw_ir_lane_type(lw_ir_type_at(lowering, stores ? 0 : last));
    lw_ir_value data = lw_ir_value_at(lowering, stores ? 0 : last);
    lw_ir_value addresses = lw_ir_value_at(lowering, stores ? 1 : 0);
    lw_ir_value mask = lw_ir_value_at(lowering, stores ? last : last - 1);
    if (lw_ir_number_width(reader->layout, type) % 8)
        return LW_IR_NOT_KNOWN;

    lw_ir_value result = lw_ir_new(reader, 0);
    lw_term *next = addresses.parts[0], *size = lw_ir_word(lowering, size_of(lowering, type));
    for (unsigned i = 0; i < mask.count; i++) {
        lw_term *enabled = mask.parts[i];
        lw_ir_value lane = lw_ir_piece(data, i, mask.count);
        lw_block_access_if(lowering->block, enabled, stores ? LW_ACCESS_WRITE : LW_ACCESS_READ,
                           addresses.count > 1 ? addresses.parts[i] : next, size->value);
        if (stores)
            put(lowering, type, lane);
        else
            result =
                lw_ir_join(reader, result, lw_wide_ite(reader, enabled, get(lowering, type), lane));
        lw_term *after = lw_add(reader->terms, next, size);
        next = is_packed ? lw_ite(reader->terms, enabled, after, next) : after;
    }
    return lw_ir_define(lowering, result);
}

/* Subtracting the low bits, where masking them off would do, keeps the address a sum. */
lw_term *lw_ir_below(const lw_ir_lowering *lowering, lw_term *address, lw_term *distance,
                     uint64_t alignment)
{
    lw_terms *terms = lowering->terms;
    distance = lw_ir_plus(lowering, distance, LW_IR_STACK_ALIGNMENT - 1);
    distance = lw_binary_const(terms, LW_OP_AND, distance, -(uint64_t)LW_IR_STACK_ALIGNMENT);
    address = lw_sub(terms, address, distance);
    if (alignment <= LW_IR_STACK_ALIGNMENT)
        return address;
    return lw_sub(terms, address, lw_binary_const(terms, LW_OP_AND, address, alignment - 1));
}

lw_term *lw_ir_frame_address(const lw_ir_lowering *lowering, const void *key)
{
    uint64_t depth = lw_map_get(&lowering->function->body->depth_of, (uintptr_t)key);
    return depth ? lw_ir_plus(lowering, lw_ir_slot(lowering, LW_IR_SLOT_TOP), -depth) : NULL;
}

static lw_ir_outcome allocate(lw_ir_lowering *lowering)
{
    LLVMTypeRef type = LLVMGetAllocatedType(lowering->instruction);
    if (lw_ir_frame_address(lowering, lowering->instruction))
        return LW_IR_GOES_ON;
    if (!lw_llvm_has_fixed_size(type))
        return LW_IR_NOT_KNOWN;
    lw_term *size = lw_binary_const(lowering->terms, LW_OP_MUL, length_at(lowering, 0),
                                    LLVMABISizeOfType(lowering->reader.layout, type));
    lw_term *start = lw_ir_below(lowering, lw_ir_slot(lowering, LW_IR_SLOT_STACK), size,
                                 LLVMGetAlignment(lowering->instruction));
    lw_block_set(lowering->block, LW_IR_SLOT_STACK, start);
    return lw_ir_define_term(lowering, start);
}

static lw_ir_outcome save_stack(lw_ir_lowering *lowering)
{
    return lw_ir_define_term(lowering, lw_ir_slot(lowering, LW_IR_SLOT_STACK));
}

static lw_ir_outcome restore_stack(lw_ir_lowering *lowering)
{
    lw_block_set(lowering->block, LW_IR_SLOT_STACK, lw_ir_term_at(lowering, 0));
    return LW_IR_GOES_ON;
}

const lw_ir_effect lw_ir_memory_effects[] = {
    {"load", load},
    {"store", store},
    {"alloca", allocate},
    {"atomicrmw", update},
    {"cmpxchg", compare_and_exchange},
    {"llvm.memcpy", copy},
    {"llvm.memcpy.inline", copy},
    {"llvm.memmove", copy},
    {"llvm.memset", fill},
    {"llvm.memset.inline", fill},
    {"llvm.prefetch", prefetch},
    {"llvm.load.relative", load_relative},
    {"llvm.masked.load", access_lanes},
    {"llvm.masked.store", access_lanes},
    {"llvm.masked.gather", access_lanes},
    {"llvm.masked.scatter", access_lanes},
    {"llvm.masked.expandload", access_lanes},
    {"llvm.masked.compressstore", access_lanes},
    {"llvm.stacksave", save_stack},
    {"llvm.stackrestore", restore_stack},
    {0},
};
