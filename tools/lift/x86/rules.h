/* The tables that say how each mnemonic is lifted. One file holds each family. */
#ifndef LINEWISE_X86_RULES_H
#define LINEWISE_X86_RULES_H

#include "x86/decode.h"

typedef struct x86_lifter x86_lifter;
typedef lw_term *x86_combiner(lw_terms *terms, lw_term *a, lw_term *b);

typedef enum x86_alignment {
    X86_ALIGNED_IF_LEGACY, /* a 16-byte operand must be aligned, unless the encoding is VEX */
    X86_ALIGNED_ALWAYS,
    X86_ALIGNED_NEVER,
} x86_alignment;

typedef struct x86_rule {
    ZydisMnemonic mnemonic, vex_mnemonic;
    void (*lift)(x86_lifter *x);
    x86_alignment alignment;

    /* For `lift`, which says what they mean. */
    unsigned width; /* of a lane */
    bool scalar;    /* only the lowest lane is computed; the rest are the first source's */
    unsigned variant;
    lw_op op;
    x86_combiner *combine;
} x86_rule;

/* A row: the mnemonic, the function that lifts it, and any other fields by name. */
#define X86_RULE(name, ...) {.mnemonic = ZYDIS_MNEMONIC_##name, .lift = __VA_ARGS__}

/* A row for an SSE mnemonic and for its twin in AVX. */
#define X86_SSE(name, ...) X86_RULE(name, __VA_ARGS__, .vex_mnemonic = ZYDIS_MNEMONIC_V##name)

/* Rows for the SSE mnemonics that are `stem` and a letter for the width of their lanes. */
#define X86_SMALL_LANES(stem, ...)                                                                 \
    X86_SSE(stem##B, __VA_ARGS__, .width = 8), X86_SSE(stem##W, __VA_ARGS__, .width = 16)
#define X86_EACH_LANE(stem, ...)                                                                   \
    X86_SMALL_LANES(stem, __VA_ARGS__), X86_SSE(stem##D, __VA_ARGS__, .width = 32),                \
        X86_SSE(stem##Q, __VA_ARGS__, .width = 64)

/* The same for floats and doubles. */
#define X86_PACKED(stem, ...)                                                                      \
    X86_SSE(stem##PS, __VA_ARGS__, .width = 32), X86_SSE(stem##PD, __VA_ARGS__, .width = 64)

/* Rows for the sixteen mnemonics that are `stem` and a condition. */
#define X86_CONDITIONAL(stem, lift)                                                                \
    X86_RULE(stem##O, lift), X86_RULE(stem##NO, lift), X86_RULE(stem##B, lift),                    \
        X86_RULE(stem##NB, lift), X86_RULE(stem##Z, lift), X86_RULE(stem##NZ, lift),               \
        X86_RULE(stem##BE, lift), X86_RULE(stem##NBE, lift), X86_RULE(stem##S, lift),              \
        X86_RULE(stem##NS, lift), X86_RULE(stem##P, lift), X86_RULE(stem##NP, lift),               \
        X86_RULE(stem##L, lift), X86_RULE(stem##NL, lift), X86_RULE(stem##LE, lift),               \
        X86_RULE(stem##NLE, lift)

/* Each ends with a zeroed row. */
extern const x86_rule x86_move_rules[], x86_arithmetic_rules[], x86_control_rules[],
    x86_shift_rules[], x86_multiply_rules[], x86_bit_rules[], x86_string_rules[],
    x86_system_rules[], x86_vector_move_rules[], x86_vector_integer_rules[],
    x86_vector_shuffle_rules[], x86_vector_float_rules[], x86_vector_masked_rules[],
    x86_vector_text_rules[], x86_vector_convert_rules[], x86_cipher_rules[], x86_hash_rules[],
    x86_x87_rules[];

/* All of them, and then NULL. */
extern const x86_rule *const x86_families[];

/* NULL if we cannot lift the instruction. */
const x86_rule *x86_find_rule(const x86_instruction *instruction);

#endif
