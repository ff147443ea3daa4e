// With the C library among the inputs, its string functions are followed. A note names the variant.
//
// DEFINE: %{check} = --function copy | FileCheck %s && %linewise verify %t.distillate
// RUN: %gcc -print-file-name=libc.so.6 | xargs -I LIBC ln -sf LIBC %t.so
// RUN: %gcc -print-file-name=libc.a | xargs -I LIBC ln -sf LIBC %t.a
// RUN: %clang -O2 -g -fno-builtin -c %s -o %t.o
// RUN: %trace %t.o %t.a %{check}
// RUN: %trace %t.o %t.so %{check}
// RUN: %clang -static %t.o -o %t.exe && %trace %t.exe %{check}
//
// Without symbols, the unwind tables tell where the variants are.
// RUN: llvm-objcopy -R .gnu_debuglink -R .note.gnu.build-id %t.so %t.bare.so
// RUN: %trace %t.o %t.bare.so %{check}
//
// CHECK: assumes mem{{cpy|move}} is {{.*}}, one of the variants
// CHECK: r | 32 | from |
// CHECK: w | 32 | to |
// CHECK: {{^complete}}
//
// RUN: %trace %t.o --function copy | FileCheck %s --check-prefix=ALONE
// ALONE: end incomplete {{.*}}memcpy
//
// Every loop of memcpy is summarised, even those that copy four pages on each trip.
// RUN: %linewise distill %t.o %t.so --function copy_any -o %t.distillate | FileCheck %s --check-prefix=ANY
// RUN: %linewise verify %t.distillate --spread 6
// ANY: paths, complete

#include <string.h>

size_t copy(char *to, const char *from)
{
    static const char text[] __attribute__((aligned(64))) = "eleven long";
    memcpy(to, from, 48);
    return strlen(text);
}

void copy_any(char *to, const char *from, size_t size)
{
    memcpy(to, from, size);
}

int main(void)
{
    return 0;
}
