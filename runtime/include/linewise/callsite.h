/* Lets source that uses call-site wrappers build without Linewise's plugin, unwrapped. With the
 * plugin it defines LINEWISE_WRAPPERS as 1, and nothing else.
 *
 * Without the plugin a wrapper becomes an unused function on ints. One that does not compile as
 * such, as when it passes `args...` to anything but its callee, needs `#if LINEWISE_WRAPPERS`. */
#ifndef LINEWISE_CALLSITE_H
#define LINEWISE_CALLSITE_H

#pragma GCC system_header

#if __has_attribute(callsite_wrapped_by)
#define LINEWISE_WRAPPERS 1
#else
#define LINEWISE_WRAPPERS 0

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define callsite_wrapped_by(...)
#define __callsite_unwrapped(function) (function)

#define __callsite_wrapper __attribute__((__unused__))
#define __callsite_ReturnT int
#define __callsite_Args __attribute__((__unused__)) int
#define __callsite_Callee(...) __callsite_zero()
#define __callsite_Arg(index) __callsite_zero()
#define __callsite_ARG_COUNT 0
#define __callsite_RETURNS_VOID 0
#define __callsite_FILE ""
#define __callsite_LINE 0
#define __callsite_COLUMN 0
#define __callsite_FUNCTION ""
#define __callsite_CALLEE_NAME ""

/* A call, unlike a constant, can stand as a statement without a warning. */
static __inline__ int __callsite_zero(void)
{
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
#endif
