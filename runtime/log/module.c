/* Records of the executable and the shared objects: where each was, and which build it was. */
#include "log.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    uintptr_t address; /* 0 for the executable, which comes first */
    lw_log_module *found;
    const char *name;
} search;

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

static void find_build_id(lw_log_module *module, const ElfW(Phdr) * segment)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    const char *notes = (const char *)(module->bias + segment->p_vaddr);
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t content = padded(offset + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            module->build_id_size =
                note->n_descsz < LW_LOG_MAX_BUILD_ID ? note->n_descsz : LW_LOG_MAX_BUILD_ID;
            memcpy(module->build_id, notes + content, module->build_id_size);
        }
        offset = padded(content + note->n_descsz, alignment);
    }
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    lw_log_module *module = wanted->found;
    *module = (lw_log_module){.bias = info->dlpi_addr, .start = UINT64_MAX};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uint64_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_NOTE)
            find_build_id(module, segment);
        if (segment->p_type == PT_LOAD && start < module->start)
            module->start = start;
        if (segment->p_type == PT_LOAD && end > module->end)
            module->end = end;
    }
    wanted->name = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    return !wanted->address || (wanted->address >= module->start && wanted->address < module->end);
}

static const lw_log_module *add_module(const void *address)
{
    lw_log_module found;
    search wanted = {(uintptr_t)address, &found, NULL};
    if (!dl_iterate_phdr(visit_module, &wanted))
        return NULL;
    char resolved[PATH_MAX];
    const char *path = realpath(wanted.name, resolved) ? resolved : wanted.name;

    lw_log_module *module = NULL;
    while ((module = lw_log_next(module, LW_LOG_MODULE)))
        if (memcmp(module, &found, sizeof found) == 0 && strcmp(module->path, path) == 0)
            return module;
    size_t path_size = strlen(path) + 1;
    module = lw_log_reserve(sizeof *module + path_size);
    if (!module)
        return NULL;
    *module = found;
    memcpy(module->path, path, path_size);
    lw_log_finish(module, LW_LOG_MODULE);
    return module;
}

const lw_log_module *lw_log_add_module(const void *address)
{
    int saved = errno;
    const lw_log_module *module = add_module(address);
    errno = saved;
    return module;
}
