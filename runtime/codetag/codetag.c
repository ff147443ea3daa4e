/* The arrays of codetags that are loaded, and those who watch them. An iterator remembers an
 * array by its serial number, so it survives the array's module. */
#include <linewise/codetag.h>

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static lw_codetag_array *arrays; /* by serial number */
static lw_codetag_watcher *watchers;
static unsigned long last_serial;

/* The thread that held the lock is not in the child. The lists are whole after each store. */
static void after_fork_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static bool is_of_type(const lw_codetag_array *array, const char *type)
{
    return strcmp(array->type, type) == 0;
}

static lw_codetag_array **link_to(const lw_codetag_array *array)
{
    lw_codetag_array **link = &arrays;
    while (*link != array)
        link = &(*link)->next;
    return link;
}

/* Each file of a module calls this, and the first call counts. */
void lw_codetag_load(lw_codetag_array *array)
{
    if (array->serial)
        return;
    int saved = errno;
    Dl_info found;
    array->module->path = dladdr(array, &found) ? found.dli_fname : program_invocation_name;

    pthread_mutex_lock(&mutex);
    if (!last_serial)
        pthread_atfork(NULL, NULL, after_fork_in_child);
    array->serial = ++last_serial;
    array->next = NULL;
    *link_to(NULL) = array;
    for (const lw_codetag_watcher *watcher = watchers; watcher; watcher = watcher->next)
        if (watcher->loaded && is_of_type(array, watcher->type))
            watcher->loaded(array);
    pthread_mutex_unlock(&mutex);
    errno = saved;
}

void lw_codetag_unload(lw_codetag_array *array)
{
    if (!array->serial)
        return;
    pthread_mutex_lock(&mutex);
    for (const lw_codetag_watcher *watcher = watchers; watcher; watcher = watcher->next)
        if (watcher->unloading && is_of_type(array, watcher->type))
            watcher->unloading(array);
    *link_to(array) = array->next;
    array->serial = 0;
    pthread_mutex_unlock(&mutex);
}

lw_codetag *lw_codetag_at(const lw_codetag_array *array, size_t index)
{
    if (index >= (size_t)(array->stop - array->start) / array->stride)
        return NULL;
    return (lw_codetag *)(array->start + index * array->stride + array->offset);
}

lw_codetag_iterator lw_codetag_begin(const char *type)
{
    pthread_mutex_lock(&mutex);
    return (lw_codetag_iterator){.type = type};
}

lw_codetag *lw_codetag_next(lw_codetag_iterator *iterator)
{
    for (const lw_codetag_array *array = arrays; array; array = array->next) {
        if (array->serial < iterator->serial || !is_of_type(array, iterator->type))
            continue;
        if (array->serial > iterator->serial)
            *iterator = (lw_codetag_iterator){iterator->type, array->serial, 0};
        lw_codetag *tag = lw_codetag_at(array, iterator->index);
        if (tag) {
            iterator->index++;
            return tag;
        }
    }
    return NULL;
}

void lw_codetag_end(lw_codetag_iterator *iterator)
{
    (void)iterator;
    pthread_mutex_unlock(&mutex);
}

void lw_codetag_watch(lw_codetag_watcher *watcher)
{
    pthread_mutex_lock(&mutex);
    watcher->next = watchers;
    watchers = watcher;
    for (const lw_codetag_array *array = arrays; array; array = array->next)
        if (watcher->loaded && is_of_type(array, watcher->type))
            watcher->loaded(array);
    pthread_mutex_unlock(&mutex);
}

void lw_codetag_unwatch(lw_codetag_watcher *watcher)
{
    pthread_mutex_lock(&mutex);
    lw_codetag_watcher **link = &watchers;
    while (*link && *link != watcher)
        link = &(*link)->next;
    if (*link)
        *link = watcher->next;
    pthread_mutex_unlock(&mutex);
}
