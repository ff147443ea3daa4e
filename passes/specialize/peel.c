/* Peels the small loops that copy or fill in the residual code.
 *
 * The optimiser readies such a loop for many trips, with tests for overlap, unrolled copies or a
 * call of memset(). But what is left of one after specialising is mostly a field, its padding or a
 * remainder, and those end before they get that far. A long one gets there three trips later. */
#include "specialize/job.h"

#include "bridge/loops.h"
#include "ir/each.h"
#include "ir/marks.h"

enum {
    TRIPS = 3, /* the most that a remainder of a 32-bit word has */
    LARGEST_LOOP = 16,
};

/* What is generic has been left behind by a guard or a budget, and should stay small. */
static bool is_worth_peeling(void *own_merges, const LLVMBasicBlockRef *blocks, unsigned count)
{
    unsigned size = 0;
    bool stores = false;
    for (unsigned i = 0; i < count; i++)
        LW_EACH_IN_BLOCK (next, blocks[i]) {
            if (LLVMIsACallInst(next) || LLVMIsAInvokeInst(next))
                return false;
            size += !LLVMIsAPHINode(next) && !LLVMIsABranchInst(next);
            stores |= LLVMIsAStoreInst(next) != NULL;
        }
    return stores && size <= LARGEST_LOOP && lw_map_get(own_merges, (uintptr_t)blocks[0]);
}

void pe_peel_small_loops(const pe_job *job)
{
    lw_map own_merges = {0};
    LW_EACH (trace, job->attempt.reached)
        if ((*trace)->is_merge && !(*trace)->state.is_generic)
            *lw_map_at(&own_merges, (uintptr_t)(*trace)->built) = true;
    LW_EACH (trace, job->attempt.reached) {
        LLVMValueRef function = (*trace)->variant->built;
        if (*trace == (*trace)->variant->entry && !lw_ir_has_enum_attribute(function, "optsize"))
            lw_llvm_peel_loops(function, TRIPS, is_worth_peeling, &own_merges);
    }
    lw_map_free(&own_merges);
}
