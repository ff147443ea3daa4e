/* Which summand of an address is the pointer, and which are the index. Machine code does not say,
 * so we go by the evidence. A wrong guess costs precision and never exactness: it only changes
 * which accesses are assumed not to overlap. */
#include "explore/run.h"

enum {
    MOST_DEPTH = 32,
    LARGEST_ALIGNMENT = 1 << 16,
    ABSOLUTE_CHUNK = 1 << 20, /* absolute addresses this near each other are one object */
};

typedef enum {
    NO_POINTER,
    INTEGER,  /* by its type, or the result of arithmetic */
    UNTYPED,  /* an unknown that could be anything */
    TYPED,    /* a pointer, says debug info */
    FOLLOWED, /* this path has used it as a base */
    LOADED,   /* a region or the stack */
} evidence;

static lw_term *unfold_to(lw_run *run, lw_term *term, unsigned depth);

/* c ? p + a : p + b is p + (c ? a : b). */
static lw_term *unfold_choice(lw_run *run, lw_term *choice, unsigned depth)
{
    lw_terms *terms = run->terms;
    lw_term *then = unfold_to(run, choice->operands[1], depth);
    lw_term *otherwise = unfold_to(run, choice->operands[2], depth);
    lw_linear first = lw_linear_of(then), second = lw_linear_of(otherwise);
    lw_term *shared = lw_const(terms, 0, 64);
    for (unsigned i = 0; i < first.count; i++) {
        lw_term *atom = first.summands[i].atom;
        /* Two globals of one region are two objects. */
        bool is_region = atom->op == LW_OP_SYMBOL && atom->symbol->kind == LW_SYMBOL_REGION;
        if (is_region && lw_has_summand(otherwise, atom) &&
            lw_library_global(run->library, atom->symbol->index, (int64_t)first.constant) !=
                lw_library_global(run->library, atom->symbol->index, (int64_t)second.constant))
            return choice;
        if (first.summands[i].coefficient == 1 && lw_has_summand(otherwise, atom))
            shared = lw_add(terms, shared, atom);
    }
    if (lw_is_const(shared))
        return choice;
    shared = lw_binary_const(terms, LW_OP_ADD, shared, first.constant);
    return lw_add(terms, shared,
                  lw_ite(terms, choice->operands[0], lw_sub(terms, then, shared),
                         lw_sub(terms, otherwise, shared)));
}

/* p & -16 is p - (p & 15), and p | 15 is 15 more. */
static lw_term *unfold_mask(lw_run *run, lw_term *masked, unsigned depth)
{
    lw_terms *terms = run->terms;
    lw_term *pointer = masked->operands[0];
    uint64_t mask = masked->operands[1]->value;
    uint64_t low_bits = masked->op == LW_OP_AND ? ~mask : mask;
    if (low_bits >= LARGEST_ALIGNMENT)
        return masked;
    lw_term *cleared = lw_sub(terms, unfold_to(run, pointer, depth),
                              lw_binary_const(terms, LW_OP_AND, pointer, low_bits));
    return lw_binary_const(terms, LW_OP_ADD, cleared, masked->op == LW_OP_AND ? 0 : mask);
}

static lw_term *unfold_atom(lw_run *run, lw_term *atom, unsigned depth)
{
    bool is_mask =
        (atom->op == LW_OP_AND || atom->op == LW_OP_OR) && lw_is_const(atom->operands[1]);
    if ((!is_mask && atom->op != LW_OP_ITE) || depth == MOST_DEPTH)
        return atom;
    /* The depth is in the key so that the result does not depend on what was unfolded before. */
    uint64_t key = (uint64_t)atom->id * MOST_DEPTH + depth;
    lw_term *plain = lw_map_get_pointer(&run->unfolded, key);
    if (plain)
        return plain;
    plain = is_mask ? unfold_mask(run, atom, depth + 1) : unfold_choice(run, atom, depth + 1);
    lw_map_put_pointer(&run->unfolded, key, plain);
    return plain;
}

static bool has_load_address(lw_term *term)
{
    lw_linear sum = lw_linear_of(term);
    for (unsigned i = 0; i < sum.count; i++)
        if (sum.summands[i].coefficient == 1 && lw_is_load_address(sum.summands[i].atom))
            return true;
    return false;
}

