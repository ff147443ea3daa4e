/* What happens when the system has no memory left. */
#ifndef LINEWISE_SUPPORT_SHORTAGE_H
#define LINEWISE_SUPPORT_SHORTAGE_H

/* Ends the process, once that has been said. It aborts, unless the executable defines its own. */
_Noreturn void lw_give_up(void);

/* Returns what a library has allocated. If that is NULL, says so and gives up. */
void *lw_allocated(void *block) __attribute__((returns_nonnull));

#endif
