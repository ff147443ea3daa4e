/* Finds the ways into a whole program other than `main`, from its linkages and its sections. */
#include "specialize/surroundings.h"

#include "ir/recorded.h"
#include "support/text.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm-c/Core.h>

static const char *section_of(LLVMValueRef global)
{
    const char *section = LLVMIsAGlobalObject(global) ? LLVMGetSection(global) : NULL;
    return section ? section : "";
}

bool lw_is_defined(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

bool lw_is_in_c_library(const char *name)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    bool is_there = library && dlsym(library, name);
    if (library)
        dlclose(library);
    return is_there;
}

bool lw_is_used_outside(LLVMValueRef global, LLVMValueRef main)
{
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if (global == main || !lw_is_defined(global) ||
        (strcmp(section_of(global), "llvm.metadata") == 0 && linkage != LLVMAppendingLinkage) ||
        strcmp(lw_ir_name_of(global), "llvm.global.annotations") == 0)
        return false;
    return *section_of(global) || LLVMIsAGlobalIFunc(global) ||
           (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage);
}

static bool lists_constructors(LLVMValueRef variable)
{
    return strcmp(lw_ir_name_of(variable), "llvm.global_ctors") == 0 ||
           strstr(section_of(variable), "init_array") ||
           lw_starts_with(section_of(variable), ".ctors");
}

static bool takes_arguments(LLVMValueRef constructors)
{
    if (LLVMIsAFunction(constructors))
        return LLVMCountParams(constructors) >= 2;
    for (int i = 0; !LLVMIsAGlobalVariable(constructors) && i < LLVMGetNumOperands(constructors);
         i++)
        if (takes_arguments(LLVMGetOperand(constructors, i)))
            return true;
    return false;
}

bool lw_shares_arguments(LLVMModuleRef module)
{
    for (LLVMValueRef next = LLVMGetFirstGlobal(module); next; next = LLVMGetNextGlobal(next))
        if (lw_is_defined(next) && lists_constructors(next) &&
            takes_arguments(LLVMGetInitializer(next)))
            return true;
    return false;
}
