/* Each operation as a Python expression over unsigned ints. */
#include "show/python.h"

#include <inttypes.h>

/* $a, $b and $c are the operands, and $A, $B and $C the same where they need no parentheses. $w is
 * the width, $v that of the first operand, $d their difference, $s the size in bytes, $i the
 * immediate, $n the name and $t the number of the table. */
static const struct form {
    const char *text;
    bool is_atom;
    const char *opposite;
} forms[LW_OP_COUNT] = {
    [LW_OP_READ] = {"run.load($A, $s)", true, NULL},
    [LW_OP_LOOKUP] = {"run.lookup($t, $A, $s)", true, NULL},
    [LW_OP_ADD] = {.text = "($a + $b) % 2**$w"},
    [LW_OP_MUL] = {.text = "$a * $b % 2**$w"},
    [LW_OP_UMUL_HIGH] = {.text = "$a * $b >> $w"},
    [LW_OP_SMUL_HIGH] = {.text = "(run.signed($A, $w) * run.signed($B, $w) >> $w) % 2**$w"},
    [LW_OP_UDIV] = {.text = "$a // $b if $b else 0"},
    [LW_OP_UREM] = {.text = "$a % $b if $b else $a"},
    [LW_OP_SDIV] = {.text = "run.quotient($A, $B, $w) % 2**$w"},
    [LW_OP_SREM] = {.text = "($a - $b * run.quotient($A, $B, $w)) % 2**$w"},
    [LW_OP_UDIV_WIDE] = {.text = "($a << $w | $b) // $c % 2**$w if $c else 0"},
    [LW_OP_UREM_WIDE] = {.text = "($a << $w | $b) % $c if $c else $b"},
    [LW_OP_AND] = {.text = "$a & $b"},
    [LW_OP_OR] = {.text = "$a | $b"},
    [LW_OP_XOR] = {.text = "$a ^ $b"},
    [LW_OP_SHL] = {.text = "($a << $b) % 2**$w if $b < $w else 0"},
    [LW_OP_LSHR] = {.text = "$a >> $b"},
    [LW_OP_ASHR] = {.text = "(run.signed($A, $w) >> $b) % 2**$w"},
    [LW_OP_ROTL] = {"run.rotl($A, $B, $w)", true, NULL},
    [LW_OP_POPCOUNT] = {"($A).bit_count()", true, NULL},
    [LW_OP_CLZ] = {.text = "$w - ($A).bit_length()"},
    [LW_OP_CTZ] = {.text = "($a & -$a).bit_length() - 1 if $a else $w"},
    [LW_OP_BSWAP] = {"run.bswap($A, $w)", true, NULL},
    [LW_OP_EQ] = {"$a == $b", false, "$a != $b"},
    [LW_OP_ULT] = {"$a < $b", false, "$a >= $b"},
    [LW_OP_SLT] = {"run.signed($A, $v) < run.signed($B, $v)", false,
                   "run.signed($A, $v) >= run.signed($B, $v)"},
    [LW_OP_ITE] = {.text = "$b if $a else $c"},
    [LW_OP_ZEXT] = {"$a", true, NULL},
    [LW_OP_SEXT] = {.text = "run.signed($A, $v) % 2**$w"},
    [LW_OP_EXTRACT] = {.text = "($a >> $i) % 2**$w"},
    [LW_OP_NARROW] = {.text = "$a % 2**$w"},
    [LW_OP_CONCAT] = {.text = "$a << $d | $b"},
    [LW_OP_FADD] = {"run.floating(\"$n\", $v, $w, $A, $B)", true, NULL},
    [LW_OP_FSUB] = {"run.floating(\"$n\", $v, $w, $A, $B)", true, NULL},
    [LW_OP_FMUL] = {"run.floating(\"$n\", $v, $w, $A, $B)", true, NULL},
    [LW_OP_FDIV] = {"run.floating(\"$n\", $v, $w, $A, $B)", true, NULL},
    [LW_OP_FSQRT] = {"run.floating(\"$n\", $v, $w, $A)", true, NULL},
    [LW_OP_FMA] = {"run.floating(\"$n\", $v, $w, $A, $B, $C)", true, NULL},
    [LW_OP_FROUND] = {"run.floating(\"$n\", $v, $w, $A)", true, NULL},
    [LW_OP_FEQ] = {.text = "run.real($A, $v) == run.real($B, $v)"},
    [LW_OP_FLT] = {.text = "run.real($A, $v) < run.real($B, $v)"},
    [LW_OP_FCONVERT] = {"run.floating(\"$n\", $v, $w, $A)", true, NULL},
    [LW_OP_FROM_SIGNED] = {"run.from_signed($A, $v, $w)", true, NULL},
    [LW_OP_TO_SIGNED] = {"run.to_signed($A, $v, $w)", true, NULL},
};

