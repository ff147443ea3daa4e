/* Makes a program of the modules that the process has, and gives its inputs their real values. */
#include "snapshot/snapshot.h"

#include "load/input.h"
#include "load/load.h"
#include "snapshot/launch.h"
#include "snapshot/onward.h"
#include "snapshot/registers.h"
#include "support/bits.h"
#include "support/hash.h"
#include "term/linear.h"
#include "term/walk.h"

enum {
    PATIENCE = 5 /* seconds: a system call may be waiting for a thread that is stopped */
};

struct lw_snapshot {
    lw_tracer *tracer;
    lw_process_memory memory;
    lw_thread_registers registers;
    lw_onward onward;
    lw_map outside;
    lw_real real;
};

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    return lw_process_read(&((lw_snapshot *)context)->memory, address, bytes, size);
}

static lw_memory_rights rights_at(void *context, uint64_t address)
{
    const lw_snapshot *snapshot = context;
    const lw_mapping *mapping = lw_mapping_at(&snapshot->memory.maps, address);
    if (mapping)
        return (lw_memory_rights){mapping->is_readable, mapping->is_writable,
                                  mapping->is_executable, mapping->name};
    /* The main stack grows as it is used. */
    const uint64_t stack_size = 8 << 20, top = snapshot->real.stack_pointer;
    bool will_grow =
        top - address < stack_size && strcmp(rights_at(context, top).name, "[stack]") == 0;
    return (lw_memory_rights){will_grow, will_grow, false, ""};
}

static bool system_call_result(void *context, size_t index, uint64_t *result)
{
    return lw_onward_result(&((lw_snapshot *)context)->onward, index, result);
}

typedef LW_VECTOR(lw_origin) origin_list;

/* The modules, and then the record of how they were linked. */
static bool list_origins(lw_maps *maps, const lw_process_view *view, origin_list *origins,
                         lw_error *error)
{
    size_t count = maps->modules.count;
    lw_input_file *inputs = LW_ARENA_NEW(&maps->arena, lw_input_file, count);
    lw_image_file *files = LW_ARENA_NEW(&maps->arena, lw_image_file, count), record;
    bool is_listed = true;
    for (size_t i = 0; i < count && is_listed; i++) {
        is_listed = lw_input_open(&inputs[i], maps->modules.items[i].path, &maps->arena, error);
        files[i] = inputs[i].file;
        LW_PUSH(*origins, inputs[i].origin);
    }
    is_listed = is_listed && lw_image_record_process(files, count, view, &record, error);
    if (is_listed) {
        LW_PUSH(*origins, {record.path, lw_hash_bytes(record.bytes, record.size),
                           lw_arena_copy(&maps->arena, record.bytes, record.size), record.size});
        free(record.bytes);
    }
    for (size_t i = 0; i < count; i++)
        lw_input_close(&inputs[i]);
    return is_listed;
}

static lw_process_view view_of(lw_snapshot *snapshot, const char *entry_path)
{
    lw_maps *maps = &snapshot->memory.maps;
    uint64_t *biases = LW_ARENA_NEW(&maps->arena, uint64_t, maps->modules.count);
    lw_process_view view = {.biases = biases,
                            .entry_module = SIZE_MAX,
                            .stack_pointer = snapshot->registers.slots[LW_X86_RSP],
                            .thread_pointer = snapshot->registers.slots[LW_X86_FS_BASE],
                            .read = read_memory,
                            .context = snapshot};
    for (size_t i = 0; i < maps->modules.count; i++) {
        biases[i] = maps->modules.items[i].bias;
        if (strcmp(maps->modules.items[i].path, entry_path) == 0)
            view.entry_module = i;
    }
    return view;
}

/* A register, or a parameter on the stack, is inputs side by side, some of them extended. */
static void take_apart(lw_term *term, uint64_t value, uint64_t *inputs)
{
    value &= lw_mask(term->width);
    if (term->op == LW_OP_SYMBOL && term->symbol->kind == LW_SYMBOL_INPUT) {
        inputs[term->symbol->index] = lw_range_fit(term->range, value, term->width);
    } else if (term->op == LW_OP_CONCAT) {
        take_apart(term->operands[0], value >> term->operands[1]->width, inputs);
        take_apart(term->operands[1], value, inputs);
    } else if (term->op == LW_OP_ZEXT || term->op == LW_OP_SEXT) {
        take_apart(term->operands[0], value, inputs);
    }
}

