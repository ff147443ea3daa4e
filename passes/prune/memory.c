/* Loads and stores, in a state or in the summary. In a state, what is known of an object that is
 * not fresh lies over what the summary has. */
#include "prune/job.h"

bool pr_is_only_in_states(const pr_job *job, uint32_t object)
{
    const pr_object *described = pr_object_at(job, object);
    return described->is_fresh || (job->is_first_run && described->kind == PR_GLOBAL);
}

static const pr_contents *contents_of(const pr_machine *machine, uint32_t object)
{
    return machine->state ? pr_contents_in(machine->state, object) : NULL;
}

bool pr_is_single(const pr_machine *machine, uint32_t object)
{
    const pr_contents *contents = contents_of(machine, object);
    return !pr_object_at(machine->job, object)->summary.is_many && !(contents && contents->is_many);
}

/* Every access asks this first, so it is where set-up notes what it depends on. */
static bool has_escaped(const pr_machine *machine, uint32_t object)
{
    pr_job *job = machine->job;
    pr_object *described = pr_object_at(job, object);
    if (machine->state && !described->is_fresh && described->touched != job->run) {
        described->touched = job->run;
        LW_PUSH(job->touched, object);
    }
    const pr_contents *contents = contents_of(machine, object);
    return described->summary.has_escaped || (contents && contents->has_escaped);
}

/* Set-up is followed again when this changes, as when the summary's memory does. */
static void raise_flag(pr_job *job, pr_object *object, bool *flag)
{
    if (!*flag)
        object->changed = job->last_news = ++job->now;
    *flag = true;
}

bool pr_may_read(const pr_machine *machine, uint32_t object)
{
    pr_object *described = pr_object_at(machine->job, object);
    if (machine->is_concurrent)
        raise_flag(machine->job, described, &described->is_read_concurrently);
    return described->kind == PR_CONSTANT || described->kind == PR_FUNCTION ||
           !has_escaped(machine, object);
}

void pr_read_in(pr_job *job, const pr_state *state, uint32_t object, pr_place read,
                pr_gathering *found)
{
    const pr_contents *contents = state ? pr_contents_in(state, object) : NULL;
    uint64_t wanted = contents ? pr_read_state(found, contents, read) : UINT64_MAX;
    if (wanted)
        pr_read_summary(found, &pr_object_at(job, object)->summary, read, wanted);
}

/* Code that goes outside an object has no meaning. We only see it where we have confused two. */
static bool is_inside(const pr_object *object, pr_place place)
{
    return place.stride || (place.offset >= 0 && place.offset < object->size);
}

pr_value pr_load(pr_machine *machine, pr_value pointer, uint32_t size, const pr_tag *tag)
{
    pr_job *job = machine->job;
    bool is_outside = false;
    PR_EACH_TARGET (target, pointer.set)
        pr_summary_of(job, target->object);
    pr_gathering found = pr_start_gathering(&job->sets);
    PR_EACH_TARGET (target, pointer.set) {
        const pr_object *object = pr_object_at(job, target->object);
        pr_place read = {target->offset, target->stride, size, tag};
        if (!pr_may_read(machine, target->object) || (object->kind == PR_STREAM && read.offset))
            is_outside = true;
        else if (is_inside(object, read))
            pr_read_in(job, machine->state, target->object, read, &found);
    }
    pr_value value = pr_gathered(&found);
    if (size >= PR_LEAST_ADDRESS)
        pr_add(&job->sets, &value, pr_copied_pointers(machine, pointer, tag));
    if (is_outside)
        pr_add(&job->sets, &value, size == 8 ? pr_outside(job) : pr_any_number(8 * size));
    return value;
}

void pr_store_in_summary(pr_job *job, uint32_t object, pr_cell cell)
{
    pr_object *described = pr_object_at(job, object);
    if (described->summary.has_escaped)
        pr_escape(&(pr_machine){.job = job}, cell.value);
    else if (!pr_is_nothing(cell.value) && pr_add_to_summary(&job->sets, &described->summary, cell))
        described->changed = job->last_news = ++job->now;
}

static bool has_fresh_target(const pr_job *job, pr_value value)
{
    PR_EACH_TARGET (target, value.set)
        if (pr_object_at(job, target->object)->is_fresh)
            return true;
    return false;
}

/* Others may see a value that is gone by the time that the state is published. */
static void show_to_others(pr_machine *machine, uint32_t object, pr_cell cell)
{
    if (has_fresh_target(machine->job, cell.value))
        machine->obstacle = "another thread or a signal handler can see what is being set up";
    else
        pr_store_in_summary(machine->job, object, cell);
}

