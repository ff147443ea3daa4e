/* Prints each term once, operands first, without recursion. A term whose phrase asks for an operand
 * that is not ready waits on a stack beneath it, and is tried again. Only what is asked for is
 * printed, so no name is defined for a term that the output does not show. */
#include "term/phrase.h"

enum {
    LONGEST_OPERAND = 60, /* characters */
    SCRATCH_LIMIT = 64 << 10,
};

struct lw_printed {
    lw_phrase phrase;
    const char *name;
};

static bool is_ready(const lw_printer *printer, lw_term *term)
{
    return term->id < printer->printed.count && printer->printed.items[term->id].phrase.text;
}

static void try_latest(lw_printer *printer)
{
    size_t waiting = printer->pending.count;
    lw_term *term = LW_LAST(printer->pending);
    if (!is_ready(printer, term)) {
        lw_phrase phrase = {0};
        bool named =
            printer->name && !lw_is_const(term) && printer->name(printer->context, term, &phrase);
        if (!named && printer->pending.count == waiting)
            phrase = lw_phrase_value(printer, term);
        if (printer->pending.count > waiting)
            return;
        phrase.text = lw_arena_string(&printer->arena, phrase.text);
        LW_EXTEND(printer->printed, (size_t)term->id + 1);
        printer->printed.items[term->id].phrase = phrase;
    }
    printer->pending.count--;
}

/* NULL if the term has to wait for the one that is being tried. */
static struct lw_printed *printed(lw_printer *printer, lw_term *term)
{
    if (is_ready(printer, term))
        return &printer->printed.items[term->id];
    LW_PUSH(printer->pending, term);
    if (printer->pending.count > 1)
        return NULL;

    lw_arena callers = printer->scratch;
    printer->scratch = (lw_arena){0};
    while (printer->pending.count) {
        try_latest(printer);
        lw_printer_tidy(printer);
    }
    lw_arena_free(&printer->scratch);
    printer->scratch = callers;
    return &printer->printed.items[term->id];
}

lw_phrase lw_print_whole(lw_printer *printer, lw_term *term)
{
    const struct lw_printed *result = printed(printer, term);
    return result ? result->phrase : (lw_phrase){.text = "?"};
}

const char *lw_print(lw_printer *printer, lw_term *term)
{
    return lw_print_whole(printer, term).text;
}

lw_phrase lw_print_operand(lw_printer *printer, lw_term *term)
{
    struct lw_printed *result = printed(printer, term);
    if (!result)
        return (lw_phrase){.text = "?"};
    if (!result->name) {
        if (printer->spell_out || term->op == LW_OP_SYMBOL ||
            strlen(result->phrase.text) <= LONGEST_OPERAND)
            return result->phrase;
        result->name =
            lw_arena_format(&printer->arena, "%s%zu", printer->prefix ? printer->prefix : "t",
                            printer->definitions.count + 1);
        LW_PUSH(printer->definitions, (lw_definition){result->name, result->phrase.text});
    }
    return (lw_phrase){result->name, LW_BINDS_POSTFIX, result->phrase.reading};
}

const char *lw_phrase_within(lw_printer *printer, lw_phrase phrase, lw_binding_power power)
{
    return phrase.power <= power ? phrase.text
                                 : LW_ARENA_JOIN(&printer->scratch, "(", phrase.text, ")");
}

void lw_printer_tidy(lw_printer *printer)
{
    if (printer->scratch.size > SCRATCH_LIMIT)
        lw_arena_free(&printer->scratch);
}

void lw_printer_free(lw_printer *printer)
{
    free(printer->definitions.items);
    lw_arena_free(&printer->scratch);
    lw_arena_free(&printer->arena);
    free(printer->printed.items);
    free((void *)printer->pending.items);
}
