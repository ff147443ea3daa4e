/* A little of everything that the loader reads. */
#include <stdio.h>
#include <string.h>

enum colour {
    RED = -1,
    GREEN
};

typedef struct {
    float x, y;
    unsigned flags : 3;
} point;

struct node {
    struct node *next;
    struct opaque *owner;
    union {
        long number;
        char text[2][4];
    };
    enum colour colour;
};

__thread int depth;
int counts[16];
extern int absent __attribute__((weak));
static const char *const names[] = {"one", "two", "three"};

static int plain(int x)
{
    return x + 1;
}

static int (*choose(void))(int)
{
    return plain;
}

int chosen(int x) __attribute__((ifunc("choose")));

int entry(struct node *node, point at, struct node copy, char index)
{
    static int calls;
    char buffer[32];
    memcpy(buffer, names[index & 1], (size_t)node->number);
    fputs(buffer, stdout);
    depth += &absent ? absent : chosen(calls++);
    return counts[at.flags] + copy.colour + (int)at.y;
}
