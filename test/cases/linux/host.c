/* What the kernel's TCP objects need in order to run in a process, and nothing of Linewise's.
 * The functions here are those that the guides stub, and a few that set-up calls. The rest of the
 * stubs need the kernel's types, and are in driver.c. */
#include <asm/prctl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DOES_NOTHING(name)                                                                         \
    void name(void)                                                                                \
    {                                                                                              \
    }
#define THUNK(register)                                                                            \
    __asm__(                                                                                       \
        ".globl __x86_indirect_thunk_" #register "\n__x86_indirect_thunk_" #register ": jmp "      \
                                                                                     "*"           \
                                                                                     "%" #register)

bool run_connection(void);

__asm__(".globl __x86_return_thunk\n__x86_return_thunk: ret");
THUNK(r11);

DOES_NOTHING(__kfree_skb)
DOES_NOTHING(__rcu_read_lock)
DOES_NOTHING(__rcu_read_unlock)
DOES_NOTHING(percpu_counter_add_batch)
DOES_NOTHING(sk_reset_timer)
DOES_NOTHING(tcp_init_xmit_timers)

bool try_module_get(void)
{
    return true;
}

long ktime_get_seconds(void)
{
    return 1;
}

unsigned jiffies_to_usecs(unsigned long jiffies)
{
    return jiffies * 1000;
}

unsigned long __usecs_to_jiffies(unsigned microseconds)
{
    return (microseconds + 999) / 1000;
}

struct jump_entry {
    int32_t code, target;
    int64_t key; /* the lowest bit is set if the branch jumps while its key is off */
};

extern struct jump_entry __start___jump_table[], __stop___jump_table[];
extern char __executable_start[], etext[];

/* The objects of a kernel with IBT have a jump at every static branch until vmlinux is linked. */
static void turn_keys_off(void)
{
    for (struct jump_entry *entry = __start___jump_table; entry < __stop___jump_table; entry++) {
        uint8_t *code = (uint8_t *)&entry->code + entry->code;
        if (((intptr_t)&entry->key + entry->key) & 1)
            continue;
        if (code[0] == 0xeb)
            memcpy(code, "\x66\x90", 2);
        else if (code[0] == 0xe9)
            memcpy(code, "\x0f\x1f\x44\x00\x00", 5);
    }
}

int main(void)
{
    const size_t per_cpu_size = 64 << 20; /* a variable's offset in it is its address */
    if (mprotect(__executable_start, etext - __executable_start,
                 PROT_READ | PROT_WRITE | PROT_EXEC))
        return 1;
    turn_keys_off();
    return syscall(SYS_arch_prctl, ARCH_SET_GS, calloc(1, per_cpu_size)) || !run_connection();
}
