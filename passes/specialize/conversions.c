/* Numbers to text and back, on known data. What would set `errno`, or depends on the locale as a
 * decimal point does, is left to run time. */
#include "specialize/model.h"

#include "term/float.h"

#include <errno.h>
#include <stdio.h>

/* The variants. */
enum {
    PLAIN = 1, /* atoi() and its like: no end and no base */
    UNSIGNED = 2,
    COUNTED = 4,
};

/* Whether we can tell if the caller wants to know where the number ends. */
static bool has_known_end(const pe_job *job, unsigned variant)
{
    if (variant & PLAIN)
        return true;
    pe_value end = pe_operand(job, 1);
    return pe_is_same(end, pe_number(0)) ||
           (pe_is_inside(job, end, 8) && pe_object_at(job, end.object)->kind != PE_PARAMETER);
}

static void give_with_end(pe_job *job, unsigned variant, pe_value number, uint64_t length)
{
    if (!(variant & PLAIN) && pe_is_address(pe_operand(job, 1)))
        pe_store(job, pe_operand(job, 1), 0, 8, pe_moved(pe_operand(job, 0), length));
    pe_give(job, number);
}

/* C23 added the prefix 0b, so what that means depends on the library. */
static bool parse_integer(pe_job *job, unsigned variant)
{
    pe_value base = variant & PLAIN ? pe_number(10) : pe_operand(job, 2);
    pe_text text = {0};
    bool is_known = pe_is_number(base) && has_known_end(job, variant) &&
                    pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &text) &&
                    pe_is_ascii(&text) && !strcasestr(text.items, "0b");
    if (is_known) {
        char *end = text.items;
        errno = 0;
        uint64_t value = variant & UNSIGNED ? strtoull(text.items, &end, (int)base.bits)
                                            : (uint64_t)strtoll(text.items, &end, (int)base.bits);
        is_known = !errno;
        if (is_known)
            give_with_end(job, variant, pe_number(value), end - text.items);
    }
    free(text.items);
    return is_known;
}

/* Only a short whole number means the same in every locale and rounding mode. */
static bool parse_double(pe_job *job, unsigned variant)
{
    const size_t exact_digits = 15;
    pe_text text = {0};
    bool is_known = has_known_end(job, variant) &&
                    pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &text) && text.count &&
                    text.count <= exact_digits && strspn(text.items, "0123456789") == text.count;
    if (is_known)
        give_with_end(job, variant, pe_number(lw_float_bits(strtod(text.items, NULL), 64)),
                      text.count);
    free(text.items);
    return is_known;
}

typedef struct formatter {
    pe_job *job;
    const char *next;
    unsigned argument;
    pe_text output;
} formatter;

static bool take_argument(formatter *formatting, unsigned width, pe_value *value)
{
    const pe_op *call = formatting->job->machine.op;
    if (formatting->argument >= call->operands.count)
        return false;
    const pe_register *taken = call->operands.items[formatting->argument++];
    *value = taken->value;
    return value->kind == PE_SCALAR && LLVMGetTypeKind(taken->type) != LLVMDoubleTypeKind &&
           lw_ir_scalar_width(formatting->job->layout, taken->type) == width;
}

static bool take_size(formatter *formatting, int *size)
{
    const int largest = 4096;
    pe_value value = pe_number(0);
    if (*formatting->next == '*') {
        formatting->next++;
        if (!take_argument(formatting, 32, &value))
            return false;
    } else {
        while (*formatting->next >= '0' && *formatting->next <= '9' && (int)value.bits <= largest)
            value.bits = 10 * value.bits + *formatting->next++ - '0';
    }
    *size = (int)value.bits;
    return *size >= -largest && *size <= largest;
}

static void append(formatter *formatting, char *piece)
{
    for (const char *character = piece; *character; character++)
        LW_PUSH(formatting->output, *character);
    free(piece);
}

