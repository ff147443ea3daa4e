/* One access for each memory operand, but one for each active element of a masked operand. */
#include "verify/operands.h"

#include "support/bits.h"
#include "support/memory.h"
#include "verify/cpu.h"

static unsigned register_width(ZydisRegister name)
{
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, name);
}

/* Whole, since the address is cut to its width afterwards. 0 for any other kind, and for none. */
static uint64_t general_value(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
        return lw_cpu.general[name - ZYDIS_REGISTER_RAX];
    int number = name == ZYDIS_REGISTER_NONE ? -1 : lw_general_number(name);
    return number < 0 ? 0 : lw_cpu.general[number];
}

static int64_t element_value(ZydisRegister name, unsigned index, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = size; i--;)
        value = value << 8 | lw_cpu_vector_byte(ZydisRegisterGetId(name), index * size + i);
    return lw_signed(value, 8 * size);
}

/* What the instruction adds to the address that Zydis gives for an operand. */
static int64_t adjustment(const lw_stub *stub, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperand *bit = &stub->operands[1];
    bool hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    bool on_stack = operand->mem.base == ZYDIS_REGISTER_RSP;
    int64_t size = operand->size / 8;
    if (hidden && on_stack && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        return -size;
    switch (stub->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_POP:
        return on_stack && !hidden ? size : 0;
    case ZYDIS_MNEMONIC_XLAT:
        return (uint8_t)lw_cpu.general[LW_X86_RAX];
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        if (bit->type != ZYDIS_OPERAND_TYPE_REGISTER)
            return 0;
        return lw_signed(general_value(bit->reg.value) & lw_mask(bit->size), bit->size) >> 3 &
               -size;
    default:
        return 0;
    }
}

static uint64_t address_of(const lw_stub *stub, const ZydisDecodedOperand *operand, int64_t extra)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    bool relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;
    uint64_t base = relative ? lw_cpu.rip + stub->instruction.length : general_value(memory->base);
    uint64_t start = base + (uint64_t)memory->disp.value;

    /* With 0x67 and REX.B, Zydis 4.0 takes a SIB byte's "no base" for r13d. */
    if (memory->base == ZYDIS_REGISTER_R13D && stub->instruction.raw.modrm.mod == 0)
        start = (uint64_t)stub->instruction.raw.disp.value;
    uint64_t address = start + general_value(memory->index) * memory->scale + (uint64_t)extra;

    /* The address-size prefix does not apply to what push and the like do with the stack. */
    if (memory->base == ZYDIS_REGISTER_NONE || register_width(memory->base) != 64)
        address &= lw_mask(stub->instruction.address_width);
    if (memory->segment == ZYDIS_REGISTER_FS)
        return address + lw_cpu.fs_base;
    return memory->segment == ZYDIS_REGISTER_GS ? address + lw_cpu.gs_base : address;
}

/* The size of the elements that the top bits of the second operand select, or 0. */
static unsigned masked_size(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return 1;
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
        return 4;
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return 8;
    default:
        return 0;
    }
}

static void add(lw_native_accesses *accesses, lw_access_kind kind, unsigned size, uint64_t address)
{
    accesses->items[accesses->count++] = (lw_native_access){kind, size, address};
}

static void add_masked(const lw_stub *stub, const ZydisDecodedOperand *operand, lw_access_kind kind,
                       lw_native_accesses *accesses)
{
    unsigned size = masked_size(stub->instruction.mnemonic);
    for (unsigned i = 0; i < operand->size / 8 / size; i++)
        if (element_value(stub->operands[1].reg.value, i, size) < 0)
            add(accesses, kind, size, address_of(stub, operand, (int64_t)i * size));
}

static void add_gathered(const lw_stub *stub, const ZydisDecodedOperand *operand,
                         lw_native_accesses *accesses)
{
    ZydisRegister indices = operand->mem.index, mask = stub->operands[2].reg.value;
    unsigned size = operand->size / 8, index_size = stub->instruction.opcode & 1 ? 8 : 4;
    unsigned count = LW_MIN(register_width(indices) / index_size, register_width(mask) / size) / 8;
    for (unsigned i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)element_value(indices, i, index_size) * operand->mem.scale;
        if (element_value(mask, i, size) < 0)
            add(accesses, LW_ACCESS_READ, size, address_of(stub, operand, (int64_t)offset));
    }
}

static lw_access_kind kind_of(const ZydisDecodedOperand *operand)
{
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return LW_ACCESS_READ;
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? LW_ACCESS_RMW : LW_ACCESS_WRITE;
}

static bool is_flush(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_CLFLUSH || mnemonic == ZYDIS_MNEMONIC_CLFLUSHOPT ||
           mnemonic == ZYDIS_MNEMONIC_CLWB;
}

static void add_operand(const lw_stub *stub, const ZydisDecodedOperand *operand,
                        lw_native_accesses *accesses)
{
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        add_gathered(stub, operand, accesses);
    else if (stub->instruction.meta.category == ZYDIS_CATEGORY_PREFETCH ||
             stub->instruction.meta.category == ZYDIS_CATEGORY_PREFETCHWT1)
        add(accesses, LW_ACCESS_PREFETCH, 1, address_of(stub, operand, 0));
    else if (is_flush(stub->instruction.mnemonic))
        add(accesses, LW_ACCESS_READ, 1, address_of(stub, operand, 0));
    else if (masked_size(stub->instruction.mnemonic))
        add_masked(stub, operand, kind_of(operand), accesses);
    else if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM)
        add(accesses, kind_of(operand), operand->size / 8,
            address_of(stub, operand, adjustment(stub, operand)));
}

/* These have an operand in memory, and do nothing with it. */
static bool ignores_operands(const ZydisDecodedInstruction *instruction)
{
    return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
           instruction->mnemonic == ZYDIS_MNEMONIC_UD0 ||
           instruction->mnemonic == ZYDIS_MNEMONIC_UD1;
}

void lw_operands_accesses(const lw_stub *stub, lw_native_accesses *accesses)
{
    accesses->count = 0;
    if (ignores_operands(&stub->instruction))
        return;
    for (unsigned i = 0; i < stub->instruction.operand_count; i++)
        if (stub->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_operand(stub, &stub->operands[i], accesses);

    /* Zydis lists a destination first. */
    lw_native_access *items = accesses->items, first = items[0];
    if (accesses->count == 2 && first.kind == LW_ACCESS_WRITE && items[1].kind == LW_ACCESS_READ) {
        items[0] = items[1];
        items[1] = first;
    }
}
