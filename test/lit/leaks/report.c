// What is said of a leak, of who sees it, and of a proof that cannot be finished.
//
// RUN: %clang -O2 -g -c %s -o %t.o
#include <stdint.h>

_Alignas(64) volatile uint8_t line[64];
_Alignas(4096) volatile uint8_t page[4096];
volatile uint8_t pages[256][4096];

// RUN: %exits 1 %linewise leaks %t.o -f sizes --secret 'key[0:2]' | FileCheck %s
void sizes(const uint8_t *key)
{
    // CHECK: report.c:[[#@LINE+2]]: an address depends on the secret, seen by observers of bytes; not by those of cache lines
    // CHECK-NEXT: sizes+0x{{.*}} accesses line+0x{{.*}} or line+0x{{.*}} (pair 1)
    line[key[0] & 63] = 1;
    // CHECK: report.c:[[#@LINE+1]]: an address depends on the secret, seen by observers of bytes and cache lines; not by those of pages
    page[key[1] * 16] = 1;
    // CHECK: report.c:[[#@LINE+1]]: an address depends on the secret, seen by observers of bytes, cache lines and pages{{$}}
    pages[key[1]][0] = 1;
}
// CHECK: Pair 1, run on the processor
// CHECK-NEXT: key[0:2] = {{[0-9a-f]{4}$}}
// CHECK-NEXT: or {{[0-9a-f]{4}$}}
// CHECK: sizes has 3 leaks, and provably no other.
// CHECK-NEXT: secret: key[0:2]
// CHECK: assuming each pointer

// RUN: %exits 1 %linewise leaks %t.o -f sizes --secret 'key[0:2]' --observer line | grep '^sizes has 2 leaks, and provably'
// RUN: %exits 1 %linewise leaks %t.o -f sizes --secret 'key[0:2]' --observer page | grep '^sizes has 1 leak, and provably'
// RUN: %linewise leaks %t.o -f sizes --secret 'key[0]' --observer line | grep 'no branch, cache line or division'

// RUN: %exits 1 %linewise leaks %t.o -f sizes --secret 'key[0:2]' --format json > %t.json
// RUN: cd %S && %exits 1 %linewise leaks %t.o -f sizes --secret 'key[0:2]' --format sarif > %t.sarif
// RUN: %python %S/Inputs/check_reports.py %t.json %t.sarif

// Sixteen bytes may cross a line, unless they are known to be aligned.
// RUN: %exits 1 %linewise leaks %t.o -f small_table --secret key --observer line
// RUN: %linewise leaks %t.o -f small_table --secret key --observer line --assume '(uintptr_t)table % 16 == 0'
int small_table(const uint8_t *table, uint8_t key)
{
    return table[key & 15];
}

// RUN: %exits 3 %linewise leaks %t.o -f calls_out --secret 'key[0:1]' | FileCheck %s --check-prefix GAP
// RUN: %exits 3 %linewise leaks %t.o -f calls_out --secret 'key[0:1]' --format sarif | grep '"ruleId": "unproved"'
// RUN: echo 'stub outside returns 0' > %t.clean && echo 'stub outside' > %t.any
// RUN: %linewise leaks %t.o -f calls_out --secret 'key[0:1]' --guide %t.clean | grep 'assuming a stub leaks nothing'
// RUN: %exits 1 %linewise leaks %t.o -f calls_out --secret 'key[0:1]' --guide %t.any | grep 'outside#0 = 42'
int outside(void);
int calls_out(const uint8_t *key)
{
    // GAP: report.c:[[#@LINE+3]]: the proof stops here: call to code that was not given (outside)
    // GAP-NEXT: `stub outside`
    // GAP: calls_out is not proved
    return outside() == 42 ? page[*key] : 0;
}

// Nobody can find the input, and it is not ruled out.
// RUN: %exits 3 %linewise leaks %t.o -f preimage --secret key | FileCheck %s --check-prefix HARD
void preimage(uint64_t key)
{
    for (unsigned i = 0; i < 8000; i++)
        key = (key ^ key >> 29) * 0xbf58476d1ce4e5b9 + i;
    // HARD: report.c:[[#@LINE+1]]: the branch at preimage+{{.*}} may depend on the secret
    if (key == 1)
        line[0] = 1;
}

// RUN: %exits 3 %linewise leaks %t.o -f preimage --secret key --max-steps 100 | grep 'instruction budget spent'

// A replay makes no system call, so what comes after one is suspected and not shown.
// RUN: %exits 3 %linewise leaks %t.o -f after_getpid --secret key | grep 'could not be replayed: .*system call'
int after_getpid(uint8_t key)
{
    long number = 39;
    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
    return page[key];
}

// The lifter does not know this processor's estimate, but it does know what that depends on.
// RUN: not %linewise leaks %t.o -f estimate --secret key | grep 'the branch at estimate.* may depend'
void estimate(float key)
{
    __asm__("rcpss %0, %0" : "+x"(key));
    if (key > 1)
        line[0] = 1;
}

// DEFINE: %{bad} = %exits 2 %linewise leaks %t.o -f sizes
// RUN: %{bad} 2>&1 | grep 'secret is missing'
// RUN: %{bad} --secret 'kye[0:2]' 2>&1 | grep "did you mean 'key'"
// RUN: %{bad} --secret 'password' 2>&1 | grep 'the parameters are key'
// RUN: %{bad} --secret 'key[2:2]' 2>&1 | grep 'the range is empty'
// RUN: %{bad} --secret 'line[0:65]' 2>&1 | grep "goes outside 'line'"
// RUN: %{bad} --secret 'key[0] + 1' 2>&1 | grep 'computed value'
// RUN: %{bad} --secret 'key[0]' --secret 'key[1:key[0]]' 2>&1 | grep 'depends on a secret'
// RUN: %{bad} --secret 'key[0:2]' --public 'key[0:4]' 2>&1 | grep 'both secret and public'
// RUN: %{bad} --secret 'key[0]' --public 'nothing()' 2>&1 | grep "no function is called 'nothing'"
// RUN: %{bad} --secret 'key[0]' --public report.c:1 2>&1 | grep 'no code from report.c:1'
// RUN: %{bad} --secret 'key[0]' --observer word 2>&1 | grep 'takes byte, line or page'
// RUN: %{bad} --secret 'key[0]' --assume '*key > 300' 2>&1 | grep 'can never hold'
// RUN: %exits 2 %linewise leaks %t.o --secret 'key[0]' 2>&1 | grep 'name the function'
