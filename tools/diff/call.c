/* Counts a call's lines as if every object and every function began on a line of its own. Where a
 * linker or an allocator happens to put them is no part of a change, and would make a budget flaky.
 */
#include "diff/build.h"

#include "project/lines.h"
#include "support/hash.h"

enum {
    RETURN_ADDRESS = 8 /* the caller's stack pointer is the aligned one */
};

static uint32_t add_lines(lw_map *lines, uint64_t object, int64_t offset, uint32_t size)
{
    size_t before = lines->count;
    for (int64_t line = offset >> LW_LINE_BITS;
         size && line <= (int64_t)((uint64_t)offset + size - 1) >> LW_LINE_BITS; line++)
        lw_map_at(lines, lw_hash_mix(object, (uint64_t)line));
    return (uint32_t)(lines->count - before);
}

static void visit(lw_build *build, lw_played_call *call, lw_event event,
                  const lw_instruction *latest)
{
    const lw_distillate *distillate = build->mix->distillate;
    const lw_access *access = &distillate->accesses.items[event.index];
    bool moves = build->examples.state->uses[access->object->id].roles & LW_ROLE_MOVES;
    uint64_t object = moves ? 0 : lw_playback_value(&build->playback, access->object);
    if (access->object == distillate->stack_pointer && distillate->level == LW_LEVEL_MACHINE)
        object += RETURN_ADDRESS;
    int64_t offset = (int64_t)(lw_playback_address(&build->playback, event) - object);
    LW_PUSH(call->visits, {event, latest, add_lines(&call->lines, object, offset, access->size)});
}

static size_t length_of(const lw_played_call *call)
{
    return call->instructions.count + call->visits.count;
}

/* After `most` events, loops are left at once. */
static void play_node(lw_build *build, lw_played_call *call, size_t most,
                      const lw_instruction **latest)
{
    const lw_instruction *instructions = build->mix->distillate->instructions.items;
    for (lw_event event; lw_playback_next_in_node(&build->playback, &event);) {
        call->is_faithful &= lw_playback_is_valid(&build->playback, event);
        if (event.kind == LW_EVENT_ACCESS)
            visit(build, call, event, *latest);
        if (event.kind != LW_EVENT_INSTRUCTION)
            continue;
        const lw_instruction *now = *latest = &instructions[event.index];
        LW_PUSH(call->instructions, event.index);
        add_lines(&call->code_lines, now->location - now->offset, (int64_t)now->offset, now->size);
        if (length_of(call) > most) {
            call->is_faithful = false;
            build->playback.repeat = NULL;
        }
    }
}

static void play(lw_build *build, lw_played_call *call, size_t most)
{
    const lw_instruction *latest = NULL;
    call->is_faithful = true;
    call->instructions.count = call->visits.count = 0;
    lw_map_clear(&call->lines);
    lw_map_clear(&call->code_lines);
    for (call->leaf = 0;; lw_playback_enter(&build->playback, call->leaf)) {
        play_node(build, call, most, &latest);
        const lw_node *node = &build->mix->distillate->nodes.items[call->leaf];
        if (!node->condition)
            return;
        bool side = lw_playback_value(&build->playback, node->condition);
        call->is_faithful &= build->leads_to_path[node->children[side]];
        call->leaf = node->children[build->leads_to_path[node->children[side]] ? side : !side];
    }
}

void lw_build_play(lw_build *build, lw_played_call *call)
{
    play(build, call, LW_SHORT_CALL_EVENTS);
    if (length_of(call) > LW_SHORT_CALL_EVENTS && lw_call_ends(&build->playback))
        play(build, call, LW_MOST_CALL_EVENTS);
}

void lw_played_call_free(lw_played_call *call)
{
    free(call->instructions.items);
    free(call->visits.items);
    lw_map_free(&call->lines);
    lw_map_free(&call->code_lines);
}
