/* A number is cut into limbs from its lowest bit, and any other type into its lanes or fields.
 * Memory is taken to be little-endian. */
#include "ir/value.h"

#include "bridge/values.h"
#include "support/bits.h"
#include "support/memory.h"

lw_ir_value lw_ir_new(const lw_ir_reader *reader, unsigned count)
{
    return (lw_ir_value){LW_ARENA_NEW(reader->arena, lw_term *, count), count};
}

lw_ir_value lw_ir_single(const lw_ir_reader *reader, lw_term *part)
{
    lw_ir_value value = lw_ir_new(reader, 1);
    value.parts[0] = part;
    return value;
}

/* `*value` has room for them. */
static void append(lw_ir_value *value, lw_ir_value more)
{
    for (unsigned i = 0; i < more.count; i++)
        value->parts[value->count++] = more.parts[i];
}

static lw_ir_value with_room(const lw_ir_reader *reader, unsigned count)
{
    return (lw_ir_value){lw_ir_new(reader, count).parts, 0};
}

lw_ir_value lw_ir_join(const lw_ir_reader *reader, lw_ir_value first, lw_ir_value second)
{
    if (!first.parts || !second.parts)
        return LW_IR_UNKNOWN;
    lw_ir_value joined = with_room(reader, first.count + second.count);
    append(&joined, first);
    append(&joined, second);
    return joined;
}

lw_ir_value lw_ir_piece(lw_ir_value value, unsigned index, unsigned pieces)
{
    unsigned count = value.count / pieces;
    return (lw_ir_value){value.parts + (size_t)index * count, count};
}

unsigned lw_ir_width(lw_ir_value value)
{
    unsigned width = 0;
    for (unsigned i = 0; i < value.count; i++)
        width += value.parts[i]->width;
    return width;
}

static unsigned limbs_in(unsigned width)
{
    return (width + 63) / 64;
}

static lw_term *limb_at(lw_terms *terms, lw_ir_value value, unsigned low, unsigned width)
{
    lw_term *limb = NULL;
    for (unsigned i = 0, start = 0; i < value.count; start += value.parts[i++]->width) {
        unsigned from = LW_MAX(low, start);
        unsigned to = LW_MIN(low + width, start + value.parts[i]->width);
        if (from >= to)
            continue;
        lw_term *bits = lw_extract(terms, value.parts[i], from - start, to - from);
        limb = limb ? lw_concat(terms, bits, limb) : bits;
    }
    return limb ? lw_zext(terms, limb, width) : lw_const(terms, 0, width);
}

lw_ir_value lw_ir_bits(const lw_ir_reader *reader, lw_ir_value value, unsigned low, unsigned width)
{
    lw_ir_value bits = lw_ir_new(reader, limbs_in(width));
    for (unsigned i = 0; i < bits.count; i++)
        bits.parts[i] = limb_at(reader->terms, value, low + 64 * i, LW_MIN(64, width - 64 * i));
    return bits;
}

unsigned lw_ir_number_width(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind:
    case LLVMPointerTypeKind:
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMX86_FP80TypeKind:
    case LLVMFP128TypeKind:
        return (unsigned)LLVMSizeOfTypeInBits(layout, type);
    default:
        return 0;
    }
}

unsigned lw_ir_scalar_width(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    unsigned width = lw_ir_number_width(layout, type);
    return width <= 64 ? width : 0;
}

