// A path that takes the whole range of a 16-bit length is replayed. A longer one is not.
//
// RUN: %clang -O1 -fno-unroll-loops -c %s -o %t.o
// RUN: %linewise verify %t.o --function sixteen_bits | FileCheck %s
// CHECK: verified at trip count 6553{{[45]$}}
// CHECK: 3 of 3 paths verified
//
// RUN: not %linewise verify %t.o --function twenty_bits | FileCheck %s --check-prefix=LONGER
// LONGER: not verifiable: a loop on it makes too many trips to replay
// LONGER: 2 of 3 paths verified

volatile int full;

static void clear(volatile char *bytes, unsigned count, unsigned most)
{
    for (unsigned i = 0; i < count; i++)
        bytes[i] = 0;
    if (count == most)
        full = 1;
}

void sixteen_bits(volatile char *bytes, unsigned count)
{
    clear(bytes, count, (1 << 16) - 1);
}

void twenty_bits(volatile char *bytes, unsigned count)
{
    clear(bytes, count, (1 << 20) - 1);
}
