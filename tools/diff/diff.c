/* Plays an input of each old path through both builds, and then one of each new path that none of
 * those reached. So a path that was split, or joined with another, is in several pairs. */
#include "diff/diff.h"

#include "diff/build.h"
#include "support/hash.h"

#include <math.h>

typedef struct side {
    lw_build build;
    lw_played_call call;
    const lw_share **shares; /* by leaf; NULL if it is not in the mix */
    bool *is_paired;         /* the same */
    lw_node_list fields;     /* the diff's number for each of the build's, from 1 */
    uint32_t *functions;     /* the same for the function of each instruction */
    LW_VECTOR(size_t) marks; /* by the diff's field: the latest pair to touch it, from 1 */
    lw_node_list touched;    /* by that pair */
} side;

typedef struct comparer {
    lw_diff *diff;
    side sides[LW_DIFF_SIDES];
    lw_notes notes;
    lw_map owners, functions, fields; /* numbers from 1, by the hash of the name */
} comparer;

static uint64_t *number_of(lw_map *numbers, const char *name)
{
    return lw_map_at(numbers, lw_hash_bytes(name, strlen(name)));
}

/* Memory without a type goes by its pointer, whose long parts each build numbers in its own way. */
static uint64_t *object_number(comparer *comparer, lw_map *numbers, lw_diff_side which,
                               const char *name)
{
    return *name == '*'
               ? lw_map_at(numbers, lw_names_hash(comparer->diff->question->names[which], name))
               : number_of(numbers, name);
}

/* It is called as the new build does, if that has it. */
static uint32_t owner_number(comparer *comparer, lw_diff_side which, const char *name)
{
    lw_diff *diff = comparer->diff;
    uint64_t *number = object_number(comparer, &comparer->owners, which, name);
    if (!*number) {
        LW_PUSH(diff->owners, {.name = ""});
        *number = diff->owners.count;
    }
    lw_account *owner = &diff->owners.items[*number - 1];
    if (!*owner->name || (which == LW_SIDE_NEW && strcmp(owner->name, name) != 0))
        owner->name = lw_arena_string(&diff->arena, name);
    return (uint32_t)*number - 1;
}

static lw_field_account *field_account(comparer *comparer, lw_diff_side which, uint32_t own_number)
{
    lw_diff *diff = comparer->diff;
    side *side = &comparer->sides[which];
    LW_EXTEND(side->fields, own_number + 1);
    if (!side->fields.items[own_number]) {
        const lw_field *field = &side->build.fields.all.items[own_number];
        const char *name = lw_arena_string(&diff->arena, lw_field_text(field, &diff->arena));
        uint64_t *number = object_number(comparer, &comparer->fields, which, name);
        if (!*number) {
            LW_PUSH(diff->fields, {.owner = 0});
            *number = diff->fields.count;
        }
        side->fields.items[own_number] = (uint32_t)*number;
        lw_field_account *account = &diff->fields.items[*number - 1];
        if (!account->accesses.name || which == LW_SIDE_NEW) {
            account->accesses.name = name;
            account->owner = owner_number(comparer, which, field->owner);
            account->member = field->name ? name + strlen(field->owner) + 1 : NULL;
        }
        account->offsets[which] = field->offset;
        account->sizes[which] = field->size;
    }
    return &diff->fields.items[side->fields.items[own_number] - 1];
}

static lw_account *function_account(comparer *comparer, side *side, uint32_t instruction)
{
    lw_diff *diff = comparer->diff;
    if (!side->functions[instruction]) {
        const char *name = side->build.mix->distillate->instructions.items[instruction].function;
        uint64_t *number = number_of(&comparer->functions, name);
        if (!*number) {
            LW_PUSH(diff->functions, {.name = name});
            *number = diff->functions.count;
        }
        side->functions[instruction] = (uint32_t)*number;
    }
    return &diff->functions.items[side->functions[instruction] - 1];
}

static void enter_visit(comparer *comparer, lw_diff_side which, const lw_visit *visit,
                        double weight)
{
    lw_diff *diff = comparer->diff;
    side *side = &comparer->sides[which];
    lw_field_list list = lw_fields_of(&side->build.fields, visit->event);
    for (size_t i = 0; i < list.count; i++) {
        lw_field_account *field = field_account(comparer, which, list.numbers[i]);
        uint32_t number = (uint32_t)(field - diff->fields.items);
        field->accesses.counts[which] += weight;
        if (!field->is_touched[which])
            field->first_uses[which] = visit->instruction;
        field->is_touched[which] = true;
        if (!i)
            diff->owners.items[field->owner].counts[which] += weight * visit->new_lines;
        LW_EXTEND(side->marks, number + 1);
        if (side->marks.items[number] != diff->pairs.count + 1)
            LW_PUSH(side->touched, number);
        side->marks.items[number] = diff->pairs.count + 1;
    }
}

