/* Compares the lifter with this processor: registers, defined flags, memory and faults. Operands at
 * the edge of a page show that each access has the right size. An argument multiplies the number
 * of cases. */
#include "forms.h"
#include "support/bits.h"
#include "support/hash.h"
#include "system_cases.h"
#include "x86/liveness.h"
#include "x86/rules.h"

#include <string.h>

enum {
    INSTANCES = 5,
    INSTANCES_WITH_IMMEDIATE = 20,
    STATES = 4, /* for each instance */
    SEQUENCES = 1500,
    MAX_SEQUENCE = 5,
};

typedef struct {
    snippet code;
    x86_instruction instructions[MAX_SEQUENCE];
    unsigned count;
    model lifted;
} trial;

static form_list forms;
static unsigned effort = 1, differences;
static struct {
    bool compared, lacking, differs;
} results[ZYDIS_MNEMONIC_MAX_VALUE + 1];

static bool is_shift(const ZydisDecodedInstruction *info)
{
    return (info->meta.category == ZYDIS_CATEGORY_SHIFT ||
            info->meta.category == ZYDIS_CATEGORY_ROTATE);
}

static unsigned shift_count(const x86_instruction *shift, const machine *before)
{
    const ZydisDecodedOperand *count = &shift->operands[shift->info.operand_count_visible - 1];
    uint64_t value = count->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? count->imm.value.u
                                                                 : before->slots[LW_X86_RCX];
    return value % (shift->info.operand_width == 64 ? 64 : 32);
}

static uint64_t undefined_flags(const x86_instruction *instruction, const machine *before)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (!is_shift(info))
        return info->cpu_flags->undefined;
    unsigned count = shift_count(instruction, before);
    uint64_t undefined = count > 1 ? ZYDIS_CPUFLAG_OF : 0;
    if (count && info->meta.category == ZYDIS_CATEGORY_SHIFT)
        undefined |= ZYDIS_CPUFLAG_AF | (count >= info->operand_width ? ZYDIS_CPUFLAG_CF : 0);
    return undefined;
}

static bool has_undefined_result(const x86_instruction *instruction, const machine *before)
{
    ZydisMnemonic mnemonic = instruction->info.mnemonic;
    return (mnemonic == ZYDIS_MNEMONIC_SHLD || mnemonic == ZYDIS_MNEMONIC_SHRD) &&
           shift_count(instruction, before) > instruction->info.operand_width;
}

static void report(const trial *test, const char *what, uint64_t before, uint64_t lifted,
                   uint64_t native)
{
    differences++;
    bool *reported = &results[test->instructions[test->count - 1].info.mnemonic].differs;
    if (*reported)
        return;
    *reported = true;
    for (size_t i = 0; i < test->code.size; i++)
        print_error("%02x ", test->code.bytes[i]);
    for (unsigned i = 0; i < test->count; i++) {
        char text[MAX_CODE];
        x86_disassemble(&test->instructions[i], text, sizeof text);
        print_error("%s; ", text);
    }
    print_error("%s was %#lx, and is %#lx where the processor has %#lx\n", what, before, lifted,
                native);
}

/* The model has run twice, with unknowns of all zeros and of all ones. */
typedef struct {
    machine before, lifted, other, native;
} runs;

static void compare(const trial *test, const char *what, uint64_t before, uint64_t lifted,
                    uint64_t other, uint64_t native)
{
    if ((lifted ^ native) & ~(lifted ^ other))
        report(test, what, before, lifted, native);
}

static bool is_defined(const trial *test, const runs *run, lw_x86_slot slot)
{
    if (slot >= LW_X86_SIGNIFICANDS)
        return (slot - LW_X86_SIGNIFICANDS) % LW_X86_STACK_DEPTH < run->native.x87_depth;
    const ZydisDecodedInstruction *last = &test->instructions[test->count - 1].info;
    if (slot == LW_X86_X87_CONDITION)
        return (last->fpu_flags->modified & ZYDIS_FPUFLAG_C3) && !last->cpu_flags->modified;
    return slot < LW_X86_CARRY || slot > LW_X86_DIRECTION;
}

