/* Which of a program's symbols are used where its IR does not show it: by assembly, or by the C
 * library. */
#include "session.h"

#include "bridge/calls.h"
#include "ir/each.h"
#include "specialize/surroundings.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <llvm-c/Comdat.h>

/* Moves past the next run of letters, digits and underscores, and gives its hash. */
static bool next_word(const char **text, const char *end, uint64_t *hash)
{
    const char *start = *text;
    while (start < end && !isalnum((unsigned char)*start) && *start != '_')
        start++;
    for (*text = start; *text < end && (isalnum((unsigned char)**text) || **text == '_');)
        ++*text;
    *hash = lw_hash_bytes(start, *text - start);
    return start < end;
}

static void add_words(lw_map *words, const char *text, size_t size)
{
    const char *end = text + size;
    for (uint64_t hash; next_word(&text, end, &hash);)
        *lw_map_at(words, hash) = true;
}

static void add_inline_words(lw_map *words, LLVMValueRef function)
{
    LW_EACH_INSTRUCTION (next, function) {
        bool is_call = LLVMIsACallInst(next) || LLVMIsAInvokeInst(next) || LLVMIsACallBrInst(next);
        if (!is_call || !LLVMIsAInlineAsm(LLVMGetCalledValue(next)))
            continue;
        size_t size;
        const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(next), &size);
        add_words(words, text, size);
    }
}

/* Assembly has its own uses for a name's dots and dollars, so they only part words. */
static bool is_named_by_assembly(const lw_session *session, LLVMValueRef global)
{
    const char *name = lw_ir_name_of(global), *end = name + strlen(name);
    bool is_named = false;
    for (uint64_t hash; next_word(&name, end, &hash); is_named = true)
        if (!lw_map_get(&session->assembly_words, hash))
            return false;
    return is_named;
}

void lw_session_pin_for_assembly(lw_session *session)
{
    size_t size;
    const char *text = LLVMGetModuleInlineAsm(session->module, &size);
    add_words(&session->assembly_words, text, size);
    for (LLVMValueRef next = LLVMGetFirstFunction(session->module); next;
         next = LLVMGetNextFunction(next))
        add_inline_words(&session->assembly_words, next);
    LW_VECTOR(LLVMValueRef) named = {0};
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(session->module, next));)
        if (lw_is_defined(next) && LLVMGetLinkage(next) != LLVMPrivateLinkage &&
            is_named_by_assembly(session, next))
            LW_PUSH(named, next);
    LW_EACH (global, named)
        lw_llvm_pin(*global);
    free((void *)named.items);
}

/* A program may define these for its libraries to use. */
static bool is_called_by_library(const char *name)
{
    static const char *const prefixes[] = {"argp_", "__", "_Zn", "_Zd"};
    static const char *const allocators[] = {
        "malloc",   "calloc", "realloc", "reallocarray",  "free",           "free_sized",
        "memalign", "valloc", "pvalloc", "aligned_alloc", "posix_memalign", "malloc_usable_size"};
    for (size_t i = 0; i < LW_COUNT(prefixes); i++)
        if (lw_starts_with(name, prefixes[i]))
            return true;
    for (size_t i = 0; i < LW_COUNT(allocators); i++)
        if (strcmp(name, allocators[i]) == 0)
            return true;
    return false;
}

/* A variable of the C library, such as `optind`, is the program's if that defines it too. */
static bool is_shared_with_library(LLVMValueRef global)
{
    return LLVMIsAGlobalVariable(global) && lw_is_in_c_library(lw_ir_name_of(global));
}

/* A library may have a copy of an inline function, but shares the variables of one. */
static bool is_sole_definition(LLVMValueRef global)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    return linkage == LLVMExternalLinkage || linkage == LLVMCommonLinkage ||
           (LLVMIsAFunction(global) &&
            (linkage == LLVMLinkOnceODRLinkage || linkage == LLVMWeakODRLinkage));
}

void lw_session_keep_only_entry(const lw_session *session)
{
    for (LLVMValueRef next = NULL; (next = lw_ir_global_after(session->module, next));) {
        const char *section = LLVMIsAGlobalObject(next) ? LLVMGetSection(next) : NULL;
        if (next == session->request.function || LLVMIsDeclaration(next) ||
            !is_sole_definition(next) || (section && *section) ||
            is_called_by_library(lw_ir_name_of(next)) || is_shared_with_library(next) ||
            is_named_by_assembly(session, next))
            continue;
        if (LLVMIsAGlobalObject(next))
            LLVMSetComdat(next, NULL);
        LLVMSetLinkage(next, LLVMInternalLinkage);
        LLVMSetVisibility(next, LLVMDefaultVisibility);
    }
}
