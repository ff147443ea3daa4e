/* A router that hands a packet to its session's function. */
#include <stdlib.h>

struct packet {
    unsigned char bytes[64]; /* the version, the kind, and the rest */
};

struct session {
    void (*handle)(struct session *session, int kind);
    long *totals;
    char name[56];
    long bytes;
};

static void count_bytes(struct session *session, int kind)
{
    session->bytes += sizeof(struct packet);
    session->totals[kind]++;
}

__attribute__((noinline)) int route(struct session *session, const struct packet *packet, int flags)
{
    if (flags & 1 || packet->bytes[0] != 4)
        return -1;
    session->handle(session, packet->bytes[1] & 7);
    return 0;
}

int main(void)
{
    static long totals[8];
    struct session session = {.handle = count_bytes, .totals = totals};
    return route(&session, &(struct packet){{4, 2}}, 0) ? EXIT_FAILURE : EXIT_SUCCESS;
}
