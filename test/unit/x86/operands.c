/* Random machine states. The values of one state share a style, such as floats or text, and repeat,
 * so that comparisons come out every way. */
#include "machine.h"

#include "support/hash.h"
#include "term/extended.h"
#include "term/float.h"

#include <string.h>

enum {
    POOL = 4,
    MAX_OPERAND = 32, /* bytes */
};

typedef struct {
    uint64_t *seed;
    unsigned width; /* of a lane */
    enum {
        INTEGERS,
        FLOATS,
        SMALL,
        STYLE_COUNT
    } style;
    uint64_t pool[POOL];
} source;

static bool one_in(uint64_t *seed, unsigned count)
{
    return random_below(seed, count) == 0;
}

/* Near 1, near the limits of the integers, or near either end of this format or a narrower one. */
static uint64_t random_exponent(uint64_t *seed, unsigned bits)
{
    static const int centres[] = {0,   0,    0,    0,   15,    31,    63,  -14,
                                  -24, -126, -149, 127, -1022, -1074, 1023};
    if (one_in(seed, 4))
        return random_operand(seed, bits);
    int offset = centres[random_below(seed, LW_COUNT(centres))] + (int)random_below(seed, 5) - 2;
    return (lw_mask(bits - 1) + (uint64_t)offset) & lw_mask(bits);
}

static uint64_t random_fraction(uint64_t *seed, unsigned bits)
{
    unsigned shift = one_in(seed, 2) ? random_below(seed, bits) : 0;
    return random_operand(seed, bits) << shift & lw_mask(bits);
}

static uint64_t new_lane(source *values)
{
    uint64_t *seed = values->seed;
    unsigned width = values->width, fraction = lw_fraction_bits(width);
    if (values->style == SMALL)
        return random_below(seed, width + 2);
    if (values->style == INTEGERS)
        return random_operand(seed, width);
    uint64_t bits = one_in(seed, 2) ? lw_sign_bit(width) : 0;
    bits |= random_exponent(seed, width - 1 - fraction) << fraction;
    return bits | random_fraction(seed, fraction);
}

static uint64_t random_limb(source *values)
{
    uint64_t limb = 0;
    for (unsigned bit = 0; bit < 64; bit += values->width) {
        unsigned choice = random_below(values->seed, 3 * POOL);
        limb |= (choice < POOL ? values->pool[choice] : new_lane(values)) << bit;
    }
    return limb;
}

static source new_source(uint64_t *seed)
{
    source values = {.seed = seed, .style = random_below(seed, STYLE_COUNT)};
    values.width =
        values.style == FLOATS ? 32U << random_below(seed, 2) : 8U << random_below(seed, 4);
    for (unsigned i = 0; i < POOL; i++)
        values.pool[i] = new_lane(&values);
    return values;
}

static void fill_x87(uint64_t *seed, uint64_t *slots)
{
    uint64_t *significands = slots + LW_X86_SIGNIFICANDS, *exponents = slots + LW_X86_EXPONENTS;
    for (unsigned i = 0; i < X87_IN_USE; i++) {
        exponents[i] = i && one_in(seed, 4) ? exponents[0] & INT16_MAX : random_exponent(seed, 15);
        significands[i] = i && one_in(seed, 4) ? significands[0] : random_fraction(seed, 64);
        if (exponents[i] && !one_in(seed, 32))
            significands[i] |= lw_sign_bit(64);
        exponents[i] |= random_below(seed, 2) << 15;
    }
    slots[LW_X86_X87_CONTROL] = LW_X86_DEFAULT_X87_CONTROL | random_below(seed, 4) << 10;
    slots[LW_X86_X87_CONDITION] = lw_random(seed) & 0x4700;
}

uint64_t random_address(uint64_t *seed, unsigned size)
{
    switch (random_below(seed, 8)) {
    case 0:
        return DATA_ADDRESS + PAGE - size + random_below(seed, 2);
    case 1:
        return DATA_ADDRESS + random_below(seed, PAGE);
    default:
        return DATA_ADDRESS + MAX_OPERAND * random_below(seed, PAGE / MAX_OPERAND);
    }
}

static bool is_general(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15;
}

