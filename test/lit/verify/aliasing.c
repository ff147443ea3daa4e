// Paths whose memory is easy to get wrong, as found in real code.

// DEFINE: %{verify} = %linewise verify %s --cflags '-O0 -g' --function

int marks[4];

// Two indices into one pointee may be equal, and then the read sees the write.
// RUN: %{verify} two_indices | FileCheck %s -D#PATHS=3
void two_indices(int *p, unsigned char i, unsigned char j)
{
    p[i] = 0;
    if (p[j])
        marks[0] = 1;
    if (i == j)
        marks[1] = 1;
}

// A pointee may lie below an executable that is linked at a fixed address.
// RUN: %clang -O1 -g -fno-pie -no-pie -nostdlib -Wl,-e,low_pointee %s -o %t
// RUN: %linewise verify %t --function low_pointee | FileCheck %s -D#PATHS=2
void low_pointee(int *p)
{
    if ((unsigned long)p < 0x20000)
        *p = 1;
}

// CHECK: [[#PATHS]] of [[#PATHS]] path{{s?}} verified
