/* The SHA extensions, with the names of FIPS 180-4. SHA-1 keeps its first word in the highest lane,
 * and SHA-256's schedule keeps it in the lowest. */
#include "x86/vector.h"

static lw_term *rotate_left(lw_terms *t, lw_term *a, unsigned count)
{
    return lw_binary_const(t, LW_OP_ROTL, a, count);
}

static lw_term *rotate_right(lw_terms *t, lw_term *a, unsigned count)
{
    return rotate_left(t, a, 32 - count);
}

static lw_term *choice(lw_terms *t, lw_term *a, lw_term *b, lw_term *c)
{
    return lw_xor(t, lw_and(t, a, b), x86_and_not(t, a, c));
}

static lw_term *parity(lw_terms *t, lw_term *a, lw_term *b, lw_term *c)
{
    return lw_xor(t, lw_xor(t, a, b), c);
}

static lw_term *majority(lw_terms *t, lw_term *a, lw_term *b, lw_term *c)
{
    return parity(t, lw_and(t, a, b), lw_and(t, a, c), lw_and(t, b, c));
}

static lw_term *sum(lw_terms *t, lw_term *a, lw_term *b, lw_term *c)
{
    return lw_add(t, lw_add(t, a, b), c);
}

static void lift_sha1_rounds(x86_lifter *x)
{
    static const struct {
        lw_term *(*function)(lw_terms *, lw_term *, lw_term *, lw_term *);
        uint32_t constant;
    } stages[] = {
        {choice, 0x5a827999}, {parity, 0x6ed9eba1}, {majority, 0x8f1bbcdc}, {parity, 0xca62c1d6}};
    lw_terms *t = x->terms;
    unsigned stage = x86_immediate_byte(x) % LW_COUNT(stages);
    x86_vector state = x86_first_source(x), words = x86_second_source(x);
    lw_term *e = lw_const(t, 0, 32); /* the first word has it added already */
    for (unsigned i = words.count; i-- > 0;) {
        lw_term *a = state.lanes[3], *b = state.lanes[2], *c = state.lanes[1], *d = state.lanes[0];
        lw_term *input = x86_plus(t, lw_add(t, words.lanes[i], e), stages[stage].constant);
        lw_term *next = sum(t, rotate_left(t, a, 5), stages[stage].function(t, b, c, d), input);
        state = (x86_vector){4, {c, rotate_left(t, b, 30), a, next}};
        e = d;
    }
    x86_write_vector(x, 0, state);
}

static void lift_sha1_next_e(x86_lifter *x)
{
    lw_term *e = rotate_left(x->terms, x86_first_source(x).lanes[3], 30);
    x86_vector words = x86_second_source(x);
    words.lanes[3] = lw_add(x->terms, words.lanes[3], e);
    x86_write_vector(x, 0, words);
}

static void lift_sha1_begin_schedule(x86_lifter *x)
{
    x86_vector early = x86_first_source(x), late = x86_second_source(x), result = early;
    for (unsigned i = 0; i < 4; i++)
        result.lanes[i] =
            lw_xor(x->terms, early.lanes[i], i < 2 ? late.lanes[i + 2] : early.lanes[i - 2]);
    x86_write_vector(x, 0, result);
}

static void lift_sha1_finish_schedule(x86_lifter *x)
{
    x86_vector words = x86_first_source(x), previous = x86_second_source(x);
    for (unsigned i = 4; i-- > 0;) {
        lw_term *three_back = i ? previous.lanes[i - 1] : words.lanes[3];
        words.lanes[i] = rotate_left(x->terms, lw_xor(x->terms, words.lanes[i], three_back), 1);
    }
    x86_write_vector(x, 0, words);
}

static lw_term *big_sigma(lw_terms *t, lw_term *a, unsigned first, unsigned second, unsigned third)
{
    return parity(t, rotate_right(t, a, first), rotate_right(t, a, second),
                  rotate_right(t, a, third));
}

static lw_term *small_sigma(lw_terms *t, lw_term *a, unsigned first, unsigned second,
                            unsigned shift)
{
    return parity(t, rotate_right(t, a, first), rotate_right(t, a, second),
                  lw_binary_const(t, LW_OP_LSHR, a, shift));
}

static void lift_sha256_rounds(x86_lifter *x)
{
    lw_terms *t = x->terms;
    x86_vector cdgh = x86_first_source(x), abef = x86_second_source(x);
    x86_vector words = x86_get_vector(x, ZYDIS_REGISTER_XMM0, 32);
    for (unsigned i = 0; i < 2; i++) {
        lw_term *a = abef.lanes[3], *b = abef.lanes[2], *e = abef.lanes[1], *f = abef.lanes[0];
        lw_term *c = cdgh.lanes[3], *d = cdgh.lanes[2], *g = cdgh.lanes[1], *h = cdgh.lanes[0];
        lw_term *t1 =
            sum(t, big_sigma(t, e, 6, 11, 25), choice(t, e, f, g), lw_add(t, h, words.lanes[i]));
        lw_term *next = sum(t, t1, big_sigma(t, a, 2, 13, 22), majority(t, a, b, c));
        abef = (x86_vector){4, {e, lw_add(t, d, t1), a, next}};
        cdgh = (x86_vector){4, {g, f, c, b}};
    }
    x86_write_vector(x, 0, abef);
}

static void lift_sha256_begin_schedule(x86_lifter *x)
{
    x86_vector words = x86_first_source(x);
    words.lanes[4] = x86_second_source(x).lanes[0];
    for (unsigned i = 0; i < 4; i++)
        words.lanes[i] =
            lw_add(x->terms, words.lanes[i], small_sigma(x->terms, words.lanes[i + 1], 7, 18, 3));
    x86_write_vector(x, 0, words);
}

static void lift_sha256_finish_schedule(x86_lifter *x)
{
    x86_vector words = x86_first_source(x), previous = x86_second_source(x);
    for (unsigned i = 0; i < 4; i++) {
        lw_term *two_back = i < 2 ? previous.lanes[i + 2] : words.lanes[i - 2];
        words.lanes[i] =
            lw_add(x->terms, words.lanes[i], small_sigma(x->terms, two_back, 17, 19, 10));
    }
    x86_write_vector(x, 0, words);
}

const x86_rule x86_hash_rules[] = {
    X86_RULE(SHA1RNDS4, lift_sha1_rounds, .width = 32),
    X86_RULE(SHA1NEXTE, lift_sha1_next_e, .width = 32),
    X86_RULE(SHA1MSG1, lift_sha1_begin_schedule, .width = 32),
    X86_RULE(SHA1MSG2, lift_sha1_finish_schedule, .width = 32),
    X86_RULE(SHA256RNDS2, lift_sha256_rounds, .width = 32),
    X86_RULE(SHA256MSG1, lift_sha256_begin_schedule, .width = 32),
    X86_RULE(SHA256MSG2, lift_sha256_finish_schedule, .width = 32),
    {0},
};
