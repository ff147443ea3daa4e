/* The child waits on a socket until it is traced. If it cannot exec, it answers with the reason. */
#include "snapshot/launch.h"

#include "support/memory.h"

#include <cpuid.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TRACE_OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                    PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD,
    EXTENDED_FEATURES = 7, /* a leaf of cpuid */
};

bool lw_launch_hides_features(void)
{
    unsigned features = 0, unused;
    __get_cpuid_count(EXTENDED_FEATURES, 0, &unused, &features, &unused, &unused);
    return features & (bit_AVX512F | bit_RTM);
}

/* The lifter knows neither, so glibc must choose other variants. The user's own settings win. */
static void hide_features(void)
{
    const char *own = getenv("GLIBC_TUNABLES");
    char *all = lw_format("glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-RTM%s%s",
                          own ? ":" : "", own ? own : "");
    setenv("GLIBC_TUNABLES", all, 1);
    free(all);
}

static _Noreturn void become(char *const *command, int channel)
{
    char go;
    if (read(channel, &go, sizeof go) != sizeof go)
        _exit(EXIT_FAILURE);
    if (lw_launch_hides_features())
        hide_features();
    setenv("LD_BIND_NOW", "1", 0);  /* so that the GOT says where each call goes */
    personality(ADDR_NO_RANDOMIZE); /* so that two runs give the same witness, where it may */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    execvp(command[0], command);
    int reason = errno;
    send(channel, &reason, sizeof reason, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

static bool release(char *const *command, pid_t child, int channel, lw_error *error)
{
    if (ptrace(PTRACE_SEIZE, child, 0, TRACE_OPTIONS) != 0)
        return LW_FAIL(error,
                       "cannot trace %s: %m; a snapshot needs ptrace, which a container's seccomp "
                       "profile, kernel.yama.ptrace_scope or another debugger may deny",
                       command[0]);
    int reason;
    send(channel, "", 1, MSG_NOSIGNAL);
    return read(channel, &reason, sizeof reason) != sizeof reason ||
           LW_FAIL(error, "cannot run %s: %s", command[0], strerror(reason));
}

bool lw_launch(char *const *command, pid_t *child, lw_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return LW_FAIL(error, "cannot start %s: %m", command[0]);
    *child = fork();
    if (*child == 0) {
        close(ends[0]);
        become(command, ends[1]);
    }
    bool is_running = *child > 0 || LW_FAIL(error, "cannot start %s: %m", command[0]);
    close(ends[1]);
    is_running = is_running && release(command, *child, ends[0], error);
    close(ends[0]);
    if (!is_running && *child > 0) {
        kill(*child, SIGKILL);
        waitpid(*child, NULL, __WALL);
    }
    return is_running;
}
