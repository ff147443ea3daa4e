/* Tells allocation profiling about a program's own allocators and helpers. Without --with=alloc
 * all of it comes to nothing, under any compiler. */
#ifndef LINEWISE_ALLOC_H
#define LINEWISE_ALLOC_H

#pragma GCC system_header

#ifdef LINEWISE_WITH_ALLOC

/* On a function: what it allocates is charged to the place that calls it. */
#define LW_CHARGES_CALLER __attribute__((callsite_wrapped_by(lw_alloc_helper)))

/* These define a wrapper for functions that return a block of `size` bytes, or that free `block`.
 * Both are expressions, in which __callsite_Arg(0) is the first argument. */
#define LW_DEFINE_ALLOCATOR(name, size) LW_ALLOCATOR(name, lw_alloc_add_own, size)
#define LW_DEFINE_DEALLOCATOR(name, block)                                                         \
    LW_WRAPPER(name, __always_inline__)                                                            \
    {                                                                                              \
        lw_alloc_remove_own(block);                                                                \
        return LW_CALL;                                                                            \
    }

/* On a function: it is of the kind that one of those two has defined. */
#define LW_PROFILED_BY(name) __attribute__((callsite_wrapped_by(name)))

#else

#define LW_CHARGES_CALLER
#define LW_DEFINE_ALLOCATOR(name, size)
#define LW_DEFINE_DEALLOCATOR(name, block)
#define LW_PROFILED_BY(name)

#endif
#endif
