/* The wrappers of --with=errors. */
#if !defined(LINEWISE_WITH_ERRORS) && !defined(__ASSEMBLER__)
#define LINEWISE_WITH_ERRORS 1

#pragma GCC system_header

#include "site.h"

LW_BEGIN_C

typedef struct lw_error_origin {
    const char *file, *function, *callee; /* NULL if there is none; they outlive their module */
    unsigned line;
} lw_error_origin;

/* Where the error `code` that this thread holds began. A null pointer or false is the code 0. */
LW_API lw_error_origin lw_error_source(long code);

/* Around a call. `lw_errors_end_nonzero` is for a callee whose only success is 0. */
LW_API unsigned long lw_errors_begin(void);
LW_API void lw_errors_end(lw_site *site, unsigned long mark, const void *result);
LW_API void lw_errors_end_nonzero(lw_site *site, unsigned long mark, const void *result);

LW_END_C

#ifndef LW_BUILDING_RUNTIME

#define LW_ERROR_TRACER(name, end)                                                                 \
    LW_WRAPPER(name, __always_inline__)                                                            \
    {                                                                                              \
        unsigned long lw_mark = lw_errors_begin();                                                 \
        __callsite_ReturnT lw_value = LW_CALL;                                                     \
        LW_SITE_WITH_RESULT(LW_SITE_ERRORS,                                                        \
                            __callsite_RETURNS_VOID ? 0 : LW_RESULT_CLASS(lw_value),               \
                            sizeof lw_value);                                                      \
        end(&lw_here, lw_mark, (const void *)__builtin_addressof(lw_value));                       \
        return lw_value;                                                                           \
    }

LW_ERROR_TRACER(lw_errors, lw_errors_end)
LW_ERROR_TRACER(lw_errors_nonzero, lw_errors_end_nonzero)

#endif
#endif
