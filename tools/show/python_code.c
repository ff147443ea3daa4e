/* The paths as a Python function that people can read. It has the tree's shape, so it nests no
 * deeper than the logarithm of the paths. A term is computed where a path first needs it, so that
 * no path reads memory which the real one does not. */
#include "show/python.h"

#include "support/bits.h"
#include "term/walk.h"

#include <inttypes.h>

enum {
    MAX_WORK = 40000, /* events and terms; Python compiles that in well under a second */
    LONGEST_INLINE = 48,
    INSTRUCTIONS_A_LINE = 16,
    MAX_DEPTH = 90, /* Python allows 100 levels of indentation */
};

typedef struct code {
    lw_python *python;
    const lw_distillate *distillate;
    lw_names *names;
    FILE *prologue, *body;
    const uint8_t *first_sides;
    unsigned depth;
    size_t work, variables;

    LW_VECTOR(lw_expression) values; /* by term id; without text unless it is in scope */
    lw_term_list in_scope, waiting;
    const char **globals; /* the identifier of each, once it has one */
} code;

static lw_expression *slot(code *code, lw_term *term)
{
    LW_EXTEND(code->values, (size_t)term->id + 1);
    return &code->values.items[term->id];
}

static void start_line(const code *code)
{
    fprintf(code->body, "%*s", 4 * (code->depth + 1), "");
}

static void end_line(const code *code, const char *first, const char *second)
{
    const char *remarks[] = {first, second};
    for (size_t i = 0; i < LW_COUNT(remarks); i++) {
        if (remarks[i]) {
            fputs(i && first ? ", " : "  # ", code->body);
            lw_write_visible(code->body, remarks[i]);
        }
    }
    fputc('\n', code->body);
}

static const char *global_identifier(code *code, const lw_global *global)
{
    const char **identifier = &code->globals[global - code->distillate->globals.items];
    if (!*identifier) {
        *identifier = lw_python_identifier(code->python, global->name);
        fprintf(code->prologue, "    %s = run.regions[%" PRIu32 "] + %s\n", *identifier,
                global->region, lw_python_number(code->python, global->offset));
    }
    return *identifier;
}

static const char *add_addend(code *code, const char *sum, uint64_t factor, unsigned width,
                              const char *operand)
{
    bool negative = factor >> (width - 1);
    const char *size = lw_python_number(code->python, negative ? -factor & lw_mask(width) : factor);
    const char *sign = negative ? " - " : " + ";
    if (!sum)
        sign = negative ? "-" : "";
    if (operand)
        size =
            strcmp(size, "1") == 0 ? operand : LW_NAMES_FORMAT(code->names, "%s*%s", size, operand);
    return LW_NAMES_FORMAT(code->names, "%s%s%s", sum ? sum : "", sign, size);
}

/* A sum whose atoms are in scope, not yet cut to its width. */
static const char *sum_text(code *code, lw_linear sum, lw_term *object)
{
    const lw_global *global = lw_take_global(code->distillate, &sum, object);
    const char *text = global ? global_identifier(code, global) : NULL;
    for (unsigned i = 0; i < sum.count; i++)
        text = add_addend(code, text, sum.summands[i].coefficient, sum.width,
                          lw_python_operand(code->python, *slot(code, sum.summands[i].atom)));
    return sum.constant || !text ? add_addend(code, text, sum.constant, sum.width, NULL) : text;
}

/* What a term is written in terms of: the atoms of a sum, or of a read's address; the operands of a
 * comparison that is negated; or else its own operands. */
typedef struct parts {
    lw_linear sum; /* if it has a width */
    lw_term *head; /* otherwise */
} parts;

static parts parts_of(lw_term *term)
{
    lw_term *inverse = term->width == 1 ? lw_negated(term) : NULL;
    if (inverse && lw_python_has_opposite(inverse))
        return (parts){.head = inverse};
    lw_linear sum = lw_linear_of(term->op == LW_OP_READ ? term->operands[0] : term);
    if (lw_is_const(term) || (sum.count == 1 && sum.summands[0].atom == term))
        return (parts){.head = term};
    return (parts){.sum = sum};
}

