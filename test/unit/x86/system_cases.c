/* Instructions for the kernel, and those that would disturb the process. */
#include "system_cases.h"

#define PRIVILEGED(code, accesses, unknowns) {code, accesses, unknowns, LW_EFFECT_PRIVILEGED}

const system_case system_cases[] = {
    {"0f 05", "", "rax r11 ", LW_EFFECT_SYSTEM_CALL}, /* syscall */
    {"f3 48 0f ae d3", "", "", 0},                    /* wrfsbase rbx */
    {"f3 48 0f ae db", "", "", 0},                    /* wrgsbase rbx */
    {"0f a2", "", "rax rcx rdx rbx ", 0},             /* cpuid, which a hypervisor emulates */
    PRIVILEGED("0f 20 d8", "", "rax "),               /* mov rax, cr3 */
    PRIVILEGED("0f 22 d8", "", ""),                   /* mov cr3, rax */
    PRIVILEGED("0f 21 f8", "", "rax "),               /* mov rax, dr7 */
    PRIVILEGED("fa", "", ""),                         /* cli */
    PRIVILEGED("fb", "", ""),                         /* sti */
    PRIVILEGED("0f 01 ca", "", ""),                   /* clac */
    PRIVILEGED("0f 01 cb", "", ""),                   /* stac */
    PRIVILEGED("0f 01 dd", "", ""),                   /* clgi */
    PRIVILEGED("0f 01 dc", "", ""),                   /* stgi */
    PRIVILEGED("0f 06", "", ""),                      /* clts */
    PRIVILEGED("0f 09", "", ""),                      /* wbinvd */
    PRIVILEGED("0f 01 3b", "", ""),                   /* invlpg */
    PRIVILEGED("0f 01 df", "", ""),                   /* invlpga */
    PRIVILEGED("0f 01 d1", "", ""),                   /* xsetbv */
    PRIVILEGED("0f 01 f8", "", "gs_base "),           /* swapgs */
    PRIVILEGED("0f 30", "", ""),                      /* wrmsr */
    PRIVILEGED("0f 32", "", "rax rdx "),              /* rdmsr */
    PRIVILEGED("0f 33", "", "rax rdx "),              /* rdpmc */
    PRIVILEGED("ec", "", "rax "),                     /* in al, dx */
    PRIVILEGED("e7 80", "", ""),                      /* out 0x80, eax */
    PRIVILEGED("6c", "w1@64 ", "memory"),             /* insb */
    PRIVILEGED("66 6d", "w2@64 ", "memory"),          /* insw */
    PRIVILEGED("f3 6d", "w4@64 ", "memory"),          /* rep insd */
    PRIVILEGED("6e", "r1@32 ", ""),                   /* outsb */
    PRIVILEGED("66 6f", "r2@32 ", ""),                /* outsw */
    PRIVILEGED("f3 6f", "r4@32 ", ""),                /* rep outsd */
    PRIVILEGED("8e d8", "", ""),                      /* mov ds, eax */
    PRIVILEGED("8e 23", "r2@0 ", "fs_base "),         /* mov fs, [rbx] */
    PRIVILEGED("0f 01 13", "r10@0 ", ""),             /* lgdt */
    PRIVILEGED("0f 01 1b", "r10@0 ", ""),             /* lidt */
    PRIVILEGED("0f 00 13", "r2@0 ", ""),              /* lldt */
    PRIVILEGED("0f 00 d8", "", ""),                   /* ltr ax */
    PRIVILEGED("0f 01 03", "w10@0 ", "memory"),       /* sgdt */
    PRIVILEGED("0f 01 0b", "w10@0 ", "memory"),       /* sidt */
    PRIVILEGED("0f 00 03", "w2@0 ", "memory"),        /* sldt */
    PRIVILEGED("0f 00 c8", "", "rax "),               /* str eax */
    PRIVILEGED("66 0f 38 82 03", "r16@0 ", ""),       /* invpcid */
    PRIVILEGED("66 0f 38 80 03", "r16@0 ", "cf zf "), /* invept */
    PRIVILEGED("66 0f 38 81 03", "r16@0 ", "cf zf "), /* invvpid */
    PRIVILEGED("f3 0f c7 33", "r8@0 ", "cf zf "),     /* vmxon */
    PRIVILEGED("0f 01 c4", "", "cf zf "),             /* vmxoff */
    PRIVILEGED("66 0f c7 33", "r8@0 ", "cf zf "),     /* vmclear */
    PRIVILEGED("0f c7 33", "r8@0 ", "cf zf "),        /* vmptrld */
    PRIVILEGED("0f c7 3b", "w8@0 ", "cf zf memory"),  /* vmptrst */
    PRIVILEGED("0f 78 c1", "", "rcx cf zf "),         /* vmread rcx, rax */
    PRIVILEGED("0f 78 03", "w8@0 ", "cf zf memory"),  /* vmread [rbx], rax */
    PRIVILEGED("0f 79 03", "r8@0 ", "cf zf "),        /* vmwrite rax, [rbx] */
    {0},
};

bool has_system_case(ZydisMnemonic mnemonic)
{
    for (const system_case *row = system_cases; row->code; row++) {
        snippet code = parse_snippet(row->code);
        x86_instruction instruction;
        assert_true(x86_decode(code.bytes, code.size, &instruction));
        if (instruction.info.mnemonic == mnemonic)
            return mnemonic != ZYDIS_MNEMONIC_MOV;
    }
    return false;
}

bool is_system_move(const x86_instruction *instruction)
{
    const ZydisDecodedOperand *destination = &instruction->operands[0];
    return instruction->info.mnemonic == ZYDIS_MNEMONIC_MOV &&
           ((instruction->info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) ||
            (destination->type == ZYDIS_OPERAND_TYPE_REGISTER &&
             ZydisRegisterGetClass(destination->reg.value) == ZYDIS_REGCLASS_SEGMENT));
}
