/* Enumerates the forms of instructions, and makes random instances of them. */
#include "forms.h"

#include "support/hash.h"
#include "support/map.h"
#include "x86/rules.h"

#include <string.h>

static const char *const legacy_prefixes[] = {"",         "\x66",     "\xf3", "\xf2",
                                              "\x66\xf3", "\x66\xf2", "\xf0", "\x67"};
static const char *const escapes[] = {"", "\x0f", "\x0f\x38", "\x0f\x3a"};

static uint8_t *put_text(uint8_t *next, const char *text)
{
    return mempcpy(next, text, strlen(text));
}

static bool encode(const form *shape, uint8_t *bytes, x86_instruction *instruction)
{
    uint8_t *next = bytes;
    if (shape->extra_prefix)
        *next++ = shape->extra_prefix;
    if (shape->vex) {
        *next++ = 0xc4;
        *next++ = (uint8_t)((shape->register_bits ^ 7) << 5 | shape->map);
        *next++ = (uint8_t)(shape->wide << 7 | (shape->third_register ^ 15) << 3 |
                            shape->long_vector << 2 | shape->prefixes);
    } else {
        next = put_text(next, legacy_prefixes[shape->prefixes]);
        if (shape->wide || shape->rex)
            *next++ = (uint8_t)(0x40 | shape->wide << 3 | shape->register_bits);
        next = put_text(next, escapes[shape->map]);
    }
    *next++ = shape->opcode;
    size_t opcode_end = (size_t)(next - bytes);
    *next++ = shape->modrm;
    next = mempcpy(next, shape->tail, sizeof shape->tail);
    return x86_decode(bytes, (size_t)(next - bytes), instruction) &&
           instruction->info.length >= opcode_end && instruction->info.opcode == shape->opcode &&
           instruction->info.opcode_map == shape->map;
}

static uint64_t key_of(const x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    uint64_t key =
        info->attributes & (ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
                            ZYDIS_ATTRIB_HAS_REPNE | ZYDIS_ATTRIB_IS_PRIVILEGED);
    key =
        lw_hash_mix(key, (uint64_t)info->mnemonic << 16 | info->opcode << 8 | info->operand_width);
    for (unsigned i = 0; i < info->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        bool is_register = operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
        unsigned class = is_register ? ZydisRegisterGetClass(operand->reg.value) : 0;
        key = lw_hash_mix(key, operand->size << 16 | class << 8 | operand->type);
    }
    return key;
}

/* Whether the choice of a register may be part of the opcode. */
static bool has_many_meanings(const form *shape)
{
    return !shape->vex && (shape->map == 0 ? (shape->opcode & 0xf8) == 0xd8
                                           : shape->opcode == 0x01 || shape->opcode == 0x1e ||
                                                 shape->opcode == 0xae);
}

static void try_form(form shape, lw_map *seen, form_list *forms)
{
    uint8_t bytes[MAX_CODE];
    x86_instruction instruction;
    if (!encode(&shape, bytes, &instruction))
        return;
    shape.key = key_of(&instruction);
    shape.mnemonic = instruction.info.mnemonic;
    if (!lw_map_get(seen, shape.key) && x86_find_rule(&instruction)) {
        *lw_map_at(seen, shape.key) = 1;
        LW_PUSH(*forms, shape);
    }
}

static void try_opcodes(form shape, lw_map *seen, form_list *forms)
{
    shape.tail[0] = 0x1b; /* as a SIB byte, an index that is neither register 0 nor 1 */
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++) {
        shape.opcode = (uint8_t)opcode;
        for (unsigned modrm = 0; modrm <= UINT8_MAX; modrm++) {
            shape.modrm = (uint8_t)modrm;
            if ((modrm & 0xc7) == 0x04 || (modrm & 0xc7) == 0xc0 ||
                (modrm >= 0xc0 && has_many_meanings(&shape)))
                try_form(shape, seen, forms);
        }
    }
}

form_list all_forms(void)
{
    form_list forms = {0};
    lw_map seen = {0};
    for (unsigned i = 0; i < 2 * LW_COUNT(escapes); i++) {
        form shape = {.wide = i & 1, .map = (uint8_t)(i / 2)};
        for (size_t prefixes = 0; prefixes < LW_COUNT(legacy_prefixes); prefixes++) {
            shape.prefixes = (uint8_t)prefixes;
            try_opcodes(shape, &seen, &forms);
        }
        shape.vex = true;
        for (unsigned bits = 0; shape.map && bits < 8; bits++) {
            shape.prefixes = bits & 3;
            shape.long_vector = bits >> 2;
            try_opcodes(shape, &seen, &forms);
        }
    }
    lw_map_free(&seen);
    return forms;
}

static uint8_t random_byte(uint64_t *seed)
{
    return (uint8_t)(random_below(seed, 2) ? lw_random(seed) : random_operand(seed, 6));
}

static form vary(uint64_t *seed, form shape)
{
    static const uint8_t extra_prefixes[16] = {0x64, 0x65, 0x67};
    static const uint8_t modrm_changes[] = {0xff, 0xff, 0xc7, 0x3f, 0x3f, 0x07, 0x07, 0x00};
    shape.modrm ^= lw_random(seed) & modrm_changes[random_below(seed, LW_COUNT(modrm_changes))];
    shape.extra_prefix = extra_prefixes[random_below(seed, LW_COUNT(extra_prefixes))];
    shape.rex = random_below(seed, 2);
    shape.register_bits = (uint8_t)random_below(seed, 8);
    shape.third_register = (uint8_t)(random_below(seed, 3) ? random_below(seed, 16) : 0);
    for (size_t i = 0; i < sizeof shape.tail; i++)
        shape.tail[i] = random_byte(seed);
    return shape;
}

static bool is_usable(const x86_instruction *instruction, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return operand->reg.value < ZYDIS_REGISTER_ST0 + X87_IN_USE ||
               operand->reg.value > ZYDIS_REGISTER_ST7;
    /* A jump to itself, or a backward one that wraps around, is no block of one instruction. */
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
        return operand->imm.value.s > -CODE_ADDRESS &&
               operand->imm.value.u + instruction->info.length >= instruction->info.length;
    return true;
}

static void aim_displacement(uint64_t *seed, uint8_t *bytes, x86_instruction *instruction)
{
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        ZydisRegister base = operand->mem.base;
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            (base && ZydisRegisterGetClass(base) != ZYDIS_REGCLASS_IP))
            continue;
        uint64_t displacement = random_address(seed, operand->size / 8);
        displacement -= base ? CODE_ADDRESS + instruction->info.length : 0;
        memcpy(bytes + instruction->info.raw.disp.offset, &displacement,
               instruction->info.raw.disp.size / 8);
    }
    x86_decode(bytes, instruction->info.length, instruction);
}

static bool try_instance(uint64_t *seed, const form *shape, uint8_t *bytes,
                         x86_instruction *instruction)
{
    form instance = vary(seed, *shape);
    if (!encode(&instance, bytes, instruction) || key_of(instruction) != shape->key ||
        !x86_find_rule(instruction))
        return false;
    for (unsigned i = 0; i < instruction->info.operand_count_visible; i++)
        if (!is_usable(instruction, &instruction->operands[i]))
            return false;
    return true;
}

void append_instance(uint64_t *seed, const form *shape, snippet *code, x86_instruction *instruction)
{
    uint8_t *bytes = code->bytes + code->size;
    while (!try_instance(seed, shape, bytes, instruction))
        continue;
    aim_displacement(seed, bytes, instruction);
    code->size += instruction->info.length;
}
