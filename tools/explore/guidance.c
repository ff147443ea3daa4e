/* The user's guidance as a run applies it: on entry, at a stub, and at a bounded loop. */
#include "explore/loops/summary.h"

static const lw_guidance *guidance_of(const lw_run *run)
{
    return run->library->guidance;
}

static void allow_overlap(lw_run *run, lw_term *first, lw_term *second)
{
    lw_area *a = lw_space_area(&run->space, lw_guess_base(run, first));
    lw_area *b = lw_space_area(&run->space, lw_guess_base(run, second));
    if (a != b)
        lw_record_alias(run, a, b);
}

void lw_guide_entry(lw_run *run, lw_copier *entry)
{
    const lw_guidance *guidance = guidance_of(run);
    for (size_t i = 0; i < guidance->assumptions.count && !run->ended; i++) {
        lw_term *condition = lw_copy(entry, guidance->assumptions.items[i]);
        if (lw_assume(run, condition, LW_ASSUME_USER) == LW_NO) {
            run->outcome->contradiction = i + 1;
            run->ended = true;
        }
    }
    LW_EACH (synonym, guidance->synonyms)
        lw_map_put_pointer(&run->synonyms, lw_copy(entry, synonym->unknown)->id,
                           lw_copy(entry, synonym->meaning));
    LW_EACH (slot, run->slots)
        *slot = lw_meaning_of(run, *slot);
    LW_EACH (overlap, guidance->overlaps) {
        lw_term *first = lw_copy(entry, overlap->pointers[0]);
        allow_overlap(run, first, lw_copy(entry, overlap->pointers[1]));
    }
}

lw_value lw_meaning_of(const lw_run *run, lw_value value)
{
    for (lw_term *meaning;
         value.part && (meaning = lw_map_get_pointer(&run->synonyms, value.part->id));) {
        uint64_t offset = value.constant;
        value = lw_value_of(meaning);
        value.constant += offset;
    }
    return value;
}

lw_code *lw_stub_through(lw_run *run, lw_value pointer)
{
    const lw_guidance *guidance = guidance_of(run);
    for (size_t i = 0; i < guidance->stubs.count && pointer.part && !pointer.constant; i++) {
        lw_term *stubbed = guidance->stubs.items[i].pointer;
        if (stubbed && stubbed->hash == pointer.part->hash)
            return lw_code_at(run, lw_library_stub_location(run->library, i));
    }
    return NULL;
}

typedef struct {
    lw_run *run;
    lw_term *result;
} call_state;

static lw_value *slot_at(lw_run *run, uint32_t slot)
{
    LW_EXTEND(run->slots, run->at.window + slot + 1);
    return &run->slots.items[run->at.window + slot];
}

/* An argument that the call does not pass is 0. */
static lw_term *value_in_call(void *context, lw_term *unknown)
{
    const call_state *call = context;
    if (unknown->op != LW_OP_SYMBOL || unknown->symbol->kind != LW_SYMBOL_LOCAL)
        return NULL;
    if (unknown->symbol->index == LW_STUB_RESULT)
        return call->result;
    lw_run *run = call->run;
    const lw_convention *convention = run->program->convention;
    if (convention->is_counted &&
        unknown->symbol->index >= slot_at(run, convention->count)->constant)
        return lw_const(run->terms, 0, 64);
    return lw_value_term(run->terms, *slot_at(run, convention->arguments[unknown->symbol->index]),
                         64);
}

static lw_term *in_call(lw_run *run, lw_term *term, lw_term *result)
{
    call_state call = {run, result};
    lw_copier copier = {.to = run->terms, .replace = value_in_call, .context = &call};
    lw_term *copy = lw_copy(&copier, term);
    lw_copier_free(&copier);
    return copy;
}

static lw_term *any_result(lw_run *run, const lw_stand_in *stub)
{
    uint32_t index = run->at.fresh_count++;
    char *name = lw_format("%s#%u", stub->name, index);
    lw_term *result = lw_symbol_term(
        run->terms, &(lw_symbol){.kind = LW_SYMBOL_RESULT, .index = index, .name = name}, 64);
    free(name);
    return result;
}

static void set_slot(lw_run *run, uint32_t slot, lw_term *value)
{
    *slot_at(run, slot) = lw_value_of(value);
    if (run->trial)
        *lw_map_at(&run->trial->widths, run->at.window + slot) = value->width;
}

