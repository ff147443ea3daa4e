/* Peels loops with LLVM's own utility, and the analyses that it needs. */
#include "bridge/loops.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

void lw_llvm_peel_loops(LLVMValueRef function, unsigned trips,
                        bool (*is_wanted)(void *context, const LLVMBasicBlockRef *blocks,
                                          unsigned count),
                        void *context)
{
    Function &body = *unwrap<Function>(function);
    DominatorTree dominators(body);
    LoopInfo loops(dominators);
    AssumptionCache assumptions(body);
    const TargetLibraryInfoImpl target{Triple(body.getParent()->getTargetTriple())};
    TargetLibraryInfo library(target);
    ScalarEvolution evolution(body, library, assumptions, dominators, loops);
    for (Loop *loop : loops.getLoopsInPreorder()) {
        SmallVector<LLVMBasicBlockRef> blocks;
        for (const BasicBlock *block : loop->blocks())
            blocks.push_back(wrap(block));
        if (!loop->isInnermost() || !is_wanted(context, blocks.data(), blocks.size()))
            continue;
        simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
        if (!canPeel(loop) || evolution.getSmallConstantTripCount(loop))
            continue;
        formLCSSA(*loop, dominators, &loops, &evolution);
        ValueToValueMapTy copies;
#if LLVM_VERSION_MAJOR >= 21
        peelLoop(loop, trips, false, &loops, &evolution, dominators, &assumptions, false, copies);
#else
        peelLoop(loop, trips, &loops, &evolution, dominators, &assumptions, false, copies);
#endif
    }
}
