/* The checks. Most run Linewise's own commands on a tiny program, as a user would, and quote what
 * they say if they fail. Those of the kernel's settings need no compiler. */
#include "doctor/doctor.h"

#include "counters/counters.h"
#include "host/child.h"
#include "host/clang.h"
#include "host/host.h"
#include "sampler/probe.h"
#include "snapshot/launch.h"
#include "support/memory.h"
#include "support/text.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The start of every script. It gets this executable as $0, and a scratch folder as $1. */
#define PRELUDE                                                                                    \
    "set -e; probe=$1/probe\n"                                                                     \
    "echo 'int table[8]; int probe(int i) { return table[i & 7]; }"                                \
    " int main(void) { return probe(1); }' >\"$probe.c\"\n"
#define SUBJECT " \"$probe.c\" --function probe --cflags=-O2"

typedef struct check {
    const char *name, *needed_for;
    const char *after; /* the check without which this one says nothing new */
    /* A check has a function or a script. `found` says what worked, unless the function does. */
    bool (*attempt)(lw_error *detail);
    const char *script, *found;
    const char *setting; /* a sysctl that bears on it */
    bool is_hardware;
} check;

/* Runs a command, and keeps the first line that it writes to `stream`. Returns an errno, or else 0
 * with the status set. */
static int capture(const char *const *command, int stream, int *status, lw_error *line)
{
    int said = memfd_create("said", MFD_CLOEXEC), rest = memfd_create("rest", MFD_CLOEXEC);
    int streams[] = {STDIN_FILENO, rest, rest};
    streams[stream] = said;
    *status = -1;
    int failure = lw_run_to_end(command, streams, NULL, status);
    *line = (lw_error){0};
    if (pread(said, line->message, sizeof line->message - 1, 0) > 0 ||
        pread(rest, line->message, sizeof line->message - 1, 0) > 0)
        line->message[strcspn(line->message, "\n")] = '\0';
    close(said);
    close(rest);
    return failure;
}

static bool try_compiler(lw_error *detail)
{
    lw_error version;
    int status;
    int failure =
        capture((const char *[]){lw_clang(), "--version", NULL}, STDOUT_FILENO, &status, &version);
    if (failure)
        return lw_explain_missing_clang(failure, detail);
    const char *number = strstr(version.message, "clang version ");
    bool fits =
        !status && number && strtol(number + strlen("clang version "), NULL, 10) == LW_LLVM_VERSION;
    lw_error_set(detail, "%s is %s%s", lw_clang(), version.message,
                 fits ? "" : "; install " LW_CLANG_NAME ", or name it in LINEWISE_CLANG");
    return fits;
}

static bool try_ptrace(lw_error *detail)
{
    pid_t child;
    if (!lw_launch((char *[]){"true", NULL}, &child, detail))
        return false;
    kill(child, SIGKILL);
    while (waitpid(child, NULL, __WALL) == child)
        continue;
    return true;
}

static bool try_watchpoints(lw_error *detail)
{
    volatile char watched = 0;
    int watchpoint = lw_watchpoint_open((uint32_t)gettid(), (uintptr_t)&watched, -1);
    if (watchpoint < 0)
        return LW_FAIL(detail, "cannot set a watchpoint: %m");
    ioctl(watchpoint, PERF_EVENT_IOC_ENABLE, 0);
    watched++;
    uint64_t hits = 0;
    bool is_hit = read(watchpoint, &hits, sizeof hits) == sizeof hits && hits;
    close(watchpoint);
    return is_hit || LW_FAIL(detail, "a watchpoint can be set, but misses accesses");
}

static bool try_counters(lw_error *detail)
{
    lw_profile profile = {0};
    lw_counters counters = {.profile = &profile};
    bool counts = lw_counters_add(&counters, "instructions:u", detail);
    if (counts) {
        int status;
        capture((const char *[]){"true", NULL}, STDERR_FILENO, &status, detail);
        counts = lw_counters_read(&counters).counts[0] > 0 ||
                 LW_FAIL(detail, "the counter of instructions opens, but does not count");
    }
    lw_counters_close(&counters);
    lw_profile_free(&profile);
    return counts;
}

