/* What loads give. Each has a symbol of its own, since two from one address may have a store
 * between them, unless it reads a constant, or a local variable that the optimiser has not put in a
 * register, as at -O0. */
#include "annotate/values.h"

#include "ir/marks.h"

/* An alloca. It is private if it is only loaded and stored whole, so that no other code sees it. */
typedef struct lw_slot {
    bool is_private, is_needed;
    unsigned stores;
    LLVMValueRef latest_store;
} slot;

static bool is_plain_access(LLVMValueRef user, LLVMValueRef alloca)
{
    LLVMValueRef moved = LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
    return moved && moved != alloca && LLVMTypeOf(moved) == LLVMGetAllocatedType(alloca) &&
           !LLVMGetVolatile(user);
}

static slot examine(LLVMValueRef alloca)
{
    slot result = {.is_private = true};
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_plain_access(user, alloca) && !lw_ir_marks_lifetime(user))
            return (slot){.is_private = false};
        result.stores += LLVMIsAStoreInst(user) != NULL;
    }
    return result;
}

static slot *private_slot(lw_values *values, LLVMValueRef address)
{
    if (!LLVMIsAAllocaInst(address))
        return NULL;
    uint64_t *place = lw_map_at(&values->slot_of, (uintptr_t)address);
    if (!*place) {
        LW_PUSH(values->slots, examine(address));
        *place = values->slots.count;
    }
    slot *found = &values->slots.items[*place - 1];
    return found->is_private ? found : NULL;
}

void lw_values_need_stored(lw_values *values, LLVMValueRef load)
{
    LLVMValueRef address = LLVMGetOperand(load, 0);
    slot *source = private_slot(values, address);
    if (!source || source->is_needed)
        return;
    source->is_needed = true;
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use))
        if (LLVMIsAStoreInst(LLVMGetUser(use)))
            lw_values_need(values, LLVMGetOperand(LLVMGetUser(use), 0));
}

static void note_store(lw_values *values, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0), address = LLVMGetOperand(store, 1);
    slot *target = private_slot(values, address);
    if (!target)
        return;
    target->latest_store = store;
    if (LLVMIsAArgument(value))
        lw_symbols_name_after(&values->symbols, value, address);
}

static bool dominates(lw_values *values, LLVMBasicBlockRef earlier, LLVMBasicBlockRef later)
{
    if (!LLVMGetPreviousBasicBlock(earlier))
        return true;
    if (!values->dominators)
        values->dominators = lw_llvm_dominators_new(values->symbols.function);
    return lw_llvm_dominates(values->dominators, earlier, later);
}

/* The latest store is the one that a load sees if it is in the load's block, or is the only one
 * and is on every path to the load. Either way, no symbol in its value has changed since. */
static LLVMValueRef stored_value(lw_values *values, LLVMValueRef load)
{
    const slot *source = private_slot(values, LLVMGetOperand(load, 0));
    if (!source || !source->latest_store)
        return NULL;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(source->latest_store);
    LLVMBasicBlockRef here = LLVMGetInstructionParent(load);
    bool reaches = block == here || (source->stores == 1 && dominates(values, block, here));
    return reaches ? LLVMGetOperand(source->latest_store, 0) : NULL;
}

/* NULL unless neither the program nor the linker can change the global's contents. */
static LLVMValueRef fixed_contents(LLVMValueRef value)
{
    if (!LLVMIsAGlobalVariable(value) || !LLVMIsGlobalConstant(value) ||
        LLVMIsExternallyInitialized(value))
        return NULL;
    LLVMLinkage linkage = LLVMGetLinkage(value);
    bool replaceable = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage ||
                       linkage == LLVMAppendingLinkage;
    return replaceable ? NULL : LLVMGetInitializer(value);
}

/* The element of `constant` that has `type` and starts at `offset`, or NULL. */
static LLVMValueRef element_at(LLVMTargetDataRef layout, LLVMValueRef constant, uint64_t offset,
                               LLVMTypeRef type)
{
    LLVMTypeRef whole = constant ? LLVMTypeOf(constant) : NULL;
    if (!whole || offset >= LLVMABISizeOfType(layout, whole))
        return NULL;
    if (whole == type)
        return offset ? NULL : constant;
    uint64_t index, start;
    if (LLVMGetTypeKind(whole) == LLVMStructTypeKind) {
        index = LLVMElementAtOffset(layout, whole, offset);
        start = LLVMOffsetOfElement(layout, whole, index);
    } else if (LLVMGetTypeKind(whole) == LLVMArrayTypeKind) {
        uint64_t stride = LLVMABISizeOfType(layout, LLVMGetElementType(whole));
        index = offset / stride;
        start = index * stride;
    } else {
        return NULL;
    }
    return element_at(layout, LLVMGetAggregateElement(constant, index), offset - start, type);
}

static LLVMValueRef constant_value(lw_values *values, LLVMValueRef load)
{
    uint64_t offset;
    lw_term *address = lw_values_get(values, LLVMGetOperand(load, 0));
    lw_term *base = address ? lw_split_constant(address, &offset) : NULL;
    LLVMValueRef global = base ? lw_symbols_value(&values->symbols, base) : NULL;
    return global ? element_at(values->layout, fixed_contents(global), offset, LLVMTypeOf(load))
                  : NULL;
}

static lw_term *known_term(lw_values *values, LLVMValueRef load)
{
    if (LLVMGetVolatile(load))
        return NULL;
    LLVMValueRef known = stored_value(values, load);
    if (!known)
        known = constant_value(values, load);
    return known ? lw_values_get(values, known) : NULL;
}

void lw_values_access(lw_values *values, LLVMValueRef instruction, const lw_embed_site *site)
{
    if (LLVMIsAStoreInst(instruction))
        note_store(values, instruction);
    if (!lw_values_is_needed(values, instruction) || LLVMIsAVAArgInst(instruction))
        return;
    unsigned width = lw_values_width(values, instruction);
    if (!width)
        return;
    lw_term *term = LLVMIsALoadInst(instruction) ? known_term(values, instruction) : NULL;
    if (!term)
        term =
            lw_symbols_add_load(&values->symbols, instruction, width, site->number, site->address);
    lw_values_set(values, instruction, term);
}
