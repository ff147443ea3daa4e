/* Runs machine code where it belongs, from given registers and pages, for Valgrind to watch.
 *
 * Standard input holds any number of runs. Each is a `struct start` and then its pages. The address
 * that a run returns to must be on a page of its own. */
#include <asm/prctl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PAGE_SIZE = 4096,
    MAX_PAGES = 1 << 14
};

/* enter() knows the offsets. */
__attribute__((used)) static struct start {
    uint64_t general[16], flags, entry, fs_base, gs_base;
    uint64_t vectors[16][4];
    uint64_t page_count;
} start;

static struct page {
    uint64_t address, protection;
    uint8_t bytes[PAGE_SIZE];
} page;

static sigjmp_buf finished;
static uint64_t own_fs_base;

static inline __attribute__((always_inline)) void set_base(long which, uint64_t base)
{
    long result = SYS_arch_prctl;
    __asm__ volatile("syscall" : "+a"(result) : "D"(which), "S"(base) : "rcx", "r11", "memory");
}

/* Every run ends in a signal: the return address holds a ud2. */
__attribute__((no_stack_protector)) static void finish(int signal)
{
    set_base(ARCH_SET_FS, own_fs_base);
    siglongjmp(finished, signal);
}

__attribute__((no_stack_protector)) static void enter(void)
{
    set_base(ARCH_SET_GS, start.gs_base);
    set_base(ARCH_SET_FS, start.fs_base);
    __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                     "    vmovdqu start+160+32*\\n(%rip), %ymm\\n\n"
                     ".endr\n"
                     "pushq start+128(%rip)\n"
                     "popfq\n"
                     ".set offset, 0\n"
                     ".irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
                     "    mov start+offset(%rip), %\\name\n"
                     "    .set offset, offset + 8\n"
                     ".endr\n"
                     "jmp *start+136(%rip)\n");
}

static void *map_page(void)
{
    if (fread(&page, sizeof page, 1, stdin) != 1)
        exit(EXIT_FAILURE);
    void *place = (void *)page.address;
    if (mmap(place, PAGE_SIZE, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != place) {
        fprintf(stderr, "in_place: cannot map %p\n", place);
        exit(EXIT_FAILURE);
    }
    memcpy(place, page.bytes, PAGE_SIZE);
    mprotect(place, PAGE_SIZE, (int)page.protection);
    return place;
}

static void run(void)
{
    static void *pages[MAX_PAGES];
    for (size_t i = 0; i < start.page_count; i++)
        pages[i] = map_page();
    if (!sigsetjmp(finished, 1))
        enter();
    for (size_t i = 0; i < start.page_count; i++)
        munmap(pages[i], PAGE_SIZE);
}

int main(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = finish, .sa_flags = SA_ONSTACK},
                  NULL);
    syscall(SYS_arch_prctl, ARCH_GET_FS, &own_fs_base);

    while (fread(&start, sizeof start, 1, stdin) == 1) {
        if (start.page_count > MAX_PAGES)
            return EXIT_FAILURE;
        run();
    }
    return EXIT_SUCCESS;
}
