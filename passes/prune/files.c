/* The files and the variables of the environment that the user has declared. Each call that is
 * taken to give one gets a check; see checks.c. An open file is a *stream*: an object that holds
 * its position, and whose descriptor or FILE is an address far outside it. */
#include "prune/model.h"

#include <stdio.h>

/* The variants. */
enum {
    BUFFERED = 1,
    POSITIONED = 2,
};

static bool is_direct(const pr_machine *machine)
{
    return LLVMIsAFunction(LLVMGetCalledValue(machine->op->origin));
}

static void guard(pr_machine *machine, const lw_known_file *file, const char *name)
{
    pr_job *job = machine->job;
    if (pr_is_news(job, machine->op, lw_hash_bytes(name, strlen(name))))
        LW_PUSH(job->guarded, {lw_map_get_pointer(&job->originals, (uintptr_t)machine->op->origin),
                               file, lw_arena_string(&job->arena, name)});
}

static bool get_variable(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    pr_text name = {0};
    const char *entry =
        is_direct(machine) && pr_read_string(machine, pr_operand(machine, 0), &name)
            ? lw_declared_variable(&machine->job->request->configuration, name.items)
            : NULL;
    free(name.items);
    if (!entry)
        return false;
    guard(machine, NULL, entry);
    *result = entry[name.count] ? pr_add_string(machine, entry + name.count + 1) : pr_number(0, 64);
    return true;
}

static bool opens_for_reading(pr_machine *machine, unsigned variant)
{
    uint64_t flags;
    if (!(variant & BUFFERED))
        return pr_known_operand(machine, 1, &flags) && lw_flags_only_read(flags);
    pr_text mode = {0};
    bool reads =
        pr_read_string(machine, pr_operand(machine, 1), &mode) && lw_mode_only_reads(mode.items);
    free(mode.items);
    return reads;
}

/* If the file has changed when it is opened again, the check makes that fail. */
static bool open_file(pr_machine *machine, unsigned variant, pr_value *result)
{
    pr_job *job = machine->job;
    pr_text path = {0};
    const lw_known_file *file = is_direct(machine) &&
                                        pr_read_string(machine, pr_operand(machine, 0), &path) &&
                                        opens_for_reading(machine, variant)
                                    ? lw_declared_file(&job->request->configuration, path.items)
                                    : NULL;
    if (file)
        guard(machine, file, path.items);
    bool is_empty = path.items && !*path.items;
    free(path.items);
    pr_value failure = pr_number(variant & BUFFERED ? 0 : -1, machine->op->width);
    *result = failure;
    if (!file)
        return is_empty;
    LW_EACH (reader, job->stack)
        (*reader)->is_setup = true;
    pr_object model = {PR_STREAM, 8, variant & BUFFERED ? 8 : 0, .file = file};
    pr_value position =
        pr_allocate(machine, lw_hash_mix(machine->context, (uintptr_t)file), model, (pr_value){0});
    pr_store(machine, position, 8, NULL, pr_number(0, 64));
    *result = pr_moved(&job->sets, position, PR_HANDLE, 0);
    if (job->is_rerun)
        machine->failure = failure;
    return true;
}

typedef struct stream {
    pr_value position;
    const lw_known_file *file;
    uint64_t offset;
} stream;

static bool find_stream(pr_machine *machine, unsigned operand, stream *found)
{
    const pr_target *handle = pr_only_target(pr_operand(machine, operand));
    if (!machine->state || !handle || handle->offset != PR_HANDLE ||
        pr_has_number(pr_operand(machine, operand)))
        return false;
    const pr_object *object = pr_object_at(machine->job, handle->object);
    *found = (stream){pr_pointer(&machine->job->sets, handle->object, 0), object->file, 0};
    pr_value offset = pr_load(machine, found->position, 8, NULL);
    found->offset = offset.ones;
    return object->is_fresh && object->file && pr_is_known(offset, 64);
}

static void move_to(pr_machine *machine, const stream *moved, uint64_t offset)
{
    pr_store(machine, moved->position, 8, NULL, pr_number(offset, 64));
}

static uint64_t transfer(pr_machine *machine, const stream *from, pr_value to, uint64_t most)
{
    uint64_t size = LW_MIN(most, lw_bytes_left(from->file, from->offset));
    if (size)
        pr_write_bytes(machine, to, from->file->bytes + from->offset, size);
    return size;
}

static bool read_descriptor(pr_machine *machine, unsigned variant, pr_value *result)
{
    stream from;
    uint32_t most = pr_size_operand(machine, 2);
    if (!find_stream(machine, 0, &from) || most > INT32_MAX ||
        (variant & POSITIONED &&
         (!pr_known_operand(machine, 3, &from.offset) || from.offset > INT32_MAX)))
        return false;
    *result = pr_number(transfer(machine, &from, pr_operand(machine, 1), most), 64);
    if (!(variant & POSITIONED))
        move_to(machine, &from, from.offset + result->ones);
    return true;
}

