/* Files that the user has declared known. Opening one stays, with a guard that compares all of its
 * contents. What was opened is then a *stream*: an object that holds only a position, and whose
 * descriptor or FILE is an address far outside it. Reads move the position and make no code. It is
 * dirty like any other memory, and flushing it is a seek, so whatever takes over the descriptor
 * finds it as the original program would have left it. */
#include "specialize/model.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define AT_END (UINT64_C(1) << 63) /* in a position: a FILE's end-of-file indicator */

/* The variants. */
enum {
    BUFFERED = 1,
    POSITIONED = 2,
    REWINDS = 4,
};

typedef struct stream {
    uint32_t object;
    const lw_known_file *file;
    uint64_t offset;
    bool is_at_end;
} stream;

/* The comparisons that tell a descriptor from -1, and a FILE from NULL. */
bool pe_compare_handle(const pe_job *job, const pe_op *op)
{
    if (op->code < PE_EQ || op->code > PE_SLE || op->code == PE_ULT || op->code == PE_ULE)
        return false;
    bool is_first = pe_is_handle(job, op->a->value);
    pe_value handle = (is_first ? op->a : op->b)->value, other = (is_first ? op->b : op->a)->value;
    if (!pe_is_address(handle) || handle.bits != PE_HANDLE || !pe_is_number(other))
        return false;
    int64_t number = lw_signed(other.bits, 64 - op->shift);
    bool is_equality = op->code <= PE_NE;
    op->result->value = pe_number(is_equality ? op->code == PE_NE : !is_first);
    if (pe_object_at(job, handle.object)->is_buffered)
        return is_equality && !number;
    return number < 0 || (!number && op->code == (is_first ? PE_SLT : PE_SLE));
}

/* The program's own functions may start a process if any of them does. */
static bool may_start_process(const pe_job *job, LLVMValueRef callee)
{
    static const char *const starters[] = {
        "fork",    "_Fork",    "vfork",   "forkpty", "clone",       "daemon",      "system",
        "popen",   "execl",    "execle",  "execlp",  "execv",       "execve",      "execvp",
        "execvpe", "execveat", "fexecve", "wordexp", "posix_spawn", "posix_spawnp"};
    for (size_t i = 0; i < LW_COUNT(starters); i++) {
        LLVMValueRef starter = LLVMGetNamedFunction(job->module, starters[i]);
        if (starter && (callee == starter || !callee || !LLVMIsDeclaration(callee)))
            return true;
    }
    return false;
}

void pe_share_streams(pe_job *job, LLVMValueRef callee)
{
    if (!job->request->configuration.files.count || !may_start_process(job, callee))
        return;
    for (uint32_t object = 1; object < job->objects.count; object++)
        if (pe_object_at(job, object)->kind == PE_STREAM)
            pe_escape(job, pe_address(object, 0));
}

static const lw_known_file *declared_file(pe_job *job, pe_value path)
{
    pe_text text = {0};
    const lw_known_file *found = NULL;
    if (job->request->configuration.files.count && !job->machine.is_generic &&
        pe_read_string(job, path, UINT64_MAX, &text))
        found = lw_declared_file(&job->request->configuration, text.items);
    free(text.items);
    return found;
}

static bool opens_for_reading(pe_job *job, unsigned variant)
{
    pe_value how = pe_operand(job, 1);
    if (!(variant & BUFFERED))
        return pe_is_number(how) && lw_flags_only_read(how.bits);
    pe_text mode = {0};
    bool reads = pe_read_string(job, how, UINT64_MAX, &mode) && lw_mode_only_reads(mode.items);
    free(mode.items);
    return reads;
}

static bool open_file(pe_job *job, unsigned variant)
{
    const lw_known_file *file = declared_file(job, pe_operand(job, 0));
    if (!file || !job->is_x86_64 || !opens_for_reading(job, variant))
        return false;
    LLVMValueRef site = job->machine.op->origin;
    pe_object model = {.size = 8, .kind = PE_STREAM, .origin = site, .file = file};
    model.is_buffered = variant & BUFFERED;
    uint32_t object = pe_named_object(job, file, 2 * job->machine.allocations++ + variant, model);
    pe_keep_and_check(job, PE_STEP_IS_FILE, pe_address(object, PE_HANDLE), file->path);
    pe_add_step(job, PE_STEP_BIND,
                (pe_value[]){pe_address(object, 0), job->machine.op->result->value}, 2);
    pe_reset_contents(job, object);
    if (job->attempt.has_closed_standard)
        pe_escape(job, pe_address(object, 0));
    return pe_give(job, pe_address(object, PE_HANDLE));
}

