/* A queue whose pop() calls out in three ways. pop.guide says which case is wanted. */
#include <stddef.h>

struct entry {
    struct entry *next;
    long value;
};

struct operations {
    void (*release)(struct entry *entry);
};

struct queue {
    struct entry head; /* the list is a ring */
    long count, waiters;
    const struct operations *ops;
};

long released;
_Noreturn void panic(const char *why);
void wake_up(struct queue *q);

void release_entry(struct entry *entry)
{
    entry->next = NULL;
    released++;
}

long pop(struct queue *q)
{
    struct entry *entry = q->head.next;
    long value = entry->value;
    if (value < 0)
        panic("a damaged entry");
    q->head.next = entry->next;
    if (--q->count == 0 && q->waiters)
        wake_up(q);
    q->ops->release(entry);
    return value;
}