static void enter_call(comparer *comparer, lw_diff_side which, lw_path_pair *pair)
{
    side *side = &comparer->sides[which];
    const lw_played_call *call = &side->call;
    const uint64_t counts[LW_MEASURES] = {call->lines.count, call->visits.count,
                                          call->instructions.count, call->code_lines.count};
    memcpy(pair->counts[which], counts, sizeof counts);
    side->touched.count = 0;
    LW_EACH (visit, call->visits)
        enter_visit(comparer, which, visit, pair->weight);
    LW_EACH (instruction, call->instructions)
        function_account(comparer, side, *instruction)->counts[which] += pair->weight;
    side->is_paired[call->leaf] = true;
}

static void find_own_fields(comparer *comparer, lw_diff_side which, lw_path_pair *pair)
{
    side *side = &comparer->sides[which], *other = &comparer->sides[!which];
    uint32_t count = 0;
    LW_EXTEND(other->marks, comparer->diff->fields.count);
    LW_EACH (field, side->touched)
        if (other->marks.items[*field] != comparer->diff->pairs.count + 1)
            side->touched.items[count++] = *field;
    pair->own_field_counts[which] = count;
    pair->own_fields[which] =
        lw_arena_copy(&comparer->diff->arena, side->touched.items, count * sizeof(uint32_t));
}

/* An old path that stops early sets no limit. A new one that does is over it if its start is. */
static void add_pair(comparer *comparer, lw_path_pair pair)
{
    lw_diff *diff = comparer->diff;
    for (lw_diff_side which = 0; which < LW_DIFF_SIDES; which++) {
        enter_call(comparer, which, &pair);
        diff->has_incomplete_pair |=
            !lw_share_is_complete(diff->question->mixes[which], pair.paths[which]);
    }
    for (lw_diff_side which = 0; which < LW_DIFF_SIDES; which++)
        find_own_fields(comparer, which, &pair);
    if (lw_share_is_complete(diff->question->mixes[LW_SIDE_OLD], pair.paths[LW_SIDE_OLD]))
        pair.excess = lw_budget_excess(&diff->question->budget, pair.counts[LW_SIDE_OLD],
                                       pair.counts[LW_SIDE_NEW]);
    diff->over_budget += pair.excess != 0;
    diff->nearest += pair.is_nearest;
    LW_PUSH(diff->pairs, pair);
}

static bool play_own_example(side *side, uint32_t leaf)
{
    if (lw_find_example(&side->build.examples, leaf) != LW_SATISFIABLE)
        return false;
    lw_build_lead(&side->build);
    lw_build_play(&side->build, &side->call);
    return true;
}

static void pair_up(comparer *comparer, lw_diff_side which, const lw_share *share, double weight)
{
    side *leader = &comparer->sides[which], *follower = &comparer->sides[!which];
    if (!play_own_example(leader, share->leaf)) {
        comparer->diff->unsolved++;
        return;
    }
    lw_build_follow(&follower->build);
    lw_build_play(&follower->build, &follower->call);
    lw_path_pair pair = {.weight = weight, .is_nearest = !follower->call.is_faithful};
    pair.paths[which] = share;
    pair.paths[!which] = follower->shares[follower->call.leaf];
    if (pair.paths[!which] && pair.is_nearest)
        play_own_example(follower, follower->call.leaf);
    if (pair.paths[!which])
        add_pair(comparer, pair);
}

/* The share of the old weights that a new path has which no old input reaches. Recorded counts
 * tell it. If every path counts alike, it counts as one more. Otherwise it is not known to run. */
static double weight_of_new_path(const lw_diff_question *question, const lw_share *share)
{
    const lw_mix *old = question->mixes[LW_SIDE_OLD];
    if (old->weighting == LW_WEIGHTS_EQUAL)
        return old->paths.items->weight;
    bool are_recorded = old->weighting == LW_WEIGHTS_RECORDED &&
                        old->paths.count == old->all_paths &&
                        question->mixes[LW_SIDE_NEW]->weighting == LW_WEIGHTS_RECORDED;
    return are_recorded ? share->weight : 0;
}

static void scale_account(lw_account *account, double factor)
{
    for (lw_diff_side which = 0; which < LW_DIFF_SIDES; which++)
        account->counts[which] *= factor;
}

