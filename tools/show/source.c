/* Words addresses and the values read from them as the source would, from symbols and types. */
#include "show/naming.h"

static lw_reading reading_of(const lw_type *type, unsigned width)
{
    if (!type || type->size * 8 != width)
        return LW_READS_UNSIGNED;
    switch (type->kind) {
    case LW_TYPE_SIGNED:
        return LW_READS_SIGNED;
    case LW_TYPE_POINTER:
        return LW_READS_POINTER;
    case LW_TYPE_FLOAT:
        return LW_READS_FLOAT;
    default:
        return LW_READS_UNSIGNED;
    }
}

/* Whether a global's bare name may stand for its value, so that its address needs an `&`. */
static bool may_be_scalar(const lw_global *global)
{
    if (global->type)
        return global->type->kind <= LW_TYPE_POINTER;
    return global->kind != LW_GLOBAL_CODE && global->size <= sizeof(uint64_t);
}

static lw_phrase global_plus(lw_names *names, const lw_global *global, const lw_linear *offset)
{
    const char *start =
        LW_NAMES_FORMAT(names, "%s%s", may_be_scalar(global) ? "&" : "", global->name);
    return lw_print_sum(&names->printer, start, offset);
}

static lw_phrase address_phrase(lw_names *names, lw_linear address, lw_term *object)
{
    const lw_global *global = lw_take_global(names->distillate, &address, object);
    return global ? global_plus(names, global, &address)
                  : lw_print_sum(&names->printer, NULL, &address);
}

static const char *place_text(lw_names *names, const lw_place *place)
{
    lw_printer *printer = &names->printer;
    const char *text = place->global
                           ? place->global->name
                           : lw_phrase_within(printer, lw_print_operand(printer, place->pointer),
                                              LW_BINDS_POSTFIX);
    const lw_place_step *step = place->steps, *end = step + place->depth;
    bool has_arrow = !place->global && place->depth > 1 && step[1].member && !step->index.count &&
                     !step->index.constant;
    const char *dot = has_arrow ? "->" : ".";
    for (step += has_arrow; step < end; step++) {
        if (!step->member) {
            text = LW_NAMES_FORMAT(names, "%s[%s]", text,
                                   lw_print_sum(printer, NULL, &step->index).text);
        } else if (step->member->name) {
            text = LW_NAMES_FORMAT(names, "%s%s%s", text, dot, step->member->name);
            dot = ".";
        }
    }
    return text;
}

/* The `width` bits that start in a place, which may be a part of it or go on beyond it. */
static bool value_in_place(lw_names *names, const lw_place *place, unsigned width,
                           lw_phrase *phrase)
{
    lw_printer *printer = &names->printer;
    bool is_part = place->skipped + width / 8 <= place->size &&
                   reading_of(place->type, place->size * 8) != LW_READS_FLOAT;
    if (place->is_bit_field || (place->skipped && !is_part))
        return false;
    const char *text = place_text(names, place);
    if (lw_place_is_exact(place, width / 8))
        *phrase = (lw_phrase){text, LW_BINDS_POSTFIX, reading_of(place->type, width)};
    else if (!is_part)
        *phrase =
            LW_PHRASE(printer, LW_BINDS_PREFIX, LW_READS_UNSIGNED, "*(u%u *)&%s", width, text);
    else if (place->skipped)
        *phrase = LW_PHRASE(printer, LW_BINDS_PREFIX, LW_READS_UNSIGNED, "(u%u)(%s >> %u)", width,
                            text, (unsigned)place->skipped * 8);
    else
        *phrase = LW_PHRASE(printer, LW_BINDS_PREFIX, LW_READS_UNSIGNED, "(u%u)%s", width, text);
    return true;
}

static lw_phrase value_at(lw_names *names, lw_linear address, lw_term *object, unsigned width)
{
    lw_place place;
    lw_phrase phrase;
    if (lw_place_find(&names->places, address, object, width / 8, &place) &&
        value_in_place(names, &place, width, &phrase))
        return phrase;
    return lw_print_load(&names->printer, address_phrase(names, address, object), width);
}

static bool table_entry(lw_names *names, lw_term *lookup, lw_phrase *phrase)
{
    LW_EACH (global, names->distillate->globals) {
        if (!lw_global_holds(global, lookup->table))
            continue;
        lw_linear offset = lw_linear_of(lookup->operands[0]);
        lw_place place;
        if (!lw_place_find_in(&names->places, global, &offset, lookup->width / 8, &place) ||
            !value_in_place(names, &place, lookup->width, phrase))
            *phrase =
                lw_print_load(&names->printer, global_plus(names, global, &offset), lookup->width);
        return true;
    }
    return false;
}

