/* Names the unknowns after the source's variables where debug info has them, and after the IR
 * otherwise. Names are made on first printing, since most values are in no address. */
#include "annotate/symbols.h"

#include "bridge/values.h"
#include "support/hash.h"

#include <llvm-c/Core.h>

/* A longer address is left out of the name of what was loaded from it. */
enum {
    LONGEST_QUOTED_ADDRESS = 40
};

typedef struct lw_unknown {
    enum role {
        VALUE,
        LOAD,
        COUNTER
    } role;
    LLVMValueRef value;
    uint32_t site;
    const char *address;
    const char *name;
} unknown;

static const lw_llvm_variable *variable_of(const lw_symbols *symbols, LLVMValueRef value)
{
    uint64_t place = lw_map_get(&symbols->variable_of, (uintptr_t)value);
    return place ? &symbols->variables.items[place - 1] : NULL;
}

/* A value's first variable is the outermost: later ones belong to inlined callees. A variable's
 * own memory is named after it, though, and not after a pointer to it. */
static void add_variable(void *context, const lw_llvm_variable *variable)
{
    lw_symbols *symbols = context;
    if (variable_of(symbols, variable->value) ||
        (LLVMIsAAllocaInst(variable->value) && !variable->in_memory))
        return;
    LW_PUSH(symbols->variables, *variable);
    *lw_map_at(&symbols->variable_of, (uintptr_t)variable->value) = symbols->variables.count;
}

void lw_symbols_name_after(lw_symbols *symbols, LLVMValueRef value, LLVMValueRef address)
{
    const lw_llvm_variable *kept = variable_of(symbols, address);
    if (kept)
        add_variable(symbols, &(lw_llvm_variable){value, kept->name, .is_signed = kept->is_signed});
}

/* Two unknowns never share a name, nor does one hide a global: the second `p` is `p.1`. */
static const char *unique(lw_symbols *symbols, const char *name)
{
    uint64_t *uses = lw_map_at(&symbols->name_uses, lw_hash_bytes(name, strlen(name)));
    if (!*uses && LLVMGetNamedGlobal(LLVMGetGlobalParent(symbols->function), name))
        *uses = 1;
    unsigned earlier = (*uses)++;
    if (!earlier)
        return name;
    return unique(symbols, LW_ARENA_JOIN(&symbols->arena, name, ".",
                                         lw_arena_decimal(&symbols->arena, earlier)));
}

static const char *own_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name + (*name == '\1') : NULL; /* the prefix of a name given by asm("...") */
}

static const char *made_up_name(lw_symbols *symbols, LLVMValueRef value)
{
    if (LLVMIsAArgument(value)) {
        unsigned position = 0;
        while (LLVMGetParam(symbols->function, position) != value)
            position++;
        return lw_arena_format(&symbols->arena, "arg%u", position);
    }
    if (!LLVMIsAInstruction(value))
        return "constant";
    if (LLVMIsAAllocaInst(value))
        return "local";
    bool is_call = LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
    LLVMValueRef callee = is_call ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
    return callee && own_name(callee) ? LW_ARENA_JOIN(&symbols->arena, own_name(callee), "()")
                                      : lw_llvm_operation(value);
}

static const char *name_value(lw_symbols *symbols, LLVMValueRef value)
{
    const char *name = own_name(value);
    if (name && LLVMIsAGlobalValue(value))
        return name;
    const lw_llvm_variable *variable = variable_of(symbols, value);
    if (variable)
        name = variable->name;
    else if (!name)
        name = made_up_name(symbols, value);
    if (variable ? variable->in_memory : LLVMIsAAllocaInst(value) != NULL)
        name = LW_ARENA_JOIN(&symbols->arena, "&", name);
    return unique(symbols, name);
}

static const char *name_unknown(lw_symbols *symbols, const unknown *self)
{
    if (self->role == VALUE)
        return name_value(symbols, self->value);
    const char *site = lw_arena_decimal(&symbols->arena, self->site);
    if (strlen(self->address) > LONGEST_QUOTED_ADDRESS)
        return LW_ARENA_JOIN(&symbols->arena, "load", site);
    return LW_ARENA_JOIN(&symbols->arena, "load", site, "(", self->address, ")");
}