static bool read_items(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    stream from;
    uint64_t size = pr_size_operand(machine, 1), count = pr_size_operand(machine, 2);
    if (!find_stream(machine, 3, &from) || !size || size > INT32_MAX || count > INT32_MAX)
        return false;
    uint64_t taken = transfer(machine, &from, pr_operand(machine, 0), size * count);
    move_to(machine, &from, from.offset + taken);
    *result = pr_number(taken / size, 64);
    return true;
}

static uint64_t transfer_line(pr_machine *machine, const stream *from, pr_value to, uint64_t most)
{
    uint64_t length = transfer(machine, from, to, lw_line_length(from->file, from->offset, most));
    if (length)
        pr_write_bytes(machine, pr_moved(&machine->job->sets, to, (int64_t)length, 0), "", 1);
    move_to(machine, from, from->offset + length);
    return length;
}

static bool read_line(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    stream from;
    uint32_t room = pr_size_operand(machine, 1);
    if (!find_stream(machine, 2, &from) || room < 2 || room > INT32_MAX)
        return false;
    pr_value buffer = pr_operand(machine, 0);
    *result = transfer_line(machine, &from, buffer, room - 1) ? buffer : pr_number(0, 64);
    return true;
}

/* The old buffer may be used again, so it is no longer known. */
static bool get_line(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    stream from;
    bool is_known = find_stream(machine, 2, &from);
    pr_value old = pr_load(machine, pr_operand(machine, 0), 8, NULL);
    pr_object model = {PR_HEAP, PR_ENDLESS, 8, .is_carved = true};
    pr_value line =
        pr_allocate(machine, machine->context, model, is_known ? (pr_value){0} : pr_any_number(64));
    pr_mark_arenas(machine->job, old);
    pr_fill(machine, old, pr_any_number(8), PR_ENDLESS);
    pr_store(machine, pr_operand(machine, 0), 8, NULL, line);
    pr_store(machine, pr_operand(machine, 1), 8, NULL, pr_any_number(64));
    uint64_t length = is_known ? transfer_line(machine, &from, line, UINT64_MAX) : 0;
    *result = pr_number(length ? length : UINT64_MAX, 64);
    return is_known;
}

static bool read_character(pr_machine *machine, unsigned variant, pr_value *result)
{
    (void)variant;
    stream from;
    if (!find_stream(machine, 0, &from))
        return false;
    *result =
        pr_number(lw_bytes_left(from.file, from.offset) ? from.file->bytes[from.offset] : EOF, 32);
    move_to(machine, &from, from.offset + !!lw_bytes_left(from.file, from.offset));
    return true;
}

static bool seek(pr_machine *machine, unsigned variant, pr_value *result)
{
    stream moved;
    uint64_t distance, whence;
    if (!find_stream(machine, 0, &moved) || !pr_known_operand(machine, 1, &distance) ||
        !pr_known_operand(machine, 2, &whence) ||
        !lw_seek(moved.file, &moved.offset, distance, whence))
        return false;
    *result = pr_number(variant & BUFFERED ? 0 : moved.offset, 64);
    move_to(machine, &moved, moved.offset);
    return true;
}

/* The variants of ask(). */
enum {
    POSITION,
    SUCCESS,
    STATUS,
};

static bool ask(pr_machine *machine, unsigned variant, pr_value *result)
{
    const uint32_t status_size = 144;
    stream asked;
    if (!find_stream(machine, 0, &asked))
        return false;
    if (variant == STATUS) {
        pr_fill(machine, pr_operand(machine, 1), pr_any_number(8), status_size);
        pr_store(machine,
                 pr_moved(&machine->job->sets, pr_operand(machine, 1), LW_STAT_SIZE_OFFSET, 0), 8,
                 NULL, pr_number(asked.file->size, 64));
    }
    *result = pr_number(variant == POSITION ? asked.offset : 0, 64);
    return true;
}

const pr_model pr_file_models[] = {
    {"getenv secure_getenv", .effects = "o -", get_variable},
    {"open", "n - -", open_file, 0},
    {"read", "n - r#2 -", read_descriptor, 0},
    {"pread", "n - r#2 - -", read_descriptor, POSITIONED},
    {"lseek", "n - - -", seek, 0},
    {"fstat", "n - w144", ask, STATUS},
    {"fopen", "o - -", open_file, BUFFERED},
    {"fread", .effects = "n r - - -", read_items},
    {"fgets", .effects = "0 w#1 - -", read_line},
    {"getline", .effects = "n - - -", get_line},
    {"fgetc getc", .effects = "n -", read_character},
    {"fseek fseeko", "n - - -", seek, BUFFERED},
    {"ftell ftello", "n -", ask, POSITION},
    {"ferror", "n -", ask, SUCCESS},
    {"close fclose feof", .effects = "n -"},
    {0},
};
