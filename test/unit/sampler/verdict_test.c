/* Verdicts on made-up logs of two threads that have a core each, and a counter each in one line.
 * The threads are as regular as the timers, which no real run can be relied on to show. */
#include "sampler/sampler.h"

#include "sampler/code.h"
#include "sampler/events.h"
#include "sampler/format.h"
#include "unit.h"

#include <elf.h>

enum {
    PROCESS = 100,
    RAX = 0,
    RBP = 5,
    MILLISECOND = 1000000,
    FAST_FOR = 230 * MILLISECOND, /* as when a line has come under suspicion */
};

extern const char counting[], spinning[], loading[], loaded[];
__asm__(".text; counting: incq (%rax); jmp counting;"
        "spinning: pause; jmp spinning;"
        "1: mov -8(%rbp), %rax; loading: mov (%rax), %eax; loaded: lea 1(%rax), %edx;"
        "mov -8(%rbp), %rax; mov %edx, (%rax); jmp 1b");

static _Alignas(64) long counts[2];

/* In each cycle a thread works, and then waits. The second thread lags behind the first. */
typedef struct rhythm {
    uint64_t length, cycle, work, lag;
    bool spins; /* or else it waits in the kernel, where samples are dropped */
    /* If not 0, the code is unoptimised, and only one sample in so many is not at its stall. */
    uint64_t stalls;
} rhythm;

typedef struct script {
    lw_run_log log;
    lw_code_shelf code;
    lw_arena arena;
} script;

static uint32_t add(script *made, lw_log_type type, const void *payload, size_t size)
{
    uint32_t offset = (uint32_t)made->log.records.count + 1;
    LW_PUSH(made->log.records,
            {type, (uint32_t)size, offset, lw_arena_copy(&made->arena, payload, size)});
    return offset;
}

static void add_moment(script *made, lw_log_moment moment)
{
    add(made, LW_LOG_MOMENT, &moment, sizeof moment);
}

static void add_own_code(script *made)
{
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
    const Elf64_Phdr *segment = (const void *)((const char *)&own_header + own_header.e_phoff);
    while (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
        segment++;
    size_t size;
    const lw_log_module *module =
        lw_mapped_module(&made->code, "/proc/self/exe", (uintptr_t)&own_header + segment->p_vaddr,
                         segment->p_offset, &size);
    assert_non_null(module);
    add_moment(made, (lw_log_moment){1, PROCESS, PROCESS, LW_MOMENT_MAP,
                                     add(made, LW_LOG_MODULE, module, size)});
}

static void add_thread(script *made, const rhythm *pace, uint32_t number, uint64_t *seed)
{
    static const uint32_t periods[] = {LW_FAST_NANOSECONDS, LW_SLOW_NANOSECONDS,
                                       LW_SLOWER_NANOSECONDS};
    uint32_t thread = PROCESS + 1 + number;
    uint64_t start = 2 + random_below(seed, MILLISECOND);
    add_moment(made, (lw_log_moment){start, PROCESS, thread, LW_MOMENT_CREATE, PROCESS});
    add_moment(made, (lw_log_moment){start, PROCESS, thread, LW_MOMENT_RESUME});
    for (size_t i = 0; i < LW_COUNT(periods); i++) {
        uint64_t end = i ? pace->length : LW_MIN(pace->length, FAST_FOR);
        for (uint64_t time = start + periods[i]; time < end; time += periods[i]) {
            bool works = (time + number * pace->lag) % pace->cycle < pace->work;
            bool stalls = pace->stalls && time / periods[i] % pace->stalls;
            const char *work = stalls ? loaded : pace->stalls ? loading : counting;
            lw_log_sample sample = {
                {time, PROCESS, thread, LW_MOMENT_SAMPLE, periods[i]},
                (uintptr_t)(works ? work : spinning),
                {[RAX] = stalls ? time : (uintptr_t)&counts[number], [RBP] = thread << 20}};
            if (works || pace->spins)
                add(made, LW_LOG_MOMENT, &sample, sizeof sample);
        }
    }
}

typedef enum verdict {
    GOOD,
    INCOMPLETE,
    FALSE_SHARING,
} verdict;

static verdict judge(rhythm pace, uint64_t *seed)
{
    script made = {.log.path = "made up"};
    add(&made, LW_LOG_SAMPLING, &(lw_log_sampling){true}, sizeof(lw_log_sampling));
    add_own_code(&made);
    for (uint32_t number = 0; number < 2; number++)
        add_thread(&made, &pace, number, seed);
    lw_sharing sharing = {0};
    lw_sharing_add_samples(&sharing, &made.log);
    lw_sharing_finish(&sharing);
    verdict found = lw_has_false_sharing(&sharing) ? FALSE_SHARING
                    : sharing.doubt                ? INCOMPLETE
                                                   : GOOD;
    lw_sharing_free(&sharing);
    free(made.log.records.items);
    lw_code_shelf_free(&made.code);
    lw_arena_free(&made.arena);
    return found;
}

/* Turns within 2% of a beat with that timer. A few are in time with a second timer as well. */
static void check_turns(uint64_t period, uint64_t milliseconds)
{
    uint64_t seed = 1, tried = 0, alarms = 0;
    for (uint64_t beats = 1; beats <= 6; beats++) {
        for (uint64_t permille = 980; permille <= 1020; permille++, tried++) {
            uint64_t turn = period * permille / 2000 / beats;
            rhythm turns = {milliseconds * MILLISECOND, 2 * turn, turn, turn, permille % 2};
            alarms += judge(turns, &seed) == FALSE_SHARING;
        }
    }
    assert_in_range(alarms, 0, tried / 16);
}

static void turns_in_time_with_a_timer_are_no_sharing(void **state)
{
    (void)state;
    check_turns(LW_FAST_NANOSECONDS, 200);
    check_turns(LW_SLOW_NANOSECONDS, 3000);
    check_turns(LW_SLOWER_NANOSECONDS, 3000);
}

static void work_side_by_side_is_sharing(void **state)
{
    (void)state;
    const uint64_t ms = MILLISECOND;
    const rhythm brief = {30 * ms, ms, ms}, faulting = {100 * ms, 300000, 294000};
    const rhythm balanced = {200 * ms, 21 * ms, 19 * ms, .spins = true};
    const rhythm unbalanced = {200 * ms, 30 * ms, 20 * ms, .spins = true};
    const rhythm long_phases = {3000 * ms, 300 * ms, 150 * ms, .spins = true};
    uint64_t seed = 1;
    assert_int_equal(judge(brief, &seed), FALSE_SHARING);
    assert_int_equal(judge(faulting, &seed), FALSE_SHARING);
    assert_int_equal(judge(balanced, &seed), FALSE_SHARING);
    assert_int_equal(judge(long_phases, &seed), FALSE_SHARING);
    assert_int_not_equal(judge(unbalanced, &seed), GOOD);
}

static void a_stall_that_hides_its_address_is_not_good(void **state)
{
    (void)state;
    const uint64_t ms = MILLISECOND;
    uint64_t seed = 1;
    assert_int_equal(judge((rhythm){200 * ms, ms, ms, .stalls = 40}, &seed), FALSE_SHARING);
    assert_int_equal(judge((rhythm){200 * ms, ms, ms, .stalls = 1000}, &seed), INCOMPLETE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_in_time_with_a_timer_are_no_sharing),
        cmocka_unit_test(work_side_by_side_is_sharing),
        cmocka_unit_test(a_stall_that_hides_its_address_is_not_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
