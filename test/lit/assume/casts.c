// A cast to a type whose values are no terms is refused.
//
// RUN: %clang -O2 -g -c %s -o %t.o
// DEFINE: %{assume} = %linewise distill %t.o --function f -o %t.distillate --assume
// RUN: %exits 2 %{assume} '(extended)n > 1' 2>&1 | FileCheck %s
// RUN: %exits 2 %{assume} '(wide)n == 1' 2>&1 | FileCheck %s
// RUN: %exits 2 %{assume} '((row)n)[0]' 2>&1 | FileCheck %s
// RUN: %exits 2 %{assume} '(struct pair)n' 2>&1 | FileCheck %s
// RUN: %{assume} 'sizeof(row) == 20 && (enum colour)n == GREEN'
// CHECK: column {{[12]}}: a cast is to a pointer, an integer of up to 64 bits, float or double
typedef long double extended;
typedef __int128 wide;
typedef int row[5];

struct pair {
    extended first;
    wide second;
    row third;
    enum colour {
        RED,
        GREEN
    } colour;
} pair;

int f(int n)
{
    return n ? pair.third[0] : 0;
}
