/* Links modules as a linker would, by name and linkage, without moving anything between them. */
#include "lift/ir/program.h"

#include "bridge/values.h"

#include <uthash.h>

enum {
    MAX_ALIAS_DEPTH = 64 /* damaged bitcode can have a cycle */
};

typedef enum strength {
    WEAKLY_DECLARED,
    DECLARED,
    BORROWED, /* a copy, for inlining, of what is defined elsewhere */
    WEAK,
    COMMON,
    STRONG,
} strength;

typedef struct lw_ir_name {
    LLVMValueRef value;
    const lw_ir_unit *unit;
    strength strength;
    unsigned namesakes; /* static ones that have been numbered */
    UT_hash_handle hh;
} lw_ir_name;

static strength strength_of(LLVMValueRef global)
{
    switch (LLVMGetLinkage(global)) {
    case LLVMExternalWeakLinkage:
        return WEAKLY_DECLARED;
    case LLVMAvailableExternallyLinkage:
        return BORROWED;
    case LLVMCommonLinkage:
        return COMMON;
    case LLVMExternalLinkage:
        return LLVMIsDeclaration(global) ? DECLARED : STRONG;
    default:
        return WEAK;
    }
}

bool lw_ir_is_static(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage ||
           !*lw_ir_name_of(global);
}

static lw_ir_name *find_name(const lw_ir_program *program, const char *text)
{
    lw_ir_name *name;
    HASH_FIND_STR(program->names, text, name);
    return name;
}

static void add_name(lw_ir_program *program, const char *text, lw_ir_name entry)
{
    lw_ir_name *name = lw_arena_copy(&program->arena, &entry, sizeof entry);
    HASH_ADD_KEYPTR(hh, program->names, text, strlen(text), name);
}

void lw_ir_free_names(lw_ir_program *program)
{
    HASH_CLEAR(hh, program->names);
    lw_map_free(&program->kept_apart);
}

/* 0 if it is not known. A declaration's type is no guide: it may end in an array without a bound.
 */
static uint64_t size_of(const lw_ir_unit *unit, LLVMValueRef global)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    bool known =
        LLVMIsAGlobalVariable(global) && !LLVMIsDeclaration(global) && lw_llvm_has_fixed_size(type);
    return known ? LLVMABISizeOfType(unit->layout, type) : 0;
}

static bool offer(lw_ir_program *program, const lw_ir_unit *unit, LLVMValueRef global, strength new,
                  lw_error *error)
{
    const char *text = lw_ir_name_of(global);
    lw_ir_name *name = find_name(program, text);
    if (!name) {
        add_name(program, text, (lw_ir_name){.value = global, .unit = unit, .strength = new});
        return true;
    }
    strength old = name->strength;
    if (old == STRONG && new == STRONG && !program->is_recorded)
        return LW_FAIL(error, "cannot link %s with %s: both define '%s'; give only one of them",
                       name->unit->name, unit->name, text);
    if (new > old || (new == COMMON &&old ==
                      COMMON &&size_of(unit, global) > size_of(name->unit, name->value))) {
        name->value = global;
        name->unit = unit;
        name->strength = new;
    }
    return true;
}

static bool is_same_file(const lw_ir_unit *a, const lw_ir_unit *b)
{
    return strcmp(a->name, b->name) == 0;
}

/* Libraries that are opened apart may each use a definition of their own, such as `plugin_init`. */
static void keep_apart(lw_ir_program *program, const lw_ir_unit *unit, LLVMValueRef definition)
{
    const char *text = lw_ir_name_of(definition);
    LLVMValueRef rival = lw_map_get_pointer(&program->kept_apart, (uintptr_t)definition);
    if (is_same_file(find_name(program, text)->unit, unit) ||
        (rival && strength_of(rival) >= strength_of(definition)))
        return;
    LW_EACH (other, program->units) {
        if (!is_same_file(other, unit))
            continue;
        LLVMValueRef namesakes[] = {LLVMGetNamedFunction(other->module, text),
                                    LLVMGetNamedGlobal(other->module, text),
                                    LLVMGetNamedGlobalAlias(other->module, text, strlen(text))};
        for (size_t i = 0; i < LW_COUNT(namesakes); i++)
            if (namesakes[i])
                lw_map_put_pointer(&program->kept_apart, (uintptr_t)namesakes[i], definition);
    }
}