static lw_term *missing_part(code *code, const parts *parts)
{
    unsigned count = parts->head ? lw_python_arity(parts->head) : parts->sum.count;
    for (unsigned i = 0; i < count; i++) {
        lw_term *part = parts->head ? parts->head->operands[i] : parts->sum.summands[i].atom;
        if (!slot(code, part)->text)
            return part;
    }
    return NULL;
}

static lw_expression expression_of(code *code, lw_term *term, const parts *parts)
{
    lw_expression operands[LW_MAX_OPERANDS] = {0};
    if (term->op == LW_OP_READ) {
        operands[0].text = sum_text(code, parts->sum, term->operands[1]);
    } else if (!parts->head) {
        return (lw_expression){LW_NAMES_FORMAT(code->names, "(%s) %% 2**%u",
                                               sum_text(code, parts->sum, NULL), term->width),
                               false};
    } else {
        for (unsigned i = 0; i < lw_python_arity(parts->head); i++)
            operands[i] = *slot(code, parts->head->operands[i]);
        if (parts->head != term)
            return lw_python_opposite(code->python, parts->head, operands);
    }
    return lw_python_expression(code->python, term, operands);
}

static void define(code *code, lw_term *term, const parts *parts)
{
    lw_python *python = code->python;
    lw_expression value = expression_of(code, term, parts);
    if (term->op == LW_OP_READ || (term->width > 1 && strlen(value.text) > LONGEST_INLINE) ||
        strlen(value.text) > 2 * (size_t)LONGEST_INLINE) {
        const char *name =
            lw_python_identifier(python, LW_NAMES_FORMAT(code->names, "x%zu", ++code->variables));
        start_line(code);
        fprintf(code->body, "%s = %s", name, value.text);
        end_line(code, term->op == LW_OP_READ ? lw_name_term(code->names, term) : NULL, NULL);
        value = (lw_expression){name, true};
    }
    *slot(code, term) = (lw_expression){lw_arena_string(&python->arena, value.text), value.is_atom};
    LW_PUSH(code->in_scope, term);
    code->work++;
}

/* An input or the stack pointer gets its name at the top of the function, and a loop's symbol at
 * its repeat. False for other terms. */
static bool bind(code *code, lw_term *term)
{
    const lw_symbol *symbol = term->op == LW_OP_SYMBOL ? term->symbol : NULL;
    if (lw_is_loop_symbol(term)) {
        *slot(code, term) = (lw_expression){lw_python_loop_symbol(code->python, term), true};
        return true;
    }
    if (!symbol || (symbol->kind != LW_SYMBOL_INPUT && term != code->distillate->stack_pointer))
        return false;
    const char *identifier =
        symbol->kind == LW_SYMBOL_INPUT ? code->python->inputs[symbol->index] : code->python->stack;
    fprintf(code->prologue, "    %s = %s\n", identifier,
            lw_python_expression(code->python, term, NULL).text);
    *slot(code, term) = (lw_expression){identifier, true};
    return true;
}

/* Brings a term into scope, after the statements that it needs. */
static lw_expression value_of(code *code, lw_term *wanted)
{
    for (code->waiting.count = 0; !slot(code, wanted)->text;) {
        if (!code->waiting.count)
            LW_PUSH(code->waiting, wanted);
        lw_term *term = LW_POP(code->waiting);
        if (bind(code, term))
            continue;
        parts parts = parts_of(term);
        lw_term *missing = missing_part(code, &parts);
        if (missing) {
            LW_PUSH(code->waiting, term);
            LW_PUSH(code->waiting, missing);
        } else {
            define(code, term, &parts);
        }
        lw_names_tidy(code->names);
    }
    return *slot(code, wanted);
}