static bool find_stream(pe_job *job, unsigned operand, unsigned variant, stream *found)
{
    pe_value handle = pe_operand(job, operand), position;
    const pe_object *object = pe_object_at(job, handle.object);
    if (!pe_is_address(handle) || !pe_is_handle(job, handle) || handle.bits != PE_HANDLE ||
        object->is_buffered != (variant & BUFFERED) ||
        !pe_read(job, pe_address(handle.object, 0), 8, &position))
        return false;
    *found = (stream){handle.object, object->file, position.bits & ~AT_END, position.bits & AT_END};
    return true;
}

static void update(pe_job *job, const stream *moved)
{
    pe_write(job, pe_address(moved->object, 0), 8,
             pe_number(moved->offset | (moved->is_at_end ? AT_END : 0)));
}

static void transfer(pe_job *job, stream *from, pe_value to, uint64_t size)
{
    if (size)
        pe_write_bytes(job, to, (const char *)from->file->bytes + from->offset, size);
    from->offset += size;
}

static bool read_descriptor(pe_job *job, unsigned variant)
{
    stream from;
    pe_value size = pe_operand(job, 2);
    if (!find_stream(job, 0, variant, &from) || !pe_is_number(size) || size.bits > INT32_MAX ||
        pe_is_number(pe_operand(job, 1)))
        return false;
    if (variant & POSITIONED) {
        if (!pe_is_number(pe_operand(job, 3)) || pe_operand(job, 3).bits > INT32_MAX)
            return false;
        from.offset = pe_operand(job, 3).bits;
    }
    size.bits = LW_MIN(size.bits, lw_bytes_left(from.file, from.offset));
    transfer(job, &from, pe_operand(job, 1), size.bits);
    if (!(variant & POSITIONED))
        update(job, &from);
    return pe_give(job, size);
}

static bool seek(pe_job *job, unsigned variant)
{
    stream moved;
    pe_value distance = variant & REWINDS ? pe_number(0) : pe_operand(job, 1);
    pe_value whence = variant & REWINDS ? pe_number(SEEK_SET) : pe_operand(job, 2);
    if (!find_stream(job, 0, variant, &moved) || !pe_is_number(distance) || !pe_is_number(whence) ||
        !lw_seek(moved.file, &moved.offset, distance.bits, whence.bits))
        return false;
    moved.is_at_end = false;
    update(job, &moved);
    return pe_give(job, pe_number(variant & BUFFERED ? 0 : moved.offset));
}

static bool read_items(pe_job *job, unsigned variant)
{
    stream from;
    pe_value size = pe_operand(job, 1), count = pe_operand(job, 2);
    if (!find_stream(job, 3, variant, &from) || !pe_is_number(size) || !pe_is_number(count) ||
        !size.bits || size.bits > INT32_MAX || count.bits > INT32_MAX)
        return false;
    uint64_t wanted = size.bits * count.bits,
             taken = LW_MIN(wanted, lw_bytes_left(from.file, from.offset));
    transfer(job, &from, pe_operand(job, 0), taken);
    from.is_at_end |= taken < wanted;
    update(job, &from);
    return pe_give(job, pe_number(taken / size.bits));
}

/* The indicator is set if the line had to be looked for beyond the end. */
static uint64_t line_length(stream *from, uint64_t limit)
{
    uint64_t length = lw_line_length(from->file, from->offset, limit);
    from->is_at_end |=
        length < limit && (!length || from->file->bytes[from->offset + length - 1] != '\n');
    return length;
}

static bool read_line(pe_job *job, unsigned variant)
{
    stream from;
    pe_value buffer = pe_operand(job, 0), room = pe_operand(job, 1);
    if (!find_stream(job, 2, variant, &from) || !pe_is_number(room) || (int32_t)room.bits < 2)
        return false;
    uint64_t length = line_length(&from, room.bits - 1);
    transfer(job, &from, buffer, length);
    if (length)
        pe_store(job, buffer, length, 1, pe_number(0));
    update(job, &from);
    return pe_give(job, length ? buffer : pe_number(0));
}

