// What the library and assembly do with a program's pointers keeps the code that it leads to. Each
// case is tried while start-up is followed, and in the summary.

// DEFINE: %{same} = env FLAGS='-O1 -fuse-ld=lld -Wl,-O2' %S/../specialize/Inputs/same %linewise %clang %t %s -f main --prune
// RUN: %{same} && not grep 'never called' %t.ll
// RUN: %{same} --opaque all && not grep 'never called' %t.ll
// RUN: %clang -O2 -S -emit-llvm %s -o %t.optimised.ll
// RUN: %linewise specialize %t.optimised.ll -f main --prune -o %t.o
// RUN: %clang -fuse-ld=lld -Wl,-O2 %t.o -o %t && %t | diff %t.expected -

#define _GNU_SOURCE
#include <net/if.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))

int is_verbose;

APART void as_integers(void)
{
    if (*(const char *)getauxval(AT_PLATFORM))
        puts("from the library");
    int three = 3;
    uintptr_t word = (uintptr_t)&three;
    __asm__("" : "+r"(word));
    if (*(int *)word == 3)
        puts("from assembly");
}

APART uintptr_t aligned(uintptr_t address, uintptr_t alignment)
{
    return (address + alignment - 1) / alignment * alignment;
}

APART void by_division(void)
{
    char *block = malloc(96), *start = (char *)aligned((uintptr_t)block, 48);
    *(volatile char *)start = 1;
    if (*(volatile char *)start)
        puts("aligned");
    free(block);
}

APART void as_results(void)
{
    int count = 0, value = 0;
    printf("abc%n\n", &count);
    if (count == 3)
        puts("counted");
    sem_t semaphore;
    sem_init(&semaphore, 0, 3);
    sem_getvalue(&semaphore, &value);
    if (value == 3)
        puts("asked");
    char *end = NULL;
    if (strtol("12x", getpid() < 0 ? &end : NULL, 10) == 12 && !end)
        puts("not stored");
}

static void announce(int number)
{
    if (__builtin_constant_p(number))
        puts("constant");
    else
        printf("%s\n", "constant" + number);
}

// The optimiser works on `high` where it is, and `low` is never written.
struct fields {
    unsigned low : 1, high : 7;
};

APART void set(struct fields *fields)
{
    fields->high = 1;
}

APART void step(struct fields *fields)
{
    fields->high++;
}

APART void judge(const struct fields *fields)
{
    if (fields->high > 1)
        puts("large");
    else
        printf("small %d\n", getpid() > 0);
}

APART void in_bit_fields(void)
{
    struct fields *fields = malloc(sizeof *fields);
    set(fields);
    judge(fields);
    step(fields);
    judge(fields);
    free(fields);
}

static ssize_t show(void *cookie, const char *text, size_t size)
{
    return (ssize_t)fwrite(text, 1, size, cookie);
}

APART void in_a_struct_by_value(void)
{
    FILE *stream = fopencookie(stdout, "w", (cookie_io_functions_t){.write = show});
    fputs("called back\n", stream);
    fclose(stream);
}

static ssize_t repeat(void *cookie, const char *text, size_t size)
{
    return printf("%p %s %zu\n", cookie, text, size);
}

APART void through_the_kernel(void)
{
    static _Alignas(4096) char page[4096] = {1};
    int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
    if (mmap(page, sizeof page, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED && !*page)
        puts("mapped over");

    struct ifreq found = {0};
    struct ifconf list = {sizeof found, .ifc_req = &found};
    if (ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCGIFCONF, &list) == 0 && *found.ifr_name)
        puts("behind a pointer");

    ssize_t (*sent)(void *, const char *, size_t) = repeat,
                                          (*received)(void *, const char *, size_t);
    FILE *file = tmpfile();
    fwrite((void *)&sent, 1, sizeof sent, file);
    rewind(file);
    if (fread((void *)&received, sizeof received, 1, file))
        received(NULL, "from a file", 0);
    fclose(file);
}

// The linker keeps one string for both.
APART void as_literals(void)
{
    const char *volatile whole = "a literal", *volatile end = "literal";
    puts(whole + 2 == end ? "merged" : "apart");
    if (whole + 2 == end)
        puts("one address");
}

APART void all(void)
{
    as_integers();
    by_division();
    as_results();
    announce(0);
    in_bit_fields();
    in_a_struct_by_value();
    through_the_kernel();
    as_literals();
}

int main(void)
{
    all();
    if (is_verbose)
        puts("never called");
    return 0;
}
