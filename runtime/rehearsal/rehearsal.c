/* Counts an interpreter's steps. The table is a shared file, so it outlives the program however
 * that ends. Threads and processes may lose each other's counts, which are only hints. */
#include "rehearsal/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_PROBES = 32
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ hash >> 31) * 0x9e3779b97f4a7c15 + value + 1;
    return (hash ^ hash >> 29) * 0xd1b54a32d192ed03;
}

static lw_rehearsal_step *table = MAP_FAILED;

/* Before the program can empty its environment, or give up its rights. */
__attribute__((constructor(101))) static void map_table(void)
{
    int saved = errno;
    const char *path = secure_getenv(LW_REHEARSAL_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    table = mmap(NULL, LW_REHEARSAL_STEPS * sizeof(lw_rehearsal_step), PROT_READ | PROT_WRITE,
                 MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    errno = saved;
}

static uint64_t callee_number(const void *const *functions, uint64_t callee)
{
    for (uint64_t i = 0; functions[i]; i++)
        if ((uintptr_t)functions[i] == callee)
            return i + 1;
    return 0;
}

static void count(lw_rehearsal_step step, const void *const *functions)
{
    step.key = mix(mix(step.context + step.from, step.next_context + step.to), step.value) | 1;
    for (uint64_t i = 0; table != MAP_FAILED && i < MOST_PROBES; i++) {
        lw_rehearsal_step *place = &table[((step.key >> 32) + i) % LW_REHEARSAL_STEPS];
        uint64_t key = __atomic_load_n(&place->key, __ATOMIC_RELAXED);
        if (!key && __atomic_compare_exchange_n(&place->key, &key, step.key, 0, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED)) {
            step.value = functions ? callee_number(functions, step.value) : step.value;
            *place = step;
            return;
        }
        if (key == step.key) {
            place->count++;
            return;
        }
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
void __linewise_rehearse(lw_rehearsal_cursor *cursor, uint64_t block, uint64_t role,
                         const void *address, uint64_t value)
{
    lw_rehearsal_step step = {.value = value, .count = 1, .from = cursor->block, .to = block};
    if (role == LW_REHEARSAL_CALL) {
        count(step, (const void *const *)address);
        return;
    }
    step.context = cursor->context;
    if (role == LW_REHEARSAL_OPCODE) {
        step.goes_back = (uintptr_t)address <= cursor->address;
        cursor->address = (uintptr_t)address;
        cursor->instruction = mix(cursor->address, value);
    }
    if (role == LW_REHEARSAL_OPCODE || role == LW_REHEARSAL_DISPATCH)
        cursor->context = cursor->instruction;
    else if (role != LW_REHEARSAL_PLAIN)
        cursor->context = mix(mix(cursor->context, cursor->block), value);
    cursor->block = block;
    step.next_context = cursor->context;
    count(step, NULL);
}
