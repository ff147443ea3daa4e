// A path that faults on a null pointer is verified, even if its witness holds a value for what that
// pointer leads to. Here the assumption reads through it.
//
// RUN: %linewise verify %s --function get --assume 'p == 0' --assume '*p == 7' | FileCheck %s
// CHECK: get: 1 of 1 path verified

int get(const int *p)
{
    return *p;
}