static uint64_t *find_inputs(lw_snapshot *snapshot, const lw_program *program)
{
    uint64_t *inputs = LW_NEW(uint64_t, program->inputs.count);
    for (size_t slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        take_apart(program->slots.items[slot], snapshot->registers.slots[slot], inputs);
    LW_EACH (store, program->stores) {
        uint64_t offset, value = 0;
        lw_split_constant(store->address, &offset);
        read_memory(snapshot, snapshot->registers.slots[LW_X86_RSP] + offset, &value,
                    store->value->width / 8U);
        take_apart(store->value, value, inputs);
    }
    return inputs;
}

static void add_notes(const lw_snapshot *snapshot, lw_program *program)
{
    if (lw_launch_hides_features())
        lw_image_note(program, "glibc chose its variants as for a CPU without AVX-512 and TSX");
    if (!snapshot->registers.has_default_floats)
        lw_image_note(program, "floating point is in its default mode, which the process had left");
}

static lw_program *open_program(lw_snapshot *snapshot, const char *function, const char *path,
                                lw_error *error)
{
    lw_process_view view = view_of(snapshot, path);
    if (view.entry_module == SIZE_MAX) {
        lw_error_set(error, "%s was deleted or replaced while the program ran", path);
        return NULL;
    }
    origin_list origins = {0};
    lw_program *program = list_origins(&snapshot->memory.maps, &view, &origins, error)
                              ? lw_program_reload(origins.items, origins.count, function, error)
                              : NULL;
    free(origins.items);
    if (!program)
        return NULL;
    snapshot->real = (lw_real){.regions = lw_image_real_layout(program, &view),
                               .inputs = find_inputs(snapshot, program),
                               .stack_pointer = view.stack_pointer,
                               .read = read_memory,
                               .rights = rights_at,
                               .system_call = system_call_result,
                               .outside = &snapshot->outside,
                               .context = snapshot};
    add_notes(snapshot, program);
    return program;
}

lw_snapshot *lw_snapshot_take(const lw_wanted_call *call, lw_program **program, lw_error *error)
{
    lw_stop stop;
    lw_tracer *tracer = lw_trace_to_call(call, &stop, error);
    if (!tracer)
        return NULL;
    lw_snapshot *snapshot = LW_NEW(lw_snapshot, 1);
    snapshot->tracer = tracer;
    snapshot->onward = (lw_onward){.thread = stop.thread,
                                   .memory = &snapshot->memory,
                                   .seconds = LW_MIN(call->seconds, PATIENCE)};
    if (lw_process_memory_open(&snapshot->memory, stop.thread, error) &&
        lw_thread_registers_read(&snapshot->registers, stop.thread, error) &&
        (*program = open_program(snapshot, call->function, stop.site.path, error)))
        return snapshot;
    lw_snapshot_free(snapshot);
    return NULL;
}

const lw_real *lw_snapshot_state(const lw_snapshot *snapshot)
{
    return &snapshot->real;
}

bool lw_snapshot_holds(const lw_snapshot *snapshot, const lw_datum *datum)
{
    if (datum->input)
        return true;
    lw_state state = {.real = &snapshot->real};
    lw_evaluator evaluator = {.unknown = lw_state_unknown, .context = &state};
    uint64_t start = lw_evaluate(&evaluator, datum->address);
    uint64_t size = lw_evaluate(&evaluator, datum->size), next = start;
    lw_evaluator_free(&evaluator);
    for (const lw_mapping *mapping; next - start < size; next = mapping->end)
        if (!(mapping = lw_mapping_at(&snapshot->memory.maps, next)) || !mapping->is_readable)
            return false;
    return size;
}

void lw_snapshot_free(lw_snapshot *snapshot)
{
    if (!snapshot)
        return;
    lw_process_memory_close(&snapshot->memory);
    lw_onward_free(&snapshot->onward);
    lw_tracer_free(snapshot->tracer);
    lw_map_free(&snapshot->outside);
    free((void *)snapshot->real.regions);
    free((void *)snapshot->real.inputs);
    free(snapshot);
}
