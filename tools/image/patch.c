/* Rewrites one function as the kernel would: its static branches, its alternatives, its calls of
 * thunks, as on a CPU that needs no mitigations, and its references to the stack canary. */
#include "image/code.h"
#include "image/kernel.h"

#include "support/search.h"
#include "x86/registers.h"

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    SHORT_BRANCH = 0x70,
    ESCAPE = 0x0f,
    BRANCH = 0x80, /* after ESCAPE; the low four bits are the condition */
    RETURN = 0xc3,
    BREAKPOINT = 0xcc,
    FIELD = 4, /* bytes of a displacement */
};

typedef struct patcher {
    image *image;
    lw_global *function;
    image_fixups *fixups;
    uint8_t *copy; /* of the function's bytes, once one changes */
} patcher;

/* Turns `size` bytes at `offset` in the region into no-ops without fixups, and returns them. */
static uint8_t *clear(patcher *work, uint64_t offset, size_t size)
{
    lw_global *function = work->function;
    if (!work->copy)
        function->bytes = work->copy =
            lw_arena_copy(&work->image->arena, function->bytes, function->size);
    size_t kept = 0;
    LW_EACH (fixup, *work->fixups)
        if (fixup->offset - offset >= size)
            work->fixups->items[kept++] = *fixup;
    work->fixups->count = kept;
    uint8_t *bytes = work->copy + (offset - function->offset);
    ZydisEncoderNopFill(bytes, size);
    return bytes;
}

static void patch_branch(patcher *work, const image_site *site, uint64_t room)
{
    const lw_global *function = work->function;
    uint64_t offset = lw_location_offset(site->location);
    x86_instruction old;
    if (!x86_decode(function->bytes + (offset - function->offset), room, &old))
        return;
    uint8_t *bytes = clear(work, offset, old.info.length);
    if (site->is_on == site->inverted)
        return;
    if (old.info.length == 2) {
        bytes[0] = SHORT_JUMP;
        bytes[1] = (uint8_t)(site->target - site->location - 2);
    } else if (old.info.length > FIELD) {
        bytes[0] = JUMP;
        LW_PUSH(*work->fixups, {offset + 1, FIELD, true, lw_location_region(site->target),
                                (int64_t)lw_location_offset(site->target) - FIELD, 0});
    }
}

static void patch_alternative(patcher *work, const image_site *site, uint64_t room)
{
    uint64_t offset = lw_location_offset(site->location), size = site->replacement_size;
    if (site->is_on == site->inverted || site->size > room || size > site->size)
        return;
    uint8_t *bytes = clear(work, offset, site->size);
    image_section *section = image_section_at(work->image, site->target);
    uint64_t start = lw_location_offset(site->target);
    if (!size || !section || !section->bytes || start + size > section->size)
        return;

    size_t first = work->fixups->count;
    image_sort_relocations(section);
    image_relocate(work->image, section, start, size, work->fixups);
    for (size_t i = first; i < work->fixups->count; i++)
        work->fixups->items[i].offset += offset - start;
    memcpy(bytes, section->bytes + start, size);
    ZydisEncoderNopFill(bytes + size, site->size - size);
}

static void patch_sites(patcher *work)
{
    lw_location start = lw_location_at(work->function->region, work->function->offset);
    lw_location end = start + work->function->size;
    size_t count;
    const image_site *sites = image_sites_from(work->image, start, &count);
    for (size_t i = 0; i < count && sites[i].location < end; i++)
        (sites[i].key ? patch_branch : patch_alternative)(work, &sites[i], end - sites[i].location);
}

/* The instruction that a call of a thunk, or a jump to it, stands for. */
typedef struct plain_form {
    const char *thunk;
    uint8_t bytes[3];
    size_t size;
} plain_form;

static uint64_t use_key(lw_location thunk, bool is_call)
{
    return thunk * 2 + is_call;
}

/* A kernel patches out even the thunks that it defines: its return thunk is there only to warn if
 * it is reached. A program's own thunks run. */
static void add_form(image *image, bool is_call, plain_form form)
{
    const image_name *name = image_find_name(image, form.thunk);
    const image_symbol *symbol = name ? name->external : NULL;
    if (name && name->winner && image->fixed_per_cpu)
        symbol = name->winner;
    if (!symbol || !symbol->section)
        return;
    form.thunk = name->text;
    lw_map_put_pointer(&image->plain_forms, use_key(image_symbol_location(symbol), is_call),
                       lw_arena_copy(&image->arena, &form, sizeof form));
}

