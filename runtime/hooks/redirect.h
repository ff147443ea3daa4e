/* Sends the calls that loaded modules make to other functions, where it is too late to interpose.
 */
#ifndef LINEWISE_RUNTIME_HOOKS_REDIRECT_H
#define LINEWISE_RUNTIME_HOOKS_REDIRECT_H

typedef struct lw_redirection {
    const char *name; /* NULL after the last */
    void *function;
} lw_redirection;

/* For a constructor to call, since no module is then half loaded. */
void lw_redirect(const lw_redirection *redirections);

#endif
