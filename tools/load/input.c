/* Maps input files, and tells their kinds apart: by their first bytes, or else by their names. */
#include "load/input.h"

#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *magic;
    lw_input_kind kind;
    const char *refusal;
} magics[] = {
    {.magic = "\177ELF", .kind = LW_INPUT_BINARY},
    {.magic = "!<arch>\n", .kind = LW_INPUT_BINARY},
    {.magic = "BC\xc0\xde", .kind = LW_INPUT_IR},
    {.magic = "\xde\xc0\x17\x0b", .kind = LW_INPUT_IR},
    {.magic = "!<thin>\n", .refusal = "is a thin archive; give the objects that `ar t` lists"},
    {.magic = "/* GNU ld script",
     .refusal = "is a linker script; give the libraries that it names"},
    {.magic = "\xcf\xfa\xed\xfe", .refusal = "is a Mach-O file; only ELF files can be distilled"},
    {.magic = "MZ\x90", .refusal = "is a Windows program; only ELF files can be distilled"},
    {.magic = "\x64\x86", .refusal = "is a COFF object; only ELF files can be distilled"},
    {.magic = "#!", .refusal = "is a script; give the program that it runs"},
    {.magic = "\x89LWDIST",
     .refusal = "is a distillate, which has been explored already; give it without --function, or "
                "give the code"},
};

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *dot = strrchr(basename(path), '.');
    for (; dot && *extensions; extensions++)
        if (strcmp(dot + 1, *extensions) == 0)
            return true;
    return false;
}

static bool tell_kind(lw_input_file *input, lw_error *error)
{
    static const char *const sources[] = {"c",  "i", "cc", "cp", "cpp", "cxx", "c++", "C",
                                          "ii", "s", "S",  "h",  "hh",  "hpp", NULL};
    const lw_image_file *file = &input->file;
    if (file->size == 0)
        return LW_FAIL(error, "%s is empty", file->path);
    for (size_t i = 0; i < LW_COUNT(magics); i++) {
        size_t length = strlen(magics[i].magic);
        if (file->size >= length && memcmp(file->bytes, magics[i].magic, length) == 0) {
            input->kind = magics[i].kind;
            return !magics[i].refusal || LW_FAIL(error, "%s %s", file->path, magics[i].refusal);
        }
    }
    input->kind = has_extension(file->path, sources) ? LW_INPUT_SOURCE : LW_INPUT_IR;
    return input->kind == LW_INPUT_SOURCE ||
           has_extension(file->path, (const char *const[]){"ll", "LL", NULL}) ||
           LW_FAIL(error,
                   "%s is not a C or C++ source, an ELF object, library or executable, or LLVM IR",
                   file->path);
}

static bool cannot_read(const lw_input_file *input, lw_error *error)
{
    return LW_FAIL(error, "cannot read %s: %s", input->file.path, strerror(errno));
}

void lw_input_close(lw_input_file *input)
{
    if (input->mapping)
        munmap(input->mapping, input->mapping_size);
    input->mapping = NULL;
}

bool lw_input_map(lw_input_file *input, int descriptor, lw_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return cannot_read(input, error);
    if (!S_ISREG(status.st_mode))
        return LW_FAIL(error, "%s is %s; give a source, an object, a library or an executable",
                       input->file.path,
                       S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    size_t size = (size_t)status.st_size;
    void *mapping =
        size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0) : NULL;
    if (mapping == MAP_FAILED)
        return cannot_read(input, error);
    lw_input_close(input);
    input->file.bytes = input->mapping = mapping;
    input->file.size = input->mapping_size = size;
    input->origin.hash = size ? lw_hash_bytes(mapping, size) : 0;
    return true;
}

bool lw_input_open(lw_input_file *input, const char *path, lw_arena *arena, lw_error *error)
{
    input->file.path = lw_arena_string(arena, path);
    char *absolute = realpath(path, NULL);
    if (!absolute)
        return cannot_read(input, error);
    input->origin.path = lw_arena_string(arena, absolute);
    free(absolute);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return cannot_read(input, error);
    bool mapped = lw_input_map(input, descriptor, error);
    close(descriptor);
    return mapped && tell_kind(input, error);
}
