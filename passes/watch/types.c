/* Heap blocks have no type, so their fields are named by how the code reaches them: from a variable
 * that the debug info describes, through members and loaded pointers. */
#include "watch/watcher.h"

#include "bridge/debug.h"
#include "bridge/values.h"

#include <dwarf.h>

enum {
    DEEPEST = 8,      /* pointers that are followed back */
    MOST_NESTED = 100 /* types */
};

static bool is_alias(unsigned tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static LLVMMetadataRef element_type(LLVMMetadataRef type)
{
    lw_llvm_type described = lw_llvm_describe_type(type);
    for (; is_alias(described.tag) || described.tag == DW_TAG_array_type;
         described = lw_llvm_describe_type(type))
        type = described.base;
    return described.bit_size ? type : NULL;
}

static LLVMMetadataRef pointee_type(LLVMMetadataRef type)
{
    lw_llvm_type described = lw_llvm_describe_type(element_type(type));
    bool points = described.tag == DW_TAG_pointer_type || described.tag == DW_TAG_reference_type ||
                  described.tag == DW_TAG_rvalue_reference_type;
    return points ? element_type(described.base) : NULL;
}

static LLVMMetadataRef target_of(const lw_llvm_variable *variable)
{
    return variable->in_memory ? element_type(variable->type) : pointee_type(variable->type);
}

static uint64_t size_of(LLVMMetadataRef type)
{
    return lw_llvm_describe_type(type).bit_size / 8;
}

/* Several variables can have one value: `void *argument`, and the struct that it really is. */
static void offer_variable(void *context, const lw_llvm_variable *variable)
{
    lw_watcher *watcher = context;
    const lw_llvm_variable *rival =
        lw_map_get_pointer(&watcher->variables, (uintptr_t)variable->value);
    if (!rival || (!rival->in_memory && (variable->in_memory ||
                                         size_of(target_of(variable)) > size_of(target_of(rival)))))
        lw_map_put_pointer(&watcher->variables, (uintptr_t)variable->value,
                           lw_arena_copy(&watcher->arena, variable, sizeof *variable));
}

void lw_find_variables(lw_watcher *watcher)
{
    lw_llvm_each_variable(watcher->function, offer_variable, watcher);
}

/* Steps into the member that `place` is in. */
static bool enter_member(lw_typed_place *place)
{
    unsigned count = lw_llvm_describe_type(place->type).element_count;
    for (unsigned i = count; i-- > 0;) {
        lw_llvm_type member = lw_llvm_describe_type(lw_llvm_type_element(place->type, i));
        if ((member.tag != DW_TAG_member && member.tag != DW_TAG_inheritance) ||
            member.has_no_place || member.bit_offset / 8 > place->offset)
            continue;
        place->type = element_type(member.base);
        uint64_t size = size_of(place->type);
        place->offset = size ? (place->offset - member.bit_offset / 8) % size : 0;
        return place->type;
    }
    return false;
}

static lw_typed_place loaded_from(lw_typed_place place)
{
    for (int depth = 0; depth < MOST_NESTED && enter_member(&place);)
        depth++;
    return (lw_typed_place){.type = pointee_type(place.type)};
}

static bool is_arithmetic(LLVMValueRef pointer)
{
    return LLVMIsAGetElementPtrInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr);
}

LLVMValueRef lw_base_of(LLVMValueRef pointer)
{
    /* In unreachable code, a pointer can be made from itself. */
    for (int depth = 0; depth < MOST_NESTED && is_arithmetic(pointer); depth++)
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static lw_typed_place moved(LLVMTargetDataRef layout, lw_typed_place place, LLVMValueRef arithmetic)
{
    uint64_t whole = size_of(place.type);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(arithmetic);
    int64_t offset = (int64_t)place.offset;
    for (int i = 1; whole && i < LLVMGetNumOperands(arithmetic); i++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(arithmetic, i));
        int64_t number = index ? LLVMConstIntGetSExtValue(index) : 0;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += (int64_t)LLVMOffsetOfElement(layout, type, (unsigned)number);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        uint64_t stride = lw_llvm_has_fixed_size(type) ? LLVMABISizeOfType(layout, type) : 1;
        offset = (offset + number % (int64_t)whole * (int64_t)(stride % whole)) % (int64_t)whole;
        place.varies |= !index && stride % whole;
    }
    place.offset = whole ? (uint64_t)(offset + (int64_t)whole) % whole : 0;
    return place;
}

static lw_typed_place follow(const lw_watcher *watcher, LLVMValueRef pointer, int depth);

static lw_typed_place derive(const lw_watcher *watcher, LLVMValueRef pointer, int depth)
{
    if (LLVMIsAGlobalVariable(pointer))
        return (lw_typed_place){.type = element_type(lw_llvm_global_type(pointer))};
    if (is_arithmetic(pointer))
        return moved(watcher->unit->layout, follow(watcher, LLVMGetOperand(pointer, 0), depth + 1),
                     pointer);
    if (LLVMIsALoadInst(pointer))
        return loaded_from(follow(watcher, LLVMGetOperand(pointer, 0), depth + 1));
    if (LLVMIsASelectInst(pointer))
        return follow(watcher, LLVMGetOperand(pointer, 1), depth + 1);
    lw_typed_place place = {0};
    for (unsigned i = 0; LLVMIsAPHINode(pointer) && !place.type && i < 2; i++)
        if (i < LLVMCountIncoming(pointer))
            place = follow(watcher, LLVMGetIncomingValue(pointer, i), depth + 2);
    return place;
}

/* Of `long *count = &job->count`, it is the job that says more. */
static lw_typed_place follow(const lw_watcher *watcher, LLVMValueRef pointer, int depth)
{
    const lw_llvm_variable *variable = lw_map_get_pointer(&watcher->variables, (uintptr_t)pointer);
    lw_typed_place named = {.type = variable ? target_of(variable) : NULL};
    lw_typed_place derived = depth < DEEPEST ? derive(watcher, pointer, depth) : named;
    return size_of(derived.type) > size_of(named.type) ? derived : named;
}

lw_typed_place lw_place_of(const lw_watcher *watcher, LLVMValueRef pointer)
{
    return follow(watcher, pointer, 0);
}
