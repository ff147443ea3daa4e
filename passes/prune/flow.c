/* Loops and live registers. Every cycle has an edge that goes back in the order of the blocks, and
 * where that leads is a header. */
#include "prune/code.h"

typedef struct flow {
    pr_function *function;
    pr_indices *predecessors; /* by block */
    pr_indices *readers;      /* by register, the blocks at whose start it is live for a use */
    unsigned *home;           /* by register, the block that defines it */
    uint32_t *marks;          /* by block */
    pr_indices pending;
} flow;

bool pr_is_in_loop(const pr_block *block, const pr_block *header)
{
    const pr_block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop;
}

static void push_predecessors(flow *graph, unsigned block)
{
    LW_EACH (predecessor, graph->predecessors[block])
        LW_PUSH(graph->pending, *predecessor);
}

/* Outer loops come first, so an inner one takes its blocks from them. */
static void find_loop(flow *graph, pr_block *header)
{
    LW_EACH (predecessor, graph->predecessors[header->order])
        if (*predecessor >= header->order)
            LW_PUSH(graph->pending, *predecessor);
    if (!graph->pending.count)
        return;
    header->outer = header->loop;
    header->loop = header;
    header->last = header->order;
    header->number = graph->function->loop_count++;
    while (graph->pending.count) {
        pr_block *member = &graph->function->blocks[LW_POP(graph->pending)];
        if (member->order < header->order || member->loop == header)
            continue;
        member->loop = header;
        header->last = LW_MAX(header->last, member->order);
        push_predecessors(graph, member->order);
    }
}

static void note_use(flow *graph, uint32_t operand, unsigned block)
{
    if (operand < graph->function->register_count)
        LW_PUSH(graph->readers[operand], block);
}

static void note_block(flow *graph, const pr_block *block)
{
    for (unsigned i = 0; i < block->phi_count; i++)
        graph->home[block->first_phi + i] = block->order;
    for (const pr_op *op = block->ops; op == block->ops || op[-1].code < PR_ANY_WAY; op++) {
        if (op->result != PR_NO_REGISTER)
            graph->home[op->result] = block->order;
        for (unsigned i = 0; i < op->count; i++)
            note_use(graph, op->operands[i], block->order);
        if (op->source)
            note_use(graph, *op->source->operands, block->order);
        for (unsigned i = 0; op->dispatch && i < op->dispatch->count; i++)
            for (unsigned j = 0; j < op->dispatch->ops[i]->count; j++)
                note_use(graph, op->dispatch->ops[i]->operands[j], block->order);
    }
    note_use(graph, graph->function->parameter_count, block->order);
    for (const pr_edge *edge = block->edges; edge < block->edges + block->edge_count; edge++) {
        LW_PUSH(graph->predecessors[edge->to->order], block->order);
        for (unsigned i = 0; i < edge->to->phi_count; i++)
            note_use(graph, edge->sources[i], block->order);
    }
}

static void find_live_range(flow *graph, uint32_t live)
{
    LW_EACH (reader, graph->readers[live])
        LW_PUSH(graph->pending, *reader);
    while (graph->pending.count) {
        pr_block *block = &graph->function->blocks[LW_POP(graph->pending)];
        if (graph->marks[block->order] == live + 1)
            continue;
        graph->marks[block->order] = live + 1;
        bool is_home = block->order == graph->home[live];
        if (!is_home || live - block->first_phi < block->phi_count)
            LW_PUSH(block->live, live);
        if (!is_home)
            push_predecessors(graph, block->order);
    }
    free(graph->readers[live].items);
}

void pr_analyse_flow(pr_function *function)
{
    flow graph = {function, LW_NEW(pr_indices, function->block_count),
                  LW_NEW(pr_indices, function->register_count),
                  LW_NEW(unsigned, function->register_count),
                  .marks = LW_NEW(uint32_t, function->block_count)};
    for (unsigned i = 0; i < function->block_count; i++)
        note_block(&graph, &function->blocks[i]);
    for (unsigned i = 0; i < function->block_count; i++)
        find_loop(&graph, &function->blocks[i]);
    for (uint32_t i = 0; i < function->register_count; i++)
        find_live_range(&graph, i);
    for (unsigned i = 0; i < function->block_count; i++)
        free(graph.predecessors[i].items);
    void *blocks[] = {graph.predecessors, graph.readers, graph.home, graph.marks,
                      graph.pending.items};
    for (size_t i = 0; i < LW_COUNT(blocks); i++)
        free(blocks[i]);
}