const char *lw_python_number(lw_python *python, uint64_t value)
{
    return LW_NAMES_FORMAT(python->names, value <= UINT16_MAX ? "%" PRIu64 : "%#" PRIx64, value);
}

const char *lw_python_operand(lw_python *python, lw_expression expression)
{
    return expression.is_atom ? expression.text
                              : LW_NAMES_FORMAT(python->names, "(%s)", expression.text);
}

unsigned lw_python_arity(lw_term *term)
{
    return term->op == LW_OP_READ ? 1 : lw_ops[term->op].arity;
}

static size_t table_number(lw_python *python, const lw_table *table)
{
    for (size_t i = 0; i < python->tables.count; i++)
        if (python->tables.items[i] == table)
            return i;
    LW_PUSH(python->tables, table);
    return python->tables.count - 1;
}

static const char *field(lw_python *python, char letter, lw_term *term,
                         const lw_expression operands[LW_MAX_OPERANDS])
{
    static const char *const roundings[] = {"roundeven", "floor", "ceil", "trunc"};
    switch (letter) {
    case 'a' ... 'c':
        return lw_python_operand(python, operands[letter - 'a']);
    case 'A' ... 'C':
        return operands[letter - 'A'].text;
    case 'n':
        return term->op == LW_OP_FROUND ? roundings[term->immediate] : lw_ops[term->op].name;
    case 'w':
        return lw_python_number(python, term->width);
    case 'v':
        return lw_python_number(python, term->operand_width);
    case 'd':
        return lw_python_number(python, term->width - term->operand_width);
    case 's':
        return lw_python_number(python, term->width / 8);
    case 'i':
        return lw_python_number(python, term->immediate);
    default:
        return lw_python_number(python, table_number(python, term->table));
    }
}

static const char *fill(lw_python *python, const char *form, lw_term *term,
                        const lw_expression operands[LW_MAX_OPERANDS])
{
    const char *text = "";
    for (const char *mark; (mark = strchr(form, '$')); form = mark + 2)
        text = LW_NAMES_FORMAT(python->names, "%s%.*s%s", text, (int)(mark - form), form,
                               field(python, mark[1], term, operands));
    return LW_NAMES_FORMAT(python->names, "%s%s", text, form);
}

static lw_expression symbol_value(lw_python *python, lw_term *term)
{
    lw_names *names = python->names;
    uint32_t index = term->symbol->index;
    switch (term->symbol->kind) {
    case LW_SYMBOL_INPUT:
        return (lw_expression){LW_NAMES_FORMAT(names, "run.inputs[%" PRIu32 "]", index), true};
    case LW_SYMBOL_REGION:
        return (lw_expression){LW_NAMES_FORMAT(names, "run.regions[%" PRIu32 "]", index), true};
    case LW_SYMBOL_LOOP: /* its repeat gives it a value before any use */
        return (lw_expression){"0", true};
    case LW_SYMBOL_STACK:
        return (lw_expression){"run.stack", true};
    default:
        return (lw_expression){
            LW_NAMES_FORMAT(names, "run.fresh(%" PRIu32 ") %% 2**%u", index, term->width), false};
    }
}

lw_expression lw_python_expression(lw_python *python, lw_term *term,
                                   const lw_expression operands[LW_MAX_OPERANDS])
{
    if (term->op == LW_OP_CONST)
        return (lw_expression){lw_python_number(python, term->value), true};
    if (term->op == LW_OP_SYMBOL)
        return symbol_value(python, term);
    bool is_low_bits = term->op == LW_OP_EXTRACT && !term->immediate;
    struct form form = forms[is_low_bits ? LW_OP_NARROW : term->op];
    return (lw_expression){fill(python, form.text, term, operands), form.is_atom};
}

bool lw_python_has_opposite(lw_term *term)
{
    return forms[term->op].opposite;
}

lw_expression lw_python_opposite(lw_python *python, lw_term *term,
                                 const lw_expression operands[LW_MAX_OPERANDS])
{
    return (lw_expression){fill(python, forms[term->op].opposite, term, operands), false};
}