static lw_reading reading_of(const lw_symbols *symbols, const unknown *self)
{
    if (self->role == COUNTER)
        return LW_READS_UNSIGNED;
    if (LLVMGetTypeKind(LLVMTypeOf(self->value)) == LLVMPointerTypeKind)
        return LW_READS_POINTER;
    const lw_llvm_variable *variable = variable_of(symbols, self->value);
    return self->role == VALUE && variable && variable->is_signed ? LW_READS_SIGNED
                                                                  : LW_READS_UNSIGNED;
}

static bool name_symbol(void *context, lw_term *term, lw_phrase *phrase)
{
    lw_symbols *symbols = context;
    if (term->op != LW_OP_SYMBOL)
        return false;
    unknown *self = &symbols->unknowns.items[term->symbol->index];
    if (!self->name)
        self->name = name_unknown(symbols, self);
    *phrase = (lw_phrase){self->name, *self->name == '&' ? LW_BINDS_PREFIX : LW_BINDS_POSTFIX,
                          reading_of(symbols, self)};
    return true;
}

void lw_symbols_init(lw_symbols *symbols, LLVMValueRef function)
{
    *symbols = (lw_symbols){
        .function = function,
        .terms = lw_terms_new(),
        .printer = {.name = name_symbol, .context = symbols, .spell_out = true},
    };
    lw_llvm_each_variable(function, add_variable, symbols);
}

void lw_symbols_free(lw_symbols *symbols)
{
    lw_printer_free(&symbols->printer);
    lw_terms_free(symbols->terms);
    lw_arena_free(&symbols->arena);
    lw_map_free(&symbols->variable_of);
    lw_map_free(&symbols->name_uses);
    lw_map_free(&symbols->termless_names);
    free(symbols->unknowns.items);
    free(symbols->variables.items);
}

static lw_term *add(lw_symbols *symbols, unknown added, unsigned width)
{
    lw_symbol symbol = {.kind = LW_SYMBOL_LOCAL, .index = symbols->unknowns.count, .name = ""};
    LW_PUSH(symbols->unknowns, added);
    return lw_symbol_term(symbols->terms, &symbol, width);
}

lw_term *lw_symbols_add_value(lw_symbols *symbols, LLVMValueRef value, unsigned width)
{
    return add(symbols, (unknown){.role = VALUE, .value = value}, width);
}

lw_term *lw_symbols_add_load(lw_symbols *symbols, LLVMValueRef instruction, unsigned width,
                             uint32_t site, const char *address)
{
    unknown load = {.role = LOAD, .value = instruction, .site = site, .address = address};
    return add(symbols, load, width);
}

lw_term *lw_symbols_add_counter(lw_symbols *symbols, LLVMValueRef namesake)
{
    /* Named at once, so that an outer loop's comes first. */
    const char *name =
        variable_of(symbols, namesake) ? name_value(symbols, namesake) : unique(symbols, "trip");
    return add(symbols, (unknown){.role = COUNTER, .name = name}, 64);
}

LLVMValueRef lw_symbols_value(const lw_symbols *symbols, lw_term *term)
{
    if (term->op != LW_OP_SYMBOL)
        return NULL;
    const unknown *self = &symbols->unknowns.items[term->symbol->index];
    return self->role == VALUE ? self->value : NULL;
}

const char *lw_symbols_print(lw_symbols *symbols, lw_term *term)
{
    return lw_print(&symbols->printer, term);
}

const char *lw_symbols_print_value(lw_symbols *symbols, LLVMValueRef value)
{
    const char *name = lw_map_get_pointer(&symbols->termless_names, (uintptr_t)value);
    if (!name) {
        name = name_value(symbols, value);
        lw_map_put_pointer(&symbols->termless_names, (uintptr_t)value, name);
    }
    return name;
}
