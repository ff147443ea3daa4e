/* Anonymous mappings, which cost nothing until they are touched. */
#include "pages.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

void *lw_reserve_pages(size_t size)
{
    int saved = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return pages == MAP_FAILED ? NULL : pages;
}

static void advise(void *pages, size_t size, int advice)
{
    int saved = errno;
    madvise(pages, size, advice);
    errno = saved;
}

void *lw_reserve_huge_pages(size_t size)
{
    size_t room = size + 2 * (size_t)HUGE_PAGE;
    char *pages = lw_reserve_pages(room);
    if (!pages)
        return NULL;
    advise(pages, room, MADV_HUGEPAGE);
    return pages + -(uintptr_t)pages % HUGE_PAGE;
}

void *lw_install_pages(void **link, size_t size)
{
    void *present = NULL, *made = lw_reserve_pages(size);
    if (!made || __atomic_compare_exchange_n(link, &present, made, false, __ATOMIC_ACQ_REL,
                                             __ATOMIC_ACQUIRE))
        return made;
    munmap(made, size);
    return present;
}

void lw_clear_pages(void *pages, size_t size)
{
    advise(pages, size, MADV_DONTNEED);
}
