/* A stub runs with every register foreign, the stack pointer too. So the way back uses no stack,
 * and signals arrive on one of their own. */
#include "verify/cpu.h"

#include "program/program.h"
#include "support/memory.h"

#include <asm/prctl.h>
#include <immintrin.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    COMPONENTS = 7, /* x87, SSE and AVX */
    DEFAULT_MXCSR = 0x1f80,
    X87_TOP_SHIFT = 11, /* in the status word: which register is st0 */
    SIGNAL_STACK_SIZE = 1 << 16,
};

_Static_assert(offsetof(lw_registers, flags) == 128, "the assembly below knows this");
_Static_assert(offsetof(lw_extended_state, ymm_high) == 576, "the standard XSAVE format");

__attribute__((visibility("hidden"))) lw_registers lw_cpu;

__attribute__((used)) static struct {
    uint64_t stack;
    const uint8_t *stub;
    int result;
} transfer;

static struct {
    uint8_t *stubs;
    size_t size;
    uint64_t components, segment;
    lw_extended_state clean;
} host;

#define EACH_REGISTER(body)                                                                        \
    ".set offset, 0\n"                                                                             \
    ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n" body              \
    ".set offset, offset + 8\n"                                                                    \
    ".endr\n"

/* clang-format off */
__asm__(".pushsection .text\n"
        ".globl lw_cpu_run, lw_cpu_exit, lw_cpu_exit_taken\n"
        ".hidden lw_cpu_run, lw_cpu_exit, lw_cpu_exit_taken\n"
        "lw_cpu_run:\n"
        ".irp name, rbx,rbp,r12,r13,r14,r15\n push %\\name\n .endr\n"
        "    mov %rsp, transfer(%rip)\n"
        "    mov %rdi, transfer+8(%rip)\n"
        "    movl $0, transfer+16(%rip)\n"
        "    pushq lw_cpu+128(%rip)\n"
        "    popfq\n"
        EACH_REGISTER("mov lw_cpu+offset(%rip), %\\name\n")
        "    jmp *transfer+8(%rip)\n"
        "lw_cpu_exit_taken:\n"
        "    movl $-1, transfer+16(%rip)\n"
        "lw_cpu_exit:\n"
        EACH_REGISTER("mov %\\name, lw_cpu+offset(%rip)\n")
        "    mov transfer(%rip), %rsp\n"
        "    pushfq\n"
        "    popq lw_cpu+128(%rip)\n"
        "    cld\n"
        "    mov transfer+16(%rip), %eax\n"
        ".irp name, r15,r14,r13,r12,rbp,rbx\n pop %\\name\n .endr\n"
        "    ret\n"
        ".popsection\n");
/* clang-format on */

/* A stub's signal makes it leave early. Any other is a fault of our own, and ends the process. */
static void catch_signal(int number, siginfo_t *information, void *context)
{
    (void)information;
    greg_t *rip = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if ((uintptr_t)*rip - (uintptr_t)host.stubs >= host.size) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    transfer.result = number;
    *rip = (greg_t)lw_cpu_exit;
}

static void catch_signals(void)
{
    static char stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    const struct sigaction action = {.sa_sigaction = catch_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < LW_COUNT(faults); i++)
        sigaction(faults[i], &action, NULL);
}

/* No stub is made for a system call. In case the processor reads some bytes otherwise than Zydis
 * does, the kernel is asked to refuse one too. The filter works in 32 bits: it tests the address
 * less that of the stubs, whose upper half is one of two values. */
static void forbid_system_calls(void)
{
    const uint32_t low = offsetof(struct seccomp_data, instruction_pointer), high = low + 4;
    uint64_t start = (uintptr_t)host.stubs, end = start + host.size;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, low),
        BPF_STMT(BPF_ALU | BPF_SUB | BPF_K, (uint32_t)start),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)host.size, 4, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, high),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(start >> 32), 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(end >> 32), 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                &(struct sock_fprog){LW_COUNT(rules), rules});
}

__attribute__((target("xsave"))) uint8_t *lw_cpu_open(size_t size)
{
    void *stubs = // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): written as they run
        mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stubs == MAP_FAILED)
        return NULL;
    host.stubs = stubs;
    host.size = size;
    host.components = COMPONENTS & (uint64_t)_xgetbv(0);
    host.clean.mxcsr = DEFAULT_MXCSR;
    catch_signals();
    forbid_system_calls();
    return stubs;
}

void lw_cpu_load(const uint64_t slots[LW_X86_SLOT_COUNT])
{
    lw_cpu = (lw_registers){
        .flags = lw_x86_pack_flags(slots),
        .fs_base = slots[LW_X86_FS_BASE],
        .gs_base = slots[LW_X86_GS_BASE],
        .extended = {.x87_control = (uint16_t)slots[LW_X86_X87_CONTROL],
                     .mxcsr = DEFAULT_MXCSR,
                     .components = host.components},
    };
    memcpy(lw_cpu.general, slots + LW_X86_RAX, sizeof lw_cpu.general);
    for (unsigned i = 0; i < LW_X86_VECTOR_COUNT; i++) {
        memcpy(lw_cpu.extended.xmm[i], slots + lw_x86_vector_slot(i, 0), 16);
        memcpy(lw_cpu.extended.ymm_high[i], slots + lw_x86_vector_slot(i, 2), 16);
    }
}

void lw_cpu_set_result(unsigned word, uint64_t value)
{
    lw_extended_state *state = &lw_cpu.extended;
    void *const places[LW_RESULT_WORDS][4] = {
        [LW_RESULT_INTEGER] = {&lw_cpu.general[LW_X86_RAX]},
        [LW_RESULT_SECOND] = {&lw_cpu.general[LW_X86_RDX], state->xmm[1],
                              state->xmm[0] + sizeof value, state->x87_stack[0] + sizeof value},
        [LW_RESULT_FLOAT] = {state->xmm[0], state->x87_stack[0]},
        [LW_RESULT_THIRD] = {state->ymm_high[0]},
        [LW_RESULT_FOURTH] = {state->ymm_high[0] + sizeof value},
    };
    for (size_t i = 0; i < LW_COUNT(places[word]) && places[word][i]; i++)
        memcpy(places[word][i], &value, sizeof value);
    state->x87_tags = 1 << (state->x87_status >> X87_TOP_SHIFT) % LW_X86_STACK_DEPTH;
    state->components = host.components; /* or XRSTOR may clear the register instead */
}

uint8_t lw_cpu_vector_byte(unsigned number, unsigned index)
{
    return index < 16 ? lw_cpu.extended.xmm[number][index]
                      : lw_cpu.extended.ymm_high[number][index - 16];
}

bool lw_cpu_set_segment(uint64_t base)
{
    if (base != host.segment && syscall(SYS_arch_prctl, ARCH_SET_GS, base) != 0)
        return false;
    host.segment = base;
    return true;
}

/* Not inlined, because a caller keeps nothing in vector registers across a call. */
__attribute__((target("xsave"), noinline)) int lw_cpu_run_extended(const uint8_t *stub)
{
    _xrstor64(&lw_cpu.extended, host.components);
    int result = lw_cpu_run(stub);
    _xsave64(&lw_cpu.extended, host.components);
    _xrstor64(&host.clean, host.components);
    return result;
}
