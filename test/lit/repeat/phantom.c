// A path that is too long to unroll is kept only if its loop can get under way.
//
// RUN: %clang -O0 -g -c %s -o %t.o
// RUN: %linewise verify %t.o --function next_free | FileCheck %s
// CHECK: next_free: [[PATHS:[0-9]+]] of [[PATHS]] paths verified
//
// Only a loop of one lap and no variables is replayed at that length.
//
// RUN: not %linewise verify %t.o --function is_long | FileCheck %s --check-prefix=LONG
// LONG: paths 2, 3: not verifiable: a loop on it makes too many trips to replay
// LONG: is_long: 1 of 3 paths verified, 2 not verifiable (

/* Three ports cannot hold it up for more than three trips. */
unsigned short next_free(const unsigned short *taken, unsigned short port)
{
    for (unsigned tries = 0; port == taken[0] || port == taken[1] || port == taken[2]; tries++) {
        port = port == 65535 ? 49152 : port + 1;
        if (tries == 16384)
            return 0;
    }
    return port;
}

struct node {
    struct node *next;
};

int is_long(const struct node *node)
{
    for (int length = 0; node; node = node->next)
        if (++length == 10000)
            return 1;
    return 0;
}
