/* The string comparisons of SSE4.2. Each matches a pattern, the first operand, against a text, the
 * second, and finds one truth value for each character of the text. */
#include "x86/flags.h"
#include "x86/vector.h"

/* Variants. */
enum {
    EXPLICIT_LENGTHS = 1,
    GIVES_MASK = 2,
};

/* Bits of the immediate. */
enum {
    WORDS = 1,
    SIGNED = 2,
    MATCHER_SHIFT = 2,
    INVERT = 16,
    INVERT_ONLY_INSIDE = 32,
    LAST_OR_WIDE = 64, /* the index of the last match, or a mask of whole characters */
};

typedef struct string {
    x86_vector characters;
    lw_term *inside[X86_MAX_LANES]; /* whether each comes before the end */
} string;

typedef lw_term *matcher(x86_lifter *x, const string *pattern, const string *text, unsigned place);

static string read_string(x86_lifter *x, unsigned operand, lw_x86_slot length_slot)
{
    lw_terms *t = x->terms;
    string result = {.characters =
                         x86_read_vector(x, operand, x86_immediate_byte(x) & WORDS ? 16 : 8)};
    lw_term *length = x86_get(x, length_slot, x->instruction.info.operand_width);
    length = x86_negate_if(t, x86_is_negative(t, length), length);
    lw_term *inside = lw_const(t, 1, 1);
    for (unsigned i = 0; i < result.characters.count; i++) {
        inside = x->rule->variant & EXPLICIT_LENGTHS
                     ? lw_ult(t, x86_like(t, length, i), length)
                     : x86_and_not(t, x86_is_zero(t, result.characters.lanes[i]), inside);
        result.inside[i] = inside;
    }
    return result;
}

static lw_term *is_same(lw_terms *t, const string *a, unsigned i, const string *b, unsigned j)
{
    return lw_eq(t, a->characters.lanes[i], b->characters.lanes[j]);
}

static lw_term *is_in_set(x86_lifter *x, const string *pattern, const string *text, unsigned place)
{
    lw_terms *t = x->terms;
    lw_term *found = lw_const(t, 0, 1);
    for (unsigned i = 0; i < pattern->characters.count; i++)
        found = lw_or(t, found, lw_and(t, pattern->inside[i], is_same(t, pattern, i, text, place)));
    return lw_and(t, found, text->inside[place]);
}

static lw_term *is_in_range(x86_lifter *x, const string *pattern, const string *text,
                            unsigned place)
{
    lw_terms *t = x->terms;
    x86_combiner *at_most = x86_immediate_byte(x) & SIGNED ? lw_sle : lw_ule;
    lw_term *const *bounds = pattern->characters.lanes;
    lw_term *character = text->characters.lanes[place], *found = lw_const(t, 0, 1);
    for (unsigned i = 0; i < pattern->characters.count; i += 2) {
        lw_term *within =
            lw_and(t, at_most(t, bounds[i], character), at_most(t, character, bounds[i + 1]));
        found = lw_or(t, found, lw_and(t, pattern->inside[i + 1], within));
    }
    return lw_and(t, found, text->inside[place]);
}

static lw_term *agrees(x86_lifter *x, const string *pattern, const string *text, unsigned place)
{
    lw_terms *t = x->terms;
    return lw_ite(t, pattern->inside[place],
                  lw_and(t, text->inside[place], is_same(t, pattern, place, text, place)),
                  lw_not(t, text->inside[place]));
}

static lw_term *starts_match(x86_lifter *x, const string *pattern, const string *text,
                             unsigned place)
{
    lw_terms *t = x->terms;
    lw_term *matches = lw_const(t, 1, 1);
    for (unsigned i = 0; place + i < text->characters.count; i++) {
        lw_term *same = lw_and(t, text->inside[place + i], is_same(t, pattern, i, text, place + i));
        matches = lw_and(t, matches, lw_or(t, lw_not(t, pattern->inside[i]), same));
    }
    return matches;
}

static x86_vector match(x86_lifter *x, const string *pattern, const string *text)
{
    static matcher *const matchers[] = {is_in_set, is_in_range, agrees, starts_match};
    lw_terms *t = x->terms;
    unsigned control = x86_immediate_byte(x);
    x86_vector truths = {.count = text->characters.count};
    for (unsigned i = 0; i < truths.count; i++) {
        truths.lanes[i] = matchers[control >> MATCHER_SHIFT & 3](x, pattern, text, i);
        if (control & INVERT)
            truths.lanes[i] =
                lw_xor(t, truths.lanes[i],
                       control & INVERT_ONLY_INSIDE ? text->inside[i] : lw_const(t, 1, 1));
    }
    return truths;
}

static void give_mask(x86_lifter *x, x86_vector truths)
{
    if (x86_immediate_byte(x) & LAST_OR_WIDE)
        for (unsigned i = 0; i < truths.count; i++)
            truths.lanes[i] = lw_sext(x->terms, truths.lanes[i], X86_XMM_BITS / truths.count);
    x86_set_vector(x, ZYDIS_REGISTER_XMM0, truths);
}

static void give_index(x86_lifter *x, lw_term *bits)
{
    lw_terms *t = x->terms;
    lw_term *index = lw_unary(t, LW_OP_CTZ, bits);
    if (x86_immediate_byte(x) & LAST_OR_WIDE)
        index = lw_ite(t, x86_is_zero(t, bits), x86_like(t, bits, bits->width),
                       lw_sub(t, x86_like(t, bits, bits->width - 1), lw_unary(t, LW_OP_CLZ, bits)));
    x86_set(x, LW_X86_RCX, lw_zext(t, index, 64));
}

static void lift_compare_strings(x86_lifter *x)
{
    lw_terms *t = x->terms;
    string pattern = read_string(x, 0, LW_X86_RAX), text = read_string(x, 1, LW_X86_RDX);
    x86_vector truths = match(x, &pattern, &text);
    lw_term *bits = x86_regroup(t, truths, truths.count).lanes[0];
    if (x->rule->variant & GIVES_MASK)
        give_mask(x, truths);
    else
        give_index(x, bits);

    unsigned last = truths.count - 1;
    x86_flags flags =
        x86_plain_flags(t, lw_not(t, x86_is_zero(t, bits)), lw_not(t, text.inside[last]));
    flags.sign = lw_not(t, pattern.inside[last]);
    flags.less = lw_xor(t, flags.sign, truths.lanes[0]);
    x86_set_flags(x, flags);
}

#define COMPARISON(name, kind)                                                                     \
    X86_SSE(name, lift_compare_strings, .alignment = X86_ALIGNED_NEVER, .variant = (kind))

const x86_rule x86_vector_text_rules[] = {
    COMPARISON(PCMPISTRI, 0),
    COMPARISON(PCMPISTRM, GIVES_MASK),
    COMPARISON(PCMPESTRI, EXPLICIT_LENGTHS),
    COMPARISON(PCMPESTRM, EXPLICIT_LENGTHS | GIVES_MASK),
    {0},
};
