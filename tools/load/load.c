/* Opens the inputs, compiles those that are sources, and hands them to the level's loader. */
#include "load/load.h"

#include "embed/embed.h"
#include "host/host.h"
#include "lift/ir/module.h"
#include "load/compile.h"
#include "program/names.h"
#include "support/hash.h"

/* What a program is made from. It takes over the program's `free` method, to go when that does. */
typedef struct loader {
    lw_program_methods methods;
    void (*free_program)(lw_program *program);
    lw_arena arena;
    LW_VECTOR(lw_input_file) inputs;
    lw_ir_recording *recording;
    lw_compiled *compiled;
    bool suits_one; /* its sources were compiled for this function only */
} loader;

typedef LW_VECTOR(lw_ir_buffer) ir_buffers;

static void free_loader(loader *loader)
{
    LW_EACH (input, loader->inputs)
        lw_input_close(input);
    free(loader->inputs.items);
    lw_arena_free(&loader->arena);
    free(loader);
}

static void free_loaded(lw_program *program)
{
    loader *owner = (loader *)program->methods;
    owner->free_program(program);
    free_loader(owner);
}

/* The name must find the function again, and a class's destructors have the same. */
static void demangle_function(lw_program *program, lw_arena *arena)
{
    char *plain = lw_demangle(program->function);
    const lw_global *meant = strcmp(plain, program->function) != 0
                                 ? program->methods->global_named(program, plain)
                                 : NULL;
    if (meant && lw_location_at(meant->region, meant->offset) == program->entry)
        program->function = lw_arena_string(arena, plain);
    free(plain);
}

static void identify(loader *loader, lw_program *program)
{
    uint64_t hash = 0;
    LW_EACH (input, loader->inputs)
        hash = lw_hash_mix(hash, input->origin.hash);
    if (!program->build_id)
        program->build_id = lw_arena_format(&loader->arena, "%016lx", hash);
    demangle_function(program, &loader->arena);
}

/* `program` may be NULL. */
static lw_program *hand_over(loader *loader, lw_program *program)
{
    if (!program) {
        free_loader(loader);
        return NULL;
    }
    LW_EACH (input, loader->inputs)
        LW_PUSH(program->origins, input->origin);
    identify(loader, program);
    loader->methods = *program->methods;
    loader->free_program = loader->methods.free;
    loader->methods.free = free_loaded;
    program->methods = &loader->methods;
    return program;
}

/* Files go by their real paths' names, which are the same when they are loaded again. */
static lw_image_file image_file(const lw_input_file *input)
{
    lw_image_file file = input->file;
    if (strcmp(basename(file.path), basename(input->origin.path)) != 0)
        file.path = input->origin.path;
    return file;
}

static lw_program *open_machine_code(loader *loader, const char *function, lw_error *error)
{
    lw_image_files files = {0};
    LW_EACH (input, loader->inputs) {
        lw_image_file file = image_file(input);
        if (input->kind == LW_INPUT_SOURCE) {
            input->origin.object = file.bytes;
            input->origin.object_size = file.size;
            file.bytes = lw_arena_copy(&loader->arena, file.bytes, file.size); /* to relocate */
        }
        LW_PUSH(files, file);
    }
    lw_program *program = lw_image_open(files.items, files.count, function, error);
    free(files.items);
    return program;
}

static bool add_frames(const lw_image_file *section, ir_buffers *buffers, lw_error *error)
{
    lw_embed_span rest = {section->bytes, section->size};
    lw_embed_frame frame;
    lw_embed_step step;
    lw_error cause;
    while ((step = lw_embed_next_frame(&rest, &frame, &cause)) == LW_EMBED_FOUND) {
        if (frame.llvm_version > LW_LLVM_VERSION)
            return LW_FAIL(error,
                           "%s was built with LLVM %u, whose IR this Linewise for LLVM %d cannot "
                           "read; use a Linewise for that LLVM, or distil the machine code",
                           section->path, frame.llvm_version, LW_LLVM_VERSION);
        LW_PUSH(*buffers, {section->path, frame.bitcode.bytes, frame.bitcode.size});
    }
    return step == LW_EMBED_END || LW_FAIL(error, "%s: %s", section->path, cause.message);
}

