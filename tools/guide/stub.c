/* `stub F, G returns ...`: calls that are not followed, and what they give back. */
#include "guide/line.h"

#include "term/walk.h"

static void name_local(lw_guide *guide, const char *name, uint32_t index)
{
    lw_symbol symbol = {.kind = LW_SYMBOL_LOCAL, .index = index, .name = name};
    LW_PUSH(guide->names, {name,
                           {.type = lw_c_integer(LW_TYPE_UNSIGNED, 8),
                            .term = lw_symbol_term(guide->terms, &symbol, 64)}});
}

static bool is_argument(lw_term *term)
{
    return term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_LOCAL &&
           term->symbol->index != LW_STUB_RESULT;
}

/* An expression reads the memory on entry, which is not what a callee would find there. */
static bool reads_through_argument(lw_term *term)
{
    lw_walk whole = {0}, addresses = {0};
    bool found = false;
    lw_walk_from(&whole, term);
    LW_EACH (read, whole.order) {
        if ((*read)->op != LW_OP_READ)
            continue;
        lw_walk_from(&addresses, (*read)->operands[0]);
        LW_EACH (part, addresses.order)
            found |= is_argument(*part);
    }
    lw_walk_free(&whole);
    lw_walk_free(&addresses);
    return found;
}

static bool parse_term(lw_guide *guide, lw_source_extent extent, lw_stand_in *stub)
{
    static const char *const arguments[LW_CALL_ARGUMENTS] = {"arg1", "arg2", "arg3",
                                                             "arg4", "arg5", "arg6"};
    size_t outer_names = guide->names.count;
    for (uint32_t i = 0; i < LW_CALL_ARGUMENTS; i++)
        name_local(guide, arguments[i], i);
    if (stub->kind == LW_STUB_ANY)
        name_local(guide, "result", LW_STUB_RESULT);
    lw_guide_value value;
    bool parsed = lw_c_scalar(guide, extent, &value);
    guide->names.count = outer_names;
    if (!parsed)
        return false;

    if (stub->kind == LW_STUB_ANY)
        stub->term = lw_c_truth(guide, &value);
    else
        stub->term =
            (value.type->kind == LW_TYPE_SIGNED ? lw_sext : lw_zext)(guide->terms, value.term, 64);
    if (stub->kind == LW_STUB_ANY && lw_is_value(stub->term, 0))
        return LW_FAIL_IN(guide, extent, "this can never hold");
    return !reads_through_argument(stub->term) ||
           LW_FAIL_IN(guide, extent,
                      "a stub cannot read memory through an argument; write the function in C, "
                      "and add that file to the inputs");
}

static bool parse_result(lw_guide *guide, lw_source_extent rest, lw_stand_in *stub)
{
    lw_source_extent result;
    bool has_condition = lw_line_cut(guide, &rest, "where", &result);
    if (lw_line_is(guide, result, "any"))
        return !has_condition || parse_term(guide, rest, stub);
    if (has_condition)
        return LW_FAIL_IN(guide, result, "only 'returns any' takes a 'where'");
    stub->kind = lw_line_is(guide, result, "nothing") ? LW_STUB_NOTHING : LW_STUB_VALUE;
    return stub->kind == LW_STUB_NOTHING || parse_term(guide, result, stub);
}

static bool add_stub(lw_guide *guide, lw_source_extent name, lw_stand_in stub,
                     const char *behaviour)
{
    lw_guide_value callee;
    if (!lw_line_function(guide, name, &callee))
        return false;
    const lw_global *function = lw_line_function_at(guide, &callee);
    stub.name = lw_line_text(guide, name);
    if (function)
        stub.function = lw_location_at(function->region, function->offset);
    else if (lw_is_unknown(callee.term) && !callee.provenance)
        stub.pointer = callee.term;
    else
        return LW_FAIL_IN(guide, name, "this is neither a function nor a pointer to one");

    if (function && stub.function == guide->program->entry)
        return LW_FAIL_IN(guide, name, "'%s' is the function to explore", stub.name);
    LW_EACH (earlier, guide->guidance.stubs)
        if (earlier->function == stub.function && earlier->pointer == stub.pointer)
            return LW_FAIL_IN(guide, name, "'%s' has a stub already", earlier->name);
    LW_PUSH(guide->guidance.stubs, stub);
    LW_PUSH(guide->guidance.notes,
            lw_arena_format(&guide->source.arena, "%s is a stub that touches no memory and %s",
                            stub.name, behaviour));
    return true;
}

bool lw_guide_stub(lw_guide *guide, lw_source_extent rest)
{
    lw_stand_in stub = {.kind = LW_STUB_ANY};
    const char *behaviour = "returns any value";
    lw_source_extent names, name, whole = rest;
    if (lw_line_cut(guide, &rest, "returns", &names)) {
        if (!parse_result(guide, rest, &stub))
            return false;
        if (stub.kind != LW_STUB_ANY || stub.term)
            behaviour =
                lw_arena_format(&guide->source.arena, "returns %s", lw_line_text(guide, rest));
    } else if (rest = whole, lw_line_cut(guide, &rest, "does not return", &names)) {
        if (rest.start < rest.end)
            return LW_FAIL_IN(guide, rest, "nothing can follow 'does not return'");
        stub.kind = LW_STUB_NO_RETURN;
        behaviour = "does not return";
    }
    for (bool more = true; more;) {
        more = lw_line_cut(guide, &names, ",", &name);
        if (!add_stub(guide, name, stub, behaviour))
            return false;
    }
    return true;
}
