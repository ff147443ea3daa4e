/* Takes a directive apart into its words and expressions. */
#include "guide/line.h"

#include "support/source_name.h"

#include <ctype.h>
#include <inttypes.h>

lw_source_extent lw_line_trim(const lw_guide *guide, lw_source_extent extent)
{
    const unsigned char *text = (const unsigned char *)guide->source.text;
    while (extent.start < extent.end && isspace(text[extent.start]))
        extent.start++;
    while (extent.start < extent.end && isspace(text[extent.end - 1]))
        extent.end--;
    return extent;
}

const char *lw_line_text(lw_guide *guide, lw_source_extent extent)
{
    return lw_arena_format(&guide->source.arena, "%.*s", (int)(extent.end - extent.start),
                           guide->source.text + extent.start);
}

bool lw_line_is(const lw_guide *guide, lw_source_extent extent, const char *text)
{
    size_t length = extent.end - extent.start;
    return length == strlen(text) && memcmp(guide->source.text + extent.start, text, length) == 0;
}

/* A word stands between spaces, and `=` is no part of a comparison. */
static bool is_mark(const char *at, const char *mark)
{
    size_t length = strlen(mark);
    if (strncmp(at, mark, length) != 0)
        return false;
    if (isalpha((unsigned char)*mark))
        return isspace((unsigned char)at[-1]) &&
               (!at[length] || isspace((unsigned char)at[length]));
    return *mark != '=' || (!strchr("=!<>", at[-1]) && at[1] != '=');
}

bool lw_line_cut(const lw_guide *guide, lw_source_extent *rest, const char *mark,
                 lw_source_extent *before)
{
    const char *text = guide->source.text;
    int depth = 0;
    for (size_t at = rest->start; at < rest->end; at++) {
        if (at > rest->start && depth <= 0 && is_mark(text + at, mark)) {
            *before = lw_line_trim(guide, (lw_source_extent){rest->start, at});
            *rest = lw_line_trim(guide, (lw_source_extent){at + strlen(mark), rest->end});
            return true;
        }
        size_t arguments = *mark == ',' ? lw_template_length(text + at) : 0;
        if (arguments && at + arguments <= rest->end && text[at + arguments - 2] != '-')
            at += arguments - 1;
        depth += (text[at] == '(') - (text[at] == ')');
    }
    *before = *rest;
    rest->start = rest->end;
    return false;
}

bool lw_line_number(lw_guide *guide, lw_source_extent extent, const char *what, uint64_t least,
                    uint64_t most, uint64_t *number)
{
    lw_guide_value value;
    if (!lw_c_scalar(guide, extent, &value))
        return false;
    if (lw_c_is_integer(value.type) && lw_is_const(value.term)) {
        *number = lw_c_converted(guide, &value, lw_c_integer(LW_TYPE_UNSIGNED, 8)).term->value;
        if (least <= *number && *number <= most)
            return true;
    }
    return LW_FAIL_IN(guide, extent, "%s must be a whole number from %" PRIu64 " to %" PRIu64, what,
                      least, most);
}

bool lw_line_pointer(lw_guide *guide, lw_source_extent extent, lw_guide_value *value)
{
    if (!lw_c_scalar(guide, extent, value))
        return false;
    return (value->term->width == 64 && value->type->kind != LW_TYPE_FLOAT) ||
           LW_FAIL_IN(guide, extent, "this is %s, not a pointer", lw_c_describe(value->type));
}

bool lw_line_code_pointer(lw_guide *guide, lw_source_extent extent, lw_guide_value *value)
{
    if (!lw_c_expression(guide, extent, value))
        return false;
    if (!value->untyped || (value->untyped->size && value->untyped->size != sizeof(uint64_t)))
        return lw_line_pointer(guide, extent, value);
    value->type = lw_c_pointer(guide, NULL);
    value->untyped = NULL;
    return lw_c_load(guide, &(lw_token){.text = "", .offset = extent.start}, value);
}

static bool is_function(const lw_global *global)
{
    return global && (global->kind == LW_GLOBAL_CODE ||
                      (global->kind == LW_GLOBAL_EXTERNAL &&
                       (!global->type || global->type->kind == LW_TYPE_FUNCTION)));
}

bool lw_line_function(lw_guide *guide, lw_source_extent extent, lw_guide_value *value)
{
    lw_program *program = guide->program;
    const char *name = lw_line_text(guide, extent);
    const lw_global *global = *name ? program->methods->global_named(program, name) : NULL;
    if (!is_function(global) || lw_c_is_local(guide, name))
        return lw_line_code_pointer(guide, extent, value);
    *value = lw_c_global(guide, global);
    return lw_c_address(guide, NULL, value);
}

const lw_global *lw_line_function_at(lw_guide *guide, const lw_guide_value *value)
{
    const lw_provenance *provenance = lw_c_provenance(guide, value);
    bool found = provenance && provenance->object == value->term && is_function(provenance->global);
    return found ? provenance->global : NULL;
}
