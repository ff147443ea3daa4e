/* Reads the headers and sections of an ELF file. What later code indexes by is checked here. */
#include "image/unit.h"

#include "support/bits.h"

enum {
    PAGE = 4096
};

/* Of a section, and of a linked file's addresses: sums of a few still fit a location. */
static const uint64_t max_size = UINT64_C(1) << (LW_OFFSET_BITS - 2);

bool image_damaged(const image_unit *unit, const char *what, lw_error *error)
{
    return LW_FAIL(error, "%s is damaged: %s cannot be read; build or copy it again", unit->path,
                   what);
}

static bool truncated(const image_unit *unit, lw_error *error)
{
    return LW_FAIL(error, "%s is truncated: it ends after %zu bytes; build or copy it again",
                   unit->path, unit->size);
}

static bool holds(const image_unit *unit, uint64_t offset, uint64_t size)
{
    return offset <= unit->size && size <= unit->size - offset;
}

bool image_unit_begin(image_unit *unit, const lw_image_file *file, lw_error *error)
{
    *unit = (image_unit){.path = file->path, .bytes = file->bytes, .size = file->size};
    if (file->size < SELFMAG || memcmp(file->bytes, ELFMAG, SELFMAG) != 0)
        return LW_FAIL(error, "%s is not an ELF object; build it without -flto", unit->path);
    if (file->size < sizeof(Elf64_Ehdr))
        return truncated(unit, error);
    elf_version(EV_CURRENT);
    unit->elf = elf_memory((char *)file->bytes, file->size);
    if (!gelf_getehdr(unit->elf, &unit->header))
        return image_damaged(unit, "its header", error);
    if (!holds(unit, unit->header.e_shoff,
               (uint64_t)unit->header.e_shnum * unit->header.e_shentsize))
        return truncated(unit, error);
    if (elf_getshdrnum(unit->elf, &unit->section_count) != 0)
        return image_damaged(unit, "its section table", error);

    for (Elf_Scn *section = NULL; (section = elf_nextscn(unit->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return image_damaged(unit, "its section table", error);
        if (header.sh_type != SHT_NOBITS && !holds(unit, header.sh_offset, header.sh_size))
            return truncated(unit, error);
    }
    return true;
}

static const char *architecture(const GElf_Ehdr *header)
{
    static const char *const names[] = {
        [EM_386] = "32-bit x86", [EM_X86_64] = "x32",   [EM_AARCH64] = "AArch64",
        [EM_ARM] = "32-bit Arm", [EM_RISCV] = "RISC-V", [EM_PPC] = "PowerPC",
        [EM_PPC64] = "PowerPC",  [EM_MIPS] = "MIPS",    [EM_S390] = "s390",
        [EM_SPARCV9] = "SPARC",  [EM_BPF] = "BPF",      [EM_LOONGARCH] = "LoongArch",
    };
    const char *name = header->e_machine < LW_COUNT(names) ? names[header->e_machine] : NULL;
    return name ? name : "another architecture";
}

static bool check_kind(const image_unit *unit, lw_error *error)
{
    const GElf_Ehdr *header = &unit->header;
    if (header->e_machine != EM_X86_64 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return LW_FAIL(error,
                       "%s is for %s, and only x86-64 machine code can be distilled; "
                       "give its source or its IR with --level ir",
                       unit->path, architecture(header));
    if (header->e_type != ET_REL && header->e_type != ET_DYN && header->e_type != ET_EXEC)
        return LW_FAIL(error, "%s is an ELF file, but not an object, a library or an executable",
                       unit->path);
    if (unit->section_count == 0)
        return LW_FAIL(error, "%s is stripped of its section table; give a copy that is not",
                       unit->path);
    return true;
}

const char *image_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    return elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
}

Elf_Scn *image_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found = gelf_getshdr(section, header) ? image_section_name(elf, header) : NULL;
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

/* Whether `name` is `family`, or `family` and a suffix that starts with a dot. */
static bool is_of(const char *name, const char *family)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

static image_section_role role_of(const char *name, const GElf_Shdr *header, const GElf_Phdr *relro)
{
    if (header->sh_flags & SHF_TLS)
        return IMAGE_THREAD_LOCAL;
    if (header->sh_type == SHT_NOBITS)
        return IMAGE_PLAIN;
    if (is_of(name, ".got"))
        return IMAGE_GOT;
    if (is_of(name, ".plt") || is_of(name, ".iplt"))
        return IMAGE_PLT;
    if (is_of(name, ".data.rel.ro") || is_of(name, "__jump_table") ||
        header->sh_addr - relro->p_vaddr < relro->p_memsz)
        return IMAGE_RELRO;
    return IMAGE_PLAIN;
}

static lw_global_kind kind_of(const GElf_Shdr *header, image_section_role role)
{
    if (header->sh_type == SHT_NOBITS || role == IMAGE_THREAD_LOCAL)
        return LW_GLOBAL_VARIABLE;
    if (header->sh_flags & SHF_EXECINSTR)
        return LW_GLOBAL_CODE;
    bool written = (header->sh_flags & SHF_WRITE) && role == IMAGE_PLAIN;
    return written ? LW_GLOBAL_VARIABLE : LW_GLOBAL_CONSTANT;
}

static bool read_section(image_unit *unit, size_t index, const GElf_Phdr *relro, lw_error *error)
{
    GElf_Shdr header;
    gelf_getshdr(elf_getscn(unit->elf, index), &header);
    const char *name = image_section_name(unit->elf, &header);
    if (!name)
        return image_damaged(unit, "a section's name", error);
    /* An object's unwind tables have relocations that only a real linker needs. */
    if (!(header.sh_flags & SHF_ALLOC) || (image_is_object(unit) && is_of(name, ".eh_frame")))
        return true;
    uint64_t alignment = LW_MAX(header.sh_addralign, 1);
    if (header.sh_size >= max_size || !lw_is_power_of_two(alignment) || alignment >= max_size)
        return image_damaged(unit, "a section's size", error);
    if (header.sh_addr >= max_size)
        return LW_FAIL(error, "%s is linked at 0x%lx, past the limit of 0x%lx; give its objects",
                       unit->path, header.sh_addr, max_size);
    if (header.sh_type == SHT_NOBITS && (header.sh_flags & SHF_EXECINSTR))
        return LW_FAIL(error, "%s holds only debug info; give the file that it describes",
                       unit->path);

    image_section_role role = role_of(name, &header, relro);
    unit->sections[index] = (image_section){
        .unit = unit,
        .name = name,
        .kind = kind_of(&header, role),
        .role = role,
        .offset = image_is_object(unit) ? 0 : header.sh_addr,
        .size = header.sh_size,
        .alignment = alignment,
        .entry_size = header.sh_entsize,
        .bytes = header.sh_type == SHT_NOBITS ? NULL : unit->bytes + header.sh_offset,
    };
    if (role != IMAGE_THREAD_LOCAL)
        unit->whole.size = LW_MAX(unit->whole.size, header.sh_addr + header.sh_size);
    return true;
}

static GElf_Phdr find_segment(const image_unit *unit, uint32_t type)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(unit->elf, i, &segment); i++)
        if (segment.p_type == type)
            return segment;
    return (GElf_Phdr){0};
}