static void write_access(code *code, lw_event event, const lw_instruction *instruction)
{
    const lw_access *access = &code->distillate->accesses.items[event.index];
    lw_linear address = lw_access_address(access, event.offset);
    for (unsigned i = 0; i < address.count; i++)
        value_of(code, address.summands[i].atom);
    start_line(code);
    fprintf(code->body, "run.access(\"%s\", %s, %" PRIu32 ", ", lw_name_access_kind(access->kind),
            sum_text(code, address, access->object), access->size);
    lw_write_quoted(code->body, lw_python_base(code->python, access->base));
    fputc(')', code->body);
    end_line(code, lw_name_field(code->names, access, event.offset),
             lw_name_position(code->names, instruction));
}

static void write_precondition(code *code, const lw_precondition *precondition)
{
    const char *condition = value_of(code, precondition->condition).text;
    start_line(code);
    fprintf(code->body, "run.require(%s, ", condition);
    lw_write_quoted(code->body, lw_name_precondition(code->names, precondition));
    fputs(")\n", code->body);
}

static void write_alias(code *code, const lw_alias *alias)
{
    start_line(code);
    fputs("run.alias(", code->body);
    lw_python_write_alias(code->python, alias, code->body);
    fputs(")\n", code->body);
}

static void write_gap(code *code, const char *callee)
{
    start_line(code);
    fputs("run.gaps.append(", code->body);
    lw_write_quoted(code->body, callee);
    fputs(")\n", code->body);
}

/* Those before the next repeat. */
static void write_instructions(code *code, lw_trace rest)
{
    size_t count = 0;
    for (lw_event event; code->work < MAX_WORK && lw_event_take(&rest, &event); code->work++) {
        if (event.kind == LW_EVENT_REPEAT)
            break;
        if (event.kind != LW_EVENT_INSTRUCTION)
            continue;
        bool starts_line = count % INSTRUCTIONS_A_LINE == 0;
        if (starts_line) {
            fputs(count ? ")\n" : "", code->body);
            start_line(code);
        }
        fprintf(code->body, "%s%" PRIu32, starts_line ? "run.execute(" : ", ", event.index);
        count++;
    }
    fputs(count ? ")\n" : "", code->body);
}

/* Forgets the terms that came into scope after the first `outer`. */
static void leave_scope(code *code, size_t outer)
{
    while (code->in_scope.count > outer)
        slot(code, LW_POP(code->in_scope))->text = NULL;
}

static void write_line(const code *code, const char *text)
{
    start_line(code);
    fprintf(code->body, "%s\n", text);
}

static void write_test(code *code, lw_term *condition, bool side)
{
    lw_term *test = side ? condition : lw_not(code->distillate->terms, condition);
    const char *text = value_of(code, test).text;
    start_line(code);
    fprintf(code->body, "if %s:", text);
    end_line(code, lw_name_condition(code->names, condition, side), NULL);
}

/* Sets a repeat's symbols all at once, for the trip after a lap, or with no lap for the first. */
static void write_assignment(code *code, const lw_repeat *repeat, const lw_lap *lap)
{
    lw_arena *arena = &code->python->arena;
    const char *left = value_of(code, repeat->counter).text;
    const char *right = lap ? lw_arena_format(arena, "run.next_trip(%s)", left) : "0";
    for (size_t i = 0; i < repeat->variable_count; i++) {
        const lw_loop_variable *variable = &repeat->variables[i];
        left = lw_arena_format(arena, "%s, %s", left, value_of(code, variable->symbol).text);
        right = lw_arena_format(arena, "%s, %s", right,
                                value_of(code, lw_variable_value(repeat, lap, i)).text);
    }
    write_line(code, LW_NAMES_FORMAT(code->names, "%s = %s", left, right));
}

static void write_moves(code *code, const lw_repeat *repeat, const lw_lap *lap)
{
    if (!lw_python_write_moves(code->python, repeat, lap, NULL))
        return;
    start_line(code);
    fputs("run.move(", code->body);
    lw_python_write_moves(code->python, repeat, lap, code->body);
    fputs(")\n", code->body);
}

