/* The names and codes of the processor's events. A raw code may mean something else on another
 * model. That does no harm, since a tree stays with its model and takes only events that help. */
#include "counters/counters.h"

#include <cpuid.h>
#include <ctype.h>

#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} named_events[] = {
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"L1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"LLC-loads", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", CACHE(LL, READ, MISS)},
    {"LLC-stores", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", CACHE(LL, WRITE, MISS)},
    {"dTLB-load-misses", CACHE(DTLB, READ, MISS)},
    {"dTLB-store-misses", CACHE(DTLB, WRITE, MISS)},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
};

/* The raw codes are from the event lists of Linux's perf: Haswell to Sapphire Rapids, and Zen. */
static const struct {
    const char *vendor, *event;
} candidates[] = {
    {"", "cache-references:u"},       {"", "cache-misses:u"},
    {"", "stalled-cycles-backend:u"}, {"", "L1-dcache-load-misses:u"},
    {"", "LLC-load-misses:u"},        {"", "LLC-stores:u"},
    {"", "dTLB-load-misses:u"},       {"", "dTLB-store-misses:u"},
    {"GenuineIntel", "r04d2:u"}, /* mem_load_l3_hit_retired.xsnp_hitm */
    {"GenuineIntel", "r02d2:u"}, /* mem_load_l3_hit_retired.xsnp_hit */
    {"GenuineIntel", "r02c3:u"}, /* machine_clears.memory_ordering */
    {"GenuineIntel", "r21d0:u"}, /* mem_inst_retired.lock_loads */
    {"GenuineIntel", "r40d1:u"}, /* mem_load_retired.fb_hit */
    {"GenuineIntel", "r10d1:u"}, /* mem_load_retired.l2_miss */
    {"GenuineIntel", "r2224:u"}, /* l2_rqsts.rfo_miss */
    {"GenuineIntel", "r2124:u"}, /* l2_rqsts.demand_data_rd_miss */
    {"AuthenticAMD", "r0143:u"}, /* ls_dmnd_fills_from_sys.local_l2 */
    {"AuthenticAMD", "r0243:u"}, /* ls_dmnd_fills_from_sys.local_ccx */
    {"AuthenticAMD", "r1443:u"}, /* ls_dmnd_fills_from_sys.near_cache and far_cache */
    {"AuthenticAMD", "r0843:u"}, /* ls_dmnd_fills_from_sys.dram_io_near */
    {"AuthenticAMD", "r4060:u"}, /* l2_request_g1.rd_blk_x */
    {"AuthenticAMD", "r0860:u"}, /* l2_request_g1.change_to_x */
    {"AuthenticAMD", "r0e25:u"}, /* ls_locks, without bus_lock */
    {"AuthenticAMD", "rff45:u"}, /* ls_l1_d_tlb_miss.all */
};

typedef union {
    unsigned words[4];
    char text[16];
} vendor_name;

static vendor_name host_vendor(void)
{
    vendor_name vendor = {0};
    unsigned leaves;
    __cpuid(0, leaves, vendor.words[0], vendor.words[2], vendor.words[1]);
    return vendor;
}

const char *lw_host_processor(lw_arena *arena)
{
    unsigned signature, brand, features, more_features;
    __cpuid(1, signature, brand, features, more_features);
    unsigned family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
    if (family == 0xf)
        family += signature >> 20 & 0xff;
    if (family >= 6)
        model |= signature >> 12 & 0xf0;
    vendor_name vendor = host_vendor();
    return lw_arena_format(arena, "%s-%u-%X", vendor.text, family, model);
}

void lw_candidate_events(lw_event_names *events)
{
    vendor_name vendor = host_vendor();
    for (size_t i = 0; i < LW_COUNT(candidates); i++)
        if (!*candidates[i].vendor || strcmp(candidates[i].vendor, vendor.text) == 0)
            LW_PUSH(*events, candidates[i].event);
}

static bool encode_name(const char *name, size_t length, struct perf_event_attr *attributes)
{
    for (size_t i = 0; i < LW_COUNT(named_events); i++) {
        if (strncmp(named_events[i].name, name, length) == 0 && !named_events[i].name[length]) {
            attributes->type = named_events[i].type;
            attributes->config = named_events[i].config;
            return true;
        }
    }
    if (*name != 'r' || !isxdigit((unsigned char)name[1]))
        return false;
    char *end;
    attributes->type = PERF_TYPE_RAW;
    attributes->config = strtoull(name + 1, &end, 16);
    return end == name + length;
}

bool lw_event_encode(const char *event, struct perf_event_attr *attributes, double *scale,
                     lw_error *error)
{
    size_t length = strcspn(event, ":");
    bool is_user_only = strcmp(event + length, ":u") == 0;
    if (!encode_name(event, length, attributes) || (event[length] && !is_user_only))
        return LW_FAIL(error,
                       "cannot count '%s' live: only perf's generic events and raw codes such as "
                       "r04d2 are known, with or without :u. Count others with `perf stat -x,`",
                       event);
    attributes->exclude_kernel = attributes->exclude_hv = is_user_only;
    bool is_clock =
        attributes->type == PERF_TYPE_SOFTWARE && attributes->config == PERF_COUNT_SW_TASK_CLOCK;
    *scale = is_clock ? 1e-6 : 1; /* to milliseconds */
    return true;
}
