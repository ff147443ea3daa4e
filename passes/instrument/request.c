/* A request is a named metadata node, such as `linewise.record`, with nothing in it. */
#include "instrument/request.h"

#include "support/text.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdint.h>
#include <stdio.h>

typedef struct request {
    char name[32];
} request;

static request request_for(lw_mode mode)
{
    request made;
    snprintf(made.name, sizeof made.name, "linewise.%s", lw_mode_name(mode));
    return made;
}

void lw_request_mode(LLVMModuleRef module, lw_mode mode)
{
    request made = request_for(mode);
    LLVMGetOrInsertNamedMetadata(module, made.name, strlen(made.name));
}

lw_mode lw_requested_mode(LLVMModuleRef module)
{
    for (lw_mode mode = LW_MODE_RECORD; mode < LW_MODES; mode++) {
        request sought = request_for(mode);
        if (LLVMGetNamedMetadata(module, sought.name, strlen(sought.name)))
            return mode;
    }
    return LW_MODE_ANNOTATE;
}

bool lw_can_instrument(LLVMModuleRef module)
{
    const char *triple = LLVMGetTarget(module);
    return (lw_starts_with(triple, "x86_64-") || lw_starts_with(triple, "aarch64-")) &&
           LLVMPointerSize(LLVMGetModuleDataLayout(module)) == sizeof(uint64_t);
}
