/* Runs each input of a pair on the processor, as far as its last sighting. What counts is only what
 * is read here from real registers, which shares nothing with the lifter. */
#include "leaks/pair.h"

#include "support/bits.h"
#include "support/search.h"
#include "verify/cpu.h"
#include "verify/step.h"

enum {
    MOST_WORDS = 32
};

/* All that one run of an instruction showed: addresses of first and last bytes, or operands. */
typedef struct view {
    leak_sighting *sighting;
    uint64_t step;
    bool is_taken;
    size_t count;
    uint64_t words[MOST_WORDS];
} view;

static void add_word(view *view, uint64_t word)
{
    if (view->count < MOST_WORDS)
        view->words[view->count++] = word;
}

static void add_bytes(view *view, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, LW_MIN(size - done, sizeof word));
        add_word(view, word);
    }
}

static void add_register(view *view, ZydisRegister name, unsigned width)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(name);
    unsigned number = (unsigned)ZydisRegisterGetId(name);
    if (class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM) {
        uint8_t bytes[8 * LW_X86_VECTOR_LIMBS];
        for (unsigned i = 0; i < width / 8; i++)
            bytes[i] = lw_cpu_vector_byte(number, i);
        add_bytes(view, bytes, width / 8);
    } else if (class == ZYDIS_REGCLASS_X87) {
        add_bytes(view, lw_cpu.extended.x87_stack[number], width / 8);
    } else if (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH) {
        add_word(view, lw_cpu.general[name - ZYDIS_REGISTER_AH] >> 8 & UINT8_MAX);
    } else if (lw_general_number(name) >= 0) {
        add_word(view, lw_cpu.general[lw_general_number(name)] & lw_mask(width));
    }
}

static void look_before(view *view, const lw_stub *stub)
{
    for (unsigned i = 0;
         view->sighting->kind == LW_LEAK_DIVISION && i < stub->instruction.operand_count; i++) {
        const ZydisDecodedOperand *operand = &stub->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            add_register(view, operand->reg.value, operand->size);
    }
}

static void look_after(view *view, const lw_native_step *step)
{
    view->is_taken = step->outcome != LW_OUTCOME_OBSTACLE;
    lw_leak_kind kind = view->sighting->kind;
    if (kind == LW_LEAK_BRANCH)
        add_word(view, lw_cpu.rip);
    for (size_t i = 0; view->is_taken && i < step->accesses.count; i++) {
        const lw_native_access *access = &step->accesses.items[i];
        if (kind == LW_LEAK_DIVISION)
            add_bytes(view, lw_pointer(access->address), access->size);
        if (kind == LW_LEAK_ADDRESS) {
            add_word(view, access->address);
            add_word(view, access->address + access->size - 1);
        }
    }
}

static int by_step(const void *a, const void *b)
{
    return LW_COMPARE((*(const view *const *)a)->step, (*(const view *const *)b)->step);
}

static lw_step_outcome return_from_stub(lw_stepper *stepper, const leak_stub_call *call)
{
    for (unsigned i = 0; call->has_result && i < LW_RESULT_WORDS; i++)
        lw_cpu_set_result(i, lw_is_first_word(i) ? call->result : 0);
    return lw_stepper_return(stepper);
}

/* `views` are in the order of their steps. */
static void replay(leak_trial *trial, lw_stepper *stepper, unsigned run, view **views, size_t count)
{
    lw_scene *scene = &trial->scenes[0];
    leak_set_scene(trial, scene, run);
    lw_cpu_load(scene->slots);
    lw_cpu.rip = scene->entry;
    lw_native_step step = {.outcome = lw_stepper_start(stepper, scene->return_address)};
    size_t calls = 0;
    for (uint64_t done = 0, next = 0; next < count; done++) {
        const leak_stub_call *stubs = trial->stub_calls[run].items;
        for (; calls < trial->stub_calls[run].count && stubs[calls].step == done &&
               (step.outcome == LW_OUTCOME_ONWARD || step.outcome == LW_OUTCOME_ASTRAY);
             calls++)
            step.outcome = return_from_stub(stepper, &stubs[calls]);
        if (step.outcome != LW_OUTCOME_ONWARD || !stepper->next)
            break;
        size_t first = next;
        for (; next < count && views[next]->step == done; next++)
            look_before(views[next], stepper->next);
        lw_stepper_step(stepper, &step);
        for (size_t i = first; i < next; i++)
            if (step.address == lw_scene_address(scene, views[i]->sighting->location))
                look_after(views[i], &step);
    }
    if (scene->space.obstacle)
        trial->outcome->obstacle = scene->space.obstacle;
}

static lw_native_sight sight_of(const leak_trial *trial, const view *view, size_t word)
{
    lw_native_sight sight = {view->step, view->words[word], LW_NOWHERE};
    if (view->sighting->kind != LW_LEAK_DIVISION && sight.value)
        lw_space_locate(&trial->scenes[0].space, sight.value, &sight.location);
    return sight;
}

/* Keeps the words that the most observers tell apart. An access that is not made is at 0. */
static void judge(const leak_trial *trial, const view *first, const view *second)
{
    leak_sighting *sighting = first->sighting;
    for (size_t i = 0; first->is_taken && second->is_taken && i < MOST_WORDS; i++) {
        unsigned observers = lw_observers_of(first->words[i] ^ second->words[i]);
        if (observers <= sighting->shown)
            continue;
        size_t word = sighting->kind == LW_LEAK_ADDRESS ? i & ~(size_t)1 : i;
        sighting->shown = observers;
        sighting->sights[0] = sight_of(trial, first, word);
        sighting->sights[1] = sight_of(trial, second, word);
    }
}

void leak_replay_pair(leak_trial *trial)
{
    leak_outcome *outcome = trial->outcome;
    view *views = LW_NEW(view, 2 * outcome->count + 1);
    LW_VECTOR(view *) orders[2] = {0};
    for (size_t i = 0; i < outcome->count; i++) {
        leak_sighting *sighting = &outcome->sightings[i];
        sighting->shown = 0;
        for (unsigned run = 0; sighting->expected && run < 2; run++) {
            views[2 * i + run] = (view){.sighting = sighting, .step = sighting->sights[run].step};
            LW_PUSH(orders[run], &views[2 * i + run]);
        }
    }
    lw_stepper stepper;
    if (orders[0].count && !lw_stepper_open(&stepper, &trial->scenes[0].space))
        outcome->obstacle = "this system gives a process no executable memory";
    for (unsigned run = 0; run < 2; run++) {
        LW_SORT(orders[run], by_step);
        if (orders[run].count && stepper.code)
            replay(trial, &stepper, run, orders[run].items, orders[run].count);
        free((void *)orders[run].items);
    }
    for (size_t i = 0; i < outcome->count; i++)
        judge(trial, &views[2 * i], &views[2 * i + 1]);
    free(views);
}
