/* Opens an IR program, and answers the explorer's questions about it. */
#include "lift/ir/lower.h"

#include "bridge/debug.h"
#include "program/names.h"
#include "support/hash.h"

static lw_ir_program *self_of(lw_program *program)
{
    return (lw_ir_program *)program;
}

static const lw_global *global_at(lw_program *program, lw_location location)
{
    lw_ir_program *self = self_of(program);
    lw_ir_symbol *symbol = &self->symbols.items[lw_location_region(location)];
    if (symbol->global.size && lw_location_offset(location) >= symbol->global.size)
        return NULL;
    return lw_ir_describe_global(self, symbol);
}

/* NULL unless one symbol matches best. */
static lw_ir_symbol *symbol_in_source(lw_ir_program *program, const char *name)
{
    lw_ir_symbol *found = NULL;
    lw_name_match best = LW_MATCH_NONE;
    LW_EACH (symbol, program->symbols) {
        lw_name_match match =
            lw_match_name(program->base.regions.items[symbol->global.region].name, name);
        if (match >= best)
            found = match > best ? symbol : NULL;
        best = LW_MAX(best, match);
    }
    return found;
}

static const lw_global *global_named(lw_program *program, const char *name)
{
    lw_ir_program *self = self_of(program);
    lw_ir_symbol *symbol = lw_ir_symbol_named(self, name);
    symbol = symbol ? symbol : symbol_in_source(self, name);
    return symbol ? lw_ir_describe_global(self, symbol) : NULL;
}

static bool unit_has_enumerator(lw_ir_program *program, lw_ir_unit *unit, const char *name,
                                int64_t *value)
{
    lw_error error;
    return lw_ir_read_on(program, unit, NULL, NULL, &error) &&
           lw_llvm_find_enumerator(unit->module, name, value);
}

static bool enumerator(lw_program *program, const char *name, int64_t *value)
{
    lw_ir_program *self = self_of(program);
    lw_ir_unit *own = self->symbols.items[lw_location_region(program->entry)].unit;
    if (unit_has_enumerator(self, own, name, value))
        return true;
    LW_EACH (unit, self->units)
        if (unit_has_enumerator(self, unit, name, value))
            return true;
    return false;
}

static LLVMMetadataRef type_in_unit(lw_ir_program *program, lw_ir_unit *unit, const char *name)
{
    lw_error error;
    int tag;
    name = lw_split_type_name(name, &tag);
    return lw_ir_read_on(program, unit, NULL, NULL, &error)
               ? lw_llvm_find_type(unit->module, name, lw_type_tag_fits, tag)
               : NULL;
}

static const lw_type *type_named(lw_program *program, const char *name)
{
    lw_ir_program *self = self_of(program);
    lw_ir_unit *own = self->symbols.items[lw_location_region(program->entry)].unit;
    LLVMMetadataRef type = type_in_unit(self, own, name);
    for (size_t i = 0; i < self->units.count && !type; i++)
        type = type_in_unit(self, &self->units.items[i], name);
    return lw_ir_source_type(self, type);
}

static lw_instruction describe(lw_program *program, lw_location location)
{
    lw_ir_program *self = self_of(program);
    lw_ir_symbol *function = &self->symbols.items[lw_location_region(location)];
    lw_instruction instruction = {location, lw_ir_describe_global(self, function)->name,
                                  .offset = lw_location_offset(location)};
    if (function->body && instruction.offset < function->body->steps.count) {
        instruction.file = function->body->steps.items[instruction.offset].file;
        instruction.line = function->body->steps.items[instruction.offset].line;
    }
    return instruction;
}

static void find_jumps(lw_program *program, const lw_global *global, lw_jump_list *jumps)
{
    lw_ir_program *self = self_of(program);
    lw_ir_symbol *function = &self->symbols.items[global->region];
    lw_error error;
    if (function->model || !lw_ir_read_body(self, function, NULL, NULL, &error))
        return;
    for (size_t i = 0; i < function->body->steps.count; i++) {
        LLVMValueRef instruction = function->body->steps.items[i].instruction;
        if (!LLVMIsATerminatorInst(instruction))
            continue;
        lw_location from = lw_location_at(global->region, i);
        for (unsigned j = 0; j < LLVMGetNumSuccessors(instruction); j++) {
            uint32_t to = lw_ir_block_start(self, LLVMGetSuccessor(instruction, j));
            LW_PUSH(*jumps, {from, lw_location_at(global->region, to), true});
        }
        LW_PUSH(*jumps, {from, LW_NOWHERE, false});
    }
}

