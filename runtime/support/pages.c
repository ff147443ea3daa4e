#include "pages.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>

void *lw_reserve_pages(size_t size)
{
    int saved = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return pages == MAP_FAILED ? NULL : pages;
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
    int saved = errno;
    madvise(pages, size, MADV_DONTNEED);
    errno = saved;
}
