/* Reads and writes scalar operands, and records the accesses of those in memory. */
#include "x86/lifter.h"

lw_term *x86_get(x86_lifter *x, lw_x86_slot slot, unsigned width)
{
    return lw_zext(x->terms, lw_block_get(x->block, slot, 64), width);
}

void x86_set(x86_lifter *x, lw_x86_slot slot, lw_term *value)
{
    lw_terms *t = x->terms;
    if (value->width < 32)
        value = lw_concat(t, lw_extract(t, x86_get(x, slot, 64), value->width, 64 - value->width),
                          value);
    lw_block_set(x->block, slot, lw_zext(t, value, 64));
}

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

static lw_x86_slot general_slot(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return (lw_x86_slot)(whole - ZYDIS_REGISTER_RAX);
}

lw_term *x86_get_register(x86_lifter *x, ZydisRegister name)
{
    unsigned width = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (is_high_byte(name))
        return lw_extract(x->terms, x86_get(x, general_slot(name), 64), 8, 8);
    if (x86_is_general(name))
        return x86_get(x, general_slot(name), width);
    return lw_block_fresh(x->block, ZydisRegisterGetString(name), width);
}

static bool has_base(ZydisRegister segment)
{
    return segment == ZYDIS_REGISTER_FS || segment == ZYDIS_REGISTER_GS;
}

static lw_x86_slot base_slot(ZydisRegister segment)
{
    return segment == ZYDIS_REGISTER_FS ? LW_X86_FS_BASE : LW_X86_GS_BASE;
}

/* The base comes from a descriptor that only the kernel knows. */
static void load_segment(x86_lifter *x, ZydisRegister segment)
{
    lw_block_effect(x->block, LW_EFFECT_PRIVILEGED);
    if (has_base(segment))
        x86_set(x, base_slot(segment), lw_block_fresh(x->block, "segment_base", 32));
}

void x86_set_register(x86_lifter *x, ZydisRegister name, lw_term *value)
{
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_SEGMENT)
        load_segment(x, name);
    if (is_high_byte(name))
        value = lw_concat(x->terms, value, x86_get(x, general_slot(name), 8));
    if (x86_is_general(name))
        x86_set(x, general_slot(name), value);
}

void x86_set_register_if(x86_lifter *x, ZydisRegister name, lw_term *condition, lw_term *value)
{
    if (value->width == 32) {
        name = ZYDIS_REGISTER_RAX + general_slot(name);
        value = lw_zext(x->terms, value, 64);
    }
    x86_set_register(x, name, lw_ite(x->terms, condition, value, x86_get_register(x, name)));
}

lw_term *x86_location_address(x86_lifter *x, lw_location location)
{
    return lw_region_address(x->terms, x->program, lw_location_region(location),
                             (int64_t)lw_location_offset(location));
}

/* The linker has checked that the value fits its field, so extending the field gives it back. */
static lw_term *extended_fixup_value(x86_lifter *x, const lw_fixup *fixup)
{
    lw_term *target = lw_region_address(x->terms, x->program, fixup->target, fixup->addend);
    if (!fixup->relative)
        return target;
    uint32_t region = lw_location_region(x->instruction.location);
    return lw_sub(x->terms, target, x86_location_address(x, lw_location_at(region, fixup->offset)));
}

static lw_term *address_register(x86_lifter *x, ZydisRegister name)
{
    return x86_is_general(name) ? x86_get(x, general_slot(name), 64) : lw_const(x->terms, 0, 64);
}

/* An address that may yet get an index. The relocation's symbol, if any, says best what it is of.
 */
static lw_term *as_pointer(x86_lifter *x, lw_term *address, const lw_fixup *fixup)
{
    lw_term *start = fixup && fixup->object ? lw_region_address(x->terms, x->program, fixup->target,
                                                                (int64_t)fixup->object - 1)
                                            : address;
    return lw_add(x->terms, lw_block_pointer(x->block, start), lw_sub(x->terms, address, start));
}

/* With the instruction pointer, if that is the base. */
static lw_term *displacement_of(x86_lifter *x, const ZydisDecodedOperandMem *memory)
{
    const lw_fixup *fixup = x->instruction.displacement_fixup;
    lw_term *value =
        fixup ? extended_fixup_value(x, fixup) : lw_const(x->terms, memory->disp.value, 64);
    if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP) {
        value = lw_add(x->terms, value, x86_location_address(x, x->instruction.next));
        return memory->type == ZYDIS_MEMOP_TYPE_AGEN ? as_pointer(x, value, fixup) : value;
    }
    bool is_fixed = x->program->regions.items[lw_location_region(x->instruction.location)].fixed;
    bool is_address = fixup || (is_fixed && memory->disp.value >= (int64_t)LW_ADDRESS_LOW);
    return is_address && (memory->base || memory->index) ? as_pointer(x, value, fixup) : value;
}

