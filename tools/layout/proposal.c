/* Writes a struct's definition as C. The assertions at its end have the compiler confirm the
 * offsets that the predicted counts rest on. */
#include "layout/layout.h"

#include "program/names.h"
#include "program/spelling.h"
#include "project/lines.h"
#include "support/shortage.h"

#include <inttypes.h>

/* GCC repeats on a member, and on a struct, the alignments that they only inherit. */
static uint64_t own_alignment(const lw_shape *shape, const lw_member *member)
{
    bool is_inherited = !shape->is_packed && member->alignment <= lw_type_alignment(member->type);
    return is_inherited ? 0 : member->alignment;
}

static void write_unit(const lw_shape *shape, const lw_unit *unit, FILE *file, lw_arena *arena)
{
    for (const lw_member *m = unit->members; m < unit->members + unit->member_count; m++) {
        const char *spelling = m->spelling ? m->spelling : "/* as before */ @";
        fputs("    ", file);
        lw_write_visible(
            file, lw_spell_member(spelling, m->name, m->bit_size, own_alignment(shape, m), arena));
        fputs(";\n", file);
    }
}

static void write_attributes(const lw_shape *shape, FILE *file)
{
    uint64_t inherited = 1;
    LW_EACH (unit, shape->units)
        inherited = LW_MAX(inherited, unit->alignment);
    if (shape->is_packed)
        fputs(" __attribute__((packed))", file);
    if (shape->type->alignment > inherited)
        fprintf(file, " __attribute__((aligned(%" PRIu32 ")))", shape->type->alignment);
}

static void write_assertion(const lw_shape *shape, FILE *file, const char *expression,
                            uint64_t value)
{
    bool is_class =
        shape->undeclared || strncmp(shape->type->name, "class ", strlen("class ")) == 0;
    fputs(is_class ? "static_assert(" : "_Static_assert(", file);
    lw_write_visible(file, expression);
    fprintf(file, " == %" PRIu64 ", \"as predicted\");\n", value);
}

/* The new definition takes the old one's place, inside its scopes. */
static const char *declared_name(const lw_shape *shape, lw_arena *arena)
{
    int tag;
    const char *whole = shape->type->name, *scoped = lw_split_type_name(whole, &tag), *own = scoped;
    for (const char *at = scoped; *at; at += LW_MAX(lw_template_length(at), 1))
        own = *at == ':' ? at + 1 : own;
    return lw_arena_format(arena, "%.*s%s", (int)(scoped - whole), whole, own);
}

static void write_assertions(const lw_shape *shape, const lw_arrangement *arrangement, FILE *file,
                             lw_arena *arena)
{
    const char *name = declared_name(shape, arena);
    write_assertion(shape, file, lw_arena_format(arena, "sizeof(%s)", name), arrangement->size);
    for (size_t i = shape->units.count; i-- > shape->undeclared;) {
        const lw_member *member = shape->units.items[arrangement->order[i]].members;
        if (member->name && !member->bit_size) {
            write_assertion(
                shape, file,
                lw_arena_format(arena, "__builtin_offsetof(%s, %s)", name, member->name),
                arrangement->extents[arrangement->order[i]].offset);
            return;
        }
    }
}

static void write_members(const lw_shape *shape, const lw_arrangement *arrangement, uint64_t start,
                          FILE *file, lw_arena *arena)
{
    uint64_t marked = UINT64_MAX;
    for (size_t i = shape->undeclared; i < shape->units.count; i++) {
        uint32_t unit = arrangement->order[i];
        uint64_t line = (start + arrangement->extents[unit].offset) / LW_LINE_SIZE;
        if (line != marked)
            fprintf(file, "    /* line %" PRIu64 " */\n", line);
        marked = line;
        write_unit(shape, &shape->units.items[unit], file, arena);
    }
}

char *lw_declare_struct(const lw_shape *shape, const lw_arrangement *arrangement, uint64_t start)
{
    char *text;
    size_t size;
    FILE *file = lw_allocated(open_memstream(&text, &size));
    lw_arena arena = {0};
    const char *name = declared_name(shape, &arena);
    bool has_tag = strchr(name, ' ');
    lw_write_visible(file, has_tag ? name : "typedef struct");
    fputs(shape->undeclared ? " /* with its bases and methods */ {\n" : " {\n", file);
    write_members(shape, arrangement, start, file, &arena);
    fputc('}', file);
    write_attributes(shape, file);
    lw_write_visible(file, has_tag ? "" : lw_arena_format(&arena, " %s", name));
    fputs(";\n", file);
    write_assertions(shape, arrangement, file, &arena);
    lw_arena_free(&arena);
    fclose(file);
    return text;
}
