/* The breakpoints are the processor's own. They change no byte of the program, and no thread can
 * slip past one while another steps over it.
 *
 * One is on the function. While that is not in the executable, another is on the function that the
 * dynamic linker calls whenever it has mapped or unmapped a library. A third is on the return
 * address if the function jumps to its own start, to tell those jumps from calls. */
#include "snapshot/tracer.h"

#include "host/host.h"
#include "snapshot/launch.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

typedef enum breakpoint {
    AT_FUNCTION,
    AT_LINKER,
    AT_RETURN,
    BREAKPOINT_COUNT,
    DEBUG_CONTROL = 7, /* the debug register that enables them */
} breakpoint;

typedef struct open_call {
    uint64_t stack, resume; /* where its return address is, and what */
} open_call;

typedef struct task {
    pid_t id;
    bool is_stale; /* its process may have other modules than it had */
    lw_whereabouts site;
    uint64_t linker;
    LW_VECTOR(open_call) calls;
    uint64_t armed[BREAKPOINT_COUNT];
} task;

struct lw_tracer {
    const lw_wanted_call *wanted;
    lw_finder function, linker;
    LW_VECTOR(task) tasks;
    pid_t first;
    int ending;             /* of the first process, as waitpid() has it */
    const char *executable; /* of the first process */
    const char *holder;     /* a module that has had the function */
    uint64_t calls;
    lw_stop stop;
};

static task *find_task(const lw_tracer *tracer, pid_t id)
{
    LW_EACH (known, tracer->tasks)
        if (known->id == id)
            return known;
    return NULL;
}

static task *meet_task(lw_tracer *tracer, pid_t id)
{
    if (!find_task(tracer, id))
        LW_PUSH(tracer->tasks, {.id = id, .is_stale = true});
    return find_task(tracer, id);
}

static void forget_task(lw_tracer *tracer, pid_t id)
{
    task *gone = find_task(tracer, id);
    if (gone) {
        free(gone->calls.items);
        *gone = LW_POP(tracer->tasks);
    }
}

/* An interrupted task reports before it runs another instruction, so nothing waits for it. */
static void interrupt_others(lw_tracer *tracer, const task *stopped)
{
    LW_EACH (other, tracer->tasks) {
        if (other == stopped)
            continue;
        other->is_stale = true;
        ptrace(PTRACE_INTERRUPT, other->id, 0, 0);
    }
}

static bool look_at_modules(lw_tracer *tracer, task *stopped, lw_error *error)
{
    lw_maps maps = {0};
    lw_whereabouts linker = {0};
    bool is_known =
        lw_maps_read(&maps, stopped->id, error) &&
        lw_finder_locate(&tracer->function, &maps, &stopped->site, error) &&
        (stopped->site.is_final || lw_finder_locate(&tracer->linker, &maps, &linker, error));
    stopped->linker = linker.address;
    stopped->is_stale = false;
    if (stopped->site.address)
        tracer->holder = stopped->site.path;
    if (stopped->id == tracer->first && maps.modules.count)
        tracer->executable = lw_arena_string(&tracer->function.arena, maps.modules.items->path);
    lw_maps_free(&maps);
    return is_known;
}

/* A task that has just been killed has no registers, and its end is still to be reported. */
static bool set_debug_register(const task *stopped, unsigned number, uint64_t value)
{
    size_t offset = offsetof(struct user, u_debugreg) + number * sizeof value;
    return ptrace(PTRACE_POKEUSER, stopped->id, offset, value) == 0 || errno == ESRCH;
}

static bool arm(task *stopped, lw_error *error)
{
    const uint64_t wanted[BREAKPOINT_COUNT] = {
        [AT_FUNCTION] = stopped->site.address,
        [AT_LINKER] = stopped->linker,
        [AT_RETURN] = stopped->calls.count ? LW_LAST(stopped->calls).resume : 0,
    };
    if (memcmp(wanted, stopped->armed, sizeof wanted) == 0)
        return true;
    uint64_t enabled = 0;
    bool is_set = true;
    for (unsigned i = 0; i < BREAKPOINT_COUNT; i++) {
        enabled |= (uint64_t)(wanted[i] != 0) << 2 * i;
        is_set = is_set && (!wanted[i] || set_debug_register(stopped, i, wanted[i]));
    }
    memcpy(stopped->armed, wanted, sizeof wanted);
    return (is_set && set_debug_register(stopped, DEBUG_CONTROL, enabled)) ||
           LW_FAIL(error, "cannot set a hardware breakpoint: %m; a snapshot needs a system that "
                          "gives ptrace the debug registers");
}