static bool add_embedded(loader *loader, const lw_image_file *file, ir_buffers *buffers,
                         lw_error *error)
{
    lw_image_files sections = {0};
    size_t before = buffers->count;
    bool read = lw_image_sections(file, LW_EMBED_SECTION, &loader->arena, &sections, error) &&
                lw_image_sections(file, LW_EMBED_KERNEL_SECTION, &loader->arena, &sections, error);
    LW_EACH (section, sections)
        read = read && add_frames(section, buffers, error);
    free(sections.items);
    return read && (buffers->count > before ||
                    LW_FAIL(error,
                            "%s holds no IR; build it with the flags from `linewise flags`, or "
                            "distil its machine code",
                            file->path));
}

static bool gather_ir(loader *loader, ir_buffers *buffers, lw_error *error)
{
    LW_EACH (input, loader->inputs) {
        if (input->kind != LW_INPUT_BINARY)
            LW_PUSH(*buffers, {input->file.path, input->file.bytes, input->file.size});
        else if (!add_embedded(loader, &input->file, buffers, error))
            return false;
    }
    return true;
}

static lw_program *open_ir(loader *loader, const char *function, lw_error *error)
{
    ir_buffers buffers = {0};
    bool read = gather_ir(loader, &buffers, error);
    const lw_ir_module *ir = read ? lw_module_open(LW_IR_MODULE, LW_IR_MODULE_SYMBOL, error) : NULL;
    lw_program *program = NULL;
    if (ir && loader->recording)
        program =
            ir->open_recorded(buffers.items, buffers.count, function, loader->recording, error);
    else if (ir)
        program = ir->open(buffers.items, buffers.count, function, error);
    free(buffers.items);
    return program;
}

static const lw_input_file *first_of_kind(const loader *loader, lw_input_kind kind)
{
    LW_EACH (input, loader->inputs)
        if (input->kind == kind)
            return input;
    return NULL;
}

static bool choose_level(const loader *loader, lw_load_level wanted, lw_level *level,
                         lw_error *error)
{
    const lw_input_file *ir = first_of_kind(loader, LW_INPUT_IR);
    const lw_input_file *binary = first_of_kind(loader, LW_INPUT_BINARY);
    *level = ir || wanted == LW_LOAD_IR ? LW_LEVEL_IR : LW_LEVEL_MACHINE;
    if (ir && wanted == LW_LOAD_MACHINE)
        return LW_FAIL(error,
                       "%s is LLVM IR and has no machine code; compile it, or use --level ir",
                       ir->file.path);
    if (ir && binary && wanted == LW_LOAD_ANY_LEVEL)
        return LW_FAIL(error,
                       "%s is LLVM IR but %s is machine code; compile the first, or use --level ir "
                       "if the second was built with the plugin",
                       ir->file.path, binary->file.path);
    return true;
}

/* A file that is named twice counts once, as libraries often are. */
static bool add_input(loader *loader, const char *path, lw_error *error)
{
    LW_PUSH(loader->inputs, {0});
    lw_input_file *input = &LW_LAST(loader->inputs);
    if (!lw_input_open(input, path, &loader->arena, error))
        return false;
    for (const lw_input_file *other = loader->inputs.items; other < input; other++) {
        if (strcmp(other->origin.path, input->origin.path) == 0) {
            lw_input_close(&LW_POP(loader->inputs));
            break;
        }
    }
    return true;
}

void lw_compiled_free(lw_compiled *compiled)
{
    lw_map_free(&compiled->by_path);
    lw_arena_free(&compiled->arena);
}

