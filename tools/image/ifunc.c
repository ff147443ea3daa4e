/* Chooses among the variants of an indirect function, such as glibc's memcpy.
 *
 * The variants are the functions whose address the resolver takes. The choice does not depend on
 * the host, so that a result does not: of those that we can lift, it is what a CPU with AVX2 but
 * neither AVX-512 nor TSX is likely to get. */
#include "image/code.h"
#include "image/link.h"
#include "x86/x86.h"

typedef struct choice {
    lw_location location;
    uint64_t merit; /* 0 if there is none yet */
} choice;

/* The newest extension counts most. Then size: glibc's larger variants add paths for newer CPUs. */
static uint64_t merit_of(const uint8_t *code, uint64_t size)
{
    if (!lw_x86_supports(code, size))
        return 0;
    bool has_vex = false;
    x86_instruction instruction;
    IMAGE_EACH_INSTRUCTION (&instruction, at, code, size) {
        ZydisISAExt extension = instruction.info.meta.isa_ext;
        if (extension == ZYDIS_ISA_EXT_RTM || extension == ZYDIS_ISA_EXT_FMA4)
            return 0;
        has_vex |= instruction.info.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
    }
    return (uint64_t)has_vex << LW_OFFSET_BITS | size;
}

static void consider(image *image, lw_location location, choice *best)
{
    image_section *section;
    const image_piece *piece = image_piece_at(image, location, &section);
    if (!piece || !piece->symbol || section->kind != LW_GLOBAL_CODE ||
        section->offset + piece->offset != lw_location_offset(location))
        return;
    uint64_t merit = merit_of(section->bytes + piece->offset, piece->size);
    if (merit > best->merit)
        *best = (choice){location, merit};
}

/* What a field of `size` bytes points at, if it holds an address or one relative to `origin`. */
static lw_location pointee(image *image, lw_location field, unsigned size, lw_location origin)
{
    image_section *section;
    if (!image_piece_at(image, field, &section) || section->kind == LW_GLOBAL_VARIABLE)
        return 0;
    uint64_t offset = lw_location_offset(field) - section->offset;
    if (!section->bytes || size > section->size - offset)
        return 0;
    image_fixups fixups = {0};
    image_relocate(image, section, offset, size, &fixups);
    int32_t number;
    memcpy(&number, section->bytes + offset, sizeof number);
    lw_location target = (origin ? origin : lw_location_at(section->region, 0)) + number;
    if (fixups.count)
        target = lw_location_at(fixups.items->target, 0) + fixups.items->addend +
                 (origin ? origin - field : 0);
    else if (!origin && !image->program.regions.items[section->region].fixed)
        target = 0;
    free(fixups.items);
    return target;
}

/* The address that an instruction loads into a register, or 0. */
static lw_location address_taken(image *image, const x86_instruction *instruction, lw_location at)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    bool moves = info->mnemonic == ZYDIS_MNEMONIC_MOV || info->meta.category == ZYDIS_CATEGORY_CMOV;
    if (moves && info->raw.imm[0].size >= 32)
        return pointee(image, at + info->raw.imm[0].offset, info->raw.imm[0].size / 8, 0);
    if ((!moves && info->mnemonic != ZYDIS_MNEMONIC_LEA) ||
        !image_is_rip_relative(&instruction->operands[1]))
        return 0;
    lw_location target = pointee(image, at + info->raw.disp.offset, 4, at + info->length);
    return moves ? pointee(image, target, 8, 0) : target;
}

const char *image_name_at(image *image, lw_location location)
{
    image_section *section;
    const image_piece *piece = image_piece_at(image, location, &section);
    return piece ? image_piece_name(image, section, piece) : NULL;
}

lw_location image_choose_variant(image *image, lw_location resolver)
{
    if (lw_map_get(&image->variants, resolver))
        return lw_map_get(&image->variants, resolver);
    choice best = {image_symbol_location(image->nowhere), 0};
    *lw_map_at(&image->variants, resolver) = best.location; /* in case it refers to itself */

    image_section *section;
    const image_piece *piece = image_piece_at(image, resolver, &section);
    if (!piece || section->kind != LW_GLOBAL_CODE)
        return best.location;
    uint64_t offset = lw_location_offset(resolver) - section->offset;
    x86_instruction instruction;
    IMAGE_EACH_INSTRUCTION (&instruction, at, section->bytes + offset,
                            piece->offset + piece->size - offset)
        consider(image, address_taken(image, &instruction, resolver + at), &best);

    const char *name = image_name_at(image, resolver);
    image_note(image, best.merit ? lw_format("%s is %s, one of the variants that the CPU decides "
                                             "among",
                                             name, image_name_at(image, best.location))
                                 : lw_format("no variant of %s can be followed", name));
    return *lw_map_at(&image->variants, resolver) = best.location;
}

lw_location image_start_of(image *image, const image_symbol *symbol)
{
    lw_location location = image_symbol_location(symbol);
    return symbol->type == STT_GNU_IFUNC ? image_choose_variant(image, location) : location;
}
