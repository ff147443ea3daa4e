/* Writes records through the runtime's log, as a mode does. The argument says how it ends. */
#include "log/log.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TYPE = 1000,
    THREADS = 4,
    RECORDS = 500
};

static void *write_records(void *unused)
{
    for (unsigned i = 0; i < RECORDS; i++) {
        errno = EDOM;
        uint64_t *payload = lw_log_reserve(8 + i % 40);
        assert(errno == EDOM);
        if (payload) {
            *payload = 1;
            lw_log_finish(payload, (lw_log_type)TYPE);
        }
    }
    return unused;
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "";
    lw_log_open();
    lw_log_reserve(24); /* never finished */
    if (strcmp(ending, "daemon") == 0)
        for (int descriptor = 3; descriptor < 1000; descriptor++)
            close(descriptor);
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, write_records, NULL);
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    if (strcmp(ending, "fork") == 0) {
        uint64_t *first = lw_log_next(NULL, (lw_log_type)TYPE);
        if (fork() == 0) {
            *first += 7;
            write_records(NULL);
        }
        wait(NULL);
    }
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    return strcmp(ending, "fail") == 0 ? 7 : 0;
}
