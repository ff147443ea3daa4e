/* Makes a function's lw_watch_function: its sites, with their source lines and types. */
#include "watch/watcher.h"

#include "bridge/debug.h"
#include "support/hash.h"
#include "support/text.h"

#include <llvm-c/DebugInfo.h>

/* Strings are numbered from the start of `strings` until their place is known. */
static uint32_t add_string(lw_watcher *watcher, const char *text)
{
    if (!text || !*text)
        return 0;
    size_t size = strlen(text) + 1;
    uint64_t *place = lw_map_at(&watcher->string_places, lw_hash_bytes(text, size));
    if (!*place) {
        *place = watcher->strings.count;
        LW_EXTEND(watcher->strings, *place + size);
        memcpy(watcher->strings.items + *place, text, size);
    }
    return (uint32_t)*place;
}

static const char *path_of(lw_watcher *watcher, LLVMMetadataRef file)
{
    unsigned name_size = 0, folder_size = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &name_size) : "";
    const char *folder =
        name_size && *name != '/' ? LLVMDIFileGetDirectory(file, &folder_size) : "";
    return lw_arena_format(&watcher->arena, "%.*s%s%.*s", (int)folder_size, folder,
                           folder_size ? "/" : "", (int)name_size, name);
}

static const char *file_at(lw_watcher *watcher, LLVMMetadataRef location)
{
    return path_of(watcher, LLVMDIScopeGetFile(LLVMDILocationGetScope(location)));
}

static bool is_system_header(const char *path)
{
    return strstr(path, "/include/c++/") || strstr(path, "/lib/clang/") ||
           lw_starts_with(path, "/usr/include/");
}

/* The optimiser gives line 0 to what it merges or moves; the code around it is the best guess. */
static LLVMMetadataRef location_near(LLVMValueRef instruction)
{
    const int farthest = 8;
    LLVMValueRef before = instruction, after = instruction;
    for (int distance = 0; distance < farthest; distance++) {
        if (before && LLVMGetDebugLocLine(before))
            return LLVMInstructionGetDebugLoc(before);
        if (after && LLVMGetDebugLocLine(after))
            return LLVMInstructionGetDebugLoc(after);
        before = before ? LLVMGetPreviousInstruction(before) : NULL;
        after = after ? LLVMGetNextInstruction(after) : NULL;
    }
    return LLVMInstructionGetDebugLoc(instruction);
}

/* What std::atomic or std::vector does inline belongs to the line that uses them. */
static void locate(lw_watcher *watcher, LLVMValueRef instruction, lw_watch_site *site)
{
    LLVMMetadataRef location = location_near(instruction);
    if (!location)
        return;
    while (LLVMDILocationGetInlinedAt(location) && is_system_header(file_at(watcher, location)))
        location = LLVMDILocationGetInlinedAt(location);
    site->file = add_string(watcher, file_at(watcher, location));
    site->line = LLVMDILocationGetLine(location);
}

static lw_watch_type key_of(lw_watcher *watcher, LLVMMetadataRef type)
{
    lw_llvm_type described = lw_llvm_describe_type(type);
    if (!described.element_count || described.bit_size / 8 >= LW_OFFSET_VARIES)
        return (lw_watch_type){0};
    return (lw_watch_type){add_string(watcher, described.name), LLVMDITypeGetLine(type),
                           (uint32_t)(described.bit_size / 8)};
}

static LLVMValueRef add_site(lw_watcher *watcher, lw_watch_site site)
{
    site.place = (uint32_t)(sizeof(lw_watch_function) + watcher->sites.count * sizeof site);
    site.block = watcher->block;
    LW_PUSH(watcher->sites, site);
    LLVMValueRef offset = lw_emit_word(watcher->unit, site.place);
    return LLVMConstGEP2(watcher->unit->byte, watcher->description, &offset, 1);
}