/* 4*(p >> 2) is p & -4, which is how GCC aligns an array of variable length. NULL for other
 * summands. */
static lw_term *as_mask(lw_terms *terms, lw_summand summand)
{
    lw_term *const *operands = summand.atom->operands;
    if (summand.atom->op != LW_OP_LSHR || !lw_is_const(operands[1]) || operands[1]->value >= 64 ||
        summand.coefficient != UINT64_C(1) << operands[1]->value || !has_load_address(operands[0]))
        return NULL;
    return lw_binary_const(terms, LW_OP_AND, operands[0], -summand.coefficient);
}

static lw_term *unfold_to(lw_run *run, lw_term *term, unsigned depth)
{
    lw_linear sum = lw_linear_of(term);
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom, *masked = as_mask(run->terms, sum.summands[i]);
        if (masked) {
            lw_term *shifted =
                lw_binary_const(run->terms, LW_OP_MUL, atom, sum.summands[i].coefficient);
            term = lw_add(run->terms, lw_sub(run->terms, term, shifted),
                          unfold_atom(run, masked, depth));
        }
        lw_term *plain = sum.summands[i].coefficient == 1 ? unfold_atom(run, atom, depth) : atom;
        if (plain != atom)
            term = lw_add(run->terms, lw_sub(run->terms, term, atom), plain);
    }
    return term;
}

lw_term *lw_unfold(lw_run *run, lw_term *term)
{
    return unfold_to(run, term, 0);
}

static const lw_type *type_of(lw_run *run, lw_term *term, unsigned depth)
{
    if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_INPUT)
        return run->program->inputs.items[term->symbol->index].type;
    if (term->op != LW_OP_READ || depth == MOST_DEPTH)
        return NULL;

    lw_value address = lw_value_of(term->operands[0]), object = lw_value_of(term->operands[1]);
    uint64_t offset = address.constant - object.constant;
    uint32_t region;
    if (lw_library_region_at(run->library, object.part, &region)) {
        const lw_global *global = lw_library_global(run->library, region, (int64_t)object.constant);
        return global ? lw_type_scalar_at(global->type, offset) : NULL;
    }
    const lw_type *pointer = object.part ? type_of(run, object.part, depth + 1) : NULL;
    return pointer && pointer->kind == LW_TYPE_POINTER ? lw_type_scalar_at(pointer->target, offset)
                                                       : NULL;
}

static bool is_in_fixed_region(lw_run *run, uint64_t address)
{
    return run->library->has_fixed_region &&
           lw_library_global(run->library, run->library->fixed_region, (int64_t)address);
}

static evidence weigh(lw_run *run, lw_term *atom, unsigned depth);

static evidence weigh_sum(lw_run *run, lw_term *term, unsigned depth)
{
    lw_linear sum = lw_linear_of(term);
    evidence best = is_in_fixed_region(run, sum.constant) ? LOADED : NO_POINTER;
    for (unsigned i = 0; i < sum.count; i++) {
        evidence next =
            sum.summands[i].coefficient == 1 ? weigh(run, sum.summands[i].atom, depth) : NO_POINTER;
        best = LW_MAX(best, next);
    }
    return best;
}

static evidence weigh(lw_run *run, lw_term *atom, unsigned depth)
{
    const unsigned deepest_choice = 4;
    if (atom->op == LW_OP_SYMBOL &&
        (atom->symbol->kind == LW_SYMBOL_REGION || atom->symbol->kind == LW_SYMBOL_STACK))
        return LOADED;
    if (atom->op == LW_OP_ITE && depth < deepest_choice) {
        evidence then = weigh_sum(run, atom->operands[1], depth + 1);
        evidence otherwise = weigh_sum(run, atom->operands[2], depth + 1);
        evidence best = LW_MAX(then, otherwise);
        return LW_MIN(best, FOLLOWED);
    }
    const lw_area *area = lw_map_get_pointer(&run->space.areas, atom->id);
    if (area && area->live)
        return FOLLOWED;
    lw_range range = *lw_facts_about(&run->facts, atom);
    if (lw_range_smax(range, 64) < (int64_t)LW_ADDRESS_LOW &&
        lw_range_smin(range, 64) > -(int64_t)LW_ADDRESS_LOW)
        return NO_POINTER;
    if (!lw_is_unknown(atom) || lw_range_umax(atom->range, 64) <= LW_MOST_TRIPS)
        return INTEGER;
    const lw_type *type = type_of(run, atom, 0);
    if (!type)
        return UNTYPED;
    return type->kind == LW_TYPE_POINTER ? TYPED : INTEGER;
}

