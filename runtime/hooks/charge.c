/* Helpers that charge their allocations to their callers. */
#include "counters.h"

#include <linewise/with/alloc.h>

enum {
    RETURN_ADDRESS = 1, /* among the words of a frame */
    SAVED_STACK = 6,    /* among those of glibc's jmp_buf */
    MANGLING_ROTATION = 17,
};

static void stop_charging(void)
{
    lw_alloc_self.charged = 0;
    lw_alloc_self.direct_count = lw_alloc_self.count;
}

/* A helper can be left by a longjmp that is not wrapped, or by an exception that its C does not
 * expect. Its wrapper's frame is then below the stack, or has been used again. */
static bool is_charging(const uintptr_t *frame)
{
    const lw_alloc_thread *self = &lw_alloc_self;
    if (self->charged && (frame >= self->charging_frame ||
                          self->charging_frame[RETURN_ADDRESS] != self->charging_return))
        stop_charging();
    return self->charged;
}

unsigned lw_charged_site(lw_site *site)
{
    return is_charging(__builtin_frame_address(0)) ? lw_alloc_self.charged : lw_site_id(site);
}

int lw_alloc_begin_charge(lw_site *site, const void *frame)
{
    unsigned id = is_charging(frame) ? 0 : lw_site_id(site);
    if (!id)
        return false;
    lw_alloc_thread *self = &lw_alloc_self;
    self->charging_frame = frame;
    self->charging_return = self->charging_frame[RETURN_ADDRESS];
    self->direct_count = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self->charged = id;
    return true;
}

void lw_alloc_end_charge(const int *began)
{
    if (*began)
        stop_charging();
}

/* glibc hides the stack pointer with a secret of the thread's, as the sanitizers also know. */
static uintptr_t stack_after_jump(const uintptr_t *buffer)
{
    uintptr_t secret, saved = buffer[SAVED_STACK];
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
    return (saved >> MANGLING_ROTATION | saved << (64 - MANGLING_ROTATION)) ^ secret;
}

void lw_alloc_jump(const void *jump_buffer)
{
    if (lw_alloc_self.charged &&
        stack_after_jump(jump_buffer) > (uintptr_t)lw_alloc_self.charging_frame)
        stop_charging();
}
