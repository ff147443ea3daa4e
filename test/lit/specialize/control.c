// Recursion that may not end goes to specialised copies. What cannot be followed stays as it was.

// RUN: %same -f search --known program=automaton | FileCheck %s --check-prefix=RECURSION
// RECURSION: left {{.*}} in {{[2-9]}} functions

// RUN: %same -f guarded --known mode=1 | FileCheck %s --check-prefix=SETJMP
// SETJMP: guarded is unchanged in {{.*}}: it calls setjmp

// RUN: %same -f mixed --known n=3
// RUN: %residual mixed | FileCheck %s --check-prefix=MIXED
// MIXED: asm sideeffect

// A loop with known control is peeled only as far as is worth it, or as it is told.
// RUN: %same -f stir --known trips=2000 | FileCheck %s --check-prefix=ROLLED
// ROLLED: left {{[0-9]}} instructions
// ROLLED: it stays a loop
// ROLLED-NEXT: Try --bound stir=TRIPS
// RUN: %linewise specialize %s -f stir --known trips=2000 --bound stir=2000 --cflags -O0 -o %t.ll \
// RUN:   | FileCheck %s --check-prefix=PEELED
// PEELED: left 4001 instructions

// One that never ends costs only the budget.
// RUN: %same -f spin --known step=0 --max-steps 100000 | FileCheck %s --check-prefix=SPIN
// SPIN: the budget for steps ran out

#include <setjmp.h>
#include <stdio.h>

typedef struct state {
    char letter; /* or '|' for a choice, or 0 for the end */
    const struct state *next, *other;
} state;

/* (a|b)*c */
const state automaton[] = {
    {'|', &automaton[1], &automaton[4]}, {'|', &automaton[2], &automaton[3]},
    {'a', &automaton[0], NULL},          {'b', &automaton[0], NULL},
    {'c', &automaton[5], NULL},          {0, NULL, NULL},
};

int search(const state *program, const char *text)
{
    if (program->letter == '|')
        return search(program->next, text) || search(program->other, text);
    return !program->letter || (*text == program->letter && search(program->next, text + 1));
}

static jmp_buf landing;
static int progress;

static void leave(int mode)
{
    progress = mode + 10;
    if (mode)
        longjmp(landing, 1);
}

int guarded(int mode)
{
    if (setjmp(landing))
        return progress;
    leave(mode);
    return 0;
}

static int on_stack(int n, int seed)
{
    int items[n];
    for (int i = 0; i < n; i++)
        items[i] = seed * i;
    return items[n - 1];
}

int mixed(int n, int seed)
{
    int cell = n;
    __asm__ volatile("incl %0" : "+m"(cell));
    return cell + on_stack(n, seed) + guarded(n);
}

unsigned stir(unsigned trips, unsigned value)
{
    for (unsigned i = 0; i < trips; i++)
        value = value * 3 + i;
    return value;
}

unsigned spin(unsigned step)
{
    unsigned count = 0;
    for (unsigned at = 0; at < 100; at += step)
        count++;
    return count;
}

int main(void)
{
    const char *const texts[] = {"ababc", "abab", "c", "", "bbbbbbbbbbbbbbbbc"};
    for (int i = 0; i < 5; i++)
        printf("%d %d %d %d %u %u\n", search(automaton, texts[i]), search(automaton + 4, texts[i]),
               guarded(i), mixed(i + 1, 7), stir(1998 + i, i), spin(i + 1));
    return 0;
}
