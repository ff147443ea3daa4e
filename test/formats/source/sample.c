/* The code that the samples of the stored formats are about. It is built as a library with no
 * start-up files, so the samples hold nothing else. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

enum state {
    IDLE,
    OPEN
};

struct session {
    struct session *next;
    enum state state;
    unsigned flags : 3;
    char name[80];
    union {
        long bytes;
        double share;
    };
    void (*notify)(struct session *session);
};

struct session sessions[16];
struct {
    _Alignas(64) volatile long sent;
    volatile long received;
} totals;
static const uint8_t weights[8] = {3, 1, 4, 1, 5, 9, 2, 6};

long audit(long bytes);
void absent(void);

/* A table, a stub, a missing callee and an unknown target. */
long serve(struct session *session, struct session *peer, unsigned slot)
{
    if (session->state != OPEN)
        return -1;
    peer->bytes = sessions[weights[slot % 8]].bytes;
    if (session->flags == 1)
        session->notify(session);
    else if (session->flags == 2)
        absent();
    return session->bytes > 100 ? audit(session->bytes) + 1 : 0;
}

/* A counted loop, and one that walks a list. */
long total(const struct session *list, const int *sizes, unsigned count)
{
    long sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += sizes[i];
    for (; list; list = list->next)
        sum += list->bytes;
    return sum;
}

__attribute__((noinline)) long lookup(unsigned slot)
{
    struct session *session = &sessions[slot % 16];
    switch (session->state) {
    case IDLE:
        return slot == 2 ? audit(slot) : 0;
    default:
        session->notify(session);
        return ++session->bytes;
    }
}

static void count_call(struct session *session)
{
    session->flags++;
}

__attribute__((noinline)) int open_session(unsigned slot)
{
    if (slot >= 16)
        return -EINVAL;
    sessions[slot] = (struct session){.state = OPEN, .notify = count_call};
    sessions[slot].next = malloc(sizeof(struct session));
    return sessions[slot].next ? 0 : -ENOMEM;
}

__attribute__((noinline)) int open_both(unsigned slot)
{
    int status = open_session(slot);
    return status ? status : open_session(slot + 1);
}

void work(void)
{
    open_both(0);
    open_both(99);
    free(sessions[1].next);
    for (unsigned slot = 0; slot < 10; slot++)
        lookup(slot);
}

/* Two threads run this, one for each side, on a global and on a block. */
void bump(int side, long rounds)
{
    volatile long *block = &sessions[0].next->bytes;
    for (long i = 0; i < rounds; i++) {
        if (side)
            totals.sent++, block[0]++;
        else
            totals.received++, block[-1]++;
    }
}