static void put_results(lw_run *run, const lw_stub_call *call)
{
    const lw_convention *convention = run->program->convention;
    unsigned words = call->results[0] ? LW_RESULT_WORDS : 0;
    for (unsigned i = 0; i < words; i++)
        lw_path_value(run->space.path, call->results[i]); /* a replay needs it in the witness */
    LW_EACH (place, convention->results)
        if (place->word < words)
            set_slot(run, place->slot,
                     lw_zext(run->terms, call->results[place->word], place->width));
    if (convention->is_counted)
        set_slot(run, convention->count,
                 lw_const(run->terms, LW_MIN(words, convention->results.count), 64));
}

static bool find_callee(lw_run *run, const lw_stand_in *stub, lw_term **callee)
{
    if (!stub->pointer) {
        *callee = lw_region_address(run->terms, run->program, lw_location_region(stub->function),
                                    (int64_t)lw_location_offset(stub->function));
        return true;
    }
    *callee = in_call(run, stub->pointer, NULL);
    lw_answer answer = lw_assume(run, lw_within(run->terms, *callee, LW_ADDRESS_LOW, UINT64_MAX),
                                 LW_ASSUME_VALID_POINTER);
    return answer == LW_NO ? lw_end_path(run, LW_END_FAULT, "a call through a null pointer")
                           : answer == LW_YES;
}

bool lw_do_stub(lw_run *run, size_t index)
{
    const lw_stand_in *stub = &guidance_of(run)->stubs.items[index];
    lw_stub_call call = {0};
    if (!find_callee(run, stub, &call.callee))
        return false;
    for (unsigned i = 0; i < LW_RESULT_WORDS; i++) {
        if (i == LW_RESULT_FLOAT && stub->term)
            call.results[i] = call.results[LW_RESULT_INTEGER]; /* the guide speaks of one number */
        else if (stub->kind == LW_STUB_ANY)
            call.results[i] = any_result(run, stub);
        else if (stub->kind == LW_STUB_VALUE)
            call.results[i] = i ? lw_const(run->terms, 0, 64) : in_call(run, stub->term, NULL);
    }
    bool returns = stub->kind != LW_STUB_NO_RETURN;
    lw_record(run, LW_EVENT_ASSUME, run->outcome->preconditions.count, 0);
    LW_PUSH(run->outcome->preconditions,
            {returns ? LW_ASSUME_STUB : LW_ASSUME_NO_RETURN, lw_const(run->terms, 1, 1), call});
    if (!returns)
        return lw_end_path(run, LW_END_EXIT, stub->name);

    lw_answer answer =
        stub->kind == LW_STUB_ANY && stub->term
            ? lw_assume(run, in_call(run, stub->term, call.results[0]), LW_ASSUME_USER)
            : LW_YES;
    if (answer != LW_YES)
        return answer == LW_NO && lw_end_path(run, LW_END_RULED_OUT, stub->name);
    put_results(run, &call);
    return true;
}

static bool is_about(const lw_loop_bound *bound, const lw_instruction *instruction)
{
    if (!bound->line)
        return strcmp(bound->place, instruction->function) == 0;
    return bound->line == instruction->line && instruction->file &&
           strcmp(bound->place, basename(instruction->file)) == 0;
}

/* A bound for the line comes before one for the function. */
const lw_loop_bound *lw_bound_at(lw_run *run, lw_location location)
{
    lw_instruction instruction = lw_library_describe(run->library, location);
    const lw_loop_bound *found = NULL;
    LW_EACH (bound, guidance_of(run)->bounds)
        if (is_about(bound, &instruction) && (!found || bound->line >= found->line))
            found = bound;
    return found;
}

bool lw_is_bounded(lw_run *run, const lw_loop *loop)
{
    for (lw_location at = loop->first; guidance_of(run)->bounds.count && at <= loop->last; at++)
        if (lw_bound_at(run, at))
            return true;
    return false;
}

/* By instruction and not by step, since the block that enters a loop may hold its first trip. */
const lw_loop_bound *lw_count_bounded(lw_run *run, uint32_t *trips)
{
    if (!guidance_of(run)->bounds.count)
        return NULL;
    const lw_step *step = run->at.step;
    while (step > run->at.code->steps && step->uop.operation.op != LW_UOP_INSTRUCTION)
        step--;
    if (step->uop.operation.op != LW_UOP_INSTRUCTION)
        return NULL;
    struct counter {
        const lw_loop_bound *bound;
        uint32_t trips;
    } *counter = lw_map_get_pointer(&run->bounded, step->uop.location);
    if (!counter) {
        counter = LW_ARENA_NEW(&run->arena, struct counter, 1);
        counter->bound = lw_bound_at(run, step->uop.location);
        lw_map_put_pointer(&run->bounded, step->uop.location, counter);
    }
    if (counter->bound) {
        LW_SAVE(&run->trail, counter->trips);
        *trips = ++counter->trips;
    }
    return counter->bound;
}
