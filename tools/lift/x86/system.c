/* Instructions that talk to the processor, the kernel or a device. What they bring in from there is
 * a fresh unknown. A kernel that changes page tables or descriptors is taken to keep the memory
 * that it goes on to use where it was. */
#include "x86/flags.h"

#include <stdio.h>
#include <sys/syscall.h>

enum {
    MXCSR_DEFAULT = 0x1f80,
    MXCSR_STATUS_BITS = 6,
};

static bool is_general_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && x86_is_general(operand->reg.value);
}

static void store_fresh(x86_lifter *x, unsigned width)
{
    for (unsigned bit = 0; bit < width; bit += 64)
        lw_block_store(x->block, bit / 8, x86_fresh(x, LW_MIN(width - bit, 64)));
}

/* Accesses the operand in memory, and gives a fresh value to every operand that is written. */
static void lift_opaque(x86_lifter *x)
{
    for (unsigned i = 0; i < x->instruction.info.operand_count; i++) {
        const ZydisDecodedOperand *operand = x86_operand(x, i);
        bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        if (x86_is_memory(x, i)) {
            x86_access(x, i);
            store_fresh(x, is_written ? operand->size : 0);
        } else if (is_written && is_general_register(operand)) {
            x86_write(x, i, x86_fresh(x, operand->size));
        }
    }
}

static void lift_random(x86_lifter *x)
{
    lift_opaque(x);
    x86_set_flags(x, x86_plain_flags(x->terms, x86_fresh(x, 1), lw_const(x->terms, 0, 1)));
}

/* For instructions that name memory and do not touch it, and those with no operands. */
static void lift_privileged_command(x86_lifter *x)
{
    lw_block_effect(x->block, LW_EFFECT_PRIVILEGED);
}

static void lift_privileged(x86_lifter *x)
{
    lift_privileged_command(x);
    lift_opaque(x);
}

/* These report failure in CF or ZF. */
static void lift_virtualization(x86_lifter *x)
{
    lift_privileged(x);
    lw_terms *t = x->terms;
    lw_term *failure = x86_fresh(x, 2);
    x86_set_flags(x, x86_plain_flags(t, lw_binary_const(t, LW_OP_EQ, failure, 1),
                                     lw_binary_const(t, LW_OP_EQ, failure, 2)));
}

/* The variant is the slot of the segment's base. */
static void lift_read_base(x86_lifter *x)
{
    x86_write(x, 0, x86_get(x, x->rule->variant, x86_width(x, 0)));
}

static void lift_write_base(x86_lifter *x)
{
    x86_set(x, x->rule->variant, x86_read(x, 0));
}

static void lift_swap_gs(x86_lifter *x)
{
    lift_privileged_command(x);
    x86_set(x, LW_X86_GS_BASE, x86_fresh(x, 64));
}

static void write_base_if_named(x86_lifter *x, uint32_t model_register, lw_x86_slot base)
{
    lw_terms *t = x->terms;
    lw_term *is_named = lw_binary_const(t, LW_OP_EQ, x86_get(x, LW_X86_RCX, 32), model_register);
    lw_term *value = lw_concat(t, x86_get(x, LW_X86_RDX, 32), x86_get(x, LW_X86_RAX, 32));
    x86_set(x, base, lw_ite(t, is_named, value, x86_get(x, base, 64)));
}

static void lift_write_model_register(x86_lifter *x)
{
    lift_privileged_command(x);
    write_base_if_named(x, 0xc0000100, LW_X86_FS_BASE);
    write_base_if_named(x, 0xc0000101, LW_X86_GS_BASE);
}

/* Flushing faults like a read of one byte. */
static void lift_flush(x86_lifter *x)
{
    lw_block_access(x->block, LW_ACCESS_READ, x86_address(x, 0, NULL), 1);
}

/* The flags that only the system sets are unknown, and single-stepping would change one of them. */
static void lift_push_flags(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lift_privileged_command(x);
    lw_term *system = x86_fresh(x, 22);
    lw_term *flags = lw_concat(t, lw_extract(t, system, 8, 2), x86_flag_byte(x));
    flags = lw_concat(t, lw_concat(t, x86_overflow(x), x86_flag(x, LW_X86_DIRECTION)), flags);
    x86_push(x, lw_zext(t, lw_concat(t, lw_extract(t, system, 12, 10), flags), 64));
}

static void lift_pop_flags(x86_lifter *x)
{
    lift_privileged_command(x);
    lw_term *flags = x86_pop(x, 64);
    x86_set_flag_byte(x, flags);
    lw_block_set(x->block, LW_X86_DIRECTION, lw_extract(x->terms, flags, 10, 1));
    lw_block_set(x->block, LW_X86_LESS,
                 x86_less_for_overflow(x, lw_extract(x->terms, flags, 11, 1)));
}

/* Floating-point terms have the default rounding, and do not record exceptions. */
static void lift_store_mxcsr(x86_lifter *x)
{
    lw_term *status = lw_zext(x->terms, x86_fresh(x, MXCSR_STATUS_BITS), 32);
    x86_write(x, 0, lw_binary_const(x->terms, LW_OP_OR, status, MXCSR_DEFAULT));
}

static void lift_load_mxcsr(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *mode = lw_binary_const(t, LW_OP_AND, x86_read(x, 0), ~lw_mask(MXCSR_STATUS_BITS));
    lw_block_stop_if(x->block, lw_ne(t, mode, x86_like(t, mode, MXCSR_DEFAULT)),
                     LW_END_UNKNOWN_INSTRUCTION, "ldmxcsr of a mode other than the default");
}

static const unsigned exit_calls[] = {SYS_exit, SYS_exit_group};

