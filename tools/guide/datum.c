/* The bytes that an expression names. `p[A:B]` is elements A to B-1 of what `p` points at. */
#include "guide/line.h"

typedef struct slice {
    lw_source_extent pointer, first, end;
} slice;

/* Whether the text ends in brackets with a colon between them that belongs to no `?`. */
static bool find_slice(const lw_guide *guide, lw_source_extent whole, slice *parts)
{
    const char *text = guide->source.text;
    if (whole.start == whole.end || text[whole.end - 1] != ']')
        return false;
    size_t open = whole.end;
    int depth = 0;
    do {
        open--;
        depth += (text[open] == ']') - (text[open] == '[');
    } while (depth && open > whole.start);

    for (size_t at = open + 1; at < whole.end - 1; at++) {
        if (text[at] == ':' && !depth) {
            *parts = (slice){{whole.start, open},
                             lw_line_trim(guide, (lw_source_extent){open + 1, at}),
                             {at + 1, whole.end - 1}};
            return true;
        }
        depth += (strchr("([?", text[at]) != NULL) - (strchr(")]:", text[at]) != NULL);
    }
    return false;
}

static bool parse_index(lw_guide *guide, lw_source_extent extent, lw_term **index)
{
    lw_guide_value value;
    if (!lw_c_scalar(guide, extent, &value))
        return false;
    if (!lw_c_is_integer(value.type))
        return LW_FAIL_IN(guide, extent, "this is %s, not an index", lw_c_describe(value.type));
    *index = lw_c_converted(guide, &value, lw_c_integer(LW_TYPE_SIGNED, 8)).term;
    return true;
}

/* No run can change a constant, so a proof about one would say nothing. */
static bool check_object(lw_guide *guide, lw_source_extent extent, const lw_guide_value *pointer,
                         const lw_datum *datum)
{
    const lw_provenance *provenance = lw_c_provenance(guide, pointer);
    if (!provenance || provenance->condition)
        return LW_FAIL_IN(guide, extent, "this address is not in one known object");
    const lw_global *global = provenance->global;
    if (global && (global->kind == LW_GLOBAL_CONSTANT || global->kind == LW_GLOBAL_CODE))
        return LW_FAIL_IN(guide, extent, "'%s' is a constant, whose value is in the program",
                          global->name);
    lw_term *offset = lw_sub(guide->terms, datum->address, provenance->object);
    if (global && global->size && lw_is_const(offset) && lw_is_const(datum->size) &&
        (offset->value > global->size || datum->size->value > global->size - offset->value))
        return LW_FAIL_IN(guide, extent, "this goes outside '%s'", global->name);
    return true;
}

/* The elements of a pointer to void, or of a register, are bytes. */
static bool parse_slice(lw_guide *guide, const slice *parts, lw_datum *datum)
{
    lw_terms *terms = guide->terms;
    lw_guide_value pointer;
    lw_term *first = lw_const(terms, 0, 64), *end;
    if (!lw_line_pointer(guide, parts->pointer, &pointer) ||
        (parts->first.start < parts->first.end && !parse_index(guide, parts->first, &first)) ||
        !parse_index(guide, parts->end, &end))
        return false;
    const lw_type *element = pointer.type->kind == LW_TYPE_POINTER ? pointer.type->target : NULL;
    uint64_t stride = element ? element->size : 1;
    if (!stride)
        return LW_FAIL_IN(guide, parts->pointer, "the size of %s is not known; cast to char *",
                          lw_c_describe(element));
    lw_term *count = lw_sub(terms, end, first);
    if (lw_is_const(count) && (int64_t)count->value <= 0)
        return LW_FAIL_IN(guide, parts->end, "the range is empty: [A:B] is elements A to B-1");
    if (lw_is_const(count) && count->value > UINT32_MAX / stride)
        return LW_FAIL_IN(guide, parts->end, "the range is 4 GB or more");
    datum->address = lw_add(terms, pointer.term, lw_binary_const(terms, LW_OP_MUL, first, stride));
    datum->size = lw_binary_const(terms, LW_OP_MUL, count, stride);
    datum->type = element;
    return check_object(guide, parts->pointer, &pointer, datum);
}

static bool parse_value(lw_guide *guide, lw_source_extent extent, lw_datum *datum)
{
    lw_guide_value value;
    if (!lw_c_expression(guide, extent, &value))
        return false;
    datum->type = value.type;
    if (!value.in_memory) {
        bool is_extended = value.term->op == LW_OP_ZEXT || value.term->op == LW_OP_SEXT;
        lw_term *input = is_extended ? value.term->operands[0] : value.term;
        datum->input = input;
        return (input->op == LW_OP_SYMBOL && input->symbol->kind == LW_SYMBOL_INPUT) ||
               LW_FAIL_IN(guide, extent, "this is a computed value; name a parameter, or memory");
    }
    if (value.bit_size)
        return LW_FAIL_IN(guide, extent, "this is a bit-field; name the bytes that hold it");
    if (!value.type->size)
        return LW_FAIL_IN(guide, extent, "its size is not known; give a range, as in key[0:16]");
    datum->address = value.term;
    datum->size = lw_const(guide->terms, value.type->size, 64);
    return check_object(guide, extent, &value, datum);
}

bool lw_guide_datum(lw_guide *guide, const char *text, lw_datum *datum, lw_error *error)
{
    guide->source.text = text;
    guide->source.error = error;
    *datum = (lw_datum){.text = text};
    lw_source_extent whole = lw_line_trim(guide, (lw_source_extent){0, strlen(text)});
    slice parts;
    return find_slice(guide, whole, &parts) ? parse_slice(guide, &parts, datum)
                                            : parse_value(guide, whole, datum);
}