static bool read_character(pe_job *job, unsigned variant)
{
    stream from;
    if (!find_stream(job, 0, variant, &from))
        return false;
    from.is_at_end = !lw_bytes_left(from.file, from.offset);
    int character = from.is_at_end ? EOF : from.file->bytes[from.offset++];
    update(job, &from);
    return pe_give(job, pe_number((uint64_t)character));
}

static bool unread_character(pe_job *job, unsigned variant)
{
    stream from;
    pe_value character = pe_operand(job, 0);
    if (!find_stream(job, 1, variant, &from) || !pe_is_number(character))
        return false;
    if ((int)character.bits == EOF)
        return pe_give(job, character);
    if (!from.offset || from.file->bytes[from.offset - 1] != character.bits)
        return false;
    from.offset--;
    from.is_at_end = false;
    update(job, &from);
    return pe_give(job, character);
}

static bool tell(pe_job *job, unsigned variant)
{
    stream asked;
    return find_stream(job, 0, variant, &asked) && pe_give(job, pe_number(asked.offset));
}

static bool is_at_end(pe_job *job, unsigned variant)
{
    stream asked;
    return find_stream(job, 0, variant, &asked) && pe_give(job, pe_number(asked.is_at_end));
}

static bool has_error(pe_job *job, unsigned variant)
{
    stream asked;
    return find_stream(job, 0, variant, &asked) && pe_give(job, pe_number(0));
}

/* A descriptor that has escaped may have been duplicated, and then its position still matters. */
static bool close_file(pe_job *job, unsigned variant)
{
    stream closed;
    job->attempt.has_closed_standard |=
        pe_is_number(pe_operand(job, 0)) && pe_operand(job, 0).bits <= STDERR_FILENO;
    if (job->machine.is_generic || !find_stream(job, 0, variant, &closed) ||
        pe_has_escaped(job, closed.object))
        return false;
    pe_end_object(job, closed.object);
    pe_keep_and_check(job, PE_STEP_IS, pe_number(0), closed.file->path);
    return pe_give(job, pe_number(0));
}

static void keep_sparing(pe_job *job, const stream *spared, pe_step_kind guard, pe_value expected)
{
    job->machine.spared = spared->object;
    pe_keep_and_check(job, guard, expected, spared->file->path);
}

static bool scan(pe_job *job, unsigned variant)
{
    stream from;
    char window[4096];
    if (!find_stream(job, 0, variant, &from))
        return false;
    const uint8_t *start = from.file->bytes + from.offset;
    uint64_t size = 0, length;
    for (; size < LW_MIN(lw_bytes_left(from.file, from.offset), sizeof window - 1) && start[size] &&
           isascii(start[size]);
         size++)
        window[size] = (char)start[size];
    window[size] = '\0';
    if (!pe_scan(job, window,
                 size == lw_bytes_left(from.file, from.offset) ? PE_SCAN_FILE_END
                                                               : PE_SCAN_FILE_PART,
                 &length))
        return false;
    from.is_at_end |= length == size;
    from.offset += length;
    update(job, &from);
    return true;
}

/* Only the library can give getline() a larger buffer. We expect it to choose the size as glibc
 * does, and the next call checks that. */
static pe_value grow_line(pe_job *job, const stream *from, uint64_t room, uint64_t length)
{
    const uint64_t first_room = 120;
    room = room ? room : first_room;
    room = length < room ? room : LW_MAX(length + 1, 2 * room);
    keep_sparing(job, from, PE_STEP_IS, pe_number(length));
    LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(job->context), room);
    pe_value line = pe_add_foreign(job, "the line", LLVMConstNull(type));
    pe_object_at(job, line.object)->alias_class = PE_UNALIASED;
    pe_add_step(job, PE_STEP_BIND_LOADED, (pe_value[]){line, pe_operand(job, 0)}, 2);
    pe_set_contents(job, line.object, pe_initial_contents(job, line.object));
    pe_write(job, pe_operand(job, 0), 8, line);
    pe_expect(job, pe_operand(job, 1), 8, pe_number(room), "the C library");
    return line;
}

static bool get_line(pe_job *job, unsigned variant)
{
    stream from;
    pe_value line, room = pe_number(0);
    if (job->machine.is_generic ||
        !find_stream(job, job->machine.op->operands.count - 1, variant, &from) ||
        !pe_read(job, pe_operand(job, 0), 8, &line) ||
        (line.object && !pe_read(job, pe_operand(job, 1), 8, &room)) || !pe_is_number(room))
        return false;
    uint64_t length = line_length(&from, UINT64_MAX);
    if (length >= room.bits) {
        if (!length || length >= PE_LARGEST_OBJECT / 2 ||
            (line.object && !pe_object_at(job, line.object)->has_slot))
            return false;
        line = grow_line(job, &from, room.bits, length);
    }
    transfer(job, &from, line, length);
    if (length)
        pe_store(job, line, length, 1, pe_number(0));
    update(job, &from);
    return pe_give(job, pe_number(length ? length : UINT64_MAX));
}

