/* AES-NI, after FIPS 197, and carry-less multiplication. The state is in columns of 32 bits. */
#include "x86/vector.h"

/* Variants. */
enum {
    INVERSE = 1,
    LAST_ROUND = 2,
};

enum {
    FIELD_SIZE = 256,
    FIELD_POLYNOMIAL = 0x11b,
    /* The first column of each mixing matrix, from its low byte. */
    NO_MIXING = 0x00000001,
    MIXING = 0x03010102,
    INVERSE_MIXING = 0x0b0d090e,
    /* Integer products of every fifth bit have room for their carries in the four between. */
    SPACING = 5,
};

static unsigned field_product(unsigned a, unsigned b)
{
    unsigned product = 0;
    for (; b; b >>= 1, a = a << 1 ^ (a & 0x80 ? FIELD_POLYNOMIAL : 0))
        product ^= b & 1 ? a : 0;
    return product;
}

static uint8_t affine(unsigned byte)
{
    unsigned spread = byte ^ byte << 1 ^ byte << 2 ^ byte << 3 ^ byte << 4;
    return (uint8_t)(spread ^ spread >> 8 ^ 0x63);
}

/* The powers of 3 are all the field but 0, and those of 0xf6 are their inverses. */
static void make_box(uint8_t box[FIELD_SIZE], bool inverse)
{
    unsigned power = 0, reciprocal = 0;
    for (unsigned i = 0; i < FIELD_SIZE; i++) {
        uint8_t image = affine(reciprocal);
        box[inverse ? image : power] = inverse ? (uint8_t)power : image;
        power = i ? field_product(power, 3) : 1;
        reciprocal = i ? field_product(reciprocal, 0xf6) : 1;
    }
}

/* What each byte of the top row adds to its column, through `box` unless that is NULL. */
static const lw_table *column_table(lw_terms *t, const uint8_t *box, uint32_t mixing)
{
    uint8_t bytes[FIELD_SIZE][4];
    for (unsigned i = 0; i < FIELD_SIZE; i++)
        for (unsigned row = 0; row < 4; row++)
            bytes[i][row] = (uint8_t)field_product(box ? box[i] : i, mixing >> 8 * row & UINT8_MAX);
    return lw_table_new(t, (const uint8_t *)bytes, sizeof bytes);
}

static const lw_table *round_table(lw_terms *t, unsigned variant)
{
    uint8_t box[FIELD_SIZE];
    make_box(box, variant & INVERSE);
    uint32_t mixing = variant & INVERSE ? INVERSE_MIXING : MIXING;
    return column_table(t, box, variant & LAST_ROUND ? NO_MIXING : mixing);
}

/* Column number `column` after `table`, with each row shifted `shift` more than the one above. */
static lw_term *transform(lw_terms *t, const lw_table *table, const x86_vector *state,
                          unsigned column, unsigned shift)
{
    lw_term *sum = lw_const(t, 0, 32);
    for (unsigned row = 0; row < 4; row++) {
        lw_term *source = state->lanes[column - column % 4 + (column + row * shift) % 4];
        unsigned bit = 8 * row;
        lw_term *byte = lw_zext(t, lw_extract(t, source, bit, 8), 64);
        lw_term *share = lw_lookup(t, table, lw_binary_const(t, LW_OP_MUL, byte, 4), 32);
        sum = lw_xor(t, sum, lw_binary_const(t, LW_OP_ROTL, share, bit));
    }
    return sum;
}

static void lift_round(x86_lifter *x)
{
    const lw_table *table = round_table(x->terms, x->rule->variant);
    unsigned shift = x->rule->variant & INVERSE ? 3 : 1;
    x86_vector state = x86_first_source(x), key = x86_second_source(x);
    for (unsigned i = 0; i < key.count; i++)
        key.lanes[i] = lw_xor(x->terms, key.lanes[i], transform(x->terms, table, &state, i, shift));
    x86_write_vector(x, 0, key);
}

static void lift_unmix(x86_lifter *x)
{
    const lw_table *table = column_table(x->terms, NULL, INVERSE_MIXING);
    x86_vector state = x86_second_source(x), result = state;
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = transform(x->terms, table, &state, i, 0);
    x86_write_vector(x, 0, result);
}

static void lift_assist_key(x86_lifter *x)
{
    lw_terms *t = x->terms;
    const lw_table *table = round_table(t, LAST_ROUND);
    x86_vector key = x86_second_source(x), result = key;
    for (unsigned i = 0; i < result.count; i += 2) {
        result.lanes[i] = transform(t, table, &key, i + 1, 0);
        lw_term *rotated = lw_binary_const(t, LW_OP_ROTL, result.lanes[i], 24);
        result.lanes[i + 1] = lw_binary_const(t, LW_OP_XOR, rotated, x86_immediate_byte(x));
    }
    x86_write_vector(x, 0, result);
}

/* The bits of `a` whose numbers are `residue` modulo the spacing, if its lowest is bit `base`. */
static lw_term *spaced_bits(lw_terms *t, lw_term *a, unsigned base, unsigned residue)
{
    uint64_t mask = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        mask |= (uint64_t)((base + bit) % SPACING == residue) << bit;
    return lw_binary_const(t, LW_OP_AND, a, mask);
}

/* The 64 bits of the carry-less product from bit `base`, which is 0 or 64. */
static lw_term *carryless_half(lw_terms *t, lw_term *a, lw_term *b, unsigned base)
{
    lw_term *result = lw_const(t, 0, 64);
    for (unsigned residue = 0; residue < SPACING; residue++) {
        lw_term *sum = lw_const(t, 0, 64);
        for (unsigned i = 0; i < SPACING; i++)
            sum = lw_xor(t, sum,
                         lw_binary(t, base ? LW_OP_UMUL_HIGH : LW_OP_MUL, spaced_bits(t, a, 0, i),
                                   spaced_bits(t, b, 0, (SPACING + residue - i) % SPACING)));
        result = lw_or(t, result, spaced_bits(t, sum, base, residue));
    }
    return result;
}

static void lift_carryless_multiply(x86_lifter *x)
{
    unsigned control = x86_immediate_byte(x);
    x86_vector a = x86_first_source(x), b = x86_second_source(x), result = a;
    for (unsigned i = 0; i < result.count; i++)
        result.lanes[i] = carryless_half(x->terms, a.lanes[i - i % 2 + (control & 1)],
                                         b.lanes[i - i % 2 + (control >> 4 & 1)], i % 2 * 64);
    x86_write_vector(x, 0, result);
}

const x86_rule x86_cipher_rules[] = {
    X86_SSE(AESENC, lift_round, .width = 32),
    X86_SSE(AESENCLAST, lift_round, .width = 32, .variant = LAST_ROUND),
    X86_SSE(AESDEC, lift_round, .width = 32, .variant = INVERSE),
    X86_SSE(AESDECLAST, lift_round, .width = 32, .variant = INVERSE | LAST_ROUND),
    X86_SSE(AESIMC, lift_unmix, .width = 32),
    X86_SSE(AESKEYGENASSIST, lift_assist_key, .width = 32),
    X86_SSE(PCLMULQDQ, lift_carryless_multiply, .width = 64),
    {0},
};
