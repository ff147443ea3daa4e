/* A recorded path as a lead. Probes take the stream apart as the run goes: a loaded value becomes
 * the witness's value for that read, and an address is compared with its term. */
#include "explore/follow/recorded.h"

#include "explore/follow/sight.h"
#include "explore/follow/steer.h"
#include "explore/memory/forward.h"
#include "lift/probe.h"
#include "runtime/record/format.h"

#include <inttypes.h>

enum {
    MOST_EFFORT = 1 << 16 /* on one path's exact reads */
};

/* Paths are followed one at a time, and share this. */
typedef struct replay {
    lw_run *run;
    const lw_recorded_path *path;
    lw_trace rest;
    lw_sight sight;
    lw_map changed;    /* an address → the unknown that it was last found to hold */
    uint32_t gap_site; /* of the latest gap */
    const char *gap;
    lw_forwarder forwarder;
    bool has_forwarded; /* on any path */
} replay;

typedef struct recorded_lead {
    lw_lead base;
    replay *replay;
    const lw_recorded_path *path;
} recorded_lead;

/* One probe, as it runs. */
typedef struct question {
    const lw_uop *uop;
    lw_value a, b, *answer;
} question;

static void start(lw_lead *lead, lw_run *run)
{
    const recorded_lead *self = (recorded_lead *)lead;
    replay *now = self->replay;
    now->run = run;
    now->path = self->path;
    now->rest = self->path->stream;
    lw_sight_free(&now->sight);
    lw_map_clear(&now->changed);
    lw_forwarder_free(&now->forwarder);
}

static bool read_as_recorded(lw_lead *lead, lw_lane *lane, int64_t offset, unsigned size,
                             lw_value *value)
{
    replay *now = ((recorded_lead *)lead)->replay;
    lw_run *run = now->run;
    if (run->store.effort <= MOST_EFFORT)
        return false;
    *value = lw_forward_read(&now->forwarder, &run->store, run->space.path, lane, offset, size);
    return now->has_forwarded = true;
}

static bool reveal(lw_lead *lead, lw_path *path, lw_term *unknown, uint64_t *value)
{
    const replay *now = ((recorded_lead *)lead)->replay;
    uint64_t known = 0;
    if (unknown->op == LW_OP_READ)
        known = lw_sight_read(&now->sight, lw_path_value(path, unknown->operands[0]),
                              unknown->width / 8U);
    else if (unknown->symbol->kind == LW_SYMBOL_REGION)
        known = lw_map_get(&now->path->layout->addresses, unknown->symbol->index);
    if (known)
        *value = known;
    return known;
}

static uint64_t value_of(const replay *now, lw_value value, unsigned width)
{
    return ((value.part ? lw_path_value(now->run->space.path, value.part) : 0) + value.constant) &
           lw_mask(width);
}

static bool diverge(const replay *now, const char *detail)
{
    return lw_end_path(now->run, LW_END_DIVERGED, detail);
}

/* Ends the path if the stream has fewer bytes left. */
static bool has(const replay *now, uint64_t size)
{
    if (size <= now->rest.size)
        return true;
    if (now->path->is_left && !now->rest.size)
        return lw_end_path(now->run, LW_END_EXIT, "the call is left, and not recorded further");
    return diverge(now, "its recording is too short");
}

static uint64_t peek(const replay *now, uint64_t offset, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, now->rest.bytes + offset, size);
    return value;
}

static bool skip(replay *now, uint64_t size)
{
    if (!has(now, size))
        return false;
    now->rest = (lw_trace){now->rest.bytes + size, now->rest.size - size};
    return true;
}

/* If `value` is an unknown that has no value yet, this is it. */
static void learn(replay *now, lw_value value, uint64_t real)
{
    lw_space *space = &now->run->space;
    lw_term *unknown = value.part;
    while (unknown && unknown->op == LW_OP_ZEXT)
        unknown = unknown->operands[0];
    if (!unknown || !lw_is_unknown(unknown) || lw_map_get(&space->met, unknown->id))
        return;
    real = (real - value.constant) & lw_mask(unknown->width);
    if (unknown->op == LW_OP_READ)
        lw_sight_offer(&now->sight, lw_path_value(space->path, unknown->operands[0]),
                       unknown->width / 8U, real);
    else
        *lw_map_at(&space->seeds, unknown->hash) = real;
    lw_path_value(space->path, unknown);
}

static lw_value new_unknown(lw_run *run, const lw_uop *uop)
{
    uint32_t index = run->at.fresh_count++;
    lw_symbol symbol = {LW_SYMBOL_FRESH, index,
                        .name = lw_arena_format(&run->arena, "%s_%" PRIu32, uop->text, index + 1)};
    return (lw_value){lw_symbol_term(run->terms, &symbol, uop->operation.width), 0};
}

static bool agrees(const replay *now, lw_value value, uint64_t real, unsigned width)
{
    return lw_sight_agrees(&now->sight, value_of(now, value, width), real);
}

