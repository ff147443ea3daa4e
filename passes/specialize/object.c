/* Makes objects, and reads constants into values and into memory. */
#include "specialize/job.h"

#include "bridge/calls.h"
#include "bridge/values.h"
#include "ir/value.h"

uint32_t pe_add_object(pe_job *job, pe_object object)
{
    object.alignment = LW_MAX(object.alignment, 1);
    LW_PUSH(job->objects, object);
    size_t chunks = job->objects.count / PE_CHUNK + 1;
    LW_EXTEND(job->machine.chunks, chunks);
    LW_EXTEND(job->machine.chunk_changed, chunks);
    return job->objects.count - 1;
}

uint32_t pe_named_object(pe_job *job, const void *site, uint64_t ordinal, pe_object model)
{
    uint64_t key = pe_mix(pe_mix((uintptr_t)site, ordinal), model.size);
    uint32_t object = lw_map_get(&job->named_objects, key);
    if (!object)
        *lw_map_at(&job->named_objects, key) = object = pe_add_object(job, model);
    return object;
}

static bool is_only_accessed(LLVMValueRef pointer)
{
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_element =
            LLVMIsAGetElementPtrInst(user) ||
            (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr);
        bool is_access = LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) ||
                         (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (is_element ? !is_only_accessed(user) : !is_access)
            return false;
    }
    return true;
}

static bool is_static(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

/* A variable in a section of its own is often reached through the symbols at the section's ends. */
static void describe_variable(pe_job *job, LLVMValueRef global, pe_object *object)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const char *section = LLVMGetSection(global);
    bool is_constant = LLVMIsGlobalConstant(global);
    if (LLVMIsDeclaration(global) || lw_llvm_is_interposable(global) ||
        LLVMIsExternallyInitialized(global) || !lw_llvm_has_fixed_size(type) ||
        LLVMABISizeOfType(job->layout, type) > PE_LARGEST_OBJECT ||
        (section && *section && !is_constant))
        return;
    object->kind = is_constant ? PE_CONSTANT : PE_GLOBAL;
    object->size = LLVMABISizeOfType(job->layout, type);
    object->alignment = LLVMGetAlignment(global);
    object->is_distinct &= object->size > 0;
    object->initial = is_constant ? LLVMGetInitializer(global) : NULL;
    object->is_hidden = !is_constant && is_static(global) && is_only_accessed(global);
    object->alias_class = is_constant || object->is_hidden ? PE_UNALIASED : PE_GLOBALS;
}

uint32_t pe_global_object(pe_job *job, LLVMValueRef global)
{
    uint32_t found = lw_map_get(&job->object_of, (uintptr_t)global);
    if (found)
        return found;
    pe_object object = {.kind = PE_FOREIGN, .origin = global};
    object.is_distinct = LLVMIsAGlobalValue(global) && !LLVMIsDeclaration(global) &&
                         !lw_llvm_is_interposable(global) &&
                         LLVMGetUnnamedAddress(global) != LLVMGlobalUnnamedAddr;
    if (LLVMIsAGlobalVariable(global))
        describe_variable(job, global, &object);
    found = pe_add_object(job, object);
    *lw_map_at(&job->object_of, (uintptr_t)global) = found;
    return found;
}

static bool is_object(LLVMValueRef constant)
{
    return LLVMIsAFunction(constant) || LLVMIsABlockAddress(constant) ||
           (LLVMIsAGlobalVariable(constant) && !LLVMIsThreadLocal(constant));
}

pe_value pe_constant(pe_job *job, LLVMValueRef constant)
{
    if (is_object(constant))
        return pe_address(pe_global_object(job, constant), 0);
    if (LLVMIsAGlobalAlias(constant) && !lw_llvm_is_interposable(constant))
        return pe_constant(job, LLVMAliasGetAliasee(constant));
    bool is_number = LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant);
    if (is_number && lw_ir_scalar_width(job->layout, LLVMTypeOf(constant)))
        return pe_number(lw_llvm_constant_limb(constant, 0));
    pe_value value;
    if (LLVMIsConstant(constant) && !LLVMIsAGlobalValue(constant) &&
        lw_llvm_has_fixed_size(LLVMTypeOf(constant)) && pe_evaluate_constant(job, constant, &value))
        return value;
    pe_unknown *unknown = LW_ARENA_NEW(&job->arena, pe_unknown, 1);
    unknown->built = constant;
    return (pe_value){.unknown = unknown, .kind = PE_UNKNOWN};
}

typedef struct layout_writer {
    lw_terms *terms;
    LW_VECTOR(struct pe_field) fields;
} layout_writer;

