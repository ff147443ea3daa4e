// A per-CPU variable is one object, whether it is reached through %gs or through the CPU's offset.

// RUN: %clang -O2 -g -fno-pie -mcmodel=kernel -mno-red-zone -fstack-protector-all -c %s -o %t.o
// RUN: %linewise distill %t.o --function count -o %t && %linewise verify %t
// RUN: %linewise show %t | FileCheck %s
// RUN: echo 'unsigned long this_cpu_off = 4096;' | %clang -xc -c - -o %t.offset.o
// RUN: %linewise distill %t.o %t.offset.o --function count -o %t && %linewise verify %t
// RUN: %linewise show %t | FileCheck %s
// CHECK: count: 1 path, complete
// CHECK: r {{ *}}8  {{.*}}fixed_percpu_data + 40
// CHECK: w {{ *}}8  {{.*}} packets
// CHECK: rmw {{ *}}8  statistics + 8
// CHECK: table[5]
// CHECK: per-CPU variables are those of one CPU

extern unsigned long this_cpu_off;
__attribute__((section(".data..percpu"))) long packets;
volatile int table[8];

#define THIS_CPU(pointer) (*(volatile __typeof__(*(pointer)) __seg_gs *)(unsigned long)(pointer))

void count(long *statistics)
{
    THIS_CPU(&packets) = 5;
    __asm__ volatile("incq %%gs:8(%0)" : : "r"(statistics) : "memory");
    table[*(volatile long *)((char *)&packets + THIS_CPU(&this_cpu_off))] = 0;
}

// RUN: %linewise distill %t.o --function check -o %t && %linewise verify %t
// RUN: %linewise show %t | FileCheck %s --check-prefix=BUG
// BUG: check: 2 paths, complete
// BUG: trap after
// BUG-NEXT: ud2
void check(int broken)
{
    if (broken)
        __asm__ volatile("ud2");
}
