// However a pointer to a function gets to its call, the function stays. Each way is tried while
// start-up is followed, and in the summary.

// DEFINE: %{same} = %S/../specialize/Inputs/same %linewise %clang %t %s -f main --prune
// RUN: env FLAGS=-O1 %{same} && not grep 'never called' %t.ll
// RUN: env FLAGS=-O1 %{same} --opaque all && not grep 'never called' %t.ll
// RUN: %clang -O3 -S -emit-llvm %s -o %t.optimised.ll
// RUN: %linewise specialize %t.optimised.ll -f main --prune --opaque all -o %t.o
// RUN: %clang %t.o -o %t && %t | diff %t.expected -
// RUN: env FLAGS='-O1 -DEARLY -fno-strict-aliasing' %{same}

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static
#define HANDLER(name)                                                                              \
    APART void name(void)                                                                          \
    {                                                                                              \
        puts(#name);                                                                               \
    }

typedef void handler(void);

HANDLER(by_list)
HANDLER(by_stack)
HANDLER(by_value)
HANDLER(by_bytes)
HANDLER(by_vector)
HANDLER(by_tag)
HANDLER(by_union)
HANDLER(by_exchange)
HANDLER(by_pair)
HANDLER(by_sorting)
HANDLER(by_pipe)
HANDLER(by_event)
HANDLER(by_thread)
HANDLER(by_jump)
HANDLER(by_signal)
HANDLER(by_exit)
HANDLER(by_constructor)

static void unused(void)
{
    puts("never called");
}

struct job {
    long rank;
    handler *run;
    char padding[24];
};

struct pair {
    long count;
    handler *run;
};

struct job unused_job = {0, unused, ""};
static volatile size_t job_size = sizeof(struct job);

APART void call_last(int count, ...)
{
    va_list list;
    va_start(list, count);
    while (--count)
        (void)va_arg(list, long);
    if (va_arg(list, double) > 0)
        va_arg(list, handler *)();
    va_end(list);
}

APART void call_copy(struct job job)
{
    job.run();
}

APART struct pair pair_of(handler *run)
{
    return (struct pair){getpid(), run};
}

APART void move_bytes(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
}

APART void in_memory(void)
{
    call_last(1, 1.0, by_list);
    call_last(8, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 1.0, by_stack);
    call_copy((struct job){0, by_value, ""});
    pair_of(by_pair).run();

    struct job moved, original = {1, by_bytes, ""};
    move_bytes(&moved, &original, job_size);
    moved.run();

    char *vector = malloc(job_size);
    memcpy(vector, &(struct job){1, by_vector, ""}, job_size);
    vector = realloc(vector, 3 * job_size);
    memmove(vector + 2 * job_size, vector, job_size);
    ((struct job *)(vector + 2 * job_size))->run();
    free(vector);

    struct job *tagged = calloc(1, sizeof *tagged);
    tagged->run = by_tag;
    volatile uintptr_t word = (uintptr_t)tagged | (getpid() & 3);
    ((struct job *)(word & ~(uintptr_t)3))->run();
    free(tagged);

    volatile union {
        handler *run;
        uintptr_t bits;
    } pun = {.bits = (uintptr_t)by_union};
    pun.run();

    static handler *_Atomic shared;
    atomic_exchange(&shared, by_exchange);
    atomic_load (&shared)();
}

static int compare(const void *a, const void *b)
{
    return (int)(((const struct job *)a)->rank - ((const struct job *)b)->rank);
}

static void *work(void *job)
{
    ((struct job *)job)->run = by_thread;
    return job;
}

static handler *volatile pending;
static jmp_buf back;

static void note(int number)
{
    (void)number;
    pending = by_signal;
}

APART void jump(void)
{
    pending = by_jump;
    longjmp(back, 1);
}

APART void through_library(void)
{
    struct job jobs[] = {{2, NULL, ""}, {1, by_sorting, ""}}, *sent = &jobs[1], *received;
    qsort(jobs, 2, sizeof *jobs, compare);
    jobs->run();

    int ends[2], events = epoll_create1(0);
    static struct job watched = {0, by_event, ""}, piped = {0, by_pipe, ""};
    struct epoll_event event = {EPOLLIN, {.ptr = &watched}}, ready;
    sent = &piped;
    if (pipe(ends) || epoll_ctl(events, EPOLL_CTL_ADD, *ends, &event) ||
        write(ends[1], &sent, sizeof sent) < 0 || epoll_wait(events, &ready, 1, -1) != 1 ||
        read(*ends, &received, sizeof received) < 0)
        abort();
    received->run();
    ((struct job *)ready.data.ptr)->run();

    pthread_t thread;
    struct job given = {0};
    void *result;
    pthread_create(&thread, NULL, work, &given);
    pthread_join(thread, &result);
    ((struct job *)result)->run();

    if (!setjmp(back))
        jump();
    pending();
    signal(SIGUSR1, note);
    raise(SIGUSR1);
    pending();
    atexit(by_exit);
}

#ifdef EARLY
__attribute__((constructor))
#endif
APART void
begin(void)
{
    pending = by_constructor;
}

APART void all(void)
{
    if (pending)
        pending();
    in_memory();
    through_library();
}

int main(void)
{
    all();
    begin();
    return 0;
}
