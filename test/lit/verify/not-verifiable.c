// What cannot be replayed is reported as such, with exit code 3, and is never run.

// RUN: %clang -O2 -g -c %s -o %t.o
// DEFINE: %{verify} = %exits 3 %linewise verify %t.o --function

// RUN: %{verify} greet | FileCheck %s --check-prefix=SYSTEM --implicit-check-not=hello
// SYSTEM:      path 1: not verifiable: it makes a system call
// SYSTEM-NEXT: greet: 0 of 1 path verified, 1 not verifiable
void greet(void)
{
    long number = 1; // write
    __asm__ volatile("syscall" : "+a"(number) : "D"(1), "S"("hello\n"), "d"(6) : "rcx", "r11");
}

// The replay finds that out by itself, whatever the distillate says.
// RUN: %linewise distill %t.o --function greet -o %t && %corrupt effects %t %t.bad
// RUN: %exits 3 %linewise verify %t.bad \
// RUN:   | FileCheck %s --check-prefix=SYSTEM --implicit-check-not=hello

// RUN: %{verify} switch_tables | FileCheck %s --check-prefix=PRIVILEGED
// PRIVILEGED:      not verifiable: it is privileged
// PRIVILEGED-NEXT: switch_tables: 1 of 2 paths verified, 1 not verifiable
void switch_tables(unsigned long root)
{
    if (root)
        __asm__ volatile("mov %0, %%cr3" : : "r"(root));
}

// RUN: %{verify} sample | FileCheck %s --check-prefix=FRESH
// FRESH: path 1: not verifiable: it depends on a value from outside
unsigned long samples[16];

void sample(void)
{
    samples[__builtin_ia32_rdtsc() % 16]++;
}

// A value from outside does no harm where no branch or address depends on it.
// RUN: %linewise verify %t.o --function stamp
void stamp(void)
{
    samples[0] = __builtin_ia32_rdtsc();
}

// RUN: %exits 3 %linewise verify %s --level ir --function clear | FileCheck %s --check-prefix=IR
// IR: path 1: not verifiable: it is at the IR level
void clear(unsigned index)
{
    samples[index % 16] = 0;
}
