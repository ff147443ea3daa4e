/* What the processor cannot confirm: the accesses as we list them, the shape and the cost of the
 * lifted code, fixups, and instructions that a test cannot run. */
#include "machine.h"
#include "system_cases.h"
#include "x86/x86.h"

#include <string.h>
#include <sys/syscall.h>

enum {
    MIDDLE = DATA_ADDRESS + PAGE / 2,
    TEXT_SIZE = 512,
};

static model lifted;
static machine state;

static void load(const char *text)
{
    snippet code = parse_snippet(text);
    model_free(&lifted);
    model_load(&lifted, &code);
    state = (machine){.slots = {[LW_X86_RAX] = SYS_getpid,
                                [LW_X86_RCX] = 2,
                                [LW_X86_RBX] = MIDDLE,
                                [LW_X86_RSI] = MIDDLE + 32,
                                [LW_X86_RDI] = MIDDLE + 64,
                                [LW_X86_RSP] = MIDDLE + 128}};
}

static void run(void)
{
    model_lift(&lifted);
    model_run(&lifted, &state, 0);
}

static void accesses_follow_the_conventions(void **unused)
{
    (void)unused;
    static const struct {
        const char *code, *accesses;
    } cases[] = {
        {"48 01 03", "rmw8@0 "},               /* add [rbx], rax */
        {"48 39 03", "r8@0 "},                 /* cmp [rbx], rax */
        {"87 03", "rmw4@0 "},                  /* xchg [rbx], eax */
        {"f0 0f b1 0b", "rmw4@0 "},            /* lock cmpxchg [rbx], ecx, which fails */
        {"48 0f c7 0b", "rmw16@0 "},           /* cmpxchg16b [rbx] */
        {"0f 44 03", "r4@0 "},                 /* cmovz eax, [rbx], which does not move */
        {"0f 94 03", "w1@0 "},                 /* setz [rbx] */
        {"ff 33", "r8@0 w8@120 "},             /* push [rbx] */
        {"8f 04 24", "r8@128 w8@136 "},        /* pop [rsp] */
        {"ff 13", "r8@0 w8@120 "},             /* call [rbx] */
        {"c3", "r8@128 "},                     /* ret */
        {"0f ab 03", "rmw4@4 "},               /* bts [rbx], eax, for bit 39 */
        {"48 f7 d8 48 0f a3 03", "r8@-8 "},    /* neg rax; bt [rbx], rax */
        {"f3 48 a5", "r8@32 w8@64 "},          /* rep movsq: the first iteration */
        {"a6", "r1@32 r1@64 "},                /* cmpsb */
        {"31 c9 f3 aa", ""},                   /* xor ecx, ecx; rep stosb */
        {"48 8d 03 0f 1f 03", ""},             /* lea rax, [rbx]; nop [rbx] */
        {"0f 18 0b", "prefetch1@0 "},          /* prefetcht0 [rbx] */
        {"c5 fe 7f 03", "w32@0 "},             /* vmovdqu [rbx], ymm0 */
        {"0f 17 03", "w8@0 "},                 /* movhps [rbx], xmm0 */
        {"db 2b db 3b", "r10@0 w10@0 "},       /* fld tbyte [rbx]; fstp tbyte [rbx] */
        {"c4 e2 71 8c 03", "r4@4 r4@8 "},      /* vpmaskmovd xmm0, xmm1, [rbx] */
        {"c4 e2 71 90 04 93", "r4@12 r4@-4 "}, /* vpgatherdd xmm0, [rbx + 4 * xmm2], xmm1 */
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        load(cases[i].code);
        state.slots[lw_x86_vector_slot(1, 0)] = UINT64_C(1) << 63;
        state.slots[lw_x86_vector_slot(1, 1)] = UINT64_C(1) << 31;
        state.slots[lw_x86_vector_slot(2, 0)] = UINT64_C(3) << 32;
        state.slots[lw_x86_vector_slot(2, 1)] = UINT32_MAX;
        run();
        assert_int_equal(state.outcome, COMPLETED);
        assert_string_equal(state.accesses, cases[i].accesses);
    }
}

/* The names of the block's operations on values, but for changes of width. */
static void list_operations(char text[TEXT_SIZE])
{
    char *next = text;
    *next = '\0';
    for (size_t i = 0; i < lifted.block->uop_count; i++) {
        unsigned op = lifted.block->uops[i].operation.op;
        op = op == LW_UOP_ADD_CONST ? LW_OP_ADD : op;
        if (op < LW_OP_COUNT && (op < LW_OP_ZEXT || op > LW_OP_CONCAT))
            next = stpcpy(stpcpy(next, lw_ops[op].name), " ");
    }
}

