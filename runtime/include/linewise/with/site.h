/* What the ready-made wrappers share: their codetag, and how they classify a result. The headers
 * of this folder come before a program's first line, in any dialect of C or C++. */
#ifndef LINEWISE_WITH_SITE_H
#define LINEWISE_WITH_SITE_H

#pragma GCC system_header

#include "../codetag.h"

LW_BEGIN_C

enum lw_site_kind {
    LW_SITE_ALLOC,
    LW_SITE_FAULT,
    LW_SITE_LATENCY,
    LW_SITE_ERRORS,
    LW_SITE_KINDS
};

enum lw_result_class {
    LW_RESULT_OTHER, /* void, a struct */
    LW_RESULT_SIGNED,
    LW_RESULT_UNSIGNED,
    LW_RESULT_BOOL,
    LW_RESULT_POINTER,
    LW_RESULT_REAL,
    LW_RESULT_OPAQUE /* a reference, or a class that cannot be made from nothing */
};

typedef struct lw_site {
    lw_codetag tag;
    const char *callee;
    unsigned char kind, result_class, result_size;
    unsigned char rule; /* the fault rule that arms it, from 1 */
    unsigned id;        /* among the sites of its kind, from 1; 0 if the log had no room for it */
} lw_site;

#define LW_NO_ID_YET (~0U)

/* Gives ids to the sites that are loaded, now and later. */
LW_API void lw_sites_start(void);

LW_END_C

#ifndef LW_BUILDING_RUNTIME

LW_CODETAG_TYPE(lw_site, lw_site, tag);

__attribute__((__constructor__(101))) static void lw_start_sites(void)
{
    lw_sites_start();
}

#define LW_WRAPPER(name, ...)                                                                      \
    __callsite_wrapper                                                                             \
        __attribute__((__nodebug__, __VA_ARGS__)) static __inline__ __callsite_ReturnT             \
        name(__callsite_Args lw_arguments)
#define LW_CALL __callsite_Callee(lw_arguments...)

#define LW_SITE_WITH_RESULT(kind, class, size)                                                     \
    LW_CODETAG(lw_site, lw_here) = {                                                               \
        LW_CODETAG_CALLSITE, __callsite_CALLEE_NAME, kind, class, (unsigned char)(size), 0,        \
        LW_NO_ID_YET}
#define LW_SITE(kind) LW_SITE_WITH_RESULT(kind, 0, 0)

#ifdef __cplusplus
extern "C++" {
template <class T, bool is_enum = __is_enum(T)> struct lw_result_traits {
    static const int result_class = __is_same(T, bool)                      ? LW_RESULT_BOOL
                                    : __is_pointer(T)                       ? LW_RESULT_POINTER
                                    : __is_floating_point(T)                ? LW_RESULT_REAL
                                    : __is_signed(T)                        ? LW_RESULT_SIGNED
                                    : __is_unsigned(T)                      ? LW_RESULT_UNSIGNED
                                    : __is_void(T) || __is_constructible(T) ? LW_RESULT_OTHER
                                                                            : LW_RESULT_OPAQUE;
};
template <class T> struct lw_result_traits<T, true> : lw_result_traits<__underlying_type(T)> {
};
}
#define LW_RESULT_CLASS(variable) lw_result_traits<__callsite_ReturnT>::result_class
#else
#define LW_RESULT_CLASS(variable)                                                                  \
    (__callsite_RETURNS_VOID                                 ? LW_RESULT_OTHER                     \
     : __builtin_classify_type(variable) == 5 /* pointer */  ? LW_RESULT_POINTER                   \
     : __builtin_classify_type(variable) == 8 /* floating */ ? LW_RESULT_REAL                      \
     : __builtin_classify_type(variable) > 4 /* no integer */                                      \
         ? LW_RESULT_OTHER                                                                         \
         : _Generic(variable,                                                                      \
             _Bool: LW_RESULT_BOOL,                                                                \
             unsigned char: LW_RESULT_UNSIGNED,                                                    \
             unsigned short: LW_RESULT_UNSIGNED,                                                   \
             unsigned: LW_RESULT_UNSIGNED,                                                         \
             unsigned long: LW_RESULT_UNSIGNED,                                                    \
             unsigned long long: LW_RESULT_UNSIGNED,                                               \
             default: LW_RESULT_SIGNED))
#endif

#endif
#endif
