/* Fuzzes the embedded section: its frames, their site tables, and loading what they hold. The input
 * is a section, which is put into an object. A mutation changes one frame, and writes it with the
 * right hash. Bitcode is left whole, since its parser is LLVM's. */
#include "fuzz.h"

#include "embed/embed.h"

#include <elf.h>

enum {
    GROWTH = 64
};

typedef LW_VECTOR(lw_embed_frame) frame_list;

/* Returns whether the section is nothing but frames. */
static bool split(lw_embed_span section, frame_list *frames)
{
    lw_error error = {""};
    lw_embed_frame frame;
    lw_embed_step step;
    while ((step = lw_embed_next_frame(&section, &frame, &error)) == LW_EMBED_FOUND)
        LW_PUSH(*frames, frame);
    FUZZ_CHECK(step == LW_EMBED_END || *error.message);
    return step == LW_EMBED_END;
}

static void write_changed(lw_embed_buffer *section, lw_embed_frame frame, uint64_t *seed)
{
    uint8_t *sites = LW_NEW(uint8_t, frame.sites.size + GROWTH);
    memcpy(sites, frame.sites.bytes, frame.sites.size);
    size_t choice = fuzz_below(seed, 16), padding = fuzz_below(seed, 9);
    if (choice == 0)
        lw_embed_write_frame(section, &frame);
    else if (choice == 1)
        LW_EXTEND(*section, section->count + padding);
    else if (choice == 2)
        frame.llvm_version = (unsigned)fuzz_number(seed, frame.llvm_version);
    else if (choice == 3)
        frame.bitcode.size = 0;
    else if (choice > 4)
        frame.sites = (lw_embed_span){
            sites, LLVMFuzzerMutate(sites, frame.sites.size, frame.sites.size + GROWTH)};
    if (choice != 4)
        lw_embed_write_frame(section, &frame);
    free(sites);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t state = seed;
    frame_list frames = {0};
    lw_embed_buffer section = {0};
    split((lw_embed_span){bytes, size}, &frames);
    size_t chosen = fuzz_below(&state, frames.count + !frames.count);
    for (size_t i = 0; i < frames.count; i++) {
        if (i == chosen)
            write_changed(&section, frames.items[i], &state);
        else
            lw_embed_write_frame(&section, &frames.items[i]);
    }
    if (section.count && section.count <= room)
        memcpy(bytes, section.items, size = section.count);
    free(section.items);
    free(frames.items);
    switch (size < GROWTH ? 0 : fuzz_below(&state, 8)) {
    case 0:
        return LLVMFuzzerMutate(bytes, size, room);
    case 1: /* the first header */
        LLVMFuzzerMutate(bytes, GROWTH, GROWTH);
        return size;
    default:
        return size;
    }
}

/* A table that is accepted is the one that its sites would be written as. */
static void check_sites(lw_embed_span table)
{
    lw_embed_span rest = table;
    lw_embed_buffer copy = {0};
    lw_embed_site site = {0};
    while (lw_embed_next_site(&rest, &site, &(lw_error){""}) == LW_EMBED_FOUND)
        lw_embed_write_site(&copy, &site);
    FUZZ_CHECK(copy.count <= table.size);
    FUZZ_CHECK(!copy.count || memcmp(copy.items, table.bytes, copy.count) == 0);
    free(copy.items);
}

static const char *save_in_object(const uint8_t *bytes, size_t size)
{
    struct object {
        Elf64_Ehdr header;
        Elf64_Shdr sections[3];
        char names[16];
    } *object = lw_allocate(sizeof *object + size, 1);
    *object = (struct object){
        {ELFMAG "\2\1\1", ET_REL, EM_X86_64, EV_CURRENT, .e_shoff = sizeof object->header,
         .e_ehsize = sizeof object->header, .e_shentsize = sizeof *object->sections,
         .e_shnum = LW_COUNT(object->sections), .e_shstrndx = 1},
        {[1] = {0, SHT_STRTAB, .sh_offset = offsetof(struct object, names), sizeof object->names},
         [2] = {1, SHT_PROGBITS, .sh_offset = sizeof *object, size}},
        "\0" LW_EMBED_SECTION};
    memcpy(object + 1, bytes, size);
    const char *path = fuzz_save(object, sizeof *object + size);
    free(object);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    frame_list frames = {0};
    bool is_sound = split((lw_embed_span){bytes, size}, &frames);
    LW_EACH (frame, frames)
        check_sites(frame->sites);
    free(frames.items);
    const char *path = save_in_object(bytes, size);
    lw_status status = FUZZ_RUN(distill, path, "--level=ir", "-f", "count_call", "-j1", "--format",
                                "json", "-o", fuzz_output());
    FUZZ_CHECK(is_sound || status == LW_STATUS_BAD_INPUT);
    return 0;
}
