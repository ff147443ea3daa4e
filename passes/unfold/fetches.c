/* Finds how a function interprets. A *dispatch* is its widest choice, and an *opcode* is a load
 * that decides one. Whatever else it loads by the same pointer is an *operand*. */
#include "unfold/job.h"

#include "bridge/values.h"
#include "ir/recorded.h"
#include "specialize/code.h"

enum {
    FEWEST_HANDLERS = 4
};

static unsigned handler_count(LLVMValueRef last)
{
    return LLVMIsASwitchInst(last) || LLVMIsAIndirectBrInst(last) ? LLVMGetNumSuccessors(last) : 0;
}

/* A threaded interpreter may have a dispatch at the end of each handler. */
void uf_find_dispatches(uf_job *job)
{
    unsigned most = FEWEST_HANDLERS;
    LW_EACH_BLOCK (block, job->function)
        most = LW_MAX(most, handler_count(LLVMGetBasicBlockTerminator(block)));
    LW_EACH_BLOCK (block, job->function)
        if (handler_count(LLVMGetBasicBlockTerminator(block)) == most)
            LW_PUSH(job->dispatches, LLVMGetBasicBlockTerminator(block));
}

/* A list with nothing in it twice, which grows while it is walked. */
typedef struct web {
    uf_values values;
    lw_map has;
} web;

static void add(web *found, LLVMValueRef value)
{
    if (!LLVMIsAConstantInt(value) && !LLVMIsNull(value) && !LLVMIsUndef(value) &&
        !(*lw_map_at(&found->has, (uintptr_t)value))++)
        LW_PUSH(found->values, value);
}

static void add_operands(web *found, LLVMValueRef user)
{
    for (int i = LLVMIsASelectInst(user) != NULL; i < LLVMGetNumOperands(user); i++)
        add(found, LLVMGetOperand(user, i));
}

static void free_web(web *found)
{
    free((void *)found->values.items);
    lw_map_free(&found->has);
}

static bool is_choice(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static bool is_arithmetic(LLVMValueRef value)
{
    return is_choice(value) || LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
           LLVMIsAGetElementPtrInst(value) || LLVMIsAFreezeInst(value);
}

static bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static bool is_word_load(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && pe_is_plain_access(value) &&
           LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind &&
           LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

/* A dispatch may go through a table of labels. */
static void find_opcodes(const uf_job *job, uf_fetches *fetches)
{
    web deciding = {0};
    LW_EACH (dispatch, job->dispatches)
        add(&deciding, LLVMGetOperand(*dispatch, 0));
    for (size_t i = 0; i < deciding.values.count; i++) {
        LLVMValueRef value = deciding.values.items[i];
        if (is_word_load(value))
            LW_PUSH(fetches->opcodes, value);
        else if (is_arithmetic(value) || LLVMIsALoadInst(value))
            add_operands(&deciding, value);
        else if (lw_ir_is_call(value))
            fetches->helper = value;
    }
    free_web(&deciding);
}

static void find_steering(uf_fetches *fetches)
{
    web deciding = {0};
    LW_EACH (opcode, fetches->opcodes)
        add_operands(&deciding, *opcode);
    for (size_t i = 0; i < deciding.values.count; i++) {
        LLVMValueRef value = deciding.values.items[i];
        if (is_arithmetic(value))
            add_operands(&deciding, value);
        if (LLVMIsAPHINode(value))
            LW_PUSH(fetches->steering, value);
    }
    free_web(&deciding);
}

/* As against the address of another element of the same array. */
static bool is_field(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) && LLVMGetNumOperands(value) > 2 &&
           LLVMGetTypeKind(LLVMGetGEPSourceElementType(value)) == LLVMStructTypeKind;
}

static bool is_element(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) && !is_field(value);
}

static bool reads_same_place(const uf_job *job, LLVMValueRef a, LLVMValueRef b)
{
    int64_t first, second;
    return lw_llvm_pointer_base(job->module, LLVMGetOperand(a, 0), &first) ==
               lw_llvm_pointer_base(job->module, LLVMGetOperand(b, 0), &second) &&
           first == second;
}

/* A program counter that lives in memory is loaded anew for each use. */
static void add_reloads(const uf_job *job, web *pointers, LLVMValueRef load)
{
    LW_EACH_BLOCK (block, job->function)
        LW_EACH_IN_BLOCK (other, block)
            if (LLVMIsALoadInst(other) && is_pointer(other) && reads_same_place(job, load, other))
                add(pointers, other);
}

static void add_uses(const uf_job *job, web *pointers, web *loads, LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) ||
            LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)) != job->function)
            continue;
        if (is_word_load(user))
            add(loads, user);
        else if (is_field(user))
            add_uses(job, pointers, loads, user);
        else if (is_choice(user) || is_element(user))
            add(pointers, user);
    }
}

static void find_operands(const uf_job *job, uf_fetches *fetches)
{
    web pointers = {0}, loads = {0};
    LW_EACH (opcode, fetches->opcodes) {
        LLVMValueRef address = LLVMGetOperand(*opcode, 0);
        add(&pointers, is_field(address) ? LLVMGetOperand(address, 0) : address);
        add(&loads, *opcode);
    }
    for (size_t i = 0; i < pointers.values.count; i++) {
        LLVMValueRef pointer = pointers.values.items[i];
        if (is_choice(pointer))
            add_operands(&pointers, pointer);
        else if (is_element(pointer))
            add(&pointers, LLVMGetOperand(pointer, 0));
        else if (LLVMIsALoadInst(pointer))
            add_reloads(job, &pointers, pointer);
        add_uses(job, &pointers, &loads, pointer);
    }
    for (size_t i = fetches->opcodes.count; i < loads.values.count; i++)
        LW_PUSH(fetches->operands, loads.values.items[i]);
    free_web(&pointers);
    free_web(&loads);
}

uf_fetches uf_find_fetches(const uf_job *job)
{
    uf_fetches fetches = {0};
    find_opcodes(job, &fetches);
    find_steering(&fetches);
    find_operands(job, &fetches);
    return fetches;
}

void uf_fetches_free(uf_fetches *fetches)
{
    free((void *)fetches->opcodes.items);
    free((void *)fetches->operands.items);
    free((void *)fetches->steering.items);
}
