/* Writes the report: what was removed, and where knowledge was lost and what would help. */
#include "specialize/job.h"

#include "ir/instruction.h"
#include "ir/recorded.h"
#include "support/hash.h"

typedef struct reporter {
    pe_job *job;
    lw_specialize_report *report;
    lw_map seen, undecided;
} reporter;

static void add_loss(reporter *writing, LLVMValueRef instruction, const char *reason,
                     lw_remedy remedy, const char *subject)
{
    uint64_t name = lw_hash_mix(lw_hash_bytes(reason, strlen(reason)),
                                (uintptr_t)lw_ir_function_of(instruction));
    if (!(*lw_map_at(&writing->seen, lw_hash_mix(name, LLVMGetDebugLocLine(instruction))))++)
        lw_add_loss(writing->report, instruction, reason, remedy, subject);
}

#define TEXT(...) lw_arena_format(&writing->report->arena, __VA_ARGS__)

static const char *name_of_object(reporter *writing, uint32_t object)
{
    const pe_object *described = pe_object_at(writing->job, object);
    const char *name = lw_ir_name_of(described->origin);
    if (described->kind == PE_STREAM)
        return TEXT("the position in %s", described->file->path);
    if (described->has_slot)
        return TEXT("%s", described->name);
    if (described->kind == PE_PARAMETER)
        return *name ? TEXT("*%s", name) : "what a parameter points at";
    if (described->kind >= PE_LOCAL)
        return described->kind == PE_LOCAL ? "a local that has escaped" : "a heap block";
    return TEXT("%s", name);
}

static const char *fate_of(reporter *writing, uint32_t object)
{
    const pe_object *described = pe_object_at(writing->job, object);
    bool is_declared = pe_is_worth_checking(writing->job, described);
    return TEXT("may change %s, which is %s from here on", name_of_object(writing, object),
                is_declared ? "checked at each read" : "unknown");
}

static void report_call(reporter *writing, const pe_note *note)
{
    LLVMValueRef origin = note->op->origin;
    bool is_call = LLVMIsACallInst(origin) || LLVMIsAInvokeInst(origin);
    LLVMValueRef callee = is_call ? LLVMIsAFunction(LLVMGetCalledValue(origin)) : NULL;
    const char *fate = fate_of(writing, note->object);
    if (!callee) {
        add_loss(writing, origin, TEXT("code that is not known %s", fate), LW_REMEDY_NONE, "");
        return;
    }
    const char *name = lw_ir_name_of(callee), *why = pe_function_of(writing->job, callee)->obstacle;
    add_loss(writing, origin,
             TEXT("%s is not followed%s%s; it %s", name, why ? ", as " : "", why ? why : "", fate),
             LW_REMEDY_PURE, name);
}

static void report_note(reporter *writing, const pe_note *note)
{
    LLVMValueRef origin = note->op->origin;
    const pe_object *object = pe_object_at(writing->job, note->object);
    const char *variable = object->kind == PE_GLOBAL ? lw_ir_name_of(object->origin) : "";
    const char *budget = writing->job->attempt.exhausted;
    switch (note->kind) {
    case PE_NOTE_UNKNOWN_WRITE:
        add_loss(writing, origin,
                 TEXT("a write through a pointer %s", fate_of(writing, note->object)),
                 *variable && object->initial ? LW_REMEDY_CONSTANT : LW_REMEDY_NONE, variable);
        break;
    case PE_NOTE_UNKNOWN_CALL:
        report_call(writing, note);
        break;
    case PE_NOTE_SYNCHRONISATION:
        add_loss(writing, origin,
                 TEXT("another thread or a signal handler %s", fate_of(writing, note->object)),
                 *variable ? LW_REMEDY_PRIVATE : LW_REMEDY_NONE, variable);
        break;
    case PE_NOTE_ROLLED:
        add_loss(writing, origin, "peeling this loop made too much code, so it stays a loop",
                 LW_REMEDY_BOUND, lw_ir_name_of(lw_ir_function_of(origin)));
        break;
    case PE_NOTE_EXHAUSTED:
        add_loss(writing, origin,
                 TEXT("the budget for %s ran out, so the original code goes on from here", budget),
                 strcmp(budget, "time") == 0 ? LW_REMEDY_TIME : LW_REMEDY_BUDGET, budget);
        break;
    case PE_NOTE_UNDECIDED:
        break;
    }
}

static void add_included(reporter *writing, const pe_step *step)
{
    if (step->kind != PE_STEP_IS_FILE && step->kind != PE_STEP_IS_TEXT)
        return;
    const pe_object *object = pe_object_at(writing->job, step->operands[1].object);
    const char *name = object->file ? object->file->path : object->name;
    if (!(*lw_map_at(&writing->seen, lw_hash_bytes(name, strlen(name))))++)
        LW_PUSH(writing->report->included,
                {TEXT("%s", name), object->file ? object->file->size : object->size - 1});
}

static void add_trace(reporter *writing, const pe_trace *trace)
{
    lw_specialize_report *report = writing->report;
    report->removed.instructions += trace->removed.instructions;
    report->removed.branches += trace->removed.branches;
    report->removed.calls += trace->removed.calls;
    report->removed.allocations += trace->removed.allocations;
    report->residual_instructions += trace->size + (trace->ending == PE_ENDS_IN_CHOICE);
    report->residual_functions += trace == trace->variant->entry;
    for (const pe_step *step = trace->first; step; step = step->next) {
        report->guards += step->exit && step->kind != PE_STEP_CALL;
        add_included(writing, step);
    }
    for (const pe_note *note = trace->notes; note; note = note->next) {
        if (note->kind == PE_NOTE_UNDECIDED && !trace->state.is_generic)
            *lw_map_at(&writing->undecided, (uintptr_t)note->op->origin) = 1;
        uint64_t place = note->kind == PE_NOTE_EXHAUSTED ? 0 : (uintptr_t)note->op;
        if (note->kind != PE_NOTE_UNDECIDED &&
            (!trace->state.is_generic || note->kind == PE_NOTE_EXHAUSTED) &&
            !(*lw_map_at(&writing->seen, pe_mix(place, note->kind)))++)
            report_note(writing, note);
    }
}

static void add_checked_data(reporter *writing, uint32_t presumed)
{
    const pe_object *object = pe_object_at(writing->job, presumed);
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < pe_page_count(object); i++)
        bytes += __builtin_popcountll(object->relied_on[i]);
    if (bytes)
        LW_PUSH(writing->report->checked, {name_of_object(writing, presumed), bytes});
}

void pe_write_report(pe_job *job, lw_specialize_report *report)
{
    *report = (lw_specialize_report){.refusal = job->refusal,
                                     .attempts = job->attempts,
                                     .steps = job->spent_steps,
                                     .seconds = lw_processor_seconds() - job->started};
    if (job->refusal)
        return;
    reporter writing = {.job = job, .report = report};
    LW_EACH (trace, job->attempt.reached)
        add_trace(&writing, *trace);
    LW_EACH (key, job->keys)
        if ((*key)->role == PE_REJECTED &&
            (*lw_map_at(&writing.undecided, (uintptr_t)(*key)->culprit))++ == 1)
            add_loss(&writing, (*key)->culprit,
                     "this branch depends on a known variable that takes too many values",
                     LW_REMEDY_BOUND, lw_ir_name_of(lw_ir_function_of((*key)->culprit)));
    LW_EACH (object, job->presumed)
        add_checked_data(&writing, *object);
    lw_map_free(&writing.seen);
    lw_map_free(&writing.undecided);
}
