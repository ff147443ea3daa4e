// A set-uid program writes no file that its caller's environment names.
//
// REQUIRES: set-uid
// RUN: rm -rf %t && mkdir %t && chmod 777 %t && cd %t && %record -static %s -o program
// RUN: env LINEWISE_LOG=own.lwlog ./program | FileCheck %s -DSECURE=0 && ls own.lwlog
// RUN: chown nobody program && chmod u+s program
// RUN: env LINEWISE_LOG=other.lwlog ./program > out.txt; rm program
// RUN: FileCheck %s -DSECURE=1 < out.txt && not ls other.lwlog*
// CHECK: secure [[SECURE]], may write 1

#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

LINEWISE_ENTRY int main(void)
{
    printf("secure %lu, may write %d\n", getauxval(AT_SECURE),
           faccessat(AT_FDCWD, ".", W_OK, AT_EACCESS) == 0);
    return 0;
}