/* Forgets the calls whose return addresses are off the stack, by a return or a longjmp(). */
static void close_calls(task *stopped, uint64_t stack)
{
    while (stopped->calls.count && LW_LAST(stopped->calls).stack < stack)
        stopped->calls.count--;
}

static bool is_new_call(task *stopped, uint64_t stack)
{
    if (!stopped->site.loops_to_start)
        return true;
    uint64_t resume = (uint64_t)ptrace(PTRACE_PEEKDATA, stopped->id, stack, 0);
    const open_call *open = stopped->calls.count ? &LW_LAST(stopped->calls) : NULL;
    if (open && open->stack == stack && open->resume == resume)
        return false;
    close_calls(stopped, stack + 1);
    LW_PUSH(stopped->calls, {stack, resume});
    return true;
}

static bool reach_breakpoint(lw_tracer *tracer, task *stopped, lw_error *error)
{
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, stopped->id, 0, &registers) != 0)
        return true;
    close_calls(stopped, registers.rsp);
    uint64_t function = stopped->site.address;
    if (registers.rip == function && is_new_call(stopped, registers.rsp) &&
        ++tracer->calls == tracer->wanted->number)
        tracer->stop = (lw_stop){stopped->id, stopped->site};
    if (registers.rip == stopped->linker && !look_at_modules(tracer, stopped, error))
        return false;
    if (tracer->stop.thread || stopped->site.address != function)
        interrupt_others(tracer, stopped);
    return true;
}

static bool is_at_breakpoint(pid_t id)
{
    siginfo_t cause;
    return ptrace(PTRACE_GETSIGINFO, id, 0, &cause) == 0 && cause.si_code == TRAP_HWBKPT;
}

