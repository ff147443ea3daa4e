/* The thread gets no signals any more, as the explorer follows no handlers. */
#include "snapshot/onward.h"

#include "host/host.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SYSCALL_INSTRUCTION = 0x050f,
    SYSCALL_STOP = SIGTRAP | 0x80,
    CLONE_STOP = SIGTRAP | PTRACE_EVENT_CLONE << 8,
    /* The kernel's own errors, for a call that it is about to make again. */
    FIRST_RESTART = 512,
    LAST_RESTART = 516,
    POLL_MICROSECONDS = 100,
};

/* Why the thread has stopped next, or 0. Its end is left for the tracer to see. */
static int resume(const lw_onward *onward, double deadline)
{
    if (ptrace(PTRACE_SYSCALL, onward->thread, 0, 0) != 0)
        return 0;
    for (; lw_now() < deadline; usleep(POLL_MICROSECONDS)) {
        siginfo_t report = {0};
        if (waitid(P_PID, (id_t)onward->thread, &report, WSTOPPED | WNOHANG | __WALL) != 0)
            return 0;
        if (report.si_pid)
            return report.si_status;
    }
    return 0;
}

static bool has_returned(pid_t thread, uint64_t *result)
{
    struct __ptrace_syscall_info call;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call) <= 0 ||
        call.op != PTRACE_SYSCALL_INFO_EXIT)
        return false;
    *result = (uint64_t)call.exit.rval;
    return -*result < FIRST_RESTART || -*result > LAST_RESTART;
}

static bool finish_system_call(lw_onward *onward, uint64_t *result)
{
    double deadline = lw_now() + onward->seconds;
    for (int cause; (cause = resume(onward, deadline));) {
        unsigned long child;
        if (cause == CLONE_STOP && ptrace(PTRACE_GETEVENTMSG, onward->thread, 0, &child) == 0)
            onward->copy = (pid_t)child;
        if (cause == SYSCALL_STOP && has_returned(onward->thread, result))
            return true;
    }
    return false;
}

/* A clone() without flags is a fork that the parent is not told about. */
static bool make_copy(lw_onward *onward)
{
    pid_t thread = onward->thread;
    struct user_regs_struct saved, forking;
    if (ptrace(PTRACE_GETREGS, thread, 0, &saved) != 0)
        return false;
    forking = (struct user_regs_struct){.rip = saved.rip,
                                        .rsp = saved.rsp,
                                        .rax = SYS_clone,
                                        .orig_rax = UINT64_MAX,
                                        .cs = saved.cs,
                                        .ss = saved.ss,
                                        .eflags = saved.eflags,
                                        .fs_base = saved.fs_base};
    uint64_t code, result;
    lw_error ignored;
    return lw_process_read(onward->memory, saved.rip, &code, sizeof code) &&
           ptrace(PTRACE_POKETEXT, thread, saved.rip, SYSCALL_INSTRUCTION) == 0 &&
           ptrace(PTRACE_SETREGS, thread, 0, &forking) == 0 &&
           finish_system_call(onward, &result) && onward->copy &&
           lw_process_memory_move(onward->memory, onward->copy, &ignored) &&
           ptrace(PTRACE_POKETEXT, thread, saved.rip, code) == 0 &&
           ptrace(PTRACE_SETREGS, thread, 0, &saved) == 0;
}

bool lw_onward_result(lw_onward *onward, size_t index, uint64_t *result)
{
    while (index >= onward->results.count && !onward->has_failed) {
        onward->has_failed =
            !(onward->copy || make_copy(onward)) || !finish_system_call(onward, result);
        if (!onward->has_failed)
            LW_PUSH(onward->results, *result);
    }
    if (index >= onward->results.count)
        return false;
    *result = onward->results.items[index];
    return true;
}

void lw_onward_free(lw_onward *onward)
{
    int status;
    if (onward->copy && kill(onward->copy, SIGKILL) == 0)
        while (waitpid(onward->copy, &status, __WALL) > 0 && WIFSTOPPED(status))
            continue;
    free(onward->results.items);
}
