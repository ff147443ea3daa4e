/* Finds the basic block of a sample and numbers its values, each as a symbol plus a constant. The
 * registers at the sample then give those symbols that they hold. So an address is known even if
 * its base has since been stepped or overwritten, as long as some register has a copy. */
#include "sampler/vicinity.h"

#include "support/memory.h"
#include "x86/decode.h"

enum {
    REACH = 12,   /* instructions on each side of the sample */
    BEHIND = 256, /* bytes in which to look for jumps into the block */
    AHEAD = 1024,
    SETTLING = 32, /* bytes after which decoding from anywhere has fallen into step */
    SLOTS = 2 * REACH,
};

typedef struct value {
    unsigned symbol; /* 0 for a constant */
    uint64_t plus;
    int64_t slot; /* that it was loaded from, or 0 */
} value;

typedef struct found_access {
    lw_near_access access;
    value base, index;
} found_access;

typedef struct numbering {
    value registers[LW_SAMPLED_REGISTERS];
    value slots[SLOTS]; /* unoptimised code loads a pointer from its frame for every use */
    size_t slot_count;
    unsigned symbols;
    found_access accesses[2 * 2 * REACH];
    size_t count;
} numbering;

static bool decode_at(lw_code_span code, uint64_t address, x86_instruction *instruction)
{
    uint64_t offset = address - code.start;
    return offset < code.size && x86_decode(code.bytes + offset, code.size - offset, instruction);
}

static bool ends_block(const x86_instruction *instruction)
{
    ZydisInstructionCategory category = instruction->info.meta.category;
    return instruction->info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE ||
           category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT;
}

/* 0 unless it is a direct jump, branch or call. */
static uint64_t target_of(const x86_instruction *instruction, uint64_t address)
{
    return instruction->info.raw.imm[0].is_relative
               ? address + instruction->info.length + (uint64_t)instruction->info.raw.imm[0].value.s
               : 0;
}

/* The code before the sample, as far back as it is sure to have just run. */
typedef struct approach {
    uint64_t starts[BEHIND]; /* of instructions */
    size_t count;
    uint64_t leader; /* the last place where control may come in */
    bool follows_system_call;
} approach;

static void note_entry(approach *before, uint64_t entry, uint64_t next)
{
    if (entry <= next)
        before->leader = LW_MAX(before->leader, entry);
}

/* Whether decoding from `from` leads to `next`. */
static bool approach_from(lw_code_span code, uint64_t from, uint64_t next, approach *before)
{
    before->count = 0;
    before->leader = from == code.start ? from : LW_MIN(from + SETTLING, next);
    x86_instruction instruction;
    uint64_t at = from;
    for (; at < next && decode_at(code, at, &instruction); at += instruction.info.length) {
        before->starts[before->count++] = at;
        before->follows_system_call = instruction.info.mnemonic == ZYDIS_MNEMONIC_SYSCALL;
        note_entry(before, target_of(&instruction, at), next);
        if (ends_block(&instruction))
            note_entry(before, at + instruction.info.length, next);
    }
    return at == next;
}

static uint64_t find_first(lw_code_span code, uint64_t next, bool *follows_system_call)
{
    approach before;
    uint64_t from = next - LW_MIN(next - code.start, BEHIND);
    while (!approach_from(code, from, next, &before))
        from++;
    *follows_system_call = before.count && before.follows_system_call;
    x86_instruction instruction;
    for (uint64_t at = next; at < next + AHEAD && decode_at(code, at, &instruction);
         at += instruction.info.length)
        note_entry(&before, target_of(&instruction, at), next);
    for (size_t i = before.count - LW_MIN(before.count, REACH); i < before.count; i++)
        if (before.starts[i] >= before.leader)
            return before.starts[i];
    return next;
}

static int number_of(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15
               ? (int)(name - ZYDIS_REGISTER_RAX)
               : LW_NO_REGISTER;
}

