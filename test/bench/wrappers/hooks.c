/* The same hooks as wrappers or, without the plugin, as macros. Arguments: a case, and its rounds.
 */
#include <linewise/callsite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tag {
    const char *file;
    int line;
    long calls;
} tag;

typedef struct vector {
    long parts[4];
} vector;

_Thread_local tag *current;

#define TAG(file, line) static tag site __attribute__((used, section("tags"))) = {file, line, 0}

#if LINEWISE_WRAPPERS
/* Like the kernel's alloc_hooks: the site is current while the callee runs. */
__callsite_wrapper static inline __callsite_ReturnT hooked(__callsite_Args args)
{
    TAG(__callsite_FILE, __callsite_LINE);
    tag *previous = current;
    current = &site;
    site.calls++;
    __callsite_ReturnT result = __callsite_Callee(args...);
    current = previous;
    return result;
}
#endif

#define HOOKED __attribute__((callsite_wrapped_by(hooked)))

HOOKED static inline long inlined(long x)
{
    return x * 3 + (x >> 7);
}

HOOKED __attribute__((noinline)) long called(long x)
{
    return x + (current != NULL);
}

HOOKED __attribute__((noinline)) vector by_value(vector v, long x)
{
    v.parts[x & 3] += x;
    return v;
}

HOOKED void *malloc(size_t size);
HOOKED int snprintf(char *text, size_t size, const char *format, ...);

#if !LINEWISE_WRAPPERS
#define HOOK(call)                                                                                 \
    ({                                                                                             \
        TAG(__FILE__, __LINE__);                                                                   \
        tag *previous = current;                                                                   \
        current = &site;                                                                           \
        site.calls++;                                                                              \
        __auto_type result = call;                                                                 \
        current = previous;                                                                        \
        result;                                                                                    \
    })
#define inlined(...) HOOK(inlined(__VA_ARGS__))
#define called(...) HOOK(called(__VA_ARGS__))
#define by_value(...) HOOK(by_value(__VA_ARGS__))
#define malloc(...) HOOK(malloc(__VA_ARGS__))
#define snprintf(...) HOOK(snprintf(__VA_ARGS__))
#endif

static long run_inlined(long rounds)
{
    long sum = 0;
    for (long i = 0; i < rounds; i++)
        sum = inlined(sum + i) & 0xffffff;
    return sum;
}

static long run_called(long rounds)
{
    long sum = 0;
    for (long i = 0; i < rounds; i++)
        sum += called(i);
    return sum;
}

static long run_by_value(long rounds)
{
    vector v = {{0}};
    for (long i = 0; i < rounds; i++)
        v = by_value(v, i);
    return v.parts[1];
}

static long run_malloc(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        void *volatile block = malloc(16 + (i & 63));
        free(block);
    }
    return 0;
}

static long run_variadic(long rounds)
{
    char text[32];
    long length = 0;
    for (long i = 0; i < rounds; i++)
        length += snprintf(text, sizeof text, "%ld%c", i, 'x');
    return length;
}

extern tag first_tag[] __asm__("__start_tags"), last_tag[] __asm__("__stop_tags");

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long (*run)(long rounds);
    } cases[] = {{"inlined", run_inlined},
                 {"called", run_called},
                 {"by-value", run_by_value},
                 {"malloc", run_malloc},
                 {"variadic", run_variadic}};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            printf("result %ld\n", cases[i].run(atol(argv[2])));
    long calls = 0;
    for (const tag *site = first_tag; site < last_tag; site++)
        calls += site->calls;
    printf("calls %ld\n", calls);
    return 0;
}
