/* Sites as metadata, for people and passes that read the IR. */
#include "annotate/access.h"
#include "annotate/annotate.h"
#include "annotate/sites.h"

#include <llvm-c/Core.h>

#define METADATA_KIND "linewise.site"

static LLVMMetadataRef string(LLVMContextRef context, const char *text)
{
    return LLVMMDStringInContext2(context, text, strlen(text));
}

static void attach(void *context, LLVMValueRef instruction, const lw_embed_site *sites,
                   unsigned count)
{
    static const char *const accesses[] = {[LW_EMBED_READ] = "r",
                                           [LW_EMBED_WRITE] = "w",
                                           [LW_EMBED_READ_WRITE] = "rmw",
                                           [LW_EMBED_PREFETCH] = "prefetch"};
    LLVMMetadataRef fields[1 + 4 * LW_MAX_ACCESSES] = {string(context, sites->function)};
    unsigned used = 1;
    for (const lw_embed_site *site = sites; site < sites + count; site++) {
        LLVMValueRef number = LLVMConstInt(LLVMInt32TypeInContext(context), site->number, false);
        fields[used++] = LLVMValueAsMetadata(number);
        fields[used++] = string(context, accesses[site->access]);
        fields[used++] = string(context, site->address);
        fields[used++] = string(context, site->size);
    }
    unsigned kind = LLVMGetMDKindIDInContext(context, METADATA_KIND, strlen(METADATA_KIND));
    LLVMSetMetadata(instruction, kind,
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, used)));
}

void lw_attach_sites(LLVMModuleRef module)
{
    lw_each_site(module, attach, LLVMGetModuleContext(module));
}
