/* The probes that a search for leaks needs: the operands of divisions, and the markers with which
 * the source declares memory public. Outside Valgrind both kinds of marker do nothing. */
#include "x86/lifter.h"

enum {
    PUBLIC_MARK = 0x4c575055, /* see linewise/public.h */
    MAKE_MEM_DEFINED = 0x4d430002,
    REQUEST_WORDS = 3, /* the request, an address and a size */
};

void x86_watch_operand(x86_lifter *x, lw_term *value)
{
    if (x->program->is_watched)
        lw_block_probe(x->block, (lw_probe){.kind = LW_PROBE_OPERAND}, value, NULL, 0);
}

static void declare_public(x86_lifter *x, lw_term *address, lw_term *size)
{
    lw_block_probe(x->block, (lw_probe){.kind = LW_PROBE_PUBLIC}, address, size, 0);
}

/* `nop PUBLIC_MARK(address, size)`. */
static bool is_own_marker(const x86_lifter *x)
{
    const ZydisDecodedOperand *operand = x86_operand(x, 0);
    return x->instruction.info.mnemonic == ZYDIS_MNEMONIC_NOP && x86_is_memory(x, 0) &&
           operand->mem.disp.value == PUBLIC_MARK && x86_is_general(operand->mem.base) &&
           x86_is_general(operand->mem.index) && x->instruction.info.address_width == 64;
}

/* Four rotations of rdi that come to nothing, and then `xchg rbx, rbx`. */
static bool is_valgrind_request(const x86_lifter *x)
{
    static const uint8_t request[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d, 0x48, 0xc1,
                                      0xc7, 0x3d, 0x48, 0xc1, 0xc7, 0x33, 0x48, 0x87, 0xdb};
    if (x->instruction.info.mnemonic != ZYDIS_MNEMONIC_XCHG)
        return false;
    const lw_global *function = x86_code_at(x->program, x->instruction.location);
    uint64_t end = lw_location_offset(x->instruction.next) - function->offset;
    return end >= sizeof request && end <= function->size &&
           memcmp(function->bytes + end - sizeof request, request, sizeof request) == 0;
}

static void watch_valgrind_request(x86_lifter *x)
{
    lw_term *words[REQUEST_WORDS];
    lw_block_access(x->block, LW_ACCESS_HIDDEN, x86_get(x, LW_X86_RAX, 64), 8 * REQUEST_WORDS);
    for (unsigned i = 0; i < REQUEST_WORDS; i++)
        words[i] = lw_block_load(x->block, 8 * i, 64);
    lw_term *defines = lw_binary_const(x->terms, LW_OP_EQ, words[0], MAKE_MEM_DEFINED);
    declare_public(x, words[1], lw_ite(x->terms, defines, words[2], lw_const(x->terms, 0, 64)));
}

void x86_watch_marker(x86_lifter *x)
{
    if (!x->program->is_watched)
        return;
    if (is_own_marker(x))
        declare_public(x, x86_get_register(x, x86_operand(x, 0)->mem.base),
                       x86_get_register(x, x86_operand(x, 0)->mem.index));
    else if (is_valgrind_request(x))
        watch_valgrind_request(x);
}
