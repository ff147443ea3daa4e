/* Finds the function that the user names: by its symbol, by its C++ name, or as `file.c:name`. */
#include "lift/ir/program.h"

#include "program/names.h"

enum {
    MAX_LISTED = 8
};

typedef struct candidate {
    LLVMValueRef name, function;
    lw_ir_unit *unit;
} candidate;

typedef struct query {
    const char *name;
    unsigned rank;
    LW_VECTOR(candidate) best;
    const lw_ir_unit *declarer; /* one that names it without defining it */
    bool is_variable;
} query;

static bool is_from(const lw_ir_unit *unit, const char *wanted)
{
    return lw_is_wanted_file(lw_ir_source_of(unit), wanted) ||
           lw_is_wanted_file(unit->name, wanted);
}

/* A better match wins, and then a function that is not static. */
static void consider(const lw_ir_program *program, query *search, lw_ir_unit *unit,
                     LLVMValueRef global)
{
    lw_name_match match = lw_match_name(lw_ir_name_of(global), search->name);
    if (match == LW_MATCH_NONE)
        return;
    int64_t offset;
    LLVMValueRef function = lw_ir_definition(program, global, &offset);
    search->is_variable |= LLVMIsAGlobalVariable(function) != NULL;
    if (!LLVMIsAFunction(function) || LLVMIsDeclaration(global) || offset) {
        search->declarer = unit;
        return;
    }
    unsigned rank = 2 * match + !lw_ir_is_static(global);
    if (rank < search->rank)
        return;
    if (rank > search->rank)
        search->best.count = 0;
    search->rank = rank;
    LW_EACH (known, search->best)
        if (known->function == function)
            return;
    LW_PUSH(search->best, (candidate){global, function, unit});
}

static void report_missing(const lw_ir_program *program, const query *search, const char *wanted,
                           lw_error *error)
{
    if (search->is_variable) {
        lw_error_set(error, "'%s' is a variable, not a function", wanted);
        return;
    }
    if (search->declarer) {
        lw_error_set(error, "%s declares '%s' but does not define it; add the file that does",
                     search->declarer->name, wanted);
        return;
    }
    lw_near_names near = {.wanted = search->name};
    LW_EACH (unit, program->units)
        for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); function;
             function = LLVMGetNextFunction(function))
            if (!LLVMIsDeclaration(function))
                lw_near_names_add(&near, lw_ir_name_of(function));
    char *advice = lw_near_names_finish(&near);
    lw_error_set(error, "no function '%s' in %s%s", wanted,
                 program->units.count == 1 ? program->units.items->name : "the inputs",
                 *advice ? advice : "; if it is static, it may have been inlined");
    free(advice);
}

static void report_ambiguous(lw_ir_program *program, const query *search, lw_error *error)
{
    const char *list = "";
    for (size_t i = 0; i < LW_MIN(search->best.count, MAX_LISTED); i++) {
        const candidate *one = &search->best.items[i];
        const char *symbol = lw_ir_name_of(one->name);
        char *signature = lw_demangle(symbol);
        list = lw_arena_format(&program->arena, "%s\n  %s:%s", list, lw_ir_source_of(one->unit),
                               symbol);
        if (strcmp(signature, symbol) != 0)
            list = lw_arena_format(&program->arena, "%s  %s", list, signature);
        free(signature);
    }
    lw_error_set(error, "'%s' names %zu functions; choose one:%s%s", search->name,
                 search->best.count, list, search->best.count > MAX_LISTED ? "\n  ..." : "");
}

LLVMValueRef lw_ir_find_function(lw_ir_program *program, const char *wanted, lw_ir_unit **unit,
                                 lw_error *error)
{
    query search = {.name = lw_name_after_file(wanted)};
    LW_EACH (next, program->units) {
        if (!is_from(next, wanted))
            continue;
        for (LLVMValueRef global = NULL; (global = lw_ir_global_after(next->module, global));)
            consider(program, &search, next, global);
    }

    candidate found = search.best.count == 1 ? search.best.items[0] : (candidate){0};
    if (search.best.count == 0)
        report_missing(program, &search, wanted, error);
    if (search.best.count > 1)
        report_ambiguous(program, &search, error);
    free(search.best.items);
    *unit = found.unit;
    return found.function;
}