static bool asks_for_unknown(const question *asked)
{
    lw_probe_kind kind = asked->uop->operation.immediate;
    return (kind == LW_PROBE_RESULT || kind == LW_PROBE_RETURNED) && asked->b.constant;
}

static bool take_value(replay *now, const question *asked)
{
    const lw_uop *uop = asked->uop;
    lw_probe_kind kind = uop->operation.immediate;
    unsigned width = uop->operation.width;
    if (!has(now, (uint64_t)uop->size + width / 8))
        return false;
    uint64_t real = peek(now, uop->size, width / 8);
    uint64_t value = width == 64 ? lw_sight_translate(&now->sight, real) : real;
    uint64_t address = kind == LW_PROBE_LOADED ? value_of(now, asked->b, 64) : 0;
    bool is_unknown = asks_for_unknown(asked);
    if (kind == LW_PROBE_LOADED)
        lw_sight_offer(&now->sight, address, width / 8, value);
    if (!is_unknown) /* a load may show what a long copy had moved */
        learn(now, asked->a, value);
    if (kind == LW_PROBE_ARGUMENT || (!is_unknown && agrees(now, asked->a, real, width)))
        return true;

    lw_value last = {lw_map_get_pointer(&now->changed, address), 0};
    if (address && last.part && last.part->width == width && agrees(now, last, real, width)) {
        *asked->answer = last;
        return true;
    }
    *asked->answer = new_unknown(now->run, uop);
    learn(now, *asked->answer, value);
    lw_map_put_pointer(&now->changed, address, asked->answer->part);
    return true;
}

static bool take_returned(replay *now, const question *asked)
{
    return !asks_for_unknown(asked) || take_value(now, asked);
}

static bool take_bytes(replay *now, const question *asked)
{
    return asked->a.constant || skip(now, asked->uop->size);
}

static bool take_address(replay *now, const question *asked)
{
    if (!has(now, sizeof(uint64_t)))
        return false;
    uint64_t real = peek(now, 0, sizeof real);
    if (agrees(now, asked->a, real, 64))
        return skip(now, sizeof real);
    return diverge(now, lw_arena_format(&now->run->outcome->arena,
                                        "it accessed %#" PRIx64 ", and not %#" PRIx64, real,
                                        value_of(now, asked->a, 64)));
}

static bool take_source(replay *now, const question *asked)
{
    uint64_t size = LW_MIN(value_of(now, asked->b, 64), asked->uop->size);
    if (!has(now, size))
        return false;
    uint64_t address = value_of(now, asked->a, 64);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = LW_MIN(size - done, 8 - (address + done) % 8);
        uint64_t real = peek(now, done, piece);
        lw_sight_offer(&now->sight, address + done, piece, lw_sight_translate(&now->sight, real));
    }
    return skip(now, size);
}

static bool take_local(replay *now, const question *asked)
{
    if (!has(now, sizeof(uint64_t)))
        return false;
    uint64_t real = peek(now, 0, sizeof real);
    if (asked->a.part && asked->a.part != now->run->stack_pointer)
        learn(now, asked->a, real);
    lw_local local = {value_of(now, asked->a, 64), real, value_of(now, asked->b, 64)};
    if (local.address != real)
        lw_sight_add_local(&now->sight, local);
    return skip(now, sizeof real);
}

static void record_gap(lw_run *run, const char *name)
{
    lw_outcome *outcome = run->outcome;
    size_t index = 0;
    while (index < outcome->gaps.count && outcome->gaps.items[index] != name)
        index++;
    if (index == outcome->gaps.count)
        LW_PUSH(outcome->gaps, name);
    lw_record(run, LW_EVENT_GAP, index, 0);
}

static bool pass_gap(replay *now, const question *asked)
{
    record_gap(now->run, asked->uop->text);
    return true;
}

/* Forks on a computed callee being the one that it is in the witness. */
static bool fix_callee(replay *now, lw_value *callee)
{
    lw_run *run = now->run;
    uint64_t real = value_of(now, *callee, 64);
    uint64_t number = lw_map_get(&now->path->layout->regions, real);
    if (number && lw_map_get(&now->path->layout->addresses, number - 1) != real)
        number = 0;
    if (!number && !run->following)
        return true;
    lw_term *fixed = number ? lw_region_address(run->terms, run->program, (uint32_t)number - 1, 0)
                            : lw_const(run->terms, real, 64);
    lw_answer answer = lw_decide_equal(run, lw_value_term(run->terms, *callee, 64), fixed);
    if (answer == LW_YES)
        *callee = lw_value_of(fixed);
    return answer != LW_NO_RESULT;
}

static const lw_global *function_at(const lw_run *run, lw_value address)
{
    uint32_t region;
    return address.part && lw_library_region_at(run->library, address.part, &region)
               ? lw_library_global(run->library, region, 0)
               : NULL;
}