static void release(lw_program *program)
{
    lw_ir_program *self = self_of(program);
    LW_EACH (symbol, self->symbols)
        if (symbol->body)
            lw_ir_body_free(symbol->body);
    lw_ir_free_names(self);
    if (!self->crash)
        LLVMContextDispose(self->context);
    free(self->units.items);
    free(self->symbols.items);
    lw_map_free(&self->region_of);
    lw_map_free(&self->number_of);
    lw_map_free(&self->type_of);
    lw_arena_free(&self->arena);
    free(self);
}

static const lw_result_slot result_slots[] = {
    {LW_IR_SLOT_VALUES, LW_RESULT_INTEGER, 64},
    {LW_IR_SLOT_VALUES + 1, LW_RESULT_SECOND, 64},
};

static const lw_convention convention = {
    .arguments = {LW_IR_SLOT_VALUES, LW_IR_SLOT_VALUES + 1, LW_IR_SLOT_VALUES + 2,
                  LW_IR_SLOT_VALUES + 3, LW_IR_SLOT_VALUES + 4, LW_IR_SLOT_VALUES + 5},
    .results = {result_slots, LW_COUNT(result_slots)},
    .is_counted = true,
    .count = LW_IR_SLOT_COUNT,
};

static const lw_program_methods methods = {
    lw_ir_lift, global_at,  global_named, enumerator, describe, release,
    find_jumps, type_named, NULL,         NULL,       NULL,
};

static lw_ir_program *link_buffers(const lw_ir_buffer *buffers, size_t count, const char *name,
                                   const lw_ir_recording *recording, lw_error *error)
{
    lw_ir_program *program = LW_NEW(lw_ir_program, 1);
    program->base = (lw_program){.methods = &methods,
                                 .convention = &convention,
                                 .level = LW_LEVEL_IR,
                                 .terms = lw_terms_new()};
    program->base.function = lw_arena_string(&program->arena, name);
    program->context = LLVMContextCreate();
    program->is_recorded = program->throws = recording != NULL;
    bool added = true;
    for (size_t i = 0; added && i < count; i++)
        added = lw_ir_add_unit(program, &buffers[i], error);
    for (size_t i = 0; added && recording && i < count; i++)
        program->units.items[i].hash = lw_hash_bytes(buffers[i].bytes, buffers[i].size);
    if (added && lw_ir_link(program, recording, error))
        return program;
    lw_program_free(&program->base);
    return NULL;
}

/* `function` is NULL if it was not found. */
static lw_program *start_at(lw_ir_program *program, LLVMValueRef function, lw_ir_unit *unit,
                            lw_error *error)
{
    if (function) {
        lw_ir_place_symbols(program, unit);
        if (!program->is_recorded)
            lw_ir_model_runtime(program);
        int64_t offset;
        if (lw_ir_enter(program, lw_ir_symbol_of(program, function, &offset), error))
            return &program->base;
    }
    lw_program_free(&program->base);
    return NULL;
}

static lw_program *open_program(const lw_ir_buffer *buffers, size_t count, const char *name,
                                lw_error *error)
{
    lw_ir_program *program = link_buffers(buffers, count, name, NULL, error);
    if (!program)
        return NULL;
    lw_ir_unit *unit = NULL;
    LLVMValueRef function = lw_ir_find_function(program, name, &unit, error);
    return start_at(program, function, unit, error);
}

static lw_program *open_recorded(const lw_ir_buffer *buffers, size_t count, const char *name,
                                 lw_ir_recording *recording, lw_error *error)
{
    lw_ir_program *program = link_buffers(buffers, count, name, recording, error);
    if (!program)
        return NULL;
    lw_ir_unit *own = NULL;
    for (size_t i = count; i-- > 0;)
        if (program->units.items[i].hash == recording->unit_hash)
            own = &program->units.items[i];
    LLVMValueRef function = own ? LLVMGetNamedFunction(own->module, recording->symbol) : NULL;
    if (!function || LLVMIsDeclaration(function)) {
        function = NULL;
        lw_error_set(error, "%s is not the build that was recorded: its code for '%s' differs",
                     buffers[0].name, name);
    }
    if (!start_at(program, function, own, error))
        return NULL;
    lw_ir_describe_units(program, recording);
    return &program->base;
}

const lw_ir_module lw_ir_level = {open_program, open_recorded};