/* A new task may have come and gone before its parent reports it. */
static bool is_traced(pid_t id)
{
    siginfo_t report;
    return waitid(P_PID, (id_t)id, &report, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* An exec clears the debug registers, and gives its thread the id of the process. */
static void note_event(lw_tracer *tracer, pid_t id, int event)
{
    unsigned long other;
    if (!event || event == PTRACE_EVENT_STOP || ptrace(PTRACE_GETEVENTMSG, id, 0, &other) != 0)
        return;
    if (event == PTRACE_EVENT_EXEC) {
        forget_task(tracer, (pid_t)other);
        forget_task(tracer, id);
    } else if (is_traced((pid_t)other)) {
        meet_task(tracer, (pid_t)other);
    }
}

static bool handle_stop(lw_tracer *tracer, pid_t id, int status, lw_error *error)
{
    int event = status >> 16, signal = event ? 0 : WSTOPSIG(status);
    note_event(tracer, id, event);
    task *stopped = meet_task(tracer, id);
    if (signal == SIGTRAP && is_at_breakpoint(id)) {
        signal = 0;
        if (!reach_breakpoint(tracer, stopped, error))
            return false;
    }
    if (tracer->stop.thread)
        return true;
    if ((stopped->is_stale && !look_at_modules(tracer, stopped, error)) || !arm(stopped, error))
        return false;
    bool is_suspended = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_CONT, id, 0, signal);
    return true;
}

/* The next task that has something to report; 0 if time is up, and -1 if none is left. */
static pid_t await_report(const sigset_t *child_signal, double deadline, int *status)
{
    const double longest = 3600, nanoseconds = 1e9;
    for (double left; (left = LW_MIN(deadline - lw_now(), longest)) > 0;) {
        pid_t id = waitpid(-1, status, __WALL | WNOHANG);
        if (id)
            return id;
        struct timespec pause = {(time_t)left, (long)((left - (double)(time_t)left) * nanoseconds)};
        sigtimedwait(child_signal, NULL, &pause);
    }
    return 0;
}

static char *describe_ending(const lw_tracer *tracer)
{
    int ending = tracer->ending;
    if (WIFSIGNALED(ending))
        return lw_format("was ended by signal %d (%s)", WTERMSIG(ending),
                         strsignal(WTERMSIG(ending)));
    if (tracer->tasks.count)
        return lw_format("ran into the --timeout of %g s", tracer->wanted->seconds);
    return lw_format("exited with status %d", WEXITSTATUS(ending));
}

static void explain_no_call(const lw_tracer *tracer, lw_error *error)
{
    const lw_wanted_call *wanted = tracer->wanted;
    const char *program = wanted->command[0];
    char *ending = describe_ending(tracer);
    if (tracer->calls) {
        lw_error_set(error, "%s %s after %" PRIu64 " call%s of %s, so there is no call %" PRIu64,
                     program, ending, tracer->calls, tracer->calls == 1 ? "" : "s",
                     wanted->function, wanted->number);
    } else if (tracer->holder) {
        bool ended_well = !tracer->ending && !tracer->tasks.count;
        lw_error_set(error, "%s %s, and never called %s in %s%s", program, ending, wanted->function,
                     tracer->holder,
                     ended_well ? "; a copy that the compiler has inlined is no call" : "");
    } else {
        lw_error cause;
        lw_explain_absence(&tracer->function, tracer->executable, &cause);
        lw_error_set(error, "%s %s, and loaded no library that has %s; %s", program, ending,
                     wanted->function, cause.message);
    }
    free(ending);
}

static bool watch(lw_tracer *tracer, const sigset_t *child_signal, lw_error *error)
{
    double deadline = lw_now() + tracer->wanted->seconds;
    int status;
    for (pid_t id; tracer->tasks.count && !WIFSIGNALED(tracer->ending) &&
                   (id = await_report(child_signal, deadline, &status)) > 0;) {
        if (!WIFSTOPPED(status)) {
            tracer->ending = id == tracer->first ? status : tracer->ending;
            forget_task(tracer, id);
        } else if (!handle_stop(tracer, id, status, error)) {
            return false;
        } else if (tracer->stop.thread) {
            return true;
        }
    }
    explain_no_call(tracer, error);
    return false;
}

lw_tracer *lw_trace_to_call(const lw_wanted_call *call, lw_stop *stop, lw_error *error)
{
    lw_tracer *tracer = LW_NEW(lw_tracer, 1);
    *tracer = (lw_tracer){.wanted = call,
                          .function.function = call->function,
                          .linker.function = "_dl_debug_state",
                          .executable = call->command[0]};
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* to bury the orphans too */
    if (lw_launch(call->command, &tracer->first, error)) {
        sigset_t child_signal, before;
        sigemptyset(&child_signal);
        sigaddset(&child_signal, SIGCHLD);
        sigprocmask(SIG_BLOCK, &child_signal, &before);
        meet_task(tracer, tracer->first);
        watch(tracer, &child_signal, error);
        sigprocmask(SIG_SETMASK, &before, NULL);
    }
    *stop = tracer->stop;
    if (stop->thread)
        return tracer;
    lw_tracer_free(tracer);
    return NULL;
}

void lw_tracer_free(lw_tracer *tracer)
{
    if (!tracer)
        return;
    LW_EACH (doomed, tracer->tasks)
        kill(doomed->id, SIGKILL);
    int status;
    for (pid_t id; (id = waitpid(-1, &status, __WALL | (tracer->tasks.count ? 0 : WNOHANG))) > 0;) {
        if (WIFSTOPPED(status)) /* it may be new */
            kill(meet_task(tracer, id)->id, SIGKILL);
        else
            forget_task(tracer, id);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    while (tracer->tasks.count)
        forget_task(tracer, tracer->tasks.items->id);
    free(tracer->tasks.items);
    lw_finder_free(&tracer->function);
    lw_finder_free(&tracer->linker);
    free(tracer);
}
