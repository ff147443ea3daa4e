/* What the evaluator knows about a value. It is one of:
 *  - a number;
 *  - an address: an object and a known offset, whether its type is a pointer or an integer;
 *  - a bundle of those, for a vector, an aggregate or a number of over 64 bits;
 *  - an unknown, which the residual code computes. One that has an object is a vague pointer, to
 *    somewhere in that object. Any other may point into whatever has escaped.
 * The first three are called known. */
#ifndef LINEWISE_SPECIALIZE_VALUE_H
#define LINEWISE_SPECIALIZE_VALUE_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PE_MOST_CHOICES = 16
};

typedef enum pe_kind {
    PE_SCALAR,
    PE_BUNDLE,
    PE_UNKNOWN,
} pe_kind;

typedef struct pe_value {
    union {
        uint64_t bits; /* zero-extended */
        const struct pe_bundle *bundle;
        struct pe_unknown *unknown;
    };
    union {
        struct {
            uint32_t object; /* 0 for none */
            uint32_t kind;
        };
        uint64_t tag; /* zero for a number */
    };
} pe_value;

/* The parts are those of lw_ir_value. */
typedef struct pe_bundle {
    unsigned count;
    pe_value parts[];
} pe_bundle;

/* Whether a value is unknown because we merged several known ones, and could have kept them apart.
 */
typedef struct pe_cause {
    struct pe_variable *variable; /* in which they were merged; NULL if none were */
    bool is_mixed;                /* it depends on run-time input as well */
    uint32_t table_size;          /* of the known data that the variable has indexed, or 0 */
} pe_cause;

typedef struct pe_unknown {
    LLVMValueRef built; /* in the residual code, once that is emitted */
    pe_cause cause;
    unsigned choice_count; /* 0 if it can be anything */
    const pe_value *choices;
    uint32_t array_start, array_end; /* where a vague pointer should be, if it indexes an array */
    uint64_t zeros, ones; /* the bits that are known, as when only some bytes of a load were */
} pe_unknown;

static inline pe_value pe_number(uint64_t bits)
{
    return (pe_value){.bits = bits};
}

static inline pe_value pe_address(uint32_t object, uint64_t offset)
{
    return (pe_value){.bits = offset, .tag = object};
}

/* A value is written as two words. Reading it back as one vector would stall the processor. */
static inline void pe_assign(pe_value *to, const volatile pe_value *from)
{
    uint64_t bits = from->bits, tag = from->tag;
    to->bits = bits;
    to->tag = tag;
}

static inline pe_value pe_moved(pe_value scalar, uint64_t distance)
{
    scalar.bits += distance;
    return scalar;
}

static inline bool pe_is_number(pe_value value)
{
    return !value.tag;
}

static inline bool pe_is_address(pe_value value)
{
    return value.kind == PE_SCALAR && value.object;
}

static inline bool pe_is_unknown(pe_value value)
{
    return value.kind == PE_UNKNOWN;
}

static inline bool pe_is_same(pe_value a, pe_value b)
{
    if (a.kind != PE_BUNDLE || b.kind != PE_BUNDLE)
        return a.tag == b.tag && a.bits == b.bits;
    for (unsigned i = 0; i < a.bundle->count; i++)
        if (!pe_is_same(a.bundle->parts[i], b.bundle->parts[i]))
            return false;
    return true;
}

#endif
