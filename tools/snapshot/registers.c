/* ptrace gives the vector registers in the standard format of `xsave`. */
#include "snapshot/registers.h"

#include <elf.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum {
    HALF_LIMBS = LW_X86_VECTOR_LIMBS / 2,
    DEFAULT_MXCSR = 0x1f80,
    MXCSR_STATUS = 0x3f,
};

typedef struct saved_state {
    struct user_fpregs_struct legacy;
    uint64_t header[8];
    uint64_t upper_halves[LW_X86_VECTOR_COUNT][HALF_LIMBS];
} saved_state;

static void take_general(uint64_t *slots, const struct user_regs_struct *from)
{
    const uint64_t general[LW_X86_GENERAL_COUNT] = {
        from->rax, from->rcx, from->rdx, from->rbx, from->rsp, from->rbp, from->rsi, from->rdi,
        from->r8,  from->r9,  from->r10, from->r11, from->r12, from->r13, from->r14, from->r15};
    memcpy(slots + LW_X86_RAX, general, sizeof general);
    lw_x86_unpack_flags(from->eflags, slots);
    slots[LW_X86_FS_BASE] = from->fs_base;
    slots[LW_X86_GS_BASE] = from->gs_base;
}

static void take_vectors(lw_thread_registers *registers, const saved_state *from)
{
    const size_t half = sizeof from->upper_halves[0];
    for (unsigned i = 0; i < LW_X86_VECTOR_COUNT; i++) {
        memcpy(registers->slots + lw_x86_vector_slot(i, 0),
               (const uint8_t *)from->legacy.xmm_space + i * half, half);
        memcpy(registers->slots + lw_x86_vector_slot(i, HALF_LIMBS), from->upper_halves[i], half);
    }
    registers->has_default_floats = from->legacy.cwd == LW_X86_DEFAULT_X87_CONTROL &&
                                    (from->legacy.mxcsr & ~MXCSR_STATUS) == DEFAULT_MXCSR;
}

bool lw_thread_registers_read(lw_thread_registers *registers, pid_t thread, lw_error *error)
{
    struct user_regs_struct general;
    saved_state vectors = {0};
    struct iovec room = {&vectors, sizeof vectors};
    if (ptrace(PTRACE_GETREGS, thread, 0, &general) != 0 ||
        (ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &room) != 0 &&
         ptrace(PTRACE_GETFPREGS, thread, 0, &vectors.legacy) != 0))
        return LW_FAIL(error, "cannot read the registers of the process: %m");
    *registers = (lw_thread_registers){0};
    take_general(registers->slots, &general);
    take_vectors(registers, &vectors);
    return true;
}
