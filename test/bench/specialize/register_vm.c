/* A register machine that dispatches with a computed goto. Its program is a checksum of an array.
 */
#include <stdint.h>

enum opcode {
    SET,
    LOAD,
    ADD,
    ADD_CONSTANT,
    XOR,
    AND,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    JUMP_IF_LESS,
    JUMP,
    RETURN,
};

typedef struct instruction {
    uint8_t opcode, a, b, c;
    int32_t constant;
} instruction;

enum {
    COUNT,
    INDEX,
    LOW,
    HIGH,
    WORD,
    SPARE,
    MASK,
};

const instruction checksum[] = {
    {SET, INDEX, 0, 0, 0},
    {SET, LOW, 0, 0, 1},
    {SET, HIGH, 0, 0, 0},
    {SET, MASK, 0, 0, 1023},
    {JUMP, 0, 0, 0, 15},
    {AND, SPARE, INDEX, MASK, 0},
    {LOAD, WORD, SPARE, 0, 0},
    {SHIFT_LEFT, SPARE, WORD, 0, 13},
    {XOR, WORD, WORD, SPARE, 0},
    {SHIFT_RIGHT, SPARE, WORD, 0, 7},
    {XOR, WORD, WORD, SPARE, 0},
    {ADD, LOW, LOW, WORD, 0},
    {XOR, HIGH, HIGH, LOW, 0},
    {ADD, HIGH, HIGH, INDEX, 0},
    {ADD_CONSTANT, INDEX, INDEX, 0, 1},
    {JUMP_IF_LESS, 0, INDEX, COUNT, 5},
    {XOR, LOW, LOW, HIGH, 0},
    {RETURN, LOW, 0, 0, 0},
};

const instruction other[] = {
    {SET, INDEX, 0, 0, 0},
    {ADD_CONSTANT, INDEX, INDEX, 0, 3},
    {JUMP_IF_LESS, 0, INDEX, COUNT, 1},
    {RETURN, INDEX, 0, 0, 0},
};

uint64_t run(const instruction *code, const uint64_t *memory, uint64_t count)
{
    static const void *const handlers[] = {
        &&set,        &&load,        &&add,          &&add_constant, &&exclusive_or, &&both,
        &&shift_left, &&shift_right, &&jump_if_less, &&jump,         &&leave,
    };
    uint64_t registers[16] = {count};
    const instruction *next = code, *now;
#define DISPATCH goto *handlers[(now = next++)->opcode]
    DISPATCH;
set:
    registers[now->a] = now->constant;
    DISPATCH;
load:
    registers[now->a] = memory[registers[now->b]];
    DISPATCH;
add:
    registers[now->a] = registers[now->b] + registers[now->c];
    DISPATCH;
add_constant:
    registers[now->a] = registers[now->b] + now->constant;
    DISPATCH;
exclusive_or:
    registers[now->a] = registers[now->b] ^ registers[now->c];
    DISPATCH;
both:
    registers[now->a] = registers[now->b] & registers[now->c];
    DISPATCH;
shift_left:
    registers[now->a] = registers[now->b] << now->constant;
    DISPATCH;
shift_right:
    registers[now->a] = registers[now->b] >> now->constant;
    DISPATCH;
jump_if_less:
    if (registers[now->b] < registers[now->c])
        next = code + now->constant;
    DISPATCH;
jump:
    next = code + now->constant;
    DISPATCH;
leave:
    return registers[now->a];
}

uint64_t by_hand(const uint64_t *memory, uint64_t count)
{
    uint64_t low = 1, high = 0;
    for (uint64_t index = 0; index < count; index++) {
        uint64_t word = memory[index & 1023];
        word ^= word << 13;
        word ^= word >> 7;
        low += word;
        high = (high ^ low) + index;
    }
    return low ^ high;
}
