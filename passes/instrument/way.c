/* The hash of the way that a call takes. The likeliest edge out of each block costs nothing, and
 * the others mix in a constant. Between two of those the way is fixed but for its length, so each
 * loop head and each function adds to the hash: one cycle a trip, where a multiplication would be
 * the slowest thing in a small loop. */
#include "instrument/writer.h"

#include "bridge/flow.h"

typedef struct edge {
    LLVMBasicBlockRef from, to;
} edge;

typedef struct place {
    LLVMBasicBlockRef block;
    size_t appending;  /* blocks that append, up to and with this one */
    size_t last_latch; /* 1 + the last place with an edge back to here, or 0 */
} place;

typedef struct lw_way {
    LLVMTargetDataRef layout;
    LW_VECTOR(place) order;
    lw_map numbers; /* a block → 1 + its place */
    LW_VECTOR(edge) unlikely;
    lw_map seen;
} way;

static void add_place(void *context, LLVMBasicBlockRef block)
{
    way *plan = context;
    bool appends = false;
    for (LLVMValueRef next = LLVMGetFirstInstruction(block); next && !appends;
         next = LLVMGetNextInstruction(next))
        appends = lw_appended_bound(plan->layout, next);
    size_t before = plan->order.count ? LW_LAST(plan->order).appending : 0;
    LW_PUSH(plan->order, {block, before + appends, 0});
    *lw_map_at(&plan->numbers, (uintptr_t)block) = plan->order.count;
}

static void find_loops(way *plan)
{
    for (size_t number = 1; number <= plan->order.count; number++) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(plan->order.items[number - 1].block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
            size_t target = lw_map_get(&plan->numbers, (uintptr_t)LLVMGetSuccessor(last, i));
            if (target <= number)
                plan->order.items[target - 1].last_latch = number;
        }
    }
}

/* However many cases lead to one block, they are one way. */
static void add_other_edges(void *context, LLVMBasicBlockRef from, LLVMBasicBlockRef likely)
{
    way *plan = context;
    LLVMValueRef last = LLVMGetBasicBlockTerminator(from);
    lw_map_clear(&plan->seen);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++) {
        LLVMBasicBlockRef to = LLVMGetSuccessor(last, i);
        if (to != likely && !(*lw_map_at(&plan->seen, (uintptr_t)to))++)
            LW_PUSH(plan->unlikely, {from, to});
    }
}

/* Each block of a cycle lies between the two ends of one of its edges back. */
static void write_loop_head(const lw_writer *writer, const way *plan, size_t index)
{
    const place *head = &plan->order.items[index];
    LLVMValueRef first = lw_llvm_insertion_point(head->block);
    LLVMPositionBuilderBefore(writer->builder, first);
    lw_stream_add(writer, 1);
    if (plan->order.items[head->last_latch - 1].appending > (index ? head[-1].appending : 0))
        lw_stream_check(writer, first);
}

lw_way *lw_plan_way(const lw_writer *writer)
{
    way *plan = LW_NEW(way, 1);
    plan->layout = writer->unit->layout;
    lw_llvm_each_block(writer->function, add_place, plan);
    find_loops(plan);
    lw_llvm_each_likely_edge(writer->function, add_other_edges, plan);
    return plan;
}

void lw_write_way(lw_writer *writer, lw_way *plan)
{
    LW_EACH (next, plan->unlikely) {
        LLVMBasicBlockRef block = lw_llvm_edge_block(next->from, next->to);
        LLVMPositionBuilderBefore(writer->builder, lw_llvm_insertion_point(block));
        lw_stream_mix(writer, lw_emit_word(writer->unit, (int32_t)lw_stream_constant(writer)));
    }
    for (size_t i = 0; i < plan->order.count; i++)
        if (plan->order.items[i].last_latch)
            write_loop_head(writer, plan, i);
    free(plan->order.items);
    free(plan->unlikely.items);
    lw_map_free(&plan->numbers);
    lw_map_free(&plan->seen);
    free(plan);
}
