/* A wrapper that prints its site and how often it has run. */
#include <linewise/callsite.h>

#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);

__callsite_wrapper static inline __callsite_ReturnT trace(__callsite_Args args)
{
    static int count;
    printf("%s from '%s' line %d #%d\n", __callsite_CALLEE_NAME, __callsite_FUNCTION,
           __callsite_LINE, ++count);
    return __callsite_Callee(args...);
}

#define TRACED __attribute__((callsite_wrapped_by(trace)))
