/* The functions that free, put in front of libc's so that uninstrumented code is seen too. That
 * works if the executable links the shared runtime and has no allocator of its own. The archive
 * leaves this file out. */
#include "blocks.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void first_free(void *block);

static void (*next_free)(void *) = first_free;
static void *(*next_realloc)(void *, size_t);
static int (*next_munmap)(void *, size_t);
static bool was_called;

static void note_call(void *block)
{
    (void)block;
    was_called = true;
}

/* Other allocators define __libc_free too, so it is the library that tells. */
static bool is_glibc(const void *function)
{
    Dl_info allocator, glibc;
    return dladdr(function, &allocator) &&
           dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &glibc) &&
           allocator.dli_fbase == glibc.dli_fbase;
}

/* Another library's constructor may free before ours has run. dlsym() may itself free an old
 * error message, which is then lost. */
__attribute__((constructor)) void lw_interpose_start(void)
{
    if (next_free != first_free)
        return;
    int saved = errno;
    next_free = note_call;
    void (*found)(void *) = dlsym(RTLD_NEXT, "free");
    next_realloc = dlsym(RTLD_NEXT, "realloc");
    next_munmap = dlsym(RTLD_NEXT, "munmap");

    /* Comparing addresses would be misled by an executable's PLT, and by Valgrind. */
    void (*process_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    was_called = false;
    process_free(NULL);
    if (was_called)
        lw_heap = is_glibc(found) ? LW_HEAP_SEEN_GLIBC : LW_HEAP_SEEN;
    next_free = found;
    errno = saved;
}

static bool is_in_standard_library(const char *symbol)
{
    Dl_info found;
    const void *function = dlsym(RTLD_DEFAULT, symbol);
    if (!function)
        dlerror();
    return function && dladdr(function, &found) &&
           (strstr(found.dli_fname, "libstdc++.so") || strstr(found.dli_fname, "libc++"));
}

bool lw_has_standard_operators(void)
{
    static const char *const symbols[] = {
        "_Znwm",   "_Znam",   "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t", "_ZdlPv", "_ZdaPv",
        "_ZdlPvm", "_ZdaPvm",
    };
    int saved = errno;
    bool are_standard = true;
    for (size_t i = 0; are_standard && i < sizeof symbols / sizeof *symbols; i++)
        are_standard = is_in_standard_library(symbols[i]);
    errno = saved;
    return are_standard;
}

static void first_free(void *block)
{
    lw_interpose_start();
    next_free(block);
}

__attribute__((noinline)) static void free_slowly(void *block)
{
    lw_alloc_remove(block);
    next_free(block);
}

__attribute__((noinline)) static void settle_and_free(void *block, unsigned site)
{
    lw_counter_settle(&lw_alloc_self.sites[site], site);
    next_free(block);
}

/* Every way out is a tail call, so the usual one needs no frame. */
LW_EXPORT void free(void *block) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    uint32_t *region = *lw_narrow_region(block);
    uint32_t entry = LW_LIKELY(region) ? region[lw_granule(block)] : 0;
    unsigned site = entry & LW_SITE_ID_MASK;
    if (!LW_LIKELY(site && site < lw_alloc_self.count)) {
        free_slowly(block);
        return;
    }
    region[lw_granule(block)] = 0;
    if (LW_LIKELY(!lw_count_free(&lw_alloc_self.sites[site], entry >> LW_SITE_ID_BITS)))
        next_free(block);
    else
        settle_and_free(block, site);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
LW_EXPORT void *realloc(void *old, size_t size)
{
    if (!LW_LIKELY(next_realloc))
        lw_interpose_start();
    lw_alloc_entry removed = old ? lw_alloc_remove(old) : 0;
    if (!removed)
        return next_realloc(old, size);
    void *block = next_realloc(old, size);
    if (!block && size)
        lw_alloc_restore(old, removed);
    return block;
}

/* An allocator may unmap from inside dlsym(). */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
LW_EXPORT int munmap(void *start, size_t size)
{
    lw_alloc_unmap(start, size);
    return next_munmap ? next_munmap(start, size) : (int)syscall(SYS_munmap, start, size);
}
