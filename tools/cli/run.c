/* `linewise run`: runs an instrumented program with its log where the user wants it. */
#include "cli.h"
#include "size.h"

#include "counters/meter.h"
#include "host/host.h"
#include "log/export.h"
#include "log/reader.h"
#include "runtime/cache/format.h"
#include "sampler/sampler.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_SIGNALLED = 128 /* plus the signal, as in a shell */
};

enum {
    OPTION_CACHE = 0x100,
    OPTION_COUNTERS,
    OPTION_SAMPLE,
};

typedef struct {
    const char *output;
    const char *tree; /* whose events to count, in a program that is not instrumented */
    bool samples, has_geometry;
    char **command;
    lw_cache_geometry geometry;
} arguments;

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    arguments *given = state->input;
    switch (key) {
    case 'o':
        given->output = lw_cli_output(state, value);
        return 0;
    case OPTION_CACHE:
        lw_cli_cache(state, value, &given->geometry);
        given->has_geometry = true;
        setenv(LW_CACHE_VARIABLE, lw_cache_geometry_text(&given->geometry).text, 1);
        return 0;
    case OPTION_COUNTERS:
        given->tree = value;
        return 0;
    case OPTION_SAMPLE:
        given->samples = true;
        return 0;
    default:
        if (given->samples && given->tree)
            argp_error(state, "--sample and --counters each write the log; choose one");
        if (given->has_geometry && (given->samples || given->tree))
            argp_error(state, "--cache is for the simulator, and not for --sample or --counters");
        return lw_cli_parse_program(key, state, &given->command);
    }
}

/* Where the log goes: an absolute folder, since the program may change its own. */
typedef struct destination {
    char *folder;
    const char *name;
    char *path;
} destination;

/* As posix_spawnp() will look for it. Sets errno. */
static bool can_be_found(const char *program)
{
    const char *folders = getenv("PATH");
    if (strchr(program, '/'))
        return access(program, X_OK) == 0;
    for (const char *next = folders; next;
         next = strchr(next, ':') ? strchr(next, ':') + 1 : NULL) {
        int length = (int)strcspn(next, ":");
        char *path = lw_format("%.*s%s%s", length, next, length ? "/" : "", program);
        bool is_there = access(path, F_OK) == 0;
        free(path);
        if (is_there)
            return true;
    }
    errno = ENOENT;
    return !folders;
}

static bool prepare(destination *log, const arguments *given, lw_error *error)
{
    char *copy = lw_format("%s", given->output);
    log->folder = realpath(dirname(copy), NULL);
    free(copy);
    if (!log->folder || access(log->folder, W_OK) != 0)
        return LW_FAIL(error, "cannot write %s: %m", given->output);
    const char *slash = strrchr(given->output, '/');
    log->name = slash ? slash + 1 : given->output;
    log->path = lw_format("%s/%s", log->folder, log->name);

    struct stat status;
    if (stat(log->path, &status) == 0 && !S_ISREG(status.st_mode))
        return LW_FAIL(error, "cannot write %s: a run log must be a regular file", given->output);
    if (!can_be_found(given->command[0])) /* a slip of the finger should not cost the last log */
        return LW_FAIL(error, "cannot run %s: %m", given->command[0]);
    for (char **word = given->command; *word; word++)
        if (lw_is_same_file(*word, log->path) && !lw_is_run_log(log->path))
            return LW_FAIL(error, "%s is part of the command; name another file with -o",
                           given->output);
    if (given->tree && lw_is_same_file(given->tree, log->path))
        return LW_FAIL(error, "%s is the tree; name another file with -o", given->output);
    return unlink(log->path) == 0 || errno == ENOENT ||
           LW_FAIL(error, "cannot replace %s: %m", given->output);
}

/* Waits for the child. A signal that a process sends us is meant for the child; one from the
 * terminal has reached it already. */
static int supervise(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        if (sigwaitinfo(signals, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL)
            kill(child, received.si_signo);
    }
    return status;
}

