/* The copy differs from the instruction in at most three ways: a scratch register takes the place
 * of rip, gs that of fs, and a conditional branch goes to the copy's second exit. */
#include "verify/stub.h"

#include "verify/cpu.h"

#include <string.h>

enum {
    FS_PREFIX = 0x64,
    GS_PREFIX = 0x65,
    MODRM_REG = 0x38,
    MODRM_BASE_PLUS_32 = 0x80,
    EXIT_SIZE = 14,
};

_Static_assert(ZYDIS_MAX_INSTRUCTION_LENGTH + 2 * EXIT_SIZE <= LW_STUB_CODE_SIZE, "it fits");

static const char unsupported[] = "it has an instruction that cannot be replayed";

typedef enum reach {
    REACH_UNKNOWN,
    REACH_GENERAL,
    REACH_EXTENDED,
} reach;

/* Which registers an instruction set uses. Those not listed can do things that we do not watch. */
static reach reach_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.isa_ext) {
    case ZYDIS_ISA_EXT_BASE:
    case ZYDIS_ISA_EXT_LONGMODE:
    case ZYDIS_ISA_EXT_ADOX_ADCX:
    case ZYDIS_ISA_EXT_AMD3DNOW_PREFETCH:
    case ZYDIS_ISA_EXT_BMI1:
    case ZYDIS_ISA_EXT_BMI2:
    case ZYDIS_ISA_EXT_CET:
    case ZYDIS_ISA_EXT_CLFLUSHOPT:
    case ZYDIS_ISA_EXT_CLFSH:
    case ZYDIS_ISA_EXT_CLWB:
    case ZYDIS_ISA_EXT_LZCNT:
    case ZYDIS_ISA_EXT_MOVBE:
    case ZYDIS_ISA_EXT_PAUSE:
    case ZYDIS_ISA_EXT_PREFETCHWT1:
    case ZYDIS_ISA_EXT_RDPID:
    case ZYDIS_ISA_EXT_RDRAND:
    case ZYDIS_ISA_EXT_RDSEED:
    case ZYDIS_ISA_EXT_RDTSCP:
        return REACH_GENERAL;
    case ZYDIS_ISA_EXT_XSAVE:
        return instruction->mnemonic == ZYDIS_MNEMONIC_XGETBV ? REACH_GENERAL : REACH_UNKNOWN;
    case ZYDIS_ISA_EXT_AES:
    case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_AVX2GATHER:
    case ZYDIS_ISA_EXT_AVXAES:
    case ZYDIS_ISA_EXT_F16C:
    case ZYDIS_ISA_EXT_FMA:
    case ZYDIS_ISA_EXT_PCLMULQDQ:
    case ZYDIS_ISA_EXT_SHA:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_X87:
        return REACH_EXTENDED;
    default:
        return REACH_UNKNOWN;
    }
}

static bool writes_segment(const lw_stub *stub)
{
    for (unsigned i = 0; i < stub->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &stub->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_SEGMENT)
            return true;
    }
    return false;
}

static const char *refusal_of(const lw_stub *stub)
{
    const ZydisDecodedInstruction *instruction = &stub->instruction;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_HLT: /* these only ever trap */
    case ZYDIS_MNEMONIC_INT3:
        return NULL;
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
        return unsupported;
    default:
        break;
    }
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT)
        return "it makes a system call";
    if (instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED || category == ZYDIS_CATEGORY_SYSRET ||
        category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP)
        return "it is privileged";
    if (reach_of(instruction) == REACH_UNKNOWN || writes_segment(stub) ||
        instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return unsupported;
    return NULL;
}

int lw_general_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    bool general = whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15;
    return general ? (int)(whole - ZYDIS_REGISTER_RAX) : -1;
}

static bool uses_register(const lw_stub *stub, int number)
{
    for (unsigned i = 0; i < stub->instruction.operand_count; i++)
        if (stub->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            lw_general_number(stub->operands[i].reg.value) == number)
            return true;
    return false;
}

/* Turns [rip + x] into [scratch + x], which is as long. The prefix's bit that extends the base
 * register means nothing beside rip, but it may be set, and then it picks r8 and up. */
static void replace_rip(lw_stub *stub)
{
    const ZydisDecodedInstruction *instruction = &stub->instruction;
    bool high = instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? !instruction->raw.vex.B
                                                                        : instruction->raw.rex.B;
    stub->scratch = high ? LW_X86_R8 : LW_X86_RAX;
    while (stub->scratch % 8 == LW_X86_RSP || uses_register(stub, stub->scratch))
        stub->scratch++;
    uint8_t *modrm = &stub->code[instruction->raw.modrm.offset];
    *modrm = (uint8_t)(MODRM_BASE_PLUS_32 | (*modrm & MODRM_REG) | stub->scratch % 8);
}

/* jmp *0(%rip), and the address. */
static void write_exit(uint8_t *code, void (*exit)(void))
{
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(code, jump, sizeof jump);
    memcpy(code + sizeof jump, (const void *)&exit, sizeof exit);
}

static void write_code(lw_stub *stub)
{
    const ZydisDecodedInstruction *instruction = &stub->instruction;
    memcpy(stub->code, stub->bytes, instruction->length);
    write_exit(stub->code + instruction->length, lw_cpu_exit);
    write_exit(stub->code + instruction->length + EXIT_SIZE, lw_cpu_exit_taken);

    for (unsigned i = 0; i < instruction->raw.prefix_count; i++)
        if (stub->code[i] == FS_PREFIX)
            stub->code[i] = GS_PREFIX;
    if (instruction->meta.category == ZYDIS_CATEGORY_COND_BR) {
        const uint32_t distance = EXIT_SIZE;
        memcpy(stub->code + instruction->raw.imm[0].offset, &distance,
               instruction->raw.imm[0].size / 8);
    } else if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE &&
               instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) {
        replace_rip(stub);
    }
}

bool lw_stub_make(lw_stub *stub, const uint8_t *bytes, size_t size, uint8_t *code)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    *stub = (lw_stub){.scratch = LW_NO_SCRATCH, .code = code};
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&decoder, bytes, size, &stub->instruction, stub->operands)))
        return false;
    memcpy(stub->bytes, bytes, stub->instruction.length);
    stub->extended = reach_of(&stub->instruction) == REACH_EXTENDED;
    stub->refusal = refusal_of(stub);
    if (!stub->refusal)
        write_code(stub);
    return true;
}
