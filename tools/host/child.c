/* Starts programs and waits for them. One that has a time limit gets a process group of its own. */
#include "host/child.h"

#include "host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* If we were started with SIGCHLD ignored, waiting would tell nothing. */
static void keep_statuses(void)
{
    signal(SIGCHLD, SIG_DFL);
}

int lw_run_to_end(const char *const *command, const int streams[3], const char *folder, int *status)
{
    keep_statuses();
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (streams[stream] != stream)
            posix_spawn_file_actions_adddup2(&files, streams[stream], stream);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&files, folder);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    pid_t child;
    int failure =
        posix_spawnp(&child, *command, &files, &attributes, (char *const *)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure)
        return failure;
    return TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : 0;
}

static void change_awaited(sigset_t *signals, int (*change)(sigset_t *, int))
{
    change(signals, SIGCHLD);
    change(signals, SIGHUP);
    change(signals, SIGINT);
    change(signals, SIGTERM);
}

static sigset_t mask_awaited(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    change_awaited(&signals, sigaddset);
    sigprocmask(how, &signals, NULL);
    return signals;
}

static bool spawn(const lw_child *child, pid_t *process, lw_error *error)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, child->input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, child->errors,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (child->folder)
        posix_spawn_file_actions_addchdir_np(&files, child->folder);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    change_awaited(&mask, sigdelset);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawnp(process, child->program, &files, &attributes, child->arguments,
                               child->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return !failure || LW_FAIL(error, "cannot run %s: %s", child->program, strerror(failure));
}

/* Leaves the child unreaped, so that its group's id stays its own. */
static lw_child_trial await(pid_t child, const sigset_t *signals, double timeout)
{
    for (double start = lw_now();;) {
        siginfo_t state = {0};
        waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT);
        double seconds = lw_now() - start, left = timeout - seconds;
        if (state.si_pid)
            return (lw_child_trial){state.si_code == CLD_EXITED ? LW_TRIAL_EXIT : LW_TRIAL_SIGNAL,
                                    state.si_status, seconds};
        if (left <= 0)
            return (lw_child_trial){LW_TRIAL_TIMEOUT, 0, seconds};
        struct timespec wait = {.tv_sec = left >= 1, .tv_nsec = left >= 1 ? 0 : (long)(left * 1e9)};
        int received = sigtimedwait(signals, NULL, &wait);
        if (received > 0 && received != SIGCHLD)
            return (lw_child_trial){LW_TRIAL_INTERRUPTED, received, seconds};
    }
}

bool lw_run_child(const lw_child *child, lw_child_trial *trial, lw_error *error)
{
    keep_statuses();
    sigset_t signals = mask_awaited(SIG_BLOCK);
    pid_t process;
    if (!spawn(child, &process, error))
        return false;
    *trial = await(process, &signals, child->timeout);
    kill(-process, SIGKILL);
    kill(process, SIGKILL);
    waitpid(process, NULL, 0);
    return true;
}

void lw_end_children(void)
{
    mask_awaited(SIG_UNBLOCK);
}
