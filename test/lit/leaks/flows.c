// Ways for a secret to reach a site that a prover could lose track of. Each is found, and on the
// line that is marked.
//
// RUN: %clang -O0 -g -c %s -o %t.0.o
// RUN: %clang -O2 -g -c %s -o %t.2.o
// RUN: %gcc -O2 -g -fno-pic -no-pie -nostdlib -e hide %s -o %t.fixed
// DEFINE: %{ask} =
// DEFINE: %{tag} =
// DEFINE: %{check} = FileCheck %s --check-prefix %{tag}
// DEFINE: %{found} = %exits 1 %linewise leaks %t.0.o %{ask} | %{check} && \
// DEFINE:   %exits 1 %linewise leaks %t.2.o %{ask} | %{check} && \
// DEFINE:   %exits 1 %linewise leaks %t.fixed %{ask} | %{check}
#include <stddef.h>
#include <stdint.h>

volatile uint8_t table[256];

__attribute__((noinline)) unsigned hide(unsigned value)
{
    __asm__("" : "+r"(value));
    return value;
}

// REDEFINE: %{ask} = -f rare --secret key
// REDEFINE: %{tag} = RARE
// RUN: %{found}
void rare(unsigned key, unsigned data)
{
    // RARE: flows.c:[[#@LINE+1]]: a branch
    if (hide(data * 3) == 0x1234567 && hide(key ^ data) == 0xc0ffee)
        table[0] = 1;
}

// REDEFINE: %{ask} = -f after_a_branch --secret key
// REDEFINE: %{tag} = AFTER
// RUN: %{found}
int after_a_branch(uint8_t key)
{
    unsigned index = 0;
    // AFTER: flows.c:[[#@LINE+1]]: a branch
    if (key & 1)
        table[0] = 1, index = 64;
    // AFTER: flows.c:[[#@LINE+1]]: an address
    return table[hide(index)];
}

// REDEFINE: %{ask} = -f after_a_loop --secret 'key[0:length]'
// REDEFINE: %{tag} = LOOP
// RUN: %{found}
int after_a_loop(const uint8_t *key, size_t length)
{
    size_t i = 0;
    while (i < length && key[i])
        i++;
    // LOOP: flows.c:[[#@LINE+1]]: an address
    return table[i & 255];
}

// REDEFINE: %{ask} = -f late_trip --secret key
// REDEFINE: %{tag} = LATE
// RUN: %{found}
void late_trip(uint8_t key, unsigned count)
{
    unsigned index = 0;
    for (unsigned i = 0; i < count; i++) {
        // LATE: flows.c:[[#@LINE+1]]: an address
        table[index] = 1;
        if (hide(i) == 1000)
            index = key;
    }
}

// The secret takes six trips to get through.
// REDEFINE: %{ask} = -f pipeline --secret key
// REDEFINE: %{tag} = PIPE
// RUN: %{found}
int pipeline(uint8_t key, unsigned count)
{
    volatile uint8_t stages[7] = {key};
    while (count--)
        for (unsigned i = 6; i > 0; i--)
            stages[i] = stages[i - 1];
    // PIPE: flows.c:[[#@LINE+1]]: an address
    return table[stages[6]];
}

// Only the seventh trip writes to the last array.
// REDEFINE: %{ask} = -f rotating --secret key
// REDEFINE: %{tag} = ROTATE
// RUN: %{found}
uint8_t far[2][8192], near[8192];
int rotating(uint8_t *given, uint8_t key, unsigned count)
{
    volatile uint8_t own[1], *volatile places[] = {given, own, far[1], given, own, far[0], near};
    near[0] = 0;
    while (count--) {
        *places[0] = key;
        for (unsigned i = 0; i < 6; i++)
            places[i] = places[i + 1];
    }
    // ROTATE: flows.c:[[#@LINE+1]]: an address
    return table[near[0]];
}

// REDEFINE: %{ask} = -f unknown_index --secret key
// REDEFINE: %{tag} = INDEX
// RUN: %{found}
int unknown_index(uint8_t *bytes, size_t i, uint8_t key)
{
    bytes[i] = key;
    // INDEX: flows.c:[[#@LINE+1]]: an address
    return table[bytes[0]];
}

// REDEFINE: %{ask} = -f two_pointers --secret key --assume 'p == q'
// REDEFINE: %{tag} = ALIAS
// RUN: %{found}
// RUN: echo 'alias p = q' > %t.guide
// REDEFINE: %{ask} = -f two_pointers --secret key --guide %t.guide
// RUN: %{found}
// RUN: %linewise leaks %t.2.o -f two_pointers --secret key
int two_pointers(uint8_t *p, const uint8_t *q, uint8_t key)
{
    *p = key;
    // ALIAS: flows.c:[[#@LINE+1]]: an address
    return table[*q];
}

// REDEFINE: %{ask} = -f pointer_table --secret 'rows[2][0:1]'
// REDEFINE: %{tag} = ROWS
// RUN: %{found}
int pointer_table(uint8_t *const *rows, size_t i)
{
    // ROWS: flows.c:[[#@LINE+1]]: an address
    return table[*rows[i]];
}

// REDEFINE: %{ask} = -f chosen_call --secret key
// REDEFINE: %{tag} = CALL
// RUN: %{found}
unsigned chosen_call(unsigned key)
{
    unsigned (*volatile function)(unsigned) =
        key & 1 ? hide : (unsigned (*)(unsigned))after_a_branch;
    // CALL: flows.c:[[#@LINE+1]]: a branch
    return function(0) + 1;
}

// REDEFINE: %{ask} = -f copy --secret count
// REDEFINE: %{tag} = COPY
// RUN: %{found}
void copy(void *to, const void *from, uint8_t count)
{
    size_t left = count;
    // COPY: flows.c:[[#@LINE+1]]: a branch
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
}

// REDEFINE: %{ask} = -f prefetch --secret key
// REDEFINE: %{tag} = PREFETCH
// RUN: %{found}
void prefetch(uint8_t key, const uint64_t *words)
{
    // PREFETCH: flows.c:[[#@LINE+1]]: an address
    __builtin_prefetch(words + key);
}

// REDEFINE: %{ask} = -f divisions --secret key
// REDEFINE: %{tag} = DIVIDE
// RUN: %{found}
void divisions(unsigned key, volatile int *whole, volatile double *real, volatile long double *wide)
{
    // DIVIDE: flows.c:[[#@LINE+1]]: a division
    *whole = *whole % (int)(key | 1);
    // DIVIDE: flows.c:[[#@LINE+1]]: a division
    *real = *real / key;
    // DIVIDE: flows.c:[[#@LINE+1]]: a division
    *wide = key / *wide;
}

// The secret is the ninth argument, on the stack.
// REDEFINE: %{ask} = -f on_the_stack --secret key
// REDEFINE: %{tag} = STACK
// RUN: %{found}
int on_the_stack(long a, long b, long c, long d, long e, long f, long g, long h, uint8_t key)
{
    // STACK: flows.c:[[#@LINE+1]]: an address
    return table[key] + (int)(a + b + c + d + e + f + g + h);
}
