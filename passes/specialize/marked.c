/* Reads the marks in the source, and specialises the calls of marked functions. */
#include "specialize/marked.h"

#include "bridge/calls.h"
#include "bridge/rewrite.h"
#include "ir/recorded.h"
#include "ir/source.h"
#include "specialize/shared.h"
#include "specialize/specialize.h"

#include <inttypes.h>

#define PREFIX "linewise-"

/* A compiler should not be kept waiting. */
static const lw_specialize_budgets compiler_budgets = {.steps = 200000000, .memory = 512 << 20};

void lw_specialize_prepare(LLVMModuleRef module)
{
    lw_run_passes(module, "inferattrs,function(lower-expect,simplifycfg,sroa,early-cse),"
                          "cgscc(function-attrs),function(loop-simplify)");
}

static void add_directive(void *context, LLVMValueRef global, const char *text)
{
    static const struct {
        const char *text;
        lw_directive_kind kind;
    } marks[] = {
        {PREFIX "opaque", LW_DIRECTIVE_OPAQUE},
        {PREFIX "pure", LW_DIRECTIVE_PURE},
        {PREFIX "private", LW_DIRECTIVE_PRIVATE},
        {PREFIX "bound=", LW_DIRECTIVE_BOUND},
    };
    lw_specialize_request *request = context;
    for (size_t i = 0; i < LW_COUNT(marks); i++) {
        size_t length = strlen(marks[i].text);
        bool suits = marks[i].kind == LW_DIRECTIVE_PRIVATE ? LLVMIsAGlobalVariable(global)
                                                           : LLVMIsAFunction(global);
        if (suits && strncmp(text, marks[i].text, length) == 0)
            LW_PUSH(request->directives, {marks[i].kind, global, strtoul(text + length, NULL, 0)});
    }
}

void lw_read_directives(LLVMModuleRef module, lw_specialize_request *request)
{
    lw_ir_each_annotation(module, add_directive, request);
}

typedef LW_VECTOR(LLVMValueRef) value_list;

/* A call, with the copy that it is to go to. */
typedef struct site {
    LLVMValueRef call, copy;
} site;

typedef LW_VECTOR(site) site_list;

static void add_marked(void *context, LLVMValueRef global, const char *text)
{
    if (LLVMIsAFunction(global) && strcmp(text, PREFIX "specialize") == 0)
        LW_PUSH(*(value_list *)context, global);
}

static LLVMValueRef constant_argument(LLVMValueRef call, unsigned index)
{
    LLVMValueRef argument = LLVMGetOperand(call, index);
    bool is_copied = lw_llvm_parameter_by_value(LLVMGetParam(LLVMGetCalledValue(call), index));
    return LLVMIsConstant(argument) && !LLVMIsUndef(argument) && !is_copied ? argument : NULL;
}

static bool has_same_constants(LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef function = LLVMGetCalledValue(a);
    if (function != LLVMGetCalledValue(b))
        return false;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (constant_argument(a, i) != constant_argument(b, i))
            return false;
    return true;
}

static void find_sites(LLVMValueRef function, site_list *sites)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMGetUser(use);
        if (!lw_ir_is_call(call) || LLVMGetCalledValue(call) != function ||
            LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function))
            continue;
        bool has_constant = false;
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            has_constant |= constant_argument(call, i) != NULL;
        if (has_constant)
            LW_PUSH(*sites, {call, NULL});
    }
}

static void remark_on_loss(const lw_loss *loss, lw_arena *arena)
{
    static const char *const remedies[] = {
        [LW_REMEDY_PURE] = "; mark %s LINEWISE_PURE if it writes nothing that this code reads",
        [LW_REMEDY_PRIVATE] = "; mark %s LINEWISE_PRIVATE if only this thread writes it",
        [LW_REMEDY_BOUND] = "; mark %s LINEWISE_BOUND(TRIPS) to peel further",
        [LW_REMEDY_CONSTANT] = "; declare %s const if it is",
        [LW_REMEDY_BUDGET] = "; to save %s, mark what is not worth following LINEWISE_OPAQUE",
    };
    const char *remedy = loss->remedy < LW_COUNT(remedies) ? remedies[loss->remedy] : NULL;
    lw_llvm_remark_missed(
        loss->instruction,
        lw_arena_format(arena, "%s%s", loss->reason,
                        remedy ? lw_arena_format(arena, remedy, loss->subject) : ""));
}

static void remark_on(LLVMValueRef call, lw_specialize_report *report)
{
    const char *name = lw_ir_name_of(LLVMGetCalledValue(call));
    if (report->refusal) {
        lw_llvm_remark_missed(call, lw_arena_format(&report->arena, "%s is not specialised: %s",
                                                    name, report->refusal));
        return;
    }
    lw_llvm_remark(call,
                   lw_arena_format(&report->arena,
                                   "specialised %s: %" PRIu64 " instructions, %" PRIu64
                                   " branches and %" PRIu64 " calls removed; %" PRIu64
                                   " instructions remain",
                                   name, report->removed.instructions, report->removed.branches,
                                   report->removed.calls, report->residual_instructions));
    LW_EACH (loss, report->losses)
        remark_on_loss(loss, &report->arena);
}

static LLVMValueRef specialize_for(LLVMValueRef call, lw_specialize_request *request)
{
    request->function = LLVMGetCalledValue(call);
    request->known.count = 0;
    for (unsigned i = 0; i < LLVMCountParams(request->function); i++)
        if (constant_argument(call, i))
            LW_PUSH(request->known,
                    {LLVMGetParam(request->function, i), constant_argument(call, i), false});
    lw_specialize_report report = {.refusal = "another definition may take its place"};
    LLVMValueRef copy = lw_llvm_is_interposable(request->function)
                            ? NULL
                            : lw_specialize_unguarded(request, &report);
    remark_on(call, &report);
    lw_specialize_report_free(&report);
    return copy;
}

/* All the copies are made first, so that each is made from the original code. */
static void specialize_sites(LLVMModuleRef module, site_list *sites)
{
    lw_specialize_request request = {.budgets = compiler_budgets};
    lw_read_directives(module, &request);
    LW_EACH (next, *sites) {
        site *earlier = sites->items;
        while (!has_same_constants(earlier->call, next->call))
            earlier++;
        next->copy = earlier < next ? earlier->copy : specialize_for(next->call, &request);
    }
    LW_EACH (next, *sites) {
        if (!next->copy)
            continue;
        LLVMSetOperand(next->call, LLVMGetNumOperands(next->call) - 1, next->copy);
        lw_llvm_forget_effects(next->call);
    }
    free(request.known.items);
    free(request.directives.items);
}

bool lw_specialize_marked(LLVMModuleRef module)
{
    value_list marked = {0};
    site_list sites = {0};
    lw_ir_each_annotation(module, add_marked, &marked);
    if (marked.count)
        lw_specialize_prepare(module);
    LW_EACH (function, marked)
        find_sites(*function, &sites);
    specialize_sites(module, &sites);
    free(sites.items);
    free((void *)marked.items);
    return marked.count;
}