static void compare_states(const trial *test, const runs *run, uint64_t undefined)
{
    const machine *before = &run->before, *lifted = &run->lifted, *other = &run->other,
                  *native = &run->native;
    compare(test, "rip", before->rip, lifted->rip, other->rip, native->rip);
    uint64_t flags = lw_x86_pack_flags(lifted->slots);
    compare(test, "rflags", lw_x86_pack_flags(before->slots), flags,
            flags ^ ((flags ^ lw_x86_pack_flags(other->slots)) | undefined),
            lw_x86_pack_flags(native->slots));
    for (unsigned slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        if (lifted->slots[slot] != native->slots[slot] && is_defined(test, run, slot))
            compare(test, lw_x86_describe_slot(slot).name, before->slots[slot], lifted->slots[slot],
                    other->slots[slot], native->slots[slot]);
    if (memcmp(lifted->data, native->data, PAGE) != 0)
        for (unsigned i = 0; i < PAGE; i++)
            compare(test, "a byte", before->data[i], lifted->data[i], other->data[i],
                    native->data[i]);
}

/* The model gets other values for the flags that the lifter holds to be dead. */
static void run_model(trial *test, runs *run)
{
    uint64_t dead = X86_STATUS_FLAGS & ~x86_live_flags(&test->lifted.program, CODE_ADDRESS);
    run->lifted = run->before;
    lw_x86_unpack_flags(lw_x86_pack_flags(run->before.slots) ^ dead, run->lifted.slots);
    run->other = run->lifted;
    model_run(&test->lifted, &run->lifted, 0);
    model_run(&test->lifted, &run->other, UINT64_MAX);
}

/* The ABI lets a call or a return change any flag. */
static bool drops_flags(const ZydisDecodedInstruction *info)
{
    return info->meta.category == ZYDIS_CATEGORY_CALL ||
           info->meta.category == ZYDIS_CATEGORY_RET ||
           (info->meta.category == ZYDIS_CATEGORY_UNCOND_BR && info->raw.modrm.rm == 5 &&
            info->raw.modrm.mod == 0);
}

/* Only some processors insist that the operands of the SHA extensions are aligned. */
static bool is_comparable(const x86_instruction *instruction, const runs *run)
{
    outcome lifted = run->lifted.outcome;
    if (lifted == REFUSED && instruction->info.meta.category == ZYDIS_CATEGORY_SHA)
        return false;
    return lifted != STOPPED && lifted != WENT_ASTRAY &&
           !has_undefined_result(instruction, &run->before);
}

/* To the processor, ud2 is illegal and hlt is privileged. */
static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
           mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
           mnemonic == ZYDIS_MNEMONIC_HLT;
}

static void check_once(uint64_t *seed, trial *test, uint64_t undefined)
{
    static runs run;
    const x86_instruction *last = &test->instructions[test->count - 1];
    ZydisMnemonic mnemonic = last->info.mnemonic;
    random_machine(seed, &run.before, last);
    run_model(test, &run);
    if (!is_comparable(last, &run))
        return;
    run.native = run.before;
    /* A gather that faults part of the way reports a step first. */
    bool resumes =
        last->info.meta.category == ZYDIS_CATEGORY_AVX2GATHER && run.lifted.outcome != COMPLETED;
    native_run(&run.native, &test->code, test->count + resumes);

    bool always_traps = is_trap(mnemonic);
    if (always_traps && run.native.outcome != COMPLETED)
        run.native.outcome = TRAPPED;
    if (run.native.outcome == ILLEGAL) {
        results[mnemonic].lacking = true;
    } else if (run.native.outcome != run.lifted.outcome) {
        report(test, "the outcome", 0, run.lifted.outcome, run.native.outcome);
    } else if (run.native.outcome == COMPLETED || always_traps) {
        results[mnemonic].compared = true;
        undefined |=
            drops_flags(&last->info) ? X86_STATUS_FLAGS : undefined_flags(last, &run.before);
        if (!always_traps)
            compare_states(test, &run, undefined);
    }
}

static void check(uint64_t *seed, trial *test, uint64_t undefined)
{
    model_load(&test->lifted, &test->code);
    model_lift(&test->lifted);
    for (unsigned i = 0; i < STATES; i++)
        check_once(seed, test, undefined);
    model_free(&test->lifted);
}

static void check_form(const form *shape)
{
    uint64_t seed = shape->key;
    for (unsigned i = 0, count = INSTANCES; i < count * effort; i++) {
        trial test = {.count = 1};
        append_instance(&seed, shape, &test.code, test.instructions);
        if (is_system_move(test.instructions))
            return;
        if (test.instructions[0].info.raw.imm[0].size == 8)
            count = INSTANCES_WITH_IMMEDIATE;
        check(&seed, &test, 0);
    }
}

static void require_case(ZydisMnemonic mnemonic)
{
    if (mnemonic == ZYDIS_MNEMONIC_INVALID || results[mnemonic].compared ||
        has_system_case(mnemonic))
        return;
    print_message("%s: %s\n", ZydisMnemonicGetString(mnemonic),
                  results[mnemonic].lacking ? "skipped, as this processor lacks it" : "no case");
    differences += !results[mnemonic].lacking;
}

static void set_up(void)
{
    if (!__builtin_cpu_supports("avx")) {
        print_message("skipped, as this processor lacks AVX\n");
        skip();
    }
    native_set_up();
    differences = 0;
}

static void every_form_agrees_with_the_processor(void **state)
{
    (void)state;
    set_up();
    LW_EACH (shape, forms)
        if (!has_system_case(shape->mnemonic))
            check_form(shape);
    for (const x86_rule *const *family = x86_families; *family; family++)
        for (const x86_rule *rule = *family; rule->lift; rule++) {
            require_case(rule->mnemonic);
            require_case(rule->vex_mnemonic);
        }
    assert_int_equal(differences, 0);
}

