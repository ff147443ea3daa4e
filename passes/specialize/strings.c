/* <string.h> on known data. Each reads only as far as the real one must, and fails at the first
 * byte that is not known. None of these depends on the locale. */
#include "specialize/model.h"

/* The variants. */
enum {
    COUNTED = 1,  /* the last argument limits the length */
    RAW = 2,      /* a zero byte is like any other */
    INVERTED = 4, /* the last match, or the complement of a set */
    POINTS = 8,   /* returns a pointer to where it stopped */
};

static bool read_limit(const pe_job *job, unsigned variant, uint64_t *limit)
{
    pe_value count = pe_operand(job, job->machine.op->operands.count - 1);
    *limit = variant & COUNTED ? count.bits : UINT64_MAX;
    return !(variant & COUNTED) || pe_is_number(count);
}

static bool measure(pe_job *job, pe_value string, uint64_t limit, uint64_t *length)
{
    uint8_t byte;
    for (*length = 0; *length < limit; ++*length) {
        if (!pe_read_byte(job, string, *length, &byte))
            return false;
        if (!byte)
            break;
    }
    return true;
}

static bool length_of(pe_job *job, unsigned variant)
{
    uint64_t limit, length;
    return read_limit(job, variant, &limit) && measure(job, pe_operand(job, 0), limit, &length) &&
           pe_give(job, pe_number(length));
}

/* The difference of the bytes, as glibc gives it. */
static bool compare(pe_job *job, unsigned variant)
{
    uint64_t limit;
    if (!read_limit(job, variant, &limit))
        return false;
    uint8_t a = 1, b = 1;
    for (uint64_t i = 0; i < limit && a == b && (a || variant & RAW); i++)
        if (!pe_read_byte(job, pe_operand(job, 0), i, &a) ||
            !pe_read_byte(job, pe_operand(job, 1), i, &b))
            return false;
    return pe_give(job, pe_number((uint64_t)(a - b)));
}

static bool find_byte(pe_job *job, unsigned variant)
{
    uint64_t limit;
    pe_value wanted = pe_operand(job, 1), found = pe_number(0);
    if (!read_limit(job, variant, &limit) || !pe_is_number(wanted))
        return false;
    uint8_t byte = 1;
    for (uint64_t i = 0; i < limit && (byte || variant & RAW); i++) {
        if (!pe_read_byte(job, pe_operand(job, 0), i, &byte))
            return false;
        if (byte != (uint8_t)wanted.bits)
            continue;
        found = pe_moved(pe_operand(job, 0), i);
        if (!(variant & INVERTED))
            break;
    }
    return pe_give(job, found);
}

static bool span(pe_job *job, unsigned variant)
{
    pe_text set = {0};
    bool is_known = pe_read_string(job, pe_operand(job, 1), UINT64_MAX, &set);
    uint64_t length = 0;
    uint8_t byte = 0;
    while (is_known && (is_known = pe_read_byte(job, pe_operand(job, 0), length, &byte)) && byte &&
           !strchr(set.items, byte) == !!(variant & INVERTED))
        length++;
    free(set.items);
    pe_value place = byte ? pe_moved(pe_operand(job, 0), length) : pe_number(0);
    return is_known && pe_give(job, variant & POINTS ? place : pe_number(length));
}

static bool find_string(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_text text = {0}, wanted = {0};
    bool is_known = pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &text) &&
                    pe_read_string(job, pe_operand(job, 1), UINT64_MAX, &wanted);
    const char *found = is_known ? strstr(text.items, wanted.items) : NULL;
    pe_value place = found ? pe_moved(pe_operand(job, 0), found - text.items) : pe_number(0);
    free(text.items);
    free(wanted.items);
    return is_known && pe_give(job, place);
}

static bool copy(pe_job *job, unsigned variant)
{
    const uint64_t most_padding = 1 << 16;
    uint64_t limit;
    pe_value to = pe_operand(job, 0);
    pe_text text = {0};
    bool is_known = read_limit(job, variant, &limit) &&
                    (!(variant & COUNTED) || limit <= most_padding) &&
                    (!(variant & POINTS) || to.kind == PE_SCALAR) &&
                    pe_read_string(job, pe_operand(job, 1), limit, &text);
    if (is_known) {
        pe_value end = pe_moved(to, text.count);
        LW_EXTEND(text, variant & COUNTED ? limit : text.count + 1);
        pe_write_bytes(job, to, text.items, text.count);
        pe_give(job, variant & POINTS ? end : to);
    }
    free(text.items);
    return is_known;
}

static bool append(pe_job *job, unsigned variant)
{
    uint64_t limit, length;
    pe_text text = {0};
    bool is_known = read_limit(job, variant, &limit) && pe_is_address(pe_operand(job, 0)) &&
                    measure(job, pe_operand(job, 0), UINT64_MAX, &length) &&
                    pe_read_string(job, pe_operand(job, 1), limit, &text);
    if (is_known)
        pe_write_bytes(job, pe_moved(pe_operand(job, 0), length), text.items, text.count + 1);
    free(text.items);
    return is_known && pe_give(job, pe_operand(job, 0));
}

const pe_model pe_string_models[] = {
    {"strlen", "lp", length_of, 0},
    {"strnlen", "lpl", length_of, COUNTED},
    {"strcmp", "ipp", compare, 0},
    {"strncmp", "ippl", compare, COUNTED},
    {"memcmp", "ippl", compare, COUNTED | RAW},
    {"bcmp", "ippl", compare, COUNTED | RAW},
    {"strchr", "ppi", find_byte, 0},
    {"strrchr", "ppi", find_byte, INVERTED},
    {"memchr", "ppil", find_byte, COUNTED | RAW},
    {"memrchr", "ppil", find_byte, COUNTED | RAW | INVERTED},
    {"strspn", "lpp", span, 0},
    {"strcspn", "lpp", span, INVERTED},
    {"strpbrk", "ppp", span, INVERTED | POINTS},
    {"strstr", "ppp", find_string, 0},
    {"strcpy", "ppp", copy, 0},
    {"stpcpy", "ppp", copy, POINTS},
    {"strncpy", "pppl", copy, COUNTED},
    {"strcat", "ppp", append, 0},
    {"strncat", "pppl", append, COUNTED},
    {0},
};
