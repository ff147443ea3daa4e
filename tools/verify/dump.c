/* A run can have millions of steps, so its line is streamed. */
#include "verify/dump.h"

#include "show/escape.h"
#include "show/names.h"

#include <inttypes.h>

void lw_dump_begin(FILE *file, const lw_check *check, unsigned witness)
{
    fprintf(file, "{\"path\":%zu,\"witness\":%u,\"sample\":%u,\"steps\":[", check->path, witness,
            check->sample);
}

void lw_dump_step(FILE *file, const lw_native_step *step, uint64_t index)
{
    fprintf(file, "%s[%" PRIu64 ",%u,[", index ? "," : "", step->address, step->size);
    for (size_t i = 0; i < step->accesses.count; i++) {
        const lw_native_access *access = &step->accesses.items[i];
        fprintf(file, "%s[\"%s\",%" PRIu64 ",%" PRIu32 "]", i ? "," : "",
                lw_name_access_kind(access->kind), access->address, access->size);
    }
    fputs("]]", file);
}

static void write_member(FILE *file, bool first, const char *name, uint64_t value)
{
    fputs(first ? "" : ",", file);
    lw_write_quoted(file, name);
    fprintf(file, ":%" PRIu64, value);
}

static void write_registers(FILE *file, const lw_scene *scene)
{
    write_member(file, true, "rip", scene->entry);
    write_member(file, false, "rflags", lw_x86_pack_flags(scene->slots));
    for (lw_x86_slot slot = LW_X86_RAX; slot < LW_X86_X87_CONTROL; slot++) {
        lw_x86_slot_info info = lw_x86_describe_slot(slot);
        if (info.width == 64)
            write_member(file, false, info.name, scene->slots[slot]);
    }
}

static void write_inputs(FILE *file, lw_scene *scene)
{
    lw_term *stack = scene->distillate->stack_pointer;
    write_member(file, true, stack->symbol->name, lw_scene_value(scene, stack));
    LW_EACH (input, scene->distillate->inputs)
        write_member(file, false, input->symbol->symbol->name,
                     lw_scene_value(scene, input->symbol));
}

static void write_regions(FILE *file, lw_scene *scene)
{
    bool first = true;
    for (size_t i = 0; i < scene->distillate->regions.count; i++) {
        const char *name = scene->distillate->regions.items[i].name;
        if (name)
            write_member(file, first, name, scene->regions[i]);
        first &= !name;
    }
}

static void write_page(FILE *file, const lw_native_page *page)
{
    fprintf(file, "\"%" PRIu64 "\":{\"rights\":\"%s%s%s\",\"bytes\":\"", page->address,
            page->rights & PROT_READ ? "r" : "", page->rights & PROT_WRITE ? "w" : "",
            page->rights & PROT_EXEC ? "x" : "");
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < LW_PAGE_SIZE; i++) {
        fputc_unlocked(digits[page->initial[i] / 16], file);
        fputc_unlocked(digits[page->initial[i] % 16], file);
    }
    fputs("\"}", file);
}

static void write_pages(FILE *file, lw_scene *scene)
{
    bool first = true;
    LW_EACH (page, scene->space.pages) {
        if ((*page)->made != scene->space.run || (*page)->rights == PROT_NONE)
            continue;
        fputs(first ? "" : ",", file);
        write_page(file, *page);
        first = false;
    }
}

bool lw_dump_end(FILE *file, lw_scene *scene, const char *end)
{
    fprintf(file, "],\"end\":\"%s\",\"return_address\":%" PRIu64 ",\"registers\":{", end,
            scene->return_address);
    write_registers(file, scene);
    fputs("},\"inputs\":{", file);
    write_inputs(file, scene);
    fputs("},\"regions\":{", file);
    write_regions(file, scene);
    fputs("},\"pages\":{", file);
    write_pages(file, scene);
    fputs("}}\n", file);
    return fflush(file) == 0 && !ferror(file);
}
