// Every model of thread-local storage reaches the variable by name, as the CPU does.
//
// DEFINE: %{check} = --function bump | FileCheck %s && %linewise verify %t.distillate
// RUN: %clang -O2 -g -c %s -o %t.o && %trace %t.o %{check}
// RUN: %clang %t.o -o %t.exe && %trace %t.exe %{check}
// RUN: %clang -O2 -g -fPIC -c %s -o %t.o && %trace %t.o %{check}
// RUN: %clang -shared %t.o -o %t.so && %trace %t.so %{check}
// RUN: %gcc -O2 -g -fPIC -ftls-model=initial-exec -c %s -o %t.o && %trace %t.o %{check}
// RUN: %gcc -shared %t.o -o %t.so && %trace %t.so %{check}
// RUN: %gcc -O2 -g -fPIC -mtls-dialect=gnu2 -c %s -o %t.o && %trace %t.o %{check}
// RUN: %gcc -shared %t.o -o %t.so && %trace %t.so %{check}

__thread volatile long exported[4] = {1};
static __thread volatile int first, second[8];

void bump(long at)
{
    exported[at] = 1; // CHECK: w | 8 | exported + 8*at | exported[at] |
    first = 2;        // CHECK: w | 4 | &first | first |
    second[at] = 3;   // CHECK: w | 4 | second + 4*at | second[at] |
}
// CHECK: {{^complete}}

int main(void)
{
    return 0;
}
