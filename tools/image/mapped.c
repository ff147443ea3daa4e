/* A mapping starts on a page, which may be before its segment does. */
#include "image/mapped.h"

#include <gelf.h>
#include <unistd.h>

bool lw_find_load_bias(Elf *elf, uint64_t address, uint64_t offset, uint64_t *bias)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        uint64_t first_page = segment.p_offset & -(uint64_t)getpagesize();
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && first_page <= offset &&
            offset < segment.p_offset + segment.p_filesz) {
            *bias = (address - offset) - (segment.p_vaddr - segment.p_offset);
            return true;
        }
    }
    return false;
}
