/* Inline assembly. We know only the kind without instructions: barriers against the optimiser,
 * whose outputs are the inputs that are tied to them. */
#include "lift/ir/lower.h"

#include <ctype.h>

enum {
    MAX_OUTPUTS = 30 /* as in GCC */
};

typedef struct output {
    int address; /* the argument that says where it is stored, or -1 if it is in the result */
    int source;  /* the argument that is tied to it, or -1 */
} output;

typedef struct outputs {
    output items[MAX_OUTPUTS];
    unsigned count;
} outputs;

/* Constraints are separated by commas: `=r`, `=*m` for an output in memory, `0` for an input that
 * is tied to an output, `~{memory}` for a clobber and `!i` for a label. */
static bool parse_constraints(char *text, outputs *found)
{
    int argument = 0;
    for (const char *item; (item = strsep(&text, ",")) && *item && *item != '~' && *item != '!';) {
        if (*item == '=') {
            if (found->count == MAX_OUTPUTS)
                return false;
            found->items[found->count++] = (output){item[1] == '*' ? argument++ : -1, -1};
            continue;
        }
        unsigned long tie = isdigit((unsigned char)*item) ? strtoul(item, NULL, 10) : MAX_OUTPUTS;
        if (tie < found->count)
            found->items[tie].source = argument;
        argument++;
    }
    return true;
}

static char *text_of(lw_ir_lowering *lowering, const char *(*get)(LLVMValueRef, size_t *))
{
    size_t length;
    const char *text = get(LLVMGetCalledValue(lowering->instruction), &length);
    return lw_arena_format(lowering->reader.arena, "%.*s", (int)length, text);
}

static bool has_same_parts(lw_ir_value a, lw_ir_value b)
{
    bool same = a.count == b.count;
    for (unsigned i = 0; same && i < a.count; i++)
        same = a.parts[i]->width == b.parts[i]->width;
    return same;
}

static bool pass_through(lw_ir_lowering *lowering)
{
    const lw_ir_reader *reader = &lowering->reader;
    outputs found = {0};
    if (!parse_constraints(text_of(lowering, LLVMGetInlineAsmConstraintString), &found))
        return false;
    lw_ir_value result = lw_ir_new(reader, 0);
    for (const output *next = found.items; next < found.items + found.count; next++) {
        if (next->source < 0)
            continue;
        lw_ir_value value = lw_ir_value_at(lowering, next->source);
        if (next->address < 0)
            result = lw_ir_join(reader, result, value);
        else
            lw_ir_write(lowering, LW_ACCESS_WRITE, lw_ir_term_at(lowering, next->address),
                        lw_ir_type_at(lowering, next->source), value);
    }
    return has_same_parts(result, lw_ir_zero(reader, LLVMTypeOf(lowering->instruction))) &&
           lw_ir_define(lowering, result) == LW_IR_GOES_ON;
}

static const char *code_of(lw_ir_lowering *lowering)
{
    const char *code = text_of(lowering, LLVMGetInlineAsmAsmString);
    return code + strspn(code, " \t\r\n;");
}

bool lw_ir_pass_through(lw_ir_lowering *lowering)
{
    return !*code_of(lowering) && pass_through(lowering);
}

lw_ir_outcome lw_ir_assembly(lw_ir_lowering *lowering)
{
    if (lw_ir_pass_through(lowering))
        return LW_IR_GOES_ON;
    const char *code = code_of(lowering);
    const char *detail = lw_arena_format(lowering->reader.arena, "inline assembly \"%.*s\"",
                                         (int)strcspn(code, "\r\n"), code);
    lw_block_stop(lowering->block, LW_END_UNKNOWN_INSTRUCTION, detail);
    return LW_IR_ENDS_BLOCK;
}
