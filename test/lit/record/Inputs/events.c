/* Calls entry functions while something else is going on: argv[1] says what. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define OUTLINED __attribute__((noinline))

volatile int table[8];
static sigjmp_buf target;

LINEWISE_ENTRY int get(unsigned i)
{
    return i % 4 ? table[i % 8] : 0;
}

static void get_many(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        get(i);
}

static void *work(void *unused)
{
    get_many(100000);
    return unused;
}

static void threads(void)
{
    pthread_t workers[4];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++)
            pthread_create(&workers[i], NULL, work, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(workers[i], NULL);
    }
}

LINEWISE_ENTRY void descend(unsigned depth)
{
    if (depth)
        descend(depth - 1);
    get(depth);
    table[depth % 8] = 1;
}

static void recursion(void)
{
    descend(2);
    descend(2);
    descend(0);
}

static unsigned comparisons;

LINEWISE_ENTRY int compare(const void *a, const void *b)
{
    comparisons++;
    return *(const int *)a - *(const int *)b;
}

LINEWISE_ENTRY int least(int *numbers, size_t count)
{
    numbers[0] = 9;
    qsort(numbers, count, sizeof *numbers, compare);
    return table[numbers[0]];
}

static void callbacks(void)
{
    least((int[]){0, 5, 3, 7}, 4);
    printf("%u comparisons\n", comparisons);
}

OUTLINED void check(unsigned i)
{
    if (i >= 8)
        siglongjmp(target, 1);
}

LINEWISE_ENTRY int checked(unsigned i)
{
    check(i);
    return table[i];
}

LINEWISE_ENTRY int guarded(unsigned i)
{
    if (sigsetjmp(target, 0))
        return table[0];
    check(i);
    return table[i];
}

static void jumps(void)
{
    for (volatile unsigned i = 0; i < 100; i++)
        if (!sigsetjmp(target, 0))
            checked(i);
    for (unsigned i = 0; i < 100; i++)
        guarded(i);
}

static volatile unsigned alarms;

OUTLINED int add(unsigned i)
{
    return table[i % 8] + table[0];
}

LINEWISE_ENTRY int twice(unsigned i)
{
    return i % 2 ? add(i) + add(i + 1) : 0;
}

static void on_alarm(int number)
{
    (void)number;
    twice(alarms++);
}

static void signals(void)
{
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    unsigned calls = 0;
    while (alarms < 300)
        twice(calls++);
    signal(SIGALRM, SIG_IGN);
    printf("%u calls\n", calls + alarms);
}

static void on_fault(int number)
{
    siglongjmp(target, number);
}

LINEWISE_ENTRY int probe(const volatile int *address)
{
    if (sigsetjmp(target, 1))
        return -1;
    table[1] = getpid();
    return *address;
}

static void faults(void)
{
    signal(SIGSEGV, on_fault);
    for (int i = 0; i < 5; i++)
        probe(i % 2 ? NULL : table);
}

static ucontext_t scheduler, tasks[3];

LINEWISE_ENTRY int pause_task(unsigned i)
{
    table[i] = 1;
    swapcontext(&tasks[i], &scheduler);
    return add(i);
}

static void coroutines(void)
{
    static char stacks[3][1 << 16];
    for (int i = 0; i < 3; i++) {
        getcontext(&tasks[i]);
        tasks[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        tasks[i].uc_link = &scheduler;
        makecontext(&tasks[i], (void (*)(void))pause_task, 1, i);
    }
    for (int i = 0; i < 6; i++)
        swapcontext(&scheduler, &tasks[i % 3]);
}

static void forks(void)
{
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            get_many(1000);
            _exit(0);
        }
        wait(NULL);
    }
    pthread_join(worker, NULL);
}

LINEWISE_ENTRY int apply(int (*function)(int), int i)
{
    return function(i);
}

static void libraries(void)
{
    static const char *const names[] = {"./first.so", "./second.so", "./plain.so", "./first.so"};
    for (int i = 0; i < 4; i++) {
        void *library = dlopen(names[i], RTLD_NOW);
        apply((int (*)(int))dlsym(library, "fetch"), i);
        dlclose(library);
    }
}

LINEWISE_ENTRY void end_with(int number)
{
    if (number)
        raise(number);
    else
        exit(0);
}

LINEWISE_ENTRY int scan(unsigned count)
{
    int sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += table[0];
    return sum;
}

static void lengths(void)
{
    scan(3);
    scan(20000000);
    scan(3);
}

LINEWISE_ENTRY void flags(unsigned bits)
{
    for (; bits; bits >>= 1)
        if (bits & 1)
            table[0] = 1;
}

static void variety(void)
{
    for (unsigned bits = 0; bits < 70000; bits++)
        flags(bits);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"threads", threads},       {"recursion", recursion}, {"callbacks", callbacks},
        {"jumps", jumps},           {"signals", signals},     {"faults", faults},
        {"coroutines", coroutines}, {"forks", forks},         {"libraries", libraries},
        {"lengths", lengths},       {"variety", variety},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    errno = EDOM;
    get_many((unsigned)atoi(argv[1]));
    if (argc > 2)
        end_with(atoi(argv[2]));
    return errno != EDOM;
}
