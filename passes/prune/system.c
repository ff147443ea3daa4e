/* The functions of the C library whose results are never known, and those that call back. The sizes
 * are x86-64's. */
#include "prune/model.h"

static void call_back(pr_machine *machine, unsigned operand, pr_value argument, bool is_concurrent)
{
    pr_job *job = machine->job;
    PR_EACH_TARGET (target, pr_operand(machine, operand).set) {
        const pr_object *object = pr_object_at(job, target->object);
        if (object->kind == PR_FUNCTION && lw_is_defined(object->origin))
            pr_call_back(job, pr_function_of(job, object->origin), argument, is_concurrent);
        else if (target->object == PR_OUTSIDE || is_concurrent)
            pr_escape(machine, argument);
    }
}

static bool start_thread(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    (void)result;
    if (machine->state)
        machine->obstacle = "a thread starts";
    else
        call_back(machine, 2, pr_operand(machine, 3), true);
    return false;
}

static bool sort(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    (void)result;
    uint32_t size = pr_size_operand(machine, 2);
    if (pr_size_operand(machine, 1) <= 1)
        return true;
    if (machine->state) {
        machine->obstacle = "the library calls a function to sort with";
        return true;
    }
    pr_value any =
        pr_raised(&machine->job->sets, pr_operand(machine, 0), 0, size == PR_ENDLESS ? 1 : size);
    call_back(machine, 3, any, machine->is_concurrent);
    pr_copy(machine, any, any, size);
    return true;
}

/* The requests for terminals and files take only numbers. Others may follow pointers in a struct.
 */
static bool control_device(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    (void)result;
    uint64_t request;
    if (!pr_is_nothing(pr_operand(machine, 1)) &&
        (!pr_known_operand(machine, 1, &request) || request >> 8 != 'T'))
        pr_escape(machine, pr_operand(machine, 2));
    return false;
}

/* The variants of give_up(). */
enum {
    RETURNS_TWICE,
    JUMPS,
    WAITS,
};

static bool give_up(pr_machine *machine, unsigned variant, pr_value *result)
{
    static const char *const reasons[] = {[RETURNS_TWICE] = "a call may return twice",
                                          [JUMPS] = "the program jumps out of a call",
                                          [WAITS] = "the program waits for events"};
    (void)result;
    if (machine->state)
        machine->obstacle = reasons[variant];
    return false;
}

const pr_model pr_system_models[] = {
    {"pthread_create", .effects = "n w8 - - -", start_thread},
    {"qsort", .effects = "n - - - -", sort},
    {"setjmp _setjmp sigsetjmp __sigsetjmp", "n w200", give_up, RETURNS_TWICE},
    {"llvm.eh.sjlj.setjmp", "n w40", give_up, RETURNS_TWICE},
    {"vfork", "n", give_up, RETURNS_TWICE},
    {"getcontext swapcontext", "n x", give_up, RETURNS_TWICE},
    {"longjmp _longjmp siglongjmp __longjmp_chk llvm.eh.sjlj.longjmp", "n -", give_up, JUMPS},
    {"epoll_wait epoll_pwait", "n - e -", give_up, WAITS},
    {"accept accept4", "n - w w4", give_up, WAITS},
    {"poll ppoll", "n w -", give_up, WAITS},
    {"select pselect", "n - w128 w128 w128 w16", give_up, WAITS},
    {"epoll_ctl", .effects = "n - - - k12"},

    {"access bind chdir chmod chown connect creat dup dup2 dup3 execv execve execvp fchmod fchown "
     "fdatasync flock fsync ftruncate initgroups link listen mkdir munmap openat posix_fadvise "
     "remove rename rmdir sched_setaffinity setenv setgroups setrlimit setsockopt shutdown "
     "sigsuspend sigismember symlink system truncate unlink unsetenv utimes utime futimes "
     "closedir freeaddrinfo globfree printf fprintf dprintf vprintf vfprintf puts fputs fputc putc "
     "putchar perror syslog vsyslog fflush __assert_fail __printf_chk __fprintf_chk inet_addr "
     "atof writev pwritev sendmsg",
     .effects = "n -"},
    {"sysconf pathconf fpathconf random lrand48 mrand48 clock", .effects = "n -"},
    {"dlerror dlopen dlsym getgrnam getpwnam gmtime localtime opendir popen readdir setlocale "
     "strerror gai_strerror gethostbyname ctime fdopen",
     .effects = "o -"},
    {"write pwrite send sendto", .effects = "n - s#2 -"},
    {"fwrite", .effects = "n s*1 - - -"},
    {"mmap", .effects = "o x -"},
    {"recv", .effects = "n - r#2 -"},
    {"recvfrom", .effects = "n - r#2 - - w w4"},
    {"readv preadv", .effects = "n - v -"},
    {"recvmsg", .effects = "n - m -"},
    {"sendfile", .effects = "n - - w8 -"},
    {"stat lstat", .effects = "n - w144"},
    {"fstatat", .effects = "n - - w144 -"},
    {"statfs fstatfs", .effects = "n - w120"},
    {"getrlimit clock_gettime nanosleep", .effects = "n - w16"},
    {"setitimer", .effects = "n - - w32"},
    {"gettimeofday", .effects = "n w16 w8"},
    {"time pipe pipe2", .effects = "n w8 -"},
    {"socketpair", .effects = "n - - - w8"},
    {"wait", .effects = "n w4"},
    {"waitpid", .effects = "n - w4 -"},
    {"uname", .effects = "n w390"},
    {"gethostname getrandom strftime snprintf vsnprintf", .effects = "n w#1 -"},
    {"sprintf vsprintf", .effects = "n w -"},
    {"readlink", .effects = "n - w#2 -"},
    {"inet_pton", .effects = "n - - w16"},
    {"getsockname getpeername", .effects = "n - w w4"},
    {"getsockopt", .effects = "n - - - w w4"},
    {"ioctl", .effects = "n - - w", control_device},
    {"fcntl prctl", .effects = "n - w"},
    {"sscanf fscanf", .effects = "n - - o"},
    {"scanf", .effects = "n - o"},
    {"sigemptyset sigfillset sigaddset sigdelset", .effects = "n w128 -"},
    {"sigprocmask pthread_sigmask", .effects = "n - - w128"},
    {"sigaction", .effects = "n - x o152"},
    {"sem_init sem_destroy sem_post sem_wait sem_trywait sem_timedwait", .effects = "n w32 -"},
    {"pthread_mutex_init pthread_mutex_destroy pthread_mutex_lock pthread_mutex_trylock "
     "pthread_mutex_timedlock pthread_mutex_unlock",
     .effects = "n w40 -"},
    {"pthread_cond_*", .effects = "n w48 w40"},
    {"pthread_rwlock_* pthread_attr_set* pthread_attr_init pthread_attr_destroy",
     .effects = "n w56 -"},
    {"pthread_join", .effects = "n - o8"},
    {"mktime timegm", .effects = "n o56"},
    {"gmtime_r localtime_r", .effects = "1 - o56"},
    {"realpath", .effects = "1 - w"},
    {"getcwd", .effects = "0 w#1 -"},
    {"crypt_r", .effects = "o - - x"},
    {"getaddrinfo", .effects = "n - - - o8"},
    {"glob", .effects = "n - - x o72"},
    {0},
};
