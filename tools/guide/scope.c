/* What the names in an expression stand for. */
#include "guide/value.h"

#include "program/names.h"
#include "support/text.h"

static const char *name_of(const lw_input *input)
{
    return input->symbol->symbol->name;
}

/* The tokens that spell `name`, such as `span.start` or `v[1]`; 0 if `tokens` does not start so. */
static size_t spelling_length(const lw_token *tokens, const char *name)
{
    size_t count = 0;
    for (; *name; name += strlen(tokens[count++].text))
        if (tokens[count].kind == LW_TOKEN_END || !lw_starts_with(name, tokens[count].text))
            return 0;
    return count;
}

/* An input without a type is an unsigned number. */
static lw_guide_value value_of_input(lw_guide *guide, const lw_input *input)
{
    const lw_type *type = input->type;
    if (!type || !lw_c_is_scalar(type))
        type = lw_c_integer(LW_TYPE_UNSIGNED, (input->symbol->width + 7) / 8);
    lw_term *term = (type->kind == LW_TYPE_SIGNED ? lw_sext : lw_zext)(guide->terms, input->symbol,
                                                                       8 * type->size);
    return (lw_guide_value){.type = type, .term = term};
}

/* The longest spelling wins. */
static const lw_input *find_input(const lw_program *program, const lw_token *tokens, size_t *length)
{
    const lw_input *found = NULL;
    *length = 0;
    LW_EACH (input, program->inputs) {
        size_t matched = spelling_length(tokens, name_of(input));
        if (matched > *length) {
            found = input;
            *length = matched;
        }
    }
    return found;
}

static bool find_declared(lw_guide *guide, const char *name, lw_guide_value *value)
{
    lw_program *program = guide->program;
    const lw_global *global = program->methods->global_named(program, name);
    int64_t number;
    if (global) {
        *value = lw_c_global(guide, global);
        return true;
    }
    if (!program->methods->enumerator || !program->methods->enumerator(program, name, &number))
        return false;
    lw_type_kind kind = number > INT32_MAX ? LW_TYPE_UNSIGNED : LW_TYPE_SIGNED;
    unsigned size = number < INT32_MIN || number > UINT32_MAX ? 8 : 4;
    *value = lw_c_constant(guide, lw_c_integer(kind, size), (uint64_t)number);
    return true;
}

static bool find_built_in(lw_guide *guide, const char *name, lw_guide_value *value)
{
    lw_term *stack = guide->program->stack_pointer;
    if (strcmp(name, "NULL") == 0 || strcmp(name, "nullptr") == 0)
        *value = lw_c_constant(guide, lw_c_pointer(guide, NULL), 0);
    else if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        *value = lw_c_constant(guide, &lw_c_bool, *name == 't');
    else if (stack && strcmp(name, stack->symbol->name) == 0)
        *value = (lw_guide_value){.type = lw_c_integer(LW_TYPE_UNSIGNED, 8), .term = stack};
    else
        return false;
    return true;
}

/* Globals can only be listed by walking their regions. Returns how many have the name. */
static size_t offer_globals(lw_program *program, lw_near_names *near)
{
    size_t namesakes = 0;
    for (uint32_t region = 0; region < program->regions.count; region++) {
        uint64_t offset = 0;
        const lw_global *global;
        do {
            global = program->methods->global_at(program, lw_location_at(region, offset));
            if (global) {
                lw_near_names_add(near, global->name);
                namesakes += lw_match_name(global->name, near->wanted) != LW_MATCH_NONE;
                offset = global->offset + global->size;
            }
        } while (global && global->size && offset < program->regions.items[region].size);
    }
    return namesakes;
}

static const char *parameter_list(lw_guide *guide)
{
    const char *list = NULL;
    LW_EACH (input, guide->program->inputs)
        if (input->is_parameter)
            list =
                lw_arena_format(&guide->source.arena, "%s%s %s", list ? list : "; the parameters",
                                list ? "," : " are", name_of(input));
    return list ? list : "; no parameter is named in the debug info, so use registers, as in rdi";
}

static bool unknown_name(lw_guide *guide, const lw_token *name)
{
    lw_near_names near = {.wanted = name->text};
    LW_EACH (input, guide->program->inputs)
        lw_near_names_add(&near, name_of(input));
    LW_EACH (given, guide->names)
        lw_near_names_add(&near, given->name);
    lw_near_names_add(&near, "NULL");
    size_t namesakes = offer_globals(guide->program, &near);
    char *suggestion = lw_near_names_finish(&near);
    const char *advice = suggestion;
    if (!*advice)
        advice = strpbrk(name->text, "abcdefghijklmnopqrstuvwxyz")
                     ? parameter_list(guide)
                     : "; if it is a macro, write its value";
    if (namesakes > 1)
        lw_source_error(&guide->source, name->offset,
                        "'%s' could be any of %zu things; give its scopes, or its parameters",
                        name->text, namesakes);
    else
        lw_source_error(&guide->source, name->offset,
                        "no parameter, global or enumerator is called '%s'%s", name->text, advice);
    free(suggestion);
    return false;
}

static const lw_guide_value *given_value(const lw_guide *guide, const char *name)
{
    for (size_t i = guide->names.count; i-- > 0;)
        if (strcmp(guide->names.items[i].name, name) == 0)
            return &guide->names.items[i].value;
    return NULL;
}

bool lw_c_is_local(const lw_guide *guide, const char *name)
{
    LW_EACH (input, guide->program->inputs)
        if (input->is_parameter && strcmp(name_of(input), name) == 0)
            return true;
    return given_value(guide, name);
}

bool lw_c_name(lw_guide *guide, const lw_token **next, lw_guide_value *value)
{
    const lw_token *name = *next;
    const lw_guide_value *given = given_value(guide, name->text);
    if (given) {
        *value = *given;
        if (!value->in_memory)
            lw_c_resolve(guide, value);
        ++*next;
        return true;
    }
    size_t length;
    const lw_input *input = find_input(guide->program, name, &length);
    if ((!input || !input->is_parameter) && find_declared(guide, name->text, value)) {
        ++*next;
        return true;
    }
    if (input) {
        *value = value_of_input(guide, input);
        lw_c_resolve(guide, value);
        *next += length;
        return true;
    }
    ++*next;
    return find_built_in(guide, name->text, value) || unknown_name(guide, name);
}
