/* The wrappers of --with=fault. */
#if !defined(LINEWISE_WITH_FAULT) && !defined(__ASSEMBLER__)
#define LINEWISE_WITH_FAULT 1

#pragma GCC system_header

#include "site.h"

LW_BEGIN_C

/* Replaces the rules, which are written as in LINEWISE_FAULT, and starts their counts afresh.
 * Returns how many sites they arm; or -1, with the reason on stderr, and then none is armed. */
LW_API int lw_fault_set(const char *rules);

typedef struct lw_fault_verdict {
    long fails, result;
} lw_fault_verdict;

/* Decides a call of an armed site. If it fails, errno is set. */
LW_API lw_fault_verdict lw_fault_decide(const lw_site *site);

LW_END_C

#ifndef LW_BUILDING_RUNTIME

/* Not an atomic load, which the compiler would keep apart from the comparison. */
#define LW_IS_ARMED __builtin_expect(lw_here.rule != 0, 0)

/* It keeps the arguments in their registers, so the path that passes it by need not save them. */
__attribute__((__preserve_most__, __noinline__, __cold__, __nodebug__,
               __unused__)) static lw_fault_verdict
lw_decide(const lw_site *lw_armed)
{
    return lw_fault_decide(lw_armed);
}

/* Decides, and if the call fails sets `lw_value`, which is zeroed. This is inlined because a
 * variable whose address escaped would cost the site a frame, and its tail call. */
__attribute__((__always_inline__, __nodebug__)) static __inline__ int
lw_strikes(const lw_site *lw_armed, void *lw_value, int lw_class, __SIZE_TYPE__ lw_size)
{
    lw_fault_verdict lw_verdict = lw_decide(lw_armed);
    union {
        __int128 lw_integer;
        float lw_float;
        double lw_double;
        long double lw_long_double;
    } lw_bits;
    lw_bits.lw_integer = lw_class == LW_RESULT_BOOL ? lw_verdict.result != 0 : lw_verdict.result;
    if (lw_class == LW_RESULT_REAL && lw_size == sizeof(float))
        lw_bits.lw_float = (float)lw_verdict.result;
    if (lw_class == LW_RESULT_REAL && lw_size == sizeof(double))
        lw_bits.lw_double = (double)lw_verdict.result;
    if (lw_class == LW_RESULT_REAL && lw_size == sizeof(long double))
        lw_bits.lw_long_double = lw_verdict.result;
    if (lw_class != LW_RESULT_OTHER && lw_size <= sizeof lw_bits)
        __builtin_memcpy(lw_value, &lw_bits, lw_size);
    return (int)lw_verdict.fails;
}

#ifdef __cplusplus
extern "C++" {
template <class T, int = lw_result_traits<T>::result_class> struct lw_fault_result {
    typedef T scalar;
    static T from(scalar value)
    {
        return value;
    }
};
template <class T> struct lw_fault_result<T, LW_RESULT_OTHER> {
    typedef char scalar;
    static T from(scalar)
    {
        return T();
    }
};
template <class T> struct lw_fault_result<T, LW_RESULT_OPAQUE> {
    typedef char scalar;
    static T from(scalar)
    {
        __builtin_unreachable(); /* such a site is never armed */
    }
};
}

LW_WRAPPER(lw_fault, __always_inline__)
{
    typedef lw_fault_result<__callsite_ReturnT> lw_result;
    LW_SITE_WITH_RESULT(LW_SITE_FAULT, LW_RESULT_CLASS(), sizeof(lw_result::scalar));
    if (LW_IS_ARMED) {
        lw_result::scalar lw_value = lw_result::scalar();
        if (lw_strikes(&lw_here, (void *)&lw_value, LW_RESULT_CLASS(lw_value), sizeof lw_value))
            return lw_result::from(lw_value);
    }
    return LW_CALL;
}

/* Asks for too much, so that each form of `new` fails in its own way. */
LW_WRAPPER(lw_fault_new, __always_inline__)
{
    LW_SITE_WITH_RESULT(LW_SITE_FAULT, LW_RESULT_POINTER, 0);
    if (LW_IS_ARMED && lw_decide(&lw_here).fails)
        __callsite_Arg(0) = __SIZE_MAX__ / 2;
    return LW_CALL;
}
#else
LW_WRAPPER(lw_fault, __always_inline__)
{
    __callsite_ReturnT lw_value;
    LW_SITE_WITH_RESULT(LW_SITE_FAULT, LW_RESULT_CLASS(lw_value), sizeof lw_value);
    if (LW_IS_ARMED) {
        __builtin_memset((void *)&lw_value, 0, sizeof lw_value);
        if (lw_strikes(&lw_here, (void *)&lw_value, LW_RESULT_CLASS(lw_value), sizeof lw_value))
            return lw_value;
    }
    return LW_CALL;
}
#endif

#endif
#endif
