/* Numbers a function's instructions and edges, lays out its frame, and gives its values slots. */
#include "lift/ir/body.h"

#include "bridge/values.h"
#include "support/bits.h"

typedef struct planner {
    lw_ir_program *program;
    lw_ir_symbol *symbol;
    lw_ir_body *body;
    void (*inspect)(void *context);
    void *context;
} planner;

/* Clang puts a part even of an absolute name into the folder. */
static const char *whole_path(lw_ir_program *program, LLVMValueRef value, const char *file)
{
    unsigned length = 0;
    const char *folder = *file == '/' ? NULL : LLVMGetDebugLocDirectory(value, &length);
    return length ? lw_arena_format(&program->arena, "%.*s/%s", (int)length, folder, file) : file;
}

/* An instruction that the optimiser left without a line counts to the line before it. `*named` is
 * what the debug info calls the step's file. */
static void locate(lw_ir_program *program, lw_ir_step *step, LLVMValueRef value, const char **named)
{
    unsigned line = LLVMGetDebugLocLine(value), length = 0;
    const char *file = line ? LLVMGetDebugLocFilename(value, &length) : NULL;
    if (!length)
        return;
    if (file != *named)
        step->file = whole_path(program, value, file);
    step->line = line;
    *named = file;
}

static void list_steps(const planner *plan)
{
    LLVMValueRef function = plan->symbol->value;
    lw_ir_step step = {0};
    const char *named = NULL;
    locate(plan->program, &step, function, &named);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (step.instruction = LLVMGetFirstInstruction(block); step.instruction;
             step.instruction = LLVMGetNextInstruction(step.instruction)) {
            if (LLVMIsADbgInfoIntrinsic(step.instruction))
                continue;
            locate(plan->program, &step, step.instruction, &named);
            *lw_map_at(&plan->program->number_of, (uintptr_t)step.instruction) =
                plan->body->steps.count;
            LW_PUSH(plan->body->steps, step);
        }
}

static bool read_steps(void *context, char **problem)
{
    const planner *plan = context;
    if (!lw_llvm_read_function(plan->symbol->value, problem))
        return false;
    list_steps(plan);
    if (plan->inspect)
        plan->inspect(plan->context);
    return lw_llvm_strip_and_verify(plan->symbol->value, problem);
}

static void number_edges_and_segments(lw_ir_body *body)
{
    uint32_t segment = 0;
    LW_EACH (step, body->steps) {
        LLVMValueRef instruction = step->instruction;
        bool is_terminator = LLVMIsATerminatorInst(instruction),
             is_call = lw_ir_is_call(instruction);
        unsigned edges = (is_call ? LW_IR_CALL_EDGES : 0) +
                         (is_terminator ? LLVMGetNumSuccessors(instruction) : 0);
        step->first_edge = (uint32_t)body->edges.count;
        while (edges--)
            LW_PUSH(body->edges, (uint32_t)(step - body->steps.items));
        step->segment = segment;
        segment += is_terminator || is_call || LLVMIsAPHINode(instruction) ||
                   LLVMIsALandingPadInst(instruction);
    }
}

/* What is too large for any stack gets no place, and is allocated like a variable-length array. */
static void add_variable(const planner *plan, const void *key, LLVMTypeRef type, uint64_t count,
                         uint64_t alignment)
{
    lw_ir_body *body = plan->body;
    uint64_t size;
    if (!lw_llvm_has_fixed_size(type) ||
        __builtin_mul_overflow(LLVMABISizeOfType(plan->symbol->unit->layout, type), count, &size) ||
        size >> LW_OFFSET_BITS)
        return;
    body->frame_size = lw_align_up(body->frame_size + LW_MAX(size, 1), alignment);
    body->frame_alignment = LW_MAX(body->frame_alignment, alignment);
    *lw_map_at(&body->depth_of, (uintptr_t)key) = body->frame_size;
    LW_PUSH(body->variables, (struct lw_frame_variable){-(int64_t)body->frame_size, size});
}

static void add_copies(const planner *plan, LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMCountParamTypes(LLVMGetCalledFunctionType(call)); i++) {
        uint64_t alignment;
        LLVMTypeRef type = lw_llvm_by_value_type(call, i, &alignment);
        if (type)
            add_variable(plan, LLVMGetOperandUse(call, i), type, 1, alignment);
    }
}

static void lay_out_frame(const planner *plan)
{
    lw_ir_body *body = plan->body;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(plan->symbol->value);
    body->frame_alignment = LW_IR_STACK_ALIGNMENT;
    LW_EACH (step, body->steps) {
        LLVMValueRef instruction = step->instruction;
        if (lw_ir_is_call(instruction))
            add_copies(plan, instruction);
        if (LLVMIsAAllocaInst(instruction) && LLVMGetInstructionParent(instruction) == entry &&
            LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
            add_variable(plan, instruction, LLVMGetAllocatedType(instruction),
                         lw_llvm_constant_limb(LLVMGetOperand(instruction, 0), 0),
                         LLVMGetAlignment(instruction));
    }
    body->frame_size = lw_align_up(body->frame_size, LW_IR_STACK_ALIGNMENT);
    body->frame =
        (lw_frame){.variables = body->variables.items, .variable_count = body->variables.count};
}

static uint32_t take_slots(const planner *plan, LLVMValueRef value)
{
    uint32_t first = plan->body->slot_count;
    plan->body->slot_count += lw_ir_part_count(plan->symbol->unit->layout, LLVMTypeOf(value));
    return first;
}

static bool needs_slots(const planner *plan, const lw_ir_step *step)
{
    if (lw_map_get(&plan->body->depth_of, (uintptr_t)step->instruction))
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(step->instruction); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAPHINode(user) ||
            plan->body->steps.items[lw_ir_number(plan->program, user)].segment != step->segment)
            return true;
    }
    return false;
}

static void assign_slots(const planner *plan)
{
    lw_ir_body *body = plan->body;
    body->slot_count = LW_IR_SLOT_VALUES;
    for (LLVMValueRef argument = LLVMGetFirstParam(plan->symbol->value); argument;
         argument = LLVMGetNextParam(argument))
        *lw_map_at(&plan->program->number_of, (uintptr_t)argument) = take_slots(plan, argument);
    body->argument_parts = body->slot_count - LW_IR_SLOT_VALUES;
    LW_EACH (step, body->steps)
        if (needs_slots(plan, step))
            step->slot = take_slots(plan, step->instruction);
}

bool lw_ir_read_body(lw_ir_program *program, lw_ir_symbol *symbol, void (*inspect)(void *context),
                     void *context, lw_error *error)
{
    if (symbol->body)
        return true;
    if (symbol->problem)
        return LW_FAIL(error, "%s", symbol->problem);
    planner plan = {program, symbol, LW_ARENA_NEW(&program->arena, lw_ir_body, 1), inspect,
                    context};
    if (!lw_ir_read_on(program, symbol->unit, read_steps, &plan, error)) {
        symbol->problem = lw_arena_string(&program->arena, error->message);
        lw_ir_body_free(plan.body);
        return false;
    }
    number_edges_and_segments(plan.body);
    lay_out_frame(&plan);
    assign_slots(&plan);
    symbol->body = plan.body;
    return true;
}

void lw_ir_body_free(lw_ir_body *body)
{
    free(body->steps.items);
    free(body->edges.items);
    free(body->variables.items);
    lw_map_free(&body->depth_of);
}
