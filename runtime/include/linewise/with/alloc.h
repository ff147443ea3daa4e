/* The wrappers of --with=alloc. */
#if !defined(LINEWISE_WITH_ALLOC) && !defined(__ASSEMBLER__)
#define LINEWISE_WITH_ALLOC 1

#pragma GCC system_header

#include "site.h"

LW_BEGIN_C

/* A block's site and size; 0 for a block that is not known. */
typedef __UINT64_TYPE__ lw_alloc_entry;

/* Whether the runtime's own free() is the one that the process calls; and whether, besides, `new`
 * and `delete` are the standard library's, which pass their blocks on to malloc() and free(). */
LW_API int lw_alloc_sees_frees(void);
LW_API int lw_alloc_sees_deletes(void);

/* Blocks of the heap; NULL is ignored. `lw_alloc_add_fresh` is the faster, for a block that no
 * wrapper inside the callee can have added. */
LW_API void lw_alloc_add_fresh(const void *block, __SIZE_TYPE__ size, lw_site *site);
LW_API void lw_alloc_add(const void *block, __SIZE_TYPE__ size, lw_site *site);
LW_API void lw_alloc_add_new(const void *block, __SIZE_TYPE__ size, lw_site *site);
LW_API lw_alloc_entry lw_alloc_remove(const void *block);
LW_API void lw_alloc_remove_new(const void *block);
/* Gives a block back the entry that was removed. */
LW_API void lw_alloc_restore(const void *block, lw_alloc_entry entry);

/* Blocks of the program's own allocators, which may lie inside those of the heap. */
LW_API void lw_alloc_add_own(const void *block, __SIZE_TYPE__ size, lw_site *site);
LW_API void lw_alloc_remove_own(const void *block);

/* Mappings. Unmapping returns the id of the site of the first that it touches, or 0. */
LW_API void lw_alloc_map(const void *start, __SIZE_TYPE__ size, lw_site *site);
LW_API unsigned lw_alloc_unmap(const void *start, __SIZE_TYPE__ size);
LW_API void lw_alloc_restore_map(const void *start, __SIZE_TYPE__ size, unsigned id);

/* Between these, the thread's allocations go to `site`, unless they go to another already. */
LW_API int lw_alloc_begin_charge(lw_site *site, const void *frame);
LW_API void lw_alloc_end_charge(const int *began);
LW_API void lw_alloc_jump(const void *jump_buffer);

LW_END_C

#ifndef LW_BUILDING_RUNTIME

static char lw_frees_are_seen, lw_deletes_are_seen;

__attribute__((__constructor__(101))) static void lw_start_alloc(void)
{
    lw_frees_are_seen = (char)lw_alloc_sees_frees();
#ifdef __cplusplus
    lw_deletes_are_seen = (char)lw_alloc_sees_deletes();
#endif
}

#define LW_IS_UNSEEN(what) __builtin_expect(!lw_##what##_are_seen, 0)
#define LW_SIZE(index) ((__SIZE_TYPE__)__callsite_Arg(index))
#define LW_BLOCK(index) ((const void *)__callsite_Arg(index))

#define LW_ALLOCATOR(name, add, size)                                                              \
    LW_WRAPPER(name, __always_inline__)                                                            \
    {                                                                                              \
        LW_SITE(LW_SITE_ALLOC);                                                                    \
        __callsite_ReturnT lw_block = LW_CALL;                                                     \
        add((const void *)lw_block, size, &lw_here);                                               \
        return lw_block;                                                                           \
    }

LW_ALLOCATOR(lw_alloc_malloc, lw_alloc_add_fresh, LW_SIZE(0))
LW_ALLOCATOR(lw_alloc_calloc, lw_alloc_add_fresh, LW_SIZE(0) * LW_SIZE(1))
LW_ALLOCATOR(lw_alloc_sized, lw_alloc_add, LW_SIZE(0))
LW_ALLOCATOR(lw_alloc_new, lw_alloc_add_new, LW_SIZE(0))
LW_ALLOCATOR(lw_alloc_aligned, lw_alloc_add, LW_SIZE(1))
LW_ALLOCATOR(lw_alloc_string, lw_alloc_add, lw_block ? __builtin_strlen(lw_block) + 1 : 0)
LW_ALLOCATOR(lw_alloc_mmap, lw_alloc_map, LW_SIZE(1))

LW_WRAPPER(lw_alloc_posix_memalign, __always_inline__)
{
    LW_SITE(LW_SITE_ALLOC);
    __callsite_ReturnT lw_status = LW_CALL;
    if (lw_status == 0)
        lw_alloc_add(*(void **)__callsite_Arg(0), LW_SIZE(2), &lw_here);
    return lw_status;
}

/* A block is removed before it is freed, since another thread may get its address at once. With a
 * size of 0 it is freed, and with one that overflows it is not. */
#define LW_REALLOCATOR(name, count, size)                                                          \
    LW_WRAPPER(name, __always_inline__)                                                            \
    {                                                                                              \
        LW_SITE(LW_SITE_ALLOC);                                                                    \
        lw_alloc_entry lw_removed = LW_IS_UNSEEN(frees) ? lw_alloc_remove(LW_BLOCK(0)) : 0;        \
        __callsite_ReturnT lw_block = LW_CALL;                                                     \
        lw_alloc_add_fresh((const void *)lw_block, (count) * (size), &lw_here);                    \
        if (__builtin_expect(!lw_block, 0) && (count) != 0 && (size) != 0)                         \
            lw_alloc_restore(LW_BLOCK(0), lw_removed);                                             \
        return lw_block;                                                                           \
    }

LW_REALLOCATOR(lw_alloc_realloc, 1, LW_SIZE(1))
LW_REALLOCATOR(lw_alloc_reallocarray, LW_SIZE(1), LW_SIZE(2))

LW_WRAPPER(lw_alloc_free, __always_inline__)
{
    if (LW_IS_UNSEEN(frees))
        lw_alloc_remove(LW_BLOCK(0));
    return LW_CALL;
}

LW_WRAPPER(lw_alloc_delete, __always_inline__)
{
    if (LW_IS_UNSEEN(deletes))
        lw_alloc_remove_new(LW_BLOCK(0));
    return LW_CALL;
}

LW_WRAPPER(lw_alloc_munmap, __always_inline__)
{
    if (LW_IS_UNSEEN(frees))
        lw_alloc_unmap(LW_BLOCK(0), LW_SIZE(1));
    return LW_CALL;
}

LW_WRAPPER(lw_alloc_mremap, __always_inline__)
{
    LW_SITE(LW_SITE_ALLOC);
    unsigned lw_old_site = lw_alloc_unmap(LW_BLOCK(0), LW_SIZE(1));
    __callsite_ReturnT lw_block = LW_CALL;
    if (lw_block == (void *)-1)
        lw_alloc_restore_map(LW_BLOCK(0), LW_SIZE(1), lw_old_site);
    lw_alloc_map(lw_block, LW_SIZE(2), &lw_here);
    return lw_block;
}

/* It has a frame of its own, by which the runtime notices a longjmp out of it. */
LW_WRAPPER(lw_alloc_helper, __noinline__)
{
    LW_SITE(LW_SITE_ALLOC);
    int lw_began __attribute__((__cleanup__(lw_alloc_end_charge))) =
        lw_alloc_begin_charge(&lw_here, __builtin_frame_address(0));
    return LW_CALL;
}

LW_WRAPPER(lw_alloc_longjmp, __always_inline__)
{
    lw_alloc_jump(LW_BLOCK(0));
    return LW_CALL;
}

#endif
#endif
