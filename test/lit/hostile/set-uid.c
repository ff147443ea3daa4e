// A set-uid or set-gid program ignores each of our environment variables. The runtime reads them
// only through secure_getenv().
//
// REQUIRES: set-uid
// RUN: not grep -rw getenv %root/runtime
//
// RUN: rm -rf %t && mkdir %t && chmod 777 %t && cd %t
// RUN: %linewise cc --mode=cache --with=fault:answer -static %s -o program
// DEFINE: %{run} = env LINEWISE_LOG=log LINEWISE_FAULT=callee=answer LINEWISE_CACHE=nonsense \
// DEFINE:   ./program > out.txt 2>&1
// RUN: %{run} && FileCheck %s --check-prefix=USUAL < out.txt && rm log
// USUAL: LINEWISE_CACHE
// USUAL: secure 0, may write 1, answer -1
//
// RUN: chown nobody program && chmod u+s program && %{run}; chmod u-s program
// RUN: FileCheck %s --implicit-check-not=LINEWISE < out.txt && not ls log*
// RUN: chown root:nogroup program && chmod g+s program && %{run}; rm program
// RUN: FileCheck %s --implicit-check-not=LINEWISE < out.txt && not ls log*
// CHECK: secure 1, may write 1, answer 42

#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

int answer(void)
{
    return 42;
}

int main(void)
{
    printf("secure %lu, may write %d, answer %d\n", getauxval(AT_SECURE),
           faccessat(AT_FDCWD, ".", W_OK, AT_EACCESS) == 0, answer());
    return 0;
}
