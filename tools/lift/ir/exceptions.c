/* Landing pads: which of their clauses takes an exception, by the type_info objects that we have.
 */
#include "lift/ir/lower.h"

#include "support/text.h"

#include <ctype.h>

enum {
    MAX_BASES = 256 /* in a chain, which damaged IR can make endless */
};

typedef enum verdict {
    MISSES,
    CATCHES,
    UNDECIDED,
} verdict;

/* The mangled type that a type_info stands for, or NULL if the symbol is something else. */
static const char *type_name(const lw_ir_symbol *symbol)
{
    const char *name = symbol && symbol->value ? lw_ir_name_of(symbol->value) : "";
    return lw_starts_with(name, "_ZTI") ? name + strlen("_ZTI") : NULL;
}

static bool is_pointer(const char *type)
{
    return *type == 'P' || *type == 'M' || strcmp(type, "Dn") == 0;
}

static bool may_be_class(const char *type)
{
    return isdigit((unsigned char)*type) || *type == 'N' || *type == 'S' || *type == 'Z';
}

static const lw_ir_symbol *symbol_at(const lw_ir_lowering *lowering, LLVMValueRef pointer)
{
    int64_t offset;
    return lw_ir_symbol_of(lowering->program, pointer, &offset);
}

/* A class's type_info has two fields if it has no base, and three for one public base at its start.
 * We do not follow other bases, nor conversions between pointers. */
static verdict judge(const lw_ir_lowering *lowering, const lw_ir_symbol *thrown,
                     const lw_ir_symbol *clause)
{
    for (unsigned depth = 0; depth < MAX_BASES && type_name(thrown); depth++) {
        if (thrown == clause)
            return CATCHES;
        if (is_pointer(type_name(thrown)) && is_pointer(type_name(clause)))
            return UNDECIDED;
        if (!may_be_class(type_name(thrown)) || !may_be_class(type_name(clause)) ||
            strcmp(type_name(thrown), "St9exception") == 0)
            return MISSES;
        if (thrown->global.kind != LW_GLOBAL_CONSTANT)
            return UNDECIDED;
        LLVMValueRef fields = LLVMGetInitializer(thrown->value);
        if (LLVMGetNumOperands(fields) != 3)
            return LLVMGetNumOperands(fields) == 2 ? MISSES : UNDECIDED;
        thrown = symbol_at(lowering, LLVMGetOperand(fields, 2));
    }
    return UNDECIDED;
}

/* The choice among a landing pad's clauses, as far as it has got. */
typedef struct search {
    lw_term *type;             /* of the exception */
    lw_term *found, *selector; /* whether a clause has taken it, and which */
    lw_term *by_value;         /* the handler receives a pointer that was thrown */
} search;

/* Whether the type_info `clause` takes the exception. Ends the path where we cannot tell. */
static lw_term *takes(lw_ir_lowering *lowering, const search *state, LLVMValueRef clause)
{
    lw_terms *terms = lowering->terms;
    const lw_ir_symbol *wanted = symbol_at(lowering, clause);
    if (LLVMIsNull(clause))
        return lw_const(terms, 1, 1);
    lw_term *is[] = {[MISSES] = lw_const(terms, 0, 1), [CATCHES] = lw_const(terms, 0, 1)};
    LW_EACH (thrown, lowering->program->symbols) {
        verdict answer = type_name(wanted) ? judge(lowering, thrown, wanted) : UNDECIDED;
        if (answer == UNDECIDED)
            continue;
        lw_term *address =
            lw_region_address(terms, &lowering->program->base, thrown->global.region, 0);
        is[answer] = lw_or(terms, is[answer], lw_eq(terms, state->type, address));
    }
    lw_term *is_decided = lw_or(terms, state->found, lw_or(terms, is[MISSES], is[CATCHES]));
    lw_block_stop_if(lowering->block, lw_not(terms, is_decided), LW_END_MISSING_CODE,
                     "__gxx_personality_v0");
    return is[CATCHES];
}

static lw_term *type_number(const lw_ir_lowering *lowering, LLVMValueRef type_info)
{
    const lw_ir_symbol *symbol = symbol_at(lowering, type_info);
    return lw_const(lowering->terms, symbol ? symbol->global.region + 2 : 1, 32);
}

/* A filter, which is an array, takes what none of its types does. */
static void try_clause(lw_ir_lowering *lowering, search *state, LLVMValueRef clause)
{
    lw_terms *terms = lowering->terms;
    bool is_filter = LLVMGetTypeKind(LLVMTypeOf(clause)) == LLVMArrayTypeKind;
    lw_term *taken = is_filter ? lw_const(terms, 1, 1) : takes(lowering, state, clause);
    for (unsigned i = 0; i < lw_ir_field_count(LLVMTypeOf(clause)); i++)
        taken = lw_and(terms, taken,
                       lw_not(terms, takes(lowering, state, LLVMGetAggregateElement(clause, i))));
    lw_term *is_first = lw_and(terms, taken, lw_not(terms, state->found));
    lw_term *selector = is_filter ? lw_const(terms, -1, 32) : type_number(lowering, clause);
    const char *type = type_name(symbol_at(lowering, clause));
    if (type && *type == 'P')
        state->by_value = lw_or(terms, state->by_value, is_first);
    state->selector = lw_ite(terms, is_first, selector, state->selector);
    state->found = lw_or(terms, state->found, taken);
}

static lw_ir_outcome land(lw_ir_lowering *lowering)
{
    lw_terms *terms = lowering->terms;
    const lw_ir_reader *reader = &lowering->reader;
    LLVMValueRef pad = lowering->instruction;
    lw_ir_value value = lw_ir_zero(reader, LLVMTypeOf(pad));
    if (value.count != 2 || value.parts[0]->width != 64 || value.parts[1]->width != 32)
        return LW_IR_NOT_KNOWN;
    lw_term *exception = lw_ir_slot(lowering, LW_IR_SLOT_EXCEPTION), *no = lw_const(terms, 0, 1);
    search state = {lw_ir_header_get(lowering, exception, LW_IR_HEADER_TYPE), no, value.parts[1],
                    no};
    for (unsigned i = 0; i < LLVMGetNumClauses(pad); i++)
        try_clause(lowering, &state, LLVMGetClause(pad, i));

    lw_block_access_if(lowering->block, state.by_value, LW_ACCESS_HIDDEN, exception, 8);
    lw_term *pointer = lw_block_load(lowering->block, 0, 64);
    lw_ir_header_set(lowering, exception, LW_IR_HEADER_CAUGHT_AS,
                     lw_ite(terms, state.by_value, pointer, exception));
    value.parts[0] = exception;
    value.parts[1] = state.selector;
    lw_ir_define(lowering, value);
    lw_block_branch(lowering->block,
                    lw_binary_const(terms, LW_OP_OR, state.found, LLVMIsCleanup(pad)),
                    lw_ir_next(lowering), lw_ir_unwinding(lowering));
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome resume(lw_ir_lowering *lowering)
{
    lw_ir_value value = lw_ir_value_at(lowering, 0);
    if (!value.count || value.parts[0]->width != 64)
        return LW_IR_NOT_KNOWN;
    lw_ir_unwind(lowering, value.parts[0]);
    return LW_IR_ENDS_BLOCK;
}

static lw_ir_outcome number_type(lw_ir_lowering *lowering)
{
    return lw_ir_define_term(lowering,
                             type_number(lowering, LLVMGetOperand(lowering->instruction, 0)));
}

const lw_ir_effect lw_ir_exception_effects[] = {
    {"landingpad", land},
    {"resume", resume},
    {"llvm.eh.typeid.for", number_type},
    {0},
};
