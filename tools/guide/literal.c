/* The values and types of C's integer, floating and character constants. */
#include "guide/value.h"

#include "support/bits.h"
#include "support/escape.h"

#include <ctype.h>
#include <errno.h>

static bool not_a_number(lw_guide *guide, const lw_token *token)
{
    return LW_FAIL_AT(&guide->source, token, "'%s' is not a number as C writes them", token->text);
}

static bool floating(lw_guide *guide, const lw_token *token, lw_guide_value *value)
{
    char *suffix;
    double wide = strtod(token->text, &suffix);
    float narrow = strtof(token->text, NULL);
    uint64_t bits = 0;
    if (*suffix && strcasecmp(suffix, "f") != 0)
        return not_a_number(guide, token);
    const lw_type *type = *suffix ? &lw_c_float : &lw_c_double;
    memcpy(&bits, *suffix ? (void *)&narrow : (void *)&wide, type->size);
    *value = lw_c_constant(guide, type, bits);
    return true;
}

static bool is_integer_suffix(const char *suffix)
{
    static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
    for (size_t i = 0; i < LW_COUNT(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

/* The first type that holds it. A decimal constant is unsigned only if it says so, or must be. */
static const lw_type *integer_type(uint64_t number, const char *suffix, bool decimal)
{
    bool is_unsigned = strpbrk(suffix, "uU"), is_long = strpbrk(suffix, "lL");
    uint64_t narrow_limit = decimal && !is_unsigned ? INT32_MAX : UINT32_MAX;
    unsigned size = is_long || number > narrow_limit ? 8 : 4;
    is_unsigned |= number >= lw_sign_bit(8 * size);
    return lw_c_integer(is_unsigned ? LW_TYPE_UNSIGNED : LW_TYPE_SIGNED, size);
}

bool lw_c_number(lw_guide *guide, const lw_token *token, lw_guide_value *value)
{
    const char *text = token->text;
    if (strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eE"))
        return floating(guide, token, value);
    bool binary = strncasecmp(text, "0b", 2) == 0 && (text[2] == '0' || text[2] == '1');
    char *suffix;
    errno = 0;
    uint64_t number = binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    if (errno == ERANGE)
        return LW_FAIL_AT(&guide->source, token, "%s does not fit in 64 bits", text);
    if (!binary && isdigit((unsigned char)*suffix))
        return LW_FAIL_AT(&guide->source, token,
                          "%s starts with 0, so it is octal, which has no digit %c", text, *suffix);
    if (!is_integer_suffix(suffix))
        return not_a_number(guide, token);
    *value = lw_c_constant(guide, integer_type(number, suffix, text[0] != '0'), number);
    return true;
}

bool lw_c_character(lw_guide *guide, const lw_token *token, lw_guide_value *value)
{
    const char *text = token->text + 1, *end = text + 1;
    uint64_t byte = *text == '\\' ? lw_escaped(text + 1, &end) : (unsigned char)*text;
    if (strcmp(end, "'") != 0)
        return LW_FAIL_AT(&guide->source, token, "a character constant holds exactly one byte");
    if (byte > UINT8_MAX)
        return LW_FAIL_AT(&guide->source, token, "this escape sequence does not stand for a byte");
    *value = lw_c_constant(guide, lw_c_integer(LW_TYPE_SIGNED, 4), (uint64_t)lw_signed(byte, 8));
    return true;
}
