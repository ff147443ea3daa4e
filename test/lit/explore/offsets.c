// The constant of `counts[c - 'a']` lies in another global. The index is still for the one to whose
// address the code added it.
//
// DEFINE: %{build} =
// DEFINE: %{level} = machine
// DEFINE: %{check} = %{build} -O2 -g %s -o %t && \
// DEFINE:   %linewise distill %t --level %{level} --function all -o %t.d > /dev/null && \
// DEFINE:   %linewise show %t.d | FileCheck %s
//
// REDEFINE: %{build} = %clang -c
// RUN: %{check} && %linewise verify %t.d
// REDEFINE: %{build} = %clang -fPIC -shared
// RUN: %{check} && %linewise verify %t.d
// REDEFINE: %{build} = %clang -fno-pic -c
// RUN: %{check} && %linewise verify %t.d
// REDEFINE: %{build} = %gcc -fno-pic -c
// RUN: %{check} && %linewise verify %t.d
// REDEFINE: %{build} = %gcc -fno-pic -no-pie -nostdlib -e all
// RUN: %{check} && %linewise verify %t.d
//
// On the stack, only the constant itself tells.
// RUN: %clang -O2 -g -c %s -o %t.o && %linewise distill %t.o --function local -o %t.d > /dev/null
// RUN: %linewise show %t.d | FileCheck %s --check-prefix=LOCAL && %linewise verify %t.d
//
// REDEFINE: %{build} = %clang -c -emit-llvm
// REDEFINE: %{level} = ir
// RUN: %{check}

int before[200] = {1}, counts[26] = {2}, after[200] = {3};

__attribute__((noinline)) void bump(volatile int *count)
{
    ++*count;
}

__attribute__((noinline)) void bump_at(int *table, char digit)
{
    table[digit - '0']++;
}

void all(char letter, char capital, char digit, long i)
{
    // CHECK: assume 97 <= letter && letter <= 122
    // CHECK-NEXT: counts[letter - 97]
    counts[letter - 'a']++;
    // CHECK: assume 65 <= capital && capital <= 90
    // CHECK-NEXT: counts[capital - 65]
    bump(&counts[capital - 'A']);
    // CHECK: assume 48 <= digit && digit <= 73
    // CHECK-NEXT: counts[digit - 48]
    bump_at(counts, digit);
    // CHECK: assume -195 <= i && i <= 4
    // CHECK-NEXT: before[i + 195]
    bump(&before[i + 195]);
}

void local(char letter)
{
    int first[100], seen[26], last[100];
    bump(first), bump(seen), bump(last);
    // LOCAL: assume 97 <= letter && letter <= 122
    bump(&seen[letter - 'a']);
}