bool lw_ir_link(lw_ir_program *program, const lw_ir_recording *recording, lw_error *error)
{
    LW_VECTOR(lw_ir_name) in_use = {0};
    LW_EACH (unit, program->units) {
        size_t count = 0;
        for (LLVMValueRef global = NULL; (global = lw_ir_global_after(unit->module, global));) {
            count += !lw_ir_is_reserved(global);
            if (lw_ir_is_static(global) || lw_ir_is_reserved(global))
                continue;
            strength claim = strength_of(global);
            if (recording && claim > BORROWED &&
                recording->is_imported(recording->context, unit->hash, count - 1))
                claim = BORROWED;
            if (recording && claim > BORROWED)
                LW_PUSH(in_use, {.value = global, .unit = unit});
            if (!offer(program, unit, global, claim, error))
                return false;
        }
    }
    LW_EACH (definition, in_use)
        keep_apart(program, definition->unit, definition->value);
    free(in_use.items);
    return true;
}

static LLVMValueRef chosen_for(const lw_ir_program *program, LLVMValueRef global)
{
    if (lw_ir_is_static(global))
        return global;
    LLVMValueRef own = lw_map_get_pointer(&program->kept_apart, (uintptr_t)global);
    const lw_ir_name *name = find_name(program, lw_ir_name_of(global));
    return own ? own : name ? name->value : NULL;
}

LLVMValueRef lw_ir_definition(const lw_ir_program *program, LLVMValueRef global, int64_t *offset)
{
    *offset = 0;
    for (unsigned depth = 0; depth < MAX_ALIAS_DEPTH && LLVMIsAGlobalValue(global); depth++) {
        global = chosen_for(program, global);
        if (!LLVMIsAGlobalAlias(global))
            return global;
        int64_t step;
        global =
            lw_llvm_pointer_base(LLVMGetGlobalParent(global), LLVMAliasGetAliasee(global), &step);
        *offset += step;
    }
    return NULL;
}

lw_ir_symbol *lw_ir_symbol_of(const lw_ir_program *program, LLVMValueRef pointer, int64_t *offset)
{
    LLVMValueRef definition = lw_ir_definition(program, pointer, offset);
    uint64_t number = lw_map_get(&program->region_of, (uintptr_t)definition);
    return number ? &program->symbols.items[number - 1] : NULL;
}

lw_ir_symbol *lw_ir_symbol_named(const lw_ir_program *program, const char *text)
{
    const lw_ir_name *name = find_name(program, text);
    int64_t offset = 0;
    lw_ir_symbol *symbol = name ? lw_ir_symbol_of(program, name->value, &offset) : NULL;
    return offset ? NULL : symbol;
}

uint32_t lw_ir_add_symbol(lw_ir_program *program, lw_ir_symbol symbol, uint64_t alignment)
{
    symbol.global.region = (uint32_t)program->symbols.count;
    LW_PUSH(program->symbols, symbol);
    LW_PUSH(program->base.regions,
            (lw_region){symbol.global.name, symbol.global.size, .alignment = alignment});
    return symbol.global.region;
}

static const char *unique_name(lw_ir_program *program, const lw_ir_unit *unit, LLVMValueRef global)
{
    const char *text = lw_ir_name_of(global);
    if (!lw_ir_is_static(global) && find_name(program, text)->value == global)
        return text;
    text = *text ? text : "unnamed";
    if (find_name(program, text))
        text = lw_arena_format(&program->arena, "%s:%s", basename(lw_ir_source_of(unit)), text);
    lw_ir_name *first = find_name(program, text);
    for (const char *stem = text; find_name(program, text);)
        text = lw_arena_format(&program->arena, "%s.%u", stem, ++first->namesakes + 1);
    add_name(program, text, (lw_ir_name){.value = global, .unit = unit});
    return text;
}

