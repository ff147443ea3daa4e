/* The log's mapping and its records. A writer claims the frame at the end by setting its size, and
 * then anyone may move the end past it. So no writer waits for another, and one that dies leaves
 * a record that readers can step over. */
#include "log.h"

#include "file.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DEFAULT_LIMIT_MIB = 256,
    HIGHEST_LIMIT_MIB = 1 << 20,
};

static struct {
    lw_log_header *header; /* NULL if there is not even memory for a log */
    size_t limit;
    bool has_file;
    bool is_disk_full;
} run_log;

/* The log as it was when this thread called fork(). */
static _Thread_local struct {
    lw_log_header *header;
    size_t size;
} inherited;

static void *map_private(void *address, size_t size)
{
    void *memory =
        mmap(address, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static lw_log_frame *frame_at(uint64_t offset)
{
    return (lw_log_frame *)((char *)run_log.header + offset);
}

static uint64_t current_end(void)
{
    return __atomic_load_n(&run_log.header->end, __ATOMIC_ACQUIRE);
}

static void start_from(lw_log_header *content, bool wants_file)
{
    content->process = (uint32_t)getpid();
    run_log.has_file =
        wants_file && lw_log_file_create(run_log.header, run_log.limit, content, content->end);
    if (!run_log.has_file && map_private(run_log.header, run_log.limit))
        memcpy(run_log.header, content, content->end);
}

/* Recorded paths can fill a log, and a child that only calls exec() would copy them all. */
static uint64_t end_for_child(void)
{
    uint64_t needed = sizeof *run_log.header;
    for (uint64_t offset = needed, end = current_end(); offset < end;) {
        const lw_log_frame *frame = frame_at(offset);
        uint32_t type = __atomic_load_n(&frame->type, __ATOMIC_ACQUIRE);
        offset += sizeof *frame + frame->size;
        needed = type == LW_LOG_PATH || type == LW_LOG_COUNT ? needed : offset;
    }
    return needed;
}

static void before_fork(void)
{
    int saved = errno;
    inherited.size = end_for_child();
    inherited.header = map_private(NULL, inherited.size);
    if (inherited.header)
        memcpy(inherited.header, run_log.header, inherited.size);
    errno = saved;
}

static void after_fork(void)
{
    if (inherited.header)
        munmap(inherited.header, inherited.size);
}

static void after_fork_in_child(void)
{
    int saved = errno;
    if (inherited.header) {
        inherited.header->end = inherited.size;
        inherited.header->refused = 0;
        start_from(inherited.header, run_log.has_file);
    }
    after_fork();
    errno = saved;
}

static size_t choose_limit(void)
{
    const char *text = secure_getenv(LW_LOG_LIMIT_VARIABLE);
    char *rest = NULL;
    size_t mebibytes = text ? strtoul(text, &rest, 10) : 0;
    if (!mebibytes || mebibytes > HIGHEST_LIMIT_MIB || *rest)
        mebibytes = DEFAULT_LIMIT_MIB;
    /* Writing past the process's own limit would kill it. */
    struct rlimit allowed;
    if (getrlimit(RLIMIT_FSIZE, &allowed) == 0 && allowed.rlim_cur / 2 < mebibytes << 20)
        return allowed.rlim_cur / 2;
    return mebibytes << 20;
}

static void open_once(void)
{
    run_log.limit = choose_limit();
    run_log.header =
        run_log.limit >= sizeof *run_log.header ? map_private(NULL, run_log.limit) : NULL;
    if (!run_log.header)
        return;
    lw_log_header empty = {.version = LW_LOG_VERSION, .end = sizeof empty};
    memcpy(empty.magic, LW_LOG_MAGIC, sizeof empty.magic);
    start_from(&empty, lw_log_file_choose());
    if (run_log.has_file)
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
    lw_log_add_module(NULL);
}

bool lw_log_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, open_once);
    errno = saved;
    return run_log.has_file;
}

static bool has_room(uint64_t end)
{
    if (end > run_log.limit || __atomic_load_n(&run_log.is_disk_full, __ATOMIC_RELAXED))
        return false;
    if (!run_log.has_file)
        return true;
    /* The program does not expect a thread to be cancelled here. */
    int saved = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    bool grown = lw_log_file_grow(end);
    pthread_setcancelstate(cancellation, NULL);
    errno = saved;
    if (!grown)
        __atomic_store_n(&run_log.is_disk_full, true, __ATOMIC_RELAXED);
    return grown;
}

void *lw_log_reserve(size_t size)
{
    if (!run_log.header)
        return NULL;
    size_t padded =
        size ? (size + LW_LOG_ALIGNMENT - 1) & -(size_t)LW_LOG_ALIGNMENT : LW_LOG_ALIGNMENT;
    while (size <= UINT32_MAX - LW_LOG_ALIGNMENT) {
        uint64_t offset = current_end();
        if (!has_room(offset + sizeof(lw_log_frame) + padded))
            break;
        lw_log_frame *frame = frame_at(offset);
        uint32_t claimed = 0;
        bool is_mine = __atomic_compare_exchange_n(&frame->size, &claimed, (uint32_t)padded, false,
                                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        uint64_t next = offset + sizeof *frame + (is_mine ? padded : claimed);
        __atomic_compare_exchange_n(&run_log.header->end, &offset, next, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE);
        if (is_mine)
            return frame + 1;
    }
    __atomic_fetch_add(&run_log.header->refused, 1, __ATOMIC_RELAXED);
    return NULL;
}

void lw_log_finish(void *payload, lw_log_type type)
{
    __atomic_store_n(&((lw_log_frame *)payload)[-1].type, type, __ATOMIC_RELEASE);
}

uint64_t lw_log_offset(const void *payload)
{
    return (uint64_t)((const char *)payload - (const char *)run_log.header);
}

void *lw_log_next(const void *payload, lw_log_type type)
{
    if (!run_log.header)
        return NULL;
    uint64_t offset = payload ? lw_log_offset(payload) + ((const lw_log_frame *)payload)[-1].size
                              : sizeof *run_log.header;
    for (uint64_t end = current_end(); offset < end;) {
        lw_log_frame *frame = frame_at(offset);
        if (__atomic_load_n(&frame->type, __ATOMIC_ACQUIRE) == type)
            return frame + 1;
        offset += sizeof *frame + frame->size;
    }
    return NULL;
}
