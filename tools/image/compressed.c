/* Decompresses sections. libelf knows zlib, and only from 0.189 may it know zstd. */
#include "image/unit.h"

#include "support/text.h"

#include <endian.h>
#include <zstd.h>

enum {
    COMPRESSED_BY_ZSTD = 2,
    GREATEST_RATIO = 1032, /* zlib's, and far above what debug info gives */
    USUAL_RATIO = 100,     /* a file may expand that much, */
    HARMLESS = 256 << 20,  /* or to this many bytes */
};

static uint64_t expanded_size(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Chdr packing;
    if (header->sh_flags & SHF_COMPRESSED)
        return gelf_getchdr(section, &packing) ? packing.ch_size : 0;
    const char *name = image_section_name(elf, header);
    const Elf_Data *data =
        name && lw_starts_with(name, ".zdebug") ? elf_getdata(section, NULL) : NULL;
    uint64_t size = 0; /* follows "ZLIB" */
    if (data && data->d_buf && data->d_size >= 4 + sizeof size)
        memcpy(&size, (const char *)data->d_buf + 4, sizeof size);
    return be64toh(size);
}

uint64_t image_excessive_expansion(Elf *elf)
{
    size_t stored = 0;
    elf_rawfile(elf, &stored);
    uint64_t total = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        uint64_t size = gelf_getshdr(section, &header) ? expanded_size(elf, section, &header) : 0;
        total += LW_MIN(size, UINT64_MAX - total);
    }
    return total > HARMLESS && total / USUAL_RATIO > stored ? total : 0;
}

static bool decompress_zstd(Elf_Scn *section, GElf_Shdr header, lw_arena *arena)
{
    GElf_Chdr packing;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_BY_ZSTD ||
        data->d_size < sizeof(Elf64_Chdr) || packing.ch_size / GREATEST_RATIO > data->d_size)
        return false;
    void *bytes = lw_arena_allocate(arena, packing.ch_size);
    if (ZSTD_decompress(bytes, packing.ch_size, (char *)data->d_buf + sizeof(Elf64_Chdr),
                        data->d_size - sizeof(Elf64_Chdr)) != packing.ch_size)
        return false;
    /* Some versions of libdw ask for the raw data. */
    *elf_rawdata(section, NULL) = *data =
        (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, packing.ch_size, .d_align = 1};
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, &header);
}

Elf_Data *image_decompressed(Elf *elf, Elf_Scn *section, lw_arena *arena)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
        ((header.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0 &&
         !decompress_zstd(section, header, arena)))
        return NULL;
    const char *name = image_section_name(elf, &header);
    if (name && lw_starts_with(name, ".zdebug") && elf_compress_gnu(section, 0, 0) < 0)
        return NULL;
    return elf_getdata(section, NULL);
}

void image_decompress_sections(Elf *elf, lw_arena *arena)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_COMPRESSED))
            image_decompressed(elf, section, arena);
}
