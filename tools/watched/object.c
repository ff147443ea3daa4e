/* A block or a stack variable is named by the site that made it, and a global by its symbol. A
 * block has no type of its own, so it gets the largest one that the program accesses it as. */
#include "watched/object.h"

#include "program/names.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LEAST_ALIGNMENT = 8, /* that is worth telling apart */
    MALLOC_ALIGNMENT = 16,
    MOST_ALIGNMENT = 4096,
};

const char *lw_storage_name(lw_storage storage)
{
    static const char *const names[] = {"unknown", "global", "stack", "heap"};
    return names[storage];
}

static void set_element(lw_run_object *object, const lw_type *type)
{
    object->element = type;
    object->element_size = type->size;
    if (object->storage != LW_STORAGE_HEAP)
        object->alignment = LW_MAX(object->alignment, lw_type_alignment(type));
}

static lw_run_object global_object(const lw_global *global, uint64_t start)
{
    lw_run_object object = {
        LW_STORAGE_GLOBAL,    global->name,
        global->name,         .start = start,
        .size = global->size, .alignment = LW_MAX(global->alignment, LEAST_ALIGNMENT)};
    if (global->type)
        set_element(&object, global->type);
    return object;
}

/* What an aligning allocator was asked for is not known, only what it gave. */
static uint64_t block_alignment(const char *allocator, uint64_t start)
{
    bool aligns =
        strstr(allocator, "align") || strstr(allocator, "valloc") || strstr(allocator, "mmap");
    return aligns ? (start | MOST_ALIGNMENT) & -(start | MOST_ALIGNMENT) : MALLOC_ALIGNMENT;
}

static const char *allocator_name(lw_watched_run *run, const char *symbol)
{
    char *plain = lw_demangle_name(symbol);
    const char *prefix = "operator ";
    const char *name = lw_arena_string(
        &run->arena, lw_starts_with(plain, prefix) ? plain + strlen(prefix) : plain);
    free(plain);
    return *name ? name : "a block";
}

static lw_run_object made_object(lw_watched_run *run, const lw_log_object *logged)
{
    lw_named_site site = lw_watched_site(run, logged->site);
    lw_run_object object = {.source = lw_site_source(run, &site),
                            .start = logged->start,
                            .size = logged->size,
                            .alignment = LEAST_ALIGNMENT,
                            .element_size = site.raw.size};
    if (site.raw.kind == LW_WATCH_STACK) {
        object.storage = LW_STORAGE_STACK;
        object.variable = *site.name ? site.name : "a variable";
        object.name = lw_arena_format(&run->arena, "%s in %s", object.variable,
                                      lw_watched_function_name(run, site.function));
    } else {
        object.storage = LW_STORAGE_HEAP;
        object.name =
            lw_arena_format(&run->arena, "%s at %s", allocator_name(run, site.name), object.source);
        object.alignment = block_alignment(site.name, logged->start);
    }
    const lw_type *type = lw_site_type(run, &site);
    if (type)
        set_element(&object, type);
    return object;
}

lw_run_object lw_run_object_of(lw_watched_run *run, const lw_log_object *logged, uint64_t address)
{
    if (logged->site)
        return made_object(run, logged);
    uint64_t start;
    const lw_global *global = lw_watched_global(run, address, &start);
    if (global)
        return global_object(global, start);
    return (lw_run_object){
        .name = "unnamed memory", .size = UINT64_MAX, .alignment = LEAST_ALIGNMENT};
}

static bool is_of_bytes(const lw_run_object *object)
{
    const lw_type *scalar = object->element;
    while (scalar && scalar->kind == LW_TYPE_ARRAY)
        scalar = scalar->target;
    return (scalar ? scalar->size : object->element_size) <= 1;
}

void lw_learn_elements(lw_watched_run *run, lw_run_object *object, const lw_named_site *access,
                       uint64_t address)
{
    const lw_type *type = lw_site_type(run, access);
    if (!type) {
        object->element_size = object->element_size ? object->element_size : access->raw.size;
        return;
    }
    if (!type->size ||
        (object->element && !is_of_bytes(object) && object->element_size >= type->size))
        return;
    uint64_t offset = access->raw.detail;
    if (!(offset & LW_OFFSET_VARIES) &&
        (!object->start || (address - object->start) % type->size != offset)) {
        /* It lies in something that we do not know, so it is all that we can name. */
        object->start = address - offset;
        object->size = type->size;
    }
    if (object->start)
        set_element(object, type);
}

static bool is_reserved(const char *name)
{
    return !name || (name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1])));
}

static void add_step(lw_field_path *field, lw_field_step step)
{
    if (field->depth < LW_FIELD_DEPTH)
        field->steps[field->depth++] = step;
}

static const lw_member *member_with(const lw_type *record, uint64_t offset)
{
    for (const lw_member *member = record->members; member < record->members + record->member_count;
         member++) {
        uint64_t bits = member->bit_size ? member->bit_size
                        : member->type   ? 8 * member->type->size
                                         : 0;
        bool is_flexible = !bits && member == record->members + record->member_count - 1;
        bool is_empty_base = !member->name && member->type && !member->type->member_count;
        if (!is_empty_base && member->bit_offset < 8 * (offset + 1) &&
            (is_flexible || 8 * offset < member->bit_offset + bits))
            return member;
    }
    return NULL;
}

static void descend(lw_field_path *field, const lw_type *type, uint64_t offset)
{
    const int deepest = 64; /* damaged debug info can put a type inside itself */
    for (int depth = 0; type && depth < deepest; depth++) {
        if (type->kind == LW_TYPE_ARRAY && type->target && type->target->size) {
            add_step(field,
                     (lw_field_step){type, type->target, .index = offset / type->target->size});
            offset %= type->target->size;
            type = type->target;
            continue;
        }
        const lw_member *member = type->member_count ? member_with(type, offset) : NULL;
        field->is_padding = type->member_count && !member;
        if (!member)
            return;
        if (!is_reserved(member->name))
            add_step(field, (lw_field_step){type, member->type, member, 0});
        offset -= LW_MIN(offset, member->bit_offset / 8);
        type = member->type;
    }
}

static bool has_flexible_end(const lw_type *type)
{
    const lw_type *last =
        type && type->member_count ? type->members[type->member_count - 1].type : NULL;
    return last && last->kind == LW_TYPE_ARRAY && !last->size;
}

lw_field_path lw_field_at(const lw_run_object *object, uint64_t offset)
{
    lw_field_path field = {0};
    if (object->start && object->element_size && object->size >= 2 * object->element_size &&
        !has_flexible_end(object->element)) {
        add_step(&field,
                 (lw_field_step){.inner = object->element, .index = offset / object->element_size});
        offset %= object->element_size;
    }
    descend(&field, object->element, offset);
    return field;
}

const char *lw_field_place(const lw_run_object *object, const lw_field_path *field, lw_arena *arena)
{
    const char *text = object->variable ? object->variable : "";
    for (const lw_field_step *step = field->steps; step < field->steps + field->depth; step++)
        text = step->member
                   ? lw_arena_format(arena, "%s%s%s", text, *text ? "." : "", step->member->name)
                   : lw_arena_format(arena, "%s[%" PRIu64 "]", text, step->index);
    return *text ? text : object->name;
}

const char *lw_field_members(const lw_field_path *field, lw_arena *arena)
{
    const char *text = NULL;
    for (const lw_field_step *step = field->steps; step < field->steps + field->depth; step++)
        if (step->member)
            text = text ? lw_arena_format(arena, "%s.%s", text, step->member->name)
                        : step->member->name;
    return text;
}