/* The stream says which code ran, whatever the linker made of its name. */
static bool take_twin(replay *now, const question *asked)
{
    lw_run *run = now->run;
    uint64_t number = lw_map_get(&now->path->layout->regions, peek(now, 0, sizeof(uint64_t)));
    if (!number)
        return diverge(now, "it called code that is not in the program's files");
    *asked->answer =
        lw_value_of(lw_region_address(run->terms, run->program, (uint32_t)number - 1, 0));
    return skip(now, sizeof(uint64_t));
}

static bool take_call(replay *now, const question *asked)
{
    lw_run *run = now->run;
    lw_value callee = asked->a;
    if ((run->following && !has(now, sizeof(uint64_t))) ||
        (!function_at(run, callee) && !fix_callee(now, &callee)))
        return false;
    if (run->following && peek(now, 0, sizeof(uint64_t)) != LW_RECORD_NO_TWIN)
        return take_twin(now, asked);
    const lw_global *function = function_at(run, callee);
    if (!run->following && function && function->kind == LW_GLOBAL_CODE) {
        *asked->answer = callee;
        return true;
    }
    *asked->answer = asked->b;
    now->gap = function ? function->name : "a function without a name";
    now->gap_site = asked->uop->size;
    record_gap(run, now->gap);
    return !run->following || skip(now, sizeof(uint64_t));
}

static bool arrives_at(const replay *now, uint32_t site)
{
    return now->rest.size >= sizeof site && peek(now, 0, sizeof site) == site;
}

static bool tell_leaving(replay *now, const question *asked)
{
    lw_run *run = now->run;
    if (run->following && now->path->is_left && !now->rest.size)
        return lw_end_path(run, LW_END_EXIT,
                           lw_arena_format(&run->outcome->arena, "%s does not return", now->gap));
    *asked->answer = (lw_value){NULL, run->following && !arrives_at(now, now->gap_site)};
    return true;
}

static bool tell_arrival(replay *now, const question *asked)
{
    *asked->answer = (lw_value){NULL, arrives_at(now, asked->uop->size)};
    return true;
}

static bool check_return(replay *now, const question *asked)
{
    (void)asked;
    return now->run->calls.count || !now->rest.size || diverge(now, "its recording goes on");
}

static bool check_unwinding(replay *now, const question *asked)
{
    lw_run *run = now->run;
    if (run->calls.count)
        return true;
    return (!run->following || check_return(now, asked)) &&
           lw_end_path(run, LW_END_EXIT, "an exception leaves the function");
}

static bool probe(lw_lead *lead, const lw_uop *uop, lw_value a, lw_value b, lw_value *result)
{
    static const struct {
        bool (*answer)(replay *now, const question *asked);
        bool needs_stream;
    } probes[] = {
        [LW_PROBE_ARGUMENT] = {take_value, true},      [LW_PROBE_LOADED] = {take_value, true},
        [LW_PROBE_RESULT] = {take_value, true},        [LW_PROBE_SKIP] = {take_bytes, true},
        [LW_PROBE_ADDRESS] = {take_address, true},     [LW_PROBE_SOURCE] = {take_source, true},
        [LW_PROBE_LOCAL] = {take_local, true},         [LW_PROBE_GAP] = {pass_gap, false},
        [LW_PROBE_CALL] = {take_call, false},          [LW_PROBE_LEAVES] = {tell_leaving, false},
        [LW_PROBE_ARRIVES] = {tell_arrival, true},     [LW_PROBE_RETURNS] = {check_return, true},
        [LW_PROBE_UNWINDS] = {check_unwinding, false}, [LW_PROBE_RETURNED] = {take_returned, true},
    };
    replay *now = ((recorded_lead *)lead)->replay;
    lw_probe_kind kind = uop->operation.immediate;
    const question asked = {uop, a, b, result};
    *result = a;
    if (now->run->following || !probes[kind].needs_stream)
        return probes[kind].answer(now, &asked);
    if (asks_for_unknown(&asked))
        *result = new_unknown(now->run, uop);
    return true;
}

lw_distillate *lw_follow_recorded(lw_program *program, const lw_explore_options *options,
                                  const lw_recorded_path *paths, size_t count)
{
    replay shared = {0};
    recorded_lead *leads = LW_NEW(recorded_lead, count);
    lw_lead **list = LW_NEW(lw_lead *, count);
    for (size_t i = 0; i < count; i++) {
        lw_lead base = {.start = start,
                        .reveal = reveal,
                        .probe = probe,
                        .read = read_as_recorded,
                        .count = paths[i].count};
        leads[i] = (recorded_lead){base, &shared, &paths[i]};
        list[i] = &leads[i].base;
    }
    lw_distillate *distillate = lw_follow(program, options, list, count);
    if (distillate->gaps.count)
        LW_PUSH(distillate->notes, "a gap changes no memory that the path reads, unless the "
                                   "recorded call saw it change");
    if (shared.has_forwarded)
        LW_PUSH(distillate->notes, "on a path with many writes at computed addresses, a read sees "
                                   "the write that it saw in the recorded call");
    lw_forwarder_free(&shared.forwarder);
    lw_sight_free(&shared.sight);
    lw_map_free(&shared.changed);
    free((void *)list);
    free(leads);
    return distillate;
}
