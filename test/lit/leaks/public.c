// Values that come from a secret and are declared public: in the source, and by option.
//
// RUN: %clang -O2 -g -I%root/runtime/include -c %s -o %t.o
// RUN: %gcc -O0 -g -masm=intel -I%root/runtime/include -c %s -o %t.gcc.o
#include <linewise/public.h>
#include <stdbool.h>
#include <stdint.h>

volatile uint8_t table[256];

__attribute__((noinline)) bool matches(const uint8_t *key, const uint8_t *given)
{
    uint8_t difference = 0;
    for (unsigned i = 0; i < 4; i++)
        difference |= key[i] ^ given[i];
    return !difference;
}

// RUN: %linewise leaks %t.o -f marked --secret 'key[0:4]'
// RUN: %linewise leaks %t.gcc.o -f marked --secret 'key[0:4]'
void marked(const uint8_t *key, const uint8_t *given)
{
    bool is_valid = matches(key, given);
    LINEWISE_PUBLIC(is_valid);
    if (is_valid)
        table[0] = 1;
}

// RUN: %exits 1 %linewise leaks %t.o -f unmarked --secret 'key[0:4]'
// RUN: %linewise leaks %t.o -f unmarked --secret 'key[0:4]' --public 'matches()' | FileCheck %s --check-prefix RESULT
// RESULT: public: the result of matches
// RUN: %linewise leaks %t.o -f unmarked --secret 'key[0:4]' --public public.c:%(line+3)
void unmarked(const uint8_t *key, const uint8_t *given)
{
    if (matches(key, given))
        table[0] = 1;
}

// The rest of the secret stays one, and the two inputs agree in what is declared.
// RUN: %exits 1 %linewise leaks %t.o -f partly --secret key --assume 'key > 15' | FileCheck %s --check-prefix PARTLY
// PARTLY-NOT: public.c
// PARTLY: public.c:[[#@LINE+9]]: an address
// PARTLY: key = 0x[[HIGH:.]]{{.$}}
// PARTLY-NEXT: or 0x[[HIGH]]{{.$}}
// PARTLY: partly has 1 leak, and provably no other.
int partly(uint8_t key)
{
    uint8_t high = key >> 4;
    LINEWISE_PUBLIC(high);
    table[high] = 1;
    return table[key];
}

// What follows from a public value is public too.
// RUN: %linewise leaks %t.o -f implied --secret key
int implied(uint8_t key)
{
    uint8_t masked = key ^ 0x5a;
    LINEWISE_PUBLIC(masked);
    return table[key];
}

// A mark counts only on the paths that pass it.
// RUN: %exits 1 %linewise leaks %t.o -f sometimes --secret key
int sometimes(uint8_t key, int reveals)
{
    if (!reveals)
        LINEWISE_PUBLIC(key);
    return table[key];
}

// The manual's example, whose header is found without a flag.
// RUN: %exits 1 %linewise leaks %examples/verify_tag.c -f quick --secret 'tag[0:size]'
// RUN: %linewise leaks %examples/verify_tag.c -f careful --secret 'tag[0:size]'
