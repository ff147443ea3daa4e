/* The functions that free, put in front of libc's so that uninstrumented code is seen too. That
 * works if the executable links the shared runtime and has no allocator of its own. A sanitizer's
 * allocator tells us of its frees instead, and a host that loads us late has its calls redirected.
 * The archive leaves this file out. */
#include "blocks.h"
#include "redirect.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void first_free(void *block);
static void *realloc_nothing(size_t size);
static void *first_realloc(void *old, size_t size);

static void (*next_free)(void *) = first_free;
static void *(*next_realloc)(void *, size_t) = first_realloc;
static int (*next_munmap)(void *, size_t);
static void *(*next_malloc)(size_t) = realloc_nothing;
static _Thread_local volatile bool was_called; /* with a null pointer */

static bool is_behind_glibc, has_sanitizer;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
LW_EXPORT __attribute__((weak)) int
__sanitizer_install_malloc_and_free_hooks(void (*allocated)(const void *, size_t),
                                          void (*freeing)(const void *));
/* NOLINTEND(bugprone-reserved-identifier) */

static void sanitizer_allocated(const void *block, size_t size)
{
    (void)block, (void)size;
}

static void sanitizer_freeing(const void *block)
{
    lw_alloc_remove(block);
}

static void drop(void *block)
{
    (void)block;
}

static void *realloc_nothing(size_t size)
{
    return next_realloc(NULL, size);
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
__attribute__((constructor)) static void find_next(void)
{
    if (next_free != first_free)
        return;
    int saved = errno;
    next_free = drop;
    void (*found)(void *) = dlsym(RTLD_NEXT, "free");
    next_realloc = dlsym(RTLD_NEXT, "realloc");
    next_munmap = dlsym(RTLD_NEXT, "munmap");

    /* Comparing addresses would be misled by an executable's PLT, and by Valgrind. */
    void (*process_free)(void *) = dlsym(RTLD_DEFAULT, "free");
    was_called = false;
    process_free(NULL);
    if (was_called)
        lw_heap = is_glibc(found) ? LW_HEAP_SEEN_GLIBC : LW_HEAP_SEEN;
    is_behind_glibc = is_glibc(process_free) && is_glibc(dlsym(RTLD_DEFAULT, "realloc")) &&
                      is_glibc(dlsym(RTLD_DEFAULT, "munmap")) && found == process_free;
    /* glibc's realloc() saves its registers before it finds that it has only to call this. */
    void *(*allocate)(size_t) = dlsym(RTLD_NEXT, "malloc");
    if (lw_heap == LW_HEAP_SEEN_GLIBC && is_glibc(next_realloc) && is_glibc(allocate))
        next_malloc = allocate;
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
    for (size_t i = 0; !has_sanitizer && are_standard && i < sizeof symbols / sizeof *symbols; i++)
        are_standard = is_in_standard_library(symbols[i]);
    errno = saved;
    return are_standard;
}

static void first_free(void *block)
{
    find_next();
    next_free(block);
}

static void *first_realloc(void *old, size_t size)
{
    find_next();
    return next_realloc(old, size);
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
    if (!block) {
        was_called = true;
        return;
    }
    uint32_t *region = *lw_narrow_region(block);
    if (!LW_LIKELY(region)) {
        free_slowly(block);
        return;
    }
    uint32_t entry = region[lw_granule(block)], site = entry & LW_SITE_ID_MASK;
    if (!LW_LIKELY(entry) || !LW_LIKELY(site < lw_alloc_self.count)) {
        free_slowly(block);
        return;
    }
    region[lw_granule(block)] = 0;
    if (LW_LIKELY(!lw_count_free(&lw_alloc_self.sites[site], entry >> LW_SITE_ID_BITS)))
        next_free(block);
    else
        settle_and_free(block, site);
}

__attribute__((noinline)) static void *resize(void *old, size_t size)
{
    lw_alloc_entry removed = lw_alloc_remove(old);
    void *block = next_realloc(old, size);
    if (!block && size)
        lw_alloc_restore(old, removed);
    return block;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
LW_EXPORT void *realloc(void *old, size_t size)
{
    return old ? resize(old, size) : next_malloc(size);
}

/* An allocator may unmap from inside dlsym(). */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
LW_EXPORT int munmap(void *start, size_t size)
{
    lw_alloc_unmap(start, size);
    return next_munmap ? next_munmap(start, size) : (int)syscall(SYS_munmap, start, size);
}

/* The runtime is linked so that these names are its own, even in a host that came first. */
void lw_interpose(void)
{
    static const lw_redirection ours[] = {
        {"free", free}, {"realloc", realloc}, {"munmap", munmap}, {0}};
    find_next();
    if (lw_heap != LW_HEAP_UNSEEN)
        return;
    if (is_behind_glibc)
        lw_redirect(ours);
    else if (__sanitizer_install_malloc_and_free_hooks &&
             (has_sanitizer = __sanitizer_install_malloc_and_free_hooks(sanitizer_allocated,
                                                                        sanitizer_freeing)))
        lw_heap = LW_HEAP_SEEN;
}
