/* Taking known text apart: sscanf() and fscanf() of integers and words, and the tokenisers.
 * Nothing is stored until all of a call is known to succeed. */
#include "specialize/model.h"

#define SPACES " \t\n\v\f\r"

/* What a conversion stores. */
typedef struct field {
    const char *text; /* or else a number */
    size_t size;
    uint64_t number;
    bool is_terminated;
} field;

typedef struct scanner {
    const char *start, *input, *format;
    LW_VECTOR(field) fields;
    int assigned;
} scanner;

typedef enum outcome {
    MATCHED,
    MISMATCHED,
    RAN_OUT,
    UNSUPPORTED,
} outcome;

/* Other bases and signs without digits are where C libraries differ. */
static outcome scan_integer(scanner *scan, size_t width, field *result)
{
    bool has_sign = *scan->input == '-' || *scan->input == '+';
    size_t digits = strspn(scan->input + has_sign, "0123456789");
    if (!digits)
        return has_sign ? UNSUPPORTED : MISMATCHED;
    const size_t exact_digits = 18;
    if (has_sign + digits > width || digits > exact_digits)
        return UNSUPPORTED;
    result->number = (uint64_t)strtoll(scan->input, NULL, 10);
    scan->input += has_sign + digits;
    return MATCHED;
}

static bool read_set(scanner *scan, bool members[UINT8_MAX + 1])
{
    bool is_negated = *scan->format == '^';
    const uint8_t *first = (const uint8_t *)scan->format + is_negated, *next = first;
    memset(members, is_negated, UINT8_MAX + 1);
    for (; *next && (*next != ']' || next == first); next++) {
        bool is_range =
            *next == '-' && next > first && next[1] && next[1] != ']' && next[-1] <= next[1];
        for (unsigned member = is_range ? next[-1] : *next; member <= next[is_range]; member++)
            members[member] = !is_negated;
    }
    scan->format = (const char *)next + (*next != 0);
    return *next;
}

static outcome scan_text(scanner *scan, char conversion, size_t width, field *result)
{
    bool members[UINT8_MAX + 1];
    if (conversion == '[' && !read_set(scan, members))
        return UNSUPPORTED;
    *result = (field){scan->input, 0, .is_terminated = conversion != 'c'};
    if (conversion == 'c' && width != 1 && width != SIZE_MAX)
        return UNSUPPORTED;
    if (conversion != '[')
        result->size = conversion == 'c' ? 1 : strcspn(scan->input, SPACES);
    while (conversion == '[' && scan->input[result->size] &&
           members[(uint8_t)scan->input[result->size]])
        result->size++;
    result->size = LW_MIN(result->size, width);
    scan->input += result->size;
    return result->size ? MATCHED : MISMATCHED;
}

static outcome scan_field(scanner *scan)
{
    bool is_stored = *scan->format != '*';
    scan->format += !is_stored;
    size_t digits = strspn(scan->format, "0123456789");
    size_t width = digits ? strtoul(scan->format, NULL, 10) : SIZE_MAX;
    size_t longs = strspn(scan->format + digits, "lz");
    char conversion = scan->format[digits + longs];
    if (!width || longs > 2 || !conversion || !strchr(longs ? "du" : "dusc[n", conversion))
        return UNSUPPORTED;
    scan->format += digits + longs + 1;
    if (strchr("dus", conversion))
        scan->input += strspn(scan->input, SPACES);
    field result = {.size = longs ? 8 : 4, .number = scan->input - scan->start};
    outcome end = conversion == 'n'          ? MATCHED
                  : !*scan->input            ? RAN_OUT
                  : strchr("du", conversion) ? scan_integer(scan, width, &result)
                                             : scan_text(scan, conversion, width, &result);
    if (end == MATCHED && is_stored) {
        LW_PUSH(scan->fields, result);
        scan->assigned += conversion != 'n';
    }
    return end;
}

static outcome scan_all(scanner *scan)
{
    outcome end = MATCHED;
    while (end == MATCHED && *scan->format) {
        char next = *scan->format++;
        if (strchr(SPACES, next))
            scan->input += strspn(scan->input, SPACES);
        else if (next == '%')
            end = scan_field(scan);
        else
            end = !*scan->input ? RAN_OUT : *scan->input == next ? MATCHED : MISMATCHED;
        scan->input += end == MATCHED && next != '%' && !strchr(SPACES, next);
    }
    return end;
}

static void store_field(pe_job *job, pe_value to, const field *value)
{
    if (!value->text) {
        pe_store(job, to, 0, value->size, pe_number(value->number & lw_mask(8 * value->size)));
        return;
    }
    pe_write_bytes(job, to, value->text, value->size);
    if (value->is_terminated)
        pe_store(job, to, value->size, 1, pe_number(0));
}

static bool are_pointers(const pe_op *call, size_t count)
{
    for (size_t i = 2; i < 2 + count; i++)
        if (i >= call->operands.count ||
            LLVMGetTypeKind(call->operands.items[i]->type) != LLVMPointerTypeKind)
            return false;
    return true;
}

