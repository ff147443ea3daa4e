/* A wrapper to give to -include, so it includes none of libc's headers. */
#ifndef __ASSEMBLER__
__callsite_wrapper static inline __callsite_ReturnT counted(__callsite_Args args)
{
    static int calls;
    __builtin_printf("%s:%d: call %d of %s\n", __callsite_FILE, __callsite_LINE, ++calls,
                     __callsite_CALLEE_NAME);
    return __callsite_Callee(args...);
}
#endif
