/* The processor does all but jumps, calls and returns, which only move an address. */
#include "verify/step.h"

#include "support/bits.h"
#include "verify/cpu.h"

#include <signal.h>

enum {
    MAX_STUBS = 1 << 15,
    ZERO_FLAG = 1 << 6,
};

bool lw_stepper_open(lw_stepper *stepper, lw_native_space *space)
{
    *stepper = (lw_stepper){
        .space = space,
        .stubs = LW_NEW(lw_stub, MAX_STUBS),
        .code = lw_cpu_open((size_t)MAX_STUBS * LW_STUB_CODE_SIZE),
    };
    return stepper->code;
}

static lw_step_outcome obstruct(lw_stepper *stepper, const char *obstacle)
{
    if (!stepper->space->obstacle)
        stepper->space->obstacle = obstacle;
    return LW_OUTCOME_OBSTACLE;
}

static const lw_stub *make_stub(lw_stepper *stepper, size_t size)
{
    if (stepper->stub_count == MAX_STUBS) {
        stepper->stub_count = 0;
        lw_map_clear(&stepper->by_address);
    }
    lw_stub *stub = &stepper->stubs[stepper->stub_count];
    uint8_t *code = stepper->code + stepper->stub_count * LW_STUB_CODE_SIZE;
    if (!lw_stub_make(stub, lw_pointer(lw_cpu.rip), size, code))
        return NULL;
    *lw_map_at(&stepper->by_address, lw_cpu.rip) = ++stepper->stub_count;
    return stub;
}

/* How many bytes at rip are code, up to the length of any instruction. */
static size_t fetch(lw_native_space *space)
{
    if (lw_space_touch(space, lw_cpu.rip, ZYDIS_MAX_INSTRUCTION_LENGTH) & PROT_EXEC)
        return ZYDIS_MAX_INSTRUCTION_LENGTH;
    bool is_code = lw_space_touch(space, lw_cpu.rip, 1) & PROT_EXEC;
    return is_code ? LW_PAGE_SIZE - lw_cpu.rip % LW_PAGE_SIZE : 0;
}

/* Finds out what there is at rip. Another run may have had other code at the same address. */
static lw_step_outcome arrive(lw_stepper *stepper)
{
    if (lw_cpu.rip == stepper->return_address)
        return LW_OUTCOME_RETURN;
    size_t size = fetch(stepper->space);
    if (stepper->space->obstacle)
        return LW_OUTCOME_OBSTACLE;
    if (!size)
        return LW_OUTCOME_ASTRAY;

    uint64_t place = lw_map_get(&stepper->by_address, lw_cpu.rip);
    const lw_stub *stub = place ? &stepper->stubs[place - 1] : NULL;
    if (!stub || stub->instruction.length > size ||
        memcmp(stub->bytes, lw_pointer(lw_cpu.rip), stub->instruction.length) != 0)
        stub = make_stub(stepper, size);
    stepper->next = stub;
    return LW_OUTCOME_ONWARD;
}

lw_step_outcome lw_stepper_start(lw_stepper *stepper, uint64_t return_address)
{
    stepper->return_address = return_address;
    return arrive(stepper);
}

lw_step_outcome lw_stepper_return(lw_stepper *stepper)
{
    uint64_t *stack = &lw_cpu.general[LW_X86_RSP];
    if (!(lw_space_touch(stepper->space, *stack, sizeof lw_cpu.rip) & PROT_READ))
        return LW_OUTCOME_FAULT;
    memcpy(&lw_cpu.rip, lw_pointer(*stack), sizeof lw_cpu.rip);
    *stack += sizeof lw_cpu.rip;
    return arrive(stepper);
}

/* Makes the memory of every access real. Returns how many come before one that must fault. */
static size_t prepare(lw_native_space *space, const lw_native_accesses *accesses)
{
    size_t allowed = accesses->count;
    for (size_t i = accesses->count; i--;) {
        const lw_native_access *access = &accesses->items[i];
        int needed = access->kind == LW_ACCESS_READ ? PROT_READ : PROT_WRITE;
        if (access->kind != LW_ACCESS_PREFETCH &&
            !(lw_space_touch(space, access->address, access->size) & needed))
            allowed = i;
    }
    return allowed;
}

static uint64_t relative_target(const lw_stub *stub)
{
    return lw_cpu.rip + (uint64_t)stub->instruction.raw.imm[0].value.s;
}

static bool is_transfer(const lw_stub *stub)
{
    ZydisInstructionCategory category = stub->instruction.meta.category;
    return category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_CALL ||
           category == ZYDIS_CATEGORY_RET;
}