static void blocks_compute_what_a_person_would_write(void **unused)
{
    (void)unused;
    /* Both arms of each branch are a ret, which needs no flag. */
    static const struct {
        const char *code, *operations;
    } cases[] = {
        {"39 f7 7c 00 c3", "slt "},                /* cmp edi, esi; jl */
        {"39 f7 7e 00 c3", "slt "},                /* cmp edi, esi; jle */
        {"48 39 f7 77 00 c3", "ult "},             /* cmp rdi, rsi; ja */
        {"83 ff 09 76 00 c3", "ult "},             /* cmp edi, 9; jbe */
        {"85 ff 7f 00 c3", "slt "},                /* test edi, edi; jg */
        {"48 85 ff 78 00 c3", "slt "},             /* test rdi, rdi; js */
        {"48 ff cf 75 00 c3", "eq add "},          /* dec rdi; jnz */
        {"48 01 f7 31 d7 eb 00 c3", "add xor "},   /* add rdi, rsi; xor edi, edx; jmp */
        {"66 0f 2e c1 77 00 c3", "flt "},          /* ucomisd xmm0, xmm1; ja */
        {"31 d2 f7 f6 eb 00 c3", "eq urem udiv "}, /* xor edx, edx; div esi; jmp */
        {"48 99 48 f7 fe eb 00 c3", "eq eq eq and srem sdiv "}, /* cqo; idiv rsi; jmp */
        {"99 f7 fe eb 00 c3", "eq eq eq and srem sdiv "},       /* cdq; idiv esi; jmp */
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        char operations[TEXT_SIZE];
        load(cases[i].code);
        model_lift(&lifted);
        list_operations(operations);
        assert_string_equal(operations, cases[i].operations);
    }
}

static void flags_reach_a_later_block(void **unused)
{
    (void)unused;
    load("39 c1 74 02 72 00 c3"); /* cmp ecx, eax; jz; jb; ret */
    run();
    assert_int_equal(state.rip, CODE_ADDRESS + 4);
    assert_int_equal(state.slots[LW_X86_CARRY], 1);
}

static void code_after_a_call_that_never_returns_is_ignored(void **unused)
{
    (void)unused;
    static const char *const cases[] = {
        "e8 02 00 00 00 72 00 0f 0b",             /* call; jb; ud2 */
        "e8 02 00 00 00 72 00 ff 25 00 00 00 00", /* call; jb; jmp [rip], as in the PLT */
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        load(cases[i]);
        run();
        assert_int_equal(state.rip, CODE_ADDRESS + 7);
    }
}

static void run_with_fixup(const char *code, lw_fixup fixup)
{
    load(code);
    fixup.offset += CODE_ADDRESS;
    fixup.target = 1;
    lifted.program.loads_low = true;
    lifted.function.fixups = lw_arena_copy(&lifted.arena, &fixup, sizeof fixup);
    lifted.function.fixup_count = 1;
    run();
}

static void fixups_replace_their_fields(void **unused)
{
    (void)unused;
    /* mov dword [rip + field], 7: the immediate comes between the field and the end. */
    run_with_fixup("c7 05 00 00 00 00 07 00 00 00", (lw_fixup){2, 4, true, .addend = PAGE / 2 - 8});
    assert_string_equal(state.accesses, "w4@0 ");
    run_with_fixup("8b 04 8d 00 00 00 00",
                   (lw_fixup){3, 4, .addend = PAGE / 2}); /* [4 * rcx + field] */
    assert_string_equal(state.accesses, "r4@8 ");
    run_with_fixup("b8 00 00 00 00", (lw_fixup){1, 4, .addend = 5}); /* mov eax, field */
    assert_int_equal(state.slots[LW_X86_RAX], DATA_ADDRESS + 5);
    run_with_fixup("48 b8 00 00 00 00 00 00 00 00", (lw_fixup){2, 8, .addend = -5}); /* movabs */
    assert_int_equal(state.slots[LW_X86_RAX], DATA_ADDRESS - 5);
    run_with_fixup("e8 00 00 00 00", (lw_fixup){1, 4, true, .addend = 12}); /* call */
    assert_int_equal(state.rip, lw_location_at(1, 16));
    run_with_fixup("b8 00 00 00 00", (lw_fixup){.size = 4}); /* over the opcode */
    assert_int_equal(state.end, LW_END_UNKNOWN_INSTRUCTION);
}

static void list_unknowns(const machine *other, char text[TEXT_SIZE])
{
    char *next = text;
    for (unsigned slot = 0; slot < LW_X86_SLOT_COUNT; slot++)
        if (state.slots[slot] != other->slots[slot])
            next = stpcpy(stpcpy(next, lw_x86_describe_slot(slot).name), " ");
    stpcpy(next, memcmp(state.data, other->data, PAGE) != 0 ? "memory" : "");
}

