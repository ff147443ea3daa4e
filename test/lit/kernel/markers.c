// Linux marks groups of fields with empty arrays. They name no bytes, unlike a flexible one.

// RUN: %clang -O2 -g -c %s -o %t.o
// RUN: %linewise distill %t.o --function touch -o %t && %linewise show %t | FileCheck %s
// CHECK: r {{ *}}1  socket + 8 {{ *}}socket->state
// CHECK: r {{ *}}8  socket + 16 {{ *}}socket->peer
// CHECK: w {{ *}}1  socket->peer + 27 {{ *}}socket->peer->options[3]

struct socket {
    long id;
    unsigned char hot_begin[0];
    volatile unsigned char state;
    unsigned long pointers_begin[0];
    struct socket *volatile peer;
    unsigned char options[0];
    unsigned char end[0];
};

void touch(struct socket *socket)
{
    unsigned char state = socket->state;
    socket->peer->options[3] = state;
}
