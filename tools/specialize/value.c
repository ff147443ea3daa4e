/* Reads the VALUE of a NAME=VALUE as a constant of the right type. Nothing is converted silently:
 * a number must fit, and a string needs a pointer to characters. */
#include "session.h"

#include "support/bits.h"
#include "support/escape.h"

#include <ctype.h>
#include <dwarf.h>
#include <errno.h>
#include <math.h>

lw_llvm_type lw_plain_type(LLVMMetadataRef type)
{
    while (type) {
        lw_llvm_type described = lw_llvm_describe_type(type);
        if (described.tag != DW_TAG_typedef && described.tag != DW_TAG_const_type &&
            described.tag != DW_TAG_volatile_type && described.tag != DW_TAG_restrict_type &&
            described.tag != DW_TAG_atomic_type)
            return described;
        type = described.base;
    }
    return (lw_llvm_type){0};
}

typedef struct integer {
    uint64_t magnitude;
    bool is_negative, is_bits; /* written as a bit pattern, and so of either sign */
} integer;

static bool parse_character(const char *text, integer *value)
{
    const char *end = text + 2;
    uint64_t byte = text[1] == '\\' && text[2] ? lw_escaped(text + 2, &end) : (uint8_t)text[1];
    *value = (integer){byte, false, true};
    return text[1] && byte <= UINT8_MAX && strcmp(end, "'") == 0;
}

static bool parse_digits(const char *text, integer *value)
{
    value->is_negative = *text == '-';
    text += *text == '-' || *text == '+';
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix;
    errno = 0;
    value->magnitude = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
    value->is_bits = *text == '0' && !value->is_negative;
    return isdigit((unsigned char)text[is_binary ? 2 : 0]) && !errno &&
           !suffix[strspn(suffix, "uUlL")];
}

static bool parse_integer(lw_session *session, const char *text, integer *value)
{
    int64_t enumerator = strcmp(text, "true") == 0;
    if (*text == '\'')
        return parse_character(text, value);
    if (!enumerator && strcmp(text, "false") != 0 &&
        !lw_llvm_find_enumerator(session->module, text, &enumerator))
        return parse_digits(text, value);
    *value = (integer){enumerator < 0 ? -(uint64_t)enumerator : (uint64_t)enumerator,
                       enumerator < 0, enumerator >= 0};
    return true;
}

static bool fits(integer value, unsigned width, lw_llvm_type type)
{
    bool is_signed = type.encoding == DW_ATE_signed || type.encoding == DW_ATE_signed_char;
    bool is_unsigned = type.encoding == DW_ATE_unsigned || type.encoding == DW_ATE_unsigned_char;
    if (type.encoding == DW_ATE_boolean || width == 1)
        return value.magnitude <= !value.is_negative;
    if (value.is_negative && value.magnitude)
        return !is_unsigned && (width > 64 || value.magnitude <= lw_sign_bit(width));
    return value.magnitude <= lw_mask(is_signed && !value.is_bits ? width - 1 : width);
}

static const char *kind_of_text(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    if (*text == '"')
        return "a string";
    return end > text && strpbrk(text, ".eE") ? "a floating-point number" : NULL;
}

static bool integer_value(lw_session *session, const lw_recipient *recipient, const char *text,
                          lw_known *known, lw_error *error)
{
    integer value = {0};
    lw_llvm_type type = lw_plain_type(recipient->source_type);
    unsigned width = LLVMGetIntTypeWidth(recipient->type);
    if (!parse_integer(session, text, &value))
        return LW_FAIL(error, "%s has an integer type, but %s is %s", recipient->name, text,
                       kind_of_text(text) ? kind_of_text(text)
                                          : "not an integer of up to 64 bits or an enumerator");
    if (!fits(value, width, type))
        return LW_FAIL(error, "%s does not fit the type of %s, %s", text, recipient->name,
                       type.name ? type.name : lw_arena_format(&session->arena, "i%u", width));
    known->value = LLVMConstInt(
        recipient->type, (value.is_negative ? -value.magnitude : value.magnitude) & lw_mask(width),
        value.is_negative && width > 64);
    return true;
}

/* As in C, a constant is a double unless it ends in f, and is then converted. */
static bool floating_value(const lw_recipient *recipient, const char *text, lw_known *known,
                           lw_error *error)
{
    char *suffix;
    double value = strtod(text, &suffix);
    bool is_float = LLVMGetTypeKind(recipient->type) == LLVMFloatTypeKind;
    if (suffix == text || (*suffix && strcasecmp(suffix, "f") != 0))
        return LW_FAIL(error, "%s has a floating-point type, but %s is not a number",
                       recipient->name, text);
    if (*suffix)
        value = strtof(text, NULL);
    if (isinf(is_float ? (float)value : value) && !strpbrk(text, "iI"))
        return LW_FAIL(error, "%s does not fit the type of %s", text, recipient->name);
    known->value = LLVMConstReal(recipient->type, value);
    return true;
}

