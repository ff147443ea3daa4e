/* Loads, stores and copies through any pointer: done here if we can, and otherwise kept. */
#include "specialize/model.h"

#include "bridge/values.h"

enum {
    LARGEST_BUILT_TABLE = 1 << 16
};

/* Undefined bytes count as known zeros, so a table must have something else in it. */
uint32_t pe_table_size(pe_job *job, uint32_t object)
{
    const pe_object *described = pe_object_at(job, object);
    if (described->initial && (described->kind != PE_GLOBAL || !LLVMIsNull(described->initial)))
        return described->size;
    if (!described->contents || !described->contents->pages ||
        described->size > LARGEST_BUILT_TABLE)
        return 0;
    bool is_written = false;
    PE_EACH_SPAN(span, 0, described->size)
    {
        const pe_page *page = described->contents->pages[span.page];
        if (span.mask & ~page->known)
            return 0;
        is_written |= memcmp(page->bytes, pe_zero_page.bytes, PE_PAGE) != 0 || page->address;
    }
    return is_written ? described->size : 0;
}

static uint64_t size_of(const pe_job *job, LLVMTypeRef type)
{
    return lw_llvm_has_fixed_size(type) ? LLVMStoreSizeOfType(job->layout, type) : PE_ANY_SIZE;
}

static bool read_field(pe_job *job, pe_value address, const struct pe_field *field, pe_value *value)
{
    if (!pe_read(job, pe_moved(address, field->offset), field->size, value))
        return false;
    value->bits &= lw_mask(field->width);
    return !value->object || field->width == 64;
}

static bool read_whole(pe_job *job, const pe_op *op, pe_value address, pe_value *value)
{
    if (!op->layout || !pe_is_address(address))
        return false;
    if (op->code == PE_LOAD)
        return read_field(job, address, op->layout->fields, value);
    pe_bundle *bundle = pe_new_bundle(&job->attempt.arena, op->layout->count);
    for (unsigned i = 0; i < bundle->count; i++)
        if (!read_field(job, address, &op->layout->fields[i], &bundle->parts[i]))
            return false;
    *value = (pe_value){.bundle = bundle, .kind = PE_BUNDLE};
    return true;
}

static void read_choices(pe_job *job, const pe_op *op, pe_value pointer, pe_choices *choices)
{
    choices->is_open = !pe_is_unknown(pointer) || !pointer.unknown->choice_count;
    for (unsigned i = 0; !choices->is_open && i < pointer.unknown->choice_count; i++) {
        pe_value address = pointer.unknown->choices[i], value;
        if (pe_object_at(job, address.object)->kind == PE_CONSTANT &&
            read_whole(job, op, address, &value))
            pe_add_choices(job, choices, value);
        else
            choices->is_open = true;
    }
}

static pe_cause cause_of_load(pe_job *job, const pe_op *op, pe_value pointer)
{
    if (pe_is_unknown(pointer)) {
        pe_cause cause = pointer.unknown->cause;
        if (cause.variable && pointer.object)
            cause.table_size = pe_table_size(job, pointer.object);
        return cause.table_size ? cause : (pe_cause){0};
    }
    if (op->code != PE_LOAD || !pe_is_inside(job, pointer, op->size) ||
        !(pe_page_at(job, pointer.object, pointer.bits / PE_PAGE)->merged >>
              pointer.bits % PE_PAGE &
          1))
        return (pe_cause){0};
    pe_variable *cell = pe_cell_variable(job, pointer, op->size);
    const pe_object *object = pe_object_at(job, pointer.object);
    bool is_scalar = object->kind == PE_LOCAL && object->size == op->size;
    return cell->role == PE_MERGED ? (pe_cause){cell, !is_scalar, 0} : cell->stored;
}

static pe_unknown known_bytes(pe_job *job, const pe_op *op, pe_value pointer)
{
    pe_unknown partial = {0};
    for (unsigned i = 0; op->code == PE_LOAD && pe_is_address(pointer) && i < op->size &&
                         pe_object_at(job, pointer.object)->initial;
         i++) {
        pe_value byte;
        if (!pe_read(job, pe_moved(pointer, i), 1, &byte))
            continue;
        partial.ones |= byte.bits << 8 * i & op->immediate;
        partial.zeros |= (byte.bits ^ UINT8_MAX) << 8 * i & op->immediate;
    }
    return partial;
}

static void load(pe_job *job, pe_op *op)
{
    pe_value pointer = op->a->value, value;
    if (read_whole(job, op, pointer, &value)) {
        op->result->value = value;
        return;
    }
    pe_choices choices = {0};
    read_choices(job, op, pointer, &choices);
    if (!choices.is_open && choices.count == 1) {
        op->result->value = choices.items[0];
        return;
    }
    pe_unknown loaded = known_bytes(job, op, pointer);
    loaded.cause = cause_of_load(job, op, pointer);
    pe_before_read(job, pointer, size_of(job, op->result->type));
    *pe_keep(job, PE_STEP_COPY)->result = loaded;
    pe_set_choices(job, op->result->value, &choices);
}

