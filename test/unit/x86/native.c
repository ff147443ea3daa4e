/* Runs code on this processor. One signal handler swaps the machine's state in, with the trap flag
 * set; another swaps the test's own back after the last step, or at a fault. */
#include "machine.h"

#include <asm/prctl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* Offsets in the XSAVE area, and the bits of its header for the x87, SSE and AVX. */
    XSAVE_HEADER = 512,
    XSAVE_UPPER_HALVES = 576,
    XSAVE_AVX = 4,
    XSAVE_UP_TO_AVX = 7,

    X87_CONDITION_BITS = 0x4700,
    WRITE_ERROR = 2,
    GS_BASE = 0x123450,
    HANDLER_STACK = 1 << 18,
};

static const int general_registers[LW_X86_GENERAL_COUNT] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static machine *current;
static unsigned steps_left;
static gregset_t own_registers;
static struct _libc_fpstate own_floats;
static uint64_t fs_base;

static void copy_in(void *context, void *slot, size_t size)
{
    memcpy(context, slot, size);
}

static void copy_out(void *context, void *slot, size_t size)
{
    memcpy(slot, context, size);
}

static void copy_registers(mcontext_t *context, void (*copy)(void *, void *, size_t))
{
    uint64_t *slots = current->slots;
    fpregset_t floats = context->fpregs;
    char *upper_halves = (char *)floats + XSAVE_UPPER_HALVES;
    copy(&context->gregs[REG_RIP], &current->rip, 8);
    for (unsigned i = 0; i < LW_X86_GENERAL_COUNT; i++)
        copy(&context->gregs[general_registers[i]], &slots[i], 8);
    for (unsigned i = 0; i < LW_X86_VECTOR_COUNT; i++) {
        copy(&floats->_xmm[i], &slots[lw_x86_vector_slot(i, 0)], 16);
        copy(upper_halves + 16 * i, &slots[lw_x86_vector_slot(i, 2)], 16);
    }
    for (unsigned i = 0; i < LW_X86_STACK_DEPTH; i++) {
        copy(floats->_st[i].significand, &slots[LW_X86_SIGNIFICANDS + i], 8);
        copy(&floats->_st[i].exponent, &slots[LW_X86_EXPONENTS + i], 2);
    }
    copy(&floats->cwd, &slots[LW_X86_X87_CONTROL], 2);
    copy(&floats->swd, &slots[LW_X86_X87_CONDITION], 2);
}

static void start(int signal, siginfo_t *info, void *user_context)
{
    (void)signal, (void)info;
    mcontext_t *context = &((ucontext_t *)user_context)->uc_mcontext;
    memcpy(own_registers, context->gregs, sizeof own_registers);
    own_floats = *context->fpregs;
    copy_registers(context, copy_in);
    context->gregs[REG_EFL] = (greg_t)(lw_x86_pack_flags(current->slots) | ZYDIS_CPUFLAG_TF);
    context->fpregs->ftw = (1 << X87_IN_USE) - 1;
    ((char *)context->fpregs)[XSAVE_HEADER] |= XSAVE_UP_TO_AVX;
}

static outcome outcome_of(int signal, const siginfo_t *info, const mcontext_t *context)
{
    if (signal == SIGTRAP)
        return info->si_code == TRAP_TRACE ? COMPLETED : TRAPPED;
    if (signal == SIGFPE || signal == SIGILL)
        return signal == SIGFPE ? TRAPPED : ILLEGAL;
    if (info->si_code == SI_KERNEL)
        return REFUSED;
    return context->gregs[REG_ERR] & WRITE_ERROR ? WRITE_FAULTED : READ_FAULTED;
}

static void stop(int signal, siginfo_t *info, void *user_context)
{
    mcontext_t *context = &((ucontext_t *)user_context)->uc_mcontext;
    if (!steps_left) /* the test itself has crashed */
        __builtin_abort();
    current->outcome = outcome_of(signal, info, context);
    if (current->outcome == COMPLETED && --steps_left)
        return;
    char *area = (char *)context->fpregs;
    if (!(area[XSAVE_HEADER] & XSAVE_AVX))
        memset(area + XSAVE_UPPER_HALVES, 0, 16 * LW_X86_VECTOR_COUNT);
    copy_registers(context, copy_out);
    lw_x86_unpack_flags((uint64_t)context->gregs[REG_EFL], current->slots);
    current->slots[LW_X86_X87_CONDITION] &= X87_CONDITION_BITS;
    current->x87_depth = (unsigned)__builtin_popcount(context->fpregs->ftw);
    steps_left = 0;
    memcpy(context->gregs, own_registers, sizeof own_registers);
    *context->fpregs = own_floats;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    assert_int_equal(sigaction(signal, &action, NULL), 0);
}

/* cmocka installs its own handlers for each test, so each test calls this. */
void native_set_up(void)
{
    static char stack[HANDLER_STACK];
    if (!fs_base) {
        void *pages = mmap((void *)CODE_ADDRESS, 4 * PAGE, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        assert_ptr_equal(pages, CODE_ADDRESS);
        assert_int_equal(mprotect(pages, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC), 0);
        assert_int_equal(mprotect((void *)DATA_ADDRESS, PAGE, PROT_READ | PROT_WRITE), 0);
        assert_int_equal(syscall(SYS_arch_prctl, ARCH_GET_FS, &fs_base), 0);
        assert_int_equal(syscall(SYS_arch_prctl, ARCH_SET_GS, GS_BASE), 0);
        assert_int_equal(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL), 0);
    }
    static const int endings[] = {SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < LW_COUNT(endings); i++)
        handle(endings[i], stop);
    handle(SIGUSR1, start);
}

uint64_t native_segment_base(lw_x86_slot slot)
{
    return slot == LW_X86_FS_BASE ? fs_base : GS_BASE;
}

void native_run(machine *state, const snippet *code, unsigned steps)
{
    memcpy((void *)CODE_ADDRESS, code->bytes, code->size);
    memcpy((void *)DATA_ADDRESS, state->data, PAGE);
    current = state;
    steps_left = steps;
    raise(SIGUSR1);
    memcpy(state->data, (void *)DATA_ADDRESS, PAGE);
}
