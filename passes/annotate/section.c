/* Puts a frame into the object file by way of the module's top-level assembly. A global variable
 * would take memory in the program and move its data; assembly can make a section that is not
 * loaded, and that every linker keeps. */
#include "annotate/annotate.h"
#include "annotate/sites.h"
#include "support/hash.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>

#define KERNEL_MARK "linewise.kernel"
#define AFTER_NAME ",\"\",%progbits\n.ascii \""
#define CLOSING "\"\n.popsection\n"

/* Assemblers take any other byte in a string as it is, and much faster than an escape. */
static const bool needs_escape[256] = {
    ['\0'] = true, ['\n'] = true, ['\r'] = true, ['"'] = true, ['\\'] = true};

void lw_mark_as_kernel(LLVMModuleRef module)
{
    LLVMGetOrInsertNamedMetadata(module, KERNEL_MARK, strlen(KERNEL_MARK));
}

static const char *opening_for(LLVMModuleRef module)
{
    return LLVMGetNamedMetadata(module, KERNEL_MARK, strlen(KERNEL_MARK))
               ? ".pushsection " LW_EMBED_KERNEL_SECTION AFTER_NAME
               : ".pushsection " LW_EMBED_SECTION AFTER_NAME;
}

static void append_section(LLVMModuleRef module, const uint8_t *bytes, size_t size)
{
    const char *opening = opening_for(module);
    char *text = LW_NEW(char, strlen(opening) + 4 * size + sizeof CLOSING);
    char *end = stpcpy(text, opening);
    for (const uint8_t *byte = bytes; byte < bytes + size; byte++) {
        if (!needs_escape[*byte]) {
            *end++ = (char)*byte;
            continue;
        }
        *end++ = '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            *end++ = (char)('0' + (*byte >> shift & 7));
    }
    end = stpcpy(end, CLOSING);
    LLVMAppendModuleInlineAsm(module, text, (size_t)(end - text));
    free(text);
}

static void add_to_table(void *table, LLVMValueRef instruction, const lw_embed_site *sites,
                         unsigned count)
{
    (void)instruction;
    for (unsigned i = 0; i < count; i++)
        lw_embed_write_site(table, &sites[i]);
}

uint64_t lw_embed_module(LLVMModuleRef source, LLVMModuleRef target)
{
    lw_embed_buffer table = {0}, section = {0};
    lw_each_site(source, add_to_table, &table);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(source);
    lw_embed_frame frame = {
        .bitcode = {(const uint8_t *)LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)},
        .sites = {table.items, table.count},
    };
    LLVMGetVersion(&frame.llvm_version, NULL, NULL);
    lw_embed_write_frame(&section, &frame);
    uint64_t hash = lw_hash_bytes(frame.bitcode.bytes, frame.bitcode.size);
    LLVMDisposeMemoryBuffer(bitcode);
    append_section(target, section.items, section.count);
    free(section.items);
    free(table.items);
    return hash;
}

/* The assembly is its own mark. One in metadata would travel to other modules with the functions
 * that ThinLTO imports. */
bool lw_has_embedded_module(LLVMModuleRef module)
{
    size_t size;
    const char *text = LLVMGetModuleInlineAsm(module, &size);
    const char mark[] = LW_EMBED_SECTION AFTER_NAME; /* with which either opening ends */
    return memmem(text, size, mark, strlen(mark));
}
