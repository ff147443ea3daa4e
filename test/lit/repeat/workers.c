// A task finds each repeat again on the way to its forks, so the file is the same for any number of
// workers.
//
// RUN: %clang -O1 -fno-unroll-loops -g -c %s -o %t.o
// RUN: %linewise distill %t.o --function flags -j 1 -o %t.1 | FileCheck %s
// RUN: %linewise distill %t.o --function flags -j 3 -o %t.3 && cmp %t.1 %t.3
// CHECK: flags: 4,096 paths, complete
// CHECK: and 4,092 more paths with a repeat
struct row {
    const char *text;
    struct row *next;
};

volatile int seen[12];

#define TEST(bit) (bits >> (bit) & 1 ? seen[bit] = 1 : 0)

void flags(const struct row *row, unsigned bits)
{
    do {
        const volatile char *text = row->text;
        while (*text++)
            continue;
    } while ((row = row->next));
    TEST(0), TEST(1), TEST(2), TEST(3), TEST(4), TEST(5);
    TEST(6), TEST(7), TEST(8), TEST(9), TEST(10), TEST(11);
}
