/* Puts a frame into the object file by way of the module's top-level assembly. A global variable
 * would take memory in the program and move its data; assembly can make a section that is not
 * loaded, and that every linker keeps. */
#include "annotate/annotate.h"
#include "annotate/sites.h"
#include "bridge/bitcode.h"
#include "support/arena.h"
#include "support/hash.h"

#include <llvm-c/Core.h>
#include <unistd.h>

#define KERNEL_MARK "linewise.kernel"
#define FILE_MARK "linewise.file"
#define AFTER_NAME ",\"\",%progbits\n"

/* Assemblers take any other byte in a string as it is, and much faster than an escape. */
static const bool needs_escape[256] = {
    ['\0'] = true, ['\n'] = true, ['\r'] = true, ['"'] = true, ['\\'] = true};

void lw_mark_as_kernel(LLVMModuleRef module)
{
    LLVMGetOrInsertNamedMetadata(module, KERNEL_MARK, strlen(KERNEL_MARK));
}

void lw_lend_file(LLVMModuleRef module, int file)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMMetadataRef number =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(context), file, false));
    LLVMAddNamedMetadataOperand(
        module, FILE_MARK, LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &number, 1)));
}

/* The file that was lent, or -1. Its number differs between runs, so it must not be embedded. */
static int take_file(LLVMModuleRef module)
{
    if (LLVMGetNamedMetadataNumOperands(module, FILE_MARK) != 1)
        return -1;
    LLVMValueRef node;
    LLVMGetNamedMetadataOperands(module, FILE_MARK, &node);
    int file = (int)LLVMConstIntGetZExtValue(LLVMGetOperand(node, 0));
    lw_llvm_erase_named_metadata(LLVMGetNamedMetadata(module, FILE_MARK, strlen(FILE_MARK)));
    return file;
}

static void append_assembly(LLVMModuleRef module, const char *text)
{
    LLVMAppendModuleInlineAsm(module, text, strlen(text));
}

/* The assembler takes 50 instructions for each byte of a string, and copies a file as it is. */
static bool append_through_file(LLVMModuleRef module, const lw_embed_buffer *bytes, int file)
{
    if (file < 0 || write(file, bytes->items, bytes->count) != (ssize_t)bytes->count)
        return false;
    lw_arena arena = {0};
    const char *path = lw_arena_format(&arena, "/proc/self/fd/%d", file);
    bool is_readable = access(path, R_OK) == 0;
    if (is_readable)
        append_assembly(module, lw_arena_format(&arena, ".incbin \"%s\"", path));
    lw_arena_free(&arena);
    return is_readable;
}

static void append_as_string(LLVMModuleRef module, const lw_embed_buffer *bytes)
{
    char *text = LW_NEW(char, 4 * bytes->count + sizeof ".ascii \"\"");
    char *end = stpcpy(text, ".ascii \"");
    for (const uint8_t *byte = bytes->items, *last = byte + bytes->count; byte < last; byte++) {
        if (!needs_escape[*byte]) {
            *end++ = (char)*byte;
            continue;
        }
        *end++ = '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            *end++ = (char)('0' + (*byte >> shift & 7));
    }
    *end = '"';
    append_assembly(module, text);
    free(text);
}

static void append_section(LLVMModuleRef module, const lw_embed_buffer *bytes, int file)
{
    append_assembly(module, LLVMGetNamedMetadata(module, KERNEL_MARK, strlen(KERNEL_MARK))
                                ? ".pushsection " LW_EMBED_KERNEL_SECTION AFTER_NAME
                                : ".pushsection " LW_EMBED_SECTION AFTER_NAME);
    if (!append_through_file(module, bytes, file))
        append_as_string(module, bytes);
    append_assembly(module, ".popsection");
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
    int file = take_file(target);
    lw_embed_buffer table = {0}, section = {0};
    lw_each_site(source, add_to_table, &table);
    LLVMMemoryBufferRef bitcode = lw_llvm_write_bitcode(source);
    lw_embed_frame frame = {
        .bitcode = {(const uint8_t *)LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode)},
        .sites = {table.items, table.count},
    };
    LLVMGetVersion(&frame.llvm_version, NULL, NULL);
    lw_embed_write_frame(&section, &frame);
    uint64_t hash = lw_hash_bytes(frame.bitcode.bytes, frame.bitcode.size);
    LLVMDisposeMemoryBuffer(bitcode);
    append_section(target, &section, file);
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
