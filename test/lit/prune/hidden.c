// An address that is kept as a number, such as its distance from another object, still leads to its
// object. Each way is tried while start-up is followed, and in the summary.

// DEFINE: %{same} = env FLAGS=-O1 %S/../specialize/Inputs/same %linewise %clang %t %s -f main --prune
// RUN: %{same} && not grep 'never called' %t.ll
// RUN: %{same} --opaque all && not grep 'never called' %t.ll
// RUN: %clang -O2 -S -emit-llvm %s -o %t.optimised.ll
// RUN: %linewise specialize %t.optimised.ll -f main --prune --opaque all -o %t.o
// RUN: %clang %t.o -o %t && %t | diff %t.expected -

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noinline)) static
#define JOB(name)                                                                                  \
    APART void run_##name(void)                                                                    \
    {                                                                                              \
        puts(#name);                                                                               \
    }                                                                                              \
    static struct job name = {run_##name};

struct job {
    void (*run)(void);
};

JOB(as_integers)
JOB(as_pointers)
JOB(backwards)
JOB(in_elements)
JOB(in_32_bits)
JOB(in_a_copy)
JOB(first_of_two)
JOB(second_of_two)
JOB(negated)
JOB(inverted)
JOB(scrambled)
JOB(in_halves)
JOB(as_an_index)
JOB(added_atomically)
JOB(from_a_constant)
JOB(in_shorts)

static void unused(void)
{
    puts("never called");
}

struct job unused_job = {unused};
static struct job base = {abort};

APART uintptr_t kept(uintptr_t number)
{
    volatile uintptr_t word = number;
    return word;
}

APART void run_at(uintptr_t address)
{
    ((struct job *)address)->run();
}

APART void as_distances(void)
{
    run_at((uintptr_t)&base + kept((uintptr_t)&as_integers - (uintptr_t)&base));
    run_at((uintptr_t)&base - kept((uintptr_t)&base - (uintptr_t)&backwards));

    /* C does not define these, but programs do them. */
    struct job *start = (struct job *)kept((uintptr_t)&base);
    ((struct job *)((char *)start + kept((char *)&as_pointers - (char *)start)))->run();
    start[(ptrdiff_t)kept(&in_elements - start)].run();
}

struct link {
    int32_t rank, distance;
};

APART void aim(struct link *link, const void *target)
{
    link->distance = (int32_t)((uintptr_t)target - (uintptr_t)link);
}

APART void follow(const struct link *link)
{
    run_at((uintptr_t)link + link->distance);
}

APART void copy(struct link *to, const struct link *from)
{
    *to = *from;
}

APART void direct(void)
{
    puts("a function");
}

APART void in_fields(void)
{
    static struct link link, saved, pair[2];
    aim(&link, &in_32_bits);
    follow(&link);
    aim(&saved, &in_a_copy);
    copy(&link, &saved);
    run_at((uintptr_t)&saved + link.distance);

    struct job *jobs[] = {&first_of_two, &second_of_two};
    int first = getpid() < 0;
    aim(pair, jobs[first]);
    aim(pair + 1, jobs[!first]);
    follow(pair);
    follow(pair + 1);

    static const char *const names[] = {"zero", "one"};
    ptrdiff_t between = (ptrdiff_t)kept((uintptr_t)names[!first] - (uintptr_t)names[first]);
    if (*(const char *)((uintptr_t)names[0] + between) == 'o')
        puts("either from either");

    ((void (*)(void))((uintptr_t)aim + kept((uintptr_t)direct - (uintptr_t)aim)))();
}

APART void announce(void)
{
    puts("the next node");
}

struct node {
    struct job job;
    ptrdiff_t next;
};

/* Either end of the distance may be either node. */
APART void in_a_ring(void)
{
    static struct node one = {{abort}}, other = {{announce}};
    struct node *ring[] = {&one, &other};
    for (int i = getpid() < 0; i < 2; i++)
        ring[i]->next = (char *)ring[!i] - (char *)ring[i];
    struct node *first = (struct node *)kept((uintptr_t)&one);
    ((struct node *)((char *)first + first->next))->job.run();
}

APART void in_pieces(void)
{
    typedef uint16_t __attribute__((may_alias)) piece;
    static const struct job *const original[] = {NULL, NULL, &from_a_constant};
    const struct job *copied[3], *pointer = &in_shorts, *moved;
    for (size_t i = 0; i < sizeof original - (getpid() < 0); i++)
        ((volatile char *)copied)[i] = ((const volatile char *)original)[i];
    copied[2]->run();
    for (int i = 0; i < 4; i++)
        ((volatile piece *)&moved)[i] = ((volatile piece *)&pointer)[i];
    moved->run();
}

APART void disguised(void)
{
    const uintptr_t key = 0x9e3779b97f4a7c15;
    run_at(-kept(-(uintptr_t)&negated));
    run_at(~kept(~(uintptr_t)&inverted));
    run_at(kept(kept((uintptr_t)&scrambled) ^ key) ^ key);
    volatile uint32_t high = kept((uintptr_t)&in_halves) >> 32, low = kept((uintptr_t)&in_halves);
    run_at((uintptr_t)high << 32 | low);
    ((struct job *)((char *)NULL + kept((uintptr_t)&as_an_index)))->run();

    static uintptr_t sum;
    __atomic_fetch_sub(&sum, (uintptr_t)&base, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum, (uintptr_t)&added_atomically + 8, __ATOMIC_RELAXED);
    run_at(sum + (uintptr_t)&base - 8);
}

APART void all(void)
{
    as_distances();
    in_fields();
    in_a_ring();
    disguised();
    in_pieces();
}

int main(void)
{
    all();
    return 0;
}