static bool global_address(lw_names *names, lw_term *term, lw_phrase *phrase)
{
    lw_linear offset = lw_linear_of(term);
    const lw_global *global = lw_take_global(names->distillate, &offset, NULL);
    if (global)
        *phrase = global_plus(names, global, &offset);
    return global;
}

/* `pointer == function`, whichever side the constants are on, and even if it is a plain number. */
static bool function_test(lw_names *names, lw_term *pointer, lw_term *address, lw_phrase *phrase)
{
    uint64_t excess;
    pointer = lw_split_constant(pointer, &excess);
    lw_linear offset = lw_linear_of(address);
    offset.constant -= excess;
    const lw_global *function =
        pointer && pointer->width == 64
            ? lw_take_global(names->distillate, &offset, lw_is_const(address) ? address : NULL)
            : NULL;
    if (!function || function->kind != LW_GLOBAL_CODE || offset.count || offset.constant)
        return false;
    lw_printer *printer = &names->printer;
    const char *text =
        lw_phrase_within(printer, lw_print_operand(printer, pointer), LW_BINDS_SHIFT);
    *phrase = LW_PHRASE(printer, LW_BINDS_COMPARISON, LW_READS_UNSIGNED, "%s == %s", text,
                        function->name);
    return true;
}

bool lw_phrase_from_source(void *context, lw_term *term, lw_phrase *phrase)
{
    lw_names *names = context;
    switch (term->op) {
    case LW_OP_SYMBOL:
        if (term->symbol->kind != LW_SYMBOL_INPUT && !lw_is_loop_symbol(term))
            return global_address(names, term, phrase);
        *phrase = (lw_phrase){lw_name_symbol(names, term), LW_BINDS_POSTFIX,
                              reading_of(lw_type_of(&names->places, term), term->width)};
        return true;
    case LW_OP_READ:
        *phrase = value_at(names, lw_linear_of(term->operands[0]), term->operands[1], term->width);
        return true;
    case LW_OP_EQ:
        return function_test(names, term->operands[0], term->operands[1], phrase) ||
               function_test(names, term->operands[1], term->operands[0], phrase);
    case LW_OP_LOOKUP:
        return table_entry(names, term, phrase);
    case LW_OP_ADD:
        return global_address(names, term, phrase);
    default:
        return false;
    }
}

bool lw_phrase_from_bit_field(void *context, lw_term *read, unsigned low, unsigned width,
                              lw_phrase *phrase)
{
    lw_names *names = context;
    lw_linear address = lw_linear_of(read->operands[0]);
    address.constant += low / 8;
    lw_place place;
    if (!lw_place_find(&names->places, address, read->operands[1], 1, &place) ||
        !place.is_bit_field || lw_place_seek_bit(&place, low % 8) != 0 ||
        place.steps[place.depth - 1].member->bit_size != width || !place.type ||
        place.type->kind == LW_TYPE_SIGNED)
        return false;
    *phrase = (lw_phrase){.text = place_text(names, &place)};
    return true;
}

const char *lw_name_address(lw_names *names, const lw_access *access, int64_t offset)
{
    return address_phrase(names, lw_access_address(access, offset), access->object).text;
}

static bool place_of(lw_names *names, const lw_access *access, uint64_t offset, uint64_t size,
                     lw_place *place)
{
    return lw_place_find(&names->places, lw_access_address(access, (int64_t)offset), access->object,
                         size, place);
}

const char *lw_name_field(lw_names *names, const lw_access *access, int64_t offset)
{
    lw_place place;
    return place_of(names, access, offset, access->size, &place) ? place_text(names, &place) : NULL;
}

const char *lw_name_last_field(lw_names *names, const lw_access *access, int64_t offset)
{
    const unsigned most_padding = 7;
    lw_place place;
    if (!place_of(names, access, offset, access->size, &place))
        return NULL;
    uint64_t covered = place.is_bit_field ? 0 : place.size - place.skipped;
    for (uint64_t end = access->size; end > covered && access->size - end <= most_padding; end--) {
        if (!place_of(names, access, (uint64_t)offset + end - 1, 1, &place))
            continue;
        if (place.is_bit_field)
            lw_place_seek_bit(&place, 7);
        const char *last = place_text(names, &place);
        return strcmp(last, lw_name_field(names, access, offset)) == 0 ? NULL : last;
    }
    return NULL;
}
