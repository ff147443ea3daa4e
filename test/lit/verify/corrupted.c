// A distillate with any one thing wrong in it fails, and the report says what and where.

// RUN: %linewise distill %s --function count -o %t
// DEFINE: %{verify} = %t %t.bad && %exits 1 %linewise verify %t.bad | FileCheck %s --check-prefix
// RUN: %corrupt nothing %t %t.same && %linewise verify %t.same

volatile int hits[64], misses;

void count(unsigned key, int found)
{
    // RUN: %corrupt address %{verify}=ADDRESS
    // ADDRESS:      path 1 differs at count+0x{{.*}} (corrupted.c:[[@LINE+5]]), step {{.*}}, from
    // ADDRESS-SAME: witness 1
    // ADDRESS-NEXT:   expected  a write of 4 bytes at 0x[[#%x,AT:]] (hits + {{.*}} + 1)
    // ADDRESS-NEXT:   actual    a write of 4 bytes at 0x[[#AT-1]]
    // ADDRESS:      count: 0 of 2 paths verified, 2 different
    hits[key % 64] = 1;
    if (found)
        misses = 0;
}

// RUN: %exits 1 %linewise verify %t.bad --format json | %python -m json.tool \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON: "verified": false
// JSON: "verdict": "different"
// JSON: "instruction": "count+0x
// JSON: "expected": "a write of 4 bytes at 0x
// JSON: "actual": "a write of 4 bytes at 0x

// Only the second witness can tell an address that is right by chance.
// RUN: %corrupt pinned-address %{verify}=PINNED
// PINNED:      path 1 differs {{.*}} from witness 2
// PINNED-NEXT: expected  a read of 8 bytes

// RUN: %corrupt size %{verify}=SIZE
// SIZE:      expected  a write of 8 bytes
// SIZE-NEXT: actual    a write of 4 bytes

// RUN: %corrupt kind %{verify}=KIND
// KIND:      expected  a read-modify-write of 4 bytes
// KIND-NEXT: actual    a write of 4 bytes

// RUN: %corrupt missing-access %{verify}=MISSING
// MISSING:      expected  the instruction at count+0x
// MISSING-NEXT: actual    a write of 4 bytes

// RUN: %corrupt extra-access %{verify}=EXTRA
// EXTRA:      expected  a write of 4 bytes
// EXTRA-NEXT: actual    the instruction at count+0x

// RUN: %corrupt instruction %{verify}=INSTRUCTION
// RUN: %corrupt missing-instruction %{verify}=INSTRUCTION
// INSTRUCTION:      expected  the instruction at count+0x
// INSTRUCTION-NEXT: actual    the instruction at count+0x

// RUN: %corrupt condition %{verify}=CONDITION
// CONDITION: expected  a witness that meets the branch condition (found {{[!=]}}= 0)

// The paths that are left are real, so only other inputs can tell that one is missing.
// RUN: %linewise verify %t --samples 20 | FileCheck %s --check-prefix=WHOLE
// WHOLE: count: 2 of 2 paths verified {{.*}}; 40 samples replayed
// RUN: %corrupt fork %t %t.bad && %linewise verify %t.bad
// RUN: %exits 1 %linewise verify %t.bad --samples 20 | FileCheck %s --check-prefix=FORK
// FORK:      sample {{[0-9]+}} near path 1 differs at count+0x
// FORK-NEXT: expected  the instruction at count+0x

// RUN: %corrupt end %{verify}=END
// END:      expected  a trap
// END-NEXT: actual    a return
// END-NEXT: count: 1 of 2 paths verified, 1 different
