// Functions that have no leak, each for a reason that plain dependence tracking would miss.
//
// RUN: %clang -O0 -g -c %s -o %t.0.o
// RUN: %clang -O2 -g -c %s -o %t.2.o
// RUN: %gcc -O2 -g -c %s -o %t.gcc.o
// DEFINE: %{ask} =
// DEFINE: %{proved} = %linewise leaks %t.0.o %{ask} && %linewise leaks %t.2.o %{ask} && \
// DEFINE:   %linewise leaks %t.gcc.o %{ask}
#include <stddef.h>
#include <stdint.h>

volatile uint8_t table[256];

static unsigned hide(unsigned value)
{
    __asm__("" : "+r"(value));
    return value;
}

// REDEFINE: %{ask} = -f cancels_by_folding --secret key
// RUN: %{proved}
int cancels_by_folding(unsigned key, unsigned data)
{
    return table[(hide(key ^ data) ^ key) & 255];
}

// REDEFINE: %{ask} = -f cancels_by_solving --secret key
// RUN: %{proved}
int cancels_by_solving(unsigned key, unsigned data)
{
    unsigned index = hide(key & data) + hide(~key & data), moved = 0;
    if (index & 1)
        moved = table[1];
    return table[(index + moved) & 255];
}

// The hash is far beyond the solver.
// REDEFINE: %{ask} = -f cancels_after_a_hash --secret key
// RUN: %{proved}
int cancels_after_a_hash(unsigned key, unsigned data)
{
    for (unsigned i = 0; i < 200; i++)
        key = (key ^ key >> 15) * 0x2c1b3c6d + i;
    return table[(hide(key + data) - key) & 255];
}

// REDEFINE: %{ask} = -f other_bits --secret key
// RUN: %{proved}
int other_bits(uint8_t key, uint8_t data)
{
    return table[hide((unsigned)key << 8 | data) & 255];
}

// REDEFINE: %{ask} = -f unreachable_leak --secret key
// RUN: %{proved}
int unreachable_leak(uint8_t key, unsigned data)
{
    return hide(data * data) % 4 == 2 ? table[key] : 0;
}

// REDEFINE: %{ask} = -f other_bytes --secret 'key[0:4]'
// RUN: %{proved}
// REDEFINE: %{ask} = -f other_bytes --secret 'key[0:8]' --public 'key[4]'
// RUN: %{proved}
int other_bytes(const uint8_t *key)
{
    return key[3] + table[key[4]];
}

// REDEFINE: %{ask} = -f any_length --secret 'key[0:length]'
// RUN: %{proved}
int any_length(const uint8_t *key, const uint8_t *given, size_t length)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= key[i] ^ given[i];
    return difference;
}

// REDEFINE: %{ask} = -f nested_lengths --secret 'key[0:16]'
// RUN: %{proved}
void nested_lengths(uint8_t *data, size_t length, const uint8_t *key)
{
    while (length) {
        uint8_t stream[16];
        size_t taken = length < sizeof stream ? length : sizeof stream;
        for (size_t i = 0; i < taken; i++)
            stream[i] = (uint8_t)(key[i] + length);
        for (size_t i = 0; i < taken; i++)
            *data++ ^= stream[i];
        length -= taken;
    }
}

// REDEFINE: %{ask} = -f list --secret key
// RUN: %{proved}
struct node {
    struct node *next;
    unsigned value;
};

unsigned list(const struct node *node, unsigned key)
{
    for (; node; node = node->next)
        key ^= table[node->value & 255];
    return key;
}

// REDEFINE: %{ask} = -f swapped_buffers --secret key
// RUN: %{proved}
int swapped_buffers(uint8_t *given, uint8_t key, unsigned rounds, const uint8_t *index)
{
    uint8_t own[4], *from = given, *to = own;
    while (rounds--) {
        uint8_t *written = to;
        to[rounds & 3] = from[0] ^ key;
        to = from, from = written;
    }
    return table[*index];
}

// 2^40 paths.
// REDEFINE: %{ask} = -f many_paths --secret key
// RUN: %{proved}
unsigned many_paths(uint64_t flags, unsigned key)
{
    for (unsigned i = 0; i < 40; i++)
        if (flags >> i & 1)
            key = key * 3 + table[i];
    return key;
}

// REDEFINE: %{ask} = -f public_switch --secret key
// RUN: %{proved}
unsigned public_switch(const uint8_t *code, unsigned key)
{
    for (;; code++) {
        switch (*code) {
        case 0:
            return key;
        case 1:
            key += table[1];
            break;
        case 2:
            key ^= table[7];
            break;
        case 3:
            key *= table[3];
            break;
        case 4:
            key -= table[9];
            break;
        case 5:
            key <<= table[4] & 7;
        }
    }
}

// REDEFINE: %{ask} = -f realigned --secret key
// RUN: %{proved}
int realigned(uint8_t key, uint8_t data)
{
    _Alignas(64) volatile uint8_t bytes[2] = {key, data};
    return table[bytes[1]];
}

// REDEFINE: %{ask} = -f assumed --secret key --assume 'mode < 2'
// RUN: %{proved}
// REDEFINE: %{ask} = -f assumed --secret key --assume 'key == 7'
// RUN: %{proved}
int assumed(uint8_t key, unsigned mode)
{
    return mode > 5 ? table[key] : 0;
}
