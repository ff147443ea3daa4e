/* Three functions with 17 independent branches, and so 131,072 paths each. */
#include <stdint.h>

#ifdef WIDER
#define PADDING 40
#else
#define PADDING 24
#endif

#define EACH(X)                                                                                    \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#define DECLARE(i)                                                                                 \
    volatile uint64_t count##i;                                                                    \
    char name##i[PADDING];
#define COUNT(i)                                                                                   \
    if (flags >> (i) & 1)                                                                          \
        session->count##i++;
#define LOOK_UP(i)                                                                                 \
    if (flags >> (i) & 1)                                                                          \
        session->count##i += weights[key >> (i) & 1023];

struct session {
    struct session *next;
    EACH(DECLARE)
};

volatile uint32_t weights[1024];

/* Each path has its own set of fields. */
void fields(struct session *session, uint32_t flags)
{
    EACH(COUNT)
}

/* And its own lookups at a free index. */
void tables(struct session *session, uint32_t flags, uint32_t key)
{
    EACH(LOOK_UP)
}

/* Each path starts with a summarised loop. */
void loop(struct session *session, uint32_t flags)
{
    while (session->next)
        session = session->next;
    EACH(COUNT)
}
