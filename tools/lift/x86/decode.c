/* Fetches and decodes instructions. */
#include "x86/decode.h"

#include "support/bits.h"

/* Zydis 4.0 takes the SIB byte's "no base" for r13d when there are both 0x67 and REX.B. */
static void correct_base(x86_instruction *instruction)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (!(info->attributes & ZYDIS_ATTRIB_HAS_SIB) || info->raw.modrm.mod != 0)
        return;
    for (unsigned i = 0; i < info->operand_count_visible; i++) {
        ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.base == ZYDIS_REGISTER_R13D) {
            operand->mem.base = ZYDIS_REGISTER_NONE;
            operand->mem.disp.has_displacement = ZYAN_TRUE;
            operand->mem.disp.value = info->raw.disp.value;
        }
    }
}

bool x86_decode(const uint8_t *code, size_t size, x86_instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Linux has dropped MPX, so its prefix and its instructions do nothing. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
    instruction->bytes = code;
    instruction->displacement_fixup = instruction->immediate_fixup = NULL;
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, size, &instruction->info,
                                           instruction->operands)))
        return false;
    correct_base(instruction);
    return true;
}

const lw_global *x86_code_at(lw_program *program, lw_location location)
{
    const lw_global *code = program->methods->global_at(program, location);
    return code && code->kind == LW_GLOBAL_CODE && code->bytes ? code : NULL;
}

static bool attach_fixup(x86_instruction *instruction, const lw_fixup *fixup)
{
    const ZydisDecodedInstructionRaw *raw = &instruction->info.raw;
    uint64_t offset = fixup->offset - lw_location_offset(instruction->location);
    unsigned width = fixup->size * 8u;
    if (offset == raw->disp.offset && width == raw->disp.size)
        instruction->displacement_fixup = fixup;
    else if (offset == raw->imm[0].offset && width == raw->imm[0].size &&
             (raw->imm[0].is_relative ? fixup->relative : width >= 32))
        instruction->immediate_fixup = fixup;
    else
        return false;
    return true;
}

bool x86_fetch(lw_program *program, lw_location location, x86_instruction *instruction)
{
    const lw_global *code = x86_code_at(program, location);
    if (!code)
        return false;
    uint64_t offset = lw_location_offset(location);
    uint64_t end =
        code->size ? code->offset + code->size : program->regions.items[code->region].size;
    if (offset >= end ||
        !x86_decode(code->bytes + (offset - code->offset), end - offset, instruction))
        return false;

    instruction->location = location;
    instruction->next = location + instruction->info.length;
    for (size_t i = lw_first_fixup_from(code, offset);
         i < code->fixup_count && code->fixups[i].offset < offset + instruction->info.length; i++)
        if (!attach_fixup(instruction, &code->fixups[i]))
            return false;
    return true;
}

bool x86_direct_target(const x86_instruction *instruction, lw_location *target)
{
    const lw_fixup *fixup = instruction->immediate_fixup;
    if (!instruction->info.raw.imm[0].is_relative)
        return false;
    uint64_t offset = lw_location_offset(instruction->next);
    offset += fixup ? fixup->addend - fixup->offset : instruction->info.raw.imm[0].value.u;
    *target = lw_location_at(fixup ? fixup->target : lw_location_region(instruction->next),
                             offset & lw_mask(LW_OFFSET_BITS));
    return true;
}

void x86_disassemble(const x86_instruction *instruction, char *text, size_t size)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, &instruction->info, instruction->operands,
                                    instruction->info.operand_count_visible, text, size,
                                    ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
}
