/* Changes the slots of the PLTs, which the program cannot see: no function pointer changes. */
#include "redirect.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct linkage {
    const ElfW(Rela) * slots;
    size_t count;
    const ElfW(Sym) * symbols;
    const char *names;
    uintptr_t protected_start, protected_end; /* the pages that are read-only after relocation */
} linkage;

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)getpagesize();
}

/* The dynamic linker has made the addresses absolute. */
static void read_dynamic(linkage *module, const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_JMPREL)
            module->slots = (const ElfW(Rela) *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_PLTRELSZ)
            module->count = entry->d_un.d_val / sizeof *module->slots;
        if (entry->d_tag == DT_SYMTAB)
            module->symbols = (const ElfW(Sym) *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB)
            module->names = (const char *)entry->d_un.d_ptr;
    }
}

static linkage linkage_of(const struct dl_phdr_info *info)
{
    linkage module = {0};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uintptr_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC && part->p_flags & PF_W)
            read_dynamic(&module, (const ElfW(Dyn) *)start);
        if (part->p_type == PT_GNU_RELRO) {
            module.protected_start = page_of(start);
            module.protected_end = page_of(start + part->p_memsz);
        }
    }
    return module;
}

static void store(const linkage *module, uintptr_t slot, void *function)
{
    bool is_protected = slot >= module->protected_start && slot < module->protected_end;
    void *page = (void *)page_of(slot);
    if (*(void **)slot == function || (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE)))
        return;
    __atomic_store_n((void **)slot, function, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect(page, 1, PROT_READ);
}

static int visit_module(struct dl_phdr_info *info, size_t size, void *redirections)
{
    (void)size;
    linkage module = linkage_of(info);
    for (size_t i = 0; module.slots && module.symbols && module.names && i < module.count; i++) {
        const ElfW(Rela) *slot = &module.slots[i];
        const ElfW(Sym) *symbol = &module.symbols[ELF64_R_SYM(slot->r_info)];
        if (ELF64_R_TYPE(slot->r_info) != R_X86_64_JUMP_SLOT || symbol->st_shndx != SHN_UNDEF)
            continue;
        for (const lw_redirection *each = redirections; each->name; each++)
            if (strcmp(module.names + symbol->st_name, each->name) == 0)
                store(&module, info->dlpi_addr + slot->r_offset, each->function);
    }
    return 0;
}

void lw_redirect(const lw_redirection *redirections)
{
    dl_iterate_phdr(visit_module, (void *)redirections);
}