/* Which function an ifunc stands for is not known until the program is loaded. */
static lw_global_kind kind_of(LLVMValueRef global)
{
    if (LLVMIsDeclaration(global) || LLVMIsAGlobalIFunc(global))
        return LW_GLOBAL_EXTERNAL;
    if (LLVMIsAFunction(global))
        return LW_GLOBAL_CODE;
    bool is_constant = LLVMIsGlobalConstant(global) && !LLVMIsExternallyInitialized(global);
    return is_constant ? LW_GLOBAL_CONSTANT : LW_GLOBAL_VARIABLE;
}

/* A function's address is even: in a C++ pointer to a member, an odd one means a virtual. */
static uint64_t alignment_of(const lw_ir_unit *unit, LLVMValueRef global)
{
    if (!LLVMIsAGlobalVariable(global))
        return 2;
    if (LLVMGetAlignment(global) || !lw_llvm_has_fixed_size(LLVMGlobalGetValueType(global)))
        return LLVMGetAlignment(global);
    return LLVMABIAlignmentOfType(unit->layout, LLVMGlobalGetValueType(global));
}

static void place_unit(lw_ir_program *program, lw_ir_unit *unit)
{
    for (LLVMValueRef global = NULL; (global = lw_ir_global_after(unit->module, global));) {
        if (LLVMIsAGlobalAlias(global) || chosen_for(program, global) != global)
            continue;
        lw_ir_symbol symbol = {.value = global, .unit = unit};
        symbol.global = (lw_global){.name = unique_name(program, unit, global),
                                    .kind = kind_of(global),
                                    .size = size_of(unit, global)};
        *lw_map_at(&program->region_of, (uintptr_t)global) =
            1 + lw_ir_add_symbol(program, symbol, alignment_of(unit, global));
    }
}

void lw_ir_place_symbols(lw_ir_program *program, lw_ir_unit *first)
{
    place_unit(program, first);
    LW_EACH (unit, program->units)
        if (unit != first)
            place_unit(program, unit);
    LW_EACH (symbol, program->symbols)
        if (strength_of(symbol->value) == WEAKLY_DECLARED) {
            LW_PUSH(program->base.notes, "weak symbols that no input defines are not null");
            break;
        }
}

/* Where two units know a name, the address is that of the one whose definition we use. */
static uint32_t recorded_region(const lw_ir_program *program, LLVMValueRef global)
{
    int64_t offset;
    const lw_ir_symbol *symbol = lw_ir_symbol_of(program, global, &offset);
    bool is_its_own = symbol && (symbol->value == global || LLVMIsDeclaration(global) ||
                                 lw_ir_is_one_definition(global));
    return is_its_own && !offset ? symbol->global.region + 1 : 0;
}

void lw_ir_describe_units(lw_ir_program *program, lw_ir_recording *recording)
{
    struct lw_ir_recorded_unit *described =
        LW_ARENA_NEW(&program->arena, struct lw_ir_recorded_unit, program->units.count);
    recording->units = described;
    recording->unit_count = program->units.count;
    LW_VECTOR(uint32_t) regions = {0};
    LW_EACH (unit, program->units) {
        regions.count = 0;
        for (LLVMValueRef global = NULL; (global = lw_ir_global_after(unit->module, global));)
            if (!lw_ir_is_reserved(global))
                LW_PUSH(regions, recorded_region(program, global));
        size_t globals = regions.count;
        for (LLVMValueRef next = LLVMGetFirstFunction(unit->module); next;
             next = LLVMGetNextFunction(next))
            if (lw_ir_has_attribute(next, LW_IR_TWIN_ATTRIBUTE))
                LW_PUSH(regions, recorded_region(program, next));
        *described++ = (struct lw_ir_recorded_unit){
            unit->hash, globals, regions.count - globals,
            lw_arena_copy(&program->arena, regions.items, regions.count * sizeof(uint32_t))};
    }
    free(regions.items);
}