LLVMValueRef lw_access_site(lw_watcher *watcher, LLVMValueRef instruction, lw_watch_kind kind,
                            LLVMValueRef address, uint32_t size)
{
    lw_typed_place place = lw_place_of(watcher, address);
    lw_watch_site site = {.kind = kind,
                          .is_atomic =
                              (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
                              LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic,
                          .size = size,
                          .type = key_of(watcher, place.type),
                          .detail = (uint32_t)place.offset | (place.varies ? LW_OFFSET_VARIES : 0)};
    locate(watcher, instruction, &site);
    return add_site(watcher, site);
}

static lw_watch_site object_site(lw_watcher *watcher, LLVMValueRef pointer, lw_watch_kind kind,
                                 const char *name)
{
    LLVMMetadataRef type = lw_place_of(watcher, pointer).type;
    return (lw_watch_site){.kind = kind,
                           .size = (uint32_t)(lw_llvm_describe_type(type).bit_size / 8),
                           .type = key_of(watcher, type),
                           .detail = add_string(watcher, name)};
}

LLVMValueRef lw_heap_site(lw_watcher *watcher, LLVMValueRef call)
{
    lw_watch_site site = object_site(watcher, call, LW_WATCH_HEAP, lw_callee_name(call));
    locate(watcher, call, &site);
    return add_site(watcher, site);
}

LLVMValueRef lw_stack_site(lw_watcher *watcher, LLVMValueRef alloca)
{
    const lw_llvm_variable *variable = lw_map_get_pointer(&watcher->variables, (uintptr_t)alloca);
    if (!variable || !variable->in_memory)
        return add_site(watcher, object_site(watcher, alloca, LW_WATCH_STACK, NULL));
    lw_watch_site site = object_site(watcher, alloca, LW_WATCH_STACK, variable->name);
    site.file = add_string(watcher, path_of(watcher, LLVMDIVariableGetFile(variable->declaration)));
    site.line = LLVMDIVariableGetLine(variable->declaration);
    return add_site(watcher, site);
}

/* The state goes after all of the program's variables, so as to move none of them. */
void lw_begin_description(lw_watcher *watcher)
{
    const lw_unit_writer *unit = watcher->unit;
    LLVMTypeRef state = LLVMArrayType2(unit->byte, sizeof(lw_watch_state));
    watcher->state = lw_emit_global(unit, LLVMConstNull(state), "linewise.state");
    LLVMSetAlignment(watcher->state, _Alignof(lw_watch_state));
    lw_llvm_set_zeroed_section(watcher->state, "linewise_state");
    watcher->description = LLVMAddGlobal(unit->module, unit->byte, "");
    LW_PUSH(watcher->strings, '\0');
}

static void place_string(uint32_t *string, size_t strings)
{
    *string += *string ? (uint32_t)strings : 0;
}

static lw_watch_function *lay_out(lw_watcher *watcher)
{
    uint32_t symbol = add_string(watcher, lw_ir_name_of(watcher->function));
    size_t blocks = sizeof(lw_watch_function) + watcher->sites.count * sizeof(lw_watch_site);
    size_t strings = blocks + watcher->block_sizes.count * sizeof(uint32_t);
    size_t size = strings + watcher->strings.count;
    char *bytes = lw_arena_allocate(&watcher->arena, size);
    lw_watch_function *whole = (lw_watch_function *)bytes;
    *whole = (lw_watch_function){0, (uint32_t)size, symbol, (uint32_t)watcher->sites.count,
                                 (uint32_t)watcher->block_sizes.count};
    place_string(&whole->symbol, strings);
    LW_EACH (site, watcher->sites) {
        place_string(&site->file, strings);
        place_string(&site->type.name, strings);
        if (site->kind >= LW_WATCH_HEAP)
            place_string(&site->detail, strings);
        memcpy(bytes + site->place, site, sizeof *site);
    }
    if (watcher->block_sizes.count)
        memcpy(bytes + blocks, watcher->block_sizes.items, strings - blocks);
    memcpy(bytes + strings, watcher->strings.items, watcher->strings.count);
    return whole;
}

static LLVMValueRef make_constant(lw_watcher *watcher)
{
    const lw_unit_writer *unit = watcher->unit;
    const lw_watch_function *whole = lay_out(watcher);
    LLVMValueRef rest = LLVMConstStringInContext2(unit->context, (const char *)&whole->size,
                                                  whole->size - sizeof whole->state, true);
    LLVMValueRef fields[] = {lw_emit_word(unit, 0), rest};
    LLVMValueRef constant = lw_emit_global(
        unit, LLVMConstStructInContext(unit->context, fields, 2, false), "linewise.function");
    fields[0] = LLVMConstSub(LLVMConstPtrToInt(watcher->state, unit->word),
                             LLVMConstPtrToInt(constant, unit->word));
    LLVMSetInitializer(constant, LLVMConstStructInContext(unit->context, fields, 2, false));
    LLVMSetGlobalConstant(constant, true);
    LLVMSetSection(constant, ".rodata.linewise");
    return constant;
}

void lw_end_description(lw_watcher *watcher)
{
    if (LLVMGetFirstUse(watcher->description))
        LLVMReplaceAllUsesWith(watcher->description, make_constant(watcher));
    else
        LLVMDeleteGlobal(watcher->state);
    LLVMDeleteGlobal(watcher->description);
    free(watcher->sites.items);
    free(watcher->block_sizes.items);
    free(watcher->strings.items);
    lw_map_free(&watcher->string_places);
}
