/* Thread-local storage, laid out as for a program that has loaded all its libraries at the start.
 *
 * One region holds every module's variables and, above them, the thread's control block, to which
 * %fs points. Sections are first given their distance from that pointer, which is negative. */
#include "image/link.h"

#include "support/bits.h"

enum {
    CONTROL_BLOCK_SIZE = 0x900, /* glibc's struct pthread */
    CONTROL_BLOCK_ALIGNMENT = 64,
    STACK_GUARD = 0x28,
    WORD = 8,
};

/* Our "module number" is the distance of the module's block from the thread pointer. */
static const uint8_t thread_getter[] = {
    0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0, /* mov %fs:0, %rax */
    0x48, 0x03, 0x07,                         /* add (%rdi), %rax */
    0x48, 0x03, 0x47, 0x08,                   /* add 8(%rdi), %rax */
    0xc3,                                     /* ret */
};

static const uint8_t descriptor_getter[] = {
    0x48, 0x8b, 0x40, 0x08, /* mov 8(%rax), %rax */
    0xc3,                   /* ret */
};

static image_symbol *make_code(image *image, const char *name, const uint8_t *code, size_t size)
{
    image_symbol *symbol = image_make_up(image, name, LW_GLOBAL_CODE, size);
    symbol->section->bytes = lw_arena_copy(&image->arena, code, size);
    symbol->section->alignment = 16;
    image_add_region(image, symbol->section, name);
    return symbol;
}

static image_symbol *add_control_field(image *image, const char *name, lw_global_kind kind,
                                       uint64_t offset, uint64_t end)
{
    image_symbol *symbol = image_make_up(image, name, kind, end - offset);
    symbol->section->offset = offset;
    symbol->section->role = IMAGE_THREAD_LOCAL;
    image_place(image, symbol->section, IMAGE_THREAD_REGION);
    return symbol;
}

void image_begin_threads(image *image)
{
    uint64_t real = image->process.thread_alignment;
    image_add_region(image, &(image_section){.alignment = real ? real : CONTROL_BLOCK_ALIGNMENT},
                     "tls");
    image_symbol *self = add_control_field(image, "tcb_self", LW_GLOBAL_CONSTANT, 0, WORD);
    image->thread_self = self;
    self->section->bytes = lw_arena_allocate(&image->arena, WORD);
    LW_PUSH(self->section->relocations, {0, R_X86_64_64, self, 0});
    add_control_field(image, "tcb_header", LW_GLOBAL_VARIABLE, WORD, STACK_GUARD);
    add_control_field(image, "stack_guard", LW_GLOBAL_VARIABLE, STACK_GUARD, STACK_GUARD + WORD);
    add_control_field(image, "tcb_rest", LW_GLOBAL_VARIABLE, STACK_GUARD + WORD,
                      CONTROL_BLOCK_SIZE);

    image->thread_getter = make_code(image, "__tls_get_addr", thread_getter, sizeof thread_getter);
    image->descriptor_getter =
        make_code(image, "_dl_tlsdesc_return", descriptor_getter, sizeof descriptor_getter);
}

static uint64_t reserve(image *image, uint64_t size, uint64_t alignment)
{
    lw_region *region = &image->program.regions.items[IMAGE_THREAD_REGION];
    alignment = lw_is_power_of_two(alignment) && !image->process.entry_module ? alignment : 1;
    region->alignment = LW_MAX(region->alignment, alignment);
    image->thread_size = lw_align_up(image->thread_size + size, alignment);
    return -image->thread_size;
}

void image_place_thread_local(image *image, image_section *section)
{
    section->role = IMAGE_THREAD_LOCAL;
    section->offset = reserve(image, section->size, section->alignment);
    image_place(image, section, IMAGE_THREAD_REGION);
}

void image_place_thread_locals(image *image, image_unit *unit)
{
    const GElf_Phdr *segment = &unit->thread_segment;
    if (!image_is_object(unit) && !unit->thread_block) /* a process record may have placed it */
        unit->thread_block = reserve(image, segment->p_memsz, segment->p_align);
    for (size_t i = 0; i < unit->section_count; i++) {
        image_section *section = &unit->sections[i];
        uint64_t start = section->offset - segment->p_vaddr;
        if (section->role != IMAGE_THREAD_LOCAL)
            continue;
        if (image_is_object(unit) || start > segment->p_memsz ||
            section->size > segment->p_memsz - start) {
            image_place_thread_local(image, section);
        } else {
            section->offset = unit->thread_block + start;
            image_place(image, section, IMAGE_THREAD_REGION);
        }
    }
}

void image_finish_threads(image *image)
{
    lw_region *region = &image->program.regions.items[IMAGE_THREAD_REGION];
    image->thread_pointer = lw_align_up(image->thread_size, region->alignment);
    region->size = image->thread_pointer + CONTROL_BLOCK_SIZE;
    LW_EACH (section, image->layout.items[IMAGE_THREAD_REGION])
        (*section)->offset += image->thread_pointer;
}

uint64_t image_thread_offset(const image *image, const image_symbol *symbol)
{
    if (symbol->section)
        return symbol->section->offset + symbol->offset - image->thread_pointer;
    return symbol->unit->thread_block; /* the null symbol stands for its module */
}
