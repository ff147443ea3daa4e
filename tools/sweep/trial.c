/* Runs a program in a process group of its own, with its logs in a folder that is then removed. */
#include "sweep/trial.h"

#include "host/host.h"
#include "log/export.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static bool spawn(const lw_trial_setup *setup, const sigset_t *mask, pid_t *child, lw_error *error)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, setup->input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    int failure =
        posix_spawnp(child, setup->command[0], &files, &attributes, setup->command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return !failure || LW_FAIL(error, "cannot run %s: %s", setup->command[0], strerror(failure));
}

/* Leaves the child unreaped, so that its group's id stays its own. */
static lw_trial await(pid_t child, const sigset_t *signals, double timeout)
{
    for (double start = lw_now();;) {
        siginfo_t state = {0};
        waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT);
        double seconds = lw_now() - start, left = timeout - seconds;
        if (state.si_pid)
            return (lw_trial){state.si_code == CLD_EXITED ? LW_TRIAL_EXIT : LW_TRIAL_SIGNAL,
                              state.si_status, seconds};
        if (left <= 0)
            return (lw_trial){LW_TRIAL_TIMEOUT, 0, seconds};
        struct timespec wait = {.tv_sec = left >= 1, .tv_nsec = left >= 1 ? 0 : (long)(left * 1e9)};
        int received = sigtimedwait(signals, NULL, &wait);
        if (received > 0 && received != SIGCHLD)
            return (lw_trial){LW_TRIAL_INTERRUPTED, received, seconds};
    }
}

static bool run(const lw_trial_setup *setup, const sigset_t *signals, const sigset_t *mask,
                lw_trial *trial, lw_error *error)
{
    pid_t child;
    if (!spawn(setup, mask, &child, error))
        return false;
    *trial = await(child, signals, setup->timeout);
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return true;
}

/* A process that was killed as it began may have left a file that is not yet a log. */
static void collect_logs(const char *folder, lw_report *report)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = lw_format("%s/%s", folder, entry->d_name);
        lw_error unreadable;
        if (*entry->d_name != '.')
            lw_report_add(report, path, &unreadable);
        free(path);
    }
    closedir(listing);
}

bool lw_trial_run(const lw_trial_setup *setup, lw_trial *trial, lw_report *report, lw_error *error)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
    char *folder = lw_scratch_folder_new(error);
    if (!folder)
        return false;
    char *log = lw_format("%s/log", folder);
    lw_log_export_path(log);
    free(log);
    setenv(LW_FAULT_VARIABLE, setup->rules, 1);

    /* They stay blocked afterwards, so that one that comes between two trials ends the second. */
    sigset_t signals, mask;
    sigemptyset(&signals);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (size_t i = 0; i < LW_COUNT(awaited); i++) {
        sigaddset(&signals, awaited[i]);
        sigdelset(&mask, awaited[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    bool has_run = run(setup, &signals, &mask, trial, error);
    collect_logs(folder, report);
    lw_scratch_folder_free(folder);
    return has_run;
}
