/* Walks down a type with a symbolic offset. An array takes the multiples of its element's size out
 * of the offset as its index, and a struct goes on with the member that can account for the rest.
 */
#include "show/place.h"

#include "support/bits.h"

enum {
    MAX_TRIES = 512 /* members, for one address: unions of unions multiply */
};

typedef struct search {
    lw_terms *terms;
    lw_place *place;
    uint64_t size;
    bool exact; /* accept only a place that is the whole access */
    unsigned tries;
} search;

static bool descend(search *search, const lw_type *type, const lw_linear *offset, unsigned depth);

/* Moves the shift inside a mask, where it can join another. */
static lw_term *shifted_right(lw_terms *terms, lw_term *term, unsigned count)
{
    lw_term *inner = term->op == LW_OP_ZEXT ? term->operands[0] : term;
    if (inner->op != LW_OP_AND || !lw_is_const(inner->operands[1]))
        return lw_binary_const(terms, LW_OP_LSHR, term, count);
    lw_term *shifted = lw_binary_const(terms, LW_OP_LSHR, inner->operands[0], count);
    uint64_t mask = inner->operands[1]->value >> count;
    return lw_zext(terms, lw_binary_const(terms, LW_OP_AND, shifted, mask), term->width);
}

/* Compilers turn `4 * (x >> 8 & 0xff)` into `x >> 6 & 0x3fc`: this gets the factor back. */
static lw_summand factored(lw_terms *terms, lw_summand summand, uint64_t stride)
{
    unsigned have = lw_trailing_zeros(summand.coefficient), need = lw_trailing_zeros(stride);
    if (have >= need || lw_trailing_zeros(~summand.atom->range.zeros) < need - have)
        return summand;
    return (lw_summand){shifted_right(terms, summand.atom, need - have),
                        summand.coefficient << (need - have)};
}

static void add_summand(lw_linear *sum, lw_term *atom, int64_t coefficient)
{
    if (coefficient)
        sum->summands[sum->count++] = (lw_summand){atom, (uint64_t)coefficient};
}

static bool enter_element(search *search, const lw_type *element, const lw_linear *offset,
                          unsigned depth)
{
    if (!element || !element->size || element->size > INT64_MAX)
        return false;
    int64_t stride = (int64_t)element->size, constant = (int64_t)offset->constant;
    int64_t whole = constant / stride - (constant % stride < 0);
    lw_linear index = {.width = 64, .constant = (uint64_t)whole};
    lw_linear rest = {.width = 64, .constant = offset->constant - index.constant * element->size};
    for (unsigned i = 0; i < offset->count; i++) {
        lw_summand summand = factored(search->terms, offset->summands[i], element->size);
        add_summand(&index, summand.atom, (int64_t)summand.coefficient / stride);
        add_summand(&rest, summand.atom, (int64_t)summand.coefficient % stride);
    }
    search->place->steps[depth] = (lw_place_step){.index = index};
    return descend(search, element, &rest, depth + 1);
}

static bool arrive(search *search, const lw_type *type, uint64_t size, const lw_linear *offset,
                   unsigned depth)
{
    lw_place *place = search->place;
    place->depth = depth;
    place->type = type;
    place->size = size;
    place->skipped = offset->constant;
    const lw_member *member = depth ? place->steps[depth - 1].member : NULL;
    place->is_bit_field = member && member->bit_size;
    return !offset->count && offset->constant < size &&
           (!search->exact || lw_place_is_exact(place, search->size));
}

static uint64_t member_size(const lw_member *member)
{
    if (member->bit_size)
        return (member->bit_offset % 8 + member->bit_size + 7) / 8;
    return member->type ? member->type->size : 0;
}

static bool is_flexible(const lw_member *member)
{
    return member->type && member->type->kind == LW_TYPE_ARRAY && !member->type->size;
}

static bool enter_member(search *search, const lw_member *member, lw_linear offset, unsigned depth)
{
    offset.constant -= member->bit_offset / 8;
    search->place->steps[depth].member = member;
    if (++search->tries > MAX_TRIES)
        return false;
    if (member->bit_size)
        return arrive(search, member->type, member_size(member), &offset, depth + 1);
    return descend(search, member->type, &offset, depth + 1);
}

