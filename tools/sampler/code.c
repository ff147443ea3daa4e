/* Each file is mapped once, and each sampled instruction decoded once. */
#include "sampler/code.h"

#include "image/mapped.h"
#include "support/hash.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static Elf *open_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDDONE);
    close(file);
    return elf;
}

static Elf *file_at(lw_code_shelf *shelf, const char *path)
{
    uint64_t *number = lw_map_at(&shelf->by_path, lw_hash_bytes(path, strlen(path)));
    if (!*number) {
        LW_PUSH(shelf->files, open_file(path));
        *number = shelf->files.count;
    }
    return shelf->files.items[*number - 1];
}

static void find_build_id(Elf *elf, lw_log_module *module)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > 0) {
        module->build_id_size = LW_MIN((size_t)size, LW_LOG_MAX_BUILD_ID);
        memcpy(module->build_id, id, module->build_id_size);
    }
}

const lw_log_module *lw_mapped_module(lw_code_shelf *shelf, const char *path, uint64_t address,
                                      uint64_t offset, size_t *size)
{
    Elf *elf = file_at(shelf, path);
    lw_log_module found = {.start = UINT64_MAX};
    if (!lw_find_load_bias(elf, address, offset, &found.bias))
        return NULL;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            found.start = LW_MIN(found.start, segment.p_vaddr);
            found.end = LW_MAX(found.end, segment.p_vaddr + segment.p_memsz);
        }
    }
    found.start += found.bias;
    found.end += found.bias;
    find_build_id(elf, &found);
    *size = sizeof found + strlen(path) + 1;
    lw_log_module *module = lw_arena_allocate(&shelf->arena, *size);
    *module = found;
    memcpy(module->path, path, *size - sizeof found);
    return module;
}

static bool is_same_build(Elf *elf, const lw_log_module *module)
{
    lw_log_module now = {0};
    find_build_id(elf, &now);
    return memcmp(now.build_id, module->build_id, sizeof now.build_id) == 0;
}

static const lw_vicinity *decode(lw_code_shelf *shelf, const lw_log_module *module, uint64_t next)
{
    Elf *elf = file_at(shelf, module->path);
    size_t size = 0;
    const char *bytes = elf && is_same_build(elf, module) ? elf_rawfile(elf, &size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t start = module->bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && next >= start && next - start < segment.p_filesz &&
            segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset)
            return lw_decode_vicinity(
                (lw_code_span){(const uint8_t *)bytes + segment.p_offset, start, segment.p_filesz},
                next, &shelf->arena);
    }
    return NULL;
}

const lw_vicinity *lw_vicinity_in(lw_code_shelf *shelf, const lw_log_module *module, uint64_t next)
{
    uint64_t *known = lw_map_at(&shelf->vicinities, lw_hash_mix((uintptr_t)module, next));
    if (!*known)
        *known = (uintptr_t)decode(shelf, module, next);
    return (const lw_vicinity *)(uintptr_t)*known;
}

static bool is_yield(const char *name)
{
    return name && (strcmp(name, "sched_yield") == 0 || strcmp(name, "thrd_yield") == 0 ||
                    strcmp(name, "pthread_yield") == 0);
}

/* A static executable has no imports to tell by, so it may. */
static bool may_yield(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        GElf_Sym symbol;
        int i = 0;
        for (; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (symbol.st_shndx == SHN_UNDEF &&
                is_yield(elf_strptr(elf, header.sh_link, symbol.st_name)))
                return true;
        return i <= 1;
    }
    return true;
}

bool lw_module_yields(lw_code_shelf *shelf, const lw_log_module *module)
{
    uint64_t *known = lw_map_at(&shelf->yielders, (uintptr_t)module);
    if (!*known)
        *known = 1 + may_yield(file_at(shelf, module->path));
    return *known == 2;
}

void lw_code_shelf_free(lw_code_shelf *shelf)
{
    LW_EACH (file, shelf->files)
        elf_end(*file);
    free((void *)shelf->files.items);
    lw_map_free(&shelf->by_path);
    lw_map_free(&shelf->vicinities);
    lw_map_free(&shelf->yielders);
    lw_arena_free(&shelf->arena);
}
