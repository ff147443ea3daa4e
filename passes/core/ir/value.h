/* Values as lists of parts: how each type is divided, and how the parts lie in memory. */
#ifndef LINEWISE_IR_VALUE_H
#define LINEWISE_IR_VALUE_H

#include "ir/ir.h"

/* We do not express a value with more parts than this. */
enum {
    LW_IR_MAX_PARTS = 1024
};

#define LW_IR_UNKNOWN ((lw_ir_value){0})

/* A value whose parts are still to be filled in. */
lw_ir_value lw_ir_new(const lw_ir_reader *reader, unsigned count);
lw_ir_value lw_ir_single(const lw_ir_reader *reader, lw_term *part);

/* The parts of `first`, then those of `second`. Unknown if either is. */
lw_ir_value lw_ir_join(const lw_ir_reader *reader, lw_ir_value first, lw_ir_value second);

/* Piece `index` of a value that is made of `pieces` equal ones. */
lw_ir_value lw_ir_piece(lw_ir_value value, unsigned index, unsigned pieces);

/* The bits in all its parts. */
unsigned lw_ir_width(lw_ir_value value);

/* `width` bits from bit `low` up, as an integer. Bits beyond the value's end are zero. */
lw_ir_value lw_ir_bits(const lw_ir_reader *reader, lw_ir_value value, unsigned low, unsigned width);

/* The width of an integer, a pointer or a floating-point number, however wide; otherwise 0. */
unsigned lw_ir_number_width(LLVMTargetDataRef layout, LLVMTypeRef type);

/* A vector's length and the type of its elements. Any other type is one lane of itself. */
unsigned lw_ir_lane_count(LLVMTypeRef type);
LLVMTypeRef lw_ir_lane_type(LLVMTypeRef type);

/* The fields of a struct or the elements of an array; there are none in any other type. */
uint64_t lw_ir_field_count(LLVMTypeRef type);
LLVMTypeRef lw_ir_field_type(LLVMTypeRef type, uint64_t index);
uint64_t lw_ir_field_offset(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t index);

/* More than LW_IR_MAX_PARTS if we cannot express the type. `void` has none. */
unsigned lw_ir_part_count(LLVMTargetDataRef layout, LLVMTypeRef type);

/* Also the way to learn the widths of a type's parts. */
lw_ir_value lw_ir_zero(const lw_ir_reader *reader, LLVMTypeRef type);

/* The bits of `value` as a number or a vector of `type`. */
lw_ir_value lw_ir_reinterpret(const lw_ir_reader *reader, lw_ir_value value, LLVMTypeRef type);

/* Little-endian memory, reached 1 to 8 whole bytes at a time. */
typedef struct lw_ir_memory {
    lw_term *(*load)(void *context, uint64_t offset, unsigned width);
    void (*store)(void *context, uint64_t offset, lw_term *value);
    void *context;
} lw_ir_memory;

/* These are for types that we can express. The padding between fields is not touched. */
lw_ir_value lw_ir_load(const lw_ir_reader *reader, const lw_ir_memory *memory, uint64_t offset,
                       LLVMTypeRef type);
void lw_ir_store(const lw_ir_reader *reader, const lw_ir_memory *memory, uint64_t offset,
                 LLVMTypeRef type, lw_ir_value value);

#endif