/* Each program gets a copy, since it relocates the bytes in place. */
static void copy_output(lw_input_file *to, const lw_input_file *from, lw_arena *arena)
{
    to->file.bytes = lw_arena_copy(arena, from->file.bytes, from->file.size);
    to->file.size = from->file.size;
    to->origin.hash = from->origin.hash;
}

static bool compile_once(loader *loader, lw_input_file *source, const lw_compilation *compilation,
                         lw_error *error)
{
    lw_compiled *compiled = loader->compiled;
    if (!compiled || compilation->keep)
        return lw_compile(source, compilation, &loader->arena, error);
    uint64_t key = lw_hash_bytes(source->origin.path, strlen(source->origin.path));
    lw_input_file *earlier = lw_map_get_pointer(&compiled->by_path, key);
    if (earlier) {
        copy_output(source, earlier, &loader->arena);
        return true;
    }
    if (!lw_compile(source, compilation, &loader->arena, error))
        return false;
    earlier = LW_ARENA_NEW(&compiled->arena, lw_input_file, 1);
    copy_output(earlier, source, &compiled->arena);
    lw_map_put_pointer(&compiled->by_path, key, earlier);
    return true;
}

static bool compile_sources(loader *loader, const lw_compilation *compilation, lw_error *error)
{
    LW_EACH (input, loader->inputs)
        if (input->kind == LW_INPUT_SOURCE && !compile_once(loader, input, compilation, error))
            return false;
    return true;
}

static lw_program *open_level(loader *loader, lw_level level, const char *function, lw_error *error)
{
    return level == LW_LEVEL_IR ? open_ir(loader, function, error)
                                : open_machine_code(loader, function, error);
}

static bool specialize_inputs(loader *loader, const lw_specialization *wanted,
                              lw_specialized *result, lw_error *error)
{
    ir_buffers buffers = {0};
    const lw_specialize_module *module =
        gather_ir(loader, &buffers, error)
            ? lw_module_open(LW_SPECIALIZE_MODULE, LW_SPECIALIZE_MODULE_SYMBOL, error)
            : NULL;
    bool done = module && module->specialize(buffers.items, buffers.count, wanted, result, error);
    free(buffers.items);
    return done;
}

/* A front end leaves out a static or inline function that nothing calls, unless it is told not to.
 */
static bool specialize(loader *loader, const char *cflags, const lw_specialization *wanted,
                       lw_output_kind kind, lw_specialized *result, lw_error *error)
{
    lw_compilation compilation = {cflags, LW_LEVEL_IR, .is_for_specializing = true};
    if (!compile_sources(loader, &compilation, error))
        return false;
    bool done = specialize_inputs(loader, wanted, result, error);
    lw_error ignored;
    compilation.keep = lw_name_after_file(wanted->function);
    if (result->lacks_function && first_of_kind(loader, LW_INPUT_SOURCE) &&
        compile_sources(loader, &compilation, &ignored))
        done = specialize_inputs(loader, wanted, result, error);
    return done && lw_compile_specialized(result, cflags, kind, error);
}

bool lw_specialize_files(const char *const *inputs, size_t count, const char *cflags,
                         const lw_specialization *wanted, lw_output_kind kind,
                         lw_specialized *result, lw_error *error)
{
    loader *opened = LW_NEW(loader, 1);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = add_input(opened, inputs[i], error);
    lw_specialization staged = *wanted;
    done = done && lw_stage_open(&staged, cflags, error) &&
           specialize(opened, cflags, &staged, kind, result, error);
    lw_stage_close(staged.rehearsal.stage);
    free_loader(opened);
    return done;
}

void lw_specialized_free(lw_specialized *result)
{
    free(result->bytes);
    lw_specialize_report_free(&result->report);
}

