/* A guide's life, and what it keeps between one expression and the next. */
#include "guide/line.h"

#include "term/linear.h"

lw_guide *lw_guide_new(lw_program *program)
{
    lw_guide *guide = LW_NEW(lw_guide, 1);
    guide->program = program;
    guide->terms = program->terms;
    return guide;
}

void lw_guide_free(lw_guide *guide)
{
    if (!guide)
        return;
    lw_guidance *guidance = &guide->guidance;
    void *vectors[] = {(void *)guidance->assumptions.items,
                       guidance->synonyms.items,
                       guidance->overlaps.items,
                       guidance->stubs.items,
                       guidance->bounds.items,
                       (void *)guidance->notes.items,
                       guide->quotes.items,
                       guide->names.items};
    for (size_t i = 0; i < LW_COUNT(vectors); i++)
        free(vectors[i]);
    lw_map_free(&guide->meanings);
    lw_map_free(&guide->members);
    lw_arena_free(&guide->source.arena);
    free(guide);
}

lw_term *lw_guide_condition(lw_guide *guide, const char *text, lw_error *error)
{
    guide->source.text = text;
    guide->source.error = error;
    lw_guide_value value;
    return lw_c_scalar(guide, (lw_source_extent){0, strlen(text)}, &value)
               ? lw_c_truth(guide, &value)
               : NULL;
}

void lw_guide_add_assumption(lw_guide *guide, lw_term *condition)
{
    LW_PUSH(guide->guidance.assumptions, condition);
    LW_PUSH(guide->quotes, guide->quote);
}

bool lw_guide_assume(lw_guide *guide, const char *text, lw_error *error)
{
    lw_error cause;
    guide->quote = (lw_quote){.text = lw_arena_format(&guide->source.arena, "--assume '%s'", text)};
    lw_term *condition = lw_guide_condition(guide, text, &cause);
    if (!condition)
        return LW_FAIL(error, "--assume: %s", cause.message);
    lw_guide_add_assumption(guide, condition);
    return true;
}

void lw_c_resolve(lw_guide *guide, lw_guide_value *value)
{
    for (;;) {
        uint64_t offset;
        lw_term *part = lw_split_constant(value->term, &offset);
        const lw_meaning *meaning = part ? lw_map_get_pointer(&guide->meanings, part->id) : NULL;
        if (!meaning)
            return;
        value->term = lw_binary_const(guide->terms, LW_OP_ADD, meaning->value.term, offset);
        value->provenance = meaning->value.provenance;
        guide->quote.alias = meaning->quote;
    }
}

static uint64_t pointee_size(const lw_type *type)
{
    return type && type->kind == LW_TYPE_POINTER && type->target ? type->target->size : 0;
}

const lw_type *lw_c_widest_cast(const lw_guide *guide, const lw_term *pointer, const lw_type *type)
{
    LW_EACH (name, guide->names)
        if (name->value.term == pointer && !name->value.in_memory &&
            pointee_size(name->value.type) > pointee_size(type))
            type = name->value.type;
    return type;
}

const lw_guidance *lw_guide_finish(lw_guide *guide)
{
    LW_EACH (input, guide->program->inputs)
        input->type = lw_c_widest_cast(guide, input->symbol, input->type);
    return &guide->guidance;
}

lw_quote lw_guide_quote(const lw_guide *guide, size_t index)
{
    return guide->quotes.items[index];
}
