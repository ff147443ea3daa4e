/* Lends this thread's processor to one foreign instruction at a time. */
#ifndef LINEWISE_VERIFY_CPU_H
#define LINEWISE_VERIFY_CPU_H

#include "x86/registers.h"

#include <stddef.h>

/* The x87, SSE and AVX state, as XSAVE stores it. */
typedef struct lw_extended_state {
    _Alignas(64) uint16_t x87_control;
    uint16_t x87_status;
    uint8_t x87_tags; /* a bit for each register that is in use */
    uint8_t x87_rest[19];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t x87_stack[LW_X86_STACK_DEPTH][16];
    uint8_t xmm[LW_X86_VECTOR_COUNT][16];
    uint8_t reserved[96];
    uint64_t components, header_rest[7];
    uint8_t ymm_high[LW_X86_VECTOR_COUNT][16];
} lw_extended_state;

typedef struct lw_registers {
    uint64_t general[LW_X86_GENERAL_COUNT];
    uint64_t flags, rip, fs_base, gs_base;
    lw_extended_state extended;
} lw_registers;

/* The foreign registers. Like the processor, they are the process's only ones. */
extern lw_registers lw_cpu;

/* Takes over the process's fault signals, and returns `size` bytes for stubs, or NULL. */
uint8_t *lw_cpu_open(size_t size);

/* Sets every register but rip from the values of the slots. */
void lw_cpu_load(const uint64_t slots[LW_X86_SLOT_COUNT]);

/* Sets one of the LW_RESULT_WORDS of a function's result, wherever a caller may look for it. */
void lw_cpu_set_result(unsigned word, uint64_t value);

/* Byte `index` of ymm`number`. */
uint8_t lw_cpu_vector_byte(unsigned number, unsigned index);

/* Stubs reach both fs and gs through gs, because fs is this thread's own. False if the system
 * will not have that base. */
bool lw_cpu_set_segment(uint64_t base);

/* A stub ends with a jump to one of these. */
void lw_cpu_exit(void);
void lw_cpu_exit_taken(void);

enum {
    LW_CPU_TAKEN = -1
};

/* Runs a stub on lw_cpu. Returns 0, LW_CPU_TAKEN, or the signal that it raised. The second is for
 * stubs that use the extended state, which takes many times longer to switch. */
int lw_cpu_run(const uint8_t *stub);
int lw_cpu_run_extended(const uint8_t *stub);

#endif