static void transfer(const lw_stub *stub, const lw_native_accesses *accesses)
{
    uint64_t target, *stack = &lw_cpu.general[LW_X86_RSP];
    if (accesses->count && accesses->items[0].kind == LW_ACCESS_READ)
        memcpy(&target, lw_pointer(accesses->items[0].address), sizeof target);
    else if (stub->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
        target = lw_cpu.general[lw_general_number(stub->operands[0].reg.value)];
    else
        target = relative_target(stub);

    if (stub->instruction.meta.category == ZYDIS_CATEGORY_CALL) {
        *stack -= sizeof target;
        memcpy(lw_pointer(*stack), &lw_cpu.rip, sizeof target);
    } else if (stub->instruction.meta.category == ZYDIS_CATEGORY_RET) {
        *stack += sizeof target + stub->instruction.raw.imm[0].value.u;
    }
    lw_cpu.rip = target;
}

/* This and the next two return the signal raised, or 0. */
static int run_once(const lw_stub *stub)
{
    uint64_t saved = 0;
    if (stub->scratch != LW_NO_SCRATCH) {
        saved = lw_cpu.general[stub->scratch];
        lw_cpu.general[stub->scratch] = lw_cpu.rip;
    }
    int result = stub->extended ? lw_cpu_run_extended(stub->code) : lw_cpu_run(stub->code);
    if (stub->scratch != LW_NO_SCRATCH)
        lw_cpu.general[stub->scratch] = saved;
    if (result != LW_CPU_TAKEN)
        return result;
    lw_cpu.rip = relative_target(stub);
    return 0;
}

static bool repeats(const lw_stub *stub)
{
    return stub->instruction.meta.category == ZYDIS_CATEGORY_STRINGOP &&
           stub->instruction.attributes &
               (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
}

static uint64_t repeat_count(const lw_stub *stub)
{
    return lw_cpu.general[LW_X86_RCX] & lw_mask(stub->instruction.address_width);
}

/* Runs a string instruction with a count of one, and goes back to it if it is not done. */
static int run_iteration(const lw_stub *stub)
{
    uint64_t count = repeat_count(stub);
    lw_cpu.general[LW_X86_RCX] = 1;
    int signal = run_once(stub);
    lw_cpu.general[LW_X86_RCX] = count - 1;
    ZydisInstructionAttributes stopper =
        lw_cpu.flags & ZERO_FLAG ? ZYDIS_ATTRIB_HAS_REPNE : ZYDIS_ATTRIB_HAS_REPE;
    bool compares = stub->instruction.attributes & ZYDIS_ATTRIB_ACCEPTS_REPE;
    if (count > 1 && !(compares && stub->instruction.attributes & stopper))
        lw_cpu.rip -= stub->instruction.length;
    return signal;
}

static int run(const lw_stub *stub, const lw_native_accesses *accesses, size_t allowed)
{
    lw_cpu.rip += stub->instruction.length;
    if (!is_transfer(stub))
        return repeats(stub) && accesses->count ? run_iteration(stub) : run_once(stub);
    if (allowed < accesses->count)
        return SIGSEGV;
    transfer(stub, accesses);
    return 0;
}

static bool is_undefined(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
           mnemonic == ZYDIS_MNEMONIC_UD2;
}

static lw_step_outcome interpret(lw_stepper *stepper, int signal, lw_native_step *step,
                                 size_t allowed)
{
    ZydisMnemonic mnemonic = stepper->next->instruction.mnemonic;
    if (signal == SIGILL && !is_undefined(mnemonic))
        return obstruct(stepper, "this processor lacks one of its instructions");
    if ((signal != SIGSEGV && signal != SIGBUS) || mnemonic == ZYDIS_MNEMONIC_HLT)
        return LW_OUTCOME_TRAP;
    /* If the pages allow every access, then it was for alignment, and there is only one. */
    step->accesses.count = allowed < step->accesses.count ? allowed : 0;
    return LW_OUTCOME_FAULT;
}

static bool set_segment(const lw_stub *stub)
{
    if (stub->instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS)
        return lw_cpu_set_segment(lw_cpu.fs_base);
    return !(stub->instruction.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) ||
           lw_cpu_set_segment(lw_cpu.gs_base);
}

static lw_step_outcome execute(lw_stepper *stepper, lw_native_step *step)
{
    const lw_stub *stub = stepper->next;
    if (!stub)
        return obstruct(stepper, "it runs into bytes that are no instruction");
    if (stub->refusal)
        return obstruct(stepper, stub->refusal);
    if (!set_segment(stub))
        return obstruct(stepper, "its witness has a segment base that a process cannot have");

    step->size = stub->instruction.length;
    if (!repeats(stub) || repeat_count(stub))
        lw_operands_accesses(stub, &step->accesses);
    size_t allowed = prepare(stepper->space, &step->accesses);
    if (stepper->space->obstacle)
        return LW_OUTCOME_OBSTACLE;
    int signal = run(stub, &step->accesses, allowed);
    return signal ? interpret(stepper, signal, step, allowed) : arrive(stepper);
}

void lw_stepper_step(lw_stepper *stepper, lw_native_step *step)
{
    step->address = lw_cpu.rip;
    step->accesses.count = 0;
    step->outcome = execute(stepper, step);
}
