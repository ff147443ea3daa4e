/* The kernel refuses a system call from among the stubs, should one ever get there. */
#include "unit.h"
#include "verify/cpu.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void a_system_call_in_a_stub_is_not_made(void **state)
{
    (void)state;
    static const uint8_t instructions[][2] = {{0x0f, 0x05}, {0x0f, 0x0b}}; /* syscall, ud2 */
    uint8_t *stubs = lw_cpu_open(4096);
    assert_non_null(stubs);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    memcpy(stubs, instructions, sizeof instructions);
    lw_cpu.general[LW_X86_RAX] = SYS_close;
    lw_cpu.general[LW_X86_RDI] = (uint64_t)ends[0];
    assert_int_equal(lw_cpu_run(stubs), SIGSYS);
    assert_int_equal(close(ends[0]), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_system_call_in_a_stub_is_not_made)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
