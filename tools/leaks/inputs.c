/* Makes two whole inputs out of the solver's answer, which has values for only a few unknowns. */
#include "leaks/solver.h"

#include "support/hash.h"

enum {
    SMALL = 16, /* a count that makes for a short run */
    LARGE = 4200,
    LONGEST_SECRET = 1 << 16, /* bytes; any after these are zero in both runs */
    POINTER_NOISE = 0xfff0,
};

static bool is_real(lw_term *term)
{
    return lw_is_unknown(term) && !leak_is_own_symbol(term);
}

static bool settle_for(lw_path *path, lw_term *condition)
{
    bool holds = lw_path_prefer(path, condition);
    if (holds)
        lw_path_add(path, condition);
    return holds;
}

/* A solver is content with pointers that no process has, and lengths that no run gets through. */
static void tame(leak_solver *solver, bool is_long)
{
    lw_terms *terms = solver->prover->terms;
    const lw_term_list *met = lw_path_terms(solver->path);
    for (size_t i = 0, count = met->count; i < count; i++) {
        lw_term *unknown = met->items[i];
        if (!is_real(unknown) || leak_note_of(solver->prover, unknown).secret)
            continue;
        uint64_t home = leak_home_of(solver, unknown);
        if (!home && unknown->width > 16) {
            if (is_long &&
                settle_for(solver->path, lw_within(terms, unknown, LARGE, 2 * (uint64_t)LARGE)))
                continue;
            for (uint64_t most = SMALL; most <= UINT32_MAX; most *= SMALL)
                if (settle_for(solver->path, lw_within(terms, unknown, 0, most)))
                    break;
        } else if (home &&
                   !settle_for(solver->path, lw_binary_const(terms, LW_OP_EQ, unknown, home))) {
            lw_path_require(solver->path, lw_within(terms, unknown, home, home + POINTER_NOISE));
        }
    }
}

static bool is_public_byte(leak_solver *solver, uint64_t address)
{
    LW_EACH (datum, solver->prover->search->policy->publics)
        if (address - lw_path_value(solver->path, datum->address) <
            lw_path_value(solver->path, datum->size))
            return true;
    return false;
}

static void fill_memory(leak_solver *solver, const lw_datum *datum, leak_recipe recipe,
                        lw_secret_bytes *secret)
{
    lw_terms *terms = solver->prover->terms;
    lw_term *start = leak_base_of(solver->prover, leak_value_of(datum->address)).term;
    for (size_t i = 0; i < secret->size; i++) {
        bool is_public = is_public_byte(solver, secret->address + i);
        for (unsigned run = 0; run < 2; run++) {
            solver->fill = is_public ? LEAK_ZEROS : recipe.secrets[run];
            lw_term *address = lw_binary_const(terms, LW_OP_ADD, datum->address,
                                               i + (run && !is_public ? LEAK_SHADOW : 0));
            secret->bytes[run][i] = (uint8_t)lw_path_value(
                solver->path, lw_read(terms, address, start ? start : datum->address, 8));
            if (recipe.is_free && !is_public)
                secret->bytes[run][i] = (uint8_t)leak_filling(solver, solver->fill);
        }
    }
}

static void fill_parameter(leak_solver *solver, lw_term *input, leak_recipe recipe,
                           lw_secret_bytes *secret)
{
    uint64_t home = leak_home_of(solver, input);
    for (unsigned run = 0; run < 2; run++) {
        solver->fill = recipe.secrets[run];
        uint64_t value = lw_path_value(solver->path, run ? leak_twin(solver, input) : input);
        if (recipe.is_free)
            value = leak_filling(solver, solver->fill) & lw_mask(input->width);
        if (home && (value < LW_ADDRESS_LOW || value >= LW_ADDRESS_END))
            value = home + (value & POINTER_NOISE);
        value = lw_range_fit(input->range, value, input->width);
        memcpy(secret->bytes[run], &value, secret->size);
    }
}

