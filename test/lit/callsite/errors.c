// Mistakes are reported in the wrapper, once, with a note at the mention.
// RUN: %{cc} -fsyntax-only -Xclang -verify %s
// RUN: %{cxx} -fsyntax-only -Xclang -verify=expected,cxx %s
#define WRAP(...) __attribute__((callsite_wrapped_by(__VA_ARGS__)))

// expected-note@+1 4 {{its wrapper is 'plain'}} cxx-note@+1 {{its wrapper is 'plain'}}
__callsite_wrapper static __callsite_ReturnT plain(__callsite_Args args)
{
    return __callsite_Callee(args...);
}

__callsite_wrapper static __callsite_ReturnT picky(__callsite_Args args)
{
    int idle; // expected-warning {{unused variable 'idle'}}
    (void)*__callsite_Arg(0); // expected-error {{indirection requires pointer operand}}
    return __callsite_Callee(args...);
}

__callsite_wrapper static __callsite_ReturnT greedy(__callsite_Args args)
{
    return __callsite_Arg(1); // expected-error {{there is no argument 1: 'single' is given 1 argument}}
}

// Nothing uses these two. The first is right for some callee, and the second for none.
static int helper(const char *name) { return *name; }
__callsite_wrapper static __callsite_ReturnT idle(__callsite_Args args)
{
    static struct { const char *file; int line; } site = {__callsite_FILE, __callsite_LINE};
    __callsite_ReturnT result = __callsite_Callee(__callsite_Arg(3)->next, args...);
    __typeof__(result) copies[2] = {result, (__callsite_ReturnT)0};
    if (!result || result->size > sizeof result)
        site.line += helper(__callsite_CALLEE_NAME) + _Generic(result, int: 1, default: 2);
    return copies[1];
}

__callsite_wrapper static __callsite_ReturnT broken(__callsite_Args args)
{
    nowhere++; // expected-error {{use of undeclared identifier 'nowhere'}}
    return __callsite_Callee(args...) // expected-error {{expected ';' after return statement}}
}

WRAP(picky) int pointer(int *), number(int);
WRAP(greedy) int single(int);
WRAP(plain) int variadic(int, ...), fixed(void);
WRAP(helper) int other(void); // expected-error {{expected the name of a function defined with '__callsite_wrapper'}}
WRAP(plain) int variable; // expected-error {{only functions and static member functions can be wrapped}}

int early(void);
int before(void) { return early(); } // expected-error {{'early' cannot be wrapped here: this comes before the declaration that wraps it}}
WRAP(plain) int early(void);

int (*address)(int, ...) = variadic; // expected-error {{the arguments of a variadic function are known only in a call}}

WRAP(plain) __attribute__((weak)) int optional(void);
int (*maybe)(void) = optional; // expected-error {{it is weak, so its address may be null}}

int uses(int (*given)(void))
{
    pointer(0); // expected-note {{in the instance of 'picky' for this mention of 'pointer'}}
    pointer(0);
    number(0); // expected-note {{in the instance of 'picky' for this mention of 'number'}}
    number(1);
    single(0); // expected-note {{in the instance of 'greedy' for this mention of 'single'}}
    plain(0); // expected-error {{the wrapper 'plain' can be named only in 'callsite_wrapped_by'}}
    return given == fixed; // expected-error {{it is compared with a pointer}}
}

#ifdef __cplusplus
struct Box {
    WRAP(plain) int get(); // cxx-error {{only functions and static member functions can be wrapped}}
    int put();
};
WRAP(plain) int Box::put() { return 0; }
int put(Box box) { return box.put(); } // cxx-error {{it is a member function that is not static}}
#endif
