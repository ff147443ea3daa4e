/* Builds the evaluator's values, the places of its objects and the exits of guards in LLVM's IR,
 * for the residual code and for the guard on entry. */
#include "specialize/build.h"

#include "bridge/rewrite.h"
#include "ir/recorded.h"

#include <llvm-c/DebugInfo.h>

pe_builder pe_builder_new(pe_job *job)
{
    return (pe_builder){
        .job = job,
        .at = LLVMCreateBuilderInContext(job->context),
        .byte = LLVMInt8TypeInContext(job->context),
        .word = LLVMInt64TypeInContext(job->context),
        .pointer = LLVMPointerTypeInContext(job->context, 0),
    };
}

void pe_builder_free(pe_builder *builder)
{
    LLVMDisposeBuilder(builder->at);
    lw_map_free(&builder->places);
}

static LLVMValueRef place_of(pe_builder *builder, uint32_t object, LLVMTypeRef type,
                             unsigned alignment)
{
    uint64_t name = pe_mix((uintptr_t)builder->function, object);
    LLVMValueRef place = lw_map_get_pointer(&builder->places, name);
    if (place)
        return place;
    LLVMBuilderRef entry = LLVMCreateBuilderInContext(builder->job->context);
    LLVMPositionBuilderBefore(
        entry, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(builder->function)));
    place = LLVMBuildAlloca(entry, type, "");
    LLVMSetAlignment(place, alignment);
    LLVMDisposeBuilder(entry);
    lw_map_put_pointer(&builder->places, name, place);
    return place;
}

static LLVMValueRef slot_of(pe_builder *builder, uint32_t object)
{
    return place_of(builder, object, builder->pointer, 8);
}

/* The optimiser splits a local best when it has the type that the source gave it. */
static LLVMTypeRef type_of_local(const pe_builder *builder, const pe_object *object)
{
    LLVMTypeRef type =
        LLVMIsAAllocaInst(object->origin) ? LLVMGetAllocatedType(object->origin) : NULL;
    if (type && LLVMABISizeOfType(builder->job->layout, type) == object->size)
        return type;
    return LLVMArrayType2(builder->byte, object->size);
}

static bool is_in_root(const pe_builder *builder)
{
    const pe_job *job = builder->job;
    return builder->function == job->root->origin || builder->function == job->attempt.root->built;
}

/* The first variant has the root's parameters. The others are passed those with known contents. */
static LLVMValueRef parameter_for(const pe_builder *builder, uint32_t object)
{
    const pe_job *job = builder->job;
    size_t index = 0;
    if (is_in_root(builder)) {
        while (LLVMGetParam(job->root->origin, index) != pe_object_at(job, object)->origin)
            index++;
        return LLVMGetParam(builder->function, index);
    }
    while (job->passed.items[index] != object)
        index++;
    return LLVMGetParam(builder->function,
                        LLVMCountParams(builder->function) - job->passed.count + index);
}

static LLVMValueRef start_of(pe_builder *builder, uint32_t object)
{
    const pe_object *described = pe_object_at(builder->job, object);
    switch (described->kind) {
    case PE_PARAMETER:
        if (!described->has_slot || (described->presumption && !is_in_root(builder)))
            return parameter_for(builder, object);
        /* fall through */
    case PE_HEAP:
    case PE_STREAM:
        return LLVMBuildLoad2(builder->at, builder->pointer, slot_of(builder, object), "");
    case PE_LOCAL:
    case PE_VIRTUAL:
        return place_of(builder, object, type_of_local(builder, described), described->alignment);
    default:
        return described->origin;
    }
}

static LLVMValueRef build_offset(pe_builder *builder, LLVMValueRef start, pe_value address)
{
    address.bits -= pe_is_handle(builder->job, address) ? PE_HANDLE : 0;
    LLVMValueRef offset = LLVMConstInt(builder->word, address.bits, false);
    return address.bits ? LLVMBuildGEP2(builder->at, builder->byte, start, &offset, 1, "") : start;
}

static LLVMValueRef build_address(pe_builder *builder, pe_value address)
{
    return build_offset(builder, start_of(builder, address.object), address);
}

/* A number or a pointer from its limbs. */
static LLVMValueRef build_number(pe_builder *builder, const pe_value **parts, LLVMTypeRef type)
{
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    if (is_pointer && (*parts)->object)
        return build_address(builder, *(*parts)++);
    unsigned width = lw_ir_number_width(builder->job->layout, type);
    LLVMTypeRef integer = LLVMIntTypeInContext(builder->job->context, width);
    LLVMValueRef whole = NULL;
    for (unsigned low = 0; low < width; low += 64) {
        pe_value part = *(*parts)++;
        LLVMValueRef limb =
            part.object ? LLVMBuildPtrToInt(builder->at, build_address(builder, part), integer, "")
                        : LLVMConstInt(integer, part.bits, false);
        if (whole)
            limb = LLVMBuildShl(builder->at, limb, LLVMConstInt(integer, low, false), "");
        whole = whole ? LLVMBuildOr(builder->at, whole, limb, "") : limb;
    }
    return (is_pointer ? LLVMBuildIntToPtr : LLVMBuildBitCast)(builder->at, whole, type, "");
}