static void write_trace(code *code, lw_trace rest, const lw_instruction *latest);

/* Its terms go out of scope with it, so each trip computes them afresh, as does what follows. */
static void write_lap(code *code, const lw_repeat *repeat, const lw_lap *lap)
{
    size_t outer = code->in_scope.count;
    unsigned depth = code->depth;
    if (depth + lap->condition_count > MAX_DEPTH)
        code->work = MAX_WORK;
    for (size_t i = 0; i < lap->condition_count && code->work < MAX_WORK; i++, code->depth++)
        write_test(code, lap->conditions[i], true);
    write_trace(code, lap->trace, NULL);
    write_assignment(code, repeat, lap);
    write_moves(code, repeat, lap);
    write_line(code, "continue");
    code->depth = depth;
    leave_scope(code, outer);
}

static void write_repeat(code *code, const lw_repeat *repeat)
{
    write_assignment(code, repeat, NULL);
    write_line(code, "while True:");
    code->depth++;
    for (size_t i = 0; i < repeat->lap_count; i++)
        write_lap(code, repeat, &repeat->laps[i]);
    write_line(code, "break");
    code->depth--;
}

static void write_trace(code *code, lw_trace rest, const lw_instruction *latest)
{
    const lw_distillate *distillate = code->distillate;
    write_instructions(code, rest);
    for (lw_event event; code->work < MAX_WORK && lw_event_take(&rest, &event);) {
        if (event.kind == LW_EVENT_INSTRUCTION)
            latest = &distillate->instructions.items[event.index];
        else if (event.kind == LW_EVENT_ACCESS)
            write_access(code, event, latest);
        else if (event.kind == LW_EVENT_ASSUME)
            write_precondition(code, &distillate->preconditions.items[event.index]);
        else if (event.kind == LW_EVENT_GAP)
            write_gap(code, distillate->gaps.items[event.index]);
        else if (event.kind == LW_EVENT_ALIAS)
            write_alias(code, &distillate->aliases.items[event.index]);
        if (event.kind == LW_EVENT_REPEAT) {
            write_repeat(code, &distillate->repeats.items[event.index]);
            write_instructions(code, rest);
        }
    }
}

static void write_subtree(code *code, uint32_t index)
{
    size_t outer = code->in_scope.count;
    for (; code->work < MAX_WORK; code->work++) {
        const lw_node *node = &code->distillate->nodes.items[index];
        write_trace(code, node->trace, lw_names_latest_before(code->names, index));
        if (!node->condition) {
            start_line(code);
            fputs("return run.end(", code->body);
            lw_python_write_end(code->python, index, code->body);
            fputs(")\n", code->body);
            break;
        }
        bool side = code->first_sides[index];
        write_test(code, node->condition, side);
        code->depth++;
        write_subtree(code, node->children[side]);
        code->depth--;
        index = node->children[!side];
    }
    leave_scope(code, outer);
}

bool lw_python_write_code(lw_python *python, FILE *file)
{
    const lw_distillate *distillate = python->distillate;
    char *texts[2];
    size_t sizes[2];
    uint8_t *first_sides = lw_distillate_first_sides(distillate);
    code code = {.python = python,
                 .distillate = distillate,
                 .names = python->names,
                 .prologue = open_memstream(&texts[0], &sizes[0]),
                 .body = open_memstream(&texts[1], &sizes[1]),
                 .first_sides = first_sides,
                 .globals = LW_NEW(const char *, distillate->globals.count)};
    write_subtree(&code, 0);
    fclose(code.prologue);
    fclose(code.body);

    bool fits = code.work < MAX_WORK;
    if (fits)
        fprintf(file, "\n\ndef follow(run):\n%s%s", texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
    free(first_sides);
    free(code.values.items);
    free((void *)code.in_scope.items);
    free((void *)code.waiting.items);
    free((void *)code.globals);
    return fits;
}
