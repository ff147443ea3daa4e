/* Reads modules, a piece at a time, and turns whatever goes wrong in LLVM into an error. */
#include "lift/ir/program.h"

typedef struct reading {
    lw_ir_program *program;
    lw_ir_unit *unit;
    const char *bytes; /* if the unit is new */
    size_t size;
    bool (*action)(void *context, char **problem);
    void *context;
    char *problem;
} reading;

static void start_unit(void *context)
{
    reading *job = context;
    job->unit->module = lw_llvm_read(job->program->context, job->bytes, job->size, &job->problem);
}

static void continue_unit(void *context)
{
    reading *job = context;
    if (!job->unit->is_finished)
        job->unit->is_finished = lw_llvm_finish_module(job->unit->module, &job->problem);
    if (job->unit->is_finished && job->action)
        job->action(job->context, &job->problem);
}

static bool run(void (*step)(void *context), reading *job, lw_error *error)
{
    lw_ir_program *program = job->program;
    if (program->crash)
        return LW_FAIL(error, "%s", program->crash);
    bool survived = lw_llvm_run_guarded(step, job, &job->problem);
    if (!job->problem)
        return true;
    lw_error_set(error, "%s: %s", job->unit->name, job->problem);
    free(job->problem);
    if (!survived)
        program->crash = lw_arena_string(&program->arena, error->message);
    return false;
}

bool lw_ir_read_on(lw_ir_program *program, lw_ir_unit *unit,
                   bool (*action)(void *context, char **problem), void *context, lw_error *error)
{
    reading job = {program, unit, .action = action, .context = context};
    return run(continue_unit, &job, error);
}

static bool suits_program(lw_ir_program *program, const lw_ir_unit *unit, lw_error *error)
{
    const lw_ir_unit *first = program->units.count ? program->units.items : unit;
    lw_llvm_target target = lw_llvm_target_of(unit->module);
    const char *expected = lw_llvm_target_of(first->module).architecture;
    if (!target.is_little_endian_64)
        return LW_FAIL(error, "%s is IR for %s; the IR level needs a 64-bit little-endian target",
                       unit->name, target.architecture);
    if (strcmp(target.architecture, expected) != 0)
        return LW_FAIL(error, "cannot link %s, which is for %s, with %s, which is for %s",
                       unit->name, target.architecture, first->name, expected);
    program->abi = target.abi;
    return true;
}

bool lw_ir_add_unit(lw_ir_program *program, const lw_ir_buffer *buffer, lw_error *error)
{
    char *bytes = lw_arena_allocate(&program->arena, buffer->size + 1);
    if (buffer->size)
        memcpy(bytes, buffer->bytes, buffer->size);
    lw_ir_unit unit = {.name = lw_arena_string(&program->arena, buffer->name)};
    reading job = {program, &unit, .bytes = bytes, .size = buffer->size};
    if (!run(start_unit, &job, error) || !suits_program(program, &unit, error))
        return false;
    unit.layout = LLVMGetModuleDataLayout(unit.module);
    LW_PUSH(program->units, unit);
    return true;
}

const char *lw_ir_source_of(const lw_ir_unit *unit)
{
    size_t length;
    const char *path = LLVMGetSourceFileName(unit->module, &length);
    return length ? path : unit->name;
}
