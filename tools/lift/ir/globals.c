/* The addresses of globals, and the bytes and fixups of constants. */
#include "lift/ir/body.h"

#include "bridge/debug.h"
#include "bridge/values.h"
#include "program/names.h"
#include "term/linear.h"

static lw_term *block_address(lw_ir_program *program, lw_terms *terms, LLVMValueRef constant)
{
    int64_t offset;
    lw_error error;
    LLVMValueRef function = LLVMGetBlockAddressFunction(constant);
    lw_ir_symbol *symbol = lw_ir_symbol_of(program, function, &offset);
    if (!symbol || symbol->value != function ||
        !lw_ir_read_body(program, symbol, NULL, NULL, &error))
        return NULL;
    uint32_t start = lw_ir_block_start(program, LLVMGetBlockAddressBasicBlock(constant));
    return lw_region_address(terms, &program->base, symbol->global.region, start);
}

static lw_term *global_address(lw_ir_program *program, lw_terms *terms, LLVMValueRef global)
{
    int64_t offset;
    const lw_ir_symbol *symbol = lw_ir_symbol_of(program, global, &offset);
    return symbol ? lw_region_address(terms, &program->base, symbol->global.region, offset) : NULL;
}

lw_ir_value lw_ir_address(lw_ir_program *program, const lw_ir_reader *reader, LLVMValueRef constant)
{
    if (lw_ir_scalar_width(reader->layout, LLVMTypeOf(constant)) != 64)
        return LW_IR_UNKNOWN;
    lw_term *address = (LLVMIsABlockAddress(constant) ? block_address : global_address)(
        program, reader->terms, constant);
    return address ? lw_ir_single(reader, address) : LW_IR_UNKNOWN;
}

/* A constant's initialiser on its way into bytes. */
typedef struct image {
    lw_ir_program *program;
    lw_ir_reader reader;
    uint32_t region;
    uint8_t *bytes;
    LW_VECTOR(lw_fixup) fixups;
    bool is_inexpressible;
} image;

static lw_ir_value leaf(void *context, LLVMValueRef constant)
{
    image *contents = context;
    return lw_ir_address(contents->program, &contents->reader, constant);
}

/* Adds `fixup`, if `address` is a region's plus a constant. */
static bool add_fixup(image *contents, lw_fixup fixup, lw_term *address)
{
    uint64_t addend;
    lw_term *base = lw_split_constant(address, &addend);
    if (!base || base->op != LW_OP_SYMBOL)
        return false;
    fixup.target = base->symbol->index;
    fixup.addend = (int64_t)addend;
    LW_PUSH(contents->fixups, fixup);
    return true;
}

static bool add_relative_fixup(image *contents, uint64_t offset, uint8_t size, lw_term *distance)
{
    lw_terms *terms = contents->reader.terms;
    lw_term *field =
        lw_region_address(terms, &contents->program->base, contents->region, (int64_t)offset);
    lw_fixup fixup = {.offset = offset, .size = size, .relative = true};
    return distance->width == 64 && add_fixup(contents, fixup, lw_add(terms, distance, field));
}

static void store(void *context, uint64_t offset, lw_term *value)
{
    image *contents = context;
    if (lw_is_const(value))
        memcpy(contents->bytes + offset, &value->value, value->width / 8);
    else if (!add_fixup(contents, (lw_fixup){.offset = offset, .size = 8}, value) &&
             !add_relative_fixup(contents, offset, 8, value))
        contents->is_inexpressible = true;
}

/* The entries of a relative table are distances, cut to 32 bits. */
static bool write_short_distance(image *contents, uint64_t offset, LLVMValueRef constant)
{
    if (!LLVMIsAConstantExpr(constant) || LLVMGetConstOpcode(constant) != LLVMTrunc ||
        lw_ir_scalar_width(contents->reader.layout, LLVMTypeOf(constant)) != 32)
        return false;
    lw_ir_value distance = lw_ir_operand(&contents->reader, LLVMGetOperand(constant, 0));
    return distance.count == 1 && !lw_is_const(distance.parts[0]) &&
           add_relative_fixup(contents, offset, 4, distance.parts[0]);
}

static void write_constant(image *contents, uint64_t offset, LLVMValueRef constant)
{
    const lw_ir_reader *reader = &contents->reader;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (LLVMIsAConstantDataSequential(constant)) {
        size_t size;
        const void *data = lw_llvm_constant_data(constant, &size);
        memcpy(contents->bytes + offset, data, size);
    } else if (lw_ir_field_count(type)) {
        for (uint64_t i = 0; i < lw_ir_field_count(type); i++)
            write_constant(contents, offset + lw_ir_field_offset(reader->layout, type, i),
                           LLVMGetAggregateElement(constant, i));
    } else if (!write_short_distance(contents, offset, constant)) {
        lw_ir_value value = lw_ir_operand(reader, constant);
        contents->is_inexpressible |= !value.parts;
        if (value.parts)
            lw_ir_store(reader, &(lw_ir_memory){.store = store, .context = contents}, offset, type,
                        value);
    }
}

/* False if the initialiser is more than bytes and fixups can say. */
static bool fill_in_constant(lw_ir_program *program, lw_ir_symbol *symbol)
{
    const uint64_t max_size = UINT64_C(1) << 30;
    lw_global *global = &symbol->global;
    if (global->size > max_size)
        return false;
    lw_arena scratch = {0};
    image contents = {
        .program = program,
        .reader = {lw_terms_new(), &scratch, symbol->unit->layout, leaf, &contents},
        .region = global->region,
        .bytes = lw_arena_allocate(&program->arena, global->size),
    };
    write_constant(&contents, 0, LLVMGetInitializer(symbol->value));
    if (!contents.is_inexpressible) {
        global->bytes = contents.bytes;
        global->fixup_count = contents.fixups.count;
        global->fixups = lw_arena_copy(&program->arena, contents.fixups.items,
                                       contents.fixups.count * sizeof(lw_fixup));
    }
    free(contents.fixups.items);
    lw_terms_free(contents.reader.terms);
    lw_arena_free(&scratch);
    return !contents.is_inexpressible;
}

/* A constant that we cannot read is a variable: its contents are unknown. */
const lw_global *lw_ir_describe_global(lw_ir_program *program, lw_ir_symbol *symbol)
{
    lw_global *global = &symbol->global;
    if (symbol->is_described)
        return global;
    symbol->is_described = true;
    char *name = lw_demangle_name(global->name);
    global->name = lw_arena_string(&program->arena, name);
    free(name);
    if (!LLVMIsAGlobalVariable(symbol->value))
        return global;
    lw_error error;
    bool is_readable = lw_ir_read_on(program, symbol->unit, NULL, NULL, &error);
    if (is_readable)
        global->type = lw_ir_source_type(program, lw_llvm_global_type(symbol->value));
    if (global->kind == LW_GLOBAL_CONSTANT &&
        !(is_readable && global->size && fill_in_constant(program, symbol)))
        global->kind = LW_GLOBAL_VARIABLE;
    return global;
}
