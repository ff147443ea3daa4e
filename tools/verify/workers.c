/* The children take tasks from a counter in shared memory, and put the results there too. */
#include "verify/workers.h"

#include "support/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define NO_TASK SIZE_MAX

typedef struct worker {
    pid_t process; /* 0 if there is none */
    size_t task;
} worker;

/* All of it is shared with the children. The results follow the workers. */
typedef struct pool {
    const lw_tasks *tasks;
    atomic_size_t next;
    unsigned jobs;
    worker workers[];
} pool;

static void *result_of(pool *pool, size_t task)
{
    return (char *)(pool->workers + pool->jobs) + task * pool->tasks->result_size;
}

/* SIGPROF ends the process when this runs out. It counts CPU time, which a busy machine spares. */
static const struct itimerval *patience;

void lw_worker_progress(void)
{
    setitimer(ITIMER_PROF, patience, NULL);
}

static _Noreturn void work(pool *pool, worker *self)
{
    const lw_tasks *tasks = pool->tasks;
    const struct itimerval timer = {
        .it_value = {tasks->patience / 1000, tasks->patience % 1000 * 1000L}};
    patience = &timer;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);

    while ((self->task = atomic_fetch_add(&pool->next, 1)) < tasks->count) {
        lw_worker_progress();
        tasks->run(tasks->context, result_of(pool, self->task));
    }
    _exit(0);
}

static bool start(pool *pool, worker *worker, lw_error *error)
{
    worker->task = NO_TASK;
    pid_t process = fork();
    if (process == 0)
        work(pool, worker);
    if (process < 0)
        return LW_FAIL(error, "cannot start a child process: %s", strerror(errno));
    worker->process = process;
    return true;
}

/* Waits for a child to end, and accounts for the task that it had. False if there is none left. */
static bool reap(pool *pool)
{
    int status;
    pid_t process = (pid_t)TEMP_FAILURE_RETRY(wait(&status));
    if (process < 0)
        return false;
    for (worker *worker = pool->workers; worker < pool->workers + pool->jobs; worker++) {
        if (worker->process != process)
            continue;
        worker->process = 0;
        if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
            raise(SIGPIPE); /* our reader has gone */
        if (worker->task < pool->tasks->count)
            pool->tasks->lose(pool->tasks->context, result_of(pool, worker->task),
                              WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF);
    }
    return true;
}

static bool supervise(pool *pool, lw_error *error)
{
    bool started = true;
    do {
        for (unsigned i = 0; started && i < pool->jobs && pool->next < pool->tasks->count; i++)
            if (!pool->workers[i].process)
                started = start(pool, &pool->workers[i], error);
    } while (reap(pool));
    return started;
}

bool lw_workers_run(const lw_tasks *tasks, unsigned jobs, lw_error *error)
{
    if (!tasks->count)
        return true;
    jobs = (unsigned)LW_MIN(jobs, tasks->count);
    size_t results_size = tasks->count * tasks->result_size;
    size_t size = sizeof(pool) + jobs * sizeof(worker) + results_size;
    pool *pool = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pool == MAP_FAILED)
        return LW_FAIL(error, "cannot share memory with child processes: %s", strerror(errno));
    pool->tasks = tasks;
    pool->jobs = jobs;
    memcpy(result_of(pool, 0), tasks->results, results_size);

    fflush(NULL);             /* or each child would write what is buffered again */
    signal(SIGCHLD, SIG_DFL); /* if we were started with it ignored, wait() would tell nothing */
    bool done = supervise(pool, error);
    memcpy(tasks->results, result_of(pool, 0), results_size);
    munmap(pool, size);
    return done;
}
