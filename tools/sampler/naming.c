/* No allocation is seen, so memory that is not a global is named by the variable that points at it:
 * the one in the base register of the instruction that accessed it. */
#include "sampler/survey.h"

#include "image/module.h"
#include "program/names.h"

enum {
    RED_ZONE = 128,
    FRAMES = 1 << 16, /* bytes above a thread's stack pointer that are taken for its stack */
    ALIGNMENT = 8,
};

/* The first thread's stack is above every library. */
static lw_storage storage_at(const lw_sampled_process *process, uint64_t address)
{
    uint64_t top = UINT64_C(0x7f) << 40;
    LW_EACH (record, process->modules.records)
        top = LW_MAX(top, ((const lw_log_module *)record->payload)->end);
    bool is_stack = address >= top;
    LW_EACH (thread, process->threads)
        is_stack |= address + RED_ZONE - (*thread)->stack < FRAMES;
    return is_stack ? LW_STORAGE_STACK : LW_STORAGE_HEAP;
}

static const char *function_at(lw_watched_run *run, const lw_instruction *instruction)
{
    char *plain = lw_demangle_name(instruction->function ? instruction->function : "unnamed code");
    const char *name = lw_arena_string(&run->arena, plain);
    free(plain);
    return name;
}

static lw_run_object pointed_object(lw_sample_survey *survey, const lw_sampled_touch *touch,
                                    const char *function)
{
    lw_watched_run *run = &survey->run;
    const lw_near_access *access = touch->access;
    lw_run_object object = {storage_at(survey->process, touch->address),
                            lw_arena_format(&run->arena, "memory used in %s", function),
                            .size = UINT64_MAX, .alignment = ALIGNMENT};
    uint64_t in_file, base = touch->base;
    lw_program *module = lw_watched_module_at(run, access->instruction, &in_file);
    lw_pointer_variable pointer;
    if (!module || base > touch->address || access->base_register == LW_NO_REGISTER ||
        !lw_module_pointer(module, in_file, access->base_register, access->base_slot, &pointer))
        return object;
    object.name = lw_arena_format(&run->arena, "*%s in %s", pointer.name, function);
    object.start = base;
    object.element = pointer.target;
    object.size = object.element_size = pointer.target->size;
    if (touch->address - base >= object.size)
        object.size = UINT64_MAX - base; /* an array of them */
    return object;
}

lw_party lw_name_party(lw_sample_survey *survey, const lw_sampled_touch *touch)
{
    lw_watched_run *run = &survey->run;
    uint64_t in_file;
    lw_program *module = lw_watched_module_at(run, touch->access->instruction, &in_file);
    lw_instruction instruction = {0};
    if (module)
        instruction = module->methods->describe(module, lw_module_location(module, in_file));
    const char *function = function_at(run, &instruction);
    lw_party party = {.counts = {touch->address, .site = (uint32_t)touch->access->instruction,
                                 .thread = touch->sighting->thread->number,
                                 .writes = touch->access->writes},
                      .object = lw_run_object_of(run, &(lw_log_object){0}, touch->address),
                      .site = {function, "", 0}};
    if (instruction.file)
        party.site =
            (lw_access_site){lw_arena_format(&run->arena, "%s:%u", basename(instruction.file),
                                             (unsigned)instruction.line),
                             instruction.file, instruction.line};
    if (party.object.storage != LW_STORAGE_UNKNOWN)
        return party;
    if (lw_watched_module_at(run, touch->address, &in_file))
        party.object.storage = LW_STORAGE_GLOBAL; /* of a stripped file */
    else
        party.object = pointed_object(survey, touch, function);
    return party;
}