static value unknown(numbering *values)
{
    return (value){.symbol = ++values->symbols};
}

static value value_of(numbering *values, ZydisRegister name, uint64_t after)
{
    if (name == ZYDIS_REGISTER_NONE || name == ZYDIS_REGISTER_RIP)
        return (value){.plus = name == ZYDIS_REGISTER_RIP ? after : 0};
    return number_of(name) == LW_NO_REGISTER ? unknown(values) : values->registers[number_of(name)];
}

static value moved(value from, int64_t by)
{
    return (value){from.symbol, .plus = from.plus + (uint64_t)by};
}

/* NULL unless the operand is in the frame. */
static value *slot_of(numbering *values, const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base != ZYDIS_REGISTER_RBP ||
        operand->mem.index != ZYDIS_REGISTER_NONE || operand->mem.disp.value >= 0)
        return NULL;
    for (size_t i = 0; i < values->slot_count; i++)
        if (values->slots[i].slot == operand->mem.disp.value)
            return &values->slots[i];
    if (values->slot_count == SLOTS)
        return NULL;
    value *added = &values->slots[values->slot_count++];
    *added = (value){unknown(values).symbol, .slot = operand->mem.disp.value};
    return added;
}

/* What the instruction leaves in its first operand, if that is a whole register. */
static value result_of(numbering *values, const x86_instruction *instruction, uint64_t after)
{
    const ZydisDecodedOperand *source = &instruction->operands[1];
    value old = value_of(values, instruction->operands[0].reg.value, after);
    const value *slot;
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
        return moved(old, 1);
    case ZYDIS_MNEMONIC_DEC:
        return moved(old, -1);
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        if (source->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return unknown(values);
        return moved(old, instruction->info.mnemonic == ZYDIS_MNEMONIC_ADD ? source->imm.value.s
                                                                           : -source->imm.value.s);
    case ZYDIS_MNEMONIC_LEA:
        return source->mem.index == ZYDIS_REGISTER_NONE
                   ? moved(value_of(values, source->mem.base, after), source->mem.disp.value)
                   : unknown(values);
    case ZYDIS_MNEMONIC_MOV:
        if (source->type == ZYDIS_OPERAND_TYPE_REGISTER)
            return value_of(values, source->reg.value, after);
        return (slot = slot_of(values, source)) ? *slot : unknown(values);
    default:
        return unknown(values);
    }
}

static void execute(numbering *values, const x86_instruction *instruction, uint64_t after)
{
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        value *slot = slot_of(values, operand);
        if (slot)
            slot->symbol = unknown(values).symbol;
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegister whole =
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);
        if (whole == ZYDIS_REGISTER_RBP)
            values->slot_count = 0;
        if (number_of(whole) != LW_NO_REGISTER)
            values->registers[number_of(whole)] = i == 0 && whole == operand->reg.value
                                                      ? result_of(values, instruction, after)
                                                      : unknown(values);
    }
}

/* A sample lacks the bases of segments. Pushes and calls are the thread's own. */
static bool is_known_access(const x86_instruction *instruction, const ZydisDecodedOperand *operand)
{
    ZydisInstructionCategory category = instruction->info.meta.category;
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && operand->size >= 8 &&
           instruction->info.address_width == 64 && operand->mem.segment != ZYDIS_REGISTER_FS &&
           operand->mem.segment != ZYDIS_REGISTER_GS && category != ZYDIS_CATEGORY_WIDENOP &&
           category != ZYDIS_CATEGORY_NOP && category != ZYDIS_CATEGORY_PREFETCH &&
           (operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
            operand->mem.base != ZYDIS_REGISTER_RSP);
}

/* It lacks masks too. Those of memcpy and the like select the first bytes. */
static uint32_t size_of(const x86_instruction *instruction, const ZydisDecodedOperand *operand)
{
    return instruction->info.avx.mask.reg > ZYDIS_REGISTER_K0 ? 1 : operand->size / 8U;
}