static bool suits_sequences(const x86_instruction *instruction, bool vectors)
{
    const ZydisDecodedInstruction *info = &instruction->info;
    if (is_system_move(instruction))
        return false;
    for (unsigned i = 0; i < info->operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            return false;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT) {
            ZydisRegister name = operand->reg.value;
            ZydisRegister whole =
                ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
            if (!whole || ZydisRegisterGetId(whole) > (vectors ? 3 : 2))
                return false;
        }
    }
    return true;
}

static bool has_mnemonic(const x86_rule *family, ZydisMnemonic mnemonic)
{
    for (; family->lift; family++)
        if (family->mnemonic == mnemonic || family->vex_mnemonic == mnemonic)
            return true;
    return false;
}

/* Appends an instruction that uses few registers, and reads no flag that is undefined. */
static bool try_to_extend(uint64_t *seed, trial *test, const form *shape, uint64_t *undefined)
{
    snippet code = test->code;
    x86_instruction *instruction = &test->instructions[test->count];
    const ZydisDecodedInstruction *info = &instruction->info;
    for (unsigned attempts = 0; attempts < 64; attempts++) {
        code.size = test->code.size;
        append_instance(seed, shape, &code, instruction);
        if (!suits_sequences(instruction, shape->map > 0) || (info->cpu_flags->tested & *undefined))
            continue;
        const ZydisAccessedFlags *flags = info->cpu_flags;
        if (is_shift(info))
            *undefined |= ZYDIS_CPUFLAG_OF | ZYDIS_CPUFLAG_AF |
                          (info->operand_width < 32 ? ZYDIS_CPUFLAG_CF : 0);
        else
            *undefined =
                (*undefined & ~(flags->modified | flags->set_0 | flags->set_1)) | flags->undefined;
        test->code = code;
        test->count++;
        return true;
    }
    return false;
}

static void check_sequences(uint64_t seed, const x86_rule *const *families)
{
    form_list chosen = {0};
    LW_EACH (shape, forms)
        for (const x86_rule *const *family = families; *family; family++)
            if ((shape->modrm >= 0xc0 || shape->mnemonic == ZYDIS_MNEMONIC_LEA ||
                 (shape->opcode & 0xfe) == 0x98) &&
                has_mnemonic(*family, shape->mnemonic) && shape->mnemonic != ZYDIS_MNEMONIC_SHLD &&
                shape->mnemonic != ZYDIS_MNEMONIC_SHRD)
                LW_PUSH(chosen, *shape);
    assert_true(chosen.count > 0);
    for (unsigned i = 0; chosen.count && i < SEQUENCES * effort; i++) {
        trial test = {0};
        uint64_t undefined = 0;
        for (unsigned length = 2 + random_below(&seed, MAX_SEQUENCE - 1); test.count < length;)
            try_to_extend(&seed, &test, &chosen.items[random_below(&seed, chosen.count)],
                          &undefined);
        check(&seed, &test, undefined);
    }
    free(chosen.items);
}

static void conditions_follow_float_comparisons(void **state)
{
    (void)state;
    set_up();
    uint64_t seed = 3;
    for (unsigned i = 0; i < 16 * INSTANCES * effort; i++) {
        /* ucomiss xmm0, xmm1 or fucomi st1, and then setcc al */
        trial test = {.code = parse_snippet(i / 16 % 2 ? "db e9 0f 90 c0" : "0f 2e c1 0f 90 c0"),
                      .count = 2};
        uint8_t *set = test.code.bytes + test.code.size - 3;
        set[1] += i % 16;
        assert_true(x86_decode(test.code.bytes, test.code.size, &test.instructions[0]));
        assert_true(x86_decode(set, 3, &test.instructions[1]));
        check(&seed, &test, 0);
    }
    assert_int_equal(differences, 0);
}

/* Within a block, the terms of one instruction are simplified together with those of the next. */
static void sequences_agree_with_the_processor(void **state)
{
    (void)state;
    set_up();
    check_sequences(1, (const x86_rule *[]){x86_move_rules, x86_arithmetic_rules, x86_shift_rules,
                                            x86_multiply_rules, x86_bit_rules, NULL});
    check_sequences(2, (const x86_rule *[]){x86_vector_move_rules, x86_vector_integer_rules,
                                            x86_vector_shuffle_rules, NULL});
    assert_int_equal(differences, 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_agrees_with_the_processor),
        cmocka_unit_test(sequences_agree_with_the_processor),
        cmocka_unit_test(conditions_follow_float_comparisons),
    };
    effort = count > 1 ? strtoul(arguments[1], NULL, 10) : 1;
    forms = all_forms();
    print_message("%zu forms\n", forms.count);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(forms.items);
    return failures;
}