static bool get_delimited(pe_job *job, unsigned variant)
{
    return pe_is_same(pe_operand(job, 2), pe_number('\n')) && get_line(job, variant);
}

static bool describe(pe_job *job, unsigned variant)
{
    stream asked;
    if (job->machine.is_generic || !find_stream(job, 0, variant, &asked))
        return false;
    keep_sparing(job, &asked, PE_STEP_IS, pe_number(0));
    if (pe_is_address(pe_operand(job, 1)))
        pe_expect(job, pe_moved(pe_operand(job, 1), LW_STAT_SIZE_OFFSET), 8,
                  pe_number(asked.file->size), asked.file->path);
    return pe_give(job, pe_number(0));
}

/* A shared mapping follows the file, so it is not known. */
static bool map(pe_job *job, unsigned variant)
{
    stream mapped;
    pe_value size = pe_operand(job, 1);
    if (job->machine.is_generic || !find_stream(job, 4, variant, &mapped) || !pe_is_number(size) ||
        !size.bits || size.bits > mapped.file->size ||
        !pe_is_same(pe_operand(job, 0), pe_number(0)) ||
        !pe_is_same(pe_operand(job, 2), pe_number(PROT_READ)) ||
        !pe_is_same(pe_operand(job, 3), pe_number(MAP_PRIVATE)) ||
        !pe_is_same(pe_operand(job, 5), pe_number(0)))
        return false;
    pe_value start = pe_add_foreign(
        job, mapped.file->path,
        LLVMConstStringInContext2(job->context, (const char *)mapped.file->bytes, size.bits, true));
    pe_object_at(job, start.object)->is_literal = true;
    pe_object_at(job, start.object)->alias_class = PE_UNALIASED;
    keep_sparing(job, &mapped, PE_STEP_IS_NOT, pe_number(UINT64_MAX));
    pe_take_foreign(job, start);
    return true;
}

const pe_model pe_file_models[] = {
    {"open", "ipi.", open_file, 0},
    {"open64", "ipi.", open_file, 0},
    {"read", "lipl", read_descriptor, 0},
    {"pread", "lipll", read_descriptor, POSITIONED},
    {"pread64", "lipll", read_descriptor, POSITIONED},
    {"lseek", "lili", seek, 0},
    {"lseek64", "lili", seek, 0},
    {"fstat", "iip", describe, 0},
    {"fstat64", "iip", describe, 0},
    {"mmap", "ppliiil", map, 0},
    {"mmap64", "ppliiil", map, 0},
    {"close", "ii", close_file, 0},
    {"fopen", "ppp", open_file, BUFFERED},
    {"fopen64", "ppp", open_file, BUFFERED},
    {"fread", "lpllp", read_items, BUFFERED},
    {"fgets", "ppip", read_line, BUFFERED},
    {"getline", "lppp", get_line, BUFFERED},
    {"getdelim", "lppip", get_delimited, BUFFERED},
    {"__getdelim", "lppip", get_delimited, BUFFERED},
    {"fscanf", "ipp.", scan, BUFFERED},
    {"__isoc99_fscanf", "ipp.", scan, BUFFERED},
    {"__isoc23_fscanf", "ipp.", scan, BUFFERED},
    {"fgetc", "ip", read_character, BUFFERED},
    {"getc", "ip", read_character, BUFFERED},
    {"getc_unlocked", "ip", read_character, BUFFERED},
    {"ungetc", "iip", unread_character, BUFFERED},
    {"fseek", "ipli", seek, BUFFERED},
    {"fseeko", "ipli", seek, BUFFERED},
    {"rewind", "vp", seek, BUFFERED | REWINDS},
    {"ftell", "lp", tell, BUFFERED},
    {"ftello", "lp", tell, BUFFERED},
    {"feof", "ip", is_at_end, BUFFERED},
    {"ferror", "ip", has_error, BUFFERED},
    {"fclose", "ip", close_file, BUFFERED},
    {0},
};