static void take_means(lw_diff *diff)
{
    double total = 0;
    LW_EACH (pair, diff->pairs)
        total += pair->weight;
    double factor = total > 0 ? 1 / total : 0;
    LW_EACH (pair, diff->pairs) {
        pair->weight *= factor;
        for (lw_diff_side which = 0; which < LW_DIFF_SIDES; which++)
            for (lw_call_measure measure = 0; measure < LW_MEASURES; measure++)
                diff->means[which][measure] += pair->weight * (double)pair->counts[which][measure];
    }
    LW_EACH (owner, diff->owners)
        scale_account(owner, factor);
    LW_EACH (function, diff->functions)
        scale_account(function, factor);
    LW_EACH (field, diff->fields)
        scale_account(&field->accesses, factor);
}

static void open_side(comparer *comparer, lw_diff_side which)
{
    const lw_diff_question *question = comparer->diff->question;
    const lw_mix *mix = question->mixes[which];
    side *side = &comparer->sides[which];
    *side = (struct side){lw_build_new(mix, question->names[which], question->trips),
                          .shares = LW_NEW(const lw_share *, mix->distillate->nodes.count),
                          .is_paired = LW_NEW(bool, mix->distillate->nodes.count),
                          .functions = LW_NEW(uint32_t, mix->distillate->instructions.count)};
    side->build.other = &comparer->sides[!which].build;
    side->build.notes = &comparer->notes;
    LW_EACH (share, mix->paths)
        side->shares[share->leaf] = share;
}

static void comparer_free(comparer *comparer)
{
    for (side *side = comparer->sides; side < comparer->sides + LW_DIFF_SIDES; side++) {
        lw_build_free(&side->build);
        lw_played_call_free(&side->call);
        free((void *)side->shares);
        free(side->is_paired);
        free(side->fields.items);
        free(side->functions);
        free(side->marks.items);
        free(side->touched.items);
    }
    lw_map *maps[] = {&comparer->notes.values, &comparer->notes.masks, &comparer->owners,
                      &comparer->functions, &comparer->fields};
    for (size_t i = 0; i < LW_COUNT(maps); i++)
        lw_map_free(maps[i]);
}

bool lw_diff_of(const lw_diff_question *question, lw_diff *diff, lw_error *error)
{
    *diff = (lw_diff){.question = question};
    const lw_mix *old = question->mixes[LW_SIDE_OLD], *new = question->mixes[LW_SIDE_NEW];
    if (old->distillate->level != new->distillate->level)
        return LW_FAIL(error,
                       "the old distillate is at the %s level and the new one at the %s level; "
                       "make both at one",
                       lw_name_level(old->distillate->level),
                       lw_name_level(new->distillate->level));
    comparer comparer = {.diff = diff};
    open_side(&comparer, LW_SIDE_OLD);
    open_side(&comparer, LW_SIDE_NEW);
    LW_EACH (share, old->paths)
        pair_up(&comparer, LW_SIDE_OLD, share, share->weight);
    LW_EACH (share, new->paths)
        if (!comparer.sides[LW_SIDE_NEW].is_paired[share->leaf])
            pair_up(&comparer, LW_SIDE_NEW, share, weight_of_new_path(question, share));
    take_means(diff);
    comparer_free(&comparer);
    return true;
}

void lw_diff_free(lw_diff *diff)
{
    free(diff->pairs.items);
    free(diff->owners.items);
    free(diff->functions.items);
    free(diff->fields.items);
    lw_arena_free(&diff->arena);
}

bool lw_diff_is_complete(const lw_diff *diff)
{
    const lw_mix *const *mixes = diff->question->mixes;
    return !diff->unsolved && !diff->has_incomplete_pair && !mixes[LW_SIDE_OLD]->distillate->loss &&
           !mixes[LW_SIDE_NEW]->distillate->loss;
}

bool lw_pair_differs(const lw_path_pair *pair)
{
    return memcmp(pair->counts[LW_SIDE_OLD], pair->counts[LW_SIDE_NEW],
                  sizeof pair->counts[LW_SIDE_OLD]) != 0 ||
           pair->own_field_counts[LW_SIDE_OLD] || pair->own_field_counts[LW_SIDE_NEW];
}

bool lw_account_differs(const lw_account *account)
{
    const double rounding = 1e-9;
    return fabs(account->counts[LW_SIDE_NEW] - account->counts[LW_SIDE_OLD]) >
           rounding * account->counts[LW_SIDE_OLD];
}
