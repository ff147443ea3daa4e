/* The addresses that a sample's registers give for the code around it. */
#include "sampler/vicinity.h"

#include "support/memory.h"
#include "unit.h"

enum {
    START = 0x1000,
    RAX = 0x10000, /* what the registers have at the sample */
    RCX = 0x20000,
    RBX = 0x40000,
    RBP = 0x60000,
};

#define CODE(text) text, sizeof(text) - 1

static const struct example {
    const char *code;
    size_t size;
    uint64_t next;
    uint64_t addresses[4];
    bool is_waiting;
} examples[] = {
    /* inc qword [rax]; add rax, 8; <sample> ret */
    {CODE("\x48\xff\x00\x48\x83\xc0\x08\xc3"), 7, {RAX - 8}},
    /* mov rax, rbx; mov rax, [rax+16]; <sample> ret */
    {CODE("\x48\x89\xd8\x48\x8b\x40\x10\xc3"), 7, {RBX + 16}},
    /* mov rax, [rax+16]; <sample> ret: nothing has the base any more */
    {CODE("\x48\x8b\x40\x10\xc3"), 4, {0}},
    /* mov rax, [rbp-8]; mov rax, [rax+16]; mov rcx, [rbp-8]; <sample> ret */
    {CODE("\x48\x8b\x45\xf8\x48\x8b\x40\x10\x48\x8b\x4d\xf8\xc3"),
     12,
     {RBP - 8, RCX + 16, RBP - 8}},
    /* <sample> lea rdx, [rip+0x100]; inc dword [rdx+rcx*4]; ret */
    {CODE("\x48\x8d\x15\x00\x01\x00\x00\xff\x04\x8a\xc3"), 0, {START + 0x107 + 4 * RCX}},
    /* mov [rbx], eax; 1: inc dword [rax]; <sample> dec ecx; jnz 1b: the store is before the loop */
    {CODE("\x89\x03\xff\x00\xff\xc9\x75\xfa"), 4, {RAX}},
    /* jz 1f; mov [rbx], eax; 1: <sample> ret: the store may have been skipped */
    {CODE("\x74\x02\x89\x03\xc3"), 4, {0}},
    /* push rax; nop dword [rax]; mov eax, fs:[rbx]; <sample> ret */
    {CODE("\x50\x0f\x1f\x00\x64\x8b\x03\xc3"), 7, {0}},
    /* 1: cmp [rax], ecx; <sample> jne 1b */
    {CODE("\x39\x08\x75\xfc"), 2, {RAX}, true},
    /* 1: <sample> mov rax, [rax]; test rax, rax; jnz 1b: it walks a list, and does not spin */
    {CODE("\x48\x8b\x00\x48\x85\xc0\x75\xf8"), 0, {RAX}},
    /* syscall; <sample> ret */
    {CODE("\x0f\x05\xc3"), 2, {0}, true},
};

static void addresses_follow_from_registers(void **state)
{
    (void)state;
    const lw_log_sample sample = {.registers = {RAX, RCX, 0x30000, RBX, 0x50000, RBP}};
    lw_arena arena = {0};
    for (const struct example *each = examples; each < examples + LW_COUNT(examples); each++) {
        const lw_vicinity *near =
            lw_decode_vicinity((lw_code_span){(const uint8_t *)each->code, START, each->size},
                               START + each->next, &arena);
        for (size_t i = 0; i < LW_COUNT(each->addresses); i++)
            assert_int_equal(i < near->count ? lw_address_at(&near->accesses[i], &sample) : 0,
                             each->addresses[i]);
        assert_int_equal(near->is_waiting, each->is_waiting);
    }
    lw_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(addresses_follow_from_registers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
