/* Takes sections out of files by name, without linking anything. */
#include "image/archive.h"

static bool take_from_unit(const lw_image_file *file, const char *name, lw_image_files *sections,
                           lw_error *error)
{
    image_unit unit;
    GElf_Shdr header;
    bool read = image_unit_begin(&unit, file, error);
    if (read && image_find_section(unit.elf, name, &header) && header.sh_type == SHT_PROGBITS)
        LW_PUSH(*sections, {file->path, file->bytes + header.sh_offset, header.sh_size});
    image_unit_close(&unit);
    return read;
}

bool lw_image_sections(const lw_image_file *file, const char *name, lw_arena *arena,
                       lw_image_files *sections, lw_error *error)
{
    if (!image_is_archive(file))
        return take_from_unit(file, name, sections, error);
    image_archive archive;
    bool read = image_archive_open(&archive, file, error);
    for (size_t i = 0; read && i < archive.members.count; i++) {
        lw_image_file member;
        read = image_archive_member(&archive, archive.members.items[i], arena, &member, error) &&
               take_from_unit(&member, name, sections, error);
    }
    image_archive_close(&archive);
    return read;
}
