/* Makes a plain .dwo file, in memory, of whatever holds a split unit: a .dwo file that may be
 * compressed, an object from -gsplit-dwarf=single, or a .dwp package. */
#ifndef LINEWISE_IMAGE_DWO_H
#define LINEWISE_IMAGE_DWO_H

#include "image/unit.h"

/* The file's descriptor, or -1. `id` picks the unit out of a package. `arena` takes the sections of
 * `holder` that have to be decompressed, and must last as long as that does. */
int image_make_dwo(Elf *holder, uint64_t id, lw_arena *arena);

#endif
