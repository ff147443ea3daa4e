/* A linear sweep finds the nodes, and Bourdoncle's algorithm orders them. Code that nothing jumps
 * to is taken for the cases of the computed jump before it. */
#include "leaks/flow.h"

#include "support/search.h"
#include "x86/decode.h"

#define ORDERED UINT32_MAX

typedef struct edge {
    lw_location from, to;
} edge;

typedef struct builder {
    leak_flow flow;
    lw_arena *arena;
    LW_VECTOR(lw_location) starts;
    LW_VECTOR(edge) edges;   /* by `from` */
    LW_VECTOR(edge) orphans; /* from a computed jump to what follows a jump or a return */
    bool *is_closed;         /* by node: control does not run on into the next */
    uint32_t *numbers;       /* by node, in the depth-first search */
    uint32_t next_number, next_rank;
    LW_VECTOR(uint32_t) stack;
    const leak_loop *loop;
} builder;

const leak_node *leak_node_at(const leak_flow *flow, lw_location location)
{
    size_t after;
    LW_PARTITION(after, flow->count, flow->nodes[after].start <= location);
    return &flow->nodes[after - 1];
}

static uint32_t index_at(const builder *builder, lw_location location)
{
    return (uint32_t)(leak_node_at(&builder->flow, location) - builder->flow.nodes);
}

/* An edge to LW_NOWHERE says that control does not run on. */
static void sweep(builder *builder, lw_program *program, lw_location start, uint64_t size)
{
    lw_location computed = LW_NOWHERE, target;
    bool is_adrift = false;
    x86_instruction next;
    for (lw_location at = start; at - start < size && x86_fetch(program, at, &next);
         at = next.next) {
        ZydisInstructionCategory category = next.info.meta.category;
        if (is_adrift && next.info.mnemonic != ZYDIS_MNEMONIC_NOP) {
            is_adrift = false;
            LW_PUSH(builder->starts, at);
            if (computed != LW_NOWHERE)
                LW_PUSH(builder->orphans, {computed, at});
        }
        bool closes = category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET;
        if (x86_repeats(&next))
            target = at;
        else if (!closes && category != ZYDIS_CATEGORY_COND_BR)
            continue;
        else if (category == ZYDIS_CATEGORY_RET || !x86_direct_target(&next, &target))
            target = LW_NOWHERE;

        if (target - start < size) {
            LW_PUSH(builder->starts, target);
            LW_PUSH(builder->edges, {at, target});
        }
        if (category == ZYDIS_CATEGORY_UNCOND_BR && target == LW_NOWHERE)
            computed = at;
        if (closes)
            LW_PUSH(builder->edges, {at, LW_NOWHERE});
        if (next.next - start < size)
            LW_PUSH(builder->starts, next.next);
        is_adrift = closes;
    }
}

static int by_location(const void *a, const void *b)
{
    return LW_COMPARE(*(const lw_location *)a, *(const lw_location *)b);
}

static int by_origin(const void *a, const void *b)
{
    const edge *first = a, *second = b;
    return first->from != second->from ? LW_COMPARE(first->from, second->from)
                                       : LW_COMPARE(first->to, second->to);
}

static void make_nodes(builder *builder)
{
    leak_flow *flow = &builder->flow;
    LW_SORT(builder->starts, by_location);
    flow->nodes = LW_ARENA_NEW(builder->arena, leak_node, builder->starts.count);
    LW_EACH (start, builder->starts) {
        if (flow->count && flow->nodes[flow->count - 1].start == *start)
            continue;
        if (flow->count)
            flow->nodes[flow->count - 1].end = *start;
        flow->nodes[flow->count++] = (leak_node){.start = *start, .end = LW_NOWHERE};
    }
}