static void make_indices_small(uint64_t *seed, machine *state, const x86_instruction *instruction,
                               ZydisRegister name)
{
    bool are_wide = instruction->info.opcode & 1;
    for (unsigned limb = 0; limb < LW_X86_VECTOR_LIMBS; limb++) {
        uint64_t low = (uint64_t)random_below(seed, 16) - 8,
                 high = (uint64_t)random_below(seed, 16) - 8;
        state->slots[lw_x86_vector_slot(ZydisRegisterGetId(name), limb)] =
            are_wide ? low : high << 32 | (uint32_t)low;
    }
}

/* Sets the operand's registers. Without a base, its displacement has done the aiming. */
static uint64_t aim(uint64_t *seed, machine *state, const x86_instruction *instruction,
                    const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;

    uint64_t address = (uint64_t)memory->disp.value,
             target = random_address(seed, operand->size / 8);
    if (is_general(memory->index)) {
        uint64_t *index = &state->slots[ZydisRegisterGetId(memory->index)];
        *index = (uint64_t)random_below(seed, 5) * 16 - 32;
        address += *index * memory->scale;
    } else if (memory->index) {
        make_indices_small(seed, state, instruction, memory->index);
    }
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS)
        address +=
            state->slots[memory->segment == ZYDIS_REGISTER_FS ? LW_X86_FS_BASE : LW_X86_GS_BASE];
    if (!is_general(memory->base))
        return address + (memory->base ? CODE_ADDRESS + instruction->info.length : 0);
    uint64_t *base = &state->slots[ZydisRegisterGetId(memory->base)];
    uint64_t mask = lw_mask(instruction->info.address_width);
    *base = ((target - address) & mask) | (operand->encoding ? *base & ~mask : 0);
    return target;
}

/* What is loaded into a control register must be a value that is safe, and that we model. */
static uint64_t restrict_loaded(ZydisMnemonic mnemonic, uint64_t value)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_POPFQ:
        return value & lw_mask(12);
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
        return (value & 0x203f) | 0x1f80;
    case ZYDIS_MNEMONIC_FLDCW:
        return value | 0x23f;
    default:
        return value;
    }
}

static void fill_operand(source *values, machine *state, ZydisMnemonic mnemonic, uint64_t address)
{
    uint64_t limbs[MAX_OPERAND / 8], offset = address - DATA_ADDRESS;
    for (unsigned i = 0; i < LW_COUNT(limbs); i++)
        limbs[i] = restrict_loaded(mnemonic, random_limb(values));
    if (mnemonic == ZYDIS_MNEMONIC_CMPXCHG8B && one_in(values->seed, 2))
        limbs[0] = state->slots[LW_X86_RDX] << 32 | (uint32_t)state->slots[LW_X86_RAX];
    if (mnemonic == ZYDIS_MNEMONIC_CMPXCHG16B && one_in(values->seed, 2)) {
        limbs[0] = state->slots[LW_X86_RAX];
        limbs[1] = state->slots[LW_X86_RDX];
    }
    if (offset < PAGE)
        memcpy(state->data + offset, limbs, LW_MIN(sizeof limbs, PAGE - offset));
}

void random_machine(uint64_t *seed, machine *state, const x86_instruction *instruction)
{
    source values = new_source(seed);
    *state = (machine){.rip = CODE_ADDRESS};
    for (unsigned i = 0; i < PAGE; i++)
        state->data[i] = (uint8_t)(i * 7);
    for (unsigned i = 0; i < LW_X86_GENERAL_COUNT; i++)
        state->slots[i] = random_limb(&values);
    for (unsigned slot = LW_X86_VECTORS; slot < LW_X86_X87_CONTROL; slot++)
        state->slots[slot] = random_limb(&values);
    lw_x86_unpack_flags(lw_random(seed), state->slots);
    state->slots[LW_X86_FS_BASE] = native_segment_base(LW_X86_FS_BASE);
    state->slots[LW_X86_GS_BASE] = native_segment_base(LW_X86_GS_BASE);
    fill_x87(seed, state->slots);
    if (instruction->info.mnemonic == ZYDIS_MNEMONIC_XGETBV)
        state->slots[LW_X86_RCX] = 0;

    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            fill_operand(&values, state, instruction->info.mnemonic,
                         aim(seed, state, instruction, operand));
    }
}