static const check checks[] = {
    {"compiler", "sources as inputs, cc and c++", .attempt = try_compiler},
    {"plugin", "every mode, and --level ir", "compiler",
     .script = PRELUDE "\"$0\" cc -O2 -g -c \"$probe.c\" -o \"$probe.o\"\n"
                       "\"$0\" distill \"$probe.o\" -f probe --level ir -o \"$probe.distillate\"",
     .found = "it loads, and the IR that it embeds can be explored"},
    {"runtime", "--mode, --with and run", "plugin",
     .script = PRELUDE "\"$0\" cc --mode=cache \"$probe.c\" -o \"$probe\"\n"
                       "\"$0\" run -o \"$probe.lwlog\" -- \"$probe\"\n"
                       "\"$0\" report \"$probe.lwlog\"",
     .found = "an instrumented program links, runs and writes its log"},
    {"replay", "verify and leaks", "plugin", .script = PRELUDE "\"$0\" verify" SUBJECT,
     .found = "a path runs natively, a step at a time"},
    {"specializer", "specialize and --known", "plugin",
     .script = PRELUDE "\"$0\" specialize" SUBJECT " --known i=1 -o \"$probe.o\"",
     .found = "a function is evaluated ahead of time"},
    {"python", "project", "plugin",
     .script = PRELUDE "echo 'def project(path): return 0' >\"$probe.py\"\n"
                       "\"$0\" project \"$probe.py\"" SUBJECT,
     .found = "a script is given a distillate"},
    {"ptrace", "--snapshot", .attempt = try_ptrace, .found = "a program can be traced",
     .setting = "kernel/yama/ptrace_scope"},
    {"sampling", "run --sample", .script = "\"$0\" run --sample -o \"$1/sampled.lwlog\" -- true",
     .found = "perf_event_open gives timer samples", .setting = "kernel/perf_event_paranoid"},
    {"watchpoints", "surer findings from run --sample", "sampling", .attempt = try_watchpoints,
     .found = "a watchpoint counts accesses", .is_hardware = true},
    {"counters", "run --counters and train --counters", "sampling", .attempt = try_counters,
     .found = "the processor counts instructions", .is_hardware = true},
};

_Static_assert(LW_COUNT(checks) == LW_DOCTOR_CHECKS, "the caller has room for each");

static lw_health try_script(const char *script, const char *scratch, lw_error *detail)
{
    char *self = realpath("/proc/self/exe", NULL);
    lw_error said;
    int status;
    int failure = capture((const char *[]){"/bin/sh", "-c", script, self, scratch, NULL},
                          STDERR_FILENO, &status, &said);
    free(self);
    const char *own = "linewise: ";
    size_t skipped = lw_starts_with(said.message, own) ? strlen(own) : 0;
    if (failure)
        lw_error_set(detail, "cannot run /bin/sh: %s", strerror(failure));
    else
        lw_error_set(detail, "%s", *said.message ? said.message + skipped : "it fails in silence");
    return failure ? LW_HEALTH_SKIPPED : status ? LW_HEALTH_FAILED : LW_HEALTH_OK;
}

static lw_health perform(const check *wanted, lw_error *detail)
{
    if (wanted->attempt)
        return wanted->attempt(detail) ? LW_HEALTH_OK
               : wanted->is_hardware   ? LW_HEALTH_ABSENT
                                       : LW_HEALTH_FAILED;
    /* Ctrl-C ends the script at once, and this process when it has tidied up. */
    sigset_t interrupt, before;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, &before);
    char *scratch = lw_scratch_folder_new(detail);
    lw_health health = scratch ? try_script(wanted->script, scratch, detail) : LW_HEALTH_SKIPPED;
    lw_scratch_folder_free(scratch);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return health;
}

static void add_setting(const char *setting, lw_error *detail)
{
    char *path = lw_format("/proc/sys/%s", setting), value[16];
    FILE *file = fopen(path, "re");
    if (file && fscanf(file, "%15s", value) == 1) {
        lw_error before = *detail;
        lw_error_set(detail, "%s (%s is %s)", before.message, strrchr(setting, '/') + 1, value);
    }
    if (file)
        fclose(file);
    free(path);
}

static bool has_passed(const char *name, const lw_diagnosis *results)
{
    while (strcmp(results->name, name) != 0)
        results++;
    return results->health == LW_HEALTH_OK;
}

void lw_diagnose(lw_diagnosis results[LW_DOCTOR_CHECKS])
{
    for (size_t i = 0; i < LW_COUNT(checks); i++) {
        const check *next = &checks[i];
        lw_diagnosis *result = &results[i];
        *result = (lw_diagnosis){next->name, next->needed_for, .health = LW_HEALTH_SKIPPED};
        if (next->after && !has_passed(next->after, results))
            lw_error_set(&result->detail, "it needs the check '%s' to pass", next->after);
        else
            result->health = perform(next, &result->detail);
        if (result->health == LW_HEALTH_OK && next->found)
            lw_error_set(&result->detail, "%s", next->found);
        if (next->setting)
            add_setting(next->setting, &result->detail);
    }
}