/* A stream's indicator is set if the scan has tried to read beyond the end. */
static bool has_clear_end(const scanner *scan, outcome end, pe_scan_source source)
{
    if (*scan->input || source == PE_SCAN_STRING)
        return true;
    return source == PE_SCAN_FILE_END &&
           (end == RAN_OUT || (scan->input > scan->start && strchr(SPACES, scan->format[-1])));
}

bool pe_scan(pe_job *job, const char *input, pe_scan_source source, uint64_t *length)
{
    pe_text format = {0};
    bool is_known = pe_read_string(job, pe_operand(job, 1), UINT64_MAX, &format) &&
                    pe_is_ascii(&format) && format.count;
    scanner scan = {input, input, .format = format.items};
    outcome end = is_known ? scan_all(&scan) : UNSUPPORTED;
    /* Libraries disagree on whether a conversion that is not stored counts before the input ends.
     */
    is_known = end != UNSUPPORTED && are_pointers(job->machine.op, scan.fields.count) &&
               (end != RAN_OUT || scan.assigned || !strchr(format.items, '*')) &&
               has_clear_end(&scan, end, source);
    for (size_t i = 0; is_known && i < scan.fields.count; i++)
        store_field(job, pe_operand(job, 2 + i), &scan.fields.items[i]);
    free(scan.fields.items);
    free(format.items);
    *length = scan.input - input;
    return is_known &&
           pe_give(job, pe_number(end == RAN_OUT && !scan.assigned ? UINT64_MAX
                                                                   : (uint64_t)scan.assigned));
}

static bool scan_string(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_text input = {0};
    bool is_known = pe_read_string(job, pe_operand(job, 0), UINT64_MAX, &input) &&
                    pe_is_ascii(&input) &&
                    pe_scan(job, input.items, PE_SCAN_STRING, &(uint64_t){0});
    free(input.items);
    return is_known;
}

/* The variants of split(). */
enum {
    SEPARATES, /* strsep(place, separators) */
    TOKENISES, /* strtok_r(text, separators, place) */
};

/* What a tokeniser will do. */
typedef struct token {
    pe_value result, next;
    pe_value end; /* where it puts a zero byte, or null */
} token;

static bool find_token(pe_job *job, unsigned variant, pe_value start, token *found)
{
    pe_text text = {0}, separators = {0};
    bool is_known = pe_read_string(job, start, UINT64_MAX, &text) &&
                    pe_read_string(job, pe_operand(job, 1), UINT64_MAX, &separators);
    if (is_known) {
        size_t first = variant == TOKENISES ? strspn(text.items, separators.items) : 0;
        size_t end = first + strcspn(text.items + first, separators.items);
        bool is_last = end == text.count;
        *found = (token){
            variant == TOKENISES && first == end ? pe_number(0) : pe_moved(start, first),
            is_last && variant == SEPARATES ? pe_number(0) : pe_moved(start, end + !is_last),
            is_last ? pe_number(0) : pe_moved(start, end)};
    }
    free(text.items);
    free(separators.items);
    return is_known;
}

static bool give_token(pe_job *job, const token *found)
{
    if (found->end.object)
        pe_store(job, found->end, 0, 1, pe_number(0));
    return pe_give(job, found->result);
}

static bool split(pe_job *job, unsigned variant)
{
    pe_value place = pe_operand(job, variant == TOKENISES ? 2 : 0), start = pe_operand(job, 0);
    if ((variant == SEPARATES || pe_is_same(start, pe_number(0))) &&
        !pe_read(job, place, 8, &start))
        return false;
    if (variant == SEPARATES && pe_is_same(start, pe_number(0)))
        return pe_give(job, start);
    token found;
    if (!find_token(job, variant, start, &found))
        return false;
    pe_store(job, place, 0, 8, found.next);
    return give_token(job, &found);
}

/* strtok() keeps its place in the library, so the call stays. We have a copy of the place, which is
 * forgotten as soon as any code runs that may move it. */
static bool split_in_library(pe_job *job, unsigned variant)
{
    pe_object model = {.size = 8, .kind = PE_GLOBAL, .origin = job->root->origin};
    pe_value place = pe_address(pe_named_object(job, pe_scanning_models, 0, model), 0);
    pe_value start = pe_operand(job, 0);
    token found;
    if (job->machine.is_generic ||
        (pe_is_same(start, pe_number(0)) && !pe_peek(job, place, 8, &start)) ||
        !find_token(job, variant, start, &found))
        return false;
    pe_escape(job, start);
    job->machine.spared = start.object;
    job->machine.is_contained = true;
    pe_keep_call(job);
    job->machine.is_contained = false;
    job->machine.spared = 0;
    pe_predict(job, place, 8, found.next);
    pe_own_page(job, place.object, 0)->tentative = 0;
    return give_token(job, &found);
}

const pe_model pe_scanning_models[] = {
    {"sscanf", "ipp.", scan_string, 0},
    {"__isoc99_sscanf", "ipp.", scan_string, 0},
    {"__isoc23_sscanf", "ipp.", scan_string, 0},
    {"strsep", "ppp", split, SEPARATES},
    {"strtok", "ppp", split_in_library, TOKENISES},
    {"strtok_r", "pppp", split, TOKENISES},
    {0},
};
