/* The names, widths and entry values of the slots. */
#include "x86/registers.h"

#include <Zydis/Zydis.h>
#include <stdio.h>

static const lw_x86_slot_info named_slots[] = {
    [LW_X86_CARRY] = {.name = "cf", .width = 1},
    [LW_X86_ZERO] = {.name = "zf", .width = 1},
    [LW_X86_SIGN] = {.name = "sf", .width = 1},
    [LW_X86_LESS] = {.name = "sf_xor_of", .width = 1},
    [LW_X86_PARITY] = {.name = "pf_source", .width = 8},
    [LW_X86_ADJUST] = {.name = "af", .width = 1},
    [LW_X86_DIRECTION] = {.name = "df", .width = 1, .fixed = true},
    [LW_X86_FS_BASE] = {.name = "fs_base", .width = 64},
    [LW_X86_GS_BASE] = {.name = "gs_base", .width = 64},
};

static lw_x86_slot_info describe_limb(unsigned number, unsigned limb)
{
    lw_x86_slot_info info = {.width = 64};
    if (limb == 0)
        snprintf(info.name, sizeof info.name, "xmm%u", number);
    else
        snprintf(info.name, sizeof info.name, "%cmm%u_%u", limb == 1 ? 'x' : 'y', number, limb);
    return info;
}

static lw_x86_slot_info describe_x87(lw_x86_slot slot)
{
    if (slot == LW_X86_X87_CONTROL)
        return (lw_x86_slot_info){"x87_control", 16, true, LW_X86_DEFAULT_X87_CONTROL};
    if (slot == LW_X86_X87_CONDITION)
        return (lw_x86_slot_info){"x87_condition", 16, true, 0};
    bool is_exponent = slot >= LW_X86_EXPONENTS;
    lw_x86_slot_info info = {.width = is_exponent ? 16 : 64, .fixed = true};
    snprintf(info.name, sizeof info.name, "st%u%s",
             (slot - LW_X86_SIGNIFICANDS) % LW_X86_STACK_DEPTH, is_exponent ? "_exponent" : "");
    return info;
}

lw_x86_slot_info lw_x86_describe_slot(lw_x86_slot slot)
{
    if (slot >= LW_X86_X87_CONTROL)
        return describe_x87(slot);
    if (slot >= LW_X86_VECTORS)
        return describe_limb((slot - LW_X86_VECTORS) / LW_X86_VECTOR_LIMBS,
                             (slot - LW_X86_VECTORS) % LW_X86_VECTOR_LIMBS);
    if (slot > LW_X86_R15)
        return named_slots[slot];
    lw_x86_slot_info info = {.width = 64};
    snprintf(info.name, sizeof info.name, "%s", ZydisRegisterGetString(ZYDIS_REGISTER_RAX + slot));
    return info;
}

uint64_t lw_x86_pack_flags(const uint64_t slots[LW_X86_SLOT_COUNT])
{
    return slots[LW_X86_CARRY] * ZYDIS_CPUFLAG_CF | slots[LW_X86_ZERO] * ZYDIS_CPUFLAG_ZF |
           slots[LW_X86_SIGN] * ZYDIS_CPUFLAG_SF | slots[LW_X86_ADJUST] * ZYDIS_CPUFLAG_AF |
           (slots[LW_X86_SIGN] ^ slots[LW_X86_LESS]) * ZYDIS_CPUFLAG_OF |
           (__builtin_parityll(slots[LW_X86_PARITY]) ? 0 : ZYDIS_CPUFLAG_PF) |
           slots[LW_X86_DIRECTION] * ZYDIS_CPUFLAG_DF;
}

void lw_x86_unpack_flags(uint64_t rflags, uint64_t slots[LW_X86_SLOT_COUNT])
{
    slots[LW_X86_CARRY] = (rflags & ZYDIS_CPUFLAG_CF) != 0;
    slots[LW_X86_ZERO] = (rflags & ZYDIS_CPUFLAG_ZF) != 0;
    slots[LW_X86_SIGN] = (rflags & ZYDIS_CPUFLAG_SF) != 0;
    slots[LW_X86_LESS] = slots[LW_X86_SIGN] ^ ((rflags & ZYDIS_CPUFLAG_OF) != 0);
    slots[LW_X86_PARITY] = (rflags & ZYDIS_CPUFLAG_PF) == 0;
    slots[LW_X86_ADJUST] = (rflags & ZYDIS_CPUFLAG_AF) != 0;
    slots[LW_X86_DIRECTION] = (rflags & ZYDIS_CPUFLAG_DF) != 0;
}
