/* The order of a function's blocks and their dominators, from LLVM's analyses. */
#include "bridge/flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>

using namespace llvm;

void lw_llvm_each_block(LLVMValueRef function,
                        void (*visit)(void *context, LLVMBasicBlockRef block), void *context)
{
    Function &body = *unwrap<Function>(function);
    SmallPtrSet<BasicBlock *, 32> reached;
    SmallVector<BasicBlock *, 32> postorder;
    for (BasicBlock *block : post_order_ext(&body.getEntryBlock(), reached))
        postorder.push_back(block);
    for (BasicBlock *block : reverse(postorder))
        visit(context, wrap(block));
    for (BasicBlock &block : body)
        if (!reached.contains(&block))
            visit(context, wrap(&block));
}

struct lw_llvm_dominators {
    DominatorTree tree;
};

lw_llvm_dominators *lw_llvm_dominators_new(LLVMValueRef function)
{
    return new lw_llvm_dominators{DominatorTree(*unwrap<Function>(function))};
}

void lw_llvm_dominators_free(lw_llvm_dominators *dominators)
{
    delete dominators;
}

bool lw_llvm_dominates(const lw_llvm_dominators *dominators, LLVMBasicBlockRef earlier,
                       LLVMBasicBlockRef later)
{
    return dominators->tree.dominates(unwrap(earlier), unwrap(later));
}