static bool enter_record(search *search, const lw_type *type, const lw_linear *offset,
                         unsigned depth)
{
    const lw_member *members = type->members, *end = members + type->member_count;
    for (const lw_member *member = members; member < end; member++) {
        uint64_t start = member->bit_offset / 8;
        search->place->record = type;
        if (offset->constant >= start && !lw_type_is_marker(type, member) &&
            (offset->constant - start < member_size(member) || is_flexible(member)) &&
            enter_member(search, member, *offset, depth))
            return true;
    }
    /* The constant of `p->items[i - 1]` lies before the array. */
    for (const lw_member *member = members; offset->count && member < end; member++)
        if (member->bit_offset / 8 > offset->constant && member->type &&
            member->type->kind == LW_TYPE_ARRAY && !lw_type_is_marker(type, member) &&
            enter_member(search, member, *offset, depth))
            return true;
    return false;
}

static bool descend(search *search, const lw_type *type, const lw_linear *offset, unsigned depth)
{
    if (!type || depth == LW_PLACE_DEPTH)
        return false;
    if (type->kind == LW_TYPE_ARRAY)
        return enter_element(search, type->target, offset, depth);
    if (type->kind == LW_TYPE_STRUCT || type->kind == LW_TYPE_UNION)
        return type->member_count && enter_record(search, type, offset, depth);
    return arrive(search, type, type->size, offset, depth);
}

/* A struct that ends in a flexible array is never an element of one. */
static bool enter_pointee(search *search, const lw_type *pointee, const lw_linear *offset)
{
    if (!pointee || !pointee->member_count ||
        !is_flexible(&pointee->members[pointee->member_count - 1]))
        return enter_element(search, pointee, offset, 0);
    search->place->steps[0] = (lw_place_step){.index.width = 64};
    return descend(search, pointee, offset, 1);
}

static bool enter_object(search *search, const lw_type *pointee, const lw_linear *offset)
{
    const lw_global *global = search->place->global;
    if (!global)
        return enter_pointee(search, pointee, offset);
    if (global->type)
        return descend(search, global->type, offset, 0);
    return global->size <= sizeof(uint64_t) && arrive(search, NULL, global->size, offset, 0);
}

/* An exact fit comes first, which decides between the members of a union. */
static bool find(lw_places *places, const lw_type *pointee, const lw_linear *offset, uint64_t size,
                 lw_place *place)
{
    search exact = {places->distillate->terms, place, size, true, 0}, any = exact;
    any.exact = false;
    return enter_object(&exact, pointee, offset) || enter_object(&any, pointee, offset);
}

/* Takes `atom` out of a sum in which it stands once. */
static bool take_summand(lw_linear *sum, lw_term *atom)
{
    for (unsigned i = 0; i < sum->count; i++) {
        if (sum->summands[i].atom == atom && sum->summands[i].coefficient == 1) {
            sum->summands[i] = sum->summands[--sum->count];
            return true;
        }
    }
    return false;
}

static lw_term *region_in(const lw_linear *sum)
{
    for (unsigned i = 0; i < sum->count; i++) {
        lw_term *atom = sum->summands[i].atom;
        if (sum->summands[i].coefficient == 1 && atom->op == LW_OP_SYMBOL &&
            atom->symbol->kind == LW_SYMBOL_REGION)
            return atom;
    }
    return NULL;
}

/* The global that holds an address which is a plain number. */
static const lw_global *fixed_global(const lw_distillate *distillate, uint64_t address)
{
    for (uint32_t region = 0; region < distillate->regions.count; region++) {
        if (distillate->regions.items[region].fixed) {
            const lw_global *global = lw_distillate_global(distillate, region, address);
            return global && address - global->offset < LW_MAX(global->size, 1) ? global : NULL;
        }
    }
    return NULL;
}