lw_term *x86_effective_address(x86_lifter *x, unsigned operand, lw_term *extra)
{
    lw_terms *t = x->terms;
    const ZydisDecodedOperandMem *memory = &x86_operand(x, operand)->mem;
    lw_term *sum = displacement_of(x, memory);
    sum = lw_add(t, sum, address_register(x, memory->base));
    sum = lw_add(t, sum,
                 lw_binary_const(t, LW_OP_MUL, address_register(x, memory->index), memory->scale));
    if (extra)
        sum = lw_add(t, sum, extra);
    return lw_zext(t, lw_zext(t, sum, x->instruction.info.address_width), 64);
}

lw_term *x86_address(x86_lifter *x, unsigned operand, lw_term *extra)
{
    lw_term *offset = x86_effective_address(x, operand, extra);
    ZydisRegister segment = x86_operand(x, operand)->mem.segment;
    return has_base(segment) ? lw_add(x->terms, x86_get(x, base_slot(segment), 64), offset)
                             : offset;
}

static lw_access_kind access_kind(const ZydisDecodedOperand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return LW_ACCESS_READ;
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? LW_ACCESS_RMW : LW_ACCESS_WRITE;
}

static bool needs_alignment(const x86_lifter *x, unsigned size)
{
    if (x->rule->alignment != X86_ALIGNED_IF_LEGACY)
        return x->rule->alignment == X86_ALIGNED_ALWAYS;
    return size == 16 && x->instruction.info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

void x86_access_at(x86_lifter *x, unsigned operand, lw_term *address)
{
    unsigned size = x86_width(x, operand) / 8;
    if (needs_alignment(x, size)) {
        lw_term *excess = lw_binary_const(x->terms, LW_OP_AND, address, size - 1);
        lw_block_require(x->block, x86_is_zero(x->terms, excess), LW_ASSUME_ALIGNED);
    }
    lw_block_access(x->block, access_kind(x86_operand(x, operand)), address, size);
    x->accessed |= 1u << operand;
}

void x86_access(x86_lifter *x, unsigned operand)
{
    if (!(x->accessed >> operand & 1))
        x86_access_at(x, operand, x86_address(x, operand, NULL));
}

static lw_term *read_immediate(x86_lifter *x, const ZydisDecodedOperand *operand)
{
    unsigned width = x->instruction.info.operand_width;
    const lw_fixup *fixup = x->instruction.immediate_fixup;
    if (!fixup)
        return lw_const(x->terms, operand->imm.value.u, width);
    if (width == 64)
        return as_pointer(x, extended_fixup_value(x, fixup), fixup);
    uint32_t region = lw_location_region(x->instruction.location);
    return lw_block_pointer(x->block, lw_fixup_value(x->terms, x->program, region, fixup));
}

lw_term *x86_read(x86_lifter *x, unsigned operand)
{
    const ZydisDecodedOperand *source = x86_operand(x, operand);
    if (source->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return x86_get_register(x, source->reg.value);
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return read_immediate(x, source);
    x86_access(x, operand);
    return lw_block_load(x->block, 0, source->size);
}

void x86_write(x86_lifter *x, unsigned operand, lw_term *value)
{
    if (x86_is_memory(x, operand)) {
        x86_access(x, operand);
        lw_block_store(x->block, 0, value);
    } else {
        x86_set_register(x, x86_operand(x, operand)->reg.value, value);
    }
}

void x86_push(x86_lifter *x, lw_term *value)
{
    unsigned size = value->width / 8;
    lw_term *top = x86_plus(x->terms, x86_get(x, LW_X86_RSP, 64), -(uint64_t)size);
    lw_block_access(x->block, LW_ACCESS_WRITE, top, size);
    lw_block_store(x->block, 0, value);
    x86_set(x, LW_X86_RSP, top);
}

lw_term *x86_pop(x86_lifter *x, unsigned width)
{
    lw_term *top = x86_get(x, LW_X86_RSP, 64);
    lw_block_access(x->block, LW_ACCESS_READ, top, width / 8);
    x86_set(x, LW_X86_RSP, x86_plus(x->terms, top, width / 8));
    return lw_block_load(x->block, 0, width);
}
