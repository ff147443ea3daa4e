/* Decompresses sections. libelf knows zlib, and only from 0.189 may it know zstd. */
#include "image/unit.h"

#include <zstd.h>

enum {
    COMPRESSED_BY_ZSTD = 2,
    GREATEST_RATIO = 1032, /* zlib's, and far above what debug info gives */
};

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
    if (name && strncmp(name, ".zdebug", strlen(".zdebug")) == 0 &&
        elf_compress_gnu(section, 0, 0) < 0)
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