void image_find_thunks(image *image)
{
    add_form(image, true, (plain_form){.thunk = "__fentry__"});
    add_form(image, false, (plain_form){"__x86_return_thunk", {RETURN}, 1});
    for (lw_x86_slot slot = LW_X86_RAX; slot <= LW_X86_R15; slot++) {
        char *thunk = lw_format("__x86_indirect_thunk_%s", lw_x86_describe_slot(slot).name);
        for (int is_call = 0; is_call < 2; is_call++) {
            uint8_t operand = (uint8_t)((is_call ? 0xd0 : 0xe0) | slot % 8);
            add_form(image, is_call,
                     slot < LW_X86_R8 ? (plain_form){thunk, {0xff, operand}, 2}
                                      : (plain_form){thunk, {0x41, 0xff, operand}, 3});
        }
        free(thunk);
    }
}

/* Returns whether the fixup is gone. */
static bool patch_thunk(patcher *work, lw_fixup fixup)
{
    const lw_global *function = work->function;
    uint64_t place = fixup.offset - function->offset, target = (uint64_t)fixup.addend + FIELD;
    if (!fixup.relative || fixup.size != FIELD || fixup.offset <= function->offset ||
        place + FIELD > function->size || target >> LW_OFFSET_BITS)
        return false;
    uint8_t opcode = function->bytes[place - 1];
    bool is_branch = place > 1 && function->bytes[place - 2] == ESCAPE && (opcode & 0xf0) == BRANCH;
    const plain_form *form = lw_map_get_pointer(
        &work->image->plain_forms, use_key(lw_location_at(fixup.target, target), opcode == CALL));
    if (!form || (opcode != CALL && opcode != JUMP && !is_branch))
        return false;

    size_t size = 1 + is_branch + FIELD;
    uint8_t *bytes = clear(work, fixup.offset + FIELD - size, size), *end = bytes + size;
    if (is_branch) { /* over the rest, on the opposite condition */
        *bytes++ = SHORT_BRANCH | ((opcode & 0xf) ^ 1);
        *bytes++ = FIELD;
    }
    bytes = mempcpy(bytes, form->bytes, form->size);
    if (opcode == CALL)
        ZydisEncoderNopFill(bytes, (size_t)(end - bytes));
    else
        memset(bytes, BREAKPOINT, (size_t)(end - bytes));
    image_note(work->image, lw_format("uses of %s are patched out, as at boot", form->thunk));
    return true;
}

static bool has_fixup(const patcher *work, uint64_t offset)
{
    LW_EACH (fixup, *work->fixups)
        if (fixup->offset == offset)
            return true;
    return false;
}

/* The compiler writes `%gs:40` without a relocation. */
static void relocate_canary(patcher *work)
{
    const lw_global *function = work->function;
    const image_section *area = work->image->fixed_per_cpu->section;
    x86_instruction instruction;
    IMAGE_EACH_INSTRUCTION (&instruction, at, function->bytes, function->size) {
        uint64_t field = function->offset + at + instruction.info.raw.disp.offset;
        for (unsigned i = 0; i < instruction.info.operand_count_visible; i++) {
            const ZydisDecodedOperandMem *memory = &instruction.operands[i].mem;
            if (instruction.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                memory->segment == ZYDIS_REGISTER_GS && !memory->base && !memory->index &&
                instruction.info.raw.disp.size == 8 * FIELD &&
                (uint64_t)memory->disp.value < area->size && !has_fixup(work, field))
                LW_PUSH(*work->fixups, {field, FIELD, false, area->region, memory->disp.value, 0});
        }
    }
}

static int compare_fixups(const void *left, const void *right)
{
    return LW_COMPARE(((const lw_fixup *)left)->offset, ((const lw_fixup *)right)->offset);
}

void image_patch(image *image, lw_global *function, image_fixups *fixups)
{
    patcher work = {.image = image, .function = function, .fixups = fixups};
    patch_sites(&work);
    for (size_t i = 0; i < fixups->count;)
        i += !patch_thunk(&work, fixups->items[i]);
    if (image->fixed_per_cpu) {
        relocate_canary(&work);
        LW_SORT(*fixups, compare_fixups);
    }
}