/* These write no memory of the caller's, and leave all of it mapped. */
static const unsigned harmless_calls[] = {
    SYS_write,   SYS_pwrite64,  SYS_writev,  SYS_sendto,      SYS_sendmsg, SYS_open,
    SYS_openat,  SYS_close,     SYS_lseek,   SYS_dup,         SYS_dup2,    SYS_dup3,
    SYS_fsync,   SYS_fdatasync, SYS_access,  SYS_unlink,      SYS_rename,  SYS_mkdir,
    SYS_rmdir,   SYS_chdir,     SYS_umask,   SYS_socket,      SYS_bind,    SYS_listen,
    SYS_connect, SYS_shutdown,  SYS_getpid,  SYS_getppid,     SYS_gettid,  SYS_getuid,
    SYS_geteuid, SYS_getgid,    SYS_getegid, SYS_sched_yield,
};

static lw_term *is_one_of(lw_terms *t, lw_term *number, const unsigned *calls, size_t count)
{
    lw_term *found = lw_const(t, 0, 1);
    for (size_t i = 0; i < count; i++)
        found = lw_or(t, found, lw_binary_const(t, LW_OP_EQ, number, calls[i]));
    return found;
}

static void lift_system_call(x86_lifter *x)
{
    lw_terms *t = x->terms;
    lw_term *number = x86_get(x, LW_X86_RAX, 32);
    char detail[64] = "a system call that may write memory";
    if (lw_is_const(number))
        snprintf(detail, sizeof detail, "system call %u, which may write memory",
                 (unsigned)number->value);

    lw_block_effect(x->block, LW_EFFECT_SYSTEM_CALL);
    lw_block_stop_if(x->block, is_one_of(t, number, exit_calls, LW_COUNT(exit_calls)), LW_END_EXIT,
                     NULL);
    lw_block_stop_if(x->block,
                     lw_not(t, is_one_of(t, number, harmless_calls, LW_COUNT(harmless_calls))),
                     LW_END_MISSING_CODE, detail);
    x86_set(x, LW_X86_RAX, x86_fresh(x, 64));
    x86_set(x, LW_X86_RCX, x86_location_address(x, x->instruction.next));
    x86_set(x, LW_X86_R11, lw_block_fresh(x->block, "rflags", 64));
}

const x86_rule x86_system_rules[] = {
    X86_RULE(SYSCALL, lift_system_call),
    X86_RULE(CPUID, lift_opaque),
    X86_RULE(XGETBV, lift_opaque),
    X86_RULE(RDTSC, lift_opaque),
    X86_RULE(RDTSCP, lift_opaque),
    X86_RULE(RDPID, lift_opaque),
    X86_RULE(RDRAND, lift_random),
    X86_RULE(RDSEED, lift_random),
    X86_RULE(RDFSBASE, lift_read_base, .variant = LW_X86_FS_BASE),
    X86_RULE(RDGSBASE, lift_read_base, .variant = LW_X86_GS_BASE),
    X86_RULE(WRFSBASE, lift_write_base, .variant = LW_X86_FS_BASE),
    X86_RULE(WRGSBASE, lift_write_base, .variant = LW_X86_GS_BASE),
    X86_RULE(CLFLUSH, lift_flush),
    X86_RULE(CLFLUSHOPT, lift_flush),
    X86_RULE(CLWB, lift_flush),
    X86_SSE(STMXCSR, lift_store_mxcsr),
    X86_SSE(LDMXCSR, lift_load_mxcsr),
    X86_RULE(PUSHFQ, lift_push_flags),
    X86_RULE(POPFQ, lift_pop_flags),

    X86_RULE(CLI, lift_privileged_command),
    X86_RULE(STI, lift_privileged_command),
    X86_RULE(CLAC, lift_privileged_command),
    X86_RULE(STAC, lift_privileged_command),
    X86_RULE(CLGI, lift_privileged_command),
    X86_RULE(STGI, lift_privileged_command),
    X86_RULE(CLTS, lift_privileged_command),
    X86_RULE(WBINVD, lift_privileged_command),
    X86_RULE(INVLPG, lift_privileged_command),
    X86_RULE(INVLPGA, lift_privileged_command),
    X86_RULE(XSETBV, lift_privileged_command),
    X86_RULE(SWAPGS, lift_swap_gs),
    X86_RULE(WRMSR, lift_write_model_register),
    X86_RULE(RDMSR, lift_privileged),
    X86_RULE(RDPMC, lift_privileged),
    X86_RULE(IN, lift_privileged),
    X86_RULE(OUT, lift_privileged),
    X86_RULE(LGDT, lift_privileged),
    X86_RULE(LIDT, lift_privileged),
    X86_RULE(LLDT, lift_privileged),
    X86_RULE(LTR, lift_privileged),
    X86_RULE(SGDT, lift_privileged),
    X86_RULE(SIDT, lift_privileged),
    X86_RULE(SLDT, lift_privileged),
    X86_RULE(STR, lift_privileged),
    X86_RULE(INVPCID, lift_privileged, .alignment = X86_ALIGNED_NEVER),
    X86_RULE(INVEPT, lift_virtualization, .alignment = X86_ALIGNED_NEVER),
    X86_RULE(INVVPID, lift_virtualization, .alignment = X86_ALIGNED_NEVER),
    X86_RULE(VMXON, lift_virtualization),
    X86_RULE(VMXOFF, lift_virtualization),
    X86_RULE(VMCLEAR, lift_virtualization),
    X86_RULE(VMPTRLD, lift_virtualization),
    X86_RULE(VMPTRST, lift_virtualization),
    X86_RULE(VMREAD, lift_virtualization),
    X86_RULE(VMWRITE, lift_virtualization),
    {0},
};
