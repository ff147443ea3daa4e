/* A lock of one byte, for sections that are a few instructions long. Zero is unlocked. */
#ifndef LINEWISE_RUNTIME_SUPPORT_SPIN_H
#define LINEWISE_RUNTIME_SUPPORT_SPIN_H

#include <stdbool.h>

typedef struct lw_spin {
    bool is_held;
} lw_spin;

static inline bool lw_spin_try(lw_spin *lock)
{
    return !__atomic_test_and_set(&lock->is_held, __ATOMIC_ACQUIRE);
}

void lw_spin_wait(lw_spin *lock);

static inline void lw_spin_lock(lw_spin *lock)
{
    if (__builtin_expect(!lw_spin_try(lock), 0))
        lw_spin_wait(lock);
}

static inline void lw_spin_unlock(lw_spin *lock)
{
    __atomic_clear(&lock->is_held, __ATOMIC_RELEASE);
}

/* Lets other threads run for a moment. It is no cancellation point, and leaves errno alone. */
void lw_nap(void);

enum {
    LW_NAPS_OF_PATIENCE = 40000 /* a few seconds */
};

#endif
