// A global that the debug info lacks is read only as the user says: its type is never guessed.
// Clang describes no extern variable, even with -g.
//
// RUN: %clang -O2 -g -c %s -o %t.g.o
// RUN: %clang -O2 -g -c -emit-llvm %s -o %t.bc
// RUN: %clang -O2 -c %s -o %t.o
// DEFINE: %{distill} = %linewise distill --function tally -o %t.distillate --format json
// DEFINE: %{half} = grep '"path_count": 16,'
// DEFINE: %{refused} = 2>&1 | grep "the debug info has no type for '[a-z]*'; read it as in"
//
// RUN: %exits 2 %{distill} %t.g.o --assume 'outer != 0' %{refused}
// RUN: %exits 2 %{distill} %t.bc --assume 'outer != 0' %{refused}
// RUN: %exits 2 %{distill} %t.g.o --assume 'table[1] == 0' %{refused}
// RUN: %exits 2 %{distill} %t.g.o --assume '*(int *)outer == 0' %{refused}
// RUN: %exits 2 %linewise leaks %t.g.o --function tally --secret 'table[0:2]' %{refused}
// RUN: %{distill} %t.g.o --assume '*(int *)&outer != 0' | %{half}
// RUN: %{distill} %t.bc --assume '*(int *)&outer != 0' | %{half}
// RUN: %{distill} %t.g.o --assume '((int *)&table)[1] == 0' | %{half}
//
// Results spell it in the same way.
// RUN: %linewise show %t.distillate | FileCheck %s
// CHECK-DAG: assume *(u32 *)(&table + 4) == 0
// CHECK-DAG: if *(u32 *)&outer == 0
//
// The size of a defined one is known, but not its sign, nor whether it is an integer.
// RUN: %exits 2 %{distill} %t.o --assume 'level <= 2' %{refused}
// RUN: %exits 2 %{distill} %t.o --assume 'ratio == 1' %{refused}
// RUN: %exits 2 %{distill} %t.o --assume '(long)level < 0' %{refused}
// RUN: %exits 2 %{distill} %t.o --assume 'counts[1] == 0' 2>&1 | grep 'unknown type; cast it'
// RUN: %{distill} %t.o --assume 'level == 0' | %{half}
// RUN: %{distill} %t.o --assume '!level' | %{half}
// RUN: %{distill} %t.o --assume '(int)level <= -2' | %{half}
// RUN: %{distill} %t.o --assume '(double)ratio == 1' | %{half}
// RUN: %{distill} %t.o --assume '((int *)counts)[1] == 0' | %{half}
//
// What has a target is a pointer.
// RUN: echo 'target hook = tally' > %t.guide
// RUN: %linewise distill %t.g.o --function dispatch --guide %t.guide -o %t.distillate

extern int outer, table[];
extern void (*hook)(void);
int level, counts[4];
double ratio;
volatile int seen[5];

void tally(void)
{
    if (outer)
        seen[0] = 1;
    if (table[1])
        seen[1] = 1;
    if (level < 0)
        seen[2] = 1;
    if (ratio < 2)
        seen[3] = 1;
    if (counts[1])
        seen[4] = 1;
}

void dispatch(void)
{
    hook();
}
