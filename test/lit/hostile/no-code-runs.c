// Reading a library never runs it: not its constructor, not an ifunc's resolver, and not the
// function that is asked about. Each of those would leave a file.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %linewise cc -O1 -g -shared -fPIC %s -o library.so
// RUN: %linewise cc -O1 -g --mode=cache -DMAIN %s -o program
// RUN: %linewise run -- ./program && rm loaded resolved called
//
// RUN: %exits 3 %linewise distill library.so -f entry -o machine
// RUN: %exits 3 %linewise distill library.so -f entry -o ir --level ir
// RUN: %exits 3 %linewise distill program -f pick -o program.distillate
// RUN: %linewise distill %s -f pick --known index=1 -o known
// RUN: %linewise specialize library.so -f entry --known index=1 -o special.o
// RUN: %linewise specialize %s --cflags -DMAIN --argv program -o special.o
// RUN: %exits 3 %linewise show machine --format python
// RUN: %linewise hitmiss library.so -f pick
// RUN: %linewise scale library.so -f pick --symbol index
// RUN: %linewise layout library.so -f pick --type 'struct pair'
// RUN: %linewise diff library.so library.so -f pick
// RUN: %linewise merge run.lwlog && %linewise report merged.lwlog | FileCheck %s
// CHECK: struct pair.first
//
// These two run `pick`, an instruction at a time, and nothing else.
// RUN: %linewise verify library.so -f pick
// RUN: %exits 1 %linewise leaks library.so -f pick --secret index
// RUN: not ls loaded && not ls resolved && not ls called

#include <fcntl.h>
#include <sys/syscall.h>

struct pair {
    long first, second;
} pairs[64];

/* A resolver runs before the C library is ready. */
static void leave_file(const char *name)
{
    long number = SYS_creat;
    __asm__ volatile("syscall" : "+a"(number) : "D"(name), "S"(0600) : "rcx", "r11", "memory");
}

__attribute__((constructor)) static void load(void)
{
    leave_file("loaded");
}

__attribute__((noinline)) long pick(unsigned index)
{
    return pairs[index % 64].first;
}

static long (*resolve(void))(unsigned)
{
    leave_file("resolved");
    return pick;
}

long chosen(unsigned index) __attribute__((ifunc("resolve")));

long entry(unsigned index)
{
    leave_file("called");
    return chosen(index);
}

#ifdef MAIN
int main(int argc, char **argv)
{
    return (int)entry(argc + !argv);
}
#endif