static void store_in_state(pr_machine *machine, uint32_t object, pr_cell cell, bool is_sure)
{
    pr_job *job = machine->job;
    const pr_object *described = pr_object_at(job, object);
    if (described->is_fresh && !contents_of(machine, object))
        return;
    if (described->is_read_concurrently)
        show_to_others(machine, object, cell);
    is_sure &= pr_is_single(machine, object) && !described->is_written_concurrently;
    pr_contents *contents = pr_own_contents(machine->state, object);
    contents->is_overlay = !pr_is_only_in_states(job, object);
    if (is_sure && pr_is_exact(cell.place))
        pr_replace(contents, cell);
    else if (!pr_is_nothing(cell.value))
        pr_add_to_state(&job->sets, contents, cell);
}

static pr_cell placed_at(pr_target target, pr_cell cell)
{
    target = pr_moved_target(target, cell.place.offset, cell.place.stride);
    cell.place.offset = target.offset;
    cell.place.stride = target.stride;
    if (target.stride && cell.place.size > 8)
        cell.place = (pr_place){target.offset, 0, PR_ENDLESS, cell.place.tag};
    return cell;
}

static void store_at(pr_machine *machine, pr_target target, pr_cell cell, bool is_sure)
{
    pr_object *object = pr_object_at(machine->job, target.object);
    cell = placed_at(target, cell);
    if (object->kind == PR_FUNCTION || object->kind == PR_CONSTANT)
        return;
    if (has_escaped(machine, target.object)) {
        pr_escape(machine, cell.value);
    } else if (!is_inside(object, cell.place)) {
        return;
    } else if (machine->state) {
        store_in_state(machine, target.object, cell, is_sure);
    } else {
        if (machine->is_concurrent)
            raise_flag(machine->job, object, &object->is_written_concurrently);
        pr_store_in_summary(machine->job, target.object, cell);
    }
}

void pr_may_store(pr_machine *machine, pr_value pointer, pr_cell cell)
{
    PR_EACH_TARGET (target, pointer.set)
        store_at(machine, *target, cell, false);
}

void pr_store(pr_machine *machine, pr_value pointer, uint32_t size, const pr_tag *tag,
              pr_value value)
{
    pr_cell cell = {{0, 0, size, tag}, value};
    if (pr_only_target(pointer))
        store_at(machine, *pr_only_target(pointer), cell, true);
    else
        pr_may_store(machine, pointer, cell);
}

void pr_note_copy(pr_machine *machine, uint32_t object, pr_value sources)
{
    pr_job *job = machine->job;
    pr_object *described = pr_object_at(job, object);
    if (described->kind == PR_FUNCTION || described->kind == PR_CONSTANT)
        return;
    if (described->summary.has_escaped)
        pr_escape(machine, sources);
    else if (pr_add(&job->sets, &described->copied, sources))
        described->changed = job->last_news = ++job->now;
}

static void push_pointers(const pr_cells *cells, pr_indices *pending)
{
    LW_EACH (cell, *cells)
        PR_EACH_TARGET (target, cell->value.set)
            LW_PUSH(*pending, target->object);
}

static void escape_function(pr_machine *machine, LLVMValueRef origin)
{
    if (!lw_is_defined(origin))
        return;
    if (machine->state && machine->job->is_first_run)
        machine->obstacle = "code outside the inputs may call the program back from here on";
    else
        pr_call_back(machine->job, pr_function_of(machine->job, origin), pr_outside(machine->job),
                     true);
}

static void escape_object(pr_machine *machine, uint32_t object, pr_indices *pending)
{
    pr_job *job = machine->job;
    pr_object *described = pr_object_at(job, object);
    pr_contents *contents = pr_summary_of(job, object);
    if (described->kind == PR_FUNCTION) {
        escape_function(machine, described->origin);
        return;
    }
    if (has_escaped(machine, object))
        return;
    job->escapes++;
    if (machine->state) {
        pr_own_contents(machine->state, object)->has_escaped = true;
        push_pointers(&contents_of(machine, object)->exact, pending);
        push_pointers(&contents_of(machine, object)->vague, pending);
        if (described->is_read_concurrently || described->is_written_concurrently)
            machine->obstacle = "code outside the inputs gets at what other threads use";
    } else {
        contents->has_escaped = true;
        described->changed = job->last_news = ++job->now;
    }
    PR_EACH_TARGET (source, described->copied.set)
        LW_PUSH(*pending, source->object);
    push_pointers(&contents->exact, pending);
    push_pointers(&contents->vague, pending);
}

void pr_escape(pr_machine *machine, pr_value value)
{
    pr_indices pending = {0};
    PR_EACH_TARGET (target, value.set)
        if (target->object != PR_OUTSIDE)
            LW_PUSH(pending, target->object);
    const uint64_t many = 100, before = machine->job->escapes;
    while (pending.count)
        escape_object(machine, LW_POP(pending), &pending);
    if (machine->op && machine->job->escapes - before >= many)
        pr_note_escape(machine->job, machine->op->origin);
    free(pending.items);
}