const lw_global *lw_take_global(const lw_distillate *distillate, lw_linear *address,
                                lw_term *object)
{
    lw_linear start = object ? lw_linear_of(object) : *address;
    lw_term *region = region_in(&start);
    const lw_global *global = NULL;
    if (region)
        global = lw_distillate_global(distillate, region->symbol->index,
                                      (int64_t)start.constant < 0 ? 0 : start.constant);
    else if (object && !start.count)
        global = fixed_global(distillate, start.constant);
    if (!global || (region && !take_summand(address, region)))
        return NULL;
    address->constant -= global->offset;
    return global;
}

bool lw_place_find_in(lw_places *places, const lw_global *global, const lw_linear *offset,
                      uint64_t size, lw_place *place)
{
    place->global = global;
    return find(places, NULL, offset, size, place);
}

bool lw_place_find(lw_places *places, lw_linear address, lw_term *object, uint64_t size,
                   lw_place *place)
{
    const lw_global *global = lw_take_global(places->distillate, &address, object);
    if (global)
        return lw_place_find_in(places, global, &address, size, place);
    const lw_type *pointer = object ? lw_type_of(places, object) : NULL;
    place->global = NULL;
    place->pointer = object;
    return pointer && pointer->kind == LW_TYPE_POINTER && take_summand(&address, object) &&
           find(places, pointer->target, &address, size, place);
}

uint64_t lw_place_seek_bit(lw_place *place, uint64_t bit)
{
    const lw_member **member = &place->steps[place->depth - 1].member;
    const lw_member *last = place->record->members + place->record->member_count - 1;
    bit += ((*member)->bit_offset / 8 + place->skipped) * 8;
    while (*member < last && (*member)[1].bit_size && (*member)[1].bit_offset <= bit &&
           (*member)[1].bit_offset > (*member)->bit_offset)
        ++*member;
    place->type = (*member)->type;
    return bit - (*member)->bit_offset;
}

lw_linear lw_access_address(const lw_access *access, int64_t offset)
{
    lw_linear address = access->part ? lw_linear_of(access->part) : (lw_linear){.width = 64};
    address.constant += (uint64_t)offset;
    return address;
}

static const lw_type *find_type(lw_places *places, lw_term *term)
{
    const lw_distillate *distillate = places->distillate;
    if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_INPUT &&
        term->symbol->index < distillate->inputs.count)
        return distillate->inputs.items[term->symbol->index].type;
    if (term->op != LW_OP_READ)
        return lw_map_get_pointer(&places->variable_types, term->id);
    lw_place place;
    unsigned size = term->width / 8;
    bool found =
        lw_place_find(places, lw_linear_of(term->operands[0]), term->operands[1], size, &place);
    return found && lw_place_is_exact(&place, size) ? place.type : NULL;
}

/* In the order of ids, so that a long chain of pointers needs no recursion. */
const lw_type *lw_type_of(lw_places *places, lw_term *term)
{
    while (places->types.count <= term->id)
        LW_PUSH(places->types,
                find_type(places, lw_terms_at(places->distillate->terms, places->types.count)));
    return places->types.items[term->id];
}

static void type_variable(lw_places *places, const lw_repeat *repeat, size_t index)
{
    lw_term *symbol = repeat->variables[index].symbol;
    if (lw_map_get(&places->variable_types, symbol->id))
        return;
    const lw_type *type = lw_type_of(places, repeat->variables[index].initial);
    for (size_t i = 0; !type && i < repeat->lap_count; i++)
        type = lw_type_of(places, repeat->laps[i].next[index]);
    if (!type)
        return;
    lw_map_put_pointer(&places->variable_types, symbol->id, type);
    places->types.count = LW_MIN(places->types.count, symbol->id);
}

void lw_places_type_variables(lw_places *places)
{
    /* One variable can trail another, whose type it then learns in the second pass. */
    LW_EACH (repeat, places->distillate->repeats)
        for (size_t i = 0; i < 2 * repeat->variable_count; i++)
            type_variable(places, repeat, i % repeat->variable_count);
}

void lw_places_free(lw_places *places)
{
    lw_map_free(&places->variable_types);
    free((void *)places->types.items);
}
