/* What is known of each term on every path, worked out once: above all, its secret bits. */
#include "leaks/prover.h"

static const char own_name[] = "value";

bool leak_is_own_symbol(lw_term *term)
{
    return term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_LOCAL;
}

lw_term *leak_symbol(leak_prover *prover, lw_range range, unsigned width, leak_note note)
{
    lw_symbol symbol = {LW_SYMBOL_LOCAL, (uint32_t)prover->symbols.count, own_name, &range, 0};
    LW_PUSH(prover->symbols, note);
    return range.span ? lw_symbol_term(prover->terms, &symbol, width)
                      : lw_const(prover->terms, range.low, width);
}

static leak_note note_for_type(const lw_type *type, uint64_t secret)
{
    leak_evidence evidence = type || secret ? LEAK_INTEGER : LEAK_UNTYPED;
    return (leak_note){secret, type,
                       .evidence = type && type->kind == LW_TYPE_POINTER ? LEAK_POINTER : evidence};
}

static leak_note note_symbol(leak_prover *prover, lw_term *term)
{
    const lw_symbol *symbol = term->symbol;
    uint64_t secret = 0;
    switch (symbol->kind) {
    case LW_SYMBOL_LOCAL:
        return prover->symbols.items[symbol->index];
    case LW_SYMBOL_INPUT:
        LW_EACH (datum, prover->search->policy->secrets)
            secret |= datum->input == term ? UINT64_MAX : 0;
        return note_for_type(prover->search->program->inputs.items[symbol->index].type, secret);
    case LW_SYMBOL_REGION:
    case LW_SYMBOL_STACK:
        return (leak_note){.evidence = LEAK_POINTER,
                           .is_stack_only = symbol->kind == LW_SYMBOL_STACK};
    default:
        return note_for_type(NULL, 0);
    }
}

static const lw_type *type_of_read(leak_prover *prover, lw_term *read)
{
    leak_value address = leak_value_of(read->operands[0]), start = leak_value_of(read->operands[1]);
    const lw_type *type = start.part ? prover->notes.items[start.part->id].type : NULL;
    type = type && type->kind == LW_TYPE_POINTER ? type->target : NULL;
    uint32_t region;
    if (lw_library_region_at(prover->library, start.part, &region)) {
        const lw_global *global =
            lw_library_global(prover->library, region, (int64_t)start.constant);
        type = global ? global->type : NULL;
    }
    return lw_type_scalar_at(type, address.constant - start.constant);
}

static leak_note note_read(leak_prover *prover, lw_term *read)
{
    bool is_moved = prover->notes.items[read->operands[0]->id].secret;
    leak_note note = note_for_type(type_of_read(prover, read),
                                   is_moved ? UINT64_MAX : leak_declared_bits(prover, read));
    note.depth = prover->notes.items[read->operands[0]->id].depth + 1;
    return note;
}

static leak_bits bits_of(const leak_prover *prover, lw_term *term)
{
    return (leak_bits){~term->range.zeros & lw_mask(term->width), term->range.ones,
                       prover->notes.items[term->id].secret};
}

/* Bitwise operations can put a pointer together again, as a constant-time selection does. */
static leak_evidence evidence_for(leak_prover *prover, lw_term *term)
{
    switch (term->op) {
    case LW_OP_ITE: {
        leak_evidence then = leak_base_of(prover, leak_value_of(term->operands[1])).evidence;
        leak_evidence otherwise = leak_base_of(prover, leak_value_of(term->operands[2])).evidence;
        return LW_MAX(then, otherwise);
    }
    case LW_OP_AND:
    case LW_OP_OR:
    case LW_OP_XOR:
    case LW_OP_CONCAT:
    case LW_OP_ROTL:
    case LW_OP_BSWAP:
        return LEAK_OPAQUE;
    default:
        return LEAK_NO_POINTER;
    }
}

static leak_note note_operation(leak_prover *prover, lw_term *term)
{
    leak_note note = {.is_stack_only = true};
    leak_bits operands[LW_MAX_OPERANDS];
    for (unsigned i = 0; i < LW_MAX_OPERANDS; i++) {
        lw_term *operand = term->operands[i < lw_ops[term->op].arity ? i : 0];
        const leak_note *below = &prover->notes.items[operand->id];
        operands[i] = bits_of(prover, operand);
        note.depth = LW_MAX(note.depth, below->depth + 1);
        note.is_stack_only &= below->is_stack_only;
    }
    if (operands[0].secret | operands[1].secret | operands[2].secret)
        note.secret =
            term->op == LW_OP_LOOKUP ? UINT64_MAX : leak_spread(term->operation, operands).secret;
    note.evidence = term->width == 64 ? evidence_for(prover, term) : LEAK_NO_POINTER;
    return note;
}

static leak_note make_note(leak_prover *prover, lw_term *term)
{
    if (lw_is_const(term))
        return (leak_note){.is_stack_only = true};
    leak_note note = term->op == LW_OP_SYMBOL ? note_symbol(prover, term)
                     : term->op == LW_OP_READ ? note_read(prover, term)
                                              : note_operation(prover, term);
    note.secret &= ~(term->range.zeros | term->range.ones) & lw_mask(term->width);
    /* Only an address that the code spells out is as low as 4 GB. */
    bool is_wide = lw_range_smax(term->range, term->width) > UINT32_MAX;
    if (!is_wide && note.evidence != LEAK_POINTER)
        note.evidence = LEAK_NO_POINTER;
    return note;
}

/* A note may ask for those of other terms, so the walk's list is not to be relied on meanwhile. */
leak_note leak_note_of(leak_prover *prover, lw_term *term)
{
    if (lw_walk_visited(&prover->noted, term))
        return prover->notes.items[term->id];
    LW_EXTEND(prover->notes, term->id + 1);
    lw_walk_from(&prover->noted, term);
    lw_term_list order = prover->noted.order;
    prover->noted.order = (lw_term_list){0};
    LW_EACH (next, order) {
        leak_note note = make_note(prover, *next);
        prover->notes.items[(*next)->id] = note;
    }
    free((void *)prover->noted.order.items);
    prover->noted.order = order;
    return prover->notes.items[term->id];
}
