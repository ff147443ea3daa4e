/* Codetags: places in the source, embedded in structs of your own, which the linker gathers into
 * an array for each type of tag and each module. This works with GCC and plain Clang too. It
 * includes nothing of libc's, so that it can come before a program's first line. */
#ifndef LINEWISE_CODETAG_H
#define LINEWISE_CODETAG_H

#pragma GCC system_header

#ifdef __cplusplus
#define LW_C_LINKAGE extern "C"
#define LW_BEGIN_C extern "C" {
#define LW_END_C }
#else
#define LW_C_LINKAGE extern
#define LW_BEGIN_C
#define LW_END_C
#endif

/* A function of the runtime, whatever visibility is in force. */
#define LW_API __attribute__((__visibility__("default"), __nothrow__))
/* One for each executable or shared object, however many of its files define it. */
#define LW_PER_MODULE __attribute__((__weak__, __visibility__("hidden")))

LW_BEGIN_C

typedef struct lw_module {
    const char *path; /* as it was loaded */
} lw_module;

typedef struct lw_codetag {
    const char *file, *function;
    const lw_module *module;
    unsigned line, column; /* the column is 0 outside a wrapper */
} lw_codetag;

extern LW_PER_MODULE lw_module lw_this_module;
lw_module lw_this_module; /* NOLINT(misc-definitions-in-headers) */

/* Initialisers of an lw_codetag: for where it is written, and for a wrapper's mention. */
#define LW_CODETAG_HERE {__FILE__, __func__, &lw_this_module, __LINE__, 0}
#define LW_CODETAG_CALLSITE                                                                        \
    {__callsite_FILE, __callsite_FUNCTION, &lw_this_module, __callsite_LINE, __callsite_COLUMN}

#define lw_container_of(pointer, type, member)                                                     \
    ((type *)(void *)((char *)(1 ? (pointer) : &((type *)0)->member) -                             \
                      __builtin_offsetof(type, member)))

/* The tags of one type in one module. */
typedef struct lw_codetag_array {
    const char *type;
    char *start, *stop;
    __SIZE_TYPE__ stride, offset; /* the size of the struct, and where its lw_codetag is */
    lw_module *module;
    unsigned long serial; /* grows with each load; 0 while it is not loaded */
    struct lw_codetag_array *next;
} lw_codetag_array;

LW_API void lw_codetag_load(lw_codetag_array *array);
LW_API void lw_codetag_unload(lw_codetag_array *array);

/* Declares the type of tag `name`: a `type` with an lw_codetag as its `member`. It stands at file
 * scope in each file that has such tags, so usually in a header. The bounds are weak because a
 * module with no tags has no section, and hidden so that it does not get another module's. */
#define LW_CODETAG_TYPE(name, type, member)                                                        \
    typedef type lw_codetag_type_##name;                                                           \
    LW_C_LINKAGE LW_PER_MODULE char __start_lw_tags_##name[], __stop_lw_tags_##name[];             \
    __asm__(".weak __start_lw_tags_" #name ", __stop_lw_tags_" #name "\n"                          \
            ".hidden __start_lw_tags_" #name ", __stop_lw_tags_" #name);                           \
    LW_C_LINKAGE LW_PER_MODULE lw_codetag_array lw_codetag_array_##name;                           \
    lw_codetag_array lw_codetag_array_##name = {#name,                                             \
                                                __start_lw_tags_##name,                            \
                                                __stop_lw_tags_##name,                             \
                                                sizeof(type),                                      \
                                                __builtin_offsetof(type, member),                  \
                                                &lw_this_module,                                   \
                                                0,                                                 \
                                                0};                                                \
    __attribute__((__constructor__(101))) static void lw_codetag_load_##name(void)                 \
    {                                                                                              \
        lw_codetag_load(&lw_codetag_array_##name);                                                 \
    }                                                                                              \
    __attribute__((__destructor__(101))) static void lw_codetag_unload_##name(void)                \
    {                                                                                              \
        lw_codetag_unload(&lw_codetag_array_##name);                                               \
    }                                                                                              \
    struct lw_codetag_array

/* Begins the definition of a tag: LW_CODETAG(name, variable) = {LW_CODETAG_HERE};
 * The alignment is given because a compiler that chose its own would leave gaps in the array. */
#define LW_CODETAG(name, variable)                                                                 \
    static lw_codetag_type_##name variable                                                         \
        __attribute__((__section__("lw_tags_" #name), __used__, __retain__,                        \
                       __aligned__(__alignof__(lw_codetag_type_##name))))

/* Goes through the tags of a type, module by module in the order of loading. Until it is ended,
 * other threads wait to load or unload a module with tags; its own thread may do both. */
typedef struct lw_codetag_iterator {
    const char *type;
    unsigned long serial;
    __SIZE_TYPE__ index;
} lw_codetag_iterator;

LW_API lw_codetag_iterator lw_codetag_begin(const char *type);
LW_API lw_codetag *lw_codetag_next(lw_codetag_iterator *iterator); /* NULL after the last */
LW_API void lw_codetag_end(lw_codetag_iterator *iterator);

/* A loop in which `variable` points at each lw_codetag. It may be left in any way but longjmp. */
#define LW_CODETAG_EACH(name, variable)                                                            \
    for (lw_codetag_iterator lw_each_##variable                                                    \
         __attribute__((__cleanup__(lw_codetag_end))) = lw_codetag_begin(#name);                   \
         lw_each_##variable.type; lw_each_##variable.type = 0)                                     \
        for (lw_codetag * variable; (variable = lw_codetag_next(&lw_each_##variable));)

/* Is told of each array of a type after it is loaded, and before it goes. Either may be NULL. */
typedef struct lw_codetag_watcher {
    const char *type;
    void (*loaded)(const lw_codetag_array *array);
    void (*unloading)(const lw_codetag_array *array);
    struct lw_codetag_watcher *next;
} lw_codetag_watcher;

/* `loaded` is called at once for the arrays that are there. A watcher that is in a shared object
 * must be removed before that is unloaded. */
LW_API void lw_codetag_watch(lw_codetag_watcher *watcher);
LW_API void lw_codetag_unwatch(lw_codetag_watcher *watcher);

/* NULL past the last. */
LW_API lw_codetag *lw_codetag_at(const lw_codetag_array *array, __SIZE_TYPE__ index);

LW_END_C

#endif