unsigned lw_ir_lane_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef lw_ir_lane_type(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static bool is_array(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

uint64_t lw_ir_field_count(LLVMTypeRef type)
{
    if (is_struct(type))
        return LLVMCountStructElementTypes(type);
    return is_array(type) ? LLVMGetArrayLength2(type) : 0;
}

LLVMTypeRef lw_ir_field_type(LLVMTypeRef type, uint64_t index)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

uint64_t lw_ir_field_offset(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t index)
{
    if (is_struct(type))
        return LLVMOffsetOfElement(layout, type, index);
    return index * LLVMABISizeOfType(layout, LLVMGetElementType(type));
}

unsigned lw_ir_part_count(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    const unsigned too_many = LW_IR_MAX_PARTS + 1;
    uint64_t limbs = limbs_in(lw_ir_number_width(layout, lw_ir_lane_type(type)));
    if (limbs)
        return LW_MIN(limbs * lw_ir_lane_count(type), too_many);
    if (LLVMGetTypeKind(type) == LLVMVoidTypeKind)
        return 0;
    if (!(is_struct(type) || is_array(type)) || !lw_llvm_has_fixed_size(type) ||
        lw_ir_field_count(type) >= too_many)
        return too_many;
    unsigned count = 0;
    for (uint64_t i = 0; i < lw_ir_field_count(type) && count < too_many; i++)
        count += lw_ir_part_count(layout, lw_ir_field_type(type, i));
    return count;
}

lw_ir_value lw_ir_reinterpret(const lw_ir_reader *reader, lw_ir_value value, LLVMTypeRef type)
{
    unsigned width = lw_ir_number_width(reader->layout, lw_ir_lane_type(type));
    lw_ir_value result = with_room(reader, limbs_in(width) * lw_ir_lane_count(type));
    for (unsigned lane = 0; lane < lw_ir_lane_count(type); lane++)
        append(&result, lw_ir_bits(reader, value, lane * width, width));
    return result;
}

static lw_term *load_zero(void *terms, uint64_t offset, unsigned width)
{
    (void)offset;
    return lw_const(terms, 0, width);
}

lw_ir_value lw_ir_zero(const lw_ir_reader *reader, LLVMTypeRef type)
{
    if (lw_ir_part_count(reader->layout, type) > LW_IR_MAX_PARTS)
        return LW_IR_UNKNOWN;
    lw_ir_memory zeros = {.load = load_zero, .context = reader->terms};
    return lw_ir_load(reader, &zeros, 0, type);
}

/* A number or a vector lies in memory as `count` integers of whole bytes. Lanes that are not whole
 * bytes, as in <8 x i1>, are packed into one. */
typedef struct cells {
    unsigned count, width;
} cells;

static cells cells_of(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    unsigned lanes = lw_ir_lane_count(type);
    unsigned width = lw_ir_number_width(layout, lw_ir_lane_type(type));
    return width % 8 ? (cells){1, lw_align_up((uint64_t)lanes * width, 8)} : (cells){lanes, width};
}

static lw_ir_value load_cells(const lw_ir_reader *reader, const lw_ir_memory *memory,
                              uint64_t offset, cells cells)
{
    lw_ir_value value = with_room(reader, cells.count * limbs_in(cells.width));
    for (unsigned cell = 0; cell < cells.count; cell++, offset += cells.width / 8)
        for (unsigned bit = 0; bit < cells.width; bit += 64)
            value.parts[value.count++] =
                memory->load(memory->context, offset + bit / 8, LW_MIN(64, cells.width - bit));
    return value;
}

lw_ir_value lw_ir_load(const lw_ir_reader *reader, const lw_ir_memory *memory, uint64_t offset,
                       LLVMTypeRef type)
{
    cells cells = cells_of(reader->layout, type);
    if (cells.width)
        return lw_ir_reinterpret(reader, load_cells(reader, memory, offset, cells), type);
    lw_ir_value value = with_room(reader, lw_ir_part_count(reader->layout, type));
    for (uint64_t i = 0; i < lw_ir_field_count(type); i++) {
        uint64_t place = offset + lw_ir_field_offset(reader->layout, type, i);
        append(&value, lw_ir_load(reader, memory, place, lw_ir_field_type(type, i)));
    }
    return value;
}

void lw_ir_store(const lw_ir_reader *reader, const lw_ir_memory *memory, uint64_t offset,
                 LLVMTypeRef type, lw_ir_value value)
{
    cells cells = cells_of(reader->layout, type);
    for (unsigned cell = 0; cell < cells.count; cell++) {
        lw_ir_value limbs = lw_ir_bits(reader, value, cell * cells.width, cells.width);
        for (uint64_t i = 0; i < limbs.count; i++)
            memory->store(memory->context, offset + cell * cells.width / 8 + 8 * i, limbs.parts[i]);
    }
    for (uint64_t i = 0; i < lw_ir_field_count(type); i++, value.parts += value.count) {
        uint64_t place = offset + lw_ir_field_offset(reader->layout, type, i);
        value.count = lw_ir_part_count(reader->layout, lw_ir_field_type(type, i));
        lw_ir_store(reader, memory, place, lw_ir_field_type(type, i), value);
    }
}