static void system_instructions_do_as_the_manual_says(void **unused)
{
    (void)unused;
    for (const system_case *row = system_cases; row->code; row++) {
        load(row->code);
        machine other = state;
        model_lift(&lifted);
        model_run(&lifted, &state, 1);
        model_run(&lifted, &other, 2);
        char unknowns[TEXT_SIZE];
        list_unknowns(&other, unknowns);
        assert_int_equal(state.outcome, COMPLETED);
        assert_string_equal(state.accesses, row->accesses);
        assert_string_equal(unknowns, row->unknowns);
        assert_int_equal(state.effects, row->effects);
    }
}

static void segment_bases_can_be_set(void **unused)
{
    (void)unused;
    load("f3 48 0f ae d3 64 8a 41 01"); /* wrfsbase rbx; mov al, fs:[rcx + 1] */
    run();
    assert_string_equal(state.accesses, "r1@3 ");
    load("b9 01 01 00 c0 89 f0 0f 30 65 8a 02"); /* wrmsr of esi to GS.base; mov al, gs:[rdx] */
    run();
    assert_string_equal(state.accesses, "r1@32 ");
}

static void stops_name_their_cause(void **unused)
{
    (void)unused;
    static const struct {
        const char *code;
        lw_end end;
        const char *detail;
    } cases[] = {
        {"62 f1 7d 48 fe c1", LW_END_UNKNOWN_INSTRUCTION, "vpaddd zmm0, zmm0, zmm1"},
        {"0f fe c1", LW_END_UNKNOWN_INSTRUCTION, "paddd mm0, mm1"},
        {"48 8b", LW_END_UNKNOWN_INSTRUCTION, "bytes that are no instruction"},
        {"0f ae 13", LW_END_UNKNOWN_INSTRUCTION, "ldmxcsr of a mode other than the default"},
        {"d9 2b", LW_END_UNKNOWN_INSTRUCTION,
         "fldcw that lowers the precision or unmasks an exception"},
        {"e8 02 00 00 00 72 00 c3", LW_END_UNKNOWN_INSTRUCTION,
         "a call that returns its result in the flags"},
        {"31 c0 0f 05", LW_END_MISSING_CODE, "system call 0, which may write memory"},
        {"b8 e7 00 00 00 0f 05", LW_END_EXIT, ""},
        {"0f 0b", LW_END_TRAP, "ud2"},
        {"f7 f2", LW_END_TRAP, "division error"},
    };
    for (size_t i = 0; i < LW_COUNT(cases); i++) {
        load(cases[i].code);
        run();
        assert_int_not_equal(state.outcome, COMPLETED);
        assert_int_equal(state.end, cases[i].end);
        assert_string_equal(state.detail ? state.detail : "", cases[i].detail);
    }
}

static void the_entry_announces_the_frame(void **unused)
{
    (void)unused;
    const lw_frame frame = {.saved = 16};
    load("55"); /* push rbp */
    lifted.function.frame = &frame;
    run();
    assert_int_equal(state.frame_top, MIDDLE + 128 + 8);
}

static uint64_t saved_bytes(const char *text)
{
    snippet code = parse_snippet(text);
    return lw_x86_saved_bytes(code.bytes, code.size);
}

static bool supports(const char *text)
{
    snippet code = parse_snippet(text);
    return lw_x86_supports(code.bytes, code.size);
}

static void functions_are_inspected(void **unused)
{
    (void)unused;
    assert_int_equal(saved_bytes("c3"), 8);
    assert_int_equal(saved_bytes("55 48 89 e5 41 57 53 50 41 56"), 32); /* up to push rax */
    assert_int_equal(saved_bytes("85 ff 75 01 c3 53"), 16);             /* after an early ret */
    assert_true(supports("c5 fd 74 c1 c3"));                            /* vpcmpeqb; ret */
    assert_false(supports("0f 01 d6 c3"));                              /* xtest; ret */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_follow_the_conventions),
        cmocka_unit_test(blocks_compute_what_a_person_would_write),
        cmocka_unit_test(flags_reach_a_later_block),
        cmocka_unit_test(code_after_a_call_that_never_returns_is_ignored),
        cmocka_unit_test(fixups_replace_their_fields),
        cmocka_unit_test(system_instructions_do_as_the_manual_says),
        cmocka_unit_test(segment_bases_can_be_set),
        cmocka_unit_test(stops_name_their_cause),
        cmocka_unit_test(the_entry_announces_the_frame),
        cmocka_unit_test(functions_are_inspected),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    model_free(&lifted);
    return failures;
}