static void add_accesses(numbering *values, const x86_instruction *instruction, uint64_t at)
{
    for (unsigned i = 0; i < instruction->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (!is_known_access(instruction, operand) || values->count == LW_COUNT(values->accesses))
            continue;
        value base = value_of(values, operand->mem.base, at + instruction->info.length);
        values->accesses[values->count++] = (found_access){
            {at, .scale = operand->mem.scale, .displacement = (uint64_t)operand->mem.disp.value,
             .size = size_of(instruction, operand),
             .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
             .base_register = number_of(operand->mem.base), .base_slot = base.slot},
            base,
            value_of(values, operand->mem.index, 0)};
    }
}

static bool express(value wanted, const value *registers, lw_sampled_value *known)
{
    *known = (lw_sampled_value){LW_NO_REGISTER, wanted.plus};
    for (int i = 0; wanted.symbol && i < LW_SAMPLED_REGISTERS; i++)
        if (registers[i].symbol == wanted.symbol)
            *known = (lw_sampled_value){i, wanted.plus - registers[i].plus};
    return !wanted.symbol || known->from != LW_NO_REGISTER;
}

static bool only_looks(const x86_instruction *instruction)
{
    switch (instruction->info.mnemonic) {
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_MOVZX:
        return instruction->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_TEST:
        return true;
    default:
        return ends_block(instruction);
    }
}

/* Whether the next trip of a loop has the same addresses: unlike one that walks a list. */
static bool stays_put(const numbering *values)
{
    for (const found_access *found = values->accesses; found < values->accesses + values->count;
         found++) {
        int base = found->access.base_register;
        if (base != LW_NO_REGISTER && values->registers[base].symbol != found->base.symbol)
            return false;
    }
    return true;
}

static const lw_vicinity *conclude(numbering *values, const value *at_sample, bool is_waiting,
                                   uint64_t previous, lw_arena *arena)
{
    lw_near_access *known = LW_ARENA_NEW(arena, lw_near_access, values->count + 1);
    lw_vicinity vicinity = {known, .is_waiting = is_waiting};
    for (found_access *found = values->accesses; found < values->accesses + values->count; found++)
        if (express(found->base, at_sample, &found->access.base) &&
            express(found->index, at_sample, &found->access.index))
            known[vicinity.count++] = found->access;
        else if (found->access.instruction == previous && found->access.base_slot)
            vicinity.lost_load = previous;
    return lw_arena_copy(arena, &vicinity, sizeof vicinity);
}

const lw_vicinity *lw_decode_vicinity(lw_code_span code, uint64_t next, lw_arena *arena)
{
    x86_instruction instruction;
    if (!decode_at(code, next, &instruction))
        return NULL;
    bool is_waiting, is_idle = true;
    uint64_t first = find_first(code, next, &is_waiting), at = first, previous = 0;
    numbering values = {0};
    value at_sample[LW_SAMPLED_REGISTERS] = {{0}};
    for (int i = 0; i < LW_SAMPLED_REGISTERS; i++)
        values.registers[i] = unknown(&values);
    for (int left = REACH; left && decode_at(code, at, &instruction); left -= at > next) {
        for (int i = 0; at == next && i < LW_SAMPLED_REGISTERS; i++)
            at_sample[i] = values.registers[i];
        previous = at < next ? at : previous;
        add_accesses(&values, &instruction, at);
        execute(&values, &instruction, at + instruction.info.length);
        is_idle &= only_looks(&instruction);
        is_waiting |= instruction.info.mnemonic == ZYDIS_MNEMONIC_PAUSE ||
                      instruction.info.mnemonic == ZYDIS_MNEMONIC_SYSCALL ||
                      (is_idle && target_of(&instruction, at) == first && stays_put(&values));
        if (ends_block(&instruction))
            break;
        at += instruction.info.length;
    }
    return conclude(&values, at_sample, is_waiting, previous, arena);
}