static bool format_text(formatter *formatting, char conversion, int width, int precision)
{
    pe_value value;
    if (!take_argument(formatting, conversion == 's' ? 64 : 32, &value))
        return false;
    if (conversion == 'c') {
        append(formatting, lw_format("%*c", width, (char)value.bits));
        return pe_is_number(value) && (char)value.bits;
    }
    pe_text text = {0};
    uint64_t limit = precision < 0 ? UINT64_MAX : (uint64_t)precision;
    bool is_known = pe_read_string(formatting->job, value, limit, &text);
    if (is_known)
        append(formatting, lw_format("%*s", width, text.items));
    free(text.items);
    return is_known;
}

static bool format_integer(formatter *formatting, const char *flags, int width, int precision)
{
    size_t length = strspn(formatting->next, "hljzt");
    unsigned bits = !length ? 32 : *formatting->next != 'h' ? 64 : 32 >> length;
    char conversion = formatting->next[length];
    pe_value value;
    if (length > 2 || !conversion || !strchr("diuxXo", conversion) ||
        !take_argument(formatting, LW_MAX(bits, 32), &value) || !pe_is_number(value))
        return false;
    formatting->next += length + 1;
    uint64_t number = value.bits & lw_mask(bits);
    char *pattern = lw_format("%%%s*.*ll%c", flags, conversion);
    append(formatting,
           lw_format(pattern, width, precision,
                     strchr("di", conversion) ? lw_signed(number, bits) : (int64_t)number));
    free(pattern);
    return true;
}

static bool format_conversion(formatter *formatting)
{
    char flags[8] = {0};
    size_t flag_count = strspn(formatting->next, "-+ #0");
    if (flag_count >= sizeof flags)
        return false;
    memcpy(flags, formatting->next, flag_count);
    formatting->next += flag_count;
    int width, precision = -1;
    if (!take_size(formatting, &width))
        return false;
    bool has_precision = *formatting->next == '.';
    formatting->next += has_precision;
    if (has_precision && !take_size(formatting, &precision))
        return false;
    if (*formatting->next == 's' || *formatting->next == 'c')
        return format_text(formatting, *formatting->next++,
                           strchr(flags, '-') ? -abs(width) : width, precision);
    return format_integer(formatting, flags, width, precision);
}

static bool format_all(formatter *formatting)
{
    while (*formatting->next) {
        char character = *formatting->next++;
        if (character == '%' && *formatting->next != '%') {
            if (!format_conversion(formatting))
                return false;
            continue;
        }
        formatting->next += character == '%';
        LW_PUSH(formatting->output, character);
    }
    return true;
}

static bool print_to_string(pe_job *job, unsigned variant)
{
    unsigned position = variant & COUNTED ? 2 : 1;
    pe_value room = variant & COUNTED ? pe_operand(job, 1) : pe_number(UINT64_MAX);
    pe_text format = {0};
    bool is_known =
        pe_is_number(room) && pe_read_string(job, pe_operand(job, position), UINT64_MAX, &format);
    formatter formatting = {job, format.items, .argument = position + 1};
    is_known = is_known && format_all(&formatting);
    uint64_t length = formatting.output.count;
    if (is_known && room.bits) {
        uint64_t kept = LW_MIN(length, room.bits - 1);
        if (kept)
            pe_write_bytes(job, pe_operand(job, 0), formatting.output.items, kept);
        pe_store(job, pe_operand(job, 0), kept, 1, pe_number(0));
    }
    free(format.items);
    free(formatting.output.items);
    return is_known && pe_give(job, pe_number(length));
}

const pe_model pe_conversion_models[] = {
    {"atoi", "ip", parse_integer, PLAIN},
    {"atol", "lp", parse_integer, PLAIN},
    {"atoll", "lp", parse_integer, PLAIN},
    {"strtol", "lppi", parse_integer, 0},
    {"strtoll", "lppi", parse_integer, 0},
    {"strtoul", "lppi", parse_integer, UNSIGNED},
    {"strtoull", "lppi", parse_integer, UNSIGNED},
    {"__isoc23_strtol", "lppi", parse_integer, 0},
    {"__isoc23_strtoul", "lppi", parse_integer, UNSIGNED},
    {"atof", "dp", parse_double, PLAIN},
    {"strtod", "dpp", parse_double, 0},
    {"sprintf", "ipp.", print_to_string, 0},
    {"snprintf", "iplp.", print_to_string, COUNTED},
    {0},
};
