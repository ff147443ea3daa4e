/* Finds the rule for an instruction. */
#include "x86/rules.h"

/* The commonest come first. */
const x86_rule *const x86_families[] = {
    x86_move_rules,
    x86_arithmetic_rules,
    x86_control_rules,
    x86_shift_rules,
    x86_multiply_rules,
    x86_vector_move_rules,
    x86_bit_rules,
    x86_vector_integer_rules,
    x86_vector_shuffle_rules,
    x86_vector_float_rules,
    x86_vector_convert_rules,
    x86_vector_masked_rules,
    x86_vector_text_rules,
    x86_cipher_rules,
    x86_hash_rules,
    x86_x87_rules,
    x86_string_rules,
    x86_system_rules,
    NULL,
};

/* MMX shares its mnemonics with SSE, and of the segment registers we know only the moves. */
static bool is_modelled(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return true;
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    if (class == ZYDIS_REGCLASS_SEGMENT)
        return operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG;
    return class != ZYDIS_REGCLASS_MMX;
}

/* Encodings that no compiler emits, and on which processors disagree. */
static bool is_disputed(const ZydisDecodedInstruction *info)
{
    /* REX.W overrides the prefix that makes a branch 16-bit, as in TLS calls. */
    if (info->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
        return (info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) && !info->raw.rex.W;
    if (info->mnemonic == ZYDIS_MNEMONIC_BSWAP || info->mnemonic == ZYDIS_MNEMONIC_MOVSXD)
        return info->operand_width == 16;
    return info->mnemonic == ZYDIS_MNEMONIC_PAUSE && info->raw.rex.B;
}

static bool has_modelled_form(const x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (info->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
        info->encoding != ZYDIS_INSTRUCTION_ENCODING_VEX)
        return false;
    if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || is_disputed(info))
        return false;
    for (unsigned i = 0; i < info->operand_count_visible; i++)
        if (!is_modelled(&instruction->operands[i]))
            return false;
    return true;
}

static const x86_rule *find_in_family(const x86_rule *rule, ZydisMnemonic mnemonic)
{
    for (; rule->lift; rule++)
        if (rule->mnemonic == mnemonic || rule->vex_mnemonic == mnemonic)
            return rule;
    return NULL;
}

const x86_rule *x86_find_rule(const x86_instruction *instruction)
{
    if (!has_modelled_form(instruction))
        return NULL;
    /* movsd and cmpsd each name an SSE instruction too. */
    if (instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP)
        return find_in_family(x86_string_rules, instruction->info.mnemonic);
    const x86_rule *rule = NULL;
    for (const x86_rule *const *family = x86_families; *family && !rule; family++)
        rule = find_in_family(*family, instruction->info.mnemonic);
    return rule;
}