static bool run_program(char **command, int *status, lw_error *error)
{
    static const int handled[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < LW_COUNT(handled); i++)
        sigaddset(&signals, handled[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int failure = posix_spawnp(&child, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (failure)
        return LW_FAIL(error, "cannot run %s: %s", command[0], strerror(failure));
    *status = supervise(child, &signals);
    return true;
}

/* Whether `path` is a log that has kept the name that its process gave it. */
static bool is_log_of(const char *path, const char *process)
{
    lw_run_log log;
    lw_error ignored;
    bool is = lw_run_log_read(&log, path, &ignored) && log.header.process &&
              log.header.process == strtoul(process, NULL, 10);
    lw_run_log_free(&log);
    return is;
}

/* Counts the logs NAME.PID that are beside the log, and does `action` to each if there is one. */
static size_t visit_other_logs(const destination *log, int (*action)(const char *path))
{
    DIR *folder = opendir(log->folder);
    if (!folder)
        return 0;
    size_t count = 0, length = strlen(log->name);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *suffix = entry->d_name + length;
        if (strncmp(entry->d_name, log->name, length) != 0 || *suffix != '.' ||
            suffix[strspn(suffix, ".0123456789")])
            continue;
        char *path = lw_format("%s%s", log->path, suffix);
        count += is_log_of(path, suffix + 1) && (!action || action(path) == 0);
        free(path);
    }
    closedir(folder);
    return count;
}

static bool run_metered(const arguments *given, const char *log, int *status, lw_error *error)
{
    lw_run_meter *meter = lw_meter_start(given->tree, error);
    if (!meter)
        return false;
    bool has_run = run_program(given->command, status, error);
    return lw_meter_stop(meter, has_run ? log : NULL, error) && has_run;
}

static bool run_sampled(const arguments *given, const char *log, int *status, lw_error *error)
{
    lw_collector *collector = lw_collector_start(log, error);
    if (!collector)
        return false;
    bool has_run = run_program(given->command, status, error);
    lw_collector_stop(collector);
    if (!has_run)
        unlink(log);
    return has_run;
}

static bool run_logged(const arguments *given, const char *log, int *status, lw_error *error)
{
    if (given->samples)
        return run_sampled(given, log, status, error);
    if (given->tree)
        return run_metered(given, log, status, error);
    lw_log_export_path(log);
    return run_program(given->command, status, error);
}

static int run(const arguments *given, destination *log)
{
    lw_error error;
    if (!prepare(log, given, &error))
        return lw_cli_fail(&error);
    visit_other_logs(log, unlink); /* or they would be taken for part of this run */
    int ending;
    if (!run_logged(given, log->path, &ending, &error))
        return lw_cli_fail(&error);

    int status = WIFSIGNALED(ending) ? STATUS_SIGNALLED + WTERMSIG(ending) : WEXITSTATUS(ending);
    if (WIFSIGNALED(ending))
        fprintf(stderr, "linewise: %s was ended by signal %d (%s)\n", given->command[0],
                WTERMSIG(ending), strsignal(WTERMSIG(ending)));
    if (!lw_is_run_log(log->path)) {
        fprintf(stderr,
                "linewise: %s wrote no log, as it is not instrumented. Compile and link it with "
                "`linewise cc --mode=record --entry=FUNCTION`, or another mode of `linewise cc`. "
                "To look for false sharing in it as it is, use `linewise run --sample`\n",
                given->command[0]);
        return status ? status : LW_STATUS_BAD_INPUT;
    }
    size_t logs = visit_other_logs(log, NULL);
    if (logs)
        fprintf(stderr, "linewise: other processes wrote logs of their own: %zu named %s.PID\n",
                logs, given->output);
    return status;
}

int lw_command_run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", 0, "Where to write the log (default: run.lwlog)", 0},
        {"cache", OPTION_CACHE, "LIST", 0, LW_CACHE_HELP, 0},
        {"sample", OPTION_SAMPLE, NULL, 0, "Look for false sharing in any program, by sampling it",
         0},
        {"counters", OPTION_COUNTERS, "TREE", 0,
         "Count, in any program, the events of a tree from `linewise train --counters`", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .args_doc = "-- PROGRAM [ARGUMENT...]",
        .doc = "Runs an instrumented program, keeps its log, and exits as the program did. Each "
               "further process writes FILE.PID."
               "\vExamples:\n"
               "  linewise run -o server.lwlog -- ./server --port 8080\n"
               "  linewise run --sample -- ./unmodified",
    };
    arguments given = {.output = "run.lwlog", .geometry = lw_cache_host_geometry()};
    lw_cli_parse(&parser, argc, argv, &given);
    destination log = {0};
    int status = run(&given, &log);
    free(log.folder);
    free(log.path);
    return status;
}
