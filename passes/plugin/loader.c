/* What a compiler is told to load: linewise.so or linewise-passes.so. The plugin proper, LW_MODULE,
 * uses the C++ symbols of one version of LLVM, and in any other host the dynamic linker would
 * refuse it before it could say a word. This file needs only libc. It checks the host, and then
 * loads the module from beside itself. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef void (*entry_point)(void);

/* Each of these is null in a host that lacks it. LLVM has had the first since version 16. */
extern void llvm_get_version(unsigned *major, unsigned *minor,
                             unsigned *patch) __asm__("LLVMGetVersion") __attribute__((weak));
extern void llvm_remove_outputs(void) __asm__("_ZN4llvm3sys20RunInterruptHandlersEv")
    __attribute__((weak));
extern void clang_plugin_anchor(void) __asm__("_ZN5clang15PluginASTAction6anchorEv")
    __attribute__((weak));

/* A constructor cannot fail, so this is the one place where the plugin ends its host. LLVM's own
 * way to do that prints a stack dump and asks for a bug report. */
__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("linewise: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    if (llvm_remove_outputs)
        llvm_remove_outputs();
    _Exit(EXIT_FAILURE);
}

static _Noreturn void refuse_host(const char *host)
{
    refuse(LW_IS_FOR_CLANG
               ? "this plugin is for Clang %1$d, not %2$s; use clang-%1$d or `linewise cc`"
               : "this plugin is for LLVM %1$d, not %2$s; use opt-%1$d or lld-%1$d",
           LW_LLVM_VERSION, host);
}

static void check_host(void)
{
    bool is_llvm = llvm_remove_outputs;
    if (LW_IS_FOR_CLANG && is_llvm && !clang_plugin_anchor)
        refuse("this plugin is for Clang; opt and lld take the one that `linewise flags "
               "--pass-plugin` names");
    if (!llvm_get_version)
        refuse_host(is_llvm ? "an older one" : "GCC or any other compiler");
    unsigned major = 0;
    llvm_get_version(&major, NULL, NULL);
    if (major != LW_LLVM_VERSION) {
        char host[sizeof "4294967295"];
        snprintf(host, sizeof host, "%u", major);
        refuse_host(host);
    }
}

/* With the flags that LLVM gives its own plugins. */
static void *open_module(void)
{
    Dl_info loader;
    char folder[PATH_MAX], path[PATH_MAX + sizeof LW_MODULE];
    if (!dladdr((void *)open_module, &loader) || !realpath(loader.dli_fname, folder))
        refuse("the plugin cannot find its own folder");
    snprintf(path, sizeof path, "%s/" LW_MODULE, dirname(folder));
    void *module = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    if (!module)
        refuse("the plugin cannot load its other half: %s", dlerror());
    return module;
}

/* Clang's plugins register themselves as they load. */
__attribute__((constructor)) static void load(void)
{
    check_host();
    open_module();
}

__attribute__((used)) static entry_point find_entry_point(void)
{
    return (entry_point)dlsym(open_module(), "llvmGetPassPluginInfo");
}

/* What this returns differs from one LLVM to the next, so the host is sent to the module's own. */
void entry(void) __asm__("llvmGetPassPluginInfo") __attribute__((ifunc("find_entry_point")));
