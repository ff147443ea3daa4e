/* Installed files, scratch folders, threads and the clock. */
#include "host/host.h"

#include "support/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

char *lw_install_path(const char *name)
{
    char *executable = realpath("/proc/self/exe", NULL);
    char *path = lw_format("%s/lib/linewise/%s", dirname(dirname(executable)), name);
    free(executable);
    return path;
}

const void *lw_module_open(const char *name, const char *symbol, lw_error *error)
{
    char *path = lw_install_path(name);
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *found = module ? dlsym(module, symbol) : NULL;
    if (!found)
        lw_error_set(error, "cannot load a part of Linewise: %s", dlerror());
    free(path);
    return found;
}

bool lw_is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool lw_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *lw_scratch_folder_new(lw_error *error)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = lw_format("%s/linewise-XXXXXX", parent && *parent ? parent : "/tmp");
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        lw_error_set(error, "cannot make %s: %m", pattern);
    free(pattern);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void lw_scratch_folder_free(char *folder)
{
    const int most_descriptors = 16;
    if (folder)
        nftw(folder, remove_entry, most_descriptors, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(folder);
}

double lw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool lw_start_thread(pthread_t *thread, void *(*run)(void *), void *context, lw_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !failure || LW_FAIL(error, "cannot start a thread: %s", strerror(failure));
}