bool image_unit_read(image_unit *unit, lw_arena *arena, lw_error *error)
{
    if (!check_kind(unit, error))
        return false;
    uint64_t expansion = image_excessive_expansion(unit->elf);
    if (expansion)
        return LW_FAIL(error,
                       "%s is beyond what Linewise reads: its compressed sections would expand to "
                       "%lu MB; if that is right, use `objcopy --decompress-debug-sections`",
                       unit->path, expansion >> 20);
    unit->whole = (image_section){.unit = unit, .alignment = PAGE};
    unit->base = (image_symbol){.name = "", .unit = unit, .section = &unit->whole};
    unit->thread_segment = find_segment(unit, PT_TLS);
    if (unit->thread_segment.p_memsz >= max_size || unit->thread_segment.p_align >= max_size)
        return image_damaged(unit, "its thread-local segment", error);

    GElf_Phdr relro = find_segment(unit, PT_GNU_RELRO);
    unit->sections = LW_ARENA_NEW(arena, image_section, unit->section_count);
    for (size_t i = 1; i < unit->section_count; i++)
        if (!read_section(unit, i, &relro, error))
            return false;

    GElf_Shdr header;
    if (!image_is_object(unit) && !image_find_section(unit->elf, ".debug_info", &header))
        unit->debug_elf = image_open_debug_file(unit);
    return image_read_symbols(unit, arena, error);
}

void image_unit_close(image_unit *unit)
{
    elf_end(unit->debug_elf);
    elf_end(unit->elf);
}
