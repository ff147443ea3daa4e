/* Which status flags later code needs, found by looking a short way ahead. */
#ifndef LINEWISE_X86_LIVENESS_H
#define LINEWISE_X86_LIVENESS_H

#include "x86/decode.h"

#define X86_STATUS_FLAGS                                                                           \
    (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |                   \
     ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF)

/* Those that the code at `location` may read before it writes them. As the ABI says, none is live
 * across a return. */
ZydisAccessedFlagsMask x86_live_flags(lw_program *program, lw_location location);

/* Those that the function at `callee` is seen to read, against the ABI. */
ZydisAccessedFlagsMask x86_flag_arguments(lw_program *program, lw_location callee);

/* Whether the code after a direct call counts on the flags that it returns with, as assembly may.
 */
bool x86_returns_flags(lw_program *program, const x86_instruction *call);

#endif
