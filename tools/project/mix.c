/* Reads a list of paths and weights. */
#include "project/mix.h"

#include "support/hash.h"

#include <ctype.h>
#include <math.h>

typedef struct entry {
    size_t first, last;
    double weight; /* NAN if none is given */
} entry;

static bool take_number(const char **rest, size_t *number)
{
    *rest += strspn(*rest, " ");
    if (!isdigit((unsigned char)**rest))
        return false;
    *number = strtoull(*rest, (char **)rest, 10);
    return true;
}

static bool take_entry(const char **rest, entry *entry)
{
    if (!take_number(rest, &entry->first))
        return false;
    entry->last = entry->first;
    entry->weight = NAN;
    if (**rest == '-') {
        ++*rest;
        if (!take_number(rest, &entry->last) || entry->last < entry->first)
            return false;
    }
    if (**rest == '=') {
        const double heaviest = 1e18;
        const char *start = *rest + 1;
        entry->weight = strtod(start, (char **)rest);
        if (*rest == start || !(entry->weight >= 0 && entry->weight <= heaviest))
            return false;
        *rest += **rest == '%';
    }
    return !**rest || **rest == ',';
}

static bool choose(lw_mix *mix, const entry *entry, bool *is_chosen, lw_error *error)
{
    if (!entry->first || entry->last > mix->all_paths)
        return LW_FAIL(error, "--mix: there is no path %zu; %s has paths 1 to %zu",
                       entry->first ? entry->last : 0, mix->distillate->function, mix->all_paths);
    for (size_t i = entry->first - 1; i < entry->last; i++) {
        if (is_chosen[i])
            return LW_FAIL(error, "--mix: path %zu is given twice", i + 1);
        is_chosen[i] = true;
        if (mix->weighting == LW_WEIGHTS_GIVEN)
            mix->paths.items[i].weight = entry->weight;
    }
    return true;
}

static bool read_list(lw_mix *mix, const char *list, bool *is_chosen, lw_error *error)
{
    if (strchr(list, '='))
        mix->weighting = LW_WEIGHTS_GIVEN;
    double total = 0;
    for (const char *rest = list;; rest++) {
        entry entry;
        if (!take_entry(&rest, &entry))
            return LW_FAIL(error,
                           "--mix takes paths such as 2,5-7, or with weights 3=90,4=10, "
                           "not '%s'",
                           list);
        if (mix->weighting == LW_WEIGHTS_GIVEN && isnan(entry.weight))
            return LW_FAIL(error, "--mix: path %zu has no weight; give all one, or none",
                           entry.first);
        if (!choose(mix, &entry, is_chosen, error))
            return false;
        total += entry.weight;
        if (!*rest)
            return total != 0 || LW_FAIL(error, "--mix: all the weights are 0");
    }
}

static bool narrow(lw_mix *mix, const char *list, lw_error *error)
{
    bool *is_chosen = LW_NEW(bool, mix->all_paths);
    bool is_read = read_list(mix, list, is_chosen, error);
    mix->paths.count = 0;
    for (size_t i = 0; i < mix->all_paths; i++)
        if (is_chosen[i])
            mix->paths.items[mix->paths.count++] = mix->paths.items[i];
    free(is_chosen);
    return is_read;
}

bool lw_mix_of(const lw_distillate *distillate, const char *list, lw_mix *mix, lw_error *error)
{
    lw_node_list leaves = {0};
    lw_distillate_paths(distillate, &leaves);
    *mix = (lw_mix){distillate, .all_paths = leaves.count, .weighting = LW_WEIGHTS_RECORDED};
    for (uint32_t i = 0; i < leaves.count; i++)
        LW_PUSH(mix->paths,
                {leaves.items[i], i + 1, (double)distillate->nodes.items[leaves.items[i]].count});
    free(leaves.items);
    if (!mix->all_paths)
        return LW_FAIL(error, "the distillate of %s has no path", distillate->function);
    if (list && !narrow(mix, list, error))
        return false;
    lw_mix_normalise(mix);
    return true;
}

void lw_mix_normalise(lw_mix *mix)
{
    double total = 0;
    LW_EACH (share, mix->paths)
        total += share->weight;
    LW_EACH (share, mix->paths)
        share->weight = total > 0 ? share->weight / total : 1.0 / (double)mix->paths.count;
    if (total == 0)
        mix->weighting = LW_WEIGHTS_EQUAL;
}

double lw_sampled_weight(double weight, double total, size_t count, size_t size, uint64_t *seed)
{
    double step = count > size ? total / (double)size : 0;
    return weight > (double)(lw_random(seed) >> 11) * 0x1p-53 * step ? LW_MAX(weight, step) : 0;
}

lw_mix lw_mix_sample(const lw_mix *mix, size_t size)
{
    lw_mix sample = {mix->distillate, .all_paths = mix->all_paths, .weighting = mix->weighting};
    uint64_t seed = 0;
    LW_EACH (share, mix->paths) {
        double weight = lw_sampled_weight(share->weight, 1, mix->paths.count, size, &seed);
        if (weight > 0)
            LW_PUSH(sample.paths, {share->leaf, share->number, weight});
    }
    lw_mix_normalise(&sample);
    return sample;
}

bool lw_mix_is_complete(const lw_mix *mix)
{
    LW_EACH (share, mix->paths)
        if (!lw_share_is_complete(mix, share))
            return false;
    return !mix->distillate->loss;
}