static void connect(builder *builder)
{
    bool *is_target = LW_NEW(bool, builder->flow.count);
    builder->is_closed = LW_NEW(bool, builder->flow.count);
    LW_EACH (next, builder->edges) {
        if (next->to == LW_NOWHERE)
            builder->is_closed[index_at(builder, next->from)] = true;
        else
            is_target[index_at(builder, next->to)] = true;
    }
    LW_EACH (orphan, builder->orphans)
        if (!is_target[index_at(builder, orphan->to)])
            LW_PUSH(builder->edges, *orphan);
    for (size_t i = 0; i + 1 < builder->flow.count; i++)
        if (!builder->is_closed[i])
            LW_PUSH(builder->edges, {builder->flow.nodes[i].start, builder->flow.nodes[i].end});
    LW_SORT(builder->edges, by_origin);
    free(is_target);
}

static uint32_t visit(builder *builder, uint32_t node);

/* Returns the lowest number that a successor leads back to. */
static uint32_t visit_successors(builder *builder, uint32_t node)
{
    const leak_node *from = &builder->flow.nodes[node];
    uint32_t lowest = ORDERED;
    size_t i;
    LW_PARTITION(i, builder->edges.count, builder->edges.items[i].from < from->start);
    for (; i < builder->edges.count && builder->edges.items[i].from < from->end; i++) {
        if (builder->edges.items[i].to == LW_NOWHERE)
            continue;
        uint32_t next = index_at(builder, builder->edges.items[i].to);
        uint32_t reached = builder->numbers[next] ? builder->numbers[next] : visit(builder, next);
        lowest = LW_MIN(lowest, reached);
    }
    return lowest;
}

static void place(builder *builder, uint32_t node)
{
    builder->flow.nodes[node].rank = builder->next_rank--;
    builder->flow.nodes[node].loop = builder->loop;
}

/* Orders the rest of a loop as if its head were not there. */
static void place_loop(builder *builder, uint32_t head)
{
    leak_loop *loop = LW_ARENA_NEW(builder->arena, leak_loop, 1);
    *loop = (leak_loop){builder->loop, builder->flow.nodes[head].start, .last = builder->next_rank};
    builder->loop = loop;
    visit_successors(builder, head);
    loop->first = builder->next_rank;
    place(builder, head);
    builder->loop = loop->parent;
}

static uint32_t visit(builder *builder, uint32_t node)
{
    size_t height = builder->stack.count;
    uint32_t number = builder->numbers[node] = ++builder->next_number;
    LW_PUSH(builder->stack, node);
    uint32_t lowest = visit_successors(builder, node);
    if (lowest < number)
        return lowest;

    while (builder->stack.count > height)
        builder->numbers[LW_POP(builder->stack)] = 0;
    builder->numbers[node] = ORDERED;
    (lowest == number ? place_loop : place)(builder, node);
    return ORDERED;
}

leak_flow leak_find_flow(lw_program *program, const lw_global *function, const lw_jump_list *seen,
                         lw_arena *arena)
{
    builder builder = {.arena = arena};
    lw_location start = lw_location_at(function->region, function->offset);
    LW_PUSH(builder.starts, start);
    sweep(&builder, program, start, function->size);
    LW_EACH (jump, *seen) {
        if (jump->from - start < function->size) {
            LW_PUSH(builder.starts, jump->to);
            LW_PUSH(builder.edges, {jump->from, jump->to});
        }
    }
    make_nodes(&builder);
    connect(&builder);

    builder.numbers = LW_NEW(uint32_t, builder.flow.count);
    builder.next_rank = (uint32_t)builder.flow.count;
    for (uint32_t node = 0; node < builder.flow.count; node++)
        if (!builder.numbers[node])
            visit(&builder, node);

    void *scratch[] = {builder.starts.items, builder.edges.items, builder.orphans.items,
                       builder.is_closed,    builder.numbers,     builder.stack.items};
    for (size_t i = 0; i < LW_COUNT(scratch); i++)
        free(scratch[i]);
    return builder.flow;
}