static void change_one_byte(leak_solver *solver, const lw_datum *datum, lw_secret_bytes *secret)
{
    size_t place = lw_random(&solver->seed) % secret->size;
    memcpy(secret->bytes[1], secret->bytes[0], secret->size);
    if (datum->input || !is_public_byte(solver, secret->address + place))
        secret->bytes[1][place] ^= datum->input ? 1 : lw_random(&solver->seed) | 1;
}

static lw_secret_bytes make_secret(leak_solver *solver, const lw_datum *datum, leak_recipe recipe)
{
    solver->fill = LEAK_ZEROS;
    lw_secret_bytes secret = {.size = datum->input ? (datum->input->width + 7U) / 8 : 0};
    if (datum->address) {
        secret.address = lw_path_value(solver->path, datum->address);
        secret.size = LW_MIN(lw_path_value(solver->path, datum->size), LONGEST_SECRET);
    }
    for (unsigned run = 0; run < 2; run++)
        secret.bytes[run] =
            lw_arena_allocate(&solver->prover->search->result->arena, secret.size + 1);
    if (datum->address)
        fill_memory(solver, datum, recipe, &secret);
    else if (datum->input)
        fill_parameter(solver, datum->input, recipe, &secret);
    if (recipe.secrets[1] == LEAK_NEAR && secret.size)
        change_one_byte(solver, datum, &secret);
    return secret;
}

static bool is_part_of_secret(leak_solver *solver, const lw_pair *pair, lw_setting setting)
{
    if (!leak_note_of(solver->prover, setting.unknown).secret)
        return false;
    for (size_t i = 0; i < solver->prover->search->policy->secrets.count; i++) {
        const lw_secret_bytes *secret = &pair->secrets[i];
        uint64_t offset = setting.address - secret->address;
        if (offset < secret->size && setting.unknown->width / 8U <= secret->size - offset)
            return true;
    }
    return setting.unknown->op == LW_OP_SYMBOL;
}

static void list_settings(leak_solver *solver, lw_pair *pair)
{
    leak_search *search = solver->prover->search;
    LW_VECTOR(lw_setting) settings = {0};
    LW_EACH (term, *lw_path_terms(solver->path)) {
        if (!is_real(*term) || *term == search->program->return_address)
            continue;
        lw_setting setting = {*term, .value = lw_path_value(solver->path, *term)};
        bool is_read = (*term)->op == LW_OP_READ;
        setting.address = is_read ? lw_path_value(solver->path, (*term)->operands[0]) : 0;
        if ((!is_read || (setting.value && LW_ADDRESS_LOW <= setting.address &&
                          setting.address < LW_ADDRESS_END)) &&
            !is_part_of_secret(solver, pair, setting))
            LW_PUSH(settings, setting);
    }
    pair->settings =
        lw_arena_copy(&search->result->arena, settings.items, settings.count * sizeof(lw_setting));
    pair->setting_count = settings.count;
    free(settings.items);
}

const lw_pair *leak_make_pair(leak_prover *prover, leak_recipe recipe)
{
    leak_solver *solver = prover->solver;
    const lw_policy *policy = prover->search->policy;
    lw_arena *arena = &prover->search->result->arena;
    lw_path_mark mark = lw_path_now(solver->path);
    solver->fill = LEAK_ZEROS;
    /* This makes the path forget the bytes that the pair before was given. */
    lw_path_require(solver->path, lw_const(prover->terms, 1, 1));
    tame(solver, recipe.is_long);

    LW_EACH (input, prover->search->program->inputs) {
        solver->fill = input->is_parameter && recipe.data ? LEAK_SMALL : LEAK_ZEROS;
        if (!leak_note_of(prover, input->symbol).secret)
            lw_path_value(solver->path, input->symbol);
    }
    lw_pair *pair = LW_ARENA_NEW(arena, lw_pair, 1);
    pair->secrets = LW_ARENA_NEW(arena, lw_secret_bytes, policy->secrets.count);
    for (size_t i = 0; i < policy->secrets.count; i++)
        pair->secrets[i] = make_secret(solver, &policy->secrets.items[i], recipe);
    solver->fill = recipe.data;
    LW_EACH (read, prover->data)
        lw_path_value(solver->path, *read);
    list_settings(solver, pair);
    lw_path_undo(solver->path, mark);
    return pair;
}