static LLVMValueRef build_parts(pe_builder *builder, const pe_value **parts, LLVMTypeRef type)
{
    if (lw_ir_number_width(builder->job->layout, type))
        return build_number(builder, parts, type);
    LLVMValueRef whole = LLVMConstNull(type);
    for (unsigned i = 0; LLVMGetTypeKind(type) == LLVMVectorTypeKind && i < lw_ir_lane_count(type);
         i++)
        whole = LLVMBuildInsertElement(builder->at, whole,
                                       build_number(builder, parts, lw_ir_lane_type(type)),
                                       LLVMConstInt(builder->word, i, false), "");
    for (unsigned i = 0; i < lw_ir_field_count(type); i++)
        whole = LLVMBuildInsertValue(builder->at, whole,
                                     build_parts(builder, parts, lw_ir_field_type(type, i)), i, "");
    return whole;
}

LLVMValueRef pe_build_value(pe_builder *builder, pe_value value, LLVMTypeRef type)
{
    if (pe_is_unknown(value))
        return value.unknown->built;
    const pe_value *parts = value.kind == PE_BUNDLE ? value.bundle->parts : &value;
    return build_parts(builder, &parts, type);
}

LLVMValueRef pe_build_scalar(pe_builder *builder, pe_value value, unsigned size)
{
    LLVMTypeRef integer = LLVMIntTypeInContext(builder->job->context, 8 * size);
    return pe_build_value(builder, value, value.object && size == 8 ? builder->pointer : integer);
}

LLVMValueRef pe_build_data(pe_builder *builder, const uint8_t *bytes, size_t size)
{
    return lw_add_constant(
        builder->job->module,
        LLVMConstStringInContext2(builder->job->context, (const char *)bytes, size, true));
}

unsigned pe_alignment_of(const pe_job *job, pe_value pointer)
{
    if (!pe_is_address(pointer))
        return 1;
    uint64_t both = pe_object_at(job, pointer.object)->alignment | pointer.bits;
    return both & -both;
}

/* The original need not have branched on these bytes, so they may be undefined. */
LLVMValueRef pe_build_differs_from(pe_builder *builder, LLVMValueRef start, pe_value address,
                                   unsigned size, pe_value expected)
{
    LLVMValueRef wanted = pe_build_scalar(builder, expected, size);
    LLVMValueRef found =
        LLVMBuildLoad2(builder->at, LLVMTypeOf(wanted), build_offset(builder, start, address), "");
    LLVMSetAlignment(found, pe_alignment_of(builder->job, address));
    return LLVMBuildICmp(builder->at, LLVMIntNE, LLVMBuildFreeze(builder->at, found, ""), wanted,
                         "");
}

LLVMValueRef pe_build_differs(pe_builder *builder, pe_value address, unsigned size,
                              pe_value expected)
{
    return pe_build_differs_from(builder, start_of(builder, address.object), address, size,
                                 expected);
}

void pe_build_binding(pe_builder *builder, pe_value address, LLVMValueRef pointer)
{
    LLVMValueRef back = LLVMConstInt(builder->word, -address.bits, false);
    if (LLVMTypeOf(pointer) != builder->pointer)
        pointer = LLVMBuildIntToPtr(builder->at, pointer, builder->pointer, "");
    if (address.bits)
        pointer = LLVMBuildGEP2(builder->at, builder->byte, pointer, &back, 1, "");
    LLVMBuildStore(builder->at, pointer, slot_of(builder, address.object));
}

void pe_build_loaded_binding(pe_builder *builder, pe_value address, pe_value place)
{
    pe_build_binding(
        builder, address,
        LLVMBuildLoad2(builder->at, builder->pointer, build_address(builder, place), ""));
}

void pe_build_refusal(pe_builder *builder, const char *what)
{
    LLVMValueRef text = pe_build_data(builder, (const uint8_t *)what, strlen(what) + 1);
    lw_build_runtime_call(builder->at, "__linewise_refuse",
                          LLVMVoidTypeInContext(builder->job->context), &text, 1);
    LLVMBuildUnreachable(builder->at);
}

LLVMBasicBlockRef pe_add_block(pe_builder *builder)
{
    LLVMBasicBlockRef block =
        LLVMAppendBasicBlockInContext(builder->job->context, builder->function, "");
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(builder->at));
    return block;
}

LLVMValueRef pe_build_exit(pe_builder *builder, LLVMValueRef condition, LLVMBasicBlockRef exit)
{
    LLVMBasicBlockRef next = pe_add_block(builder);
    LLVMValueRef branch = LLVMBuildCondBr(builder->at, condition, exit, next);
    LLVMPositionBuilderAtEnd(builder->at, next);
    return branch;
}

void pe_build_guard(pe_builder *builder, LLVMValueRef fails, const pe_step *step)
{
    lw_llvm_mark_unlikely(pe_build_exit(builder, fails, step->exit->built));
}

/* Every instruction appears to have been inlined straight into the residual function. */
static LLVMMetadataRef inlined_at(LLVMContextRef context, LLVMMetadataRef location,
                                  LLVMMetadataRef outermost)
{
    if (!location)
        return outermost;
    return LLVMDIBuilderCreateDebugLocation(
        context, LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location),
        LLVMDILocationGetScope(location),
        inlined_at(context, LLVMDILocationGetInlinedAt(location), outermost));
}

void pe_build_from(pe_builder *builder, LLVMValueRef instruction)
{
    LLVMContextRef context = builder->job->context;
    LLVMMetadataRef scope = LLVMGetSubprogram(builder->function), location = NULL;
    if (scope)
        location = inlined_at(context, instruction ? LLVMInstructionGetDebugLoc(instruction) : NULL,
                              LLVMDIBuilderCreateDebugLocation(
                                  context, LLVMDISubprogramGetLine(scope), 0, scope, NULL));
    LLVMSetCurrentDebugLocation2(builder->at, location);
}