static bool write_whole(pe_job *job, const pe_op *op, pe_value address, pe_value value)
{
    if (!op->layout || pe_is_unknown(value) || !pe_is_address(address))
        return false;
    for (unsigned i = 0; i < op->layout->count; i++)
        if (!pe_write(job, pe_moved(address, op->layout->fields[i].offset),
                      op->layout->fields[i].size,
                      value.kind == PE_BUNDLE ? value.bundle->parts[i] : value))
            return false;
    return true;
}

/* If a key is unknown because of what was stored in it, that needs to be a key too. */
static void store_cause(pe_job *job, const pe_op *op)
{
    pe_value address = op->a->value, value = op->b->value;
    if (op->code != PE_STORE || !pe_is_unknown(value) || !value.unknown->cause.variable ||
        !pe_is_inside(job, address, op->size) || !pe_object_at(job, address.object)->is_precious)
        return;
    pe_variable *cell = pe_cell_variable(job, address, op->size);
    if (!cell->stored.variable || cell->stored.variable->role != PE_MERGED)
        cell->stored = value.unknown->cause;
    pe_own_page(job, address.object, address.bits / PE_PAGE)->merged |= UINT64_C(1)
                                                                        << address.bits % PE_PAGE;
}

static void store(pe_job *job, pe_op *op)
{
    if (write_whole(job, op, op->a->value, op->b->value))
        return;
    pe_before_write(job, op->a->value, size_of(job, op->b->type));
    pe_escape(job, op->b->value);
    pe_keep(job, PE_STEP_COPY);
    store_cause(job, op);
}

void pe_store(pe_job *job, pe_value pointer, uint64_t offset, unsigned size, pe_value value)
{
    bool is_known = pointer.kind == PE_SCALAR;
    if (is_known && value.kind == PE_SCALAR &&
        pe_write(job, pe_moved(pointer, offset), size, value))
        return;
    pe_before_write(job, is_known ? pe_moved(pointer, offset) : pointer,
                    is_known ? size : PE_ANY_SIZE);
    pe_escape(job, value);
    pe_step *step = pe_add_step(job, PE_STEP_STORE, (pe_value[]){pointer, value}, 2);
    step->size = size;
    step->offset = offset;
}

static void escape_operands(pe_job *job)
{
    for (unsigned i = 0; i < job->machine.op->operands.count; i++)
        pe_escape(job, pe_operand(job, i));
}

/* A volatile or atomic access may be how another thread, a process or a signal handler is heard. */
static void synchronise(pe_job *job, const pe_op *op)
{
    escape_operands(job);
    pe_flush_shared(job, PE_BY_CALL);
    if (op->a && !LLVMIsALoadInst(op->origin))
        pe_before_write(job, op->a->value, PE_ANY_SIZE);
    pe_forget_shared(job, PE_BY_THREAD);
    pe_keep(job, PE_STEP_COPY);
}

void pe_access(pe_job *job)
{
    pe_op *op = job->machine.op;
    if (op->code == PE_ACCESS && !pe_is_plain_access(op->origin))
        synchronise(job, op);
    else if (op->result)
        load(job, op);
    else
        store(job, op);
}

void pe_keep_opaque(pe_job *job)
{
    escape_operands(job);
    if (LLVMIsAVAArgInst(job->machine.op->origin))
        pe_forget_shared(job, PE_BY_CALL);
    pe_keep(job, PE_STEP_COPY);
}

void pe_move_bytes(pe_job *job, pe_value to, pe_value from, uint64_t size)
{
    if (!size || pe_copy(job, to, from, size))
        return;
    pe_before_read(job, from, size);
    pe_before_write(job, to, size);
    pe_add_step(job, PE_STEP_MOVE, (pe_value[]){to, from}, 2)->size = size;
    pe_copy_knowledge(job, to, from, size);
}

/* The intrinsics have a fourth argument that says whether they are volatile. */
static bool has_plain_size(const pe_job *job)
{
    return pe_is_number(pe_operand(job, 2)) &&
           (job->machine.op->operands.count < 4 || !pe_operand(job, 3).bits);
}

static bool move(pe_job *job, unsigned variant)
{
    (void)variant;
    if (!has_plain_size(job))
        return false;
    pe_move_bytes(job, pe_operand(job, 0), pe_operand(job, 1), pe_operand(job, 2).bits);
    return pe_give(job, pe_operand(job, 0));
}

static bool fill(pe_job *job, unsigned variant)
{
    (void)variant;
    pe_value to = pe_operand(job, 0), byte = pe_operand(job, 1);
    uint64_t size = pe_operand(job, 2).bits;
    if (!has_plain_size(job) || !pe_is_number(byte))
        return false;
    if (size && !pe_fill(job, to, size, byte.bits)) {
        pe_before_write(job, to, size);
        pe_add_step(job, PE_STEP_FILL, (pe_value[]){to, pe_number(byte.bits & 0xff)}, 2)->size =
            size;
    }
    return pe_give(job, to);
}

const pe_model pe_memory_models[] = {
    {"llvm.memcpy", NULL, move, 0},
    {"llvm.memmove", NULL, move, 0},
    {"llvm.memset", NULL, fill, 0},
    {"memcpy", "pppl", move, 0},
    {"memmove", "pppl", move, 0},
    {"memset", "ppil", fill, 0},
    {0},
};
