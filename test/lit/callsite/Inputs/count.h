/* Counts calls twice over: with a wrapper, and with -finstrument-functions. */
#pragma GCC system_header

static long wrapped_calls, entries;

__callsite_wrapper __attribute__((no_instrument_function))
static __callsite_ReturnT count(__callsite_Args args)
{
    __callsite_ReturnT result = __callsite_Callee(args...);
    wrapped_calls++;
    return result;
}

__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *caller) {}
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller)
{
    entries++;
}

__attribute__((destructor, no_instrument_function)) static void report(void)
{
    /* main has no mention. */
    __builtin_printf("%ld %ld\n", wrapped_calls, entries - 1);
}