static lw_program *open_specialized(loader *loader, const lw_load_options *options, lw_error *error)
{
    const lw_specialization wanted = {options->function, options->known, .is_unguarded = true};
    lw_specialized result = {0};
    const lw_ir_module *ir =
        specialize(loader, options->cflags, &wanted, LW_OUTPUT_BITCODE, &result, error)
            ? lw_module_open(LW_IR_MODULE, LW_IR_MODULE_SYMBOL, error)
            : NULL;
    lw_ir_buffer buffer = {options->inputs[0], result.bytes, result.size};
    lw_program *program = ir ? ir->open(&buffer, 1, result.symbol, error) : NULL;
    LW_EACH (known, options->known)
        if (program)
            LW_PUSH(program->notes, lw_arena_format(&loader->arena, "specialised for %s", *known));
    LW_EACH (data, result.report.checked)
        if (program)
            LW_PUSH(program->notes,
                    lw_arena_format(&loader->arena, "%s holds its known value", data->name));
    lw_specialized_free(&result);
    return program;
}

/* Sources are compiled as they are first: keeping a function can change its code, as the compiler
 * must then allow for callers that it cannot see. */
static lw_program *load(loader *loader, const lw_load_options *options, lw_error *error)
{
    for (size_t i = 0; i < options->input_count; i++)
        if (!add_input(loader, options->inputs[i], error))
            return NULL;
    if (options->known.count)
        return open_specialized(loader, options, error);
    lw_compilation compilation = {.cflags = options->cflags};
    if (!choose_level(loader, options->level, &compilation.level, error) ||
        !compile_sources(loader, &compilation, error))
        return NULL;
    lw_program *program = open_level(loader, compilation.level, options->function, error);
    if (program || !first_of_kind(loader, LW_INPUT_SOURCE))
        return program;

    lw_error ignored;
    compilation.keep = lw_name_after_file(options->function);
    loader->suits_one = true;
    if (!compile_sources(loader, &compilation, &ignored))
        return NULL;
    return open_level(loader, compilation.level, options->function, error);
}

lw_program *lw_program_load(const lw_load_options *options, lw_error *error)
{
    if (options->input_count == 0) {
        lw_error_set(error, "no input files; name the source or binary that holds the function");
        return NULL;
    }
    loader *opened = LW_NEW(loader, 1);
    opened->recording = options->recording;
    opened->compiled = options->compiled;
    return hand_over(opened, load(opened, options, error));
}

lw_program *lw_program_load_next(lw_program *earlier, const lw_load_options *options,
                                 lw_error *error)
{
    loader *owner = earlier ? (loader *)earlier->methods : NULL;
    if (owner && earlier->level == LW_LEVEL_MACHINE && !owner->suits_one &&
        lw_image_restart(earlier, options->function)) {
        identify(owner, earlier);
        return earlier;
    }
    lw_program_free(earlier);
    return lw_program_load(options, error);
}

static bool reopen(loader *loader, const lw_origin *origin, lw_error *error)
{
    if (origin->object) {
        const char *path = lw_arena_string(&loader->arena, origin->path);
        uint8_t *object = lw_arena_copy(&loader->arena, origin->object, origin->object_size);
        LW_PUSH(loader->inputs, {.kind = LW_INPUT_SOURCE,
                                 .file = {path, object, origin->object_size},
                                 .origin = {.path = path, .hash = origin->hash}});
        return true;
    }
    return add_input(loader, origin->path, error) &&
           (LW_LAST(loader->inputs).origin.hash == origin->hash ||
            LW_FAIL(error, "%s has changed since it was distilled; distil it again", origin->path));
}

lw_program *lw_program_reload(const lw_origin *origins, size_t count, const char *function,
                              lw_error *error)
{
    loader *opened = LW_NEW(loader, 1);
    bool read = count > 0 || LW_FAIL(error, "the distillate names no input files");
    for (size_t i = 0; read && i < count; i++)
        read = reopen(opened, &origins[i], error);
    return hand_over(opened, read ? open_machine_code(opened, function, error) : NULL);
}
