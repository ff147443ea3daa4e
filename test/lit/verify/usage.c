// The verdicts, formats and exit codes of `verify`, and what it says of bad input.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -g -c %s -o "my table.o"
// RUN: %linewise distill "my table.o" --function lookup -o lookup.distillate
// RUN: %linewise verify lookup.distillate | FileCheck %s --check-prefix=ALL
// ALL: lookup: 2 of 2 paths verified ({{[0-9]+}} instructions and 6 accesses compared)

// RUN: %linewise verify lookup.distillate --format json | %python -m json.tool \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON:         "verified": true
// JSON:         "function": "lookup"
// JSON-COUNT-2: "verdict": "verified"

// RUN: %linewise verify lookup.distillate --path 2 | FileCheck %s --check-prefix=ONE
// ONE: lookup: 1 of 1 path verified
// RUN: %exits 2 %linewise verify lookup.distillate --path 3 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: there is no path 3: the last of lookup is 2
// RUN: %exits 2 %linewise verify lookup.distillate --path=-1 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: --path takes a whole number from 1 to {{.*}}, not '-1'
// RUN: %exits 2 %linewise verify lookup.distillate --dump 2>full >/dev/full
// RUN: FileCheck %s --check-prefix=FULL < full
// FULL: cannot write the dump: No space left on device

// It takes the arguments of `distill` too. A distillate of a source file keeps its own code.
// RUN: %linewise verify %s --function lookup -j 2 | FileCheck %s --check-prefix=ALL
// RUN: cp %s copy.c && %linewise distill copy.c --function lookup -o copy.distillate && rm copy.c
// RUN: %linewise verify copy.distillate | FileCheck %s --check-prefix=ALL

// RUN: %exits 3 %linewise verify "my table.o" --function notify | FileCheck %s --check-prefix=PART
// PART:      path {{[12]}}: incomplete
// PART-NEXT: notify: 1 of 2 paths verified, 1 incomplete

// RUN: %clang -O1 -c %s -o "my table.o"
// RUN: %exits 2 %linewise verify lookup.distillate 2>&1 | FileCheck %s --check-prefix=CHANGED
// CHANGED: my table.o{{.*}}changed

int table[100];

int lookup(unsigned key)
{
    return key < 100 ? table[key] : -1;
}

void elsewhere(void);

void notify(int urgent)
{
    if (urgent)
        elsewhere();
}
