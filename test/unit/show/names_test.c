/* Addresses and conditions get the names that the source has for them. */
#include "unit.h"

#include "show/names.h"

#define ARRAY(element, bytes) (&(const lw_type){LW_TYPE_ARRAY, NULL, bytes, element, NULL, 0})
#define RECORD(kind, bytes, members) {kind, NULL, bytes, NULL, members, LW_COUNT(members)}

static const lw_type byte = {.kind = LW_TYPE_UNSIGNED, .size = 1};
static const lw_type integer = {.kind = LW_TYPE_SIGNED, .size = 4};
static const lw_type word = {.kind = LW_TYPE_UNSIGNED, .size = 8};

/* struct process { u64 head[8], ofile[24]; } proc_tbl[64]; */
static const lw_member process_members[] = {{"head", ARRAY(&word, 64), 0, 0},
                                            {"ofile", ARRAY(&word, 192), 512, 0}};
static const lw_type process = RECORD(LW_TYPE_STRUCT, 256, process_members);
static const lw_type processes = {LW_TYPE_ARRAY, NULL, 16384, &process, NULL, 0};

/* struct pcb { struct pcb *next; int state; u8 up : 1, mode : 2, spare : 5;
 *              union { u8 bytes[8]; u64 whole; }; int data[]; } */
static const lw_type pcb;
static const lw_type pcb_pointer = {.kind = LW_TYPE_POINTER, .size = 8, .target = &pcb};
static const lw_member key_members[] = {{"bytes", ARRAY(&byte, 8), 0, 0}, {"whole", &word, 0, 0}};
static const lw_type key = RECORD(LW_TYPE_UNION, 8, key_members);
static const lw_member pcb_members[] = {{"next", &pcb_pointer, 0, 0},
                                        {"state", &integer, 64, 0},
                                        {"up", &byte, 96, 1},
                                        {"mode", &byte, 97, 2},
                                        {"spare", &byte, 99, 5},
                                        {NULL, &key, 128, 0},
                                        {"data", ARRAY(&integer, 0), 192, 0}};
static const lw_type pcb = RECORD(LW_TYPE_STRUCT, 24, pcb_members);

static lw_distillate *distillate;
static lw_terms *terms;
static lw_names *names;

static lw_term *input(const char *name, const lw_type *type)
{
    lw_term *symbol =
        lw_symbol_term(terms, &(lw_symbol){.index = distillate->inputs.count, .name = name}, 64);
    LW_PUSH(distillate->inputs, (lw_input){symbol, type, true});
    return symbol;
}

static lw_term *with(lw_term *term, lw_op op, uint64_t constant)
{
    return lw_binary_const(terms, op, term, constant);
}

static lw_term *member(lw_term *pointer, uint64_t offset, unsigned width)
{
    return lw_read(terms, with(pointer, LW_OP_ADD, offset), pointer, width);
}

static void globals_are_indexed(void **state)
{
    (void)state;
    lw_term *pid = input("pid", &word), *fd = input("fd", &word);
    lw_term *bss = lw_symbol_term(terms, &(lw_symbol){LW_SYMBOL_REGION, .name = ".bss"}, 64);
    lw_term *index = lw_add(terms, with(pid, LW_OP_MUL, 256), with(fd, LW_OP_MUL, 8));
    lw_access access = {.size = 8, lw_add(terms, bss, index), bss, with(bss, LW_OP_ADD, 16)};
    assert_string_equal(lw_name_address(names, &access, 80), "proc_tbl + 256*pid + 8*fd + 64");
    assert_string_equal(lw_name_field(names, &access, 80), "proc_tbl[pid].ofile[fd]");
    assert_null(lw_name_last_field(names, &access, 80));
    access.size = 16;
    assert_string_equal(lw_name_last_field(names, &access, 80), "proc_tbl[pid].ofile[fd + 1]");

    lw_term *scaled = with(with(fd, LW_OP_LSHR, 5), LW_OP_AND, 0x38);
    access = (lw_access){.size = 8, lw_add(terms, bss, scaled), bss, access.object};
    assert_string_equal(lw_name_field(names, &access, 16), "proc_tbl[0].head[(fd >> 8) & 7]");

    access = (lw_access){.size = 4, bss, bss, bss};
    assert_string_equal(lw_name_address(names, &access, 0), "&count");
    assert_string_equal(lw_name_term(names, member(bss, 0, 32)), "count");
}

static void pointers_are_followed(void **state)
{
    (void)state;
    lw_term *first = input("pcb", &pcb_pointer), *next = member(first, 0, 64);
    lw_term *is_negative = with(member(next, 8, 32), LW_OP_SLT, 0);
    assert_string_equal(lw_name_condition(names, is_negative, false), "pcb->next->state >= 0");
    assert_string_equal(lw_name_term(names, with(next, LW_OP_EQ, 0)), "pcb->next == NULL");
    assert_string_equal(lw_name_term(names, member(first, 16, 64)), "pcb->whole");
    assert_string_equal(lw_name_term(names, member(first, 18, 8)), "pcb->bytes[2]");
    assert_string_equal(lw_name_term(names, member(first, 48, 32)), "pcb->data[6]");
    assert_string_equal(lw_name_term(names, member(first, 9, 8)), "(u8)(pcb->state >> 8)");
}

static void bit_fields_are_told_apart(void **state)
{
    (void)state;
    lw_term *pointer = input("p", &pcb_pointer), *flags = member(pointer, 12, 8);
    lw_term *is_mode_2 = with(with(flags, LW_OP_AND, 6), LW_OP_EQ, 4);
    assert_string_equal(lw_name_condition(names, is_mode_2, true), "p->mode == 2");
    assert_string_equal(lw_name_condition(names, is_mode_2, false), "p->mode != 2");
    assert_string_equal(lw_name_term(names, lw_extract(terms, flags, 0, 1)), "p->up != 0");
    assert_string_equal(lw_name_term(names, with(flags, LW_OP_LSHR, 3)), "p->spare");
    assert_string_equal(lw_name_term(names, with(flags, LW_OP_ULT, 32)), "p->spare < 4");
    assert_string_equal(lw_name_term(names, with(flags, LW_OP_AND, 3)), "*(u8 *)(p + 12) & 3");

    lw_access access = {.size = 1, pointer, pointer, pointer};
    assert_string_equal(lw_name_field(names, &access, 12), "p->up");
    assert_string_equal(lw_name_last_field(names, &access, 12), "p->spare");
}

static void a_long_chain_needs_no_recursion(void **state)
{
    (void)state;
    lw_term *node = input("head", &pcb_pointer);
    for (unsigned i = 0; i < 100000; i++)
        node = member(node, 0, 64);
    assert_non_null(strstr(lw_name_term(names, member(node, 8, 32)), "->state"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(globals_are_indexed),
        cmocka_unit_test(pointers_are_followed),
        cmocka_unit_test(bit_fields_are_told_apart),
        cmocka_unit_test(a_long_chain_needs_no_recursion),
    };
    distillate = lw_distillate_new();
    terms = distillate->terms;
    LW_PUSH(distillate->globals, (lw_global){.name = "count", .size = 4, .type = &integer});
    LW_PUSH(distillate->globals,
            (lw_global){.name = "proc_tbl", .offset = 16, .size = 16384, .type = &processes});
    names = lw_names_new(distillate);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lw_names_free(names);
    lw_distillate_free(distillate);
    return failures;
}