static lw_term *note_field(void *context, uint64_t offset, unsigned width)
{
    layout_writer *writer = context;
    LW_PUSH(writer->fields, {offset, width / 8, width});
    return lw_const(writer->terms, 0, width);
}

static const pe_layout *find_layout(pe_job *job, LLVMTypeRef type)
{
    lw_arena parts = {0};
    layout_writer writer = {.terms = job->terms};
    const lw_ir_reader reader = {job->terms, &parts, job->layout, NULL, NULL};
    const lw_ir_memory memory = {.load = note_field, .context = &writer};
    lw_ir_value value = lw_ir_load(&reader, &memory, 0, type);
    pe_layout *layout = NULL;
    if (value.count == writer.fields.count) {
        layout =
            lw_arena_allocate(&job->arena, sizeof *layout + value.count * sizeof(struct pe_field));
        LW_EACH (field, writer.fields) {
            field->width = value.parts[layout->count]->width;
            layout->fields[layout->count++] = *field;
        }
    }
    free(writer.fields.items);
    lw_arena_free(&parts);
    return layout;
}

const pe_layout *pe_layout_of(pe_job *job, LLVMTypeRef type)
{
    const pe_layout *layout = lw_map_get_pointer(&job->layouts, (uintptr_t)type);
    if (layout || lw_ir_part_count(job->layout, type) > LW_IR_MAX_PARTS)
        return layout;
    layout = find_layout(job, type);
    lw_map_put_pointer(&job->layouts, (uintptr_t)type, layout);
    return layout;
}

typedef struct image {
    pe_job *job;
    pe_page **pages;
} image;

static pe_page *page_for(const image *filling, uint64_t index)
{
    pe_page **page = &filling->pages[index];
    if (*page == &pe_zero_page)
        *page = lw_arena_copy(&filling->job->arena, &pe_zero_page, sizeof pe_zero_page);
    return *page;
}

static void put_unknown(const image *filling, uint64_t offset, uint64_t size)
{
    PE_EACH_SPAN(span, offset, size)
    pe_drop_bytes(page_for(filling, span.page), span.mask);
}

static void put_scalar(const image *filling, uint64_t offset, unsigned size, pe_value value)
{
    if (value.object && offset % 8) {
        put_unknown(filling, offset, size);
        return;
    }
    unsigned first = LW_MIN(size, PE_PAGE - offset % PE_PAGE);
    pe_page *page = page_for(filling, offset / PE_PAGE);
    pe_page_put(page, offset % PE_PAGE, first, value);
    page->dirty = 0;
    if (first < size)
        put_scalar(filling, offset + first, size - first, pe_number(value.bits >> 8 * first));
}

static void put_data(const image *filling, uint64_t offset, LLVMValueRef array)
{
    size_t size;
    const uint8_t *bytes = lw_llvm_constant_data(array, &size);
    unsigned stride = size / LLVMGetArrayLength2(LLVMTypeOf(array));
    for (size_t at = 0; at < size; at += stride) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + at, stride);
        put_scalar(filling, offset + at, stride, pe_number(bits));
    }
}

static void put_constant(const image *filling, uint64_t offset, LLVMValueRef constant)
{
    pe_job *job = filling->job;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantDataArray(constant)) {
        put_data(filling, offset, constant);
        return;
    }
    for (uint64_t i = 0; i < lw_ir_field_count(type); i++)
        put_constant(filling, offset + lw_ir_field_offset(job->layout, type, i),
                     LLVMGetAggregateElement(constant, i));
    if (lw_ir_field_count(type))
        return;
    pe_value value = pe_constant(job, constant);
    const pe_layout *layout = pe_layout_of(job, type);
    if (pe_is_unknown(value) || !layout) {
        put_unknown(filling, offset, LLVMStoreSizeOfType(job->layout, type));
        return;
    }
    for (unsigned i = 0; i < layout->count; i++)
        put_scalar(filling, offset + layout->fields[i].offset, layout->fields[i].size,
                   value.kind == PE_BUNDLE ? value.bundle->parts[i] : value);
}

pe_contents *pe_initial_contents(pe_job *job, uint32_t object)
{
    uint64_t count = pe_page_count(pe_object_at(job, object));
    image filling = {job, LW_ARENA_NEW(&job->arena, pe_page *, count)};
    for (uint64_t i = 0; i < count; i++)
        filling.pages[i] = (pe_page *)&pe_zero_page;
    put_constant(&filling, 0, pe_object_at(job, object)->initial);
    pe_contents *contents = LW_ARENA_NEW(&job->arena, pe_contents, 1);
    *contents = (pe_contents){.has_escaped = true, .pages = filling.pages};
    return contents;
}