/* Among equals the earlier argument wins, since that is where C puts the pointer. */
static bool comes_before(lw_term *a, lw_term *b)
{
    return a->op == LW_OP_SYMBOL && b->op == LW_OP_SYMBOL && a->symbol->index < b->symbol->index;
}

lw_term *lw_guess_base(lw_run *run, lw_term *address)
{
    lw_term *plain = lw_unfold(run, address), *base = NULL;
    lw_linear sum = lw_linear_of(plain);
    evidence best = NO_POINTER;
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *atom = sum.summands[i].atom;
        evidence next = sum.summands[i].coefficient == 1 ? weigh(run, atom, 0) : NO_POINTER;
        if (next > best || (base && next == best && comes_before(atom, base))) {
            best = next;
            base = atom;
        }
    }
    if (best < TYPED && is_in_fixed_region(run, sum.constant))
        return lw_const(run->terms, 0, 64);
    bool is_absolute =
        (int64_t)sum.constant >= (int64_t)LW_ADDRESS_LOW || (int64_t)sum.constant < INT32_MIN;
    if (!sum.count || (best < UNTYPED && is_absolute))
        return lw_const(run->terms,
                        LW_MAX(sum.constant & -(uint64_t)ABSOLUTE_CHUNK, LW_ADDRESS_LOW), 64);
    return base ? base : lw_value_of(plain).part;
}

/* Whether `address` is a table's start plus one of its own 32-bit entries, which is how compilers
 * keep pointers to constants in position-independent code. */
static bool is_relative_pointer(lw_run *run, lw_term *address)
{
    lw_linear sum = lw_linear_of(address);
    for (unsigned i = 0; sum.count == 2 && i < 2; i++) {
        lw_term *entry = sum.summands[i].atom;
        uint32_t region;
        if (entry->op != LW_OP_SEXT || entry->operand_width != 32 ||
            sum.summands[i].coefficient != 1 ||
            !lw_library_region_at(run->library, sum.summands[!i].atom, &region))
            continue;
        entry = entry->operands[0];
        if (entry->op == LW_OP_ITE)
            return entry->operands[1]->op == LW_OP_NARROW || entry->operands[2]->op == LW_OP_NARROW;
        const lw_global *table = lw_library_global(run->library, region, (int64_t)sum.constant);
        return entry->op == LW_OP_LOOKUP && table &&
               entry->table == lw_map_get_pointer(&run->tables, (uintptr_t)table);
    }
    return false;
}

/* Whether `address` comes from a table of addresses in a program that is not relocated. */
static bool is_absolute_pointer(lw_run *run, lw_term *address)
{
    lw_linear sum = lw_linear_of(address);
    if (!run->library->has_fixed_region || is_in_fixed_region(run, sum.constant))
        return false;
    for (unsigned i = 0; i < sum.count; i++) {
        lw_term *entry = sum.summands[i].atom;
        if (entry->op != LW_OP_LOOKUP || sum.summands[i].coefficient != 1)
            continue;
        lw_range offsets = lw_facts_range(&run->facts, entry->operands[0]);
        for (uint64_t step = 0; step <= LW_MIN(offsets.span, entry->table->size);
             step += lw_range_stride(offsets))
            if (is_in_fixed_region(run, lw_table_read(entry->table, offsets.low + step, 64)))
                return true;
    }
    return false;
}

lw_term *lw_find_base(lw_run *run, lw_term **address)
{
    if (is_relative_pointer(run, *address) || is_absolute_pointer(run, *address))
        *address = lw_settle(run, *address);
    if (!*address)
        return NULL;
    for (;;) {
        lw_term *base = lw_guess_base(run, *address), *chosen = base;
        while (chosen->op == LW_OP_ITE) {
            lw_answer answer = lw_decide(run, chosen->operands[0]);
            if (answer == LW_NO_RESULT)
                return NULL;
            chosen = chosen->operands[answer == LW_YES ? 1 : 2];
        }
        if (chosen == base)
            return base;
        *address = lw_add(run->terms, lw_sub(run->terms, lw_unfold(run, *address), base), chosen);
    }
}
