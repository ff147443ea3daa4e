// No writer leaves a half-written result. This file is a library that kills its process as that
// closes the first file that it has written, with half of the bytes gone.
//
// RUN: rm -rf %t && cp -r %root/test/formats/samples %t && cd %t
// RUN: %clang -shared -fPIC %s -o die.so
// RUN: %python %S/Inputs/writers.py %linewise

#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <unistd.h>

int fclose(FILE *stream)
{
    if (fileno(stream) >= 0 && __fwriting(stream) && fflush(stream) == 0 &&
        ftruncate(fileno(stream), ftell(stream) / 2) == 0)
        raise(SIGKILL);
    return ((int (*)(FILE *))dlsym(RTLD_NEXT, "fclose"))(stream);
}
