/* Numbers a function's sites in the order of its code, then evaluates its blocks and describes each
 * site on the way. */
#include "annotate/sites.h"

#include "annotate/access.h"
#include "annotate/values.h"

#include <inttypes.h>
#include <llvm-c/Core.h>

/* An instruction that accesses memory. */
typedef struct accessor {
    LLVMValueRef instruction;
    unsigned count;
    lw_ir_access accesses[LW_MAX_ACCESSES];
    lw_embed_site sites[LW_MAX_ACCESSES];
} accessor;

typedef struct finder {
    lw_arena arena;
    lw_map size_texts; /* by size */

    /* Of the function at hand. */
    lw_values values;
    LW_VECTOR(accessor) accessors;
    lw_map first_accessor; /* from a block to a place in `accessors` */
    uint32_t site_count;
} finder;

static void number_sites(finder *self, LLVMValueRef instruction, const char *function)
{
    LW_RESERVE(self->accessors, self->accessors.count + 1);
    accessor *found = &self->accessors.items[self->accessors.count];
    found->instruction = instruction;
    found->count = lw_ir_accesses(self->values.layout, instruction, found->accesses);
    self->accessors.count += found->count > 0;
    for (unsigned i = 0; i < found->count; i++) {
        const lw_ir_access *access = &found->accesses[i];
        found->sites[i] = (lw_embed_site){
            .function = function, .number = self->site_count++, .access = access->kind};
        lw_values_need(&self->values, access->address);
        if (access->length)
            lw_values_need(&self->values, access->length);
    }
}

static const char *print_operand(lw_values *values, LLVMValueRef operand)
{
    lw_term *term = lw_values_get(values, operand);
    return term ? lw_symbols_print(&values->symbols, term)
                : lw_symbols_print_value(&values->symbols, operand);
}

static const char *print_address(finder *self, const lw_ir_access *access)
{
    const char *text = print_operand(&self->values, access->address);
    LLVMTypeRef type = LLVMTypeOf(access->address);
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind) {
        text = lw_arena_format(&self->arena, "%s[lane]", text);
        type = LLVMGetElementType(type);
    }
    if (access->indices)
        text = lw_arena_format(&self->arena, "%s + %u*%s[lane]", text, access->scale,
                               print_operand(&self->values, access->indices));
    unsigned space = LLVMGetPointerAddressSpace(type);
    return space ? lw_arena_format(&self->arena, "addrspace(%u) %s", space, text) : text;
}

static const char *print_size(finder *self, const lw_ir_access *access)
{
    if (access->length)
        return print_operand(&self->values, access->length);
    if (!access->size)
        return "unknown";
    const char *bytes = lw_map_get_pointer(&self->size_texts, access->size);
    if (!bytes) {
        bytes = lw_arena_format(&self->arena, "%" PRIu64, access->size);
        lw_map_put_pointer(&self->size_texts, access->size, bytes);
    }
    return access->masked ? lw_arena_format(&self->arena, "at most %s", bytes) : bytes;
}

static void describe_sites(finder *self, accessor *found)
{
    for (unsigned i = 0; i < found->count; i++) {
        found->sites[i].address = print_address(self, &found->accesses[i]);
        found->sites[i].size = print_size(self, &found->accesses[i]);
    }
    lw_values_access(&self->values, found->instruction, found->sites);
}

static void describe_block(void *context, LLVMBasicBlockRef block)
{
    finder *self = context;
    size_t next = lw_map_get(&self->first_accessor, (uintptr_t)block);
    lw_values_enter(&self->values, block);
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
         instruction = LLVMGetNextInstruction(instruction)) {
        if (next < self->accessors.count && self->accessors.items[next].instruction == instruction)
            describe_sites(self, &self->accessors.items[next++]);
        else
            lw_values_compute(&self->values, instruction);
    }
    lw_values_leave(&self->values, block);
}

static void describe_function(finder *self, LLVMValueRef function)
{
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    self->accessors.count = self->site_count = 0;
    lw_map_clear(&self->first_accessor);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        *lw_map_at(&self->first_accessor, (uintptr_t)block) = self->accessors.count;
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
             instruction = LLVMGetNextInstruction(instruction))
            number_sites(self, instruction, length ? name : "");
    }
    lw_llvm_each_block(function, describe_block, self);
}

void lw_each_site(LLVMModuleRef module, lw_site_visitor *visit, void *context)
{
    finder self = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (!LLVMGetFirstBasicBlock(function))
            continue;
        lw_values_init(&self.values, function);
        describe_function(&self, function);
        LW_EACH (each, self.accessors)
            visit(context, each->instruction, each->sites, each->count);
        lw_values_free(&self.values);
    }
    free(self.accessors.items);
    lw_map_free(&self.first_accessor);
    lw_map_free(&self.size_texts);
    lw_arena_free(&self.arena);
}