typedef LW_VECTOR(char) bytes;

static bool parse_string(const char *text, bytes *string, lw_error *error)
{
    const char *next = text + 1;
    while (*next && *next != '"') {
        uint64_t byte = (uint8_t)*next++;
        if (byte == '\\' && *next && (byte = lw_escaped(next, &next)) > UINT8_MAX)
            return LW_FAIL(error, "an escape sequence does not stand for a byte; write a "
                                  "backslash as \\\\");
        LW_PUSH(*string, (char)byte);
    }
    LW_PUSH(*string, '\0');
    return strcmp(next, "\"") == 0 ||
           LW_FAIL(error, "the string must end at its second quote; write any other as \\\"");
}

/* For an array, the string is padded to fill it. */
static bool string_value(lw_session *session, const lw_recipient *recipient, const char *text,
                         lw_known *known, lw_error *error)
{
    lw_llvm_type element = lw_plain_type(lw_plain_type(recipient->source_type).base);
    bool is_array = LLVMGetTypeKind(recipient->type) == LLVMArrayTypeKind;
    if ((element.tag && (element.tag != DW_TAG_base_type || element.bit_size != 8)) ||
        (is_array &&
         LLVMGetElementType(recipient->type) != LLVMInt8TypeInContext(session->context)))
        return LW_FAIL(error, "the type of %s is not one of characters, so it cannot be a string",
                       recipient->name);
    bytes string = {0};
    bool is_valid = parse_string(text, &string, error);
    if (is_valid && is_array) {
        is_valid = string.count <= LLVMGetArrayLength2(recipient->type) ||
                   LW_FAIL(error, "the string does not fit in %s", recipient->name);
        LW_EXTEND(string, LLVMGetArrayLength2(recipient->type));
    }
    if (is_valid)
        known->value =
            LLVMConstStringInContext2(session->context, string.items, string.count, true);
    known->is_contents = !is_array;
    free(string.items);
    return is_valid;
}

static bool pointer_value(lw_session *session, const lw_recipient *recipient, const char *text,
                          lw_known *known, lw_error *error)
{
    if (strcmp(text, "0") == 0 || strcmp(text, "NULL") == 0 || strcmp(text, "nullptr") == 0) {
        known->value = LLVMConstNull(recipient->type);
        return true;
    }
    const char *name = text + (*text == '&');
    if (isdigit((unsigned char)text[*text == '-']))
        return LW_FAIL(error,
                       "%s has a pointer type, so its value is NULL, a string or a global's name; "
                       "for the number that it points at, write *%s=%s",
                       recipient->name, recipient->name, text);
    known->value = lw_find_global(session->module, name, LLVMIsAGlobalValue);
    if (!known->value)
        return LW_FAIL(error, "no one global is called '%s' (a string goes in double quotes)%s",
                       name, lw_suggest_global(session, name, LLVMIsAGlobalValue));
    bool wants_code =
        lw_plain_type(lw_plain_type(recipient->source_type).base).tag == DW_TAG_subroutine_type;
    if (wants_code && LLVMIsAGlobalVariable(known->value))
        return LW_FAIL(error, "the type of %s points at a function, but %s is a variable",
                       recipient->name, name);
    return !LLVMIsAGlobalVariable(known->value) || !LLVMIsThreadLocal(known->value) ||
           LW_FAIL(error, "%s is thread-local, so it has no one address", name);
}

bool lw_parse_value(lw_session *session, const lw_recipient *recipient, const char *text,
                    lw_known *known, lw_error *error)
{
    switch (LLVMGetTypeKind(recipient->type)) {
    case LLVMIntegerTypeKind:
        return integer_value(session, recipient, text, known, error);
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return floating_value(recipient, text, known, error);
    case LLVMPointerTypeKind:
        return (*text == '"' ? string_value : pointer_value)(session, recipient, text, known,
                                                             error);
    default:
        if (LLVMGetTypeKind(recipient->type) == LLVMArrayTypeKind && *text == '"')
            return string_value(session, recipient, text, known, error);
        return LW_FAIL(error, "the type of %s is not an integer, a float, a double or a pointer",
                       recipient->name);
    }
}
