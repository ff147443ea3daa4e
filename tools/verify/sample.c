/* A sample is a witness with a few values changed. It is first taken through the tree on paper, to
 * find its path and to see that it meets the preconditions and the provisos of distillate.h. */
#include "verify/sample.h"

#include "distillate/proviso.h"
#include "support/bits.h"
#include "support/hash.h"
#include "verify/workers.h"

enum {
    MOST_CHANGES = 3,
    SMALL = 64,
    MOST_EVENTS = 1 << 18, /* a sample that takes more is passed over */
};

typedef struct sampler {
    lw_scene *scene;
    const lw_distillate *distillate;
    uint64_t seed;
    LW_VECTOR(lw_binding) bindings;
    LW_VECTOR(size_t) changeable; /* places in `bindings` */
    lw_playback *playback;
    lw_proviso proviso;
} sampler;

static bool is_changeable(lw_scene *scene, lw_term *unknown)
{
    if (unknown->op == LW_OP_SYMBOL)
        return unknown->symbol->kind != LW_SYMBOL_REGION &&
               unknown->symbol->kind != LW_SYMBOL_STACK;
    return unknown != lw_copy(&scene->copier, scene->space.program->return_address);
}

/* Parameters come first, so that they can change even where the witness does not care. */
static void start_from(sampler *sampler, const lw_witness *witness)
{
    sampler->bindings.count = sampler->changeable.count = 0;
    LW_EACH (input, sampler->distillate->inputs) {
        bool is_bound = false;
        for (size_t i = 0; i < witness->count; i++)
            is_bound |= witness->bindings[i].unknown == input->symbol;
        if (input->is_parameter && !is_bound)
            LW_PUSH(sampler->bindings,
                    {input->symbol, lw_range_fit(input->symbol->range, 0, input->symbol->width)});
    }
    for (size_t i = 0; i < witness->count; i++)
        LW_PUSH(sampler->bindings, witness->bindings[i]);
    for (size_t i = 0; i < sampler->bindings.count; i++)
        if (is_changeable(sampler->scene, sampler->bindings.items[i].unknown))
            LW_PUSH(sampler->changeable, i);
}

static uint64_t below(sampler *sampler, uint64_t end)
{
    return lw_random(&sampler->seed) % end;
}

static lw_binding *any_binding(sampler *sampler)
{
    size_t place = sampler->changeable.items[below(sampler, sampler->changeable.count)];
    return &sampler->bindings.items[place];
}

static uint64_t other_value(sampler *sampler, const lw_binding *binding)
{
    unsigned width = binding->unknown->width;
    uint64_t step = below(sampler, 3) - 1;
    switch (below(sampler, 7)) {
    case 0:
        return step;
    case 1:
        return lw_sign_bit(width) + step;
    case 2:
        return binding->value + (step ? step : below(sampler, SMALL));
    case 3:
        return binding->value ^ UINT64_C(1) << below(sampler, width);
    case 4:
        return any_binding(sampler)->value + step * below(sampler, 2);
    case 5:
        return below(sampler, SMALL);
    default:
        return lw_random(&sampler->seed);
    }
}

static void change_some(sampler *sampler)
{
    for (uint64_t left = 1 + below(sampler, MOST_CHANGES); left--;) {
        lw_binding *binding = any_binding(sampler);
        lw_term *unknown = binding->unknown;
        uint64_t value = other_value(sampler, binding) & lw_mask(unknown->width);
        binding->value = lw_range_fit(unknown->range, value, unknown->width);
    }
}

static bool admits_access(sampler *sampler, const lw_access *access, uint64_t address)
{
    if (access->kind == LW_ACCESS_PREFETCH)
        return true;
    bool writes = access->kind != LW_ACCESS_READ;
    lw_native_space *space = &sampler->scene->space;
    if (!(lw_space_touch(space, address, access->size) & (writes ? PROT_WRITE : PROT_READ)))
        return false;
    return lw_proviso_access(&sampler->proviso, access, address, sampler->playback->repeat,
                             sampler->playback->trip) &&
           (!writes || !lw_space_is_constant(space, address, access->size));
}

static bool admits_event(sampler *sampler, lw_event event)
{
    const lw_distillate *distillate = sampler->distillate;
    if (event.kind == LW_EVENT_ACCESS)
        return admits_access(sampler, &distillate->accesses.items[event.index],
                             lw_playback_address(sampler->playback, event));
    if (event.kind == LW_EVENT_ASSUME) {
        const lw_precondition *precondition = &distillate->preconditions.items[event.index];
        return lw_is_stub(precondition->reason) ||
               lw_playback_value(sampler->playback, precondition->condition);
    }
    if (event.kind == LW_EVENT_ALIAS)
        lw_proviso_alias(&sampler->proviso, &distillate->aliases.items[event.index]);
    return true;
}

/* Sets `leaf` to the path that the distillate gives for the scene. False if it gives none. */
static bool find_path(sampler *sampler, uint32_t *leaf)
{
    bool is_admitted = true;
    size_t events = 0;
    for (lw_event event; is_admitted && lw_playback_next(sampler->playback, &event);)
        is_admitted = ++events <= MOST_EVENTS && admits_event(sampler, event);
    lw_proviso_free(&sampler->proviso);
    *leaf = sampler->playback->node;
    return is_admitted && !sampler->distillate->nodes.items[*leaf].effects &&
           !sampler->scene->space.obstacle;
}

static lw_check_verdict try_sample(sampler *sampler, lw_replayer *replayer, lw_check *check)
{
    const lw_witness sample = {sampler->bindings.items, sampler->bindings.count, 0};
    lw_check trial = {.path = check->path, .sample = check->sample};
    lw_replayer_set(replayer, &sample, &trial);
    if (!find_path(sampler, &trial.leaf))
        return LW_VERDICT_VERIFIED;
    lw_check_verdict verdict = lw_replay(replayer, &sample, &trial);
    check->samples += verdict != LW_VERDICT_NOT_VERIFIABLE;
    check->dump_error = trial.dump_error ? trial.dump_error : check->dump_error;
    check->difference = trial.difference;
    return verdict == LW_VERDICT_DIFFERENT ? verdict : LW_VERDICT_VERIFIED;
}

lw_check_verdict lw_replay_samples(lw_replayer *replayer, const lw_witness *witness,
                                   lw_check *check, unsigned count)
{
    sampler sampler = {.scene = &replayer->scene,
                       .distillate = replayer->scene.distillate,
                       .seed = lw_hash_mix(0, check->path),
                       .playback = &replayer->playback};
    lw_check_verdict verdict = LW_VERDICT_VERIFIED;
    while (verdict == LW_VERDICT_VERIFIED && check->sample < count) {
        check->sample++;
        start_from(&sampler, witness);
        if (!sampler.changeable.count)
            break;
        change_some(&sampler);
        verdict = try_sample(&sampler, replayer, check);
        lw_worker_progress();
    }
    free(sampler.bindings.items);
    free(sampler.changeable.items);
    return verdict;
}
